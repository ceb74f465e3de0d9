//! The page of the odds.

use std::io::{self, Write};

use maud::{Markup, html};

use super::details::Data;
use super::events::{self, link, sorted_by};
use super::graph::EventGraph;
use super::{Page, goal_list, prose, write_page};
use crate::report::findings::{self, SHOWN, reach_counts, sentence, urgency};
use crate::report::goals;
use crate::report::odds::{by_first_date, cells, footnotes, heading};
use crate::source::grouped;
use crate::study::{Finding, Odds, Reach};

const MAX_LINKS: usize = 12;

impl Page for Odds {
    fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let (graph, is_graded) = (EventGraph::new(self), self.events.iter().any(|event| event.grade.is_some()));
        let rows = by_first_date(self).into_iter().map(|event| {
            let [chance, interval, times, first, spread, shares] = cells(event);
            let date = event.first.map_or(f64::INFINITY, |first| first.median);
            let row = html! {
                (sorted_by(event.chance.value, &chance)) td.quiet { (interval) } (sorted_by(event.firings.value, &times))
                (sorted_by(date, &first)) td.quiet { (spread) } td { (shares) } td { (event.reach.map_or("", Reach::name)) }
                @if is_graded { td { (event.grade.as_ref().map_or("", |grade| grade.name())) } }
            };
            (event, row)
        });
        let headings =
            ["Event", ">Chance", "95% range", ">Times", ">First", "Early to late", "Options", "Reach", "Grade"];
        let body = html! {
            @if !self.events.is_empty() {
                @if let Some(counts) = reach_counts(self) { p { (counts) } }
                h2 { (findings::heading(self).trim_end_matches('.')) }
            }
            @let (shown, folded) = self.findings.split_at(self.findings.len().min(SHOWN));
            @for it in shown { (finding(it, self)) }
            @for same in folded.chunk_by(|a, b| a.urgency == b.urgency) {
                details {
                    summary { (grouped(same.len() as u64)) " more: " (urgency(same[0].urgency)) }
                    @for it in same { (finding(it, self)) }
                }
            }
            @if !self.goals.is_empty() { h2 { "Goals" } (goal_list(&self.goals, goals::verdict, goals::notes)) }
            (events::table(&headings[..if is_graded { 9 } else { 8 }], rows))
            p.quiet { (footnotes(self).join(" ")) }
            (graph.section(self, ""))
        };
        write_page("The odds", &heading(self), &self.assumptions, body, &Data::of_odds(self, &graph), out)
    }
}

fn finding(finding: &Finding, odds: &Odds) -> Markup {
    html! {
        .finding {
            span.badge.missed { (finding.code.replace('-', " ")) } " "
            @for event in finding.events.iter().take(MAX_LINKS) { (link(event)) " " }
            @if let Some(position) = &finding.position { span.quiet { (position) } }
            div { (prose(&sentence(finding, odds))) }
            .quiet { (prose(&finding.help)) }
        }
    }
}
