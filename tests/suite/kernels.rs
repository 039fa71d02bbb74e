//! The operators, casts and branches of `Expr`, against Rust's own, on edge values and random ones.

use sprag::{Device, Element, Type, lit};

use crate::support::{Outcome, assert_array, assert_same, random};

tests![
    integers,
    remainder,
    long_remainders,
    casts,
    booleans,
    literals,
    branches,
    random_expressions,
];

fn pairs<T: Copy>(values: &[T]) -> Vec<(T, T)> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).collect()
}

/// Runs a kernel on `inputs`, and compares it with the plain Rust on the right of the arrow.
macro_rules! compare {
    ($device:expr, $inputs:expr, |$arg:pat_param| $kernel:expr => $plain:expr) => {{
        let found = $device.array(&$inputs)?.map(|$arg| $kernel).read().wait()?;
        for (input, found) in $inputs.iter().zip(found) {
            let $arg = *input;
            assert_eq!(
                format!("{found:?}"),
                format!("{:?}", $plain),
                "{} at {input:?}",
                stringify!($kernel)
            );
        }
    }};
}

fn integers(device: &Device) -> Outcome {
    macro_rules! check {
        ($($t:ty),*) => {$({
            let mut values = vec![0, 1, 2, 7, 31, 32, 33, 64, <$t>::MAX, <$t>::MIN, !0, !6, <$t>::MAX / 2 + 1];
            values.extend(random(1, 8, |rng| rng.u64(..) as $t));
            compare!(device, pairs::<$t>(&values), |(a, b)| (
                (a + b, a - b, a * b, a / b, a % b),
                (a & b, a | b, a ^ b, !a, a << b, a >> b),
                (a.min(b), a.max(b)),
                (a.lt(b), a.le(b), a.gt(b), a.ge(b), a.eq(b), a.ne(b)),
            ) => (
                (a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), if b == 0 { a } else { a.wrapping_div(b) }, if b == 0 { 0 } else { a.wrapping_rem(b) }),
                (a & b, a | b, a ^ b, !a, a.wrapping_shl(b as _), a.wrapping_shr(b as _)),
                (a.min(b), a.max(b)),
                (a < b, a <= b, a > b, a >= b, a == b, a != b),
            ));
        })*};
    }
    check!(u32, i32);
    compare!(device, [0, -5, 5, i32::MIN], |a| (-a, a.abs()) => (a.wrapping_neg(), a.wrapping_abs()));
    if device.supports(Type::U64) {
        check!(u64, i64);
        compare!(device, [0, -5, 1 << 40, i64::MIN], |a| (-a, a.abs()) => (a.wrapping_neg(), a.wrapping_abs()));
    }
    Ok(())
}

fn remainder(device: &Device) -> Outcome {
    assert_array(
        &(device.array(&[-7, -10, 8, -9])? % device.array(&[3, 7, -5, -4])?),
        &[-1, -3, 3, -1],
    );
    Ok(())
}

/// Each takes a loop, and Mesa 22 ends a thread's loops early if they are too many in all.
fn long_remainders(device: &Device) -> Outcome {
    let x = random(5, 9000, |rng| rng.f32() * 3e38);
    let mut expected: Vec<f32> = x.iter().map(|v| v % 7e-30).collect();
    expected.sort_by(f32::total_cmp);
    assert_array(&(device.array(&x)? % 7e-30).sort()?, &expected);
    Ok(())
}

fn casts(device: &Device) -> Outcome {
    macro_rules! check {
        ($from:ty, $values:expr) => {
            let values: Vec<$from> = $values.into_iter().map(|value| value as $from).collect();
            compare!(device, values, |a| (a.cast::<u32>(), a.cast::<i32>(), a.cast::<f32>()) => (a as u32, a as i32, a as f32));
            if device.supports(Type::F64) {
                compare!(device, values, |a| (a.cast::<u64>(), a.cast::<i64>(), a.cast::<f64>()) => (a as u64, a as i64, a as f64));
            }
        };
    }
    let integers =
        [0i128, 1, -1, -77, 16_777_217, 1 << 31, (1 << 31) - 1, 1 << 40, -(1 << 63), (1 << 63) - 1];
    let floats = [
        0.0,
        1.9,
        -1.9,
        -0.5,
        2_147_483_647.0,
        2_147_483_648.0,
        -3e9,
        5e9,
        1e19,
        2e19,
        -1e30,
        f64::NAN,
        f64::INFINITY,
    ];
    check!(u32, integers);
    check!(i32, integers);
    check!(f32, floats);
    if device.supports(Type::F64) {
        check!(u64, integers);
        check!(i64, integers);
        check!(f64, floats);
    }
    Ok(())
}

fn booleans(device: &Device) -> Outcome {
    compare!(device, pairs(&[false, true]), |(a, b)| (a & b, a | b, a ^ b, !a, a.eq(b), a.cast::<f32>())
        => (a & b, a | b, a ^ b, !a, a == b, f32::from(a)));
    Ok(())
}

fn literals(device: &Device) -> Outcome {
    const LOW: f32 = f32::NEG_INFINITY;
    assert_array(
        &device.array(&[2.0f32, -3.0, 0.0])?.map(|x| x.gt(0.0).select(x, lit(LOW))),
        &[2.0, LOW, LOW],
    );
    // A shader compiler refuses each of these if it sees them as constants.
    let awkward = device.tabulate(1, |i| {
        let integers = (
            lit(i32::MIN),
            lit(u32::MAX) + lit(2),
            i / lit(0),
            lit(7) % lit(0),
            lit(1) << lit(33),
            -lit(i32::MIN),
        );
        (
            integers,
            (
                lit(f32::NAN),
                lit(1.0f32) / lit(0.0),
                lit(f32::MAX) * lit(2.0),
                lit(-1.0f32).sqrt(),
                lit(3e10f32).cast::<i32>(),
            ),
        )
    });
    assert_array(
        &awkward,
        &[(
            (i32::MIN, 1, 0, 0, 2, i32::MIN),
            (f32::NAN, f32::INFINITY, f32::INFINITY, f32::NAN, i32::MAX),
        )],
    );
    if device.supports(Type::F64) {
        let wide = device.tabulate(1, |_| {
            (lit(i64::MIN), lit(u64::MAX), lit(0.1f64), lit(f64::INFINITY), -1e300, 1u64 << 40)
        });
        assert_array(&wide, &[(i64::MIN, u64::MAX, 0.1, f64::INFINITY, -1e300, 1 << 40)]);
    }
    Ok(())
}

fn branches(device: &Device) -> Outcome {
    let table = [10u32, 20, 30];
    let stored = device.array(&table)?;
    compare!(device, [0u32, 1, 2, 3, 99], |i| {
        i.lt(3).if_else(|| i.eq(0).if_else(|| (stored.at(i), 0.5f32), || (stored.at(i) + stored.at(i - 1), 1.5)), || (i, -1.0))
    } => match i as usize {
        0 => (table[0], 0.5),
        k @ ..3 => (table[k] + table[k - 1], 1.5),
        _ => (i, -1.0),
    });
    compare!(device, [1i32, -2], |a| a.lt(0).select((a, true), (7, false)) => if a < 0 { (a, true) } else { (7, false) });
    Ok(())
}

/// Straight-line programs whose steps reuse earlier values, which is what register allocation,
/// merging and pruning have to get right.
fn random_expressions(device: &Device) -> Outcome {
    type Step<T> = fn(T, T, T) -> T;
    let steps: [(Step<<u32 as Element>::Expr>, Step<u32>); 6] = [
        (|a, b, _| a + b, |a, b, _| a.wrapping_add(b)),
        (|a, b, _| a * (b | 1), |a, b, _| a.wrapping_mul(b | 1)),
        (|a, b, _| a ^ (b >> 7), |a, b, _| a ^ (b >> 7)),
        (|a, b, c| a.lt(b).select(c, a), |a, b, c| if a < b { c } else { a }),
        (
            |a, b, c| a.lt(b).if_else(|| b - c, || a + b),
            |a, b, c| if a < b { b.wrapping_sub(c) } else { a.wrapping_add(b) },
        ),
        (|a, _, _| !a, |a, _, _| !a),
    ];
    fn run<T: Copy>(seed: u64, (a, b): (T, T), steps: [Step<T>; 6]) -> (T, T, T) {
        let (mut rng, mut values) = (fastrand::Rng::with_seed(seed), vec![a, b]);
        for _ in 0..30 {
            let [a, b, c] =
                [(); 3].map(|()| values[rng.usize(values.len().saturating_sub(8)..values.len())]);
            values.push(steps[rng.usize(..6)](a, b, c));
        }
        (values[31], values[30], values[rng.usize(..32)])
    }
    let inputs = random(4, 2500, |rng| (rng.u32(..), rng.u32(..)));
    for seed in 0..6 {
        let found = device
            .array(&inputs)?
            .map(|input| run(seed, input, steps.map(|step| step.0)))
            .read()
            .wait()?;
        assert_same(
            &found,
            &inputs
                .iter()
                .map(|&input| run(seed, input, steps.map(|step| step.1)))
                .collect::<Vec<_>>(),
        );
    }
    Ok(())
}
