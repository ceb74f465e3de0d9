//! The page of a tuning.

use std::io::{self, Write};

use maud::html;
use serde_json::json;

use super::{Page, goal_list, prose, table, write_page};
use crate::model::Measure;
use crate::report::goals;
use crate::report::tune::{
    CHANGE_HEADINGS, GOAL_HEADINGS, change_cells, edits, goal_cells, heading, outcome, shortfall_lines, verdict,
};
use crate::study::Tuning;

impl Page for Tuning {
    fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let body = html! {
            @for sentence in outcome(self) { p { b { (prose(&sentence)) } } }
            @if !self.changes.is_empty() { (table(CHANGE_HEADINGS, self.changes.iter().map(change_cells))) }
            @for edit in edits(self) { .wide { pre { (edit.join("\n")) } } }
            @for shortfall in &self.shortfalls {
                .finding {
                    span.badge.missed { "not reached" } " " b { (shortfall.goal) }
                    @for line in shortfall_lines(shortfall, self) { div { (prose(&line)) } }
                }
            }
            h2 { "Goals" }
            (table(GOAL_HEADINGS, self.before.iter().zip(&self.goals).map(|(before, after)| goal_cells(before, after))))
            (goal_list(&self.goals, verdict, goals::notes))
            @if !self.curves.is_empty() {
                h2 { "Each goal against the number that moves it most" }
                p.quiet { "The other numbers are as tuned. The green band is the wanted range, and the bars are 95% ranges." }
                #plots {}
            }
        };
        let plots = self.curves.iter().map(|curve| {
            let goal = &self.goals[curve.goal];
            let marks = match curve.from == curve.to {
                true => vec![(curve.to, format!("stays {}", curve.to))],
                // A scale of doublings has no place for 0.
                false if curve.from == 0.0 => vec![(curve.to, format!("tuned {}", curve.to))],
                false => vec![(curve.from, format!("was {}", curve.from)), (curve.to, format!("tuned {}", curve.to))],
            };
            json!({ "marks": marks, "name": goal.name, "isShare": goal.measure == Measure::Chance, "wanted": goal.between, "curve": curve })
        });
        write_page(
            "Tuning",
            &heading(self),
            &self.assumptions,
            body,
            &json!({ "events": [], "plots": plots.collect::<Vec<_>>() }),
            out,
        )
    }
}
