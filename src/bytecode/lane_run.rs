//! The machine for monthly rules: each instruction sweeps a run of blocks, eight entities at a time.

use fearless_simd::{Simd, f64x8, prelude::*};

use super::dice::{Dice, Purpose};
use super::layout::{Column, LANES};
use super::op::{Destination, Drift, LaneOp, Operand, Slope};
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
    /// The instruction's place in its stage, and the assignment's place in the instruction.
    pub op: (usize, usize),
    pub entity: Symbol,
    pub column: Column,
    pub span: Span,
    pub value: f64,
}

impl LaneInputs<'_> {
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, ops: &[LaneOp], rows: &mut [Lanes]) -> Result<(), Box<LaneFault>> {
        for (index, op) in ops.iter().enumerate() {
            let mut fault = None;
            match op {
                LaneOp::Drifts(drifts) => self.drift(simd, drifts, rows, index, &mut fault),
                _ => self.run_other(simd, op, rows, index, &mut fault),
            }
            fault.map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn drift<S: Simd>(
        &self,
        simd: S,
        drifts: &[Drift],
        rows: &mut [Lanes],
        op: usize,
        fault: &mut Option<Box<LaneFault>>,
    ) {
        let (mut rest, mut first) = (rows, self.first);
        while let Some((block, later)) = rest.split_at_mut_checked(self.stride) {
            for (place, Drift { to, slopes, constant, is_bounded }) in drifts.iter().enumerate() {
                let change = match slopes {
                    [None, _] => f64x8::splat(simd, *constant),
                    [Some(only), None] => along(simd, block, only) + *constant,
                    [Some(a), Some(b)] => along(simd, block, a) + along(simd, block, b) + *constant,
                };
                let value = guarded(simd, block, to, load(simd, block, to.column) + change);
                if !is_bounded && value.is_finite().any_false() {
                    self.blame(value.to_array(), first, (op, place), to, fault);
                }
                store(block, to, value);
            }
            (rest, first) = (later, first + LANES as u32);
        }
    }

    #[inline(never)]
    fn run_other<S: Simd>(
        self,
        simd: S,
        op: &LaneOp,
        rows: &mut [Lanes],
        index: usize,
        fault: &mut Option<Box<LaneFault>>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let LaneOp::Assign(to, value) = op else { return self.compute(op, rows) };
                for (block, first) in rows.chunks_mut(self.stride).zip((self.first..).step_by(LANES)) {
                    // Adding zero turns -0 into 0, which keeps the clamp the same on every processor.
                    let value = guarded(simd, block, to, f64x8::load_array(simd, self.read(block, *value)) + 0.0);
                    if value.is_finite().any_false() {
                        self.blame(value.to_array(), first, (index, 0), to, fault);
                    }
                    store(block, to, value);
                }
            },
        );
    }

    /// Keeps the fault of the first assignment, and of the first entity for that.
    #[cold]
    fn blame(
        self,
        values: [f64; LANES],
        first: u32,
        op: (usize, usize),
        to: &Destination,
        fault: &mut Option<Box<LaneFault>>,
    ) {
        if let Some((entity, value)) = (first..self.end).zip(values).find(|(_, value)| !value.is_finite())
            && fault.as_ref().is_none_or(|earlier| op < earlier.op)
        {
            *fault = Some(Box::new(LaneFault { op, entity: Symbol(entity), column: to.column, span: to.span, value }));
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
            LaneOp::Assign(..) | LaneOp::Drifts(..) => unreachable!("assignments are carried out apart"),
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

/// The old value in the lanes that are not to be assigned.
#[inline(always)]
fn guarded<S: Simd>(simd: S, block: &[Lanes], to: &Destination, value: f64x8<S>) -> f64x8<S> {
    match to.guard {
        Some(guard) => load(simd, block, guard).simd_gt(0.0).select(value, load(simd, block, to.column)),
        None => value,
    }
}

#[inline(always)]
fn store<S: Simd>(block: &mut [Lanes], to: &Destination, value: f64x8<S>) {
    value.max(to.min).min(to.max).store_array(&mut block[to.column.index()].0);
}

#[inline(always)]
fn along<S: Simd>(simd: S, block: &[Lanes], slope: &Slope) -> f64x8<S> {
    (load(simd, block, slope.column) + slope.offset) * slope.scale
}
