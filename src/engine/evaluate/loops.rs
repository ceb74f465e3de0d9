//! Runs loops over the members of a set.

use std::borrow::Cow;

use super::{Evaluator, Frame};
use crate::engine::program::{ConstantSet, Domain, EntityAddr, EntityLoop, Fold, Selection, WHOLE_VALUE};
use crate::engine::state::Members;
use crate::model::{Aggregate, Symbol};

/// A set of no more members than this is not worth narrowing down.
const FEW_MEMBERS: usize = 3;

/// A [`Domain`] that has been found.
#[derive(Clone, Copy)]
pub(super) enum EntitySet<'a> {
    Constant(&'a ConstantSet),
    Variable(&'a Members),
    Single(Symbol),
}

impl<'a> EntitySet<'a> {
    #[inline(always)]
    pub fn count(self) -> usize {
        match self {
            Self::Constant(set) => set.members.len(),
            Self::Variable(members) => members.count(),
            Self::Single(_) => 1,
        }
    }

    #[inline(always)]
    pub fn holds(self, member: Symbol) -> bool {
        match self {
            Self::Constant(set) => set.bits.contains(member.index()),
            Self::Variable(members) => members.holds(member),
            Self::Single(only) => only == member,
        }
    }

    /// In order.
    #[inline(always)]
    fn members(self) -> Cow<'a, [Symbol]> {
        match self {
            Self::Constant(set) => Cow::Borrowed(&set.members),
            Self::Variable(Members::Sorted(list)) => Cow::Borrowed(list),
            Self::Variable(dense) => dense.iter().collect(),
            Self::Single(only) => vec![only].into(),
        }
    }
}

impl<'a, const TRACKED: bool> Evaluator<'a, TRACKED> {
    /// Finds a set, and says whether it is only the stand-in for an id that names nobody. The read of the set itself is
    /// recorded with `range`.
    #[inline(always)]
    fn find(&mut self, domain: Domain, range: u16, frame: &Frame) -> (EntitySet<'a>, bool) {
        let (addr, column) = match domain {
            Domain::Constant(index) => {
                return (EntitySet::Constant(&self.program.constant_sets[index as usize]), false);
            }
            Domain::Own(column) => (frame.scope, column),
            Domain::World(column) => (EntityAddr::WORLD, column),
            Domain::Named(kind, id, column) => {
                let id = self.value(id, frame);
                (self.named(kind, id), column)
            }
            Domain::Computed(code) => {
                let set = self.value(code, frame);
                return (EntitySet::Variable(self.members(set)), false);
            }
            Domain::Single(code) => return (EntitySet::Single(Symbol::from_value(self.value(code, frame))), false),
        };
        self.record(addr, column, range, true);
        let is_nobodys = addr.entity == Symbol::NOBODY && addr != EntityAddr::WORLD;
        (EntitySet::Variable(self.store.sets.members(self.store.get(addr, column))), is_nobodys)
    }

    /// Works out a loop's invariants, and returns its set.
    #[inline(always)]
    pub(super) fn enter(&mut self, selection: &Selection, range: u16, frame: &Frame) -> EntitySet<'a> {
        let domain = self.find(selection.domain, range, frame).0;
        for &(slot, code) in &selection.invariants {
            self.scratch.locals[slot as usize] = self.value(code, frame);
        }
        domain
    }

    /// Those members of a loop's set that may pass its test, in order.
    #[inline(always)]
    pub(super) fn narrow(
        &mut self,
        selection: &Selection,
        domain: EntitySet<'a>,
        range: u16,
        frame: &Frame,
    ) -> Cow<'a, [Symbol]> {
        if selection.supersets.is_empty() || domain.count() <= FEW_MEMBERS {
            return domain.members();
        }
        let mut inner = self.reading_others();
        let supersets = selection.supersets.iter().map(|&superset| inner.find(superset, range, frame));
        match supersets.filter(|found| !found.1).map(|found| found.0).min_by_key(|set| set.count()) {
            Some(smallest) if smallest.count() < domain.count() => {
                smallest.members().iter().copied().filter(|&member| domain.holds(member)).collect()
            }
            _ => domain.members(),
        }
    }

    #[inline(never)]
    pub(super) fn over(&mut self, fold: Fold, selection: u32, frame: &Frame) -> f64 {
        let (selection, addrs) = (&self.program.selections[selection as usize], self.program.layout.addrs.as_slice());
        let domain = self.enter(selection, WHOLE_VALUE, frame);
        let members = self.narrow(selection, domain, WHOLE_VALUE, frame);
        self.fold(fold, members.iter().map(|member| addrs[member.index()]), frame)
    }

    #[inline(always)]
    pub(super) fn fold(&mut self, fold: Fold, addrs: impl Iterator<Item = EntityAddr>, frame: &Frame) -> f64 {
        let (program, mut inner, mut visit) = (self.program, self.reading_others(), *frame);
        let (first, decisive, mut result) =
            (inner.scratch.memos.reads.len(), fold.how == Aggregate::Any, fold.how.of_none());
        for addr in addrs {
            let own_reads = inner.scratch.memos.reads.len();
            visit.scope = addr;
            inner.scratch.visits += 1;
            if fold.draws {
                visit = frame.visiting(addr, program);
            }
            let part = inner.run(fold.body, &visit);
            if fold.how == Aggregate::Sum {
                result += part;
            } else if matches!(fold.how, Aggregate::Least | Aggregate::Greatest) {
                std::hint::cold_path();
                result = fold.how.operator().apply(result, part);
            } else if (part != 0.0) == decisive {
                // The result depends only on the member that decided it, so the reads of the others are dropped.
                if TRACKED {
                    inner.scratch.memos.reads.drain(first..own_reads);
                }
                return f64::from(decisive);
            }
        }
        result
    }
}

impl Evaluator<'_> {
    /// The entities that a loop of statements runs for.
    #[inline(never)]
    pub fn pick(&mut self, entity_loop: &EntityLoop, frame: &Frame) -> Vec<EntityAddr> {
        self.counted(entity_loop.label, |evaluator| evaluator.picked(entity_loop, frame))
    }

    #[inline(always)]
    fn picked(&mut self, entity_loop: &EntityLoop, frame: &Frame) -> Vec<EntityAddr> {
        let EntityLoop { selection, condition, one_of, weight, .. } = *entity_loop;
        let (program, selection) = (self.program, &self.program.selections[selection as usize]);
        let domain = self.enter(selection, WHOLE_VALUE, frame);
        let members = self.narrow(selection, domain, WHOLE_VALUE, frame);
        let mut addrs: Vec<EntityAddr> = members.iter().map(|member| program.layout.addrs[member.index()]).collect();
        self.scratch.visits += addrs.len() as u64;
        let rest = condition.and_then(|condition| self.screen(&mut addrs, condition, frame));
        let passes = |this: &mut Self, visit: &Frame| rest.is_none_or(|rest| this.holds(rest, visit));
        let Some(site) = one_of else {
            addrs.retain(|&addr| rest.is_none() || passes(self, &frame.visiting(addr, program)));
            return addrs;
        };
        let visits = addrs.drain(..).map(|addr| frame.visiting(addr, program));
        let drawn = match weight {
            // The lowest of the candidates' own draws wins, so one more candidate never changes how the others rank.
            None => {
                let lowest = visits.fold(None, |best: Option<(_, Frame)>, visit| {
                    let draw = visit.rng.at(site);
                    if best.is_none_or(|best| draw < best.0) && passes(self, &visit) {
                        Some((draw, visit))
                    } else {
                        best
                    }
                });
                lowest.map(|lowest| lowest.1)
            }
            // Each waits a random time, at a rate of its weight. The first to finish wins in proportion to that.
            Some(weight) => {
                let first = visits.fold(None, |best: Option<(f64, Frame)>, visit| {
                    let weight = if passes(self, &visit) { self.value(weight, &visit) } else { 0.0 };
                    let draw = visit.rng.at(site);
                    // A wait is over 1 - u, which rules out most with no logarithm. Half of that is safe from rounding.
                    if weight > 0.0 && best.is_none_or(|best| (1.0 - draw.uniform()) / 2.0 / weight <= best.0) {
                        let wait = draw.exponential() / weight;
                        return best.filter(|best| best.0 <= wait).or(Some((wait, visit)));
                    }
                    best
                });
                first.map(|first| first.1)
            }
        };
        addrs.extend(drawn.map(|visit| visit.scope));
        addrs
    }
}
