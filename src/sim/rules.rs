//! Runs the monthly rules.

use fearless_simd::Simd;
use rayon::prelude::*;

use super::band::Band;
use super::effects::Origin;
use super::fault::{self, Fault, Stoppage};
use super::mask::WIDTH;
use super::observer::{Observer, OnlyCheckpoints};
use super::stage::stage;
use super::table::Table;
use crate::bytecode::{
    Block, Desk, Frame, Home, Inputs, LANES, LaneFault, LaneOp, Lanes, Meaning, PAGE, Page, Program, Purpose, RuleCode,
    Ruled, Source, Stage,
};
use crate::model::Date;

/// Handing work to another thread takes about as long as this many instructions on one block each.
const WORTH_SHARING: usize = 10_000;

// A panel's lookout sees one page.
const _: () = assert!(WIDTH == PAGE * LANES);

pub struct Ruler<'s> {
    program: &'s Program,
    threads: usize,
    /// There is something to do before the nations' rules run.
    has_prelude: bool,
    /// Every assignment is made in lanes, where a panel can watch it; and no kind is cut into several bands.
    is_watched: bool,
    /// The rules may announce a change, or delay an event.
    pub has_effects: bool,
    desk: Desk,
}

impl<'s> Ruler<'s> {
    pub fn new(program: &'s Program, threads: usize) -> Self {
        let needs_the_opening = |rules: &RuleCode| rules.needs_snapshot || !rules.uniforms.is_empty();
        let is_in_lanes = program.rules.iter().flat_map(|rules| &rules.stages).all(|it| matches!(it, Stage::Lanes(_)));
        Self {
            program,
            threads,
            has_prelude: !program.world_rules.is_empty() || program.rules.iter().any(needs_the_opening),
            is_watched: is_in_lanes && threads == 1,
            has_effects: !(is_in_lanes && program.world_rules.is_empty()),
            desk: Desk::default(),
        }
    }

    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        tables: &mut [Table],
        observers: &mut [impl Observer],
        bands: &mut [Band],
        now: u32,
    ) -> Result<(), Stoppage> {
        if self.has_prelude {
            in_each(tables, observers, |table, observer| prelude(table, observer, now))?;
        }
        for (place, rules) in self.program.rules.iter().enumerate() {
            for stage in &rules.stages {
                match stage {
                    Stage::Lanes(ops) => stage!(simd, self.in_lanes(simd, tables, bands, place, ops, now))?,
                    Stage::Scalar(block) => {
                        in_each(tables, observers, |table, observer| one_by_one(table, observer, rules, *block, now))?
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn in_lanes<S: Simd>(
        &mut self,
        simd: S,
        tables: &mut [Table],
        bands: &mut [Band],
        rules: usize,
        ops: &[LaneOp],
        now: u32,
    ) -> Result<(), Stoppage> {
        let (program, kind, mut fault) = (self.program, self.program.rules[rules].kind, None);
        let (homes, stride) = (program.layout.members(kind), program.layout.kind(kind).columns.len());
        let inputs = |homes: &[Home]| Inputs::of(homes, stride, program.model.calendar.month(now).0 as u32);
        match tables {
            [table] if self.threads > 1 && is_worth_sharing(homes, ops) => {
                fault = in_parallel(simd, table, homes, &inputs, rules, ops);
            }
            _ => {
                let band = bands.iter_mut().find(|band| self.is_watched && band.circuit.kind == kind);
                let mut panels = band.map_or([].iter_mut(), |band| band.panels.iter_mut());
                for homes in homes.chunks(WIDTH) {
                    let mut page = Page {
                        inputs: inputs(homes),
                        row: homes[0].row(),
                        campaigns: &mut *tables,
                        rules,
                        fault: &mut fault,
                    };
                    match panels.next() {
                        Some(panel) => page.run(simd, ops, &mut self.desk, &mut panel.lookout()),
                        None => stage!(simd, page.run(simd, ops, &mut self.desk, &mut ())),
                    }
                }
            }
        }
        fault.map_or(Ok(()), |fault| Err((fault.campaign, blame(program, rules, &fault, now))))
    }
}

impl Ruled for Table<'_> {
    #[inline(always)]
    fn source(&self, rules: usize, row: usize) -> Source<'_> {
        let (store, dice) = (&self.state.store, &self.state.dice);
        Source { rows: &store.rows[row..], uniforms: &self.uniforms[rules], flags: &store.flags, dice }
    }

    #[inline(always)]
    fn rows(&mut self) -> &mut [Lanes] {
        self.state.store.version += 1;
        &mut self.state.store.rows
    }
}

/// One thread's rows of a campaign, and what else it reads there.
struct Share<'a>(&'a mut [Lanes], Source<'a>);

impl Ruled for Share<'_> {
    #[inline(always)]
    fn source(&self, _: usize, row: usize) -> Source<'_> {
        Source { rows: &self.0[row..], ..self.1 }
    }

    #[inline(always)]
    fn rows(&mut self) -> &mut [Lanes] {
        self.0
    }
}

#[inline(never)]
fn in_parallel<S: Simd>(
    simd: S,
    table: &mut Table,
    homes: &[Home],
    inputs: &(dyn Fn(&[Home]) -> Inputs + Sync),
    rules: usize,
    ops: &[LaneOp],
) -> Option<Box<LaneFault>> {
    let (store, dice) = (&mut table.state.store, &table.state.dice);
    store.version += 1;
    let rest = Source { rows: &[], uniforms: &table.uniforms[rules], flags: &store.flags, dice };
    let pages = store.rows[homes[0].row()..].par_chunks_mut(PAGE * inputs(homes).stride).zip(homes.par_chunks(WIDTH));
    let faults = pages.map_init(Desk::default, |desk, (rows, homes)| {
        let (campaigns, mut fault) = (&mut [Share(rows, rest)], None);
        stage!(
            simd,
            Page { inputs: inputs(homes), row: 0, campaigns, rules, fault: &mut fault }.run(simd, ops, desk, &mut ())
        );
        fault
    });
    faults.flatten().min_by_key(|fault| (fault.op, fault.entity))
}

fn is_worth_sharing(homes: &[Home], ops: &[LaneOp]) -> bool {
    let length = |op: &LaneOp| match op {
        LaneOp::Drifts(drifts) => drifts.len(),
        LaneOp::Note { .. } => 1,
        LaneOp::Split { condition: sheet, .. } | LaneOp::Assign(_, sheet) => sheet.0.len() + 1,
    };
    homes.len().div_ceil(LANES) * ops.iter().map(length).sum::<usize>() >= WORTH_SHARING
}

#[cold]
fn blame(program: &Program, rules: usize, fault: &LaneFault, now: u32) -> Fault {
    let date = Date { month: program.model.calendar.month(now), tick: 0 };
    let Meaning::Variable(variable) = program.layout.info(program.rules[rules].kind, fault.column).meaning else {
        unreachable!("rules assign only variables")
    };
    Fault::new(fault::not_finite(&program.model, variable, fault.value, fault.span), fault.entity, date)
}

fn in_each(
    tables: &mut [Table],
    observers: &mut [impl Observer],
    work: impl Fn(&mut Table, &mut OnlyCheckpoints) -> Result<(), Fault>,
) -> Result<(), Stoppage> {
    tables.iter_mut().zip(observers).enumerate().try_for_each(|(place, (table, observer))| {
        work(table, &mut OnlyCheckpoints(observer)).map_err(|fault| (place, fault))
    })
}

/// Runs the world's rules, then takes note of whatever the other rules read as the month opened.
#[inline(never)]
fn prelude(table: &mut Table, observer: &mut OnlyCheckpoints, now: u32) -> Result<(), Fault> {
    let program = table.program;
    let mut turn = table.turn(now, observer);
    turn.run(program.world_rules, &turn.monthly_frame(Home::WORLD, Purpose::Rules), &Origin::RULES)?;
    if program.rules.iter().any(|rules| rules.needs_snapshot) {
        table.snapshot.copy_from(&table.state.store);
    }
    for (place, rules) in program.rules.iter().enumerate() {
        for (uniform, &code) in rules.uniforms.iter().enumerate() {
            table.uniforms[place][uniform] = table.evaluator().value(code, &Frame::of(Home::WORLD));
        }
    }
    Ok(())
}

#[inline(never)]
fn one_by_one(
    table: &mut Table,
    observer: &mut OnlyCheckpoints,
    rules: &RuleCode,
    block: Block,
    now: u32,
) -> Result<(), Fault> {
    let mut turn = table.turn_seeing(rules.needs_snapshot, now, observer);
    for &home in turn.program.layout.members(rules.kind) {
        if rules.running.is_none_or(|running| turn.state.store.get(home, running) != 0.0) {
            turn.run(block, &turn.monthly_frame(home, Purpose::Rules), &Origin::RULES)?;
        }
    }
    Ok(())
}
