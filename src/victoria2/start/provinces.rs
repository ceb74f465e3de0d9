//! Provinces at the start: where they lie, who owns them, and who lives in them.

use std::collections::BTreeMap;

use super::{BUILDINGS, FACTORY, Origins, Stage};
use crate::model::Symbol;
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{Field, POP, PROVINCE};
use crate::victoria2::mentions::Mark;
use crate::victoria2::read::catalog::Class;
use crate::victoria2::read::syntax::{Entry, Word, blocks};

/// The size of each pop, by its province, type, culture and religion.
pub type Census<'h> = BTreeMap<(u64, [&'h str; 3]), f64>;

pub fn census<'h>(origins: &Origins<'h>) -> Census<'h> {
    let mut census = Census::new();
    for province in &origins.history.pops {
        let Some(id) = province.key.id().filter(|id| origins.map.land.contains(id)) else { continue };
        for pop in blocks(province.entries()) {
            let name = |field: &str| pop.field(field).map_or("", |word| word.text.as_str());
            let size = pop.field("size").and_then(Word::number).unwrap_or_default().max(0.0);
            *census.entry((id, [pop.name(), name("culture"), name("religion")])).or_default() += size;
        }
    }
    census
}

pub fn fill(stage: &mut Stage, origins: &Origins, census: &Census) {
    for (&id, entries) in &origins.history.provinces {
        let Some(province) = stage.province(id) else { continue };
        entries.iter().for_each(|entry| _ = apply(stage, province, entry));
    }
    settle(stage, origins, census);
    locate(stage, origins);
    draw_borders(stage, origins);
    for province in stage.world.kind(PROVINCE).members() {
        allot(stage, province);
    }
}

/// What is left out, such as party loyalty, feeds only the parts of the game that are not played.
fn apply(stage: &mut Stage, province: Symbol, entry: &Entry) -> Option<()> {
    let word = entry.word().or_else(|| entry.field("building"))?;
    let country = |stage: &Stage| stage.country(&word.text);
    match entry.name() {
        "owner" => stage.put(province, Owner, country(stage).unwrap_or_default().value()),
        "controller" => stage.put(province, Controller, country(stage).unwrap_or_default().value()),
        key @ ("add_core" | "remove_core") => {
            let country = country(stage)?;
            stage.enrol(province, CoreOf.id(), country, key == "add_core");
            stage.enrol(country, Cores.id(), province, key == "add_core");
        }
        "trade_goods" => stage.put_name(province, Goods.id(), &word.text),
        "terrain" => stage.put_name(province, Terrain.id(), &word.text),
        "life_rating" => stage.put(province, LifeRating, word.number()?),
        "colonial" | "colony" => stage.put(province, Colonial, word.truth()?),
        "is_slave" => stage.put(province, Slave, word.truth()?),
        "set_province_flag" => stage.raise_flag(province, Mark::ProvinceFlag, &word.text, true),
        key if BUILDINGS.contains(&key) => {
            let building = stage.world.symbol(key);
            stage.enrol(province, Buildings.id(), building, word.truth()?);
        }
        "state_building" => [word.text.as_str(), FACTORY].into_iter().for_each(|name| {
            let building = stage.world.symbol(name);
            stage.include(province, Buildings, building);
        }),
        _ => {}
    }
    Some(())
}

fn settle(stage: &mut Stage, origins: &Origins, census: &Census) {
    let mut sizes: [BTreeMap<(Symbol, Symbol), f64>; 2] = Default::default();
    for (pop, (&(id, names), &size)) in stage.world.kind(POP).members().zip(census) {
        let Some(province) = stage.province(id) else { continue };
        let symbols = names.map(|name| stage.world.symbol(name));
        for (symbol, (own, set)) in
            symbols.into_iter().zip([(PopType, PopTypes), (PopCulture, Cultures), (PopReligion, Religions)])
        {
            stage.put(pop, own, symbol.value());
            stage.include(province, set, symbol);
        }
        let strata = origins.catalog.find(Class::PopType, names[0]).and_then(|pop_type| pop_type.field("strata"));
        stage.put_name(pop, Strata.id(), strata.map_or("poor", |word| &word.text));
        stage.put(pop, Location, province.value());
        stage.put(pop, PopSize, size);
        stage.include(province, Pops, pop);
        stage.put(province, Population, stage.number(province, Population) + size);
        sizes.iter_mut().zip(&symbols[1..]).for_each(|(sizes, &it)| *sizes.entry((province, it)).or_default() += size);
    }
    for (sizes, main) in sizes.into_iter().zip([MainCulture, MainReligion]) {
        let mut sizes: Vec<_> = sizes.into_iter().collect();
        // The largest is written last.
        sizes.sort_by(|a, b| a.1.total_cmp(&b.1));
        sizes.into_iter().for_each(|((province, name), _)| stage.put(province, main, name.value()));
    }
}

fn locate(stage: &mut Stage, origins: &Origins) {
    for (field, lists) in [(Region, &origins.map.regions), (Continent, &origins.map.continents)] {
        for (name, ids) in lists {
            let mut members: Vec<Symbol> = ids.iter().filter_map(|&id| stage.province(id)).collect();
            members.retain(|&province| stage.named(province, field) == Symbol::NOBODY);
            for &province in &members {
                stage.put_name(province, field.id(), name);
                if field == Region {
                    members.iter().for_each(|&mate| stage.include(province, RegionMates, mate));
                }
            }
        }
    }
    for province in stage.world.kind(PROVINCE).members() {
        stage.include(province, RegionMates, province);
    }
}

fn draw_borders(stage: &mut Stage, Origins { map, .. }: &Origins) {
    for (here, there) in map.borders.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
        match (stage.province(here), stage.province(there)) {
            (Some(here), Some(there)) => stage.include(here, Borders, there),
            (Some(here), None) if map.seas.contains(&there) => stage.put(here, Coastal, true),
            _ => {}
        }
    }
    let naval_base = stage.world.symbol("naval_base");
    for province in stage.world.kind(PROVINCE).members().filter(|_| !map.is_drawn) {
        let mates = stage.members(province, RegionMates).into_iter();
        mates.filter(|&mate| mate != province).for_each(|mate| stage.include(province, Borders, mate));
        if stage.members(province, Buildings).contains(&naval_base) {
            stage.put(province, Coastal, true);
        }
    }
}

/// Enters a province in its state, and with its owner.
fn allot(stage: &mut Stage, province: Symbol) {
    let owner = stage.named(province, Owner);
    let mut state = stage.members(province, RegionMates);
    state.retain(|&mate| stage.named(mate, Owner) == owner);
    state.iter().for_each(|&mate| stage.include(province, StateMates, mate));
    let largest = state.iter().max_by(|a, b| stage.number(**a, Population).total_cmp(&stage.number(**b, Population)));
    let is_head = largest == Some(&province);
    stage.put(province, StateCapital, is_head);
    // History marks some of a state's provinces, and the game takes that for the whole state.
    let anywhere = |stage: &Stage, field: Field| state.iter().any(|&mate| stage.number(mate, field) != 0.0);
    [Colonial, Slave].into_iter().for_each(|field| stage.put(province, field, anywhere(stage, field)));
    if owner == Symbol::NOBODY {
        return;
    }
    stage.put(province, Owned, true);
    if stage.named(province, Controller) == Symbol::NOBODY {
        stage.put(province, Controller, owner.value());
    }
    stage.put(owner, Exists, true);
    stage.put(owner, Size, stage.number(owner, Size) + 1.0);
    stage.include(owner, Provinces, province);
    stage.enrol(owner, States.id(), province, is_head);
}
