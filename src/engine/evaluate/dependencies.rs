//! A dynamic dependency graph, from cells of the state to the computations that read them.
//!
//! What a condition reads of other entities depends on the state, so it cannot be indexed when compiling. Its reads are
//! recorded as it runs, and its result is valid until one of them would come out differently. Each cell has a linked
//! list of edges.

use crate::engine::program::{Column, EntityAddr, Flag, Layout, SET_GAINS};
use crate::engine::util::{LANES, grown};
use crate::model::Symbol;

/// Fewer edges are not worth compacting.
const FEW_EDGES: usize = 1 << 10;
/// Ends a list. No edge has this index.
const END: u32 = 0;
/// In place of the edge before one that has been taken off its list.
const UNLINKED: u32 = u32::MAX;

/// One column or flag of one entity, or a memoized result. If the state is so large that two share a number, a write to
/// one invalidates the readers of both, which is harmless.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct CellId(u32);

impl CellId {
    #[inline(always)]
    pub fn column(addr: EntityAddr, column: Column) -> Self {
        Self(((addr.row() + column.index()) * LANES + addr.lane()) as u32)
    }

    #[inline(always)]
    pub fn flag(layout: &Layout, entity: Symbol, flag: Flag) -> Self {
        Self((layout.rows * LANES + flag.index() * layout.actors + entity.index()) as u32)
    }

    #[inline(always)]
    pub fn memo(layout: &Layout, id: u32) -> Self {
        Self((layout.cells() + id as usize) as u32)
    }
}

/// A test of whether a cell's value lies in a range, with its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Read {
    pub cell: CellId,
    /// The entity of a search for which it was read; or nobody, if the whole result rests on it.
    pub member: Symbol,
    /// Its index in `Program::ranges`.
    pub range: u16,
    pub answer: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Edge {
    pub read: Read,
    pub computation: u32,
    /// The one before it on its list.
    earlier: u32,
    /// That of its computation when it was added. An old edge can match again by chance, which is harmless.
    generation: u8,
}

#[derive(Debug)]
pub struct Dependencies {
    /// By the low bits of a cell: the head of its list. Neighbours in the state are neighbours here.
    latest: Vec<u32>,
    /// Only ever appended to, which touches little memory, and compacted when it has grown.
    edges: Vec<Edge>,
    compact_at: usize,
    /// By computation.
    generations: Vec<u8>,
}

impl Default for Dependencies {
    fn default() -> Self {
        Self { latest: vec![END], edges: vec![Edge::default()], compact_at: 0, generations: Vec::new() }
    }
}

impl Dependencies {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.edges.len() == 1
    }

    pub fn clear(&mut self) {
        self.latest.fill(END);
        self.edges.truncate(1);
    }

    /// Lets all the edges of a computation lapse.
    #[inline(always)]
    pub fn retire(&mut self, computation: u32) {
        let generation = grown(&mut self.generations, computation);
        *generation = generation.wrapping_add(1);
    }

    #[inline(always)]
    pub fn is_current(&self, edge: &Edge) -> bool {
        self.generations[edge.computation as usize] == edge.generation
    }

    /// Adds to the edges that a computation has had since it was retired.
    pub fn add(&mut self, computation: u32, reads: &[Read]) {
        if self.edges.len() + reads.len() > self.compact_at {
            self.compact(reads.len());
        }
        let (first, generation) = (self.edges.len() as u32, self.generations[computation as usize]);
        for &read in reads {
            let latest = list(&mut self.latest, read.cell);
            if *latest < first || self.edges[*latest as usize].read != read {
                let earlier = std::mem::replace(latest, self.edges.len() as u32);
                self.edges.push(Edge { read, computation, earlier, generation });
            }
        }
    }

    /// Keeps only the edges that are current and on a list, and makes room for more.
    #[cold]
    fn compact(&mut self, room: usize) {
        let is_kept =
            |edge: &Edge| edge.earlier != UNLINKED && self.generations[edge.computation as usize] == edge.generation;
        let mut is_first = true;
        self.edges.retain(|edge| std::mem::take(&mut is_first) || is_kept(edge));
        self.compact_at = self.compact_at.max(FEW_EDGES).max(2 * (self.edges.len() + room));
        // Doubling would leave much of a large vector unused.
        self.edges.reserve_exact(self.compact_at - self.edges.len());
        self.latest.clear();
        self.latest.resize(self.compact_at.next_power_of_two(), END);
        for (index, edge) in (0..).zip(&mut self.edges).skip(1) {
            edge.earlier = std::mem::replace(list(&mut self.latest, edge.read.cell), index);
        }
    }

    #[inline(always)]
    pub fn may_be_read(&mut self, cell: CellId) -> bool {
        *list(&mut self.latest, cell) != END
    }

    /// Moves to `changed` the edges whose read would come out differently with a new value, and drops those that have lapsed.
    pub fn take_changed(&mut self, ranges: &[(f64, f64)], cell: CellId, value: f64, changed: &mut Vec<Edge>) {
        let (mut position, mut last_kept) = (*list(&mut self.latest, cell), END);
        while position != END {
            let edge @ Edge { read, earlier, .. } = self.edges[position as usize];
            let ((low, high), is_current) = (ranges[usize::from(read.range)], self.is_current(&edge));
            if is_current && (read.cell != cell || (low..=high).contains(&value) == read.answer) {
                last_kept = position;
            } else {
                changed.extend(is_current.then_some(edge));
                self.edges[position as usize].earlier = UNLINKED;
                match last_kept {
                    END => *list(&mut self.latest, cell) = earlier,
                    _ => self.edges[last_kept as usize].earlier = earlier,
                }
            }
            position = earlier;
        }
    }

    /// Adds to `changed` a copy of each edge that waits for a set to gain members, as if it were about this one.
    pub fn find_gains(&mut self, cell: CellId, member: Symbol, changed: &mut Vec<Edge>) {
        let mut position = *list(&mut self.latest, cell);
        while position != END {
            let edge @ Edge { read, .. } = self.edges[position as usize];
            if (read.cell, read.range) == (cell, SET_GAINS) {
                changed.push(Edge { read: Read { member, ..read }, ..edge });
            }
            position = edge.earlier;
        }
    }
}

/// The length of `latest` is a power of two.
#[inline(always)]
fn list(latest: &mut [u32], cell: CellId) -> &mut u32 {
    let low_bits = latest.len() - 1;
    &mut latest[cell.0 as usize & low_bits]
}
