//! Rewrites aggregates that read `this`, so that evaluating one for every nation does not take quadratic time.

use super::{RangeTest, Term};
use crate::engine::program::{Column, KindLayout};
use crate::model::{Aggregate, Binary, KindId, Unary};

/// A `key` of each visited entity, compared with a `limit` that depends only on `this`.
pub struct Criterion<'t> {
    pub key: &'t Term,
    pub comparison: Binary,
    pub limit: &'t Term,
}

impl<'t> Criterion<'t> {
    fn of(term: &'t Term) -> Option<Self> {
        let Term::Binary(operator, left, right) = term else { return None };
        let sides = [(left, *operator, right), (right, operator.mirrored()?, left)];
        let (key, comparison, limit) =
            sides.into_iter().find(|(key, _, limit)| !key.reads_this() && !limit.reads_scope() && !limit.draws())?;
        Some(Self { key, comparison, limit })
    }
}

/// A count of the entities that pass a `filter` and meet a criterion. Their keys can be sorted once for every `this`.
pub struct Ranking<'t> {
    pub filter: Term,
    /// An equality that they must meet as well, such as being in the same region as `this`.
    pub group: Option<Criterion<'t>>,
    pub order: Criterion<'t>,
}

impl<'t> Ranking<'t> {
    pub fn of(condition: &'t Term) -> Option<Self> {
        let (per_asker, common): (Vec<&Term>, Vec<&Term>) = conjuncts(condition).iter().partition(|it| it.reads_this());
        let mut criteria: Vec<Criterion> = per_asker.into_iter().map(Criterion::of).collect::<Option<_>>()?;
        criteria.sort_by_key(|criterion| criterion.comparison != Binary::Equal);
        let (order, group) = (criteria.pop()?, criteria.pop());
        (criteria.is_empty() && group.as_ref().is_none_or(|group| group.comparison == Binary::Equal)).then(|| Self {
            filter: Term::all(common.into_iter().cloned()),
            group,
            order,
        })
    }
}

pub fn aggregate(fold: Aggregate, kind: KindId, laid_out: &KindLayout, body: Term) -> Term {
    let counts = !matches!(fold, Aggregate::Least | Aggregate::Greatest) && body.is_condition();
    let rewritten = (counts && body.reads_this() && !body.draws()).then(|| {
        let exists = laid_out.exists.map_or(Term::TRUE, |exists| Term::own(exists).holds_true());
        within_a_set(fold, laid_out, &exists, &body).or_else(|| {
            let count = ranked(kind, &exists, &body)?;
            let everyone = || Term::Aggregate(Aggregate::Sum, kind, Box::new(Term::TRUE));
            Some(match fold {
                Aggregate::Any => Term::binary(Binary::Greater, count, Term::Constant(0.0)),
                Aggregate::All => Term::binary(Binary::Equal, count, everyone()),
                _ => count,
            })
        })
    });
    rewritten.flatten().unwrap_or_else(|| Term::Aggregate(fold, kind, Box::new(body)))
}

/// `any(has(this(allies), nationId) and ...)` need only look at the allies.
fn within_a_set(fold: Aggregate, laid_out: &KindLayout, exists: &Term, body: &Term) -> Option<Term> {
    let mut parts = conjuncts(body).to_vec();
    let is_membership =
        |part: &Term| matches!(part, Term::Has(set, member) if **member == Term::ID && !set.reads_scope());
    let index = parts.iter().position(is_membership).filter(|_| fold != Aggregate::All)?;
    let Term::Has(set, _) = parts.remove(index) else { return None };
    let (low, high) = (f64::from(laid_out.members.start), f64::from(laid_out.members.end) - 1.0);
    let is_of_the_kind = Term::RangeTest(RangeTest { of_world: false, column: Column::ID, low, high });
    let body = Term::all([is_of_the_kind, exists.clone()].into_iter().chain(parts));
    Some(Term::Over(fold, Box::new(set.read_from_others()), Box::new(body)))
}

/// Rewrites a count as a [`Ranking`], less `this` itself if the condition excludes it.
fn ranked(kind: KindId, exists: &Term, body: &Term) -> Option<Term> {
    let this = Term::This(Box::new(Term::ID));
    let is_another = |part: &Term| match part {
        Term::Binary(Binary::NotEqual, a, b) => [[a, b], [b, a]].iter().any(|[a, b]| ***a == Term::ID && ***b == this),
        _ => false,
    };
    let rest = Term::all(conjuncts(body).iter().filter(|part| !is_another(part)).cloned());
    if rest.reads_this() {
        Ranking::of(&rest)?;
    }
    let count = Term::Aggregate(Aggregate::Sum, kind, Box::new(rest.clone()));
    if !conjuncts(body).iter().any(is_another) {
        return Some(count);
    }
    let own_share = Term::Named(kind, Box::new(this), Box::new(Term::all([exists.clone(), rest])));
    Some(Term::binary(Binary::Subtract, count, own_share))
}

fn conjuncts(term: &Term) -> &[Term] {
    if let Term::And(parts) = term { parts } else { std::slice::from_ref(term) }
}

impl Term {
    /// A set's value is its number. A negative number means that the set is read from `Evaluator::others`.
    pub fn read_from_others(self) -> Self {
        Term::unary(Unary::Negate, Term::unary(Unary::Abs, self))
    }
}
