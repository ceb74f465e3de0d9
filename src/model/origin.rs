//! How a scenario was opened, for the commands that reports offer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Model;
use crate::source::{Diagnostic, Error, SourceFile, printable};

/// The path as it was typed, and the options that went with it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Origin {
    pub path: String,
    pub settings: Vec<String>,
    pub language: Option<String>,
    #[serde(default)]
    pub suppose: Vec<String>,
    pub suppose_from: Option<String>,
    /// The path of the save that campaigns start from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resume: Option<String>,
    /// What people call its mods.
    #[serde(default)]
    pub mods: Vec<String>,
    /// Those that were added to its goals.
    #[serde(default)]
    pub questions: Vec<String>,
    /// A shard has none.
    #[serde(skip)]
    pub(crate) reload: Option<Reload>,
}

type Loader = dyn Fn(&[String]) -> Result<Model, Error> + Send + Sync;

/// Reads a scenario again in the same way, with further what-ifs.
#[derive(Clone)]
pub struct Reload(pub Arc<Loader>);

impl std::fmt::Debug for Reload {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Reload")
    }
}

impl Model {
    /// The same scenario with further what-ifs, each written `NAME=VALUE`. It is read from its files again, and this fails
    /// if they have changed.
    pub fn with_settings(&self, settings: &[String]) -> Result<Self, Error> {
        let reload = self.origin.reload.as_ref().expect("only loading makes a model");
        let model = reload.0(settings)?;
        let is_a_file = |file: &&SourceFile| !file.name.starts_with("--");
        let [before, after] = [self, &model].map(|it| it.sources.files().iter().filter(is_a_file).collect::<Vec<_>>());
        if let Some((_, file)) = before.into_iter().zip(after).find(|(before, after)| before.text != after.text) {
            let problem = Diagnostic::error("unreadable", format!("{} has changed since it was read", file.name));
            return Err(problem.help("run the command again").into());
        }
        Ok(model)
    }
}

impl Origin {
    /// A command that opens the scenario in the same way, ready to paste. `arguments` are the verb's own.
    pub fn command(&self, verb: &str, seed: u64, arguments: &[&str]) -> String {
        self.unseeded_command(verb, &[&["--seed", &seed.to_string()], arguments].concat())
    }

    /// The same, with no `--seed`.
    pub fn unseeded_command(&self, verb: &str, arguments: &[&str]) -> String {
        let as_a_path = |path: &String| if path.starts_with('-') { format!("./{path}") } else { path.clone() };
        let (path, save) = (as_a_path(&self.path), self.resume.as_ref().map(as_a_path));
        let mut words = vec!["portent", verb, &path];
        words.extend(self.settings.iter().flat_map(|setting| ["--set", setting]));
        words.extend(self.language.iter().flat_map(|language| ["--lang", language]));
        words.extend(self.suppose.iter().flat_map(|event| ["--suppose", event]));
        words.extend(self.suppose_from.iter().flat_map(|month| ["--suppose-from", month]));
        words.extend(save.iter().flat_map(|save| ["--resume", save]));
        words.iter().chain(arguments).map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }
}

/// A word as it would be typed in this system's shell.
pub fn quoted(word: &str) -> String {
    let (word, on_windows) = (printable(word), cfg!(windows));
    let is_plain = |c: char| c.is_alphanumeric() || "-_./=:".contains(c) || c == std::path::MAIN_SEPARATOR;
    let acts_in_double_quotes = |c: char| "\"$`".contains(c) || !on_windows && "!\\".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into_owned()
    } else if word.contains(acts_in_double_quotes) {
        format!("'{}'", word.replace('\'', if on_windows { "''" } else { r"'\''" }))
    } else {
        // On Windows, the backslash that ends a folder's name would escape the closing quote.
        format!("\"{}\"", word.trim_end_matches('\\'))
    }
}
