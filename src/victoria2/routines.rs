//! The routines that keep the world consistent as land, ties and tags change.

use super::env::ModVariables;
use super::fields::Field::*;
use super::fields::{CULTURE, Field, NATION, NUMBER, PARTY, PROVINCE, Shape, TEXT, one};
use super::read::registry::Class;
use super::shorthand::*;
use super::start::{GameData, WorldBuilder};
use crate::model::{Expr, StatementKind, VariableId};

/// A routine with a parameter.
pub struct Procedure {
    parameter: VariableId,
    body: Routine,
}

impl Procedure {
    fn new(
        name: &str,
        takes: Shape,
        builder: &mut WorldBuilder,
        body: impl FnOnce(VariableId, &mut WorldBuilder) -> Statements,
    ) -> Self {
        let parameter = builder.local(name, takes);
        Self { parameter, body: body(parameter, builder).into() }
    }

    pub fn call(&self, argument: impl IntoExpr) -> Statements {
        steps([set(self.parameter, argument), run(&self.body)])
    }

    /// Runs it for another country, with the one in scope as its argument.
    pub fn call_for(&self, country: impl IntoExpr) -> Statements {
        steps([set(self.parameter, ID), within(NATION, country, [run(&self.body)])])
    }
}

/// Each runs for the country in scope, or the province for `cede`.
pub struct Routines {
    pub cede: Procedure,
    pub annex: Procedure,
    pub release: Procedure,
    pub subjugate: Procedure,
    pub declare_war: Procedure,
    pub end_war: Procedure,
    /// Ends a war with a truce.
    pub make_peace: Procedure,
    pub change_tag: Procedure,
    pub appoint: Procedure,
    pub isolate: Routine,
    /// Puts a party that the government allows in the place of one that it does not.
    pub reappoint: Routine,
    pub rescale_seats: Routine,
}

const COUNTRY: Shape = one(NATION);

/// Does the same to the country in scope and to `other`, each with the id of the opposite one.
pub fn mutually(other: impl IntoExpr, statements: impl Fn(Field) -> Statements) -> Statements {
    let both = [statements(Partner), set(Actor, ID), within(NATION, Partner, [statements(Actor)])];
    steps([set(Partner, other), when(Partner.names_someone().and(Partner.differs(ID)), both)])
}

/// Makes the province in scope a core of a country, or no longer one.
pub fn set_core(country: impl IntoExpr, is_core: bool) -> Statements {
    steps([set_membership(CoreOf, country, is_core), include(Reclaimed, ID)])
}

/// Has the country in scope accept every culture that passes but its primary one, or none of them. The condition knows
/// that country as [`Actor`].
pub fn accept_cultures(condition: Expr, accepts: bool) -> Statements {
    let accept = steps([set(Chosen, ID), within(NATION, Actor, [set_membership(Accepted, Chosen, accepts)])]);
    steps([set(Actor, ID), visit(CULTURE, None, condition.and(ID.differs(PrimaryCulture.of(Actor))), None, accept)])
}

/// Frees the country in scope from its overlord.
pub fn set_free() -> Statements {
    steps([set(Overlord, NOBODY), set(IsSubstate, false)])
}

/// Runs a body for one member of a set of provinces that passes, if any does.
fn for_one(provinces: Field, condition: impl IntoExpr, body: impl IntoIterator<Item = Statements>) -> Statements {
    visit(PROVINCE, Some(provinces.expr()), condition, Some(site("province")), steps(body))
}

impl Routines {
    pub fn new(vars: &ModVariables, data: &GameData, builder: &mut WorldBuilder) -> Self {
        let end_war = Procedure::new("foe", COUNTRY, builder, |foe, _| {
            when(Enemies.has(foe), [exclude(Enemies, foe), mutually(foe, |_| set(AtWar, Enemies.any(true)))])
        });
        let make_peace = Procedure::new("foe", COUNTRY, builder, |foe, _| {
            let truce_ends = now().plus(data.assumptions.number("war.truce_months"));
            when(Enemies.has(foe), [end_war.call(foe), mutually(foe, |them| set(entry(vars.truce, them), &truce_ends))])
        });
        let declare_war = Procedure::new("foe", COUNTRY, builder, |foe, _| {
            let declare = [exclude(Allies, foe), include(Enemies, foe), mutually(foe, |_| set(AtWar, true))];
            when(can_deal_with(foe), declare)
        });
        let subjugate = Procedure::new("overlord", COUNTRY, builder, |overlord, _| {
            let submit = [
                each(NATION, Subjects, ID.equals(overlord), [set_free()]),
                when(Overlord.differs(overlord), [clear(Allies)]),
                set(Overlord, overlord),
                set(IsSubstate, false),
                end_war.call(overlord),
            ];
            when(can_deal_with(overlord), submit)
        });
        let isolate: Routine = steps([
            clear(Allies),
            each(NATION, Subjects, true, [set_free()]),
            clear(Sphere),
            update(SphereOwner, NOBODY),
        ])
        .into();
        let party = builder.local("party", one(PARTY));
        // A country whose parties are left to the base game is taken to have one of every ideology.
        let appoint = Procedure::new("ideology", TEXT, builder, |ideology, _| {
            let seat = seat_party(party, PartyIdeology.equals(ideology));
            when_else(Parties.any(true), [seat], [set(RulingIdeology, ideology)])
        });
        let cede = Procedure::new("taker", COUNTRY, builder, |taker, builder| {
            let giver = builder.local("giver", COUNTRY);
            let (found, drop_modifiers) = (found(giver, vars, &appoint, data, builder), drop_modifiers(data, builder));
            let transfer = [
                set(giver, Owner),
                when(giver.names_someone().and(not(Exists.of(taker))), [within(NATION, taker, [found])]),
                // A change of tag is no change of hands.
                when(Successor.of(giver).differs(taker), [drop_modifiers]),
                move_province(giver, taker, &isolate, builder),
            ];
            when(Owner.differs(taker), transfer)
        });
        let mut hand_over = |condition: fn(VariableId) -> Expr| {
            Procedure::new("heir", COUNTRY, builder, |heir, _| {
                let provinces = each(PROVINCE, Provinces, condition(heir), [cede.call(heir)]);
                when(heir.names_someone().and(heir.differs(ID)), [provinces])
            })
        };
        let (annex, release) = (hand_over(|_| true.expr()), hand_over(|heir| CoreOf.has(heir)));
        Self {
            change_tag: Procedure::new("heir", COUNTRY, builder, |heir, builder| {
                change_tag(heir, vars, &annex, builder)
            }),
            reappoint: reappoint(party, data, builder),
            rescale_seats: rescale_seats(vars, builder),
            cede,
            annex,
            release,
            subjugate,
            declare_war,
            end_war,
            make_peace,
            appoint,
            isolate,
        }
    }
}

/// Whether the country in scope and another both exist.
pub fn can_deal_with(other: impl IntoExpr + Copy) -> Expr {
    all_of([Exists.expr(), Exists.of(other), ID.differs(other)])
}

/// A country that has lost its last province keeps its flags and cores, and loses its ties.
fn dissolve(country: VariableId, isolate: &Routine) -> Statements {
    steps([
        set(Exists, false),
        set(Capital, RightfulCapital),
        set_free(),
        run(isolate),
        each(NATION, Enemies, true, [exclude(Enemies, country), set(AtWar, Enemies.any(true))]),
        clear(Access),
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
    let fields = [Civilized, Government, NationalValue, TechSchool, Plurality, Consciousness, TechYear].map(Field::id);
    let variables = fields.into_iter().chain(vars.reforms.values().copied()).chain(vars.seats.values().map(|it| it.1));
    let inventions = data.name_uses.inventions.iter().map(String::as_str);
    let knowledge = data.registry.names(Class::Technology).chain(inventions).map(|name| {
        let known = builder.knowledge(name);
        when(known.differs(known.of(giver)), [when_else(known, [set(known, false)], [set(known, true)])])
    });
    steps([
        steps(variables.map(|variable| set(variable, variable.of(giver)))),
        steps(knowledge),
        steps([Prestige, Infamy].map(|field| update(field, 0.0))),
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
        update(Colonial, all_of([Civilized.of(taker), not(CoreOf.has(taker)), Colonial.or(not(Civilized.of(giver)))])),
        steps(join_state),
        within(NATION, giver, lose),
        within(NATION, taker, gain),
    ])
}

/// Tags are fixed entities, so it is the country's state that moves.
fn change_tag(heir: VariableId, vars: &ModVariables, annex: &Procedure, builder: &mut WorldBuilder) -> Statements {
    const KEPT: [Field; 27] = [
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
        TechYear,
        IsSubstate,
    ];
    let [old, third] = ["old", "third"].map(|name| builder.local(name, COUNTRY));
    let of_the_mod = vars.reforms.values().chain(vars.counters.values()).chain(vars.seats.values().map(|seat| &seat.1));
    let kept = KEPT.map(Field::id).into_iter().chain(of_the_mod.copied());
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
    let change = [
        set(old, ID),
        exclude(Enemies, heir),
        within(NATION, heir, succeed),
        statement(StatementKind::SwapModifiers(NATION, heir.expr())),
        each(NATION, Tags, ID.differs(heir), redirect),
        each(PROVINCE, Cores, true, [set_core(heir, true), set_core(old, false)]),
        set(Successor, heir),
        include(Renamed, ID),
        annex.call(heir),
        set(Ai, true),
    ];
    when(all_of([Exists.expr(), heir.names_someone(), heir.differs(ID)]), change)
}

/// Puts in power the first of the country's parties that is active and suits, if any does. `party` is a local.
fn seat_party(party: VariableId, suits: Expr) -> Statements {
    let suits = all_of([suits, PartyFrom.at_most(now()), PartyUntil.above(now())]);
    let seat = [update(RulingParty, party), update(RulingIdeology, PartyIdeology.at(PARTY, party))];
    let choose = each(PARTY, Parties, suits, [when(party.equals(NOBODY), [set(party, ID)])]);
    steps([set(party, NOBODY), choose, when(party.names_someone(), seat)])
}

fn reappoint(party: VariableId, GameData { registry, .. }: &GameData, builder: &mut WorldBuilder) -> Routine {
    let form = builder.local("government", TEXT);
    let mut forbids = |ideology: Field| {
        any_of(registry.all(Class::Government).filter_map(|(name, government)| {
            let entry = government.entry.as_ref()?;
            let allowed = registry.names(Class::Ideology).filter(|it| entry.says_yes(it));
            let is_not: Vec<Expr> = allowed.map(|it| ideology.differs(builder.world.symbol(it))).collect();
            (!is_not.is_empty()).then(|| form.equals(builder.world.symbol(name)).and(all_of(is_not)))
        }))
    };
    let replace = when(forbids(RulingIdeology), [seat_party(party, not(forbids(PartyIdeology)))]);
    steps([set(form, Government), replace]).into()
}

fn rescale_seats(vars: &ModVariables, builder: &mut WorldBuilder) -> Routine {
    let (total, seats) = (builder.local("total", NUMBER), || vars.seats.values().map(|seat| seat.1));
    let rescale = when(total.above(0.0), seats().map(|share| set(share, share.over(total))));
    steps([set(total, 0.0), steps(seats().map(|share| add(total, share))), rescale]).into()
}
