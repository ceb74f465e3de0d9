//! From folders to plain data: nothing here knows what a condition or an effect means.

pub mod history;
pub mod localisation;
pub mod map;
pub mod positions;
pub mod registry;
