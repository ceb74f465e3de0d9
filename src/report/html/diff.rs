//! The page of a comparison.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use super::about::command;
use super::events::{EventTable, Versions, first_dates};
use super::{About, Audience, Content, Details, GoalCard, Page, Summary};
use crate::model::Origin;
use crate::report::diff::cells::{goal_cells, labels, rows, verdict};
use crate::report::diff::sentences::{CAVEAT, goal_doubt, goal_notes, heading, remark, summary};
use crate::report::goals::share_name;
use crate::study::{Aspect, Diff, EventDiff, GoalOdds, Shift};

impl Page for Diff {
    fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_page(out)
    }
}

impl Content for Diff {
    fn summary(&self, audience: Audience) -> Summary<'_> {
        let [before, after] = [&self.before, &self.after].map(|odds| audience.view_of(odds.catalog.origin()));
        let mut about = About::new("what changed", &after, &heading(self), &self.assumptions);
        let sample = (self.seed, self.campaigns, self.nation.as_deref());
        if self.before.catalog.origin().path != self.after.catalog.origin().path {
            about.scenario = format!("{} → {}", before.path, after.path);
            about.command =
                Some(command("diff", &Origin { path: before.path, ..after.clone() }, sample, &[&after.path]));
        } else if before.settings == after.settings {
            // The files were edited in between, so the command needs a copy of them as they were.
            let copy = Origin { path: "OLD_COPY".into(), ..after.clone() };
            about.command = Some(command("diff", &copy, sample, &[&after.path]));
        } else if before.settings.is_empty() {
            about.command = Some(command("diff", &after, sample, &[]));
        } else {
            // No one command compares two sets of what-ifs.
            about.command = Some([before, after].map(|side| command("odds", &side, sample, &[])).join("\n"));
        }
        let cells: Vec<[String; 7]> = self.goals.iter().map(|goal| goal_cells(goal, self)).collect();
        let card = |goal: &GoalOdds| {
            let own = self.goals.iter().position(|it| it.name == goal.name && it.measure == goal.measure);
            let mut card = GoalCard::new(goal);
            card.change = own.map(|at| [1, 2, 4, 5].map(|column| cells[at][column].clone()));
            let values = self.goals.iter().zip(&cells).filter_map(|(part, cells)| {
                let text = self.after.goal(&part.name)?.value_in(goal)?;
                let doubt = if cells[1] == "undetected" { ", unproven" } else { "" };
                let caption = format!("{} → {} ({}{doubt})", cells[2], cells[3], cells[4]);
                Some((share_name(text).to_owned(), vec![part.before as f32, part.after as f32], caption))
            });
            card.shares = Some(values.collect::<Vec<_>>()).filter(|it| !it.is_empty()).unwrap_or(card.shares);
            card
        };
        let is_a_value =
            |goal: &GoalOdds| goal.between.is_none() && self.after.goals.iter().any(|it| goal.value_in(it).is_some());
        let removed = cells.iter().filter(|it| it[1] == "removed");
        let removed = removed.map(|it| format!("The goal \"{}\" was removed. It was {}.", it[0], it[2]));
        let earlier = goal_notes(self).into_iter().filter(|note| note.starts_with("Before: "));
        let comparison = json!({
            "summary": summary(self),
            "remarks": self.events.iter().filter_map(|event| remark(event, self)).collect::<Vec<_>>(),
            "caveat": CAVEAT,
            "goalNotes": removed.chain(goal_doubt(self)).chain(earlier).collect::<Vec<_>>(),
        });
        Summary {
            about,
            goals: self.after.goals.iter().filter(|goal| !is_a_value(goal)).map(card).collect(),
            table: Some(EventTable::new(Versions { latest: &self.after, diff: Some(self) })),
            own: json!({ "comparison": comparison }),
        }
    }

    fn details(&self, audience: Audience) -> Option<Details<'_>> {
        Some(Details::new(Versions { latest: &self.after, diff: Some(self) }, audience))
    }
}

/// How one event differs.
#[derive(Serialize)]
pub struct Change {
    verdict: &'static str,
    labels: Vec<&'static str>,
    /// Its early, median and late date in the version before.
    first: Option<[f32; 3]>,
    /// Of the chance, the times, the first date, and the option that moved most. Empty if it is identical.
    shifts: Vec<Option<ShownShift>>,
}

/// Its size, whether it is more than luck, and its cells in the terminal.
type ShownShift = (f32, bool, [String; 6]);

impl Change {
    pub fn new(event: &EventDiff, diff: &Diff) -> Self {
        let all: Vec<(&Shift, [String; 6])> = event.measures.iter().zip(rows(event, diff, true)).collect();
        let greatest = |is_it: fn(Aspect) -> bool| {
            let own = all.iter().filter(|(shift, _)| is_it(shift.aspect) && !shift.change.value.is_nan());
            let (shift, cells) = own.rev().max_by(|a, b| a.0.change.value.abs().total_cmp(&b.0.change.value.abs()))?;
            Some((shift.change.value as f32, shift.significant, cells.clone()))
        };
        let aspects: [fn(Aspect) -> bool; 4] = [
            |it| it == Aspect::Chance,
            |it| it == Aspect::Firings,
            |it| it == Aspect::First,
            |it| matches!(it, Aspect::Option(_)),
        ];
        let shifts = if all.is_empty() { Vec::new() } else { aspects.map(greatest).into() };
        let first = diff.before.event(&event.id).and_then(first_dates);
        Self { verdict: verdict(event), labels: labels(event), first, shifts }
    }
}
