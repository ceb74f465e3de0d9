//! Wakes a computation when something that it read has changed.
//!
//! A condition that looks at other entities cannot be watched in advance, as what it reads depends on the state. So
//! its reads are noted as it runs, and its result stands until one of them would come out differently. A costly part
//! of it is a computation of its own, which all who need it share.

use prefetch_index::prefetch_index;

use super::state::State;
use crate::bytecode::{Column, Home, Program, Read, Spot, Trace};

/// A shorter log is not worth sweeping.
const SHORT_LOG: usize = 1 << 10;
/// Past this many spots, several share a list.
const MOST_LISTS: usize = 1 << 21;
/// No wait has this place in the log.
const END: u32 = 0;
/// In place of the latest wait, while a list is about to be walked.
const TAKEN: u32 = u32::MAX;
/// In place of where a computation's waits begin, once it has been woken.
const AWAKE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Wait {
    read: Read,
    computation: u32,
    /// The one before it on its list.
    earlier: u32,
}

/// A way down the list of a spot that has a new value.
struct Walk {
    spot: Spot,
    value: f64,
    place: u32,
    last_standing: u32,
}

pub struct Wakers {
    /// By the low bits of a spot: the latest wait on it. Neighbours in the state are neighbours here.
    latest: Vec<u32>,
    /// Only ever added to, which touches little memory, and swept when it has grown.
    log: Vec<Wait>,
    sweep_at: usize,
    /// By computation: where in the log its present waits begin. The caller's own have even numbers here, and the kept
    /// parts odd ones.
    since: Vec<u32>,
    /// The spots whose waits are still to be looked at, with their values.
    changed: Vec<(Spot, f64)>,
    walks: Vec<Walk>,
    /// The computation and the place of each wait that has come to an end. It may be of an earlier run.
    upset: Vec<(u32, u32)>,
}

impl Wakers {
    pub fn new(spots: usize) -> Self {
        Self {
            latest: vec![END; (spots * 2).next_power_of_two().min(MOST_LISTS)],
            log: vec![Wait::default()],
            sweep_at: SHORT_LOG,
            since: Vec::new(),
            changed: Vec::new(),
            walks: Vec::new(),
            upset: Vec::new(),
        }
    }

    pub fn reset(&mut self, trace: &mut Trace) {
        self.empty_the_lists();
        self.log.truncate(1);
        trace.kept.fill(None);
    }

    fn empty_the_lists(&mut self) {
        self.log.iter().for_each(|wait| *list(&mut self.latest, wait.read.spot) = END);
    }

    /// Replaces what a computation waits on by what it has just read, and empties the trace.
    #[inline(never)]
    pub fn sleep(&mut self, computation: u32, trace: &mut Trace) {
        if self.log.len() >= self.sweep_at {
            self.sweep();
        }
        if !trace.fresh.is_empty() {
            let mut reads = trace.kept_reads.as_slice();
            for (kept, count) in trace.fresh.drain(..) {
                self.wait(2 * kept + 1, reads.split_off(..count).unwrap_or_default());
            }
            trace.kept_reads.clear();
        }
        self.wait(2 * computation, &trace.reads);
        trace.reads.clear();
    }

    #[inline(always)]
    fn wait(&mut self, computation: u32, reads: &[Read]) {
        let first = self.log.len() as u32;
        if self.since.len() <= computation as usize {
            self.since.resize(computation as usize + 1, 0);
        }
        self.since[computation as usize] = first;
        for &read in reads {
            let latest = list(&mut self.latest, read.spot);
            if *latest < first || self.log[*latest as usize].read != read {
                let earlier = std::mem::replace(latest, self.log.len() as u32);
                self.log.push(Wait { read, computation, earlier });
            }
        }
    }

    /// Drops the waits of runs that have been woken or replaced. Those of one run lie together.
    #[cold]
    fn sweep(&mut self) {
        self.empty_the_lists();
        let (mut length, mut moving) = (1, None);
        for index in 1..self.log.len() {
            let wait = self.log[index];
            if moving != Some(wait.computation) {
                let since = &mut self.since[wait.computation as usize];
                if (index as u32) < *since {
                    continue;
                }
                (*since, moving) = (length, Some(wait.computation));
            }
            let earlier = std::mem::replace(list(&mut self.latest, wait.read.spot), length);
            self.log[length as usize] = Wait { earlier, ..wait };
            length += 1;
        }
        self.log.truncate(length as usize);
        self.sweep_at = self.sweep_at.max(2 * self.log.len());
        // Doubling would leave much of a large log unused.
        self.log.reserve_exact(self.sweep_at + self.sweep_at / 16 - self.log.len());
    }

    /// Calls `wake` once for each computation that the changes since the last roll may have altered.
    pub fn wake(&mut self, program: &Program, state: &State, trace: &mut Trace, mut wake: impl FnMut(u32)) {
        let (changes, store, layout) = (&state.changes, &state.store, &program.layout);
        let own = changes.columns.entries().iter().map(|&(entity, column)| (layout.homes[entity.index()], column));
        let columns = own.chain(changes.world.items().iter().map(|&column| (Home::WORLD, Column(column))));
        self.changed.extend(columns.map(|(home, column)| (Spot::column(home, column), store.get(home, column))));
        let flags = changes.flags.entries().iter();
        self.changed.extend(flags.map(|&(it, flag)| (Spot::flag(layout, it, flag), store.flags.get(it, flag).into())));
        self.changed.retain(|change| *list(&mut self.latest, change.0) != END);
        // A spot that was written many times would take as many waves.
        self.changed.sort_unstable_by_key(|change| change.0.index());
        self.changed.dedup_by_key(|change| (change.0, change.1.to_bits()));
        while !self.changed.is_empty() {
            self.start_walks();
            self.walk(program);
            self.upset.iter().for_each(|&(computation, _)| prefetch_index(&self.since, computation as usize));
            for (computation, place) in self.upset.drain(..) {
                let since = &mut self.since[computation as usize];
                if place < *since {
                    continue;
                }
                *since = AWAKE;
                if computation % 2 == 0 {
                    wake(computation / 2);
                } else {
                    trace.kept[computation as usize / 2] = None;
                    self.changed.push((Spot::kept(layout, computation / 2), 0.0));
                }
            }
        }
    }

    /// Takes over the list of each changed spot. A spot whose list another has taken is left for the next wave.
    fn start_walks(&mut self) {
        self.changed.retain(|&(spot, value)| {
            let latest = list(&mut self.latest, spot);
            let is_taken = *latest == TAKEN;
            if !is_taken && *latest != END {
                prefetch_index(&self.log, *latest as usize);
                self.walks.push(Walk { spot, value, place: std::mem::replace(latest, TAKEN), last_standing: END });
            }
            is_taken
        });
    }

    /// Takes off the lists the waits that would now get another answer. All go a step at a time, so that their cache
    /// misses overlap.
    fn walk(&mut self, program: &Program) {
        while !self.walks.is_empty() {
            self.walks.retain_mut(|Walk { spot, value, place, last_standing }| {
                let Wait { read, computation, earlier } = self.log[*place as usize];
                prefetch_index(&self.log, earlier as usize);
                let (low, high) = program.ranges[usize::from(read.range)];
                let mut link = |after: u32, to: u32| match after {
                    END => *list(&mut self.latest, *spot) = to,
                    _ => self.log[after as usize].earlier = to,
                };
                if read.spot != *spot || (low..=high).contains(value) == read.answer {
                    link(std::mem::replace(last_standing, *place), *place);
                } else {
                    self.upset.push((computation, *place));
                }
                if earlier == END {
                    link(*last_standing, END);
                }
                *place = earlier;
                earlier != END
            });
        }
    }
}

/// The length of `latest` is a power of two.
#[inline(always)]
fn list(latest: &mut [u32], spot: Spot) -> &mut u32 {
    let low_bits = latest.len() - 1;
    &mut latest[spot.index() & low_bits]
}
