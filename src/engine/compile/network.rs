//! Builds a [`Network`]: splits each trigger into gate and residual, numbers the atoms, and indexes who reads them.

use std::ops::Range;

use foldhash::HashSet;
use indexmap::IndexSet;

use super::{Conjunct, FactorValue, KindTriggers, TriggerIr};
use crate::engine::program::{
    Atom, Clause, Clock, Column, ColumnInfo, Conjunction, Flag, HazardFactor, Layout, Literal, Meaning, NO_ENTRY,
    Network, TABLED_FACTORS, Test, TestKind, TextColumn, Threshold, ThresholdList, Watcher, WrittenBy, negation_unless,
};
use crate::engine::util::Csr;
use crate::model::{KindId, Model, Statement, StatementKind, Type, VariableId, name_key};

const ALWAYS: Literal = Literal { atom: 0, negation: 0 };

/// The lengths of list that are lazy. A shorter one is cheap to keep whole; inserting into a longer one is too slow.
const LAZY_LENGTHS: Range<usize> = 24..1 << 14;

/// Few is less than one in this many.
const FEW_ENTITIES: usize = 8;

/// A clock that reads an atom, and where.
#[derive(Clone, Copy)]
struct Dependent {
    clock: u32,
    in_gate: bool,
}

pub fn build_network(triggers: KindTriggers, model: &Model, layout: &Layout, timers: &[Option<u32>]) -> Network {
    let KindTriggers { kind, is_daily, all, predicates, costs, readers, text_columns } = triggers;
    let network = Network {
        kind,
        is_daily,
        by_event: vec![NO_ENTRY; model.events.len()],
        volatile: vec![0; all.len().div_ceil(64)],
        first_factors: vec![0],
        flags: vec![NO_ENTRY; layout.flags.len()],
        predicates,
        readers,
        text_columns: text_columns.into_iter().map(|column| TextColumn { column, ..TextColumn::default() }).collect(),
        ..Network::default()
    };
    let mut rule_written = HashSet::from_iter(model.world.kind(kind).exists);
    for rule in model.rules.iter().filter(|rule| rule.is_simultaneous) {
        Statement::walk(&rule.body, &mut |statement| {
            if let StatementKind::Assign(variable, _) = statement.kind {
                rule_written.insert(variable);
            }
        });
    }
    let atoms = [Atom::Always].into_iter().chain((0..network.predicates.len() as u32).map(Atom::Predicate)).collect();
    let (edges, watchers) = Default::default();
    let mut builder = NetworkBuilder { model, layout, timers, rule_written, network, costs, atoms, edges, watchers };
    builder.lay_out(all);
    builder.finish()
}

struct NetworkBuilder<'w> {
    model: &'w Model,
    layout: &'w Layout,
    timers: &'w [Option<u32>],
    /// The variables that rules assign, and `exists`, which every clock reads.
    rule_written: HashSet<VariableId>,
    network: Network,
    costs: Vec<u32>,
    atoms: IndexSet<Atom, foldhash::fast::RandomState>,
    /// The (group, clock) entries of [`Network::dependents`].
    edges: Vec<(u32, u32)>,
    /// Each with its atom.
    watchers: Vec<(u32, Watcher)>,
}

impl NetworkBuilder<'_> {
    /// Indexes the atoms: thresholds by column, in order; flags by number; and equalities and links by column.
    fn place_atoms(&mut self) {
        let Network { text_columns, text_column_of, predicates, .. } = &mut self.network;
        for (index, &TextColumn { column, .. }) in (0..).zip(&*text_columns) {
            text_column_of.resize(text_column_of.len().max(column.index() + 1), NO_ENTRY);
            text_column_of[column.index()] = index;
        }
        for (number, link) in (0..).zip(&*predicates).filter_map(|(number, it)| Some((number, it.link?.0))) {
            text_columns[link as usize].followers.push(number);
        }
        let mut thresholds = Vec::new();
        for (atom, &meaning) in (0..).zip(&self.atoms) {
            match meaning {
                Atom::Threshold { of_world, column, cutoff } => {
                    let order = (
                        !self.written_by_rules(of_world, column),
                        !self.is_volatile(of_world, column),
                        of_world,
                        column,
                    );
                    thresholds.push((order, Threshold { cutoff: f64::from_bits(cutoff), atom }));
                }
                Atom::Flag(flag) => self.network.flags[flag.index()] = atom,
                Atom::Equals(column, text) => {
                    let index = self.network.text_column_of[column.index()];
                    self.network.text_columns[index as usize].equalities.insert(text, atom);
                }
                Atom::Always | Atom::Among(_) | Atom::Predicate(_) => {}
            }
        }
        thresholds.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.cutoff.total_cmp(&b.1.cutoff)));
        self.network.own.by_column = vec![NO_ENTRY; self.layout.kind(self.network.kind).columns.len()];
        self.network.world.by_column = vec![NO_ENTRY; self.layout.kind(KindId::WORLD).columns.len()];
        for list in thresholds.chunk_by(|a, b| a.0 == b.0) {
            let (.., of_world, column) = list[0].0;
            self.add_list(of_world, column, list.iter().map(|threshold| threshold.1).collect());
        }
    }

    fn add_list(&mut self, of_world: bool, column: Column, thresholds: Vec<Threshold>) {
        let is_volatile = !of_world && self.is_volatile(of_world, column);
        self.network.rule_lists += usize::from(self.written_by_rules(of_world, column));
        self.network.volatile_lists += usize::from(is_volatile);
        let lists = if of_world { &mut self.network.world } else { &mut self.network.own };
        lists.by_column[column.index()] = lists.all.len() as u32;
        lists.all.push(ThresholdList {
            column,
            is_lazy: is_volatile && LAZY_LENGTHS.contains(&thresholds.len()),
            thresholds,
        });
    }

    fn info(&self, of_world: bool, column: Column) -> ColumnInfo {
        self.layout.info(if of_world { KindId::WORLD } else { self.network.kind }, column)
    }

    fn written_by_rules(&self, of_world: bool, column: Column) -> bool {
        !of_world && self.info(of_world, column).writer == WrittenBy::Rules
    }

    /// Whether a column is likely to change often, which keeps it out of gates.
    fn is_volatile(&self, of_world: bool, column: Column) -> bool {
        let info = self.info(of_world, column);
        match info.meaning {
            Meaning::Variable(variable) if !of_world && info.writer != WrittenBy::Nothing => {
                self.model.world.variable(variable).of_type == Type::Number || self.rule_written.contains(&variable)
            }
            meaning => matches!(meaning, Meaning::Month | Meaning::Day),
        }
    }

    fn lay_out(&mut self, triggers: Vec<TriggerIr>) {
        let is_simple = |trigger: &TriggerIr| self.is_simple(trigger);
        let (simple, others): (Vec<TriggerIr>, Vec<TriggerIr>) = triggers.into_iter().partition(is_simple);
        let split = |mut trigger: TriggerIr, in_gate: fn(&Self, &Conjunct) -> bool| {
            let residual: Vec<Conjunct> = trigger.condition.extract_if(.., |it| !in_gate(self, it)).collect();
            (trigger, residual)
        };
        let mut triggers: Vec<_> = simple.into_iter().map(|it| split(it, Self::seldom_changes)).collect();
        triggers.sort_by_cached_key(|(trigger, residual)| {
            let count = |shape: Shape| residual.iter().filter(|conjunct| shape_of(conjunct) == shape).count();
            ((count(Shape::Clause) + count(Shape::Literal).div_ceil(2)).max(1), trigger.factors.len())
        });
        let simple = triggers.len();
        triggers.extend(others.into_iter().map(|it| split(it, Self::changes_for_all_at_once)));
        self.network.simple = simple;
        // What is read every month lies together, and so do the atoms of one clock.
        for (clock, (trigger, residual)) in (0..).zip(&triggers) {
            if (clock as usize) < simple {
                self.add_simple(clock, trigger, residual);
            } else {
                self.add_condition(clock, residual, None);
                trigger.factors.iter().for_each(|(when, amount)| self.add_condition(clock, when, amount.predicate()));
            }
            self.network.factors.extend(trigger.factors.iter().map(|&(_, amount)| HazardFactor {
                value: if let FactorValue::Constant(value) = amount { value } else { 1.0 },
                dynamic: amount.predicate(),
            }));
            self.network.first_factors.push(self.network.factors.len() as u32);
        }
        for (clock, (trigger, _)) in (0..).zip(triggers) {
            let gate = self.conjunction(&trigger.condition, Dependent { clock, in_gate: true });
            self.network.gates.push(gate);
            let event = self.model.event(trigger.event);
            self.network.by_event[trigger.event.index()] = clock;
            self.network.clocks.push(Clock {
                event: trigger.event,
                key: name_key(&event.id),
                is_decision: event.is_decision(),
                entities: trigger.entities,
            });
        }
    }

    fn is_simple(&self, trigger: &TriggerIr) -> bool {
        // No product of such is negative, or 0 times infinity.
        let is_positive_finite =
            |amount: FactorValue| matches!(amount, FactorValue::Constant(value) if value.is_finite() && value > 0.0);
        let is_a_literal = |when: &[Conjunct]| when.len() <= 1 && when.iter().all(|it| shape_of(it) == Shape::Literal);
        // Few of an atom's changes matter to a clock that few entities have, and only watching can tell which.
        trigger.entities.len() >= self.layout.kind(self.network.kind).members.len() / FEW_ENTITIES
            && trigger.condition.iter().all(|conjunct| shape_of(conjunct) != Shape::Nested)
            && trigger.factors.len() <= TABLED_FACTORS
            && trigger.factors.iter().all(|(when, amount)| is_a_literal(when) && is_positive_finite(*amount))
    }

    fn is_volatile_atom(&self, atom: Atom) -> bool {
        matches!(atom, Atom::Threshold { of_world, column, .. } if self.is_volatile(of_world, column))
    }

    fn seldom_changes(&self, conjunct: &Conjunct) -> bool {
        // A cool-down comes and goes often, and seldom holds for every entity at once.
        let is_timed = |flag: Flag| self.timers.get(flag.index()).is_some_and(Option::is_some);
        !matches!(*conjunct, Conjunct::Is(Atom::Flag(flag), false) if is_timed(flag))
            && !conjunct.reads(&|atom| self.is_volatile_atom(atom))
    }

    fn changes_for_all_at_once(&self, conjunct: &Conjunct) -> bool {
        matches!(conjunct, Conjunct::Is(Atom::Among(_) | Atom::Threshold { of_world: true, .. }, _))
            && self.seldom_changes(conjunct)
    }

    fn add_simple(&mut self, clock: u32, trigger: &TriggerIr, residual: &[Conjunct]) {
        let dependent = Dependent { clock, in_gate: false };
        let residual = self.conjunction(residual, dependent);
        self.network.residuals.push(residual);
        for (when, _) in &trigger.factors {
            let literal = if let [Conjunct::Is(atom, wanted)] = when[..] {
                self.literal(atom, wanted, dependent)
            } else {
                ALWAYS
            };
            self.network.whens.push(literal);
        }
    }

    /// `value` is the predicate of the dynamic factor whose condition this is.
    fn add_condition(&mut self, clock: u32, conjuncts: &[Conjunct], value: Option<u32>) {
        let start = self.network.tests.len() as u32;
        self.add_tests(clock, conjuncts);
        value.into_iter().for_each(|number| self.add_test(clock, Atom::Predicate(number), |_| TestKind::Value));
        self.network.conditions.push(start..self.network.tests.len() as u32);
    }

    fn add_tests(&mut self, clock: u32, conjuncts: &[Conjunct]) {
        let mut conjuncts: Vec<&Conjunct> = conjuncts.iter().collect();
        conjuncts.sort_by_cached_key(|conjunct| self.rank(conjunct));
        for conjunct in conjuncts {
            match *conjunct {
                Conjunct::Is(atom @ Atom::Predicate(number), wanted) => {
                    self.add_test(clock, atom, |_| TestKind::Predicate(number, wanted))
                }
                Conjunct::Is(atom, wanted) => self.add_test(clock, atom, |number| TestKind::Atom(number, wanted)),
                Conjunct::NotAll(ref inner) => {
                    let position = self.network.tests.len();
                    self.add_test(clock, Atom::Always, TestKind::NotAll);
                    self.add_tests(clock, inner);
                    self.network.tests[position].kind = TestKind::NotAll(self.network.tests.len() as u32);
                }
            }
        }
    }

    /// `kind` is given the atom's number.
    fn add_test(&mut self, clock: u32, atom: Atom, kind: impl FnOnce(u32) -> TestKind) {
        let (number, Network { tests, conditions, .. }) = (self.atoms.insert_full(atom).0 as u32, &mut self.network);
        self.watchers.push((number, Watcher { test: tests.len() as u32, condition: conditions.len() as u32, clock }));
        tests.push(Test { kind: kind(number), watcher: 0 });
    }

    /// Cheap tests go first, as a predicate is evaluated only for the entities that pass all before it. Among equals,
    /// so do those that are likely to fail for a long time, as nothing after them is then watched.
    fn rank(&self, conjunct: &Conjunct) -> (u32, u8) {
        let mut cost = 0u32;
        conjunct.visit(&mut |atom| {
            if let Atom::Predicate(predicate) = atom {
                cost = cost.saturating_add(self.costs[predicate as usize]);
            }
        });
        let likelihood = match *conjunct {
            Conjunct::Is(Atom::Always | Atom::Among(_), _) => 0,
            Conjunct::Is(Atom::Flag(_) | Atom::Equals(..), true) => 1,
            Conjunct::Is(..) if self.seldom_changes(conjunct) => 2,
            Conjunct::Is(..) => 3,
            Conjunct::NotAll(_) => 4,
        };
        (cost, likelihood)
    }

    fn conjunction(&mut self, conjuncts: &[Conjunct], dependent: Dependent) -> Conjunction {
        let of_shape = |shape: Shape| conjuncts.iter().filter(move |conjunct| shape_of(conjunct) == shape);
        let mut clauses = Vec::new();
        for two in of_shape(Shape::Literal).collect::<Vec<&Conjunct>>().chunks(2) {
            clauses.push(self.clause(two.iter().copied(), true, dependent));
        }
        for conjunct in of_shape(Shape::Clause) {
            if let Conjunct::NotAll(both) = conjunct {
                clauses.push(self.clause(both.iter(), false, dependent));
            }
        }
        let (first, start) =
            (clauses.pop().unwrap_or(Clause::new([ALWAYS; 2], true)), self.network.clauses.len() as u32);
        self.network.clauses.extend(clauses);
        Conjunction { first, others: (start, self.network.clauses.len() as u32) }
    }

    /// There are one or two `singles`.
    fn clause<'d>(
        &mut self,
        singles: impl Iterator<Item = &'d Conjunct>,
        must_hold: bool,
        dependent: Dependent,
    ) -> Clause {
        let mut literals = [ALWAYS; 2];
        for (literal, single) in literals.iter_mut().zip(singles) {
            if let &Conjunct::Is(atom, wanted) = single {
                *literal = self.literal(atom, wanted, dependent);
            }
        }
        Clause::new(literals, must_hold)
    }

    /// Also records that the clock depends on the atom.
    fn literal(&mut self, atom: Atom, wanted: bool, dependent: Dependent) -> Literal {
        let number = self.atoms.insert_full(atom).0 as u32;
        let is_volatile =
            matches!(atom, Atom::Threshold { of_world: false, column, .. } if self.is_volatile(false, column));
        self.network.volatile[dependent.clock as usize / 64] |= u64::from(is_volatile) << (dependent.clock % 64);
        self.edges.push((2 * number + u32::from(!dependent.in_gate), dependent.clock));
        Literal { atom: number, negation: negation_unless(wanted) }
    }

    fn finish(mut self) -> Network {
        self.place_atoms();
        let mut lazy = vec![None; self.atoms.len()];
        for (number, list) in (0..).zip(&self.network.own.all).filter(|list| list.1.is_lazy) {
            (0..)
                .zip(&list.thresholds)
                .for_each(|(index, threshold)| lazy[threshold.atom as usize] = Some((number, index)));
        }
        let watched = self.watchers.iter().map(|&(atom, watcher)| (atom, watcher.clock));
        let reads = self.edges.iter().map(|&(group, clock)| (group / 2, clock)).chain(watched);
        let lazy_reads = reads.filter_map(|(atom, clock)| Some((clock, lazy[atom as usize]?)));
        self.network.lazy_thresholds = Csr::new(self.network.clocks.len(), lazy_reads.collect());
        let watchers = Csr::new(self.atoms.len(), std::mem::take(&mut self.watchers));
        (0..).zip(watchers.all()).for_each(|(index, it)| self.network.tests[it.test as usize].watcher = index);
        let is_wanted = |&atom: &usize| !watchers.of(atom).is_empty() && self.is_volatile_atom(self.atoms[atom]);
        self.network.watched_volatile = (0..self.atoms.len()).filter(is_wanted).map(|atom| atom as u32).collect();
        self.network.watchers = watchers;
        self.network.atoms = self.atoms.into_iter().collect();
        self.network.dependents = Csr::new(2 * self.network.atoms(), self.edges);
        let is_volatile = |&clock: &u32| self.network.volatile[clock as usize / 64] >> (clock % 64) & 1 == 1;
        let only_volatile = |atom| matches!(self.network.dependents(atom), [[], rest] if rest.iter().all(is_volatile));
        self.network.only_volatile_readers = (0..self.network.atoms() as u32).map(only_volatile).collect();
        self.network
    }
}

/// Whether a conjunct is half of a clause, a whole one, or too much for one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Literal,
    Clause,
    Nested,
}

fn shape_of(conjunct: &Conjunct) -> Shape {
    match conjunct {
        Conjunct::Is(Atom::Predicate(_), _) => Shape::Nested,
        Conjunct::Is(..) => Shape::Literal,
        Conjunct::NotAll(both) if both.len() == 2 && both.iter().all(|either| shape_of(either) == Shape::Literal) => {
            Shape::Clause
        }
        Conjunct::NotAll(_) => Shape::Nested,
    }
}
