//! One machine's share of a large run, and the joining of such shares.

use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::batch::Sample;
use super::catalog::Catalog;
use super::consistency::{self, MAX_CAMPAIGNS};
use super::diff::{Diff, Pairs};
use super::odds::Odds;
use super::pairing::Pairing;
use super::series;
use super::sweep::{self, Axis, Sweep};
use super::tally::Tally;
use crate::model::Model;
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
    #[serde(default)]
    study: Study,
    /// The second version of a comparison, or the later points of a sweep.
    #[serde(default)]
    others: Vec<(Catalog, Tally)>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Study {
    #[default]
    Odds,
    Sweep(Vec<Axis>),
    Diff(Pairing),
}

/// What the shards of a run come to.
#[derive(Clone, Debug)]
pub enum Merged {
    /// They were from [`Shard::play`].
    Odds(Box<Odds>),
    /// They were from [`Shard::sweep`].
    Sweep(Box<Sweep>),
    /// They were from [`Shard::diff`].
    Diff(Box<Diff>),
}

impl Merged {
    /// Joins every shard of one run, in any order, into exactly the result that one machine would have found.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        Shard::join(paths)?.into_result()
    }
}

/// A shard as it is stored.
#[derive(Serialize, Deserialize)]
struct Envelope<'t> {
    portent_shard: u32,
    checksum: String,
    #[serde(borrow)]
    content: &'t RawValue,
}

fn refuse_a_part(tally: &Tally, own: &Sample) -> Result<(), Error> {
    if tally.campaigns == own.count() {
        return Ok(());
    }
    let [played, asked] = [tally.campaigns, own.count()].map(grouped);
    let message = format!("the shard was stopped after {played} of its {asked} campaigns, so it was not written");
    Err(Diagnostic::error("interrupted", message).help("play that shard again").into())
}

impl Shard {
    /// Plays one share of a sample that starts at campaign 0. Fails if that is cancelled, as part of a share is no use.
    pub fn play(simulator: &Simulator, whole: &Sample, share: ShardNumber) -> Result<Self, Error> {
        let model = simulator.model();
        series::check(model, whole)?;
        Self::new(&[model], whole, share, |own| {
            let tally = Tally::play(simulator, own).map_err(|error| model.error(error.diagnostic))?;
            Ok((Study::Odds, vec![(Catalog::new(model), tally)]))
        })
    }

    /// The same for a sweep: its share of the campaigns, at every point.
    pub fn sweep(model: &Model, axes: &[Axis], whole: &Sample, share: ShardNumber) -> Result<Self, Error> {
        Self::new(&[model], whole, share, |own| {
            let points = sweep::points(model, axes)?.into_iter();
            let played = points.map(|values| {
                sweep::play(model, &values, own).and_then(|point| refuse_a_part(&point.1, own).map(|()| point))
            });
            Ok((Study::Sweep(axes.to_vec()), played.collect::<Result<_, _>>()?))
        })
    }

    /// The same for a comparison of two versions.
    pub fn diff(before: &Simulator, after: &Simulator, whole: &Sample, share: ShardNumber) -> Result<Self, Error> {
        let models = [before.model(), after.model()];
        Self::new(&models, whole, share, |own| {
            let Pairs { tallies, pairing } = Pairs::play([before, after], own)?;
            let mut catalogs = models.map(Catalog::new);
            catalogs[1].seed = catalogs[0].seed;
            Ok((Study::Diff(pairing), catalogs.into_iter().zip(tallies).collect()))
        })
    }

    fn new(
        models: &[&Model],
        whole: &Sample,
        share: ShardNumber,
        play: impl FnOnce(&Sample) -> Result<(Study, Vec<(Catalog, Tally)>), Error>,
    ) -> Result<Self, Error> {
        if whole.count() > MAX_CAMPAIGNS {
            let message = format!("a run in shards has at most {} campaigns", grouped(MAX_CAMPAIGNS));
            return Err(Diagnostic::error("limit", message).help("ask for fewer with `-n`").into());
        }
        let own = whole.over(share.campaigns(whole.count()));
        let (study, mut others) = play(&own)?;
        let (catalog, tally) = others.remove(0);
        refuse_a_part(&tally, &own)?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{} {:?}", models[0].seed, whole.nation).as_bytes());
        models[0].resumed.iter().for_each(|save| _ = hasher.update(save.checksum.as_bytes()));
        for file in models.iter().flat_map(|model| model.sources.files()) {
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
            catalog,
            tally,
            study,
            others,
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
            false => refuse("is not a shard", "`odds`, `sweep` and `diff` write one when given `--shard`"),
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
        let (campaigns, count) = (self.share.campaigns(self.campaigns), self.share.count);
        self.parts().try_for_each(|(catalog, tally)| consistency::check(catalog, tally, campaigns.clone(), count))?;
        let fits = match (&self.study, &self.others[..]) {
            (Study::Odds, others) => others.is_empty(),
            (Study::Sweep(axes), others) => {
                sweep::check(axes).is_ok()
                    && Sweep::size(axes) == others.len() + 1
                    && others.iter().all(|(catalog, _)| catalog.has_the_rows_of(&self.catalog))
            }
            (Study::Diff(pairing), [(after, _)]) => pairing.is_consistent([&self.catalog, after], self.tally.campaigns),
            (Study::Diff(_), _) => false,
        };
        if fits { Ok(()) } else { Err("its study and its sums".into()) }
    }

    fn parts(&self) -> impl Iterator<Item = (&Catalog, &Tally)> {
        [(&self.catalog, &self.tally)].into_iter().chain(self.others.iter().map(|(catalog, tally)| (catalog, tally)))
    }

    /// As [`Merged::read`], for shards that have to be of odds.
    pub fn merge(paths: &[impl AsRef<Path>]) -> Result<Odds, Error> {
        match Merged::read(paths)? {
            Merged::Odds(odds) => Ok(*odds),
            _ => Err(Diagnostic::error("shard", "these shards are not of odds").help("use `Merged::read`").into()),
        }
    }

    fn join(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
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
            if let (Study::Diff(own), Study::Diff(more)) = (&mut whole.study, &shard.study) {
                own.merge(more);
            }
            // Each machine may have its own path and line ends, so the order of the files must not pick whose are shown.
            let is_shown = shard.share.index == 1;
            let others = whole.others.into_iter().zip(shard.others);
            whole.others =
                others.map(|(own, more)| (if is_shown { more.0 } else { own.0 }, own.1.merged(more.1))).collect();
            if is_shown {
                whole.catalog = shard.catalog;
            }
        }
        let count = whole.share.count;
        let missing = (1..=count).filter(|index| !seen.contains_key(index)).map(|index| format!("{index}/{count}"));
        let unnamed = (count as usize).saturating_sub(seen.len() + MAX_NAMED);
        match list_of(missing.take(MAX_NAMED).chain((unnamed > 0).then(|| count_of(unnamed, "other"))), "and") {
            missing if missing.is_empty() => Ok(whole),
            missing => Err(refuse(
                format!("missing from the run: shard {missing}"),
                "play each with `--shard`, and merge again",
            )),
        }
    }

    fn into_result(mut self) -> Result<Merged, Error> {
        let lacks = if self.format == 1 { FORMAT_1_LACKS } else { &[] };
        if self.format == 1 {
            self.tally.goals.iter_mut().for_each(|goal| goal.reals.allow_for_rounded_squares());
        }
        let first = Odds { lacks, ..Odds::new(self.catalog, self.tally)? };
        let mut others = self.others.into_iter().map(|(catalog, tally)| Odds::new(catalog, tally));
        Ok(match self.study {
            Study::Odds => Merged::Odds(first.into()),
            Study::Diff(pairing) => {
                Merged::Diff(Diff::new(first, others.next().expect("it has been checked")?, pairing).into())
            }
            Study::Sweep(axes) => {
                let mut sweep = None;
                for (values, odds) in sweep::grid(&axes).into_iter().zip([Ok(first)].into_iter().chain(others)) {
                    sweep = Some(Sweep::with_point(sweep, &axes, values, odds?));
                }
                Merged::Sweep(sweep.expect("every axis has a value").into())
            }
        })
    }

    fn difference(&self, other: &Self) -> Option<&'static str> {
        let is_the_same_study = match (&self.study, &other.study) {
            (Study::Odds, Study::Odds) => true,
            (Study::Sweep(own), Study::Sweep(other)) => own == other,
            (Study::Diff(own), Study::Diff(other)) => own.has_the_shape_of(other),
            _ => false,
        };
        let is_alike = |(own, other): ((&Catalog, &Tally), (&Catalog, &Tally))| {
            (own.1.nation, &own.1.stops) == (other.1.nation, &other.1.stops) && own.0.has_the_shape_of(other.0)
        };
        let differences = [
            (self.version != other.version || self.format != other.format, "another version of portent played it"),
            (self.share.count != other.share.count, "that run has another number of shards"),
            (self.campaigns != other.campaigns, "that run has another number of campaigns"),
            (self.catalog.seed != other.catalog.seed, "it has another seed"),
            (self.inputs != other.inputs || !is_the_same_study, "its files or flags were different"),
            (!self.parts().zip(other.parts()).all(is_alike), "it lists other events, goals, nations or dates"),
        ];
        differences.into_iter().find_map(|(differs, reason)| differs.then_some(reason))
    }
}
