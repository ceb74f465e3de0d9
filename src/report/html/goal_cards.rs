//! Goals, as the page shows them.

use serde::Serialize;

use super::Bar;
use super::plot::{Plot, PlottedLine, Scale, is_share};
use crate::model::Measure;
use crate::report::goals;
use crate::report::words::range;
use crate::source::percent;
use crate::study::{Estimate, GoalOdds};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GoalCard {
    name: String,
    measure: &'static str,
    is_share: bool,
    verdict: &'static str,
    estimate: Estimate,
    between: Option<[f64; 2]>,
    /// The estimate, its interval and the wanted range, in words.
    words: [String; 3],
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shares: Vec<Bar>,
    #[serde(skip_serializing_if = "Option::is_none")]
    series: Option<Plot>,
    /// In a comparison: the verdict, the answer before, the change and its interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<[String; 4]>,
}

impl GoalCard {
    pub fn new(goal: &GoalOdds) -> Self {
        let bar = |(text, share): (&String, &Estimate)| {
            let caption = format!("{} ({})", percent(share.value), range(share.low, share.high, percent));
            (goals::share_name(text).to_owned(), vec![share.value as f32], caption)
        };
        Self {
            shares: goal.shares.iter().map(bar).collect(),
            series: (goal.series.len() > 1).then(|| series(goal)),
            name: goal.name.clone(),
            measure: goal.measure.name(),
            is_share: is_share(goal.measure),
            verdict: goals::verdict(goal),
            estimate: goal.estimate,
            between: goal.between,
            words: [goals::result(goal), goals::interval(goal), goals::wanted(goal)],
            notes: goals::notes(goal),
            change: None,
        }
    }
}

fn series(goal: &GoalOdds) -> Plot {
    let points = || goal.series.iter();
    let lines = match goal.measure {
        Measure::Shares => {
            let lines = goals::share_lines(&points().map(|it| (&it.shares, goal.campaigns)).collect::<Vec<_>>());
            lines.into_iter().map(|line| PlottedLine::new(line.name, goal.measure, line.estimates)).collect()
        }
        measure => vec![PlottedLine::new(String::new(), measure, points().map(|it| it.estimate))],
    };
    Plot {
        title: goal.name.clone(),
        axis: "Before".into(),
        places: points().map(|it| (it.date.years(), it.date.to_string())).collect(),
        scale: Scale::Dates,
        is_share: is_share(goal.measure),
        wanted: None,
        marks: Vec::new(),
        lines,
    }
}
