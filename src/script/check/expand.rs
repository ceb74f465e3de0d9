//! A call of a function becomes a copy of its body, with locals and draws of its own.

use foldhash::HashMap;

use super::expr::{TypedExpr, folded};
use super::instance::Lowered;
use super::names::Holder;
use super::{Checker, Permissions};
use crate::model::limits::{MAX_EXPRESSION_DEPTH, MAX_NESTED_AGGREGATES};
use crate::model::{Expr, ExprKind, Site, Type, VariableId, name_key};
use crate::script::ast::{Argument, Path};
use crate::source::{Diagnostic, Span, grouped};

/// Putting a value in a local's place can double an expression each time, so it stops at this size.
const LARGEST_SIMPLIFIED: usize = 1000;

#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub size: usize,
    depth: usize,
    aggregates: usize,
}

impl Extent {
    pub fn of(expr: &Expr) -> Self {
        let mut whole = Self { size: 1, ..Self::default() };
        let own = usize::from(matches!(expr.kind, ExprKind::Aggregate(..) | ExprKind::Over(..)));
        expr.for_each_part(|part| {
            let part = Self::of(part);
            whole.size += part.size;
            whole.depth = whole.depth.max(part.depth + 1);
            whole.aggregates = whole.aggregates.max(part.aggregates + own);
        });
        whole
    }
}

/// What one copy has in place of the function's own locals and sites.
struct Renaming {
    reads: HashMap<VariableId, ExprKind>,
    site: Option<Site>,
}

impl Checker<'_> {
    pub(super) fn expand(
        &mut self,
        function: usize,
        (holder, path): (Holder, &Path),
        arguments: &[Argument],
        span: Span,
        setting: Permissions,
    ) -> TypedExpr {
        let values = self.arguments_of(function, arguments, span, setting);
        let (instance, site) = self.enter(function, &holder, path.name, setting)?;
        let Lowered::Value(original, typing) = &instance.lowered else { return None };
        let (mut copy, mut locals) = (Renaming { reads: HashMap::default(), site }, Vec::new());
        for (parameter, value) in self.definitions.all[function].parameters.clone().iter().zip(values?) {
            locals.extend(self.replace_local(parameter.variable, &value, &mut copy).map(|local| (local, value)));
        }
        let mut body = original.clone();
        self.make_distinct(&mut body, &mut copy);
        let mut expanded = self.bind(locals, Expr::new(holder.reading(body.kind, body.span), body.span));
        if typing.of_type == Type::Boolean {
            // A node for the call, so that an explanation can name both it and the part of the function that fails.
            expanded = Expr::new(ExprKind::And(vec![expanded]), span);
        }
        self.check_extent(&expanded, span, setting)?;
        Some((expanded.kind, *typing))
    }

    /// Gives a copy a local of its own, unless the value is a constant.
    fn replace_local(&mut self, original: VariableId, value: &Expr, copy: &mut Renaming) -> Option<VariableId> {
        if let Some(value) = value.as_constant() {
            copy.reads.insert(original, ExprKind::Constant(value));
            return None;
        }
        let variable = self.world.variable(original);
        let local = self.new_local(&variable.name.clone(), variable.of_type.into());
        self.uses.texts.give_anything(local);
        copy.reads.insert(original, ExprKind::Variable(local));
        Some(local)
    }

    fn make_distinct(&mut self, expr: &mut Expr, copy: &mut Renaming) {
        match &mut expr.kind {
            ExprKind::Variable(variable) => {
                if let Some(read) = copy.reads.get(variable) {
                    expr.kind = read.clone();
                }
            }
            ExprKind::Random(site) | ExprKind::Normal(site) => {
                *site = copy.site.map_or(*site, |call| Site(name_key(&format!("{} {}", call.0, site.0))));
            }
            ExprKind::Let(local, value, body) => {
                self.make_distinct(value, copy);
                let replacement = self.replace_local(*local, value, copy);
                self.make_distinct(body, copy);
                match replacement {
                    Some(replacement) => *local = replacement,
                    None => expr.kind = std::mem::replace(&mut body.kind, ExprKind::Id),
                }
            }
            _ => {
                expr.for_each_part_mut(|part| self.make_distinct(part, copy));
                expr.kind = folded(std::mem::replace(&mut expr.kind, ExprKind::Id));
            }
        }
    }

    /// `body`, with locals that hold these values. Each value may read the locals before it.
    pub(super) fn bind(&mut self, locals: Vec<(VariableId, Expr)>, mut body: Expr) -> Expr {
        let mut is_small = true;
        for (local, value) in locals.into_iter().rev() {
            is_small = is_small && Extent::of(&body).size <= LARGEST_SIMPLIFIED;
            let (span, is_constant) = (body.span, value.as_constant().is_some());
            body = match is_small {
                true => Expr::with_local(local, value, body, self.world),
                false => Expr::new(ExprKind::Let(local, Box::new(value), Box::new(body)), span),
            };
            if !matches!(body.kind, ExprKind::Let(kept, ..) if kept == local) {
                self.spare_locals.push(local);
                if is_constant {
                    fold_throughout(&mut body);
                }
            }
        }
        body
    }

    /// Holds what expansion has made to the limits of what can be written.
    pub(super) fn check_extent(&mut self, expr: &Expr, span: Span, setting: Permissions) -> Option<()> {
        let extent = Extent::of(expr);
        if usize::from(setting.aggregates) + extent.aggregates > MAX_NESTED_AGGREGATES {
            return self.too_many_aggregates(span);
        }
        if usize::from(setting.operators) - 1 + extent.depth <= MAX_EXPRESSION_DEPTH {
            return Some(());
        }
        let most = grouped(MAX_EXPRESSION_DEPTH as u64);
        let message = format!("written out, this expression is more than {most} operators deep");
        self.fail(
            Diagnostic::error("limit", message)
                .at(span)
                .help("work out a part of it first, and keep that in a variable"),
        )
    }
}

fn fold_throughout(expr: &mut Expr) {
    expr.for_each_part_mut(fold_throughout);
    expr.kind = folded(std::mem::replace(&mut expr.kind, ExprKind::Id));
}
