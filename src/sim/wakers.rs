//! Wakes a computation when something that it read has changed.
//!
//! A condition that looks at other entities cannot be watched in advance, as what it reads depends on the state. So
//! its reads are noted as it runs, and its result stands until one of them would come out differently. A costly part
//! of it is a computation of its own, which all who need it share.

use foldhash::HashMap;

use super::state::State;
use crate::bytecode::{Home, Program, Read, Spot, Trace};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Sleeper<T> {
    number: u32,
    /// The run that made the read. Only the latest counts.
    run: u32,
    tag: T,
}

/// Those who asked the same question of the same spot.
struct Question<T> {
    read: Read,
    /// Another question about that spot.
    next: u32,
    sleepers: Vec<Sleeper<T>>,
}

pub struct Wakers<T> {
    questions: Vec<Question<T>>,
    by_read: HashMap<(Spot, u32), u32>,
    by_spot: HashMap<Spot, u32>,
    /// By computation: how often it has run. The kept parts follow the caller's own.
    runs: Vec<u32>,
    first_kept: u32,
    /// The spots whose questions are still to be put again, with their values.
    changed: Vec<(Spot, f64)>,
}

impl<T: Copy + Default> Wakers<T> {
    pub fn new(computations: usize) -> Self {
        let (questions, by_read, by_spot, changed) = Default::default();
        Self { questions, by_read, by_spot, runs: vec![0; computations], first_kept: computations as u32, changed }
    }

    pub fn reset(&mut self, trace: &mut Trace) {
        self.questions.iter_mut().for_each(|question| question.sleepers.clear());
        trace.kept.fill(None);
    }

    /// Replaces what a computation waits on by what it has just read, and empties the trace.
    pub fn sleep(&mut self, number: u32, tag: T, trace: &mut Trace) {
        self.runs.resize(self.first_kept as usize + trace.kept.len(), 0);
        let mut kept_reads = trace.kept_reads.drain(..);
        for (kept, count) in trace.fresh.drain(..) {
            self.wait(self.first_kept + kept, T::default(), kept_reads.by_ref().take(count));
        }
        self.wait(number, tag, trace.reads.drain(..));
    }

    #[inline(always)]
    fn wait(&mut self, number: u32, tag: T, reads: impl Iterator<Item = Read>) {
        let run = self.runs[number as usize].wrapping_add(1);
        self.runs[number as usize] = run;
        for read in reads {
            let index = self.by_read.get(&(read.spot, read.range)).copied().unwrap_or_else(|| self.ask(read));
            let Question { read: asked, sleepers, .. } = &mut self.questions[index as usize];
            asked.answer = read.answer;
            if sleepers.last().is_some_and(|last| last.number == number && last.run == run) {
                continue;
            }
            if sleepers.len() == sleepers.capacity() {
                sleepers.retain(|sleeper| self.runs[sleeper.number as usize] == sleeper.run);
                sleepers.reserve(sleepers.len());
            }
            sleepers.push(Sleeper { number, run, tag });
        }
    }

    #[cold]
    fn ask(&mut self, read: Read) -> u32 {
        let index = self.questions.len() as u32;
        self.by_read.insert((read.spot, read.range), index);
        let next = self.by_spot.insert(read.spot, index).unwrap_or(NONE);
        self.questions.push(Question { read, next, sleepers: Vec::new() });
        index
    }

    /// Calls `wake` once for each computation that the changes since the last roll may have altered.
    pub fn wake(&mut self, program: &Program, state: &State, trace: &mut Trace, mut wake: impl FnMut(T)) {
        let (changes, store) = (&state.changes, &state.store);
        let own = changes.columns.0.iter().map(|&(entity, column)| (program.layout.homes[entity.index()], column));
        let columns = own.chain(changes.world.0.iter().map(|&column| (Home::WORLD, column)));
        self.changed.extend(columns.map(|(home, column)| (Spot::column(home, column), store.get(home, column))));
        let flags = changes.flags.0.iter();
        self.changed.extend(flags.map(|&(it, flag)| (Spot::flag(it, flag), f64::from(store.flags.get(it, flag)))));
        while let Some((spot, value)) = self.changed.pop() {
            let mut index = self.by_spot.get(&spot).copied().unwrap_or(NONE);
            while let Some(Question { read, next, sleepers }) = self.questions.get_mut(index as usize) {
                index = *next;
                if sleepers.is_empty() || read.still_stands(program, value) {
                    continue;
                }
                for Sleeper { number, run, tag } in sleepers.drain(..) {
                    if self.runs[number as usize] != run {
                        continue;
                    }
                    self.runs[number as usize] = run.wrapping_add(1);
                    match number.checked_sub(self.first_kept) {
                        Some(kept) => {
                            trace.kept[kept as usize] = None;
                            self.changed.push((Spot::kept(kept), 0.0));
                        }
                        None => wake(tag),
                    }
                }
            }
        }
    }
}
