//! Plays campaigns one at a time.

use super::{Convoy, Observer, Simulator, View, spent_after_a_save};
use crate::engine::evaluate::{RunError, Work};
use crate::engine::schedule::{Partition, hazard_spent};
use crate::model::{EventId, Symbol};
use crate::source::Span;

/// The memory for playing campaigns. One of these plays any number of them, one after another. For many campaigns of
/// a small world, a [`Convoy`] is quicker.
pub struct Campaign<'s>(Convoy<'s>);

impl<'s> Campaign<'s> {
    /// Plays on the calling thread alone. This is the one to use when many campaigns run side by side.
    pub fn new(simulator: &'s Simulator) -> Self {
        Self(Convoy::new(simulator, 1))
    }

    /// Shares out the nations among rayon's threads, if there is enough work to gain by it.
    pub fn parallel(simulator: &'s Simulator) -> Self {
        Self(Convoy::parallel(simulator))
    }

    /// Shares out the nations into this many parts, which open and roll in parallel. The results are always the same.
    pub fn split(simulator: &'s Simulator, parts: usize) -> Self {
        Self(Convoy::with_layout(simulator, 1, parts))
    }

    /// Plays campaign `number` of a seed, and returns how it ended.
    pub fn play(&mut self, seed: u64, number: u64, observer: &mut impl Observer) -> Result<View<'_>, RunError> {
        let mut endings = self.0.play(seed, number, std::slice::from_mut(observer))?;
        Ok(endings.next().expect("each observer's campaign has an ending").1.view)
    }

    /// Counts the work of the campaigns that it plays from now on. Returns that of those since the last call: each piece
    /// with its place, and whether a roll did it. The simulator must have been made [for this](Simulator::for_a_profile).
    pub(crate) fn take_profile(&mut self) -> Vec<(Span, bool, Work)> {
        let Convoy { simulator, partitions, daily_partitions, scratches, .. } = &mut self.0;
        let of_rolls = partitions.iter_mut().chain(daily_partitions).flat_map(Partition::scratches);
        let (places, mut profile) = (&simulator.program().places, Vec::new());
        for (scratch, is_of_a_roll) in of_rolls.map(|it| (it, true)).chain(scratches.iter_mut().map(|it| (it, false))) {
            for (code, work) in *scratch.profile.replace(Box::default()).unwrap_or_default() {
                let place = places.binary_search_by_key(&code, |it| it.0.0).ok();
                profile.extend(place.map(|index| (places[index].1, is_of_a_roll, work)));
            }
        }
        profile
    }

    /// The hazard that an event's clocks spent in the last campaign: see
    /// [`Ending::hazard_spent`](super::Ending::hazard_spent).
    pub fn hazard_spent(&self, event: EventId, entity: Option<Symbol>) -> u128 {
        let in_first_month = spent_after_a_save(self.0.simulator.program(), &self.0.states[0], event, entity);
        let partitions = [&self.0.partitions, &self.0.daily_partitions];
        partitions.iter().map(|it| hazard_spent(it, 0, event, entity)).sum::<u128>() + in_first_month
    }
}
