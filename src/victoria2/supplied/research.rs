//! Technologies, and the inventions that anything asks about.

use indexmap::IndexMap;

use super::{Supplier, dispatch};
use crate::model::StatementKind;
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{NATION, NUMBER, TECHNOLOGY, one};
use crate::victoria2::read::registry::{Class, Definition};
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::ScopeType::Country;

/// The least life rating of land that can be settled with no invention, if the defines do not say.
const USUAL_LIFE_RATING: f64 = 35.0;

/// What a technology or an invention adds to that.
fn life_rating(definition: &Definition) -> Option<f64> {
    const KEY: &str = "colonial_life_rating";
    definition.number(KEY).or_else(|| definition.get("effect")?.field(KEY)?.number())
}

impl Supplier<'_, '_> {
    pub(super) fn technologies(&mut self) {
        let registry = self.lowerer.registry;
        self.offer("listTechnologies", NATION, [], |supplier, []| supplier.list_technologies());
        self.offer("learn", NATION, [("subject", one(TECHNOLOGY))], |supplier, [subject]| {
            let grants = registry
                .names(Class::Technology)
                .map(|name| (supplier.entity(TECHNOLOGY, name), set(supplier.lowerer.builder.knowledge(name), true)));
            dispatch(subject, grants)
        });
    }

    /// Lists the first of each area that is not known, if its year has come, and counts those before it.
    fn list_technologies(&mut self) -> Statements {
        let mut areas: IndexMap<&str, Vec<(&str, &Definition)>> = IndexMap::new();
        for (name, technology) in self.lowerer.registry.all(Class::Technology) {
            areas.entry(technology.field("area").map_or(name, |area| &area.text)).or_default().push((name, technology));
        }
        let [known, appeal] = ["known", "appeal"].map(|name| self.local(name, NUMBER));
        let mut body = steps([set(self.this, ID), set(known, 0.0), clear(OpenTechnologies)]);
        for technologies in areas.into_values() {
            let mut branches = Vec::new();
            for (before, &(name, technology)) in technologies.iter().enumerate() {
                technology.entry.iter().for_each(|entry| self.begin(name, entry));
                let (entity, wish) =
                    (self.entity(TECHNOLOGY, name), self.lowerer.product(technology.get("ai_chance"), Country));
                let list = [include(OpenTechnologies, entity), self.note(entity, TechnologyAppeal, wish, appeal)];
                let next =
                    [add(known, before as f64), when(YEAR.at_least(technology.number("year").unwrap_or(0.0)), list)];
                branches.push((not(self.lowerer.builder.knowledge(name)), steps(next)));
            }
            body.extend(statement(StatementKind::If(branches, add(known, technologies.len() as f64))));
        }
        steps([body, set(Technologies, known)])
    }

    /// The list of those that are wanted grows, as a limit may ask about further inventions.
    pub(super) fn inventions(&mut self) {
        let registry = self.lowerer.registry;
        let for_colonies = registry.all(Class::Invention).filter(|(_, it)| life_rating(it).is_some());
        self.inventions.extend(for_colonies.map(|(name, _)| name.to_owned()));
        self.offer("invent", NATION, [("odds", NUMBER)], |supplier, [odds]| {
            let (mut body, mut done) = (set(supplier.this, ID), 0);
            while let Some(name) = supplier.inventions.get_index(done).cloned() {
                done += 1;
                let Some(invention) = registry.find(Class::Invention, &name).and_then(|it| it.entry.as_ref()) else {
                    continue;
                };
                let Some(limit) = invention.get("limit") else { continue };
                supplier.begin(&name, invention);
                let known = supplier.lowerer.builder.knowledge(&name);
                let mut conditions =
                    vec![not(known), supplier.lowerer.holds(Some(limit), Country), chance(site(&name), odds)];
                conditions.extend(invention.get("chance").map(|it| supplier.lowerer.total(it, Country).above(0.0)));
                supplier.inventions.extend(supplier.lowerer.context.uses.inventions.drain(..));
                let mut work = when(all_of(conditions), [set(known, true)]);
                fill_spans(&mut work, limit.span);
                body.extend(work);
            }
            let knowledge = registry.all(Class::Technology).chain(registry.all(Class::Invention));
            let gains = knowledge.filter_map(|(name, it)| Some((name, life_rating(it)?)));
            let gains =
                gains.map(|(name, gain)| when(supplier.lowerer.builder.knowledge(name), [add(LeastLifeRating, gain)]));
            steps([
                body,
                set(LeastLifeRating, registry.constant("colonial_liferating", USUAL_LIFE_RATING)),
                steps(gains),
            ])
        });
    }
}
