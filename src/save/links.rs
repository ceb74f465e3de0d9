//! Makes links agree with their inverses, where an edit to the mod or a what-if has come between them and a save.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use crate::model::{Symbol, Type, Value, VariableId, World};

type Values = HashMap<(Symbol, VariableId), Value>;

/// `changed` has the saved values that differ from `starts`, and gains whatever must change with them. A link that
/// holds one entity is believed before a set, and a saved value before one that the scenario starts with.
pub fn put_in_step(world: &World, mut starts: Values, changed: &mut Vec<(Symbol, VariableId, Value)>) {
    let saved: HashSet<(Symbol, VariableId)> = changed.iter().map(|it| (it.0, it.1)).collect();
    let of_links = changed.iter().filter(|it| world.variable(it.1).inverse.is_some());
    starts.extend(of_links.map(|(entity, link, value)| ((*entity, *link), value.clone())));
    for (link, variable) in (0..).map(VariableId).zip(&world.variables) {
        let Some(inverse) = variable.inverse.filter(|&inverse| link <= inverse) else { continue };
        let is_single = |side: VariableId| world.variable(side).of_type != Type::Set;
        let held = |entity: Symbol, side: VariableId| match starts.get(&(entity, side)) {
            Some(Value::Set(members)) => members.clone(),
            Some(&Value::Scalar(id)) if id != 0.0 => vec![Symbol::from_value(id)],
            _ => Vec::new(),
        };
        let ends = [(link, inverse), (inverse, link)].into_iter().flat_map(|(side, other)| {
            world.kind(world.variable(side).kind).members().map(move |entity| (entity, side, other))
        });
        let mut ends: Vec<_> = ends.collect();
        ends.sort_by_key(|&(entity, side, _)| (!is_single(side), !saved.contains(&(entity, side))));
        let mut agreed: BTreeMap<(Symbol, VariableId), BTreeSet<Symbol>> = BTreeMap::new();
        for &(entity, side, other) in &ends {
            for partner in held(entity, side) {
                let is_full = |end: (Symbol, VariableId)| is_single(end.1) && agreed.contains_key(&end);
                let is_denied = saved.contains(&(partner, other)) && !saved.contains(&(entity, side));
                if !(is_full((entity, side)) || is_full((partner, other)) || is_denied) {
                    agreed.entry((entity, side)).or_default().insert(partner);
                    agreed.entry((partner, other)).or_default().insert(entity);
                }
            }
        }
        for (entity, side, _) in ends {
            let partners: Vec<Symbol> = agreed.get(&(entity, side)).into_iter().flatten().copied().collect();
            if partners != held(entity, side) {
                let only = Value::Scalar(partners.first().unwrap_or(&Symbol::NOBODY).value());
                changed.push((entity, side, if is_single(side) { only } else { Value::Set(partners) }));
            }
        }
    }
}
