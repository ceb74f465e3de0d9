//! Governments, popularity, and who leads each party.

use super::land::one_of;
use super::{RoutineBuilder, procedure};
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{CHARACTER, IDEOLOGY, NATION, NEVER};
use crate::model::{Aggregate, Expr, ExprKind, VariableId};
use crate::paradox::shorthand::*;

/// Runs a body for the country in scope, with each ideology in turn in `party`.
fn for_each_party(party: VariableId, country: VariableId, body: impl IntoIterator<Item = Statements>) -> Statements {
    steps([set(country, ID), visit(IDEOLOGY, None, true, None, steps([set(party, ID), within(NATION, country, body)]))])
}

fn install(party: VariableId, person: impl IntoExpr) -> Statements {
    let subtype = Leads.element(party).at(CHARACTER, PartyLeader.element(party));
    steps([set(PartyLeader.element(party), person), set(PartySubtype.element(party), subtype)])
}

fn can_lead(person: VariableId, party: VariableId) -> Expr {
    Leads.element(party).at(CHARACTER, person).names_someone()
}

impl RoutineBuilder<'_, '_> {
    pub(super) fn politics(&mut self) {
        let [party, old] = self.locals();
        let hooks = ["on_ruling_party_change_immediate", "on_ruling_party_change", "on_government_change"];
        let change = [set(old, Government), set(Government, party), steps(hooks.map(|it| self.raise(it, ID, old)))];
        self.done.govern = procedure([party], [when(party.names_someone().and(Government.differs(party)), change)]);

        let [chosen, party, country] = self.locals();
        let [share, rest, others] = [(); 3].map(|()| self.builder.number_local());
        let parties = ExprKind::Aggregate(Aggregate::Sum, IDEOLOGY, Box::new(1.0.expr()));
        let part = either(rest.above(1e-9), Popularity.element(party).over(rest), 1.0.over(others));
        let rescale = when(party.differs(chosen), [set(Popularity.element(party), part.times(1.0.minus(share)))]);
        let body = [
            set(share, share.raised_to(0.0).capped_at(1.0)),
            set(others, parties.minus(1.0)),
            set(rest, 0.0),
            for_each_party(party, country, [when(party.differs(chosen), [add(rest, Popularity.element(party))])]),
            for_each_party(party, country, [rescale]),
            set(Popularity.element(chosen), share),
        ];
        self.done.set_popularity = procedure([chosen, share], [when(chosen.names_someone(), body)]);
        let term = || ElectionMonths.times(365.0 / 12.0);
        let terms = floor(Today.minus(LastElection).over(term())).raised_to(0.0).plus(1.0);
        let next = set(NextElection, either(HoldsElections, LastElection.plus(floor(terms.times(term()))), NEVER));
        self.done.call_election = procedure([], [next]);
        let hook = self.raise("on_new_term_election", ID, NOBODY);
        self.done.hold_election = procedure([], [set(LastElection, Today), self.done.call_election.call([]), hook]);
        self.leaders();
    }

    fn leaders(&mut self) {
        let [person, only, party, country] = self.locals();
        let is_meant = only.equals(NOBODY).or(only.equals(party));
        let heir = one_of(Characters, Leads.element(party).names_someone().and(ID.differs(person)));
        let replace = when((&is_meant).and(PartyLeader.element(party).equals(person)), [install(party, heir)]);
        self.done.step_down = procedure([person, only], [for_each_party(party, country, [replace])]);

        let promote = when(is_meant.and(can_lead(person, party)), [install(party, person)]);
        let home = Nationality.at(CHARACTER, person);
        self.done.promote =
            procedure([person, only], [within(NATION, home, [for_each_party(party, country, [promote])])]);

        let [person, party, country] = self.locals();
        let leave = within(
            NATION,
            Nationality.at(CHARACTER, person),
            [self.done.step_down.call([person.expr(), NOBODY.expr()])],
        );
        let fill =
            when(PartyLeader.element(party).equals(NOBODY).and(can_lead(person, party)), [install(party, person)]);
        let politics = when(IsPolitician.at(CHARACTER, person), [leave, for_each_party(party, country, [fill])]);
        self.done.recruit =
            procedure([person], [when(not(Characters.has(person)), [politics, include(Characters, person)])]);
    }
}
