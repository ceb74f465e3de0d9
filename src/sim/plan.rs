//! Decides, once for all campaigns, what each clock watches.
//!
//! A clause of flags and dates is a *gate*. While one is shut the pair sleeps, and the ups and downs of the numbers
//! that it compares cost nothing. A clock that only one entity can run exists for that entity alone.

use foldhash::HashSet;

use super::logic::{Atom, Clause, Literal, Signature, SignatureBuilder, clauses, judge, leaves};
use super::watch::{Edge, Listeners, ListenersBuilder};
use crate::bytecode::{Column, Home, Meaning, Program, Store, Term, Test, Writer};
use crate::model::{EventId, KindId, Statement, StatementKind, Symbol, Type, VariableId};

/// An event that names more than one entity in this many gets a clock for every entity.
const FEW: usize = 8;

/// One event's clocks: for every entity, or for its `owner` alone.
#[derive(Clone, Debug)]
pub struct Clock {
    pub event: EventId,
    pub owner: Option<Symbol>,
    /// The event's part in the address of a draw.
    pub key: u64,
    pub is_decision: bool,
    pub signature: Signature,
    /// Where the event's hazards begin in the table.
    pub table: u32,
    /// Every literal that has a bit, and that bit.
    literals: Box<[(Literal, u32)]>,
}

impl Clock {
    /// A pair's bits, worked out from nothing.
    pub fn bits(&self, home: Home, store: &Store) -> u32 {
        let holds = |atom: Atom| match atom {
            Atom::Flag(flag) => store.flags.get(home.entity, flag),
            Atom::Test(test) => test.holds(store.get(if test.of_world { Home::WORLD } else { home }, test.column)),
        };
        self.literals.iter().map(|&((atom, wanted), bit)| bit * u32::from(holds(atom) == wanted)).sum()
    }
}

/// What the bits do not settle about an event.
#[derive(Clone, Debug)]
pub struct Residue {
    pub event: EventId,
    pub factor_atoms: Vec<Atom>,
    /// The bits can only rule the event out; its condition has to be run.
    pub check: bool,
    /// That condition can change unseen.
    pub poll_check: bool,
    /// By factor: whether its `when`, and its value, can change unseen.
    pub poll_factors: Vec<(bool, bool)>,
}

#[derive(Debug)]
pub struct Plan {
    pub kind: KindId,
    pub clocks: Vec<Clock>,
    /// In the order of the table of hazards.
    pub residues: Vec<Residue>,
    pub listeners: Listeners,
}

/// All that is known of one event before its clocks are numbered.
struct Draft<'p> {
    signature: Signature,
    literals: Vec<(Literal, u32)>,
    /// Parts that have no bit, but whose changes still matter.
    unsettled: Vec<&'p Term>,
    /// One for each clock.
    owners: Vec<Option<Symbol>>,
}

impl Plan {
    pub fn new(program: &Program, kind: KindId) -> Self {
        let (planner, mut builder) = (Planner::new(program, kind), ListenersBuilder::new(&program.layout, kind));
        let (mut clocks, mut residues, mut table) = (Vec::new(), Vec::new(), 0);
        for (event, code) in (0..).map(EventId).zip(&program.events) {
            let Some((draft, residue)) = planner.draft(event) else { continue };
            for &owner in &draft.owners {
                planner.listen(&mut builder, &draft, clocks.len() as u32);
                clocks.push(Clock {
                    event,
                    owner,
                    key: code.key,
                    is_decision: code.is_decision,
                    signature: draft.signature,
                    table,
                    literals: draft.literals.as_slice().into(),
                });
            }
            table += 1 << residue.factor_atoms.len();
            residues.push(residue);
        }
        Self { kind, clocks, residues, listeners: builder.finish() }
    }

    pub fn pairs(&self, program: &Program) -> usize {
        let members = program.layout.members(self.kind).len();
        self.clocks.iter().map(|clock| clock.owner.map_or(members, |_| 1)).sum()
    }
}

struct Planner<'p> {
    program: &'p Program,
    kind: KindId,
    /// The variables that the monthly rules assign.
    ruled: HashSet<VariableId>,
}

impl<'p> Planner<'p> {
    fn new(program: &'p Program, kind: KindId) -> Self {
        let mut ruled = HashSet::default();
        for rule in &program.model.rules {
            Statement::walk(&rule.body, &mut |statement| {
                if let StatementKind::Assign(variable, _) = statement.kind {
                    ruled.insert(variable);
                }
            });
        }
        Self { program, kind, ruled }
    }

    fn draft(&self, event: EventId) -> Option<(Draft<'p>, Residue)> {
        let trigger = self.program.triggers[event.index()].as_ref()?;
        if self.program.model.event(event).kind != self.kind {
            return None;
        }
        let mut exact = true;
        let mut clauses = clauses(&trigger.condition, true, &mut exact);
        let owners = clauses.iter().enumerate().find_map(|(index, clause)| Some((index, self.few_named(clause)?)));
        let owners = owners.map(|(index, owners)| {
            clauses.remove(index);
            owners
        });
        let owners = owners.or_else(|| self.few(trigger.condition.named_ids()?));
        let owners = owners.map_or(vec![None], |owners| owners.into_iter().map(Some).collect());

        if self.program.is_traced() {
            // A trace settles on whichever failing part lasts, where a bit would flip at every change.
            let count = clauses.len();
            clauses.retain(|clause| !clause.iter().any(|&(atom, _)| self.is_fickle(atom)));
            exact &= clauses.len() == count;
        }
        let whens = || trigger.factors.iter().map(|(when, _)| when);
        let mut builder = SignatureBuilder::new(whens());
        // A traced recipe watches its factors only while they matter, so bits that cannot replace it are wasted.
        if self.program.is_traced() && !(exact && whens().all(|when| judge(when, &builder.factor_atoms, 0).is_some())) {
            builder = SignatureBuilder::default();
        }
        clauses.sort_by_cached_key(|clause| (!self.is_gate(clause), clause.len()));
        for clause in &clauses {
            exact &= builder.require(clause, self.is_gate(clause));
        }

        let mut unsettled = Vec::new();
        let mut leave_to_code = |term: &'p Term| {
            if self.program.is_traced() {
                return false;
            }
            let first = unsettled.len();
            leaves(term, &mut |leaf| unsettled.push(leaf));
            unsettled[first..].iter().any(|leaf| self.changes_unseen(leaf))
        };
        let poll_check = !exact && leave_to_code(&trigger.condition);
        let poll_factors = (trigger.factors.iter())
            .map(|(when, value)| {
                (judge(when, &builder.factor_atoms, 0).is_none() && leave_to_code(when), leave_to_code(value))
            })
            .collect();

        let residue = Residue { event, factor_atoms: builder.factor_atoms, check: !exact, poll_check, poll_factors };
        Some((Draft { signature: builder.signature, literals: builder.literals, unsettled, owners }, residue))
    }

    /// The entities that a clause lists by id, if it does nothing else and they are few.
    fn few_named(&self, clause: &Clause) -> Option<Vec<Symbol>> {
        let id = |literal: &Literal| match *literal {
            (Atom::Test(Test { of_world: false, column: Column::ID, low, high }), true) if low == high => Some(low),
            _ => None,
        };
        self.few(clause.iter().map(id).collect::<Option<_>>()?)
    }

    /// The members that have these ids, if they are few.
    fn few(&self, ids: Vec<f64>) -> Option<Vec<Symbol>> {
        let layout = &self.program.layout;
        let mut owners: Vec<Symbol> =
            ids.into_iter().filter_map(|id| Some(layout.find(self.kind, id)?.entity)).collect();
        owners.sort_unstable();
        owners.dedup();
        (owners.len() <= layout.members(self.kind).len().div_ceil(FEW)).then_some(owners)
    }

    fn kind_of(&self, of_world: bool) -> KindId {
        if of_world { KindId::WORLD } else { self.kind }
    }

    /// Whether a test is of a number that effects or rules push around.
    fn is_restless(&self, test: Test) -> bool {
        let info = self.program.layout.info(self.kind_of(test.of_world), test.column);
        match info.meaning {
            Meaning::Variable(variable) => {
                info.writer != Writer::Nothing && self.program.model.world.variable(variable).of_type == Type::Number
            }
            meaning => meaning == Meaning::Month,
        }
    }

    /// Whether an atom is apt to change again and again.
    fn is_fickle(&self, atom: Atom) -> bool {
        let Atom::Test(test) = atom else { return false };
        match self.program.layout.info(self.kind_of(test.of_world), test.column).meaning {
            Meaning::Variable(variable) if !test.of_world => self.is_restless(test) || self.ruled.contains(&variable),
            meaning => matches!(meaning, Meaning::Shared(_) | Meaning::Month),
        }
    }

    /// Waking costs more than a flipped bit, so only clauses that seldom change are gates. A cool-down is not one.
    fn is_gate(&self, clause: &Clause) -> bool {
        clause.iter().all(|&(atom, wanted)| match atom {
            Atom::Flag(flag) => wanted || self.program.timers.get(flag.index()).is_none_or(Option::is_none),
            Atom::Test(test) => !self.is_restless(test),
        })
    }

    fn changes_unseen(&self, term: &Term) -> bool {
        term.looks_abroad()
            || term.contains(&|part| match *part {
                Term::Load { of_world: false, column } => {
                    self.program.layout.info(self.kind, column).writer == Writer::Rules
                }
                _ => false,
            })
    }

    fn listen(&self, builder: &mut ListenersBuilder, draft: &Draft, clock: u32) {
        for &(literal, mask) in &draft.literals {
            self.listen_to_atom(builder, literal, Edge { clock, mask });
        }
        for term in draft.unsettled.iter().filter(|term| !term.looks_abroad()) {
            self.listen_to_parts(builder, term, clock);
        }
        builder.next_clock();
    }

    fn listen_to_atom(&self, builder: &mut ListenersBuilder, (atom, wanted): Literal, edge: Edge) {
        match atom {
            Atom::Flag(flag) => builder.on_flag(flag, wanted, edge),
            Atom::Test(test) => builder.on_test(test, wanted, edge, !test.of_world && self.is_restless(test)),
        }
    }

    fn listen_to_parts(&self, builder: &mut ListenersBuilder, term: &Term, clock: u32) {
        match (Atom::of(term), term) {
            (Some(atom), _) => self.listen_to_atom(builder, (atom, true), Edge { clock, mask: 0 }),
            (_, &Term::Load { of_world, column }) => builder.on_any_write(of_world, column, clock),
            _ => term.parts().for_each(|part| self.listen_to_parts(builder, part, clock)),
        }
    }
}
