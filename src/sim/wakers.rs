//! Wakes a computation when something that it read has changed.
//!
//! A condition that looks at other entities cannot be watched in advance, as what it reads depends on the state. So
//! its reads are noted as it runs, and its result stands until one of them would come out differently.

use foldhash::HashMap;

use super::state::State;
use crate::bytecode::{Home, Program, Read, Spot};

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
    sleepers: Vec<Sleeper<T>>,
}

pub struct Wakers<T> {
    questions: Vec<Question<T>>,
    by_read: HashMap<(Spot, u32), u32>,
    by_spot: HashMap<Spot, Vec<u32>>,
    /// By computation: how often it has run.
    runs: Vec<u32>,
}

impl<T: Copy> Wakers<T> {
    pub fn new(computations: usize) -> Self {
        let (questions, by_read, by_spot) = Default::default();
        Self { questions, by_read, by_spot, runs: vec![0; computations] }
    }

    pub fn reset(&mut self) {
        self.questions.iter_mut().for_each(|question| question.sleepers.clear());
    }

    /// Replaces what a computation waits on by `reads`, and empties that list.
    pub fn sleep(&mut self, number: u32, tag: T, reads: &mut Vec<Read>) {
        let run = self.runs[number as usize].wrapping_add(1);
        self.runs[number as usize] = run;
        for read in reads.drain(..) {
            let index = *self.by_read.entry((read.spot, read.range)).or_insert_with(|| {
                let index = self.questions.len() as u32;
                self.by_spot.entry(read.spot).or_default().push(index);
                self.questions.push(Question { read, sleepers: Vec::new() });
                index
            });
            let Question { read: asked, sleepers } = &mut self.questions[index as usize];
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

    /// Calls `wake` once for each computation that the changes since the last roll may have altered.
    pub fn wake(&mut self, program: &Program, state: &State, mut wake: impl FnMut(T)) {
        let (changes, store) = (&state.changes, &state.store);
        let own = changes.columns.0.iter().map(|&(entity, column)| (program.layout.homes[entity.index()], column));
        let columns = own.chain(changes.world.0.iter().map(|&column| (Home::WORLD, column)));
        let columns = columns.map(|(home, column)| (Spot::column(home, column), store.get(home, column)));
        let flags = (changes.flags.0.iter())
            .map(|&(entity, flag)| (Spot::flag(entity, flag), f64::from(store.flags.get(entity, flag))));
        for (spot, value) in columns.chain(flags) {
            for &index in self.by_spot.get(&spot).into_iter().flatten() {
                let Question { read, sleepers } = &mut self.questions[index as usize];
                if sleepers.is_empty() || read.still_stands(program, value) {
                    continue;
                }
                for Sleeper { number, run, tag } in sleepers.drain(..) {
                    if self.runs[number as usize] == run {
                        self.runs[number as usize] = run.wrapping_add(1);
                        wake(tag);
                    }
                }
            }
        }
    }
}
