//! Files, and other libraries' matrices. The [manual](crate::manual::files) has an overview.
//!
//! Every format keeps three promises:
//!
//! - A malformed file is an [`Error::Read`](crate::Error::Read) that names its [`Problem`].
//! - Memory grows with the data that a file holds, never with what its header claims.
//! - A write that fails leaves the old file as it was.

#[cfg(feature = "arrow")]
pub mod arrow;
mod entries;
mod file;
pub mod frostt;
pub mod matrix_market;
#[cfg(any(feature = "faer", feature = "sprs"))]
mod neighbours;
pub mod npy;
#[cfg(feature = "npz")]
pub mod npz;
mod part;
mod problem;
mod tasks;
mod text;
#[cfg(feature = "tfrecord")]
pub mod tfrecord;
mod value;
mod values;

pub use problem::Problem;
pub use value::Value;
pub use values::{FileFormat, read_value, write_value};

use crate::ValueType;
