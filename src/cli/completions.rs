//! The scripts that teach a shell portent's commands.

use clap::CommandFactory;
use clap_complete::Shell;

use super::CommandResult;
use super::args::Cli;
use super::terminal::emit;

pub fn print(shell: Shell) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "portent", &mut script);
    // For PowerShell, clap takes every bare word for a subcommand, and so offers no flags after `odds myMod`.
    let all_words = "$i -lt $commandElements.Count";
    let script = String::from_utf8_lossy(&script).replace(all_words, &format!("$i -lt 2 -and {all_words}"));
    emit(None, |out| out.write_all(script.as_bytes())).map(|()| true)
}
