//! The numbers that tuning may change.

use super::rewrite::{literal, unbracketed};
use crate::model::{Constant, Model, Tunable, Type, Unit};
use crate::sim::Simulator;
use crate::source::{Diagnostic, Span, count_of};
use crate::study::variant;

/// Steps for rounding a number of months, the roundest first. Finer ones, and those of other units, are decimal.
const ROUND_MONTHS: [f64; 7] = [1200.0, 120.0, 60.0, 12.0, 6.0, 3.0, 1.0];

/// A constant that is a year moves by so many years where another number would move by a factor of e.
const YEARS_A_STEP: f64 = 10.0;

/// A number that may change.
#[derive(Clone, Debug)]
pub struct TunedParameter {
    pub tunable: Tunable,
    /// As the author wrote it, in the author's unit.
    pub written: f64,
    /// Where the search starts: the same, but for a weight of 0, which no factor could move.
    origin: f64,
    /// That of a mean time.
    pub unit: Option<Unit>,
    /// Where the event has it, or else the constant.
    pub span: Span,
    /// The constant that it is, or that the event names there, by its place in the model.
    pub constant: Option<usize>,
    is_a_year: bool,
    is_whole: bool,
}

impl TunedParameter {
    /// Fails if there is no number to tune, or it is one that no factor can move.
    pub fn new(simulator: &Simulator, tunable: Tunable) -> Result<Self, Diagnostic> {
        let model = simulator.model();
        let (span, unit) = match tunable {
            Tunable::Mtth(event) => {
                let event = model.event(event);
                let problem = || format!("`{}` has no {} to tune", event.id, model.world.terms.mtth);
                let mtth = event.mtth().ok_or_else(|| Diagnostic::error("goal", problem()).at(event.definition))?;
                (mtth.span, Some(mtth.written_in()))
            }
            Tunable::Weight(event, option) => (model.event(event).options[option as usize].weight.span, None),
            Tunable::Factor(event, option, factor) => {
                (model.event(event).factors(option)[factor as usize].value.span, None)
            }
            Tunable::Constant(constant) => (model.constants[constant].span, None),
        };
        let own = if let Tunable::Constant(constant) = tunable { Some(constant) } else { None };
        let refuse = |problem: &str, help: &str| {
            Diagnostic::error("goal", format!("`{}` {problem}", tunable.name(model))).at(span).help(help)
        };
        let written = variant::value(simulator, tunable)
            .filter(|_| own.is_none_or(|constant| model.constants[constant].of_type == Type::Number))
            .ok_or_else(|| {
                refuse("is not a plain number, so it cannot be tuned", "`portent sweep` can give it values")
            })?;
        if span.start == span.end && unit.is_some() {
            return Err(refuse("has no written number to tune", "write one in, and tune that"));
        }
        let origin = match tunable {
            Tunable::Weight(event, _) if written == 0.0 => simulator.parameters().weights[event.index()]
                .iter()
                .copied()
                .filter(|it| it.is_finite())
                .fold(1.0, f64::max),
            _ => written,
        };
        if origin == 0.0 || !origin.is_finite() {
            return Err(refuse(
                &format!("cannot be tuned from {written}"),
                "start it at any ordinary number, such as 1",
            ));
        }
        let name = unbracketed(span, &model.sources);
        let named = model.constants.iter().position(|it| own.is_none() && it.name == model.sources.text(name));
        named.into_iter().try_for_each(|it| check_constant(&model.constants[it], name, model))?;
        let is_a_year = own.is_some() && variant::is_a_year(written, model);
        let is_whole = own.is_some_and(|constant| variant::must_be_whole(model, constant));
        Ok(Self { tunable, written, origin, unit, span, constant: own.or(named), is_a_year, is_whole })
    }

    /// As a goal names it: `event`, `event.option`, `event.factor1` or a constant.
    pub fn name(&self, model: &Model) -> String {
        let name = self.tunable.name(model);
        match (self.tunable, name.rsplit_once('.')) {
            (Tunable::Mtth(_) | Tunable::Weight(..), Some((owner, _))) => owner.into(),
            _ => name,
        }
    }

    /// `months`, `days`, `years`, `weight`, `factor` or `constant`.
    pub fn unit_name(&self) -> &'static str {
        match self.tunable {
            Tunable::Mtth(_) | Tunable::Weight(..) => self.unit.map_or("weight", Unit::name),
            Tunable::Factor(..) => "factor",
            Tunable::Constant(_) => "constant",
        }
    }

    /// Its value so far from where the search starts, which for all but a year is the logarithm of a factor.
    pub fn shifted(&self, shift: f64) -> f64 {
        let value = if self.is_a_year { self.origin + YEARS_A_STEP * shift } else { self.origin * libm::exp(shift) };
        if self.is_whole { value.abs().round().max(1.0).copysign(value) } else { value }
    }

    /// The inverse of [`shifted`](Self::shifted).
    pub fn shift_to(&self, value: f64) -> f64 {
        if self.is_a_year { (value - self.origin) / YEARS_A_STEP } else { libm::log(value / self.origin) }
    }

    /// Numbers near `value`, from the roundest to one with four figures.
    pub fn roundings(&self, value: f64) -> Vec<f64> {
        if self.is_a_year || self.is_whole {
            let fraction = (!self.is_whole).then(|| tidy((value * 10.0).round() / 10.0));
            return [value.round()].into_iter().chain(fraction).collect();
        }
        let (sign, value) = (value.signum(), value.abs());
        let months = ROUND_MONTHS.into_iter().filter(|_| self.unit == Some(Unit::Months));
        let top = libm::floor(libm::log10(value)) as i32;
        let decimal =
            (top - 3..=top).rev().flat_map(|power| [5.0, 1.0].map(|digit| digit * libm::exp10(f64::from(power))));
        let steps = months.chain(decimal.filter(|&step| self.unit != Some(Unit::Months) || step < 1.0));
        let mut near = Vec::new();
        for step in steps.filter(|&step| step <= 2.0 * value) {
            let mut either = [(value / step).floor(), (value / step).ceil()].map(|count| tidy(count * step));
            either.sort_by(|a, b| (a - value).abs().total_cmp(&(b - value).abs()));
            for candidate in either {
                if candidate > 0.0 && !near.contains(&(sign * candidate)) {
                    near.push(sign * candidate);
                }
            }
        }
        near
    }
}

/// To tune a constant is to move the one number that stands for it, which must then move nothing else.
fn check_constant(constant: &Constant, used_at: Span, model: &Model) -> Result<(), Diagnostic> {
    let Constant { name, span, uses, .. } = constant;
    let refuse =
        |problem: String| Diagnostic::error("goal", format!("`{name}` cannot be tuned, as {problem}")).at(used_at);
    let others: Vec<Span> = uses.iter().copied().filter(|&other| !used_at.holds(other)).collect();
    if let Some(&other) = others.first() {
        let help = format!("to move them all, tune `{name}` itself; or write a number here, or a constant of its own");
        let problem = format!("it is used in {}, which it would change too", count_of(others.len(), "other place"));
        return Err(refuse(problem).related(other, "it is also used here").help(help));
    }
    if literal(*span, &model.sources).is_none() {
        let help = format!("give it a plain number, as in `const {name} = {}`", constant.value);
        return Err(refuse("it is not a plain number".into()).related(*span, "this is its value").help(help));
    }
    Ok(())
}

/// Without the noise in the last bits, so that it prints short and reads back the same.
fn tidy(value: f64) -> f64 {
    format!("{value:.9e}").parse().unwrap_or(value)
}
