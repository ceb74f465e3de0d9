//! Refuses, before any work is done, to write a result where it would be lost or would replace an author's file.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::load::{files_of, is_source};
use crate::source::{Diagnostic, check_replaceable, real_path};
use atomic_write_file::AtomicWriteFile;
use same_file::{Handle, is_same_file};

use super::args::{Check, Command, Diff, Odds, Run, Sweep, Test, Tune, Why};

/// As many as a system follows before it calls them a loop.
const MAX_LINKS: usize = 40;

/// The paths that a command is given.
struct CommandPaths<'c> {
    inputs: Vec<&'c PathBuf>,
    resume: Option<&'c PathBuf>,
    out: &'c Option<PathBuf>,
    /// The flag and the path of a second result.
    also: (&'static str, &'c Option<PathBuf>),
}

impl<'c> CommandPaths<'c> {
    fn of(command: &'c Command) -> Option<Self> {
        let (page, nothing) = (|html| ("--html", html), ("", &None));
        let (inputs, out, also) = match command {
            Command::Run(it) => (vec![&it.path], &it.output.out, ("--save", &it.save)),
            Command::Why(it) => (vec![&it.path], &it.output.out, nothing),
            Command::Check(it) => (vec![&it.path], &it.output.out, ("--sarif", &it.sarif)),
            Command::Journal(it) => (vec![&it.file], &it.out, nothing),
            Command::Odds(it) => (vec![&it.path], &it.output.out, page(&it.html)),
            Command::Sweep(it) => (vec![&it.path], &it.output.out, page(&it.html)),
            Command::Tune(it) => (vec![&it.path], &it.output.out, page(&it.html)),
            Command::Diff(it) => (it.after.iter().chain([&it.before]).collect(), &it.output.out, page(&it.html)),
            Command::Merge(it) => (it.parts.iter().collect(), &it.output.out, page(&it.html)),
            Command::Test(it) => (it.paths.iter().collect(), &it.output.out, ("--junit", &it.junit)),
            Command::Open(_)
            | Command::Play(_)
            | Command::Init { .. }
            | Command::Fmt(_)
            | Command::Lsp { .. }
            | Command::Completions { .. } => return None,
        };
        let input = match command {
            Command::Run(Run { input, .. })
            | Command::Why(Why { input, .. })
            | Command::Check(Check { input, .. })
            | Command::Odds(Odds { input, .. })
            | Command::Sweep(Sweep { input, .. })
            | Command::Tune(Tune { input, .. })
            | Command::Diff(Diff { input, .. })
            | Command::Test(Test { input, .. }) => Some(input),
            _ => None,
        };
        Some(Self { inputs, resume: input.and_then(|input| input.resume.as_ref()), out, also })
    }
}

pub fn check(command: &Command) -> Result<(), Diagnostic> {
    let Some(CommandPaths { inputs, resume, out, also }) = CommandPaths::of(command) else { return Ok(()) };
    let each = if let Command::Odds(it) = command { &it.each } else { &None };
    let mut earlier: Vec<(&str, PathBuf)> = Vec::new();
    for (flag, path) in [("--out", out), also, ("--each", each)] {
        // A device or a pipe, such as /dev/null, holds nothing that could be lost.
        let is_a_stream = |path: &Path| path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
        let Some(path) = path.as_deref().filter(|path| !is_a_stream(path)) else { continue };
        let (file, name) = (destination(path), path.display());
        // A campaign may be saved over the save that it went on from.
        let is_the_save = flag != "--save" && resume.is_some_and(|save| is_same_file(&file, save).unwrap_or(false));
        let problem = if is_the_save || is_the_authors(&file, &inputs) {
            format!("{name} is an input, or a file of a mod or a scenario, so it is not written over")
        } else if let Some((other, _)) = earlier.iter().find(|earlier| collide(&earlier.1, &file)) {
            format!("`{other}` and `{flag}` cannot both be written to {name}")
        } else if out.is_none() && is_standard_output(&file) {
            format!("standard output and `{flag}` cannot both be written to {name}")
        } else if let Err(error) = try_writing(path, &file) {
            format!("cannot write {name}: {error}")
        } else {
            earlier.push((flag, file));
            continue;
        };
        return Err(Diagnostic::error("unwritable", problem).help(format!("give `{flag}` another name")));
    }
    Ok(())
}

/// Where a path will lead once its folders are made, and the files that its links name.
fn destination(path: &Path) -> PathBuf {
    let start = real_path(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let follow = |link: &PathBuf| Some(real_path(&link.parent()?.join(link.read_link().ok()?)));
    std::iter::successors(Some(start), follow).take(MAX_LINKS).last().unwrap_or_default()
}

fn is_the_authors(file: &Path, inputs: &[&PathBuf]) -> bool {
    let size = |path: &Path| path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
    let Some(bytes) = size(file) else { return false };
    // Comparing sizes first saves opening each of a game's many thousands of files.
    let is_it = |other: PathBuf| size(&other) == Some(bytes) && is_same_file(file, other).unwrap_or(false);
    is_source(file) || inputs.iter().flat_map(|input| files_of(input)).any(is_it)
}

/// Whether two files are one, or one would have to be the other's folder.
fn collide(first: &Path, second: &Path) -> bool {
    let [first, second] = [first, second].map(|path| match cfg!(any(windows, target_os = "macos")) {
        true => path.to_string_lossy().to_lowercase().into(),
        false => path.to_owned(),
    });
    first.starts_with(&second) || second.starts_with(&first)
}

fn is_standard_output(file: &Path) -> bool {
    matches!((Handle::stdout(), Handle::from_path(file)), (Ok(stdout), Ok(file)) if stdout == file)
}

/// Starts a file in the nearest folder that exists, and discards it.
fn try_writing(typed: &Path, file: &Path) -> io::Result<()> {
    if file.is_dir() || typed.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::Error::new(ErrorKind::IsADirectory, "it names a folder, not a file"));
    }
    check_replaceable(file)?;
    let first_new = file.ancestors().find(|it| it.parent().is_some_and(Path::exists)).unwrap_or(file);
    match first_new.parent().filter(|folder| !folder.is_dir()) {
        Some(blocker) => Err(io::Error::other(format!("there is no folder {}", blocker.display()))),
        None => AtomicWriteFile::open(first_new)?.discard(),
    }
}
