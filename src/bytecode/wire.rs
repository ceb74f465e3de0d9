//! Numbers the atoms and the clocks, and lays their formulas out flat.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::circuit::{Circuit, Clock, Conjunction, Ladder, Ladders, Literal, Part, Watch};
use super::circuit::{Factor, SEATS, Seat, TABLED_FACTORS, UNHEARD};
use super::groups::Groups;
use super::layout::{Column, ColumnInfo, Flag, Layout, Meaning, Writer};
use super::logic::{Amount, Atom, Demand, Draft, Drafts};
use crate::model::{KindId, Model, Statement, StatementKind, Type, VariableId, name_key};

const ALWAYS: Literal = Literal { atom: 0, flip: 0 };

/// A shorter ladder is not worth pruning, and making room for a rung in a longer one would take too long.
const RUNGS_ON_DEMAND: Range<usize> = 24..1 << 14;

/// Where an atom is read.
#[derive(Clone, Copy)]
struct Listener {
    clock: u32,
    seat: Seat,
}

pub fn wire(drafts: Drafts, model: &Model, layout: &Layout, timers: &[Option<u32>]) -> Circuit {
    let Drafts { kind, all, puzzles, costs, readers } = drafts;
    let circuit = Circuit {
        kind,
        clocks: Vec::new(),
        by_event: vec![UNHEARD; model.events.len()],
        gates: Vec::new(),
        hurdles: Vec::new(),
        plain: 0,
        fickle: vec![0; all.len().div_ceil(64)],
        whens: Vec::new(),
        factors: Vec::new(),
        formulas: Vec::new(),
        literals: Vec::new(),
        parts: Vec::new(),
        heights: vec![f64::NEG_INFINITY],
        own: Ladders::default(),
        swept: 0,
        fickle_ladders: 0,
        world: Ladders::default(),
        flags: vec![UNHEARD; layout.flags.len()],
        heard_flags: Vec::new(),
        puzzles,
        first_puzzle: 0,
        readers,
        listeners: Groups::default(),
        demands: Groups::default(),
    };
    let mut ruled = HashSet::from_iter(model.world.kind(kind).exists);
    for rule in &model.rules {
        Statement::walk(&rule.body, &mut |statement| {
            if let StatementKind::Assign(variable, _) = statement.kind {
                ruled.insert(variable);
            }
        });
    }
    let mut wiring =
        Wiring { model, layout, timers, ruled, circuit, costs, rungs: HashMap::default(), heard: Vec::new() };
    wiring.number_atoms(&all);
    wiring.lay_out(all);
    wiring.finish()
}

struct Wiring<'w> {
    model: &'w Model,
    layout: &'w Layout,
    timers: &'w [Option<u32>],
    /// The variables that rules assign, and `exists`, which every clock reads.
    ruled: HashSet<VariableId>,
    circuit: Circuit,
    costs: Vec<u32>,
    rungs: HashMap<Atom, u32>,
    /// A group of [`Circuit::listeners`], with a clock that belongs there.
    heard: Vec<(u32, u32)>,
}

impl Wiring<'_> {
    fn number_atoms(&mut self, drafts: &[Draft]) {
        let (mut rungs, mut flags) = (Vec::new(), Vec::new());
        for draft in drafts {
            for demand in draft.condition.iter().chain(draft.factors.iter().flat_map(|factor| &factor.0)) {
                demand.visit(&mut |atom| match atom {
                    Atom::Rung { of_world, column, height } if self.rungs.insert(atom, 0).is_none() => {
                        rungs.push((
                            (!self.is_swept(of_world, column), !self.is_fickle(of_world, column), of_world, column),
                            f64::from_bits(height),
                        ));
                    }
                    Atom::Flag(flag) => flags.push(flag),
                    _ => {}
                });
            }
        }
        rungs.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        self.circuit.own.by_column = vec![UNHEARD; self.layout.kind(self.circuit.kind).columns.len()];
        self.circuit.world.by_column = vec![UNHEARD; self.layout.kind(KindId::WORLD).columns.len()];
        for ladder in rungs.chunk_by(|a, b| a.0 == b.0) {
            let (.., of_world, column) = ladder[0].0;
            self.add_ladder(of_world, column, ladder.iter().map(|rung| rung.1));
        }
        self.circuit.first_puzzle = self.circuit.heights.len() as u32;
        for flag in flags {
            if self.circuit.flags[flag.index()] == UNHEARD {
                self.circuit.flags[flag.index()] = self.circuit.first_puzzle;
                self.circuit.first_puzzle += 1;
                self.circuit.heard_flags.push(flag);
            }
        }
    }

    fn add_ladder(&mut self, of_world: bool, column: Column, heights: impl Iterator<Item = f64>) {
        self.circuit.swept += usize::from(self.is_swept(of_world, column));
        let is_fickle = !of_world && self.is_fickle(of_world, column);
        self.circuit.fickle_ladders += usize::from(is_fickle);
        let Circuit { heights: all, own, world, .. } = &mut self.circuit;
        let first = all.len() as u32;
        for height in heights {
            self.rungs.insert(Atom::Rung { of_world, column, height: height.to_bits() }, all.len() as u32);
            all.push(height);
        }
        let ladders = if of_world { world } else { own };
        ladders.by_column[column.index()] = ladders.all.len() as u32;
        let rungs = first..all.len() as u32;
        ladders.all.push(Ladder { column, is_on_demand: is_fickle && RUNGS_ON_DEMAND.contains(&rungs.len()), rungs });
    }

    fn info(&self, of_world: bool, column: Column) -> ColumnInfo {
        self.layout.info(if of_world { KindId::WORLD } else { self.circuit.kind }, column)
    }

    fn is_swept(&self, of_world: bool, column: Column) -> bool {
        !of_world && self.info(of_world, column).writer == Writer::Rules
    }

    /// Whether a column is apt to change again and again, and so has no place in a gate.
    fn is_fickle(&self, of_world: bool, column: Column) -> bool {
        let info = self.info(of_world, column);
        match info.meaning {
            Meaning::Variable(variable) if !of_world && info.writer != Writer::Nothing => {
                self.model.world.variable(variable).of_type == Type::Number || self.ruled.contains(&variable)
            }
            meaning => meaning == Meaning::Month,
        }
    }

    fn lay_out(&mut self, drafts: Vec<Draft>) {
        let is_hurdle = |demand: &Demand| {
            // A cool-down comes and goes often, and never shuts out everyone.
            let is_timed = |flag: Flag| self.timers.get(flag.index()).is_some_and(Option::is_some);
            matches!(*demand, Demand::Is(Atom::Flag(flag), false) if is_timed(flag))
                || shape_of(demand) == Shape::Hard
                || demand.reads(
                    &|atom| matches!(atom, Atom::Rung { of_world, column, .. } if self.is_fickle(of_world, column)),
                )
        };
        let split = |mut draft: Draft| {
            let hurdles: Vec<Demand> = draft.condition.extract_if(.., |demand| is_hurdle(demand)).collect();
            (draft, hurdles)
        };
        let mut drafts: Vec<(Draft, Vec<Demand>)> = drafts.into_iter().map(split).collect();
        drafts.sort_by_cached_key(|(draft, hurdles)| {
            let count = |shape: Shape| hurdles.iter().filter(|demand| shape_of(demand) == shape).count();
            (!is_plain(draft, hurdles), count(Shape::Pair), count(Shape::Single), draft.factors.len())
        });
        self.circuit.plain = drafts.partition_point(|(draft, hurdles)| is_plain(draft, hurdles));
        // The hurdles are read every month, so they lie together.
        for (clock, (_, hurdles)) in (0..).zip(&drafts) {
            let hurdles = self.conjunction(hurdles, Listener { clock, seat: Seat::Surface }, Seat::Depths);
            self.circuit.hurdles.push(hurdles);
        }
        for (clock, (draft, _)) in (0..).zip(drafts) {
            let gate = self.conjunction(&draft.condition, Listener { clock, seat: Seat::Gate }, Seat::Gate);
            self.circuit.gates.push(gate);
            let first = self.circuit.factors.len() as u32;
            for (when, amount) in &draft.factors {
                self.add_factor(when, *amount, Listener { clock, seat: Seat::Surface });
            }
            let event = self.model.event(draft.event);
            self.circuit.by_event[draft.event.index()] = clock;
            self.circuit.clocks.push(Clock {
                event: draft.event,
                key: name_key(&event.id),
                is_decision: event.is_decision(),
                factors: (first, self.circuit.factors.len() as u32),
                entities: draft.entities,
            });
        }
    }

    fn add_factor(&mut self, when: &[Demand], amount: Amount, listener: Listener) {
        let (literal, formula) = match *when {
            [] => (ALWAYS, None),
            [Demand::Is(atom, wanted)] if is_a_literal(when) => (self.literal(atom, wanted, listener), None),
            _ => {
                let formula = self.conjunction(when, listener, listener.seat);
                self.circuit.formulas.push(formula);
                (ALWAYS, Some(self.circuit.formulas.len() as u32 - 1))
            }
        };
        let (value, live) = match amount {
            Amount::Constant(value) => (value, None),
            Amount::Puzzle(puzzle) => {
                self.literal(Atom::Puzzle(puzzle), true, listener);
                (1.0, Some(puzzle))
            }
        };
        self.circuit.whens.push(literal);
        self.circuit.factors.push(Factor { value, formula, live });
    }

    /// The harder parts are heard from the seat `deeper`.
    fn conjunction(&mut self, demands: &[Demand], listener: Listener, deeper: Seat) -> Conjunction {
        let of_shape = |shape: Shape| demands.iter().filter(move |demand| shape_of(demand) == shape);
        let first = self.circuit.literals.len() as u32;
        let [singles, pairs] = [Shape::Single, Shape::Pair].map(|shape| {
            of_shape(shape).for_each(|demand| self.push_literals(demand, true, listener));
            of_shape(shape).count() as u32
        });

        // A puzzle is put only to those who have passed all that is cheaper.
        let mut hard: Vec<&Demand> = of_shape(Shape::Hard).collect();
        hard.sort_by_cached_key(|demand| self.cost(demand));
        let listener = Listener { seat: deeper, ..listener };
        let part = |demand: &Demand| match demand {
            &Demand::Is(atom, wanted) => {
                let number = self.literal(atom, wanted, listener).atom - self.circuit.first_puzzle;
                Part::Puzzle { number, wanted, is_polled: self.circuit.puzzles[number as usize].watch == Watch::Polled }
            }
            Demand::NotAll(inner) => Part::Unless(self.conjunction(inner, listener, deeper)),
        };
        let parts: Vec<Part> = hard.into_iter().map(part).collect();
        let first_part = self.circuit.parts.len() as u32;
        self.circuit.parts.extend(parts);
        Conjunction { first, singles, pairs, parts: (first_part, self.circuit.parts.len() as u32) }
    }

    fn cost(&self, demand: &Demand) -> u32 {
        let mut cost = 0u32;
        demand.visit(&mut |atom| {
            if let Atom::Puzzle(puzzle) = atom {
                cost = cost.saturating_add(self.costs[puzzle as usize]);
            }
        });
        cost
    }

    fn push_literals(&mut self, demand: &Demand, truth: bool, listener: Listener) {
        match demand {
            &Demand::Is(atom, wanted) => {
                let literal = self.literal(atom, wanted == truth, listener);
                self.circuit.literals.push(literal);
            }
            Demand::NotAll(both) => both.iter().for_each(|either| self.push_literals(either, false, listener)),
        }
    }

    /// Also signs the clock up for news of the atom.
    fn literal(&mut self, atom: Atom, wanted: bool, listener: Listener) -> Literal {
        let number = match atom {
            Atom::Always => ALWAYS.atom,
            Atom::Rung { .. } => self.rungs[&atom],
            Atom::Flag(flag) => self.circuit.flags[flag.index()],
            Atom::Puzzle(puzzle) => self.circuit.first_puzzle + puzzle,
        };
        let is_fickle = matches!(atom, Atom::Rung { of_world: false, column, .. } if self.is_fickle(false, column));
        self.circuit.fickle[listener.clock as usize / 64] |= u64::from(is_fickle) << (listener.clock % 64);
        self.heard.push((SEATS as u32 * number + listener.seat as u32, listener.clock));
        Literal { atom: number, flip: if wanted { 0 } else { u32::MAX } }
    }

    fn finish(mut self) -> Circuit {
        let ladders = &self.circuit.own.all;
        let demands = self.heard.iter().filter_map(|&(group, clock)| {
            let atom = group / SEATS as u32;
            let number = ladders.partition_point(|ladder| ladder.rungs.end <= atom);
            let ladder = ladders.get(number)?;
            (ladder.is_on_demand && ladder.rungs.contains(&atom)).then_some((clock, (number as u32, atom)))
        });
        self.circuit.demands = Groups::new(self.circuit.clocks.len(), demands.collect());
        self.circuit.listeners = Groups::new(SEATS * self.circuit.atoms(), self.heard);
        self.circuit
    }
}

/// Which part of a [`Conjunction`] a demand goes into.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Single,
    Pair,
    Hard,
}

fn shape_of(demand: &Demand) -> Shape {
    match demand {
        Demand::Is(Atom::Puzzle(_), _) => Shape::Hard,
        Demand::Is(..) => Shape::Single,
        Demand::NotAll(both) if both.len() == 2 && both.iter().all(|either| shape_of(either) == Shape::Single) => {
            Shape::Pair
        }
        Demand::NotAll(_) => Shape::Hard,
    }
}

fn is_a_literal(when: &[Demand]) -> bool {
    when.len() <= 1 && when.iter().all(|demand| shape_of(demand) == Shape::Single)
}

fn is_plain(draft: &Draft, hurdles: &[Demand]) -> bool {
    // No product of these is negative, or 0 times infinity.
    let is_tame = |amount: &Amount| matches!(amount, Amount::Constant(value) if value.is_finite() && *value > 0.0);
    hurdles.iter().all(|demand| shape_of(demand) != Shape::Hard)
        && draft.factors.len() <= TABLED_FACTORS
        && draft.factors.iter().all(|(when, amount)| is_a_literal(when) && is_tame(amount))
}
