//! An `exp` without branches or calls, which a compiler can vectorise where `f32::exp` is a call.

use std::f32::consts::LOG2_E;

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

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_std_over_every_exponent() {
        for x in (0..=u32::MAX).step_by(4099).map(f32::from_bits) {
            let (ours, exact) = (super::exp(x), f64::from(x).exp() as f32);
            let close = ours.to_bits().abs_diff(exact.to_bits()) <= 2;
            assert!(close || (ours.is_nan() && x.is_nan()), "exp({x}) = {ours}, not {exact}");
        }
    }
}
