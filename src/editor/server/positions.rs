//! portent counts bytes from the start of a file; an editor counts lines, and UTF-16 units along them.

use gen_lsp_types::{Position, Range};

use crate::source::{SourceFile, Sources, Span};

pub fn range(sources: &Sources, span: Span) -> Range {
    let file = sources.file(span.file);
    Range { start: position(file, span.start), end: position(file, span.end) }
}

fn position(file: &SourceFile, offset: u32) -> Position {
    let (line, bytes) = file.line_at(offset);
    let before = &file.text[bytes.start..bytes.end.min(offset as usize)];
    Position { line: line as u32 - 1, character: before.encode_utf16().count() as u32 }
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
