//! Wakes a computation when something that it read has changed.
//!
//! A condition that looks at other entities cannot be watched in advance, as what it reads depends on the state. So
//! its reads are noted as it runs, and its result stands until one of them would come out differently. A costly part
//! of it is a computation of its own, which all who need it share.

use foldhash::HashMap;

use super::state::State;
use crate::bytecode::{Home, Program, Read, Spot, Trace};

const NONE: u32 = u32::MAX;
/// A shorter log is not worth sweeping.
const SHORT_LOG: usize = 1 << 10;

/// Whether a spot's value lies in a range.
#[derive(Clone, Copy)]
struct Question {
    range: u16,
    answer: bool,
    /// The latest wait on it.
    latest: u32,
    /// Another question about that spot.
    next: u32,
}

#[derive(Clone, Copy)]
struct Wait {
    computation: u32,
    question: u32,
    /// The one before it on that question.
    earlier: u32,
}

pub struct Wakers {
    questions: Vec<Question>,
    by_read: HashMap<u64, u32>,
    by_spot: HashMap<Spot, u32>,
    /// Only ever added to, which touches little memory, and swept when it has grown.
    log: Vec<Wait>,
    sweep_at: usize,
    /// By computation: where in the log its present waits begin. The kept parts follow the caller's own.
    since: Vec<u32>,
    first_kept: u32,
    /// The spots whose questions are still to be put again, with their values.
    changed: Vec<(Spot, f64)>,
}

impl Wakers {
    pub fn new(computations: usize) -> Self {
        let (questions, by_read, by_spot, log, changed) = Default::default();
        let (since, first_kept) = (vec![0; computations], computations as u32);
        Self { questions, by_read, by_spot, log, sweep_at: SHORT_LOG, since, first_kept, changed }
    }

    pub fn reset(&mut self, trace: &mut Trace) {
        self.questions.iter_mut().for_each(|question| question.latest = NONE);
        self.log.clear();
        trace.kept.fill(None);
    }

    /// Replaces what a computation waits on by what it has just read, and empties the trace.
    pub fn sleep(&mut self, computation: u32, trace: &mut Trace) {
        if self.log.len() >= self.sweep_at {
            self.sweep();
        }
        self.since.resize(self.first_kept as usize + trace.kept.len(), 0);
        let mut kept_reads = trace.kept_reads.drain(..);
        for (kept, count) in trace.fresh.drain(..) {
            self.wait(self.first_kept + kept, kept_reads.by_ref().take(count));
        }
        self.wait(computation, trace.reads.drain(..));
    }

    #[inline(always)]
    fn wait(&mut self, computation: u32, reads: impl Iterator<Item = Read>) {
        let first = self.log.len() as u32;
        self.since[computation as usize] = first;
        for read in reads {
            let index = self.by_read.get(&read.key()).copied().unwrap_or_else(|| self.ask(read));
            let question = &mut self.questions[index as usize];
            if question.latest < first || question.latest == NONE {
                let earlier = std::mem::replace(&mut question.latest, self.log.len() as u32);
                question.answer = read.answer;
                self.log.push(Wait { computation, question: index, earlier });
            }
        }
    }

    #[cold]
    fn ask(&mut self, read: Read) -> u32 {
        let index = self.questions.len() as u32;
        self.by_read.insert(read.key(), index);
        let next = self.by_spot.insert(read.spot, index).unwrap_or(NONE);
        self.questions.push(Question { range: read.range, answer: read.answer, latest: NONE, next });
        index
    }

    /// Drops the waits of runs that have been woken or replaced. Those of one run lie together.
    #[cold]
    fn sweep(&mut self) {
        self.questions.iter_mut().for_each(|question| question.latest = NONE);
        let (mut length, mut moving) = (0, NONE);
        for index in 0..self.log.len() {
            let wait = self.log[index];
            if wait.computation != moving {
                let since = &mut self.since[wait.computation as usize];
                if (index as u32) < *since {
                    continue;
                }
                (*since, moving) = (length, wait.computation);
            }
            let earlier = std::mem::replace(&mut self.questions[wait.question as usize].latest, length);
            self.log[length as usize] = Wait { earlier, ..wait };
            length += 1;
        }
        self.log.truncate(length as usize);
        self.sweep_at = self.sweep_at.max(2 * self.log.len());
    }

    /// Calls `wake` once for each computation that the changes since the last roll may have altered.
    pub fn wake(&mut self, program: &Program, state: &State, trace: &mut Trace, mut wake: impl FnMut(u32)) {
        let (changes, store) = (&state.changes, &state.store);
        let own = changes.columns.0.iter().map(|&(entity, column)| (program.layout.homes[entity.index()], column));
        let columns = own.chain(changes.world.0.iter().map(|&column| (Home::WORLD, column)));
        self.changed.extend(columns.map(|(home, column)| (Spot::column(home, column), store.get(home, column))));
        let flags = changes.flags.0.iter();
        self.changed.extend(flags.map(|&(it, flag)| (Spot::flag(it, flag), f64::from(store.flags.get(it, flag)))));
        while let Some((spot, value)) = self.changed.pop() {
            let mut index = self.by_spot.get(&spot).copied().unwrap_or(NONE);
            while let Some(question) = self.questions.get_mut(index as usize) {
                index = question.next;
                let (low, high) = program.ranges[usize::from(question.range)];
                if (low <= value && value <= high) == question.answer {
                    continue;
                }
                let mut at = std::mem::replace(&mut question.latest, NONE);
                while let Some(&Wait { computation, earlier, .. }) = self.log.get(at as usize) {
                    let since = &mut self.since[computation as usize];
                    if std::mem::replace(&mut at, earlier) < *since {
                        continue;
                    }
                    *since = NONE;
                    match computation.checked_sub(self.first_kept) {
                        Some(kept) => {
                            trace.kept[kept as usize] = None;
                            self.changed.push((Spot::kept(kept), 0.0));
                        }
                        None => wake(computation),
                    }
                }
            }
        }
    }
}
