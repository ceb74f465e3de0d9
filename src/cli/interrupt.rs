//! Ctrl-C: the first cancels the study under way, and a second ends the process.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::terminal::say;

/// What shells report of a process that SIGINT ended.
pub const STATUS: u8 = 130;
/// `timeout` and some launchers deliver one interrupt twice: to the process, and to its group.
const SAME_PRESS: Duration = Duration::from_millis(50);

static PRESSED: AtomicBool = AtomicBool::new(false);

/// The flag that Ctrl-C sets from now on. Until this is called there is no work to lose, and Ctrl-C ends the process.
pub fn listen() -> &'static AtomicBool {
    static HANDLER: Once = Once::new();
    let mut first: Option<Instant> = None;
    let on_press = move || {
        if first.get_or_insert_with(Instant::now).elapsed() > SAME_PRESS {
            std::process::exit(STATUS.into());
        }
        if !PRESSED.swap(true, Relaxed) {
            say("\nFinishing the campaigns under way. Press Ctrl-C again to stop at once.\n");
        }
    };
    HANDLER.call_once(|| _ = ctrlc::set_handler(on_press));
    &PRESSED
}

pub fn was_pressed() -> bool {
    PRESSED.load(Relaxed)
}
