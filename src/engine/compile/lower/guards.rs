//! Finds *guards*: conditions without which statements would do nothing. Mods run the same long clean-ups again and
//! again, and a memoized guard skips one at the cost of a look-up.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::{Lowering, ScopeInfo};
use crate::engine::compile::Term;
use crate::model::{Aggregate, Expr, ExprKind, Model, Statement, StatementKind, Target, VariableId, World};

impl Lowering<'_> {
    /// The guard of a statement, which reads only what can be tracked. A local that it sets counts for nothing, unless
    /// it may be read once the block that sets it has ended.
    pub fn guard(&mut self, statement: &Statement, scope: ScopeInfo) -> Term {
        match &statement.kind {
            StatementKind::Assign(variable, _) if self.model.world.variable(*variable).is_local => {
                Term::Constant(self.escaping.contains(variable).into())
            }
            StatementKind::If(branches, otherwise) => {
                let last = self.guard_of_block(otherwise, scope);
                if last == Term::TRUE {
                    return last;
                }
                Term::any(branches.iter().map(|(test, body)| self.guard_under(test, body, scope)).chain([last]))
            }
            StatementKind::Each { kind, among, condition, body, .. } => {
                let (set, exists) = self.picked_from(*kind, among.as_ref(), scope);
                let test = Term::all([self.weakened(exists), self.guard_under(condition, body, scope.elsewhere())]);
                match self.is_trackable(&set) {
                    true => self.over(Aggregate::Any, set, test, scope),
                    false => Term::Constant((test != Term::FALSE).into()),
                }
            }
            StatementKind::Within(target, body) => match (target, self.guard_of_block(body, scope.elsewhere())) {
                (_, inner) if !inner.reads_scope() => inner,
                (Target::Named(kind, id), inner) => {
                    let named = Term::Named(*kind, self.boxed(id, scope), Box::new(inner));
                    self.weakened(named)
                }
                (Target::This, inner) => Term::This(Box::new(inner)),
                (Target::From, _) => Term::TRUE,
            },
            _ => Term::TRUE,
        }
    }

    fn guard_of_block(&mut self, block: &[Statement], scope: ScopeInfo) -> Term {
        Term::any(block.iter().map(|statement| self.guard(statement, scope)))
    }

    fn guard_under(&mut self, test: &Expr, block: &[Statement], scope: ScopeInfo) -> Term {
        let test = self.term(test, scope);
        Term::all([self.weakened(test), self.guard_of_block(block, scope)])
    }

    /// A condition, less those of its demands that cannot be tracked.
    fn weakened(&self, condition: Term) -> Term {
        Term::all(condition.into_conjuncts().into_iter().filter(|part| self.is_trackable(part)))
    }
}

/// The locals that may be read after the end of a block that has set them.
pub fn escaping_locals(model: &Model) -> HashSet<VariableId> {
    let mut search = EscapeSearch { world: &model.world, escaping: HashSet::default(), routines: HashMap::default() };
    for body in model.bodies() {
        let uses = search.block(body);
        search.escaping.extend(uses.read_first);
    }
    let mut exprs = Vec::from_iter(&model.probes);
    for event in &model.events {
        exprs.extend(event.placeholders.iter().map(|it| &it.value).chain([&event.eligibility]));
        for option in &event.options {
            exprs.extend(
                option.factors.iter().flat_map(|it| [&it.when, &it.value]).chain([&option.when, &option.weight]),
            );
        }
    }
    exprs.into_iter().for_each(|expr| add_free_locals(expr, &model.world, &mut search.escaping));
    search.escaping
}

/// What some statements do with locals.
#[derive(Default)]
struct LocalUses {
    /// Those that they may read before they set them.
    read_first: HashSet<VariableId>,
    assigned: HashSet<VariableId>,
}

struct EscapeSearch<'m> {
    world: &'m World,
    escaping: HashSet<VariableId>,
    routines: HashMap<*const Statement, Rc<LocalUses>>,
}

impl EscapeSearch<'_> {
    fn block(&mut self, block: &[Statement]) -> LocalUses {
        // `own` has the locals that this very block was the last to set.
        let (mut uses, mut own) = (LocalUses::default(), HashSet::default());
        for statement in block {
            let inner = self.statement(statement);
            for &local in inner.read_first.iter().filter(|local| !own.contains(*local)) {
                if uses.assigned.contains(&local) { &mut self.escaping } else { &mut uses.read_first }.insert(local);
            }
            uses.assigned.extend(&inner.assigned);
            own.retain(|local| !inner.assigned.contains(local));
            if let StatementKind::Assign(local, _) = statement.kind
                && self.world.variable(local).is_local
            {
                own.insert(local);
                uses.assigned.insert(local);
            }
        }
        uses
    }

    /// Only what its blocks set counts as assigned.
    fn statement(&mut self, statement: &Statement) -> Rc<LocalUses> {
        if let StatementKind::Routine(body, _) = &statement.kind {
            return self.routines.get(&body.as_ptr()).cloned().unwrap_or_else(|| {
                let uses = Rc::new(self.block(body));
                self.routines.entry(body.as_ptr()).or_insert(uses).clone()
            });
        }
        let mut uses = LocalUses::default();
        for block in statement.blocks() {
            let inner = self.block(block);
            uses.read_first.extend(inner.read_first);
            uses.assigned.extend(inner.assigned);
        }
        if let StatementKind::Each { .. } = statement.kind {
            self.escaping.extend(uses.read_first.intersection(&uses.assigned));
        }
        statement.for_each_expr(|expr| add_free_locals(expr, self.world, &mut uses.read_first));
        match statement.kind {
            StatementKind::While(..) => self.escaping.extend(uses.read_first.intersection(&uses.assigned)),
            StatementKind::Include { set, .. } if self.world.variable(set).is_local => _ = uses.read_first.insert(set),
            _ => {}
        }
        Rc::new(uses)
    }
}

/// Adds the locals that an expression reads and does not bind.
fn add_free_locals(expr: &Expr, world: &World, found: &mut HashSet<VariableId>) {
    if let ExprKind::Let(local, value, body) | ExprKind::Repeat(_, local, value, body) = &expr.kind {
        let was_found = found.contains(local);
        add_free_locals(body, world, found);
        if !was_found {
            found.remove(local);
        }
        return add_free_locals(value, world, found);
    }
    found.extend(world.local_read_by(expr));
    expr.for_each_part(|part| add_free_locals(part, world, found));
}
