//! The values that a sweep gives to one setting.

use serde::{Deserialize, Serialize};

use crate::source::Diagnostic;

/// A range whose ends are further apart than this factor is stepped through by equal factors.
const WIDE: f64 = 10.0;
/// Between whole numbers that are at least this far apart, the steps are whole too.
const WHOLE_SPAN: f64 = 4.0;
const EXAMPLES: &str = "for example `riot.months=12..60` or `law=mean,median`";

/// Something that `--set` can change, and the values to give it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Axis {
    /// As `--set` spells it.
    pub name: String,
    /// No two are the same.
    pub values: Vec<AxisValue>,
}

/// One value of an [`Axis`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum AxisValue {
    /// It is finite.
    Number(f64),
    /// `true` or `false`.
    Boolean(bool),
    /// Anything else, such as a date or an id.
    Text(String),
}

impl AxisValue {
    fn read(text: &str) -> Self {
        // 1836.10 is a date, and would not read back as it was written.
        let number = text.parse::<f64>().ok().filter(|it| it.is_finite() && (*it < 1000.0 || it.to_string() == text));
        number.map(Self::Number).or(text.parse().ok().map(Self::Boolean)).unwrap_or_else(|| Self::Text(text.into()))
    }

    /// Its number, if it is one.
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

impl std::fmt::Display for AxisValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Boolean(truth) => truth.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl Axis {
    /// How many values a range is given, unless a number is asked for, in a sweep of so many axes.
    pub fn usual_steps(axes: usize) -> u16 {
        if axes == 1 { 9 } else { 5 }
    }

    /// Reads `NAME=A,B,C`; or `NAME=LOW..HIGH`, which gives up to so many values, both ends among them.
    pub fn read(written: &str, steps: u16) -> Result<Self, Diagnostic> {
        let refuse = |problem: String| Diagnostic::error("setting", problem).help(EXAMPLES);
        let (name, text) = written
            .split_once('=')
            .filter(|(name, text)| !name.trim().is_empty() && !text.trim().is_empty())
            .ok_or_else(|| refuse(format!("`{written}` is neither NAME=LOW..HIGH nor NAME=A,B,C")))?;
        let all = match text.split_once("..").map(|(low, high)| [low, high].map(|it| it.trim().parse::<f64>())) {
            Some([Ok(low), Ok(high)]) if low < high && (high - low).is_finite() => spread(low, high, steps.max(2)),
            Some(_) => return Err(refuse(format!("`{}` is not two numbers with the lower first", text.trim()))),
            None => text.split(',').map(|it| AxisValue::read(it.trim())).collect(),
        };
        let mut values = Vec::new();
        all.into_iter().for_each(|value| values.extend((!values.contains(&value)).then_some(value)));
        Ok(Self { name: name.trim().into(), values })
    }

    /// Its values, if they are all numbers and in rising order.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        self.values.iter().map(AxisValue::number).collect::<Option<Vec<_>>>().filter(|it| it.is_sorted())
    }

    /// Whether its numbers are best drawn on a scale of doublings.
    pub fn is_logarithmic(&self) -> bool {
        self.numbers().is_some_and(|it| it.first().zip(it.last()).is_some_and(|(&low, &high)| is_wide(low, high)))
    }
}

fn is_wide(low: f64, high: f64) -> bool {
    low > 0.0 && high > WIDE * low
}

fn spread(low: f64, high: f64, steps: u16) -> Vec<AxisValue> {
    let exact = |step: f64| match step / f64::from(steps - 1) {
        way if is_wide(low, high) => low * libm::pow(high / low, way),
        way => low + (high - low) * way,
    };
    let is_whole = low.fract() == 0.0 && high.fract() == 0.0 && high - low >= WHOLE_SPAN;
    let rounded = |step: u16| {
        let (value, gap) = (exact(step.into()), exact(f64::from(step) + 1.0) - exact(step.into()));
        let decimals = if is_whole { 0.0 } else { (1.0 - libm::log10(gap).floor()).clamp(0.0, 300.0) };
        format!("{value:.*}", decimals as usize).parse().unwrap_or(value) + 0.0
    };
    [low].into_iter().chain((1..steps - 1).map(rounded)).chain([high]).map(AxisValue::Number).collect()
}

#[cfg(test)]
mod tests {
    use super::Axis;

    fn values(text: &str) -> String {
        Axis::read(text, 5).unwrap().values.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_range_has_its_ends_and_round_steps() {
        assert_eq!(values("x=12..60"), "12 24 36 48 60");
        assert_eq!(values("x = -1 .. 1"), "-1 -0.5 0 0.5 1");
        assert_eq!(values("x=1..6"), "1 2 4 5 6");
        assert_eq!(values("x=0.01..100"), "0.01 0.1 1 10 100");
        assert_eq!(values("end=1850.10, 1850.1,true,1,1"), "1850.10 1850.1 true 1");
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["x", "x=", "=1", "x=2..1", "x=a..b", "x=0..inf", "x=nan..1", "x=-1e308..1e308"] {
            assert!(Axis::read(text, 5).is_err(), "{text}");
        }
    }
}
