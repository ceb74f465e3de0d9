//! The map as a picture that needs no other program, font or file.

use std::io::{self, Write};

use dagre::Point;
use maud::{Markup, html};

use super::chart::{ArrowPair, Chart, ChartArrow, Line, Look, OBSTACLE_COLOUR, Tone};
use super::layout::{ChartLayout, Polyline, Rect, TEXT_SIZE, TITLE_SIZE, effort, extent, line_height};
use crate::journal::Journal;
use crate::journal::world::{Id, ZoneId};
use crate::source::{count_of, grouped};

/// More cannot be read as one picture, and the layout's time grows much faster than their number.
const MAX_SPOTS: usize = 100;
const MAX_WAYS: usize = 150;
/// A tangled map shows fewer still, so that its layout takes about a second at most.
const MAX_EFFORT: usize = 4000;

const MARGIN: f64 = 20.0;
const KEY_COLUMN: f64 = 170.0;
const KEY_ROW: f64 = 24.0;
/// No more than the gap between the upper edges of two nested frames.
const TAB_HEIGHT: f64 = 17.0;
const INK: &str = "#16222f";
const FAINT_INK: &str = "#4d5966";
/// The inside and the outline of a zone.
const ZONE_COLOURS: [(&str, &str); 6] = [
    ("#e2eefa", "#33679b"),
    ("#e3f3e3", "#357440"),
    ("#fcefdc", "#96601a"),
    ("#dff3f2", "#23726f"),
    ("#f9e6ee", "#994268"),
    ("#eff1d8", "#676d1c"),
];
/// Of a zone that holds other zones.
const REGION_COLOURS: (&str, &str) = ("#fafbfc", "#5d6874");

const LOOKS: [(Look, &str); 4] = [
    (Look::Visited, "visited"),
    (Look::Unvisited, "not visited"),
    (Look::Position, "the explorer is here"),
    (Look::Ending, "an ending"),
];
const PASSAGES: [(ChartArrow, &str); 4] = [
    (ChartArrow::Known, "known way"),
    (ChartArrow::Unexplored, "unexplored"),
    (ChartArrow::Locked, "locked now"),
    (ChartArrow::Jump, "jump"),
];

/// Draws the final graph. Of a large one it draws the part nearest to the explorer, and says so in the picture.
pub fn write_svg(journal: &Journal, out: &mut dyn Write) -> io::Result<()> {
    let mut chart = Chart::new(journal, MAX_SPOTS, MAX_WAYS);
    while effort(&chart) > MAX_EFFORT {
        let fewer = |count| count * 2 / 3;
        chart = Chart::new(journal, fewer(chart.spots.len()), fewer(chart.ways.len()));
    }
    let layout = ChartLayout::of(&chart);
    let areas = layout.spots.values().chain(layout.frames.values()).chain(layout.routes.iter().map(|it| &it.label));
    let corners = areas.map(|area| Point::new(area.left() + area.width, area.top() + area.height));
    let points = corners.chain(layout.routes.iter().flat_map(|route| route.points.iter().cloned()));
    let (right, bottom) = points.fold((KEY_COLUMN * 4.0, 0.0f64), |(x, y), point| (x.max(point.x), y.max(point.y)));
    let map_top = MARGIN + 3.0 * KEY_ROW;
    let (width, height) = ((right + 2.0 * MARGIN).ceil(), (map_top + bottom + MARGIN).ceil());

    // Outer frames first, so that the inner ones lie on top.
    let mut frames: Vec<_> = layout.frames.iter().collect();
    frames.sort_by_key(|&(&zone, _)| chart.frames_from(Some(zone)).count());
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            font-family="Segoe UI, Helvetica, Arial, sans-serif" font-size=(TEXT_SIZE) fill=(INK) {
            title { "Map of the journal" }
            defs { @for (passage, _) in PASSAGES { (arrowhead(passage)) } }
            rect width="100%" height="100%" fill="#ffffff" {}
            g transform={ "translate(" (MARGIN) " " (MARGIN) ")" } { (key(&chart)) }
            g transform={ "translate(" (MARGIN) " " (map_top) ")" } {
                @for &(&zone, &area) in &frames { (rectangle(area, zone_colours(&chart, zone), 10.0, false)) }
                @for (way, route) in chart.ways.iter().zip(&layout.routes) { (arrows(way, &route.points)) }
                @for &(&zone, &area) in &frames { (frame_title(&chart, &layout, zone, area)) }
                @for (way, route) in chart.ways.iter().zip(&layout.routes) { (way_label(&way.lines, route)) }
                @for (spot, &area) in chart.spots.values().zip(layout.spots.values()) {
                    @let radius = if spot.look == Look::Unnamed { 15.0 } else { 6.0 };
                    (rectangle(area, spot.look.colours(), radius, !spot.is_visited))
                    (text(&spot.lines, area, true))
                }
            }
        }
    };
    writeln!(out, "{}", picture.into_string())
}

/// A tenth of a pixel is exact enough.
fn px(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

fn zone_colours(chart: &Chart, zone: ZoneId) -> (&'static str, &'static str) {
    match chart.frames.values().any(|frame| frame.parent == Some(zone)) {
        true => REGION_COLOURS,
        false => ZONE_COLOURS[zone.index() % ZONE_COLOURS.len()],
    }
}

fn key(chart: &Chart) -> Markup {
    let caption = |column: usize, row: f64, words: &str| {
        html! { text x=(column as f64 * KEY_COLUMN + 36.0) y=(row * KEY_ROW + 11.0) { (words) } }
    };
    html! {
        @for (column, ((look, place), (passage, way))) in LOOKS.into_iter().zip(PASSAGES).enumerate() {
            @let left = column as f64 * KEY_COLUMN;
            @let sample = Rect { x: left + 14.0, y: 7.0, width: 28.0, height: 14.0 };
            (rectangle(sample, look.colours(), 4.0, look == Look::Unvisited))
            (caption(column, 0.0, place))
            (stroke(&[left, left + 28.0].map(|x| Point::new(x, KEY_ROW + 7.0)), passage, false))
            (caption(column, 1.0, way))
        }
        text y=(2.0 * KEY_ROW + 11.0) fill=(OBSTACLE_COLOUR) {
            @if chart.spots.len() < chart.total {
                "Shown: the " (chart.spots.len()) " decisions nearest to the explorer, of "
                (grouped(chart.total as u64)) ". "
            }
            @if chart.ways_left_out > 0 { "Left out: " (count_of(chart.ways_left_out, "way")) "." }
        }
    }
}

fn arrowhead(passage: ChartArrow) -> Markup {
    html! {
        marker id={ "head" (passage as u8) } viewBox="0 0 10 10" refX="9" refY="5" markerWidth="8" markerHeight="8"
            markerUnits="userSpaceOnUse" orient="auto-start-reverse" {
            path d="M0 0L10 5L0 10z" fill=(passage.colour()) {}
        }
    }
}

fn rectangle(area: Rect, (fill, outline): (&str, &str), radius: f64, is_dashed: bool) -> Markup {
    html! {
        rect x=(px(area.left())) y=(px(area.top())) width=(px(area.width)) height=(px(area.height)) rx=(radius)
            fill=(fill) stroke=(outline) stroke-dasharray=[is_dashed.then_some("4 3")] {}
    }
}

/// Where the two directions differ, each half of the line shows the one that its head points in.
fn arrows(way: &ArrowPair, points: &[Point]) -> Markup {
    match way.passage_back.filter(|&back| back != way.passage && points.len() > 2) {
        Some(back) => {
            let back_half: Vec<Point> = points[..=points.len() / 2].iter().rev().cloned().collect();
            html! { (stroke(&back_half, back, false)) (stroke(&points[points.len() / 2..], way.passage, false)) }
        }
        None => stroke(points, way.passage, way.passage_back.is_some()),
    }
}

/// A line through the points, with its corners rounded.
fn stroke(points: &[Point], passage: ChartArrow, is_two_way: bool) -> Markup {
    let [first, .., last] = points else { return html! {} };
    let mut path = format!("M{} {}", px(first.x), px(first.y));
    for corner in points.windows(3) {
        let [before, after] =
            [0, 2].map(|at| (px(corner[at].x.midpoint(corner[1].x)), px(corner[at].y.midpoint(corner[1].y))));
        path += &format!("L{} {}Q{} {} {} {}", before.0, before.1, px(corner[1].x), px(corner[1].y), after.0, after.1);
    }
    path += &format!("L{} {}", px(last.x), px(last.y));
    let dashes = match passage {
        ChartArrow::Known | ChartArrow::Locked => None,
        ChartArrow::Unexplored => Some("6 4"),
        ChartArrow::Jump => Some("2 3"),
    };
    let head = format!("url(#head{})", passage as u8);
    html! {
        path d=(path) fill="none" stroke=(passage.colour()) stroke-width="1.5" stroke-dasharray=[dashes]
            marker-start=[is_two_way.then_some(&head)] marker-end=(head) {}
    }
}

/// Puts a zone's name on its upper edge, at whichever end fewer ways cross.
fn frame_title(chart: &Chart, layout: &ChartLayout, zone: ZoneId, frame: Rect) -> Markup {
    let title = &chart.frames[&zone].title;
    let (width, height) = (extent(std::slice::from_ref(title)).0 * TEXT_SIZE / TITLE_SIZE + 10.0, TAB_HEIGHT);
    let reach = ((frame.width - width) / 2.0 - 8.0).max(0.0);
    let crossings = |x: f64| {
        let segments = layout.routes.iter().flat_map(|route| route.points.windows(2));
        let at_edge = segments.filter(|ends| (ends[0].y <= frame.top()) != (ends[1].y <= frame.top()));
        at_edge.filter(|ends| ends.iter().any(|end| (end.x - x).abs() < width / 2.0 + 4.0)).count()
    };
    let x = [-reach, reach, 0.0].map(|shift| frame.x + shift).into_iter().min_by_key(|&x| crossings(x));
    let (tab, (_, colour)) =
        (Rect { x: x.unwrap_or(frame.x), y: frame.top(), width, height }, zone_colours(chart, zone));
    html! {
        (rectangle(tab, (colour, colour), 4.0, false))
        text x=(px(tab.x)) y=(px(tab.y + 4.0)) text-anchor="middle" font-weight="bold" fill="#ffffff" {
            (legal(&title.text))
        }
    }
}

fn way_label(lines: &[Line], route: &Polyline) -> Markup {
    let leads_down = route.points.first().zip(route.points.last()).is_none_or(|(first, last)| first.y <= last.y);
    html! {
        @if !lines.is_empty() {
            (rectangle(route.label, ("#ffffff", "none"), 4.0, false))
            (text(lines, route.label, leads_down))
        }
    }
}

/// Lines centred in an area. `leads_down` turns the arrows before the names of a way.
fn text(lines: &[Line], area: Rect, leads_down: bool) -> Markup {
    let bottoms = lines.iter().scan(area.y - extent(lines).1 / 2.0, |y, line| {
        *y += line_height(line);
        Some(*y)
    });
    html! {
        @for (line, bottom) in lines.iter().zip(bottoms) {
            @let is_title = line.tone == Tone::Title;
            @let colour = match line.tone {
                Tone::Detail => Some(FAINT_INK),
                Tone::Obstacle => Some(OBSTACLE_COLOUR),
                _ => None,
            };
            text x=(px(area.x)) y=(px(bottom - line_height(line) / 4.0)) text-anchor="middle" fill=[colour]
                font-size=[is_title.then_some(TITLE_SIZE)] font-weight=[is_title.then_some("bold")] {
                @if let Tone::Onward | Tone::Back = line.tone {
                    @if (line.tone == Tone::Onward) == leads_down { "↓ " } @else { "↑ " }
                }
                (legal(&line.text))
            }
        }
    }
}

/// XML forbids two characters that a terminal does not mind.
fn legal(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
