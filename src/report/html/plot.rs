//! A line chart, as data.

use serde::Serialize;

use crate::model::Measure;
use crate::report::goals::figure;
use crate::report::words::range;
use crate::study::Estimate;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plot {
    pub title: String,
    pub axis: String,
    /// Along the axis, in rising order, each with its name.
    pub places: Vec<(f64, String)>,
    pub scale: Scale,
    pub is_share: bool,
    pub wanted: Option<[f64; 2]>,
    pub marks: Vec<(f64, String)>,
    pub lines: Vec<PlottedLine>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    Linear,
    /// The places are fractional years.
    Dates,
    Logarithmic,
    /// The places are names, evenly spaced.
    Nominal,
}

#[derive(Serialize)]
pub struct PlottedLine {
    name: String,
    /// The value and the ends of its interval, and then both in words.
    figures: Vec<(f64, f64, f64, String, String)>,
}

impl PlottedLine {
    pub fn new(name: String, measure: Measure, estimates: impl IntoIterator<Item = Estimate>) -> Self {
        let worded = |Estimate { value, low, high }| {
            (value, low, high, figure(measure, value), range(low, high, |end| figure(measure, end)))
        };
        Self { name, figures: estimates.into_iter().map(worded).collect() }
    }
}

pub fn is_share(measure: Measure) -> bool {
    !matches!(measure, Measure::Mean | Measure::Median)
}
