//! Where a panel's values stand on their ladders, and which rungs they pass.

use fearless_simd::{Simd, f64x8, prelude::*, u32x8, u64x8};

use super::ladders::{Ladders, MARGIN, WINDOW};
use super::list::{List, SPREE};
use super::mask::{Mask, WIDTH, members};
use super::seating::Seating;
use super::table::Table;
use crate::bytecode::{Circuit, Column, LANES, Lanes, Lookout, Rung, Store, UNHEARD};
use crate::model::Symbol;

/// No value of one column in one block passes a rung while it stays between these.
#[derive(Clone, Copy)]
struct Gauge {
    below: Lanes,
    above: Lanes,
}

impl Gauge {
    /// No value is ever past a NaN.
    const BOUNDLESS: Self = Self { below: Lanes([f64::NAN; LANES]), above: Lanes([f64::NAN; LANES]) };

    #[inline(always)]
    fn is_left<S: Simd>(&self, simd: S, values: f64x8<S>) -> u8 {
        let [below, above] = [&self.below, &self.above].map(|it| f64x8::load_array_ref(simd, &it.0));
        (values.simd_lt(below) | values.simd_ge(above)).to_bitmask() as u8
    }
}

/// One column of one block.
#[derive(Clone, Copy)]
struct Strip {
    row: u32,
    first_member: u8,
    campaign: u8,
}

impl Strip {
    #[inline(always)]
    fn values<'t>(self, tables: &'t [Table]) -> &'t Lanes {
        &tables[usize::from(self.campaign)].state.store.rows[self.row as usize]
    }
}

/// A value that may have left its footing: its strip's place times [`LANES`], plus its lane.
type Move = u32;

/// A value's *footing* is the place of the first rung that it is below.
#[derive(Clone)]
pub struct Tracker {
    ladders: Ladders,
    /// By ladder, and by block.
    strips: Vec<Strip>,
    /// The blocks of all the campaigns that there is room for, and of one.
    blocks: usize,
    span: usize,
    /// By swept strip: a bit for each lane that has left its gauge.
    strays: Vec<[u8; 8]>,
    unwatched: [u8; WIDTH / LANES],
    /// By strip.
    footings: Vec<[u32; LANES]>,
    /// For the first strips, which are swept. One more takes the writes for all the others.
    gauges: Vec<Gauge>,
    /// On the fickle ladders, and on the others.
    moves: [List<Move>; 2],
    /// The place of each rung that has been passed, and in the lowest byte the member that did.
    turns: List<u64>,
}

impl Tracker {
    /// Also fills in the truths of the rungs.
    pub fn new(circuit: &Circuit, seating: &Seating, store: &Store, truths: &mut [Mask]) -> Self {
        let (ladders, blocks) = (Ladders::new(circuit), seating.blocks());
        let (mut strips, mut footings) = (Vec::new(), Vec::new());
        let mut gauges = vec![Gauge::BOUNDLESS; blocks * circuit.swept + 1];
        for (number, ladder) in circuit.own.all.iter().enumerate() {
            let places = ladders.places(number);
            for (first_member, block) in
                (0..=u8::MAX).step_by(LANES).zip(seating.homes.chunks(LANES).cycle()).take(blocks)
            {
                let mut of_the_block = [0; LANES];
                for (lane, &home) in block.iter().enumerate() {
                    let value = store.get(home, ladder.column);
                    let passed = ladders.heights[places.clone()].partition_point(|&height| height <= value);
                    if passed > 0 {
                        truths[ladder.rungs[passed - 1].atom as usize].toggle(first_member + lane as u8);
                    }
                    of_the_block[lane] = (places.start + passed) as u32;
                    set_gauge(&mut gauges, &ladders.heights, strips.len(), lane, places.start + passed);
                }
                let (row, campaign) = (block[0].row() + ladder.column.index(), seating.who_is(first_member).0);
                strips.push(Strip { row: row as u32, first_member, campaign: campaign as u8 });
                footings.push(of_the_block);
            }
            for [lower, higher] in ladder.rungs.array_windows().rev() {
                let higher = truths[higher.atom as usize];
                truths[lower.atom as usize].add(&higher);
            }
        }
        Self {
            ladders,
            strips,
            blocks,
            span: seating.span,
            unwatched: [0; _],
            strays: vec![[0; 8]; (blocks * circuit.swept).div_ceil(8)],
            footings,
            gauges,
            moves: Default::default(),
            turns: List::default(),
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.ladders.copy_from(&other.ladders);
        self.footings.clone_from(&other.footings);
        self.gauges.clone_from(&other.gauges);
        self.moves.iter_mut().for_each(List::clear);
        self.strays.fill([0; 8]);
    }

    /// Puts a rung on its ladder, and returns who is past it. Every value must have been settled.
    #[inline(always)]
    pub fn add_rung<S: Simd>(&mut self, simd: S, ladder: usize, rung: Rung, tables: &[Table]) -> Mask {
        let (place, first) = (self.ladders.insert(ladder, rung) as u32, ladder * self.blocks);
        let (mut truth, mut beside) = (Mask::NONE, Mask::NONE);
        for (block, footings) in self.footings[first..][..tables.len() * self.span].iter_mut().enumerate() {
            let before = u32x8::load_array_ref(simd, footings);
            truth.add_block(block, before.simd_gt(place).to_bitmask() as u8);
            beside.add_block(block, before.simd_eq(place).to_bitmask() as u8);
            footings.iter_mut().for_each(|footing| *footing += u32::from(*footing > place));
        }
        for member in members(beside.bits(simd)) {
            let (strip, lane) = (first + usize::from(member) / LANES, usize::from(member) % LANES);
            let is_past = self.strips[strip].values(tables).0[lane] >= rung.height;
            let footing = place as usize + usize::from(is_past);
            self.footings[strip][lane] = footing as u32;
            set_gauge(&mut self.gauges, &self.ladders.heights, strip, lane, footing);
            truth.put(member, is_past);
        }
        truth
    }

    /// The gauges stay as they are, which is only narrower than they need be.
    #[inline(always)]
    pub fn remove_rung(&mut self, ladder: usize, rung: Rung) {
        let place = self.ladders.remove(ladder, rung.height) as u32;
        let footings = self.footings[ladder * self.blocks..][..self.blocks].as_flattened_mut();
        footings.iter_mut().for_each(|footing| *footing -= u32::from(*footing > place));
    }

    #[inline(always)]
    pub fn moves(&self) -> usize {
        self.moves[0].length() + self.moves[1].length()
    }

    /// Notes the writes to members' columns that have a ladder, unless the sweep covers them.
    #[inline(always)]
    pub fn note_writes(&mut self, circuit: &Circuit, seating: &Seating, campaign: usize, writes: &[(Symbol, Column)]) {
        let (first, lanes, by_column) =
            (seating.first_of(campaign), self.blocks * LANES, circuit.own.by_column.as_slice());
        let [swept, fickle, all] = [circuit.swept, circuit.fickle_ladders, circuit.own.all.len()].map(|it| it as u32);
        for (moves, ladders) in self.moves.iter_mut().zip([swept..fickle, fickle..all]).filter(|it| !it.1.is_empty()) {
            let mut moves = moves.tail(writes.len());
            for &(entity, column) in writes {
                // Another kind's column may lie beyond this kind's.
                let (ladder, place) = (*by_column.get(column.index()).unwrap_or(&UNHEARD), seating.place_of(entity));
                let noted = ladder.wrapping_mul(lanes as u32).wrapping_add(first.wrapping_add(place) as u32);
                moves.offer(
                    noted,
                    (place < seating.homes.len()) & (ladder.wrapping_sub(ladders.start) < ladders.len() as u32),
                );
            }
        }
    }

    /// Notes each value, in the columns that rules write, that has left its gauge.
    #[inline(always)]
    pub fn sweep<S: Simd>(&mut self, simd: S, tables: &[Table]) {
        let (swept, in_play, strays) =
            (self.gauges.len() - 1, tables.len() * self.span, self.strays.as_flattened_mut());
        for first in (0..swept).step_by(self.blocks) {
            let strips = self.gauges[first..][..in_play].iter().zip(&self.strips[first..][..in_play]);
            for (strays, (gauge, strip)) in strays[first..][..in_play].iter_mut().zip(strips) {
                *strays = gauge.is_left(simd, f64x8::load_array_ref(simd, &strip.values(tables).0));
            }
        }
    }

    /// Does the work of a sweep, if it sees every column that rules write.
    #[inline(always)]
    pub fn lookout<'t, S: Simd>(&'t mut self, simd: S, circuit: &'t Circuit) -> impl Lookout<S> {
        Sentry { simd, tracker: self, by_column: &circuit.own.by_column }
    }

    #[inline(always)]
    pub fn note_strays(&mut self) {
        let mut moves = self.moves[0].tail(self.strays.len() * 64 + SPREE);
        (0..)
            .step_by(64)
            .zip(&self.strays)
            .for_each(|(first, &strays)| moves.offer_ones(first, u64::from_le_bytes(strays)));
    }

    /// Takes each noted value to its new footing. Calls `turn` with batches of the rungs that were passed, and with
    /// whether their ladders are fickle.
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, simd: S, tables: &[Table], mut turn: impl FnMut(Turns, bool)) {
        let (strips, gauges) = (self.strips.as_slice(), self.gauges.as_mut_slice());
        let (heights, footings) = (self.ladders.heights.as_slice(), &mut self.footings[..strips.len()]);
        for (moves, is_fickle) in self.moves.iter_mut().zip([true, false]) {
            // A round takes each value as far as a window reaches, with no branch to guess. Few need another.
            while !moves.is_empty() {
                let mut turns = self.turns.tail(moves.length() * WINDOW);
                moves.sift(
                    #[inline(always)]
                    |&mut noted| {
                        let (strip, lane) = (noted as usize / LANES, noted as usize % LANES);
                        let first_member = strips[strip].first_member;
                        let (value, before) = (strips[strip].values(tables).0[lane], footings[strip][lane] as usize);
                        let around = &heights[before - MARGIN..before + MARGIN];
                        let first = MARGIN - WINDOW * usize::from(value < around[MARGIN - 1]);
                        let is_past = f64x8::from_slice(simd, &around[first..first + WINDOW]).simd_le(value);
                        let footing = first + (is_past.to_bitmask() as u8).count_ones() as usize;
                        footings[strip][lane] = (before - MARGIN + footing) as u32;
                        set_gauge(gauges, around, strip, lane, footing);
                        let (lowest, count) = (before - MARGIN + footing.min(MARGIN), footing.abs_diff(MARGIN));
                        let turn = ((lowest as u64) << u8::BITS) + u64::from(first_member) + lane as u64;
                        turns.offer_many(
                            (u64x8::from_fn(simd, |rung| (rung as u64) << u8::BITS) + turn).to_array(),
                            count,
                        );
                        count == WINDOW
                    },
                );
                drop(turns);
                turn(Turns(self.turns.drain(), &self.ladders.atoms), is_fickle);
            }
        }
    }
}

struct Sentry<'t, S> {
    simd: S,
    tracker: &'t mut Tracker,
    by_column: &'t [u32],
}

impl<S: Simd> Lookout<S> for Sentry<'_, S> {
    #[inline(always)]
    fn of(&mut self, column: Column, blocks: usize) -> impl Iterator<Item = impl FnOnce(f64x8<S>)> {
        static BOUNDLESS: [Gauge; WIDTH / LANES] = [Gauge::BOUNDLESS; _];
        let (simd, Tracker { gauges, strays, unwatched, blocks: all, .. }) = (self.simd, &mut *self.tracker);
        let (gauges, strays) = match self.by_column[column.index()] {
            UNHEARD => (BOUNDLESS.as_slice(), unwatched.as_mut_slice()),
            ladder => (&gauges[ladder as usize * *all..], &mut strays.as_flattened_mut()[ladder as usize * *all..]),
        };
        gauges[..blocks].iter().zip(&mut strays[..blocks]).map(move |(gauge, strays)| {
            #[inline(always)]
            move |values| *strays = gauge.is_left(simd, values)
        })
    }
}

/// Some rungs that have been passed.
#[derive(Clone, Copy)]
pub struct Turns<'t>(&'t [u64], &'t [u32]);

impl Turns<'_> {
    /// Calls `visit` with the atom of each, and the member that passed it.
    #[inline(always)]
    pub fn each(self, mut visit: impl FnMut(u32, u8)) {
        self.0.iter().for_each(|&turn| visit(self.1[(turn >> u8::BITS) as usize], turn as u8));
    }
}

#[inline(always)]
fn set_gauge(gauges: &mut [Gauge], heights: &[f64], strip: usize, lane: usize, footing: usize) {
    let (gauge, around) = (&mut gauges[strip.min(gauges.len() - 1)], &heights[footing - 1..footing + 1]);
    [gauge.below.0[lane], gauge.above.0[lane]] = [around[0], around[1]];
}
