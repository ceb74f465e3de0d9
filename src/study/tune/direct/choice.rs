//! Goals as the weights of one event's options move them.

use std::collections::BTreeSet;

use super::super::Technique;
use super::super::objective::Objective;
use super::Method;
use super::records::Records;
use crate::model::{Choice, EventId, Expr, ExprKind, History, Measure, Model, Symbol, Tunable};
use crate::sim::Simulator;
use crate::source::Error;
use crate::study::record::{self, Plan, Recorder, to_chances};
use crate::study::stats::Bounded;
use crate::study::{Estimate, Sample};

/// The options of the one event that every tuned number belongs to.
struct Options<'a> {
    objective: &'a Objective<'a>,
    event: EventId,
    /// By parameter: the option whose weight it multiplies.
    moved: Vec<usize>,
    /// By option: its plain number, or 1 if that is tuned.
    plain: Vec<f64>,
    takes_highest_roll: bool,
}

/// A choice as it stood.
#[derive(PartialEq)]
struct Offer {
    /// With every tuned number at 1.
    weights: Vec<f64>,
    /// By parameter: whether it counted, which a factor may not.
    applying: Vec<bool>,
}

impl<'a> Options<'a> {
    fn new(objective: &'a Objective<'a>) -> Option<Self> {
        let (model, tunables) = (objective.simulator.model(), || objective.parameters.iter().map(|it| it.tunable));
        let event = tunables().next()?.event()?;
        let moved = tunables().map(|it| Some(it.option().filter(|_| it.event() == Some(event))? as usize));
        let is_pinned = model.choices.iter().any(|choice| choice.event == event);
        let (moved, takes_highest_roll) = (moved.collect::<Option<_>>()?, model.event(event).takes_highest_roll);
        let mut plain = objective.simulator.parameters().weights[event.index()].clone();
        for tunable in tunables() {
            if let Tunable::Weight(_, option) = tunable {
                plain[option as usize] = 1.0;
            }
        }
        (!is_pinned).then_some(Self { objective, event, moved, plain, takes_highest_roll })
    }

    /// A simulator that records the event's choices.
    fn probed(&self, mut model: Model) -> (Simulator, Plan) {
        let mut plan = Plan::default();
        plan.add_choices(self.event, &mut model);
        for parameter in self.objective.parameters {
            let when = match parameter.tunable {
                Tunable::Factor(event, option, factor) => {
                    model.event(event).factors(option)[factor as usize].when.clone()
                }
                _ => Expr::constant(1.0, parameter.span),
            };
            plan.add_condition(when, &mut model);
        }
        (Simulator::new(model), plan)
    }

    /// The choices of a campaign that was played with these values: of one entity, or of all.
    fn offers(&self, recorder: &Recorder, values: &[f64], entity: Option<Symbol>) -> Vec<Offer> {
        let offer = |choice| {
            let (weights, conditions) = recorder.weights(choice, &self.plain);
            let offer = Offer { weights, applying: conditions.iter().map(|&it| it != 0.0).collect() };
            let undone = self.objective.parameters.iter().zip(values).map(|(parameter, value)| {
                if matches!(parameter.tunable, Tunable::Factor(..)) { 1.0 / value } else { 1.0 }
            });
            Offer { weights: self.scaled(&offer, undone), ..offer }
        };
        recorder.choices.iter().filter(|it| entity.is_none_or(|entity| entity == it.entity)).map(offer).collect()
    }

    fn scaled(&self, offer: &Offer, factors: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut weights = offer.weights.clone();
        for ((&option, factor), _) in self.moved.iter().zip(factors).zip(&offer.applying).filter(|it| *it.1) {
            weights[option] *= factor;
        }
        weights
    }

    fn chances(&self, offer: &Offer, values: &[f64]) -> Vec<f64> {
        let mut weights = self.scaled(offer, values.iter().copied());
        to_chances(&mut weights, self.takes_highest_roll);
        weights
    }
}

/// The share of an event's firings that take an option. Each firing gives the chance that it had of doing so.
pub struct Picks<'a> {
    options: Options<'a>,
    option: usize,
    nation: Option<Symbol>,
    /// Unless a factor is tuned, for which the probes have to be compiled again.
    probed: Option<(Simulator, Plan)>,
    /// The offer, if it is always the same. The share is then known with no campaign at all.
    fixed: Option<Offer>,
}

#[derive(PartialEq)]
pub struct Firings {
    offers: Vec<Offer>,
    /// An earlier choice of the same event may have had a part in one of these.
    has_repeats: bool,
}

impl<'a> Picks<'a> {
    pub fn new(objective: &'a Objective<'a>) -> Option<Self> {
        let (options, [goal]) = (Options::new(objective)?, &objective.simulator.model().goals[..]) else { return None };
        let (ExprKind::History(History::Chose(option), _) | ExprKind::WorldHistory(History::Chose(option), _)) =
            goal.expr.kind
        else {
            return None;
        };
        // Only a wish for an option has one.
        goal.given.as_ref()?;
        let model = objective.simulator.model();
        let (own, has_factors) = (
            &model.event(options.event).options,
            objective.parameters.iter().any(|it| matches!(it.tunable, Tunable::Factor(..))),
        );
        let is_fixed = (own.iter())
            .all(|it| it.weight.as_constant().is_some() && it.factors.is_empty() && it.when.as_constant() == Some(1.0));
        let fixed = is_fixed
            .then(|| Offer { weights: options.plain.clone(), applying: vec![true; objective.parameters.len()] });
        let probed = (!has_factors).then(|| options.probed(model.clone()));
        Some(Self { options, option: option as usize, nation: goal.nation, probed, fixed })
    }
}

impl Method for Picks<'_> {
    type Record = Firings;
    const TECHNIQUE: Technique = Technique::Linear;

    fn play(&self, values: &[f64], sample: &Sample) -> Result<Option<Vec<Firings>>, Error> {
        let objective = self.options.objective;
        let turned = objective.with_values(values)?;
        let (probed, plan) = match &self.probed {
            Some(probed) => probed,
            None => &self.options.probed(turned.model().clone()),
        };
        let played =
            record::play(&probed.with_parameters(turned.parameters().clone()), sample, plan, |recorder, _| Firings {
                offers: self.options.offers(recorder, values, self.nation),
                has_repeats: recorder.choices.len() > 1,
            });
        Ok(Some(played?.1))
    }

    fn share(&self, records: &Records<Firings>, values: &[f64], _: usize, _: f64) -> Bounded {
        let share = records.share(|Firings { offers, .. }| {
            [offers.iter().map(|offer| self.options.chances(offer, values)[self.option]).sum(), offers.len() as f64]
        });
        self.fixed.as_ref().map_or(share, |offer| Bounded {
            mean: self.options.chances(offer, values)[self.option],
            variance: 0.0,
            trials: f64::INFINITY,
            counted: records.count() as u64,
        })
    }

    fn is_portable(&self, records: &Records<Firings>) -> bool {
        self.fixed.is_some() || !records.distinct().any(|it| it.has_repeats)
    }

    fn event_chance(&self, records: &Records<Firings>, _: &[f64]) -> Estimate {
        records.chance(|it| !it.offers.is_empty())
    }

    fn reached(&self, records: &Records<Firings>) -> f64 {
        self.event_chance(records, &[]).value
    }
}

/// Any chance is linear in the shares of a choice that is made once. So each campaign is played with each option pinned.
pub struct Branches<'a> {
    options: Options<'a>,
    /// By option.
    pinned: Vec<(Simulator, Plan)>,
}

#[derive(PartialEq)]
pub struct Endings {
    offer: Option<Offer>,
    /// By option, and by goal.
    answers: Vec<Vec<Option<f64>>>,
}

/// With more options than this, the search costs less.
const MOST_BRANCHES: usize = 8;

impl<'a> Branches<'a> {
    pub fn new(objective: &'a Objective<'a>) -> Option<Self> {
        let (options, model) = (Options::new(objective)?, objective.simulator.model());
        let count = model.event(options.event).options.len();
        let are_shares = model.goals.iter().all(|goal| matches!(goal.measure, Measure::Chance | Measure::Shares));
        if !are_shares || count > MOST_BRANCHES || options.takes_highest_roll {
            return None;
        }
        let pinned = (0..count as u32).map(|option| {
            let mut model = model.clone();
            model.choices.push(Choice { event: options.event, option, nation: None });
            options.probed(model)
        });
        Some(Self { pinned: pinned.collect(), options })
    }
}

impl Method for Branches<'_> {
    type Record = Endings;
    const TECHNIQUE: Technique = Technique::Linear;

    fn play(&self, _: &[f64], sample: &Sample) -> Result<Option<Vec<Endings>>, Error> {
        let (written, mut all) = (self.options.objective.written(), Vec::<Endings>::new());
        for (option, (simulator, plan)) in self.pinned.iter().enumerate() {
            let (_, records) = record::play(simulator, sample, plan, |recorder, _| {
                (self.options.offers(recorder, &written, None), recorder.answers().to_vec())
            })?;
            if records.iter().any(|(offers, _)| offers.len() > 1) {
                return Ok(None);
            }
            // A batch that is cancelled is short.
            all.truncate(records.len());
            for (campaign, (mut offers, answers)) in records.into_iter().enumerate() {
                match all.get_mut(campaign) {
                    Some(endings) => endings.answers.push(answers),
                    None => all.extend((option == 0).then(|| Endings { offer: offers.pop(), answers: vec![answers] })),
                }
            }
        }
        Ok(Some(all))
    }

    fn share(&self, records: &Records<Endings>, values: &[f64], goal: usize, answer: f64) -> Bounded {
        records.share(|Endings { offer, answers }| {
            // With nothing on offer, every pin gives the same campaign.
            let chances = offer.as_ref().map(|it| self.options.chances(it, values));
            let chances = chances.filter(|chances| chances.iter().any(|&it| it > 0.0)).unwrap_or(vec![1.0]);
            let counted = chances.iter().zip(answers).filter_map(|(chance, answers)| Some((chance, answers[goal]?)));
            counted
                .fold([0.0; 2], |[part, whole], (chance, it)| [part + chance * f64::from(it == answer), whole + chance])
        })
    }

    fn is_portable(&self, _: &Records<Endings>) -> bool {
        true
    }

    fn event_chance(&self, records: &Records<Endings>, _: &[f64]) -> Estimate {
        records.chance(|it| it.offer.is_some())
    }

    fn reached(&self, records: &Records<Endings>) -> f64 {
        self.event_chance(records, &[]).value
    }

    fn texts(&self, records: &Records<Endings>, goal: usize) -> Vec<Symbol> {
        let answers = records.distinct().flat_map(|it| &it.answers).filter_map(|answers| answers[goal]);
        answers.map(Symbol::from_value).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn cost(&self) -> usize {
        self.pinned.len()
    }
}
