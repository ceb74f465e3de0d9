//! What can be typed.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use portent::report::Format;

/// Plays a grand-strategy mod's events through thousands of campaigns, without the game.
#[derive(Parser)]
#[command(version, after_help = "New here? Try:\n  portent init myMod\n  portent odds myMod")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// How many threads to use; results are the same on any number [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Play one campaign, and tell its story
    #[command(after_help = "Example:\n  portent run scenarios/1848.toml --campaign 7 --nation Austria")]
    Run(Run),
    /// Play many campaigns: how often and when does each event fire?
    #[command(after_help = "Example:\n  portent odds scenarios/1848.toml -n 5000 --set barricades.months=24")]
    Odds(Odds),
    /// Describe an exploration journal, or draw its map
    #[command(after_help = "Example:\n  portent journal scenarios/polar/expedition.exj --out map.svg")]
    Journal(Journal),
    /// Find the mistakes in a script, a mod, a journal or a scenario
    #[command(after_help = "Example:\n  portent check mods/springtime --strict")]
    Check(Check),
    /// Start a mod in a folder, or give the scripts in one a mod.toml and a scenario
    #[command(after_help = "Example:\n  portent init myMod")]
    Init { folder: PathBuf },
    /// Print a script that completes portent's commands in a shell
    #[command(after_help = "Example:\n  portent completions powershell >> $PROFILE")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub input: Input,
    /// Which campaign of the seed to play; `odds` plays 0, 1, 2 and so on
    #[arg(long, default_value_t = 0, value_name = "K")]
    pub campaign: u64,
    /// Show only this nation; may be repeated
    #[arg(long, value_name = "ID")]
    pub nation: Vec<String>,
    /// Show only this event; may be repeated
    #[arg(long, value_name = "ID")]
    pub event: Vec<String>,
    /// Show what secret effects did
    #[arg(long)]
    pub secrets: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Odds {
    #[command(flatten)]
    pub input: Input,
    /// How many campaigns to play
    #[arg(short = 'n', long, default_value = "1000", value_name = "N")]
    pub campaigns: NonZeroU64,
    /// Count only this nation's events, and put --ask to it
    #[arg(long, value_name = "ID")]
    pub nation: Option<String>,
    /// The chance of a condition, or the mean of a number, when a campaign ends; may be repeated
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub ask: Vec<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub input: Input,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Print the compiled bytecode
    #[arg(long, conflicts_with = "format")]
    pub bytecode: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Journal {
    pub file: PathBuf,
    /// Show every step, not just how things stand at the end
    #[arg(long)]
    pub steps: bool,
    /// [default: what the name of --out ends in, or text]
    #[arg(long, value_enum, ignore_case = true)]
    pub format: Option<JournalFormat>,
    /// Write the result to this file
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum JournalFormat {
    Text,
    Json,
    Dot,
    Svg,
}

/// The format that was asked for, or else the one that the output's name implies.
pub fn chosen_format<F: ValueEnum>(asked: Option<F>, out: Option<&Path>) -> Option<F> {
    asked.or_else(|| F::from_str(out?.extension()?.to_str()?, true).ok())
}

#[derive(Args)]
pub struct Input {
    /// A scenario (.toml), a mod's folder, or a single script
    #[arg(value_name = "SCENARIO")]
    pub path: PathBuf,
    /// A number, or `random` [default: the scenario's, or 1]
    #[arg(long, value_parser = seed)]
    pub seed: Option<Seed>,
    /// Change something for this run: literacy=80, Austria.literacy=80, riot.months=24, riot.2.weight=3, end=1900,
    /// law=median; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// The language of titles and options; English fills in what it lacks
    #[arg(long, value_name = "CODE")]
    pub lang: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Seed {
    Random,
    Fixed(u64),
}

fn seed(text: &str) -> Result<Seed, &'static str> {
    match text {
        "random" => Ok(Seed::Random),
        _ => text.parse().map(Seed::Fixed).map_err(|_| "write a whole number, 0 or more, or `random`"),
    }
}

#[derive(Args)]
pub struct Output {
    /// [default: what the name of --out ends in, or text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<FormatName>,
    /// Write the result to this file
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Leave nothing out of the text
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Text,
    Json,
    Csv,
}

impl Output {
    pub fn format(&self) -> Format {
        match chosen_format(self.format, self.out.as_deref()) {
            Some(FormatName::Json) => Format::Json,
            Some(FormatName::Csv) => Format::Csv,
            _ if self.verbose => Format::VerboseText,
            _ => Format::Text,
        }
    }
}
