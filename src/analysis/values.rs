//! The abstract value of an expression: a few values that are listed, or else a range.

use smallvec::{SmallVec, smallvec};

use crate::model::{Binary, Kind, Range, Symbol, Unary};

/// Longer lists become ranges, which bounds both the cost of a test and the steps to a fixed point.
const MAX_LISTED: usize = 32;

/// Entities and strings are the numbers of their symbols, so this serves for sets of them too.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Sorted, with no repeats and no NaN.
    Listed(SmallVec<[f64; 2]>),
    Between(Range),
}

impl Default for Values {
    fn default() -> Self {
        Self::Listed(SmallVec::new())
    }
}

impl From<Range> for Values {
    fn from(range: Range) -> Self {
        range.as_point().map_or(Self::Between(range), Self::one)
    }
}

impl Values {
    pub const ANY: Self = Self::Between(Range::ANY);
    pub const BOOLEAN: Self = Self::Between(Range::BOOLEAN);

    pub fn one(value: f64) -> Self {
        if value.is_nan() { Self::ANY } else { Self::Listed(smallvec![value]) }
    }

    /// A condition that can come out in one of these ways at least.
    pub fn outcomes(may_hold: bool, may_fail: bool) -> Self {
        Range::of_outcomes(may_hold, may_fail).into()
    }

    /// `symbols` are sorted.
    pub fn of_symbols(mut symbols: impl ExactSizeIterator<Item = Symbol> + DoubleEndedIterator) -> Self {
        match symbols.len() {
            ..=MAX_LISTED => Self::Listed(symbols.map(Symbol::value).collect()),
            _ => {
                let [low, high] = [symbols.next(), symbols.next_back()].map(|end| end.unwrap_or_default().value());
                Range::new(low, high).into()
            }
        }
    }

    pub fn members_of(kind: &Kind) -> Self {
        Self::of_symbols(kind.members.clone().map(Symbol))
    }

    pub fn is_empty(&self) -> bool {
        self.range().is_none()
    }

    pub fn listed(&self) -> Option<&[f64]> {
        if let Self::Listed(values) = self { Some(values) } else { None }
    }

    pub fn range(&self) -> Option<Range> {
        match self {
            Self::Listed(values) => Some(Range::new(*values.first()?, *values.last()?)),
            Self::Between(range) => Some(*range),
        }
    }

    pub fn contains(&self, value: f64) -> bool {
        match self {
            Self::Listed(values) => values.contains(&value),
            Self::Between(range) => range.contains(value),
        }
    }

    /// Whether a condition with these values may come out as `wanted`.
    pub fn may_be(&self, wanted: bool) -> bool {
        if wanted { !self.is_empty() && self.listed() != Some(&[0.0]) } else { self.contains(0.0) }
    }

    pub fn join(mut self, other: &Self) -> Self {
        if let (Self::Listed(ours), Self::Listed(theirs)) = (&mut self, other) {
            for &value in theirs {
                let at = ours.partition_point(|&known| known < value);
                if ours.get(at) != Some(&value) {
                    ours.insert(at, value);
                }
            }
            if ours.len() <= MAX_LISTED {
                return self;
            }
        }
        self.range().into_iter().chain(other.range()).reduce(Range::join).map_or(self, Self::Between)
    }

    /// The entities or strings that both have.
    pub fn meet(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Listed(values), other) | (other, Self::Listed(values)) => {
                Self::Listed(values.iter().copied().filter(|&value| other.contains(value)).collect())
            }
            (Self::Between(a), Self::Between(b)) => {
                let (low, high) = (a.low.max(b.low), a.high.min(b.high));
                if low <= high { Range::new(low, high).into() } else { Self::default() }
            }
        }
    }

    /// Lets go of each bound that has moved since `before`, as a counter would otherwise climb a step at a time.
    pub fn widened(self, before: &Self) -> Self {
        let (Self::Between(now), Some(before)) = (&self, before.range()) else { return self };
        let low = if now.low < before.low { f64::NEG_INFINITY } else { now.low };
        let high = if now.high > before.high { f64::INFINITY } else { now.high };
        Self::Between(Range { low, high, ..*now })
    }

    pub fn clamped(&self, min: f64, max: f64) -> Self {
        match self {
            Self::Listed(values) => {
                values.iter().fold(Self::default(), |all, value| all.join(&Self::one(value.clamp(min, max))))
            }
            Self::Between(range) => range.clamped(min, max).into(),
        }
    }

    pub fn unary(&self, operator: Unary) -> Self {
        self.range().map_or_else(Self::default, |range| range.unary(operator).into())
    }

    pub fn binary(&self, operator: Binary, other: &Self) -> Self {
        let (Some(ours), Some(theirs)) = (self.range(), other.range()) else { return Self::default() };
        let is_apart = || self.meet(other).is_empty();
        match operator {
            Binary::Equal if is_apart() => Self::one(0.0),
            Binary::NotEqual if is_apart() => Self::one(1.0),
            Binary::Remainder if let (Some(a), Some(b)) = (ours.as_point(), theirs.as_point()) => {
                Self::one(operator.apply(a, b))
            }
            _ => ours.binary(operator, theirs).into(),
        }
    }
}
