//! The commands: each turns arguments into one call of the library, and prints what comes back.

mod args;
mod journal;
mod terminal;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use portent::bytecode::Program;
use portent::load::{is_journal, load};
use portent::report::{Checked, Report};
use portent::source::{Diagnostic, Severity, Sources, printable};
use portent::study::{Odds, Sample, Selection};
use portent::{Error, Options, Scenario};

use args::{Cli, Command, Input, Output, Seed};
use terminal::{emit, progress_bar, say, show};

/// Whether the command found all to be well.
type Outcome = Result<bool, Error>;

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match dispatch(cli).inspect_err(|error| show(&error.diagnostics, &error.sources)) {
        Ok(true) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

fn dispatch(Cli { command, threads }: Cli) -> Outcome {
    if !matches!(command, Command::Journal(_) | Command::Init { .. } | Command::Completions { .. }) {
        // The main thread works too, so one thread means that no other is started.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).use_current_thread();
        let failure = |error| Diagnostic::error("threads", format!("{error}")).help("ask for fewer with `--threads`");
        pool.build_global().map_err(failure)?;
    }
    match command {
        Command::Journal(args) => journal::describe(&args),
        Command::Run(args) => run(&args),
        Command::Odds(args) => odds(&args),
        Command::Check(args) => check(&args),
        Command::Init { folder } => init(&folder),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "portent", &mut script);
            emit(None, &Sources::default(), |out| out.write_all(&script)).map(|()| true)
        }
    }
}

fn options(input: &Input) -> Options {
    let seed = input.seed.map(|seed| match seed {
        Seed::Fixed(seed) => seed,
        Seed::Random => {
            // Short enough to type, and for any reader of JSON to keep exact.
            let seed = u64::from(rand::random::<u32>());
            say(&format!("Using seed {seed}; `--seed {seed}` gives this result again.\n"));
            seed
        }
    });
    Options { seed, settings: input.set.clone(), language: input.lang.clone(), ..Options::default() }
}

/// The scenario lives until the process ends, which frees it faster than dropping it would.
fn open(path: &Path, options: &Options) -> Result<&'static Scenario, Error> {
    let scenario = Box::leak(Box::new(Scenario::load_with(path, options)?));
    show(scenario.warnings(), &scenario.model().sources);
    Ok(scenario)
}

fn deliver(report: &impl Report, output: &Output, inputs: &Sources) -> Outcome {
    emit(output.out.as_deref(), inputs, |out| report.write(output.format(), out)).map(|()| true)
}

fn run(args: &args::Run) -> Outcome {
    let scenario = open(&args.input.path, &options(&args.input))?;
    let model = scenario.model();
    let selection = Selection {
        nations: args.nation.iter().map(|id| model.nation_named(id)).collect::<Result<_, _>>()?,
        events: args.event.iter().map(|id| model.event_named(id)).collect::<Result<_, _>>()?,
        secrets: args.secrets,
    };
    let mut chronicle = scenario.run(args.campaign)?;
    chronicle.selection = selection;
    deliver(&chronicle, &args.output, &model.sources)
}

fn odds(args: &args::Odds) -> Outcome {
    let options = Options { questions: args.ask.clone(), nation: args.nation.clone(), ..options(&args.input) };
    let scenario = open(&args.input.path, &options)?;
    let nation = args.nation.as_ref().map(|id| scenario.model().nation_named(id)).transpose()?;
    let odds = {
        let bar = progress_bar(args.campaigns.get());
        Odds::measure(
            scenario.simulator(),
            &Sample { nation, progress: &|| bar.inc(1), ..Sample::of(args.campaigns.get()) },
        )?
    };
    deliver(&odds, &args.output, &scenario.model().sources)
}

fn check(args: &args::Check) -> Outcome {
    let passes = |checked: &Checked| {
        checked.count(Severity::Error) == 0 && !(args.strict && checked.count(Severity::Warning) > 0)
    };
    if is_journal(&args.input.path) {
        let mut sources = Sources::default();
        let (checked, diagnostics) = journal::check(&args.input.path, &mut sources);
        show(&diagnostics, &sources);
        return Ok(deliver(&checked, &args.output, &sources)? && passes(&checked));
    }
    let outcome = Box::leak(Box::new(load(&args.input.path, &Options { all_languages: true, ..options(&args.input) })));
    let checked = Checked::new(outcome);
    let (diagnostics, sources) = match &*outcome {
        Ok(loaded) => (&loaded.warnings, &loaded.model.sources),
        Err(error) => (&error.diagnostics, &error.sources),
    };
    show(diagnostics, sources);
    match &*outcome {
        Ok(loaded) if args.bytecode => {
            emit(args.output.out.as_deref(), sources, |out| write!(out, "{}", Program::compile(loaded.model.clone())))?;
        }
        _ => _ = deliver(&checked, &args.output, sources)?,
    }
    Ok(passes(&checked))
}

fn init(folder: &Path) -> Outcome {
    let written = portent::init(folder)?;
    let shown = |path: &Path| printable(&path.to_string_lossy()).into_owned();
    let quote = if shown(folder).contains(' ') { "\"" } else { "" };
    emit(None, &Sources::default(), |out| {
        written.iter().try_for_each(|path| writeln!(out, "Wrote {}", shown(path)))?;
        writeln!(out, "\nNow try: portent odds {quote}{}{quote}", shown(folder))
    })?;
    Ok(true)
}
