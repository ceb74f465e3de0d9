//! Land changes hands, and countries begin and end with it.

use super::{RoutineBuilder, procedure};
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{IDEOLOGY, NATION, STATE};
use crate::hoi4::outline::Part;
use crate::model::{Aggregate, Expr, StatementKind, VariableId};
use crate::paradox::shorthand::*;

/// One of those of a set that pass, which is the last by id; or nobody.
pub fn one_of(set: impl IntoExpr, condition: Expr) -> Expr {
    set.fold(Aggregate::Greatest, either(condition, ID, NOBODY)).raised_to(NOBODY)
}

impl RoutineBuilder<'_, '_> {
    pub(super) fn control(&mut self) {
        let [taker, loser, state] = self.locals();
        let hook = within(NATION, taker, [self.raise("on_state_control_changed", loser, state)]);
        let change = [set(loser, Controller), set(state, ID), set(Controller, taker), hook];
        self.done.set_controller =
            procedure([taker], [when(taker.names_someone().and(Controller.differs(taker)), change)]);
    }

    pub(super) fn land(&mut self) {
        let [taker, loser, state] = self.locals();
        let lacks_its_capital = || Owner.at(STATE, Capital).differs(ID);
        let gain = [update(Exists, true), when(lacks_its_capital().or(Seat.equals(state)), [set(Capital, state)])];
        let new_capital = when(lacks_its_capital(), [set(Capital, one_of(States, true.expr()))]);
        let change = [
            set(loser, Owner),
            set(state, ID),
            set(Owner, taker),
            include(Redrawn, taker),
            include(Redrawn, loser),
            within(NATION, taker, gain),
            within(NATION, loser, [when_else(States.any(true), [new_capital], [self.dissolve()])]),
        ];
        self.done.set_owner = procedure([taker], [when(taker.names_someone().and(Owner.differs(taker)), change)]);

        let taker = self.local();
        let both = [&self.done.set_controller, &self.done.set_owner].map(|it| it.call([taker.expr()]));
        self.done.transfer = procedure([taker], both);

        let country = self.local();
        let meet = each(STATE, Borders, Owner.differs(country), [include_owner(self.local(), country)]);
        let redraw = [set(country, ID), clear(Neighbours), each(STATE, States, true, [meet])];
        self.done.redraw = procedure([], [each(NATION, Redrawn, true, redraw), clear(Redrawn)]);
        self.annexation();
        self.foundation();
    }

    /// For a country that has lost its last state.
    fn dissolve(&self) -> Statements {
        let hand_back = each(STATE, Controlled, true, [self.done.set_controller.call([Owner.expr()])]);
        let free = each(NATION, Subjects, true, [set(Overlord, NOBODY), set(Autonomy, NOBODY)]);
        let ties =
            [Guarantees, Guarantors, Pacts, Guests, Attacks, Attackers, Conquests, CivilWars, Sides, Backers, WarGoals];
        steps([
            set(Exists, false),
            self.done.leave_faction.call([]),
            free,
            set(Overlord, NOBODY),
            set(Autonomy, NOBODY),
            steps(ties.map(clear)),
            hand_back,
            when(Enemies.any(true), [self.done.settle_wars.call([])]),
            set(Victor, NOBODY),
        ])
    }

    fn annexation(&mut self) {
        let [loser, winner] = self.locals();
        let civil =
            ["on_civil_war_end_before_annexation", "on_civil_war_end"].map(|hook| self.raise(hook, loser, NOBODY));
        let annex = [
            set(winner, ID),
            when(CivilWars.has(loser), civil),
            self.raise("on_annex", loser, NOBODY),
            each(STATE, States.of(loser), true, [self.done.transfer.call([winner.expr()])]),
        ];
        self.done.annex = procedure([loser], [when(Exists.of(loser).and(ID.differs(loser)), annex)]);

        let [freed, master] = self.locals();
        let is_to_give = Owner.equals(master).and(not(CoreOf.has(master)).or(not(Exists.of(freed))));
        let give = each(STATE, Cores.of(freed), is_to_give, [self.done.transfer.call([freed.expr()])]);
        self.done.release = procedure([freed], [set(master, ID), give]);
    }

    fn foundation(&mut self) {
        let [original, breakaway, party] = self.locals();
        let is_free = || IsDynamic.and(not(Exists));
        let copy_party = [
            set(party, ID),
            within(NATION, breakaway, [set(Popularity.element(party), Popularity.element(party).of(original))]),
        ];
        let arrival =
            self.outline.id(Part::Arrival).map(|event| statement(StatementKind::Fire(event, None, Vec::new())));
        let copied = [Government, Stability, WarSupport, OriginalTag].map(|field| set(field, field.of(original)));
        let body = [
            set(breakaway, one_of(Tags, is_free().and(not(IsTaken)))),
            when(breakaway.equals(NOBODY), [set(breakaway, one_of(Tags, is_free()))]),
            within(
                NATION,
                breakaway,
                [steps(copied), set(Tree, NOBODY), set(Focus, NOBODY), steps(arrival), set(IsTaken, true)],
            ),
            visit(IDEOLOGY, None, true, None, steps(copy_party)),
        ];
        (self.done.found, self.done.breakaway) = (procedure([original], body), breakaway);
    }
}

/// Makes the owner of the state in scope a neighbour of a country.
fn include_owner(owner: VariableId, country: VariableId) -> Statements {
    steps([set(owner, Owner), within(NATION, country, [include(Neighbours, owner)])])
}
