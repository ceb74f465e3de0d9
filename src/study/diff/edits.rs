//! Whether the author touched an event, whatever came of it.

use crate::model::{Constant, EventId, Model, Symbol, Type};

/// Whether an event's text, a constant that it names, a number that a setting replaces, or its pinned options differ. Layout does not count.
pub fn is_edited(models: [&Model; 2], places: [usize; 2]) -> bool {
    let sides = [0, 1].map(|side| (models[side], EventId::new(places[side])));
    let texts = sides.map(|(model, id)| model.sources.text(model.event(id).definition));
    let numbers = sides.map(|(model, id)| {
        let weights = model.event(id).options.iter().map(|option| option.weight.as_constant());
        let is_named = |constant: &&Constant| constant.uses.iter().any(|&it| model.event(id).definition.holds(it));
        let constants = model.constants.iter().filter(is_named).map(|constant| match constant.of_type {
            Type::String => (0, model.world.text(Symbol::from_value(constant.value))),
            _ => (constant.value.to_bits(), ""),
        });
        let tunable = weights.chain([model.event(id).mtth().map(|mtth| mtth.months())]).map(|it| it.map(f64::to_bits));
        (tunable.collect::<Vec<_>>(), model.event(id).is_daily(), constants.collect::<Vec<_>>())
    });
    let pins = sides.map(|(model, id)| {
        let own = model.choices.iter().filter(|choice| choice.event == id);
        let mut pins: Vec<_> = own.map(|it| (it.nation.map(|nation| model.world.text(nation)), it.option)).collect();
        pins.sort_unstable();
        pins
    });
    numbers[0] != numbers[1]
        || pins[0] != pins[1]
        || (texts[0] != texts[1] && unspaced(texts[0]).ne(unspaced(texts[1])))
}

/// A script without the white space that is outside its quotes.
fn unspaced(script: &str) -> impl Iterator<Item = char> {
    let parts = script.lines().flat_map(|line| line.split('"').enumerate());
    parts.flat_map(|(index, part)| part.chars().filter(move |c| index % 2 == 1 || !c.is_whitespace()))
}
