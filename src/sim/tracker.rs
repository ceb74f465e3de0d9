//! Where a panel's values stand on their ladders, and which rungs they pass.

use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};

use super::list::{List, Roster, Tail};
use super::mask::{Mask, ones};
use crate::bytecode::{Circuit, Column, Home, LANES, Lanes, Store, UNHEARD};
use crate::model::Symbol;

/// The heights on either side of the values of one column in one block.
#[derive(Clone, Copy)]
struct Gauge {
    below: Lanes,
    above: Lanes,
}

impl Gauge {
    #[inline(always)]
    fn is_left<S: Simd>(&self, simd: S, values: &Lanes) -> mask64x8<S> {
        let [values, below, above] = [values, &self.below, &self.above].map(|it| f64x8::load_array_ref(simd, &it.0));
        values.simd_lt(below) | values.simd_ge(above)
    }
}

/// One column of one block.
#[derive(Clone, Copy)]
struct Strip {
    row: u32,
    first_member: u32,
}

/// A value that may have left its footing: its strip's place times [`LANES`], plus its lane.
type Move = u32;

/// A value's *footing* is the first rung that it is below.
#[derive(Clone)]
pub struct Tracker {
    /// By ladder, and by block.
    strips: Vec<Strip>,
    /// By strip.
    footings: Vec<[u32; LANES]>,
    /// For the first strips, which are swept. One more takes the writes for all the others.
    gauges: Vec<Gauge>,
    /// On the fickle ladders, and on the others.
    moves: [List<Move>; 2],
    /// Rungs that have yet to be turned over, each for a member.
    turns: List<(u32, u32)>,
}

impl Tracker {
    /// Also fills in the truths of the rungs.
    pub fn new(circuit: &Circuit, homes: &[Home], store: &Store, truths: &mut [Mask]) -> Self {
        // No value is ever past a NaN.
        let nowhere = Gauge { below: Lanes([f64::NAN; LANES]), above: Lanes([f64::NAN; LANES]) };
        let gauges = vec![nowhere; homes.len().div_ceil(LANES) * circuit.swept + 1];
        let mut tracker = Self {
            strips: Vec::new(),
            footings: Vec::new(),
            gauges,
            moves: Default::default(),
            turns: List::default(),
        };
        for ladder in &circuit.own.all {
            for (first_member, block) in (0..).step_by(LANES).zip(homes.chunks(LANES)) {
                let (strip, mut footings) = (tracker.strips.len(), [0; LANES]);
                for (lane, &home) in block.iter().enumerate() {
                    footings[lane] = circuit.footing(ladder, store.get(home, ladder.column));
                    truths[footings[lane] as usize - 1].toggle(first_member as u8 + lane as u8);
                    set_gauge(&mut tracker.gauges, &circuit.heights, strip, lane, footings[lane] as usize);
                }
                tracker.strips.push(Strip { row: (block[0].row() + ladder.column.index()) as u32, first_member });
                tracker.footings.push(footings);
            }
            for rung in ladder.rungs.clone().rev() {
                let higher = truths[rung as usize];
                truths[rung as usize - 1].add(&higher);
            }
        }
        tracker
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.footings.clone_from(&other.footings);
        self.gauges.clone_from(&other.gauges);
        self.moves.iter_mut().for_each(List::clear);
    }

    #[inline(always)]
    pub fn moves(&self) -> usize {
        self.moves[0].items().len() + self.moves[1].items().len()
    }

    /// Notes the writes to members' columns that have a ladder, unless the sweep covers them.
    #[inline(always)]
    pub fn note_writes(&mut self, circuit: &Circuit, homes: &[Home], writes: &[(Symbol, Column)]) {
        let (first, count, by_column) = (homes[0].entity.0, homes.len() as u32, circuit.own.by_column.as_slice());
        let [swept, fickle, all] = [circuit.swept, circuit.fickle_ladders, circuit.own.all.len()].map(|it| it as u32);
        for (moves, ladders) in self.moves.iter_mut().zip([swept..fickle, fickle..all]).filter(|it| !it.1.is_empty()) {
            let mut moves = moves.tail(writes.len());
            for &(entity, column) in writes {
                // Another kind's column may lie beyond this kind's.
                let (ladder, member) =
                    (*by_column.get(column.index()).unwrap_or(&UNHEARD), entity.0.wrapping_sub(first));
                let noted = ladder.wrapping_mul(count.next_multiple_of(LANES as u32)).wrapping_add(member);
                moves.offer(noted, (member < count) & (ladder.wrapping_sub(ladders.start) < ladders.len() as u32));
            }
        }
    }

    /// Whether a sweep would find nothing.
    #[inline(always)]
    pub fn is_steady<S: Simd>(&self, simd: S, store: &Store) -> bool {
        let mut left = mask64x8::splat(simd, false);
        for (gauge, strip) in self.gauges[..self.gauges.len() - 1].iter().zip(&self.strips) {
            left |= gauge.is_left(simd, &store.rows[strip.row as usize]);
        }
        left.all_false()
    }

    /// Notes each value, in the columns that rules write, that has left its footing.
    #[inline(always)]
    pub fn sweep<S: Simd>(&mut self, simd: S, store: &Store) {
        // Eight strips of eight lanes fill a word, and share the one hard branch that empties it.
        const GROUP: usize = 64 / LANES;
        let (rows, swept) = (store.rows.as_slice(), self.gauges.len() - 1);
        let (strips, gauges) = (&self.strips[..swept], &self.gauges[..swept]);
        let mut first = 0;
        while first < swept {
            let mut passed = 0;
            for strip in (first..swept.min(first + GROUP)).rev() {
                passed = passed << LANES | gauges[strip].is_left(simd, &rows[strips[strip].row as usize]).to_bitmask();
            }
            if passed != 0 {
                let mut moves = self.moves[0].tail(64);
                ones(passed).for_each(|bit| moves.offer((first * LANES) as Move + bit, true));
            }
            first += GROUP;
        }
    }

    /// Takes each noted value to its new footing, and turns over the rungs that it passes. Those are `shaken`, except
    /// for the fickle ones in a storm.
    #[inline(always)]
    pub fn settle(
        &mut self,
        heights: &[f64],
        store: &Store,
        truths: &mut [Mask],
        shaken: &mut Roster,
        is_stormy: bool,
    ) {
        let (strips, truths) = (self.strips.as_slice(), &mut truths[..heights.len()]);
        let (footings, gauges) = (&mut self.footings[..strips.len()], self.gauges.as_mut_slice());
        let mut climber = Climber { heights, rows: &store.rows, strips, footings, gauges, truths };
        if is_stormy {
            let mut turns = self.turns.tail(self.moves[0].items().len());
            self.moves[0].sift(
                #[inline(always)]
                |&mut noted| climber.step(noted, &mut turns),
            );
            drop(turns);
            for &mut (rung, member) in self.turns.drain() {
                climber.truths[rung as usize].toggle(member as u8);
            }
            for &mut noted in self.moves[0].drain() {
                climber.climb(noted, |_| {});
            }
        }
        let mut shaken = shaken.open();
        for &mut noted in self.moves.iter_mut().flat_map(List::drain) {
            climber.climb(noted, |rung| shaken.enrol(rung as u32, true));
        }
    }
}

struct Climber<'a> {
    heights: &'a [f64],
    rows: &'a [Lanes],
    strips: &'a [Strip],
    footings: &'a mut [[u32; LANES]],
    gauges: &'a mut [Gauge],
    truths: &'a mut [Mask],
}

impl Climber<'_> {
    /// The member, its value, and its footing.
    #[inline(always)]
    fn find(&self, noted: Move) -> (u8, f64, usize) {
        let (strip, lane) = (noted as usize / LANES, noted as usize % LANES);
        let Strip { row, first_member } = self.strips[strip];
        (first_member as u8 + lane as u8, self.rows[row as usize].0[lane], self.footings[strip][lane] as usize)
    }

    /// Returns the heights on either side.
    #[inline(always)]
    fn place(&mut self, noted: Move, footing: usize) -> [f64; 2] {
        let (strip, lane) = (noted as usize / LANES, noted as usize % LANES);
        self.footings[strip][lane] = footing as u32;
        set_gauge(self.gauges, self.heights, strip, lane, footing)
    }

    /// Passes one rung at most, with no branch to guess. Returns whether there are more to pass, which is rare.
    #[inline(always)]
    fn step(&mut self, noted: Move, turns: &mut Tail<(u32, u32)>) -> bool {
        let (member, value, footing) = self.find(noted);
        let (rises, falls) = (value >= self.heights[footing], value < self.heights[footing - 1]);
        turns.offer((footing as u32 - u32::from(falls), member.into()), rises | falls);
        let [below, above] = self.place(noted, footing + usize::from(rises) - usize::from(falls));
        (value < below) | (value >= above)
    }

    #[inline(always)]
    fn climb(&mut self, noted: Move, mut pass: impl FnMut(usize)) {
        let (member, value, footing) = self.find(noted);
        let footing = walk(self.heights, footing, value, |rung| {
            self.truths[rung].toggle(member);
            pass(rung);
        });
        self.place(noted, footing);
    }
}

#[inline(always)]
fn set_gauge(gauges: &mut [Gauge], heights: &[f64], strip: usize, lane: usize, footing: usize) -> [f64; 2] {
    let (gauge, around) = (&mut gauges[strip.min(gauges.len() - 1)], [heights[footing - 1], heights[footing]]);
    [gauge.below.0[lane], gauge.above.0[lane]] = around;
    around
}

/// Calls `pass` with each rung between a footing and a value, and returns the value's own footing. Up and down take
/// the same branches.
#[inline(always)]
pub fn walk(heights: &[f64], footing: usize, value: f64, mut pass: impl FnMut(usize)) -> usize {
    let falling = usize::from(value < heights[footing - 1]);
    let (mut rung, step) = (footing - falling, 1usize.wrapping_sub(2 * falling));
    while usize::from(value >= heights[rung]) != falling {
        pass(rung);
        rung = rung.wrapping_add(step);
    }
    rung + falling
}
