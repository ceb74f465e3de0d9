//! The command that formats scripts.

use std::collections::BTreeSet;
use std::path::Path;

use crate::Error;
use crate::editor::{Reformatted, scripts_in};
use crate::source::{count_of, printable};

use super::terminal::{emit, show};
use super::{CommandResult, args};

/// A script that is refused does not keep the others from being formatted.
pub fn format(args: &args::Fmt) -> CommandResult {
    let found = args.paths.iter().map(|path| scripts_in(path)).collect::<Result<Vec<_>, Error>>()?;
    let scripts: BTreeSet<&Path> = found.iter().flatten().map(|path| path.strip_prefix(".").unwrap_or(path)).collect();
    let (mut changed, mut refused) = (Vec::new(), 0);
    for &path in &scripts {
        let write = |new: Reformatted| if args.check { Ok(()) } else { new.write() };
        match Reformatted::of(path).and_then(|new| new.map(write).transpose()) {
            Ok(None) => {}
            Ok(Some(())) => changed.push(printable(&path.to_string_lossy()).into_owned()),
            Err(error) => {
                show(&error.diagnostics, &error.sources);
                refused += 1;
            }
        }
    }
    let (verb, outcome) = if args.check { ("Would format", "to format") } else { ("Formatted", "formatted") };
    let counts =
        [(changed.len(), outcome), (scripts.len() - changed.len() - refused, "already tidy"), (refused, "refused")];
    let counts: Vec<String> =
        counts.iter().filter(|it| it.0 > 0).map(|(count, words)| format!("{count} {words}")).collect();
    emit(None, |out| {
        changed.iter().try_for_each(|path| writeln!(out, "{verb} {path}"))?;
        writeln!(out, "{}: {}.", count_of(scripts.len(), "script"), counts.join(", "))
    })?;
    Ok(refused == 0 && (changed.is_empty() || !args.check))
}
