//! One machine's share of a large run, and the joining of such shares.

use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::batch::Sample;
use super::catalog::Catalog;
use super::odds::Odds;
use super::tally::Tally;
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error, count_of, list_of};

/// Rises when a shard's layout changes.
const FORMAT: u32 = 1;
const MAX_NAMED: usize = 10;

/// Which share of a run: written `2/8`, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    index: u32,
    count: u32,
}

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| Some((index.trim().parse().ok()?, count.trim().parse().ok()?)));
        let share = numbers.map(|(index, count)| Self { index, count });
        share
            .filter(|share| (1..=share.count).contains(&share.index))
            .ok_or("write I/N, with I from 1 to N, such as 2/8")
    }
}

impl Share {
    /// Its campaigns, out of the first `total`.
    pub fn campaigns(self, total: u64) -> std::ops::Range<u64> {
        let boundary = |index: u32| (u128::from(total) * u128::from(index) / u128::from(self.count)) as u64;
        boundary(self.index - 1)..boundary(self.index)
    }
}

/// The raw sums of some campaigns of a run, with all that is needed to report on them.
#[derive(Serialize, Deserialize)]
pub struct Shard {
    share: Share,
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
    /// Plays one share of a sample that starts at campaign 0.
    pub fn play(simulator: &Simulator, whole: &Sample, share: Share) -> Result<Self, Error> {
        let model = simulator.model();
        let tally = Tally::play(simulator, &whole.over(share.campaigns(whole.count())));
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{} {:?}", model.seed, whole.nation).as_bytes());
        for file in model.sources.files() {
            // git may give each machine its own line ends.
            let text = file.text.replace("\r\n", "\n");
            hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
        }
        Ok(Self {
            share,
            campaigns: whole.count(),
            version: env!("CARGO_PKG_VERSION").into(),
            inputs: hasher.finalize().to_string(),
            catalog: Catalog::new(model),
            tally: tally.map_err(|error| model.error(error.diagnostic))?,
        })
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let content = serde_json::value::to_raw_value(self)?;
        let checksum = blake3::hash(content.get().as_bytes()).to_string();
        serde_json::to_writer(&mut *out, &Envelope { portent_shard: FORMAT, checksum, content: &content })?;
        writeln!(out)
    }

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
        if envelope.portent_shard != FORMAT {
            return Err(refuse(
                &format!("is in format {}, from a later portent", envelope.portent_shard),
                "merge it with that version",
            ));
        }
        if blake3::hash(envelope.content.get().as_bytes()).to_string() != envelope.checksum {
            return Err(refuse("has been changed since it was written", again));
        }
        serde_json::from_str(envelope.content.get()).map_err(|error| refuse(&format!("is damaged: {error}"), again))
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
        }
        let count = whole.share.count;
        let missing = (1..=count).filter(|index| !seen.contains_key(index)).map(|index| format!("{index}/{count}"));
        let unnamed = (count as usize).saturating_sub(seen.len() + MAX_NAMED);
        match list_of(missing.take(MAX_NAMED).chain((unnamed > 0).then(|| count_of(unnamed, "other"))), "and") {
            missing if missing.is_empty() => Ok(Odds::new(whole.catalog, whole.tally)?),
            missing => Err(refuse(
                format!("missing from the run: shard {missing}"),
                "play each with `--shard`, and merge again",
            )),
        }
    }

    fn difference(&self, other: &Self) -> Option<&'static str> {
        let differences = [
            (self.version != other.version, "another version of portent played it"),
            (self.share.count != other.share.count, "that run has another number of shards"),
            (self.campaigns != other.campaigns, "that run has another number of campaigns"),
            (self.catalog.seed != other.catalog.seed, "it has another seed"),
            (self.inputs != other.inputs, "its files or flags were different"),
        ];
        differences.into_iter().find_map(|(differs, reason)| differs.then_some(reason))
    }
}
