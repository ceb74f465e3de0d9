//! Wars begin and end. A war is between the two that it was declared between, and any other pair of enemies lasts only
//! while they fight on its two sides.

use super::{RoutineBuilder, procedure};
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{NATION, NO, STATE, Shape};
use crate::model::{Expr, VariableId};
use crate::paradox::shorthand::*;

impl RoutineBuilder<'_, '_> {
    pub(super) fn peace(&mut self) {
        let [first, second] = self.locals();
        let hand_back = each(STATE, Controlled, Owner.equals(second), [self.done.set_controller.call([Owner.expr()])]);
        let stand_down = [clear(Sides), set(Victor, NOBODY), when(Exists, [self.raise("on_peace", ID, NOBODY)])];
        let forget = [Enemies, Attacks, Conquests, CivilWars].map(|set| exclude(set, second));
        let one_side = procedure([second], [steps(forget), hand_back, when(not(Enemies.any(true)), stand_down)]);
        let other = self.local();
        let both_sides =
            [set(first, ID), one_side.call([other.expr()]), within(NATION, other, [one_side.call([first.expr()])])];
        let part = procedure([other], both_sides);

        let [country, enemy] = self.locals();
        let is_opposed = |set: Expr| set.any(Backers.has(country));
        let has_a_cause = Sides.any(is_opposed(Attacks.expr()).or(is_opposed(Attackers.expr())));
        let end = [set(enemy, ID), within(NATION, country, [part.call([enemy.expr()])])];
        let review = [set(country, ID), each(NATION, Enemies, not(has_a_cause), end)];
        self.done.settle_wars = procedure([], [countries(Enemies.any(true), review)]);

        let [enemy, country] = self.locals();
        let leave = || when(Enemies.has(enemy), [part.call([enemy.expr()])]);
        let of_theirs = each(NATION, Subjects.of(enemy), Enemies.has(country), [part.call([country.expr()])]);
        let peace = [
            set(country, ID),
            leave(),
            each(NATION, Subjects, true, [leave()]),
            of_theirs,
            self.done.settle_wars.call([]),
        ];
        self.done.white_peace = procedure([enemy], [when(Enemies.has(enemy), peace)]);
    }

    /// Has the country in scope fight all who back `opponent` against `ally`.
    fn take_side(&mut self, ally: VariableId, opponent: VariableId, is_attacking: Expr) -> Statements {
        let [joiner, foe] = self.locals();
        let enter = |other: VariableId| {
            let begins = when(not(Enemies.any(ID.differs(other))), [self.raise("on_war", ID, NOBODY)]);
            steps([set(WarBegan.element(other), Today), begins])
        };
        let added = |from: VariableId| self.raise("on_war_relation_added", from, NOBODY);
        let fight = [
            set(foe, ID),
            include(Enemies, joiner),
            enter(joiner),
            within(NATION, joiner, [enter(foe), when(&is_attacking, [added(foe)])]),
            when(not(is_attacking), [added(joiner)]),
        ];
        let is_a_new_foe =
            ID.equals(opponent).or(Enemies.has(ally)).and(ID.differs(joiner)).and(not(Enemies.has(joiner)));
        steps([set(joiner, ID), include(Sides, ally), each(NATION, Backers.of(opponent), is_a_new_foe, fight)])
    }

    pub(super) fn war(&mut self) {
        let ([ally, opponent], is_attacking) = (self.locals(), self.builder.local("is attacking", &NO));
        let side = procedure([ally, opponent, is_attacking], [self.take_side(ally, opponent, is_attacking.expr())]);

        let [friend, enemy] = self.locals();
        let backs = |side: VariableId| when(Exists.and(ID.differs(side)), [include(Sides, side)]);
        let join = side.call([friend.expr(), enemy.expr(), Attacks.of(friend).has(enemy)]);
        let share_sides = {
            let [joiner, cause] = self.locals();
            let adopt = [set(cause, ID), within(NATION, joiner, [backs(cause)])];
            steps([set(joiner, ID), each(NATION, Sides.of(friend), true, adopt)])
        };
        let can_join = Exists.and(Enemies.of(friend).has(enemy)).and(not(Enemies.has(friend)));
        let own_cause = within(NATION, enemy, [include(Sides, ID)]);
        self.done.join_war = procedure([friend, enemy], [when(can_join, [share_sides, own_cause, join])]);

        let ([attacker, defender], is_total) = (self.locals(), self.builder.local("is for all its land", &NO));
        let [attackers, defenders] = [(); 2].map(|()| self.builder.local("side", &Shape::Many(NATION)));
        let gather = |side: VariableId, leader: VariableId| {
            let add = |members: Expr| each(NATION, members, Exists, [include(side, ID)]);
            let own = [FactionMembers.of(FactionLeader), Subjects.expr(), Subjects.of(Overlord)].map(add);
            steps([clear(side), within(NATION, leader, [steps(own), include(side, Overlord)])])
        };
        let muster = |members: VariableId, others: VariableId, leader: VariableId, opponent: VariableId| {
            let is_free =
                all_of([ID.differs(leader), ID.differs(opponent), not(others.has(ID)), not(Enemies.has(leader))]);
            each(NATION, members, is_free, [side.call([leader.expr(), opponent.expr(), (leader == attacker).expr()])])
        };
        let break_away = |from: VariableId| when(Overlord.equals(from), [set(Overlord, NOBODY), set(Autonomy, NOBODY)]);
        let leave = || self.done.leave_faction.call([]);
        let are_allied = FactionLeader.names_someone().and(FactionLeader.equals(FactionLeader.of(defender)));
        let declare = [
            set(attacker, ID),
            when(are_allied, [when_else(FactionLeader.equals(ID), [within(NATION, defender, [leave()])], [leave()])]),
            break_away(defender),
            within(NATION, defender, [break_away(attacker), include(Sides, ID), exclude(Guarantors, attacker)]),
            exclude(Pacts, defender),
            exclude(WarGoals, defender),
            include(Attacks, defender),
            when(is_total, [include(Conquests, defender)]),
            self.raise("on_declare_war", defender, NOBODY),
            side.call([attacker.expr(), defender.expr(), true.expr()]),
            gather(attackers, attacker),
            gather(defenders, defender),
            each(NATION, Guarantors.of(defender), Exists, [include(defenders, ID)]),
            muster(defenders, attackers, defender, attacker),
            muster(attackers, defenders, attacker, defender),
        ];
        let can_fight = all_of([Exists.expr(), Exists.of(defender), ID.differs(defender), not(Enemies.has(defender))]);
        self.done.declare_war = procedure([defender, is_total], [when(can_fight, declare)]);

        let winner = self.local();
        let hooks = ["on_capitulation_immediate", "on_capitulation"].map(|hook| self.raise(hook, winner, NOBODY));
        let loser = self.local();
        let conference = within(NATION, winner, [self.raise("on_peaceconference_ended", loser, NOBODY)]);
        let occupy = each(STATE, Controlled, true, [self.done.set_controller.call([winner.expr()])]);
        let surrender =
            [set(loser, ID), set(Victor, winner), set(CapitulatedOn, Today), steps(hooks), occupy, conference];
        self.done.capitulate = procedure([winner], [when(Enemies.has(winner), surrender)]);
    }
}
