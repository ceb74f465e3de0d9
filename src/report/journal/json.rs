//! The whole journal as JSON. Decisions and steps are written one at a time, never all held in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::ops::ControlFlow;

use imbl::{OrdMap, OrdSet};
use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use crate::journal::world::{DecisionId, Name, Remarks, State, Transition, Value, Zone, ZoneId};
use crate::journal::{Journal, Labels, Step, StepType};

/// Writes one JSON value and a line break. With `steps` it holds the state of every step, and can be very large.
pub fn write_json(journal: &Journal, steps: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut out = io::BufWriter::new(out);
    crate::report::json::write_compact(&Whole { journal, labels: Labels::new(journal), steps }, &mut out)?;
    out.write_all(b"\n").and_then(|()| out.flush())
}

/// A member that is absent or empty is left out.
fn is_blank<T: Default + PartialEq>(member: &T) -> bool {
    *member == T::default()
}

#[derive(Serialize, PartialEq)]
struct RemarksJson<'a> {
    #[serde(skip_serializing_if = "is_blank")]
    tags: BTreeMap<&'a str, serde_json::Value>,
    #[serde(skip_serializing_if = "is_blank")]
    annotations: Vec<&'a str>,
}

#[derive(Serialize)]
struct DecisionJson<'a> {
    #[serde(skip_serializing_if = "is_blank")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "is_blank")]
    zones: BTreeSet<&'a str>,
    status: &'static str,
    #[serde(flatten)]
    remarks: RemarksJson<'a>,
    #[serde(skip_serializing_if = "is_blank")]
    transitions: BTreeMap<&'a str, TransitionJson<'a>>,
}

#[derive(Serialize, PartialEq)]
struct TransitionJson<'a> {
    to: Option<&'a str>,
    #[serde(skip_serializing_if = "is_blank")]
    reciprocal: Option<&'a str>,
    #[serde(skip_serializing_if = "is_blank")]
    requirement: String,
    #[serde(skip_serializing_if = "is_blank")]
    consequence: Vec<String>,
    #[serde(flatten)]
    remarks: RemarksJson<'a>,
}

#[derive(Serialize)]
struct ZoneJson<'a> {
    level: i64,
    #[serde(skip_serializing_if = "is_blank")]
    parents: BTreeSet<&'a str>,
    #[serde(flatten)]
    remarks: RemarksJson<'a>,
}

#[derive(Serialize)]
struct StepJson<'a> {
    #[serde(skip_serializing_if = "is_blank")]
    position: Option<&'a str>,
    #[serde(rename = "type", skip_serializing_if = "is_blank")]
    step_type: Option<&'static str>,
    #[serde(skip_serializing_if = "is_blank")]
    capabilities: BTreeSet<&'a str>,
    #[serde(skip_serializing_if = "is_blank")]
    tokens: BTreeMap<&'a str, i64>,
    #[serde(skip_serializing_if = "is_blank")]
    skills: BTreeMap<&'a str, i64>,
    #[serde(skip_serializing_if = "is_blank")]
    mechanisms: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "is_blank")]
    deactivated: BTreeSet<String>,
    #[serde(flatten)]
    remarks: RemarksJson<'a>,
}

/// An object whose members are made as they are written.
struct LazyObject<F>(F);

impl<F: Fn() -> I, I: Iterator<Item = (K, V)>, K: Serialize, V: Serialize> Serialize for LazyObject<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0())
    }
}

fn add_members<M: SerializeMap, I: Iterator<Item = (impl Serialize, impl Serialize)>>(
    object: &mut M,
    key: &str,
    members: impl Fn() -> I,
) -> Result<(), M::Error> {
    members().next().map_or(Ok(()), |_| object.serialize_entry(key, &LazyObject(&members)))
}

struct Whole<'a> {
    journal: &'a Journal,
    labels: Labels<'a>,
    steps: bool,
}

impl Serialize for Whole<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { journal, labels, .. } = self;
        let (graph, state, names) = (&journal.world.graph, &journal.world.state, &journal.names);
        let mut object = serializer.serialize_map(None)?;
        add_members(&mut object, "decisions", || labels.decisions().map(|(id, label)| (label, self.decision(id))))?;
        add_members(&mut object, "zones", || graph.zones.iter().map(|(_, zone)| (&names[zone.name], self.zone(zone))))?;
        add_members(&mut object, "mechanisms", || {
            graph.mechanisms.iter().filter_map(|(id, _)| Some((labels.mechanism(id)?, &names[state.mechanism(id)])))
        })?;
        add_members(&mut object, "equivalences", || {
            graph.equivalences.iter().map(|(&goal, ways)| {
                (labels.fact(goal), ways.iter().map(|way| labels.requirement(way)).collect::<BTreeSet<_>>())
            })
        })?;
        object.serialize_entry("step_count", &journal.step_count())?;
        object.serialize_entry("current", &journal.steps().last().map(|step| self.step(step, state)))?;
        if self.steps {
            object.serialize_entry("steps", &EveryStep(self))?;
        }
        object.end()
    }
}

struct EveryStep<'a>(&'a Whole<'a>);

impl Serialize for EveryStep<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut list, mut outcome, journal) = (serializer.serialize_seq(None)?, Ok(()), self.0.journal);
        journal.replay(|number, world| {
            outcome = list.serialize_element(&self.0.step(&journal.steps()[number], &world.state));
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        outcome.and_then(|()| list.end())
    }
}

impl Whole<'_> {
    fn text(&self, name: Name) -> &str {
        &self.journal.names[name]
    }

    fn zone_names(&self, zones: &OrdSet<ZoneId>) -> BTreeSet<&str> {
        zones.iter().map(|&zone| self.text(self.journal.world.graph[zone].name)).collect()
    }

    fn remarks(&self, remarks: &Remarks) -> RemarksJson<'_> {
        let json = |value| match value {
            Value::None => serde_json::Value::Null,
            Value::Bool(truth) => truth.into(),
            Value::Integer(number) => number.into(),
            Value::Decimal(bits) => f64::from_bits(bits).into(),
            Value::Text(text) => self.text(text).into(),
        };
        RemarksJson {
            tags: remarks.tags().map(|(name, value)| (self.text(name), json(value))).collect(),
            annotations: remarks.annotations().map(|text| self.text(text)).collect(),
        }
    }

    fn decision(&self, id: DecisionId) -> DecisionJson<'_> {
        let graph = &self.journal.world.graph;
        let decision = &graph[id];
        DecisionJson {
            name: decision.name.map(|name| self.text(name)),
            zones: self.zone_names(&decision.zones),
            status: self.journal.world.state.status(id).word(),
            remarks: self.remarks(&decision.remarks),
            transitions: decision
                .exits
                .iter()
                .map(|(&name, &it)| (self.text(name), self.transition(&graph[it])))
                .collect(),
        }
    }

    fn transition(&self, transition: &Transition) -> TransitionJson<'_> {
        TransitionJson {
            to: self.labels.decision(transition.destination),
            reciprocal: transition.reciprocal.map(|id| self.text(self.journal.world.graph[id].name)),
            requirement: self.labels.all_of(&transition.requirements().collect::<Vec<_>>()),
            consequence: transition.consequence().map(|item| self.labels.item(item)).collect(),
            remarks: self.remarks(&transition.remarks),
        }
    }

    fn zone(&self, zone: &Zone) -> ZoneJson<'_> {
        ZoneJson { level: zone.level, parents: self.zone_names(&zone.parents), remarks: self.remarks(&zone.remarks) }
    }

    fn step(&self, step: &Step, state: &State) -> StepJson<'_> {
        let (labels, transitions) = (&self.labels, &self.journal.world.graph.transitions);
        let counts =
            |counts: &OrdMap<Name, i64>| counts.iter().map(|(&name, &count)| (self.text(name), count)).collect();
        let mechanisms =
            state.mechanisms.iter().filter_map(|(&id, &now)| Some((labels.mechanism(id)?, self.text(now))));
        StepJson {
            position: step.position.and_then(|at| labels.decision(at)),
            step_type: (step.step_type != StepType::Active).then(|| step.step_type.word()),
            capabilities: state.capabilities.iter().map(|&name| self.text(name)).collect(),
            tokens: counts(&state.tokens),
            skills: counts(&state.skills),
            mechanisms: mechanisms.collect(),
            deactivated: state.deactivated.iter().filter_map(|&id| labels.transition(transitions.get(id)?)).collect(),
            remarks: self.remarks(&step.remarks),
        }
    }
}
