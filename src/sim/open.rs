//! The first phase of a month: the date and the journals move on, modifiers expire, and the monthly rules run.

use std::ops::Range;

use fearless_simd::Simd;
use rayon::prelude::*;

use super::band::Band;
use super::effects::Origin;
use super::fault::{self, Fault, Stoppage};
use super::seating::{Campaigns, places};
use super::stage::stage;
use super::table::Table;
use crate::bytecode::{
    Block, Column, Desk, Drift, Flags, Frame, Home, Inputs, LANES, LaneFault, LaneOp, Lanes, Meaning, Program, Purpose,
    RuleCode, Stage,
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
    has_rules: bool,
    drifts: Option<(KindId, &'s [Drift])>,
    uniforms: Vec<Vec<f64>>,
    desk: Desk,
}

/// The rules of a program in which they only drift. These can be run for several campaigns together.
fn only_drifts(program: &Program) -> Option<(KindId, &[Drift])> {
    let [rules] = program.rules.as_slice() else { return None };
    match rules.stages.as_slice() {
        [Stage::Lanes(ops)] if let [LaneOp::Drifts(drifts)] = ops.as_slice() => Some((rules.kind, drifts)),
        _ => None,
    }
}

/// The rows of a run of one kind's entities, and the inputs of rules that draw nothing and read nothing abroad.
#[inline(always)]
fn lanes<'a>(program: &Program, kind: KindId, homes: &[Home], flags: &'a Flags) -> (Range<usize>, Inputs<'a>) {
    let (stride, start) = (program.layout.kind(kind).columns.len(), homes.first().copied().unwrap_or_default());
    let (first, end) = (start.entity.0, start.entity.0 + homes.len() as u32);
    let inputs = Inputs { stride, first, end, uniforms: &[], flags, dice: &[], occurrence: 0 };
    (start.row()..start.row() + homes.len().div_ceil(LANES) * stride, inputs)
}

impl<'s> Opener<'s> {
    pub fn new(program: &'s Program, threads: usize) -> Self {
        let needs_the_opening = |rules: &RuleCode| rules.needs_snapshot || !rules.uniforms.is_empty();
        Self {
            threads,
            timeline: &[],
            drifts: only_drifts(program).filter(|_| program.world_rules.is_empty() && threads == 1),
            desk: Desk::default(),
            has_rules: !(program.world_rules.is_empty() && program.rules.is_empty()),
            has_prelude: !program.world_rules.is_empty() || program.rules.iter().any(needs_the_opening),
            uniforms: vec![Vec::new(); program.rules.len()],
        }
    }

    pub fn reset(&mut self, program: &'s Program) {
        self.timeline = &program.timeline;
    }

    /// `roused` has each campaign in which a modifier may expire. Returns those that may have changes to announce.
    #[inline(always)]
    pub fn open<S: Simd>(
        &mut self,
        simd: S,
        tables: &mut [Table],
        bands: &mut [Band],
        roused: Campaigns,
        now: u32,
    ) -> Result<Campaigns, Stoppage> {
        let (all, mut written) = (((1u64 << tables.len()) - 1) as Campaigns, roused);
        while let [(month, column, value), later @ ..] = self.timeline
            && *month == now
        {
            tables.iter_mut().for_each(|table| table.state.update_world(*column, *value));
            (self.timeline, written) = (later, all);
        }
        for place in places(roused) {
            let table = &mut tables[place];
            table.state.expire_modifiers(simd, table.program, now);
        }
        if let Some((kind, drifts)) = self.drifts
            && let Some(band) = bands.iter_mut().find(|band| band.circuit.kind == kind)
        {
            stage!(simd, drift(simd, band, drifts, tables, now))?;
        } else if self.has_rules {
            for (place, table) in tables.iter_mut().enumerate() {
                self.run_rules(simd, table, now).map_err(|fault| (place, fault))?;
                written |=
                    Campaigns::from(!table.state.changes.is_empty() | (table.agenda.next_month != u32::MAX)) << place;
            }
        }
        Ok(written)
    }

    #[inline(always)]
    fn run_rules<S: Simd>(&mut self, simd: S, table: &mut Table, now: u32) -> Result<(), Fault> {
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
        let (rows, inputs) = lanes(table.program, kind, table.program.layout.members(kind), &store.flags);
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

/// Runs the rules for a band that has all of a kind, and shows its panels the new values.
#[inline(always)]
fn drift<S: Simd>(simd: S, band: &mut Band, drifts: &[Drift], tables: &mut [Table], now: u32) -> Result<(), Stoppage> {
    let Some(program) = tables.first().map(|table| table.program) else { return Ok(()) };
    let (kind, mut fault) = (band.circuit.kind, None);
    for panel in &mut band.panels {
        let (rows, inputs) = lanes(program, kind, panel.seating.homes, &program.start.flags);
        let worlds = tables.iter_mut().map(|Table { state, .. }| {
            state.store.version += 1;
            &mut state.store.rows[rows.clone()]
        });
        inputs.drift(simd, drifts, worlds, &mut panel.lookout(), 0, &mut fault);
    }
    fault.map_or(Ok(()), |fault| Err((fault.world, blame(program, kind, &fault, now))))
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
