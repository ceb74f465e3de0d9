//! portent counts bytes from the start of a file; an editor counts lines, and UTF-16 units along them.

use std::cell::Cell;

use gen_lsp_types::{Position, Range};

use crate::source::{FileId, SourceFile, Sources, Span};

/// Goes on from the last place that it measured, so that many places along one huge line cost no more than the line.
#[derive(Default)]
pub struct PositionCursor(Cell<(FileId, usize, usize)>);

impl PositionCursor {
    pub fn range(&self, sources: &Sources, span: Span) -> Range {
        let [start, end] = [span.start, span.end].map(|offset| self.position(sources, span.file, offset));
        Range { start, end }
    }

    fn position(&self, sources: &Sources, file: FileId, offset: u32) -> Position {
        let (line, bytes) = sources.file(file).line_at(offset);
        let end = bytes.end.min(offset as usize);
        let (start, before) = match self.0.get() {
            (last_file, last, units) if last_file == file && (bytes.start..=end).contains(&last) => (last, units),
            _ => (bytes.start, 0),
        };
        let units = before + sources.file(file).text[start..end].encode_utf16().count();
        self.0.set((file, end, units));
        Position { line: line as u32 - 1, character: units as u32 }
    }
}

/// A position beyond the end of its line, or of the file, stands for that end.
pub fn offset(file: &SourceFile, position: Position) -> u32 {
    let (mut low, mut high) = (0, file.text.len() as u32);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if file.line_at(middle).0 <= position.line as usize { (middle + 1, high) } else { (low, middle) };
    }
    let (line, bytes) = file.line_at(low);
    let mut units = 0;
    let found = file.text[bytes.clone()].char_indices().find(|(_, character)| {
        units += character.len_utf16();
        line > position.line as usize && units > position.character as usize
    });
    found.map_or(bytes.end, |(at, _)| bytes.start + at) as u32
}
