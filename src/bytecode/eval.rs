//! The expression machine. It only reads the state, so many can run at once.

use super::dice::Dice;
use super::layout::Home;
use super::op::{Code, Op};
use super::program::{FactorCode, Program};
use super::store::Store;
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
}

impl Scratch {
    pub fn new(program: &Program) -> Self {
        Self { stack: Vec::new(), memo: vec![(0, 0.0); program.memo_slots] }
    }
}

pub struct Evaluator<'a> {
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
                Op::Load(column) => store.get(frame.scope, column),
                Op::LoadWorld(column) => store.get(Home::WORLD, column),
                Op::Flag(flag) => f64::from(store.flags.get(frame.scope.entity, flag)),
                Op::Test(test, wanted) => {
                    let home = if test.of_world { Home::WORLD } else { frame.scope };
                    f64::from(test.holds(store.get(home, test.column)) == wanted)
                }
                Op::Push => {
                    self.scratch.stack.push(acc);
                    acc
                }
                Op::Unary(operator) => operator.apply(acc),
                Op::Binary(operator) => operator.apply(self.pop(), acc),
                Op::WithConstant(operator, value) => operator.apply(acc, value),
                Op::WithColumn(operator, column) => operator.apply(acc, store.get(frame.scope, column)),
                Op::Has => {
                    let set = self.pop();
                    f64::from(self.members(set).binary_search(&Symbol::from_value(acc)).is_ok())
                }
                Op::SkipIf(decisive, count) => {
                    if (acc != 0.0) == decisive {
                        next += count as usize;
                    }
                    acc
                }
                Op::This(body) => self.value(body, &Frame { scope: frame.this, ..*frame }),
                Op::From(body) => self.value(body, &Frame { scope: frame.from, ..*frame }),
                Op::Named(kind, body) => self.named(kind, acc, body, frame),
                Op::Aggregate { fold, kind, body, memo } => self.aggregate(fold, kind, body, memo, frame),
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

    fn going_abroad(&mut self) -> Evaluator<'_> {
        Evaluator::new(self.program, self.abroad, self.scratch)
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
        if let Some(slot) = memo
            && let (version, value) = self.scratch.memo[slot as usize]
            && version == store.version
        {
            return value;
        }
        let mut inner = self.going_abroad();
        let mut values = program.existing(kind, store).map(|home| inner.value(body, &frame.visiting(home, program)));
        let value = match fold {
            Aggregate::Any => f64::from(values.any(|value| value != 0.0)),
            Aggregate::All => f64::from(values.all(|value| value != 0.0)),
            Aggregate::Sum => values.fold(0.0, |sum, value| sum + value),
        };
        if let Some(slot) = memo {
            self.scratch.memo[slot as usize] = (store.version, value);
        }
        value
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
