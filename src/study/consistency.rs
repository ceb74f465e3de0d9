//! Checks that a shard holds what campaigns could have given. Its checksum cannot, as anyone can make one anew.

use std::ops::Range;

use super::catalog::{Catalog, EventInfo, GoalInfo};
use super::outline::Outline;
use super::tally::{EventTally, Tally};
use crate::model::Measure;
use crate::model::limits::MAX_MONTHS;

/// No run is longer, so no sum over one overflows.
pub const MAX_CAMPAIGNS: u64 = 1 << 40;
/// Beyond any month whose year has five digits.
const MAX_MONTH: u32 = 12 * 100_000 + MAX_MONTHS;

/// An error names the part that is wrong. The tally is of these campaigns, and is one of so many shards.
pub fn check(catalog: &Catalog, tally: &Tally, campaigns: Range<u64>, shards: u32) -> Result<(), String> {
    let require = |holds: bool, part: &dyn Fn() -> String| if holds { Ok(()) } else { Err(part()) };
    let (start, end) = (catalog.start().0, catalog.end().0);
    let has_a_calendar = start.unsigned_abs() <= MAX_MONTH && start < end && end.abs_diff(start) <= MAX_MONTHS;
    require(has_a_calendar, &|| "its start and end".into())?;
    require(tally.campaigns == campaigns.end - campaigns.start, &|| "its share and its campaigns".into())?;
    require(tally.nation.is_none_or(|it| (it as usize) < catalog.entities.len()), &|| "its nations".into())?;
    let is_in_order = catalog.events.is_sorted_by(|a, b| a.id < b.id);
    require(is_in_order && tally.events.len() == catalog.events.len(), &|| "its lists of events".into())?;
    require(tally.goals.len() == catalog.goals.len(), &|| "its lists of goals".into())?;
    let has_stops =
        tally.stops.is_sorted_by(|a, b| a < b) && tally.stops.last().is_none_or(|&last| last == end.abs_diff(start));
    require(has_stops, &|| "its dates and those of its series".into())?;
    let options: Vec<usize> = catalog.events.iter().map(|event| event.options.len()).collect();
    require(catalog.ways.as_ref().is_none_or(|ways| ways.fit(&options)), &|| "its events and the ways to them".into())?;
    let is_drawable = |outline: &Outline| outline.fits(catalog.events.len());
    require(catalog.outline.as_ref().is_none_or(is_drawable), &|| "its events and their graph".into())?;
    for (event, sums) in catalog.events.iter().zip(&tally.events) {
        let holds = names_what_exists(event, sums, catalog) && adds_up(sums, tally, start..end, shards);
        require(holds, &|| format!("its figures for the event `{}`", event.id))?;
    }
    for (goal, sums) in catalog.goals.iter().zip(&tally.goals) {
        let holds = has_ranges(goal)
            && sums.series.len() == if sums.campaigns == 0 { 0 } else { tally.stops.len().saturating_sub(1) }
            && sums.is_consistent(goal, &campaigns, end.abs_diff(start));
        require(holds, &|| format!("its figures for the goal `{}`", goal.name))?;
    }
    Ok(())
}

fn names_what_exists(event: &EventInfo, sums: &EventTally, catalog: &Catalog) -> bool {
    let mut events = event.senders.0.iter().chain(&event.unlockers).chain(&sums.senders);
    events.all(|&other| (other as usize) < catalog.events.len())
        && sums.options.len() == event.options.len()
        && sums.entities.is_sorted_by(|a, b| a.0 < b.0)
        && sums.entities.last().is_none_or(|last| (last.0 as usize) < catalog.entities.len())
}

fn adds_up(sums: &EventTally, tally: &Tally, months: Range<i32>, shards: u32) -> bool {
    // With room to be added to the other shards', and doubled.
    let (most, firings) = (u64::MAX / 4 / u64::from(shards), &sums.firings);
    let by_entity = || sums.entities.iter().map(|entry| entry.1);
    let campaigns_seen = if tally.nation.is_none() { firings.non_zero } else { tally.campaigns };
    firings.is_consistent(tally.campaigns)
        && sums.first.is_consistent(firings.non_zero, months)
        && sums.options.iter().chain([&sums.overruled]).all(|share| share.is_consistent(firings))
        && sums.options.iter().map(|option| option.part.sum).sum::<u128>() <= firings.sum
        && sums.lapses <= most
        && sums.spent <= u128::MAX / u128::from(shards)
        && by_entity().all(|it| (1..=campaigns_seen).contains(&it.campaigns))
        && by_entity().all(|it| (it.campaigns..=most).contains(&it.firings) && it.repeats <= it.firings - it.campaigns)
        && (tally.nation.is_some() || by_entity().map(|it| u128::from(it.firings)).sum::<u128>() == firings.sum)
}

fn has_ranges(goal: &GoalInfo) -> bool {
    let is_wanted_soundly = goal.between().is_none_or(|[low, high]| match goal.measure {
        Measure::Always | Measure::Shares => false,
        Measure::Chance => 0.0 <= low && low <= high && high <= 1.0,
        Measure::Mean | Measure::Median => low <= high,
    });
    is_wanted_soundly && [goal.bounds.certain(), goal.bounds.likely()].iter().all(|[low, high]| low <= high)
}
