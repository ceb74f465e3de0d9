//! The routines that keep the world consistent as land, ties and tags change.

use super::env::ModVariables;
use super::fields::Field::*;
use super::fields::{CULTURE, Field, NATION, PARTY, PROVINCE};
use super::read::registry::Class;
use super::shorthand::*;
use super::start::{GameData, WorldBuilder};
use crate::model::{Expr, StatementKind};

/// Each runs for the country in scope, or the province for `cede`, with its argument in [`Field::Other`].
pub struct Routines {
    pub cede: Routine,
    pub annex: Routine,
    pub release: Routine,
    pub subjugate: Routine,
    pub free: Routine,
    pub isolate: Routine,
    pub declare_war: Routine,
    pub end_war: Routine,
    /// Ends a war with a truce.
    pub make_peace: Routine,
    pub list_spheres: Routine,
    pub change_tag: Routine,
    pub appoint: Routine,
    /// Puts a party that the government allows in the place of one that it does not.
    pub reappoint: Routine,
    pub rescale_seats: Routine,
}

/// Does the same to the country in scope and to `other`, each with the id of the opposite one.
pub fn mutually(other: impl IntoExpr, statements: impl Fn(Field) -> Statements) -> Statements {
    let both = [statements(Peer), within(NATION, Peer, [statements(Me)])];
    steps([
        set(Peer, other),
        set(Me, ID),
        when(Peer.names_someone().and(Peer.differs(Me)).and(Me.names_someone()), both),
    ])
}

/// Makes the province in scope a core of a country, or no longer one.
pub fn set_core(country: impl IntoExpr, is_core: bool) -> Statements {
    let ours = within(NATION, Peer, [set_membership(Cores, Land, is_core)]);
    steps([set(Peer, country), set(Land, ID), set_membership(CoreOf, Peer, is_core), include(Reclaimed, ID), ours])
}

/// Has the country in scope accept every culture that passes but its primary one, or none of them.
pub fn accept_cultures(condition: Expr, accepts: bool) -> Statements {
    let accept = steps([set(Peer, ID), within(NATION, Me, [set_membership(Accepted, Peer, accepts)])]);
    steps([set(Me, ID), visit(CULTURE, None, condition.and(ID.differs(PrimaryCulture.of(Me))), None, accept)])
}

/// Puts in `Peer` one member of a set of provinces that passes, if any does.
fn pick(provinces: impl IntoExpr, condition: impl IntoExpr) -> Statements {
    visit(PROVINCE, Some(provinces.expr()), condition, Some(site("province")), set(Peer, ID))
}

impl Routines {
    pub fn new(vars: &ModVariables, data: &GameData, builder: &mut WorldBuilder) -> Self {
        let lay_down_arms = |foe: Field| steps([exclude(Enemies, foe), set(AtWar, Enemies.any(true))]);
        let end_war: Routine = when(Enemies.has(Other), [mutually(Other, lay_down_arms)]).into();
        let leave = within(NATION, Overlord, [exclude(Subjects, Me)]);
        let free: Routine = steps([set(Me, ID), leave, set(Overlord, NOBODY), set(IsSubstate, false)]).into();
        let submit = [
            within(NATION, Other, [when(Overlord.equals(Peer), [run(&free)])]),
            when(Overlord.differs(Other), [each(NATION, Allies, true, [exclude(Allies, Peer)]), clear(Allies)]),
            run(&free),
            set(Overlord, Other),
            within(NATION, Other, [include(Subjects, Peer)]),
            run(&end_war),
        ];
        let subjugate =
            steps([set(Peer, ID), when(all_of([Exists.expr(), Exists.of(Other), Other.differs(ID)]), submit)]).into();
        let enter = [set(Me, ID), within(NATION, SphereOwner, [include(Sphere, Me)])];
        let list_spheres: Routine = steps([
            each(NATION, Tags, Sphere.any(true), [clear(Sphere)]),
            each(NATION, Tags, SphereOwner.names_someone(), enter),
        ])
        .into();
        let isolate: Routine = steps([
            set(Gone, ID),
            each(NATION, Allies, true, [exclude(Allies, Gone)]),
            clear(Allies),
            each(NATION, Subjects, true, [run(&free)]),
            each(NATION, Tags, SphereOwner.equals(Gone), [set(SphereOwner, NOBODY)]),
            clear(Sphere),
            within(NATION, SphereOwner, [exclude(Sphere, Gone)]),
            update(SphereOwner, NOBODY),
        ])
        .into();
        let truce_ends = now().plus(data.assumptions.number("war.truce_months"));
        let sign_truce = |foe: Field| steps([lay_down_arms(foe), set(entry(vars.truce, foe), &truce_ends)]);
        let take_up_arms = |foe: Field| steps([exclude(Allies, foe), include(Enemies, foe), set(AtWar, true)]);
        let appoint = appoint();
        let cede = cede(
            dissolve_country(&free, &isolate),
            found(vars, &appoint, data, builder),
            drop_timed_modifiers(data, builder),
        );
        let hand_over = |condition: Expr| -> Routine {
            let provinces = each(PROVINCE, Provinces, condition, [call(&cede, Heir)]);
            steps([set(Heir, Other), when(Heir.names_someone().and(Heir.differs(ID)), [provinces])]).into()
        };
        let annex = hand_over(true.expr());
        Self {
            release: hand_over(CoreOf.has(Heir)),
            declare_war: when(Exists.and(Exists.of(Other)), [mutually(Other, take_up_arms)]).into(),
            make_peace: when(Enemies.has(Other), [mutually(Other, sign_truce)]).into(),
            change_tag: change_tag(vars, &annex, &free, &list_spheres),
            reappoint: reappoint(data, builder),
            appoint,
            end_war,
            list_spheres,
            rescale_seats: rescale_seats(vars),
            cede,
            annex,
            subjugate,
            free,
            isolate,
        }
    }
}

/// A country that has lost its last province keeps its flags and cores, and loses its ties.
fn dissolve_country(free: &Routine, isolate: &Routine) -> Statements {
    steps([
        set(Exists, false),
        set(Capital, RightfulCapital),
        run(free),
        run(isolate),
        each(NATION, Enemies, true, [exclude(Enemies, Gone), set(AtWar, Enemies.any(true))]),
        clear(Enemies),
        clear(Access),
        exclude(GreatPowers, ID),
        steps([AtWar, GreatPower, SecondaryPower].map(|field| set(field, 0.0))),
    ])
}

/// A country that comes into being takes after the `Giver` of its first province.
fn found(vars: &ModVariables, appoint: &Routine, data: &GameData, builder: &mut WorldBuilder) -> Statements {
    let fields = [Civilized, Government, NationalValue, TechSchool, Plurality, TechYear].map(Field::id);
    let variables = fields.into_iter().chain(vars.reforms.values().copied()).chain(vars.seats.values().map(|it| it.1));
    let inventions = data.name_uses.inventions.iter().map(String::as_str);
    let knowledge = data.registry.names(Class::Technology).chain(inventions).map(|name| {
        let known = builder.knowledge(name);
        when(known.differs(known.of(Giver)), [when_else(known, [set(known, false)], [set(known, true)])])
    });
    steps([
        steps(variables.map(|variable| set(variable, variable.of(Giver)))),
        steps(knowledge),
        steps([Prestige, Infamy].map(|field| update(field, 0.0))),
        call(appoint, RulingIdeology.of(Giver)),
        when(IsUnion, [accept_cultures(Union.equals(Me), true)]),
    ])
}

/// For a province that changes hands. A modifier that is ever given for good is taken to stay.
fn drop_timed_modifiers(data: &GameData, builder: &mut WorldBuilder) -> Statements {
    let timed = data.name_uses.province_modifiers.iter().filter(|(_, is_timed)| **is_timed);
    steps(timed.map(|(name, _)| builder.world.modifier(name)).map(|modifier| when(modifier, [set(modifier, false)])))
}

fn cede(dissolve_country: Statements, found: Statements, drop_modifiers: Statements) -> Routine {
    let new_head = [
        exclude(States, Land),
        set(Peer, NOBODY),
        pick(StateMates.in_province(Land), true),
        include(States, Peer),
        within(PROVINCE, Peer, [set(StateCapital, true)]),
    ];
    let new_capital = [pick(Provinces, true), pick(Provinces, not(Colonial)), set(Capital, Peer)];
    let lose = [
        exclude(Provinces, Land),
        add(Size, -1.0),
        when(States.has(Land), new_head),
        when_else(Size.equals(0.0), [dissolve_country], [when(Capital.equals(Land), new_capital)]),
    ];
    let gain = [
        include(Provinces, Land),
        add(Size, 1.0),
        update(Exists, true),
        when(StateMates.count().in_province(Land).equals(1.0), [include(States, Land)]),
        when(Size.equals(1.0).or(RightfulCapital.equals(Land)), [set(Capital, Land)]),
    ];
    let join = [include(StateMates, Land), set(Peer, ID), within(PROVINCE, Land, [include(StateMates, Peer)])];
    let is_colony = all_of([Civilized.of(Taker), not(CoreOf.has(Taker)), Colonial.or(not(Civilized.of(Giver)))]);
    let transfer = [
        set(Land, ID),
        set(Giver, Owner),
        set(Taker, Other),
        when(Giver.names_someone().and(not(Exists.of(Taker))), [within(NATION, Taker, [found])]),
        // A change of tag is no change of hands.
        when(Successor.of(Giver).differs(Taker), [drop_modifiers]),
        each(
            PROVINCE,
            StateMates,
            true,
            [
                exclude(StateMates, Land),
                when(StateCapital.or(StateCapital.in_province(Land)), [include(ResizedStates, ID)]),
            ],
        ),
        within(NATION, Giver, lose),
        clear(StateMates),
        set(Owner, Taker),
        set(Controller, Taker),
        update(Owned, Taker.names_someone()),
        update(Colonial, is_colony),
        each(PROVINCE, RegionMates, Owner.equals(Taker), join),
        update(StateCapital, StateMates.count().equals(1.0)),
        within(NATION, Taker, gain),
        include(ResizedStates, Land),
        include(Resized, Giver),
        include(Resized, Taker),
        include(Redrawn, Giver),
        include(Redrawn, Taker),
        each(PROVINCE, Borders, true, [include(Redrawn, Owner)]),
    ];
    when(Owner.differs(Other), transfer).into()
}

/// Tags are fixed entities, so it is the country's state that moves.
fn change_tag(vars: &ModVariables, annex: &Routine, free: &Routine, list_spheres: &Routine) -> Routine {
    const KEPT: [Field; 30] = [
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
        SphereOwner,
        Allies,
        Access,
        AtWar,
        Enemies,
        Exhaustion,
        Rank,
        GreatPower,
        SecondaryPower,
        MilitaryScore,
        IndustrialScore,
        RulingParty,
        RulingIdeology,
        TechYear,
        Overlord,
        IsSubstate,
    ];
    let seats = vars.seats.values().map(|seat| &seat.1);
    let kept = KEPT
        .map(Field::id)
        .into_iter()
        .chain(vars.reforms.values().chain(vars.counters.values()).chain(seats).copied());
    let pair_tables = [vars.relation, vars.truce, vars.claim].map(|pair_table| {
        let [theirs, ours] = [entry(pair_table, Old), entry(pair_table, Peer).of(Old)];
        steps([
            when((&theirs).differs(entry(pair_table, Heir)), [set(entry(pair_table, Heir), &theirs)]),
            within(
                NATION,
                Heir,
                [when((&ours).differs(entry(pair_table, Peer)), [set(entry(pair_table, Peer), &ours)])],
            ),
        ])
    });
    let ties = [Allies, Access, Enemies, Subjects]
        .map(|ties| when(ties.has(Old).and(ID.differs(Heir)), [exclude(ties, Old), include(ties, Heir)]));
    let succeed = [
        run(free),
        steps(kept.map(|variable| set(variable, variable.of(Old)))),
        steps([Allies, Enemies].map(|ties| exclude(ties, ID))),
        steps([Overlord, SphereOwner].map(|above| when(above.equals(ID), [set(above, NOBODY)]))),
        set(RightfulCapital, Capital.of(Old)),
        set(Successor, ID),
        update(Exists, true),
        when(GreatPower, [include(GreatPowers, ID)]),
    ];
    let adopt = [set(Overlord, Heir), set(Peer, ID), within(NATION, Heir, [include(Subjects, Peer)])];
    let redirect = when(SphereOwner.equals(Old), [set(SphereOwner, Heir)]);
    let change = [
        set(Old, ID),
        set(Heir, Other),
        within(NATION, Heir, succeed),
        statement(StatementKind::SwapModifiers(NATION, Heir.expr())),
        each(NATION, Subjects, true, adopt),
        clear(Subjects),
        each(NATION, Tags, true, [set(Peer, ID), steps(pair_tables), steps(ties), redirect]),
        each(PROVINCE, Cores, true, [set_core(Heir, true), set_core(Old, false)]),
        set(Successor, Heir),
        include(Renamed, ID),
        call(annex, Heir),
        run(list_spheres),
        set(Ai, true),
    ];
    when(all_of([Exists.expr(), Other.names_someone(), Other.differs(ID)]), change).into()
}

/// Puts in power the first of the country's parties that is active and suits, if any does.
fn seat_party(suits: Expr) -> Statements {
    let suits = all_of([suits, PartyFrom.at_most(now()), PartyUntil.above(now())]);
    let seat = [update(RulingParty, Peer), update(RulingIdeology, PartyIdeology.at(PARTY, Peer))];
    let choose = each(PARTY, Parties, suits, [when(Peer.equals(NOBODY), [set(Peer, ID)])]);
    steps([set(Peer, NOBODY), choose, when(Peer.names_someone(), seat)])
}

/// Puts in power a party of the ideology `Other`. A country whose parties are left to the base game is taken to have one.
fn appoint() -> Routine {
    when_else(Parties.any(true), [seat_party(PartyIdeology.equals(Other))], [set(RulingIdeology, Other)]).into()
}

fn reappoint(GameData { registry, .. }: &GameData, builder: &mut WorldBuilder) -> Routine {
    let mut forbids = |ideology: Field| {
        any_of(registry.all(Class::Government).filter_map(|(name, government)| {
            let entry = government.entry.as_ref()?;
            let allowed = registry.names(Class::Ideology).filter(|it| entry.says_yes(it));
            let is_not: Vec<Expr> = allowed.map(|it| ideology.differs(builder.world.symbol(it))).collect();
            (!is_not.is_empty()).then(|| Other.equals(builder.world.symbol(name)).and(all_of(is_not)))
        }))
    };
    steps([set(Other, Government), when(forbids(RulingIdeology), [seat_party(not(forbids(PartyIdeology)))])]).into()
}

fn rescale_seats(vars: &ModVariables) -> Routine {
    let seats = || vars.seats.values().map(|seat| seat.1);
    let rescale = when(Total.above(0.0), seats().map(|share| set(share, share.over(Total))));
    steps([set(Total, 0.0), steps(seats().map(|share| add(Total, share))), rescale]).into()
}
