//! The first phase of a month: the date and the journals move on, modifiers expire, and the monthly rules run.

use std::ops::Range;

use fearless_simd::Simd;
use rayon::prelude::*;

use super::effects::Origin;
use super::fault::{self, Fault};
use super::table::Table;
use crate::bytecode::{
    Block, Column, Desk, Drift, Flags, Frame, Home, Inputs, LANES, LaneFault, LaneOp, Lanes, Meaning, Program, Purpose,
    RuleCode, Stage, Store,
};
use crate::model::{Date, KindId};

/// Handing work to another thread takes about as long as this many instructions on one block each.
const WORTH_SHARING: usize = 10_000;

/// What opening a month keeps between months.
pub struct Opener<'s> {
    threads: usize,
    /// What is left of the program's timeline.
    timeline: &'s [(u32, Column, f64)],
    /// There is something to do before the nations' rules run.
    has_prelude: bool,
    uniforms: Vec<Vec<f64>>,
    desk: Desk,
}

/// All that there is to do in a month of a program whose rules only drift, if nothing is scheduled for it.
#[derive(Clone, Copy)]
pub struct Current<'s> {
    program: &'s Program,
    kind: KindId,
    drifts: &'s [Drift],
    rows: (usize, usize),
    inputs: Inputs<'s>,
}

impl<'s> Current<'s> {
    pub fn of(program: &'s Program) -> Option<Self> {
        let (kind, drifts) = match program.rules.as_slice() {
            [] => (KindId::WORLD, [].as_slice()),
            [rules] => match rules.stages.as_slice() {
                [Stage::Lanes(ops)] if let [LaneOp::Drifts(drifts)] = ops.as_slice() => (rules.kind, drifts.as_slice()),
                _ => return None,
            },
            _ => return None,
        };
        let (rows, inputs) = lanes(program, kind, &program.start.flags);
        program.world_rules.is_empty().then_some(Self { program, kind, drifts, rows: (rows.start, rows.end), inputs })
    }

    #[inline(always)]
    pub fn carry<S: Simd>(&self, simd: S, store: &mut Store, now: u32) -> Result<(), Fault> {
        let mut fault = None;
        store.version += 1;
        self.inputs.drift(simd, self.drifts, &mut store.rows[self.rows.0..self.rows.1], 0, &mut fault);
        fault.map_or(Ok(()), |fault| Err(blame(self.program, self.kind, &fault, now)))
    }
}

/// A kind's rows, and the inputs of rules that draw nothing and read nothing abroad.
#[inline(always)]
fn lanes<'a>(program: &Program, kind: KindId, flags: &'a Flags) -> (Range<usize>, Inputs<'a>) {
    let laid_out = program.layout.kind(kind);
    let (stride, Range { start: first, end }) = (laid_out.columns.len(), laid_out.members.clone());
    let inputs = Inputs { stride, first, end, uniforms: &[], flags, dice: &[], occurrence: 0 };
    (laid_out.first_row..laid_out.first_row + laid_out.blocks() * stride, inputs)
}

impl<'s> Opener<'s> {
    pub fn new(program: &Program, threads: usize) -> Self {
        let needs_the_opening = |rules: &RuleCode| rules.needs_snapshot || !rules.uniforms.is_empty();
        Self {
            threads,
            timeline: &[],
            desk: Desk::default(),
            has_prelude: !program.world_rules.is_empty() || program.rules.iter().any(needs_the_opening),
            uniforms: vec![Vec::new(); program.rules.len()],
        }
    }

    pub fn reset(&mut self, program: &'s Program) {
        self.timeline = &program.timeline;
    }

    /// The next month in which the date or a journal changes something that is read.
    #[inline(always)]
    pub fn next_change(&self) -> u32 {
        self.timeline.first().map_or(u32::MAX, |change| change.0)
    }

    #[inline(always)]
    pub fn turn_the_date<S: Simd>(&mut self, simd: S, table: &mut Table, now: u32) {
        while let [(month, column, value), later @ ..] = self.timeline
            && *month == now
        {
            table.state.update_world(*column, *value);
            self.timeline = later;
        }
        table.state.expire_modifiers(simd, table.program, now);
    }

    #[inline(always)]
    pub fn run_rules<S: Simd>(&mut self, simd: S, table: &mut Table, now: u32) -> Result<(), Fault> {
        let program = table.program;
        if self.has_prelude {
            self.prelude(table, now)?;
        }
        for (place, rules) in program.rules.iter().enumerate() {
            for stage in &rules.stages {
                match stage {
                    Stage::Lanes(ops) => self.in_lanes(simd, table, place, ops, now)?,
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
        &mut self,
        simd: S,
        table: &mut Table,
        rules: usize,
        ops: &[LaneOp],
        now: u32,
    ) -> Result<(), Fault> {
        let (kind, uniforms) = (table.program.rules[rules].kind, self.uniforms[rules].as_slice());
        let (store, occurrence) = (&mut table.state.store, table.program.model.calendar.month(now).0 as u32);
        store.version += 1;
        let (rows, inputs) = lanes(table.program, kind, &store.flags);
        let (rows, inputs) =
            (&mut store.rows[rows], Inputs { uniforms, dice: &table.state.dice, occurrence, ..inputs });
        let outcome = match self.threads > 1 && is_worth_sharing(rows.len() / inputs.stride, ops) {
            true => self.in_parallel(simd, inputs, ops, rows),
            false => inputs.run(simd, ops, rows, &mut self.desk),
        };
        outcome.map_err(|fault| blame(table.program, kind, &fault, now))
    }

    #[inline(never)]
    fn in_parallel<S: Simd>(
        &self,
        simd: S,
        inputs: Inputs,
        ops: &[LaneOp],
        rows: &mut [Lanes],
    ) -> Result<(), Box<LaneFault>> {
        let blocks = (rows.len() / inputs.stride).div_ceil(self.threads);
        let faults = rows.par_chunks_mut(blocks * inputs.stride).enumerate().filter_map(|(share, rows)| {
            let inputs = Inputs { first: inputs.first + (share * blocks * LANES) as u32, ..inputs };
            simd.vectorize(
                #[inline(always)]
                || inputs.run(simd, ops, rows, &mut Desk::default()),
            )
            .err()
        });
        faults.min_by_key(|fault| (fault.op, fault.entity)).map_or(Ok(()), Err)
    }
}

fn is_worth_sharing(blocks: usize, ops: &[LaneOp]) -> bool {
    let length = |op: &LaneOp| match op {
        LaneOp::Drifts(drifts) => drifts.len(),
        LaneOp::Note(_, sheet) | LaneOp::Assign(_, sheet) => sheet.0.len() + 1,
    };
    blocks * ops.iter().map(length).sum::<usize>() >= WORTH_SHARING
}

#[cold]
fn blame(program: &Program, kind: KindId, fault: &LaneFault, now: u32) -> Fault {
    let date = Date { month: program.model.calendar.month(now), tick: 0 };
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
