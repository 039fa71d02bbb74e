//! Sparse tensors, against a `BTreeMap`.

pub mod building;
pub mod combining;
pub mod examples;
pub mod formats;
mod model;
pub mod primitives;
pub mod products;
pub mod rearranging;
pub mod solving;
