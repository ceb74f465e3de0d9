//! The numbers that can be dragged: constants, mean times and the weights of options.

use serde::Serialize;

use crate::model::{Constant, EventId, Model, Tunable, Type};

/// A list with more has to be narrowed by a search.
const MAX_LISTED: usize = 24;

#[derive(Serialize)]
struct Number<'m> {
    /// As `--set` takes it.
    name: String,
    /// The title of the event that it belongs to.
    owner: Option<&'m str>,
    label: String,
    value: f64,
}

#[derive(Serialize)]
pub struct Numbers<'m> {
    listed: Vec<Number<'m>>,
    total: usize,
}

impl<'m> Numbers<'m> {
    /// An event's own, and the constants that it names.
    pub fn of_event(event: EventId, model: &'m Model) -> Self {
        let is_named = |it: &Constant| it.uses.iter().any(|&place| model.event(event).definition.holds(place));
        let constants = (0..model.constants.len()).filter(|&at| is_named(&model.constants[at])).map(Tunable::Constant);
        let all = [Tunable::Mtth(event)].into_iter().chain(weights(event, model)).chain(constants);
        let listed: Vec<Number> = all.filter_map(|tunable| Number::new(tunable, model)).collect();
        Self { total: listed.len(), listed }
    }

    /// Those that have all of some words: first what the goals tune, then constants, mean times and weights.
    pub fn matching(search: &str, model: &'m Model) -> Self {
        let events = || (0..model.events.len()).map(EventId::new);
        let all = (model.goals.iter().flat_map(|goal| goal.tune.iter().copied()))
            .chain((0..model.constants.len()).map(Tunable::Constant))
            .chain(events().map(Tunable::Mtth))
            .chain(events().flat_map(|event| weights(event, model)));
        let (search, mut seen) = (search.to_lowercase(), foldhash::HashSet::default());
        let matches = |number: &Number| {
            let words = format!("{} {} {}", number.name, number.owner.unwrap_or_default(), number.label).to_lowercase();
            search.split_whitespace().all(|word| words.contains(word))
        };
        let mut found = all.filter(|&it| seen.insert(it)).filter_map(|it| Number::new(it, model)).filter(matches);
        let listed: Vec<Number> = found.by_ref().take(MAX_LISTED).collect();
        Self { total: listed.len() + found.count(), listed }
    }
}

impl<'m> Number<'m> {
    /// `None` if it is no plain number.
    fn new(tunable: Tunable, model: &'m Model) -> Option<Self> {
        let (label, value) = match tunable {
            Tunable::Mtth(event) => {
                let mtth = model.event(event).mtth()?;
                (format!("MTTH in {}", mtth.written_in().name()), mtth.amount / mtth.written_unit)
            }
            Tunable::Weight(event, option) => {
                let option = &model.event(event).options[option as usize];
                (format!("Weight of \"{}\"", option.text), option.weight.as_constant()?)
            }
            Tunable::Factor(event, option, factor) => {
                let value = model.event(event).factors(option)[factor as usize].value.as_constant()?;
                (format!("Factor {}", factor + 1), value)
            }
            Tunable::Constant(at) => {
                let constant = Some(&model.constants[at]).filter(|it| it.of_type == Type::Number)?;
                (constant.name.clone(), constant.value)
            }
        };
        let owner = tunable.event().map(|event| model.event(event));
        let owner = owner.map(|event| event.title.as_deref().filter(|title| !title.is_empty()).unwrap_or(&event.id));
        value.is_finite().then(|| Self { name: tunable.name(model), owner, label, value })
    }
}

/// A lone option is taken whatever it weighs.
fn weights(event: EventId, model: &Model) -> impl Iterator<Item = Tunable> {
    let count = model.event(event).options.len() as u32;
    (0..if count > 1 { count } else { 0 }).map(move |option| Tunable::Weight(event, option))
}
