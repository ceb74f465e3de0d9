//! The page of a tuning.

use std::io::{self, Write};

use serde_json::json;

use super::plot::{Plot, PlottedLine, Scale, is_share};
use super::{About, Audience, Content, GoalCard, Page, Summary};
use crate::report::goals;
use crate::report::tune::{CHANGE_HEADINGS, change_cells, edits, heading, outcome, shortfall_lines};
use crate::source::number;
use crate::study::tune::{Curve, Request};
use crate::study::{GoalOdds, Tuning};

impl Page for Tuning {
    fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_page(out)
    }
}

impl Content for Tuning {
    fn summary(&self, audience: Audience) -> Summary<'_> {
        let origin = audience.view_of(self.origin.clone());
        let mut about = About::new("tuning", &origin, &heading(self), &self.assumptions);
        about.command = matches!(self.request, Request::Goals).then(|| origin.command("tune", self.seed, &[]));
        let card = |(before, after): (&GoalOdds, &GoalOdds)| {
            let mut card = GoalCard::new(after);
            let was = ["changed".into(), goals::result(before), String::new(), String::new()];
            card.change = (!self.changes.is_empty()).then_some(was);
            card
        };
        let plot = |curve: &Curve| {
            let goal = &self.goals[curve.goal];
            let marks = [("was", curve.from), ("tuned", curve.to)].map(|(word, at)| (at, format!("{word} {at}")));
            let is_doubling = curve.points.iter().all(|point| point.0 > 0.0);
            Plot {
                title: goal.name.clone(),
                axis: format!("{}.{}", curve.knob, curve.unit),
                places: curve.points.iter().map(|point| (point.0, number(point.0))).collect(),
                scale: if is_doubling { Scale::Logarithmic } else { Scale::Linear },
                is_share: is_share(goal.measure),
                wanted: goal.between,
                marks: marks.into(),
                lines: vec![PlottedLine::new(String::new(), goal.measure, curve.points.iter().map(|point| point.1))],
            }
        };
        let tuning = json!({
            "isMet": self.met,
            "outcome": outcome(self),
            "headings": CHANGE_HEADINGS,
            "changes": self.changes.iter().map(change_cells).collect::<Vec<_>>(),
            "settings": self.changes.iter().map(|it| format!("{}={}", it.name, it.to)).collect::<Vec<_>>(),
            "edits": edits(self),
            "shortfalls": self.shortfalls.iter().map(|it| (&it.goal, shortfall_lines(it, self))).collect::<Vec<_>>(),
            "plots": self.curves.iter().map(plot).collect::<Vec<_>>(),
        });
        let goals = self.before.iter().zip(&self.goals).map(card).collect();
        Summary { about, goals, table: None, own: json!({ "tuning": tuning }) }
    }
}
