//! Runs the rules.

use fearless_simd::Simd;
use rayon::prelude::*;

use super::{EffectContext, Executor, OnlyCheckpoints, Resolver, Simulator};
use crate::engine::evaluate::{
    BatchFault, Fault, Frame, KernelInput, Registers, RuleFault, RuleTarget, Scratch, TILE, Tile, TileExtent, fault,
};
use crate::engine::program::{EntityAddr, Meaning, Program, RuleCode, RuleOp, RuleStage, StepRange};
use crate::engine::schedule::Partition;
use crate::engine::state::{Lanes, State};
use crate::engine::util::{CHUNK, LANES, Purpose, daily_occurrence, outlined};
use crate::model::{Date, KindId, Period};

/// Handing work to another thread takes about as long as this many instructions on one block each.
const WORTH_SHARING: usize = 10_000;

// A chunk's write hook covers exactly one tile.
const _: () = assert!(CHUNK == TILE * LANES);

/// The campaigns that are played in lockstep. Each slice is indexed by campaign.
pub struct Batch<'b, 'o> {
    pub states: &'b mut [State],
    pub scratches: &'b mut [Scratch],
    pub observers: &'b mut [Resolver<'o>],
}

/// The moment at which rules run: a month, counting from the campaign's first, and a tick of it.
#[derive(Clone, Copy)]
pub struct Opening {
    pub now: u32,
    pub tick: u32,
}

impl Opening {
    #[inline(always)]
    fn date(self, program: &Program) -> Date {
        Date { month: program.model.calendar.month(self.now), tick: self.tick }
    }
}

/// The part that the date plays in the key of a rule's draws.
#[inline(always)]
fn occurrence(date: Date, period: Period) -> u32 {
    if period == Period::Day { daily_occurrence(date.whole_day()) } else { date.month.0 as u32 }
}

/// Runs the simultaneous rules of one period.
pub struct RuleRunner<'s> {
    simulator: &'s Simulator,
    program: &'s Program,
    period: Period,
    threads: usize,
    pub has_rules: bool,
    /// There is something to do before the nations' rules run.
    has_prelude: bool,
    /// The scheduler can check values as rules write them: every stage is a vector one, there is one thread, and no
    /// other rule writes before the roll.
    uses_hooks: bool,
    /// The rules may log a write, or delay an event.
    pub has_effects: bool,
    registers: Registers,
}

impl<'s> RuleRunner<'s> {
    pub fn new(simulator: &'s Simulator, period: Period, threads: usize) -> Self {
        let program = simulator.program();
        let rules = || program.rules.iter().filter(|rules| rules.period == period);
        let has_world_rules = program.world_rules.iter().any(|rules| rules.0 == period);
        let needs_the_opening = |rules: &RuleCode| rules.needs_snapshot || !rules.uniforms.is_empty();
        let is_all_vector = rules().flat_map(|rules| &rules.stages).all(|it| matches!(it, RuleStage::Vector(_)));
        Self {
            simulator,
            program,
            period,
            threads,
            has_rules: has_world_rules || rules().next().is_some(),
            has_prelude: has_world_rules || rules().any(needs_the_opening),
            uses_hooks: is_all_vector
                && threads == 1
                && program.model.rules.iter().all(|rule| rule.is_simultaneous && rule.period == Period::Month),
            has_effects: !is_all_vector || has_world_rules,
            registers: Registers::default(),
        }
    }

    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        batch: &mut Batch,
        partitions: &mut [Partition],
        now: Opening,
    ) -> Result<(), BatchFault> {
        let period = self.period;
        if self.has_prelude {
            in_each(self.simulator, batch, now, &|executor| prelude(executor, period))?;
        }
        for (index, rules) in self.program.rules.iter().enumerate().filter(|rules| rules.1.period == period) {
            for stage in &rules.stages {
                match stage {
                    RuleStage::Vector(ops) => {
                        outlined!(simd, self.run_vector(simd, batch.states, partitions, index, ops, now))?
                    }
                    RuleStage::Scalar(steps) => {
                        in_each(self.simulator, batch, now, &|executor| run_scalar(executor, rules, *steps))?
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn run_vector<S: Simd>(
        &mut self,
        simd: S,
        states: &mut [State],
        partitions: &mut [Partition],
        rules: usize,
        ops: &[RuleOp],
        now: Opening,
    ) -> Result<(), BatchFault> {
        let (program, kind, mut fault) = (self.program, self.program.rules[rules].kind, None);
        let (addrs, stride) = (program.layout.members(kind), program.layout.kind(kind).columns.len());
        let occurrence = occurrence(now.date(program), self.period);
        let extent = |addrs: &[EntityAddr]| TileExtent::of(addrs, stride, occurrence);
        match states {
            [state] if self.threads > 1 && is_worth_sharing(addrs, ops) => {
                fault = in_parallel(simd, state, addrs, &extent, rules, ops);
            }
            _ => {
                let partition =
                    partitions.iter_mut().find(|partition| self.uses_hooks && partition.network.kind == kind);
                let mut chunks = partition.map_or([].iter_mut(), |partition| partition.chunks.iter_mut());
                for addrs in addrs.chunks(CHUNK) {
                    let mut tile = Tile {
                        extent: extent(addrs),
                        row: addrs[0].row(),
                        campaigns: &mut *states,
                        rules,
                        fault: &mut fault,
                    };
                    match chunks.next() {
                        Some(chunk) => tile.run(simd, ops, &mut self.registers, &mut chunk.write_hook()),
                        None => outlined!(simd, tile.run(simd, ops, &mut self.registers, &mut ())),
                    }
                }
            }
        }
        fault.map_or(Ok(()), |fault| Err((fault.campaign, report_fault(program, rules, &fault, now.date(program)))))
    }
}

impl RuleTarget for State {
    #[inline(always)]
    fn input(&self, rules: usize, row: usize) -> KernelInput<'_> {
        let (store, rng) = (&self.store, &self.rng);
        KernelInput { rows: &store.rows[row..], uniforms: &self.uniforms[rules], flags: &store.flags, rng }
    }

    #[inline(always)]
    fn rows(&mut self) -> &mut [Lanes] {
        self.store.version += 1;
        &mut self.store.rows
    }
}

/// One thread's rows of a campaign, and the rest of what kernels read there.
struct ThreadRows<'a>(&'a mut [Lanes], KernelInput<'a>);

impl RuleTarget for ThreadRows<'_> {
    #[inline(always)]
    fn input(&self, _: usize, row: usize) -> KernelInput<'_> {
        KernelInput { rows: &self.0[row..], ..self.1 }
    }

    #[inline(always)]
    fn rows(&mut self) -> &mut [Lanes] {
        self.0
    }
}

#[inline(never)]
fn in_parallel<S: Simd>(
    simd: S,
    state: &mut State,
    addrs: &[EntityAddr],
    extent: &(dyn Fn(&[EntityAddr]) -> TileExtent + Sync),
    rules: usize,
    ops: &[RuleOp],
) -> Option<Box<RuleFault>> {
    let (store, rng) = (&mut state.store, &state.rng);
    store.version += 1;
    let rest = KernelInput { rows: &[], uniforms: &state.uniforms[rules], flags: &store.flags, rng };
    let tiles = store.rows[addrs[0].row()..].par_chunks_mut(TILE * extent(addrs).stride).zip(addrs.par_chunks(CHUNK));
    let faults = tiles.map_init(Registers::default, |registers, (rows, addrs)| {
        let (campaigns, mut fault) = (&mut [ThreadRows(rows, rest)], None);
        outlined!(
            simd,
            Tile { extent: extent(addrs), row: 0, campaigns, rules, fault: &mut fault }.run(
                simd,
                ops,
                registers,
                &mut ()
            )
        );
        fault
    });
    faults.flatten().min_by_key(|fault| (fault.op, fault.entity))
}

fn is_worth_sharing(addrs: &[EntityAddr], ops: &[RuleOp]) -> bool {
    let length = |op: &RuleOp| match op {
        RuleOp::Affine(updates) => updates.len(),
        RuleOp::Copy { .. } => 1,
        RuleOp::Split { condition: kernel, .. } | RuleOp::Assign(_, kernel) => kernel.0.len() + 1,
    };
    addrs.len().div_ceil(LANES) * ops.iter().map(length).sum::<usize>() >= WORTH_SHARING
}

#[cold]
fn report_fault(program: &Program, rules: usize, fault: &RuleFault, date: Date) -> Fault {
    let Meaning::Variable(variable) = program.layout.info(program.rules[rules].kind, fault.column).meaning else {
        unreachable!("rules assign only variables")
    };
    Fault::new(fault::not_finite(&program.model, variable, fault.value, fault.span), fault.entity, date)
}

fn in_each(
    simulator: &Simulator,
    batch: &mut Batch,
    Opening { now, tick }: Opening,
    work: &dyn Fn(Executor<OnlyCheckpoints>) -> Result<(), Fault>,
) -> Result<(), BatchFault> {
    for (campaign, state) in batch.states.iter_mut().enumerate() {
        let (scratch, observer) =
            (&mut batch.scratches[campaign], &mut OnlyCheckpoints(&mut *batch.observers[campaign]));
        work(Executor { tick, ..Executor::new(simulator, state, scratch, observer, now) })
            .map_err(|fault| (campaign, fault))?;
    }
    Ok(())
}

/// Runs the rules that are not simultaneous, if their period is due. Returns whether any is.
#[inline(never)]
pub fn run_sequential_rules(
    simulator: &Simulator,
    batch: &mut Batch,
    now: Opening,
    is_due: &dyn Fn(Period) -> bool,
) -> Result<bool, BatchFault> {
    let program = simulator.program();
    let due = || program.sequential_rules.iter().filter(|rule| is_due(rule.0));
    if due().next().is_none() {
        return Ok(false);
    }
    in_each(simulator, batch, now, &|mut executor| {
        due().try_for_each(|&(period, kind, steps)| executor.run_sequential(period, kind, steps))
    })?;
    Ok(true)
}

impl Executor<'_, OnlyCheckpoints<'_>> {
    fn run_rule(&mut self, steps: StepRange, period: Period, addr: EntityAddr) -> Result<(), Fault> {
        let rng = self.state.rng[addr.entity.index()].occurrence(Purpose::Rules, occurrence(self.date(), period));
        self.run(steps, &Frame { rng, ..Frame::of(addr) }, &EffectContext::RULES)
    }

    /// For each member that exists both now and when its turn comes.
    fn run_sequential(&mut self, period: Period, kind: KindId, steps: StepRange) -> Result<(), Fault> {
        if kind == KindId::WORLD {
            return self.run_rule(steps, period, EntityAddr::WORLD);
        }
        let exists = self.program.layout.kind(kind).exists;
        for addr in self.program.existing(kind, &self.state.store).collect::<Vec<_>>() {
            if exists.is_none_or(|exists| self.state.store.get(addr, exists) != 0.0) {
                self.run_rule(steps, period, addr)?;
            }
        }
        Ok(())
    }
}

/// Runs the world's rules, then records whatever the other rules read as the period opened.
#[inline(never)]
fn prelude(mut executor: Executor<OnlyCheckpoints>, period: Period) -> Result<(), Fault> {
    let program = executor.program;
    for &(_, steps) in program.world_rules.iter().filter(|rules| rules.0 == period) {
        executor.run_rule(steps, period, EntityAddr::WORLD)?;
    }
    if program.rules.iter().any(|rules| rules.period == period && rules.needs_snapshot) {
        executor.state.snapshot.copy_from(&executor.state.store);
    }
    for (index, rules) in program.rules.iter().enumerate().filter(|rules| rules.1.period == period) {
        for (uniform, &code) in rules.uniforms.iter().enumerate() {
            executor.state.uniforms[index][uniform] = executor.evaluator().value(code, &Frame::of(EntityAddr::WORLD));
        }
    }
    Ok(())
}

#[inline(never)]
fn run_scalar(mut executor: Executor<OnlyCheckpoints>, rules: &RuleCode, steps: StepRange) -> Result<(), Fault> {
    executor.reads_snapshot = rules.needs_snapshot;
    for &addr in executor.program.layout.members(rules.kind) {
        if rules.running.is_none_or(|running| executor.state.store.get(addr, running) != 0.0) {
            executor.run_rule(steps, rules.period, addr)?;
        }
    }
    Ok(())
}
