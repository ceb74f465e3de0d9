//! What can be typed.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use crate::model::Date;
use crate::report::Format;
use crate::study::tune::Aim;
use crate::study::{Budget, ShardNumber};
use crate::{Error, Options, Save};
use clap::{Args, Parser, Subcommand, ValueEnum};

use super::terminal::say;

/// Plays a grand-strategy mod's events through thousands of campaigns, without the game.
#[derive(Parser)]
#[command(
    name = "portent",
    bin_name = "portent",
    version,
    after_help = "New here? Try:\n  portent init myMod\n  portent odds myMod"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// How many threads to use; results are the same on any number [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Work in the browser: see the odds, drag a number, ask why
    #[command(after_help = examples(&["open myMod", "open"]))]
    Open(super::open::Open),
    /// Play one campaign, and tell its story
    #[command(after_help = examples(&["run myMod", "run myMod --campaign 7 --nation Highland", "run myMod --until 1840 --save 1840.save"]))]
    Run(Run),
    /// Play a nation yourself: read its events, choose, and ask what each option does to the odds
    #[command(after_help = examples(&["play myMod --nation Highland"]))]
    Play(super::play::Play),
    /// Play many campaigns: how often and when does each event fire?
    #[command(after_help = examples(&["odds myMod", "odds myMod -n 5000 --set breadRiots.months=24 --html report.html"]))]
    Odds(Odds),
    /// Find out what blocks an event or caused it, or what decides an outcome
    #[command(after_help = examples(&["why myMod breadRiots --nation Highland", "why myMod --ask unrest --nation Highland"]))]
    Why(Why),
    /// Show what a number does: play the same campaigns at each of its values
    #[command(after_help = examples(&["sweep myMod --vary failedHarvest.years=2..20 -n 200", "sweep myMod --vary breadRiots.months=6,24 --vary law=mean,median -n 200"]))]
    Sweep(Sweep),
    /// Find the mean times, weights and constants that meet the goals
    #[command(after_help = examples(&["tune myMod --write", "tune myMod --event failedHarvest --chance 0.8 --by 1846"]))]
    Tune(Tune),
    /// Compare two versions, or a scenario with its own --set
    #[command(after_help = examples(&["diff myMod --set breadRiots.months=24"]))]
    Diff(Diff),
    /// Play until each goal is met or missed, and fail on a miss
    #[command(after_help = examples(&["test myMod --junit results.xml"]))]
    Test(Test),
    /// Join the shards of a run that several machines shared
    #[command(after_help = examples(&["odds myMod --shard 1/2 --out part-1.json", "odds myMod --shard 2/2 --out part-2.json", "merge part-1.json part-2.json --html report.html"]))]
    Merge(Merge),
    /// Describe an exploration journal, or draw its map
    #[command(after_help = examples(&["journal expedition.exj --out map.svg"]))]
    Journal(Journal),
    /// Find the mistakes in a script, a mod, a journal or a scenario
    #[command(after_help = examples(&["check myMod --strict"]))]
    Check(Check),
    /// Start a mod in a folder, or give the scripts in one a mod.toml and a scenario
    #[command(after_help = examples(&["init myMod"]))]
    Init {
        /// It is made if it does not exist
        folder: PathBuf,
        /// Write out the scripts that stand in for a game, to read or to change
        #[arg(long)]
        world: bool,
    },
    /// Lay scripts out in the standard way, keeping every comment
    #[command(after_help = examples(&["fmt myMod", "fmt myMod/events/harvest.events --check"]))]
    Fmt(Fmt),
    /// Be the language server of an editor, which starts this by itself
    #[command(after_help = examples(&["lsp"]))]
    Lsp {
        /// Changes nothing, but some editors always pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a script that completes portent's commands in a shell
    #[command(after_help = examples(&["completions powershell | Out-String | Invoke-Expression", "completions fish | source"]))]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

/// They are about the mod that `portent init myMod` writes, so that anyone can try them.
fn examples(lines: &[&str]) -> String {
    let heading = if lines.len() == 1 { "Example:" } else { "Examples:" };
    lines.iter().fold(heading.to_owned(), |text, line| format!("{text}\n  portent {line}"))
}

#[derive(Args)]
pub struct Run {
    /// A scenario (.toml), a mod's folder, or a single script
    #[arg(value_name = "SCENARIO")]
    pub path: PathBuf,
    #[command(flatten)]
    pub input: Input,
    /// Which campaign of the seed to play; `odds` plays 0, 1, 2 and so on [default: 0, or the one that --resume saved]
    #[arg(long, value_name = "K")]
    pub campaign: Option<u64>,
    /// Stop when all that is due before this date has happened
    #[arg(long, value_name = "DATE", value_parser = crate::load::parse_date)]
    pub until: Option<Date>,
    /// Write the campaign as it then stands to this file, for --resume
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Show only this nation; may be repeated
    #[arg(long, value_name = "ID")]
    pub nation: Vec<String>,
    /// Show only this event; may be repeated
    #[arg(long, value_name = "ID")]
    pub event: Vec<String>,
    /// Show what secret effects did
    #[arg(long)]
    pub secrets: bool,
    /// In place of the story: which conditions and effects take the most work, with their places
    #[arg(long, conflicts_with_all = ["until", "save", "nation", "event", "secrets"])]
    pub profile: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Odds {
    /// A scenario (.toml), a mod's folder, or a single script
    #[arg(value_name = "SCENARIO")]
    pub path: PathBuf,
    #[command(flatten)]
    pub sample: Sampling,
    #[command(flatten)]
    pub questions: Questions,
    /// Also give each answer as time goes by: every month, year or decade, or so many, such as 5years
    #[arg(long, value_name = "TIME", value_parser = months, conflicts_with = "profile")]
    pub every: Option<u32>,
    /// Also write each campaign's answers, as CSV with a row for each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["shard", "profile"])]
    pub each: Option<PathBuf>,
    /// Play only this share of the campaigns, and write it for `portent merge`
    #[arg(long, value_name = "I/N", conflicts_with_all = ["html", "format", "baseline", "strict"])]
    pub shard: Option<ShardNumber>,
    /// In place of the odds: which conditions and effects take the most work, with their places
    #[arg(long, conflicts_with_all = ["shard", "html", "baseline", "strict", "ask", "nation"])]
    pub profile: bool,
    #[command(flatten)]
    pub baseline: Baseline,
    /// Fail if there is any finding
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub input: Input,
    /// Also write a web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Why {
    /// A scenario (.toml), a mod's folder, or a single script
    #[arg(value_name = "SCENARIO")]
    pub path: PathBuf,
    /// The id of an event or a decision
    #[arg(required_unless_present = "ask")]
    pub event: Option<String>,
    /// In place of an event: which choices, mean times, constants and stand-ins decide this condition or number?
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, conflicts_with_all = ["event", "campaign"])]
    pub ask: Option<String>,
    #[command(flatten)]
    pub sample: Sampling,
    /// Look at this campaign alone, and show what led to each firing
    #[arg(long, value_name = "K", conflicts_with = "campaigns")]
    pub campaign: Option<u64>,
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Sweep {
    /// A scenario (.toml), a mod's folder, or a single script
    #[arg(value_name = "SCENARIO")]
    pub path: PathBuf,
    /// Anything that --set takes, with its values: riot.months=12..60 or law=mean,median; twice gives a heat map
    #[arg(long, value_name = "NAME=VALUES", required = true)]
    pub vary: Vec<String>,
    /// How many values a range has [default: 9, or 5 if two things vary]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=1000))]
    pub steps: Option<u16>,
    #[command(flatten)]
    pub sample: Sampling,
    #[command(flatten)]
    pub questions: Questions,
    /// Play only this share of the campaigns, and write it for `portent merge`
    #[arg(long, value_name = "I/N", conflicts_with_all = ["html", "format"])]
    pub shard: Option<ShardNumber>,
    /// Also write a web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Tune {
    /// A scenario (.toml), a mod's folder, or a single script
    #[arg(value_name = "SCENARIO")]
    pub path: PathBuf,
    /// Tune this event's MTTH, in place of what the goals name; may be repeated
    #[arg(long, value_name = "ID", group = "subject")]
    pub event: Vec<String>,
    /// Tune this number instead, as --set names it: riot.months, riot.2.weight, riot.factor1 or a constant; may be repeated
    #[arg(long, value_name = "NAME")]
    pub vary: Vec<String>,
    /// In place of the scenario's goals: the event should happen in this share of campaigns, such as 0.8 or 80%
    #[arg(long, value_parser = share, requires = "subject", group = "wish")]
    pub chance: Option<f64>,
    /// ...or rather, that share of its firings should take this option, by its number or id; its weight is then tuned
    #[arg(long, value_name = "OPTION", requires_all = ["event", "chance"], conflicts_with_all = ["ask", "median"])]
    pub option: Option<String>,
    /// ...or this condition should hold in that share of campaigns, by tuning what --vary names
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, group = "subject", requires_all = ["chance", "vary"], conflicts_with = "median")]
    pub ask: Option<String>,
    /// ...before this date [default: the end]
    #[arg(long, value_name = "DATE", value_parser = crate::load::parse_date, requires = "chance")]
    pub by: Option<Date>,
    /// In place of the scenario's goals: half of all campaigns should see the event before this date
    #[arg(long, value_name = "DATE", value_parser = crate::load::parse_date, requires = "event", group = "wish")]
    pub median: Option<Date>,
    /// ...for this nation [default: any]
    #[arg(long, value_name = "ID", requires = "wish")]
    pub nation: Option<String>,
    /// Put the new numbers into the scripts, if every goal is then met
    #[arg(long, conflicts_with = "set")]
    pub write: bool,
    #[command(flatten)]
    pub limit: Limit,
    #[command(flatten)]
    pub input: Input,
    /// Also write a web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Diff {
    /// The version before
    pub before: PathBuf,
    /// The version after; --set then changes both [default: the first, with --set]
    pub after: Option<PathBuf>,
    #[command(flatten)]
    pub sample: Sampling,
    #[command(flatten)]
    pub questions: Questions,
    /// Play only this share of the campaigns, and write it for `portent merge`
    #[arg(long, value_name = "I/N", conflicts_with_all = ["html", "format"])]
    pub shard: Option<ShardNumber>,
    #[command(flatten)]
    pub input: Input,
    /// Also write a web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Test {
    /// Scenarios that have goals
    #[arg(value_name = "SCENARIO", required = true)]
    pub paths: Vec<PathBuf>,
    /// Fail on a goal that is still unsure after 64,000 campaigns
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub limit: Limit,
    /// Also write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Merge {
    /// Every shard of the run, in any order
    #[arg(required = true)]
    pub parts: Vec<PathBuf>,
    #[command(flatten)]
    pub baseline: Baseline,
    /// Fail if there is any finding
    #[arg(long)]
    pub strict: bool,
    /// Also write a web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Baseline {
    /// Hide the findings that this earlier JSON result of `check` or `odds` has
    #[arg(id = "baseline", long = "baseline", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl Baseline {
    pub fn read(&self) -> Result<crate::load::Baseline, crate::Error> {
        self.path.as_deref().map_or(Ok(Default::default()), crate::load::Baseline::read)
    }
}

#[derive(Args)]
pub struct Questions {
    /// When a campaign ends: the chance of a condition, the mean of a number, or the shares of a text; may be repeated
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub ask: Vec<String>,
}

#[derive(Args)]
pub struct Limit {
    /// Stop with the result so far after this long, such as 90s or 5m, or after this many campaigns
    #[arg(long, value_name = "TIME|N")]
    pub budget: Option<Budget>,
}

#[derive(Args)]
pub struct Sampling {
    /// How many campaigns to play
    #[arg(short = 'n', long, default_value = "1000", value_name = "N")]
    pub campaigns: NonZeroU64,
    /// Look only at this nation
    #[arg(long, value_name = "ID")]
    pub nation: Option<String>,
}

impl Sampling {
    /// The questions are put to the nation, if there is one.
    pub fn options(&self, questions: &[String], input: &Input) -> Result<Options, Error> {
        Ok(Options {
            questions: questions.iter().map(|it| question(it)).collect(),
            nation: self.nation.clone(),
            ..input.options()?
        })
    }
}

impl Tune {
    pub fn aim(&self) -> Aim {
        Aim {
            events: self.event.clone(),
            vary: self.vary.clone(),
            chance: self.median.map(|_| 0.5).or(self.chance),
            by: self.median.or(self.by),
            option: self.option.clone(),
            nation: self.nation.clone(),
        }
    }

    pub fn options(&self) -> Result<Options, Error> {
        let mut options = self.input.options()?;
        if let Some(text) = &self.ask {
            (options.questions, options.nation) = (vec![question(text)], self.nation.clone());
        }
        options.settings.extend(self.aim().setting());
        Ok(options)
    }
}

/// Windows PowerShell strips double quotes from within an argument, so single ones may stand for them.
pub fn question(text: &str) -> String {
    if text.contains('"') { text.into() } else { text.replace('\'', "\"") }
}

fn months(text: &str) -> Result<u32, &'static str> {
    let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = unit.trim().to_lowercase();
    let units = [("month", 1u32), ("year", 12), ("decade", 120)];
    let length = units.into_iter().find(|it| it.0 == unit.strip_suffix('s').unwrap_or(&unit));
    let count = if count.is_empty() { Some(1) } else { count.parse().ok().filter(|&count| count > 0) };
    (length.zip(count).and_then(|(length, count)| length.1.checked_mul(count)))
        .ok_or("write month, year or decade, or so many of them, such as 5years")
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share =
        text.strip_suffix('%').map_or_else(|| text.parse(), |percent| percent.parse::<f64>().map(|it| it / 100.0));
    share
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("write a share from 0 to 1, such as 0.8, or a percentage, such as 80%")
}

#[derive(Args)]
pub struct Check {
    /// A scenario (.toml), a mod's folder, a single script, or a journal (.exj)
    #[arg(value_name = "SCENARIO")]
    pub path: PathBuf,
    #[command(flatten)]
    pub input: Input,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub baseline: Baseline,
    /// Also write the problems as SARIF, which a pull request can show in place
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Print the compiled bytecode
    #[arg(long, conflicts_with = "format")]
    pub bytecode: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Fmt {
    /// Scripts, or folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// Change nothing, and fail if a script would change
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
pub struct Journal {
    /// A journal (.exj)
    pub file: PathBuf,
    /// Show every step, not just how things stand at the end
    #[arg(long)]
    pub steps: bool,
    /// How to write the result [default: what the name of --out ends in, or text]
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
    /// Take the game to do its part on the ways to this event: its wars, reforms and so on come as needed; may be repeated
    #[arg(long, value_name = "EVENT")]
    pub suppose: Vec<String>,
    /// ...but only from this date
    #[arg(long, value_name = "DATE", value_parser = crate::load::parse_date, requires = "suppose")]
    pub suppose_from: Option<Date>,
    /// Start from a save that `run --save` wrote; in a study, each campaign goes on with luck of its own
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
}

impl Input {
    /// `None` for the very campaign that was saved. One that is asked for, or a seed, is a study's, with fresh luck.
    pub fn campaign_to_play(&self, asked: Option<u64>) -> Option<u64> {
        asked.or((self.resume.is_none() || self.seed.is_some()).then_some(0))
    }

    pub fn options(&self) -> Result<Options, Error> {
        let seed = self.seed.map(|seed| match seed {
            Seed::Fixed(seed) => seed,
            Seed::Random => {
                // Short enough to type, and for any reader of JSON to keep exact.
                let seed = u64::from(rand::random::<u32>());
                say(&format!("Using seed {seed}; `--seed {seed}` gives this result again.\n"));
                seed
            }
        });
        Ok(Options {
            seed,
            resume: self.resume.as_ref().map(Save::read).transpose()?,
            settings: self.set.clone(),
            language: self.lang.clone(),
            suppose: self.suppose.clone(),
            suppose_from: self.suppose_from.map(|date| date.month),
            ..Options::default()
        })
    }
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
    /// How to write the result [default: what the name of --out ends in, or text]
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
