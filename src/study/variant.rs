//! A scenario with some of its numbers turned.

use super::horizon;
use crate::model::{Expr, Goal, Model, Tunable, Type};
use crate::sim::Simulator;
use crate::source::Error;

/// The number that a simulator plays with, as its author would write it. `None` if there is no plain one.
pub fn value(simulator: &Simulator, tunable: Tunable) -> Option<f64> {
    let (model, parameters) = (simulator.model(), simulator.parameters());
    match tunable {
        Tunable::Mtth(event) => {
            let (mtth, months) = (model.event(event).mtth()?, parameters.months[event.index()]);
            let amount = if months == mtth.months() { mtth.amount } else { months / mtth.unit.to_months(1.0) };
            Some(amount / mtth.written_unit)
        }
        Tunable::Weight(event, option) => {
            let written = model.event(event).options[option as usize].weight.as_constant();
            written.map(|_| parameters.weights[event.index()][option as usize])
        }
        Tunable::Factor(event, option, factor) => {
            model.event(event).factors(option)[factor as usize].value.as_constant()
        }
        Tunable::Constant(constant) => {
            Some(&model.constants[constant]).filter(|it| it.of_type != Type::String).map(|it| it.value)
        }
    }
}

/// The what-if that gives a number this value.
pub fn setting(model: &Model, tunable: Tunable, value: f64) -> String {
    match tunable {
        Tunable::Constant(constant) if model.constants[constant].of_type == Type::Boolean => {
            format!("{}={}", tunable.name(model), value != 0.0)
        }
        _ => format!("{}={value}", tunable.name(model)),
    }
}

/// Mean times and plain weights cost nothing to turn. A factor is compiled again, and a constant read again.
pub fn turned(simulator: &Simulator, changes: &[(Tunable, f64)]) -> Result<Simulator, Error> {
    let base = simulator.model();
    let changes = || changes.iter().copied().filter(|&(tunable, to)| value(simulator, tunable) != Some(to));
    let constants = changes().filter(|change| matches!(change.0, Tunable::Constant(_)));
    let settings: Vec<String> = constants.map(|(constant, to)| setting(base, constant, to)).collect();
    let mut edited = if settings.is_empty() { None } else { Some(reloaded(base, &settings)?) };
    for (tunable, to) in changes() {
        let number = match tunable {
            Tunable::Factor(event, option, factor) => {
                let event = &mut edited.get_or_insert_with(|| base.clone()).events[event.index()];
                &mut event.factors_mut(option)[factor as usize].value
            }
            Tunable::Weight(event, option) if value(simulator, tunable).is_none() => {
                &mut edited.get_or_insert_with(|| base.clone()).events[event.index()].options[option as usize].weight
            }
            _ => continue,
        };
        *number = Expr::constant(to, number.span);
    }
    let compiled = edited.map_or_else(|| simulator.clone(), Simulator::new);
    let mut parameters = compiled.parameters().clone();
    for (tunable, to) in changes() {
        match (tunable, tunable.event().and_then(|event| base.event(event).mtth())) {
            (Tunable::Mtth(event), Some(mtth)) => {
                parameters.months[event.index()] = mtth.unit.to_months(to * mtth.written_unit)
            }
            (Tunable::Weight(event, option), _) => parameters.weights[event.index()][option as usize] = to,
            _ => {}
        }
    }
    Ok(compiled.with_parameters(parameters))
}

/// With the goals of `base`, which a study may have replaced. Those that the files have may read the constants too.
fn reloaded(base: &Model, settings: &[String]) -> Result<Model, Error> {
    let mut model = base.with_settings(settings)?;
    let goal = |goal: &Goal| match model.goals.iter().find(|it| it.name == goal.name) {
        Some(read) => Goal { expr: read.expr.clone(), given: read.given.clone(), ..goal.clone() },
        None => goal.clone(),
    };
    model.goals = base.goals.iter().map(goal).collect();
    Ok(Model { calendar: horizon::calendar(&model), ..model })
}

/// Whether a constant looks like a year of the campaign, which it makes no sense to halve or double.
pub fn is_a_year(value: f64, model: &Model) -> bool {
    value > 1000.0 && (model.calendar.start.years()..model.calendar.end().years() + 100.0).contains(&value)
}

/// Whether a constant is whole and has to stay so, as one that is a repetition limit does.
pub fn must_be_whole(model: &Model, constant: usize) -> bool {
    let value = model.constants[constant].value;
    let loads = |value: f64| model.with_settings(&[setting(model, Tunable::Constant(constant), value)]).is_ok();
    value.fract() == 0.0 && !loads(value + 0.5) && loads(value + 1.0)
}
