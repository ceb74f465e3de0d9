//! Where a panel's values stand on their ladders, and which rungs they pass.

use fearless_simd::{Simd, f64x8, prelude::*, u32x8, u64x8};

use super::gauges::Gauges;
use super::ladders::{Ladders, MARGIN, WINDOW};
use super::list::List;
use super::mask::{Mask, members};
use super::seating::Seating;
use super::table::Table;
use crate::bytecode::{Circuit, Column, LANES, Lanes, Rung, Store, UNHEARD};
use crate::model::Symbol;

/// One column of one block.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Strip {
    /// A value's *footing* is the place of the first rung that it is below.
    footings: [u32; LANES],
    campaign: u32,
    row: u32,
    first_member: u64,
    gauge: u32,
}

impl Strip {
    #[inline(always)]
    fn values<'t>(&self, tables: &'t [Table]) -> &'t Lanes {
        &tables[self.campaign as usize].state.store.rows[self.row as usize]
    }

    fn stand(&mut self, lane: usize, footing: usize, heights: &[f64], gauges: &mut Gauges) {
        self.footings[lane] = footing as u32;
        gauges.all[self.gauge as usize].set(lane, heights[footing - 1], heights[footing]);
    }
}

/// A value that may have left its footing: its strip's place times [`LANES`], plus its lane.
type Move = u32;

/// By the highest rung that a value is now past, counted from a window below the one that it was past before: the rungs
/// that it has crossed, counted likewise and shifted as in a turn; and how many those are.
static STRIDES: ([[u64; WINDOW]; 2 * WINDOW + 1], [usize; 2 * WINDOW + 1]) = {
    let (mut strides, mut cell) = (([[0; _]; _], [0; _]), 0);
    while cell < (2 * WINDOW + 1) * WINDOW {
        let (highest, rung) = (cell / WINDOW, cell % WINDOW);
        let lowest = 1 + if highest < WINDOW { highest } else { WINDOW };
        (strides.0[highest][rung], strides.1[highest]) =
            (((lowest + rung) as u64) << u8::BITS, highest.abs_diff(WINDOW));
        cell += 1;
    }
    strides
};

#[derive(Clone)]
pub struct Tracker {
    ladders: Ladders,
    /// By ladder, and by block.
    strips: Vec<Strip>,
    /// The blocks of all the campaigns that there is room for, and of one.
    blocks: usize,
    span: usize,
    pub gauges: Gauges,
    /// On the fickle ladders, and on the others.
    moves: [List<Move>; 2],
    /// The place of each rung that has been passed, and in the lowest byte the member that did.
    turns: List<u64>,
}

impl Tracker {
    /// Also fills in the truths of the rungs.
    pub fn new(circuit: &Circuit, seating: &Seating, store: &Store, truths: &mut [Mask]) -> Self {
        let (ladders, blocks, span) = (Ladders::new(circuit), seating.blocks(), seating.span);
        let (mut strips, mut gauges) = (Vec::new(), Gauges::new(circuit.swept, blocks));
        for (number, ladder) in circuit.own.all.iter().enumerate() {
            let places = ladders.places(number);
            for (block, homes) in (0..blocks).zip(seating.homes.chunks(LANES).cycle()) {
                let mut strip = Strip {
                    footings: [0; LANES],
                    campaign: (block / span) as u32,
                    row: (homes[0].row() + ladder.column.index()) as u32,
                    first_member: (block * LANES) as u64,
                    gauge: strips.len().min(gauges.all.len() - 1) as u32,
                };
                for (lane, &home) in homes.iter().enumerate() {
                    let value = store.get(home, ladder.column);
                    let passed = ladders.heights[places.clone()].partition_point(|&height| height <= value);
                    if passed > 0 {
                        truths[ladder.rungs[passed - 1].atom as usize].toggle((block * LANES + lane) as u8);
                    }
                    strip.stand(lane, places.start + passed, &ladders.heights, &mut gauges);
                }
                strips.push(strip);
            }
            for [lower, higher] in ladder.rungs.array_windows().rev() {
                let higher = truths[higher.atom as usize];
                truths[lower.atom as usize].add(&higher);
            }
        }
        Self { ladders, strips, blocks, span, gauges, moves: Default::default(), turns: List::default() }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.ladders.copy_from(&other.ladders);
        self.strips.clone_from(&other.strips);
        self.gauges.copy_from(&other.gauges);
        self.moves.iter_mut().for_each(List::clear);
    }

    /// Puts a rung on its ladder, and returns who is past it. Every value must have been settled.
    #[inline(always)]
    pub fn add_rung<S: Simd>(&mut self, simd: S, ladder: usize, rung: Rung, tables: &[Table]) -> Mask {
        let place = self.ladders.insert(ladder, rung) as u32;
        let strips = &mut self.strips[ladder * self.blocks..][..tables.len() * self.span];
        let (mut above, mut beside) = ([0; _], [0; _]);
        for ((strip, above), beside) in strips.iter_mut().zip(&mut above).zip(&mut beside) {
            let before = u32x8::load_array_ref(simd, &strip.footings);
            [*above, *beside] = [before.simd_gt(place), before.simd_eq(place)].map(|it| it.to_bitmask() as u8);
            before.simd_gt(place).select(before + 1, before).store_array(&mut strip.footings);
        }
        let mut truth = Mask::of_bytes(above);
        for member in members(Mask::of_bytes(beside).bits(simd)) {
            let (strip, lane) = (&mut strips[usize::from(member) / LANES], usize::from(member) % LANES);
            let is_past = strip.values(tables).0[lane] >= rung.height;
            strip.stand(lane, place as usize + usize::from(is_past), &self.ladders.heights, &mut self.gauges);
            truth.put(member, is_past);
        }
        truth
    }

    /// The gauges stay as they are, which is only narrower than they need be.
    #[inline(always)]
    pub fn remove_rung<S: Simd>(&mut self, simd: S, ladder: usize, rung: Rung) {
        let place = self.ladders.remove(ladder, rung.height) as u32;
        for strip in &mut self.strips[ladder * self.blocks..][..self.blocks] {
            let before = u32x8::load_array_ref(simd, &strip.footings);
            before.simd_gt(place).select(before - 1, before).store_array(&mut strip.footings);
        }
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
        for &(entity, column) in writes {
            // Another kind's column may lie beyond this kind's.
            let (ladder, place) = (*by_column.get(column.index()).unwrap_or(&UNHEARD), seating.place_of(entity));
            let noted = ladder.wrapping_mul(lanes as u32).wrapping_add(first.wrapping_add(place) as u32);
            let is_wanted = (place < seating.homes.len()) & (ladder.wrapping_sub(swept) < all - swept);
            self.moves[usize::from(ladder >= fickle)].offer(noted, is_wanted);
        }
    }

    /// Notes each value, in the columns that rules write, that has left its gauge.
    #[inline(always)]
    pub fn sweep<S: Simd>(&mut self, simd: S, tables: &[Table]) {
        self.gauges.sweep(
            simd,
            tables.len() * self.span,
            |place| self.strips[place].values(tables),
            &mut self.moves[0],
        );
    }

    /// Takes each noted value to its new footing. Calls `turn` with batches of the rungs that were passed, and with
    /// whether their ladders are fickle.
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, simd: S, tables: &[Table], mut turn: impl FnMut(Turns, bool)) {
        for (moves, is_fickle) in self.moves.iter_mut().zip([true, false]) {
            // A round takes each value as far as a window reaches, with no branch to guess. Few need another.
            while !moves.is_empty() {
                let (strips, gauges, heights) =
                    (self.strips.as_mut_slice(), self.gauges.all.as_mut_slice(), self.ladders.heights.as_slice());
                let mut turns = self.turns.tail(moves.length() * WINDOW);
                moves.sift(
                    #[inline(always)]
                    |&mut noted| {
                        let (strip, lane) = (&mut strips[noted as usize / LANES], noted as usize % LANES);
                        let (value, start) =
                            (strip.values(tables).0[lane], strip.footings[lane].wrapping_sub(MARGIN as u32) as usize);
                        let around = &heights[start..start + 2 * MARGIN];
                        let lower = WINDOW * usize::from(value >= around[WINDOW]);
                        let is_past = f64x8::from_slice(simd, &around[1 + lower..][..WINDOW]).simd_le(value);
                        let highest = lower + (is_past.to_bitmask() as u8).count_ones() as usize;
                        strip.footings[lane] = (start + highest + 1) as u32;
                        gauges[strip.gauge as usize].set(lane, around[highest], around[highest + 1]);
                        let (rungs, count) = (u64x8::load_array_ref(simd, &STRIDES.0[highest]), STRIDES.1[highest]);
                        turns.offer_many(
                            (rungs + ((start << u8::BITS | lane) as u64 + strip.first_member)).to_array(),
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
