//! The numbers of a mod that a study can turn, and their names.

use super::{Constant, Event, EventId, Factor, Model, Unit, unknown};
use crate::source::Error;

/// A number that `tune` can move. Options and factors count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Tunable {
    /// An event's mean time to happen.
    Mtth(EventId),
    /// The weight of one of its options.
    Weight(EventId, u32),
    /// One of the factors of an option, or else of the mean time.
    Factor(EventId, Option<u32>, u32),
    /// By its place in [`Model::constants`].
    Constant(usize),
}

impl Tunable {
    /// By any name that `--set` has for it; or `event` for a mean time, and `event.option` for a weight.
    pub(crate) fn find(name: &str, events: &[Event], constants: &[Constant]) -> Option<Self> {
        let event = |id: &str| events.binary_search_by(|event| event.id.as_str().cmp(id)).ok().map(EventId::new);
        let option = |path: &str| {
            let (id, name) = path.rsplit_once('.')?;
            let (id, options) = event(id).map(|id| (id, &events[id.index()].options))?;
            let by_id = options.iter().position(|option| option.id.as_deref() == Some(name));
            let index = by_id.or_else(|| name.parse::<usize>().ok()?.checked_sub(1))?;
            (index < options.len()).then_some((id, index as u32))
        };
        let by_field = || {
            let (owner, field) = name.rsplit_once('.')?;
            if let Some(number) = field.strip_prefix("factor") {
                let index = number.parse::<u32>().ok()?.checked_sub(1)?;
                let (id, option) = event(owner).map(|id| (id, None)).or(option(owner).map(|it| (it.0, Some(it.1))))?;
                let exists = (index as usize) < events[id.index()].factors(option).len();
                return exists.then_some(Self::Factor(id, option, index));
            }
            match field {
                "weight" => option(owner).map(|(id, option)| Self::Weight(id, option)),
                _ => Unit::named(field).and(event(owner)).map(Self::Mtth),
            }
        };
        (event(name).map(Self::Mtth))
            .or_else(|| option(name).map(|(id, option)| Self::Weight(id, option)))
            .or_else(|| constants.iter().position(|constant| constant.name == name).map(Self::Constant))
            .or_else(by_field)
    }

    /// The event that it belongs to, unless it is a constant.
    pub fn event(self) -> Option<EventId> {
        match self {
            Self::Mtth(event) | Self::Weight(event, _) | Self::Factor(event, ..) => Some(event),
            Self::Constant(_) => None,
        }
    }

    /// The option that it belongs to, if any.
    pub fn option(self) -> Option<u32> {
        match self {
            Self::Weight(_, option) => Some(option),
            Self::Factor(_, option, _) => option,
            Self::Mtth(_) | Self::Constant(_) => None,
        }
    }

    /// The name by which `--set` changes it, such as `riot.months`.
    pub fn name(self, model: &Model) -> String {
        let id = self.event().map_or("", |event| &model.event(event).id);
        let option = self.option().map(|option| format!(".{}", option + 1)).unwrap_or_default();
        match self {
            Self::Mtth(event) => {
                format!("{id}.{}", model.event(event).mtth().map_or(Unit::Months, |mtth| mtth.written_in()).name())
            }
            Self::Weight(..) => format!("{id}{option}.weight"),
            Self::Factor(.., factor) => format!("{id}{option}.factor{}", factor + 1),
            Self::Constant(constant) => model.constants[constant].name.clone(),
        }
    }
}

impl Model {
    /// The mean time, weight, factor or constant with this name, or an error that offers the nearest.
    pub fn tunable_named(&self, name: &str) -> Result<Tunable, Error> {
        Tunable::find(name, &self.events, &self.constants).ok_or_else(|| {
            let of_event = |(id, event): (EventId, &Event)| {
                let weights = (0..event.options.len() as u32).map(move |option| Tunable::Weight(id, option));
                let factors = event.parts().flat_map(|option| {
                    (0..event.factors(option).len() as u32).map(move |factor| Tunable::Factor(id, option, factor))
                });
                event.mtth().map(|_| Tunable::Mtth(id)).into_iter().chain(weights).chain(factors).collect::<Vec<_>>()
            };
            let all = (0..).map(EventId).zip(&self.events).flat_map(of_event);
            let names: Vec<String> =
                all.chain((0..self.constants.len()).map(Tunable::Constant)).map(|it| it.name(self)).collect();
            unknown("setting", "mean time, weight, factor or constant", name, names.iter().map(String::as_str))
        })
    }
}

impl Event {
    /// Those of an option, or else of its mean time.
    pub(crate) fn factors(&self, option: Option<u32>) -> &[Factor] {
        match option {
            Some(option) => &self.options[option as usize].factors,
            None => self.mtth().map_or(&[], |mtth| &mtth.factors),
        }
    }

    pub(crate) fn factors_mut(&mut self, option: Option<u32>) -> &mut [Factor] {
        match (option, &mut self.trigger) {
            (Some(option), _) => &mut self.options[option as usize].factors,
            (None, super::Trigger::Mtth(mtth)) => &mut mtth.factors,
            (None, _) => &mut [],
        }
    }
}
