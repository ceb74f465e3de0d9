//! Plays campaigns for a record of each: its answers, how its clocks ran, and the odds that its choices had.

use std::ops::Range;

use super::batch::Sample;
use super::goals::{GoalTally, GoalWatch};
use crate::model::{Binary, EventId, EventOption, Expr, ExprKind, Model, Symbol};
use crate::sim::{Cause, Ending, Firing, HAZARD_UNIT, Lapse, Observer, Simulator, View};
use crate::source::Error;

/// The weight of an option whose `when` fails.
const NOT_ON_OFFER: f64 = -1.0;

/// What to look at besides the goals.
#[derive(Default)]
pub struct Plan {
    /// Those whose clocks are also counted by themselves.
    pub nations: Vec<Symbol>,
    /// By event, if its choices are recorded: for each option, the probe that its weight is multiplied by, if it varies.
    options: Vec<Option<Vec<Option<usize>>>>,
    /// Probes that are asked at every such choice.
    conditions: Vec<usize>,
}

impl Plan {
    pub fn of_nations(nations: Vec<Symbol>) -> Self {
        Self { nations, ..Self::default() }
    }

    /// Records an event's choices too. The model gains the probes for that.
    pub fn add_choices(&mut self, event: EventId, model: &mut Model) {
        self.options.resize(model.events.len(), None);
        let multipliers = model.events[event.index()].options.iter().map(multiplier);
        let probes = multipliers.map(|multiplier| {
            model.probes.push(multiplier?);
            Some(model.probes.len() - 1)
        });
        self.options[event.index()] = Some(probes.collect());
    }

    /// Records at each choice whether a condition held.
    pub fn add_condition(&mut self, condition: Expr, model: &mut Model) {
        self.conditions.push(model.probes.len());
        model.probes.push(condition);
    }
}

/// All of an option's weight but a plain number, which is a parameter; or [`NOT_ON_OFFER`]. `None` if that is always 1.
fn multiplier(option: &EventOption) -> Option<Expr> {
    let span = option.weight.span;
    let either = |when: &Expr, value: Expr, otherwise: f64| {
        Expr::new(ExprKind::If(Box::new([when.clone(), value, Expr::constant(otherwise, span)])), span)
    };
    let own = Some(option.weight.clone()).filter(|weight| weight.as_constant().is_none());
    let factors = option.factors.iter().map(|factor| either(&factor.when, factor.value.clone(), 1.0));
    let product = own.into_iter().chain(factors).reduce(|a, b| Expr::binary(Binary::Multiply, a, b, span));
    match option.when.as_constant() {
        Some(1.0) => product,
        _ => Some(either(&option.when, product.unwrap_or(Expr::constant(1.0, span)), NOT_ON_OFFER)),
    }
}

/// A choice that was made.
pub struct Choice {
    pub event: EventId,
    pub entity: Symbol,
    pub option: Option<u32>,
    /// Its options' multipliers and then its conditions, in the recorder's numbers.
    numbers: Range<usize>,
}

/// Turns the weights of a choice into each option's chance. One that is negative is not on offer.
pub fn to_chances(weights: &mut [f64], takes_highest_roll: bool) {
    let first_on_offer = weights.iter().position(|weight| weight.is_sign_positive());
    weights.iter_mut().for_each(|weight| *weight = weight.max(0.0));
    let total: f64 = weights.iter().sum();
    if takes_highest_roll {
        // Between one weight and the next, all those that can roll so high are as likely to win.
        let mut order: Vec<usize> = (0..weights.len()).filter(|&option| weights[option] > 0.0).collect();
        order.sort_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        let (mut chance, mut all_below) = (0.0, 0.0);
        for (rank, &option) in order.iter().enumerate() {
            let within: f64 = order[rank..].iter().map(|&other| weights[option] / weights[other]).product();
            chance += (within - all_below) / (order.len() - rank) as f64;
            (weights[option], all_below) = (chance, within);
        }
    } else if total > 0.0 && total.is_finite() {
        weights.iter_mut().for_each(|weight| *weight /= total);
    } else {
        let taken = weights.iter().position(|weight| weight.is_infinite()).or(first_on_offer);
        weights.iter_mut().enumerate().for_each(|(option, weight)| *weight = f64::from(Some(option) == taken));
    }
}

pub struct Recorder<'p> {
    plan: &'p Plan,
    goals: GoalWatch<'p>,
    /// By event: how often its clocks came up for each of the plan's nations, and then for everyone.
    expiries: Vec<u32>,
    /// By event: when it first happened, in years.
    first_dates: Vec<f64>,
    pub choices: Vec<Choice>,
    numbers: Vec<f64>,
}

impl Recorder<'_> {
    /// By goal: its value, unless its `given` failed.
    pub fn answers(&self) -> &[Option<f64>] {
        &self.goals.answers
    }

    /// How often an event came up by its clock, lapses included: for one of the plan's nations, by its place, or for all.
    pub fn expiries(&self, event: EventId, nation: Option<usize>) -> u32 {
        let nations = self.plan.nations.len();
        self.expiries[event.index() * (nations + 1) + nation.unwrap_or(nations)]
    }

    /// Infinite if it never happened.
    pub fn first_date(&self, event: EventId) -> f64 {
        self.first_dates[event.index()]
    }

    /// The hazard that an event's clocks spent, less the times that they came up. It averages 0, and its covariance with
    /// an answer is the slope of that in the logarithm of the mean time.
    pub fn score(&self, event: EventId, nation: Option<usize>, ending: &Ending) -> f64 {
        let spent = ending.hazard_spent(event, nation.map(|nation| self.plan.nations[nation]));
        spent as f64 * HAZARD_UNIT - f64::from(self.expiries(event, nation))
    }

    /// For [`to_chances`], had the options these plain numbers; and then the values of the plan's conditions.
    pub fn weights(&self, choice: &Choice, plain: &[f64]) -> (Vec<f64>, &[f64]) {
        let (multipliers, conditions) = self.numbers[choice.numbers.clone()].split_at(plain.len());
        let weight = |(&by, plain): (&f64, &f64)| if by < 0.0 { NOT_ON_OFFER } else { (plain * by).abs() };
        (multipliers.iter().zip(plain).map(weight).collect(), conditions)
    }

    fn note(&mut self, cause: Cause, entity: Symbol, event: EventId) {
        if cause == Cause::Mtth {
            let nations = &self.plan.nations;
            let own = nations.iter().position(|&nation| nation == entity);
            for slot in own.into_iter().chain([nations.len()]) {
                self.expiries[event.index() * (nations.len() + 1) + slot] += 1;
            }
        }
    }

    #[inline(never)]
    fn add_choice(&mut self, firing: &Firing, probes: &[Option<usize>], from: Symbol, view: &mut View) {
        let (frame, first) = (view.frame(firing.entity, from), self.numbers.len());
        let mut ask = |probe: usize| {
            let mut value = [0.0];
            view.probe(probe, &[frame], &mut value);
            value[0]
        };
        self.numbers.extend(probes.iter().map(|probe| probe.map_or(1.0, &mut ask)));
        self.numbers.extend(self.plan.conditions.iter().map(|&probe| ask(probe)));
        let numbers = first..self.numbers.len();
        self.choices.push(Choice { event: firing.event, entity: firing.entity, option: None, numbers });
    }
}

impl Observer for Recorder<'_> {
    fn watches_months(&self) -> bool {
        self.goals.watches_months()
    }

    fn lapsed(&mut self, lapse: &Lapse, _: &mut View) {
        self.note(lapse.cause, lapse.entity, lapse.event);
    }

    fn fired(&mut self, firing: &Firing) {
        self.note(firing.cause, firing.entity, firing.event);
        let first = &mut self.first_dates[firing.event.index()];
        if first.is_infinite() {
            *first = firing.date.years();
        }
    }

    fn choosing(&mut self, firing: &Firing, from: Symbol, view: &mut View) {
        let plan = self.plan;
        if let Some(Some(probes)) = plan.options.get(firing.event.index()) {
            self.add_choice(firing, probes, from, view);
        }
    }

    fn chose(&mut self, firing: &Firing, option: u32, _: bool) {
        if let Some(choice) = self.choices.last_mut().filter(|choice| choice.event == firing.event) {
            choice.option = Some(option);
        }
    }

    fn month_ended(&mut self, view: &mut View) {
        self.goals.month_ended(view);
    }
}

/// Returns the goals' sums, and a record of each campaign in the order of their numbers.
pub fn play<R: Send>(
    simulator: &Simulator,
    sample: &Sample,
    plan: &Plan,
    record: impl Fn(&Recorder, &Ending) -> R + Sync,
) -> Result<(Vec<GoalTally>, Vec<R>), Error> {
    let (model, mut records) = (simulator.model(), Vec::new());
    let mut tallies = vec![GoalTally::default(); model.goals.len()];
    let recorder = || Recorder {
        plan,
        goals: GoalWatch::new(model),
        expiries: vec![0; model.events.len() * (plan.nations.len() + 1)],
        first_dates: vec![f64::INFINITY; model.events.len()],
        choices: Vec::new(),
        numbers: Vec::new(),
    };
    let workers = sample.watch(
        simulator,
        || (tallies.clone(), Vec::new()),
        recorder,
        |(tallies, records), recorder, ending| {
            recorder.goals.empty_into(tallies, ending);
            records.push((ending.number, record(recorder, ending)));
            recorder.expiries.fill(0);
            recorder.first_dates.fill(f64::INFINITY);
            recorder.choices.clear();
            recorder.numbers.clear();
        },
    );
    for ((more, own), _) in workers.map_err(|error| model.error(error.diagnostic))? {
        GoalTally::merge_all(&mut tallies, &more);
        records.extend(own);
    }
    records.sort_by_key(|record| record.0);
    Ok((tallies, records.into_iter().map(|record| record.1).collect()))
}

#[cfg(test)]
mod tests {
    use super::to_chances;

    fn chances<const N: usize>(mut weights: [f64; N], takes_highest_roll: bool) -> [f64; N] {
        to_chances(&mut weights, takes_highest_roll);
        weights.map(|chance| (chance * 1e4).round() / 1e4)
    }

    #[test]
    fn chances_follow_each_rule_of_choosing() {
        assert_eq!(chances([1.0, -1.0, 3.0], false), [0.25, 0.0, 0.75]);
        assert_eq!(chances([-1.0, 0.0, 0.0], false), [0.0, 1.0, 0.0]);
        assert_eq!(chances([2.0, 0.0, 1.0], true), [0.75, 0.0, 0.25]);
        // 1/18, 11/36 and 23/36.
        assert_eq!(chances([1.0, 2.0, 3.0], true), [0.0556, 0.3056, 0.6389]);
    }
}
