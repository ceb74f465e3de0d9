//! What leads to what: the graph of a mod's events, and the nations that they are written for.

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::links::{Links, WriteSite};
use crate::model::{
    Binary, EventId, Expr, ExprKind, History, Marker, Model, ModifierId, NameForm, Owner, Statement, StatementKind,
    Symbol, Type, Unary, VariableId, WriteKind,
};

/// State that more events write is a node of its own, so that its links number the writers plus the readers.
const MAX_DIRECT_WRITERS: usize = 6;
/// Of all that a rule reads on the way to a statement, only the nearest so many are linked.
const MAX_RULE_INPUTS: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// The id and the name of each.
    pub nations: Vec<(String, String)>,
    /// By event: the one of `nations` that its eligibility names outright.
    pub written_for: Vec<Option<u32>>,
    /// The variables and modifiers that are nodes. They are numbered after the events.
    pub states: Vec<String>,
    pub edges: Vec<Edge>,
}

/// From which node, to which, how, and through which option or state if that is worth telling.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edge(pub u32, pub u32, pub EdgeKind, pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EdgeKind {
    Fires,
    /// The second reads what the first brings about.
    Enables,
}

/// Something that a condition waits for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Input {
    Firing(EventId),
    Modifier(ModifierId),
    /// With the bits of the one value that it has to have, if there is one.
    Variable(VariableId, Option<u64>),
}

/// Where an [`Input`] comes from.
enum Supply {
    Events(Vec<u32>),
    Node(u32),
}

impl Outline {
    pub fn new(model: &Model, links: &Links) -> Self {
        let (edges, states, supplies, writers, rule_inputs, pending) = Default::default();
        let mut builder = GraphBuilder { model, links, edges, states, supplies, writers, rule_inputs, pending };
        model.rules.iter().for_each(|rule| builder.read_rule(&rule.body, &mut Vec::new()));
        for (index, event) in (0..).zip(&model.events) {
            builder.add_senders(EventId(index));
            let mut inputs = Vec::new();
            builder.gather(&event.eligibility, true, &mut inputs, &mut HashSet::default());
            builder.pending.extend(inputs.into_iter().map(|input| (input, index)));
        }
        let mut done = 0;
        while let Some(&(input, reader)) = builder.pending.get(done) {
            builder.connect(input, reader);
            done += 1;
        }
        let (world, nations) = (&model.world, model.world.nations().collect::<Vec<_>>());
        let named = |&id: &Symbol| (world.text(id).to_owned(), world.display_name(id, NameForm::Name).to_owned());
        let place = |nation: Symbol| nations.binary_search(&nation).ok().map(|at| at as u32);
        Self {
            nations: nations.iter().map(named).collect(),
            written_for: model.events.iter().map(|event| event.eligibility.named_entity().and_then(place)).collect(),
            states: builder.states,
            edges: builder.edges.into_iter().collect(),
        }
    }

    /// Whether it names only what exists, in a mod of so many events.
    pub fn fits(&self, events: usize) -> bool {
        self.edges.iter().all(|edge| (edge.0.max(edge.1) as usize) < events + self.states.len())
            && self.written_for.iter().flatten().all(|&nation| (nation as usize) < self.nations.len())
    }
}

struct GraphBuilder<'m> {
    model: &'m Model,
    links: &'m Links<'m>,
    edges: IndexSet<Edge, foldhash::fast::RandomState>,
    states: Vec<String>,
    supplies: HashMap<Input, Supply>,
    /// The events that make each write, by the bits of the constant that it assigns, if it does.
    writers: HashMap<WriteKind, HashMap<Option<u64>, Vec<u32>>>,
    /// What the rules read on their way to each write.
    rule_inputs: HashMap<WriteKind, Vec<Input>>,
    /// Each input, with a node that reads it.
    pending: Vec<(Input, u32)>,
}

impl GraphBuilder<'_> {
    fn add_senders(&mut self, event: EventId) {
        let mut owners: Vec<Owner> = self.links.sites(WriteKind::Fires(event)).map(|site| site.owner).collect();
        owners.dedup();
        for same in owners.chunk_by(|a, b| a.event() == b.event()) {
            let Owner::Event(sender, option) = same[0] else { continue };
            let options = &self.model.event(sender).options;
            let option = option.filter(|_| same.len() == 1 && options.len() > 1);
            let text = option.map(|option| options[option as usize].text.clone()).unwrap_or_default();
            self.edges.insert(Edge(sender.0, event.0, EdgeKind::Fires, text));
        }
        let inputs = self.rule_inputs.get(&WriteKind::Fires(event)).into_iter().flatten();
        self.pending.extend(inputs.map(|&input| (input, event.0)));
    }

    /// What an expression needs in order to come out as `wanted`. What it rules out is no link.
    fn gather(&self, expr: &Expr, wanted: bool, inputs: &mut Vec<Input>, locals: &mut HashSet<VariableId>) {
        let world = &self.model.world;
        match &expr.kind {
            ExprKind::Unary(Unary::Not, inner) => return self.gather(inner, !wanted, inputs, locals),
            ExprKind::Binary(operator @ (Binary::Equal | Binary::NotEqual), left, right) => {
                if let (&ExprKind::Variable(variable), Some(value)) = (&left.kind, right.as_constant())
                    && !world.variable(variable).is_local
                {
                    let is_needed = wanted == (*operator == Binary::Equal) && self.is_the_authors(variable);
                    return inputs.extend(is_needed.then_some(Input::Variable(variable, Some(value.to_bits()))));
                }
            }
            // Hundreds of events wait for one technology, and so it too belongs to no story.
            &ExprKind::HasModifier(modifier)
                if wanted && !matches!(world.marker_of(modifier).0, Marker::Knowledge | Marker::Internal) =>
            {
                inputs.push(Input::Modifier(modifier))
            }
            &(ExprKind::History(History::HasFired | History::TimesFired | History::Chose(_), event)
            | ExprKind::WorldHistory(History::HasFired | History::TimesFired | History::Chose(_), event))
                if wanted =>
            {
                inputs.push(Input::Firing(event))
            }
            &ExprKind::Variable(local) if world.variable(local).is_local => {
                // Only so many are followed, so that a long run of `let`s cannot exhaust the stack.
                let is_new = locals.len() < MAX_RULE_INPUTS && locals.insert(local);
                let values = self.links.given_to(local).iter().take(if is_new { MAX_RULE_INPUTS } else { 0 });
                values.for_each(|value| self.gather(value, wanted, inputs, locals));
            }
            &(ExprKind::Variable(variable) | ExprKind::Element(variable, _)) if self.is_the_authors(variable) => {
                match world.variable(variable).of_type {
                    Type::Boolean => inputs.extend(wanted.then_some(Input::Variable(variable, Some(1f64.to_bits())))),
                    Type::Number => inputs.push(Input::Variable(variable, None)),
                    _ => {}
                }
            }
            _ => {}
        }
        expr.for_each_part(|part| self.gather(part, wanted, inputs, locals));
    }

    /// State that a game moves, such as prestige, is touched by most events and belongs to no story.
    fn is_the_authors(&self, variable: VariableId) -> bool {
        let world = &self.model.world;
        !self.model.game.variables.contains_key(&variable)
            && !self.model.game.untracked.contains(&variable)
            && self.model.game.is_ai != Some(variable)
            && world.kind(world.variable(variable).kind).exists != Some(variable)
    }

    /// `around` is what the conditions around these statements read.
    fn read_rule(&mut self, statements: &[Statement], around: &mut Vec<Input>) {
        for statement in statements {
            let outer = around.len();
            if let StatementKind::If(branches, otherwise) = &statement.kind {
                for (condition, body) in branches {
                    self.gather(condition, true, around, &mut HashSet::default());
                    self.read_rule(body, around);
                    around.truncate(outer);
                }
                self.read_rule(otherwise, around);
                continue;
            }
            if let StatementKind::Assign(_, read) | StatementKind::Each { condition: read, .. } = &statement.kind {
                self.gather(read, true, around, &mut HashSet::default());
            }
            if let Some(write) = statement.write_kind() {
                let nearest = around.iter().rev().filter(|input| input.written_by() != Some(write));
                self.rule_inputs.entry(write).or_default().extend(nearest.take(MAX_RULE_INPUTS));
            }
            if !self.links.unfolding.is_folded(statement) {
                statement.blocks().for_each(|body| self.read_rule(body, around));
            }
            around.truncate(outer);
        }
    }

    fn connect(&mut self, input: Input, reader: u32) {
        if !self.supplies.contains_key(&input) {
            let supply = self.supply(input);
            self.supplies.insert(input, supply);
        }
        let (writers, via) = match &self.supplies[&input] {
            Supply::Events(events) => (&events[..], self.name(input)),
            Supply::Node(node) => (std::slice::from_ref(node), String::new()),
        };
        let others = writers.iter().filter(|&&writer| writer != reader);
        self.edges.extend(others.map(|&writer| Edge(writer, reader, EdgeKind::Enables, via.clone())));
    }

    fn supply(&mut self, input: Input) -> Supply {
        let write = match input {
            Input::Firing(event) => return Supply::Events(vec![event.0]),
            Input::Modifier(modifier) => WriteKind::Adds(modifier),
            Input::Variable(variable, _) => WriteKind::Sets(variable),
        };
        let by_value = self.writers.entry(write).or_insert_with(|| writers_by_value(self.links.sites(write)));
        let mut writers: Vec<u32> = match input {
            Input::Variable(_, wanted @ Some(_)) => {
                [wanted, None].iter().filter_map(|it| by_value.get(it)).flatten().copied().collect()
            }
            _ => by_value.values().flatten().copied().collect(),
        };
        writers.sort_unstable();
        writers.dedup();
        let through_rules = self.rule_inputs.get(&write).map_or(&[][..], Vec::as_slice);
        if writers.len() <= MAX_DIRECT_WRITERS && through_rules.is_empty() {
            return Supply::Events(writers);
        }
        let node = (self.model.events.len() + self.states.len()) as u32;
        self.pending.extend(through_rules.iter().map(|&input| (input, node)));
        self.states.push(self.name(input));
        self.edges.extend(writers.into_iter().map(|writer| Edge(writer, node, EdgeKind::Enables, String::new())));
        Supply::Node(node)
    }

    fn name(&self, input: Input) -> String {
        let world = &self.model.world;
        match input {
            Input::Firing(_) => String::new(),
            Input::Modifier(modifier) => world.marker_of(modifier).1.to_owned(),
            Input::Variable(id, value) => match (world.variable(id), value.map(f64::from_bits)) {
                (variable, Some(value)) if variable.of_type == Type::String => {
                    format!("{} = {}", variable.full_name(), world.text(Symbol::from_value(value)))
                }
                (variable, Some(value)) if variable.of_type == Type::Number => {
                    format!("{} = {value}", variable.full_name())
                }
                (variable, _) => variable.full_name(),
            },
        }
    }
}

fn writers_by_value<'m>(sites: impl Iterator<Item = WriteSite<'m>>) -> HashMap<Option<u64>, Vec<u32>> {
    let mut writers: HashMap<_, Vec<u32>> = HashMap::default();
    for site in sites {
        let value = if let StatementKind::Assign(_, value) = &site.statement.kind { value.as_constant() } else { None };
        writers.entry(value.map(f64::to_bits)).or_default().extend(site.owner.event().map(|event| event.0));
    }
    writers
}

impl Input {
    fn written_by(self) -> Option<WriteKind> {
        match self {
            Self::Firing(_) => None,
            Self::Modifier(modifier) => Some(WriteKind::Adds(modifier)),
            Self::Variable(variable, _) => Some(WriteKind::Sets(variable)),
        }
    }
}
