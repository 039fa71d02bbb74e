//! Nested data. A batch's plain-Rust twin is a `Vec` of rows, each a `Datum`.

mod adl;
mod arrow;
pub mod examples;
pub mod model;
mod plain;
pub mod properties;
pub mod schemas;
pub mod selecting;
pub mod text;
mod tfrecord;

/// The tests of the formats, which need no device of the suite's.
pub fn trials() -> impl Iterator<Item = libtest_mimic::Trial> {
    arrow::trials().into_iter().chain(tfrecord::trials())
}
