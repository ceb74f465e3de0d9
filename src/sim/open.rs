//! The first phase of a month: the date moves on, modifiers expire, and the monthly rules run.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::effects::Origin;
use super::fault::{self, Fault};
use super::resolve::Turn;
use crate::bytecode::{
    Block, Column, Frame, Home, LANES, LaneFault, LaneInputs, LaneOp, Lanes, Meaning, Program, Purpose, RuleCode,
    Stage, Store,
};
use crate::model::KindId;

/// Handing work to another thread takes about as long as this many instructions on one block each.
const WORTH_SHARING: usize = 10_000;

/// What opening a month keeps between months.
pub struct Opener {
    level: Level,
    threads: usize,
    year: Option<Column>,
    month: Option<Column>,
    uniforms: Vec<f64>,
}

impl Opener {
    pub fn new(program: &Program, level: Level, threads: usize) -> Self {
        let [year, month] = [Meaning::Year, Meaning::Month].map(|date| program.layout.find_column(KindId::WORLD, date));
        Self { level, threads, year, month, uniforms: Vec::new() }
    }

    #[inline(always)]
    pub fn open<'a>(&mut self, mut turn: Turn<'a, ()>, snapshot: &'a mut Store) -> Result<(), Fault> {
        let (program, date) = (turn.program, turn.date().month);
        if let Some(year) = self.year {
            turn.state.update_world(year, f64::from(date.year()));
        }
        if let Some(month) = self.month {
            turn.state.update_world(month, f64::from(date.of_year()));
        }
        turn.state.expire_modifiers(program, turn.now);
        if !program.world_rules.is_empty() {
            turn.run(program.world_rules, &turn.monthly_frame(Home::WORLD, Purpose::Rules), &Origin::SCENARIO)?;
        }
        if program.rules.iter().any(|rules| rules.needs_snapshot) {
            snapshot.copy_from(&turn.state.store);
            turn.snapshot = Some(snapshot);
        }
        for rules in &program.rules {
            self.uniforms.clear();
            self.uniforms
                .extend(rules.uniforms.iter().map(|&code| turn.evaluator().value(code, &Frame::of(Home::WORLD))));
            for stage in &rules.stages {
                match stage {
                    Stage::Lanes(ops) => self.in_lanes(&mut turn, rules.kind, ops)?,
                    Stage::Scalar(block) => one_by_one(&mut turn, rules, *block)?,
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn in_lanes(&self, turn: &mut Turn<()>, kind: KindId, ops: &[LaneOp]) -> Result<(), Fault> {
        let (laid_out, occurrence) = (turn.program.layout.kind(kind), turn.date().month.0 as u32);
        let (stride, blocks) = (laid_out.columns.len(), laid_out.blocks());
        let store = &mut turn.state.store;
        store.version += 1;
        let rows = &mut store.rows[laid_out.first_row..][..blocks * stride];
        let inputs = LaneInputs {
            stride,
            first: laid_out.members.start,
            end: laid_out.members.end,
            uniforms: &self.uniforms,
            flags: &store.flags,
            dice: &turn.state.dice,
            occurrence,
        };
        let outcome = match self.threads > 1 && blocks * ops.len() >= WORTH_SHARING {
            true => self.in_parallel(&inputs, ops, rows),
            false => self.sweep(&inputs, ops, rows),
        };
        outcome.map_err(|fault| blame(turn, kind, fault))
    }

    #[inline(always)]
    fn sweep(&self, inputs: &LaneInputs, ops: &[LaneOp], rows: &mut [Lanes]) -> Result<(), LaneFault> {
        dispatch!(self.level, simd => inputs.run(simd, ops, rows))
    }

    #[inline(never)]
    fn in_parallel(&self, inputs: &LaneInputs, ops: &[LaneOp], rows: &mut [Lanes]) -> Result<(), LaneFault> {
        let blocks = (rows.len() / inputs.stride).div_ceil(self.threads);
        let faults = rows.par_chunks_mut(blocks * inputs.stride).enumerate().filter_map(|(share, rows)| {
            let first = inputs.first + (share * blocks * LANES) as u32;
            self.sweep(&LaneInputs { first, ..*inputs }, ops, rows).err()
        });
        faults.min_by_key(|fault| (fault.op, fault.entity)).map_or(Ok(()), Err)
    }
}

#[cold]
fn blame(turn: &Turn<()>, kind: KindId, fault: LaneFault) -> Fault {
    let Meaning::Variable(variable) = turn.program.layout.info(kind, fault.column).meaning else {
        unreachable!("rules assign only variables")
    };
    Fault::new(fault::not_finite(&turn.program.model, variable, fault.value, fault.span), fault.entity, turn.date())
}

#[inline(never)]
fn one_by_one(turn: &mut Turn<()>, rules: &RuleCode, block: Block) -> Result<(), Fault> {
    for &home in turn.program.layout.members(rules.kind) {
        if rules.running.is_none_or(|running| turn.state.store.get(home, running) != 0.0) {
            turn.run(block, &turn.monthly_frame(home, Purpose::Rules), &Origin::SCENARIO)?;
        }
    }
    Ok(())
}
