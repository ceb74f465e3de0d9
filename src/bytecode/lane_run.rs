//! The machine for monthly rules: each instruction sweeps a run of blocks, eight entities at a time.

use std::array::from_fn;

use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};
use smallvec::SmallVec;

use super::layout::{Column, LANES};
use super::op::{Destination, Drift, LaneOp, Slope};
use super::sheet::{Desk, Entry, Inputs, PAGE, Sheet, Source, Truths};
use super::store::Lanes;
use crate::model::Symbol;
use crate::source::Span;

/// An assignment that was not finite.
#[derive(Clone, Copy, Debug)]
pub struct LaneFault {
    /// The instruction's place in its stage, and the assignment's place in the instruction.
    pub op: (usize, usize),
    /// Its place among those that the rules ran for together.
    pub campaign: usize,
    pub entity: Symbol,
    pub column: Column,
    pub span: Span,
    pub value: f64,
}

/// Sees the values that rules assign, while they are still in a register.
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

/// A campaign that rules run in.
pub trait Ruled {
    /// What the sheets of the `rules` at a place read, from a row on.
    fn source(&self, rules: usize, row: usize) -> Source<'_>;

    fn rows(&mut self) -> &mut [Lanes];
}

/// A run of entities in one campaign or several: [`PAGE`] blocks in all, at most.
pub struct Page<'p, R> {
    pub inputs: Inputs,
    /// The first of its first block.
    pub row: usize,
    pub campaigns: &'p mut [R],
    /// The place of the rules that are run.
    pub rules: usize,
    /// That of the first assignment to fail, on this page or an earlier one; and of the first entity for that.
    pub fault: &'p mut Option<Box<LaneFault>>,
}

impl<R: Ruled> Page<'_, R> {
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, ops: &[LaneOp], desk: &mut Desk, lookout: &mut impl Lookout<S>) {
        let mut guards: SmallVec<[Truths; 8]> = SmallVec::new();
        for (index, op) in ops.iter().enumerate() {
            let values = match *op {
                LaneOp::Drifts(_) | LaneOp::Note { .. } => &[],
                LaneOp::Assign(_, ref sheet) => self.fill(sheet, desk).values,
                LaneOp::Split { among, ref condition, to } => {
                    let (among, truths) =
                        (among.map_or([u8::MAX; _], |among| guards[among]), self.fill(condition, desk).truths);
                    let taken: Truths = from_fn(|block| among[block] & truths[block]);
                    guards.resize(to, Truths::default());
                    guards.extend([taken, from_fn(|block| among[block] ^ taken[block])]);
                    continue;
                }
            };
            let (mut blocks, mut count): ([&mut [Lanes]; PAGE], usize) = (Default::default(), 0);
            let (stride, length) = (self.inputs.stride, self.inputs.blocks() * self.inputs.stride);
            for campaign in self.campaigns.iter_mut() {
                let mut rows = &mut campaign.rows()[self.row..][..length];
                while let Some(block) = rows.split_off_mut(..stride) {
                    blocks[count] = block;
                    count += 1;
                }
            }
            let (blocks, inputs) = (&mut blocks[..count], &self.inputs);
            let mut stroke = Stroke { simd, inputs, blocks, guards: &guards, lookout, fault: self.fault };
            match op {
                LaneOp::Drifts(drifts) => stroke.drift(drifts, index),
                // Adding zero turns -0 into 0, which keeps the clamp the same on every processor.
                LaneOp::Assign(to, _) => stroke.assign(
                    to,
                    false,
                    (index, 0),
                    #[inline(always)]
                    |number, _| values[number].vector(simd) + 0.0,
                ),
                LaneOp::Note { to, from } => {
                    stroke.blocks.iter_mut().for_each(|block| block[to.index()] = block[from.index()])
                }
                LaneOp::Split { .. } => {}
            }
        }
    }

    #[inline(always)]
    fn fill<'d>(&self, sheet: &Sheet, desk: &'d mut Desk) -> Entry<'d> {
        let mut sources: SmallVec<[Source; PAGE]> = SmallVec::new();
        sources.extend(self.campaigns.iter().map(|campaign| campaign.source(self.rules, self.row)));
        desk.fill(sheet, &self.inputs, &sources)
    }
}

/// The blocks of a page, open for writing.
struct Stroke<'a, 'b, S, L> {
    simd: S,
    inputs: &'a Inputs,
    blocks: &'a mut [&'b mut [Lanes]],
    guards: &'a [Truths],
    lookout: &'a mut L,
    fault: &'a mut Option<Box<LaneFault>>,
}

impl<S: Simd, L: Lookout<S>> Stroke<'_, '_, S, L> {
    #[inline(always)]
    fn drift(&mut self, drifts: &[Drift], op: usize) {
        let simd = self.simd;
        for (place, &Drift { ref to, slopes, constant, is_carefree }) in drifts.iter().enumerate() {
            // Each shape gets a loop of its own, which keeps its constants in registers.
            macro_rules! add {
                (|$block:ident| $change:expr) => {{
                    let column = to.column;
                    self.assign(
                        to,
                        is_carefree,
                        (op, place),
                        #[inline(always)]
                        |_, $block| load(simd, $block, column) + $change,
                    )
                }};
            }
            match slopes {
                [None, _] => add!(|block| constant),
                [Some(a), None] => add!(|block| along(simd, block, a) + constant),
                [Some(a), Some(b)] => add!(|block| along(simd, block, a) + along(simd, block, b) + constant),
            }
        }
    }

    /// `value` is given each block, with its number.
    #[inline(always)]
    fn assign(
        &mut self,
        to: &Destination,
        is_carefree: bool,
        op: (usize, usize),
        value: impl Fn(usize, &[Lanes]) -> f64x8<S>,
    ) {
        // As copies, these cannot be changed by a store, and need not be loaded again.
        let (Destination { column, min, max, .. }, stride) = (*to, self.inputs.stride);
        let looks = self.lookout.of(column, self.blocks.len());
        let blocks = self.blocks.iter_mut().map(|block| &mut block[..stride]).zip(looks).enumerate();
        if is_carefree {
            for (number, (block, look)) in blocks {
                look(store(block, column, [min, max], value(number, block)));
            }
            return;
        }
        let guard = to.guard.map_or(&[u8::MAX; _], |guard| &self.guards[guard]);
        for ((number, (block, look)), &guard) in blocks.zip(guard) {
            let is_assigned = mask64x8::from_bitmask(self.simd, guard.into());
            let value = is_assigned.select(value(number, block), load(self.simd, block, column));
            if value.is_finite().any_false() {
                blame(self.inputs, value.to_array(), number, op, to, self.fault);
            }
            look(store(block, column, [min, max], value));
        }
    }
}

#[cold]
fn blame(
    inputs: &Inputs,
    values: [f64; LANES],
    block: usize,
    op: (usize, usize),
    to: &Destination,
    fault: &mut Option<Box<LaneFault>>,
) {
    let (campaign, first) = (block / inputs.blocks(), inputs.first + (block % inputs.blocks() * LANES) as u32);
    if let Some((entity, value)) = (first..inputs.end).map(Symbol).zip(values).find(|(_, value)| !value.is_finite())
        && fault.as_ref().is_none_or(|earlier| op < earlier.op)
    {
        *fault = Some(Box::new(LaneFault { op, campaign, entity, column: to.column, span: to.span, value }));
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &[Lanes], column: Column) -> f64x8<S> {
    block[column.index()].vector(simd)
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
