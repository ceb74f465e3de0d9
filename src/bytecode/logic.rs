//! Breaks each trigger down into a formula over atoms.

use std::ops::Range;

use foldhash::HashMap;

use super::circuit::{Puzzle, Watch};
use super::emit::Emitter;
use super::layout::{Column, Flag, Writer};
use super::lower::Scope;
use super::sheet_emit::{Gives, Subject};
use super::term::{Spelling, Term, Test};
use crate::model::{Admission, EventId, KindId, Trigger, Unary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Always,
    /// With the bits of the height.
    Rung {
        of_world: bool,
        column: Column,
        height: u64,
    },
    Flag(Flag),
    Puzzle(u32),
}

/// One of a list of things that must all hold.
#[derive(Debug)]
pub enum Demand {
    Is(Atom, bool),
    NotAll(Vec<Demand>),
}

impl Demand {
    pub fn visit(&self, visit: &mut impl FnMut(Atom)) {
        match self {
            &Self::Is(atom, _) => visit(atom),
            Self::NotAll(demands) => demands.iter().for_each(|demand| demand.visit(visit)),
        }
    }

    pub fn reads(&self, test: &impl Fn(Atom) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |atom| found |= test(atom));
        found
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Constant(f64),
    Puzzle(u32),
}

/// One event's trigger.
pub struct Draft {
    pub event: EventId,
    pub condition: Vec<Demand>,
    pub factors: Vec<(Vec<Demand>, Amount)>,
    pub entities: Range<u32>,
}

/// The triggers of one kind of entity.
pub struct Drafts {
    pub kind: KindId,
    pub all: Vec<Draft>,
    pub puzzles: Vec<Puzzle>,
    /// By puzzle: roughly what it costs to answer.
    pub costs: Vec<u32>,
    pub readers: [Vec<Vec<u32>>; 2],
}

impl Drafts {
    /// Call once the layout knows what writes each column.
    pub fn new(emitter: &mut Emitter, kind: KindId) -> Self {
        let (model, layout) = (emitter.lowering.model, &emitter.lowering.layout);
        let columns = layout.kinds.iter().flat_map(|kind| (0..).map(Column).zip(&kind.columns));
        let mut ruled: Vec<Column> = columns.filter(|it| it.1.writer == Writer::Rules).map(|it| it.0).collect();
        ruled.sort_unstable();
        let drafts =
            Self { kind, all: Vec::new(), puzzles: Vec::new(), costs: Vec::new(), readers: Default::default() };
        let mut drafter = Drafter { emitter, drafts, ruled, by_spelling: HashMap::default() };
        let events = (0..model.events.len()).map(EventId::new);
        events.filter(|&event| model.event(event).kind == kind).for_each(|event| drafter.draft(event));
        drafter.drafts
    }
}

struct Drafter<'e, 'm> {
    emitter: &'e mut Emitter<'m>,
    drafts: Drafts,
    /// The columns that rules write, of whatever kind.
    ruled: Vec<Column>,
    /// A condition and a value never share a puzzle, as only the first has its answer stored.
    by_spelling: HashMap<(Spelling, bool), u32>,
}

impl Drafter<'_, '_> {
    fn draft(&mut self, event: EventId) {
        let lowering = &mut self.emitter.lowering;
        let (willing, factors) = match &lowering.model.event(event).trigger {
            Trigger::FiredOnly => return,
            Trigger::Mtth(mtth) => (Term::TRUE, mtth.factors.as_slice()),
            Trigger::Decision { willing } => (lowering.term(willing, Scope::UNPROMPTED), [].as_slice()),
        };
        let condition = Term::all([lowering.allowed(event, Admission::USUAL, Scope::UNPROMPTED), willing]);
        let members = lowering.layout.kind(self.drafts.kind).members.clone();
        let entities = condition.named_ids().map_or(members, |ids| {
            let ids = ids.into_iter().map(|id| id as u32);
            ids.clone().min().unwrap_or(0)..ids.max().map_or(0, |last| last.saturating_add(1))
        });
        let factors = factors.iter().map(|factor| {
            let [when, value] =
                [&factor.when, &factor.value].map(|it| self.emitter.lowering.term(it, Scope::UNPROMPTED));
            let amount =
                value.as_constant().map_or_else(|| Amount::Puzzle(self.puzzle(&value, false)), Amount::Constant);
            (self.demands(&when, true), amount)
        });
        let factors = factors.collect();
        let condition = tightened(self.demands(&condition, true));
        self.drafts.all.push(Draft { event, condition, factors, entities });
    }

    /// What holds exactly when `term` has the `wanted` truth.
    fn demands(&mut self, term: &Term, wanted: bool) -> Vec<Demand> {
        let (demands, truth) = match term {
            &Term::Constant(value) => (Vec::new(), value != 0.0),
            Term::Unary(Unary::Not, inner) => return self.demands(inner, !wanted),
            Term::And(parts) | Term::Or(parts) => {
                let truth = matches!(term, Term::And(_));
                (parts.iter().flat_map(|part| self.demands(part, truth)).collect(), truth)
            }
            &Term::Flag(flag) => (vec![Demand::Is(Atom::Flag(flag), true)], true),
            &Term::Test(Test { of_world, column, low, high }) => {
                let rung = |height: f64| Atom::Rung { of_world, column, height: (height + 0.0).to_bits() };
                let above = (low != f64::NEG_INFINITY).then(|| Demand::Is(rung(low), true));
                let below = (high != f64::INFINITY).then(|| Demand::Is(rung(high.next_up()), false));
                (above.into_iter().chain(below).collect(), true)
            }
            _ => (vec![Demand::Is(Atom::Puzzle(self.puzzle(term, true)), true)], true),
        };
        if truth == wanted { demands } else { opposite(demands) }
    }

    fn puzzle(&mut self, term: &Term, is_condition: bool) -> u32 {
        let next = self.drafts.puzzles.len();
        let number = *self.by_spelling.entry((term.spelling(), is_condition)).or_insert(next as u32);
        if number as usize == next {
            let watch = self.watch(term, is_condition);
            if watch == Watch::Columns {
                self.note_reads(term, number);
            }
            let (assembler, is_uniform) = (&mut self.emitter.assembler, term.is_shared());
            let code = if watch == Watch::Traced { assembler.traced_code(term) } else { assembler.code(term) };
            let is_surveyed = watch != Watch::Traced && !is_uniform;
            let gives = if is_condition { Gives::Truths } else { Gives::Values };
            let survey = is_surveyed.then(|| assembler.survey(term, Subject::Themselves, gives)).flatten();
            self.drafts.puzzles.push(Puzzle { code, survey, watch, is_uniform });
            self.drafts.costs.push(term.cost());
        }
        number
    }

    fn watch(&self, term: &Term, is_condition: bool) -> Watch {
        let is_ruled = |part: &Term| matches!(part.reads(), Some((false, it)) if self.ruled.binary_search(&it).is_ok());
        let is_arithmetic =
            || !term.looks_abroad() && !term.contains(&|part| matches!(part, Term::Flag(_) | Term::Has(..)));
        // An aggregate reads so much that noting it all would cost more than asking again.
        if term.contains(&|part| is_ruled(part) || matches!(part, Term::Aggregate(..))) {
            Watch::Polled
        } else if is_condition && is_arithmetic() {
            Watch::Columns
        } else {
            Watch::Traced
        }
    }

    fn note_reads(&mut self, term: &Term, puzzle: u32) {
        if let Some((of_world, column)) = term.reads() {
            let readers = &mut self.drafts.readers[usize::from(of_world)];
            readers.resize(readers.len().max(column.index() + 1), Vec::new());
            readers[column.index()].push(puzzle);
        }
        term.parts().for_each(|part| self.note_reads(part, puzzle));
    }
}

/// Of the bounds on a column, keeps only the closest from either side. If those leave no room, nothing can meet them.
fn tightened(demands: Vec<Demand>) -> Vec<Demand> {
    let (mut bounds, mut others) = (Vec::new(), Vec::new());
    for demand in demands {
        match demand {
            Demand::Is(Atom::Rung { of_world, column, height }, is_floor) => {
                bounds.push(((of_world, column), f64::from_bits(height), is_floor));
            }
            other => others.push(other),
        }
    }
    bounds.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for bounds in bounds.chunk_by(|a, b| a.0 == b.0) {
        let (floor, ceiling) = (bounds.iter().rfind(|bound| bound.2), bounds.iter().find(|bound| !bound.2));
        if floor.zip(ceiling).is_some_and(|(floor, ceiling)| floor.1 >= ceiling.1) {
            return vec![Demand::Is(Atom::Always, false)];
        }
        others.extend(floor.into_iter().chain(ceiling).map(|&((of_world, column), height, is_floor)| {
            Demand::Is(Atom::Rung { of_world, column, height: height.to_bits() }, is_floor)
        }));
    }
    others
}

fn opposite(demands: Vec<Demand>) -> Vec<Demand> {
    match <[Demand; 1]>::try_from(demands) {
        Ok([Demand::Is(atom, wanted)]) => vec![Demand::Is(atom, !wanted)],
        Ok([Demand::NotAll(inner)]) => inner,
        Err(none) if none.is_empty() => vec![Demand::Is(Atom::Always, false)],
        Err(several) => vec![Demand::NotAll(several)],
    }
}
