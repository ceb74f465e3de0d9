//! `portent open`: the workbench.

use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use crate::workbench::{Setup, Workbench};
use clap::Args;

use super::CommandResult;
use super::args::Input;
use super::terminal::{emit, say};

#[derive(Args)]
pub struct Open {
    /// A scenario (.toml), a mod's folder, or a single script [default: pick one in the browser]
    #[arg(value_name = "SCENARIO")]
    path: Option<PathBuf>,
    /// How many campaigns to play; the page can change it
    #[arg(short = 'n', long, default_value = "1000", value_name = "N")]
    campaigns: NonZeroU64,
    /// Only print the address
    #[arg(long)]
    no_browser: bool,
    #[command(flatten)]
    input: Input,
}

pub fn serve(args: &Open, threads: Option<u16>) -> CommandResult {
    let (options, threads) = (args.input.options()?, threads.map_or(0, usize::from));
    let workbench = Workbench::bind(args.path.as_deref(), Setup { options, campaigns: args.campaigns.get(), threads })?;
    let address = workbench.address();
    emit(None, |out| writeln!(out, "{address}"))?;
    if !args.no_browser && open::that_detached(&address).is_err() {
        say("No browser could be started. Paste that address into one.\n");
    }
    say("The workbench is open, on this computer only. Press Ctrl-C to close it.\n");
    workbench.serve();
    Ok(true)
}

/// After a double click, or a folder dropped on the program, it has a console to itself and no command.
pub fn with_a_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let has_no_command = match &arguments[..] {
        [_, dropped] => Path::new(dropped).is_absolute(),
        others => others.len() == 1,
    };
    if has_no_command && is_alone_in_its_console() {
        arguments.insert(1, "open".into());
    }
    arguments
}

#[cfg(windows)]
fn is_alone_in_its_console() -> bool {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetConsoleProcessList(list: *mut u32, room: u32) -> u32;
    }
    // SAFETY: the list has room for the one id that is asked for.
    unsafe { GetConsoleProcessList(&mut 0, 1) == 1 }
}

#[cfg(not(windows))]
fn is_alone_in_its_console() -> bool {
    false
}
