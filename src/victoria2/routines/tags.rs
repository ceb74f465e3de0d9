//! A country changes its tag.

use super::{COUNTRY, Procedure, set_core};
use crate::model::{Expr, StatementKind, VariableId};
use crate::victoria2::env::ModVariables;
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{Field, NATION, PROVINCE, WAR};
use crate::victoria2::shorthand::*;
use crate::victoria2::start::WorldBuilder;

/// Tags are fixed entities, so it is the country's state that moves.
pub fn change_tag(heir: VariableId, vars: &ModVariables, annex: &Procedure, builder: &mut WorldBuilder) -> Statements {
    const KEPT: &[Field] = &[
        Ai,
        PrimaryCulture,
        Accepted,
        Religion,
        Government,
        NationalValue,
        TechSchool,
        Civilized,
        Prestige,
        Infamy,
        Money,
        Plurality,
        Literacy,
        Militancy,
        Consciousness,
        Access,
        AtWar,
        Exhaustion,
        Rank,
        GreatPower,
        SecondaryPower,
        MilitaryScore,
        IndustrialScore,
        RulingParty,
        RulingIdeology,
        Hardship,
        Industry,
        Brigades,
        Ships,
        ResearchPoints,
        Studying,
        Technologies,
        LeastLifeRating,
        Progress,
        WasCivilized,
        PoliticalWant,
        SocialWant,
        NextElection,
        Campaigning,
        ClaimTarget,
        ClaimGoal,
        Courted,
        IsSubstate,
    ];
    let [old, third] = ["old", "third"].map(|name| builder.local(name, COUNTRY));
    let of_the_mod = vars.reforms.values().chain(vars.counters.values()).chain(vars.seats.values().map(|seat| &seat.1));
    let kept = KEPT.iter().map(|field| field.id()).chain(of_the_mod.copied());
    let superiors = [Overlord, SphereOwner];
    let succeed = [
        steps(kept.map(|variable| set(variable, variable.of(old)))),
        steps(superiors.map(|above| set(above, either(above.of(old).equals(ID), NOBODY, above.of(old))))),
        when(Overlord.equals(NOBODY), [update(IsSubstate, false)]),
        when(Enemies.any(ID.differs(old)), [update(AtWar, true)]),
        set(RightfulCapital, Capital.of(old)),
        set(Successor, ID),
        update(Exists, true),
        when(GreatPower, [include(GreatPowers, ID)]),
    ];
    let copy = |to: Expr, from: Expr| when((&to).differs(&from), [set(to, from)]);
    let attitudes = [vars.relation, vars.truce, vars.claim].map(|variable| {
        let ours = copy(entry(variable, third), entry(variable, third).of(old));
        steps([copy(entry(variable, heir), entry(variable, old)), within(NATION, heir, [ours])])
    });
    let ties = [Allies, Access, Enemies].map(|ties| when(ties.has(old), [exclude(ties, old), include(ties, heir)]));
    let redirect = [
        set(third, ID),
        steps(attitudes),
        steps(ties),
        steps(superiors.map(|it| when(it.equals(old), [set(it, heir)]))),
    ];
    let wars = [(Offensives, Attackers, Attacker), (Defensives, Defenders, Defender)].map(|(wars, side, leader)| {
        each(WAR, wars, true, [include(side, heir), when(leader.equals(old), [set(leader, heir)])])
    });
    let change = [
        set(old, ID),
        exclude(Enemies, heir),
        within(NATION, heir, succeed),
        statement(StatementKind::SwapModifiers(NATION, heir.expr())),
        each(NATION, Tags, ID.differs(heir), redirect),
        each(PROVINCE, Cores, true, [set_core(heir, true), set_core(old, false)]),
        steps(wars),
        set(Successor, heir),
        include(Renamed, ID),
        annex.call(heir),
        set(Ai, true),
    ];
    when(all_of([Exists.expr(), heir.names_someone(), heir.differs(ID)]), change)
}
