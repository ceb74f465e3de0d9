//! The intermediate representation: expressions over columns and flags, with constants folded.

use std::mem::{Discriminant, discriminant};
use std::ops::Range;
use std::rc::Rc;

use fixedbitset::FixedBitSet;

use crate::engine::program::{Column, Elements, Flag};
use crate::model::{Aggregate, Binary, KindId, Site, Type, Unary};

/// Whether a column's value lies in a closed range. Every comparison of a variable with a constant is one of these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RangeTest {
    /// That of the entity in scope, or the world.
    pub kind: KindId,
    pub column: Column,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Constant(f64),
    Load {
        kind: KindId,
        column: Column,
    },
    Flag(Flag),
    /// By its slot.
    Local(u32),
    /// By its number in the store.
    LocalSet(u32),
    /// A set that never changes, as bits by symbol. Only a loop can take it.
    Listed(Rc<FixedBitSet>),
    /// A slot, a value to put there, and a term that reads it.
    Let(u32, Box<Term>, Box<Term>),
    /// A condition, and the value if it holds and if not.
    If(Box<[Term; 3]>),
    RangeTest(RangeTest),
    Has(Box<Term>, Box<Term>),
    Unary(Unary, Box<Term>),
    Binary(Binary, Box<Term>, Box<Term>),
    And(Vec<Term>),
    Or(Vec<Term>),
    This(Box<Term>),
    From(Box<Term>),
    /// An id, and what to evaluate for the entity that it names.
    Named(KindId, Box<Term>, Box<Term>),
    Aggregate(Aggregate, KindId, Box<Term>),
    Over(Aggregate, Box<Loop>),
    /// With the id of the member whose element it is.
    Element(Elements, Box<Term>),
    /// Of a list.
    Length(Box<Term>),
    /// A list, and an index.
    Item(Box<Term>, Box<Term>),
    /// A slot, a count, and what to fold with each number below that in the slot.
    Repeat(Aggregate, u32, Box<Term>, Box<Term>),
    Random(Site),
    Normal(Site),
}

/// A term that is evaluated for each member of a set.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub set: Term,
    pub body: Term,
    /// They are worked out before the loop, and the body reads them from the slots that begin at `first_slot`.
    pub invariants: Vec<Term>,
    pub first_slot: u32,
    /// These follow from the body. Outside any one of them, it adds nothing to the result.
    pub supersets: Vec<Superset>,
    /// A guess at how many members it will look at.
    pub size: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Superset {
    Set(Term),
    /// With the id of its only member.
    Single(Term),
}

/// Serves shared and exclusive borrows alike.
macro_rules! parts_in_scope {
    ($term:expr, $($borrow:tt)+) => {{
        let (boxed, listed): ([Option<$($borrow)+ Term>; 2], $($borrow)+ [Term]) = match $term {
            Term::Has(a, b) | Term::Binary(_, a, b) | Term::Item(a, b) => ([Some(a), Some(b)], $($borrow)+ []),
            Term::Unary(_, a) | Term::Named(_, a, _) | Term::Element(_, a) | Term::Length(a) => ([Some(a), None], $($borrow)+ []),
            Term::Over(_, over) => ([Some($($borrow)+ over.set), None], $($borrow)+ over.invariants),
            Term::And(parts) | Term::Or(parts) => ([None, None], parts),
            Term::If(parts) => ([None, None], $($borrow)+ **parts),
            _ => ([None, None], $($borrow)+ []),
        };
        boxed.into_iter().flatten().chain(listed)
    }};
}

impl RangeTest {
    /// The comparison that it was made from.
    pub fn comparison(&self) -> (Binary, f64) {
        match self {
            _ if self.low == self.high => (Binary::Equal, self.low),
            _ if self.high == f64::INFINITY => (Binary::GreaterOrEqual, self.low),
            _ => (Binary::LessOrEqual, self.high),
        }
    }
}

/// A hash key that is equal for two terms exactly when they are identical, bit for bit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructuralKey(Vec<(Discriminant<Term>, [u64; 3])>);

impl Term {
    pub const TRUE: Self = Self::Constant(1.0);
    pub const FALSE: Self = Self::Constant(0.0);
    /// Of the entity in scope, whatever its kind.
    pub const ID: Self = Self::Load { kind: KindId::NATION, column: Column::ID };

    /// Whether a boolean column holds true.
    pub fn holds_true(self) -> Self {
        Self::binary(Binary::GreaterOrEqual, self, Self::TRUE)
    }

    /// A value that was loaded, as a test if it is a boolean.
    pub fn typed(self, of_type: Type) -> Self {
        if of_type == Type::Boolean { self.holds_true() } else { self }
    }

    pub fn unary(operator: Unary, operand: Term) -> Self {
        match operand {
            Self::Constant(value) => Self::Constant(operator.apply(value)),
            Self::Unary(Unary::Not, inner) if operator == Unary::Not => *inner,
            operand => Self::Unary(operator, Box::new(operand)),
        }
    }

    pub fn binary(operator: Binary, left: Term, right: Term) -> Self {
        // Within the other scope it can be a range test, which fewer writes invalidate.
        let is_a_test = operator.mirrored().is_some() && right.as_constant().is_some();
        let left = match left {
            Self::Named(kind, id, inner) if is_a_test => {
                return Self::Named(kind, id, Box::new(Self::binary(operator, *inner, right)));
            }
            Self::This(inner) if is_a_test => return Self::This(Box::new(Self::binary(operator, *inner, right))),
            _ => left,
        };
        let folded = match (&left, &right) {
            (&Self::Constant(a), &Self::Constant(b)) => Some(Self::Constant(operator.apply(a, b))),
            (Self::Load { .. }, _) if operator == Binary::Equal && left == right => Some(Self::TRUE),
            (&Self::Load { kind, column }, &Self::Constant(limit)) => compare(operator, kind, column, limit),
            (&Self::Constant(limit), &Self::Load { kind, column }) => {
                operator.mirrored().and_then(|operator| compare(operator, kind, column, limit))
            }
            _ => None,
        };
        folded.unwrap_or_else(|| Self::Binary(operator, Box::new(left), Box::new(right)))
    }

    pub fn choice(condition: Term, yes: Term, no: Term) -> Self {
        match condition {
            Self::Constant(0.0) => no,
            Self::Constant(_) => yes,
            _ => Self::If(Box::new([condition, yes, no])),
        }
    }

    /// Draws are keyed by name and not by order, so a part that cannot matter may be dropped even if it draws.
    pub fn all(parts: impl IntoIterator<Item = Term>) -> Self {
        Self::join(parts, true)
    }

    pub fn any(parts: impl IntoIterator<Item = Term>) -> Self {
        Self::join(parts, false)
    }

    fn join(parts: impl IntoIterator<Item = Term>, all: bool) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Constant(value) if (value != 0.0) == all => {}
                Self::Constant(_) => return part,
                Self::And(inner) if all => kept.extend(inner),
                Self::Or(inner) if !all => kept.extend(inner),
                _ => kept.push(part),
            }
        }
        match kept.len() {
            0 => Self::Constant(f64::from(all)),
            1 => kept.remove(0),
            _ if all => Self::And(kept),
            _ => Self::Or(kept),
        }
    }

    pub fn as_constant(&self) -> Option<f64> {
        match *self {
            Self::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The parts of a condition that must all hold.
    pub fn into_conjuncts(self) -> Vec<Term> {
        match self {
            Self::And(parts) => parts.into_iter().flat_map(Self::into_conjuncts).collect(),
            Self::Unary(Unary::Not, inner) => match *inner {
                Self::Or(parts) => {
                    parts.into_iter().flat_map(|it| Self::unary(Unary::Not, it).into_conjuncts()).collect()
                }
                _ => vec![Self::Unary(Unary::Not, inner)],
            },
            _ => vec![self],
        }
    }

    /// The column that this very term reads, and whose it is.
    pub fn reads(&self) -> Option<(KindId, Column)> {
        match *self {
            Self::Load { kind, column } | Self::RangeTest(RangeTest { kind, column, .. }) => Some((kind, column)),
            _ => None,
        }
    }

    /// The column that it is, if that belongs to the entity in scope.
    pub fn as_own_column(&self) -> Option<Column> {
        match *self {
            Self::Load { kind, column } if kind != KindId::WORLD => Some(column),
            _ => None,
        }
    }

    /// The parts that are evaluated with the same entity in scope, and the same locals.
    pub fn parts_in_scope(&self) -> impl Iterator<Item = &Term> {
        parts_in_scope!(self, &)
    }

    pub fn parts_in_scope_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        parts_in_scope!(self, &mut)
    }

    pub fn parts(&self) -> impl Iterator<Item = &Term> {
        let (boxed, listed): ([Option<&Term>; 2], &[Term]) = match self {
            Self::Has(a, b)
            | Self::Binary(_, a, b)
            | Self::Named(_, a, b)
            | Self::Let(_, a, b)
            | Self::Item(a, b)
            | Self::Repeat(_, _, a, b) => ([Some(a), Some(b)], &[]),
            Self::Unary(_, a)
            | Self::This(a)
            | Self::From(a)
            | Self::Aggregate(_, _, a)
            | Self::Element(_, a)
            | Self::Length(a) => ([Some(a), None], &[]),
            Self::Over(_, over) => ([Some(&over.set), Some(&over.body)], &over.invariants),
            Self::And(parts) | Self::Or(parts) => ([None, None], parts),
            Self::If(parts) => ([None, None], &**parts),
            _ => ([None, None], &[]),
        };
        boxed.into_iter().flatten().chain(listed)
    }

    pub fn structural_key(&self) -> StructuralKey {
        let mut structural_key = StructuralKey(Vec::new());
        self.extend_key(&mut structural_key);
        structural_key
    }

    fn extend_key(&self, structural_key: &mut StructuralKey) {
        let index = |kind: KindId, column: Column| u64::from(kind.0) << 32 | u64::from(column.0);
        let details = match *self {
            Self::Constant(value) => [value.to_bits(), 0, 0],
            Self::Load { kind, column } => [index(kind, column), 0, 0],
            Self::Listed(ref bits) => {
                let words = (0..).zip(bits.as_slice()).filter(|word| *word.1 != 0);
                structural_key
                    .0
                    .extend(words.map(|(position, &word)| (discriminant(self), [1, position, word as u64])));
                [0; 3]
            }
            Self::Flag(flag) => [flag.0.into(), 0, 0],
            Self::RangeTest(RangeTest { kind, column, low, high }) => {
                [index(kind, column), low.to_bits(), high.to_bits()]
            }
            Self::Unary(operator, _) => [operator as u64, 0, 0],
            Self::Binary(operator, ..) => [operator as u64, 0, 0],
            Self::And(ref parts) | Self::Or(ref parts) => [parts.len() as u64, 0, 0],
            Self::Has(..) | Self::This(_) | Self::From(_) | Self::If(_) | Self::Length(_) | Self::Item(..) => [0; 3],
            Self::Repeat(fold, slot, ..) => [fold as u64, slot.into(), 0],
            Self::Local(slot) | Self::LocalSet(slot) | Self::Let(slot, ..) => [slot.into(), 0, 0],
            Self::Named(kind, ..) => [kind.0.into(), 0, 0],
            Self::Aggregate(fold, kind, _) => [fold as u64, kind.0.into(), 0],
            Self::Over(fold, ref over) => [fold as u64, over.first_slot.into(), over.invariants.len() as u64],
            Self::Element(it, _) => [index(it.keys, it.first), it.of_world.into(), 0],
            Self::Random(site) | Self::Normal(site) => [site.0, 0, 0],
        };
        structural_key.0.push((discriminant(self), details));
        self.parts().for_each(|part| part.extend_key(structural_key));
    }

    /// Whether this term or any part of it, however deep, passes `test`.
    pub fn contains(&self, test: &impl Fn(&Term) -> bool) -> bool {
        test(self) || self.parts().any(|part| part.contains(test))
    }

    /// Whether it looks at entities other than the one in scope, the event's, or the sender; or at a column that is
    /// not known in advance.
    pub fn reads_others(&self) -> bool {
        self.contains(&|term| {
            matches!(term, Self::Named(..) | Self::Aggregate(..) | Self::Over(..) | Self::Element(..))
        })
    }

    /// Whether it has the same value for every entity.
    pub fn is_uniform(&self) -> bool {
        !self.reads_scope() && !self.reads_this()
    }

    /// Whether it depends on the entity that has the event (`this`, `from`, a local or a draw), whatever is in scope.
    pub fn reads_this(&self) -> bool {
        self.contains(&|term| matches!(term, Self::This(_) | Self::From(_) | Self::Random(_) | Self::Normal(_)))
            || self.reads_locals()
    }

    /// Whether it reads a local that it does not set itself.
    pub fn reads_locals(&self) -> bool {
        self.reads_locals_besides(&mut Vec::new())
    }

    fn reads_locals_besides(&self, bound: &mut Vec<Range<u32>>) -> bool {
        let (slots, body) = match self {
            Self::Local(slot) => return !bound.iter().any(|slots| slots.contains(slot)),
            Self::LocalSet(_) => return true,
            Self::Let(slot, _, body) | Self::Repeat(_, slot, _, body) => (*slot..slot + 1, &**body),
            Self::Over(_, over) => (over.first_slot..over.first_slot + over.invariants.len() as u32, &over.body),
            _ => return self.parts().any(|part| part.reads_locals_besides(bound)),
        };
        bound.push(slots);
        let in_body = body.reads_locals_besides(bound);
        bound.pop();
        in_body || self.parts().any(|part| !std::ptr::eq(part, body) && part.reads_locals_besides(bound))
    }

    pub fn draws(&self) -> bool {
        self.contains(&|term| matches!(term, Self::Random(_) | Self::Normal(_)))
    }

    /// Whether its form shows that it is always 0 or 1.
    pub fn is_condition(&self) -> bool {
        match self {
            &Self::Constant(value) => value == 0.0 || value == 1.0,
            Self::Flag(_) | Self::RangeTest(_) | Self::Has(..) | Self::And(_) | Self::Or(_) => true,
            Self::Unary(operator, _) => *operator == Unary::Not,
            Self::Over(fold, _) => *fold == Aggregate::Any,
            Self::This(inner) | Self::Named(_, _, inner) => inner.is_condition(),
            Self::Binary(operator, ..) => operator.gives() == Type::Boolean,
            _ => false,
        }
    }

    /// Roughly how many reads it takes. An id is free, as it never changes.
    pub fn cost(&self) -> u32 {
        const MEMBERS: u32 = 20;
        let total =
            |parts: &mut dyn Iterator<Item = &Term>| parts.fold(0, |sum: u32, it| sum.saturating_add(it.cost()));
        match self {
            Self::Load { column: Column::ID, .. } | Self::RangeTest(RangeTest { column: Column::ID, .. }) => 0,
            Self::Flag(_) => 1,
            Self::Load { .. } | Self::RangeTest(_) => 2,
            Self::Random(_) | Self::Normal(_) => 3,
            Self::Over(_, over) => {
                total(&mut self.parts_in_scope()).saturating_add(over.body.cost().saturating_mul(over.size))
            }
            Self::Aggregate(..) | Self::Repeat(..) => total(&mut self.parts()).saturating_mul(MEMBERS),
            _ => total(&mut self.parts()),
        }
    }

    /// Whether its reads can be tracked, and its result kept. `is_unlogged` tells the columns whose writes are not logged.
    pub fn is_trackable(&self, is_unlogged: &impl Fn(KindId, Column) -> bool) -> bool {
        let is_opaque = |term: &Term| match term.reads() {
            Some((kind, column)) => is_unlogged(kind, column),
            // An aggregate reads so much that tracking it would cost more than a scan.
            None => matches!(term, Self::Aggregate(..) | Self::From(_) | Self::Random(_) | Self::Normal(_)),
        };
        !self.contains(&is_opaque) && !self.reads_locals()
    }

    pub fn has_a_loop(&self) -> bool {
        self.contains(&|term| matches!(term, Self::Over(..) | Self::Aggregate(..) | Self::Repeat(..)))
    }

    /// One past the last slot that its loops keep invariants in.
    pub fn slots_in_use(&self) -> u32 {
        let own = if let Self::Over(_, over) = self { over.first_slot + over.invariants.len() as u32 } else { 0 };
        self.parts().map(Self::slots_in_use).fold(own, u32::max)
    }

    pub fn reads_scope(&self) -> bool {
        match self {
            Self::Flag(_) | Self::Element(Elements { of_world: false, .. }, _) => true,
            _ if let Some((kind, _)) = self.reads() => kind != KindId::WORLD,
            Self::Let(..) | Self::Repeat(..) => self.parts().any(Term::reads_scope),
            _ => self.parts_in_scope().any(Term::reads_scope),
        }
    }
}

/// `column operator limit` as a range test. Columns never hold a NaN, so `<` is just the opposite of `>=`.
fn compare(operator: Binary, kind: KindId, column: Column, limit: f64) -> Option<Term> {
    let (low, high, inside) = match operator {
        _ if limit.is_nan() => return None,
        Binary::Equal => (limit, limit, true),
        Binary::NotEqual => (limit, limit, false),
        Binary::GreaterOrEqual => (limit, f64::INFINITY, true),
        Binary::Less => (limit, f64::INFINITY, false),
        Binary::LessOrEqual => (f64::NEG_INFINITY, limit, true),
        Binary::Greater => (f64::NEG_INFINITY, limit, false),
        _ => return None,
    };
    let test = Term::RangeTest(RangeTest { kind, column, low, high });
    Some(if inside { test } else { Term::unary(Unary::Not, test) })
}
