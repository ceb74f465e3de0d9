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
//! [`Scenario`] is the way in, and [`report`] writes its results as text, JSON or CSV. The other modules are the
//! stages that a mod passes through, each using only those before it: [`source`], [`model`], [`script`] and [`journal`],
//! [`load`], [`bytecode`], [`sim`] and [`study`].

pub mod bytecode;
pub mod editor;
pub mod journal;
pub mod load;
pub mod model;
pub mod report;
mod scenario;
pub mod script;
pub mod sim;
pub mod source;
pub mod study;
pub mod victoria2;

pub use load::{Options, init};
pub use scenario::Scenario;
pub use source::Error;
