//! What `why` finds out.

use serde::Serialize;

use crate::model::{Assumption, Date, Law, Model, Supposed};
use crate::source::{Position, Span};
use crate::study::{Estimate, GradeReport, Reach};

/// Why an event fires when it does, or does not.
#[derive(Clone, Debug, Serialize)]
pub struct Why {
    pub seed: u64,
    pub campaigns: u64,
    /// It was cancelled, so these are only the first of the campaigns that were asked for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    pub law: Law,
    pub nation: Option<String>,
    pub assumptions: Vec<Assumption>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supposed: Vec<Supposed>,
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
pub struct Remark {
    pub message: String,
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

#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    pub event: String,
    pub title: Option<String>,
    /// What it happens to: a nation or a province.
    #[serde(skip)]
    pub noun: &'static str,
    pub position: Position,
    #[serde(flatten)]
    pub grade: Option<GradeReport>,
    pub chance: Estimate,
    /// How many campaigns the clauses were judged in. An event that only waits for another gets fewer than were asked for.
    pub campaigns_judged: u64,
    /// In an average campaign.
    pub firings: f64,
    /// The answer in a sentence.
    pub summary: String,
    pub eligibility: Eligibility,
    /// The clauses that keep it from firing, or hold it back most: its own, and those around what it waits for.
    pub blockers: Vec<Blocker>,
    /// What can fire it.
    pub senders: Vec<Remark>,
    /// How often it was due but not allowed, in all the campaigns; and why.
    pub lapses: u64,
    pub lapse_reasons: Vec<Remark>,
    pub mtth: Option<Pace>,
    pub options: Vec<OptionWeights>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Eligibility {
    /// The nation-months looked at: those in which the nation existed and no limit had been reached.
    pub months: u64,
    /// For an event that only comes when it is fired, these are looked at in place of months.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrivals: Option<u64>,
    /// The one nation that they are of, if not all.
    pub nation: Option<String>,
    /// Of those months, the share in which every clause held.
    pub share: f64,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Clause {
    /// As written, or "all of", "any of" or "not".
    pub text: String,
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Clause>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Blocker {
    pub clause: String,
    #[serde(flatten)]
    pub verdict: Remark,
    /// What sets, or fails to set, the things that it reads.
    pub reasons: Vec<Remark>,
}

/// A mean time to happen, as it worked out.
#[derive(Clone, Debug, Serialize)]
pub struct Pace {
    /// As written.
    pub months: f64,
    /// The mean time that would give the average hazard of the eligible months; as written if there were none.
    pub effective_months: f64,
    pub factors: Vec<FactorUse>,
    /// The chance of having come up after 1, 5 and 20 years of being eligible, at that pace.
    pub chance_by_years: [(u32, f64); 3],
}

#[derive(Clone, Debug, Serialize)]
pub struct FactorUse {
    pub factor: String,
    pub when: Option<String>,
    #[serde(flatten)]
    pub position: Position,
    /// Of the eligible months.
    pub share: f64,
    pub range: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Serialize)]
pub struct OptionWeights {
    pub text: String,
    pub when: Option<String>,
    /// The shares of firings in which it was available, and was chosen.
    pub available: f64,
    pub share: f64,
    /// The least and greatest weight that it had.
    pub weight: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Chain {
    /// Earlier links were left out.
    pub truncated: bool,
    pub links: Vec<ChainLink>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChainLink {
    pub date: Date,
    pub nation: String,
    pub event: String,
    pub option: Option<u32>,
    /// How it follows from the link before, or else how it began.
    pub because: String,
}
