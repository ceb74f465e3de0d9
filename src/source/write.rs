//! Writing a file so that it is either whole or untouched.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::{Diagnostic, SourceFile, Span};

/// Creates or replaces a file with what `fill` writes, making its folder if need be.
pub fn write_atomically(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> {
    let write = || {
        // A device or a pipe, such as /dev/stdout, has to be written to, not replaced.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            let mut out = BufWriter::new(std::fs::OpenOptions::new().write(true).open(path)?);
            return fill(&mut out).and_then(|()| out.flush());
        }
        if path.metadata().is_ok_and(|existing| existing.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        // Through a link, it is the file at the far end that is replaced.
        let mut out = BufWriter::new(AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?);
        fill(&mut out)?;
        out.into_inner()?.commit()
    };
    write().map_err(|error| Diagnostic::error("unwritable", format!("cannot write {}: {error}", path.display())))
}

/// The bytes of a file with some spans replaced, in its own encoding and with any byte order mark.
pub fn edited(file: &SourceFile, mut edits: Vec<(Span, String)>) -> Result<Vec<u8>, Diagnostic> {
    let refuse = |problem: String| {
        Diagnostic::error("unwritable", format!("{} {problem}, so nothing was written", file.path.display()))
    };
    let mut bytes = std::fs::read(&file.path).map_err(|error| refuse(format!("cannot be read ({error})")))?;
    let encoding = file.encoding.filter(|encoding| encoding.decode(&bytes).0 == file.text);
    let encoding =
        encoding.ok_or_else(|| refuse("has changed since it was read".into()).help("run the command again"))?;
    let mark = Encoding::for_bom(&bytes).map_or(0, |(_, length)| length);
    // From the back, so that the offsets of those still to come stay true.
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.0));
    for (span, text) in edits {
        let [start, end] =
            [span.start, span.end].map(|offset| mark + encode(&file.text[..offset as usize], encoding).len());
        bytes.splice(start..end, encode(&text, encoding));
    }
    Ok(bytes)
}

/// encoding_rs reads UTF-16, but does not write it.
fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding.encode(text).0.into_owned(),
    }
}
