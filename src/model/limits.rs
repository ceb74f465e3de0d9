//! How large a job may be. Past one of these, portent refuses at once instead of running out of time or memory.

/// Brackets within brackets.
pub const MAX_NESTING: usize = 128;
/// Operators within operators; a chain such as `a + b + c` is one deeper for each link.
pub const MAX_EXPRESSION_DEPTH: usize = 1000;
/// Each level of `any`, `all`, `count` or `sum` multiplies the work by the number of nations.
pub const MAX_NESTED_AGGREGATES: usize = 4;
/// Events that fire each other with no delay. A chain this long is a loop.
pub const MAX_CHAIN_DEPTH: u32 = 1000;
/// Firings in one month, and also events that are waiting to arrive.
pub const MAX_FIRINGS: usize = 1_000_000;
/// Rounds of a `while` loop, together with those of the loops within it.
pub const MAX_ROUNDS: u32 = 1_000_000;
/// Entities of all the kinds that can have events, spare ones too: each is numbered in 16 bits of the key that orders
/// a month.
pub const MAX_ACTORS: usize = 65_000;
/// Items in a list. One more is dropped.
pub const MAX_ITEMS: usize = 10_000;
pub const MAX_MONTHS: u32 = 120_000;
pub const MAX_NATIONS: usize = 10_000;
/// Events and decisions, and also actions: each is numbered in 20 bits of the key that orders a month.
pub const MAX_EVENTS: usize = 1_000_000;
/// Words and signs in all of a scenario's scripts, and in any one TOML file. Each takes up to some 250 bytes to load.
pub const MAX_TOKENS: usize = 12_000_000;
/// The `Model::load` of a campaign. Each unit takes up to some 30 bytes.
pub const MAX_LOAD: usize = 100_000_000;
/// What an event that comes up by itself, or a set, adds to the load for each entity, where a modifier or any other value adds 1.
pub const HEAVY_LOAD: usize = 4;
