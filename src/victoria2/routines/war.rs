//! A war is given its sides and goals, or is done with.

use super::{COUNTRY, Procedure, can_deal_with, set_free};
use crate::model::{Expr, VariableId};
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{Field, GOAL, NATION, PROVINCE, Shape, WAR, one};
use crate::victoria2::shorthand::*;
use crate::victoria2::start::WorldBuilder;

/// What a declaration can say, in the order of a [`Declaration`]'s terms.
const TERMS: [(Field, Shape); 5] = [
    (AttackerGoal, one(GOAL)),
    (DefenderGoal, one(GOAL)),
    (Prize, one(PROVINCE)),
    (DefenderPrize, one(PROVINCE)),
    (ThirdParty, COUNTRY),
];

pub struct Declaration {
    pub attacker_goal: Expr,
    pub defender_goal: Expr,
    pub prize: Expr,
    pub defender_prize: Expr,
    pub third_party: Expr,
    pub calls_allies: bool,
}

impl Declaration {
    pub fn of(goal: impl IntoExpr) -> Self {
        let [defender_goal, prize, defender_prize, third_party] = [NOBODY; 4].map(IntoExpr::expr);
        Self { attacker_goal: goal.expr(), defender_goal, prize, defender_prize, third_party, calls_allies: true }
    }
}

pub struct DeclareWar {
    terms: [VariableId; 5],
    declare: Procedure,
}

impl DeclareWar {
    pub fn new(fight: &Procedure, builder: &mut WorldBuilder) -> Self {
        let terms = TERMS.map(|(_, shape)| builder.local("term", shape));
        let declare = Procedure::new("foe", COUNTRY, builder, |foe, builder| {
            let us = builder.local("attacker", COUNTRY);
            let open = steps([
                exclude(IdleWars, ID),
                include(OngoingWars, ID),
                steps([set(Attacker, us), include(Attackers, us), set(Defender, foe), include(Defenders, foe)]),
                steps(TERMS.into_iter().zip(terms).map(|((field, _), term)| set(field, term))),
                steps([set(WarScore, 0.0), set(WarMonths, 0.0), set(Fortune, 0.0), set(Victor, NOBODY)]),
            ]);
            let declare = [
                set(us, ID),
                when(Overlord.equals(foe), [set_free()]),
                within(NATION, foe, [when(Overlord.equals(us), [set_free()])]),
                fight.call(foe),
                visit(WAR, Some(IdleWars.expr()), true, Some(site("war")), open),
            ];
            when(can_deal_with(foe).and(not(Enemies.has(foe))), declare)
        });
        Self { terms, declare }
    }

    pub fn call(&self, foe: impl IntoExpr, it: Declaration) -> Statements {
        let values = [it.attacker_goal, it.defender_goal, it.prize, it.defender_prize, it.third_party];
        steps([
            steps(self.terms.into_iter().zip(values).map(|(term, value)| set(term, value))),
            self.declare.call(foe),
            steps(it.calls_allies.then(|| update(CallsAllies, AtWar))),
        ])
    }
}

/// For the war in scope.
pub fn close_war() -> Statements {
    steps([clear(Attackers), clear(Defenders), exclude(OngoingWars, ID), include(IdleWars, ID)])
}
