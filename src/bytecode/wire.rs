//! Numbers the atoms and the clocks, and lays their formulas out flat.

use std::ops::Range;

use foldhash::HashSet;
use indexmap::IndexSet;

use super::circuit::{Circuit, Clock, Conjunction, Couple, Ladder, Ladders, Literal, Part, Rung, Watch};
use super::circuit::{Factor, SEATS, Seat, TABLED_FACTORS, UNHEARD, flip_unless, is_tame};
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
        couples: Vec::new(),
        first_factors: vec![0],
        parts: Vec::new(),
        atoms: Vec::new(),
        own: Ladders::default(),
        swept: 0,
        fickle_ladders: 0,
        world: Ladders::default(),
        flags: vec![UNHEARD; layout.flags.len()],
        puzzles,
        readers,
        listeners: Groups::default(),
        demands: Groups::default(),
        is_routine: Vec::new(),
    };
    let mut ruled = HashSet::from_iter(model.world.kind(kind).exists);
    for rule in &model.rules {
        Statement::walk(&rule.body, &mut |statement| {
            if let StatementKind::Assign(variable, _) = statement.kind {
                ruled.insert(variable);
            }
        });
    }
    let atoms = [Atom::Always].into_iter().chain((0..circuit.puzzles.len() as u32).map(Atom::Puzzle)).collect();
    let mut wiring = Wiring { model, layout, timers, ruled, circuit, costs, atoms, heard: Vec::new() };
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
    atoms: IndexSet<Atom, foldhash::fast::RandomState>,
    /// A group of [`Circuit::listeners`], with a clock that belongs there.
    heard: Vec<(u32, u32)>,
}

impl Wiring<'_> {
    /// Sorts the rungs onto ladders, and tells each flag its atom.
    fn place_atoms(&mut self) {
        let mut rungs = Vec::new();
        for (atom, &meaning) in (0..).zip(&self.atoms) {
            match meaning {
                Atom::Rung { of_world, column, height } => {
                    let order = (!self.is_swept(of_world, column), !self.is_fickle(of_world, column), of_world, column);
                    rungs.push((order, Rung { height: f64::from_bits(height), atom }));
                }
                Atom::Flag(flag) => self.circuit.flags[flag.index()] = atom,
                Atom::Always | Atom::Puzzle(_) => {}
            }
        }
        rungs.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.height.total_cmp(&b.1.height)));
        self.circuit.own.by_column = vec![UNHEARD; self.layout.kind(self.circuit.kind).columns.len()];
        self.circuit.world.by_column = vec![UNHEARD; self.layout.kind(KindId::WORLD).columns.len()];
        for ladder in rungs.chunk_by(|a, b| a.0 == b.0) {
            let (.., of_world, column) = ladder[0].0;
            self.add_ladder(of_world, column, ladder.iter().map(|rung| rung.1).collect());
        }
    }

    fn add_ladder(&mut self, of_world: bool, column: Column, rungs: Vec<Rung>) {
        let is_fickle = !of_world && self.is_fickle(of_world, column);
        self.circuit.swept += usize::from(self.is_swept(of_world, column));
        self.circuit.fickle_ladders += usize::from(is_fickle);
        let ladders = if of_world { &mut self.circuit.world } else { &mut self.circuit.own };
        ladders.by_column[column.index()] = ladders.all.len() as u32;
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
            (
                !is_plain(draft, hurdles),
                (count(Shape::Pair) + count(Shape::Single).div_ceil(2)).max(1),
                draft.factors.len(),
            )
        });
        self.circuit.plain = drafts.partition_point(|(draft, hurdles)| is_plain(draft, hurdles));
        // What is read every month lies together, and so do the atoms of one clock.
        for (clock, (draft, hurdles)) in (0..).zip(&drafts) {
            let listener = Listener { clock, seat: Seat::Surface };
            let hurdles = self.conjunction(hurdles, listener, Seat::Depths);
            self.circuit.hurdles.push(hurdles);
            draft.factors.iter().for_each(|(when, amount)| self.add_factor(when, *amount, listener));
            self.circuit.first_factors.push(self.circuit.factors.len() as u32);
        }
        for (clock, (draft, _)) in (0..).zip(drafts) {
            let gate = self.conjunction(&draft.condition, Listener { clock, seat: Seat::Gate }, Seat::Gate);
            self.circuit.gates.push(gate);
            let event = self.model.event(draft.event);
            self.circuit.by_event[draft.event.index()] = clock;
            self.circuit.clocks.push(Clock {
                event: draft.event,
                key: name_key(&event.id),
                is_decision: event.is_decision(),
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
        let mut couples = Vec::new();
        for two in of_shape(Shape::Single).collect::<Vec<&Demand>>().chunks(2) {
            couples.push(self.couple(two.iter().copied(), true, listener));
        }
        for demand in of_shape(Shape::Pair) {
            if let Demand::NotAll(both) = demand {
                couples.push(self.couple(both.iter(), false, listener));
            }
        }
        let (first, start) =
            (couples.pop().unwrap_or(Couple::new([ALWAYS; 2], true)), self.circuit.couples.len() as u32);
        self.circuit.couples.extend(couples);
        let others = (start, self.circuit.couples.len() as u32);

        // A puzzle is put only to those who have passed all that is cheaper.
        let mut hard: Vec<&Demand> = of_shape(Shape::Hard).collect();
        hard.sort_by_cached_key(|demand| self.cost(demand));
        let listener = Listener { seat: deeper, ..listener };
        let part = |demand: &Demand| match demand {
            &Demand::Is(atom @ Atom::Puzzle(number), wanted) => {
                self.literal(atom, wanted, listener);
                Part::Puzzle { number, wanted, is_polled: self.circuit.puzzles[number as usize].watch == Watch::Polled }
            }
            Demand::Is(..) => unreachable!("no other atom is hard"),
            Demand::NotAll(inner) => Part::Unless(self.conjunction(inner, listener, deeper)),
        };
        let parts: Vec<Part> = hard.into_iter().map(part).collect();
        let first_part = self.circuit.parts.len() as u32;
        self.circuit.parts.extend(parts);
        Conjunction { first, others, parts: (first_part, self.circuit.parts.len() as u32) }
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

    /// There are one or two `singles`.
    fn couple<'d>(&mut self, singles: impl Iterator<Item = &'d Demand>, must_hold: bool, listener: Listener) -> Couple {
        let mut literals = [ALWAYS; 2];
        for (literal, single) in literals.iter_mut().zip(singles) {
            if let &Demand::Is(atom, wanted) = single {
                *literal = self.literal(atom, wanted, listener);
            }
        }
        Couple::new(literals, must_hold)
    }

    /// Also signs the clock up for news of the atom.
    fn literal(&mut self, atom: Atom, wanted: bool, listener: Listener) -> Literal {
        let number = self.atoms.insert_full(atom).0 as u32;
        let is_fickle = matches!(atom, Atom::Rung { of_world: false, column, .. } if self.is_fickle(false, column));
        self.circuit.fickle[listener.clock as usize / 64] |= u64::from(is_fickle) << (listener.clock % 64);
        self.heard.push((SEATS as u32 * number + listener.seat as u32, listener.clock));
        Literal { atom: number, flip: flip_unless(wanted) }
    }

    fn finish(mut self) -> Circuit {
        self.place_atoms();
        let mut on_demand = vec![None; self.atoms.len()];
        for (number, ladder) in (0..).zip(&self.circuit.own.all).filter(|ladder| ladder.1.is_on_demand) {
            (0..).zip(&ladder.rungs).for_each(|(place, rung)| on_demand[rung.atom as usize] = Some((number, place)));
        }
        let demands = self.heard.iter().filter_map(|&(group, clock)| Some((clock, on_demand[group as usize / SEATS]?)));
        self.circuit.demands = Groups::new(self.circuit.clocks.len(), demands.collect());
        self.circuit.atoms = self.atoms.into_iter().collect();
        self.circuit.listeners = Groups::new(SEATS * self.circuit.atoms(), self.heard);
        let is_fickle = |&clock: &u32| self.circuit.fickle[clock as usize / 64] >> (clock % 64) & 1 == 1;
        let is_routine =
            |atom: u32| matches!(self.circuit.listeners(atom), [[], surface, []] if surface.iter().all(is_fickle));
        self.circuit.is_routine = (0..self.circuit.atoms() as u32).map(is_routine).collect();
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
    let is_tame = |amount: &Amount| matches!(*amount, Amount::Constant(value) if is_tame(value));
    hurdles.iter().all(|demand| shape_of(demand) != Shape::Hard)
        && draft.factors.len() <= TABLED_FACTORS
        && draft.factors.iter().all(|(when, amount)| is_a_literal(when) && is_tame(amount))
}
