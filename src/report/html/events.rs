//! What the lists, the timeline and the graph need of every event.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use serde::Serialize;

use super::diff::Change;
use crate::model::{Month, Role};
use crate::report::findings::{self, explained, urgency};
use crate::report::odds::{cells, footnotes};
use crate::study::catalog::{Catalog, EventInfo};
use crate::study::outline::{Edge, EdgeKind, Outline};
use crate::study::{Diff, EventOdds, Finding, Odds, Reach};

/// A curve has a point for each month if there are no more than this, and else for each year or few.
const MAX_POINTS: i32 = 240;

/// What a game sends on behalf of more events than this belongs to none of their chains.
const MAX_BRIDGED: usize = 6;

/// An event in one version.
pub type Side<'o> = (&'o EventOdds, &'o EventInfo);

/// The one version of a result, or the two of a comparison.
#[derive(Clone, Copy)]
pub struct Versions<'o> {
    pub latest: &'o Odds,
    pub diff: Option<&'o Diff>,
}

impl<'o> Versions<'o> {
    pub fn each(self) -> impl Iterator<Item = &'o Odds> {
        self.diff.map(|diff| &diff.before).into_iter().chain([self.latest])
    }

    /// Those of the latest version, and then those that it has lost.
    pub fn events(self) -> impl Iterator<Item = Side<'o>> {
        let of = |odds: &'o Odds| odds.events.iter().zip(&odds.catalog.events).filter(|it| it.0.role != Role::Internal);
        let earlier = self.diff.into_iter().flat_map(move |diff| of(&diff.before));
        of(self.latest).chain(earlier.filter(move |(event, _)| self.latest.event(&event.id).is_none()))
    }
}

/// The months before which a curve tells the chance of having happened.
pub fn points(odds: &Odds) -> Vec<Month> {
    let (start, end) = (odds.start.0, odds.end.0);
    let step = if end - start <= MAX_POINTS { 1 } else { 12 * (1 + (end - start - 1) / (12 * MAX_POINTS)) };
    let between = (start + 1..end).filter(|month| month.rem_euclid(step) == 0);
    [start].into_iter().chain(between).chain([end]).map(Month).collect()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EventTable<'o> {
    campaigns: u64,
    /// The one nation whose events were counted, if not all.
    nation: Option<&'o str>,
    /// By version: each of its [`points`], as a fractional year and in words.
    dates: Vec<Vec<(f64, String)>>,
    files: IndexSet<&'o str>,
    nations: Cow<'o, [(String, String)]>,
    events: Vec<Row<'o>>,
    /// The nodes of the graph that follow the events of the latest version, of which there are `first_state`.
    states: &'o [String],
    first_state: usize,
    edges: Vec<Edge>,
    /// Each that some event has, with what it means.
    reaches: Vec<(&'static str, Option<String>)>,
    findings_heading: String,
    findings: Vec<FindingCard<'o>>,
    footnotes: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'o> {
    id: &'o str,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'o str>,
    kind: Cow<'o, str>,
    file: usize,
    chance: f32,
    times: f32,
    /// The early, the median and the late date.
    #[serde(skip_serializing_if = "Option::is_none")]
    first: Option<[f32; 3]>,
    cells: [String; 6],
    #[serde(skip_serializing_if = "Option::is_none")]
    reach: Option<Reach>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grade: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    written_for: Option<u32>,
    /// In turn: a nation that it happened to, and in how many campaigns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nations: Vec<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Change>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FindingCard<'o> {
    code: &'o str,
    urgency: &'static str,
    message: &'o str,
    help: &'o str,
    assumed: &'o [String],
    /// The file and the line.
    place: Option<(usize, usize)>,
    events: Vec<usize>,
    /// The version before did not have it.
    is_new: bool,
}

impl<'o> EventTable<'o> {
    pub fn new(versions: Versions<'o>) -> Self {
        let (odds, outline) = (versions.latest, versions.latest.catalog.outline.as_ref());
        let nations = outline.map_or_else(|| unnamed_nations(odds).into(), |outline| Cow::from(&outline.nations));
        let places: HashMap<&str, u64> = nations.iter().map(|nation| nation.0.as_str()).zip(0..).collect();
        let changes: HashMap<&str, _> =
            versions.diff.iter().flat_map(|diff| &diff.events).map(|event| (event.id.as_str(), event)).collect();
        let mut files = IndexSet::new();
        // By row of the latest version: its place among all the events, a front end's own included.
        let listed: Vec<usize> = (0..odds.events.len()).filter(|&it| odds.events[it].role != Role::Internal).collect();
        let row_of = |id: &String| listed.binary_search_by(|&it| odds.events[it].id.cmp(id));
        let row = |(index, (event, info)): (usize, Side<'o>)| {
            let seen =
                event.nations.iter().filter_map(|(id, own)| Some([*places.get(&**id)?, count(own.chance, odds)]));
            Row {
                id: &event.id,
                title: event.title.as_deref().filter(|title| !title.is_empty() && *title != event.id),
                kind: kind(event),
                file: files.insert_full(info.position.file.as_str()).0,
                chance: event.chance.value as f32,
                times: event.firings.value as f32,
                first: first_dates(event),
                cells: cells(event),
                reach: event.reach,
                grade: event.grade.as_ref().map(|grade| grade.name()),
                written_for: outline.and_then(|outline| *outline.written_for.get(*listed.get(index)?)?),
                nations: seen.filter(|_| info.noun.is_none()).flatten().collect(),
                change: changes.get(event.id.as_str()).zip(versions.diff).map(|(event, diff)| Change::new(event, diff)),
            }
        };
        let events = versions.events().enumerate().map(row).collect();
        let earlier: Option<HashSet<&str>> =
            versions.diff.map(|diff| diff.before.findings.iter().map(|it| it.cause.as_str()).collect());
        let card = |finding: &'o Finding| FindingCard {
            code: &finding.code,
            urgency: urgency(finding.urgency),
            message: &finding.message,
            help: &finding.help,
            assumed: &finding.assumed,
            place: finding.position.as_ref().map(|it| (files.insert_full(it.file.as_str()).0, it.line)),
            events: finding.events.iter().flat_map(row_of).collect(),
            is_new: earlier.as_ref().is_some_and(|causes| !causes.contains(finding.cause.as_str())),
        };
        let findings = odds.findings.iter().map(card).collect();
        let mut reaches: Vec<Reach> = odds.listed().filter_map(|event| event.reach).collect();
        reaches.sort_unstable();
        reaches.dedup();
        let date = |odds: &Odds, it: Month| (it.years(), if it == odds.end { odds.end_text() } else { it.to_string() });
        Self {
            campaigns: odds.campaigns,
            nation: odds.nation.as_deref(),
            dates: versions.each().map(|odds| points(odds).into_iter().map(|it| date(odds, it)).collect()).collect(),
            files,
            events,
            states: outline.map_or(&[], |outline| &outline.states),
            first_state: listed.len(),
            edges: among_rows(&edges(&odds.catalog), &listed, odds),
            reaches: reaches.into_iter().map(|reach| (reach.name(), explained(reach, &[]))).collect(),
            findings_heading: findings::heading(odds),
            findings,
            footnotes: footnotes(odds),
            nations,
        }
    }
}

pub fn first_dates(event: &EventOdds) -> Option<[f32; 3]> {
    event.first.map(|first| [first.p10, first.median, first.p90].map(|years| years as f32))
}

/// Back to a whole count, as single precision could round a figure the other way from the terminal's.
pub fn count(mean: f32, odds: &Odds) -> u64 {
    (f64::from(mean) * odds.campaigns as f64).round() as u64
}

fn kind(event: &EventOdds) -> Cow<'_, str> {
    match &event.kind {
        _ if event.decision => "decision".into(),
        Some(role) if role == event.role.name() => role.into(),
        Some(noun) => format!("{noun} event").into(),
        None => "event".into(),
    }
}

/// A shard of format 1 has no outline.
fn unnamed_nations(odds: &Odds) -> Vec<(String, String)> {
    let seen = odds.events.iter().filter(|event| event.kind.is_none()).flat_map(|event| event.nations.keys());
    seen.collect::<IndexSet<_>>().into_iter().map(|id| (id.to_string(), id.to_string())).collect()
}

/// The edges, numbered by row. One that leads through a front end's own event, such as a decision's timer, bridges it.
fn among_rows(edges: &[Edge], listed: &[usize], odds: &Odds) -> Vec<Edge> {
    let node = |old: u32| match (old as usize).checked_sub(odds.events.len()) {
        Some(state) => Some((listed.len() + state) as u32),
        None => listed.binary_search(&(old as usize)).ok().map(|row| row as u32),
    };
    let mut senders: HashMap<u32, Vec<u32>> = HashMap::default();
    for edge in edges.iter().filter(|edge| edge.2 == EdgeKind::Fires && node(edge.1).is_none()) {
        senders.entry(edge.1).or_default().extend(node(edge.0));
    }
    let mut kept = IndexSet::new();
    for (to, Edge(old_from, old_to, kind, via)) in edges.iter().filter_map(|edge| Some((node(edge.1)?, edge))) {
        // A focus follows from its prerequisites, and not from its tree.
        let is_a_focus = odds.events.get(*old_to as usize).is_some_and(|it| it.role == Role::Focus);
        let bridged = senders.get(old_from).filter(|it| it.len() <= MAX_BRIDGED && !is_a_focus).into_iter().flatten();
        let sources = node(*old_from).into_iter().chain(bridged.copied().filter(|&from| from != to));
        kept.extend(sources.map(|from| Edge(from, to, *kind, via.clone())));
    }
    kept.into_iter().collect()
}

fn edges(catalog: &Catalog) -> Cow<'_, [Edge]> {
    if let Some(Outline { edges, .. }) = &catalog.outline {
        return edges.into();
    }
    let into = |(to, event): (u32, &EventInfo)| {
        let edge = |kind: EdgeKind| move |&from: &u32| Edge(from, to, kind, String::new());
        let fired = event.senders.0.iter().map(edge(EdgeKind::Fires));
        fired.chain(event.unlockers.iter().map(edge(EdgeKind::Enables))).collect::<Vec<_>>()
    };
    (0..).zip(&catalog.events).flat_map(into).collect()
}
