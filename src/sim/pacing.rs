//! The numbers that an author tunes, and the tables that follow from them.

use super::clock::hazard;
use crate::bytecode::{Circuit, PLAIN_FACTORS, Program};
use crate::model::Model;

/// The most options whose odds are worked out in advance.
pub const FIXED_OPTIONS: usize = 4;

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

/// How fast the clocks of one circuit run.
#[derive(Debug)]
pub struct Tempo {
    /// The law's hazard for a mean time of one month.
    pub rate: f64,
    /// By clock: the mean time before factors.
    pub months: Vec<f64>,
    /// By plain clock: the hazard, by the bits of the factors that apply.
    pub hazards: Vec<[u64; 1 << PLAIN_FACTORS]>,
}

impl Tempo {
    fn new(program: &Program, circuit: &Circuit, by_event: &[f64]) -> Self {
        let rate = program.model.law.rate_for(circuit.kind);
        let months: Vec<f64> = circuit.clocks.iter().map(|clock| by_event[clock.event.index()]).collect();
        let hazards = circuit.clocks[..circuit.plain].iter().zip(&months).map(|(clock, &months)| {
            std::array::from_fn(|bits| {
                let applying = clock.factors().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
                hazard(rate, applying.fold(months, |months, (_, factor)| months * circuit.factors[factor].value))
            })
        });
        Self { rate, hazards: hazards.collect(), months }
    }
}

#[derive(Debug)]
pub struct Pacing {
    pub parameters: Parameters,
    /// By circuit.
    pub tempos: Vec<Tempo>,
    /// By event: the running totals of its first few weights. The last is zero unless they settle its every choice.
    pub odds: Vec<[f64; FIXED_OPTIONS]>,
}

impl Pacing {
    pub fn new(program: &Program, parameters: Parameters) -> Self {
        let odds = program.events.iter().zip(&parameters.weights).map(|(event, weights)| {
            let total = |count: usize| weights.iter().take(count).fold(0.0, |total, weight| total + weight);
            let is_settled = event.fixed_odds && event.pins.is_empty() && weights.len() <= FIXED_OPTIONS;
            std::array::from_fn(|option| if is_settled { total(option + 1) } else { 0.0 })
        });
        let tempo = |circuit: &Circuit| Tempo::new(program, circuit, &parameters.months);
        Self { tempos: program.circuits.iter().map(tempo).collect(), odds: odds.collect(), parameters }
    }
}
