//! Evaluates predicates with the interpreter, and finds the cached results that writes have invalidated.

mod cache;

pub use self::cache::*;
use crate::engine::evaluate::{Evaluator, Frame, KernelOutput, Scratch};
use crate::engine::program::{EntityAddr, Network, Program, Tracking};
use crate::engine::state::State;
use crate::engine::util::SparseIds;
use crate::model::Symbol;

/// One for each partition and campaign, so that the chunks share its memoized results.
pub struct PredicateEvaluator<'s> {
    pub program: &'s Program,
    network: &'s Network,
    /// A computation is a tracked predicate for one entity, or for one id that a link holds.
    computations: SparseIds,
    pub scratch: Scratch,
}

impl<'s> PredicateEvaluator<'s> {
    pub fn new(program: &'s Program, network: &'s Network) -> Self {
        Self { program, network, computations: SparseIds::default(), scratch: Scratch::new(program) }
    }

    pub fn reset(&mut self) {
        self.scratch.memos.reset();
    }

    /// `subject` is the entity; or, if the predicate follows a link, the id that this holds.
    #[inline(never)]
    pub fn evaluate(&mut self, predicate: u32, subject: Symbol, state: &State) -> f64 {
        let (code, layout) = (&self.network.predicates[predicate as usize], &self.program.layout);
        let kind = code.link.map_or(self.network.kind, |link| link.1);
        let frame = Frame::of(layout.find(kind, subject.value()).unwrap_or(layout.kind(kind).nobody));
        let mut evaluator = Evaluator::new(self.program, &state.store, &mut self.scratch);
        if code.tracking != Tracking::ReadSet {
            return evaluator.value(code.code, &frame);
        }
        let value = evaluator.tracked().value(code.code, &frame);
        let computation = self.computations.id(predicate, subject.0);
        self.scratch.memos.record(computation);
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

    /// Calls `invalidate_one` with each predicate and subject whose result the logged writes may have altered.
    #[inline(always)]
    pub fn apply_writes(&mut self, state: &State, mut invalidate_one: impl FnMut(u32, Symbol)) {
        self.scratch.memos.finish_log(self.program, &state.store, &state.changes, |computation| {
            let (predicate, subject) = self.computations.owner(computation);
            invalidate_one(predicate, Symbol(subject));
        });
    }
}
