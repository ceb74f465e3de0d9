//! What was seen to come again and again: loops and spam.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use petgraph::graphmap::DiGraphMap;

use super::{Fault, Finding};
use crate::model::{REPEAT_MARK, Role, Urgency};
use crate::source::number;
use crate::study::catalog::{Catalog, EventInfo, Timing};
use crate::study::spread::REPEAT_MONTHS;
use crate::study::tally::{EntityTally, EventTally, Tally};

/// Spam is this many firings for one nation in a campaign, with at least half of them repeats.
const SPAM_FIRINGS: f64 = 8.0;
/// In a game's mod, an event with so long a mean time is written to come now and then.
const MONTHS_OF_FLAVOUR: f64 = 6.0;

pub fn find(catalog: &Catalog, tally: &Tally) -> Vec<Finding> {
    let (mut findings, looping) = loops(catalog, tally);
    let is_spam = |index: usize| spammed(&catalog.events[index], &tally.events[index], tally).is_some();
    let mut causes: HashMap<usize, usize> = HashMap::default();
    let mut sent = Vec::new();
    for index in (0..catalog.events.len()).filter(|&index| !looping[index] && is_spam(index)) {
        let event = &catalog.events[index];
        match event.timing {
            // The AI takes a decision as often as it is open, which is how mods tidy up.
            Timing::Decision => {}
            Timing::FiredOnly => sent.push(index),
            Timing::Mtth(_) if event.is_for_the_ai && event.options.len() < 2 => {}
            // In the game, something else would long since have ended it.
            Timing::Mtth(_) if event.waits_on_the_game && is_flavour(event) => {}
            Timing::Mtth(_) => {
                causes.insert(index, findings.len());
                findings.extend(spam(event, &tally.events[index], catalog, tally));
            }
        }
    }
    // What is sent comes as often as its sender, so that is the one to mend.
    for index in sent {
        let (event, sums) = (&catalog.events[index], &tally.events[index]);
        match sums.senders.iter().find_map(|&sender| causes.get(&(sender as usize))) {
            Some(&cause) => findings[cause].events.push(event.id.clone()),
            None if event.options.len() > 1 => findings.extend(spam(event, sums, catalog, tally)),
            None => {}
        }
    }
    let proved = catalog.problems.iter().filter(|it| ["endless-loop", "option-repeats"].contains(&it.code.as_str()));
    let excused = catalog.events.iter().filter(|event| event.is_meant_to_repeat).map(|event| &event.id);
    let settled: HashSet<&String> = proved.flat_map(|problem| &problem.events).chain(excused).collect();
    findings.retain(|finding| !finding.cycle.iter().chain([&finding.event]).any(|id| settled.contains(id)));
    findings
}

/// `cure`, or else the comment that says that there is nothing to cure.
fn or_mark_it(cure: &str, catalog: &Catalog) -> String {
    format!("{cure} If it is meant, write the comment `{} {REPEAT_MARK}` inside it.", catalog.terms.comment)
}

fn is_flavour(event: &EventInfo) -> bool {
    event.grade.is_some() && event.months >= Some(MONTHS_OF_FLAVOUR)
}

fn urgency(event: &EventInfo) -> Urgency {
    match event {
        _ if is_flavour(event) => Urgency::Minor,
        // A repeat that a stand-in keeps going may well end in the game.
        _ if event.waits_on_the_game => Urgency::Unproved,
        _ => Urgency::Likely,
    }
}

/// The counted entities that get an event, with how often in a campaign in which they do.
fn rates<'t>(sums: &'t EventTally, tally: &Tally) -> impl Iterator<Item = (u32, EntityTally, f64)> + use<'t> {
    let nation = tally.nation;
    let counted = sums.entities.iter().filter(move |(entity, _)| nation.is_none_or(|nation| nation == *entity));
    counted.map(|&(entity, it)| (entity, it, it.firings as f64 / it.campaigns as f64))
}

/// Events that were seen to fire one another in a circle with no limit to end it; and by event, whether it is in one.
fn loops(catalog: &Catalog, tally: &Tally) -> (Vec<Finding>, Vec<bool>) {
    let endless = |event: u32| {
        let event = &catalog.events[event as usize];
        event.limit.is_none() && !event.is_blocked() && matches!(event.role, Role::Event | Role::Decision)
    };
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
        // A timer with nothing to decide is how a mod does something every so often.
        if circle.iter().all(|&event| catalog.events[event as usize].options.len() < 2) {
            continue;
        }
        let events = circle.iter().map(|&event| catalog.events[event as usize].id.clone()).collect();
        let cycle: Vec<String> = cycle.iter().map(|&event| catalog.events[event as usize].id.clone()).collect();
        let rate = sums.firings.sum as f64 / tally.campaigns as f64;
        let message = format!(
            "{} is in a loop, {}, and fires {} times a campaign.",
            first.named(),
            cycle.join(" -> "),
            number(rate)
        );
        let help = or_mark_it("Check which event each one fires, or give one of them a limit.", catalog);
        findings.push(Finding {
            cycle,
            events,
            rate: Some(rate),
            ..Finding::new(Fault::Loop, Urgency::Likely, first, message, help)
        });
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

/// The entity that an event with no limit plagues the most, and how often in a campaign in which that has it.
fn spammed(event: &EventInfo, sums: &EventTally, tally: &Tally) -> Option<(u32, f64)> {
    let spammed = rates(sums, tally).filter(|(_, it, rate)| *rate >= SPAM_FIRINGS && 2 * it.repeats >= it.firings);
    spammed.map(|(entity, _, rate)| (entity, rate)).max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| {
        event.role != Role::Internal && event.limit.is_none() && !event.is_blocked() && !event.may_end_in_the_game
    })
}

fn spam(event: &EventInfo, sums: &EventTally, catalog: &Catalog, tally: &Tally) -> Option<Finding> {
    let (entity, times) = spammed(event, sums, tally)?;
    let (whom, rate) = (&catalog.entities[entity as usize], sums.firings.sum as f64 / tally.campaigns as f64);
    let how_often = match rate.round() == times.round() {
        true => format!("about {times:.0} times a campaign for {whom}"),
        false => format!(
            "{} times in an average campaign, and about {times:.0} times for {whom} if it comes there at all",
            number(rate)
        ),
    };
    let message = format!(
        "{} fires {how_often}, mostly within {REPEAT_MONTHS} months of the time before. It has no limit.",
        event.named()
    );
    let finding =
        Finding::new(Fault::Spam, urgency(event), event, message, or_mark_it(&catalog.terms.cure_for_spam, catalog));
    Some(Finding { rate: Some(rate), assumed: event.rests_on.clone(), ..finding })
}
