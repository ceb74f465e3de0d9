//! Evaluates predicates with the interpreter, and finds the cached results that writes have invalidated.

mod cache;
mod dependencies;

pub use self::{cache::*, dependencies::*};
use crate::engine::evaluate::{Evaluator, Frame, KernelOutput, Scratch};
use crate::engine::program::{EntityAddr, Network, Program, Tracking};
use crate::engine::state::State;

const GROUP: usize = 32;

/// One for each partition and campaign, so that the chunks share its memoized results.
pub struct PredicateEvaluator<'s> {
    pub program: &'s Program,
    network: &'s Network,
    addrs: &'s [EntityAddr],
    /// A computation is a tracked predicate for one entity. They are numbered in groups of neighbours, when first
    /// needed.
    dependencies: DependencyIndex,
    /// By predicate, and by group of entities: its index in `groups`, plus 1; or 0.
    group_ids: Vec<u32>,
    /// The predicate and the first entity of each group.
    groups: Vec<(u32, u32)>,
    scratch: Scratch,
}

impl<'s> PredicateEvaluator<'s> {
    pub fn new(program: &'s Program, network: &'s Network, addrs: &'s [EntityAddr]) -> Self {
        let tracked = network
            .predicates
            .iter()
            .rposition(|predicate| predicate.tracking == Tracking::ReadSet)
            .map_or(0, |last| last + 1);
        let (dependencies, group_ids) = (
            DependencyIndex::new(if tracked > 0 { program.layout.cells() } else { 0 }),
            vec![0; tracked * addrs.len().div_ceil(GROUP)],
        );
        Self { program, network, addrs, dependencies, group_ids, groups: Vec::new(), scratch: Scratch::new(program) }
    }

    pub fn reset(&mut self) {
        self.dependencies.reset(&mut self.scratch.read_set);
    }

    #[inline(never)]
    pub fn evaluate(&mut self, predicate: u32, addr: EntityAddr, state: &State) -> f64 {
        let (code, frame) = (&self.network.predicates[predicate as usize], Frame::of(addr));
        let mut evaluator = Evaluator::new(self.program, &state.store, &mut self.scratch);
        if code.tracking != Tracking::ReadSet {
            return evaluator.value(code.code, &frame);
        }
        let (evaluate, entity_index) =
            (evaluator.tracked().value(code.code, &frame), addr.entity.index() - self.addrs[0].entity.index());
        let group_id =
            &mut self.group_ids[predicate as usize * self.addrs.len().div_ceil(GROUP) + entity_index / GROUP];
        if *group_id == 0 {
            self.groups.push((predicate, (entity_index / GROUP * GROUP) as u32));
            *group_id = self.groups.len() as u32;
        }
        self.dependencies
            .record_reads((*group_id - 1) * GROUP as u32 + (entity_index % GROUP) as u32, &mut self.scratch.read_set);
        evaluate
    }

    /// Calls `take` with the results for a whole chunk, by block.
    #[inline(always)]
    pub fn scan(&mut self, scan: u32, addrs: &[EntityAddr], state: &State, mut take: impl FnMut(KernelOutput)) {
        let (stride, frame) = (self.network.own.by_column.len(), Frame::of(addrs[0]));
        let mut evaluator = Evaluator::new(self.program, &state.store, &mut self.scratch);
        evaluator.scan(
            scan,
            addrs,
            stride,
            &frame,
            #[inline(always)]
            |_, output| take(output),
        );
    }

    /// Calls `invalidate_one` with each predicate and entity whose result the logged writes may have altered.
    #[inline(always)]
    pub fn apply_writes(&mut self, state: &State, mut invalidate_one: impl FnMut(u32, usize)) {
        if !self.groups.is_empty() {
            self.dependencies.invalidate(self.program, state, &mut self.scratch.read_set, |computation| {
                let (predicate, first) = self.groups[computation as usize / GROUP];
                invalidate_one(predicate, first as usize + computation as usize % GROUP);
            });
        }
    }
}
