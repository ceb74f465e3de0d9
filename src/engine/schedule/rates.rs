//! The numbers that an author tunes, and the tables that follow from them.

use super::clocks::hazard;
use crate::engine::program::{Network, Program};
use crate::model::{Model, Unit};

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
    /// Those that the scripts give.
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

/// The hazards of one network's clocks.
#[derive(Debug)]
pub struct HazardTable {
    /// The hazard of one roll, for a mean time of one month.
    pub rate: f64,
    /// By clock: the mean time before factors.
    pub months: Vec<f64>,
    /// By clock: where its hazards begin. A simple one has one for each combination of its factors.
    pub starts: Vec<u32>,
    pub hazards: Vec<u64>,
}

impl HazardTable {
    fn new(program: &Program, network: &Network, by_event: &[f64]) -> Self {
        let months = network.clocks.iter().map(|clock| by_event[clock.event.index()]).collect();
        let interval =
            if network.is_daily { Unit::Days.to_months(program.model.days_between_rolls.into()) } else { 1.0 };
        let (rate, starts) = (program.model.law.rate_for(network.kind) * interval, vec![0; network.clocks.len()]);
        let mut table = Self { rate, months, starts, hazards: Vec::new() };
        for clock in 0..network.simple as u32 {
            let factors = &network.factors[network.factors_of(clock)];
            table.starts[clock as usize] = table.hazards.len() as u32;
            for bits in 0..1 << factors.len() {
                let applying = factors.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
                table.hazards.push(hazard(rate, table.mean_time(clock, applying.map(|(_, factor)| factor.value))));
            }
        }
        table
    }

    /// A clock's mean time in months. Rounding depends on the order, which must be that of its factors.
    #[inline(always)]
    pub fn mean_time(&self, clock: u32, multipliers: impl Iterator<Item = f64>) -> f64 {
        multipliers.fold(self.months[clock as usize], |months, multiplier| months * multiplier)
    }
}

#[derive(Debug)]
pub struct Rates {
    pub parameters: Parameters,
    /// By network.
    pub hazard_tables: Vec<HazardTable>,
    /// By event: the running totals of its first few weights. The last is zero unless they settle its every choice.
    pub odds: Vec<[f64; FIXED_OPTIONS]>,
}

impl Rates {
    pub fn new(program: &Program, parameters: Parameters) -> Self {
        let odds = program.events.iter().zip(&parameters.weights).map(|(event, weights)| {
            let total = |count: usize| weights.iter().take(count).fold(0.0, |total, weight| total + weight);
            let is_settled = event.fixed_odds && event.pins.is_empty() && weights.len() <= FIXED_OPTIONS;
            std::array::from_fn(|option| if is_settled { total(option + 1) } else { 0.0 })
        });
        let hazard_table = |network: &Network| HazardTable::new(program, network, &parameters.months);
        Self { hazard_tables: program.networks.iter().map(hazard_table).collect(), odds: odds.collect(), parameters }
    }
}
