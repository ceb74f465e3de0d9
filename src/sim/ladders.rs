//! The rungs that a panel watches at present, packed in order of height.

use std::iter::repeat_n;
use std::ops::Range;

use crate::bytecode::{Circuit, LANES, Rung};

/// How many rungs are compared with a value at once.
pub const WINDOW: usize = LANES;
/// A window, and the rung beyond it.
pub const MARGIN: usize = WINDOW + 1;

/// Below each ladder lies a margin of rungs that no value is below. Above it lies room for all that it may gain, and
/// then a margin, of rungs that no value reaches.
#[derive(Clone)]
pub struct Ladders {
    /// By place.
    pub heights: Vec<f64>,
    pub atoms: Vec<u32>,
    /// By ladder: the places of its rungs.
    places: Vec<Range<usize>>,
}

impl Ladders {
    pub fn new(circuit: &Circuit) -> Self {
        let (mut heights, mut atoms, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for ladder in &circuit.own.all {
            heights.extend(repeat_n(f64::NEG_INFINITY, MARGIN));
            let (first, rungs) = (heights.len(), if ladder.is_on_demand { &[] } else { ladder.rungs.as_slice() });
            places.push(first..first + rungs.len());
            heights.extend(rungs.iter().map(|rung| rung.height));
            heights.resize(first + ladder.rungs.len() + MARGIN, f64::NAN);
            atoms.extend(repeat_n(0, MARGIN).chain(rungs.iter().map(|rung| rung.atom)));
            atoms.resize(heights.len(), 0);
        }
        Self { heights, atoms, places }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.heights.clone_from(&other.heights);
        self.atoms.clone_from(&other.atoms);
        self.places.clone_from(&other.places);
    }

    pub fn places(&self, ladder: usize) -> Range<usize> {
        self.places[ladder].clone()
    }

    /// Returns the place that the rung gets.
    pub fn insert(&mut self, ladder: usize, Rung { height, atom }: Rung) -> usize {
        let (place, end) = (self.find(ladder, height), self.places[ladder].end);
        self.shift(place..end, place + 1);
        (self.heights[place], self.atoms[place]) = (height, atom);
        self.places[ladder].end += 1;
        place
    }

    /// Returns the place that the rung had.
    pub fn remove(&mut self, ladder: usize, height: f64) -> usize {
        let (place, end) = (self.find(ladder, height), self.places[ladder].end);
        self.shift(place + 1..end + 1, place);
        self.places[ladder].end -= 1;
        place
    }

    fn find(&self, ladder: usize, height: f64) -> usize {
        self.places[ladder].start + self.heights[self.places(ladder)].partition_point(|&other| other < height)
    }

    fn shift(&mut self, from: Range<usize>, to: usize) {
        self.heights.copy_within(from.clone(), to);
        self.atoms.copy_within(from, to);
    }
}
