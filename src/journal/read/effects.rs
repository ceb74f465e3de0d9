//! Takes transitions, and applies their consequences.

use std::sync::Arc;

use super::{Call, JournalReader, misfit};
use crate::journal::steps::Change;
use crate::journal::syntax::{OrRefusal, Target, excerpt};
use crate::journal::world::{
    Action, Challenge, DecisionId, Effect, Fact, Item, Name, RequirementChecker, Status, Transition, TransitionId,
    World,
};
use crate::source::{Diagnostic, count_of};

/// Two transitions that follow each other would never stop.
const MAX_FOLLOWS: usize = 100;

/// The letters of `T%sf` that no challenge has used yet.
#[derive(Default)]
pub struct Outcomes<'a> {
    letters: &'a str,
}

impl<'a> Outcomes<'a> {
    pub fn new(letters: &'a str) -> OrRefusal<Self> {
        if letters.bytes().all(|letter| letter == b's' || letter == b'f') {
            return Ok(Self { letters });
        }
        Err(Diagnostic::error("journal-syntax", format!("`{}` is not a list of outcomes", excerpt(letters)))
            .help("after `%` write `s` for each challenge that succeeds and `f` for each that fails"))
    }

    fn take_next(&mut self) -> Option<bool> {
        let (letter, rest) = self.letters.split_at_checked(1)?;
        self.letters = rest;
        Some(letter == "s")
    }

    pub fn require_used_up(&self) -> OrRefusal<()> {
        match self.letters.len() {
            0 => Ok(()),
            spare => Err(misfit(
                format!("{} more than there are challenges", count_of(spare, "outcome")),
                "give one letter after `%` for each challenge that comes up",
            )),
        }
    }
}

/// Why a consequence is being applied.
#[derive(Clone, Copy)]
struct Occasion {
    transition: Option<TransitionId>,
    /// A plain `A`, which counts no uses and may leave a challenge open.
    one_off: bool,
    /// How many `follow` effects led here.
    follows: usize,
}

impl Occasion {
    fn on(transition: TransitionId) -> Self {
        Self { transition: Some(transition), one_off: false, follows: 0 }
    }
}

/// The effects that a consequence comes down to, before any of them runs.
struct ChosenEffects<'c, 'w> {
    world: &'w World,
    judge: RequirementChecker<'w>,
    effects: Vec<&'c Effect>,
    /// With no outcome if none could be found.
    challenges: Vec<(&'c Challenge, Option<bool>)>,
}

impl<'c> ChosenEffects<'c, '_> {
    fn add(&mut self, item: &'c Item, outcomes: &mut Outcomes) {
        self.world.graph.meter.spend(1);
        let group = match item {
            Item::Effect(effect) => return self.effects.push(effect),
            Item::Condition { test, then, .. } if self.judge.meets(test) => then,
            Item::Condition { otherwise, .. } => otherwise,
            Item::Challenge(challenge) => {
                let last = self.world.graph.outcomes.get(challenge.id).copied();
                let outcome = outcomes.take_next().or(last).or(challenge.marked);
                self.challenges.push((challenge, outcome));
                match outcome {
                    Some(true) => &challenge.success,
                    Some(false) => &challenge.failure,
                    None => return,
                }
            }
        };
        group.iter().for_each(|item| self.add(item, outcomes));
    }
}

fn hide(item: &mut Item) {
    let (first, second) = match item {
        Item::Effect(effect) => return effect.hidden = true,
        Item::Condition { then, otherwise, .. } => (then, otherwise),
        Item::Challenge(challenge) => (&mut challenge.success, &mut challenge.failure),
    };
    first.iter_mut().chain(second).for_each(hide);
}

impl JournalReader<'_> {
    /// `A CONS`, `At CONS`
    pub fn apply_now(&mut self, call: &Call) -> OrRefusal<()> {
        let kept_on = (call.head.target == Target::Transition).then(|| self.current()).transpose()?;
        let mut items = self.consequence_in(call)?;
        if let Some(id) = kept_on {
            items.iter_mut().for_each(hide);
            self.world.graph[id].rules_mut().consequence.extend(items.iter().cloned().map(Arc::new));
        }
        let occasion = Occasion { transition: self.try_current(), one_off: kept_on.is_none(), follows: 0 };
        self.apply(items.iter(), occasion, &mut Outcomes::default()).map(drop)
    }

    pub fn arrive(&mut self, decision: DecisionId) {
        let World { graph, state } = &mut self.world;
        if !graph[decision].confirmed {
            graph[decision].confirmed = true;
        }
        state.raise(decision, Status::Exploring);
        state.positions.by_domain.insert(graph[decision].domain, decision);
        state.positions.latest = Some(decision);
    }

    /// Takes a transition even if it is shut, since the journal says so.
    pub fn take(&mut self, id: TransitionId, outcomes: &mut Outcomes) -> OrRefusal<()> {
        if !self.world.can_take(id) {
            self.warn(|reader| {
                let (why, help) = match reader.world.state.deactivated.contains(&id) {
                    true => ("it is deactivated", "remove its `deactivate` effect, or take another way"),
                    false => ("its requirement is not met", "note how it came to be met, with `A` or `F`, before this"),
                };
                let message = format!("{} is taken although {why}", reader.quote_transition(id));
                Diagnostic::warning("journal-shut", message).help(help)
            });
        }
        self.pass(id, 0, outcomes)
    }

    fn pass(&mut self, id: TransitionId, follows: usize, outcomes: &mut Outcomes) -> OrRefusal<()> {
        if self.world.graph[id].implied {
            self.world.graph[id].implied = false;
        }
        let transition = self.world.graph[id].clone();
        if !self.apply(transition.consequence(), Occasion { follows, ..Occasion::on(id) }, outcomes)? {
            self.arrive(transition.destination);
        }
        Ok(())
    }

    pub fn fire_triggers(&mut self) -> OrRefusal<()> {
        let graph = &self.world.graph;
        if !graph.has_triggers() {
            return Ok(());
        }
        let mut triggers: Vec<_> = self.world.active_positions().flat_map(|at| graph.triggers_at(at)).collect();
        triggers.sort_by_key(|&id| (&self.names[graph[id].name], graph[id].source));
        for id in triggers {
            self.world.graph.meter.spend(1);
            if self.world.can_take(id) {
                let action = self.world.graph[id].clone();
                self.apply(action.consequence(), Occasion::on(id), &mut Outcomes::default())?;
            }
        }
        Ok(())
    }

    /// Returns whether an effect decided the position.
    fn apply<'c>(
        &mut self,
        items: impl Iterator<Item = &'c Item>,
        occasion: Occasion,
        outcomes: &mut Outcomes,
    ) -> OrRefusal<bool> {
        let world = &self.world;
        let mut choice =
            ChosenEffects { world, judge: RequirementChecker::new(world), effects: Vec::new(), challenges: Vec::new() };
        items.for_each(|item| choice.add(item, outcomes));
        let ChosenEffects { effects, challenges, .. } = choice;
        for (challenge, outcome) in challenges {
            let open = || {
                let help = "add `%s` (success) or `%f` (failure) to the transition's name, or mark one group with `>`";
                misfit("the outcome of a challenge is not given", help)
            };
            match outcome {
                Some(_) => *self.world.graph.outcomes.slot(challenge.id) = outcome,
                None if occasion.one_off => self.warn(|_| open().note("the challenge is skipped")),
                None => return Err(open()),
            }
        }
        let mut moved = false;
        for effect in effects {
            self.check_work()?;
            if occasion.one_off || self.count_use(effect) {
                moved |= self.perform(&effect.action, occasion, outcomes)?;
            }
        }
        Ok(moved)
    }

    /// Returns whether the effect works this time.
    fn count_use(&mut self, effect: &Effect) -> bool {
        if effect.delay.is_none() && effect.charges.is_none() {
            return true;
        }
        let uses = self.world.state.uses.slot(effect.id).get_or_insert(0);
        *uses += 1;
        effect.works_after(*uses - 1)
    }

    /// Returns whether the action decided the position.
    fn perform(&mut self, action: &Action, occasion: Occasion, outcomes: &mut Outcomes) -> OrRefusal<bool> {
        match *action {
            Action::Gain(fact) => self.change(Change::Gains(fact))?,
            Action::Lose(fact) => self.change(Change::Loses(fact))?,
            Action::Set(Fact::Mechanism(id, state)) => self.turn(id, state),
            Action::Set(fact) => self.change(Change::NowHas(fact))?,
            Action::ToggleCapabilities(ref cycle) => self.toggle_capabilities(cycle)?,
            Action::ToggleMechanism(id, ref cycle) => {
                let now = self.world.state.mechanism(id);
                self.turn(id, self.next_in(cycle, |state| state == now).unwrap_or(Name::OFF));
            }
            Action::Deactivate => {
                let id = occasion.transition.map_or_else(|| self.current(), Ok)?;
                self.world.state.deactivated.insert(id);
            }
            Action::Save(slot) => drop(self.slots.insert(slot, self.world.clone())),
            Action::Goto(place) => return self.existing(place).map(|to| self.arrive(to)).map(|()| true),
            Action::Bounce => return self.ends(occasion).map(|(source, _)| self.arrive(source)).map(|()| true),
            Action::Follow(way) => return self.follow(way, occasion, outcomes),
        }
        Ok(false)
    }

    fn ends(&self, occasion: Occasion) -> OrRefusal<(DecisionId, DecisionId)> {
        match occasion.transition.map(|id| &self.world.graph[id]) {
            Some(&Transition { source, destination, .. }) => Ok((source, destination)),
            None => self.here().map(|here| (here, here)),
        }
    }

    fn follow(&mut self, way: Name, occasion: Occasion, outcomes: &mut Outcomes) -> OrRefusal<bool> {
        let (_, destination) = self.ends(occasion)?;
        let next = self.exit_named(destination, way)?;
        if !self.world.can_take(next) {
            return Ok(false);
        }
        if occasion.follows == MAX_FOLLOWS {
            let message = format!("more than {MAX_FOLLOWS} `follow` effects lead into each other");
            let help = format!("break the loop at {}, with a requirement or with charges", self.quote_transition(next));
            return Err(Diagnostic::error("journal-limit", message).help(help));
        }
        self.arrive(destination);
        self.pass(next, occasion.follows + 1, outcomes).map(|()| true)
    }
}
