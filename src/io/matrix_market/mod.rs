//! Matrix Market files: coordinate or array, with any field and symmetry, plain or gzipped.
//!
//! Line ends, letter case, blank lines, comments and indentation make no difference, and `1.5D+02`
//! is 150. A line may have up to 4 MiB.

mod header;
mod parse;
mod print;
mod symmetry;
#[cfg(test)]
mod tests;

use std::panic::Location;
use std::path::Path;

pub use header::{Field, Header, Layout};
pub use print::Options;
pub use symmetry::Symmetry;

use super::text::Lines;
use super::values::{assembled, by_type};
use super::{Value, entries, file};
use crate::dynamic::{self, Dynamic};
use crate::{Device, HostSparse, Pending, Result, Sparse, ValueType};

/// Reads a matrix onto a device, and assembles it there as CSR. Duplicates add up, and zeros are
/// stored.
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
/// Those of [`read_triplets`] and [`Sparse::from_host`], and [`Limit`](crate::Error::Limit) if the
/// matrix has over 2^26 more rows, or columns, than entries. Those two read such a matrix into a
/// format that has no dense level.
#[track_caller]
pub fn read<T: Value>(device: &Device, path: impl AsRef<Path>) -> Result<Sparse<T>> {
    entries::to_csf(device, &read_triplets(path)?)
}

/// Reads a matrix as [`io::read_value`](super::read_value) does, with values of a type that is chosen
/// at run time.
///
/// # Errors
///
/// Those of [`read_triplets`] and [`Sparse::from_host`].
#[track_caller]
pub fn read_value(
    device: &Device,
    path: impl AsRef<Path>,
    value_type: ValueType,
) -> Result<dynamic::Value> {
    #[track_caller]
    fn read<T: Value + Dynamic>(device: &Device, path: &Path) -> Result<dynamic::Value> {
        assembled(device, &read_triplets::<T>(path)?)
    }
    by_type!(value_type, Location::caller(), read(device, path.as_ref()))
}

/// Reads a file's entries on the host, in parallel.
///
/// A coordinate file's entries come in the file's order, with duplicates and zeros kept. If the
/// file declares a symmetry, each entry off the diagonal is followed by its mirror. As in SciPy,
/// that holds for either triangle, so a file that lists both gives each of those positions twice.
/// A pattern's entries are 1. An array file gives every position, going down each column in turn.
///
/// # Errors
///
/// [`Open`](crate::Error::Open), or [`Read`](crate::Error::Read) if the file is malformed or holds
/// a value that [does not fit](Value) a `T`.
pub fn read_triplets<T: Value>(path: impl AsRef<Path>) -> Result<HostSparse<T>> {
    file::read(path.as_ref(), parse::parse)
}

/// Reads only the banner and the size line, so that a type can be chosen for the values.
///
/// # Errors
///
/// [`Open`](crate::Error::Open), or [`Read`](crate::Error::Read) if either line is malformed.
pub fn read_header(path: impl AsRef<Path>) -> Result<Header> {
    file::read(path.as_ref(), |file| {
        Header::read(&mut Lines::new(file, header::COMMENT_MARK)?, |_| Ok(()))
    })
}

/// Reads a matrix back, and writes it as [`write_triplets`] does.
///
/// # Errors
///
/// Those of [`Sparse::read`] and [`write_triplets`].
#[track_caller]
pub fn write<T: Value>(
    path: impl AsRef<Path>,
    matrix: &Sparse<T>,
    options: Options,
) -> Pending<()> {
    let path = path.as_ref().to_owned();
    matrix.read().and_then(move |host| write_triplets(path, &host, options))
}

/// Writes a matrix from the host, in parallel, with gzip if the name ends in `.gz`.
///
/// The field follows from `T`, and every number reads back as it was. With the default options the
/// entries keep their order. Otherwise they are sorted by column, and duplicates add up.
///
/// # Errors
///
/// [`Write`](crate::Error::Write) if the system fails, or if `matrix` is inconsistent, has a rank
/// other than 2, or lacks the symmetry.
pub fn write_triplets<T: Value>(
    path: impl AsRef<Path>,
    matrix: &HostSparse<T>,
    options: Options,
) -> Result<()> {
    print::print(path.as_ref(), matrix, options)
}
