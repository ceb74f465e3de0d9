//! What `why` finds out.

use serde::Serialize;

use crate::model::{Assumption, Date, Law, Model, Supposed};
use crate::source::{Position, Span};
use crate::study::{Estimate, GradeReport, Reach};

/// Why an event fires when it does, or does not.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Why {
    /// The same files and seed give the same answer.
    pub seed: u64,
    /// How many were played.
    pub campaigns: u64,
    /// It was cancelled, so these are only the first of the campaigns that were asked for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// How mean times to happen were read.
    pub law: Law,
    /// The one nation that was asked about, if not all.
    pub nation: Option<String>,
    /// What the files left unsaid.
    pub assumptions: Vec<Assumption>,
    /// The tests of the game's state that were taken to come out as events need.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supposed: Vec<Supposed>,
    /// Whether the event came, and why not.
    pub reach: Reach,
    /// If it needs the game: the stand-ins whose state it waits for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// If it is impossible: the proof.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proofs: Vec<Remark>,
    /// If it needs the game: the command that gives its odds when the game does its part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suppose: Option<String>,
    /// What was found of the event itself.
    #[serde(flatten)]
    pub asked: Explanation,
    /// The events that it waits for in vain, and those that they wait for.
    pub upstream: Vec<Explanation>,
    /// Where the trail ends, if the event never fired.
    pub root_causes: Vec<Remark>,
    /// If one campaign was asked about: its number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub campaign: Option<u64>,
    /// For each firing in that campaign: what led to it, the earliest first and the firing itself last.
    pub chains: Vec<Chain>,
}

/// A sentence, and the place in the scripts that it is about.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Remark {
    /// Ready to show to an author.
    pub message: String,
    /// `None` if it is about no one place.
    #[serde(flatten)]
    pub position: Option<Position>,
}

impl Remark {
    pub(super) fn plain(message: String) -> Self {
        Self { message, position: None }
    }

    /// What a front end adds by itself is written nowhere.
    pub(super) fn at(message: String, span: Span, model: &Model) -> Self {
        Self { message, position: (span != Span::default()).then(|| model.sources.position(span)) }
    }
}

/// What the campaigns showed of one event.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Its id.
    pub event: String,
    /// The heading of its window.
    pub title: Option<String>,
    /// What it happens to, such as a nation or a province.
    #[serde(skip)]
    pub noun: String,
    /// Where it is defined.
    pub position: Position,
    /// `None` where the front end models all that its language can say.
    #[serde(flatten)]
    pub grade: Option<GradeReport>,
    /// That it happens at least once in a campaign.
    pub chance: Estimate,
    /// How many campaigns the clauses were judged in. An event that only waits for another gets fewer than were asked for.
    pub campaigns_judged: u64,
    /// In an average campaign.
    pub firings: f64,
    /// The answer in a sentence.
    pub summary: String,
    /// How often each of its conditions held.
    pub eligibility: Eligibility,
    /// The clauses that keep it from firing, or hold it back most: its own, and those around what it waits for.
    pub blockers: Vec<Blocker>,
    /// What can fire it.
    pub senders: Vec<Remark>,
    /// How often it was due but not allowed, in all the campaigns.
    pub lapses: u64,
    /// Why it was not allowed.
    pub lapse_reasons: Vec<Remark>,
    /// `None` unless it has a mean time to happen.
    pub mtth: Option<Pace>,
    /// In the order written.
    pub options: Vec<OptionWeights>,
}

/// How often an event's conditions held, together and one by one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Eligibility {
    /// The nation-months looked at: those in which the nation existed and no limit had been reached.
    pub months: u64,
    /// For an event with a daily clock, these are looked at, and `months` is only what they come to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days: Option<u64>,
    /// For an event that only comes when it is fired, these are looked at in place of months.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrivals: Option<u64>,
    /// The one nation that they are of, if not all.
    pub nation: Option<String>,
    /// Of those months, the share in which every clause held.
    pub share: f64,
    /// The top ones, all of which have to hold.
    pub clauses: Vec<Clause>,
}

/// A part of a condition, and how often it held.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Clause {
    /// As written, or "all of", "any of" or "not".
    pub text: String,
    /// `None` for one that the front end added.
    #[serde(flatten)]
    pub position: Option<Position>,
    /// Of the months, the share in which it held. Within a scope, each entity that the scope leads to counts.
    pub share: f64,
    /// It lies within a scope that leads to so many entities that only some months were looked at.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub sampled: bool,
    /// For a top clause: the share in which it alone failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alone: Option<f64>,
    /// The least and greatest value of the number that it compares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    /// The clauses that it is made of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Clause>,
}

/// A clause that keeps an event from firing, or holds it back.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Blocker {
    /// As written.
    pub clause: String,
    /// How it fared, in a sentence.
    #[serde(flatten)]
    pub verdict: Remark,
    /// What sets, or fails to set, the things that it reads.
    pub reasons: Vec<Remark>,
}

/// A mean time to happen, as it worked out.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pace {
    /// As written.
    pub months: f64,
    /// The same in days, if its clock is a daily one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days: Option<f64>,
    /// The mean time that would give the average hazard of the eligible months; as written if there were none.
    pub effective_months: f64,
    /// In the order written.
    pub factors: Vec<FactorUse>,
    /// The chance of having come up after 1, 5 and 20 years of being eligible, at that pace.
    pub chance_by_years: [(u32, f64); 3],
}

/// How often a factor of a mean time applied, and what it came to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FactorUse {
    /// Its value, as written.
    pub factor: String,
    /// Its condition, as written, if it has one.
    pub when: Option<String>,
    /// Where it is written.
    #[serde(flatten)]
    pub position: Position,
    /// Of the eligible months.
    pub share: f64,
    /// The least and greatest value that it had.
    pub range: Option<[f64; 2]>,
}

/// How often an option could be chosen, and was.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OptionWeights {
    /// What its button says.
    pub text: String,
    /// Its condition, as written, if it has one.
    pub when: Option<String>,
    /// The share of firings in which it was available.
    pub available: f64,
    /// The share of firings in which it was chosen.
    pub share: f64,
    /// The least and greatest weight that it had.
    pub weight: Option<[f64; 2]>,
}

/// The firings that led to one firing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Chain {
    /// Earlier links were left out.
    pub truncated: bool,
    /// The earliest first, and the firing itself last.
    pub links: Vec<ChainLink>,
}

/// One firing of a [`Chain`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ChainLink {
    /// When it happened.
    pub date: Date,
    /// The id of the nation, or of the province, that it happened to.
    pub nation: String,
    /// The id of the event or the decision.
    pub event: String,
    /// The one that was chosen, counting from 1.
    pub option: Option<u32>,
    /// How it follows from the link before, or else how it began.
    pub because: String,
}
