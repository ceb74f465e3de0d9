//! What in the scripts acts on what: who fires each event, and who sets each modifier and variable.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::unfolding::Unfolding;
use crate::model::{
    Event, EventId, Expr, ExprKind, History, KindId, Model, ModifierId, Owner, Statement, StatementKind, Symbol,
    Target, Type, Unary, VariableId, World, WriteKind,
};
use crate::source::Span;

/// The entity that a statement acts on, as far as the scripts alone can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipient {
    /// The one that its owner runs for.
    Own,
    Named(Symbol),
    Unknown,
}

/// A statement that does something.
#[derive(Clone, Copy, Debug)]
pub struct WriteSite<'m> {
    pub owner: Owner,
    /// Where it is written. What a front end adds by itself has the default.
    pub span: Span,
    /// Its place among the owner's statements, each of which comes before those within it. A folded call counts as one.
    pub index: u32,
    /// A routine, if this write is one of several that a [folded](Unfolding::is_folded) call may do.
    pub statement: &'m Statement,
    pub kind: KindId,
    pub recipient: Recipient,
    /// The entity that a routine is given, if it is named outright.
    pub argument: Option<Symbol>,
}

impl WriteSite<'_> {
    pub fn is_a_routine(&self) -> bool {
        matches!(self.statement.kind, StatementKind::Routine(..))
    }
}

pub struct Links<'m> {
    pub model: &'m Model,
    pub unfolding: Unfolding,
    /// By local: what statements and senders give it.
    given: HashMap<VariableId, Vec<&'m Expr>>,
    /// In the order of their owners.
    all: Vec<WriteSite<'m>>,
    /// By routine: the places in `all` that call it.
    calls: Vec<Vec<usize>>,
    by_kind: HashMap<WriteKind, SiteList>,
}

/// A routine may do thousands of things and have thousands of calls, so those are listed only when asked for.
#[derive(Default)]
struct SiteList {
    /// Places in `all`.
    direct: Vec<usize>,
    routines: Vec<usize>,
    merged: OnceLock<Vec<usize>>,
}

impl<'m> Links<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (given, all, calls, by_kind, routines, values) = Default::default();
        let links = Self { model, unfolding: Unfolding::new(model), given, all, calls, by_kind };
        let mut collector = SiteCollector { model, links, routines, values, kind_of_this: KindId::NATION, count: 0 };
        Owner::played(model).for_each(|owner| collector.search(owner));
        collector.links
    }

    /// The statements that do it, with those of each event together.
    pub fn sites(&self, write_kind: WriteKind) -> impl Iterator<Item = WriteSite<'m>> + Clone {
        let places = self.by_kind.get(&write_kind).into_iter().flat_map(|list| {
            list.merged.get_or_init(|| {
                let calls = list.routines.iter().flat_map(|&routine| &self.calls[routine]);
                let mut places: Vec<usize> = list.direct.iter().chain(calls).copied().collect();
                places.sort_unstable();
                places
            })
        });
        places.map(|&place| self.all[place])
    }

    pub fn given_to(&self, local: VariableId) -> &[&'m Expr] {
        self.given.get(&local).map_or(&[], Vec::as_slice)
    }

    /// The events that do it, each once.
    pub fn events(&self, write_kind: WriteKind) -> impl Iterator<Item = EventId> {
        let mut last = None;
        self.sites(write_kind).filter_map(|site| site.owner.event()).filter(move |&id| last.replace(id) != Some(id))
    }
}

/// Where a list of statements runs.
#[derive(Clone, Copy)]
struct RunsIn {
    owner: Owner,
    kind: KindId,
    recipient: Recipient,
}

struct SiteCollector<'m> {
    model: &'m Model,
    links: Links<'m>,
    /// Their numbers, by the address of their statements.
    routines: HashMap<*const Statement, usize>,
    /// Those that are known to be given to a local, as each call of a procedure comes to them again.
    values: HashSet<*const Expr>,
    kind_of_this: KindId,
    /// The owner's statements so far.
    count: u32,
}

impl<'m> SiteCollector<'m> {
    fn search(&mut self, owner: Owner) {
        self.count = 0;
        let nation = if let Owner::Action(index) = owner { self.model.actions[index].nation } else { None };
        for (kind, body) in owner.bodies(self.model) {
            let recipient = nation.map_or(Recipient::Own, Recipient::Named);
            self.kind_of_this = kind;
            self.walk(body, RunsIn { owner, kind, recipient });
        }
    }

    fn walk(&mut self, statements: &'m [Statement], runs_in: RunsIn) {
        let mut argument = None;
        for statement in statements {
            let RunsIn { owner, kind, recipient } = runs_in;
            let site =
                WriteSite { owner, span: statement.span, index: self.count, statement, kind, recipient, argument };
            self.count += 1;
            argument = None;
            match &statement.kind {
                StatementKind::If(..) | StatementKind::While(..) => {
                    statement.blocks().for_each(|it| self.walk(it, runs_in))
                }
                StatementKind::Routine(body, _) if !self.links.unfolding.is_folded(statement) => {
                    self.walk(body, runs_in)
                }
                &StatementKind::Create(kind, ref body) => {
                    self.add(site);
                    self.walk(body, RunsIn { kind, recipient: Recipient::Unknown, ..runs_in });
                }
                &StatementKind::Each { kind, ref condition, ref body, .. } => {
                    let recipient = condition.named_entity().map_or(Recipient::Unknown, Recipient::Named);
                    self.walk(body, RunsIn { kind, recipient, ..runs_in });
                }
                StatementKind::Within(target, body) => {
                    let (kind, id) = match target {
                        Target::Named(kind, id) => (*kind, id.as_constant().map(Symbol::from_value)),
                        Target::This => (self.kind_of_this, None),
                        Target::From => (KindId::NATION, None),
                    };
                    self.walk(
                        body,
                        RunsIn { kind, recipient: id.map_or(Recipient::Unknown, Recipient::Named), ..runs_in },
                    );
                }
                StatementKind::Routine(body, _) => {
                    let Links { model, all, calls, by_kind, .. } = &mut self.links;
                    let routine = *self.routines.entry(body.as_ptr()).or_insert_with(|| {
                        for write_kind in writes_of_routine(body, &model.world) {
                            by_kind.entry(write_kind).or_default().routines.push(calls.len());
                        }
                        calls.push(Vec::new());
                        calls.len() - 1
                    });
                    calls[routine].push(all.len());
                    all.push(site);
                }
                StatementKind::Assign(local, value) if self.model.world.variable(*local).is_local => {
                    let is_text = self.model.world.variable(*local).of_type == Type::String;
                    argument = value.as_constant().filter(|_| is_text).map(Symbol::from_value);
                    self.give(*local, value);
                }
                StatementKind::Fire(event, _, arguments) => {
                    let parameters = &self.model.event(*event).parameters;
                    parameters.iter().zip(arguments).for_each(|(&parameter, value)| self.give(parameter, value));
                    self.add(site);
                }
                _ => self.add(site),
            }
        }
    }

    fn give(&mut self, local: VariableId, value: &'m Expr) {
        self.links.given.entry(local).or_default().extend(self.values.insert(value).then_some(value));
    }

    fn add(&mut self, site: WriteSite<'m>) {
        let (own, other) = (site.statement.write_kind(), site.statement.also_sets(&self.model.world));
        let other = other.map(WriteKind::Sets).map(|it| (it, WriteSite { recipient: Recipient::Unknown, ..site }));
        // A link that is its own inverse is written for the partner too.
        let own = own.filter(|&own| other.is_none_or(|other| other.0 != own)).map(|it| (it, site));
        for (write_kind, site) in own.into_iter().chain(other) {
            self.links.by_kind.entry(write_kind).or_default().direct.push(self.links.all.len());
            self.links.all.push(site);
        }
    }
}

/// A routine that carries a variable from one entity to another gives it no new value, so it is no writer of that one.
fn writes_of_routine(body: &[Statement], world: &World) -> Vec<WriteKind> {
    let (mut write_kinds, mut carried) = (IndexSet::<WriteKind>::new(), Vec::new());
    Statement::walk_distinct([body].into_iter(), |statement| {
        write_kinds.extend(statement.write_kind().into_iter().chain(statement.also_sets(world).map(WriteKind::Sets)));
        carried.extend(statement.write_kind().filter(|_| statement.span == Span::default() && is_a_copy(statement)));
    });
    write_kinds.into_iter().filter(|write_kind| !carried.contains(write_kind)).collect()
}

/// Whether a statement gives a variable the value that it has for another entity.
pub fn is_a_copy(statement: &Statement) -> bool {
    let StatementKind::Assign(variable, Expr { kind: ExprKind::Within(_, read), .. }) = &statement.kind else {
        return false;
    };
    matches!(read.kind, ExprKind::Variable(it) if it == *variable)
}

/// Something that has to have happened for a condition to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prerequisite {
    Modifier(ModifierId),
    Firing(EventId),
}

/// The modifiers and firings that a condition asks for, not those that it rules out.
pub fn prerequisites(condition: &Expr) -> Vec<Prerequisite> {
    fn gather(expr: &Expr, wanted: bool, found: &mut Vec<Prerequisite>) {
        match &expr.kind {
            ExprKind::Unary(Unary::Not, inner) => gather(inner, !wanted, found),
            &ExprKind::HasModifier(modifier) if wanted => found.push(Prerequisite::Modifier(modifier)),
            &(ExprKind::History(History::HasFired | History::Chose(_), event)
            | ExprKind::WorldHistory(History::HasFired | History::Chose(_), event))
                if wanted =>
            {
                found.push(Prerequisite::Firing(event))
            }
            _ => expr.parts().into_iter().for_each(|part| gather(part, wanted, found)),
        }
    }
    let mut found = Vec::new();
    gather(condition, true, &mut found);
    found
}

/// The assumed values that a part of an event reads. A graded event has its assumptions in its grade instead.
pub fn assumptions_in(event: &Event, expr: &Expr, model: &Model) -> Vec<String> {
    let mut names = Vec::new();
    if !model.assumptions.is_empty() && event.grade.is_none() {
        expr.walk(&mut |part| match part.kind {
            ExprKind::Variable(variable) | ExprKind::Element(variable, _) => {
                names.push(model.world.variable(variable).full_name())
            }
            ExprKind::Year => names.extend(["start".into(), "end".into()]),
            _ => {}
        });
    }
    let read = model.assumptions.iter().filter(|assumption| names.contains(&assumption.name));
    read.map(|assumption| format!("{} = {}", assumption.name, assumption.value)).collect()
}
