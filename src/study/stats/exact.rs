//! A sum of floating-point numbers with no rounding until the end.

use serde::{Deserialize, Serialize};

/// Words of 64 bits that span every finite `f64`, with room for carries.
const WORDS: usize = 35;

/// Word `i` counts units of 2^(64 i - 1074). Carries wait in the top halves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExactSum(Box<[i128]>);

impl Default for ExactSum {
    fn default() -> Self {
        Self(Box::new([0; WORDS]))
    }
}

impl ExactSum {
    /// `value` is finite.
    pub fn add(&mut self, value: f64) {
        let (exponent, fraction) = ((value.to_bits() >> 52 & 0x7ff) as usize, value.to_bits() & ((1 << 52) - 1));
        let (shift, mantissa) = if exponent == 0 { (0, fraction) } else { (exponent - 1, fraction | 1 << 52) };
        let (shifted, sign) = (i128::from(mantissa) << (shift % 64), if value < 0.0 { -1 } else { 1 });
        self.0[shift / 64] += sign * i128::from(shifted as u64);
        self.0[shift / 64 + 1] += sign * (shifted >> 64);
    }

    /// Adds both the rounded product and what the rounding lost. One too large to hold counts as the greatest number.
    pub fn add_product(&mut self, a: f64, b: f64) {
        let product = a * b;
        self.add(product.clamp(f64::MIN, f64::MAX));
        if product.is_finite() {
            self.add(libm::fma(a, b, -product));
        }
    }

    /// Numbers that add up to it exactly, unless it is too large for one to hold.
    fn parts(mut self) -> Vec<f64> {
        let next =
            || Some(self.over(1)).filter(|part| *part != 0.0 && part.is_finite()).inspect(|part| self.add(-part));
        std::iter::from_fn(next).collect()
    }

    /// Whether it could be a sum of so many terms.
    pub fn is_consistent(&self, terms: u64) -> bool {
        self.0.len() == WORDS
            && self.0.iter().all(|word| word.unsigned_abs() <= u128::from(terms) << 64)
            && self.0[WORDS - 2..] == [0; 2]
    }

    pub fn merge(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word += other);
    }

    /// The sum divided by `count`, which is finite even where the sum is not.
    pub fn over(&self, count: u64) -> f64 {
        let carried = |sign: i128| {
            let mut carry = 0;
            let words: [u64; WORDS] = std::array::from_fn(|index| {
                let total = sign * self.0[index] + carry;
                carry = total >> 64;
                total as u64
            });
            (words, carry < 0)
        };
        let (words, sign) = match carried(1) {
            (words, false) => (words, 1.0),
            _ => (carried(-1).0, -1.0),
        };
        let top = words.iter().rposition(|&word| word != 0).unwrap_or(0).max(1);
        // Two words hold more bits than a float; the lowest stands for all the rest, to break ties.
        let sticky = words[..top - 1].iter().any(|&word| word != 0);
        let leading = u128::from(words[top]) << 64 | u128::from(words[top - 1]) | u128::from(sticky);
        sign * libm::scalbn(leading as f64 / count as f64, 64 * (top as i32 - 1) - 1074)
    }
}

impl From<f64> for ExactSum {
    fn from(value: f64) -> Self {
        let mut sum = Self::default();
        Self::add(&mut sum, value);
        sum
    }
}

impl std::ops::Add for ExactSum {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.merge(&other);
        self
    }
}

impl std::ops::Mul for ExactSum {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let (mut product, others) = (Self::default(), other.parts());
        self.parts().into_iter().for_each(|a| others.iter().for_each(|&b| product.add_product(a, b)));
        product
    }
}

#[cfg(test)]
mod tests {
    use super::ExactSum;

    fn mean(values: &[f64]) -> f64 {
        let mut sum = ExactSum::default();
        values.iter().for_each(|&value| sum.add(value));
        sum.over(values.len() as u64)
    }

    #[test]
    fn nothing_is_lost_to_cancellation_or_overflow() {
        assert_eq!(mean(&[1e300, 1.0, -1e300, -4.0]), -0.75);
        assert_eq!(mean(&[f64::MAX, f64::MAX]), f64::MAX);
        assert_eq!(mean(&[5e-324]), 5e-324);
        assert_eq!(mean(&[0.1, -0.1]), 0.0);
    }
}
