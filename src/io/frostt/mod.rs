//! FROSTT's `.tns` files: a sparse tensor of any rank, plain or gzipped.
//!
//! Each line holds an entry's indices and then its value, and `#` opens a comment. Indices count
//! from 1, unless any in the file is 0: then all count from 0. The format has no header, so the size
//! of a dimension is what its largest index needs.
//!
//! That would lose the shape of a tensor with no entries, or whose last slices are empty. Such a
//! file is written with a first line like `# sprag shape: 3 4 5`, which other programs take for a
//! comment. Below that line, indices always count from 1.

mod parse;
#[cfg(test)]
mod tests;

use std::path::Path;

use rayon::prelude::*;

use super::{Problem, Value, ValueType, entries, file, text};
use crate::{Device, Error, HostSparse, Pending, Result, Sparse, Type};

/// What a comment that gives the shape starts with.
const SHAPE_WORDS: [&str; 2] = ["sprag", "shape:"];

/// Reads a tensor onto a device, and assembles it there as [CSF](crate::Format::csf). Duplicates add up,
/// and zeros are stored.
///
/// ```no_run
/// let device = sprag::Device::auto()?;
/// let ratings = sprag::io::frostt::read::<f32>(&device, "ratings.tns.gz")?;
/// println!("{:?}", ratings.shape());
/// # Ok::<(), sprag::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`read_triplets`] and [`Sparse::from_host`], and [`Limit`](Error::Limit) if it has over
/// 2^26 more rows, or columns, than entries.
#[track_caller]
pub fn read<T: Value>(device: &Device, path: impl AsRef<Path>) -> Result<Sparse<T>> {
    super::entries::to_csf(device, &read_triplets(path)?)
}

/// Reads a file's entries on the host, in parallel. They keep their order, duplicates and zeros.
///
/// # Errors
///
/// [`Open`](Error::Open), or [`Read`](Error::Read) if the file is malformed, has neither entries nor
/// a shape, or holds a value that [does not fit](Value) a `T`. To an integer type, `1.0` is a real.
pub fn read_triplets<T: Value>(path: impl AsRef<Path>) -> Result<HostSparse<T>> {
    file::read(path.as_ref(), parse::parse)
}

/// The first of `i64`, `u64` and `f64` that reads every value. This has to read the file, as far as
/// its first value that is not an integer.
///
/// # Errors
///
/// Those of [`read_triplets`], for the part that is read.
pub fn value_type(path: impl AsRef<Path>) -> Result<ValueType> {
    fn reads_as<T: Value>(path: &Path) -> Result<bool> {
        let is_about_a_value = |problem: &Problem| {
            matches!(
                problem,
                Problem::BadNumber { what: "value", .. } | Problem::ValueOutOfRange { .. }
            )
        };
        match read_triplets::<T>(path) {
            Ok(tensor) => Ok(!tensor.values.is_empty()),
            Err(Error::Read { problem, .. }) if is_about_a_value(&problem) => Ok(false),
            Err(error) => Err(error),
        }
    }
    Ok(ValueType::Scalar(match path.as_ref() {
        path if reads_as::<i64>(path)? => Type::I64,
        path if reads_as::<u64>(path)? => Type::U64,
        _ => Type::F64,
    }))
}

/// Reads a tensor back, and writes it as [`write_triplets`] does.
///
/// # Errors
///
/// Those of [`Sparse::read`] and [`write_triplets`].
#[track_caller]
pub fn write<T: Value>(path: impl AsRef<Path>, tensor: &Sparse<T>) -> Pending<()> {
    let path = path.as_ref().to_owned();
    tensor.read().and_then(|host| write_triplets(path, &host))
}

/// Writes a tensor from the host, in parallel, with gzip if the name ends in `.gz`. It reads back
/// with the same shape, and the same entries in the same order.
///
/// # Errors
///
/// [`Write`](Error::Write) if the system fails, `tensor` is inconsistent, or `T` is complex. Other
/// programs would take a real part for one more index.
pub fn write_triplets<T: Value>(path: impl AsRef<Path>, tensor: &HostSparse<T>) -> Result<()> {
    let path = path.as_ref();
    if T::VALUE_TYPE.is_complex() {
        return Err(Problem::unexpected("real values for FROSTT", "complex ones").writing(path));
    }
    entries::check(tensor).map_err(|problem| problem.writing(path))?;
    text::write(path, &shape_comment(tensor), tensor.values.len(), &|index, line| {
        tensor.coordinates.iter().for_each(|list| line.index(list[index]));
        line.value(tensor.values[index]);
    })
}

/// Nothing if the entries imply the shape, because some programs cannot skip comments.
fn shape_comment<T>(HostSparse { shape, coordinates, values }: &HostSparse<T>) -> String {
    if !values.is_empty() && !shape.is_empty() && *shape == implied_shape(coordinates) {
        return String::new();
    }
    let sizes: String = shape.iter().map(|size| format!(" {size}")).collect();
    format!("# {}{sizes}\n", SHAPE_WORDS.join(" "))
}

fn implied_shape(coordinates: &[Vec<u32>]) -> Vec<usize> {
    let size = |list: &Vec<u32>| list.iter().copied().max().map_or(0, |last| last as usize + 1);
    coordinates.par_iter().map(size).collect()
}
