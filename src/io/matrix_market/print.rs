//! Choosing the entries that a file lists, and writing them.

use std::path::Path;

use rayon::prelude::*;

use super::header::{Field, Header, Layout};
use super::symmetry::Symmetry;
use crate::io::part::{Part, Wide};
use crate::io::text::{self, Line};
use crate::io::{Problem, Value, entries};
use crate::{HostSparse, Result, ScalarType};

/// How to write a matrix. The default lists every entry with its row, its column and its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// An array has a line for every position, with zeros where there is no entry.
    pub layout: Layout,
    /// With a symmetry, only the lower triangle is written. The matrix must have it exactly.
    pub symmetry: Symmetry,
    /// Leaves the values out. Only the positions of the entries need then be symmetric.
    pub pattern: bool,
}

/// A row and a column, and the value there.
type Entry<T> = ([u32; 2], T);

pub(super) fn print<T: Value>(path: &Path, matrix: &HostSparse<T>, options: Options) -> Result<()> {
    let refuse = |problem: Problem| problem.writing(path);
    let header = header_of(matrix, options).map_err(refuse)?;
    if header.layout == Layout::Coordinate && header.symmetry == Symmetry::General {
        return print_entries(path, header, matrix.values.len(), &|index| entry(matrix, index));
    }
    let listed = listed_entries(matrix, &header).map_err(refuse)?;
    match header.layout {
        Layout::Coordinate => print_entries(path, header, listed.len(), &|index| listed[index]),
        Layout::Array => {
            let values = with_zeros(listed, &header).map_err(refuse)?;
            let print = |index, line: &mut Line| line.value(values[index]);
            text::write(path, &format!("{header}\n"), values.len(), &print)
        }
    }
}

fn print_entries<T: Value>(
    path: &Path,
    header: Header,
    listed: usize,
    entry: &(dyn Fn(usize) -> Entry<T> + Sync),
) -> Result<()> {
    text::write(path, &format!("{}\n", Header { listed, ..header }), listed, &|index, line| {
        let ([row, column], value) = entry(index);
        line.index(row);
        line.index(column);
        if header.field != Field::Pattern {
            line.value(value);
        }
    })
}

fn header_of<T: Value>(matrix: &HostSparse<T>, options: Options) -> Result<Header, Problem> {
    entries::check(matrix)?;
    Problem::check_length("dimensions for Matrix Market", 2, matrix.shape.len())?;
    let is_huge = |value: &T| matches!(value.into_parts()[0].widen(), Wide::Integer(integer) if integer > i64::MAX.into());
    let field = match () {
        () if options.pattern => Field::Pattern,
        () if T::VALUE_TYPE.is_complex() => Field::Complex,
        () if T::Part::IS_FLOAT => Field::Real,
        () if matrix.values.iter().any(is_huge) => Field::UnsignedInteger,
        () => Field::Integer,
    };
    Header::new(options.layout, field, options.symmetry)?
        .with_shape(matrix.shape[0] as u32, matrix.shape[1] as u32)
}

fn entry<T: Copy>(matrix: &HostSparse<T>, index: usize) -> Entry<T> {
    ([matrix.coordinates[0][index], matrix.coordinates[1][index]], matrix.values[index])
}

/// The entries that the symmetry does not imply, each once, going down each column in turn.
fn listed_entries<T: Value>(
    matrix: &HostSparse<T>,
    header: &Header,
) -> Result<Vec<Entry<T>>, Problem> {
    let (mut positions, mut values) = (Vec::new(), Vec::new());
    for group in sorted_by_column(&matrix.coordinates).chunk_by(|a, b| a.0 == b.0) {
        let mut duplicates = group.iter().map(|&(_, index)| matrix.values[index as usize]);
        positions.push(group[0].0);
        values.push(match duplicates.next() {
            Some(first) if header.field != Field::Pattern => duplicates.try_fold(first, add)?,
            _ => T::default(),
        });
    }
    if header.symmetry != Symmetry::General {
        for (index, mirror) in find_mirrors(&positions).into_iter().enumerate() {
            let mirror = mirror.map(|mirror| values[mirror as usize]);
            check_mirror((positions[index], values[index]), mirror, header)?;
        }
    }
    let is_listed = |&([row, column], _): &Entry<T>| row >= header.symmetry.first_row(column);
    Ok(positions.into_iter().zip(values).filter(is_listed).collect())
}

/// Each entry's position and index.
fn sorted_by_column(coordinates: &[Vec<u32>]) -> Vec<Entry<u32>> {
    let positions = std::iter::zip(&coordinates[0], &coordinates[1]).map(|(&r, &c)| [r, c]);
    let mut sorted: Vec<_> = positions.zip(0..).collect();
    sorted.par_sort_unstable_by_key(|&([row, column], index)| [column, row, index]);
    sorted
}

/// For each position, sorted by column, the index of the one across the diagonal.
fn find_mirrors(positions: &[[u32; 2]]) -> Vec<Option<u32>> {
    let find = |position| positions.binary_search_by_key(position, |&[row, column]| [column, row]);
    positions.par_iter().map(|position| find(position).ok().map(|index| index as u32)).collect()
}

fn add<T: Value>(total: T, value: T) -> Result<T, Problem> {
    let ([a, b], [c, d]) = (total.into_parts(), value.into_parts());
    let (re, im) = a.plus(c).zip(b.plus(d)).ok_or_else(|| Problem::ValueOutOfRange {
        found: format!("{total:?} + {value:?}"),
        target: T::Part::TYPE,
    })?;
    Ok(T::from_parts(re, im))
}

/// Checks that what lies across the diagonal from an entry is what the symmetry implies.
fn check_mirror<T: Value>(
    ([row, column], value): Entry<T>,
    mirror: Option<T>,
    &Header { symmetry, field, .. }: &Header,
) -> Result<(), Problem> {
    if row == column {
        return symmetry.check_diagonal(row, value);
    }
    // A missing entry is a zero, unless the positions are all that there is.
    let found = mirror.or((field != Field::Pattern).then(T::default));
    match found.zip(symmetry.mirror(value)) {
        Some((found, expected)) if is_same(found, expected) => Ok(()),
        _ => Err(Problem::LacksSymmetry { symmetry, row, column }),
    }
}

/// Equality, except that NaN matches NaN.
fn is_same<T: Value>(a: T, b: T) -> bool {
    let is_nan = |part: T::Part| part.partial_cmp(&part).is_none();
    std::iter::zip(a.into_parts(), b.into_parts()).all(|(a, b)| a == b || is_nan(a) && is_nan(b))
}

/// The value of every position that an array file lists.
fn with_zeros<T: Value>(listed: Vec<Entry<T>>, header: &Header) -> Result<Vec<T>, Problem> {
    let (mut listed, mut values) = (listed.into_iter().peekable(), Vec::new());
    entries::reserve(&mut values, header.listed)?;
    for [row, column] in header.positions() {
        if row >= header.symmetry.first_row(column) {
            let entry = listed.next_if(|entry| entry.0 == [row, column]);
            values.push(entry.map_or_else(T::default, |entry| entry.1));
        }
    }
    Ok(values)
}
