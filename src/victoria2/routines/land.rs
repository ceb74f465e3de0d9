//! A province changes hands, and a country may begin or end with it.

use super::{COUNTRY, Procedure, accept_cultures, set_free};
use crate::model::VariableId;
use crate::victoria2::env::ModVariables;
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{Field, NATION, PROVINCE, one};
use crate::victoria2::read::registry::Class;
use crate::victoria2::shorthand::*;
use crate::victoria2::start::{GameData, WorldBuilder};

/// Hands the province in scope to a country, which may come into being by it, or to nobody.
pub fn cede(
    vars: &ModVariables,
    [appoint, occupy]: [&Procedure; 2],
    isolate: &Routine,
    data: &GameData,
    builder: &mut WorldBuilder,
) -> Procedure {
    Procedure::new("taker", COUNTRY, builder, |taker, builder| {
        let giver = builder.local("giver", COUNTRY);
        let (found, drop_modifiers) = (found(giver, vars, appoint, data, builder), drop_modifiers(data, builder));
        let transfer = [
            set(giver, Owner),
            occupy.call(Owner),
            when(giver.names_someone().and(not(Exists.of(taker))), [within(NATION, taker, [found])]),
            // A change of tag is no change of hands.
            when(Successor.of(giver).differs(taker), [drop_modifiers]),
            move_province(giver, taker, isolate, builder),
        ];
        when(Owner.differs(taker), transfer)
    })
}

/// Puts the province in scope under a country's control, and keeps its owner's counts.
pub fn occupy(builder: &mut WorldBuilder) -> Procedure {
    Procedure::new("occupier", COUNTRY, builder, |occupier, _| {
        let count = |total: Field, amount: f64| within(NATION, Owner, [add(total, amount)]);
        let note = |sign: f64| {
            let by_rebels = when(Controller.equals(RebelTag), [count(Revolts, sign)]);
            when(Controller.differs(Owner), [count(OccupiedCount, sign), by_rebels])
        };
        let change = [
            note(-1.0),
            set(Controller, occupier),
            update(ControlDays, 0.0),
            update(OccupiedFrom, either(Controller.equals(Owner), NOBODY, Owner)),
            note(1.0),
        ];
        when(all_of([Owned.expr(), occupier.names_someone(), Controller.differs(occupier)]), change)
    })
}

/// Runs a body for one member of a set of provinces that passes, if any does.
fn for_one(provinces: Field, condition: impl IntoExpr, body: impl IntoIterator<Item = Statements>) -> Statements {
    visit(PROVINCE, Some(provinces.expr()), condition, Some(site("province")), steps(body))
}

/// A country that has lost its last province keeps its flags and cores, and loses its ties.
fn dissolve(country: VariableId, isolate: &Routine) -> Statements {
    steps([
        set(Exists, false),
        set(Capital, RightfulCapital),
        set_free(),
        run(isolate),
        each(NATION, Enemies, true, [exclude(Enemies, country), set(AtWar, Enemies.any(true))]),
        steps([Access, Offensives, Defensives].map(clear)),
        exclude(GreatPowers, ID),
        steps([AtWar, GreatPower, SecondaryPower].map(|field| set(field, false))),
    ])
}

/// A country that comes into being takes after the `giver` of its first province.
fn found(
    giver: VariableId,
    vars: &ModVariables,
    appoint: &Procedure,
    data: &GameData,
    builder: &mut WorldBuilder,
) -> Statements {
    let fields = [
        Civilized,
        WasCivilized,
        Progress,
        Government,
        NationalValue,
        TechSchool,
        Plurality,
        Consciousness,
        Technologies,
        Industry,
        PoliticalWant,
        SocialWant,
    ]
    .map(Field::id);
    let variables = fields.into_iter().chain(vars.reforms.values().copied()).chain(vars.seats.values().map(|it| it.1));
    let inventions = data.name_uses.inventions.iter().map(String::as_str);
    let knowledge = data.registry.names(Class::Technology).chain(inventions).map(|name| {
        let known = builder.knowledge(name);
        when(known.differs(known.of(giver)), [when_else(known, [set(known, false)], [set(known, true)])])
    });
    steps([
        steps(variables.map(|variable| set(variable, variable.of(giver)))),
        steps(knowledge),
        steps([Prestige, Infamy, Exhaustion].map(|field| update(field, 0.0))),
        set(Studying, NOBODY),
        appoint.call(RulingIdeology.of(giver)),
        when(IsUnion, [accept_cultures(Union.equals(Actor), true)]),
    ])
}

/// For a province that changes hands. A modifier that is ever given for good is taken to stay.
fn drop_modifiers(data: &GameData, builder: &mut WorldBuilder) -> Statements {
    let timed = data.name_uses.province_modifiers.iter().filter(|(_, is_timed)| **is_timed);
    steps(timed.map(|(name, _)| builder.world.modifier(name)).map(|modifier| when(modifier, [set(modifier, false)])))
}

/// Takes the province in scope out of the giver's state and totals, and puts it into the taker's.
fn move_province(giver: VariableId, taker: VariableId, isolate: &Routine, builder: &mut WorldBuilder) -> Statements {
    let [land, seat] = ["land", "seat"].map(|name| builder.local(name, one(PROVINCE)));
    let count = |sign: f64| {
        let amounts = [
            (Size, 1.0.expr()),
            (Inhabitants, Population.in_province(land)),
            (Factories, FactoryLevels.in_province(land)),
        ];
        steps(amounts.map(|(total, amount)| when((&amount).above(0.0), [add(total, amount.times(sign))])))
    };
    let leave_state = [
        when(StateCapital, [for_one(StateMates, ID.differs(land), [set(StateCapital, true), set(StateOf, giver)])]),
        each(PROVINCE, StateMates, StateCapital, [include(ResizedStates, ID)]),
        clear(StateMates),
    ];
    let join_state = [
        each(PROVINCE, RegionMates, Owner.equals(taker), [include(StateMates, land)]),
        update(StateCapital, StateMates.count().equals(1.0)),
        update(StateOf, either(StateCapital, taker, NOBODY)),
        each(PROVINCE, StateMates, StateCapital, [include(ResizedStates, ID)]),
    ];
    let new_capital = [
        for_one(Provinces, true, [set(seat, ID)]),
        for_one(Provinces, not(Colonial), [set(seat, ID)]),
        set(Capital, seat),
    ];
    let lose = [
        count(-1.0),
        when_else(Size.equals(0.0), [dissolve(giver, isolate)], [when(Capital.equals(land), new_capital)]),
        include(Redrawn, ID),
    ];
    let gain = [
        count(1.0),
        update(Exists, true),
        when(Size.equals(1.0).or(RightfulCapital.equals(land)), [set(Capital, land)]),
        include(Redrawn, ID),
    ];
    steps([
        set(land, ID),
        steps(leave_state),
        set(Owner, taker),
        set(Controller, taker),
        update(Owned, taker.names_someone()),
        when_else(Owned, [exclude(EmptyProvinces, ID)], [include(EmptyProvinces, ID)]),
        update(Colonial, all_of([Civilized.of(taker), not(CoreOf.has(taker)), Colonial.or(not(Civilized.of(giver)))])),
        steps(join_state),
        within(NATION, giver, lose),
        within(NATION, taker, gain),
    ])
}
