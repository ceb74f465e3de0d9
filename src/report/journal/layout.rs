//! Gives a chart's parts their places on the page.

use std::collections::BTreeMap;

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Point};
use unicode_width::UnicodeWidthStr;

use super::chart::{ArrowPair, Chart, Line, Tone};
use crate::journal::world::{DecisionId, Id, ZoneId};

pub const TITLE_SIZE: f64 = 15.0;
pub const TEXT_SIZE: f64 = 12.0;
const LINE_SPACING: f64 = 1.25;
/// The viewer picks the font, so widths are a generous guess, as a share of the size.
const CHARACTER_WIDTH: f64 = 0.6;
const BOLD_CHARACTER_WIDTH: f64 = 0.7;
const SPOT_PADDING: (f64, f64) = (10.0, 6.0);

/// A rectangle, by its centre.
#[derive(Clone, Copy, Default)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn left(self) -> f64 {
        self.x - self.width / 2.0
    }

    pub fn top(self) -> f64 {
        self.y - self.height / 2.0
    }
}

pub struct Polyline {
    pub points: Vec<Point>,
    pub label: Rect,
}

pub struct ChartLayout {
    pub spots: BTreeMap<DecisionId, Rect>,
    pub frames: BTreeMap<ZoneId, Rect>,
    /// One for each way of the chart.
    pub routes: Vec<Polyline>,
}

pub fn line_height(line: &Line) -> f64 {
    LINE_SPACING * if line.tone == Tone::Title { TITLE_SIZE } else { TEXT_SIZE }
}

/// The width and height of some lines.
pub fn extent(lines: &[Line]) -> (f64, f64) {
    let width = |line: &Line| match (line.tone, line.text.width() as f64) {
        (Tone::Title, columns) => columns * TITLE_SIZE * BOLD_CHARACTER_WIDTH,
        // An arrow goes before the name of a way.
        (Tone::Onward | Tone::Back, columns) => (columns + 2.0) * TEXT_SIZE * CHARACTER_WIDTH,
        (_, columns) => columns * TEXT_SIZE * CHARACTER_WIDTH,
    };
    (lines.iter().map(width).fold(0.0, f64::max), lines.iter().map(line_height).sum())
}

fn spot_key(id: DecisionId) -> String {
    format!("spot{}", id.index())
}

fn frame_key(id: ZoneId) -> String {
    format!("frame{}", id.index())
}

/// A way's ends, the older decision first. Laying ways out in this direction leaves no cycle, and time runs downwards.
fn ends(way: &ArrowPair) -> (DecisionId, DecisionId) {
    (way.from.min(way.to), way.from.max(way.to))
}

/// Roughly how many points the layout would have to put in order: one for each row that a way or a frame's side passes.
pub fn effort(chart: &Chart) -> usize {
    let frames_around = |id: DecisionId| chart.frames_from(chart.spots[&id].frame);
    let mut ways: Vec<_> = chart.ways.iter().map(ends).collect();
    ways.sort_unstable();
    let mut rows: BTreeMap<DecisionId, usize> = chart.spots.keys().map(|&id| (id, 0)).collect();
    for &(upper, lower) in &ways {
        let outside = |one, other| frames_around(one).filter(|&zone| frames_around(other).all(|it| it != zone)).count();
        // A way's label takes a row, and so does each frame's edge that it crosses.
        let row = rows[&upper] + 2 + outside(upper, lower) + outside(lower, upper);
        rows.insert(lower, row.max(rows[&lower]));
    }
    let mut frames: BTreeMap<ZoneId, (usize, usize)> = BTreeMap::new();
    for (zone, row) in rows.iter().flat_map(|(&id, &row)| frames_around(id).map(move |zone| (zone, row))) {
        let (top, bottom) = frames.entry(zone).or_insert((row, row));
        (*top, *bottom) = (row.min(*top), row.max(*bottom));
    }
    let sides: usize = frames.values().map(|(top, bottom)| 2 * (bottom - top + 3)).sum();
    sides + ways.iter().map(|(upper, lower)| rows[lower] - rows[upper]).sum::<usize>()
}

impl ChartLayout {
    pub fn of(chart: &Chart) -> Self {
        let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
        for &zone in chart.frames.keys() {
            graph.set_node(frame_key(zone), Some(NodeLabel::default()));
        }
        for (&zone, frame) in &chart.frames {
            graph.set_parent(&frame_key(zone), frame.parent.map(frame_key).as_deref());
        }
        for (&id, spot) in &chart.spots {
            let (width, height) = extent(&spot.lines);
            let (width, height) = (width + 2.0 * SPOT_PADDING.0, height + 2.0 * SPOT_PADDING.1);
            graph.set_node(spot_key(id), Some(NodeLabel { width, height, ..NodeLabel::default() }));
            graph.set_parent(&spot_key(id), spot.frame.map(frame_key).as_deref());
        }
        for (index, way) in chart.ways.iter().enumerate() {
            let (width, height) = extent(&way.lines);
            let label = EdgeLabel { width, height, labelpos: LabelPos::Center, ..EdgeLabel::default() };
            let (upper, lower) = ends(way);
            graph.set_edge(spot_key(upper), spot_key(lower), Some(label), Some(&index.to_string()));
        }
        if !chart.spots.is_empty() {
            let options = LayoutOptions { nodesep: 24.0, edgesep: 20.0, ranksep: 36.0, ..LayoutOptions::default() };
            dagre::layout(&mut graph, Some(options));
        }

        let area = |x: Option<f64>, y: Option<f64>, width, height| Rect {
            x: x.unwrap_or(0.0),
            y: y.unwrap_or(0.0),
            width,
            height,
        };
        let node = |key: String| graph.node(&key).map_or(Rect::default(), |it| area(it.x, it.y, it.width, it.height));
        let routes = chart.ways.iter().enumerate().map(|(index, way)| {
            let (upper, lower) = ends(way);
            let edge = graph.edge(&spot_key(upper), &spot_key(lower), Some(&index.to_string()));
            let mut edge = edge.cloned().unwrap_or_default();
            if way.from != upper {
                edge.points.reverse();
            }
            Polyline { label: area(edge.x, edge.y, edge.width, edge.height), points: edge.points }
        });
        Self {
            spots: chart.spots.keys().map(|&id| (id, node(spot_key(id)))).collect(),
            frames: chart.frames.keys().map(|&id| (id, node(frame_key(id)))).collect(),
            routes: routes.collect(),
        }
    }
}
