//! The integer methods, at every width.

use sprag::{Device, Type};

use super::pairs;
use crate::support::{Outcome, assert_array, random};

tests![narrow, words, wide, checked];

/// Pairs of edge values, and each side of every power of two, power of ten and large square.
macro_rules! inputs {
    ($t:ty) => {{
        let edges = [0, 1, 2, 3, 7, 8, 31, 32, 33, 64, !0, !1, !6, <$t>::MAX, <$t>::MIN];
        let mut inputs = pairs::<$t>(&[&edges[..], &[<$t>::MAX / 2 + 1, <$t>::MIN + 1]].concat());
        let mut rng = fastrand::Rng::with_seed(1);
        let mut any = || (rng.u64(..) as $t) >> rng.u32(..<$t>::BITS);
        for k in 0..<$t>::BITS {
            let root = <$t>::MAX.isqrt() - k as $t;
            for step in [1 << k, <$t>::wrapping_pow(10, k), root.wrapping_mul(root)] {
                inputs.extend([(step.wrapping_sub(1), any()), (step, any())]);
            }
        }
        inputs.extend(random(2, 300, |_| (any(), any())));
        inputs
    }};
}

/// What every integer has, and then the entries that are given.
macro_rules! check {
    ($device:expr, $t:ty, $answer:ty, |($a:ident, $b:ident)| { $($entries:tt)* }) => {
        // Where Rust would panic, division has the answer for a divisor of one.
        let safe = |b: $t| if b == 0 { 1 } else { b };
        let ceiling = |a: $t, b: $t| {
            let (a, b) = (i128::from(a), i128::from(safe(b)));
            -(-a * b.signum()).div_euclid(b.abs()) as $t
        };
        compare!($device, inputs!($t), |($a, $b)| -> i128 as $answer {
            $a.count_ones(); $a.count_zeros(); $a.swap_bytes(); $a.reverse_bits();
            $a.leading_zeros(); $a.leading_ones(); $a.trailing_zeros(); $a.trailing_ones();
            $a.rotate_left($b.cast::<u32>()) => $a.rotate_left($b as u32);
            $a.rotate_right($b.cast::<u32>()) => $a.rotate_right($b as u32);
            $a.wrapping_shl($b.cast::<u32>()) => $a.wrapping_shl($b as u32);
            $a.wrapping_shr($b.cast::<u32>()) => $a.wrapping_shr($b as u32);
            $a.wrapping_pow($b.cast::<u32>()) => $a.wrapping_pow($b as u32);
            $a.isqrt() => $a.max(0).isqrt();
            $a.ilog2() => $a.checked_ilog2().unwrap_or(0);
            $a.ilog10() => $a.checked_ilog10().unwrap_or(0);
            $a.abs_diff($b); $a.midpoint($b); $a.wrapping_neg();
            $a.wrapping_add($b); $a.wrapping_sub($b); $a.wrapping_mul($b);
            $a.saturating_add($b); $a.saturating_sub($b); $a.saturating_mul($b);
            $a.overflowing_add($b).0; $a.overflowing_sub($b).0; $a.overflowing_mul($b).0;
            $a.overflowing_add($b).1; $a.overflowing_sub($b).1; $a.overflowing_mul($b).1;
            $a.mul_high($b) => (i128::from($a).wrapping_mul($b.into()) >> <$t>::BITS) as $t;
            $a.wrapping_div($b) => $a.wrapping_div(safe($b));
            $a.wrapping_rem($b) => $a.wrapping_rem(safe($b));
            $a.wrapping_div_euclid($b) => $a.wrapping_div_euclid(safe($b));
            $a.wrapping_rem_euclid($b) => $a.wrapping_rem_euclid(safe($b));
            $a.div_ceil($b) => ceiling($a, $b);
            $a.next_multiple_of($b) => ceiling($a, $b).wrapping_mul($b);
            $($entries)*
        });
    };
}

macro_rules! check_both {
    ($device:expr, $unsigned:ty, $signed:ty, $answer:ty) => {
        check!($device, $unsigned, $answer, |(a, b)| {
            a.cast_signed(); a.is_power_of_two(); a.is_multiple_of(b);
            a.next_power_of_two() => a.checked_next_power_of_two().unwrap_or(0);
        });
        check!($device, $signed, $answer, |(a, b)| {
            a.cast_unsigned(); a.unsigned_abs(); a.wrapping_abs();
            a.signum(); a.is_positive(); a.is_negative();
            a.is_power_of_two() => a > 0 && a.count_ones() == 1;
            a.is_multiple_of(b) => a.unsigned_abs().is_multiple_of(b.unsigned_abs());
        });
    };
}

fn narrow(device: &Device) -> Outcome {
    check_both!(device, u8, i8, u32);
    check_both!(device, u16, i16, u32);
    Ok(())
}

fn words(device: &Device) -> Outcome {
    check_both!(device, u32, i32, u32);
    Ok(())
}

fn wide(device: &Device) -> Outcome {
    if device.supports(Type::U64) {
        check_both!(device, u64, i64, u64);
    }
    Ok(())
}

fn checked(device: &Device) -> Outcome {
    macro_rules! all {
        ($a:ident, $b:ident) => {
            [
                $a.checked_add($b),
                $a.checked_sub($b),
                $a.checked_mul($b),
                $a.checked_div($b),
                $a.checked_rem($b),
                $a.checked_neg(),
            ]
        };
    }
    let (bytes, words) = (inputs!(i8), inputs!(u32));
    let expected: Vec<_> = bytes.iter().map(|&(a, b)| all!(a, b)).collect();
    assert_array(&device.array(&bytes)?.map(|(a, b)| all!(a, b)), &expected);
    let expected: Vec<_> = words.iter().map(|&(a, b)| all!(a, b)).collect();
    assert_array(&device.array(&words)?.map(|(a, b)| all!(a, b)), &expected);
    Ok(())
}
