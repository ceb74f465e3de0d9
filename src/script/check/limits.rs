//! How far functions, procedures and hooks may multiply what is written. Sizes count operators, values and statements.

/// Parameters and `let` names that are in reach at once.
pub const MAX_LOCALS: usize = 1000;
/// One event, rule or definition, with every call in it written out.
pub const MAX_EXPANDED_BODY: usize = 200_000;
/// The calls of functions in all the scripts. Each is a copy, and so takes memory.
pub const MAX_EXPANDED_FUNCTIONS: usize = 5_000_000;
/// The calls of procedures and hooks in all the scripts. They share a body, but a proof reads it for each.
pub const MAX_EXPANDED_ROUTINES: usize = 50_000_000;
