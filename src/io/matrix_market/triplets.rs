//! The matrix that a file describes, as lists in host memory.
//!
//! Growth that a file controls is fallible, so a refused allocation is an error and not an abort.

use super::error::Problem;
use super::header::Symmetry;
use super::number::Value;

/// A matrix as three lists of one length: entry `i` is `values[i]` at `(rows[i], columns[i])`.
///
/// A coordinate file's entries come in the file's order, with duplicates and explicit zeros kept.
/// If the file declares a symmetry, each entry off the diagonal is followed by its mirror, negated
/// for a skew-symmetric matrix. As in SciPy, that holds for either triangle, so a file that lists
/// both gives each of those positions twice. A pattern entry is 1.
///
/// An array file gives an entry for every position, going down each column in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Triplets<T> {
    /// The numbers of rows and of columns.
    pub shape: [usize; 2],
    /// Each entry's row, counted from 0.
    pub rows: Vec<u32>,
    /// Each entry's column, counted from 0.
    pub columns: Vec<u32>,
    /// Each entry's value.
    pub values: Vec<T>,
}

impl<T: Value> Triplets<T> {
    pub(super) fn empty(shape: [usize; 2]) -> Self {
        Self { shape, rows: Vec::new(), columns: Vec::new(), values: Vec::new() }
    }

    /// Every entry of an array file, given all the values that it lists: each column from the
    /// top, from the diagonal (symmetric) or from below the diagonal (skew-symmetric).
    pub(super) fn from_array(
        shape: [usize; 2],
        symmetry: Symmetry,
        listed: &[T],
    ) -> Result<Self, Problem> {
        let [height, width] = shape;
        let mut all = Self::empty(shape);
        if height == 0 {
            // Billions of empty columns would take seconds to walk.
            return Ok(all);
        }
        let count = height * width;
        all.try_reserve([count; 3])?;
        let mut listed = listed.iter().copied();
        for column in 0..width {
            for row in 0..height {
                let mirror = || all.values[row * height + column];
                let value = match symmetry {
                    Symmetry::Symmetric if row < column => mirror(),
                    Symmetry::Skew if row < column => mirror().skew_mirror().0,
                    Symmetry::Skew if row == column => T::default(),
                    _ => listed.next().unwrap_or_default(),
                };
                all.push(row as u32, column as u32, value);
            }
        }
        Ok(all)
    }

    #[inline]
    pub(super) fn push(&mut self, row: u32, column: u32, value: T) {
        self.rows.push(row);
        self.columns.push(column);
        self.values.push(value);
    }

    pub(super) fn clear(&mut self) {
        self.rows.clear();
        self.columns.clear();
        self.values.clear();
    }

    pub(super) fn try_extend(&mut self, more: &Self) -> Result<(), Problem> {
        self.try_reserve([more.rows.len(), more.columns.len(), more.values.len()])?;
        self.rows.extend_from_slice(&more.rows);
        self.columns.extend_from_slice(&more.columns);
        self.values.extend_from_slice(&more.values);
        Ok(())
    }

    fn try_reserve(&mut self, [rows, columns, values]: [usize; 3]) -> Result<(), Problem> {
        (self.rows.try_reserve(rows))
            .and_then(|()| self.columns.try_reserve(columns))
            .and_then(|()| self.values.try_reserve(values))
            .map_err(|_| Problem::OutOfMemory { entries: self.values.len() + values })
    }
}
