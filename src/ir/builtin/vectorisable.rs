//! Functions of an `f32` without branches or calls, which a compiler can vectorise. `std`'s are calls.

use std::f32::consts::LOG2_E;
use std::f64::consts::{FRAC_1_PI, PI};

/// `e^x`, within two units in the last place.
#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    // Adding this rounds to an integer, and leaves that integer in the low bits.
    const ROUND: f32 = 1.5 * (1 << 23) as f32;
    // ln 2 in two parts, the first so short that multiplying it by `n` is exact.
    const LN_2: [f32; 2] = [355.0 / 512.0, (std::f64::consts::LN_2 - 355.0 / 512.0) as f32];

    let x = x.clamp(-104.0, 89.0);
    let rounded = x.mul_add(LOG2_E, ROUND);
    let n = rounded - ROUND;
    let rest = n.mul_add(-LN_2[1], n.mul_add(-LN_2[0], x));
    // Taylor's series, from its last term.
    let series = [720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0].map(|factorial: f32| 1.0 / factorial);
    let fraction = series.into_iter().fold(1.0 / 5040.0, |sum: f32, term| sum.mul_add(rest, term));

    // 2^n in two factors, since it may itself be out of range when the result is not.
    let n = rounded.to_bits().wrapping_sub(ROUND.to_bits()) as i32;
    let power = |n: i32| f32::from_bits((n.wrapping_add(127) as u32) << 23);
    fraction * power(n >> 1) * power(n - (n >> 1))
}

/// The sine of `x` and this many quarter turns, which is 0 or 1. It is NaN for a huge angle.
#[inline(always)]
pub(super) fn turned_sin(x: f32, quarters: f64) -> f32 {
    const ROUND: f64 = 1.5 * (1u64 << 52) as f64;
    // What the nearest `f64` lacks of pi.
    const REST_OF_PI: f64 = 1.224_646_799_147_353_2e-16;

    let rounded = f64::from(x).mul_add(FRAC_1_PI, 0.5 * quarters) + ROUND;
    let half_turns = rounded - ROUND - 0.5 * quarters;
    let rest = half_turns.mul_add(-REST_OF_PI, half_turns.mul_add(-PI, x.into()));
    let factorials = [-39_916_800.0, 362_880.0, -5040.0, 120.0, -6.0, 1.0];
    let series = factorials
        .into_iter()
        .fold(1.0 / 6_227_020_800.0, |sum: f64, own| sum.mul_add(rest * rest, 1.0 / own));
    let sine = f64::from_bits((rest * series).to_bits() ^ rounded.to_bits() << 63);
    if x.abs() < 1e9 { sine as f32 } else { f32::NAN }
}

/// The cube root, by two steps of Halley's method from a third of the exponent.
#[inline(always)]
pub(super) fn cbrt(x: f32) -> f32 {
    const BIAS_IN_TOP_WORD: f64 = ((1023 << 20) - 52_000) as f64;
    let size = f64::from(x.abs());
    let top =
        f64::from((size.to_bits() >> 32) as i32).mul_add(1.0 / 3.0, BIAS_IN_TOP_WORD * 2.0 / 3.0);
    let step = |root: f64| {
        let cube = root * root * root;
        root * size.mul_add(2.0, cube) / cube.mul_add(2.0, size)
    };
    let guess = f64::from_bits((top + (1u64 << 52) as f64).to_bits() << 32);
    if x == 0.0 || x.is_infinite() { x } else { (step(step(guess)) as f32).copysign(x) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(ours: fn(f32) -> f32, exact: fn(f64) -> f64, ulps: u32, most: f32) {
        let edges = [-0.0, f32::INFINITY, f32::NEG_INFINITY];
        let near_zeros = (1..50_000).map(|k| (f64::from(k) * PI / 2.0) as f32);
        for x in (0..=u32::MAX).step_by(4099).map(f32::from_bits).chain(edges).chain(near_zeros) {
            let (ours, exact) = (ours(x), exact(x.into()) as f32);
            let is_close = ours.to_bits().abs_diff(exact.to_bits()) <= ulps;
            assert!(
                is_close || (ours.is_nan() && (x.is_nan() || x.abs() > most)),
                "{ours} for {x}, not {exact}"
            );
        }
    }

    #[test]
    fn each_agrees_with_std_over_every_exponent() {
        check(exp, f64::exp, 2, f32::INFINITY);
        check(cbrt, f64::cbrt, 1, f32::INFINITY);
        check(|x| turned_sin(x, 0.0), f64::sin, 1, 9e8);
        check(|x| turned_sin(x, 1.0), f64::cos, 1, 9e8);
    }
}
