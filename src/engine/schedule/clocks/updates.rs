//! Turns masks of the lanes whose hazard has changed into a list of pairs.

use fearless_simd::{Simd, prelude::*};

use crate::engine::util::{Bits, WORDS};

/// Identifies a pair. From the top: its index in storage, its clock, and in the lowest byte its lane.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairId(u64);

/// From one lane's id to the next.
const STEP: u64 = 1 << 32 | 1;

impl PairId {
    /// The id for lane 0 of a clock. `row` is the index that this pair has, or would have: it may have wrapped.
    pub fn new(row: u32, clock: u32) -> Self {
        Self(u64::from(row) << 32 | u64::from(clock << u8::BITS))
    }

    /// The id of a later lane.
    #[inline(always)]
    pub fn after(self, lanes: u32) -> Self {
        Self(self.0.wrapping_add(u64::from(lanes) * STEP))
    }

    #[inline(always)]
    pub fn pair(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    pub fn clock(self) -> u32 {
        self.0 as u32 >> u8::BITS
    }

    #[inline(always)]
    pub fn lane(self) -> u8 {
        self.0 as u8
    }
}

/// First a list of words, each a mask of 64 lanes with the id of the first. It then expands, in place, into a list of
/// ids with their hazards.
#[derive(Default)]
pub struct HazardUpdates {
    ids: Vec<u64>,
    payloads: Vec<u64>,
    words: usize,
}

pub struct UpdateWriter<'s> {
    ids: &'s mut [u64],
    payloads: &'s mut [u64],
    count: usize,
    words: &'s mut usize,
}

impl HazardUpdates {
    #[inline(always)]
    fn with_room(&mut self, room: usize) -> UpdateWriter<'_> {
        if self.ids.len() < room {
            self.grow(room);
        }
        UpdateWriter {
            ids: &mut self.ids[..room],
            payloads: &mut self.payloads[..room],
            count: 0,
            words: &mut self.words,
        }
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        [&mut self.ids, &mut self.payloads].into_iter().for_each(|expand| expand.resize(room, 0));
    }

    #[inline(always)]
    pub fn writer(&mut self, clocks: usize) -> UpdateWriter<'_> {
        self.with_room(clocks * WORDS)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.words == 0
    }

    /// Expands the words into pairs, and calls `hazard` for each.
    #[inline(always)]
    pub fn expand(&mut self, mut hazard: impl FnMut(PairId) -> u64) -> Expanded<'_> {
        let mut end = std::mem::take(&mut self.words);
        let pairs: usize = self.payloads[..end].iter().map(|lanes| lanes.count_ones() as usize).sum();
        let UpdateWriter { ids, payloads, .. } = self.with_room(pairs + 1);
        // A loop over so few bits would end in a misprediction, so a word gives up one and is queued again.
        for index in 0..pairs {
            let (first, lanes) = (ids[index], payloads[index]);
            let (id, rest) = (PairId(first).after(lanes.trailing_zeros()), lanes & lanes.wrapping_sub(1));
            (ids[end], payloads[end]) = (first, rest);
            end += usize::from(rest != 0);
            (ids[index], payloads[index]) = (id.0, hazard(id));
        }
        Expanded(&ids[..pairs], &payloads[..pairs])
    }
}

/// Pairs, with their new hazards.
pub struct Expanded<'s>(&'s [u64], &'s [u64]);

impl Expanded<'_> {
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (PairId, u64)> {
        self.0.iter().zip(self.1).map(|(&id, &hazard)| (PairId(id), hazard))
    }
}

impl UpdateWriter<'_> {
    /// `first` is the id of the clock's first lane.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, first: PairId, lanes: Bits<S>) {
        let (is_occupied, places) = (lanes.simd_ne(0), self.count..self.count + WORDS);
        let firsts = Bits::from_fn(simd, |word| word as u64 * 64 * STEP) + first.0;
        firsts.compress(is_occupied).store_slice(&mut self.ids[places.clone()]);
        lanes.compress(is_occupied).store_slice(&mut self.payloads[places]);
        self.count += is_occupied.to_bitmask().count_ones() as usize;
    }

    /// Commits the words that were added.
    #[inline(always)]
    pub fn close(self) {
        *self.words = self.count;
    }
}
