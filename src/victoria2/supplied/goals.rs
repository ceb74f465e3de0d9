//! The conditions and effects of the goals in `cb_types.txt`.

use super::{COUNTRY, Supplier, dispatch};
use crate::paradox::syntax::{ScriptEntry, Word};
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{GOAL, NATION, PROVINCE, many, one};
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::ScopeType::{Country, State};

/// Whether a country can come by a goal with no effect to give it.
fn can_be_had(goal: &ScriptEntry) -> bool {
    let can_be_made_up = goal.field("constructing_cb").and_then(Word::truth) != Some(false);
    let has_terms = goal.entries().iter().any(|it| it.name().starts_with("po_") && it.name() != "po_status_quo");
    let is_for_a_war = goal.says_yes("po_colony") || goal.says_yes("great_war_obligatory");
    (can_be_made_up || goal.says_yes("always") || !goal.says_yes("is_triggered_only"))
        && has_terms
        && !is_for_a_war
        && goal.get("allowed_substate_regions").is_none()
}

impl Supplier<'_, '_> {
    /// Each runs for the country that holds the goal.
    pub(super) fn goals(&mut self, goals: &[ScriptEntry]) {
        let (this, from) = (self.this, self.from);
        let (terms, foe) = (("terms", one(GOAL)), ("foe", COUNTRY));
        self.offer("listGoals", NATION, [foe], |supplier, [foe]| {
            let tests = goals.iter().filter(|goal| can_be_had(goal)).map(|goal| {
                supplier.begin(goal.name(), goal);
                let list = include(OpenGoals, supplier.entity(GOAL, goal.name()));
                when(supplier.lowerer.holds(goal.get("can_use"), Country), [list])
            });
            let tests: Vec<Statements> = tests.collect();
            steps([set(this, ID), set(from, ID), clear(OpenGoals), within(NATION, foe, tests)])
        });
        self.offer("addGoal", NATION, [terms, foe], |supplier, [terms, foe]| {
            let effects = supplier.by_goal(terms, goals, "on_add", |it, block| it.lowerer.does(block, Country));
            steps([set(this, ID), set(from, foe), effects])
        });
        self.offer("acceptGoal", NATION, [terms, foe], |supplier, [terms, foe]| {
            let effects = supplier.by_goal(terms, goals, "on_po_accepted", |it, block| it.lowerer.does(block, Country));
            steps([set(this, ID), set(from, ID), within(NATION, foe, [effects])])
        });
        self.offer("listStates", NATION, [terms, foe, ("taker", COUNTRY)], |supplier, [terms, foe, taker]| {
            let sift = supplier.by_goal(terms, goals, "allowed_states", |it, block| {
                let is_allowed = block.map(|_| it.lowerer.holds(block, State));
                steps(is_allowed.map(|it| each(PROVINCE, OpenStates, not(it), [exclude(OpenStates, ID)])))
            });
            steps([set(this, ID), set(from, taker), within(NATION, foe, [set(OpenStates, States)]), sift])
        });
        self.offer("findThirdParty", NATION, [terms, foe], |supplier, [terms, foe]| {
            let allowed = supplier.local("allowed", many(NATION));
            let list = supplier.by_goal(terms, goals, "allowed_countries", |it, block| {
                let Some(block) = block else { return Statements::new() };
                let has_a_stake = Overlord.equals(foe).or(SphereOwner.equals(foe)).or(Cores.any(Owner.equals(foe)));
                let note = include(allowed, ID);
                let try_one = [set(from, ID), when(it.lowerer.holds(Some(block), Country).of(foe), [note])];
                each(NATION, Tags, ID.differs(foe).and(has_a_stake), try_one)
            });
            // A script could not draw one that does not exist.
            let note = steps([set(from, ID), within(NATION, this, [set(Beneficiary, from)])]);
            let choose = visit(NATION, Some(allowed.expr()), true, Some(site("third party")), note);
            steps([set(this, ID), clear(allowed), list, set(Beneficiary, NOBODY), choose])
        });
    }

    /// Runs what `lower` makes of a part of whichever goal `terms` is.
    fn by_goal(
        &mut self,
        terms: impl IntoExpr + Copy,
        goals: &[ScriptEntry],
        part: &str,
        lower: impl Fn(&mut Self, Option<&ScriptEntry>) -> Statements,
    ) -> Statements {
        let bodies = goals.iter().map(|goal| {
            self.begin(&format!("{} {part}", goal.name()), goal);
            (self.entity(GOAL, goal.name()), lower(self, goal.get(part)))
        });
        dispatch(terms, bodies)
    }
}
