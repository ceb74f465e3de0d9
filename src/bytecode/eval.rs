//! The expression machine. It only reads the state, so many can run at once.

use super::dice::Dice;
use super::layout::{Column, Home};
use super::op::{Code, Op};
use super::program::{FactorCode, Program};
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
    stack: Vec<f64>,
    /// By memo slot: the version of the store that the value is for, and the value.
    memo: Vec<(u64, f64)>,
    pub trace: Trace,
}

impl Scratch {
    pub fn new(program: &Program) -> Self {
        Self { stack: Vec::new(), memo: vec![(0, 0.0); program.memo_slots], trace: Trace::default() }
    }
}

/// If `TRACED`, it notes in the scratch whatever it reads that can change.
pub struct Evaluator<'a, const TRACED: bool = false> {
    program: &'a Program,
    store: &'a Store,
    /// What `nation(...)` and the aggregates read.
    abroad: &'a Store,
    scratch: &'a mut Scratch,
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
    fn note(&mut self, home: Home, column: Column, range: u16, answer: bool) {
        if TRACED && self.program.layout.is_written[home.row() + column.index()] {
            let answer = answer || range == Read::WHOLE_VALUE;
            self.scratch.trace.reads.push(Read { spot: Spot::column(home, column), range, answer });
        }
    }

    #[inline(always)]
    fn load(&mut self, home: Home, column: Column) -> f64 {
        self.note(home, column, Read::WHOLE_VALUE, true);
        self.store.get(home, column)
    }

    pub fn store(&self) -> &'a Store {
        self.store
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

    pub fn value(&mut self, code: Code, frame: &Frame) -> f64 {
        let (ops, store) = (self.program.ops.as_slice(), self.store);
        let mut next = code.0 as usize;
        let mut acc = 0.0;
        loop {
            next += 1;
            acc = match ops[next - 1] {
                Op::Constant(value) => value,
                Op::Load(column) => self.load(frame.scope, column),
                Op::LoadWorld(column) => self.load(Home::WORLD, column),
                Op::Flag(flag) => {
                    let answer = store.flags.get(frame.scope.entity, flag);
                    if TRACED {
                        let spot = Spot::flag(frame.scope.entity, flag);
                        self.scratch.trace.reads.push(Read { spot, range: Read::SET, answer });
                    }
                    f64::from(answer)
                }
                Op::Test(test, wanted, range) => {
                    let home = if test.of_world { Home::WORLD } else { frame.scope };
                    let answer = test.holds(store.get(home, test.column));
                    self.note(home, test.column, range, answer);
                    f64::from(answer == wanted)
                }
                Op::Push => {
                    self.scratch.stack.push(acc);
                    acc
                }
                Op::Unary(operator) => operator.apply(acc),
                Op::Binary(operator) => operator.apply(self.pop(), acc),
                Op::WithConstant(operator, value) => operator.apply(acc, value),
                Op::WithColumn(operator, column) => operator.apply(acc, self.load(frame.scope, column)),
                Op::Has => {
                    let set = self.pop();
                    f64::from(self.members(set).binary_search(&Symbol::from_value(acc)).is_ok())
                }
                Op::SkipIf(decisive, count) => {
                    if (acc != 0.0) == decisive {
                        next += count as usize;
                    } else if TRACED {
                        self.scratch.trace.next_part();
                    }
                    acc
                }
                Op::Open | Op::Close(_) if !TRACED => acc,
                Op::Open => {
                    self.scratch.trace.open();
                    acc
                }
                Op::Close(decisive) => {
                    self.scratch.trace.close((acc != 0.0) == decisive);
                    acc
                }
                Op::Kept { body, .. } if !TRACED => self.value(body, frame),
                Op::Kept { slot, by_scope, by_this, body } => {
                    let key = |counts: bool, home: Home| if counts { home.entity } else { Symbol::NOBODY };
                    let number = self.scratch.trace.number(slot, key(by_scope, frame.scope), key(by_this, frame.this));
                    self.kept(number, body, frame)
                }
                Op::This(body) => self.value(body, &Frame { scope: frame.this, ..*frame }),
                Op::From(body) => self.value(body, &Frame { scope: frame.from, ..*frame }),
                Op::Named(kind, body) => self.named(kind, acc, body, frame),
                Op::Aggregate { fold, kind, body, memo } => self.aggregate(fold, kind, body, memo, frame),
                Op::Over(fold, body) => self.over(fold, acc, body, frame),
                Op::Element(first, keys) => self.element(first, keys, acc, frame),
                Op::Random(site) => frame.dice.at(site).uniform(),
                Op::Normal(site) => frame.dice.at(site).normal(),
                Op::Return => return acc,
            };
        }
    }

    /// The members of the set that a set expression evaluated to; a negative one was read abroad.
    pub fn members(&self, set: f64) -> &'a [Symbol] {
        if set.is_sign_negative() { self.abroad.members(-set) } else { self.store.members(set) }
    }

    fn pop(&mut self) -> f64 {
        self.scratch.stack.pop().unwrap_or_default()
    }

    fn going_abroad(&mut self) -> Evaluator<'_, TRACED> {
        Evaluator { program: self.program, store: self.abroad, abroad: self.abroad, scratch: self.scratch }
    }

    #[inline(never)]
    fn named(&mut self, kind: KindId, id: f64, body: Code, frame: &Frame) -> f64 {
        let layout = &self.program.layout;
        let scope = layout.find(kind, id).unwrap_or(layout.kind(kind).nobody);
        self.going_abroad().value(body, &Frame { scope, ..*frame })
    }

    #[inline(never)]
    fn aggregate(&mut self, fold: Aggregate, kind: KindId, body: Code, memo: Option<u32>, frame: &Frame) -> f64 {
        let (program, store) = (self.program, self.abroad);
        // A remembered result would hide its reads.
        if let Some(slot) = memo.filter(|_| !TRACED)
            && let (version, value) = self.scratch.memo[slot as usize]
            && version == store.version
        {
            return value;
        }
        if let Some(exists) = program.layout.kind(kind).exists.filter(|_| TRACED) {
            for &home in program.layout.members(kind) {
                self.note(home, exists, Read::SET, store.get(home, exists) != 0.0);
            }
        }
        let value = self.fold(fold, program.existing(kind, store), body, frame);
        if let Some(slot) = memo {
            self.scratch.memo[slot as usize] = (store.version, value);
        }
        value
    }

    #[inline(never)]
    fn over(&mut self, fold: Aggregate, set: f64, body: Code, frame: &Frame) -> f64 {
        let homes = &self.program.layout.homes;
        self.fold(fold, self.members(set).iter().map(|member| homes[member.index()]), body, frame)
    }

    #[inline(always)]
    fn fold(&mut self, fold: Aggregate, homes: impl Iterator<Item = Home>, body: Code, frame: &Frame) -> f64 {
        let (program, mut inner) = (self.program, self.going_abroad());
        if TRACED {
            inner.scratch.trace.open();
        }
        let mut values = homes.map(|home| {
            if TRACED {
                inner.scratch.trace.next_part();
            }
            // What is traced draws nothing.
            inner.value(body, &if TRACED { Frame { scope: home, ..*frame } } else { frame.visiting(home, program) })
        });
        let value = match fold {
            Aggregate::Any => f64::from(values.any(|value| value != 0.0)),
            Aggregate::All => f64::from(values.all(|value| value != 0.0)),
            Aggregate::Sum => values.fold(0.0, |sum, value| sum + value),
        };
        if TRACED {
            self.scratch.trace.close(fold != Aggregate::Sum && (value != 0.0) == (fold == Aggregate::Any));
        }
        value
    }

    #[inline(never)]
    fn kept(&mut self, number: u32, body: Code, frame: &Frame) -> f64 {
        let (value, can_change) = self.scratch.trace.kept[number as usize].unwrap_or_else(|| {
            let first = self.scratch.trace.reads.len();
            let value = self.value(body, frame);
            self.scratch.trace.keep(number, value, first)
        });
        if can_change {
            self.scratch.trace.reads.push(Read { spot: Spot::kept(number), range: Read::WHOLE_VALUE, answer: true });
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
