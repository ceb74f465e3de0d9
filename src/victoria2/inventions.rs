//! How countries come by the inventions that events ask about.

use indexmap::IndexSet;

use super::fields::{NATION, NUMBER};
use super::lower::{Lowerer, ScopeContext};
use super::read::registry::Class;
use super::shorthand::*;
use super::vocabulary::ScopeType;

/// A year's inventing, for the country in scope. `wanted` grows, as a limit may ask about further inventions.
pub fn lower(lowerer: &mut Lowerer, mut wanted: IndexSet<String>) -> Statements {
    let (assumptions, registry) = (&lowerer.env.assumptions, lowerer.registry);
    let (is_on, lag) = (assumptions.number("inventions.discovered") != 0.0, assumptions.number("inventions.years"));
    let this = lowerer.env.vars.hooked;
    let (mut statements, mut done) = (set(this, ID), 0);
    while let Some(name) = wanted.get_index(done).cloned() {
        lowerer.context = ScopeContext::new(&name, this.expr(), ScopeType::Country);
        if let Some(limit) = registry.find(Class::Invention, &name).and_then(|it| it.get("limit")).filter(|_| is_on) {
            let known = lowerer.builder.knowledge(&name);
            let years = lowerer.builder.world.add_variable(NUMBER.variable(&format!("years on {name}"), NATION));
            let is_at_work = not(known).and(lowerer.conditions(limit.entries(), ScopeType::Country));
            let mut work = when(is_at_work, [when_else(years.at_least(lag), [set(known, true)], [add(years, 1.0)])]);
            fill_spans(&mut work, limit.span);
            statements.extend(work);
        }
        wanted.extend(lowerer.context.uses.inventions.drain(..));
        done += 1;
    }
    statements
}
