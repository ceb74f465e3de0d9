//! Which event leads to which: a picture for each group of events that are linked.

use std::collections::BTreeMap;

use dagre::graph::{Graph as Drawing, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Point, RankDir};
use maud::{Markup, html};
use rayon::prelude::*;
use unicode_width::UnicodeWidthStr;

use crate::source::{count_of, percent};
use crate::study::Odds;

/// A picture of more events, or links, cannot be read, and is slow to lay out. A larger group is drawn in parts.
const MAX_EVENTS: usize = 60;
const MAX_LINKS: usize = 120;
/// The rest are folded away.
const PICTURES_SHOWN: usize = 6;
const CHARACTER_WIDTH: f64 = 7.3;
const MAX_LABEL: usize = 32;
const NODE_HEIGHT: f64 = 26.0;

pub struct Graph {
    /// By event: those that fire or unlock it, and those that it fires or unlocks.
    pub causes: Vec<Vec<u32>>,
    pub effects: Vec<Vec<u32>>,
    /// By event.
    pub picture_of: Vec<Option<usize>>,
    /// The largest first.
    groups: Vec<Vec<u32>>,
}

impl Graph {
    pub fn new(odds: &Odds) -> Self {
        let events = &odds.catalog.events;
        let (mut causes, mut effects) = (Vec::new(), vec![Vec::new(); events.len()]);
        for (index, event) in (0..).zip(events) {
            let mut own = [event.senders.0.as_slice(), &event.unlockers].concat();
            own.sort_unstable();
            own.dedup();
            own.iter().for_each(|&cause| effects[cause as usize].push(index));
            causes.push(own);
        }
        let (mut groups, mut is_placed) = (Vec::new(), vec![false; events.len()]);
        for first in (0..events.len()).filter(|&event| !causes[event].is_empty() || !effects[event].is_empty()) {
            let (mut group, mut next) = (Vec::new(), 0);
            group.extend((!std::mem::replace(&mut is_placed[first], true)).then_some(first as u32));
            while let Some(&event) = group.get(next) {
                for &other in effects[event as usize].iter().chain(&causes[event as usize]) {
                    if group.len() < MAX_EVENTS && !std::mem::replace(&mut is_placed[other as usize], true) {
                        group.push(other);
                    }
                }
                next += 1;
            }
            group.sort_unstable();
            groups
                .extend((group.len() > 1 || (group.len() == 1 && causes[first].contains(&group[0]))).then_some(group));
        }
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        let mut picture_of = vec![None; events.len()];
        groups
            .iter()
            .enumerate()
            .for_each(|(picture, group)| group.iter().for_each(|&event| picture_of[event as usize] = Some(picture)));
        Self { causes, effects, picture_of, groups }
    }

    pub fn section(&self, odds: &Odds) -> Markup {
        let pictures: Vec<Markup> =
            (0..self.groups.len()).into_par_iter().map(|number| self.picture(number, odds)).collect();
        let (shown, folded) = pictures.split_at(pictures.len().min(PICTURES_SHOWN));
        html! {
            @if !shown.is_empty() {
                h2 { "What leads to what" }
                p.quiet {
                    "A solid arrow fires an event. A dashed one is something that it waits for. The fuller a box, the likelier \
                     its event; a red one never happened. A large web is drawn in parts, and each event lists all its own links."
                }
                svg width="0" height="0" aria-hidden="true" {
                    marker #arrow viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto" { path d="M0 0L8 4L0 8z" {} }
                }
                @for picture in shown { (picture) }
                @if !folded.is_empty() {
                    details { summary { (count_of(folded.len(), "smaller group")) } @for picture in folded { (picture) } }
                }
            }
        }
    }

    fn picture(&self, number: usize, odds: &Odds) -> Markup {
        let group = &self.groups[number];
        let label = |event: u32| odds.events[event as usize].id.chars().take(MAX_LABEL).collect::<String>();
        let within = |&to: &u32| {
            self.causes[to as usize]
                .iter()
                .filter(|from| group.binary_search(from).is_ok())
                .map(move |&from| (from, to))
        };
        let links: Vec<(u32, u32)> = group.iter().flat_map(within).take(MAX_LINKS).collect();

        let mut drawing = Drawing::with_options(GraphOptions { directed: true, multigraph: true, compound: false });
        for &event in group {
            let width = label(event).width() as f64 * CHARACTER_WIDTH + 16.0;
            drawing.set_node(event.to_string(), Some(NodeLabel { width, height: NODE_HEIGHT, ..NodeLabel::default() }));
        }
        for (from, to) in links.iter().filter(|(from, to)| from != to) {
            drawing.set_edge(from.to_string(), to.to_string(), Some(EdgeLabel::default()), None);
        }
        let options = LayoutOptions {
            rankdir: RankDir::LR,
            nodesep: 10.0,
            edgesep: 8.0,
            ranksep: 36.0,
            ..LayoutOptions::default()
        };
        dagre::layout(&mut drawing, Some(options));

        let frame = |event: u32| {
            let node = drawing.node(&event.to_string());
            node.map_or([0.0; 3], |it| {
                [it.x.unwrap_or(0.0) - it.width / 2.0, it.y.unwrap_or(0.0) - NODE_HEIGHT / 2.0, it.width]
            })
        };
        let mut columns: BTreeMap<i64, f64> = BTreeMap::new();
        for [x, _, width] in group.iter().map(|&event| frame(event)) {
            let widest = columns.entry((x + width / 2.0).round() as i64).or_default();
            *widest = widest.max(width);
        }
        let route = |&(from, to): &(u32, u32)| match drawing.edge(&from.to_string(), &to.to_string(), None) {
            Some(edge) => levelled(&edge.points, [frame(from), frame(to)], &columns),
            None => [(26.0, 0.0), (26.0, -12.0), (10.0, -12.0), (10.0, 0.0)]
                .map(|(x, y)| (frame(from)[0] + x, frame(from)[1] + y))
                .to_vec(),
        };
        let routes: Vec<Vec<(f64, f64)>> = links.iter().map(route).collect();
        let corners =
            group.iter().map(|&event| frame(event)).flat_map(|[x, y, width]| [(x, y), (x + width, y + NODE_HEIGHT)]);
        let [left, top, right, bottom] =
            corners.chain(routes.iter().flatten().copied()).fold([0.0f64; 4], |[left, top, right, bottom], (x, y)| {
                [left.min(x), top.min(y), right.max(x), bottom.max(y)]
            });
        let [left, top, width, height] =
            [left - 4.0, top - 4.0, right - left + 8.0, bottom - top + 8.0].map(f64::round);
        html! {
            .wide { svg.web id={ "web" (number) } width=(width) height=(height) viewBox={ (left) " " (top) " " (width) " " (height) } {
                @for (&(from, to), route) in links.iter().zip(&routes) {
                    polyline.waits[!odds.catalog.events[to as usize].senders.0.contains(&from)]
                        points=(route.iter().map(|(x, y)| format!("{x:.0},{y:.0} ")).collect::<String>()) {}
                }
                @for &index in group {
                    @let (event, [x, y, width]) = (&odds.events[index as usize], frame(index).map(f64::round));
                    g.never[event.chance.value == 0.0] data-event=(event.id) transform={ "translate(" (x) " " (y) ")" } {
                        title { (event.id) ": " (percent(event.chance.value)) }
                        rect.fill width=((width * event.chance.value.max(0.0)).round()) height=(NODE_HEIGHT) {}
                        rect width=(width) height=(NODE_HEIGHT) {}
                        text x="8" y="17" { (label(index)) }
                    }
                }
            } }
        }
    }
}

/// A route that runs level through each column of boxes and slants only between them, so that it crosses none.
/// `ends` are the left, top and width of its two boxes; `columns` has each column's width by its middle.
fn levelled(points: &[Point], ends: [[f64; 3]; 2], columns: &BTreeMap<i64, f64>) -> Vec<(f64, f64)> {
    let [from, to] = ends.map(|[x, y, width]| (x + width / 2.0, y + NODE_HEIGHT / 2.0));
    let half = if to.0 < from.0 { -0.5 } else { 0.5 };
    let bends = points
        .iter()
        .map(|point| (point.x, point.y))
        .filter(|point| point.0.round() != from.0.round() && point.0.round() != to.0.round());
    let mut route = Vec::new();
    for (x, y) in [from].into_iter().chain(bends).chain([to]) {
        route.extend(
            columns
                .get(&(x.round() as i64))
                .into_iter()
                .flat_map(|width| [(x - half * width, y), (x + half * width, y)]),
        );
    }
    if let [first, .., last] = &mut route[..] {
        (first.0, last.0) = (from.0 + half * ends[0][2], to.0 - half * ends[1][2]);
    }
    route
}
