//! Sparse matrices on the host, in plain Rust.

use std::iter::Sum;
use std::ops::Mul;

use rayon::prelude::*;

/// A row, a column and a value.
pub type Entry = (u32, u32, f32);

/// Compressed sparse rows.
pub struct Csr {
    pub shape: [usize; 2],
    pub positions: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f32>,
}

impl Csr {
    /// Compresses entries sorted by row and then column, adding those that share a place.
    pub fn from_sorted(shape: [usize; 2], entries: impl IntoIterator<Item = Entry>) -> Self {
        let (mut positions, mut columns, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let mut last = None;
        for (row, column, value) in entries {
            if last.replace((row, column)) != Some((row, column)) {
                positions.resize(row as usize + 1, columns.len() as u32);
                columns.push(column);
                values.push(0.0);
            }
            values[columns.len() - 1] += value;
        }
        positions.resize(shape[0] + 1, columns.len() as u32);
        Self { shape, positions, columns, values }
    }

    /// Compresses entries in any order, adding those that share a place.
    pub fn from_entries(shape: [usize; 2], entries: impl IntoIterator<Item = Entry>) -> Self {
        let mut entries: Vec<Entry> = entries.into_iter().collect();
        entries.par_sort_unstable_by_key(|&(row, column, _)| (row, column));
        Self::from_sorted(shape, entries)
    }

    /// The columns and values of one row.
    pub fn row(&self, row: u32) -> impl Iterator<Item = (u32, f32)> {
        let span = self.positions[row as usize]..self.positions[row as usize + 1];
        span.map(|at| (self.columns[at as usize], self.values[at as usize]))
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let rows = 0..self.shape[0] as u32;
        rows.flat_map(|row| self.row(row).map(move |(column, value)| (row, column, value)))
    }

    /// The stored values of the diagonal.
    pub fn diagonal(&self) -> Vec<f32> {
        self.entries().filter_map(|(row, column, value)| (row == column).then_some(value)).collect()
    }

    /// The product with a vector, or with a dense row-major matrix of any width.
    pub fn times<T>(&self, x: &[T]) -> Vec<T>
    where
        T: Copy + Send + Sync + From<f32> + Mul<Output = T> + Sum,
    {
        let width = x.len() / self.shape[1];
        let item = |at: usize| {
            let term = |(column, value)| T::from(value) * x[column as usize * width + at % width];
            self.row((at / width) as u32).map(term).sum()
        };
        (0..self.shape[0] * width).into_par_iter().map(item).collect()
    }
}

/// Entries in any order. Those that share a place add up.
pub struct Triplets {
    pub shape: [usize; 2],
    pub rows: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f32>,
}

impl Triplets {
    pub fn new(shape: [usize; 2], entries: impl IntoIterator<Item = Entry>) -> Self {
        let (rows, columns, values) = entries.into_iter().collect();
        Self { shape, rows, columns, values }
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        (0..self.values.len()).map(|at| (self.rows[at], self.columns[at], self.values[at]))
    }
}
