//! The page of a comparison.

use std::io::{self, Write};

use maud::{Markup, html};

use super::events::{self, Data, link, sorted_by};
use super::graph::Graph;
use super::{Page, goal_list, table, write_page};
use crate::report::diff::{CAVEAT, aspect_name, figures, goal_figures, heading, tally};
use crate::source::{grouped, number, percent};
use crate::study::{Diff, EventDiff, Outcome};

/// The rest are folded away.
const CHANGES_SHOWN: usize = 10;

impl Page for Diff {
    fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let (versions, graph) = ([&self.before, &self.after], Graph::new(&self.after));
        let rows = self.events.iter().filter_map(|event| {
            let sides = versions.map(|odds| odds.event(&event.id));
            let row = html! {
                td { (event.verdict.name()) @for note in event.status.into_iter().chain(event.standing.as_ref().map(|it| it.name())) { ", " (note) } }
                @for chance in sides.map(|side| side.map_or(f64::NAN, |it| it.chance.value)) { (sorted_by(chance, &percent(chance))) }
                @for times in sides.map(|side| side.map_or(f64::NAN, |it| it.firings.value)) { (sorted_by(times, &number(times))) }
            };
            Some((sides[1].or(sides[0])?, row))
        });
        let goals = self.goals.iter().map(|goal| {
            let [before, after, change, interval] = goal_figures(goal);
            [goal.name.clone(), goal.status.unwrap_or(goal.verdict.name()).into(), before, after, change, interval]
        });
        let changed = &self.events[..self.count(Outcome::Changed)];
        let (shown, folded) = changed.split_at(changed.len().min(CHANGES_SHOWN));
        let headings = ["Event", "Verdict", ">Chance before", ">Chance after", ">Times before", ">Times after"];
        let body = html! {
            h2 { "Changes" }
            p { (tally(self)) }
            @for event in shown { (change(event)) }
            @if !folded.is_empty() { details { summary { (grouped(folded.len() as u64)) " more" } @for event in folded { (change(event)) } } }
            p.quiet { (CAVEAT) }
            @if !self.goals.is_empty() {
                h2 { "Goals" }
                (table(["Goal", "Verdict", ">Before", ">After", ">Change", "95% range"], goals))
                (goal_list(&self.after.goals))
            }
            (events::table(&headings, rows.collect::<Vec<_>>().into_iter()))
            (graph.section(&self.after))
        };
        write_page("What changed", &heading(self), &self.assumptions, body, &Data::new(&versions, &graph), out)
    }
}

fn change(event: &EventDiff) -> Markup {
    html! {
        .finding {
            span.badge.unsure { (event.status.unwrap_or("changed")) } " " (link(&event.id))
            @for shift in event.measures.iter().filter(|shift| shift.significant) {
                @let [before, after, change, interval] = figures(shift);
                div { (aspect_name(shift.aspect)) ": " (before) " → " b { (after) } " " span.quiet { (change) " (" (interval) ")" } }
            }
        }
    }
}
