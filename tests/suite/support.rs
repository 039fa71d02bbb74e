//! What the test bodies share.

use std::fmt::Debug;

use fastrand::Rng;
use sprag::{Array, Device, Element, Error, Operator};

pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Every tile is a power of two, so these are the edges of each, and of the square of the tiny one.
pub fn tile_edges() -> impl Iterator<Item = usize> {
    [0, 1, 2]
        .into_iter()
        .chain((2..=16).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]))
}

pub fn random<T>(seed: u64, len: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| make(&mut rng)).collect()
}

/// Composition of the maps `x -> a * x + b`. It does not commute, so it shows any change of order.
pub fn compose() -> impl Operator<(u32, u32)> + Copy {
    sprag::operator((1u32, 0u32), |(a, b), (c, d)| (a * c, b * c + d))
}

pub fn compose_plain((a, b): (u32, u32), (c, d): (u32, u32)) -> (u32, u32) {
    (a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d))
}

/// Maps with odd factors, so that no part of a composition is ever multiplied away.
pub fn random_maps(seed: u64, len: usize) -> Vec<(u32, u32)> {
    random(seed, len, |rng| (rng.u32(..) | 1, rng.u32(..)))
}

pub fn scan_plain<T: Copy>(values: &[T], identity: T, combine: impl Fn(T, T) -> T) -> Vec<T> {
    let step = |total: &mut T, &value| {
        *total = combine(*total, value);
        Some(*total)
    };
    values.iter().scan(identity, step).collect()
}

/// Compares as printed, so that NaN equals NaN and the two zeros differ. Names the first difference.
#[track_caller]
pub fn assert_same<T: Debug + PartialEq>(found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    for (k, (found, wanted)) in found.iter().zip(expected).enumerate() {
        let is_same = (expected.len() > 100 && found == wanted)
            || format!("{found:?}") == format!("{wanted:?}");
        assert!(is_same, "item {k} of {} is {found:?}, expected {wanted:?}", expected.len());
    }
}

#[track_caller]
pub fn assert_array<T: Element + PartialEq>(array: &Array<T>, expected: &[T]) {
    match array.read().wait() {
        Ok(found) => assert_same(&found, expected),
        Err(error) => panic!("{error}"),
    }
}

/// Whether `found` is within `tolerance` of `expected`, relatively, or is the same infinity or NaN.
pub fn is_close(found: f64, expected: f64, tolerance: f64) -> bool {
    let is_near = expected.is_finite() && (found - expected).abs() <= tolerance * expected.abs();
    is_near || found == expected || (found.is_nan() && expected.is_nan())
}

/// The index, the length and the item of an error that must be an index out of range.
#[track_caller]
pub fn out_of_range<T: Debug>(result: sprag::Result<T>) -> (usize, usize, Option<usize>) {
    match result {
        Err(Error::IndexOutOfRange { index, len, item, .. }) => (index, len, item),
        other => panic!("expected an index out of range, found {other:?}"),
    }
}

/// Requires an error whose message starts with a line beside the caller's, and has `words` in it.
#[track_caller]
pub fn assert_error_here<T: Debug>(result: sprag::Result<T>, words: &str) {
    let (message, here) = (result.unwrap_err().to_string(), std::panic::Location::caller());
    let line = message.strip_prefix(here.file()).and_then(|rest| rest.split(':').nth(1));
    let is_near = line
        .and_then(|line| line.parse::<u32>().ok())
        .is_some_and(|line| line.abs_diff(here.line()) <= 3);
    assert!(is_near && message.contains(words), "{message}");
}

/// The same items, with a length that only the device knows, and room for more.
pub fn counted<T: Element>(device: &Device, values: &[T]) -> sprag::Result<Array<T>> {
    let padded = [values, &values[..values.len().min(9)]].concat();
    Ok(device.array(&padded)?.enumerate().filter(|(i, _)| i.lt(values.len() as u32))?.unzip().1)
}
