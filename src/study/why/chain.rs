//! What led to each firing of an event in one campaign.

use foldhash::HashMap;

use super::answer::{Chain, ChainLink};
use crate::model::{EventId, ModifierId, Symbol};
use crate::sim::Cause;
use crate::study::links::{Prerequisite, prerequisites};
use crate::study::{Chronicle, Effect, FiringEntry};

/// A loop would otherwise be told in full for each of its rounds.
const MAX_LINKS: usize = 8;

/// Something done to a nation: a modifier that it was given, or an event that it had.
type Occurrence<'m> = (&'m str, bool, &'m str);

pub fn chains(chronicle: &Chronicle, event: EventId, nation: Option<Symbol>) -> Vec<Chain> {
    let (model, firings): (_, Vec<FiringEntry>) = (chronicle.model, chronicle.firings().collect());
    let mut needed: HashMap<&str, Vec<Prerequisite>> = HashMap::default();
    let mut latest: HashMap<Occurrence, usize> = HashMap::default();
    // By firing: the one that sent it; or else the last that gave it something it needed, and the modifier if it was one.
    let mut causes: Vec<Option<(usize, Option<ModifierId>)>> = Vec::new();
    for (index, firing) in firings.iter().enumerate() {
        let find =
            || model.find_event(firing.event).map(|id| prerequisites(&model.event(id).eligibility)).unwrap_or_default();
        let met = needed.entry(firing.event).or_insert_with(find).iter().filter_map(|prerequisite| {
            let (modifier, name) = match *prerequisite {
                Prerequisite::Modifier(modifier) => (Some(modifier), model.world.modifier_name(modifier)),
                Prerequisite::Firing(event) => (None, model.event(event).id.as_str()),
            };
            Some((*latest.get(&(firing.nation, modifier.is_some(), name))?, modifier))
        });
        let enabler = met.max().filter(|_| firing.cause != Cause::Action && firing.sender.is_none());
        causes.push(firing.parent.map(|parent| (parent, None)).or(enabler));
        latest.insert((firing.nation, false, firing.event), index);
        for change in &firing.changes {
            if let (Some(nation), &Effect::Modifier { modifier, added, .. }) = (change.nation, &change.what) {
                _ = if added {
                    latest.insert((nation, true, modifier), index)
                } else {
                    latest.remove(&(nation, true, modifier))
                };
            }
        }
    }

    let link = |index: usize| {
        let firing = &firings[index];
        let how = match (firing.is_decision, firing.has_a_clock) {
            (true, _) if firing.cause != Cause::Rule => "decided".to_owned(),
            (_, true) if firing.cause != Cause::Rule => "by its MTTH".to_owned(),
            _ => format!("sent by {}", model.rule_noun()),
        };
        let because = match (firing.cause, causes[index]) {
            (Cause::Action, _) => "sent by an action of the scenario".to_owned(),
            _ if let Some((_, sender)) = firing.sender => format!("sent by {sender}"),
            (_, Some((cause, Some(modifier)))) => {
                let (marker, name) = model.world.marker_of(modifier);
                format!("{how}, once {} had {} {name}", firings[cause].event, marker.added())
            }
            (_, Some((cause, None))) => format!("{how}, once {} had happened", firings[cause].event),
            (_, None) => how,
        };
        ChainLink {
            date: firing.date,
            nation: firing.nation.into(),
            event: firing.event.into(),
            option: firing.option,
            because,
        }
    };
    let is_asked_about = |firing: &FiringEntry| {
        firing.event == model.event(event).id
            && nation.is_none_or(|it| model.world.text(it) == firing.owner.unwrap_or(firing.nation))
    };
    let chain = |last: usize| {
        let mut back = std::iter::successors(Some(last), |&index| causes[index].map(|cause| cause.0));
        let mut links: Vec<ChainLink> = back.by_ref().take(MAX_LINKS).map(link).collect();
        links.reverse();
        Chain { truncated: back.next().is_some(), links }
    };
    (0..firings.len()).filter(|&index| is_asked_about(&firings[index])).map(chain).collect()
}
