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
mod play;
mod studies;
mod terminal;

use std::ffi::OsString;

use crate::Error;
use crate::script::on_deep_stack;
use crate::source::Diagnostic;
use clap::Parser;

use args::{Cli, Command};
pub use memory::Allocator;
use terminal::show;

/// Whether the command found all to be well.
type CommandResult = Result<bool, Error>;

/// Runs a command line, whose first word is the program's name, and returns its exit status.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let command = Cli::parse_from(open::with_a_command(arguments));
    // Windows gives a program an eighth of the stack that Linux does.
    match on_deep_stack(|| dispatch(command)).inspect_err(|error| show(&error.diagnostics, &error.sources)) {
        _ if interrupt::was_pressed() => interrupt::STATUS,
        Ok(true) => 0,
        _ => 1,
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
        Command::Play(args) => play::play(&args),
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
        Command::Lsp { .. } => crate::editor::serve().map(|()| true),
        Command::Completions { shell } => completions::print(shell),
    }
}
