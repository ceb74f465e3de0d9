//! The interpreter for vector rules: each instruction runs over a whole tile, eight entities at a time.

use std::array::from_fn;

use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};
use smallvec::SmallVec;

use super::{KernelInput, KernelOutput, Registers, TILE, TileExtent, Truths};
use crate::engine::program::{Addend, AffineUpdate, Column, Destination, Kernel, RuleOp};
use crate::engine::state::Lanes;
use crate::engine::util::LANES;
use crate::model::Symbol;
use crate::source::Span;

/// An assignment that was not finite.
#[derive(Clone, Copy, Debug)]
pub struct RuleFault {
    /// The instruction's index in its stage, and the assignment's index in the instruction.
    pub op: (usize, usize),
    /// The campaign's index in its convoy.
    pub campaign: usize,
    pub entity: Symbol,
    pub column: Column,
    pub span: Span,
    pub value: f64,
}

/// Sees the values that rules assign, while they are still in a processor register.
pub trait WriteHook<S: Simd> {
    /// A callback for the new values of a column in each of so many blocks.
    fn of(&mut self, column: Column, blocks: usize) -> impl Iterator<Item = impl FnOnce(f64x8<S>)>;
}

impl<S: Simd> WriteHook<S> for () {
    #[inline(always)]
    fn of(&mut self, _: Column, blocks: usize) -> impl Iterator<Item = impl FnOnce(f64x8<S>)> {
        (0..blocks).map(|_| drop)
    }
}

/// A campaign that rules run in.
pub trait RuleTarget {
    /// What kernels read from `row` on, for the rules at an index of `Program::rules`.
    fn input(&self, rules: usize, row: usize) -> KernelInput<'_>;

    fn rows(&mut self) -> &mut [Lanes];
}

/// A run of entities in one campaign or several: [`TILE`] blocks in all, at most.
pub struct Tile<'p, R> {
    pub extent: TileExtent,
    /// The first row of its first block.
    pub row: usize,
    pub campaigns: &'p mut [R],
    /// The index of the rules that are run.
    pub rules: usize,
    /// The first assignment to fail, on this tile or an earlier one, with the first entity for which it did.
    pub fault: &'p mut Option<Box<RuleFault>>,
}

impl<R: RuleTarget> Tile<'_, R> {
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        ops: &[RuleOp],
        registers: &mut Registers,
        write_hook: &mut impl WriteHook<S>,
    ) {
        let mut guards: SmallVec<[Truths; 8]> = SmallVec::new();
        for (index, op) in ops.iter().enumerate() {
            let values = match *op {
                RuleOp::Affine(_) | RuleOp::Copy { .. } => &[],
                RuleOp::Assign(_, ref kernel) => self.fill(kernel, registers).values,
                RuleOp::Split { among, ref condition, to } => {
                    let (among, truths) =
                        (among.map_or([u8::MAX; _], |among| guards[among]), self.fill(condition, registers).truths);
                    let taken: Truths = from_fn(|block| among[block] & truths[block]);
                    guards.resize(to, Truths::default());
                    guards.extend([taken, from_fn(|block| among[block] ^ taken[block])]);
                    continue;
                }
            };
            let (mut blocks, mut count): ([&mut [Lanes]; TILE], usize) = (Default::default(), 0);
            let (stride, length) = (self.extent.stride, self.extent.blocks() * self.extent.stride);
            for campaign in self.campaigns.iter_mut() {
                let mut rows = &mut campaign.rows()[self.row..][..length];
                while let Some(block) = rows.split_off_mut(..stride) {
                    blocks[count] = block;
                    count += 1;
                }
            }
            let (blocks, extent) = (&mut blocks[..count], &self.extent);
            let mut writer = TileWriter { simd, extent, blocks, guards: &guards, write_hook, fault: self.fault };
            match op {
                RuleOp::Affine(updates) => writer.affine(updates, index),
                // Adding zero turns -0 into 0, which keeps the clamp the same on every processor.
                RuleOp::Assign(to, _) => writer.assign(
                    to,
                    false,
                    (index, 0),
                    #[inline(always)]
                    |number, _| values[number].vector(simd) + 0.0,
                ),
                RuleOp::Copy { to, from } => {
                    writer.blocks.iter_mut().for_each(|block| block[to.index()] = block[from.index()])
                }
                RuleOp::Split { .. } => {}
            }
        }
    }

    #[inline(always)]
    fn fill<'d>(&self, kernel: &Kernel, registers: &'d mut Registers) -> KernelOutput<'d> {
        let mut inputs: SmallVec<[KernelInput; TILE]> = SmallVec::new();
        inputs.extend(self.campaigns.iter().map(|campaign| campaign.input(self.rules, self.row)));
        registers.fill(kernel, &self.extent, &inputs)
    }
}

/// The blocks of a tile, open for writing.
struct TileWriter<'a, 'b, S, L> {
    simd: S,
    extent: &'a TileExtent,
    blocks: &'a mut [&'b mut [Lanes]],
    guards: &'a [Truths],
    write_hook: &'a mut L,
    fault: &'a mut Option<Box<RuleFault>>,
}

impl<S: Simd, L: WriteHook<S>> TileWriter<'_, '_, S, L> {
    #[inline(always)]
    fn affine(&mut self, updates: &[AffineUpdate], op: usize) {
        let simd = self.simd;
        for (position, &AffineUpdate { ref to, addends, constant, is_unchecked }) in updates.iter().enumerate() {
            // Each shape gets a loop of its own, which keeps its constants in registers.
            macro_rules! add {
                (|$block:ident| $change:expr) => {{
                    let column = to.column;
                    self.assign(
                        to,
                        is_unchecked,
                        (op, position),
                        #[inline(always)]
                        |_, $block| load(simd, $block, column) + $change,
                    )
                }};
            }
            match addends {
                [None, _] => add!(|block| constant),
                [Some(a), None] => add!(|block| addend_value(simd, block, a) + constant),
                [Some(a), Some(b)] => {
                    add!(|block| addend_value(simd, block, a) + addend_value(simd, block, b) + constant)
                }
            }
        }
    }

    /// `value` is given each block, with its number.
    #[inline(always)]
    fn assign(
        &mut self,
        to: &Destination,
        is_unchecked: bool,
        op: (usize, usize),
        value: impl Fn(usize, &[Lanes]) -> f64x8<S>,
    ) {
        // As copies, these cannot be changed by a store, and need not be loaded again.
        let (Destination { column, min, max, .. }, stride) = (*to, self.extent.stride);
        let hooks = self.write_hook.of(column, self.blocks.len());
        let blocks = self.blocks.iter_mut().map(|block| &mut block[..stride]).zip(hooks).enumerate();
        if is_unchecked {
            for (number, (block, hook)) in blocks {
                hook(store(block, column, [min, max], value(number, block)));
            }
            return;
        }
        let guard = to.guard.map_or(&[u8::MAX; _], |guard| &self.guards[guard]);
        for ((number, (block, hook)), &guard) in blocks.zip(guard) {
            let is_assigned = mask64x8::from_bitmask(self.simd, guard.into());
            let value = is_assigned.select(value(number, block), load(self.simd, block, column));
            if value.is_finite().any_false() {
                report_fault(self.extent, value.to_array(), number, op, to, self.fault);
            }
            hook(store(block, column, [min, max], value));
        }
    }
}

#[cold]
fn report_fault(
    extent: &TileExtent,
    values: [f64; LANES],
    block: usize,
    op: (usize, usize),
    to: &Destination,
    fault: &mut Option<Box<RuleFault>>,
) {
    let (campaign, first) = (block / extent.blocks(), extent.first + (block % extent.blocks() * LANES) as u32);
    if let Some((entity, value)) = (first..extent.end).map(Symbol).zip(values).find(|(_, value)| !value.is_finite())
        && fault.as_ref().is_none_or(|earlier| op < earlier.op)
    {
        *fault = Some(Box::new(RuleFault { op, campaign, entity, column: to.column, span: to.span, value }));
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
fn addend_value<S: Simd>(simd: S, block: &[Lanes], addend: Addend) -> f64x8<S> {
    (load(simd, block, addend.column) + addend.offset) * addend.scale
}
