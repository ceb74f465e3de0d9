//! A distinct label for everything in the final graph, and requirements and consequences written with those labels.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Journal;
use super::world::{
    Action, Address, DecisionId, Effect, Fact, Found, Graph, Home, Id, Item, MechanismId, Name, Names, Place,
    Requirement, Skills, Transition, Value,
};

/// An unnamed decision's label repeats the one before it, so a longer trail starts afresh from a number.
const MAX_UNNAMED_TRAIL: usize = 32;

/// `[domain//][zone::]name`, or the way into an unnamed decision. Two decisions may share it.
pub(super) fn plain_label(graph: &Graph, names: &Names, id: DecisionId) -> String {
    let decision = &graph[id];
    let Some(name) = decision.name else {
        let ways_in = graph.meter.counting(&decision.entrances).map(|&way| &graph[way]);
        let labels = ways_in.filter(|way| graph[way.source].name.is_some());
        let labels = labels.map(|way| format!("{}%{}", plain_label(graph, names, way.source), &names[way.name]));
        return labels.min().unwrap_or_else(|| numbered_label(id));
    };
    let domain = Some(decision.domain).filter(|&domain| domain != Name::MAIN);
    let zone = graph.meter.counting(&decision.zones).map(|&zone| graph[zone].name).min_by_key(|&zone| &names[zone]);
    written(names, Address { domain, zone, name })
}

fn numbered_label(id: DecisionId) -> String {
    format!("#{}", id.index())
}

fn written(names: &Names, Address { domain, zone, name }: Address) -> String {
    let prefix = |part: Option<Name>, mark| part.map_or(["", ""], |part| [&names[part], mark]);
    [prefix(domain, "//"), prefix(zone, "::"), [&names[name], ""]].as_flattened().concat()
}

/// Tells equal labels apart by `#2`, `#3` and so on, in order.
fn number_repeats(labels: &mut [Option<String>]) {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    let present = labels.iter().enumerate().filter_map(|(index, label)| Some((index, label.as_deref()?)));
    let counted = present.map(|(index, label)| (index, *counts.entry(label).and_modify(|n| *n += 1).or_insert(1)));
    for (index, count) in counted.filter(|&(_, count)| count > 1).collect::<Vec<_>>() {
        labels[index].get_or_insert_default().push_str(&format!("#{count}"));
    }
}

/// How tightly the operator around a requirement binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Any,
    All,
    Not,
}

pub struct Labels<'a> {
    graph: &'a Graph,
    names: &'a Names,
    decisions: Vec<Option<String>>,
    mechanisms: Vec<Option<String>>,
    /// The end of each chain of merges, found once.
    survivors: HashMap<DecisionId, Option<DecisionId>>,
}

impl<'a> Labels<'a> {
    pub fn new(journal: &'a Journal) -> Self {
        Self::of(&journal.world.graph, &journal.names)
    }

    pub(super) fn of(graph: &'a Graph, names: &'a Names) -> Self {
        let (decisions, mechanisms, survivors) = Default::default();
        let mut labels = Self { graph, names, decisions, mechanisms, survivors };
        labels.label_named();
        labels.label_unnamed();
        labels.label_mechanisms();
        labels.follow_merges();
        labels
    }

    fn label_named(&mut self) {
        for (id, decision) in self.graph.meter.counting(self.graph.decisions.iter()) {
            self.decisions.resize(id.index(), None);
            self.decisions.push(decision.name.map(|_| plain_label(self.graph, self.names, id)));
        }
        number_repeats(&mut self.decisions);
    }

    /// Works outwards from the named decisions, so each label has as few `%` as it can.
    fn label_unnamed(&mut self) {
        let mut wave: Vec<DecisionId> = self.decisions().map(|(id, _)| id).collect();
        let mut trail = 0;
        while !wave.is_empty() {
            trail += 1;
            let mut found: BTreeMap<DecisionId, String> = BTreeMap::new();
            let ways = wave.iter().flat_map(|&id| self.graph[id].exits.values()).map(|&way| &self.graph[way]);
            for way in ways.filter(|way| self.decisions[way.destination.index()].is_none()) {
                let label = self.transition(way).filter(|_| trail % MAX_UNNAMED_TRAIL != 0);
                let label = label.unwrap_or_else(|| numbered_label(way.destination));
                if found.get(&way.destination).is_none_or(|least| label < *least) {
                    found.insert(way.destination, label);
                }
            }
            wave = found.keys().copied().collect();
            found.into_iter().for_each(|(id, label)| self.decisions[id.index()] = Some(label));
        }
    }

    fn label_mechanisms(&mut self) {
        for (id, mechanism) in self.graph.meter.counting(self.graph.mechanisms.iter()) {
            let home = match mechanism.home {
                Home::At(decision) => self.decision(decision),
                Home::Gone(label) => Some(&self.names[label]),
            };
            let label = home.map(|home| format!("{home}::{}", &self.names[mechanism.name]));
            self.mechanisms.resize(id.index(), None);
            self.mechanisms.push(label);
        }
        number_repeats(&mut self.mechanisms);
    }

    fn follow_merges(&mut self) {
        let merges = &self.graph.merged_decisions;
        for (first, _) in self.graph.meter.counting(merges.iter()) {
            let (mut chain, mut id) = (Vec::new(), first);
            while let Some(&next) = merges.get(id).filter(|_| !self.survivors.contains_key(&id)) {
                chain.push(std::mem::replace(&mut id, next));
            }
            let end = self.survivor(id);
            self.survivors.extend(chain.into_iter().map(|merged| (merged, end)));
        }
    }

    /// What a decision of any step has become in the final graph.
    pub fn survivor(&self, id: DecisionId) -> Option<DecisionId> {
        self.graph.decisions.get(id).map_or_else(|| *self.survivors.get(&id)?, |_| Some(id))
    }

    /// None for a deleted decision, and for an unnamed one with no way in.
    pub fn decision(&self, id: DecisionId) -> Option<&str> {
        self.decisions[self.survivor(id)?.index()].as_deref()
    }

    /// Those that have a label, in order of creation.
    pub fn decisions(&self) -> impl Iterator<Item = (DecisionId, &str)> {
        let labels = self.decisions.iter().enumerate();
        labels.filter_map(|(index, label)| Some((DecisionId::from_index(index), label.as_deref()?)))
    }

    pub fn transition(&self, transition: &Transition) -> Option<String> {
        Some(format!("{}%{}", self.decision(transition.source)?, &self.names[transition.name]))
    }

    pub fn mechanism(&self, id: MechanismId) -> Option<&str> {
        self.mechanisms.get(id.index())?.as_deref()
    }

    /// For readers rather than programs: a mechanism whose name is its own goes by that name alone.
    pub fn shorten_mechanisms(mut self) -> Self {
        for (id, mechanism) in self.graph.mechanisms.iter() {
            if self.graph.mechanisms_named(mechanism.name).nth(1).is_none() {
                self.mechanisms[id.index()] = Some(self.names[mechanism.name].to_owned());
            }
        }
        self
    }

    /// The one decision that a `goto` leads to in the final graph.
    pub fn destination(&self, place: Place) -> Option<DecisionId> {
        Found::among(self.graph.matching(place)).only()
    }

    /// Requirements that must all be met, as one.
    pub fn all_of(&self, parts: &[&Requirement]) -> String {
        match parts {
            [only] => self.requirement(only),
            _ => self.joined(parts.iter().copied(), Binding::All, Binding::Any),
        }
    }

    pub fn requirement(&self, requirement: &Requirement) -> String {
        self.bound(requirement, Binding::Any)
    }

    fn bound(&self, requirement: &Requirement, outer: Binding) -> String {
        match requirement {
            Requirement::Always => "O".to_owned(),
            Requirement::Never => "X".to_owned(),
            Requirement::Fact(fact) => self.fact(*fact),
            Requirement::Not(inner) => format!("!{}", self.bound(inner, Binding::Not)),
            Requirement::All(parts) => self.joined(parts.iter(), Binding::All, outer),
            Requirement::Any(parts) => self.joined(parts.iter(), Binding::Any, outer),
        }
    }

    fn joined<'r>(&self, parts: impl Iterator<Item = &'r Requirement>, own: Binding, outer: Binding) -> String {
        let parts: Vec<String> = parts.map(|part| self.bound(part, own)).collect();
        let text = parts.join(if own == Binding::All { "&" } else { "|" });
        if outer > own { format!("({text})") } else { text }
    }

    pub fn fact(&self, fact: Fact) -> String {
        let names = self.names;
        match fact {
            Fact::Capability(name) => names[name].to_owned(),
            Fact::Tokens(name, count) => format!("{}*{count}", &names[name]),
            Fact::Skill(name, level) => format!("{}^{level}", &names[name]),
            Fact::Mechanism(id, state) => {
                format!("{}:{}", self.mechanism(id).unwrap_or_else(|| &names[self.graph[id].name]), &names[state])
            }
            Fact::Tag(name, value) => format!("{}~{}", &names[name], self.value(value)),
        }
    }

    fn value(&self, value: Value) -> String {
        match value {
            Value::None => "None".to_owned(),
            Value::Bool(truth) => if truth { "True" } else { "False" }.to_owned(),
            Value::Integer(number) => number.to_string(),
            Value::Decimal(bits) => format!("{:?}", f64::from_bits(bits)),
            Value::Text(text) => self.names[text].to_owned(),
        }
    }

    pub fn item(&self, item: &Item) -> String {
        let group = |items: &[Item]| items.iter().map(|item| self.item(item)).collect::<Vec<_>>().join("; ");
        let (head, first, second) = match item {
            Item::Effect(effect) => return self.effect(effect),
            Item::Condition { test, then, otherwise } => (format!("??({})", self.requirement(test)), then, otherwise),
            Item::Challenge(it) => (format!("<{}>{}", it.level, self.skills(&it.skills)), &it.success, &it.failure),
        };
        format!("{head}{{{}}}{{{}}}", group(first), group(second))
    }

    fn skills(&self, skills: &Skills) -> String {
        let list = |parts: &[Skills]| parts.iter().map(|part| self.skills(part)).collect::<Vec<_>>().join(",");
        match skills {
            Skills::Skill(name) => self.names[*name].to_owned(),
            Skills::Level(level) => level.to_string(),
            Skills::Inverse(inner) => format!("~{}", self.skills(inner)),
            Skills::Combined("best", parts) if parts.len() == 1 => list(parts),
            Skills::Combined(word, parts) => format!("{word}({})", list(parts)),
            Skills::If(test, branches) => format!("if({},{})", self.requirement(test), list(&branches[..])),
        }
    }

    fn effect(&self, effect: &Effect) -> String {
        let spaced = |names: &[Name]| names.iter().flat_map(|&name| [" ", &self.names[name]]).collect::<String>();
        let mut text = match &effect.action {
            Action::Gain(fact) => format!("gain {}", self.fact(*fact)),
            Action::Lose(fact) => format!("lose {}", self.fact(*fact)),
            Action::Set(fact) => format!("set {}", self.fact(*fact)),
            Action::ToggleCapabilities(cycle) => format!("toggle{}", spaced(cycle)),
            Action::ToggleMechanism(id, cycle) => {
                format!("toggle {}{}", self.fact(Fact::Mechanism(*id, cycle[0])), spaced(&cycle[1..]))
            }
            Action::Deactivate => "deactivate".to_owned(),
            Action::Goto(place) => format!("goto {}", self.place(*place)),
            Action::Bounce => "bounce".to_owned(),
            Action::Follow(way) => format!("follow {}", &self.names[*way]),
            Action::Save(slot) => format!("save {}", &self.names[*slot]),
        };
        text.extend([(effect.common, " +c"), (effect.hidden, " +h")].iter().filter(|mark| mark.0).map(|mark| mark.1));
        text.extend(effect.delay.map(|uses| format!(" ,{uses}")));
        text.extend(effect.charges.map(|uses| format!(" ={uses}")));
        text
    }

    fn place(&self, place: Place) -> String {
        match (self.destination(place).and_then(|id| self.decision(id)), place) {
            (Some(label), _) => label.to_owned(),
            (None, Place::Address(address)) => written(self.names, address),
            (None, Place::Exactly(id)) => numbered_label(id),
        }
    }
}
