//! An event's conditions as a tree, and the probes that read its leaves.

use crate::model::{Binary, Event, Expr, ExprKind, Factor, Model, Symbol, Trigger, Type, Unary};
use crate::sim::View;

/// The truths of the top clauses are kept in one word.
const MAX_TOP_CLAUSES: usize = 64;

/// So are the truths of one clause, for this many entities.
pub const MAX_SUBJECTS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    All,
    Any,
    Not,
    /// A probe that is true or false, and whether the clause is its opposite.
    Leaf(usize, bool),
    /// A probe that is a number; then how it is compared with a constant, and whether the clause is the opposite.
    Gauge(usize, (Binary, f64), bool),
}

pub struct Node<'m> {
    /// `None` for a group that no one wrote.
    pub expr: Option<&'m Expr>,
    pub shape: Shape,
    pub parts: Vec<usize>,
}

/// The probes of a factor's `when` and value.
pub type FactorProbes = (usize, usize);

#[derive(Default)]
pub struct Clauses<'m> {
    /// Each comes after its parts.
    pub nodes: Vec<Node<'m>>,
    /// The clauses that must all hold.
    pub top: Vec<usize>,
    /// So many of those come from `eligibility`; the rest are a decision's `aiWillDo`.
    pub eligibility: usize,
    pub exists: Option<usize>,
    pub factors: Vec<FactorProbes>,
    /// By option: its `when`, its weight and its factors.
    pub options: Vec<(usize, usize, Vec<FactorProbes>)>,
    /// The one entity that the event names for itself, if it does.
    pub owner: Option<Symbol>,
}

/// Builds an event's clauses, and adds their probes to those of others.
struct Builder<'m, 'p> {
    clauses: Clauses<'m>,
    model: &'m Model,
    probes: &'p mut Vec<Expr>,
}

impl<'m> Builder<'m, '_> {
    fn build(mut self, event: &'m Event) -> Clauses<'m> {
        let kind = self.model.world.kind(event.kind);
        self.add_top(&event.eligibility);
        self.clauses.eligibility = self.clauses.top.len();
        if let Trigger::Decision { willing } = &event.trigger {
            self.add_top(willing);
        }
        if self.clauses.top.len() > MAX_TOP_CLAUSES {
            let rest = self.clauses.top.split_off(MAX_TOP_CLAUSES - 1);
            let group = self.add(None, Shape::All, rest);
            self.clauses.top.push(group);
        }
        let exists = kind.exists.map(|exists| self.probe(&Expr::new(ExprKind::Variable(exists), event.span)));
        let factors = self.add_factors(event.mtth().map_or(&[], |mtth| &mtth.factors));
        let options = event
            .options
            .iter()
            .map(|it| (self.probe(&it.when), self.probe(&it.weight), self.add_factors(&it.factors)));
        let options = options.collect();
        let owner = self.clauses.owner.filter(|owner| kind.members.contains(&owner.0));
        Clauses { exists, factors, options, owner, ..self.clauses }
    }

    fn probe(&mut self, expr: &Expr) -> usize {
        self.probes.push(expr.clone());
        self.probes.len() - 1
    }

    fn add_factors(&mut self, factors: &[Factor]) -> Vec<FactorProbes> {
        factors.iter().map(|factor| (self.probe(&factor.when), self.probe(&factor.value))).collect()
    }

    fn add_top(&mut self, expr: &'m Expr) {
        match &expr.kind {
            ExprKind::And(parts) if is_written_out(expr) => return parts.iter().for_each(|part| self.add_top(part)),
            ExprKind::Constant(1.0) => return,
            ExprKind::Binary(Binary::Equal, id, name) if matches!(id.kind, ExprKind::Id) => {
                self.clauses.owner = self.clauses.owner.or(name.as_constant().map(Symbol::from_value));
            }
            _ => {}
        }
        let node = self.node(expr);
        self.clauses.top.push(node);
    }

    fn add(&mut self, expr: Option<&'m Expr>, shape: Shape, parts: Vec<usize>) -> usize {
        self.clauses.nodes.push(Node { expr, shape, parts });
        self.clauses.nodes.len() - 1
    }

    fn node(&mut self, expr: &'m Expr) -> usize {
        let (inner, negated) = bare(expr);
        let (shape, parts) = match &inner.kind {
            ExprKind::And(_) | ExprKind::Or(_) if !is_written_out(inner) => {
                (Shape::Leaf(self.probe(inner), negated), Vec::new())
            }
            ExprKind::And(_) | ExprKind::Or(_) if negated => (Shape::Not, vec![inner]),
            ExprKind::And(parts) => (Shape::All, parts.iter().collect()),
            ExprKind::Or(parts) => (Shape::Any, parts.iter().collect()),
            _ => match gauged(inner, self.model) {
                Some((number, comparison)) => (Shape::Gauge(self.probe(number), comparison, negated), Vec::new()),
                None => (Shape::Leaf(self.probe(inner), negated), Vec::new()),
            },
        };
        let parts = parts.into_iter().map(|part| self.node(part)).collect();
        self.add(Some(expr), shape, parts)
    }
}

/// Whether the author wrote its parts. If not, they are what one word means, and are told as one.
fn is_written_out(group: &Expr) -> bool {
    let is_a_part = |part: &&Expr| part.span != group.span || matches!(part.kind, ExprKind::Constant(1.0));
    group.parts().iter().any(is_a_part)
}

impl<'m> Clauses<'m> {
    /// Its probes are added to `probes`, which the simulator has to be compiled with.
    pub fn new(event: &'m Event, model: &'m Model, probes: &mut Vec<Expr>) -> Self {
        Builder { clauses: Self::default(), model, probes }.build(event)
    }

    /// Judges every node for a few entities, each with its sender, and leaves in `truths` a bit for each that it holds
    /// for. `note` is told a gauge's node and its values.
    #[inline(always)]
    pub fn judge(
        &self,
        view: &mut View,
        subjects: &[(Symbol, Symbol)],
        truths: &mut [u64],
        mut note: impl FnMut(usize, &[f64]),
    ) {
        let (values, everyone) = (&mut [0.0; MAX_SUBJECTS][..subjects.len()], u64::MAX >> (64 - subjects.len()));
        for (index, node) in self.nodes.iter().enumerate() {
            let parts = node.parts.iter().map(|&part| truths[part]);
            let mut test = |probe: usize, (operator, limit): (Binary, f64), negated: bool| {
                view.probe_each(probe, subjects, values);
                let holds = |value: f64| (operator.apply(value, limit) != 0.0) != negated;
                values.iter().rfold(0, |bits, &value| bits << 1 | u64::from(holds(value)))
            };
            truths[index] = match node.shape {
                Shape::All => parts.fold(everyone, |all, part| all & part),
                Shape::Any => parts.fold(0, |any, part| any | part),
                Shape::Not => parts.fold(0, |any, part| any | everyone & !part),
                Shape::Leaf(probe, negated) => test(probe, (Binary::NotEqual, 0.0), negated),
                Shape::Gauge(probe, comparison, negated) => {
                    let holders = test(probe, comparison, negated);
                    note(index, values);
                    holders
                }
            };
        }
    }

    /// A bit for each top clause that fails for one of the subjects, and a bit for each subject that fails just those.
    #[inline(always)]
    pub fn failing(&self, truths: &[u64], subject: u32) -> (u64, u64) {
        self.top.iter().rfold((0, u64::MAX), |(failing, alike), &node| {
            let fails = !truths[node] >> subject & 1;
            (failing << 1 | fails, alike & (truths[node] ^ fails.wrapping_neg()))
        })
    }
}

/// An expression without the `not`s in front of it, and whether there was an odd number of them.
pub fn bare(expr: &Expr) -> (&Expr, bool) {
    match &expr.kind {
        ExprKind::Unary(Unary::Not, inner) => {
            let (inner, negated) = bare(inner);
            (inner, !negated)
        }
        _ => (expr, false),
    }
}

/// The number that a condition compares with a constant, and how.
pub fn gauged<'e>(condition: &'e Expr, model: &Model) -> Option<(&'e Expr, (Binary, f64))> {
    let ExprKind::Binary(operator, number, limit) = &condition.kind else { return None };
    let is_a_number = match (operator, &number.kind) {
        (Binary::Equal | Binary::NotEqual, ExprKind::Variable(variable)) => {
            model.world.variable(*variable).of_type == Type::Number
        }
        (Binary::Equal | Binary::NotEqual, kind) => matches!(kind, ExprKind::Year | ExprKind::Month),
        _ => true,
    };
    let limit = match &limit.kind {
        ExprKind::Unary(Unary::Negate, inner) => -inner.as_constant()?,
        _ => limit.as_constant()?,
    };
    is_a_number.then_some((&**number, (*operator, limit)))
}
