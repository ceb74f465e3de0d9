//! The conditions and effects of the rebels in `rebel_types.txt`.

use super::{COUNTRY, Supplier, dispatch};
use crate::paradox::syntax::ScriptEntry;
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{NATION, NUMBER, POP, REBEL, one};
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::ScopeType::{Country, Pop};

impl Supplier<'_, '_> {
    pub(super) fn rebels(&mut self, rebels: &[ScriptEntry]) {
        let (this, from, victors) = (self.this, self.from, ("victors", one(REBEL)));
        // In the game `THIS` is the pop. A country of the pop's culture answers for it.
        self.offer("weighRebels", POP, [("kin", COUNTRY)], |supplier, [kin]| {
            let appeal = supplier.local("appeal", NUMBER);
            let weigh = rebels.iter().map(|rebel| {
                supplier.begin(rebel.name(), rebel);
                let chance = supplier.lowerer.product(rebel.get("spawn_chance"), Pop);
                supplier.note(supplier.entity(REBEL, rebel.name()), RebelAppeal, chance, appeal)
            });
            steps([set(this, kin), set(from, this), steps(weigh)])
        });
        self.offer("pressDemands", NATION, [victors], |supplier, [victors]| {
            let tests = rebels.iter().map(|rebel| {
                supplier.begin(rebel.name(), rebel);
                let are_met = supplier.lowerer.holds(rebel.get("demands_enforced_trigger"), Country);
                (supplier.entity(REBEL, rebel.name()), set(DemandsMet, are_met))
            });
            steps([set(this, ID), set(from, ID), set(DemandsMet, false), dispatch(victors, tests)])
        });
        self.offer("enforceDemands", NATION, [victors], |supplier, [victors]| {
            let effects = rebels.iter().map(|rebel| (supplier.entity(REBEL, rebel.name()), supplier.victory(rebel)));
            steps([set(this, ID), set(from, ID), dispatch(victors, effects)])
        });
    }

    fn victory(&mut self, rebel: &ScriptEntry) -> Statements {
        self.begin(&format!("{} victory", rebel.name()), rebel);
        let (routines, world) = (&self.lowerer.env.routines, &mut self.lowerer.builder.world);
        let changes = rebel.all("government").flat_map(ScriptEntry::entries).filter_map(|change| {
            let (before, after) = (world.symbol(change.name()), world.symbol(&change.word()?.text));
            (before != after).then(|| (before, steps([set(Government, after), run(&routines.reappoint)])))
        });
        steps([
            dispatch(Government, changes),
            steps(rebel.says_yes("break_alliance_on_win").then(|| run(&routines.isolate))),
            self.lowerer.does(rebel.get("demands_enforced_effect"), Country),
        ])
    }
}
