//! The numbers that an author tunes, and the tables that follow from them.

use super::clocks::hazard;
use crate::engine::program::{Network, Program, TABLED_FACTORS};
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

/// In place of a hazard that has to be worked out for each entity. No simple clock has one.
pub const UNTABLED: u64 = u64::MAX;

/// The hazards of one network's clocks.
#[derive(Debug)]
pub struct HazardTable {
    /// The law's hazard for a mean time of one month.
    pub rate: f64,
    /// By clock: the mean time before factors.
    pub months: Vec<f64>,
    /// By clock: where its hazards begin. It has one for each combination of its factors.
    pub starts: Vec<u32>,
    pub hazards: Vec<u64>,
}

impl HazardTable {
    fn new(program: &Program, network: &Network, by_event: &[f64]) -> Self {
        let rate = program.model.law.rate_for(network.kind);
        let months: Vec<f64> = network.clocks.iter().map(|clock| by_event[clock.event.index()]).collect();
        let (mut starts, mut hazards) = (Vec::new(), Vec::new());
        for (clock, &months) in (0..).zip(&months) {
            let factors = &network.factors[network.factors_of(clock)];
            let is_tabled = factors.len() <= TABLED_FACTORS;
            let all_bits = if is_tabled { (1 << factors.len()) - 1 } else { 0 };
            starts.push(hazards.len() as u32);
            hazards.extend((0..=all_bits).map(|bits| {
                let mut applying = (0..TABLED_FACTORS).zip(factors).filter(|(bit, _)| bits >> bit & 1 == 1);
                let months =
                    applying.try_fold(months, |months, (_, it)| it.dynamic.is_none().then_some(months * it.value));
                months.filter(|&months| is_tabled && months >= 0.0).map_or(UNTABLED, |months| hazard(rate, months))
            }));
        }
        Self { rate, months, starts, hazards }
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
