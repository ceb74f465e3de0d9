//! One machine's share of a large run, and the joining of such shares.

use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::batch::Sample;
use super::catalog::Catalog;
use super::consistency::{self, MAX_CAMPAIGNS};
use super::odds::Odds;
use super::tally::Tally;
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error, count_of, grouped, list_of};

/// Rises when a shard's layout changes.
const FORMAT: u32 = 2;
/// Each field that format 2 added has a default, and a line here that says what its absence costs.
const FORMAT_1_LACKS: &[&str] = &[
    "first dates finer than a month, so those of short waits are loose",
    "the bounds of each `mean`, so it can take 64,000 campaigns to meet one",
    "exact squares, so a mean that is far from zero can get too wide a range",
    "the scenario's path and what-ifs, so add those to a command that replays a campaign",
    "the proofs and warnings of `check`, so no event has a `reach`, and each that never came is a finding",
];
const MAX_NAMED: usize = 10;

/// Which share of a run: written `2/8`, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShardNumber {
    index: u32,
    count: u32,
}

impl FromStr for ShardNumber {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| Some((index.trim().parse().ok()?, count.trim().parse().ok()?)));
        let share = numbers.map(|(index, count)| Self { index, count });
        share
            .filter(|share| share.is_valid())
            .ok_or_else(|| Diagnostic::error("bad-shard", "write I/N, with I from 1 to N, such as 2/8"))
    }
}

impl ShardNumber {
    fn is_valid(self) -> bool {
        (1..=self.count).contains(&self.index)
    }

    /// Its campaigns, out of the first `total`.
    pub fn campaigns(self, total: u64) -> std::ops::Range<u64> {
        let boundary = |index: u32| (u128::from(total) * u128::from(index) / u128::from(self.count)) as u64;
        boundary(self.index - 1)..boundary(self.index)
    }
}

/// The raw sums of some campaigns of a run, with all that is needed to report on them.
#[derive(Serialize, Deserialize)]
pub struct Shard {
    /// It is stored in the envelope.
    #[serde(skip)]
    format: u32,
    share: ShardNumber,
    /// Of the whole run.
    campaigns: u64,
    /// The version of portent that played them.
    version: String,
    /// A hash of the inputs and the flags.
    inputs: String,
    catalog: Catalog,
    tally: Tally,
}

/// A shard as it is stored.
#[derive(Serialize, Deserialize)]
struct Envelope<'t> {
    portent_shard: u32,
    checksum: String,
    #[serde(borrow)]
    content: &'t RawValue,
}

impl Shard {
    /// Plays one share of a sample that starts at campaign 0. Fails if that is cancelled, as part of a share is no use.
    pub fn play(simulator: &Simulator, whole: &Sample, share: ShardNumber) -> Result<Self, Error> {
        let model = simulator.model();
        if whole.count() > MAX_CAMPAIGNS {
            let message = format!("a run in shards has at most {} campaigns", grouped(MAX_CAMPAIGNS));
            return Err(Diagnostic::error("limit", message).help("ask for fewer with `-n`").into());
        }
        let own = whole.over(share.campaigns(whole.count()));
        let tally = Tally::play(simulator, &own).map_err(|error| model.error(error.diagnostic))?;
        if tally.campaigns < own.count() {
            let [played, asked] = [tally.campaigns, own.count()].map(grouped);
            let message =
                format!("the shard was stopped after {played} of its {asked} campaigns, so it was not written");
            return Err(Diagnostic::error("interrupted", message).help("play that shard again").into());
        }
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{} {:?}", model.seed, whole.nation).as_bytes());
        model.resumed.iter().for_each(|save| _ = hasher.update(save.checksum.as_bytes()));
        for file in model.sources.files() {
            // git may give each machine its own line ends.
            let text = file.text.replace("\r\n", "\n");
            hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
        }
        Ok(Self {
            format: FORMAT,
            share,
            campaigns: whole.count(),
            version: env!("CARGO_PKG_VERSION").into(),
            inputs: hasher.finalize().to_string(),
            catalog: Catalog::new(model),
            tally,
        })
    }

    /// Writes it as JSON, with a checksum, for [`merge`](Self::merge) to read.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let content = serde_json::value::to_raw_value(self)?;
        let checksum = blake3::hash(content.get().as_bytes()).to_string();
        serde_json::to_writer(&mut *out, &Envelope { portent_shard: self.format, checksum, content: &content })?;
        writeln!(out)
    }

    /// Refuses a file that is damaged, or in a format that this version does not know.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let refuse =
            |problem: &str, help: &str| Diagnostic::error("shard", format!("{} {problem}", path.display())).help(help);
        let again = "play that shard again";
        let bytes =
            std::fs::read(path).map_err(|error| refuse(&format!("cannot be read: {error}"), "check its name"))?;
        // PowerShell's `>` saves as UTF-16.
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let envelope: Envelope = serde_json::from_str(&text).map_err(|error| match error.is_eof() {
            true => refuse("is cut short", again),
            false => refuse("is not a shard", "`portent odds` writes one when it is given `--shard`"),
        })?;
        if envelope.portent_shard > FORMAT {
            return Err(refuse(
                &format!("is in format {}, from a later portent", envelope.portent_shard),
                "merge it with that version",
            ));
        }
        if blake3::hash(envelope.content.get().as_bytes()).to_string() != envelope.checksum {
            return Err(refuse("has been changed since it was written", again));
        }
        let damaged = |reason: String| refuse(&format!("is damaged: {reason}"), again);
        let shard: Self = serde_json::from_str(envelope.content.get()).map_err(|error| damaged(error.to_string()))?;
        let shard = Self { format: envelope.portent_shard, ..shard };
        shard.check().map_err(|part| damaged(format!("{part} do not agree")))?;
        Ok(shard)
    }

    fn check(&self) -> Result<(), String> {
        if self.format == 0 || !self.share.is_valid() || !(1..=MAX_CAMPAIGNS).contains(&self.campaigns) {
            return Err("its format, its share and its campaigns".into());
        }
        consistency::check(&self.catalog, &self.tally, self.share.campaigns(self.campaigns), self.share.count)
    }

    /// Joins every shard of one run, in any order, into exactly the odds that one machine would have found.
    pub fn merge(paths: &[impl AsRef<Path>]) -> Result<Odds, Error> {
        let refuse = |message: String, help: &str| Error::from(Diagnostic::error("shard", message).help(help));
        let mut paths = paths.iter().map(AsRef::as_ref);
        let first = paths.next().ok_or_else(|| refuse("there are no shards to merge".into(), "name their files"))?;
        let mut whole = Self::read(first)?;
        let mut seen = std::collections::BTreeMap::from([(whole.share.index, first)]);
        for path in paths {
            let shard = Self::read(path)?;
            if let Some(difference) = whole.difference(&shard) {
                let message =
                    format!("{} is not from the same run as {}: {difference}", path.display(), first.display());
                return Err(refuse(message, "every shard needs the same portent, files and flags"));
            }
            if let Some(other) = seen.insert(shard.share.index, path) {
                let message =
                    format!("{} and {} are both shard {}", other.display(), path.display(), shard.share.index);
                return Err(refuse(message, "name each shard once"));
            }
            whole.tally = whole.tally.merged(shard.tally);
            // Each machine may have its own path and line ends, so the order of the files must not pick whose are shown.
            if shard.share.index == 1 {
                whole.catalog = shard.catalog;
            }
        }
        let count = whole.share.count;
        let missing = (1..=count).filter(|index| !seen.contains_key(index)).map(|index| format!("{index}/{count}"));
        let unnamed = (count as usize).saturating_sub(seen.len() + MAX_NAMED);
        match list_of(missing.take(MAX_NAMED).chain((unnamed > 0).then(|| count_of(unnamed, "other"))), "and") {
            missing if missing.is_empty() => whole.into_odds(),
            missing => Err(refuse(
                format!("missing from the run: shard {missing}"),
                "play each with `--shard`, and merge again",
            )),
        }
    }

    fn into_odds(mut self) -> Result<Odds, Error> {
        let lacks = if self.format == 1 { FORMAT_1_LACKS } else { &[] };
        if self.format == 1 {
            self.tally.goals.iter_mut().for_each(|goal| goal.reals.allow_for_rounded_squares());
        }
        Ok(Odds { lacks, ..Odds::new(self.catalog, self.tally)? })
    }

    fn difference(&self, other: &Self) -> Option<&'static str> {
        let differences = [
            (self.version != other.version || self.format != other.format, "another version of portent played it"),
            (self.share.count != other.share.count, "that run has another number of shards"),
            (self.campaigns != other.campaigns, "that run has another number of campaigns"),
            (self.catalog.seed != other.catalog.seed, "it has another seed"),
            (self.inputs != other.inputs, "its files or flags were different"),
            (
                self.tally.nation != other.tally.nation || !self.catalog.has_the_shape_of(&other.catalog),
                "it lists other events, goals, nations or dates",
            ),
        ];
        differences.into_iter().find_map(|(differs, reason)| differs.then_some(reason))
    }
}
