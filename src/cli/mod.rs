//! The commands: each turns arguments into one call of the library, and prints what comes back.

mod args;
mod completions;
mod files;
mod fmt;
mod interrupt;
mod journal;
mod memory;
mod open;
mod outputs;
mod studies;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use portent::Error;
use portent::source::Diagnostic;

use args::{Cli, Command};
use terminal::show;

/// Whether the command found all to be well.
type CommandResult = Result<bool, Error>;

pub fn main() -> ExitCode {
    match dispatch(Cli::parse_from(open::arguments())).inspect_err(|error| show(&error.diagnostics, &error.sources)) {
        _ if interrupt::was_pressed() => interrupt::STATUS.into(),
        Ok(true) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

fn dispatch(Cli { command, threads }: Cli) -> CommandResult {
    outputs::check(&command)?;
    if !matches!(
        command,
        Command::Open(_) | Command::Journal(_) | Command::Fmt(_) | Command::Init { .. } | Command::Completions { .. }
    ) {
        // The main thread works too, so one thread means that no other is started.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).use_current_thread();
        let failure = |error| Diagnostic::error("threads", format!("{error}")).help("ask for fewer with `--threads`");
        pool.build_global().map_err(failure)?;
    }
    match command {
        Command::Open(args) => open::serve(&args, threads),
        Command::Run(args) => studies::run(&args),
        Command::Odds(args) => studies::odds(&args),
        Command::Why(args) => studies::why(&args),
        Command::Sweep(args) => studies::sweep(&args),
        Command::Tune(args) => studies::tune(&args),
        Command::Diff(args) => studies::diff(&args),
        Command::Test(args) => studies::test(&args),
        Command::Merge(args) => studies::merge(&args),
        Command::Journal(args) => journal::describe(&args),
        Command::Check(args) => files::check(&args),
        Command::Init { folder, world } => files::init(&folder, world),
        Command::Fmt(args) => fmt::format(&args),
        Command::Lsp { .. } => portent::editor::serve().map(|()| true),
        Command::Completions { shell } => completions::print(shell),
    }
}
