//! The thresholds that a chunk keeps up to date at present, in flat sorted arrays.

use std::iter::repeat_n;
use std::ops::Range;

use crate::engine::program::{Network, Threshold};
use crate::engine::util::LANES;

/// How many thresholds are compared with a value at once.
pub const WINDOW: usize = LANES;
/// A window, and the threshold beyond it.
pub const MARGIN: usize = WINDOW + 1;

/// Each list is padded, so that a window never reads out of bounds: below with a margin that every value meets, and
/// above with room to grow and a margin that no value meets.
#[derive(Clone)]
pub struct PackedThresholds {
    /// By position.
    pub cutoffs: Vec<f64>,
    pub atoms: Vec<u32>,
    /// By list: the positions of its thresholds.
    positions: Vec<Range<usize>>,
}

impl PackedThresholds {
    pub fn new(network: &Network) -> Self {
        let (mut cutoffs, mut atoms, mut positions) = (Vec::new(), Vec::new(), Vec::new());
        for list in &network.own.all {
            cutoffs.extend(repeat_n(f64::NEG_INFINITY, MARGIN));
            let (first, thresholds) = (cutoffs.len(), if list.is_lazy { &[] } else { list.thresholds.as_slice() });
            positions.push(first..first + thresholds.len());
            cutoffs.extend(thresholds.iter().map(|threshold| threshold.cutoff));
            cutoffs.resize(first + list.thresholds.len() + MARGIN, f64::NAN);
            atoms.extend(repeat_n(0, MARGIN).chain(thresholds.iter().map(|threshold| threshold.atom)));
            atoms.resize(cutoffs.len(), 0);
        }
        Self { cutoffs, atoms, positions }
    }

    pub fn positions(&self, list: usize) -> Range<usize> {
        self.positions[list].clone()
    }

    /// Returns the position that the threshold gets.
    pub fn insert(&mut self, list: usize, Threshold { cutoff, atom }: Threshold) -> usize {
        let (position, end) = (self.find(list, cutoff), self.positions[list].end);
        self.shift(position..end, position + 1);
        (self.cutoffs[position], self.atoms[position]) = (cutoff, atom);
        self.positions[list].end += 1;
        position
    }

    /// Returns the position that the threshold had.
    pub fn remove(&mut self, list: usize, cutoff: f64) -> usize {
        let (position, end) = (self.find(list, cutoff), self.positions[list].end);
        self.shift(position + 1..end + 1, position);
        self.positions[list].end -= 1;
        position
    }

    fn find(&self, list: usize, cutoff: f64) -> usize {
        self.positions[list].start + self.cutoffs[self.positions(list)].partition_point(|&other| other < cutoff)
    }

    fn shift(&mut self, from: Range<usize>, to: usize) {
        self.cutoffs.copy_within(from.clone(), to);
        self.atoms.copy_within(from, to);
    }
}
