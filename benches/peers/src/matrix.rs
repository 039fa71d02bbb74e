//! Sparse matrices on the host, in plain Rust.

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

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        (0..).zip(self.positions.windows(2)).flat_map(move |(row, ends)| {
            let span = ends[0] as usize..ends[1] as usize;
            span.map(move |at| (row, self.columns[at], self.values[at]))
        })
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

    pub fn to_csr(&self) -> Csr {
        let mut entries: Vec<Entry> = self.entries().collect();
        entries.par_sort_unstable_by_key(|&(row, column, _)| (row, column));
        Csr::from_sorted(self.shape, entries)
    }
}
