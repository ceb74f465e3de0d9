//! How countries come by the inventions that events ask about.

use indexmap::IndexSet;

use super::assumptions::Topic;
use super::fields::Field::Hooked;
use super::formula::*;
use super::grade::Uses;
use super::lower::{Context, Lowerer};
use super::mentions::Mark;
use super::read::catalog::Class;
use super::vocabulary::Scope;

fn asked_about(uses: &Uses) -> impl Iterator<Item = String> {
    uses.reads.iter().filter(|read| read.0 == Mark::Invention).map(|read| read.1.clone())
}

/// A year's inventing, for the country in scope. What each invention rests on is added to `uses`.
pub fn lower(lowerer: &mut Lowerer, uses: &mut Vec<Uses>) -> Deeds {
    let (assumptions, catalog) = (&lowerer.kit.assumptions, lowerer.catalog);
    let (is_on, lag) = (assumptions.number("inventions.discovered") != 0.0, assumptions.number("inventions.years"));
    // A limit may ask about further inventions, so this grows as it is gone through.
    let mut wanted: IndexSet<String> = uses.iter().flat_map(asked_about).collect();
    let (mut deeds, mut done) = (set(Hooked, ID), 0);
    while let Some(name) = wanted.get_index(done).cloned() {
        lowerer.context = Context::new(&name, Hooked.expr(), Scope::Country);
        if let Some(limit) = catalog.find(Class::Invention, &name).and_then(|it| it.get("limit")).filter(|_| is_on) {
            let (known, years) = (lowerer.stage.knowledge(&name), lowerer.stage.count(&format!("years on {name}")));
            let is_at_work = not(known).and(lowerer.conditions(limit.entries(), Scope::Country));
            let mut work = when(is_at_work, [when_else(years.at_least(lag), [set(known, true)], [add(years, 1.0)])]);
            stamp_all(&mut work, limit.span);
            deeds.extend(work);
        }
        let mut own = Uses { writes: vec![(Mark::Invention, name)], ..std::mem::take(&mut lowerer.context.uses) };
        own.topics.add(Topic::Inventions);
        wanted.extend(asked_about(&own));
        uses.push(own);
        done += 1;
    }
    deeds
}
