//! What a map shows, before it is drawn: places, the ways between them, and the zones around them.

use std::collections::{BTreeMap, BTreeSet};

use imbl::OrdSet;
use indexmap::IndexSet;

use super::obstacle;
use crate::journal::world::{
    Action, DecisionId, Effect, Item, Name, RequirementChecker, Transition, TransitionId, ZoneId,
};
use crate::journal::{Journal, Labels, excerpt};
use crate::source::{count_of, printable};

/// Zones above this level get no frame, which bounds how deep frames nest.
const MAX_FRAMED_LEVEL: i64 = 4;
const MAX_ACTIONS_LISTED: usize = 5;

/// One line of text, already short and printable.
pub struct Line {
    pub text: String,
    pub tone: Tone,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Title,
    /// The name of a way, in its own direction or against it.
    Onward,
    Back,
    Detail,
    Obstacle,
}

fn line(text: &str, tone: Tone) -> Line {
    Line { text: printable(&excerpt(text)).into_owned(), tone }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Visited,
    Position,
    Ending,
    Unvisited,
    Unnamed,
}

impl Look {
    /// The colours of the inside and of the outline.
    pub fn colours(self) -> (&'static str, &'static str) {
        match self {
            Self::Visited => ("#ffffff", "#27394d"),
            Self::Position => ("#ffd866", "#8a6100"),
            Self::Ending => ("#e9dcf7", "#69419a"),
            Self::Unvisited | Self::Unnamed => ("#f1f2f4", "#737d89"),
        }
    }
}

pub struct ChartNode {
    pub look: Look,
    pub is_visited: bool,
    pub lines: Vec<Line>,
    pub frame: Option<ZoneId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ChartArrow {
    Known,
    Unexplored,
    Locked,
    /// A warp or a `goto`.
    Jump,
}

pub const OBSTACLE_COLOUR: &str = "#b3261e";

impl ChartArrow {
    pub fn colour(self) -> &'static str {
        match self {
            Self::Known => "#27394d",
            Self::Unexplored => "#737d89",
            Self::Locked => OBSTACLE_COLOUR,
            Self::Jump => "#69419a",
        }
    }
}

/// A transition together with its reciprocal.
pub struct ArrowPair {
    pub from: DecisionId,
    pub to: DecisionId,
    pub passage: ChartArrow,
    /// That of the way back, if there is one. Either may be locked while the other is not.
    pub passage_back: Option<ChartArrow>,
    pub lines: Vec<Line>,
}

pub struct ZoneBox {
    pub title: Line,
    pub parent: Option<ZoneId>,
}

#[derive(Default)]
pub struct Chart {
    pub spots: BTreeMap<DecisionId, ChartNode>,
    pub ways: Vec<ArrowPair>,
    pub frames: BTreeMap<ZoneId, ZoneBox>,
    /// How many decisions there are, shown or not.
    pub total: usize,
    pub ways_left_out: usize,
}

impl Chart {
    /// A chart of at most so many decisions, the nearest to the position, and so many ways.
    pub fn new(journal: &Journal, most_spots: usize, most_ways: usize) -> Self {
        let labels = Labels::new(journal).shorten_mechanisms();
        let chart = Self { total: labels.decisions().count(), ..Self::default() };
        let mut surveyor =
            ChartBuilder { journal, labels, judge: RequirementChecker::new(&journal.world), chart, most_ways };
        let shown = surveyor.nearest(most_spots);
        shown.iter().for_each(|&id| surveyor.add_spot(id));
        shown.iter().for_each(|&id| surveyor.add_ways_from(id));
        surveyor.add_route();
        surveyor.chart
    }

    /// A frame and those around it.
    #[cfg(feature = "html")]
    pub fn frames_from(&self, innermost: Option<ZoneId>) -> impl Iterator<Item = ZoneId> {
        std::iter::successors(innermost, |zone| self.frames[zone].parent)
    }
}

struct ChartBuilder<'a> {
    journal: &'a Journal,
    labels: Labels<'a>,
    judge: RequirementChecker<'a>,
    chart: Chart,
    most_ways: usize,
}

impl ChartBuilder<'_> {
    /// Spreads out from the position; when that runs dry, from the earlier positions and then from anywhere.
    fn nearest(&self, most: usize) -> BTreeSet<DecisionId> {
        let (graph, labels) = (&self.journal.world.graph, &self.labels);
        if self.chart.total <= most {
            return labels.decisions().map(|(id, _)| id).collect();
        }
        let positions = self.journal.steps().iter().rev().filter_map(|step| labels.survivor(step.position?));
        let mut seeds = positions.chain(labels.decisions().map(|(id, _)| id));
        let (mut found, mut spread) = (IndexSet::<DecisionId>::new(), 0);
        while found.len() < most {
            let next = match found.get_index(spread) {
                Some(&id) => {
                    spread += 1;
                    let onward = graph[id].exits.values().map(|&way| graph[way].destination);
                    onward.chain(graph[id].entrances.iter().map(|&way| graph[way].source)).collect()
                }
                None => Vec::from_iter(seeds.next()),
            };
            found.extend(next.into_iter().filter(|&id| labels.decision(id).is_some()));
        }
        found.into_iter().take(most).collect()
    }

    fn text(&self, name: Name) -> &str {
        &self.journal.names[name]
    }

    fn add_spot(&mut self, id: DecisionId) {
        let world = &self.journal.world;
        let (graph, decision) = (&world.graph, &world.graph[id]);
        let is_visited = world.state.status(id).is_visited();
        let look = match decision.name {
            _ if world.position() == Some(id) => Look::Position,
            None => Look::Unnamed,
            _ if decision.domain == Name::ENDINGS => Look::Ending,
            _ if is_visited => Look::Visited,
            _ => Look::Unvisited,
        };
        let mut lines = vec![line(decision.name.map_or("?", |name| self.text(name)), Tone::Title)];
        match decision.domain {
            _ if decision.name.is_none() => {}
            Name::MAIN => {}
            Name::ENDINGS => lines.push(line("ending", Tone::Detail)),
            domain => lines.push(line(&format!("in {}", self.text(domain)), Tone::Detail)),
        }
        let mechanisms = graph.mechanisms_at(id, None).map(|it| {
            line(&format!("{} is {}", self.text(graph[it].name), self.text(world.state.mechanism(it))), Tone::Detail)
        });
        lines.extend(mechanisms.take(MAX_ACTIONS_LISTED));
        let is_listed = |&way: &TransitionId| graph[way].is_action() && self.leap(&graph[way]).is_none();
        let actions: Vec<_> = decision.exits.values().copied().filter(is_listed).collect();
        for &action in actions.iter().take(MAX_ACTIONS_LISTED) {
            let why = obstacle(self.journal, &self.labels, &mut self.judge, action);
            let name = self.text(graph[action].name);
            lines.push(match why {
                _ if world.state.deactivated.contains(&action) => line(&format!("• {name} (used up)"), Tone::Detail),
                Some(why) => line(&format!("• {name} ({why})"), Tone::Obstacle),
                None => line(&format!("• {name}"), Tone::Detail),
            });
        }
        if actions.len() > MAX_ACTIONS_LISTED {
            lines.push(line(&count_of(actions.len() - MAX_ACTIONS_LISTED, "more action"), Tone::Detail));
        }
        // An unnamed decision is in no zone, but drawing it beside its way in spares a long line across the map.
        let way_in = decision.entrances.get_min().filter(|_| decision.name.is_none() && decision.zones.is_empty());
        let frame = self.add_frame(way_in.map_or(&decision.zones, |&way| &graph[graph[way].source].zones));
        self.chart.spots.insert(id, ChartNode { look, is_visited, lines, frame });
    }

    /// Frames cannot overlap, so of several zones the lowest is drawn.
    fn add_frame(&mut self, zones: &OrdSet<ZoneId>) -> Option<ZoneId> {
        let graph = &self.journal.world.graph;
        let zones = zones.iter().copied().filter(|&zone| graph[zone].level <= MAX_FRAMED_LEVEL);
        let zone = zones.min_by_key(|&zone| (graph[zone].level, self.text(graph[zone].name)))?;
        if !self.chart.frames.contains_key(&zone) {
            let parent = self.add_frame(&graph[zone].parents);
            self.chart.frames.insert(zone, ZoneBox { title: line(self.text(graph[zone].name), Tone::Title), parent });
        }
        Some(zone)
    }

    /// Where an action's plain `goto` leads.
    fn leap(&self, action: &Transition) -> Option<DecisionId> {
        let goto = |item: &Item| match item {
            Item::Effect(Effect { action: Action::Goto(place), .. }) => self.labels.destination(*place),
            _ => None,
        };
        action.consequence().filter_map(goto).last().filter(|&to| to != action.source)
    }

    fn add_ways_from(&mut self, from: DecisionId) {
        let world = &self.journal.world;
        let graph = &world.graph;
        for &id in graph[from].exits.values() {
            let transition = &graph[id];
            let (to, back, mut passage) = match transition.is_action() {
                true => (self.leap(transition), None, ChartArrow::Jump),
                false => (Some(transition.destination), transition.reciprocal, ChartArrow::Known),
            };
            // A pair is drawn once, from the end that was known first.
            let Some(to) = to.filter(|&to| self.chart.spots.contains_key(&to) && (back.is_none() || from < to)) else {
                continue;
            };
            if passage == ChartArrow::Known && ![from, to].iter().all(|&end| world.state.status(end).is_visited()) {
                passage = ChartArrow::Unexplored;
            }
            let (mut lines, mut passages) = (Vec::new(), [passage; 2]);
            let sides = [Some((id, Tone::Onward)), back.map(|back| (back, Tone::Back))];
            for (side, tone) in sides.into_iter().flatten().filter(|&(side, _)| !graph[side].implied) {
                lines.push(line(self.text(graph[side].name), tone));
                if let Some(why) = obstacle(self.journal, &self.labels, &mut self.judge, side) {
                    lines.push(line(&why, Tone::Obstacle));
                    passages[usize::from(tone == Tone::Back)] = ChartArrow::Locked;
                } else if let parts @ [_, ..] = &graph[side].requirements().collect::<Vec<_>>()[..] {
                    lines.push(line(&format!("with {}", self.labels.all_of(parts)), Tone::Detail));
                }
            }
            let passage_back = (back.is_some() && graph[to].name.is_some()).then_some(passages[1]);
            self.add_way(ArrowPair { from, to, passage: passages[0], passage_back, lines });
        }
    }

    fn add_way(&mut self, way: ArrowPair) {
        match self.chart.ways.len() < self.most_ways {
            true => self.chart.ways.push(way),
            false => self.chart.ways_left_out += 1,
        }
    }

    /// Numbers the places by the step that first reached them, and adds the moves that took no transition.
    fn add_route(&mut self) {
        let (mut reached, mut jumps, mut previous) = (BTreeSet::new(), BTreeSet::new(), None);
        for (number, step) in self.journal.steps().iter().enumerate() {
            let at =
                step.position.and_then(|at| self.labels.survivor(at)).filter(|at| self.chart.spots.contains_key(at));
            if let Some(spot) = at.filter(|&at| reached.insert(at)).and_then(|at| self.chart.spots.get_mut(&at)) {
                spot.lines.insert(1, line(&format!("step {number}"), Tone::Detail));
            }
            jumps.extend(previous.zip(at).filter(|(from, to)| from != to && step.is_jump()));
            previous = at;
        }
        for (from, to) in jumps {
            self.add_way(ArrowPair { from, to, passage: ChartArrow::Jump, passage_back: None, lines: Vec::new() });
        }
    }
}
