//! The page of the odds.

use std::io::{self, Write};

use maud::{Markup, html};

use super::details::Data;
use super::events::{self, link, sorted_by};
use super::graph::Graph;
use super::{Page, goal_list, prose, write_page};
use crate::report::findings::{ALL_CLEAR, sentence};
use crate::report::goals;
use crate::report::odds::{by_first_date, cells, footnotes, heading};
use crate::source::{count_of, grouped};
use crate::study::{Finding, Odds};

/// The rest of a kind are folded away.
const SHOWN_OF_A_KIND: usize = 3;
/// Of those, the rest are only named: an event that is opened tells its own.
const SPELT_OUT_OF_A_KIND: usize = 100;

impl Page for Odds {
    fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let (graph, is_graded) = (Graph::new(self), self.events.iter().any(|event| event.standing.is_some()));
        let rows = by_first_date(self).into_iter().map(|event| {
            let [chance, interval, times, first, spread, shares] = cells(event);
            let date = event.first.map_or(f64::INFINITY, |first| first.median);
            let row = html! {
                (sorted_by(event.chance.value, &chance)) td.quiet { (interval) } (sorted_by(event.firings.value, &times))
                (sorted_by(date, &first)) td.quiet { (spread) } td { (shares) }
                @if is_graded { td { (event.standing.as_ref().map_or("", |standing| standing.name())) } }
            };
            (event, row)
        });
        let headings = ["Event", ">Chance", "95% range", ">Times", ">First", "Early to late", "Options", "Grade"];
        let body = html! {
            @if !self.findings.is_empty() {
                h2 { (count_of(self.findings.len(), "finding")) }
            } @else if !self.events.is_empty() {
                h2 { "No findings" }
                p { "In these campaigns, " (ALL_CLEAR) }
            }
            @for kind in self.findings.chunk_by(|a, b| a.kind == b.kind) {
                @let (shown, folded) = kind.split_at(kind.len().min(SHOWN_OF_A_KIND));
                @for it in shown { (finding(it)) }
                @if !folded.is_empty() {
                    @let (spelt_out, named) = folded.split_at(folded.len().min(SPELT_OUT_OF_A_KIND));
                    details {
                        summary { (grouped(folded.len() as u64)) " more: " (kind[0].kind.name()) }
                        @for it in spelt_out { (finding(it)) }
                        @if !named.is_empty() { p.links { @for it in named { (link(&it.event)) " " } } }
                    }
                }
            }
            @if !self.goals.is_empty() { h2 { "Goals" } (goal_list(&self.goals, goals::verdict, goals::notes)) }
            (events::table(&headings[..if is_graded { 8 } else { 7 }], rows))
            p.quiet { (footnotes(self).join(" ")) }
            (graph.section(self, ""))
        };
        write_page("The odds", &heading(self), &self.assumptions, body, &Data::of_odds(self, &graph), out)
    }
}

fn finding(finding: &Finding) -> Markup {
    html! {
        .finding {
            span.badge.missed { (finding.kind.name()) } " " (link(&finding.event)) " " span.quiet { (finding.position) }
            div { (prose(&sentence(finding))) }
            .quiet { (prose(&finding.help)) }
        }
    }
}
