//! The compiler, and the machines that evaluate what it emits.
//!
//! A model's expressions are lowered to `Term`s over flat storage, then emitted as `Op`s for one entity at a time
//! or `LaneOp`s for many at once. Statements become `Step`s, which the simulator carries out, and triggers become a
//! `Circuit`.

mod aggregates;
mod assemble;
mod census;
mod check;
mod circuit;
mod compile;
mod dice;
mod disassemble;
mod emit;
mod eval;
mod footprint;
mod groups;
mod lane_emit;
mod lane_run;
mod layout;
mod logic;
mod lower;
mod members;
mod op;
mod program;
mod ranks;
mod sets;
mod sheet;
mod sheet_emit;
mod store;
mod term;
mod timeline;
mod trace;
mod wire;

pub(crate) use circuit::{
    Circuit, Clock, Conjunction, Couple, Factor, Flip, Literal, Part, Puzzle, Rung, TABLED_FACTORS, UNHEARD, Watch,
};
pub use dice::{Dice, Purpose};
pub use eval::Frame;
pub(crate) use eval::{Evaluator, Scratch};
pub(crate) use footprint::Footprint;
pub(crate) use lane_run::{LaneFault, Lookout, Page, Ruled};
pub(crate) use layout::{Column, Flag, Home, LANES, Meaning};
pub(crate) use members::Members;
pub(crate) use op::{Block, Code, LaneOp, Step, Wait};
pub use program::Program;
pub(crate) use program::{EventCode, Record, RuleCode, Stage};
pub(crate) use sheet::{Desk, Entry, Inputs, PAGE, Source};
pub(crate) use store::{Lanes, Store};
pub(crate) use trace::{Read, Spot, Trace};
