//! The interpreter for kernels, which evaluates one expression for a *tile* of up to 256 entities at once.

use fearless_simd::{Level, Simd, dispatch, f64x8, mask64x8, prelude::*, u8x32};

use crate::engine::program::{EntityAddr, Kernel, KernelOp, Operand};
use crate::engine::state::{Flags, Lanes};
use crate::engine::util::{LANES, Purpose, RngKey};
use crate::model::{Binary, Symbol, Unary};

/// The most blocks in a tile. It is small enough for the registers to stay in the first-level cache.
pub const TILE: usize = 32;

/// By block: a bit for each lane.
pub type Truths = [u8; TILE];

/// A kernel's result, by campaign and by block. Only the kind of result that it was compiled for is meaningful.
pub struct KernelOutput<'d> {
    pub values: &'d [Lanes],
    /// Past the last block, these are all false.
    pub truths: &'d Truths,
}

/// The run of entities that a tile is for.
#[derive(Clone, Copy)]
pub struct TileExtent {
    /// The rows in a block.
    pub stride: usize,
    /// The entity in the first lane of the first block.
    pub first: u32,
    /// One past the last entity. Lanes from here on are padding.
    pub end: u32,
    /// The part of the month or the day in the key of a draw.
    pub occurrence: u32,
}

impl TileExtent {
    /// `addrs` is not empty, and starts at the start of a block.
    #[inline(always)]
    pub fn of(addrs: &[EntityAddr], stride: usize, occurrence: u32) -> Self {
        Self { stride, first: addrs[0].entity.0, end: addrs[0].entity.0 + addrs.len() as u32, occurrence }
    }

    #[inline(always)]
    pub fn blocks(&self) -> usize {
        ((self.end - self.first) as usize).div_ceil(LANES)
    }
}

/// What a kernel reads of one campaign.
#[derive(Clone, Copy)]
pub struct KernelInput<'a> {
    /// From the first block of the run on.
    pub rows: &'a [Lanes],
    pub uniforms: &'a [f64],
    pub flags: &'a Flags,
    /// By entity. Only rules draw.
    pub rng: &'a [RngKey],
}

/// The intermediate results of a kernel.
#[derive(Debug)]
pub struct Registers {
    level: Level,
    /// Two for operands that have to be gathered, and then the values of each instruction.
    tiles: Vec<[Lanes; TILE]>,
    /// The truths of each instruction.
    truths: Vec<Truths>,
}

impl Default for Registers {
    fn default() -> Self {
        Self { level: Level::new(), tiles: Vec::new(), truths: Vec::new() }
    }
}

impl Registers {
    /// Runs a kernel. The blocks of all the inputs must fit in one tile.
    #[inline(never)]
    pub fn fill(&mut self, kernel: &Kernel, extent: &TileExtent, inputs: &[KernelInput]) -> KernelOutput<'_> {
        let (blocks_each, count) = (extent.blocks(), kernel.0.len());
        if self.truths.len() < count {
            self.tiles.resize(count + 2, [Lanes::default(); TILE]);
            self.truths.resize(count, Truths::default());
        }
        let ([left, right], tiles) = self.tiles.split_first_chunk_mut().expect("no kernel is empty");
        let (blocks, truths) = (blocks_each * inputs.len(), self.truths.as_mut_slice());
        dispatch!(self.level, simd => {
            for (index, op) in kernel.0.iter().enumerate() {
                let (earlier, later) = tiles.split_at_mut(index);
                let interpreter = Interpreter { simd, extent, blocks_each, inputs, earlier };
                interpreter.op(op, [left, right], &mut later[0][..blocks], &mut truths[..=index]);
            }
            let (none, last) = (u8x32::splat(simd, 0), &mut truths[count - 1]);
            let is_used = u8x32::from_fn(simd, |block| block as u8).simd_lt(blocks as u8);
            is_used.select(u8x32::load_array_ref(simd, last), none).store_array(last);
        });
        KernelOutput { values: &tiles[count - 1][..blocks], truths: &truths[count - 1] }
    }
}

type Spares<'s> = [&'s mut [Lanes; TILE]; 2];

struct Interpreter<'a, S> {
    simd: S,
    extent: &'a TileExtent,
    /// The blocks of one input.
    blocks_each: usize,
    inputs: &'a [KernelInput<'a>],
    earlier: &'a [[Lanes; TILE]],
}

impl<S: Simd> Interpreter<'_, S> {
    /// Runs one instruction, which fills in `values` or the last of the `truths`.
    #[inline(always)]
    fn op(&self, op: &KernelOp, spares: Spares, values: &mut [Lanes], truths: &mut [Truths]) {
        let (simd, [earlier @ .., truths]) = (self.simd, truths) else { return };
        // Each operator gets a loop of its own, which the compiler turns into vector instructions.
        macro_rules! each_lane {
            ($a:expr, $b:expr, |$x:ident, $y:pat_param| $value:expr) => {
                self.zip(
                    values,
                    spares,
                    [$a, $b],
                    #[inline(always)]
                    |a, b| {
                        let lanes = f64x8::from_fn(
                            simd,
                            #[inline(always)]
                            |lane| {
                                let ($x, $y) = (a[lane], b[lane]);
                                $value
                            },
                        );
                        Lanes(lanes.to_array())
                    },
                )
            };
        }
        macro_rules! binary {
            ($operator:expr, $a:expr, $b:expr; $($name:ident)*; $($comparison:ident $method:ident)*) => {
                match $operator {
                    $(Binary::$name => each_lane!($a, $b, |x, y| Binary::$name.apply(x, y)),)*
                    $(Binary::$comparison => {
                        let truths = &mut truths[..values.len()];
                        self.zip(truths, spares, [$a, $b], #[inline(always)] |a, b| a.$method(b).to_bitmask() as u8)
                    })*
                }
            };
        }
        let bits = |op: u32| u8x32::load_array_ref(simd, &earlier[op as usize]);
        match *op {
            KernelOp::Copy(a) => each_lane!(a, a, |x, _| x),
            KernelOp::Unary(Unary::Not, _) => unreachable!("that is `KernelOp::Not`"),
            KernelOp::Unary(Unary::Negate, a) => each_lane!(a, a, |x, _| Unary::Negate.apply(x)),
            KernelOp::Unary(Unary::Abs, a) => each_lane!(a, a, |x, _| Unary::Abs.apply(x)),
            KernelOp::Unary(Unary::Floor, a) => each_lane!(a, a, |x, _| Unary::Floor.apply(x)),
            KernelOp::Unary(operator, a) => each_lane!(a, a, |x, _| operator.apply(x)),
            KernelOp::Select(of, a, b) => {
                let mut truths = earlier[of as usize].iter().map(|&bits| mask64x8::from_bitmask(simd, bits.into()));
                self.zip(
                    values,
                    spares,
                    [a, b],
                    #[inline(always)]
                    |a, b| Lanes(truths.next().map_or(b, |holds| holds.select(a, b)).to_array()),
                )
            }
            KernelOp::Binary(operator, a, b) => binary!(
                operator, a, b; Add Subtract Multiply Divide Remainder Power Min Max;
                Equal simd_eq NotEqual simd_ne Less simd_lt LessOrEqual simd_le Greater simd_gt GreaterOrEqual simd_ge
            ),
            KernelOp::Random(site) => self.draw(values, |rng| rng.at(site).uniform()),
            KernelOp::Normal(site) => self.draw(values, |rng| rng.at(site).normal()),
            KernelOp::Number(of) => {
                let [no, yes] = [0.0, 1.0].map(|truth| f64x8::splat(simd, truth));
                for (value, &bits) in values.iter_mut().zip(&earlier[of as usize]) {
                    mask64x8::from_bitmask(simd, bits.into()).select(yes, no).store_array(&mut value.0);
                }
            }
            KernelOp::Flag(flag) => {
                let first = |block: usize| Symbol(self.extent.first + (block * LANES) as u32);
                self.by_block(truths, |input, block| input.flags.of_block(first(block), flag));
            }
            KernelOp::Not(of) => (!bits(of)).store_array(truths),
            KernelOp::And(a, b) => (bits(a) & bits(b)).store_array(truths),
            KernelOp::Or(a, b) => (bits(a) | bits(b)).store_array(truths),
        }
    }

    /// An operand's values, and the distance from one block's to the next.
    #[inline(always)]
    fn read<'r>(&'r self, operand: Operand, spare: &'r mut [Lanes; TILE]) -> (&'r [Lanes], usize) {
        let stride = self.extent.stride;
        match (operand, self.inputs) {
            (Operand::Register(op), _) => return (&self.earlier[op as usize], 1),
            (Operand::Column(column), [only]) => return (&only.rows[column.index()..], stride),
            (Operand::Constant(value), _) => return splat(value, spare),
            (Operand::Uniform(index), [only]) => return splat(only.uniforms[index as usize], spare),
            (Operand::Column(column), _) => self.by_block(spare, |it, block| it.rows[block * stride + column.index()]),
            (Operand::Uniform(index), _) => self.by_block(spare, |it, _| Lanes([it.uniforms[index as usize]; LANES])),
        }
        (spare, 1)
    }

    #[inline(always)]
    fn zip<T>(
        &self,
        results: &mut [T],
        [left, right]: Spares,
        [a, b]: [Operand; 2],
        mut apply: impl FnMut(f64x8<S>, f64x8<S>) -> T,
    ) {
        let ((a, a_step), (b, b_step)) = (self.read(a, left), self.read(b, right));
        // The commonest case keeps its constant in a register.
        if b_step == 0 {
            let constant = b[0].vector(self.simd);
            for (block, result) in results.iter_mut().enumerate() {
                *result = apply(a[block * a_step].vector(self.simd), constant);
            }
        } else {
            for (block, result) in results.iter_mut().enumerate() {
                *result = apply(a[block * a_step].vector(self.simd), b[block * b_step].vector(self.simd));
            }
        }
    }

    #[inline(always)]
    fn by_block<T>(&self, mut results: &mut [T], result: impl Fn(&KernelInput, usize) -> T) {
        for input in self.inputs {
            let results = results.split_off_mut(..self.blocks_each).unwrap_or_default();
            results.iter_mut().enumerate().for_each(|(block, index)| *index = result(input, block));
        }
    }

    #[inline(always)]
    fn draw(&self, results: &mut [Lanes], value: impl Fn(RngKey) -> f64) {
        let TileExtent { first, end, occurrence, .. } = *self.extent;
        self.by_block(
            results,
            #[inline(always)]
            |input, block| {
                let (mut values, rng) = (Lanes::default(), &input.rng[first as usize + block * LANES..end as usize]);
                values
                    .0
                    .iter_mut()
                    .zip(rng)
                    .for_each(|(it, rng)| *it = value(rng.occurrence(Purpose::Rules, occurrence)));
                values
            },
        );
    }
}

/// Stands for the same value in every block.
#[inline(always)]
fn splat(value: f64, spare: &mut [Lanes]) -> (&[Lanes], usize) {
    spare[0].0 = [value; LANES];
    (spare, 0)
}
