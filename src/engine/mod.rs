//! Compiles a model and plays campaigns of it. Each module imports only from those above it:
//!
//! | Module | Job |
//! |---|---|
//! | `util` | Bit masks, a timing wheel, random numbers and other small tools |
//! | `program` | What the compiler emits: plain data that never changes |
//! | `compile` | From a model to a program |
//! | `state` | What changes as one campaign is played |
//! | `evaluate` | The interpreters for expressions and vector code |
//! | `schedule` | Finds the events that come up in a month |
//! | `campaign` | The month loop, and the interpreter for statements |

pub mod campaign;
pub mod compile;
pub mod evaluate;
pub mod program;
pub mod schedule;
pub mod state;
pub mod util;
