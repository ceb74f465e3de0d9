//! The compiler, and the machines that evaluate what it emits.
//!
//! A model's expressions are lowered to `Term`s over flat storage, then emitted as `Op`s for one entity at a time
//! or `LaneOp`s for many at once. Statements become `Step`s, which the simulator carries out.

mod compile;
mod dice;
mod disassemble;
mod emit;
mod eval;
mod lane_emit;
mod lane_run;
mod layout;
mod lower;
mod op;
mod program;
mod store;
mod term;
mod trace;

pub use dice::{Dice, Purpose};
pub(crate) use eval::{Evaluator, Frame, Scratch};
pub(crate) use lane_run::{LaneFault, LaneInputs};
pub(crate) use layout::{Column, Flag, Home, LANES, Layout, Meaning, Writer};
pub(crate) use op::{Block, Code, LaneOp, Step, Wait};
pub use program::Program;
pub(crate) use program::{EventCode, FactorCode, Record, RuleCode, Stage};
pub(crate) use store::{Lanes, Store};
pub(crate) use term::{Term, Test};
pub(crate) use trace::{Read, Spot, Trace};
