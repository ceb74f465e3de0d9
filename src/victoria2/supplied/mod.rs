//! The procedures that the stand-in scripts call. Each is made from a mod's files, or keeps the world consistent.
//!
//! None decides anything that the game leaves to its AI or to chance. One that has an answer leaves it in a variable.

mod goals;
mod hooks;
mod land;
mod modifiers;
mod politics;
mod rebels;
mod research;

use indexmap::IndexSet;

pub use hooks::Hooks;

use super::fields::{Field, NATION, Shape, one};
use super::lower::Lowerer;
use super::shorthand::*;
use super::start::Catalogues;
use crate::model::{Expr, KindId, StatementKind, Supplied, Symbol, VariableId};
use crate::paradox::syntax::ScriptEntry;

const COUNTRY: Shape = one(NATION);

struct Supplier<'l, 'a> {
    lowerer: &'l mut Lowerer<'a>,
    procedures: Vec<Supplied>,
    /// Those that conditions ask about.
    inventions: IndexSet<String>,
    /// Locals: the countries that `THIS` and `FROM` mean.
    this: VariableId,
    from: VariableId,
}

/// `inventions` are those that events ask about. No mistake in the game's own tables is reported.
pub fn procedures(
    lowerer: &mut Lowerer,
    catalogues: &Catalogues,
    hooks: &Hooks,
    local_modifiers: &[&str],
    inventions: IndexSet<String>,
) -> Vec<Supplied> {
    let diagnostics = std::mem::take(lowerer.diagnostics);
    let (this, from) = (lowerer.env.vars.hooked, lowerer.env.vars.hooked_by);
    let mut supplier = Supplier { lowerer, procedures: Vec::new(), inventions, this, from };
    hooks.offer(&mut supplier);
    supplier.land();
    supplier.wars();
    supplier.goals(&catalogues.goals);
    supplier.rebels(&catalogues.rebels);
    supplier.politics();
    supplier.technologies();
    // These two serve whatever the others have spoken of.
    supplier.inventions();
    supplier.modifiers(local_modifiers);
    let procedures = supplier.procedures;
    *lowerer.diagnostics = diagnostics;
    procedures
}

impl Supplier<'_, '_> {
    /// Adds a procedure for a kind of entity. `body` is given its parameters.
    fn offer<const N: usize>(
        &mut self,
        name: &str,
        kind: KindId,
        parameters: [(&str, Shape); N],
        body: impl FnOnce(&mut Self, [VariableId; N]) -> Statements,
    ) {
        let parameters = parameters.map(|(name, shape)| self.local(name, shape));
        let body = body(self, parameters).into();
        self.inventions.extend(self.lowerer.context.uses.inventions.drain(..));
        self.procedures.push(Supplied { name: name.to_owned(), kind, parameters: parameters.into(), body });
    }

    fn local(&mut self, name: &str, shape: Shape) -> VariableId {
        self.lowerer.builder.local(name, shape)
    }

    /// Begins to lower a definition, whose draws go by `name`.
    fn begin(&mut self, name: &str, definition: &ScriptEntry) {
        self.inventions.extend(self.lowerer.context.uses.inventions.drain(..));
        self.lowerer.begin_definition(name, definition, self.this, self.from);
    }

    /// The entity that stands for a definition.
    fn entity(&self, kind: KindId, name: &str) -> Symbol {
        self.lowerer.builder.listed(kind, name).unwrap_or_default()
    }

    /// Gives a member of a kind a value that is worked out in the present scope.
    fn note(&self, entity: Symbol, field: Field, value: Expr, through: VariableId) -> Statements {
        steps([set(through, value), within(field.kind(), entity, [set(field, through)])])
    }
}

/// Runs the body that goes with a value, if one does.
fn dispatch(value: impl IntoExpr + Copy, bodies: impl IntoIterator<Item = (Symbol, Statements)>) -> Statements {
    let bodies = bodies.into_iter().filter(|(_, body)| !body.is_empty());
    let branches: Vec<_> = bodies.map(|(case, body)| (value.equals(case), body)).collect();
    if branches.is_empty() { Statements::new() } else { statement(StatementKind::If(branches, Vec::new())) }
}
