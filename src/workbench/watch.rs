//! Notices when an author saves a file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::jobs::lock;
use crate::source::{Diagnostic, Sources};

/// An editor saves in several steps, and may save several files.
const SETTLED: Duration = Duration::from_millis(80);
const EXTENSIONS: [&str; 10] = ["bmp", "csv", "events", "exj", "lua", "map", "mod", "toml", "txt", "yml"];

#[derive(Default)]
struct Saves {
    settled: u64,
    unsettled_since: Option<Instant>,
}

pub struct Watch {
    watcher: Mutex<(RecommendedWatcher, BTreeSet<PathBuf>)>,
    saves: Arc<Mutex<Saves>>,
}

impl Watch {
    pub fn new() -> Result<Self, Diagnostic> {
        let saves = Arc::<Mutex<Saves>>::default();
        let noted = saves.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| is_a_save(&event)) {
                lock(&noted).unsettled_since = Some(Instant::now());
            }
        });
        let watcher = watcher.map_err(|error| Diagnostic::error("watch", format!("cannot watch files: {error}")))?;
        Ok(Self { watcher: Mutex::new((watcher, BTreeSet::new())), saves })
    }

    /// Rises after each save.
    pub fn version(&self) -> u64 {
        let mut saves = lock(&self.saves);
        saves.settled += u64::from(saves.unsettled_since.take_if(|since| since.elapsed() >= SETTLED).is_some());
        saves.settled
    }

    /// Folders are watched and not files, as many editors save by replacing the file, and a new one counts too.
    pub fn cover(&self, opened: &Path, sources: &Sources) {
        let files = sources.files().iter().filter(|file| file.encoding.is_some()).map(|file| file.path.as_path());
        let folder_of = |file: &Path| std::path::absolute(file).ok()?.parent().map(Path::to_owned);
        let own = if opened.is_dir() { std::path::absolute(opened).ok() } else { folder_of(opened) };
        let folders: BTreeSet<PathBuf> = files.filter_map(folder_of).chain(own).collect();
        let (watcher, watched) = &mut *lock(&self.watcher);
        for folder in folders {
            let scripts = folder.ancestors().find(|it| it.ends_with("events"));
            let mode = if scripts.is_some() { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            let folder = scripts.unwrap_or(&folder);
            // One that cannot be watched now is tried again after the next load.
            if !watched.contains(folder) && watcher.watch(folder, mode).is_ok() {
                watched.insert(folder.to_owned());
            }
        }
    }
}

fn is_a_save(event: &Event) -> bool {
    let is_read = |path: &PathBuf| {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_known = |extension: &std::ffi::OsStr| EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it));
        !is_hidden && (path.extension().is_some_and(is_known) || path.is_dir())
    };
    let is_a_change = !matches!(event.kind, EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)));
    event.need_rescan() || is_a_change && event.paths.iter().any(is_read)
}
