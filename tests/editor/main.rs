//! What surrounds the writing of a mod: the formatter, the language server, and the command line's help.

mod client;
mod fmt;
#[path = "../engine/generate/mod.rs"]
mod generate;
mod help;
mod layout;
mod names;
mod protocol;
mod server;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;

use support::Folder;
use walkdir::WalkDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

impl Folder {
    /// A copy of the examples.
    fn of_examples() -> Self {
        let folder = Self::with(&[]);
        for entry in ["mods", "scenarios"].into_iter().flat_map(|name| WalkDir::new(Path::new(ROOT).join(name))) {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                folder.write(path.strip_prefix(ROOT).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
            }
        }
        folder
    }

    /// The exit status, and all that was printed, with `/` in paths.
    fn portent(&self, arguments: &str) -> (i32, String) {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        (output.status.code().unwrap(), text.replace(std::path::MAIN_SEPARATOR, "/"))
    }
}
