//! Conjugate gradients in plain Rust, in `f64`.

use crate::matrix::Csr;

/// The iterations in one call: enough to spread the cost of starting, and too few to converge.
pub const TURNS: u32 = 20;

/// The `x` of `matrix x = b` after `turns` iterations from zero, preconditioned by `diagonal`.
pub fn solve(matrix: &Csr, diagonal: &[f32], b: &[f32], turns: u32) -> Vec<f32> {
    let mut residual: Vec<f64> = b.iter().map(|&item| item.into()).collect();
    let (mut x, mut direction) = (vec![0.0; b.len()], vec![0.0; b.len()]);
    let mut last_rho = 1.0;
    for _ in 0..turns {
        let z: Vec<f64> = residual.iter().zip(diagonal).map(|(r, &d)| r / f64::from(d)).collect();
        let rho = dot(&residual, &z);
        direction = axpy(rho / last_rho, &direction, &z);
        let image = matrix.times(&direction);
        let length = rho / dot(&direction, &image);
        x = axpy(length, &direction, &x);
        residual = axpy(-length, &image, &residual);
        last_rho = rho;
    }
    x.into_iter().map(|item| item as f32).collect()
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

fn axpy(a: f64, x: &[f64], y: &[f64]) -> Vec<f64> {
    x.iter().zip(y).map(|(x, y)| a * x + y).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::answer::{Column, check, words};
    use crate::generate;

    #[test]
    fn the_check_notices_one_turn_more_or_less_and_a_missing_preconditioner() {
        for entries in [1 << 12, 1 << 18] {
            let matrix = generate::scaled_laplacian(entries);
            let (diagonal, b) = (matrix.diagonal(), generate::whole_numbers(matrix.shape[0]));
            let expected = [Column::Iterate(solve(&matrix, &diagonal, &b, TURNS))];
            let passes = |diagonal: &[f32], turns| {
                check(&vec![words(solve(&matrix, diagonal, &b, turns))], &expected).is_ok()
            };
            // A preconditioner's scale changes only the rounding.
            assert!(passes(&diagonal.iter().map(|item| item * 3.0).collect::<Vec<_>>(), TURNS));
            assert!(!passes(&diagonal, TURNS - 1));
            assert!(!passes(&diagonal, TURNS + 1));
            assert!(!passes(&vec![1.0; b.len()], TURNS));
        }
    }
}
