//! The page of a comparison.

use std::io::{self, Write};

use maud::{Markup, html};

use super::details::Data;
use super::events::{self, link, sorted_by};
use super::graph::EventGraph;
use super::{Page, goal_list, prose, table, write_page};
use crate::report::diff::cells::{goal_cells, goal_headings, labels, listed, rows, verdict};
use crate::report::diff::sentences::{CAVEAT, goal_doubt, goal_notes, heading, remark, summary};
use crate::report::goals;
use crate::source::{grouped, number, percent};
use crate::study::{Diff, EventDiff};

/// Besides those that were edited. The rest are folded away.
const CHANGES_SHOWN: usize = 10;

impl Page for Diff {
    fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let (versions, graph) = ([&self.before, &self.after], EventGraph::new(&self.after));
        let events = self.events.iter().filter_map(|event| {
            let sides = versions.map(|odds| odds.event(&event.id));
            let row = html! {
                td { (verdict(event)) @for label in labels(event) { ", " (label) } }
                @for chance in sides.map(|side| side.map_or(0.0, |it| it.chance.value)) { (sorted_by(chance, &percent(chance))) }
                @for times in sides.map(|side| side.map_or(0.0, |it| it.firings.value)) { (sorted_by(times, &number(times))) }
            };
            Some((sides[1].or(sides[0])?, row))
        });
        let listed = listed(self, false);
        let most = listed.iter().filter(|event| event.edited).count() + CHANGES_SHOWN;
        let (shown, folded) = listed.split_at(listed.len().min(most));
        let headings = ["Event", "Verdict", ">Chance before", ">Chance after", ">Times before", ">Times after"];
        let body = html! {
            h2 { "Changes" }
            @for sentence in summary(self) { p { (prose(&sentence)) } }
            @for event in shown { (change(event, self)) }
            @if !folded.is_empty() { details { summary { (grouped(folded.len() as u64)) " more" } @for event in folded { (change(event, self)) } } }
            p.quiet { (CAVEAT) }
            @if !self.goals.is_empty() {
                h2 { "Goals" }
                (table(goal_headings(self), self.goals.iter().map(|goal| goal_cells(goal, self))))
                @for note in goal_doubt(self).into_iter().chain(goal_notes(self)) { p.quiet { (prose(&note)) } }
                @if !self.after.goals.is_empty() { h3 { "After the change" } }
                (goal_list(&self.after.goals, goals::verdict, |_| Vec::new()))
            }
            (events::table(&headings, events.collect::<Vec<_>>().into_iter()))
            (graph.section(&self.after, ", after the change"))
        };
        write_page("What changed", &heading(self), &self.assumptions, body, &Data::of_diff(self, &graph), out)
    }
}

fn change(event: &EventDiff, diff: &Diff) -> Markup {
    html! {
        .finding {
            span.badge.unsure { (verdict(event)) } " " (link(&event.id)) " " span.quiet { (labels(event).join(", ")) }
            @for [aspect, before, after, change, interval, doubt] in rows(event, diff, false) {
                div {
                    (aspect) ": " (before) " → " b { (after) } " "
                    span.quiet { (change) @if !interval.is_empty() { " (" (interval) ")" } " " (doubt) }
                }
            }
            @if let Some(remark) = remark(event, diff) { .quiet { (prose(&remark)) } }
        }
    }
}
