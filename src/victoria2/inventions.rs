//! How countries come by the inventions that events ask about.

use indexmap::IndexSet;

use super::fields::Field::Hooked;
use super::formula::*;
use super::lower::{Context, Lowerer};
use super::read::catalog::Class;
use super::vocabulary::Scope;

/// A year's inventing, for the country in scope. `wanted` grows, as a limit may ask about further inventions.
pub fn lower(lowerer: &mut Lowerer, mut wanted: IndexSet<String>) -> Deeds {
    let (assumptions, catalog) = (&lowerer.kit.assumptions, lowerer.catalog);
    let (is_on, lag) = (assumptions.number("inventions.discovered") != 0.0, assumptions.number("inventions.years"));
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
        wanted.extend(lowerer.context.uses.inventions.drain(..));
        done += 1;
    }
    deeds
}
