//! Bit masks over a *chunk* of 256 entities. Each bit is a *lane*, and eight lanes are a *block*.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u64x4};

/// The lanes in a block: as many `f64`s as fill a cache line.
pub const LANES: usize = 8;
/// The lanes in a chunk: as many bits as fill one vector register.
pub const CHUNK: usize = 256;
pub const WORDS: usize = CHUNK / 64;

/// A mask in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(32))]
pub struct Mask([u64; WORDS]);

/// A mask in a register.
pub type Bits<S> = u64x4<S>;

impl Mask {
    pub const NONE: Self = Self([0; _]);
    pub const ALL: Self = Self([u64::MAX; _]);

    pub fn of(lanes: impl Iterator<Item = u8>) -> Self {
        let mut mask = Self::NONE;
        lanes.for_each(|lane| mask.toggle(lane));
        mask
    }

    #[inline(always)]
    pub fn of_blocks(blocks: Range<usize>) -> Self {
        const BLOCKS: usize = CHUNK / LANES;
        // A window on this has any number of full blocks, and then empty ones.
        static EDGE: [[u8; BLOCKS]; 2] = [[u8::MAX; BLOCKS], [0; BLOCKS]];
        let [skipped, all] = [blocks.start, blocks.end].map(|count| &EDGE.as_flattened()[BLOCKS - count..][..BLOCKS]);
        Self::of_bytes(std::array::from_fn(|block| all[block] ^ skipped[block]))
    }

    /// As [`of_bytes`](Self::of_bytes), for the blocks from `first` on. Bytes past the last block are dropped.
    #[inline(always)]
    pub fn of_bytes_from(first: usize, bytes: [u8; CHUNK / LANES]) -> Self {
        if first == 0 {
            return Self::of_bytes(bytes);
        }
        let padded = [[0; CHUNK / LANES], bytes];
        Self::of_bytes(std::array::from_fn(|block| padded.as_flattened()[CHUNK / LANES - first..][block]))
    }

    /// Each has a bit for each lane of a block.
    #[inline(always)]
    pub fn of_bytes(bytes: [u8; CHUNK / LANES]) -> Self {
        Self(std::array::from_fn(|word| u64::from_le_bytes(bytes.as_chunks().0[word])))
    }

    /// A bit for each of 64 lanes, with the first of those.
    #[inline(always)]
    pub fn words(&self) -> [(u8, u64); WORDS] {
        std::array::from_fn(|word| (word as u8 * 64, self.0[word]))
    }

    /// A bit for each lane of one block.
    #[inline(always)]
    pub fn block(&self, block: usize) -> u8 {
        (self.0[block * LANES / 64] >> (block * LANES % 64)) as u8
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn uniform(holds: bool) -> Self {
        if holds { Self::ALL } else { Self::NONE }
    }

    #[inline(always)]
    pub fn from_bits<S: Simd>(bits: Bits<S>) -> Self {
        Self(bits.to_array())
    }

    #[inline(always)]
    pub fn bits<S: Simd>(&self, simd: S) -> Bits<S> {
        u64x4::load_array_ref(simd, &self.0)
    }

    /// Returns the lanes that this adds or takes away.
    #[inline(always)]
    pub fn replace<S: Simd>(&mut self, bits: Bits<S>) -> Bits<S> {
        bits ^ std::mem::replace(self, Self::from_bits(bits)).bits(bits.simd)
    }

    #[inline(always)]
    pub fn get(&self, lane: u8) -> bool {
        self.0[usize::from(lane / 64)] >> (lane % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn toggle(&mut self, lane: u8) {
        self.0[usize::from(lane / 64)] ^= 1 << (lane % 64);
    }

    #[inline(always)]
    pub fn put(&mut self, lane: u8, on: bool) {
        let word = &mut self.0[usize::from(lane / 64)];
        *word = *word & !(1 << (lane % 64)) | u64::from(on) << (lane % 64);
    }

    /// Makes those `among` as they are in `like`.
    #[inline(always)]
    pub fn copy_among(&mut self, among: &Self, like: &Self) {
        self.0 = std::array::from_fn(|word| self.0[word] & !among.0[word] | like.0[word] & among.0[word]);
    }

    #[inline(always)]
    pub fn add(&mut self, others: &Self) {
        self.0.iter_mut().zip(others.0).for_each(|(word, other)| *word |= other);
    }
}

#[inline(always)]
pub fn any<S: Simd>(bits: Bits<S>) -> bool {
    bits.simd_eq(0).any_false()
}

/// The lanes in a mask, in order, with no branch where the words meet.
#[inline(always)]
pub fn lanes_in<S: Simd>(bits: Bits<S>) -> impl Iterator<Item = u8> {
    let (mut words, mut occupied) = (bits.to_array(), bits.simd_eq(0).to_bitmask() ^ 0b1111);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            (occupied != 0).then(|| {
                let index = occupied.trailing_zeros() % 4;
                let word = words[index as usize];
                let rest = word & word.wrapping_sub(1);
                words[index as usize] = rest;
                occupied &= occupied - u64::from(rest == 0);
                (index * 64 + word.trailing_zeros()) as u8
            })
        },
    )
}

/// The indices of the bits that are set in a word, in order.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let position = (word != 0).then(|| word.trailing_zeros());
            word &= word.wrapping_sub(1);
            position
        },
    )
}
