//! The numbers that tuning may change.

use super::rewrite::{literal, unbracketed};
use crate::model::{Constant, EventId, Model, Tunable, Unit};
use crate::sim::Parameters;
use crate::source::{Diagnostic, Span, count_of};

/// Steps for rounding a number of months, the roundest first. Finer ones, and those of other units, are decimal.
const ROUND_MONTHS: [f64; 7] = [1200.0, 120.0, 60.0, 12.0, 6.0, 3.0, 1.0];

/// An event's mean time, or the weight of one of its options.
#[derive(Clone, Debug)]
pub struct TunedParameter {
    pub event: EventId,
    pub option: Option<u32>,
    /// As the author wrote it, in the author's unit.
    pub written: f64,
    /// `None` for a weight.
    pub unit: Option<Unit>,
    /// Where the event has it.
    pub span: Span,
    /// The constant that the event names there, by its place in the model.
    pub constant: Option<usize>,
}

impl TunedParameter {
    /// Fails if there is no number to tune, or it is one that no factor can move.
    pub fn new(model: &Model, event: EventId, option: Option<u32>) -> Result<Self, Diagnostic> {
        let definition = model.event(event);
        let number = match option {
            None => definition.mtth().map(|mtth| (mtth.amount, Some(mtth.unit), mtth.span)),
            Some(option) => {
                let weight = &definition.options[option as usize].weight;
                weight.as_constant().map(|written| (written, None, weight.span))
            }
        };
        let refuse = |problem: &str| Diagnostic::error("goal", format!("`{}` {problem}", definition.id));
        let (written, unit, span) =
            number.ok_or_else(|| refuse(&format!("has no {} to tune", model.world.terms.mtth)).at(definition.span))?;
        if span.start == span.end {
            return Err(refuse("has no written number to tune").at(span).help("write one in, and tune that"));
        }
        if written <= 0.0 || written.is_infinite() {
            return Err(refuse(&format!("cannot be tuned from {written}"))
                .at(span)
                .help("start it at any ordinary number, such as 1"));
        }
        let name = unbracketed(span, &model.sources);
        let constant = model.constants.iter().position(|it| it.name == model.sources.text(name));
        constant.into_iter().try_for_each(|it| check_constant(&model.constants[it], name, model))?;
        Ok(Self { event, option, written, unit, span, constant })
    }

    pub fn tunable(&self) -> Tunable {
        self.option.map_or(Tunable::Mtth(self.event), |option| Tunable::Weight(self.event, option))
    }

    /// `event`, or `event.option`.
    pub fn name(&self, model: &Model) -> String {
        let id = &model.event(self.event).id;
        self.option.map_or(id.clone(), |option| format!("{id}.{}", option + 1))
    }

    pub fn set(&self, value: f64, parameters: &mut Parameters) {
        match (self.option, self.unit) {
            (Some(option), _) => parameters.weights[self.event.index()][option as usize] = value,
            (None, unit) => parameters.months[self.event.index()] = unit.map_or(value, |unit| unit.to_months(value)),
        }
    }

    /// Numbers near `value`, from the roundest to one with four figures.
    pub fn roundings(&self, value: f64) -> Vec<f64> {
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
                if candidate > 0.0 && !near.contains(&candidate) {
                    near.push(candidate);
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
        let help = "write a number here, or a constant of its own, and tune that";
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
