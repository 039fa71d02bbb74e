//! Inputs that look random and are the same on every run.
//!
//! Most are a hash of the index, so that they can be made in parallel. Rows are given as offsets.

use rayon::prelude::*;

use crate::matrix::{Csr, Triplets};

/// Scrambles `index`. Each step can be undone, so distinct indices give distinct results.
fn hash(index: usize, seed: u32) -> u32 {
    (0..3).fold(index as u32, |bits, _| {
        let bits = (bits ^ seed).wrapping_mul(0x9e37_79b1);
        bits ^ (bits >> 15)
    })
}

fn random<T: Send>(len: usize, seed: u32, item: impl Fn(u32) -> T + Sync) -> Vec<T> {
    let indices = (0..len).into_par_iter();
    indices.map(|index| item(hash(index, seed))).collect()
}

fn shuffle<T>(items: &mut [T]) {
    fastrand::Rng::with_seed(1).shuffle(items);
}

/// Uniform in `[0, 1)`.
pub fn fractions(len: usize, seed: u32) -> Vec<f32> {
    random(len, seed, |bits| (bits >> 8) as f32 / (1 << 24) as f32)
}

/// Whole numbers from -4 to 4. Their sums are exact in any order, so one lost item shows.
pub fn whole_numbers(len: usize) -> Vec<f32> {
    random(len, 3, |bits| (bits % 9) as f32 - 4.0)
}

/// Uniform in `[-1, 1)`, with all the digits of an `f64`.
pub fn doubles(len: usize) -> Vec<f64> {
    let mut source = fastrand::Rng::with_seed(2);
    (0..len).map(|_| source.f64() * 2.0 - 1.0).collect()
}

/// Small enough that their total fits a `u32` at every size.
pub fn counts(len: usize) -> Vec<u32> {
    random(len, 4, |bits| bits % 16)
}

/// Distinct, so that stable and unstable sorts agree.
pub fn keys(len: usize) -> Vec<u32> {
    random(len, 5, |bits| bits)
}

/// Rows of `length(row)` items, the last one cut to fit.
pub fn rows_of(items: usize, length: impl Fn(usize) -> usize) -> Vec<u32> {
    let mut offsets = vec![0];
    let mut end = 0;
    while end < items {
        end = items.min(end + length(offsets.len() - 1));
        offsets.push(end as u32);
    }
    offsets
}

/// Rows of 0 to 64 items.
pub fn short_rows(rows: usize) -> Vec<u32> {
    let ends = (0..rows).scan(0, |end, row| {
        *end += hash(row, 9) % 65;
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

pub fn permutation(len: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..len).collect();
    shuffle(&mut order);
    order
}

/// Half of the items in the first row, and the rest in rows of 1 to 7.
pub fn giant_then_short_rows(items: usize) -> Vec<u32> {
    rows_of(items, |row| match row {
        0 => items / 2,
        _ => 1 + hash(row, 6) as usize % 7,
    })
}

/// One row in a hundred has items.
pub fn mostly_empty_rows(items: usize, rows: usize) -> Vec<u32> {
    let weight = |bits| if bits % 100 == 0 { bits } else { 0 };
    share(items, &random(rows, 7, |bits| f64::from(weight(bits))))
}

/// Shuffled rows whose lengths fall from about `longest` as a power of their rank.
pub fn power_law_rows(items: usize, rows: usize, longest: usize) -> Vec<u32> {
    // The sum of `rank^-exponent` over the rows, by the Euler-Maclaurin formula.
    let total = |exponent: f64| {
        let integral = ((rows as f64).powf(1.0 - exponent) - 1.0) / (1.0 - exponent);
        integral + 0.5 + exponent / 12.0
    };
    let exponent = (0..)
        .map(|step| (f64::from(step) + 0.5) * 1e-4)
        .find(|&exponent| total(exponent) * longest as f64 <= items as f64)
        .expect("the search has no end");
    let mut weights: Vec<f64> =
        (1..rows + 1).into_par_iter().map(|rank| (rank as f64).powf(-exponent)).collect();
    shuffle(&mut weights);
    share(items, &weights)
}

/// Rows that share exactly `items` in proportion to `weights`.
fn share(items: usize, weights: &[f64]) -> Vec<u32> {
    let scale = items as f64 / weights.iter().sum::<f64>();
    let ends = weights.iter().scan(0.0, |sum, weight| {
        *sum += weight;
        Some((*sum * scale).round() as u32)
    });
    std::iter::once(0).chain(ends).collect()
}

/// The five-point stencil on a square grid, with about `entries` entries.
pub fn laplacian(entries: usize) -> Csr {
    let side = (entries / 5).isqrt() as u32;
    let points = side * side;
    let stencil = (0..points).flat_map(|point| {
        let (y, x) = (point / side, point % side);
        let row = [
            (y > 0).then(|| (point, point - side, -1.0)),
            (x > 0).then(|| (point, point - 1, -1.0)),
            Some((point, point, 4.0)),
            (x + 1 < side).then(|| (point, point + 1, -1.0)),
            (y + 1 < side).then(|| (point, point + side, -1.0)),
        ];
        row.into_iter().flatten()
    });
    Csr::from_sorted([points as usize; 2], stencil)
}

/// The Laplacian with each entry 1 to 3 times as large, so that it is not its own transpose. The
/// diagonal outweighs any other entry, so nothing cancels in its square or its sum with its shift.
pub fn unsymmetric_laplacian(entries: usize) -> Csr {
    let mut matrix = laplacian(entries);
    for (at, value) in matrix.values.iter_mut().enumerate() {
        *value *= one_to_three(at);
    }
    matrix
}

/// The Laplacian with each row and its column 1 to 3 times as large. It is still positive definite,
/// and has an uneven diagonal for a preconditioner to mend.
pub fn scaled_laplacian(entries: usize) -> Csr {
    let matrix = laplacian(entries);
    let scaled = matrix.entries().map(|(row, column, value)| {
        (row, column, value * one_to_three(row as usize) * one_to_three(column as usize))
    });
    Csr::from_sorted(matrix.shape, scaled)
}

fn one_to_three(index: usize) -> f32 {
    (1 + hash(index, 10) % 3) as f32
}

/// `matrix` moved one column to the right, which loses its last.
pub fn shifted(matrix: &Csr) -> Csr {
    let moved = matrix.entries().map(|(row, column, value)| (row, column + 1, value));
    Csr::from_sorted(matrix.shape, moved.filter(|entry| (entry.1 as usize) < matrix.shape[1]))
}

/// A square matrix with the given rows, each spread at random over all the columns.
pub fn scattered_matrix(positions: Vec<u32>) -> Csr {
    let side = positions.len() - 1;
    let columns = positions.par_windows(2).flat_map_iter(|row| {
        let (start, len) = (row[0] as usize, (row[1] - row[0]) as usize);
        // One entry in each of `len` bands keeps the columns sorted and distinct.
        (0..len).map(move |band| {
            let (low, high) = (band * side / len, (band + 1) * side / len);
            (low + hash(start + band, 8) as usize % (high - low)) as u32
        })
    });
    let columns: Vec<u32> = columns.collect();
    Csr { shape: [side; 2], values: whole_numbers(columns.len()), positions, columns }
}

/// The entries of `matrix` in no order, with a second triplet for each on the diagonal.
pub fn shuffled_with_duplicates(matrix: &Csr) -> Triplets {
    let diagonal = matrix.entries().filter(|(row, column, _)| row == column);
    let mut entries: Vec<_> = matrix.entries().chain(diagonal).collect();
    shuffle(&mut entries);
    Triplets::new(matrix.shape, entries)
}
