//! Saves: a campaign's state in a form that outlives the process, and edits to the mod.

mod content;
mod fit;
mod links;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::model::Date;
use crate::source::{Diagnostic, Error, write_atomically};
pub(crate) use content::Content;

/// Rises when the layout of [`Content`] changes. Format 2 only adds to format 1: days, arguments and elements.
const FORMAT: u32 = 2;
const SIGNATURE: &str = "{\"portent_save\":";

/// A campaign at one moment. It holds names and plain state, and nothing of the compiled mod.
///
/// [`Session::save`](crate::Session::save) makes one. [`Session::restore`](crate::Session::restore) goes on from it, and
/// [`Options::resume`](crate::Options::resume) starts studies from it.
#[derive(Clone)]
pub struct Save {
    content: Arc<Content>,
    json: Arc<RawValue>,
    /// Where it was read from, as that was typed.
    path: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Envelope<'t> {
    portent_save: u32,
    checksum: String,
    #[serde(borrow)]
    content: &'t RawValue,
}

impl Save {
    pub(crate) fn new(content: Content) -> Self {
        let json = serde_json::value::to_raw_value(&content).expect("a save has no map whose keys are not text");
        Self { content: Arc::new(content), json: json.into(), path: None }
    }

    /// The moment at which it was made.
    pub fn date(&self) -> Date {
        self.content.progress.at.into()
    }

    /// The file that it was read from, if any.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    /// What a save's file holds.
    pub fn to_bytes(&self) -> Vec<u8> {
        let envelope = Envelope { portent_save: FORMAT, checksum: self.checksum(), content: &self.json };
        let mut bytes = serde_json::to_vec(&envelope).expect("an envelope is two plain fields and some JSON");
        bytes.push(b'\n');
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. Fails if that has been cut short or changed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::parse(bytes).map_err(|(problem, help)| refusal("this save", &problem, help))
    }

    /// Creates or replaces a file, so that it is either whole or untouched.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(write_atomically(path.as_ref(), |out| out.write_all(&self.to_bytes()))?)
    }

    /// Reads a save's file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().to_string_lossy().into_owned();
        let bytes = std::fs::read(path).map_err(|error| (format!("cannot be read: {error}"), "check its name"));
        match bytes.and_then(|bytes| Self::parse(&bytes)) {
            Ok(save) => Ok(Self { path: Some(name), ..save }),
            Err((problem, help)) => Err(refusal(&name, &problem, help)),
        }
    }

    fn parse(bytes: &[u8]) -> Result<Self, (String, &'static str)> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let damaged = |how: &str| (how.to_owned(), "use another copy, or save the campaign again");
        let envelope: Envelope = serde_json::from_str(&text).map_err(|error| match text.starts_with(SIGNATURE) {
            true if error.is_eof() || !text.trim_end().ends_with('}') => damaged("is cut short"),
            true => damaged("is damaged"),
            false => ("is not a portent save".into(), "`portent run` writes one when it is given `--save`"),
        })?;
        if envelope.portent_save > FORMAT {
            let problem = format!("is in format {}, from a later portent", envelope.portent_save);
            return Err((problem, "open it with that version"));
        }
        let json: Arc<RawValue> = envelope.content.to_owned().into();
        if envelope.portent_save == 0 || checksum(&json) != envelope.checksum {
            return Err(damaged("has been changed since it was written"));
        }
        let content: Content =
            serde_json::from_str(json.get()).map_err(|error| damaged(&format!("is damaged: {error}")))?;
        content.check().map_err(|part| damaged(&format!("is damaged: {part} make no sense")))?;
        Ok(Self { content: Arc::new(content), json, path: None })
    }

    fn checksum(&self) -> String {
        checksum(&self.json)
    }

    fn name(&self) -> &str {
        self.path().unwrap_or("this save")
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Save").field("date", &self.date()).field("path", &self.path).finish_non_exhaustive()
    }
}

fn checksum(json: &RawValue) -> String {
    blake3::hash(json.get().as_bytes()).to_string()
}

fn refusal(name: &str, problem: &str, help: &str) -> Error {
    Diagnostic::error("save", format!("{name} {problem}")).help(help).into()
}
