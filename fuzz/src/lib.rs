//! What the fuzz targets share. Each holds portent to one promise: any input gives a result or a message.

use std::io;
use std::path::PathBuf;
use std::sync::LazyLock;

use portent::load::{Loaded, load};
use portent::report::{Checked, Format, Report};
use portent::source::render;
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
pub fn check(path: &std::path::Path, options: &Options) -> Option<Loaded> {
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
