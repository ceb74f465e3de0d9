//! Evaluates predicates with the interpreter, and finds the cached results that writes have invalidated.

mod cache;
mod dependencies;

pub use self::{cache::*, dependencies::*};
use crate::engine::evaluate::{Evaluator, Frame, KernelOutput, Scratch};
use crate::engine::program::{EntityAddr, Network, Program, Tracking};
use crate::engine::state::State;
use crate::engine::util::SparseIds;

/// One for each partition and campaign, so that the chunks share its memoized results.
pub struct PredicateEvaluator<'s> {
    pub program: &'s Program,
    network: &'s Network,
    addrs: &'s [EntityAddr],
    dependencies: DependencyIndex,
    /// A computation is a tracked predicate for one entity.
    computations: SparseIds,
    pub scratch: Scratch,
}

impl<'s> PredicateEvaluator<'s> {
    pub fn new(program: &'s Program, network: &'s Network, addrs: &'s [EntityAddr]) -> Self {
        let is_tracked = network.predicates.iter().any(|predicate| predicate.tracking == Tracking::ReadSet);
        let dependencies = DependencyIndex::new(if is_tracked { program.layout.cells() } else { 0 });
        Self {
            program,
            network,
            addrs,
            dependencies,
            computations: SparseIds::default(),
            scratch: Scratch::new(program),
        }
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
        let value = evaluator.tracked().value(code.code, &frame);
        let computation = self.computations.id(predicate, addr.entity.0 - self.addrs[0].entity.0);
        self.dependencies.record_reads(computation, &mut self.scratch.read_set);
        value
    }

    /// Calls `take` with the results for a whole chunk, by block.
    #[inline(always)]
    pub fn scan(
        &mut self,
        predicate: u32,
        scan: u32,
        addrs: &[EntityAddr],
        state: &State,
        mut take: impl FnMut(KernelOutput),
    ) {
        let (stride, frame) = (self.network.own.by_column.len(), Frame::of(addrs[0]));
        let mut evaluator = Evaluator::new(self.program, &state.store, &mut self.scratch);
        evaluator.counted(
            self.network.predicates[predicate as usize].code,
            #[inline(always)]
            |evaluator| {
                evaluator.scan(
                    scan,
                    addrs,
                    stride,
                    &frame,
                    #[inline(always)]
                    |_, output| take(output),
                )
            },
        );
    }

    /// Calls `invalidate_one` with each predicate and entity whose result the logged writes may have altered.
    #[inline(always)]
    pub fn apply_writes(&mut self, state: &State, mut invalidate_one: impl FnMut(u32, usize)) {
        if self.computations.count() > 0 {
            self.dependencies.invalidate(self.program, state, &mut self.scratch.read_set, |computation| {
                let (predicate, index) = self.computations.owner(computation);
                invalidate_one(predicate, index as usize);
            });
        }
    }
}
