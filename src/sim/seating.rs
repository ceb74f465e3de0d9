//! Who a panel's members are. A small world leaves most of a mask unused, so it is seated there once for each of
//! several campaigns.

use fearless_simd::Simd;

use super::mask::{Bits, Mask, WIDTH, any, members, ones};
use crate::bytecode::{Home, LANES};
use crate::model::Symbol;

/// The most campaigns that a panel seats.
pub const MOST_ABREAST: usize = WIDTH / LANES;

/// A bit for each of those.
pub type Campaigns = u32;

#[inline(always)]
pub fn places(campaigns: Campaigns) -> impl Iterator<Item = usize> {
    ones(campaigns.into()).map(|place| place as usize)
}

/// The campaigns sit one after another, each from the start of a block.
#[derive(Clone, Copy)]
pub struct Seating<'s> {
    /// The entities of one campaign. There is at least one, and the first is at the start of a block.
    pub homes: &'s [Home],
    pub campaigns: usize,
    /// The blocks of one campaign.
    pub span: usize,
    /// Divides a member by the lanes of those, with a shift of 16 bits.
    reciprocal: usize,
}

impl<'s> Seating<'s> {
    pub fn new(homes: &'s [Home], campaigns: usize) -> Self {
        let span = homes.len().div_ceil(LANES);
        Self { homes, campaigns, span, reciprocal: (1usize << 16).div_ceil(span * LANES) }
    }

    #[inline(always)]
    pub fn blocks(&self) -> usize {
        self.campaigns * self.span
    }

    /// The member that is a campaign's first entity.
    #[inline(always)]
    pub fn first_of(&self, campaign: usize) -> usize {
        campaign * self.span * LANES
    }

    /// An entity's place among `homes`. A stranger's is past the last.
    #[inline(always)]
    pub fn place_of(&self, entity: Symbol) -> usize {
        entity.0.wrapping_sub(self.homes[0].entity.0) as usize
    }

    /// A member's campaign, and its entity there.
    #[inline(always)]
    pub fn who_is(&self, member: u8) -> (usize, Home) {
        let campaign = (usize::from(member) * self.reciprocal) >> 16;
        (campaign, self.homes[usize::from(member) - self.first_of(campaign)])
    }

    /// Every member, with its campaign and its entity there.
    pub fn members(self) -> impl Iterator<Item = (u8, usize, Home)> {
        (0..self.campaigns).flat_map(move |campaign| {
            (self.first_of(campaign)..).zip(self.homes).map(move |(member, &home)| (member as u8, campaign, home))
        })
    }

    /// A campaign's members, with some lanes that are nobody's.
    #[inline(always)]
    pub fn party(&self, campaign: usize) -> Mask {
        if self.campaigns == 1 { Mask::ALL } else { Mask::of_blocks(campaign * self.span..(campaign + 1) * self.span) }
    }

    /// Each campaign that has any of some members, with those.
    #[inline(always)]
    pub fn parties<S: Simd>(self, simd: S, mut rest: Bits<S>) -> impl Iterator<Item = (usize, Bits<S>)> {
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let campaign =
                    if self.campaigns == 1 { any(rest).then_some(0)? } else { self.who_is(members(rest).next()?).0 };
                let party = rest & self.party(campaign).bits(simd);
                rest ^= party;
                Some((campaign, party))
            },
        )
    }
}
