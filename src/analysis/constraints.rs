//! What the parts of one condition have demanded so far, so that two which exclude each other are seen to.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::shape::{Comparison, Wanted};
use crate::model::{Basis, Binary, Expr, ExprKind, History, KindId, Target, VariableId, World};

/// Stands for the one entity that is in scope somewhere in a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subject(u64);

impl Subject {
    /// The entity that has the event.
    pub const THIS: Self = Self(0);

    /// One that nothing else in the condition is known to be.
    pub fn fresh(place: &Expr) -> Self {
        Self(FixedState::default().hash_one(std::ptr::from_ref(place)))
    }
}

/// A term's least and greatest value, each with the test that demands it.
type Bounds<'m> = [(f64, Wanted<'m>); 2];
const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

enum Undo<'m> {
    Bounds(u64, Option<Bounds<'m>>),
    Exclusion((u64, u64)),
}

pub struct Constraints<'m> {
    world: &'m World,
    bounds: HashMap<u64, Bounds<'m>>,
    /// By a term's key and the bits of a value that it must not have.
    exclusions: HashMap<(u64, u64), Wanted<'m>>,
    trail: Vec<Undo<'m>>,
    /// The key of what each local holds here, the innermost last. Two calls of a function are told apart by these.
    bindings: Vec<(VariableId, u64)>,
}

impl<'m> Constraints<'m> {
    pub fn new(world: &'m World) -> Self {
        Self { world, bounds: HashMap::default(), exclusions: HashMap::default(), trail: vec![], bindings: vec![] }
    }

    /// The subject within a scope.
    pub fn turn(&self, subject: Subject, target: &Target, place: &Expr) -> Subject {
        match target {
            Target::This => Subject::THIS,
            Target::From => Subject(1),
            Target::Named(kind, id) => match self.key_of(id, subject) {
                Some(key) => Subject(FixedState::default().hash_one((kind, key))),
                None => Subject::fresh(place),
            },
        }
    }

    /// Until [`unbind`](Self::unbind), a local stands for a value of the subject's.
    pub fn bind(&mut self, local: VariableId, value: &Expr, subject: Subject) {
        self.bindings.push((local, self.key_of(value, subject).unwrap_or_else(|| Subject::fresh(value).0)));
    }

    pub fn unbind(&mut self) {
        self.bindings.pop();
    }

    fn bound(&self, local: VariableId) -> Option<u64> {
        self.bindings.iter().rfind(|bound| bound.0 == local).map(|bound| bound.1)
    }

    /// The same for two terms that must have the same value. `None` if the term is drawn, or only stands in.
    fn key_of(&self, term: &Expr, subject: Subject) -> Option<u64> {
        let (mut hasher, mut is_steady, mut is_personal) = (FixedState::default().build_hasher(), true, false);
        term.walk(&mut |part| {
            is_steady &= part.basis == Basis::Exact;
            is_personal |= match part.kind {
                ExprKind::Constant(_) | ExprKind::Year | ExprKind::Month | ExprKind::Day => false,
                ExprKind::Series(_) | ExprKind::WorldHistory(..) | ExprKind::Unary(..) | ExprKind::Binary(..) => false,
                ExprKind::Variable(variable) => self.world.variable(variable).kind != KindId::WORLD,
                _ => true,
            };
            std::mem::discriminant(&part.kind).hash(&mut hasher);
            match &part.kind {
                ExprKind::Constant(value) => value.to_bits().hash(&mut hasher),
                ExprKind::Variable(variable) => self.bound(*variable).ok_or(variable).hash(&mut hasher),
                ExprKind::Let(local, ..) if self.bound(*local).is_some() => is_steady = false,
                ExprKind::Series(series) => series.hash(&mut hasher),
                ExprKind::HasModifier(modifier) => modifier.hash(&mut hasher),
                ExprKind::History(history, event) | ExprKind::WorldHistory(history, event) => {
                    (history, event).hash(&mut hasher)
                }
                ExprKind::Unary(operator, _) => operator.hash(&mut hasher),
                ExprKind::Binary(operator, ..) => operator.hash(&mut hasher),
                ExprKind::And(parts) | ExprKind::Or(parts) => parts.len().hash(&mut hasher),
                ExprKind::Within(target, _) => {
                    let kind = if let Target::Named(kind, _) = target { Some(kind) } else { None };
                    (std::mem::discriminant(target), kind).hash(&mut hasher)
                }
                ExprKind::Aggregate(fold, kind, _) => (fold, kind).hash(&mut hasher),
                ExprKind::Over(fold, ..) => fold.hash(&mut hasher),
                ExprKind::Element(variable, _) | ExprKind::Let(variable, ..) => variable.hash(&mut hasher),
                ExprKind::Random(_)
                | ExprKind::Normal(_)
                | ExprKind::Length(_)
                | ExprKind::Item(..)
                | ExprKind::Repeat(..) => is_steady = false,
                ExprKind::Id | ExprKind::Year | ExprKind::Month | ExprKind::Day => {}
                ExprKind::Has(..) | ExprKind::If(_) => {}
            }
        });
        is_personal.then_some(subject).hash(&mut hasher);
        is_steady.then(|| hasher.finish())
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Forgets all that has been demanded since a mark.
    pub fn undo(&mut self, mark: usize) {
        for undo in self.trail.drain(mark..).rev() {
            match undo {
                Undo::Bounds(key, Some(bounds)) => _ = self.bounds.insert(key, bounds),
                Undo::Bounds(key, None) => _ = self.bounds.remove(&key),
                Undo::Exclusion(key) => _ = self.exclusions.remove(&key),
            }
        }
    }

    /// Adds a test whose term is not NaN. The error is an earlier test that excludes it, or else the test itself.
    pub fn demand(&mut self, wanted: Wanted<'m>, subject: Subject) -> Result<(), Wanted<'m>> {
        let test = wanted.comparison();
        let Some(key) = self.key_of(test.term, subject) else { return Ok(()) };
        let before = self.bounds.get(&key).copied();
        let [mut low, mut high] = before.unwrap_or(UNBOUNDED.map(|end| (end, wanted)));
        let exclusion = |value: f64| (key, (value + 0.0).to_bits());
        match interval(test) {
            Some([least, most]) => {
                low = if least > low.0 { (least, wanted) } else { low };
                high = if most < high.0 { (most, wanted) } else { high };
                self.bounds.insert(key, [low, high]);
                self.trail.push(Undo::Bounds(key, before));
            }
            None if self.exclusions.contains_key(&exclusion(test.limit)) => {}
            None => {
                self.exclusions.insert(exclusion(test.limit), wanted);
                self.trail.push(Undo::Exclusion(exclusion(test.limit)));
            }
        }
        let excluder = self.exclusions.get(&exclusion(low.0)).filter(|_| low.0 == high.0);
        if low.0 <= high.0 && excluder.is_none() {
            return Ok(());
        }
        let is_another = |other: &Wanted| (other.expr.span, other.place()) != (wanted.expr.span, wanted.place());
        Err(excluder.into_iter().chain([&low.1, &high.1]).copied().find(is_another).unwrap_or(wanted))
    }
}

/// The values that a comparison admits, or `None` if that is all but its limit.
fn interval(test: Comparison) -> Option<[f64; 2]> {
    let Comparison { limit, operator, .. } = test;
    let [low, high] = match operator {
        Binary::Equal | Binary::NotEqual if test.admits(limit) => [limit; 2],
        Binary::Equal | Binary::NotEqual => return None,
        _ if matches!(operator, Binary::Less | Binary::LessOrEqual) == test.holds => {
            [f64::NEG_INFINITY, if test.admits(limit) { limit } else { limit.next_down() }]
        }
        _ => [if test.admits(limit) { limit } else { limit.next_up() }, f64::INFINITY],
    };
    let is_whole = match test.term.kind {
        ExprKind::History(history, _) | ExprKind::WorldHistory(history, _) => history == History::TimesFired,
        ref other => matches!(other, ExprKind::Year | ExprKind::Month | ExprKind::Day),
    };
    Some(if is_whole { [low.ceil(), high.floor()] } else { [low, high] })
}
