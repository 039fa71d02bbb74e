//! Text files that have a header and then an entry on each line, plain or gzipped.
//!
//! A format takes its header from [`Lines`], and gives a [`Grammar`] for the rest. Line ends,
//! blanks, comments and a byte-order mark make no difference to the result. Anything that could be
//! read in two ways is refused, with its line and its cause.

mod body;
mod cursor;
pub(super) mod gzip;
mod lines;
mod number;
mod print;
mod source;

pub(super) use body::{Body, Grammar, Run};
pub(super) use cursor::Cursor;
pub(super) use lines::Lines;
pub(super) use number::{integer_prefix, take_count, take_index, take_integer, take_real};
pub(super) use print::{Line, write};
#[cfg(test)]
pub(super) use source::MAX_LINE;
