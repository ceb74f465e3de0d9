//! The numbers that an author tunes, and the tables that follow from them.

use super::clock::hazard;
use super::logic::judge;
use super::plan::{Plan, Residue};
use crate::bytecode::{Code, Evaluator, FactorCode, Frame, Program};
use crate::model::Model;

/// Mean times and option weights. A run can change them without compiling again.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameters {
    /// By event: its mean time in months, before factors. It must not be negative.
    pub months: Vec<f64>,
    /// By event and option: the weight, where the script gives a plain number. It must not be negative.
    pub weights: Vec<Vec<f64>>,
}

impl Parameters {
    pub fn written_in(model: &Model) -> Self {
        let events = model.events.iter();
        Self {
            months: events.clone().map(|event| event.mtth().map_or(0.0, |mtth| mtth.months())).collect(),
            weights: events
                .map(|event| event.options.iter().map(|option| option.weight.as_constant().unwrap_or(1.0)).collect())
                .collect(),
        }
    }
}

/// A table entry from here up is not a hazard: it is this plus the number of a [`Recipe`].
pub const RECIPE: u64 = 1 << 63;

/// How to finish working out a hazard that the bits alone do not settle.
#[derive(Debug)]
pub struct Recipe {
    pub check: Option<Code>,
    /// The mean time, with the leading factors that are already known.
    pub months: f64,
    pub factors: Vec<FactorCode>,
    /// The result can change unseen, so it is worked out every month.
    pub poll: bool,
}

impl Recipe {
    /// The mean time, unless the check fails.
    #[inline(always)]
    pub fn follow<const TRACED: bool>(&self, mut evaluator: Evaluator<TRACED>, frame: &Frame) -> Option<f64> {
        let passes = self.check.is_none_or(|check| evaluator.holds(check, frame));
        passes.then(|| evaluator.product(self.months, &self.factors, frame))
    }
}

#[derive(Debug, Default)]
pub struct Hazards {
    /// By event, and by combination of its factors' atoms.
    pub table: Vec<u64>,
    pub recipes: Vec<Recipe>,
}

#[derive(Debug)]
pub struct Pacing {
    pub parameters: Parameters,
    /// By plan.
    pub hazards: Vec<Hazards>,
    /// By event: the running totals of its first few weights. The last is zero unless they settle its every choice.
    pub odds: Vec<[f64; 4]>,
}

impl Pacing {
    pub fn new(program: &Program, plans: &[Plan], parameters: Parameters) -> Self {
        let hazards = plans.iter().map(|plan| {
            let mut hazards = Hazards::default();
            for residue in &plan.residues {
                for combination in 0..1 << residue.factor_atoms.len() {
                    let months = parameters.months[residue.event.index()];
                    hazards.add(program.model.law.rate_for(plan.kind), recipe(program, residue, months, combination));
                }
            }
            hazards
        });
        let odds = program.events.iter().zip(&parameters.weights).map(|(event, weights)| {
            let total = |count: usize| weights.iter().take(count).fold(0.0, |total, weight| total + weight);
            let is_settled = event.fixed_odds && event.pins.is_empty() && weights.len() <= 4;
            if is_settled { [1, 2, 3, 4].map(total) } else { [0.0; 4] }
        });
        Self { hazards: hazards.collect(), odds: odds.collect(), parameters }
    }
}

impl Hazards {
    fn add(&mut self, rate: f64, recipe: Recipe) {
        if recipe.check.is_none() && recipe.factors.is_empty() && recipe.months >= 0.0 {
            self.table.push(hazard(rate, recipe.months));
        } else {
            self.table.push(RECIPE + self.recipes.len() as u64);
            self.recipes.push(recipe);
        }
    }
}

fn recipe(program: &Program, residue: &Residue, months: f64, combination: usize) -> Recipe {
    let trigger = program.triggers[residue.event.index()].as_ref().expect("only events with a trigger are planned");
    let check = residue.check.then_some(trigger.condition_code);
    let mut recipe = Recipe { check, months, factors: Vec::new(), poll: residue.poll_check };
    let factors = trigger.factors.iter().zip(&trigger.factor_codes).zip(&residue.poll_factors);
    for (((when, value), &code), &(poll_when, poll_value)) in factors {
        match (judge(when, &residue.factor_atoms, combination), value.as_constant()) {
            (Some(false), _) => {}
            (Some(true), Some(value)) if recipe.factors.is_empty() => recipe.months *= value,
            (known, _) => {
                recipe.factors.push(FactorCode { when: code.when.filter(|_| known.is_none()), ..code });
                recipe.poll |= poll_when || poll_value;
            }
        }
    }
    recipe
}
