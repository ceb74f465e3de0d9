//! What the page knows of each event, for when it is opened.
//!
//! Every figure and sentence is put into words here, as for the terminal. `page.js` words only the marks of an axis.

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::graph::EventGraph;
use crate::model::Month;
use crate::report::diff::{cells, sentences};
use crate::report::findings::{advice, explained};
use crate::report::words::range;
use crate::report::words::{capitalised, plural};
use crate::source::{grouped, number, percent};
use crate::study::catalog::EventInfo;
use crate::study::{Diff, EventDiff, EventOdds, Odds};

/// A curve has a point for each year, unless that would be more than this many.
const MAX_POINTS: i32 = 120;
const MAX_NATIONS: usize = 300;
const VERSIONS: [&str; 2] = ["Before", "After"];

#[derive(Serialize)]
pub struct Data<'o> {
    campaigns: u64,
    /// By version: the fractional year of each point of a curve.
    years: Vec<Vec<f64>>,
    nations: IndexSet<&'o str>,
    /// The chances and captions of nations' bars. Many are alike, so each is kept once.
    figures: Vec<(Vec<f32>, String)>,
    events: Vec<Detail<'o>>,
    /// The place in `figures` of each nation's counts, by version: of campaigns, and of firings.
    #[serde(skip)]
    places: HashMap<[Option<[u64; 2]>; 2], usize>,
}

#[derive(Serialize)]
struct Detail<'o> {
    id: &'o str,
    title: Option<&'o str>,
    grade: Option<String>,
    notes: Vec<String>,
    file: &'o str,
    line: usize,
    /// Each with its heading.
    sources: Vec<(&'static str, &'o str)>,
    /// By version: in how many campaigns it had happened by each point. Empty where there is nothing to tell.
    curves: Vec<Vec<u64>>,
    /// Each with its share in each version, and a caption.
    options: Vec<(String, Vec<f32>, String)>,
    /// A heading, and the place of each in `nations` and in `figures`.
    nations: (String, Vec<[usize; 2]>),
    from: Vec<&'o str>,
    to: Vec<&'o str>,
    graph: Option<usize>,
}

/// An event in one version, if it is there.
type Side<'o> = Option<(&'o EventOdds, &'o EventInfo)>;

/// Ends a sentence on what happened, if only one nation was looked at.
pub fn to_whom(odds: &Odds) -> String {
    odds.nation.as_ref().map(|nation| format!(" to {nation}")).unwrap_or_default()
}

fn points(odds: &Odds) -> Vec<Month> {
    let months = odds.end.0 - odds.start.0;
    let step = if months <= 2 * MAX_POINTS {
        (months + MAX_POINTS - 1) / MAX_POINTS
    } else {
        12 * (1 + (months - 1) / (12 * MAX_POINTS))
    };
    (odds.start.0..odds.end.0).step_by(step as usize).map(Month).chain([odds.end]).collect()
}

impl<'o> Data<'o> {
    pub fn of_odds(odds: &'o Odds, graph: &EventGraph) -> Self {
        Self::new(&[odds], None, graph)
    }

    /// `graph` is of the version after.
    pub fn of_diff(diff: &'o Diff, graph: &EventGraph) -> Self {
        Self::new(&[&diff.before, &diff.after], Some(diff), graph)
    }

    fn new(versions: &[&'o Odds], diff: Option<&'o Diff>, graph: &EventGraph) -> Self {
        let latest = versions[versions.len() - 1];
        let points: Vec<Vec<Month>> = versions.iter().map(|odds| points(odds)).collect();
        let mut data = Self {
            campaigns: latest.campaigns,
            years: points.iter().map(|points| points.iter().map(|month| month.years()).collect()).collect(),
            nations: IndexSet::new(),
            figures: Vec::new(),
            events: Vec::new(),
            places: HashMap::default(),
        };
        let mut findings: HashMap<&str, Vec<String>> = HashMap::default();
        for finding in &latest.findings {
            let version = if diff.is_some() { "After: " } else { "" };
            for event in &finding.events {
                findings.entry(event).or_default().push(format!("{version}{} {}", finding.message, advice(finding)));
            }
        }
        let compared: HashMap<&str, &EventDiff> =
            diff.iter().flat_map(|diff| &diff.events).map(|event| (event.id.as_str(), event)).collect();
        let ids = |events: &[u32]| events.iter().map(|&event| latest.events[event as usize].id.as_str()).collect();

        let removed =
            versions[0].events.iter().filter(|event| latest.event(&event.id).is_none()).map(|event| (event, None));
        for (event, index) in latest.events.iter().zip((0..).map(Some)).chain(removed) {
            let side = |odds: &&'o Odds| {
                let at = odds.events.binary_search_by(|other| other.id.cmp(&event.id)).ok()?;
                Some((&odds.events[at], &odds.catalog.events[at]))
            };
            let (sides, change) = (versions.iter().map(side).collect::<Vec<Side>>(), compared.get(event.id.as_str()));
            let info = sides.iter().rev().flatten().next().expect("one version has the event").1;
            let measured: Vec<Option<&EventOdds>> =
                sides.iter().map(|side| side.map(|side| side.0).filter(|event| !event.is_blocked())).collect();
            let curve = |side: usize| {
                let chances = measured[side].map(|event| versions[side].chance_before(event, &points[side]));
                chances.into_iter().flatten().map(|chance| (chance * latest.campaigns as f64).round() as u64).collect()
            };
            let mut notes: Vec<String> =
                change.zip(diff).and_then(|(it, diff)| sentences::remark(it, diff)).into_iter().collect();
            notes.extend(absences(&sides, latest));
            notes.extend(event.reach.filter(|_| diff.is_none()).and_then(|reach| explained(reach, &event.needs)));
            notes.extend(findings.remove(event.id.as_str()).unwrap_or_default());
            let detail = Detail {
                id: &event.id,
                title: event.title.as_deref(),
                grade: change.map_or(&event.grade, |it| &it.grade).as_ref().map(|grade| grade.described()),
                notes,
                file: &info.position.file,
                line: info.source.1,
                sources: match sides[..] {
                    [Some((_, old)), Some(_)] if old.source.0 != info.source.0 => {
                        vec![("Source before", &old.source.0), ("Source after", &info.source.0)]
                    }
                    _ => vec![("Source", &info.source.0)],
                },
                curves: (0..sides.len()).map(curve).collect(),
                options: options(&sides, change.copied()),
                nations: data.nations_of(&measured, info.noun.as_deref().unwrap_or("nation")),
                from: index.map(|index: usize| ids(&graph.causes[index])).unwrap_or_default(),
                to: index.map(|index| ids(&graph.effects[index])).unwrap_or_default(),
                graph: index.and_then(|index| graph.picture_of[index]),
            };
            data.events.push(detail);
        }
        data
    }

    fn nations_of(&mut self, measured: &[Option<&'o EventOdds>], noun: &str) -> (String, Vec<[usize; 2]>) {
        let campaigns = self.campaigns as f64;
        let blank = [0, 1].map(|side| measured.get(side).copied().flatten().map(|_| [0; 2]));
        let mut counts: IndexMap<&str, [Option<[u64; 2]>; 2], foldhash::fast::RandomState> = IndexMap::default();
        for (side, event) in measured.iter().enumerate() {
            for (name, odds) in event.iter().flat_map(|event| &event.nations) {
                // Back to whole counts, as single precision could round a figure the other way from the table's.
                let own = [odds.chance, odds.firings].map(|mean| (f64::from(mean) * campaigns).round() as u64);
                counts.entry(name).or_insert(blank)[side] = Some(own);
            }
        }
        counts.sort_by(|_, a, _, b| b.iter().max().cmp(&a.iter().max()));
        let heading = match counts.len() {
            ..=MAX_NATIONS => capitalised(&plural(noun)),
            all => format!("The {MAX_NATIONS} likeliest of {} {}", grouped(all as u64), plural(noun)),
        };
        let bar = |(name, counts): (&'o str, [Option<[u64; 2]>; 2])| {
            let place = *self.places.entry(counts).or_insert_with(|| {
                let means = |which: usize| {
                    counts[..measured.len()]
                        .iter()
                        .map(move |side| side.map_or(f64::NAN, |it| it[which] as f64 / campaigns))
                };
                let caption = format!("{}, {} times", in_turn(means(0).map(percent)), in_turn(means(1).map(number)));
                self.figures.push((means(0).map(|chance| chance.max(0.0) as f32).collect(), caption));
                self.figures.len() - 1
            });
            [self.nations.insert_full(name).0, place]
        };
        (heading, counts.into_iter().take(MAX_NATIONS).map(bar).collect())
    }
}

fn in_turn(figures: impl Iterator<Item = String>) -> String {
    figures.collect::<Vec<_>>().join(" → ")
}

/// A sentence for each version that has no curve to show.
fn absences(sides: &[Side], latest: &Odds) -> Vec<String> {
    let state = |side: &Side| match side {
        None => Some("It does not exist.".into()),
        Some((event, _)) if event.is_blocked() => Some("It is blocked, so it has no odds.".into()),
        Some((event, _)) => event.first.is_none().then(|| format!("It never happened{}.", to_whom(latest))),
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
fn options(sides: &[Side], change: Option<&EventDiff>) -> Vec<(String, Vec<f32>, String)> {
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
