//! `DEBUG` entries: a line on some part of the world, for the journal's author.

use super::{Call, JournalReader, MAX_MESSAGES};
use crate::journal::Printout;
use crate::journal::labels::{Labels, plain_label};
use crate::journal::syntax::{OrRefusal, keyword};
use crate::journal::world::{DecisionId, Fact, Name, State, TransitionId, World};
use crate::source::count_of;

/// A printout is one line.
const MAX_LISTED: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum DebugTopic {
    Here,
    Transition,
    Destinations,
    Steps,
    Decisions,
    Active,
    Primary,
    Saved,
    Inventory,
    Mechanisms,
    Equivalences,
}

const TOPICS: [(&str, DebugTopic); 11] = [
    ("here", DebugTopic::Here),
    ("transition", DebugTopic::Transition),
    ("destinations", DebugTopic::Destinations),
    ("steps", DebugTopic::Steps),
    ("decisions", DebugTopic::Decisions),
    ("active", DebugTopic::Active),
    ("primary", DebugTopic::Primary),
    ("saved", DebugTopic::Saved),
    ("inventory", DebugTopic::Inventory),
    ("mechanisms", DebugTopic::Mechanisms),
    ("equivalences", DebugTopic::Equivalences),
];

fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().take(MAX_LISTED + 1).collect();
    if let Some(last) = items.get_mut(MAX_LISTED) {
        *last = "and more".to_owned();
    }
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}

impl JournalReader<'_> {
    /// `? TOPIC [ARG]`
    pub fn debug(&mut self, call: &Call) -> OrRefusal<()> {
        let ([word], [argument]) = call.take()?;
        let topic = word.parse(|text| keyword(text, "something that `?` can show", &TOPICS))?;
        let (decision, slot) = match (topic, argument) {
            (DebugTopic::Destinations, Some(word)) => (Some(self.existing_in(word)?), None),
            (DebugTopic::Saved, Some(word)) => (None, Some(self.names.find(&word.text))),
            _ => call.exactly::<1>().map(|_| (self.try_here(), None))?,
        };
        if self.printouts.len() < MAX_MESSAGES && self.watch.is_none() {
            let text = format!("{}: {}", word.text, self.show(topic, decision, slot));
            self.printouts.push(Printout { span: self.entry, text });
        }
        Ok(())
    }

    fn show(&self, topic: DebugTopic, decision: Option<DecisionId>, slot: Option<Name>) -> String {
        let World { graph, state } = &self.world;
        let label = |id| plain_label(graph, &self.names, id);
        let way = |id: TransitionId| format!("{} to {}", &self.names[graph[id].name], label(graph[id].destination));
        match topic {
            DebugTopic::Here => listed(decision.map(|id| format!("{} ({})", label(id), state.status(id).word()))),
            DebugTopic::Transition => {
                listed(self.try_current().map(|id| format!("{}, {}", label(graph[id].source), way(id))))
            }
            DebugTopic::Destinations => {
                listed(decision.into_iter().flat_map(|at| graph[at].exits.values().copied()).map(way))
            }
            DebugTopic::Steps => count_of(self.record.steps.len(), "step"),
            DebugTopic::Decisions => listed(graph.decisions.iter().map(|(id, _)| label(id))),
            DebugTopic::Active => listed(self.world.active_positions().map(label)),
            DebugTopic::Primary => listed(self.world.position().map(label)),
            DebugTopic::Saved => self.show_saved(slot),
            DebugTopic::Inventory => self.show_inventory(state),
            DebugTopic::Mechanisms => {
                let labels = Labels::of(graph, &self.names);
                listed(graph.mechanisms.iter().map(|(id, _)| labels.fact(Fact::Mechanism(id, state.mechanism(id)))))
            }
            DebugTopic::Equivalences => {
                let labels = Labels::of(graph, &self.names);
                let pairs = graph.equivalences.iter().flat_map(|(&goal, ways)| ways.iter().map(move |way| (way, goal)));
                listed(pairs.map(|(way, goal)| format!("{} fulfills {}", labels.requirement(way), labels.fact(goal))))
            }
        }
    }

    fn show_saved(&self, slot: Option<Name>) -> String {
        let Some(slot) = slot else {
            let mut slots: Vec<Name> = self.world.graph.meter.counting(self.slots.keys().copied()).collect();
            slots.sort_unstable();
            return listed(slots.into_iter().map(|slot| self.names[slot].to_owned()));
        };
        listed(self.slots.get(&slot).map(|saved| {
            let position = listed(saved.position().map(|at| plain_label(&saved.graph, &self.names, at)));
            format!("position {position}; inventory {}", self.show_inventory(&saved.state))
        }))
    }

    fn show_inventory(&self, state: &State) -> String {
        let capabilities = state.capabilities.iter().map(|&name| self.names[name].to_owned());
        let tokens = state.tokens.iter().map(|(&name, count)| format!("{}*{count}", &self.names[name]));
        let skills = state.skills.iter().map(|(&name, level)| format!("{}^{level}", &self.names[name]));
        listed(capabilities.chain(tokens).chain(skills))
    }
}
