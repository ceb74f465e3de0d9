//! What a country's or a province's modifiers add up to, for the few of their values that are played.

use super::Supplier;
use crate::victoria2::fields::Field::{self, *};
use crate::victoria2::fields::{NATION, PROVINCE};
use crate::victoria2::read::registry::{Class, Definition};
use crate::victoria2::shorthand::*;

/// A total, and the keys that count towards it. Each has the share of the people that it is taken to reach.
type Total = (Field, &'static [(&'static str, f64)]);

const NATIONAL: &[Total] = &[
    (
        MilitancyDrift,
        &[
            ("global_pop_militancy_modifier", 1.0),
            ("core_pop_militancy_modifier", 1.0),
            ("non_accepted_pop_militancy_modifier", 0.25),
        ],
    ),
    (
        ConsciousnessDrift,
        &[
            ("global_pop_consciousness_modifier", 1.0),
            ("core_pop_consciousness_modifier", 1.0),
            ("non_accepted_pop_consciousness_modifier", 0.25),
        ],
    ),
    (PrestigeDrift, &[("prestige", 1.0)]),
    (InfamyDrift, &[("badboy", 1.0)]),
    (ResearchBonus, &[("research_points_modifier", 1.0)]),
];
const LOCAL: &[Total] = &[
    (LocalMilitancyDrift, &[("pop_militancy_modifier", 1.0)]),
    (LocalConsciousnessDrift, &[("pop_consciousness_modifier", 1.0)]),
];

fn gains(modifier: &Definition, totals: &[Total]) -> Statements {
    steps(totals.iter().filter_map(|&(total, keys)| {
        let gain: f64 = keys.iter().filter_map(|&(key, share)| Some(modifier.number(key)? * share)).sum();
        (gain != 0.0).then(|| add(total, gain))
    }))
}

impl Supplier<'_, '_> {
    /// `local` are those that effects give to provinces.
    pub(super) fn modifiers(&mut self, local: &[&str]) {
        let registry = self.lowerer.registry;
        self.offer("weighModifiers", NATION, [], |supplier, []| {
            let [at_war, at_peace] = ["war", "peace"].map(|state| {
                steps(
                    registry
                        .find(Class::Modifier, state)
                        .and_then(|it| it.number("badboy"))
                        .map(|it| add(InfamyDrift, it)),
                )
            });
            steps([supplier.weigh(registry.names(Class::Modifier), NATIONAL), when_else(AtWar, [at_war], [at_peace])])
        });
        self.offer("weighLocalModifiers", PROVINCE, [], |supplier, []| supplier.weigh(local.iter().copied(), LOCAL));
    }

    fn weigh<'n>(&mut self, names: impl Iterator<Item = &'n str>, totals: &[Total]) -> Statements {
        let (registry, world) = (self.lowerer.registry, &mut self.lowerer.builder.world);
        let mut body = steps(totals.iter().map(|total| update(total.0, 0.0)));
        for name in names {
            let gains = steps(registry.find(Class::Modifier, name).map(|modifier| gains(modifier, totals)));
            if !gains.is_empty() && world.modifiers.find(name).is_some() {
                body.extend(when(world.modifier(name), [gains]));
            }
        }
        body
    }
}
