//! NumPy's `.npy` files: a dense array of any rank, in either order and with either byte order.
//!
//! The items may be booleans, integers, floats or complex numbers. Strings, records and pickled
//! objects are refused.

pub(super) mod header;
pub(super) mod items;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::panic::Location;
use std::path::Path;

use ndarray::{ArrayD, ArrayRef, Dimension};

use self::header::Dictionary;
use super::entries::{MAX_RANK, check_count};
use super::{Problem, Value, ValueType, file};
use crate::{Array, Device, Error, Pending, Result};

/// What a NumPy or SciPy file says of its array.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The size of each dimension.
    pub shape: Vec<usize>,
    /// The type that the values are stored as.
    pub value_type: ValueType,
}

/// Reads an array onto a device: its shape, and its items in row-major order.
///
/// ```no_run
/// let device = sprag::Device::auto()?;
/// let (shape, pixels) = sprag::io::npy::read::<f32>(&device, "image.npy")?;
/// sprag::io::npy::write("darker.npy", &shape, &pixels.map(|p| p * 0.5)).wait()?;
/// # Ok::<(), sprag::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`read_ndarray`] and [`Device::array`].
pub fn read<T: Value>(device: &Device, path: impl AsRef<Path>) -> Result<(Vec<usize>, Array<T>)> {
    let (shape, items) = file::read(path.as_ref(), |mut file| items::read_array(&mut file))?;
    Ok((shape, device.array(&items)?))
}

/// Reads an array on the host, into row-major order.
///
/// # Errors
///
/// [`Open`](Error::Open), or [`Read`](Error::Read) if the file is malformed or holds a value that
/// [does not fit](Value) a `T`.
pub fn read_ndarray<T: Value>(path: impl AsRef<Path>) -> Result<ArrayD<T>> {
    let (shape, items) = file::read(path.as_ref(), |mut file| items::read_array(&mut file))?;
    Ok(ArrayD::from_shape_vec(shape, items).expect("`read_array` has made a view of this shape"))
}

/// Reads only the header, so that a type can be chosen for the values.
///
/// # Errors
///
/// [`Open`](Error::Open), or [`Read`](Error::Read) if the header is malformed.
pub fn read_header(path: impl AsRef<Path>) -> Result<Header> {
    file::read(path.as_ref(), |mut file| {
        let dictionary = Dictionary::read(&mut file)?;
        Ok::<_, Problem>(Header { value_type: dictionary.value_type()?, shape: dictionary.shape })
    })
}

/// Reads `items` back, and writes them as a row-major array of the given shape.
///
/// # Errors
///
/// [`LengthMismatch`](Error::LengthMismatch) unless they fill the shape, and those of
/// [`Array::read`] and [`write_ndarray`].
#[track_caller]
pub fn write<T: Value>(path: impl AsRef<Path>, shape: &[usize], items: &Array<T>) -> Pending<()> {
    let (path, shape, at) = (path.as_ref().to_owned(), shape.to_vec(), Location::caller());
    items.read().and_then(move |items| {
        let expected = shape.iter().fold(1, |count: usize, &size| count.saturating_mul(size));
        Error::check_length(expected, items.len(), at)?;
        write_items(&path, &shape, &items)
    })
}

/// Writes an array of any layout from the host, in row-major order.
///
/// # Errors
///
/// [`Write`](Error::Write) if the system fails, or the array has over 64 dimensions.
pub fn write_ndarray<T: Value, D: Dimension>(
    path: impl AsRef<Path>,
    array: &ArrayRef<T, D>,
) -> Result<()> {
    let items = array.as_slice().map_or_else(|| array.iter().copied().collect(), Cow::Borrowed);
    write_items(path.as_ref(), array.shape(), &items)
}

fn write_items<T: Value>(path: &Path, shape: &[usize], items: &[T]) -> Result<()> {
    check_count("rank", shape.len() as u64, MAX_RANK).map_err(|problem| problem.writing(path))?;
    file::write(path, &mut |file| items::write_array(file, shape, items))
}
