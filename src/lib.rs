//! portent plays a grand-strategy mod's events through thousands of campaigns without the game, and reports how often
//! and when each one happens.
//!
//! ```
//! use portent::Scenario;
//!
//! let scenario = Scenario::load("mods/first/comet.events")?;
//!
//! let odds = scenario.odds(1000)?;
//! let comet = odds.event("comet").unwrap();
//! assert!(comet.chance.low > 0.9);
//!
//! // The same seed and number always give the same campaign.
//! for firing in scenario.run(0)?.firings() {
//!     println!("{} {}: {}", firing.date, firing.nation, firing.event);
//! }
//! # Ok::<(), portent::Error>(())
//! ```
//!
//! [`Scenario`] is the way in. The modules hold what its methods take and return:
//!
//! | Module | For |
//! |---|---|
//! | [`study`] | The results, and studies with more settings than `Scenario` offers |
//! | [`report`] | Writing a result as text, JSON, CSV or HTML |
//! | [`source`] | Errors and warnings, and the files that they point into |
//! | [`load`], [`model`] | Checking a mod without compiling it, and looking at its events and world |
//! | [`session`] | Playing one campaign step by step, with choices and saves |
//! | [`sim`] | Watching campaigns with an observer of your own |
//! | [`journal`] | Reading an exploration journal by itself |
//! | `editor` | Formatting scripts, and the language server |
//! | `workbench` | Serving the page live |
//!
//! # Features
//!
//! All are on by default. A game that embeds portent can set `default-features = false`, and still load, play and
//! study mods and write the results as text, JSON and CSV.
//!
//! | Feature | Adds |
//! |---|---|
//! | `html` | Web pages (`report::Page`), a journal's SVG, and JUnit's XML |
//! | `editor` | The module `editor` |
//! | `workbench` | The module `workbench`, with `html` |
//! | `cli` | The `portent` program, with all of the others |

#![warn(missing_docs)]

mod analysis;
// The program and the Python package both run it.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "editor")]
pub mod editor;
mod engine;
mod hoi4;
pub mod journal;
pub mod load;
pub mod model;
mod paradox;
pub mod report;
mod save;
mod scenario;
// A benchmark times its parser alone.
#[doc(hidden)]
pub mod script;
pub mod session;
pub mod sim;
pub mod source;
pub mod study;
mod victoria2;
#[cfg(feature = "workbench")]
pub mod workbench;

pub use load::{Options, init, init_world};
pub use save::Save;
pub use scenario::Scenario;
pub use session::Session;
pub use source::Error;
pub use study::Sample;
