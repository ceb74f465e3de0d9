//! What the fuzz targets share. Each holds portent to one promise: any input gives a result or a message.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libfuzzer_sys::Corpus;
use portent::load::{Loaded, load};
use portent::report::{Checked, Format, Report};
use portent::sim::Simulator;
use portent::source::render;
use portent::study::Chronicle;
use portent::{Error, Options};
use tempfile::TempDir;

/// Writes a file into this process's scratch folder.
pub fn save(name: &str, content: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let path = FOLDER.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, content).unwrap();
    path
}

/// Does what `portent check` does, messages and all.
pub fn check(path: &Path, options: &Options) -> Option<Loaded> {
    let outcome = load(path, options);
    write(&Checked::new(&outcome));
    let loaded = outcome.map_err(refuse).ok()?;
    render(&loaded.warnings, &loaded.model.sources, false);
    Some(loaded)
}

pub fn refuse(error: Error) {
    assert!(error.to_string().starts_with("error["), "a refusal that gives no reason");
}

/// Writes a result in every format.
pub fn write(report: &impl Report) {
    for format in [Format::VerboseText, Format::Json, Format::Csv] {
        report.write(format, &mut io::sink()).unwrap();
    }
}

/// A shipped mod of one of the games, copied into the scratch folder.
pub struct GameMod {
    files: BTreeMap<String, Vec<u8>>,
    scenario: PathBuf,
}

impl GameMod {
    pub fn new(name: &str, end: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../mods").join(name);
        let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
        let copy = |path: &Path| {
            let (name, content) = (path.strip_prefix(&root).unwrap().to_str().unwrap(), std::fs::read(path).unwrap());
            save(&format!("mod/{name}"), &content);
            (name.to_owned(), content)
        };
        let files = paths.filter(|path| path.is_file()).map(|path| copy(&path)).collect();
        Self { files, scenario: save("scenario.toml", format!("mods = ['mod']\nend = '{end}'").as_bytes()) }
    }

    /// Reads, compiles and plays it with one file replaced. The input's first line names that, and the rest is its content.
    pub fn play_with(&self, input: &[u8]) -> Corpus {
        let (name, content) = input.split_at(input.iter().position(|&byte| byte == b'\n').unwrap_or(0));
        let Some((name, original)) = self.files.get_key_value(&*String::from_utf8_lossy(name)) else {
            return Corpus::Reject;
        };
        let name = format!("mod/{name}");
        save(&name, &content[1..]);
        if let Some(loaded) = check(&self.scenario, &Options::default()).filter(|it| it.model.calendar.months < 100) {
            Chronicle::play(&Simulator::new(loaded.model), 0).map_or_else(refuse, drop);
        }
        save(&name, original);
        Corpus::Keep
    }
}
