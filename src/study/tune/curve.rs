//! A goal against one of the numbers that were tuned.

use serde::Serialize;

use super::objective::Objective;
use super::search::REACH;
use crate::source::Error;
use crate::study::Estimate;

const POINTS: u32 = 9;
const CAMPAIGNS: u64 = 400;

/// One goal against one number, with the others as tuned.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Curve {
    /// Its place among the goals.
    pub goal: usize,
    /// The number that is varied, as `--set` spells it.
    pub name: String,
    /// The same, as a goal names it under `tune`.
    pub knob: String,
    /// `months`, `days`, `years`, `weight`, `factor` or `constant`.
    pub unit: &'static str,
    /// The number as written.
    pub from: f64,
    /// The number as tuned.
    pub to: f64,
    /// Values of the number, in rising order, each with the goal's answer.
    pub points: Vec<(f64, Estimate)>,
    #[serde(skip)]
    parameter: usize,
}

impl Curve {
    /// With no answers yet. It runs from a quarter of the tuned number to four times that, and takes in the written one.
    pub(super) fn new(goal: usize, index: usize, values: &[f64], objective: &Objective) -> Self {
        let (parameter, model, to) = (&objective.parameters[index], objective.simulator.model(), values[index]);
        let (shift, reach) = (parameter.shift_to(to).max(-REACH), 2.0 * std::f64::consts::LN_2);
        let (least, greatest) = ((shift - reach).min(0.0), (shift + reach).max(0.0));
        let shifts = (0..POINTS).map(|step| least + (greatest - least) * f64::from(step) / f64::from(POINTS - 1));
        let mut points: Vec<_> = shifts.map(|shift| (parameter.shifted(shift), Estimate::UNKNOWN)).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points.dedup_by_key(|point| point.0);
        let (name, knob, unit) = (parameter.tunable.name(model), parameter.name(model), parameter.unit_name());
        Self { goal, name, knob, unit, from: parameter.written, to, points, parameter: index }
    }
}

/// Gives curves their answers. Those of one number share its campaigns.
pub fn play(curves: &mut [Curve], values: &[f64], objective: &Objective) -> Result<(), Error> {
    let campaigns = objective.fresh(CAMPAIGNS);
    curves.sort_by_key(|curve| curve.parameter);
    let numbers = curves.chunk_by(|a, b| a.parameter == b.parameter).count() as u64;
    (objective.sample.forecast)(numbers * u64::from(POINTS) * CAMPAIGNS);
    for curves in curves.chunk_by_mut(|a, b| a.parameter == b.parameter) {
        let mut values = values.to_vec();
        for point in 0..curves[0].points.len() {
            values[curves[0].parameter] = curves[0].points[point].0;
            let tallies = objective.tallies(&values, &campaigns)?;
            for Curve { goal, points, .. } in curves.iter_mut() {
                points[point].1 = tallies[*goal].estimate(&objective.infos[*goal]).unwrap_or(Estimate::UNKNOWN);
            }
        }
    }
    Ok(())
}
