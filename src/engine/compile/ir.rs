//! The intermediate representation: expressions over columns and flags, with constants folded.

use std::mem::{Discriminant, discriminant};

use crate::engine::program::{Column, Elements, Flag};
use crate::model::{Aggregate, Binary, KindId, Site, Type, Unary};

/// Whether a column's value lies in a closed range. Every comparison of a variable with a constant is one of these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RangeTest {
    /// The column is the world's, not that of the entity in scope.
    pub of_world: bool,
    pub column: Column,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Constant(f64),
    Load {
        of_world: bool,
        column: Column,
    },
    Flag(Flag),
    /// By its slot.
    Local(u32),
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
    /// A set, and what to fold over its members.
    Over(Aggregate, Box<Term>, Box<Term>),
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
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct StructuralKey(Vec<(Discriminant<Term>, [u64; 3])>);

impl Term {
    pub const TRUE: Self = Self::Constant(1.0);
    pub const ID: Self = Self::own(Column::ID);

    /// A column of the entity in scope.
    pub const fn own(column: Column) -> Self {
        Self::Load { of_world: false, column }
    }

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
            operand => Self::Unary(operator, Box::new(operand)),
        }
    }

    pub fn binary(operator: Binary, left: Term, right: Term) -> Self {
        let folded = match (&left, &right) {
            (&Self::Constant(a), &Self::Constant(b)) => Some(Self::Constant(operator.apply(a, b))),
            (Self::Load { .. }, _) if operator == Binary::Equal && left == right => Some(Self::TRUE),
            (&Self::Load { of_world, column }, &Self::Constant(limit)) => compare(operator, of_world, column, limit),
            (&Self::Constant(limit), &Self::Load { of_world, column }) => {
                operator.mirrored().and_then(|operator| compare(operator, of_world, column, limit))
            }
            _ => None,
        };
        folded.unwrap_or_else(|| Self::Binary(operator, Box::new(left), Box::new(right)))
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

    /// The column that this very term reads, and whether it is the world's.
    pub fn reads(&self) -> Option<(bool, Column)> {
        match *self {
            Self::Load { of_world, column } | Self::RangeTest(RangeTest { of_world, column, .. }) => {
                Some((of_world, column))
            }
            _ => None,
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = &Term> {
        let (boxed, listed): ([Option<&Term>; 2], &[Term]) = match self {
            Self::Has(a, b)
            | Self::Binary(_, a, b)
            | Self::Named(_, a, b)
            | Self::Over(_, a, b)
            | Self::Let(_, a, b)
            | Self::Item(a, b)
            | Self::Repeat(_, _, a, b) => ([Some(a), Some(b)], &[]),
            Self::Unary(_, a)
            | Self::This(a)
            | Self::From(a)
            | Self::Aggregate(_, _, a)
            | Self::Element(_, a)
            | Self::Length(a) => ([Some(a), None], &[]),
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
        let index = |of_world: bool, column: Column| u64::from(column.0) << 1 | u64::from(of_world);
        let details = match *self {
            Self::Constant(value) => [value.to_bits(), 0, 0],
            Self::Load { of_world, column } => [index(of_world, column), 0, 0],
            Self::Flag(flag) => [flag.0.into(), 0, 0],
            Self::RangeTest(RangeTest { of_world, column, low, high }) => {
                [index(of_world, column), low.to_bits(), high.to_bits()]
            }
            Self::Unary(operator, _) => [operator as u64, 0, 0],
            Self::Binary(operator, ..) => [operator as u64, 0, 0],
            Self::And(ref parts) | Self::Or(ref parts) => [parts.len() as u64, 0, 0],
            Self::Has(..) | Self::This(_) | Self::From(_) | Self::If(_) | Self::Length(_) | Self::Item(..) => [0; 3],
            Self::Repeat(fold, slot, ..) => [fold as u64, slot.into(), 0],
            Self::Local(slot) | Self::Let(slot, ..) => [slot.into(), 0, 0],
            Self::Named(kind, ..) => [kind.0.into(), 0, 0],
            Self::Aggregate(fold, kind, _) => [fold as u64, kind.0.into(), 0],
            Self::Over(fold, ..) => [fold as u64, 0, 0],
            Self::Element(it, _) => [index(it.of_world, it.first), it.keys.0.into(), 0],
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
        self.contains(&|term| {
            matches!(term, Self::This(_) | Self::From(_) | Self::Local(_) | Self::Random(_) | Self::Normal(_))
        })
    }

    pub fn reads_locals(&self) -> bool {
        self.contains(&|term| matches!(term, Self::Local(_)))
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
            Self::Binary(operator, ..) => operator.gives() == Type::Boolean,
            _ => false,
        }
    }

    /// Roughly how many reads it takes. An id is free, as it never changes.
    pub fn cost(&self) -> u32 {
        const MEMBERS: u32 = 20;
        let parts = self.parts().fold(0, |sum: u32, part| sum.saturating_add(part.cost()));
        match self {
            Self::Load { column: Column::ID, .. } | Self::RangeTest(RangeTest { column: Column::ID, .. }) => 0,
            Self::Flag(_) => 1,
            Self::Load { .. } | Self::RangeTest(_) => 2,
            Self::Random(_) | Self::Normal(_) => 3,
            Self::Over(..) | Self::Aggregate(..) | Self::Repeat(..) => parts.saturating_mul(MEMBERS),
            _ => parts,
        }
    }

    /// The only entities in scope for which it can hold, if it says so by their ids.
    pub fn named_ids(&self) -> Option<Vec<f64>> {
        match self {
            &Self::RangeTest(RangeTest { of_world: false, column: Column::ID, low, high }) if low == high => {
                Some(vec![low])
            }
            Self::And(parts) => parts.iter().filter_map(Self::named_ids).min_by_key(Vec::len),
            Self::Or(parts) => parts.iter().map(Self::named_ids).collect::<Option<Vec<_>>>().map(|ids| ids.concat()),
            _ => None,
        }
    }

    pub fn reads_scope(&self) -> bool {
        match self {
            Self::Load { of_world, .. } | Self::RangeTest(RangeTest { of_world, .. }) => !of_world,
            Self::Flag(_) | Self::Element(Elements { of_world: false, .. }, _) => true,
            Self::Aggregate(..) | Self::This(_) | Self::From(_) => false,
            Self::Named(_, id, _) | Self::Over(_, id, _) => id.reads_scope(),
            _ => self.parts().any(Term::reads_scope),
        }
    }
}

/// `column operator limit` as a range test. Columns never hold a NaN, so `<` is just the opposite of `>=`.
fn compare(operator: Binary, of_world: bool, column: Column, limit: f64) -> Option<Term> {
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
    let test = Term::RangeTest(RangeTest { of_world, column, low, high });
    Some(if inside { test } else { Term::unary(Unary::Not, test) })
}
