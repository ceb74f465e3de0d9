//! The faults that show in a mod's odds: what never fires, loops, spams, or is never chosen.

use std::collections::VecDeque;

use foldhash::HashMap;
use petgraph::graphmap::DiGraphMap;
use serde::Serialize;

use super::catalog::{Catalog, EventInfo, OptionInfo, Timing};
use super::spread::REPEAT_MONTHS;
use super::tally::{EntityTally, EventTally, Tally};
use crate::sim::HAZARD_UNIT;
use crate::source::{Position, count_of, grouped, list_of, number};

/// Spam is this many firings for one nation in a campaign, with at least half of them repeats.
const SPAM_FIRINGS: f64 = 8.0;
/// An option that could be drawn is called never chosen only after this many firings.
const ENOUGH_FIRINGS: u128 = 100;
const MAX_NAMED: usize = 4;

/// In the order in which they are worth an author's time: causes come before their consequences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    Loop,
    Spam,
    NeverEligible,
    AlwaysLapses,
    TooSlow,
    NothingFiresIt,
    NeverSent,
    OptionNeverChosen,
}

impl Fault {
    pub fn name(self) -> &'static str {
        match self {
            Self::Loop => "loop",
            Self::Spam => "spam",
            Self::NeverEligible => "never eligible",
            Self::AlwaysLapses => "always lapses",
            Self::TooSlow => "too slow",
            Self::NothingFiresIt => "nothing fires it",
            Self::NeverSent => "never sent",
            Self::OptionNeverChosen => "option never chosen",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: Fault,
    pub event: String,
    #[serde(flatten)]
    pub position: Position,
    pub message: String,
    pub help: String,
    /// For a loop: its events, ending with the first again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cycle: Vec<String>,
    /// Firings in a campaign: those seen in a loop or spam, those expected of an event that is too slow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<f64>,
    /// The assumed values that it rests on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumed: Vec<String>,
    /// An event that it waits for, and that never fired either.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<String>,
}

impl Finding {
    fn new(kind: Fault, event: &EventInfo, message: String, help: impl Into<String>) -> Self {
        let (position, help) = (event.position.clone(), help.into());
        Self {
            kind,
            event: event.id.clone(),
            position,
            message,
            help,
            cycle: Vec::new(),
            rate: None,
            assumed: Vec::new(),
            waits_for: None,
        }
    }
}

pub fn find(catalog: &Catalog, tally: &Tally) -> Vec<Finding> {
    let (mut findings, looping) = loops(catalog, tally);
    for (index, (event, sums)) in
        catalog.events.iter().zip(&tally.events).enumerate().filter(|(_, it)| !it.0.is_blocked())
    {
        // An event that only other nations get is no fault of the one being counted.
        if sums.entities.is_empty() {
            findings.push(silence(index, catalog, tally));
        }
        findings.extend(spam(event, sums, catalog, tally).filter(|_| !looping[index]));
        findings.extend(unchosen(event, sums));
    }
    findings.sort_by(|a, b| {
        (a.kind, a.waits_for.is_some())
            .cmp(&(b.kind, b.waits_for.is_some()))
            .then(b.rate.unwrap_or(0.0).total_cmp(&a.rate.unwrap_or(0.0)))
    });
    findings
}

/// The counted entities that get an event, with how often in a campaign in which they do.
fn rates<'t>(sums: &'t EventTally, tally: &Tally) -> impl Iterator<Item = (u32, EntityTally, f64)> + use<'t> {
    let nation = tally.nation;
    let counted = sums.entities.iter().filter(move |(entity, _)| nation.is_none_or(|nation| nation == *entity));
    counted.map(|&(entity, it)| (entity, it, it.firings as f64 / it.campaigns as f64))
}

/// Events that were seen to fire one another in a circle with no limit to end it; and by event, whether it is in one.
fn loops(catalog: &Catalog, tally: &Tally) -> (Vec<Finding>, Vec<bool>) {
    let endless =
        |event: u32| catalog.events[event as usize].limit.is_none() && !catalog.events[event as usize].is_blocked();
    let edges =
        (0..).zip(&tally.events).flat_map(|(event, sums)| sums.senders.iter().map(move |&sender| (sender, event)));
    let graph: DiGraphMap<u32, ()> = edges.filter(|&(sender, event)| endless(sender) && endless(event)).collect();
    let (mut findings, mut looping) = (Vec::new(), vec![false; catalog.events.len()]);
    for mut circle in petgraph::algo::kosaraju_scc(&graph) {
        circle.sort_unstable();
        let (first, sums) = (&catalog.events[circle[0] as usize], &tally.events[circle[0] as usize]);
        let Some(cycle) = shortest_cycle(&graph, &circle).filter(|_| rates(sums, tally).any(|it| it.2 >= 2.0)) else {
            continue;
        };
        circle.iter().for_each(|&event| looping[event as usize] = true);
        let cycle: Vec<String> = cycle.iter().map(|&event| catalog.events[event as usize].id.clone()).collect();
        let rate = sums.firings.sum as f64 / tally.campaigns as f64;
        let message = format!(
            "`{}` is in a loop, {}, and fires {} times a campaign.",
            first.id,
            cycle.join(" -> "),
            number(rate)
        );
        let help = "Unless it is meant to come round, check which event each one fires, or give one of them a limit.";
        findings.push(Finding { cycle, rate: Some(rate), ..Finding::new(Fault::Loop, first, message, help) });
    }
    findings.sort_by(|a, b| a.event.cmp(&b.event));
    (findings, looping)
}

/// From the first of some events, which are sorted, round to itself.
fn shortest_cycle(graph: &DiGraphMap<u32, ()>, events: &[u32]) -> Option<Vec<u32>> {
    let (start, mut came_from) = (events[0], HashMap::default());
    let mut queue = VecDeque::from([start]);
    while !came_from.contains_key(&start) {
        let event = queue.pop_front()?;
        for next in graph.neighbors(event).filter(|next| events.binary_search(next).is_ok()) {
            came_from.entry(next).or_insert_with(|| {
                queue.push_back(next);
                event
            });
        }
    }
    let mut cycle = vec![start, came_from[&start]];
    while let Some(&last) = cycle.last().filter(|&&last| last != start) {
        cycle.push(came_from[&last]);
    }
    cycle.reverse();
    Some(cycle)
}

fn spam(event: &EventInfo, sums: &EventTally, catalog: &Catalog, tally: &Tally) -> Option<Finding> {
    let spammed = rates(sums, tally).filter(|(_, it, rate)| *rate >= SPAM_FIRINGS && 2 * it.repeats >= it.firings);
    let (entity, _, rate) = spammed.max_by(|a, b| a.2.total_cmp(&b.2)).filter(|_| event.limit.is_none())?;
    let whom = &catalog.entities[entity as usize];
    let message = format!(
        "`{}` fires about {rate:.0} times a campaign for {whom}, and has no repetition limit. Spam is {SPAM_FIRINGS} times or \
         more for one {}, mostly within {REPEAT_MONTHS} months of the time before.",
        event.id,
        event.noun.as_deref().unwrap_or("nation"),
    );
    let help = &*catalog.terms.cure_for_spam;
    Some(Finding {
        rate: Some(rate),
        assumed: event.rests_on.clone(),
        ..Finding::new(Fault::Spam, event, message, help)
    })
}

/// Why an event never fired.
fn silence(index: usize, catalog: &Catalog, tally: &Tally) -> Finding {
    let (event, sums, terms) = (&catalog.events[index], &tally.events[index], &catalog.terms);
    let found = |kind: Fault, reason: &str, help: &str| {
        Finding::new(kind, event, format!("`{}` never fired: {reason}.", event.id), help)
    };
    let ask = |question: &str| format!("`portent why` with the scenario and `{}` shows {question}.", event.id);
    let on_its_eligibility = |finding: Finding| Finding { assumed: event.rests_on.clone(), ..finding };
    let rate = sums.spent as f64 * HAZARD_UNIT / tally.campaigns as f64;
    match event.timing {
        _ if event.limit == Some(0) => {
            found(Fault::NeverEligible, "its repetition limit is 0", "Raise the limit, or remove it.")
        }
        _ if sums.lapses > 0 => {
            let reason =
                format!("it was due {}, but by then was never eligible", count_of(sums.lapses as usize, "time"));
            on_its_eligibility(found(Fault::AlwaysLapses, &reason, &ask("which clause failed")))
        }
        _ if sums.spent > 0 => {
            let reason = format!(
                "it is eligible, but too slow, and would come about once in {} campaigns",
                grouped(rounded(1.0 / rate))
            );
            Finding {
                rate: Some(rate),
                ..found(
                    Fault::TooSlow,
                    &reason,
                    &format!("Shorten its {}, or let it be eligible for longer.", terms.mtth),
                )
            }
        }
        Timing::Decision | Timing::Mtth(_) => {
            let reason = match event.timing {
                Timing::Decision => "it was never both eligible and wanted by the AI",
                Timing::Mtth(true) => "it was never eligible, or else its MTTH was infinite",
                _ => "it was never eligible",
            };
            let is_silent = |&other: &u32| tally.events[other as usize].entities.is_empty();
            let awaited = event.unlockers.first().filter(|_| event.unlockers.iter().all(is_silent));
            let waits_for = awaited.map(|&other| catalog.events[other as usize].id.clone());
            let reason = waits_for.iter().fold(reason.to_owned(), |reason, id| {
                format!("{reason}, and looks to `{id}`, which never fired either")
            });
            Finding {
                waits_for,
                ..on_its_eligibility(found(Fault::NeverEligible, &reason, &ask("the clause that blocks it")))
            }
        }
        Timing::FiredOnly if event.senders == (Vec::new(), false) => found(
            Fault::NothingFiresIt,
            &format!("{}, and {}", terms.has_no_clock, terms.is_unsent),
            &terms.cure_for_unsent,
        ),
        Timing::FiredOnly => {
            let (senders, by_others) = &event.senders;
            let names =
                senders.iter().take(MAX_NAMED).map(|&sender| format!("`{}`", catalog.events[sender as usize].id));
            let more = (senders.len() > MAX_NAMED).then(|| "others".to_owned());
            let names = list_of(names.chain(more).chain(by_others.then(|| terms.outsider.to_string())), "and");
            let reason =
                match !by_others && senders.iter().all(|&sender| tally.events[sender as usize].entities.is_empty()) {
                    true => format!("only {names} can fire it, and that never happened"),
                    false => format!("{names} can fire it, but never did in time"),
                };
            found(Fault::NeverSent, &reason, &ask("where the chain breaks"))
        }
    }
}

/// To two figures.
fn rounded(count: f64) -> u64 {
    let whole = count.round() as u64;
    let unit = 10u64.pow(whole.max(10).ilog10() - 1);
    whole.saturating_add(unit / 2) / unit * unit
}

fn unchosen(event: &EventInfo, sums: &EventTally) -> Vec<Finding> {
    let firings = sums.firings.sum;
    let options =
        (1..).zip(&event.options).zip(&sums.options).filter(|(_, picks)| picks.part.sum == 0 && !event.is_pinned);
    let findings = options.filter(|((_, option), _)| firings >= if option.is_weightless { 1 } else { ENOUGH_FIRINGS });
    let finding = |((position, option), _): ((u32, &OptionInfo), _)| {
        let firings = count_of(firings as usize, "firing");
        let message =
            format!("Option {position} of `{}`, \"{}\", was never chosen in {firings}.", event.id, option.text);
        let help = match option {
            _ if option.is_weightless => "Its weight is 0.".to_owned(),
            _ if option.has_when => {
                format!("`portent why` with the scenario and `{}` shows whether its `when` ever holds.", event.id)
            }
            _ => format!("`portent why` with the scenario and `{}` shows the weights that it gets.", event.id),
        };
        Finding::new(Fault::OptionNeverChosen, event, message, help)
    };
    findings.map(finding).collect()
}
