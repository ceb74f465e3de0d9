//! Finds the values that rules have moved across a threshold. Such writes are not logged, so every month each value is
//! compared with the bounds of its bucket.

use fearless_simd::{Simd, f64x8, prelude::*};

use crate::engine::evaluate::WriteHook;
use crate::engine::program::{Column, NO_ENTRY};
use crate::engine::state::Lanes;
use crate::engine::util::{BranchlessVec, CHUNK, LANES, SLACK};

/// The thresholds on either side of each value, for one column of one block.
#[derive(Clone, Copy)]
pub struct BucketBounds {
    below: Lanes,
    above: Lanes,
}

impl BucketBounds {
    /// No value compares as outside a NaN.
    const UNBOUNDED: Self = Self { below: Lanes([f64::NAN; LANES]), above: Lanes([f64::NAN; LANES]) };

    #[inline(always)]
    pub fn set(&mut self, offset: usize, below: f64, above: f64) {
        (self.below.0[offset], self.above.0[offset]) = (below, above);
    }

    /// A bit for each of the block's values that has left its bucket.
    #[inline(always)]
    fn out_of_bounds<S: Simd>(&self, values: f64x8<S>) -> u8 {
        let [below, above] = [&self.below, &self.above].map(|it| it.vector(values.simd));
        (values.simd_lt(below) | values.simd_ge(above)).to_bitmask() as u8
    }
}

#[derive(Clone)]
pub struct BoundsTable {
    /// By list that rules write, and by block. One more entry takes the writes for all other lists.
    pub all: Vec<BucketBounds>,
    blocks: usize,
    /// A byte for each of `all`: the result of its last check.
    out_of_bounds: Vec<[u8; 8]>,
    /// Takes the results for a column that has no thresholds.
    ignored: [u8; CHUNK / LANES],
    /// The write hook made this month's checks as the rules ran.
    is_fresh: bool,
}

impl BoundsTable {
    pub fn new(lists: usize, blocks: usize) -> Self {
        let (all, out_of_bounds) =
            (vec![BucketBounds::UNBOUNDED; lists * blocks + 1], vec![[0; 8]; (lists * blocks).div_ceil(8)]);
        Self { all, blocks, out_of_bounds, ignored: [0; _], is_fresh: false }
    }

    /// The hook must see every column that rules write. `lists` has each column's list of thresholds.
    #[inline(always)]
    pub fn write_hook<'g, S: Simd>(&'g mut self, lists: &'g [u32]) -> impl WriteHook<S> {
        self.is_fresh = true;
        BoundsHook { bounds_table: self, lists }
    }

    /// Lists each value in the first `blocks` that is out of bounds, as its index in `all` times [`LANES`] plus its
    /// offset in the block. `values` gives the values for an index in `all`.
    #[inline(always)]
    pub fn check_bounds<'v, S: Simd>(
        &mut self,
        simd: S,
        blocks: usize,
        values: impl Fn(usize) -> &'v Lanes,
        moves: &mut BranchlessVec<u32>,
    ) {
        let (all, out_of_bounds) = (&self.all[..self.all.len() - 1], self.out_of_bounds.as_flattened_mut());
        if !std::mem::take(&mut self.is_fresh) {
            for (first, bounds_table) in (0..).step_by(self.blocks).zip(all.chunks(self.blocks)) {
                for ((index, bounds), out_of_bounds) in
                    (first..).zip(bounds_table).zip(&mut out_of_bounds[first..][..blocks])
                {
                    *out_of_bounds = bounds.out_of_bounds(values(index).vector(simd));
                }
            }
        }
        let mut moves = moves.tail(all.len() * LANES + SLACK);
        (0..)
            .step_by(64)
            .zip(&self.out_of_bounds)
            .for_each(|(first, &bits)| moves.push_ones(first, u64::from_le_bytes(bits)));
    }
}

struct BoundsHook<'g> {
    bounds_table: &'g mut BoundsTable,
    lists: &'g [u32],
}

impl<S: Simd> WriteHook<S> for BoundsHook<'_> {
    #[inline(always)]
    fn of(&mut self, column: Column, blocks: usize) -> impl Iterator<Item = impl FnOnce(f64x8<S>)> {
        static UNBOUNDED: [BucketBounds; CHUNK / LANES] = [BucketBounds::UNBOUNDED; _];
        let BoundsTable { all, out_of_bounds, ignored, blocks: each, .. } = self.bounds_table;
        let (bounds_table, out_of_bounds) = match self.lists[column.index()] {
            NO_ENTRY => (UNBOUNDED.as_slice(), ignored.as_mut_slice()),
            list => (&all[list as usize * *each..], &mut out_of_bounds.as_flattened_mut()[list as usize * *each..]),
        };
        bounds_table[..blocks].iter().zip(&mut out_of_bounds[..blocks]).map(move |(bounds, out_of_bounds)| {
            #[inline(always)]
            move |values| *out_of_bounds = bounds.out_of_bounds(values)
        })
    }
}
