//! Nested data. A batch's plain-Rust twin is a `Vec` of rows, each a `Datum`.

#[cfg(feature = "arrow")]
mod arrow;
mod model;
mod plain;
pub mod properties;
pub mod schemas;
pub mod selecting;
pub mod text;
#[cfg(feature = "tfrecord")]
mod tfrecord;

use libtest_mimic::Trial;

/// The tests that need no device of the suite's.
pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    #[cfg(feature = "arrow")]
    trials.extend(arrow::trials());
    #[cfg(feature = "tfrecord")]
    trials.extend(tfrecord::trials());
    trials
}
