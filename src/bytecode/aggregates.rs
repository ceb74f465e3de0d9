//! Rewrites the aggregates that depend on who asks, so that all nations together need not ask all nations.

use super::layout::{Column, KindLayout};
use super::term::{Term, Test, mirrored};
use crate::model::{Aggregate, Binary, KindId, Unary};

/// Something about each entity, compared with a `limit` that depends only on who asks.
pub struct Criterion<'t> {
    pub key: &'t Term,
    pub comparison: Binary,
    pub limit: &'t Term,
}

impl<'t> Criterion<'t> {
    fn of(term: &'t Term) -> Option<Self> {
        let Term::Binary(operator, left, right) = term else { return None };
        let sides = [(left, *operator, right), (right, mirrored(*operator)?, left)];
        let (key, comparison, limit) =
            sides.into_iter().find(|(key, _, limit)| !key.is_personal() && !limit.reads_scope() && !limit.draws())?;
        Some(Self { key, comparison, limit })
    }
}

/// A count of those who pass a `filter` and meet a criterion. Their keys can be sorted once for all who ask.
pub struct Ranking<'t> {
    pub filter: Term,
    /// An equality that they must meet as well, such as being of the asker's region.
    pub group: Option<Criterion<'t>>,
    pub order: Criterion<'t>,
}

impl<'t> Ranking<'t> {
    pub fn of(condition: &'t Term) -> Option<Self> {
        let (personal, common): (Vec<&Term>, Vec<&Term>) = conjuncts(condition).iter().partition(|it| it.is_personal());
        let mut criteria: Vec<Criterion> = personal.into_iter().map(Criterion::of).collect::<Option<_>>()?;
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
    let rewritten = (body.is_personal() && body.is_condition() && !body.draws()).then(|| {
        let exists = laid_out.exists.map_or(Term::TRUE, |exists| Term::own(exists).holds_true());
        within_a_set(fold, laid_out, &exists, &body).or_else(|| {
            let count = ranked(kind, &exists, &body)?;
            let everyone = || Term::Aggregate(Aggregate::Sum, kind, Box::new(Term::TRUE));
            Some(match fold {
                Aggregate::Sum => count,
                Aggregate::Any => Term::binary(Binary::Greater, count, Term::Constant(0.0)),
                Aggregate::All => Term::binary(Binary::Equal, count, everyone()),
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
    let place = parts.iter().position(is_membership).filter(|_| fold != Aggregate::All)?;
    let Term::Has(set, _) = parts.remove(place) else { return None };
    let (low, high) = (f64::from(laid_out.members.start), f64::from(laid_out.members.end) - 1.0);
    let is_of_the_kind = Term::Test(Test { of_world: false, column: Column::ID, low, high });
    let body = Term::all([is_of_the_kind, exists.clone()].into_iter().chain(parts));
    Some(Term::Over(fold, Box::new(set.read_abroad()), Box::new(body)))
}

/// The count of a condition in terms of a [`Ranking`], which may have to leave out the one who asks.
fn ranked(kind: KindId, exists: &Term, body: &Term) -> Option<Term> {
    let this = Term::This(Box::new(Term::ID));
    let is_another = |part: &Term| match part {
        Term::Binary(Binary::NotEqual, a, b) => [[a, b], [b, a]].iter().any(|[a, b]| ***a == Term::ID && ***b == this),
        _ => false,
    };
    let rest = Term::all(conjuncts(body).iter().filter(|part| !is_another(part)).cloned());
    if rest.is_personal() {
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
    /// A set is passed around by its number. A minus sign says that it is to be read abroad.
    pub fn read_abroad(self) -> Self {
        Term::unary(Unary::Negate, Term::unary(Unary::Abs, self))
    }
}
