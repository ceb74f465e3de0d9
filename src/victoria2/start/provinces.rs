//! Provinces at the start: where they lie, who owns them, and who lives in them.

use std::collections::BTreeMap;

use super::{BUILDINGS, FACTORY, GameData, WorldBuilder};
use crate::model::Symbol;
use crate::paradox::syntax::{ScriptEntry, Word, blocks};
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{Field, POP, PROVINCE};
use crate::victoria2::name_uses::NameKind;
use crate::victoria2::read::registry::Class;

/// The size of each pop, by its province, type, culture and religion.
pub type PopSizes<'h> = BTreeMap<(u64, [&'h str; 3]), f64>;

pub fn census<'h>(data: &GameData<'h>) -> PopSizes<'h> {
    let mut census = PopSizes::new();
    for province in &data.history.pops {
        let Some(id) = province.key.id().filter(|id| data.map.land.contains(id)) else { continue };
        for pop in blocks(province.entries()) {
            let name = |field: &str| pop.field(field).map_or("", |word| word.text.as_str());
            let size = pop.field("size").and_then(Word::number).unwrap_or_default().max(0.0);
            *census.entry((id, [pop.name(), name("culture"), name("religion")])).or_default() += size;
        }
    }
    census
}

pub fn fill(builder: &mut WorldBuilder, data: &GameData, census: &PopSizes) {
    for (&id, entries) in &data.history.provinces {
        let Some(province) = builder.province(id) else { continue };
        entries.iter().for_each(|entry| _ = apply(builder, province, entry));
    }
    populate(builder, data, census);
    locate(builder, data);
    draw_borders(builder, data);
    for province in builder.world.kind(PROVINCE).members() {
        assign_to_state(builder, province);
    }
    [Owner, CoreOf, StateOf, Location, OccupiedFrom].into_iter().for_each(|link| builder.mirror(link));
}

/// What is left out, such as party loyalty, feeds only the parts of the game that are not played.
fn apply(builder: &mut WorldBuilder, province: Symbol, entry: &ScriptEntry) -> Option<()> {
    let word = entry.word().or_else(|| entry.field("building"))?;
    let country = |builder: &WorldBuilder| builder.country(&word.text);
    match entry.name() {
        "owner" => builder.put(province, Owner, country(builder).unwrap_or_default().value()),
        "controller" => builder.put(province, Controller, country(builder).unwrap_or_default().value()),
        key @ ("add_core" | "remove_core") => {
            builder.set_membership(province, CoreOf.id(), country(builder)?, key == "add_core");
        }
        "trade_goods" => builder.put_name(province, Goods.id(), &word.text),
        "terrain" => builder.put_name(province, Terrain.id(), &word.text),
        "life_rating" => builder.put(province, LifeRating, word.number()?),
        "colonial" | "colony" => builder.put(province, Colonial, word.truth()?),
        "is_slave" => builder.put(province, Slave, word.truth()?),
        "set_province_flag" => builder.raise_flag(province, NameKind::ProvinceFlag, &word.text, true),
        key if BUILDINGS.contains(&key) => {
            let building = builder.world.symbol(key);
            builder.set_membership(province, Buildings.id(), building, word.truth()?);
        }
        "state_building" => {
            for building in [word.text.as_str(), FACTORY].map(|name| builder.world.symbol(name)) {
                builder.include(province, Buildings, building);
            }
            builder.add(province, FactoryLevels, entry.field("level").and_then(Word::number).unwrap_or(1.0).max(0.0));
        }
        _ => {}
    }
    Some(())
}

fn populate(builder: &mut WorldBuilder, data: &GameData, census: &PopSizes) {
    let mut sizes: [BTreeMap<(Symbol, Symbol), f64>; 2] = Default::default();
    for (pop, (&(id, names), &size)) in builder.world.kind(POP).members().zip(census) {
        let Some(province) = builder.province(id) else { continue };
        let symbols = names.map(|name| builder.world.symbol(name));
        for (symbol, (own, set)) in
            symbols.into_iter().zip([(PopType, PopTypes), (PopCulture, Cultures), (PopReligion, Religions)])
        {
            builder.put(pop, own, symbol.value());
            builder.set_membership(province, set.id(), symbol, symbol != Symbol::NOBODY);
        }
        let strata = data.registry.find(Class::PopType, names[0]).and_then(|pop_type| pop_type.field("strata"));
        builder.put_name(pop, Strata.id(), strata.map_or("poor", |word| &word.text));
        builder.put(pop, Location, province.value());
        builder.put(pop, PopSize, size);
        builder.add(province, Population, size);
        sizes.iter_mut().zip(&symbols[1..]).for_each(|(sizes, &it)| *sizes.entry((province, it)).or_default() += size);
    }
    for (sizes, main) in sizes.into_iter().zip([MainCulture, MainReligion]) {
        let mut sizes: Vec<_> = sizes.into_iter().collect();
        // The largest is written last.
        sizes.sort_by(|a, b| a.1.total_cmp(&b.1));
        sizes.into_iter().for_each(|((province, name), _)| builder.put(province, main, name.value()));
    }
}

fn locate(builder: &mut WorldBuilder, data: &GameData) {
    for (field, lists) in [(Region, &data.map.regions), (Continent, &data.map.continents)] {
        for (name, ids) in lists {
            let mut members: Vec<Symbol> = ids.iter().filter_map(|&id| builder.province(id)).collect();
            members.retain(|&province| builder.named(province, field) == Symbol::NOBODY);
            for &province in &members {
                builder.put_name(province, field.id(), name);
                if field == Region {
                    members.iter().for_each(|&mate| builder.include(province, RegionMates, mate));
                }
            }
        }
    }
    for province in builder.world.kind(PROVINCE).members() {
        builder.include(province, RegionMates, province);
    }
}

fn draw_borders(builder: &mut WorldBuilder, GameData { map, positions, .. }: &GameData) {
    for (here, there) in map.borders.iter().chain(&positions.borders).flat_map(|&(a, b)| [(a, b), (b, a)]) {
        match (builder.province(here), builder.province(there)) {
            (Some(here), Some(there)) => builder.include(here, Borders, there),
            (Some(here), None) if map.seas.contains(&there) && positions.ports.is_empty() => {
                builder.put(here, Coastal, true)
            }
            _ => {}
        }
    }
    positions
        .ports
        .iter()
        .for_each(|&id| builder.province(id).into_iter().for_each(|it| builder.put(it, Coastal, true)));
    let naval_base = builder.world.symbol("naval_base");
    for province in builder.world.kind(PROVINCE).members().filter(|_| !map.is_drawn) {
        for mate in builder.members(province, RegionMates) {
            if mate != province && positions.borders.is_empty() {
                builder.include(province, Borders, mate);
            }
        }
        if builder.members(province, Buildings).contains(&naval_base) {
            builder.put(province, Coastal, true);
        }
    }
}

/// Enters a province in its state, and with its owner.
fn assign_to_state(builder: &mut WorldBuilder, province: Symbol) {
    let owner = builder.named(province, Owner);
    let mut state = builder.members(province, RegionMates);
    state.retain(|&mate| builder.named(mate, Owner) == owner);
    state.iter().for_each(|&mate| builder.include(province, StateMates, mate));
    let largest =
        state.iter().max_by(|a, b| builder.number(**a, Population).total_cmp(&builder.number(**b, Population)));
    let is_head = largest == Some(&province);
    builder.put(province, StateCapital, is_head);
    builder.set_membership(province, ResizedStates.id(), province, is_head);
    builder.include(province, Reclaimed, province);
    // History marks some of a state's provinces, and the game takes that for the whole state.
    let anywhere = |builder: &WorldBuilder, field: Field| state.iter().any(|&mate| builder.number(mate, field) != 0.0);
    [Colonial, Slave].into_iter().for_each(|field| builder.put(province, field, anywhere(builder, field)));
    if owner == Symbol::NOBODY {
        return;
    }
    builder.put(province, Owned, true);
    if builder.named(province, Controller) == Symbol::NOBODY {
        builder.put(province, Controller, owner.value());
    }
    let controller = builder.named(province, Controller);
    if controller != owner {
        builder.put(province, OccupiedFrom, owner.value());
        builder.add(owner, OccupiedCount, 1.0);
        builder.add(owner, Revolts, f64::from(builder.country("reb") == Some(controller)));
    }
    builder.put(owner, Exists, true);
    builder.add(owner, Size, 1.0);
    builder.add(owner, Inhabitants, builder.number(province, Population));
    builder.add(owner, Factories, builder.number(province, FactoryLevels));
    if is_head {
        builder.put(province, StateOf, owner.value());
    }
}
