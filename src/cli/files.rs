//! The commands that play no campaign.

use std::path::Path;

use portent::Options;
use portent::load::{is_journal, load};
use portent::model::quoted;
use portent::report::Checked;
use portent::sim::Program;
use portent::source::{Severity, Sources, printable};

use super::terminal::{deliver, emit, show};
use super::{Outcome, args, journal};

pub fn check(args: &args::Check) -> Outcome {
    let passes = |checked: &Checked| {
        checked.count(Severity::Error) == 0 && !(args.strict && checked.count(Severity::Warning) > 0)
    };
    if is_journal(&args.path) {
        let mut sources = Sources::default();
        let (checked, diagnostics) = journal::check(&args.path, &mut sources);
        show(&diagnostics, &sources);
        return deliver(&checked, &args.output).map(|()| passes(&checked));
    }
    let outcome = &*Box::leak(Box::new(load(&args.path, &Options { all_languages: true, ..args.input.options() })));
    let checked = Checked::new(outcome);
    let (diagnostics, sources) = match outcome {
        Ok(loaded) => (&loaded.warnings, &loaded.model.sources),
        Err(error) => (&error.diagnostics, &error.sources),
    };
    show(diagnostics, sources);
    match outcome {
        Ok(loaded) if args.bytecode => {
            emit(args.output.out.as_deref(), |out| write!(out, "{}", Program::compile(loaded.model.clone())))?
        }
        _ => deliver(&checked, &args.output)?,
    }
    Ok(passes(&checked))
}

pub fn init(folder: &Path) -> Outcome {
    let written = portent::init(folder)?;
    emit(None, |out| {
        written.iter().try_for_each(|path| writeln!(out, "Wrote {}", printable(&path.to_string_lossy())))?;
        writeln!(out, "\nNow try: portent odds {}", quoted(&folder.to_string_lossy()))
    })?;
    Ok(true)
}
