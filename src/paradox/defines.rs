//! The game's own constants, which a mod gives in Lua.

use foldhash::HashMap;

use super::files::Files;
use super::syntax::{self, Day};

/// By the last part of the name, in lower case.
#[derive(Default)]
pub struct Defines(HashMap<String, String>);

impl Defines {
    /// A later file's value replaces an earlier one's. Within a file, the first counts.
    pub fn read(files: &mut Files, names: &[String]) -> Self {
        let mut values = HashMap::default();
        for name in names {
            for line in files.text(name).rsplit(['\r', '\n']) {
                let Some((name, value)) = line.split("--").next().and_then(|code| code.split_once('=')) else {
                    continue;
                };
                let name = name.rsplit('.').next().unwrap_or(name).trim().to_ascii_lowercase();
                values.insert(name, value.trim_matches([' ', '\t', ',', ';', '\'', '"']).to_owned());
            }
        }
        Self(values)
    }

    /// One that has to be positive.
    pub fn number(&self, name: &str, usual: f64) -> f64 {
        self.0.get(name).and_then(|text| text.parse().ok()).filter(|it| (1e-9..1e9).contains(it)).unwrap_or(usual)
    }

    pub fn day(&self, name: &str) -> Option<Day> {
        syntax::day(self.0.get(name)?)
    }
}
