//! Chooses the option that a firing takes.

use super::{Executor, Observer};
use crate::engine::evaluate::{Fault, Frame, fault};
use crate::engine::program::{EventCode, Program};
use crate::engine::schedule::{FIXED_OPTIONS, Rates};
use crate::engine::state::State;
use crate::engine::util::{Purpose, RngKey};
use crate::model::{EventId, Site, Symbol};

/// Where a firing draws its option.
pub const CHOICE: Site = Site(0);

/// The random draws of one firing.
#[derive(Clone, Copy, Debug)]
pub struct FiringDraw {
    /// How often the entity has had the event, this time included.
    pub count: u32,
    /// The option, if the weights are known in advance; or else a number past the last.
    pub choice: u32,
    pub rng: RngKey,
}

impl FiringDraw {
    /// Draws for an entity's next firing of an event.
    #[inline(always)]
    pub fn draw(program: &Program, rates: &Rates, state: &State, entity: Symbol, event: EventId) -> Self {
        Self::numbered(program, rates, state, entity, event, state.next_count(entity, &program.events[event.index()]))
    }

    /// Draws for its firing number `count`, from 1.
    #[inline(always)]
    pub fn numbered(
        program: &Program,
        rates: &Rates,
        state: &State,
        entity: Symbol,
        event: EventId,
        count: u32,
    ) -> Self {
        let code = &program.events[event.index()];
        let rng = state.rng[entity.index()].named(code.key).occurrence(Purpose::Firing, count - 1);
        Self { count, choice: weighted_choice(&rates.odds[event.index()], rng) as u32, rng }
    }
}

impl<O: Observer> Executor<'_, O> {
    /// The option taken, and whether a pinned one had to be passed over. `drawn_choice` is the [`FiringDraw`]'s choice.
    #[inline(always)]
    pub fn choose(&mut self, event: EventId, drawn_choice: u32, frame: &Frame) -> Result<Option<(usize, bool)>, Fault> {
        let code = &self.program.events[event.index()];
        match drawn_choice as usize {
            _ if code.options.is_empty() => Ok(None),
            choice if choice < FIXED_OPTIONS => Ok(Some((choice, false))),
            _ => self.choose_by_weights(event, code, frame),
        }
    }

    #[inline(never)]
    fn choose_by_weights(
        &mut self,
        event: EventId,
        code: &EventCode,
        frame: &Frame,
    ) -> Result<Option<(usize, bool)>, Fault> {
        let pin = |entity: Symbol| code.pins.binary_search_by_key(&entity, |pin| pin.0).ok().map(|at| code.pins[at].1);
        let pinned = pin(frame.this.entity).or_else(|| pin(Symbol::NOBODY));
        if let Some(pinned) = pinned
            && code.options[pinned as usize].when.is_none_or(|when| self.evaluator().holds(when, frame))
        {
            return Ok(Some((pinned as usize, false)));
        }
        let (mut totals, keys) =
            (std::mem::take(&mut self.state.agenda.totals), &self.program.option_keys[event.index()]);
        totals.clear();
        // If the weights are all zero, or add up to infinity, the first of the greatest is taken.
        let mut greatest: Option<(usize, f64)> = None;
        for (index, option) in code.options.iter().enumerate() {
            let (mut weight, constant) = (0.0, self.rates.parameters.weights[event.index()][index]);
            let mut evaluator = self.evaluator();
            if option.when.is_none_or(|when| evaluator.holds(when, frame)) {
                let base = option.weight.map_or(constant, |code| evaluator.value(code, frame));
                weight = evaluator.product(base, &option.factors, frame);
                if weight.is_nan() || weight < 0.0 {
                    let span = self.program.model.event(event).options[index].weight.span;
                    return Err(self.fault(fault::negative("weight", weight, span), frame.this));
                }
                weight *= keys.get(index).map_or(1.0, |&key| frame.rng.at(CHOICE).named(key).uniform());
                greatest = greatest.filter(|greatest| greatest.1 >= weight).or(Some((index, weight)));
            }
            totals.push(totals.last().unwrap_or(&0.0) + weight);
        }
        let choice = Some(weighted_choice(&totals, frame.rng))
            .filter(|&choice| choice < totals.len() && keys.is_empty())
            .or(greatest.filter(|greatest| keys.is_empty() || greatest.1 > 0.0).map(|greatest| greatest.0));
        self.state.agenda.totals = totals;
        Ok(choice.map(|choice| (choice, pinned.is_some())))
    }
}

/// Draws an option, given the running totals of the weights. It is past the last if their sum is zero or infinite.
#[inline(always)]
fn weighted_choice(totals: &[f64], rng: RngKey) -> usize {
    let target = rng.at(CHOICE).uniform() * totals.last().unwrap_or(&0.0);
    totals.iter().map(|&total| usize::from(total <= target)).sum()
}
