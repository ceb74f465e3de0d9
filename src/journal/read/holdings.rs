//! Changes what the explorer holds and how mechanisms stand, and keeps each change for the chronicle.

use imbl::OrdMap;

use super::JournalReader;
use crate::journal::steps::{Change, MAX_CHANGES_TOLD};
use crate::journal::syntax::OrRefusal;
use crate::journal::world::{Fact, MechanismId, Name};
use crate::source::Diagnostic;

impl JournalReader<'_> {
    /// The one after the first that is on, or the first. A single one that is on has no successor.
    pub fn next_in(&self, cycle: &[Name], is_on: impl Fn(Name) -> bool) -> Option<Name> {
        self.world.graph.meter.spend(cycle.len());
        match cycle.iter().position(|&name| is_on(name)) {
            Some(_) if cycle.len() == 1 => None,
            found => Some(cycle[found.map_or(0, |index| (index + 1) % cycle.len())]),
        }
    }

    pub fn toggle_capabilities(&mut self, cycle: &[Name]) -> OrRefusal<()> {
        let next = self.next_in(cycle, |name| self.world.state.capabilities.contains(&name));
        cycle.iter().try_for_each(|&name| self.change(Change::Loses(Fact::Capability(name))))?;
        next.map_or(Ok(()), |name| self.change(Change::Gains(Fact::Capability(name))))
    }

    pub fn turn(&mut self, id: MechanismId, state: Name) {
        if self.world.state.mechanism(id) != state {
            self.world.state.set_mechanism(id, state);
            self.tell(Change::Turns { mechanism: self.world.graph[id].name, state });
        }
    }

    /// Changes a capability, a token or a skill.
    pub fn change(&mut self, change: Change) -> OrRefusal<()> {
        let state = &mut self.world.state;
        let (fact, combine): (_, fn(i64, i64) -> Option<i64>) = match change {
            Change::Gains(fact) => (fact, i64::checked_add),
            Change::Loses(fact) => (fact, i64::checked_sub),
            Change::NowHas(fact) => (fact, |_, amount| Some(amount)),
            Change::Turns { .. } => return Ok(()),
        };
        let recount = |counts: &mut OrdMap<Name, i64>, name, amount| {
            let old = counts.get(&name).copied().unwrap_or(0);
            let new = combine(old, amount).ok_or_else(|| {
                Diagnostic::error("journal-limit", format!("the count of `{}` overflows", &self.names[name]))
                    .help("keep counts and levels under 19 digits")
            })?;
            match new {
                0 => counts.remove(&name),
                _ => counts.insert(name, new),
            };
            OrRefusal::Ok(new != old)
        };
        let changed = match (fact, change) {
            (Fact::Tokens(name, amount), _) => recount(&mut state.tokens, name, amount)?,
            (Fact::Skill(name, amount), _) => recount(&mut state.skills, name, amount)?,
            (Fact::Capability(name), Change::Loses(_)) => state.capabilities.remove(&name).is_some(),
            (Fact::Capability(name), _) => state.capabilities.insert(name).is_none(),
            (Fact::Mechanism(..) | Fact::Tag(..), _) => false,
        };
        if changed {
            self.tell(change);
        }
        Ok(())
    }

    /// Keeps a change for the step's line in the chronicle.
    fn tell(&mut self, change: Change) {
        let step = self.step();
        step.change_count = step.change_count.saturating_add(1);
        if step.change_count as usize <= MAX_CHANGES_TOLD {
            self.record.changes.push(change);
        }
    }
}
