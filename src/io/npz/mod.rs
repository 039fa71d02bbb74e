//! The `.npz` files of `scipy.sparse.save_npz` and `load_npz`. This needs the default feature `npz`.
//!
//! All five formats are read: `csr`, `csc`, `bsr`, `dia`, and `coo` of any rank, compressed or not.
//! SciPy has no sparse `f16`, so that is written as `f32`.

mod archive;
mod parse;
mod print;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::path::Path;

pub use super::npy::Header;
use super::{Problem, Value, entries, file};
use crate::{Device, Format, HostSparse, Pending, Result, Sparse};

/// Reads a file onto a device, and assembles it there: a matrix as CSR, and any other rank as
/// [CSF](Format::csf). Duplicates add up.
///
/// ```no_run
/// let device = sprag::Device::auto()?;
/// let a = sprag::io::npz::read::<f32>(&device, "links.npz")?;
/// sprag::io::npz::write("backlinks.npz", &a.transpose()).wait()?;
/// # Ok::<(), sprag::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`read_triplets`] and [`Sparse::from_host`], and [`Limit`](crate::Error::Limit) if it
/// has over 2^26 more rows, or columns, than entries.
#[track_caller]
pub fn read<T: Value>(device: &Device, path: impl AsRef<Path>) -> Result<Sparse<T>> {
    entries::to_csf(device, &read_triplets(path)?)
}

/// Reads a file's entries on the host, in the order that it stores them. As with SciPy's `tocoo`,
/// duplicates and zeros are kept, except the zeros of `dia`.
///
/// # Errors
///
/// [`Open`](crate::Error::Open), or [`Read`](crate::Error::Read) if the file is malformed or holds
/// a value that [does not fit](Value) a `T`.
pub fn read_triplets<T: Value>(path: impl AsRef<Path>) -> Result<HostSparse<T>> {
    file::read(path.as_ref(), |mut file| -> Result<_, Problem> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        parse::parse(&bytes)
    })
}

/// Reads only the shape and the type of the values, so that a type can be chosen for them.
///
/// # Errors
///
/// [`Open`](crate::Error::Open), or [`Read`](crate::Error::Read) if either is malformed.
pub fn read_header(path: impl AsRef<Path>) -> Result<Header> {
    file::read(path.as_ref(), parse::parse_header)
}

/// Reads a tensor back, and writes it compressed: CSR as a `csr_array`, CSC as a `csc_array`, and
/// any other format as a `coo_array`.
///
/// # Errors
///
/// Those of [`Sparse::read`] and [`write_triplets`].
#[track_caller]
pub fn write<T: Value>(path: impl AsRef<Path>, tensor: &Sparse<T>) -> Pending<()> {
    let (path, shape) = (path.as_ref().to_owned(), tensor.shape().to_vec());
    if *tensor.format() == Format::csr() {
        tensor.read_csr().and_then(move |rows| print::print_compressed(&path, "csr", &shape, &rows))
    } else if *tensor.format() == Format::csc() {
        let columns = tensor.transpose().read_csr();
        columns.and_then(move |columns| print::print_compressed(&path, "csc", &shape, &columns))
    } else {
        tensor.read().and_then(|host| write_triplets(path, &host))
    }
}

/// Writes a tensor from the host as a compressed `coo_array`.
///
/// # Errors
///
/// [`Write`](crate::Error::Write) if the system fails, or if `tensor` is inconsistent or has rank 0.
pub fn write_triplets<T: Value>(path: impl AsRef<Path>, tensor: &HostSparse<T>) -> Result<()> {
    print::print_coo(path.as_ref(), tensor)
}
