//! One self-contained page: no file beside it, and no request to anywhere.
//!
//! The tables are written out here, so they can be read with scripts off. The charts are drawn by `page.js` when they
//! are opened, as a large mod would need thousands.

mod details;
mod diff;
mod events;
mod graph;
mod layout;
mod odds;
mod tune;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use miniz_oxide::deflate::compress_to_vec_zlib;
use serde::Serialize;

use super::goals;
use super::words::{is_wordy, names, split_resumed, split_supposed};
use crate::model::Assumption;
use crate::study::GoalOdds;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// Higher levels take several times as long, to save a few percent of the page.
const COMPRESSION_LEVEL: u8 = 3;

/// A result that can be written as a web page.
pub trait Page {
    /// One file that needs no other, and no network.
    fn write_html(&self, out: &mut dyn Write) -> io::Result<()>;
}

fn write_page(
    title: &str,
    conditions: &str,
    assumptions: &[Assumption],
    body: Markup,
    data: &impl Serialize,
    out: &mut dyn Write,
) -> io::Result<()> {
    // A large mod's source shrinks tenfold, and nothing in it can then close the element that holds it.
    let data = BASE64_STANDARD.encode(compress_to_vec_zlib(&serde_json::to_vec(data)?, COMPRESSION_LEVEL));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) " - portent" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                main {
                    h1 { (title) }
                    p.quiet { (conditions) }
                    (assumed(assumptions))
                    (body)
                }
                dialog #detail aria-label="Event" {}
                script #data type="application/octet-stream" { (PreEscaped(data)) }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    writeln!(out, "{}", page.into_string())
}

fn assumed(assumptions: &[Assumption]) -> Markup {
    let (resumed, assumptions) = split_resumed(assumptions);
    let (assumptions, supposed) = split_supposed(assumptions);
    let spelt_out = || assumptions.iter().map(|it| format!("{} = {}", it.name, it.value));
    html! {
        @for (index, it) in resumed.iter().enumerate() { p.quiet { @if index == 0 { b { "Resumed: " } } (prose(&it.value)) } }
        @if is_wordy(assumptions) {
            details.quiet { summary { b { "Assumed: " } (names(assumptions.iter())) } ul { @for it in spelt_out() { li { (it) } } } }
        } @else if !assumptions.is_empty() {
            p.quiet { b { "Assumed: " } (spelt_out().collect::<Vec<_>>().join("; ")) }
        }
        @if !supposed.is_empty() {
            details.quiet open { summary { b { "Supposed" } } ul { @for it in supposed { li { (prose(&it.value)) } } } }
        }
    }
}

/// A sentence with what stands between backticks set as code.
fn prose(sentence: &str) -> Markup {
    html! { @for (index, part) in sentence.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

/// A table whose headings are as in [`Grid::with_headings`](super::words::Grid::with_headings).
fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Markup {
    html! {
        .wide { table {
            thead { tr { @for heading in headings { th.number[heading.starts_with('>')] { (heading.trim_start_matches('>')) } } } }
            tbody { @for row in rows { tr { @for (cell, heading) in row.iter().zip(headings) { td.number[heading.starts_with('>')] { (cell) } } } } }
        } }
    }
}

fn goal_list(list: &[GoalOdds], verdict: fn(&GoalOdds) -> &'static str, notes: fn(&GoalOdds) -> Vec<String>) -> Markup {
    html! {
        @for goal in list {
            .goal {
                div {
                    @if goal.verdict.is_some() { span class={ "badge " (goals::verdict(goal)) } { (verdict(goal)) } " " }
                    b { (goal.name) }
                    .quiet {
                        (goal.measure.name()) " " b { (goals::result(goal)) } " (" (goals::interval(goal)) ")"
                        @if goal.between.is_some() { ", wanted " (goals::wanted(goal)) }
                    }
                    @for note in notes(goal) { .quiet { (prose(&note)) } }
                }
                (gauge(goal))
            }
        }
    }
}

/// The estimate and its interval, against the wanted range.
fn gauge(goal: &GoalOdds) -> Markup {
    let (estimate, wanted) = (goal.estimate, goal.between.unwrap_or([f64::NAN; 2]));
    let finite =
        [estimate.low, estimate.value, estimate.high].into_iter().chain(wanted).filter(|value| value.is_finite());
    let (least, greatest) =
        finite.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
    let margin = ((greatest - least) / 2.0).max(1e-9);
    let is_a_share = matches!(goal.measure, crate::model::Measure::Chance | crate::model::Measure::Always);
    let (left, right) = if is_a_share { (0.0, 1.0) } else { (least - margin, greatest + margin) };
    let stretch = |low: f64, high: f64| {
        let [low, high] = [low, high].map(|value| ((value - left) / (right - left) * 100.0).clamp(0.0, 100.0));
        format!("left:{low:.1}%;width:{:.1}%", high - low)
    };
    html! {
        @if estimate.value.is_finite() {
            .gauge aria-hidden="true" {
                @if goal.between.is_some() { i.wanted style=(stretch(wanted[0], wanted[1])) {} }
                i.interval style=(stretch(estimate.low, estimate.high)) {}
                i.point style=(stretch(estimate.value, estimate.value)) {}
            }
        }
    }
}
