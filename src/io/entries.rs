//! What every sparse format asks of the entries that it reads or writes.
//!
//! Growth that a file controls is fallible, so a refused allocation is an error and not an abort.

use super::{Problem, Value};
use crate::{Device, Error, Format, HostSparse, Result, Sparse};

/// The most entries that a file may have, and the largest size of a dimension.
pub(super) const MAX_COUNT: u32 = u32::MAX - 1;

/// The most dimensions that a file may have, as in NumPy.
pub(super) const MAX_RANK: u32 = 64;

/// How many more rows, or columns, than entries a file may have. CSR takes memory for every row,
/// and a product for every column, so without a limit a tiny file could ask for gigabytes.
const SPARE_DIMENSION: u64 = 1 << 26;

/// Fails unless `count` is at most `limit`.
pub(super) fn check_count(what: &'static str, count: u64, limit: u32) -> Result<u32, Problem> {
    let fitting = u32::try_from(count).ok().filter(|&count| count <= limit);
    fitting.ok_or_else(|| Problem::TooLarge { what, found: count.to_string(), limit })
}

pub(super) fn check_entry_count(count: u64) -> Result<u32, Problem> {
    check_count("number of entries", count, MAX_COUNT)
}

/// Makes room for `more` items.
pub(super) fn reserve<T>(list: &mut Vec<T>, more: usize) -> Result<(), Problem> {
    let entries = list.len().saturating_add(more);
    list.try_reserve(more).map_err(|_| Problem::OutOfMemory { entries })
}

/// A tensor with no entries, and room for `capacity` of them.
pub(super) fn with_capacity<T>(shape: &[usize], capacity: usize) -> Result<HostSparse<T>, Problem> {
    let (mut coordinates, mut values) = (vec![Vec::new(); shape.len()], Vec::new());
    coordinates.iter_mut().try_for_each(|list| reserve(list, capacity))?;
    reserve(&mut values, capacity)?;
    Ok(HostSparse { shape: shape.to_vec(), coordinates, values })
}

pub(super) fn push<T>(matrix: &mut HostSparse<T>, [row, column]: [u32; 2], value: T) {
    matrix.coordinates[0].push(row);
    matrix.coordinates[1].push(column);
    matrix.values.push(value);
}

/// Checks that a tensor is within the limits of a file, and that each entry has a place in it.
pub(super) fn check<T>(tensor: &HostSparse<T>) -> Result<(), Problem> {
    check_places(&tensor.shape, &tensor.coordinates, tensor.values.len())
}

fn check_places(shape: &[usize], coordinates: &[Vec<u32>], entries: usize) -> Result<(), Problem> {
    check_count("rank", shape.len() as u64, MAX_RANK)?;
    check_entry_count(entries as u64)?;
    Problem::check_length("lists of coordinates", shape.len(), coordinates.len())?;
    for (dimension, (list, &size)) in coordinates.iter().zip(shape).enumerate() {
        let size = check_count("size of a dimension", size as u64, MAX_COUNT)?;
        Problem::check_length("coordinates in each list", entries, list.len())?;
        if let Some(entry) = list.iter().position(|&coordinate| coordinate >= size) {
            return Err(Problem::OutsideShape { entry, dimension, coordinate: list[entry], size });
        }
    }
    Ok(())
}

/// Assembles a tensor from a file as CSF, which for a matrix is CSR, if its first two sizes are in
/// proportion to its entries.
#[track_caller]
pub(super) fn to_csf<T: Value>(device: &Device, tensor: &HostSparse<T>) -> Result<Sparse<T>> {
    check_proportion(&tensor.shape, tensor.values.len())?;
    Sparse::from_host(device, tensor, &Format::csf(tensor.shape.len()))
}

fn check_proportion(shape: &[usize], entries: usize) -> Result<()> {
    let longest = shape.iter().take(2).max().map_or(0, |&size| size as u64);
    let allowed = entries as u64 + SPARE_DIMENSION;
    Error::check_limit("rows or columns of a file with so few entries", longest, allowed)
}

/// CSF, or else COO where that would be refused.
pub(super) fn format_for(shape: &[usize], entries: usize) -> Format {
    check_proportion(shape, entries)
        .map_or_else(|_| Format::coo(shape.len()), |()| Format::csf(shape.len()))
}
