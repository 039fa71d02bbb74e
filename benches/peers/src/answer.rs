//! Answers, and the check of one against what plain Rust expects.

use anyhow::{Result, bail, ensure};
use bytemuck::Pod;
use rayon::prelude::*;

/// Allows for a GPU's `exp` and `sqrt`. It is relative above 1, and absolute below.
const TOLERANCE: f32 = 1e-5;
/// Allows for the rounding that an iteration gathers, as a part of the largest item.
const DRIFT: f32 = 1e-3;

/// A contender's output arrays, as 32-bit words. The expected columns say what the words mean.
pub type Answer = Vec<Vec<u32>>;

/// One array of an answer.
pub fn words<T: Pod>(items: Vec<T>) -> Vec<u32> {
    bytemuck::cast_vec(items)
}

/// One array of an answer, with two words to an item.
pub fn double_words(items: &[f64]) -> Vec<u32> {
    bytemuck::cast_slice(items).to_vec()
}

/// One array of the right answer.
pub enum Column {
    Integers(Vec<u32>),
    Floats(Vec<f32>),
    /// A solver's floats or a histogram's counts, in which an item feels the rounding of many others.
    Iterate(Vec<f32>),
}

pub fn check(answer: &Answer, expected: &[Column]) -> Result<()> {
    let (found, wanted) = (answer.len(), expected.len());
    ensure!(found == wanted, "{found} arrays, expected {wanted}");
    for (found, column) in answer.iter().zip(expected) {
        match column {
            Column::Integers(wanted) => compare(found, wanted, |a, b| a == b)?,
            Column::Floats(wanted) => compare(bytemuck::cast_slice(found), wanted, |a, b| {
                (a - b).abs() <= TOLERANCE * b.abs().max(1.0)
            })?,
            Column::Iterate(wanted) => {
                let largest = wanted.iter().fold(0.0, |largest, item| item.abs().max(largest));
                let agree = |a: f32, b: f32| (a - b).abs() <= DRIFT * largest;
                compare(bytemuck::cast_slice(found), wanted, agree)?;
            }
        }
    }
    Ok(())
}

fn compare<T>(found: &[T], wanted: &[T], agree: impl Fn(T, T) -> bool + Sync) -> Result<()>
where
    T: Copy + Sync + std::fmt::Display,
{
    let (len, wanted_len) = (found.len(), wanted.len());
    ensure!(len == wanted_len, "{len} items, expected {wanted_len}");
    let pairs = found.par_iter().zip(wanted);
    match pairs.position_first(|(&a, &b)| !agree(a, b)) {
        Some(at) => bail!("item {at} is {}, expected {}", found[at], wanted[at]),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rounding_is_forgiven() {
        let passes = |found: &[f32]| {
            check(&vec![words(found.to_vec())], &[Column::Floats(vec![0.0, 3000.0])]).is_ok()
        };
        assert!(passes(&[-0.0, 3000.001]));
        assert!(!passes(&[0.0, 3001.0]));
        assert!(!passes(&[f32::NAN, 3000.0]));
        assert!(!passes(&[0.0]));
    }
}
