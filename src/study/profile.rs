//! Which of a mod's conditions and effects take the most work.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Sample;
use crate::model::{Event, Model};
use crate::sim::{Campaign, RunError, Simulator};
use crate::source::{Error, Position, Span, excerpt};

/// The places in a mod's files at which the work of playing it is done.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Profile {
    /// How many were played.
    pub campaigns: u64,
    /// It was cancelled before it had played them all.
    pub partial: bool,
    /// The costliest first.
    pub places: Vec<Hotspot>,
}

/// A condition, a value or a loop. Its figures are those of an average campaign.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hotspot {
    /// Where it is written.
    #[serde(flatten)]
    pub position: Position,
    /// How it begins.
    pub text: String,
    /// The event or decision that it is written in, if any.
    pub event: Option<String>,
    /// It is asked to find whether an event may come, and is no part of an effect or a rule.
    pub in_trigger: bool,
    /// How often it is worked out.
    pub evaluations: f64,
    /// How many entities that looks at in all, such as provinces.
    pub visits: f64,
    /// Its part of the whole mod's evaluations and visits, from 0 to 1.
    pub share: f64,
}

/// By place and whether it is in a trigger: the evaluations and the visits.
type Totals = BTreeMap<(Span, bool), [u64; 2]>;

impl Profile {
    /// Plays the sample's campaigns, and counts what is worked out. A part that several triggers have is worked out once
    /// for all of them, and put down to one.
    pub fn measure(simulator: &Simulator, sample: &Sample) -> Result<Self, Error> {
        let (simulator, model) = (simulator.for_a_profile(), simulator.model());
        let play = |(campaign, totals): &mut (Campaign, Totals), numbers: std::ops::Range<u64>| {
            campaign.take_profile();
            campaign.play(model.seed, numbers.start, &mut ())?;
            // What a front end adds of its own is written nowhere.
            for (span, in_trigger, work) in campaign.take_profile().into_iter().filter(|it| !it.0.range().is_empty()) {
                add(totals, (span, in_trigger), [work.evaluations, work.visits]);
            }
            Ok(())
        };
        let sample = Sample { most_threads: simulator.most_threads().min(sample.most_threads), ..sample.clone() };
        let (workers, campaigns) =
            sample.counting(|it| it.play::<_, RunError>(|| (Campaign::new(&simulator), Totals::new()), |_| 1, play));
        let mut totals = Totals::new();
        for (place, work) in workers.map_err(|error| model.error(error.diagnostic))?.into_iter().flat_map(|it| it.1) {
            add(&mut totals, place, work);
        }
        Ok(Self { campaigns, partial: campaigns < sample.count(), places: hotspots(model, totals, campaigns) })
    }
}

fn add(totals: &mut Totals, place: (Span, bool), [evaluations, visits]: [u64; 2]) {
    let total = totals.entry(place).or_default();
    *total = [total[0] + evaluations, total[1] + visits];
}

fn hotspots(model: &Model, totals: Totals, campaigns: u64) -> Vec<Hotspot> {
    let whole: u64 = totals.values().flatten().sum();
    let events: BTreeMap<Span, &Event> = model.events.iter().map(|it| (it.definition, it)).collect();
    let hotspot = |((span, in_trigger), [evaluations, visits]): ((Span, bool), [u64; 2])| {
        let latest = events.range(..=Span { end: u32::MAX, ..span }).next_back();
        let event = latest.filter(|event| event.0.holds(span)).map(|event| *event.1);
        Hotspot {
            position: model.sources.position(span),
            text: excerpt(&model.sources, span),
            event: event.map(|event| event.id.to_string()),
            in_trigger: in_trigger || event.is_some_and(|event| event.eligibility.span.holds(span)),
            evaluations: evaluations as f64 / campaigns as f64,
            visits: visits as f64 / campaigns as f64,
            share: (evaluations + visits) as f64 / whole as f64,
        }
    };
    let mut places: Vec<Hotspot> = totals.into_iter().map(hotspot).collect();
    places.sort_by(|a, b| b.share.total_cmp(&a.share));
    places
}
