//! Where the boxes and arrows of one picture go.

use std::collections::BTreeMap;

use dagre::graph::{Graph as Drawing, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Point, RankDir};

pub const BOX_HEIGHT: f64 = 26.0;
const MARGIN: f64 = 4.0;
/// The arrow from a box to itself, from its top left corner.
const SELF_LOOP: [(f64, f64); 4] = [(26.0, 0.0), (26.0, -12.0), (10.0, -12.0), (10.0, 0.0)];

/// The width of each box, and each arrow as the numbers of its two boxes.
#[derive(PartialEq, Eq, Hash)]
pub struct GraphShape {
    pub widths: Vec<u32>,
    pub links: Vec<(usize, usize)>,
}

pub struct GraphLayout {
    /// By box: its left, top and width.
    pub frames: Vec<[f64; 3]>,
    /// By arrow.
    pub routes: Vec<Vec<(f64, f64)>>,
}

impl GraphLayout {
    pub fn new(GraphShape { widths, links }: &GraphShape) -> Self {
        let mut drawing = Drawing::with_options(GraphOptions { directed: true, multigraph: true, compound: false });
        for (number, &width) in widths.iter().enumerate() {
            drawing.set_node(
                number.to_string(),
                Some(NodeLabel { width: width.into(), height: BOX_HEIGHT, ..NodeLabel::default() }),
            );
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

        let frame =
            |it: &NodeLabel| [it.x.unwrap_or(0.0) - it.width / 2.0, it.y.unwrap_or(0.0) - BOX_HEIGHT / 2.0, it.width];
        let frames: Vec<[f64; 3]> =
            (0..widths.len()).map(|number| drawing.node(&number.to_string()).map_or([0.0; 3], frame)).collect();
        let mut columns: BTreeMap<i64, f64> = BTreeMap::new();
        for &[x, _, width] in &frames {
            let widest = columns.entry((x + width / 2.0).round() as i64).or_default();
            *widest = widest.max(width);
        }
        let route = |&(from, to): &(usize, usize)| match drawing.edge(&from.to_string(), &to.to_string(), None) {
            Some(edge) => levelled(&edge.points, [frames[from], frames[to]], &columns),
            None => SELF_LOOP.map(|(x, y)| (frames[from][0] + x, frames[from][1] + y)).to_vec(),
        };
        Self { routes: links.iter().map(route).collect(), frames }
    }

    /// The left, top, width and height of the whole.
    pub fn bounds(&self) -> [f64; 4] {
        let corners = self.frames.iter().flat_map(|&[x, y, width]| [(x, y), (x + width, y + BOX_HEIGHT)]);
        let grow = |[left, top, right, bottom]: [f64; 4], (x, y): (f64, f64)| {
            [left.min(x), top.min(y), right.max(x), bottom.max(y)]
        };
        let [left, top, right, bottom] = corners.chain(self.routes.iter().flatten().copied()).fold([0.0; 4], grow);
        [left - MARGIN, top - MARGIN, right - left + 2.0 * MARGIN, bottom - top + 2.0 * MARGIN].map(f64::round)
    }
}

/// A route that runs level through each column of boxes and slants only between them, so that it crosses none.
/// `ends` are the left, top and width of its two boxes; `columns` has each column's width by its middle.
fn levelled(points: &[Point], ends: [[f64; 3]; 2], columns: &BTreeMap<i64, f64>) -> Vec<(f64, f64)> {
    let [from, to] = ends.map(|[x, y, width]| (x + width / 2.0, y + BOX_HEIGHT / 2.0));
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
