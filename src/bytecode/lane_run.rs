//! The machine for monthly rules: each instruction sweeps a run of blocks, eight entities at a time.

use fearless_simd::{Simd, f64x8, prelude::*};

use super::dice::{Dice, Purpose};
use super::layout::{Column, LANES};
use super::op::{Destination, LaneOp, Operand, Slope};
use super::store::{Flags, Lanes};
use crate::model::{Binary, Symbol, Unary};
use crate::source::Span;

/// What the rules read besides the blocks that they write.
#[derive(Clone, Copy)]
pub struct LaneInputs<'a> {
    /// The rows in a block.
    pub stride: usize,
    /// The entity in the first lane of the first block.
    pub first: u32,
    /// One past the kind's last entity. Lanes from here on are padding.
    pub end: u32,
    pub uniforms: &'a [f64],
    pub flags: &'a Flags,
    /// By entity.
    pub dice: &'a [Dice],
    /// The month's part in the address of a draw.
    pub occurrence: u32,
}

/// An assignment that was not finite.
#[derive(Clone, Copy, Debug)]
pub struct LaneFault {
    /// The instruction's place in its stage.
    pub op: usize,
    pub entity: Symbol,
    pub column: Column,
    pub span: Span,
    pub value: f64,
}

impl LaneInputs<'_> {
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, ops: &[LaneOp], rows: &mut [Lanes]) -> Result<(), Box<LaneFault>> {
        for (index, op) in ops.iter().enumerate() {
            match op {
                LaneOp::Drift(to, [a, b], constant) => self.assign(
                    simd,
                    rows,
                    index,
                    to,
                    #[inline(always)]
                    |block| load(simd, block, to.column) + (along(simd, block, a) + along(simd, block, b) + *constant),
                )?,
                // Adding zero turns -0 into 0, which keeps the clamp the same on every processor.
                LaneOp::Assign(to, value) => self.assign(
                    simd,
                    rows,
                    index,
                    to,
                    #[inline(always)]
                    |block| f64x8::load_array(simd, self.read(block, *value)) + 0.0,
                )?,
                _ => simd.vectorize(
                    #[inline(always)]
                    || self.compute(op, rows),
                ),
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn assign<S: Simd>(
        &self,
        simd: S,
        rows: &mut [Lanes],
        op: usize,
        to: &Destination,
        value: impl Fn(&[Lanes]) -> f64x8<S>,
    ) -> Result<(), Box<LaneFault>> {
        let (mut rest, mut first) = (rows, self.first);
        while let Some((block, later)) = rest.split_at_mut_checked(self.stride) {
            let mut value = value(block);
            if let Some(guard) = to.guard {
                value = load(simd, block, guard).simd_gt(0.0).select(value, load(simd, block, to.column));
            }
            if value.is_finite().any_false() {
                self.blame(value.to_array(), first, op, to)?;
            }
            value.max(to.min).min(to.max).store_array(&mut block[to.column.index()].0);
            (rest, first) = (later, first + LANES as u32);
        }
        Ok(())
    }

    #[cold]
    fn blame(&self, values: [f64; LANES], first: u32, op: usize, to: &Destination) -> Result<(), Box<LaneFault>> {
        match (first..self.end).zip(values).find(|(_, value)| !value.is_finite()) {
            Some((entity, value)) => {
                Err(Box::new(LaneFault { op, entity: Symbol(entity), column: to.column, span: to.span, value }))
            }
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn compute(&self, op: &LaneOp, rows: &mut [Lanes]) {
        // Each named operator gets a loop of its own, which the compiler turns into vector instructions.
        macro_rules! specialised {
            ($operator:expr, $kind:ident: $($name:ident)*, $to:expr, $a:expr, $b:expr, |$op:ident, $x:ident, $y:pat_param| $body:expr) => {
                match $operator {
                    $($kind::$name => self.zip(rows, $to, $a, $b, |$x, $y| { let $op = $kind::$name; $body }),)*
                }
            };
        }
        let dice = |entity: Symbol| self.dice[entity.index()].occurrence(Purpose::Rules, self.occurrence);
        match *op {
            LaneOp::Copy(to, a) => self.zip(rows, to, a, a, |x, _| x),
            LaneOp::Unary(to, operator, a) => {
                specialised!(operator, Unary: Not Negate Abs Floor, to, a, a, |op, x, _| op.apply(x))
            }
            LaneOp::Binary(to, operator, a, b) => specialised!(
                operator,
                Binary: Add Subtract Multiply Divide Remainder Min Max Equal NotEqual Less LessOrEqual Greater GreaterOrEqual,
                to, a, b, |op, x, y| op.apply(x, y)
            ),
            LaneOp::Flag(to, flag) => self.each(rows, to, |entity| f64::from(self.flags.get(entity, flag))),
            LaneOp::Random(to, site) => self.each(rows, to, |entity| dice(entity).at(site).uniform()),
            LaneOp::Normal(to, site) => self.each(rows, to, |entity| dice(entity).at(site).normal()),
            LaneOp::Assign(..) | LaneOp::Drift(..) => unreachable!("`run` carries out the assignments"),
        }
    }

    #[inline(always)]
    fn read(&self, block: &[Lanes], operand: Operand) -> [f64; LANES] {
        match operand {
            Operand::Column(column) => block[column.index()].0,
            Operand::Constant(value) => [value; LANES],
            Operand::Uniform(index) => [self.uniforms[index as usize]; LANES],
        }
    }

    #[inline(always)]
    fn zip(&self, rows: &mut [Lanes], to: Column, a: Operand, b: Operand, apply: impl Fn(f64, f64) -> f64) {
        for block in rows.chunks_mut(self.stride) {
            let (a, b) = (self.read(block, a), self.read(block, b));
            for (lane, result) in block[to.index()].0.iter_mut().enumerate() {
                *result = apply(a[lane], b[lane]);
            }
        }
    }

    #[inline(always)]
    fn each(&self, rows: &mut [Lanes], to: Column, value: impl Fn(Symbol) -> f64) {
        for (block, first) in rows.chunks_mut(self.stride).zip((self.first..).step_by(LANES)) {
            for (result, entity) in block[to.index()].0.iter_mut().zip(first..self.end) {
                *result = value(Symbol(entity));
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &[Lanes], column: Column) -> f64x8<S> {
    f64x8::load_array_ref(simd, &block[column.index()].0)
}

#[inline(always)]
fn along<S: Simd>(simd: S, block: &[Lanes], slope: &Slope) -> f64x8<S> {
    (load(simd, block, slope.column) + slope.offset) * slope.scale
}
