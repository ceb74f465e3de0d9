//! The interpreter for expressions. It only reads the state, so many can run at once.

use super::{CellId, Memos, Read, Registers, SortedKeys, WorkTable};
use crate::engine::program::{
    Check, Code, Column, Comparand, Elements, EntityAddr, FLAG_SET, FactorCode, Fold, Instruction, Jump, Op, Program,
    WHOLE_VALUE,
};
use crate::engine::state::{Changes, Members, Sets, Store};
use crate::engine::util::RngKey;
use crate::model::limits::MAX_ITEMS;
use crate::model::{Aggregate, KindId, Symbol};

/// The entities that an expression is about, and the key of its draws.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    #[doc(hidden)]
    pub scope: EntityAddr,
    #[doc(hidden)]
    pub this: EntityAddr,
    #[doc(hidden)]
    pub from: EntityAddr,
    #[doc(hidden)]
    pub rng: RngKey,
}

impl Frame {
    /// An entity on its own: nothing fired the event, and nothing is drawn.
    #[inline]
    #[doc(hidden)]
    pub fn of(addr: EntityAddr) -> Self {
        Self { scope: addr, this: addr, from: addr, rng: RngKey::default() }
    }

    /// The frame of one iteration of a loop over entities. Each has draws of its own.
    #[inline]
    #[doc(hidden)]
    pub fn visiting(self, addr: EntityAddr, program: &Program) -> Self {
        Self { scope: addr, rng: self.rng.named(program.entity_keys[addr.entity.index()]), ..self }
    }
}

/// The memory that evaluation reuses.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(super) stack: Vec<f64>,
    /// By slot.
    pub locals: Vec<f64>,
    pub(super) registers: Registers,
    /// By ranking.
    pub(super) sorted_keys: Vec<SortedKeys>,
    /// By uniform aggregate: the version of the store that the value is for, and the value.
    uniforms: Vec<(u64, f64)>,
    pub memos: Memos,
    /// How many entities loops have looked at, ever.
    pub(super) visits: u64,
    pub profile: Option<Box<WorkTable>>,
}

impl Scratch {
    pub fn new(program: &Program) -> Self {
        let sorted_keys = vec![SortedKeys::default(); program.rankings.len()];
        let locals = vec![0.0; program.layout.local_slots as usize];
        let (uniforms, memos) = (vec![(0, 0.0); program.aggregate_slots], Memos::new(program));
        Self { uniforms, memos, sorted_keys, locals, ..Self::default() }
    }
}

/// If `TRACKED`, it records in the scratch's [`Memos`] whatever it reads that can change. Tracked code has no
/// aggregate over a kind.
pub struct Evaluator<'a, const TRACKED: bool = false> {
    pub(super) program: &'a Program,
    pub(super) store: &'a Store,
    /// The store that `nation(...)` and aggregates read: `store` itself, or a snapshot while monthly rules run.
    pub(super) others: &'a Store,
    /// The log by which memos are kept valid. Without it, untracked code uses none.
    pub(super) changes: Option<&'a Changes>,
    pub(super) scratch: &'a mut Scratch,
}

impl<'a> Evaluator<'a> {
    #[inline(always)]
    pub fn new(program: &'a Program, store: &'a Store, scratch: &'a mut Scratch) -> Self {
        Self { program, store, others: store, changes: None, scratch }
    }

    #[inline(always)]
    pub fn with_snapshot(self, others: &'a Store) -> Self {
        Self { others, ..self }
    }

    /// A profile is to count all that the effects ask for, so it has no memos.
    #[inline(always)]
    pub fn with_memos(self, changes: &'a Changes) -> Self {
        Self { changes: self.program.places.is_empty().then_some(changes), ..self }
    }
}

impl<'a, const TRACKED: bool> Evaluator<'a, TRACKED> {
    #[inline(always)]
    pub fn tracked(&mut self) -> Evaluator<'_, true> {
        Evaluator {
            program: self.program,
            store: self.store,
            others: self.others,
            changes: None,
            scratch: self.scratch,
        }
    }

    #[inline(always)]
    pub(super) fn record(&mut self, addr: EntityAddr, column: Column, range: u16, answer: bool) {
        if TRACKED && self.program.layout.is_written[addr.row() + column.index()] {
            let answer = answer || range == WHOLE_VALUE;
            self.scratch.memos.reads.push(Read {
                cell: CellId::column(addr, column),
                member: Symbol::NOBODY,
                range,
                answer,
            });
        }
    }

    #[inline(always)]
    pub(super) fn load(&mut self, addr: EntityAddr, column: Column) -> f64 {
        self.record(addr, column, WHOLE_VALUE, true);
        self.store.get(addr, column)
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
        if self.scratch.profile.is_some() { self.counted_value(code, frame) } else { self.run(code, frame) }
    }

    #[cold]
    fn counted_value(&mut self, code: Code, frame: &Frame) -> f64 {
        self.counted(code, |evaluator| evaluator.value(code, frame))
    }

    /// The value for each of several frames.
    #[inline(always)]
    pub fn values(&mut self, code: Code, frames: impl Iterator<Item = Frame>, values: &mut [f64]) {
        values.iter_mut().zip(frames).for_each(|(value, frame)| *value = self.run(code, &frame));
    }

    /// The dispatch loop. It is inlined into loops over entities, as most bodies take less time than a call.
    #[inline(always)]
    pub(super) fn run(&mut self, code: Code, frame: &Frame) -> f64 {
        let (instructions, mut next, mut acc) = (self.program.instructions.as_slice(), code.0 as usize, 0.0);
        loop {
            let instruction = &instructions[next];
            let mut then = instruction.then[0];
            // A real branch lets the processor speculate, where a computed jump would wait for the result.
            if let Op::Check(check) = &instruction.op {
                let holds = self.check(check, frame);
                acc = 0.0;
                if holds {
                    std::hint::cold_path();
                    (acc, then) = (1.0, instruction.then[1]);
                }
            } else {
                acc = self.apply(&instruction.op, acc, frame);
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
    fn apply(&mut self, op: &Op, acc: f64, frame: &Frame) -> f64 {
        match *op {
            Op::Constant(value) => value,
            Op::Load(column) => self.load(frame.scope, column),
            Op::LoadWorld(column) => self.load(EntityAddr::WORLD, column),
            Op::ThisId => frame.this.entity.value(),
            Op::LoadLocal(slot) => self.scratch.locals[slot as usize],
            Op::StoreLocal(slot) => {
                self.scratch.locals[slot as usize] = acc;
                0.0
            }
            Op::Check(_) => unreachable!("`run` branches on these"),
            Op::Push => {
                self.scratch.stack.push(acc);
                0.0
            }
            Op::Unary(operator) => operator.apply(acc),
            Op::Binary(operator) => operator.apply(self.pop(), acc),
            Op::WithConstant(operator, value) => operator.apply(acc, value),
            Op::WithColumn(operator, column) => operator.apply(acc, self.load(frame.scope, column)),
            Op::WithWorld(operator, column) => operator.apply(acc, self.load(EntityAddr::WORLD, column)),
            Op::WithLocal(operator, slot) => operator.apply(acc, self.scratch.locals[slot as usize]),
            Op::Has => {
                let set = self.pop();
                self.has(set, Symbol::from_value(acc))
            }
            Op::In(column) => {
                let set = self.load(frame.scope, column);
                self.has(set, Symbol::from_value(acc))
            }
            Op::Size => self.members(acc).count() as f64,
            Op::Memo(index) => match self.memo(index, frame) {
                Some(value) => value,
                None => self.value(self.program.memos[index as usize].body, frame),
            },
            Op::Guard(index) => self.memo(index, frame).unwrap_or(1.0),
            Op::This(body) => self.value(body, &Frame { scope: frame.this, ..*frame }),
            Op::From(body) => self.value(body, &Frame { scope: frame.from, ..*frame }),
            Op::Named(kind, body) => {
                let scope = self.named(kind, acc);
                self.reading_others().value(body, &Frame { scope, ..*frame })
            }
            Op::LoadNamed(kind, column) => {
                let addr = self.named(kind, acc);
                self.reading_others().load(addr, column)
            }
            Op::Uniform(slot, body) => self.uniform(slot, body, frame),
            Op::Aggregate(fold, kind) => self.aggregate(fold, kind, frame),
            Op::Count(kind, scan) => self.count(kind, scan, frame),
            Op::Total(kind, scan) => self.total(kind, scan, frame),
            Op::Rank(slot) => self.rank(slot, frame),
            Op::Over(fold, selection) => self.over(fold, selection, frame),
            Op::Element(elements) => self.element(elements, acc, frame),
            Op::Length => self.store.lists[acc as usize].len() as f64,
            Op::Item => {
                let items = &self.store.lists[self.pop() as usize];
                *items.get(acc as usize).filter(|_| acc >= 0.0).unwrap_or(&0.0)
            }
            Op::Repeat(fold, slot) => self.repeat(fold, slot, acc, frame),
            Op::Random(site) => frame.rng.at(site).uniform(),
            Op::Normal(site) => frame.rng.at(site).normal(),
        }
    }

    #[inline(always)]
    fn has(&self, set: f64, member: Symbol) -> f64 {
        f64::from(self.sets_of(set).holds(set.abs(), member))
    }

    /// The members of the set that a set expression evaluated to.
    #[inline(always)]
    pub fn members(&self, set: f64) -> &'a Members {
        self.sets_of(set).members(set.abs())
    }

    /// A negative number stands for a set in `others`.
    #[inline(always)]
    fn sets_of(&self, set: f64) -> &'a Sets {
        if set.is_sign_negative() { &self.others.sets } else { &self.store.sets }
    }

    fn pop(&mut self) -> f64 {
        self.scratch.stack.pop().unwrap_or_default()
    }

    pub(super) fn reading_others(&mut self) -> Evaluator<'_, TRACKED> {
        Evaluator {
            program: self.program,
            store: self.others,
            others: self.others,
            changes: self.changes,
            scratch: self.scratch,
        }
    }

    #[inline(always)]
    pub(super) fn named(&self, kind: KindId, id: f64) -> EntityAddr {
        self.program.layout.find(kind, id).unwrap_or(self.program.layout.kind(kind).nobody)
    }

    #[inline(always)]
    fn uniform(&mut self, slot: u32, body: Code, frame: &Frame) -> f64 {
        if self.scratch.uniforms[slot as usize].0 != self.others.version {
            self.scratch.uniforms[slot as usize] = (self.others.version, self.value(body, frame));
        }
        self.scratch.uniforms[slot as usize].1
    }

    #[inline(never)]
    fn repeat(&mut self, fold: Fold, slot: u32, count: f64, frame: &Frame) -> f64 {
        let mut result = fold.how.of_none();
        for round in 0..(count.ceil() as u32).min(MAX_ITEMS as u32) {
            self.scratch.locals[slot as usize] = round.into();
            self.scratch.visits += 1;
            let part = self.value(fold.body, &Frame { rng: frame.rng.in_round(round), ..*frame });
            result = fold.how.operator().apply(result, part);
            if matches!(fold.how, Aggregate::Any | Aggregate::All) && result != fold.how.of_none() {
                break;
            }
        }
        result
    }

    #[inline(never)]
    fn element(&mut self, elements: Elements, key: f64, frame: &Frame) -> f64 {
        let addr = if elements.of_world { EntityAddr::WORLD } else { frame.scope };
        self.load(addr, self.program.layout.element(elements, key))
    }
}

impl<const TRACKED: bool> Evaluator<'_, TRACKED> {
    #[inline(always)]
    pub(super) fn check(&mut self, check: &Check, frame: &Frame) -> bool {
        match *check {
            Check::Flag(flag) => {
                let answer = self.store.flags.get(frame.scope.entity, flag);
                if TRACKED {
                    let cell = CellId::flag(&self.program.layout, frame.scope.entity, flag);
                    self.scratch.memos.reads.push(Read { cell, member: Symbol::NOBODY, range: FLAG_SET, answer });
                }
                answer
            }
            Check::InRange { of_world, column, low, high, range } => {
                let addr = if of_world { EntityAddr::WORLD } else { frame.scope };
                let value = self.store.get(addr, column);
                let answer = (low <= value) & (value <= high);
                self.record(addr, column, range, answer);
                answer
            }
            Check::Is(column, other, wanted) => {
                (self.comparand(other, frame) == self.load(frame.scope, column)) == wanted
            }
            Check::Holds(column, member) => {
                let member = Symbol::from_value(self.comparand(member, frame));
                self.store.sets.holds(self.load(frame.scope, column), member)
            }
            Check::Among(set) => self.program.constant_sets[set as usize].bits.contains(frame.scope.entity.index()),
        }
    }

    #[inline(always)]
    fn comparand(&mut self, comparand: Comparand, frame: &Frame) -> f64 {
        match comparand {
            Comparand::Constant(value) => value,
            Comparand::This => frame.this.entity.value(),
            Comparand::World(column) => self.load(EntityAddr::WORLD, column),
            Comparand::Local(slot) => self.scratch.locals[slot as usize],
            Comparand::Computed(code) => self.value(code, frame),
        }
    }
}

impl Evaluator<'_> {
    /// Drops the `addrs` that fail one of the checks with which a condition begins. Each check is a short loop, in
    /// which the cache misses overlap. Returns the rest of the condition, if there is any.
    pub(super) fn screen(&mut self, addrs: &mut Vec<EntityAddr>, mut condition: Code, frame: &Frame) -> Option<Code> {
        while !addrs.is_empty() {
            let (mut check, wanted, then) = match self.program.instructions[condition.0 as usize] {
                Instruction { op: Op::Check(check), then: [Jump::NO | Jump::RETURN, then] } => (check, true, then),
                Instruction { op: Op::Check(check), then: [then, Jump::NO] } => (check, false, then),
                _ => break,
            };
            if let Check::Is(_, comparand, _) | Check::Holds(_, comparand) = &mut check {
                *comparand = Comparand::Constant(self.comparand(*comparand, frame));
            }
            addrs.retain(|&scope| self.check(&check, &Frame { scope, ..*frame }) == wanted);
            match then {
                Jump::YES => return None,
                Jump::RETURN if wanted => return None,
                Jump::NO | Jump::RETURN => addrs.clear(),
                Jump(ahead) => condition.0 += ahead,
            }
        }
        Some(condition)
    }
}
