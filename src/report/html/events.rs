//! The table of events, and what the page knows of each for when it is opened.

use foldhash::HashMap;
use maud::{Markup, html};
use serde::Serialize;

use super::graph::Graph;
use crate::model::Month;
use crate::report::findings::sentence;
use crate::study::catalog::EventInfo;
use crate::study::{EventOdds, Odds};

/// A curve has a point for each year, unless that would be more than this many.
const MAX_POINTS: i32 = 120;
const MAX_NATIONS: usize = 300;

/// Shares are in thousandths, which keeps a large page small.
#[derive(Serialize)]
pub struct Data<'o> {
    /// The names of the versions, if there are two.
    sides: &'static [&'static str],
    /// The fractional year of each point of a curve.
    years: Vec<f64>,
    nations: Vec<&'o str>,
    events: Vec<Detail<'o>>,
}

#[derive(Serialize)]
struct Detail<'o> {
    id: &'o str,
    title: Option<&'o str>,
    grade: Option<String>,
    noun: &'o str,
    findings: Vec<String>,
    file: &'o str,
    line: usize,
    source: &'o str,
    /// By version.
    curves: Vec<Vec<u16>>,
    /// Each with its share in each version.
    options: Vec<(&'o str, Vec<u16>)>,
    /// The number of each, its chance and its firings.
    nations: Vec<(usize, u16, f32)>,
    from: Vec<&'o str>,
    to: Vec<&'o str>,
    graph: Option<usize>,
}

/// Never rounds what can happen to nothing, or what can fail to everything.
fn thousandths(share: f64) -> u16 {
    if share == 0.0 || share == 1.0 { share as u16 * 1000 } else { (share * 1000.0).round().clamp(1.0, 999.0) as u16 }
}

impl<'o> Data<'o> {
    /// `versions` is one result, or the one before and the one after. `graph` is of the last.
    pub fn new(versions: &[&'o Odds], graph: &Graph) -> Self {
        let latest = versions[versions.len() - 1];
        let (start, months) = (latest.start.0, latest.end.0 - latest.start.0);
        let step = if months <= 2 * MAX_POINTS {
            (months + MAX_POINTS - 1) / MAX_POINTS
        } else {
            12 * (1 + (months - 1) / (12 * MAX_POINTS))
        };
        let points: Vec<Month> = (start..latest.end.0).step_by(step as usize).map(Month).chain([latest.end]).collect();
        let nations: Vec<&str> = latest.catalog.entities.iter().map(String::as_str).collect();
        let numbers: HashMap<&str, usize> = nations.iter().copied().zip(0..).collect();
        let mut findings: HashMap<&str, Vec<String>> = HashMap::default();
        for finding in &latest.findings {
            findings.entry(&finding.event).or_default().push(format!("{} {}", sentence(finding), finding.help));
        }
        let ids = |events: &[u32]| events.iter().map(|&event| latest.events[event as usize].id.as_str()).collect();

        let detail = |event: &'o EventOdds, info: &'o EventInfo, index: Option<usize>| {
            let each: Vec<Option<&EventOdds>> =
                versions.iter().map(|odds| odds.event(&event.id).filter(|it| !it.is_blocked())).collect();
            let curve = |(odds, event): (&&Odds, &Option<&EventOdds>)| {
                event.map(|event| odds.chance_before(event, &points)).unwrap_or_default()
            };
            let shares = |option: usize| {
                each.iter()
                    .map(move |event| event.and_then(|it| it.options.get(option)).map_or(0, |it| thousandths(it.share)))
            };
            let mut nations: Vec<(usize, u16, f32)> = (event.nations.iter())
                .filter_map(|(name, odds)| {
                    Some((
                        *numbers.get(&**name)?,
                        thousandths(odds.chance.into()),
                        (odds.firings * 1000.0).round() / 1000.0,
                    ))
                })
                .collect();
            nations.sort_by(|a, b| b.1.cmp(&a.1).then(b.2.total_cmp(&a.2)));
            nations.truncate(MAX_NATIONS);
            Detail {
                id: &event.id,
                title: event.title.as_deref(),
                grade: event.standing.as_ref().map(|standing| standing.described()),
                noun: info.noun.as_deref().unwrap_or("nation"),
                findings: findings.get(event.id.as_str()).cloned().unwrap_or_default(),
                file: &info.position.file,
                line: info.source.1,
                source: &info.source.0,
                curves: versions
                    .iter()
                    .zip(&each)
                    .map(|side| curve(side).into_iter().map(thousandths).collect())
                    .collect(),
                options: event
                    .options
                    .iter()
                    .enumerate()
                    .map(|(index, option)| (option.text.as_str(), shares(index).collect()))
                    .collect(),
                nations,
                from: index.map(|index| ids(&graph.causes[index])).unwrap_or_default(),
                to: index.map(|index| ids(&graph.effects[index])).unwrap_or_default(),
                graph: index.and_then(|index| graph.picture_of[index]),
            }
        };
        let listed = |odds: &'o Odds| odds.events.iter().zip(&odds.catalog.events);
        let removed = listed(versions[0])
            .filter(|(event, _)| latest.event(&event.id).is_none())
            .map(|(event, info)| detail(event, info, None));
        let events = listed(latest)
            .enumerate()
            .map(|(index, (event, info))| detail(event, info, Some(index)))
            .chain(removed)
            .collect();
        let sides: &[&str] = if versions.len() == 2 { &["before", "after"] } else { &[] };
        Self { sides, years: points.iter().map(|month| month.years()).collect(), nations, events }
    }
}

/// A cell that is sorted by a number.
pub fn sorted_by(key: f64, text: &str) -> Markup {
    html! { td.number data-key=(if key.is_nan() { -1.0 } else { key.min(1e300) as f32 }.min(f32::MAX)) { (text) } }
}

pub fn link(id: &str) -> Markup {
    html! { button.event type="button" data-event=(id) { (id) } }
}

/// Headings are as in [`Grid::with_headings`](crate::report::words::Grid::with_headings). Each row gives its cells after the first.
pub fn table<'e>(headings: &[&str], rows: impl ExactSizeIterator<Item = (&'e EventOdds, Markup)>) -> Markup {
    html! {
        h2 { "Events" }
        p { input #search type="search" placeholder="Search ids and titles" aria-label="Search the events"; " " span #count .quiet { (rows.len()) " shown" } }
        .wide.tall { table #events {
            thead { tr { @for heading in headings {
                th.number[heading.starts_with('>')] { button type="button" { (heading.trim_start_matches('>')) } }
            } } }
            tbody { @for (event, cells) in rows {
                tr { td { (link(&event.id)) @if let Some(title) = &event.title { " " span.title { (title) } } } (cells) }
            } }
        } }
    }
}
