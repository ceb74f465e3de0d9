//! The routines that keep the world consistent as land, ties and tags change.

use super::assumptions::Assumptions;
use super::fields::Field::*;
use super::fields::{Field, NATION, PARTY, PROVINCE};
use super::formula::*;
use super::kit::Slots;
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
    pub make_peace: Routine,
    pub change_tag: Routine,
    pub appoint: Routine,
    pub rescale_seats: Routine,
}

/// Does the same to the country in scope and to `other`, each with the id of the opposite one.
pub fn mutually(other: impl Formula, deeds: impl Fn(Field) -> Deeds) -> Deeds {
    let both = [deeds(Peer), within(NATION, Peer, [deeds(Me)])];
    steps([
        set(Peer, other),
        set(Me, ID),
        when(Peer.names_someone().and(Peer.differs(Me)).and(Me.names_someone()), both),
    ])
}

/// Makes the province in scope a core of a country, or no longer one.
pub fn set_core(country: impl Formula, is_core: bool) -> Deeds {
    let ours = within(NATION, Peer, [enrol(Cores, Land, is_core)]);
    steps([set(Peer, country), set(Land, ID), enrol(CoreOf, Peer, is_core), ours])
}

/// Puts in `Peer` one member of a set of provinces that passes, if any does.
fn pick(provinces: impl Formula, condition: impl Formula) -> Deeds {
    visit(PROVINCE, Some(provinces.expr()), condition, Some(site("province")), set(Peer, ID))
}

impl Routines {
    pub fn new(slots: &Slots, assumptions: &Assumptions) -> Self {
        let leave = within(NATION, Overlord, [exclude(Subjects, Me)]);
        let free: Routine = steps([set(Me, ID), leave, set(Overlord, NOBODY), set(IsSubstate, false)]).into();
        let submit = [
            within(NATION, Other, [when(Overlord.equals(Peer), [run(&free)])]),
            run(&free),
            set(Overlord, Other),
            within(NATION, Other, [include(Subjects, Peer)]),
        ];
        let subjugate =
            steps([set(Peer, ID), when(all_of([Exists.expr(), Exists.of(Other), Other.differs(ID)]), submit)]).into();
        let isolate: Routine = steps([
            set(Gone, ID),
            each(NATION, Allies, true, [exclude(Allies, Gone)]),
            clear(Allies),
            each(NATION, Subjects, true, [run(&free)]),
            each(NATION, Tags, SphereOwner.equals(Gone), [set(SphereOwner, NOBODY)]),
        ])
        .into();
        let truce_ends = now().plus(assumptions.number("war.truce_months"));
        let lay_down_arms = |foe: Field| {
            steps([exclude(Enemies, foe), set(entry(slots.truce, foe), &truce_ends), set(AtWar, Enemies.any(true))])
        };
        let take_up_arms = |foe: Field| steps([include(Enemies, foe), set(AtWar, true)]);
        let cede = cede(&vanish(&free, &isolate));
        let hand_over = |condition: Expr| -> Routine {
            let provinces = each(PROVINCE, Provinces, condition, [call(&cede, Heir)]);
            steps([set(Heir, Other), when(Heir.names_someone().and(Heir.differs(ID)), [provinces])]).into()
        };
        let annex = hand_over(true.expr());
        Self {
            release: hand_over(CoreOf.has(Heir)),
            declare_war: when(Exists.and(Exists.of(Other)), [mutually(Other, take_up_arms)]).into(),
            make_peace: when(Enemies.has(Other), [mutually(Other, lay_down_arms)]).into(),
            change_tag: change_tag(slots, &annex, &free),
            appoint: appoint(),
            rescale_seats: rescale_seats(slots),
            cede,
            annex,
            subjugate,
            free,
            isolate,
        }
    }
}

/// A country that has lost its last province keeps its flags and cores, and loses its ties.
fn vanish(free: &Routine, isolate: &Routine) -> Deeds {
    steps([
        set(Exists, false),
        set(Capital, Seat),
        run(free),
        run(isolate),
        each(NATION, Enemies, true, [exclude(Enemies, Gone), set(AtWar, Enemies.any(true))]),
        clear(Enemies),
        exclude(GreatPowers, ID),
        steps([AtWar, GreatPower, SecondaryPower, SphereOwner].map(|field| set(field, 0.0))),
    ])
}

fn cede(vanish: &Deeds) -> Routine {
    let new_head =
        [exclude(States, Land), set(Peer, NOBODY), pick(StateMates.in_province(Land), true), include(States, Peer)];
    let new_capital = [pick(Provinces, true), pick(Provinces, not(Colonial)), set(Capital, Peer)];
    let lose = [
        exclude(Provinces, Land),
        add(Size, -1.0),
        when(States.has(Land), new_head),
        when_else(Size.equals(0.0), [vanish.clone()], [when(Capital.equals(Land), new_capital)]),
    ];
    let gain = [
        include(Provinces, Land),
        add(Size, 1.0),
        update(Exists, true),
        when(StateMates.count().in_province(Land).equals(1.0), [include(States, Land)]),
        when(Size.equals(1.0).or(Seat.equals(Land)), [set(Capital, Land)]),
    ];
    let join = [include(StateMates, Land), set(Peer, ID), within(PROVINCE, Land, [include(StateMates, Peer)])];
    let is_colony = all_of([Civilized.of(Taker), not(CoreOf.has(Taker)), Colonial.or(not(Civilized.of(Giver)))]);
    let transfer = [
        set(Land, ID),
        set(Giver, Owner),
        set(Taker, Other),
        each(PROVINCE, StateMates, true, [exclude(StateMates, Land)]),
        within(NATION, Giver, lose),
        clear(StateMates),
        set(Owner, Taker),
        set(Controller, Taker),
        update(Owned, Taker.names_someone()),
        update(Colonial, is_colony),
        each(PROVINCE, RegionMates, Owner.equals(Taker), join),
        within(NATION, Taker, gain),
        include(Redrawn, Giver),
        include(Redrawn, Taker),
        each(PROVINCE, Borders, true, [include(Redrawn, Owner)]),
    ];
    when(Owner.differs(Other), transfer).into()
}

/// Tags are fixed entities, so it is the country's state that moves.
fn change_tag(slots: &Slots, annex: &Routine, free: &Routine) -> Routine {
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
    let seats = slots.seats.values().map(|seat| &seat.1);
    let kept = KEPT
        .map(Field::id)
        .into_iter()
        .chain(slots.reforms.values().chain(slots.counters.values()).chain(seats).copied());
    let ledgers = [slots.relation, slots.truce, slots.claim].map(|ledger| {
        let [theirs, ours] = [entry(ledger, Old), entry(ledger, Peer).of(Old)];
        steps([
            when((&theirs).differs(entry(ledger, Heir)), [set(entry(ledger, Heir), &theirs)]),
            within(NATION, Heir, [when((&ours).differs(entry(ledger, Peer)), [set(entry(ledger, Peer), &ours)])]),
        ])
    });
    let ties = [Allies, Access, Enemies, Subjects]
        .map(|ties| when(ties.has(Old).and(ID.differs(Heir)), [exclude(ties, Old), include(ties, Heir)]));
    let succeed = [
        run(free),
        steps(kept.map(|variable| set(variable, variable.of(Old)))),
        steps([Allies, Enemies].map(|ties| exclude(ties, ID))),
        steps([Overlord, SphereOwner].map(|above| when(above.equals(ID), [set(above, NOBODY)]))),
        set(Seat, Capital.of(Old)),
        set(Successor, ID),
        when(GreatPower, [include(GreatPowers, ID)]),
    ];
    let adopt = [set(Overlord, Heir), set(Peer, ID), within(NATION, Heir, [include(Subjects, Peer)])];
    let redirect = when(SphereOwner.equals(Old), [set(SphereOwner, Heir)]);
    let change = [
        set(Old, ID),
        set(Heir, Other),
        within(NATION, Heir, succeed),
        deed(StatementKind::SwapModifiers(NATION, Heir.expr())),
        each(NATION, Subjects, true, adopt),
        clear(Subjects),
        each(NATION, Tags, true, [set(Peer, ID), steps(ledgers), steps(ties), redirect]),
        each(PROVINCE, Cores, true, [set_core(Heir, true), set_core(Old, false)]),
        set(Successor, Heir),
        include(Renamed, ID),
        call(annex, Heir),
        set(Ai, true),
    ];
    when(all_of([Exists.expr(), Other.names_someone(), Other.differs(ID)]), change).into()
}

/// Puts in power a party of the ideology `Other`. If none is active, the positions of the last one stay.
fn appoint() -> Routine {
    let suits = all_of([PartyIdeology.equals(Other), PartyFrom.at_most(YEAR), PartyUntil.above(YEAR)]);
    let choose = visit(PARTY, Some(Parties.expr()), suits, Some(site("party")), set(Peer, ID));
    steps([set(RulingIdeology, Other), set(Peer, RulingParty), choose, update(RulingParty, Peer)]).into()
}

fn rescale_seats(slots: &Slots) -> Routine {
    let seats = || slots.seats.values().map(|seat| seat.1);
    let rescale = when(Total.above(0.0), seats().map(|share| set(share, share.over(Total))));
    steps([set(Total, 0.0), steps(seats().map(|share| add(Total, share))), rescale]).into()
}
