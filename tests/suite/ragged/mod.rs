//! Ragged arrays against nested `Vec`s, and against the `ragged-buffer` crate.

pub mod building;
pub mod groups;
pub mod joining;
mod model;
pub mod nesting;
pub mod ordering;
pub mod peer;
pub mod primitives;
pub mod reducing;
pub mod selecting;
