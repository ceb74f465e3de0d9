//! A dynamic dependency graph, from cells of the state to the computations that read them.
//!
//! What a condition reads of other entities depends on the state, so it cannot be indexed when compiling. Its reads are
//! recorded as it runs, and its result is valid until one of them would come out differently. A memoized part of it is
//! a computation of its own. Each cell has a linked list of edges.

use prefetch_index::prefetch_index;

use crate::engine::evaluate::{CellId, Read, ReadSet};
use crate::engine::program::{Column, EntityAddr, Program};
use crate::engine::state::State;
use crate::engine::util::grown;

/// Fewer edges are not worth compacting.
const FEW_EDGES: usize = 1 << 10;
/// Past this many cells, several share a list.
const MAX_LISTS: usize = 1 << 21;
/// Ends a list. No edge has this index.
const END: u32 = 0;
/// In `latest`, while a list is about to be walked.
const TAKEN: u32 = u32::MAX;
/// In `since`, once a computation has been invalidated.
const INVALID: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Edge {
    read: Read,
    computation: u32,
    /// The one before it on its list.
    earlier: u32,
}

/// A cursor in the list of a cell that has a new value.
struct Walk {
    cell: CellId,
    value: f64,
    position: u32,
    last_valid: u32,
}

pub struct DependencyIndex {
    /// By the low bits of a cell: the head of its list. Neighbours in the state are neighbours here.
    latest: Vec<u32>,
    /// Only ever appended to, which touches little memory, and compacted when it has grown.
    edges: Vec<Edge>,
    compact_at: usize,
    /// By computation: where its present edges begin. The caller's computations have even numbers here, and memoized
    /// parts odd ones.
    since: Vec<u32>,
    /// The cells whose lists are still to be walked, with their values.
    changed: Vec<(CellId, f64)>,
    walks: Vec<Walk>,
    /// The computation and the index of each edge whose read has changed. The edge may be from an earlier evaluation.
    invalidated: Vec<(u32, u32)>,
}

impl DependencyIndex {
    pub fn new(cells: usize) -> Self {
        Self {
            latest: vec![END; (cells * 2).next_power_of_two().min(MAX_LISTS)],
            edges: vec![Edge::default()],
            compact_at: FEW_EDGES,
            since: Vec::new(),
            changed: Vec::new(),
            walks: Vec::new(),
            invalidated: Vec::new(),
        }
    }

    pub fn reset(&mut self, read_set: &mut ReadSet) {
        self.empty_the_lists();
        self.edges.truncate(1);
        read_set.memo_tracked.fill(None);
    }

    fn empty_the_lists(&mut self) {
        self.edges.iter().for_each(|edge| *list(&mut self.latest, edge.read.cell) = END);
    }

    /// Replaces a computation's edges with what it has just read, and empties the read set.
    #[inline(never)]
    pub fn record_reads(&mut self, computation: u32, read_set: &mut ReadSet) {
        if self.edges.len() >= self.compact_at {
            self.compact();
        }
        if !read_set.fresh.is_empty() {
            let mut reads = read_set.memo_reads.as_slice();
            for (memo_tracked, count) in read_set.fresh.drain(..) {
                self.add_edges(2 * memo_tracked + 1, reads.split_off(..count).unwrap_or_default());
            }
            read_set.memo_reads.clear();
        }
        self.add_edges(2 * computation, &read_set.reads);
        read_set.reads.clear();
    }

    #[inline(always)]
    fn add_edges(&mut self, computation: u32, reads: &[Read]) {
        let first = self.edges.len() as u32;
        *grown(&mut self.since, computation) = first;
        for &read in reads {
            let latest = list(&mut self.latest, read.cell);
            if *latest < first || self.edges[*latest as usize].read != read {
                let earlier = std::mem::replace(latest, self.edges.len() as u32);
                self.edges.push(Edge { read, computation, earlier });
            }
        }
    }

    /// Drops the edges of evaluations that have been invalidated or repeated. Those of one evaluation lie together.
    #[cold]
    fn compact(&mut self) {
        self.empty_the_lists();
        let (mut length, mut moving) = (1, None);
        for index in 1..self.edges.len() {
            let edge = self.edges[index];
            if moving != Some(edge.computation) {
                let since = &mut self.since[edge.computation as usize];
                if (index as u32) < *since {
                    continue;
                }
                (*since, moving) = (length, Some(edge.computation));
            }
            let earlier = std::mem::replace(list(&mut self.latest, edge.read.cell), length);
            self.edges[length as usize] = Edge { earlier, ..edge };
            length += 1;
        }
        self.edges.truncate(length as usize);
        self.compact_at = self.compact_at.max(2 * self.edges.len());
        // Doubling would leave much of a large vector unused.
        self.edges.reserve_exact(self.compact_at + self.compact_at / 16 - self.edges.len());
    }

    /// Calls `invalidate` once for each computation that the changes since the last roll may have altered.
    pub fn invalidate(
        &mut self,
        program: &Program,
        state: &State,
        read_set: &mut ReadSet,
        mut invalidate: impl FnMut(u32),
    ) {
        let (changes, store, layout) = (&state.changes, &state.store, &program.layout);
        let own = changes.columns.entries().iter().map(|&(entity, column)| (layout.addrs[entity.index()], column));
        let columns = own.chain(changes.world.items().iter().map(|&column| (EntityAddr::WORLD, Column(column))));
        self.changed.extend(columns.map(|(addr, column)| (CellId::column(addr, column), store.get(addr, column))));
        let flags = changes.flags.entries().iter();
        self.changed
            .extend(flags.map(|&(it, flag)| (CellId::flag(layout, it, flag), store.flags.get(it, flag).into())));
        self.changed.retain(|change| *list(&mut self.latest, change.0) != END);
        // A cell that was written many times would take as many passes.
        self.changed.sort_unstable_by_key(|change| change.0.index());
        self.changed.dedup_by_key(|change| (change.0, change.1.to_bits()));
        while !self.changed.is_empty() {
            self.start_walks();
            self.walk(program);
            self.invalidated.iter().for_each(|&(computation, _)| prefetch_index(&self.since, computation as usize));
            for (computation, position) in self.invalidated.drain(..) {
                let since = &mut self.since[computation as usize];
                if position < *since {
                    continue;
                }
                *since = INVALID;
                if computation % 2 == 0 {
                    invalidate(computation / 2);
                } else {
                    read_set.memo_tracked[computation as usize / 2] = None;
                    self.changed.push((CellId::memo_tracked(layout, computation / 2), 0.0));
                }
            }
        }
    }

    /// Starts a walk of each changed cell's list. A cell that shares its list with another is left for the next pass.
    fn start_walks(&mut self) {
        self.changed.retain(|&(cell, value)| {
            let latest = list(&mut self.latest, cell);
            let is_taken = *latest == TAKEN;
            if !is_taken && *latest != END {
                prefetch_index(&self.edges, *latest as usize);
                self.walks.push(Walk { cell, value, position: std::mem::replace(latest, TAKEN), last_valid: END });
            }
            is_taken
        });
    }

    /// Unlinks the edges whose read would now come out differently. All walks go a step at a time, so that their cache
    /// misses overlap.
    fn walk(&mut self, program: &Program) {
        while !self.walks.is_empty() {
            self.walks.retain_mut(|Walk { cell, value, position, last_valid }| {
                let Edge { read, computation, earlier } = self.edges[*position as usize];
                prefetch_index(&self.edges, earlier as usize);
                let (low, high) = program.ranges[usize::from(read.range)];
                let mut link = |after: u32, to: u32| match after {
                    END => *list(&mut self.latest, *cell) = to,
                    _ => self.edges[after as usize].earlier = to,
                };
                if read.cell != *cell || (low..=high).contains(value) == read.answer {
                    link(std::mem::replace(last_valid, *position), *position);
                } else {
                    self.invalidated.push((computation, *position));
                }
                if earlier == END {
                    link(*last_valid, END);
                }
                *position = earlier;
                earlier != END
            });
        }
    }
}

/// The length of `latest` is a power of two.
#[inline(always)]
fn list(latest: &mut [u32], cell: CellId) -> &mut u32 {
    let low_bits = latest.len() - 1;
    &mut latest[cell.index() & low_bits]
}
