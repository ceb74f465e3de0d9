//! Reforms, and what the files of pop types and ideologies say of who wants what.

use super::{Supplier, dispatch};
use crate::model::{Expr, Symbol, VariableId};
use crate::paradox::syntax::{ScriptEntry, Word};
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{Field, IDEOLOGY, NATION, NUMBER, POP, PROVINCE, REFORM, TEXT, one};
use crate::victoria2::read::registry::{Class, Definition};
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::ScopeType::{Country, Pop};

/// The reforms that only a country which is not civilised has.
const OF_THE_UNCIVILISED: [&str; 2] = ["economic_reforms", "military_reforms"];

impl Supplier<'_, '_> {
    pub(super) fn politics(&mut self) {
        let (this, routines) = (self.this, &self.lowerer.env.routines);
        self.offer("appoint", NATION, [("ideology", TEXT)], |_, [ideology]| routines.appoint.call(ideology));
        self.offer("countSeats", NATION, [], |supplier, []| {
            let through = supplier.local("seats", NUMBER);
            steps(
                supplier.house().map(|(ideology, share)| supplier.note(ideology, IdeologySeats, share.expr(), through)),
            )
        });
        self.offer("seatUpperHouse", NATION, [], |supplier, []| {
            steps(supplier.house().map(|(ideology, share)| set(share, IdeologySeats.at(IDEOLOGY, ideology))))
        });
        self.offer("changeGovernment", NATION, [("form", TEXT)], |_, [form]| {
            steps([set(Government, form), run(&routines.reappoint)])
        });
        self.offer("weighIdeologies", POP, [], |supplier, []| supplier.weigh_ideologies());
        self.offer("pollUpperHouse", NATION, [], |supplier, []| {
            let polls = [(PoliticalSupport, "add_political_reform"), (SocialSupport, "add_social_reform")];
            steps([set(this, ID), steps(polls.map(|(support, key)| supplier.poll(support, key)))])
        });
        self.offer("listReforms", NATION, [], |supplier, []| {
            let [civilised, others] = [false, true].map(|are_theirs| supplier.list_reforms(are_theirs));
            steps([set(this, ID), clear(OpenReforms), when_else(Civilized, [civilised], [others])])
        });
        let progress: Routine = self.weigh_reforms().into();
        self.offer("weighReforms", NATION, [], |_, []| run(&progress));
        self.offer("enact", NATION, [("stage", one(REFORM))], |supplier, [stage]| {
            let stages = supplier.lowerer.registry.all(Class::IssueOption);
            let stages =
                stages.filter_map(|(name, it)| Some((supplier.entity(REFORM, name), supplier.enact(name, it)?)));
            let enact = dispatch(stage, stages);
            let free = each(PROVINCE, Provinces, Slave, [set(Slave, false)]);
            let abolish = supplier.lowerer.env.allows_slavery.as_ref().map(|allows| when(not(allows), [free]));
            steps([set(this, ID), enact, steps(abolish), when(not(Civilized), [run(&progress)])])
        });
    }

    /// Each ideology, with the variable that holds its share of a country's upper house.
    fn house(&self) -> impl Iterator<Item = (Symbol, VariableId)> {
        self.lowerer.env.vars.seats.iter().map(|(name, seat)| (self.entity(IDEOLOGY, name), seat.1))
    }

    /// Where the pop types are left to the base game, every ideology that is open to a pop draws it as much.
    fn weigh_ideologies(&mut self) -> Statements {
        let (env, registry, appeal) = (self.lowerer.env, self.lowerer.registry, self.local("appeal", NUMBER));
        let mut by_type = Vec::new();
        for (name, pop_type) in registry.all(Class::PopType) {
            let mut weigh = Statements::new();
            for ideology in env.vars.seats.keys() {
                let drawn = match pop_type.get("ideologies").map(|all| all.get(ideology)) {
                    Some(Some(block)) => {
                        self.begin(name, block);
                        self.lowerer.product(Some(block), Pop)
                    }
                    listed => f64::from(listed.is_none()).expr(),
                };
                let is_enabled = self.lowerer.builder.switch("ideology", ideology);
                weigh.extend(self.note(
                    self.entity(IDEOLOGY, ideology),
                    IdeologyAppeal,
                    either(is_enabled, drawn, 0.0),
                    appeal,
                ));
            }
            by_type.push((self.lowerer.builder.world.symbol(name), weigh));
        }
        steps([set(self.this, Owner.in_province(Location)), set(self.from, self.this), dispatch(PopType, by_type)])
    }

    fn poll(&mut self, support: Field, key: &str) -> Statements {
        let (vars, mut votes) = (&self.lowerer.env.vars, set(support, 0.0));
        for (name, ideology) in self.lowerer.registry.all(Class::Ideology) {
            let (Some(block), Some(&(_, share))) = (ideology.get(key), vars.seats.get(name)) else { continue };
            self.begin(name, block);
            let favour = self.lowerer.total(block, Country);
            votes.extend(when(share.above(0.0), [add(support, share.times(favour))]));
        }
        votes
    }

    /// Lists the later stages that are allowed, of the reforms of civilised countries or else of the others'.
    fn list_reforms(&mut self, of_the_uncivilised: bool) -> Statements {
        let (env, registry, mut tests) = (self.lowerer.env, self.lowerer.registry, Statements::new());
        for (name, reform) in registry.all(Class::Reform) {
            if OF_THE_UNCIVILISED.contains(&reform.parent.as_str()) != of_the_uncivilised {
                continue;
            }
            let is_stepwise = reform.field("next_step_only").and_then(Word::truth) == Some(true);
            let mut earlier: Vec<Expr> = Vec::new();
            for (stage, definition) in registry.all(Class::IssueOption).filter(|it| it.1.parent == name) {
                if let Some(entry) = definition.entry.as_ref().filter(|_| !earlier.is_empty()) {
                    self.begin(stage, entry);
                    let is_open = any_of(earlier.clone()).and(self.lowerer.holds(entry.get("allow"), Country));
                    tests.extend(when(is_open, [include(OpenReforms, self.entity(REFORM, stage))]));
                }
                earlier.retain(|_| !is_stepwise);
                earlier.push(env.vars.reforms[name].equals(self.lowerer.builder.world.symbol(stage)));
            }
        }
        tests
    }

    /// `None` for a party's position.
    fn enact(&mut self, name: &str, stage: &Definition) -> Option<Statements> {
        let reform = *self.lowerer.env.vars.reforms.get(&stage.parent)?;
        let execute = stage.get("on_execute").map(|block: &ScriptEntry| {
            self.begin(name, block);
            when(self.lowerer.holds(block.get("trigger"), Country), [self.lowerer.does(block.get("effect"), Country)])
        });
        Some(steps([set(reform, self.lowerer.builder.world.symbol(name)), steps(execute)]))
    }

    /// Adds up the progress that the present stages give.
    fn weigh_reforms(&mut self) -> Statements {
        let (total, reforms) = (self.local("progress", NUMBER), &self.lowerer.env.vars.reforms);
        let gains = self.lowerer.registry.all(Class::IssueOption).filter_map(|(name, stage)| {
            let (reform, gain) = (reforms.get(&stage.parent)?, stage.number("civilization_progress_modifier")?);
            Some(when(reform.equals(self.lowerer.builder.world.symbol(name)), [add(total, gain)]))
        });
        // Tenths must add up to what a test of them expects.
        let rounded = total.plus(1e-9);
        steps([set(total, 0.0), steps(gains), update(Progress, rounded)])
    }
}
