//! The first phase of a month: the date and the journals move on, modifiers expire, and the monthly rules run.

use fearless_simd::Simd;
use rayon::prelude::*;

use super::effects::Origin;
use super::fault::{self, Fault};
use super::table::Table;
use crate::bytecode::{
    Block, Frame, Home, LANES, LaneFault, LaneInputs, LaneOp, Lanes, Meaning, Program, Purpose, RuleCode, Stage,
};
use crate::model::{Date, KindId};

/// Handing work to another thread takes about as long as this many instructions on one block each.
const WORTH_SHARING: usize = 10_000;

/// What opening a month keeps between months.
pub struct Opener {
    threads: usize,
    /// How much of the program's timeline has passed.
    passed: usize,
    /// There is something to do before the nations' rules run.
    has_prelude: bool,
    uniforms: Vec<Vec<f64>>,
}

impl Opener {
    pub fn new(program: &Program, threads: usize) -> Self {
        let needs_the_opening = |rules: &RuleCode| rules.needs_snapshot || !rules.uniforms.is_empty();
        Self {
            threads,
            passed: 0,
            has_prelude: !program.world_rules.is_empty() || program.rules.iter().any(needs_the_opening),
            uniforms: vec![Vec::new(); program.rules.len()],
        }
    }

    pub fn reset(&mut self) {
        self.passed = 0;
    }

    #[inline(always)]
    pub fn open<S: Simd>(&mut self, simd: S, table: &mut Table, now: u32) -> Result<(), Fault> {
        let program = table.program;
        while let Some(&(_, column, value)) = program.timeline.get(self.passed).filter(|change| change.0 == now) {
            table.state.update_world(column, value);
            self.passed += 1;
        }
        table.state.expire_modifiers(program, now);
        if self.has_prelude {
            self.prelude(table, now)?;
        }
        for (rules, uniforms) in program.rules.iter().zip(&self.uniforms) {
            for stage in &rules.stages {
                match stage {
                    Stage::Lanes(ops) => self.in_lanes(simd, table, rules.kind, ops, uniforms, now)?,
                    Stage::Scalar(block) => one_by_one(table, rules, *block, now)?,
                }
            }
        }
        Ok(())
    }

    /// Runs the world's rules, then takes note of whatever the other rules read as the month opened.
    #[inline(never)]
    fn prelude(&mut self, table: &mut Table, now: u32) -> Result<(), Fault> {
        let (program, mut nobody) = (table.program, ());
        let mut turn = table.turn(now, &mut nobody);
        turn.run(program.world_rules, &turn.monthly_frame(Home::WORLD, Purpose::Rules), &Origin::RULES)?;
        if program.rules.iter().any(|rules| rules.needs_snapshot) {
            table.snapshot.copy_from(&table.state.store);
        }
        for (rules, uniforms) in program.rules.iter().zip(&mut self.uniforms) {
            uniforms.clear();
            uniforms.extend(rules.uniforms.iter().map(|&code| table.evaluator().value(code, &Frame::of(Home::WORLD))));
        }
        Ok(())
    }

    #[inline(always)]
    fn in_lanes<S: Simd>(
        &self,
        simd: S,
        table: &mut Table,
        kind: KindId,
        ops: &[LaneOp],
        uniforms: &[f64],
        now: u32,
    ) -> Result<(), Fault> {
        let (laid_out, month) = (table.program.layout.kind(kind), table.program.model.calendar.month(now));
        let (stride, blocks) = (laid_out.columns.len(), laid_out.blocks());
        let store = &mut table.state.store;
        store.version += 1;
        let rows = &mut store.rows[laid_out.first_row..][..blocks * stride];
        let inputs = LaneInputs {
            stride,
            first: laid_out.members.start,
            end: laid_out.members.end,
            uniforms,
            flags: &store.flags,
            dice: &table.state.dice,
            occurrence: month.0 as u32,
        };
        let outcome = match self.threads > 1 && blocks * ops.len() >= WORTH_SHARING {
            true => self.in_parallel(simd, inputs, ops, rows),
            false => inputs.run(simd, ops, rows),
        };
        outcome.map_err(|fault| blame(table.program, kind, &fault, Date { month, tick: 0 }))
    }

    #[inline(never)]
    fn in_parallel<S: Simd>(
        &self,
        simd: S,
        inputs: LaneInputs,
        ops: &[LaneOp],
        rows: &mut [Lanes],
    ) -> Result<(), Box<LaneFault>> {
        let blocks = (rows.len() / inputs.stride).div_ceil(self.threads);
        let faults = rows.par_chunks_mut(blocks * inputs.stride).enumerate().filter_map(|(share, rows)| {
            let inputs = LaneInputs { first: inputs.first + (share * blocks * LANES) as u32, ..inputs };
            simd.vectorize(
                #[inline(always)]
                || inputs.run(simd, ops, rows),
            )
            .err()
        });
        faults.min_by_key(|fault| (fault.op, fault.entity)).map_or(Ok(()), Err)
    }
}

#[cold]
fn blame(program: &Program, kind: KindId, fault: &LaneFault, date: Date) -> Fault {
    let Meaning::Variable(variable) = program.layout.info(kind, fault.column).meaning else {
        unreachable!("rules assign only variables")
    };
    Fault::new(fault::not_finite(&program.model, variable, fault.value, fault.span), fault.entity, date)
}

#[inline(never)]
fn one_by_one(table: &mut Table, rules: &RuleCode, block: Block, now: u32) -> Result<(), Fault> {
    let mut nobody = ();
    let mut turn = table.turn_seeing(rules.needs_snapshot, now, &mut nobody);
    for &home in turn.program.layout.members(rules.kind) {
        if rules.running.is_none_or(|running| turn.state.store.get(home, running) != 0.0) {
            turn.run(block, &turn.monthly_frame(home, Purpose::Rules), &Origin::RULES)?;
        }
    }
    Ok(())
}
