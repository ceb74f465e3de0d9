//! Maps the lanes of a chunk to entities. A small world would leave most lanes unused, so several campaigns of it share
//! a chunk and run in lockstep.

use fearless_simd::Simd;

use crate::engine::program::EntityAddr;
use crate::engine::util::{Bits, CHUNK, LANES, Mask, any, lanes_in, ones};
use crate::model::Symbol;

/// The most campaigns that share a chunk.
pub const MAX_LOCKSTEP: usize = CHUNK / LANES;

/// A bit for each of those.
pub type CampaignSet = u32;

#[inline(always)]
pub fn each_campaign(campaigns: CampaignSet) -> impl Iterator<Item = usize> {
    ones(campaigns.into()).map(|index| index as usize)
}

/// The campaigns lie one after another, each from the start of a block.
#[derive(Clone, Copy)]
pub struct LaneMap<'s> {
    /// The entities of one campaign. There is at least one, and the first is at the start of a block.
    pub addrs: &'s [EntityAddr],
    pub campaigns: usize,
    /// The blocks of one campaign.
    pub blocks_each: usize,
    /// Multiplying by this and shifting by 16 bits divides by the lanes of one campaign.
    reciprocal: usize,
}

impl<'s> LaneMap<'s> {
    pub fn new(addrs: &'s [EntityAddr], campaigns: usize) -> Self {
        let blocks_each = addrs.len().div_ceil(LANES);
        Self { addrs, campaigns, blocks_each, reciprocal: (1usize << 16).div_ceil(blocks_each * LANES) }
    }

    #[inline(always)]
    pub fn blocks(&self) -> usize {
        self.campaigns * self.blocks_each
    }

    /// The lane that is a campaign's first entity.
    #[inline(always)]
    pub fn first_lane(&self, campaign: usize) -> usize {
        campaign * self.blocks_each * LANES
    }

    /// An entity's index in `addrs`. It is past the last for an entity of another chunk.
    #[inline(always)]
    pub fn index_of(&self, entity: Symbol) -> usize {
        entity.0.wrapping_sub(self.addrs[0].entity.0) as usize
    }

    /// A lane's campaign, and its entity there.
    #[inline(always)]
    pub fn locate(&self, lane: u8) -> (usize, EntityAddr) {
        let campaign = (usize::from(lane) * self.reciprocal) >> 16;
        (campaign, self.addrs[usize::from(lane) - self.first_lane(campaign)])
    }

    /// Every lane, with its campaign and its entity there.
    pub fn lanes(self) -> impl Iterator<Item = (u8, usize, EntityAddr)> {
        (0..self.campaigns).flat_map(move |campaign| {
            (self.first_lane(campaign)..).zip(self.addrs).map(move |(lane, &addr)| (lane as u8, campaign, addr))
        })
    }

    /// A campaign's lanes, including its padding.
    #[inline(always)]
    pub fn campaign_mask(&self, campaign: usize) -> Mask {
        if self.campaigns == 1 {
            Mask::ALL
        } else {
            Mask::of_blocks(campaign * self.blocks_each..(campaign + 1) * self.blocks_each)
        }
    }

    /// Splits a mask by campaign, leaving out the campaigns that have none of it.
    #[inline(always)]
    pub fn by_campaign<S: Simd>(self, simd: S, mut rest: Bits<S>) -> impl Iterator<Item = (usize, Bits<S>)> {
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let campaign =
                    if self.campaigns == 1 { any(rest).then_some(0)? } else { self.locate(lanes_in(rest).next()?).0 };
                let campaign_mask = rest & self.campaign_mask(campaign).bits(simd);
                rest ^= campaign_mask;
                Some((campaign, campaign_mask))
            },
        )
    }
}
