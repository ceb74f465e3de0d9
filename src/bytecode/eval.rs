//! The expression machine. It only reads the state, so many can run at once.

use super::dice::Dice;
use super::layout::{Column, Home};
use super::members::Members;
use super::op::{Code, Fold, Jump, Op};
use super::program::{FactorCode, Program};
use super::ranks::Standings;
use super::sets::Sets;
use super::sheet::Desk;
use super::store::Store;
use super::trace::{Read, Spot, Trace};
use crate::model::{Aggregate, KindId, Symbol};

/// Whom an expression is about.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub scope: Home,
    pub this: Home,
    pub from: Home,
    pub dice: Dice,
}

impl Frame {
    /// An entity on its own: nothing fired the event, and nothing is drawn.
    #[inline]
    pub fn of(home: Home) -> Self {
        Self { scope: home, this: home, from: home, dice: Dice::default() }
    }

    /// One round of a loop over entities. Each round has draws of its own.
    #[inline]
    pub fn visiting(self, home: Home, program: &Program) -> Self {
        Self { scope: home, dice: self.dice.named(program.entity_keys[home.entity.index()]), ..self }
    }
}

/// The memory that evaluation reuses.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(super) stack: Vec<f64>,
    pub(super) desk: Desk,
    pub(super) candidates: Vec<Home>,
    /// By ranking.
    pub(super) standings: Vec<Standings>,
    /// By memo slot: the version of the store that the value is for, and the value.
    memo: Vec<(u64, f64)>,
    pub trace: Trace,
}

impl Scratch {
    pub fn new(program: &Program) -> Self {
        let standings = vec![Standings::default(); program.rankings.len()];
        Self { memo: vec![(0, 0.0); program.memo_slots], standings, ..Self::default() }
    }
}

/// If `TRACED`, it notes in the scratch whatever it reads that can change; the code then has no aggregate over a kind.
pub struct Evaluator<'a, const TRACED: bool = false> {
    pub(super) program: &'a Program,
    pub(super) store: &'a Store,
    /// What `nation(...)` and the aggregates read.
    pub(super) abroad: &'a Store,
    pub(super) scratch: &'a mut Scratch,
}

impl<'a> Evaluator<'a> {
    #[inline(always)]
    pub fn new(program: &'a Program, store: &'a Store, scratch: &'a mut Scratch) -> Self {
        Self { program, store, abroad: store, scratch }
    }

    #[inline(always)]
    pub fn seeing_abroad(self, abroad: &'a Store) -> Self {
        Self { abroad, ..self }
    }

    #[inline(always)]
    pub fn traced(self) -> Evaluator<'a, true> {
        Evaluator { program: self.program, store: self.store, abroad: self.abroad, scratch: self.scratch }
    }
}

impl<'a, const TRACED: bool> Evaluator<'a, TRACED> {
    #[inline(always)]
    pub(super) fn note(&mut self, home: Home, column: Column, range: u16, answer: bool) {
        if TRACED && self.program.layout.is_written[home.row() + column.index()] {
            let answer = answer || range == Read::WHOLE_VALUE;
            self.scratch.trace.reads.push(Read { spot: Spot::column(home, column), range, answer });
        }
    }

    #[inline(always)]
    pub(super) fn load(&mut self, home: Home, column: Column) -> f64 {
        self.note(home, column, Read::WHOLE_VALUE, true);
        self.store.get(home, column)
    }

    #[inline(always)]
    pub fn holds(&mut self, code: Code, frame: &Frame) -> bool {
        self.value(code, frame) != 0.0
    }

    /// `start` times each factor that applies, in order.
    #[inline(always)]
    pub fn product(&mut self, start: f64, factors: &[FactorCode], frame: &Frame) -> f64 {
        let mut product = start;
        for factor in factors {
            if factor.when.is_none_or(|when| self.holds(when, frame)) {
                product *= self.value(factor.value, frame);
            }
        }
        product
    }

    #[inline(never)]
    pub fn value(&mut self, code: Code, frame: &Frame) -> f64 {
        self.run(code, frame)
    }

    /// The value for each of several frames.
    #[inline(always)]
    pub fn values(&mut self, code: Code, frames: impl Iterator<Item = Frame>, values: &mut [f64]) {
        values.iter_mut().zip(frames).for_each(|(value, frame)| *value = self.run(code, &frame));
    }

    /// The machine itself. A loop over entities has its own copy, as most rounds are shorter than a call.
    #[inline(always)]
    pub(super) fn run(&mut self, code: Code, frame: &Frame) -> f64 {
        let (instructions, mut next, mut acc) = (self.program.instructions.as_slice(), code.0 as usize, 0.0);
        loop {
            let instruction = &instructions[next];
            let mut then = instruction.then[0];
            // Real branches let the processor run ahead on its guess, where a computed jump would wait for the answer.
            if let Op::Check(check) = &instruction.op {
                let holds = self.check(check, frame);
                acc = 0.0;
                if holds {
                    std::hint::cold_path();
                    (acc, then) = (1.0, instruction.then[1]);
                }
            } else {
                acc = self.work(&instruction.op, acc, frame);
                if acc != 0.0 {
                    std::hint::cold_path();
                    then = instruction.then[1];
                }
            }
            match then {
                Jump(ahead) if then < Jump::NO => next += ahead as usize,
                Jump::RETURN => return acc,
                out => return f64::from(out.0 - Jump::NO.0),
            }
        }
    }

    /// The next value of `acc`.
    #[inline(always)]
    fn work(&mut self, op: &Op, acc: f64, frame: &Frame) -> f64 {
        match *op {
            Op::Constant(value) => value,
            Op::Load(column) => self.load(frame.scope, column),
            Op::LoadWorld(column) => self.load(Home::WORLD, column),
            Op::ThisId => frame.this.entity.value(),
            Op::Check(_) => unreachable!("`run` branches on these"),
            Op::Push => {
                self.scratch.stack.push(acc);
                0.0
            }
            Op::Unary(operator) => operator.apply(acc),
            Op::Binary(operator) => operator.apply(self.pop(), acc),
            Op::WithConstant(operator, value) => operator.apply(acc, value),
            Op::WithColumn(operator, column) => operator.apply(acc, self.load(frame.scope, column)),
            Op::WithWorld(operator, column) => operator.apply(acc, self.load(Home::WORLD, column)),
            Op::Has => {
                let set = self.pop();
                self.has(set, Symbol::from_value(acc))
            }
            Op::In(column) => {
                let set = self.load(frame.scope, column);
                self.has(set, Symbol::from_value(acc))
            }
            Op::Size => self.members(acc).count() as f64,
            Op::Kept { body, .. } if !TRACED => self.value(body, frame),
            Op::Kept { slot, by_scope, by_this, body } => self.kept(
                slot,
                by_scope.then_some(frame.scope.entity),
                by_this.then_some(frame.this.entity),
                body,
                frame,
            ),
            Op::This(body) => self.value(body, &Frame { scope: frame.this, ..*frame }),
            Op::From(body) => self.value(body, &Frame { scope: frame.from, ..*frame }),
            Op::Named(kind, body) => {
                let scope = self.named(kind, acc);
                self.going_abroad().value(body, &Frame { scope, ..*frame })
            }
            Op::Fetch(kind, column) => {
                let home = self.named(kind, acc);
                self.going_abroad().load(home, column)
            }
            Op::Remembered(slot, body) => self.remembered(slot, body, frame),
            Op::Aggregate(fold, kind) => self.aggregate(fold, kind, frame),
            Op::Count(kind, survey) => self.count(kind, survey, frame),
            Op::Total(kind, survey) => self.total(kind, survey, frame),
            Op::Rank(slot) => self.rank(slot, frame),
            Op::Over(fold) => self.over(fold, acc, frame),
            Op::Element(first, keys) => self.element(first, keys, acc, frame),
            Op::Random(site) => frame.dice.at(site).uniform(),
            Op::Normal(site) => frame.dice.at(site).normal(),
        }
    }

    #[inline(always)]
    fn has(&self, set: f64, member: Symbol) -> f64 {
        f64::from(self.keeper(set).holds(set.abs(), member))
    }

    /// The members of the set that a set expression evaluated to.
    #[inline(always)]
    pub fn members(&self, set: f64) -> &'a Members {
        self.keeper(set).members(set.abs())
    }

    /// A set with a minus sign was read abroad.
    #[inline(always)]
    fn keeper(&self, set: f64) -> &'a Sets {
        if set.is_sign_negative() { &self.abroad.sets } else { &self.store.sets }
    }

    fn pop(&mut self) -> f64 {
        self.scratch.stack.pop().unwrap_or_default()
    }

    pub(super) fn going_abroad(&mut self) -> Evaluator<'_, TRACED> {
        Evaluator { program: self.program, store: self.abroad, abroad: self.abroad, scratch: self.scratch }
    }

    #[inline(always)]
    fn named(&self, kind: KindId, id: f64) -> Home {
        self.program.layout.find(kind, id).unwrap_or(self.program.layout.kind(kind).nobody)
    }

    #[inline(always)]
    fn remembered(&mut self, slot: u32, body: Code, frame: &Frame) -> f64 {
        if self.scratch.memo[slot as usize].0 != self.abroad.version {
            self.scratch.memo[slot as usize] = (self.abroad.version, self.value(body, frame));
        }
        self.scratch.memo[slot as usize].1
    }

    #[inline(never)]
    fn over(&mut self, fold: Fold, set: f64, frame: &Frame) -> f64 {
        let homes = self.program.layout.homes.as_slice();
        match self.members(set) {
            // The usual case has a loop of its own, over a plain slice.
            Members::Listed(list) => self.fold(fold, list.iter().map(|member| homes[member.index()]), frame),
            marked => self.fold(fold, marked.iter().map(|member| homes[member.index()]), frame),
        }
    }

    #[inline(always)]
    pub(super) fn fold(&mut self, fold: Fold, homes: impl Iterator<Item = Home>, frame: &Frame) -> f64 {
        let (program, mut inner, mut round) = (self.program, self.going_abroad(), *frame);
        let (first, decisive, mut sum) = (inner.scratch.trace.reads.len(), fold.how == Aggregate::Any, 0.0);
        for home in homes {
            let own_reads = inner.scratch.trace.reads.len();
            round.scope = home;
            if fold.draws {
                round = frame.visiting(home, program);
            }
            let part = inner.run(fold.body, &round);
            if fold.how == Aggregate::Sum {
                sum += part;
            } else if (part != 0.0) == decisive {
                // A member that decides the whole makes the others irrelevant, until it changes.
                if TRACED {
                    inner.scratch.trace.reads.drain(first..own_reads);
                }
                return f64::from(decisive);
            }
        }
        if fold.how == Aggregate::All { 1.0 } else { sum }
    }

    #[inline(never)]
    fn kept(&mut self, slot: u32, scope: Option<Symbol>, this: Option<Symbol>, body: Code, frame: &Frame) -> f64 {
        let number = self.scratch.trace.number(slot, scope, this);
        let (value, can_change) = self.scratch.trace.kept[number as usize].unwrap_or_else(|| {
            let first = self.scratch.trace.reads.len();
            let value = self.value(body, frame);
            self.scratch.trace.keep(number, value, first)
        });
        if can_change {
            self.scratch.trace.reads.push(Read {
                spot: Spot::kept(&self.program.layout, number),
                range: Read::WHOLE_VALUE,
                answer: true,
            });
        }
        value
    }

    #[inline(never)]
    fn element(&mut self, first: Column, keys: KindId, key: f64, frame: &Frame) -> f64 {
        self.program.layout.position(keys, key).map_or(0.0, |at| self.load(frame.scope, Column(first.0 + at)))
    }
}

impl Program {
    /// The members of a kind that exist, in order of their ids.
    pub(crate) fn existing<'a>(&'a self, kind: KindId, store: &'a Store) -> impl Iterator<Item = Home> + 'a {
        let exists = self.layout.kind(kind).exists;
        let members = self.layout.members(kind).iter().copied();
        members.filter(move |&home| exists.is_none_or(|exists| store.get(home, exists) != 0.0))
    }
}
