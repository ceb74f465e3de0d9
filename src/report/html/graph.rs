//! Which event leads to which: a picture for each group of events that are linked.

use indexmap::IndexSet;
use maud::{Markup, html};
use rayon::prelude::*;
use unicode_width::UnicodeWidthStr;

use super::details::to_whom;
use super::layout::{BOX_HEIGHT, GraphLayout, GraphShape};
use crate::source::{count_of, percent};
use crate::study::{EventOdds, Odds};

/// A picture of more events, or links, cannot be read, and is slow to lay out. A larger group is drawn in parts.
const MAX_EVENTS: usize = 60;
const MAX_LINKS: usize = 120;
/// The rest are folded away.
const PICTURES_SHOWN: usize = 6;
const CHARACTER_WIDTH: f64 = 7.3;
const MAX_LABEL: usize = 32;

pub struct EventGraph {
    /// By event: those that fire or unlock it, and those that it fires or unlocks.
    pub causes: Vec<Vec<u32>>,
    pub effects: Vec<Vec<u32>>,
    /// By event.
    pub picture_of: Vec<Option<usize>>,
    /// The largest first.
    groups: Vec<Vec<u32>>,
}

impl EventGraph {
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

    /// `version` follows the heading.
    pub fn section(&self, odds: &Odds, version: &str) -> Markup {
        // Laying out is most of a page's cost, and many groups have the same shape.
        let mut shapes: IndexSet<GraphShape> = IndexSet::new();
        let shape_of: Vec<usize> =
            self.groups.iter().map(|group| shapes.insert_full(self.shape(group, odds)).0).collect();
        let layouts: Vec<GraphLayout> =
            (0..shapes.len()).into_par_iter().map(|shape| GraphLayout::new(&shapes[shape])).collect();
        let picture = |(number, &shape): (usize, &usize)| self.picture(number, &shapes[shape], &layouts[shape], odds);
        let pictures: Vec<Markup> = shape_of.iter().enumerate().map(picture).collect();
        let (shown, folded) = pictures.split_at(pictures.len().min(PICTURES_SHOWN));
        html! {
            @if !shown.is_empty() {
                h2 { "What leads to what" (version) }
                p.quiet {
                    "A solid arrow fires an event. A dashed one is something that it waits for. The fuller a box, the likelier \
                     its event; a red one never happened" (to_whom(odds)) ". A large web is drawn in parts, with some arrows left out; each \
                     event lists its own links."
                }
                svg width="0" height="0" aria-hidden="true" {
                    marker #arrow viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto" { path d="M0 0L8 4L0 8z" {} }
                }
                @for picture in shown { (picture) }
                @if !folded.is_empty() {
                    details { summary { (count_of(folded.len(), "more group")) } @for picture in folded { (picture) } }
                }
            }
        }
    }

    fn shape(&self, group: &[u32], odds: &Odds) -> GraphShape {
        let width =
            |&event: &u32| (label(&odds.events[event as usize]).width() as f64 * CHARACTER_WIDTH).ceil() as u32 + 16;
        let arriving = |(to, &event): (usize, &u32)| {
            self.causes[event as usize].iter().filter_map(move |from| Some((group.binary_search(from).ok()?, to)))
        };
        GraphShape {
            widths: group.iter().map(width).collect(),
            links: group.iter().enumerate().flat_map(arriving).take(MAX_LINKS).collect(),
        }
    }

    fn picture(&self, number: usize, shape: &GraphShape, layout: &GraphLayout, odds: &Odds) -> Markup {
        let (group, [left, top, width, height]) = (&self.groups[number], layout.bounds());
        html! {
            .wide { svg.web id={ "web" (number) } width=(width) height=(height) viewBox={ (left) " " (top) " " (width) " " (height) } {
                @for (&(from, to), route) in shape.links.iter().zip(&layout.routes) {
                    polyline.waits[!odds.catalog.events[group[to] as usize].senders.0.contains(&group[from])]
                        points=(route.iter().map(|(x, y)| format!("{x:.0},{y:.0} ")).collect::<String>()) {}
                }
                @for (&index, frame) in group.iter().zip(&layout.frames) {
                    @let (event, [x, y, width]) = (&odds.events[index as usize], frame.map(f64::round));
                    g.never[event.chance.value == 0.0] data-event=(event.id) transform={ "translate(" (x) " " (y) ")" } {
                        title { (event.id) ": " @if event.is_blocked() { "blocked" } @else { (percent(event.chance.value)) } }
                        rect.fill width=((width * event.chance.value.max(0.0)).round()) height=(BOX_HEIGHT) {}
                        rect width=(width) height=(BOX_HEIGHT) {}
                        text x="8" y="17" { (label(event)) }
                    }
                }
            } }
        }
    }
}

fn label(event: &EventOdds) -> String {
    event.id.chars().take(MAX_LABEL).collect()
}
