//! The float methods whose answers are exactly Rust's.

use sprag::half::f16;
use sprag::{Device, Expr, Type};

use super::pairs;
use crate::support::{Outcome, assert_array, random};

tests![arithmetic, whole_answers, classes_and_bits];

/// Runs `$check!` for `f32`, and for `f64` if the device has it.
macro_rules! for_floats {
    ($device:expr, $check:ident) => {
        $check!(f32);
        if $device.supports(Type::F64) {
            $check!(f64);
        }
    };
}

fn arithmetic(device: &Device) -> Outcome {
    macro_rules! check {
        ($t:ident) => {
            let mut values = vec![0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.499_999_97, 3.0, -6.0, 0.1];
            values.extend([1e30, -1e-30, 8_388_609.0, -1e10 - 0.5, 1e15 + 1.5, $t::NAN, $t::INFINITY, $t::NEG_INFINITY]);
            values.extend(random(2, 8, |rng| (rng.f64() as $t - 0.5) * 1e3));
            let either = |a: $t, b: $t, chosen| if a.is_nan() || b.is_nan() { $t::NAN } else { chosen };
            compare!(device, pairs::<$t>(&values), |(a, b)| -> f64 as $t {
                a + b; a - b; a % b; a.rem_euclid(b); a.abs(); a.signum(); a.copysign(b);
                a.floor(); a.ceil(); a.trunc(); a.round(); a.round_ties_even(); a.fract();
                a.min(b) => either(a, b, if a < b { a } else { b });
                a.max(b) => either(a, b, if a > b { a } else { b });
                a.lt(b) => a < b; a.le(b) => a <= b; a.gt(b) => a > b; a.ge(b) => a >= b;
                a.eq(b) => a == b; a.ne(b) => a != b; a.ne(a) => a.is_nan();
                !a.lt(b) => a.partial_cmp(&b) != Some(std::cmp::Ordering::Less);
            });
        };
    }
    for_floats!(device, check);
    Ok(())
}

/// Programs round these down, or compare them, so that near is not enough.
fn whole_answers(device: &Device) -> Outcome {
    macro_rules! check {
        ($t:ident) => {
            let wholes = (-41i16..=41).flat_map(|a| (0..=10).map(move |n| (a.into(), n)));
            let ten_to = |n: Expr<i32>| sprag::lit::<$t>(10.0).powi(n);
            compare!(device, wholes.collect::<Vec<($t, i32)>>(), |(a, n)| -> f64 as $t {
                a.exp2().log2() => a;
                ten_to(n).log10() => n as $t;
                (a * a * a).cbrt() => a;
                a.powi(n % 5);
                a.powf((n % 5).cast::<$t>()) => a.powi(n % 5);
                (41.0 * a).div_euclid(41.0);
                a.div_euclid(-2.5);
                a.signum().powi(i32::MAX - n);
            });
        };
    }
    for_floats!(device, check);
    Ok(())
}

fn classes_and_bits(device: &Device) -> Outcome {
    macro_rules! check {
        ($t:ident) => {
            let mut values = vec![0.0, 1.0, $t::MIN_POSITIVE, $t::MAX, $t::INFINITY, $t::NAN];
            values.extend([$t::from_bits(1), $t::MIN_POSITIVE.next_down()]);
            values.extend(random(3, 20, |rng| $t::from_bits(rng.u64(..) as _)));
            let values: Vec<$t> = values.into_iter().flat_map(|v| [v, -v]).collect();
            compare!(device, values, |a| -> f64 as $t {
                a.is_nan(); a.is_finite(); a.is_infinite(); a.is_normal(); a.is_subnormal();
                a.is_sign_positive(); a.is_sign_negative(); a.next_up(); a.next_down(); a.to_bits().count_ones();
                Expr::<$t>::from_bits(a.to_bits() ^ 2) => $t::from_bits(a.to_bits() ^ 2);
            });
        };
    }
    for_floats!(device, check);

    let mut halves: Vec<f16> = (0..=u16::MAX).map(f16::from_bits).collect();
    compare!(device, halves, |a| -> f64 as f32 {
        a.is_nan(); a.is_finite(); a.is_infinite(); a.is_normal(); a.is_sign_negative();
        a.is_subnormal() => a.classify() == std::num::FpCategory::Subnormal;
        a.signum(); a.fract() => f16::from_f32(a.to_f32().fract());
    });
    halves.retain(|v| !v.is_nan() && v.to_bits() != 0);
    halves.sort_by(f16::total_cmp);
    let (all, last) = (device.array(&halves)?, halves.len() - 1);
    assert_array(&all.take(last).map(Expr::next_up), &halves[1..]);
    assert_array(&all.skip(1).map(Expr::next_down), &halves[..last]);
    Ok(())
}
