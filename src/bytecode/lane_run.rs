//! The machine for monthly rules: each instruction sweeps a run of blocks, eight entities at a time.

use fearless_simd::{Simd, f64x8, prelude::*};

use super::layout::{Column, LANES};
use super::op::{Destination, Drift, LaneOp, Slope};
use super::sheet::{Desk, Inputs, PAGE};
use super::store::Lanes;
use crate::model::Symbol;
use crate::source::Span;

/// An assignment that was not finite.
#[derive(Clone, Copy, Debug)]
pub struct LaneFault {
    /// The instruction's place in its stage, and the assignment's place in the instruction.
    pub op: (usize, usize),
    /// Of several that drifted together.
    pub world: usize,
    pub entity: Symbol,
    pub column: Column,
    pub span: Span,
    pub value: f64,
}

/// Sees values as they drift, while they are still in a register.
pub trait Lookout<S: Simd> {
    /// What to do with the new values of a column, for each of so many blocks in turn.
    fn of(&mut self, column: Column, blocks: usize) -> impl Iterator<Item = impl FnOnce(f64x8<S>)>;
}

/// Looks at nothing.
impl<S: Simd> Lookout<S> for () {
    #[inline(always)]
    fn of(&mut self, _: Column, blocks: usize) -> impl Iterator<Item = impl FnOnce(f64x8<S>)> {
        (0..blocks).map(|_| drop)
    }
}

impl Inputs<'_> {
    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        ops: &[LaneOp],
        rows: &mut [Lanes],
        desk: &mut Desk,
    ) -> Result<(), Box<LaneFault>> {
        for (index, op) in ops.iter().enumerate() {
            let mut fault = None;
            match op {
                LaneOp::Drifts(drifts) => {
                    for (rows, first) in rows.chunks_mut(PAGE * self.stride).zip((self.first..).step_by(PAGE * LANES)) {
                        Self { first, ..*self }.drift(simd, drifts, std::iter::once(rows), &mut (), index, &mut fault);
                    }
                }
                _ => self.fill(simd, op, rows, desk, index, &mut fault),
            }
            fault.map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// `worlds` are the rows of the same entities in one campaign or several: a page of blocks at most.
    #[inline(always)]
    pub fn drift<'r, S: Simd>(
        &self,
        simd: S,
        drifts: &[Drift],
        worlds: impl Iterator<Item = &'r mut [Lanes]>,
        lookout: &mut impl Lookout<S>,
        op: usize,
        fault: &mut Option<Box<LaneFault>>,
    ) {
        let (mut page, mut count): ([&mut [Lanes]; PAGE], usize) = (Default::default(), 0);
        for mut rows in worlds {
            while let Some(block) = rows.split_off_mut(..self.stride) {
                page[count] = block;
                count += 1;
            }
        }
        let blocks = &mut page[..count];
        // Each shape gets a loop of its own, which keeps its constants in registers.
        for (place, drift @ &Drift { constant, .. }) in drifts.iter().enumerate() {
            let stroke = Stroke { simd, inputs: self, drift, op: (op, place) };
            match drift.slopes {
                [None, _] => stroke.make(
                    blocks,
                    lookout,
                    fault,
                    #[inline(always)]
                    |_| f64x8::splat(simd, constant),
                ),
                [Some(a), None] => stroke.make(
                    blocks,
                    lookout,
                    fault,
                    #[inline(always)]
                    |it| along(simd, it, a) + constant,
                ),
                [Some(a), Some(b)] => stroke.make(
                    blocks,
                    lookout,
                    fault,
                    #[inline(always)]
                    |it| along(simd, it, a) + along(simd, it, b) + constant,
                ),
            }
        }
    }

    #[inline(never)]
    fn fill<S: Simd>(
        self,
        simd: S,
        op: &LaneOp,
        rows: &mut [Lanes],
        desk: &mut Desk,
        index: usize,
        fault: &mut Option<Box<LaneFault>>,
    ) {
        let (LaneOp::Note(_, sheet) | LaneOp::Assign(_, sheet)) = op else { return };
        for (page, first) in rows.chunks_mut(PAGE * self.stride).zip((self.first..).step_by(PAGE * LANES)) {
            let values = desk.fill(sheet, &Self { first, ..self }, page);
            let blocks = page.chunks_mut(self.stride).zip(values).zip((first..).step_by(LANES));
            simd.vectorize(
                #[inline(always)]
                || {
                    for ((block, value), first) in blocks {
                        match op {
                            LaneOp::Assign(to, _) => {
                                // Adding zero turns -0 into 0, which keeps the clamp the same on every processor.
                                let value = guarded(simd, block, to, f64x8::load_array_ref(simd, &value.0) + 0.0);
                                if value.is_finite().any_false() {
                                    self.blame(
                                        value.to_array(),
                                        (first - self.first) as usize / LANES,
                                        (index, 0),
                                        to,
                                        fault,
                                    );
                                }
                                store(block, to.column, [to.min, to.max], value);
                            }
                            LaneOp::Note(column, _) => block[column.index()] = *value,
                            LaneOp::Drifts(_) => {}
                        }
                    }
                },
            );
        }
    }

    /// Keeps the fault of the first assignment, and of the first entity for that.
    #[cold]
    fn blame(
        self,
        values: [f64; LANES],
        block: usize,
        op: (usize, usize),
        to: &Destination,
        fault: &mut Option<Box<LaneFault>>,
    ) {
        let span = ((self.end - self.first) as usize).div_ceil(LANES);
        let (world, first) = (block / span, self.first + (block % span * LANES) as u32);
        if let Some((entity, value)) = (first..self.end).zip(values).find(|(_, value)| !value.is_finite())
            && fault.as_ref().is_none_or(|earlier| op < earlier.op)
        {
            *fault = Some(Box::new(LaneFault {
                op,
                world,
                entity: Symbol(entity),
                column: to.column,
                span: to.span,
                value,
            }));
        }
    }
}

/// One drift, about to be applied.
struct Stroke<'a, S> {
    simd: S,
    inputs: &'a Inputs<'a>,
    drift: &'a Drift,
    op: (usize, usize),
}

impl<S: Simd> Stroke<'_, S> {
    #[inline(always)]
    fn make(
        self,
        blocks: &mut [&mut [Lanes]],
        lookout: &mut impl Lookout<S>,
        fault: &mut Option<Box<LaneFault>>,
        change: impl Fn(&[Lanes]) -> f64x8<S>,
    ) {
        // As copies, these cannot be changed by a store, and need not be loaded again.
        let Drift { to: Destination { column, min, max, .. }, is_carefree, .. } = *self.drift;
        let (stride, looks) = (self.inputs.stride, lookout.of(column, blocks.len()));
        let blocks = blocks.iter_mut().map(|block| &mut block[..stride]).zip(looks);
        if is_carefree {
            for (block, look) in blocks {
                look(store(block, column, [min, max], load(self.simd, block, column) + change(block)));
            }
            return;
        }
        for (number, (block, look)) in blocks.enumerate() {
            let value = guarded(self.simd, block, &self.drift.to, load(self.simd, block, column) + change(block));
            if value.is_finite().any_false() {
                self.inputs.blame(value.to_array(), number, self.op, &self.drift.to, fault);
            }
            look(store(block, column, [min, max], value));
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
fn store<S: Simd>(block: &mut [Lanes], column: Column, [min, max]: [f64; 2], value: f64x8<S>) -> f64x8<S> {
    let clamped = value.max(min).min(max);
    clamped.store_array(&mut block[column.index()].0);
    clamped
}

#[inline(always)]
fn along<S: Simd>(simd: S, block: &[Lanes], slope: Slope) -> f64x8<S> {
    (load(simd, block, slope.column) + slope.offset) * slope.scale
}
