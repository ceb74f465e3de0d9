//! Finds the values that rules have moved past a rung. Such writes are not announced, so each value is held against
//! the rungs on either side of it every month.

use fearless_simd::{Simd, f64x8, prelude::*};

use super::list::{List, SPREE};
use super::mask::WIDTH;
use crate::bytecode::{Column, LANES, Lanes, Lookout, UNHEARD};

/// No value of one column in one block passes a rung while it stays between these.
#[derive(Clone, Copy)]
pub struct Gauge {
    below: Lanes,
    above: Lanes,
}

impl Gauge {
    /// No value is ever past a NaN.
    const BOUNDLESS: Self = Self { below: Lanes([f64::NAN; LANES]), above: Lanes([f64::NAN; LANES]) };

    #[inline(always)]
    pub fn set(&mut self, lane: usize, below: f64, above: f64) {
        (self.below.0[lane], self.above.0[lane]) = (below, above);
    }

    /// A bit for each lane whose value has left it.
    #[inline(always)]
    fn strays<S: Simd>(&self, values: f64x8<S>) -> u8 {
        let [below, above] = [&self.below, &self.above].map(|it| it.vector(values.simd));
        (values.simd_lt(below) | values.simd_ge(above)).to_bitmask() as u8
    }
}

#[derive(Clone)]
pub struct Gauges {
    /// By ladder that is swept, and by block. One more stands in for those of all the other ladders.
    pub all: Vec<Gauge>,
    blocks: usize,
    /// By gauge: what it last showed.
    strays: Vec<[u8; 8]>,
    /// Stands in for those of a column with no ladder.
    unheeded: [u8; WIDTH / LANES],
    /// The rules of this month have been watched as they ran, so there is no need to sweep.
    is_fresh: bool,
}

impl Gauges {
    pub fn new(ladders: usize, blocks: usize) -> Self {
        let (all, strays) =
            (vec![Gauge::BOUNDLESS; ladders * blocks + 1], vec![[0; 8]; (ladders * blocks).div_ceil(8)]);
        Self { all, blocks, strays, unheeded: [0; _], is_fresh: false }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.all.clone_from(&other.all);
        self.strays.fill([0; 8]);
        self.is_fresh = false;
    }

    /// It must be shown every column that rules write. `ladders` has the ladder of each column.
    #[inline(always)]
    pub fn lookout<'g, S: Simd>(&'g mut self, ladders: &'g [u32]) -> impl Lookout<S> {
        self.is_fresh = true;
        Sentry { gauges: self, ladders }
    }

    /// Lists each value of the first `blocks` that has left its gauge, as the gauge's place times [`LANES`] plus its
    /// lane. `values` are those for the gauge at a place.
    #[inline(always)]
    pub fn sweep<'v, S: Simd>(
        &mut self,
        simd: S,
        blocks: usize,
        values: impl Fn(usize) -> &'v Lanes,
        moves: &mut List<u32>,
    ) {
        let (all, strays) = (&self.all[..self.all.len() - 1], self.strays.as_flattened_mut());
        if !std::mem::take(&mut self.is_fresh) {
            for (first, gauges) in (0..).step_by(self.blocks).zip(all.chunks(self.blocks)) {
                for ((place, gauge), strays) in (first..).zip(gauges).zip(&mut strays[first..][..blocks]) {
                    *strays = gauge.strays(values(place).vector(simd));
                }
            }
        }
        let mut moves = moves.tail(all.len() * LANES + SPREE);
        (0..)
            .step_by(64)
            .zip(&self.strays)
            .for_each(|(first, &bits)| moves.offer_ones(first, u64::from_le_bytes(bits)));
    }
}

struct Sentry<'g> {
    gauges: &'g mut Gauges,
    ladders: &'g [u32],
}

impl<S: Simd> Lookout<S> for Sentry<'_> {
    #[inline(always)]
    fn of(&mut self, column: Column, blocks: usize) -> impl Iterator<Item = impl FnOnce(f64x8<S>)> {
        static BOUNDLESS: [Gauge; WIDTH / LANES] = [Gauge::BOUNDLESS; _];
        let Gauges { all, strays, unheeded, blocks: each, .. } = self.gauges;
        let (gauges, strays) = match self.ladders[column.index()] {
            UNHEARD => (BOUNDLESS.as_slice(), unheeded.as_mut_slice()),
            ladder => (&all[ladder as usize * *each..], &mut strays.as_flattened_mut()[ladder as usize * *each..]),
        };
        gauges[..blocks].iter().zip(&mut strays[..blocks]).map(move |(gauge, strays)| {
            #[inline(always)]
            move |values| *strays = gauge.strays(values)
        })
    }
}
