//! Writing a file so that it is either whole or untouched.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use super::Diagnostic;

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
