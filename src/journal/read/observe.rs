//! The entries that note a transition without taking it.

use super::connect::FarEnd;
use super::{Call, JournalReader};
use crate::journal::syntax::{OrRefusal, Target, Word};
use crate::journal::world::{Action, DecisionId, Effect, Item, Role, Status, Transition, TransitionId};

impl JournalReader<'_> {
    /// `o T [D [R]]`, `oa T`, `oE NAME`
    pub fn observe(&mut self, call: &Call) -> OrRefusal<()> {
        let transition = match call.head.target {
            Target::Action => {
                let [word] = call.exactly()?;
                self.make_exit(word, self.here()?)?
            }
            Target::Ending => self.make_ending_action(call.exactly::<1>()?[0])?,
            _ => self.observe_way(call)?,
        };
        self.make_current(transition);
        Ok(())
    }

    fn observe_way(&mut self, call: &Call) -> OrRefusal<TransitionId> {
        let ([way], [destination, back]) = call.take()?;
        let domain = self.world.graph[self.here()?].domain;
        let destination = match destination.filter(|word| word.text != "?") {
            None => self.make_unnamed(domain, false),
            Some(word) => {
                let place = self.nearby_place_in(word)?;
                let (decision, is_new) = self.find_or_make(place, word, false)?;
                self.world.state.raise(decision, if is_new { Status::Noticed } else { Status::Unknown });
                decision
            }
        };
        let (transition, way_back) = (self.make_exit(way, destination)?, self.way_back_in(back, true)?);
        back.unwrap_or(way).parse(|_| self.make_way_back(transition, way_back)).map(|()| transition)
    }

    fn make_exit(&mut self, word: &Word, destination: DecisionId) -> OrRefusal<TransitionId> {
        let transition = Transition::new(self.name_in(word, Role::Transition)?, self.here()?, destination);
        word.parse(|_| self.make_transition(transition))
    }

    pub fn make_ending_action(&mut self, word: &Word) -> OrRefusal<TransitionId> {
        let (action, (_, ending)) = (self.make_exit(word, self.here()?)?, self.ending(word)?);
        let goto = Item::Effect(Effect::new(self.serials.rules.next(), Action::Goto(ending)));
        self.world.graph[action].rules_mut().consequence.push_back(goto.into());
        Ok(action)
    }

    /// `v T D R`
    pub fn obviate(&mut self, call: &Call) -> OrRefusal<()> {
        let [way, destination, back] = call.exactly()?;
        let name = self.name_in(way, Role::Transition)?;
        let (here, end) = (self.here()?, self.nearby_existing_in(destination)?);
        let (transition, way_back) = (self.exit_or_new(here, name)?, self.way_back_in(Some(back), false)?);
        self.make_current(transition);
        self.connect(transition, FarEnd::Known(end), way_back)
    }
}
