//! The routines that keep the world consistent as land, ties and tags change.

mod land;
mod politics;
mod tags;
mod war;

pub use politics::Sway;
pub use war::{Declaration, DeclareWar, close_war};

use super::env::ModVariables;
use super::fields::Field::*;
use super::fields::{CULTURE, Field, NATION, PARTY, PROVINCE, Shape, TEXT, one};
use super::shorthand::*;
use super::start::{GameData, WorldBuilder};
use crate::model::{Expr, VariableId};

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

/// Each runs for the country in scope, or the province for `cede` and `occupy`.
pub struct Routines {
    pub cede: Procedure,
    pub annex: Procedure,
    pub release: Procedure,
    pub subjugate: Procedure,
    pub occupy: Procedure,
    pub declare_war: DeclareWar,
    /// Makes two countries enemies.
    pub fight: Procedure,
    pub end_war: Procedure,
    pub sway: Sway,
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

impl Routines {
    pub fn new(vars: &ModVariables, data: &GameData, builder: &mut WorldBuilder) -> Self {
        let end_war = Procedure::new("foe", COUNTRY, builder, |foe, _| {
            when(Enemies.has(foe), [exclude(Enemies, foe), mutually(foe, |_| update(AtWar, Enemies.any(true)))])
        });
        let fight = Procedure::new("foe", COUNTRY, builder, |foe, _| {
            let declare = [exclude(Allies, foe), include(Enemies, foe), mutually(foe, |_| update(AtWar, true))];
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
            let seat = politics::seat_party(party, PartyIdeology.equals(ideology));
            when_else(Parties.any(true), [seat], [set(RulingIdeology, ideology)])
        });
        let occupy = land::occupy(builder);
        let cede = land::cede(vars, [&appoint, &occupy], &isolate, data, builder);
        let mut hand_over = |condition: fn(VariableId) -> Expr| {
            Procedure::new("heir", COUNTRY, builder, |heir, _| {
                let provinces = each(PROVINCE, Provinces, condition(heir), [cede.call(heir)]);
                when(heir.names_someone().and(heir.differs(ID)), [provinces])
            })
        };
        let (annex, release) = (hand_over(|_| true.expr()), hand_over(|heir| CoreOf.has(heir)));
        Self {
            change_tag: Procedure::new("heir", COUNTRY, builder, |heir, builder| {
                tags::change_tag(heir, vars, &annex, builder)
            }),
            reappoint: politics::reappoint(party, data, builder),
            rescale_seats: politics::rescale_seats(vars, builder),
            cede,
            annex,
            release,
            subjugate,
            declare_war: DeclareWar::new(&fight, builder),
            sway: Sway::new(builder),
            occupy,
            fight,
            end_war,
            appoint,
            isolate,
        }
    }
}

/// Whether the country in scope and another both exist.
pub fn can_deal_with(other: impl IntoExpr + Copy) -> Expr {
    all_of([Exists.expr(), Exists.of(other), ID.differs(other)])
}
