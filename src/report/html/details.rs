//! What the page knows of each event, for when it is opened.

use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Serialize;

use super::about::command;
use super::events::{Side, Versions, count, points};
use super::{Audience, Bar};
use crate::model::{Month, Origin};
use crate::report::diff::{cells, sentences};
use crate::report::findings::explained;
use crate::report::words::{capitalised, plural, range};
use crate::source::{grouped, number, percent};
use crate::study::{EventDiff, EventOdds, Odds};

const MAX_ENTITIES: usize = 300;
const VERSIONS: [&str; 2] = ["Before", "After"];

/// Works out the details of any event, by its place in the table.
pub(crate) struct Details<'o> {
    versions: Versions<'o>,
    origin: Origin,
    events: Vec<Side<'o>>,
    /// By version.
    points: Vec<Vec<Month>>,
    changes: HashMap<&'o str, &'o EventDiff>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Detail<'o> {
    campaigns: u64,
    grade: Option<String>,
    notes: Vec<String>,
    line: usize,
    /// Each with its heading.
    sources: Vec<(&'static str, &'o str)>,
    /// By version: in how many campaigns it first happened since the point before. Empty where there is nothing to tell.
    curves: Vec<Vec<u64>>,
    options: Vec<Bar>,
    entities_heading: String,
    entities: Vec<Bar>,
    why: String,
}

impl<'o> Details<'o> {
    pub(super) fn new(versions: Versions<'o>, audience: Audience) -> Self {
        Self {
            versions,
            origin: audience.view_of(versions.latest.catalog.origin()),
            events: versions.events().collect(),
            points: versions.each().map(points).collect(),
            changes: versions.diff.iter().flat_map(|diff| &diff.events).map(|it| (it.id.as_str(), it)).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.events.len()
    }

    #[cfg(feature = "workbench")]
    pub fn named(&self, id: &str) -> Option<Detail<'o>> {
        self.events.iter().position(|(event, _)| event.id == id).map(|index| self.of(index))
    }

    pub fn of(&self, index: usize) -> Detail<'o> {
        let ((event, info), Versions { latest, diff }) = (self.events[index], self.versions);
        let side = |odds: &'o Odds| {
            let at = odds.events.binary_search_by(|other| other.id.cmp(&event.id)).ok()?;
            Some((&odds.events[at], &odds.catalog.events[at]))
        };
        let sides: Vec<Option<Side>> = self.versions.each().map(side).collect();
        let change = self.changes.get(event.id.as_str()).copied();
        let measured: Vec<Option<&EventOdds>> =
            sides.iter().map(|side| side.map(|side| side.0).filter(|event| !event.is_blocked())).collect();
        let is_seen = measured.iter().flatten().any(|event| event.first.is_some());
        let curve = |(side, odds): (usize, &Odds)| {
            let chances = measured[side].filter(|_| is_seen).map(|event| odds.chance_before(event, &self.points[side]));
            let counts = chances.into_iter().flatten().map(|chance| (chance * odds.campaigns as f64).round() as u64);
            counts.scan(0, |earlier, count| Some(count - std::mem::replace(earlier, count))).collect()
        };
        let remark = change.zip(diff).and_then(|(change, diff)| sentences::remark(change, diff));
        let reach = event.reach.and_then(|reach| explained(reach, &event.needs));
        let (entities_heading, entities) = entities(&measured, info.noun.as_deref().unwrap_or("nation"), latest);
        Detail {
            campaigns: latest.campaigns,
            grade: change.map_or(&event.grade, |it| &it.grade).as_ref().map(|grade| grade.described()),
            notes: remark.into_iter().chain(absences(&sides, latest)).chain(reach).collect(),
            line: info.source.1,
            sources: match sides[..] {
                [Some((_, old)), Some(_)] if old.source.0 != info.source.0 => {
                    vec![("Source before", &old.source.0), ("Source after", &info.source.0)]
                }
                _ => vec![("Source", &info.source.0)],
            },
            curves: self.versions.each().enumerate().map(curve).collect(),
            options: options(&sides, change),
            entities_heading,
            entities,
            why: command("why", &self.origin, (latest.seed, latest.campaigns, latest.nation.as_deref()), &[&event.id]),
        }
    }
}

/// A heading, and those that the event happened to, the likeliest first.
fn entities(measured: &[Option<&EventOdds>], noun: &str, odds: &Odds) -> (String, Vec<Bar>) {
    let blank = [0, 1].map(|side| measured.get(side).copied().flatten().map(|_| [0; 2]));
    let mut counts: IndexMap<&str, [Option<[u64; 2]>; 2], foldhash::fast::RandomState> = IndexMap::default();
    for (side, event) in measured.iter().enumerate() {
        for (name, own) in event.iter().flat_map(|event| &event.nations) {
            counts.entry(name).or_insert(blank)[side] = Some([own.chance, own.firings].map(|mean| count(mean, odds)));
        }
    }
    counts.sort_by(|_, a, _, b| b.iter().max().cmp(&a.iter().max()));
    let heading = match counts.len() {
        ..=MAX_ENTITIES => capitalised(&plural(noun)),
        all => format!("The {MAX_ENTITIES} likeliest of {} {}", grouped(all as u64), plural(noun)),
    };
    let bar = |(name, counts): (&str, [Option<[u64; 2]>; 2])| {
        let means = |which: usize| {
            let mean =
                move |side: &Option<[u64; 2]>| side.map_or(f64::NAN, |it| it[which] as f64 / odds.campaigns as f64);
            counts[..measured.len()].iter().map(mean)
        };
        let times = Some(in_turn(means(1).map(number))).filter(|it| it != "1");
        let times = times.map_or("once".into(), |it| it + " times");
        let caption = format!("{}, {times}", in_turn(means(0).map(percent)));
        (name.to_owned(), means(0).map(|chance| chance.max(0.0) as f32).collect(), caption)
    };
    (heading, counts.into_iter().take(MAX_ENTITIES).map(bar).collect())
}

fn in_turn(figures: impl Iterator<Item = String>) -> String {
    figures.collect::<Vec<_>>().join(" → ")
}

/// A sentence for each version that has no curve to show.
fn absences(sides: &[Option<Side>], latest: &Odds) -> Vec<String> {
    let to_whom = latest.nation.as_ref().map(|nation| format!(" to {nation}")).unwrap_or_default();
    let state = |side: &Option<Side>| match side {
        None => Some("It does not exist.".into()),
        Some((event, _)) if event.is_blocked() => Some("It is blocked, so it has no odds.".into()),
        Some((event, _)) => event.first.is_none().then(|| format!("It never happened{to_whom}.")),
    };
    let states: Vec<Option<String>> = sides.iter().map(state).collect();
    match &states[..] {
        [before, after] if before != after => {
            VERSIONS.iter().zip(states).filter_map(|(version, state)| Some(format!("{version}: {}", state?))).collect()
        }
        _ => states.into_iter().take(1).flatten().collect(),
    }
}

/// In a comparison, they are paired just as its rows are.
fn options(sides: &[Option<Side>], change: Option<&EventDiff>) -> Vec<Bar> {
    let own = || (0..sides.iter().flatten().map(|side| side.0.options.len()).sum()).map(|at| [Some(at); 2]).collect();
    let pairs = change.filter(|change| change.status.is_none()).map_or_else(own, |change| change.options.clone());
    let bar = |places: [Option<usize>; 2]| {
        let each: Vec<_> = sides.iter().zip(places).map(|(side, at)| side.as_ref()?.0.options.get(at?)).collect();
        let mut texts: Vec<String> = each.iter().flatten().map(|option| option.text.clone()).collect();
        texts.dedup();
        let status = places[0].map_or(" (added)", |_| places[1].map_or(" (removed)", |_| ""));
        let shares = each.iter().map(|option| option.map_or(0.0, |option| option.share));
        let seen = sides.iter().map(|side| side.is_some_and(|side| side.0.first.is_some()));
        let mut caption = in_turn(shares.clone().zip(seen).map(|(share, is_seen)| cells::share(share, is_seen)));
        if let [Some(only)] = each[..] {
            caption += &format!(" ({})", range(only.low, only.high, percent));
        }
        (in_turn(texts.into_iter()) + status, shares.map(|share| share as f32).collect(), caption)
    };
    pairs.into_iter().map(bar).collect()
}
