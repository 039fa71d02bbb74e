//! Reads Matrix Market files: coordinate or array; real, integer or pattern; any symmetry; gzip too.
//!
//! Line ends, letter case, blank lines, comments and indentation make no difference. Anything
//! malformed is an [`Error::MatrixMarket`] with its line. A line may have up to 4 MiB.

mod body;
mod cursor;
mod error;
mod header;
mod number;
mod parse;
mod source;
#[cfg(test)]
mod tests;
mod triplets;

use std::fs::File;
use std::path::Path;

pub use error::{ParseError, Problem};
pub use number::Value;
pub use triplets::Triplets;

use crate::{Device, Error, Number, Result, Sparse};

/// How many more rows, or columns, than entries a file may have. CSR takes memory for every row,
/// and a product for every column, so without a limit a tiny file could ask for gigabytes.
const SPARE_DIMENSION: u64 = 1 << 26;

/// Reads a matrix onto a device, and assembles it there. Duplicates add up, and zeros are stored.
///
/// ```no_run
/// let device = sprag::Device::auto()?;
/// let a = sprag::io::matrix_market::read::<f32>(&device, "roads.mtx")?;
/// let degrees = a.matvec(&device.tabulate(a.shape()[1], |_| 1.0f32))?;
/// # Ok::<(), sprag::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`read_triplets`] and [`Sparse::from_triplets`], and [`Error::Limit`] if the matrix has
/// over 2^26 more rows, or columns, than entries.
#[track_caller]
pub fn read<T: Value + Number>(device: &Device, path: impl AsRef<Path>) -> Result<Sparse<T>> {
    let Triplets { shape, rows, columns, values } = read_triplets(path)?;
    let allowed = values.len() as u64 + SPARE_DIMENSION;
    Error::check_limit(
        "rows or columns of a file with so few entries",
        shape[0].max(shape[1]) as u64,
        allowed,
    )?;
    Sparse::from_triplets(
        shape,
        &device.array(&rows)?,
        &device.array(&columns)?,
        &device.array(&values)?,
    )
}

/// Reads a file's entries on the host, in parallel, with those that its symmetry implies.
///
/// # Errors
///
/// [`Error::Open`], or [`Error::MatrixMarket`] if the file is malformed, holds complex values, or
/// holds one that does not fit a `T`.
pub fn read_triplets<T: Value>(path: impl AsRef<Path>) -> Result<Triplets<T>> {
    let path = path.as_ref();
    let file = File::open(path).map_err(|error| Error::Open {
        path: path.into(),
        kind: error.kind(),
        reason: error.to_string(),
    })?;
    parse::parse(file)
        .map_err(|error| Error::MatrixMarket { path: path.into(), error: Box::new(error) })
}
