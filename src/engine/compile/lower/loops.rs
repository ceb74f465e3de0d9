//! Optimises loops over entities, as a database plans a query: what is the same for every entity is worked out once,
//! and a test that follows a link can find its few entities by the link's inverse.

use std::rc::Rc;

use super::{Lowering, ScopeInfo, ranked};
use crate::engine::compile::{Loop, RangeTest, Superset, Term};
use crate::engine::program::{Column, Elements, Meaning, WrittenBy};
use crate::model::{Aggregate, Binary, KindId, Symbol, Type, Unary, Value};

/// Within a loop over a set that has an inverse: the link that leads back to the set's holder, and the holder's kind.
type BackLink = Option<(Term, KindId)>;

impl Lowering<'_> {
    /// A fold over the entities of a kind that exist.
    pub(super) fn aggregate(&mut self, fold: Aggregate, kind: KindId, body: Term, scope: ScopeInfo) -> Term {
        let is_a_search = matches!(fold, Aggregate::Any | Aggregate::All);
        let test = if fold == Aggregate::All { Term::unary(Unary::Not, body.clone()) } else { body.clone() };
        // Anything else is quicker as a vector scan.
        let is_a_loop = (is_a_search || fold == Aggregate::Sum && body.is_condition())
            && match body.reads_this() {
                true => test.clone().into_conjuncts().iter().any(|it| it.reads_this() && self.superset(it).is_some()),
                false => is_a_search && !scope.is_simultaneous && self.is_trackable(&body),
            };
        let exists = self.exists(kind);
        if !is_a_loop {
            return ranked(fold, kind, &exists, &body).unwrap_or_else(|| Term::Aggregate(fold, kind, Box::new(body)));
        }
        let passing = Term::all([exists, test]);
        let body = if fold == Aggregate::All { Term::unary(Unary::Not, passing) } else { passing };
        self.over(fold, self.existing(kind).0, body, scope)
    }

    /// The set of all the members of a kind, and the test that one of them exists.
    pub fn existing(&self, kind: KindId) -> (Term, Term) {
        let everyone = Term::Listed(Rc::new(self.bits(self.model.world.kind(kind).members())));
        (everyone, self.exists(kind))
    }

    pub(super) fn exists(&self, kind: KindId) -> Term {
        self.existences[kind.index()].map_or(Term::TRUE, |column| Term::Load { kind, column }.holds_true())
    }

    /// A fold over the members of a set.
    pub(super) fn over(&mut self, fold: Aggregate, set: Term, body: Term, scope: ScopeInfo) -> Term {
        let none = Term::Constant(fold.of_none());
        let (test, value) = match body {
            _ if fold == Aggregate::All => {
                return Term::unary(Unary::Not, self.over(Aggregate::Any, set, Term::unary(Unary::Not, body), scope));
            }
            _ if body == none => return none,
            _ if fold == Aggregate::Any || fold == Aggregate::Sum && body.is_condition() => (body, None),
            Term::If(parts) if parts[2] == none => {
                let [test, value, _] = *parts;
                (test, Some(value))
            }
            _ => (Term::TRUE, Some(body)),
        };
        let (precondition, planned) = self.plan(set, test, value, &none, scope);
        let over = Term::Over(fold, Box::new(planned));
        if fold == Aggregate::Any { Term::all([precondition, over]) } else { Term::choice(precondition, over, none) }
    }

    /// The loop that gives `value` for the members of a set that pass a test, and `none` for the rest; or with no value,
    /// the test's own result. Also returns a precondition, without which none passes.
    pub fn plan(&mut self, set: Term, test: Term, value: Option<Term>, none: &Term, scope: ScopeInfo) -> (Term, Loop) {
        let mut set = match self.constant(&set) {
            Some(Value::Set(members)) => Term::Listed(Rc::new(self.bits(members.iter().copied()))),
            _ => set,
        };
        let (back, mut tests, mut preconditions) = (self.back_link(&set), test.into_conjuncts(), Vec::new());
        if let Term::Listed(members) = &mut set {
            tests.retain(|test| self.always_passing(test, members).map(|it| *members = Rc::new(it)).is_none());
            preconditions.push(Term::Constant((!members.is_clear()).into()));
        }
        // In such a rule, a loop reads the state as the month opened, and what is outside it does not.
        let is_movable = |term: &Term| !scope.is_simultaneous && is_invariant(term, &back);
        preconditions.extend(tests.extract_if(.., |test| is_movable(test)).map(|test| moved_out(test, &back)));

        let parts = tests.iter().chain(&value).chain([&set]);
        let first_slot = parts.map(Term::slots_in_use).fold(self.first_temporary, u32::max);
        let (mut invariants, mut value) = (Vec::new(), value);
        let is_the_date = |term: &Term| {
            term.reads().is_some_and(|(kind, column)| self.layout.info(kind, column).writer == WrittenBy::Calendar)
        };
        for term in tests.iter_mut().chain(&mut value).filter(|_| !scope.is_simultaneous) {
            hoist(term, &back, &is_the_date, first_slot, &mut invariants);
        }
        self.layout.local_slots = self.layout.local_slots.max(first_slot + invariants.len() as u32);

        let supersets: Vec<Superset> = tests.iter().filter_map(|test| self.superset(test)).collect();
        let whole = self.usual_size(&set);
        let size = supersets.iter().fold(whole, |size, superset| match superset {
            Superset::Set(set) => size.min(self.usual_size(set)),
            Superset::Single(_) => 1,
        });
        let body = value.into_iter().fold(Term::all(tests), |test, value| Term::choice(test, value, none.clone()));
        (Term::all(preconditions), Loop { set, body, invariants, first_slot, supersets, size })
    }

    /// The inverse of the link that a term loads, with its type.
    fn inverse(&self, (kind, column): (KindId, Column)) -> Option<(KindId, Term, Type)> {
        let Meaning::Variable(link) = self.layout.info(kind, column).meaning else { return None };
        let inverse = self.model.world.variable(link).inverse?;
        let (info, of_type) = (self.layout.variables[inverse.index()], self.model.world.variable(inverse).of_type);
        Some((info.kind, Term::Load { kind: info.kind, column: info.column }, of_type))
    }

    fn back_link(&self, set: &Term) -> BackLink {
        let Term::Load { kind, column } = *set else { return None };
        self.inverse((kind, column)).filter(|inverse| inverse.2 != Type::Set).map(|inverse| (inverse.1, kind))
    }

    /// A set that holds every entity for which a test can hold, if the test names one.
    fn superset(&self, test: &Term) -> Option<Superset> {
        let is_fixed = |term: &Term| !term.reads_scope() && !term.draws();
        if let Some(ids) = test.named_ids() {
            return Some(Superset::Set(Term::Listed(Rc::new(self.bits(ids)))));
        }
        let (link, other, is_a_set) = match test {
            Term::Has(set, member) if **member == Term::ID => {
                return is_fixed(set).then(|| Superset::Set((**set).clone()));
            }
            Term::Has(set, member) => (&**set, (**member).clone(), true),
            Term::Binary(Binary::Equal, a, b) if is_fixed(b) => (&**a, (**b).clone(), false),
            Term::Binary(Binary::Equal, a, b) => (&**b, (**a).clone(), false),
            &Term::RangeTest(RangeTest { low, high, .. }) if low == high => (test, Term::Constant(low), false),
            _ => return None,
        };
        let is_direct = matches!(link, Term::Load { .. }) || std::ptr::eq(link, test);
        let read = link.reads().filter(|_| is_direct && is_fixed(&other))?;
        if *link == Term::ID {
            return Some(Superset::Single(other));
        }
        let (kind, inverse, of_type) = self.inverse(read)?;
        let linked = Term::Named(kind, Box::new(other), Box::new(inverse));
        // Many can have a link to nobody, which one name cannot stand for.
        if of_type == Type::Set { Some(Superset::Set(linked)) } else { is_a_set.then_some(Superset::Single(linked)) }
    }
}

fn is_back_link(term: &Term, back: &BackLink) -> bool {
    back.as_ref().is_some_and(|back| term.reads() == back.0.reads())
}

/// Whether a term has the same value for every member of the set.
fn is_invariant(term: &Term, back: &BackLink) -> bool {
    fn reads_only_the_holder(term: &Term, back: &BackLink) -> bool {
        match term {
            _ if is_back_link(term, back) => true,
            Term::Element(Elements { of_world: false, .. }, _) => false,
            Term::Load { .. } | Term::RangeTest(_) | Term::Flag(_) | Term::Let(..) | Term::Repeat(..) => {
                !term.reads_scope()
            }
            _ => term.parts_in_scope().all(|part| reads_only_the_holder(part, back)),
        }
    }
    reads_only_the_holder(term, back) && !term.draws()
}

/// An invariant, as it reads outside the loop.
fn moved_out(mut term: Term, back: &BackLink) -> Term {
    if is_back_link(&term, back) {
        let Term::RangeTest(test) = term else { return Term::ID };
        return Term::RangeTest(RangeTest { kind: KindId::NATION, column: Column::ID, ..test });
    }
    for part in term.parts_in_scope_mut() {
        *part = moved_out(std::mem::replace(part, Term::TRUE), back);
    }
    match term {
        Term::Named(kind, id, body) if *id == Term::ID && back.as_ref().is_some_and(|back| back.1 == kind) => *body,
        _ => term,
    }
}

/// Puts a local in place of each invariant part of a term. One that holds a loop stays, as it may never be needed.
/// So does one that reads the date, or the loop's result would go stale every month.
fn hoist(
    term: &mut Term,
    back: &BackLink,
    is_the_date: &impl Fn(&Term) -> bool,
    first_slot: u32,
    invariants: &mut Vec<Term>,
) {
    let is_free = match term {
        Term::This(inner) => **inner == Term::ID,
        _ => matches!(term, Term::Constant(_) | Term::Local(_) | Term::LocalSet(_) | Term::Listed(_)),
    };
    // To hand a local to an inner loop would rule out its memo.
    if is_free || matches!(term, Term::Over(..)) && !term.reads_this() {
        return;
    } else if !is_invariant(term, back) || term.has_a_loop() || term.contains(is_the_date) {
        // An inner loop keeps its set, by which its own plan goes.
        let skipped = usize::from(matches!(term, Term::Over(..)));
        return term
            .parts_in_scope_mut()
            .skip(skipped)
            .for_each(|part| hoist(part, back, is_the_date, first_slot, invariants));
    }
    let value = moved_out(std::mem::replace(term, Term::TRUE), back);
    let index =
        invariants.iter().position(|it| it.structural_key() == value.structural_key()).unwrap_or(invariants.len());
    invariants.extend((index == invariants.len()).then_some(value));
    *term = Term::Local(first_slot + index as u32);
}

impl Term {
    /// The only entities in scope for which it can hold, if it says so by their ids.
    pub fn named_ids(&self) -> Option<Vec<Symbol>> {
        match self {
            &Self::RangeTest(RangeTest { column: Column::ID, low, high, .. }) if low == high => {
                Some(vec![Symbol::from_value(low)])
            }
            Self::And(parts) => parts.iter().filter_map(Self::named_ids).min_by_key(Vec::len),
            Self::Or(parts) => parts.iter().map(Self::named_ids).collect::<Option<Vec<_>>>().map(|ids| ids.concat()),
            _ => None,
        }
    }
}
