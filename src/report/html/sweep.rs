//! The page of a sweep.

use std::io::{self, Write};

use serde_json::json;

use super::about::command;
use super::plot::{Plot, PlottedLine, Scale, is_share};
use super::{About, Audience, Content, Page, Summary};
use crate::report::sweep::{Chart, event_charts, goal_charts, heading};
use crate::study::{Axis, Sweep};

const MAX_EVENTS: usize = 100;

impl Page for Sweep {
    fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_page(out)
    }
}

impl Content for Sweep {
    fn summary(&self, audience: Audience) -> Summary<'_> {
        let origin = audience.view_of(self.origin.clone());
        let names = |axis: &Axis| axis.values.iter().map(ToString::to_string).collect::<Vec<_>>();
        let flags = self.axes.iter().flat_map(|it| ["--vary".into(), format!("{}={}", it.name, names(it).join(","))]);
        let flags: Vec<String> = flags.collect();
        let sample = (self.seed, self.campaigns, self.nation.as_deref());
        let mut about = About::new("a sweep", &origin, &heading(self), &self.assumptions);
        about.command = Some(command("sweep", &origin, sample, &flags.iter().map(String::as_str).collect::<Vec<_>>()));

        let (down, across) = (&self.axes[0], self.axes.get(1));
        let (numbers, scale) = match down.numbers() {
            Some(numbers) if down.is_logarithmic() => (numbers, Scale::Logarithmic),
            Some(numbers) => (numbers, Scale::Linear),
            None => ((0..down.values.len()).map(|at| at as f64).collect(), Scale::Nominal),
        };
        let played = self.points.len().div_ceil(across.map_or(1, |axis| axis.values.len()));
        let plot = |Chart { title, measure, wanted, lines }| Plot {
            title,
            axis: down.name.clone(),
            places: numbers.iter().copied().zip(names(down)).take(played).collect(),
            scale,
            is_share: is_share(measure),
            wanted,
            marks: Vec::new(),
            lines: lines.into_iter().map(|line| PlottedLine::new(line.name, measure, line.estimates)).collect(),
        };
        let events = event_charts(self);
        let graded = self.points[0].goals.iter().filter_map(|goal| Some((&goal.name, goal.grade.as_ref()?)));
        let sweep = json!({
            "across": across.map(|axis| (&axis.name, names(axis))),
            "goals": goal_charts(self).into_iter().map(plot).collect::<Vec<_>>(),
            "notes": graded.map(|(name, grade)| format!("\"{name}\" is {}.", grade.described())).collect::<Vec<_>>(),
            "unplotted": events.len().saturating_sub(MAX_EVENTS),
            "events": events.into_iter().take(MAX_EVENTS).map(plot).collect::<Vec<_>>(),
        });
        Summary { about, goals: Vec::new(), table: None, own: json!({ "sweep": sweep }) }
    }
}
