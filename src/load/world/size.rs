//! Refuses a world whose state would not fit in memory.

use crate::load::mods::ScenarioSource;
use crate::model::limits::{HEAVY_LOAD, MAX_LOAD};
use crate::model::{KindId, Model};
use crate::source::{Diagnostic, count_of, grouped};

pub fn too_large(model: &Model, scenario: &ScenarioSource) -> Option<Diagnostic> {
    let (world, load, limit) = (&model.world, model.load(), grouped(MAX_LOAD as u64));
    if load <= MAX_LOAD {
        return None;
    }
    let size = |kind: KindId| world.kind(kind).members.len();
    let tables = world.variables.iter().filter_map(|it| Some((size(it.kind).max(1) * size(it.per?), &it.name)));
    let largest_table = tables.max();
    let nations = world.nations().len();
    let diagnostic = if largest_table.is_none() && world.actors() == nations + 1 {
        let (each, nations) = (grouped((load / nations) as u64), count_of(nations, "nation"));
        let message = format!("{nations} times {each} for the events, variables and modifiers is more than {limit}");
        Diagnostic::error("limit", message).help("leave out the nations that do not matter")
    } else {
        let message = format!("a campaign would hold {} values, which is more than {limit}", grouped(load as u64));
        let mut diagnostic = Diagnostic::error("limit", message);
        diagnostic.notes.extend(largest_table.map(|(size, name)| format!("`{name}` has {}", grouped(size as u64))));
        let created = world.kinds.iter().filter_map(|kind| Some((kind.spares.as_ref()?.members.len(), &kind.noun)));
        diagnostic.help(created.max().map_or("leave out the entities that do not matter".into(), |(count, noun)| {
            format!("list fewer entities, or set `most` under `[kinds.{noun}]` to less than {}", grouped(count as u64))
        }))
    };
    let span = scenario.as_ref().and_then(|it| Some(it.span(it.content.nations.last()?.0)));
    Some(diagnostic.at(span.unwrap_or_default()).note(format!("each event and each set counts as {HEAVY_LOAD}")))
}
