//! Interval arithmetic: bounds on what the operators can give.

use super::{Binary, Unary};

/// The values from `low` to `high`, both included. Rounding is monotonic, so the bounds hold for floats too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
    pub may_be_nan: bool,
}

impl Range {
    pub const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY, may_be_nan: true };
    /// Any condition.
    pub const BOOLEAN: Self = Self::new(0.0, 1.0);

    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high, may_be_nan: false }
    }

    pub const fn point(value: f64) -> Self {
        if value.is_nan() { Self::ANY } else { Self::new(value, value) }
    }

    /// A condition that can come out in one of these ways at least.
    pub fn of_outcomes(may_hold: bool, may_fail: bool) -> Self {
        Self::new(f64::from(!may_fail), f64::from(may_hold))
    }

    pub fn as_point(self) -> Option<f64> {
        (self.low == self.high && !self.may_be_nan).then_some(self.low)
    }

    pub fn contains(self, value: f64) -> bool {
        if value.is_nan() { self.may_be_nan } else { self.low <= value && value <= self.high }
    }

    pub fn is_finite(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    /// The least range that holds both.
    pub fn join(self, other: Self) -> Self {
        let may_be_nan = self.may_be_nan || other.may_be_nan;
        Self { low: self.low.min(other.low), high: self.high.max(other.high), may_be_nan }
    }

    /// What a variable with these bounds holds once it is given such a value. To give it a NaN stops the campaign.
    pub fn clamped(self, min: f64, max: f64) -> Self {
        Self::new(self.low.clamp(min, max), self.high.clamp(min, max))
    }

    pub fn unary(self, operator: Unary) -> Self {
        let has_no_value = matches!(operator, Unary::Sqrt | Unary::Ln) && self.low < 0.0;
        let [a, b] = [self.low, self.high].map(|end| operator.apply(if has_no_value { end.max(0.0) } else { end }));
        let low = if operator == Unary::Abs && self.contains(0.0) { 0.0 } else { a.min(b) };
        let range = Self { low, high: a.max(b), may_be_nan: self.may_be_nan || has_no_value };
        if matches!(operator, Unary::Exp | Unary::Ln) && self.as_point().is_none() { range.widened() } else { range }
    }

    /// Functions from a library may be wrong in the last bit, and so need not keep the order of their arguments.
    fn widened(self) -> Self {
        Self { low: self.low.next_down(), high: self.high.next_up(), ..self }
    }

    pub fn binary(self, operator: Binary, other: Self) -> Self {
        let may_be_nan = self.may_be_nan || other.may_be_nan;
        let overlap = self.low <= other.high && other.low <= self.high;
        let may_differ = self.as_point().is_none() || self.as_point() != other.as_point();
        match operator {
            Binary::Equal => Self::of_outcomes(overlap, may_differ),
            Binary::NotEqual => Self::of_outcomes(may_differ, overlap),
            Binary::Less => Self::of_outcomes(self.low < other.high, self.high >= other.low || may_be_nan),
            Binary::LessOrEqual => Self::of_outcomes(self.low <= other.high, self.high > other.low || may_be_nan),
            Binary::Greater => other.binary(Binary::Less, self),
            Binary::GreaterOrEqual => other.binary(Binary::LessOrEqual, self),
            Binary::Divide | Binary::Remainder if other.contains(0.0) => Self::ANY,
            Binary::Power if let (Some(a), Some(b)) = (self.as_point(), other.as_point()) => {
                Self::point(operator.apply(a, b))
            }
            // Minus zero to an odd negative power is minus infinity.
            Binary::Power if self.low < 0.0 || self.low == 0.0 && other.low < 0.0 => Self::ANY,
            Binary::Remainder => {
                Self { low: other.low.min(0.0), high: other.high.max(0.0), may_be_nan: may_be_nan || !self.is_finite() }
            }
            Binary::Add
            | Binary::Subtract
            | Binary::Multiply
            | Binary::Divide
            | Binary::Power
            | Binary::Min
            | Binary::Max => {
                let zero_by_infinity = |a: Self, b: Self| a.contains(0.0) && !b.is_finite();
                let may_be_nan = may_be_nan
                    || operator == Binary::Multiply && (zero_by_infinity(self, other) || zero_by_infinity(other, self));
                let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| operator.apply(a, b)));
                // A corner that is NaN, such as 0 times infinity, has only zeros beside it that the others lack.
                let bound = |corner: &f64| match corner.is_nan() {
                    true if operator == Binary::Multiply => Self { may_be_nan: true, ..Self::point(0.0) },
                    _ => Self::point(*corner),
                };
                let hull = corners.as_flattened().iter().map(bound).reduce(Self::join).unwrap_or(Self::ANY);
                let hull = if operator == Binary::Power { hull.join(Self::point(1.0)).widened() } else { hull };
                Self { may_be_nan: hull.may_be_nan || may_be_nan, ..hull }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Binary::*;
    use Unary::*;

    #[test]
    fn a_range_holds_whatever_its_members_give() {
        let values = [f64::NEG_INFINITY, -7.5, -1.0, 0.0, 0.25, 1.0, 3.0, f64::MAX, f64::INFINITY];
        let spans = (0..values.len()).flat_map(|low| (low..values.len()).map(move |high| low..=high));
        let ranges: Vec<(Range, &[f64])> =
            spans.map(|span| (Range::new(values[*span.start()], values[*span.end()]), &values[span])).collect();
        let arithmetic = [Add, Subtract, Multiply, Divide, Remainder, Power, Min, Max];
        let comparisons = [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual];
        for &(left, lefts) in &ranges {
            for operator in [Not, Negate, Abs, Floor, Round, FixedPoint, Sqrt, Exp, Ln] {
                assert!(lefts.iter().all(|&x| left.unary(operator).contains(operator.apply(x))));
            }
            for (&(right, rights), &operator) in
                ranges.iter().flat_map(|right| arithmetic.iter().chain(&comparisons).map(move |it| (right, it)))
            {
                let result = left.binary(operator, right);
                for (&a, &b) in lefts.iter().flat_map(|a| rights.iter().map(move |b| (a, b))) {
                    assert!(result.contains(operator.apply(a, b)), "{a} {operator:?} {b} is outside {result:?}");
                }
            }
        }
    }

    #[test]
    fn bounds_are_tight() {
        let unit = Range::new(0.0, 1.0);
        assert_eq!(unit.binary(Multiply, Range::point(-4.0)).binary(Add, unit), Range::new(-4.0, 1.0));
        assert_eq!(unit.binary(Greater, Range::point(1.0)), Range::point(0.0));
        let unbounded = Range::ANY.clamped(f64::NEG_INFINITY, f64::INFINITY);
        assert_eq!(unbounded.binary(Max, Range::point(0.0)).binary(Min, Range::point(1.0)), unit);
    }
}
