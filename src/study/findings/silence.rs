//! What never came, though only scripts control it and nothing proves that it cannot.

use std::collections::BTreeMap;

use super::{Fault, Finding};
use crate::model::Urgency;
use crate::sim::HAZARD_UNIT;
use crate::source::{count_of, grouped, list_of};
use crate::study::catalog::{Catalog, EventInfo, OptionInfo, Timing};
use crate::study::reach::{Reach, Reached, is_seen};
use crate::study::tally::{EventTally, Tally};

/// An event is too slow if it would come in fewer campaigns than this.
const LEAST_RATE: f64 = 0.001;
/// An option is called never chosen only after this many firings.
const ENOUGH_FIRINGS: u128 = 100;
const MAX_NAMED: usize = 4;

/// Without `reached`, every event that never came is taken by itself.
pub fn find(catalog: &Catalog, tally: &Tally, reached: Option<&[Reached]>) -> Vec<Finding> {
    let mut by_root: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, (event, sums)) in catalog.events.iter().zip(&tally.events).enumerate() {
        let root = match reached {
            Some(reached) => reached[index].root.map(|root| root as usize),
            None => (!is_seen(sums) && !event.is_blocked()).then_some(index),
        };
        root.into_iter().for_each(|root| by_root.entry(root).or_default().push(index));
    }
    let with_its_costs = |(root, costs): (usize, Vec<usize>)| {
        let is_rare = reached.map_or(tally.events[root].lapses == 0, |reached| reached[root].reach == Reach::Rare);
        let mut finding = match tally.events[root].spent {
            1.. if is_rare => too_slow(&catalog.events[root], &tally.events[root], catalog, tally)?,
            _ => unreached(root, catalog, tally),
        };
        finding.events.extend(costs.into_iter().filter(|&it| it != root).map(|it| catalog.events[it].id.clone()));
        Some(finding)
    };
    let is_blocked = |root: &usize| catalog.events[*root].is_blocked();
    let silent = by_root.into_iter().filter(|it| !is_blocked(&it.0)).filter_map(with_its_costs);
    silent.chain((0..catalog.events.len()).flat_map(|index| unchosen(index, catalog, tally))).collect()
}

fn never_fired(kind: Fault, event: &EventInfo, reason: &str, help: &str) -> Finding {
    let message = format!("{} never fired: {reason}.", event.named());
    // Another run may find the same event silent in another way.
    let cause = format!("never fired: {}", event.id);
    Finding { cause, assumed: event.rests_on.clone(), ..Finding::new(kind, Urgency::Unproved, event, message, help) }
}

fn too_slow(event: &EventInfo, sums: &EventTally, catalog: &Catalog, tally: &Tally) -> Option<Finding> {
    let rate = sums.spent as f64 * HAZARD_UNIT / tally.campaigns as f64;
    let reason = format!(
        "it is eligible, but too slow, and would come about once in {} campaigns",
        grouped(rounded(1.0 / rate))
    );
    let help = format!("Shorten its {}, or let it be eligible for longer.", catalog.terms.mtth);
    // Where stand-ins say how long it is eligible, the game may well give it longer.
    let campaign = f64::from(catalog.end().0 - catalog.start().0);
    let is_slow_anyhow = !event.has_factors && event.months.is_some_and(|months| campaign / months < LEAST_RATE);
    let is_the_scripts_doing = !event.waits_on_the_game || is_slow_anyhow;
    (rate < LEAST_RATE && is_the_scripts_doing)
        .then(|| Finding { rate: Some(rate), ..never_fired(Fault::TooSlow, event, &reason, &help) })
}

fn unreached(index: usize, catalog: &Catalog, tally: &Tally) -> Finding {
    let (event, sums, terms) = (&catalog.events[index], &tally.events[index], &catalog.terms);
    let found = |kind: Fault, reason: &str, question: &str| {
        never_fired(kind, event, reason, &format!("`{}` shows {question}.", catalog.command("why", &[&event.id])))
    };
    let never_eligible = |reason: &str| found(Fault::NeverEligible, reason, "the clause that blocks it");
    match event.timing {
        _ if sums.lapses > 0 => {
            let reason =
                format!("it was due {}, but by then was never allowed", count_of(sums.lapses as usize, "time"));
            found(Fault::AlwaysLapses, &reason, "what was in the way")
        }
        Timing::Decision => never_eligible("it was never both eligible and wanted by the AI"),
        Timing::Mtth(true) => never_eligible("it was never eligible, or else its MTTH was infinite"),
        Timing::Mtth(false) => never_eligible("it was never eligible"),
        Timing::FiredOnly if event.senders == (Vec::new(), false) => {
            let reason = format!("{}, and {}", terms.has_no_clock, terms.is_unsent);
            never_fired(Fault::NothingFiresIt, event, &reason, &terms.cure_for_unsent)
        }
        Timing::FiredOnly => {
            let (senders, by_others) = &event.senders;
            let names = senders.iter().take(MAX_NAMED).map(|&it| format!("`{}`", catalog.events[it as usize].id));
            let more = (senders.len() > MAX_NAMED).then(|| "others".to_owned());
            let usual = (*by_others && event.outsiders.is_empty()).then(|| terms.outsider.to_string());
            let names = list_of(names.chain(more).chain(usual).chain(event.outsiders.iter().cloned()), "and");
            found(Fault::NeverSent, &format!("{names} can fire it, but it never arrived"), "where the chain breaks")
        }
    }
}

/// To two figures.
fn rounded(count: f64) -> u64 {
    let whole = count.round() as u64;
    let unit = 10u64.pow(whole.max(10).ilog10() - 1);
    whole.saturating_add(unit / 2) / unit * unit
}

/// An option that weighs nothing is for players, and in a game's mod the weights go by the game's state.
fn unchosen(index: usize, catalog: &Catalog, tally: &Tally) -> Vec<Finding> {
    let (event, sums) = (&catalog.events[index], &tally.events[index]);
    let earlier = catalog.ways.as_ref().and_then(|ways| ways.events[index].before_the_save.as_ref());
    if event.is_pinned || event.grade.is_some() || sums.firings.sum < ENOUGH_FIRINGS {
        return Vec::new();
    }
    let options = (1..)
        .zip(&event.options)
        .zip(&sums.options)
        .filter(|((_, it), picks)| picks.part.sum == 0 && !it.is_weightless)
        .filter(|((position, _), _)| !earlier.is_some_and(|taken| taken.contains(&(position - 1))));
    let finding = |((position, option), _): ((u32, &OptionInfo), _)| {
        let firings = count_of(sums.firings.sum as usize, "firing");
        let message =
            format!("Option {position} of `{}`, \"{}\", was never chosen in {firings}.", event.id, option.text);
        let question = if option.has_when { "whether its `when` ever holds" } else { "the weights that it gets" };
        let help = format!("`{}` shows {question}.", catalog.command("why", &[&event.id]));
        let finding = Finding::new(Fault::OptionNeverChosen, Urgency::Unproved, event, message, help);
        Finding { cause: format!("{} {}", finding.cause, option.id.as_ref().unwrap_or(&option.text)), ..finding }
    };
    options.map(finding).collect()
}
