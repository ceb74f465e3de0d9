//! The commands that play no campaign.

use std::path::Path;

use crate::Options;
use crate::load::{is_journal, load};
use crate::model::quoted;
use crate::report::{Checked, Format};
use crate::sim::Program;
use crate::source::{Severity, printable};

use super::terminal::{deliver, emit, show};
use super::{CommandResult, args, journal};

pub fn check(args: &args::Check) -> CommandResult {
    let baseline = args.baseline.read()?;
    let (mut checked, loaded) = if is_journal(&args.path) {
        (journal::check(&args.path), None)
    } else {
        let options = Options { all_languages: true, ..args.input.options()? };
        let outcome = &*Box::leak(Box::new(load(&args.path, &options)));
        (Checked::new(outcome), outcome.as_ref().ok())
    };
    checked.accept(&baseline);
    let (diagnostics, sources) = (checked.diagnostics(), &checked.sources);
    // The terminal shows only so many at a time.
    let at_a_time = if args.output.format() == Format::VerboseText { 1 } else { usize::MAX };
    diagnostics.chunks(at_a_time).for_each(|diagnostics| show(diagnostics, sources));
    match loaded {
        Some(loaded) if args.bytecode => {
            emit(args.output.out.as_deref(), |out| write!(out, "{}", Program::compile(loaded.model.clone())))?
        }
        _ => deliver(&checked, &args.output)?,
    }
    args.sarif.iter().try_for_each(|path| emit(Some(path), |out| checked.write_sarif(out)))?;
    Ok(checked.count(Severity::Error) == 0 && !(args.strict && checked.count(Severity::Warning) > 0))
}

pub fn init(folder: &Path, world: bool) -> CommandResult {
    let written = if world { crate::init_world(folder) } else { crate::init(folder) }?;
    let is_unlisted = world && written.iter().all(|path| !path.ends_with("scenario.toml"));
    emit(None, |out| {
        written.iter().try_for_each(|path| writeln!(out, "Wrote {}", printable(&path.to_string_lossy())))?;
        if is_unlisted {
            return writeln!(out, "\nTo play them, add \"stand-ins\" to the `mods` of your scenario.");
        }
        writeln!(out, "\nNow try: portent odds {}", quoted(&folder.to_string_lossy()))
    })?;
    Ok(true)
}
