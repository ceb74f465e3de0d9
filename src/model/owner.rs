//! Where a model's statements are.

use super::{EventId, KindId, Model, Statement};

/// What a statement belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// With the option, if it is in one.
    Event(EventId, Option<u32>),
    /// The rules, all together.
    Rules,
    Action(usize),
    /// Effects that only the game runs.
    Unplayed(usize),
}

impl Owner {
    /// Those whose statements a campaign can run: each event and then its options, the rules, and the actions.
    pub fn played(model: &Model) -> impl Iterator<Item = Self> {
        let events = (0..).map(EventId).zip(&model.events);
        events
            .flat_map(|(id, event)| event.parts().map(move |option| Self::Event(id, option)))
            .chain([Self::Rules])
            .chain((0..model.actions.len()).map(Self::Action))
    }

    pub fn event(self) -> Option<EventId> {
        if let Self::Event(event, _) = self { Some(event) } else { None }
    }

    /// Its lists of statements in order, each with the kind of entity that it runs for.
    pub fn bodies(self, model: &Model) -> Vec<(KindId, &[Statement])> {
        match self {
            Self::Event(id, option) => {
                let event = model.event(id);
                event.bodies_of(option).map(|body| (event.kind, body)).into()
            }
            Self::Rules => model.rules.iter().map(|rule| (rule.kind, rule.body.as_slice())).collect(),
            Self::Action(index) => vec![(KindId::NATION, &model.actions[index].effect)],
            Self::Unplayed(index) => vec![(KindId::NATION, &model.game.unplayed[index].body)],
        }
    }
}
