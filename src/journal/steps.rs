//! What is kept of each step, and how it reads in a chronicle.

use super::Journal;
use super::syntax::{Kind, StepType};
use super::world::{DecisionId, Fact, Name, Remarks};
use crate::source::count_of;

/// A step's line stays short however much happens in it.
pub(super) const MAX_CHANGES_TOLD: usize = 5;

#[derive(Clone, Debug, Default)]
pub struct Step {
    /// Where the explorer was when the step ended. That decision may have been merged or deleted since.
    pub position: Option<DecisionId>,
    pub step_type: StepType,
    pub remarks: Remarks,
    /// The entry that began it; none for step 0.
    pub(super) kind: Option<Kind>,
    /// The transition that was taken.
    pub(super) way: Option<Name>,
    /// What the place reached was called then.
    pub(super) reached: Option<Name>,
    pub(super) moved: bool,
    /// Its first changes start here in the journal's list.
    pub(super) first_change: u32,
    pub(super) change_count: u32,
}

impl Step {
    /// Whether it put the explorer somewhere by no transition.
    pub fn is_jump(&self) -> bool {
        self.way.is_none() && matches!(self.kind, Some(Kind::Warp | Kind::End))
    }
}

/// Something that an effect changed.
#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    Gains(Fact),
    Loses(Fact),
    NowHas(Fact),
    Turns { mechanism: Name, state: Name },
}

impl Journal {
    /// One line on what happens in a step, such as `explores north to Sound; gains 3 seal`.
    ///
    /// It holds the author's names as written. A step past the last one gives an empty line.
    pub fn describe_step(&self, number: usize) -> String {
        let Some(step) = self.steps().get(number) else { return String::new() };
        let told = (step.change_count as usize).min(MAX_CHANGES_TOLD);
        let changes = &self.record.changes[step.first_change as usize..][..told];
        let mut parts = vec![self.describe_move(step)];
        parts.extend(changes.iter().map(|&change| self.describe_change(change)));
        if step.change_count as usize > told {
            parts.push(count_of(step.change_count as usize - told, "more change"));
        }
        parts.join("; ")
    }

    fn describe_move(&self, step: &Step) -> String {
        let way = step.way.map_or("", |way| &self.names[way]);
        let place = step.reached.map_or("an unnamed place", |place| &self.names[place]);
        match (step.kind, step.moved) {
            (None, _) => "has not set out yet".to_owned(),
            (Some(Kind::Start), _) => format!("starts at {place}"),
            (Some(Kind::End), _) => format!("reaches the ending {place}"),
            (Some(Kind::Warp), _) => format!("moves straight to {place}"),
            (Some(Kind::Revert), _) => format!("goes back to a saved state, at {place}"),
            (Some(Kind::Wait), false) if step.position.is_none() => "waits".to_owned(),
            (Some(Kind::Wait), _) => format!("waits at {place}"),
            (Some(Kind::Action), false) => format!("does {way} at {place}"),
            (Some(Kind::Action), true) => format!("does {way} and ends up at {place}"),
            (_, false) => format!("tries {way} but stays at {place}"),
            (Some(Kind::Explore), true) => format!("explores {way} to {place}"),
            (Some(Kind::Return), true) => format!("finds that {way} leads back to {place}"),
            (_, true) => format!("takes {way} to {place}"),
        }
    }

    fn describe_change(&self, change: Change) -> String {
        let (verb, fact) = match change {
            Change::Gains(fact) => ("gains", fact),
            Change::Loses(fact) => ("loses", fact),
            Change::NowHas(fact) => ("now has", fact),
            Change::Turns { mechanism, state } => {
                return format!("{} is now {}", &self.names[mechanism], &self.names[state]);
            }
        };
        match fact {
            Fact::Tokens(name, count) => format!("{verb} {count} {}", &self.names[name]),
            Fact::Skill(name, level) => format!("{verb} {level} in {}", &self.names[name]),
            Fact::Capability(name) | Fact::Mechanism(_, name) | Fact::Tag(name, _) => {
                format!("{verb} {}", &self.names[name])
            }
        }
    }
}
