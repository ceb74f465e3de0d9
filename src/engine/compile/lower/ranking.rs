//! Rewrites aggregates that read `this`, so that evaluating one for every nation does not take quadratic time.

use crate::engine::compile::Term;
use crate::model::{Aggregate, Binary, KindId};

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

/// The same fold over a kind, as a count that sorted keys can answer. `exists` tests that an entity does.
pub fn ranked(fold: Aggregate, kind: KindId, exists: &Term, body: &Term) -> Option<Term> {
    let counts = !matches!(fold, Aggregate::Least | Aggregate::Greatest) && body.is_condition();
    let count = (counts && body.reads_this() && !body.draws()).then(|| ranked_count(kind, exists, body))??;
    let everyone = || Term::Aggregate(Aggregate::Sum, kind, Box::new(Term::TRUE));
    Some(match fold {
        Aggregate::Any => Term::binary(Binary::Greater, count, Term::Constant(0.0)),
        Aggregate::All => Term::binary(Binary::Equal, count, everyone()),
        _ => count,
    })
}

/// Rewrites a count as a [`Ranking`], less `this` itself if the condition excludes it.
fn ranked_count(kind: KindId, exists: &Term, body: &Term) -> Option<Term> {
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
    let is_someone = Term::binary(Binary::NotEqual, Term::ID, Term::Constant(0.0));
    let own_share = Term::Named(kind, Box::new(this), Box::new(Term::all([is_someone, exists.clone(), rest])));
    Some(Term::binary(Binary::Subtract, count, own_share))
}

fn conjuncts(term: &Term) -> &[Term] {
    if let Term::And(parts) = term { parts } else { std::slice::from_ref(term) }
}
