//! Writing a file, or several, so that each is either whole or untouched.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::{Diagnostic, SourceFile, Span, list_of};

/// Creates or replaces a file with what `fill` writes, making its folder if need be.
pub fn write_atomically(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> {
    let write = || {
        // A device or a pipe, such as /dev/stdout, has to be written to, not replaced.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            let mut out = BufWriter::new(std::fs::OpenOptions::new().write(true).open(path)?);
            return fill(&mut out).and_then(|()| out.flush());
        }
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut out = BufWriter::new(open_beside(path)?);
        fill(&mut out)?;
        out.into_inner()?.commit()
    };
    write().map_err(|error| unwritable(path, &error))
}

/// Fails if there is a file which may not be replaced.
pub(crate) fn check_replaceable(path: &Path) -> io::Result<()> {
    if path.metadata().is_ok_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    #[cfg(windows)]
    {
        use std::os::windows::fs::OpenOptionsExt;
        const DELETE: u32 = 0x1_0000;
        const SHARING_VIOLATION: i32 = 32;
        let opened = std::fs::File::options().access_mode(DELETE).open(path);
        if opened.is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION)) {
            return Err(io::Error::new(
                io::ErrorKind::ResourceBusy,
                "another program has it open, and must close it first",
            ));
        }
    }
    Ok(())
}

/// A temporary file that takes the place of `path` when it is committed.
fn open_beside(path: &Path) -> io::Result<AtomicWriteFile> {
    check_replaceable(path)?;
    // Through a link, it is the file at the far end that is replaced.
    AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("unwritable", format!("cannot write {}: {error}", path.display()))
}

const UNCHANGED: &str = "every file is as it was";

/// A file's new content, which is on the disk but has not yet taken the place of the old.
pub struct Replacement {
    path: PathBuf,
    old: Vec<u8>,
    new: Vec<u8>,
    staged: AtomicWriteFile,
}

impl Replacement {
    pub fn prepare(file: &SourceFile, edits: Vec<(Span, String)>) -> Result<Self, Diagnostic> {
        let old = unchanged(file)?.0;
        let new = edited(file, edits)?;
        let stage = || {
            let mut staged = open_beside(&file.path)?;
            staged.write_all(&new).and_then(|()| staged.sync_all()).map(|()| staged)
        };
        let staged = stage().map_err(|error| unwritable(&file.path, &error).note(UNCHANGED))?;
        Ok(Self { path: file.path.clone(), old, new, staged })
    }

    /// Puts each in place. If one cannot be, those before it are put back, and the error names any that stay changed.
    pub fn commit_all(replacements: Vec<Self>) -> Result<(), Diagnostic> {
        let mut touched = Vec::new();
        for Self { path, old, new, staged } in replacements {
            let Err(error) = staged.commit() else {
                touched.push((path, old));
                continue;
            };
            let problem = unwritable(&path, &error);
            _ = remove_staged(&path, &new);
            // A commit can also fail after the renaming, as the folder is flushed.
            touched.extend(std::fs::read(&path).is_ok_and(|content| content == new).then_some((path, old)));
            touched.retain(|(path, old)| {
                write_atomically(path, |out| out.write_all(old)).is_err()
                    && std::fs::read(path).ok().as_ref() != Some(old)
            });
            let changed = list_of(touched.iter().map(|(path, _)| path.display().to_string()), "and");
            return Err(match touched.is_empty() {
                true => {
                    problem.note(UNCHANGED).help("close any program that holds the file, and run the command again")
                }
                false => problem.note(format!(
                    "the change to {changed} was made, and could not be undone; every other file is as it was"
                )),
            });
        }
        Ok(())
    }
}

/// A commit that fails leaves its temporary file, named `.NAME.` and some letters, beside the target.
fn remove_staged(target: &Path, content: &[u8]) -> Option<()> {
    let target = target.canonicalize().ok()?;
    let prefix = format!(".{}.", target.file_name()?.to_string_lossy());
    let mut entries = target.parent()?.read_dir().ok()?.flatten();
    let staged = entries.find(|entry| {
        entry.file_name().to_string_lossy().starts_with(&prefix)
            && std::fs::read(entry.path()).is_ok_and(|it| it == content)
    })?;
    std::fs::remove_file(staged.path()).ok()
}

/// The bytes of a file, and their encoding, if it is still as it was read.
fn unchanged(file: &SourceFile) -> Result<(Vec<u8>, &'static Encoding), Diagnostic> {
    let refuse = |problem: String| {
        Diagnostic::error("unwritable", format!("{} {problem}, so nothing was written", file.path.display()))
    };
    let bytes = std::fs::read(&file.path).map_err(|error| refuse(format!("cannot be read ({error})")))?;
    let encoding = file.encoding.filter(|encoding| encoding.decode(&bytes).0 == file.text);
    Ok((bytes, encoding.ok_or_else(|| refuse("has changed since it was read".into()).help("run the command again"))?))
}

/// The bytes of a file with some spans replaced, in its own encoding and with any byte order mark.
pub fn edited(file: &SourceFile, mut edits: Vec<(Span, String)>) -> Result<Vec<u8>, Diagnostic> {
    let (mut bytes, encoding) = unchanged(file)?;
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

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;
    use crate::source::Sources;

    /// Files `a`, `b` and `c`, each about to go from `1` to `2`; but a folder has taken the place of `b`.
    fn obstructed() -> (TempDir, Vec<Replacement>) {
        let (folder, mut sources) = (TempDir::new().unwrap(), Sources::default());
        let replacements = ["a", "b", "c"].map(|name| {
            std::fs::write(folder.path().join(name), "1").unwrap();
            let file = sources.read(&folder.path().join(name), name).unwrap();
            Replacement::prepare(sources.file(file), vec![(sources.whole(file), "2".into())]).unwrap()
        });
        std::fs::remove_file(folder.path().join("b")).unwrap();
        std::fs::create_dir(folder.path().join("b")).unwrap();
        (folder, replacements.into())
    }

    fn outcome(folder: &TempDir, replacements: Vec<Replacement>) -> (String, [String; 2]) {
        let message = crate::Error::from(Replacement::commit_all(replacements).unwrap_err()).to_string();
        (message, ["a", "c"].map(|name| std::fs::read_to_string(folder.path().join(name)).unwrap()))
    }

    #[test]
    fn a_file_that_was_replaced_is_put_back_when_the_next_cannot_be() {
        let (folder, replacements) = obstructed();
        let (message, contents) = outcome(&folder, replacements);
        assert_eq!(contents, ["1", "1"]);
        assert!(message.contains(UNCHANGED), "{message}");
        assert_eq!(folder.path().read_dir().unwrap().count(), 3);
    }

    #[test]
    fn a_file_that_cannot_be_put_back_is_named() {
        let (folder, replacements) = obstructed();
        let mut permissions = replacements[0].staged.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        replacements[0].staged.set_permissions(permissions).unwrap();
        let (message, contents) = outcome(&folder, replacements);
        assert_eq!(contents, ["2", "1"]);
        let named = format!("the change to {} was made", folder.path().join("a").display());
        assert!(message.contains(&named) && !message.contains(UNCHANGED), "{message}");
    }
}
