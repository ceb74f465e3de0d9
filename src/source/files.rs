//! The text of every input, kept so that messages can quote it.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use super::Diagnostic;

/// Keeps every offset within 32 bits, even after decoding has tripled a file.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Further along a line than this, a column counts bytes: many positions on one huge line would be slow to find.
const MAX_COUNTED_BYTES: usize = 1 << 14;

/// A file within [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// A run of bytes in a file's decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The file that it lies in.
    pub file: FileId,
    /// The offset of its first byte.
    pub start: u32,
    /// The offset just past its last byte.
    pub end: u32,
}

impl Span {
    #[doc(hidden)]
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// From the start of this span to the end of a later one.
    #[doc(hidden)]
    pub fn to(self, last: Span) -> Self {
        Self { end: last.end, ..self }
    }

    /// Whether another span lies wholly within this one.
    #[doc(hidden)]
    pub fn holds(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    /// Its bytes, for slicing the file's text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where a span begins, as an editor counts: lines and characters from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Position {
    /// The file's [`name`](SourceFile::name).
    pub file: String,
    /// Counting from 1.
    pub line: usize,
    /// In characters, counting from 1.
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// One decoded input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceFile {
    /// Where it was read from; messages on the terminal show this.
    pub path: PathBuf,
    /// Its path from the scenario's folder, with `/`; results show this, so they are the same on every machine.
    pub name: String,
    /// All of it, as UTF-8.
    pub text: String,
    /// What the text was decoded from, if it came from a file.
    #[doc(hidden)]
    pub encoding: Option<&'static Encoding>,
    /// The lines of the file that come before this text, if it is only an excerpt.
    lines_before: usize,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// The line that holds a byte, counting from 1, and that line's bytes without its ending.
    pub fn line_at(&self, offset: u32) -> (usize, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| line_starts(self.text.as_bytes()));
        let line = starts.partition_point(|&start| start <= offset);
        let start = starts[line - 1] as usize;
        let end = starts.get(line).map_or(self.text.len(), |&next| next as usize);
        (self.lines_before + line, start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len())
    }
}

fn line_starts(text: &[u8]) -> Vec<u32> {
    let ends_line = |at: usize| text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    std::iter::once(0).chain((0..text.len()).filter(|&at| ends_line(at)).map(|at| at as u32 + 1)).collect()
}

/// Every input of one run.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    /// Adds text that is already in memory.
    pub fn add(&mut self, path: impl Into<PathBuf>, name: impl Into<String>, text: String) -> FileId {
        let (path, name) = (path.into(), name.into());
        self.files.push(SourceFile { path, name, text, encoding: None, lines_before: 0, line_starts: OnceLock::new() });
        FileId(self.files.len() as u32 - 1)
    }

    /// A span that holds `value`, the content of the quoted string at `written`. If escapes make the two differ, it
    /// lies in an excerpt that reports the same file and line.
    pub(crate) fn unquoted(&mut self, written: Span, value: &str) -> Span {
        let quoted = self.text(written);
        let inside = quoted.get(1..).and_then(|rest| rest.find(value)).map(|at| written.start as usize + 1 + at);
        if let Some(start) = inside {
            return Span::new(written.file, start..start + value.len());
        }
        let starts_below = quoted.trim_start_matches(['"', '\'']).starts_with(['\r', '\n']);
        let file = self.file(written.file);
        let lines_before = file.line_at(written.start).0 - usize::from(!starts_below);
        let excerpt = self.add(file.path.clone(), file.name.clone(), value.to_owned());
        self.files[excerpt.0 as usize].lines_before = lines_before;
        self.whole(excerpt)
    }

    #[doc(hidden)]
    pub fn whole(&self, file: FileId) -> Span {
        Span::new(file, 0..self.file(file).text.len())
    }

    /// Reads a file saved as UTF-8, or as UTF-16 with a byte order mark.
    pub fn read(&mut self, path: &Path, name: impl Into<String>) -> Result<FileId, Diagnostic> {
        let (file, damaged) = self.decode(path, name, encoding_rs::UTF_8)?;
        match if damaged { self.file(file).text.find(char::REPLACEMENT_CHARACTER) } else { None } {
            None => Ok(file),
            Some(at) => Err(Diagnostic::error("encoding", "this file is not saved as UTF-8")
                .at(Span::new(file, at..at + char::REPLACEMENT_CHARACTER.len_utf8()))
                .label("this character cannot be read")
                .help("in your editor choose Save As, and pick the encoding UTF-8")),
        }
    }

    /// Reads a file in an encoding, unless a byte order mark says otherwise. Bytes that do not fit it are no error.
    pub(crate) fn read_as(
        &mut self,
        path: &Path,
        name: impl Into<String>,
        usual: &'static Encoding,
    ) -> Result<FileId, Diagnostic> {
        Ok(self.decode(path, name, usual)?.0)
    }

    /// Also returns whether some bytes could not be read.
    fn decode(
        &mut self,
        path: &Path,
        name: impl Into<String>,
        usual: &'static Encoding,
    ) -> Result<(FileId, bool), Diagnostic> {
        let bytes = read_bytes(path)?;
        let (text, encoding, damaged) = usual.decode(&bytes);
        let file = self.add(path, name, text.into_owned());
        self.files[file.0 as usize].encoding = Some(encoding);
        Ok((file, damaged))
    }

    /// The file that a span or an id from these sources names.
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    #[cfg(feature = "editor")]
    pub(crate) fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// In the order in which they were read.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The text that a span covers.
    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    /// The file, line and column at which a span begins.
    pub fn position(&self, span: Span) -> Position {
        let file = self.file(span.file);
        let (line, bytes) = file.line_at(span.start);
        let before = &file.text[bytes.start..span.start as usize];
        let column = 1 + if before.len() > MAX_COUNTED_BYTES { before.len() } else { before.chars().count() };
        Position { file: file.name.clone(), line, column }
    }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| {
            bytes.reserve_exact(file.metadata()?.len().min(MAX_FILE_BYTES + 1) as usize);
            file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)
        })
        .map_err(|error| Diagnostic::error("unreadable", format!("cannot read {}: {error}", path.display())))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let message = format!("{}:1: the file is larger than {} MiB", path.display(), MAX_FILE_BYTES >> 20);
        return Err(Diagnostic::error("limit", message).help("split it into several files"));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_counts_once_and_columns_count_characters() {
        let mut sources = Sources::default();
        let text = "a\r\nb\rc\néé!";
        let file = sources.add("f", "f", text.into());
        let at = text.find('!').unwrap();
        assert_eq!(sources.position(Span::new(file, at..at + 1)).to_string(), "f:4:3");
    }
}
