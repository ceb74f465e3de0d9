//! What in the scripts acts on what: who fires each event, and who sets each modifier and variable.

use std::sync::OnceLock;

use foldhash::HashMap;
use indexmap::IndexSet;

use crate::model::{
    Binary, Event, EventId, Expr, ExprKind, History, KindId, Model, ModifierId, Owner, Statement, StatementKind,
    Symbol, Target, Type, Unary, VariableId, WriteKind,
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
    /// Its place among the owner's statements, each of which comes before those within it. A routine counts as one.
    pub index: u32,
    /// A routine, if this write is one of several that a front end's routine may do.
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

#[derive(Default)]
pub struct Links<'m> {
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
        let mut collector = SiteCollector {
            model,
            links: Self::default(),
            routines: HashMap::default(),
            picks: HashMap::default(),
            count: 0,
        };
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
    /// The statement that decided earlier whether these would run.
    picked_by: Option<u32>,
}

struct SiteCollector<'m> {
    model: &'m Model,
    links: Links<'m>,
    /// Their numbers, by the address of their statements.
    routines: HashMap<*const Statement, usize>,
    /// The latest statement to give a front end's own variable each constant.
    picks: HashMap<(VariableId, u64), u32>,
    /// The owner's statements so far.
    count: u32,
}

impl<'m> SiteCollector<'m> {
    fn search(&mut self, owner: Owner) {
        self.count = 0;
        self.picks.clear();
        let nation = if let Owner::Action(index) = owner { self.model.actions[index].nation } else { None };
        for (kind, body) in owner.bodies(self.model) {
            let recipient = nation.map_or(Recipient::Own, Recipient::Named);
            self.walk(body, RunsIn { owner, kind, recipient, picked_by: None });
        }
    }

    fn walk(&mut self, statements: &'m [Statement], runs_in: RunsIn) {
        let mut argument = None;
        for statement in statements {
            let RunsIn { owner, kind, recipient, picked_by } = runs_in;
            let site =
                WriteSite { owner, span: statement.span, index: self.count, statement, kind, recipient, argument };
            self.count += 1;
            argument = None;
            match &statement.kind {
                StatementKind::If(branches, otherwise) => {
                    for (condition, body) in branches {
                        self.walk(body, RunsIn { picked_by: self.pick_tested_by(condition).or(picked_by), ..runs_in });
                    }
                    self.walk(otherwise, runs_in);
                }
                StatementKind::While(_, body) => self.walk(body, runs_in),
                &StatementKind::Each { kind, ref condition, ref body, .. } => {
                    let recipient = condition.named_entity().map_or(Recipient::Unknown, Recipient::Named);
                    self.walk(body, RunsIn { kind, recipient, ..runs_in });
                }
                StatementKind::Within(target, body) => {
                    let (kind, id) = match target {
                        Target::Named(kind, id) => (*kind, id.as_constant().map(Symbol::from_value)),
                        Target::This | Target::From => (KindId::NATION, None),
                    };
                    self.walk(
                        body,
                        RunsIn { kind, recipient: id.map_or(Recipient::Unknown, Recipient::Named), ..runs_in },
                    );
                }
                StatementKind::Routine(body, _) => {
                    let Links { all, calls, by_kind } = &mut self.links;
                    let routine = *self.routines.entry(body.as_ptr()).or_insert_with(|| {
                        for write_kind in writes_of_routine(body) {
                            by_kind.entry(write_kind).or_default().routines.push(calls.len());
                        }
                        calls.push(Vec::new());
                        calls.len() - 1
                    });
                    calls[routine].push(all.len());
                    all.push(site);
                }
                StatementKind::Assign(variable, value) if self.is_scratch(*variable) => {
                    argument = value.as_constant().map(Symbol::from_value);
                    self.picks.extend(value.as_constant().map(|value| ((*variable, value.to_bits()), site.index)));
                }
                _ => {
                    let Some(write_kind) = statement.write_kind() else { continue };
                    self.links.by_kind.entry(write_kind).or_default().direct.push(self.links.all.len());
                    self.links.all.push(WriteSite { index: picked_by.unwrap_or(site.index), ..site });
                }
            }
        }
    }

    fn is_scratch(&self, variable: VariableId) -> bool {
        let variable = self.model.world.variable(variable);
        variable.is_internal && variable.kind == KindId::WORLD && variable.of_type != Type::Boolean
    }

    /// A front end may note a draw in a variable, and act on it later. The conditions that matter are around the note.
    fn pick_tested_by(&self, condition: &Expr) -> Option<u32> {
        let ExprKind::Binary(Binary::Equal, tested, value) = &condition.kind else { return None };
        let ExprKind::Variable(variable) = tested.kind else { return None };
        self.picks.get(&(variable, value.as_constant()?.to_bits())).copied()
    }
}

/// A routine that carries a variable from one entity to another gives it no new value, so it is no writer of that one.
fn writes_of_routine(body: &[Statement]) -> Vec<WriteKind> {
    let (mut write_kinds, mut carried) = (IndexSet::<WriteKind>::new(), Vec::new());
    Statement::walk(body, &mut |statement| {
        write_kinds.extend(statement.write_kind());
        carried.extend(statement.write_kind().filter(|_| is_a_copy(statement)));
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
            &ExprKind::History(History::HasFired | History::Chose(_), event) if wanted => {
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
            ExprKind::Variable(variable) => names.push(model.world.variable(variable).full_name()),
            ExprKind::Year => names.extend(["start".into(), "end".into()]),
            _ => {}
        });
    }
    let read = model.assumptions.iter().filter(|assumption| names.contains(&assumption.name));
    read.map(|assumption| format!("{} = {}", assumption.name, assumption.value)).collect()
}
