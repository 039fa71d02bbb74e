//! Each operation on `Expr`, against Rust's own, on edge values and random ones.

use sprag::{Device, Element, Expr, Type, lit};

use crate::support::{Outcome, assert_array, assert_same, is_close, random};

tests![
    integers,
    remainder,
    long_remainders,
    exact_floats,
    approximate_floats,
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

fn exact_floats(device: &Device) -> Outcome {
    macro_rules! check {
        ($t:ident) => {
            let mut values = vec![0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.499_999_97, 3.0, 0.1, 1e30, -1e-30, 8_388_609.0];
            values.extend([$t::NAN, $t::INFINITY, $t::NEG_INFINITY]);
            values.extend(random(2, 8, |rng| (rng.f64() as $t - 0.5) * 1e3));
            let propagating = |a: $t, b: $t, plain: $t| if a.is_nan() || b.is_nan() { $t::NAN } else { plain };
            compare!(device, pairs::<$t>(&values), |(a, b)| (
                (a + b, a % b, a.min(b), a.max(b)),
                (a.lt(b), a.le(b), a.gt(b), a.ge(b), a.eq(b), a.ne(b)),
                (a.floor(), a.ceil(), a.trunc(), a.round(), a.abs()),
                (a.is_nan(), a.ne(a), !a.lt(b)),
            ) => (
                (a + b, a % b, propagating(a, b, a.min(b)), propagating(a, b, a.max(b))),
                (a < b, a <= b, a > b, a >= b, a == b, a != b),
                (a.floor(), a.ceil(), a.trunc(), a.round(), a.abs()),
                (a.is_nan(), a.is_nan(), a.partial_cmp(&b) != Some(std::cmp::Ordering::Less)),
            ));
        };
    }
    check!(f32);
    if device.supports(Type::F64) {
        check!(f64);
    }
    Ok(())
}

fn approximate_floats(device: &Device) -> Outcome {
    let mut values = vec![
        0.0, 1.0, -1.0, 2.0, -2.0, 3.0, 0.5, 1e-8, -1e-3, 0.19, 0.21, 0.74, 0.76, 0.999, 1.001,
        1.26,
    ];
    values.extend([
        50.0,
        -80.0,
        100.0,
        -200.0,
        12_345.678,
        -1e10,
        3e30,
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
    ]);
    values.extend(random(3, 30, |rng| (rng.f32() - 0.5) * 20.0));
    let inputs = pairs(&values);
    let kernel = |(a, b): (Expr<f32>, Expr<f32>)| {
        (
            (a.sqrt(), a.exp(), a.ln(), a.tanh()),
            (a.sin(), a.cos()),
            (a.powf(b), a / b, a * b, a - b),
        )
    };
    for (&(a, b), (first, waves, second)) in
        inputs.iter().zip(device.array(&inputs)?.map(kernel).read().wait()?)
    {
        let (x, y) = (f64::from(a), f64::from(b));
        // Each with its relative and its absolute tolerance. A GPU may flush tiny results to zero.
        let results = [
            ("sqrt", first.0, x.sqrt(), 5e-7, 0.0),
            ("exp", first.1, x.exp(), 1e-5, 2e-38),
            ("ln", first.2, x.ln(), 2e-6, 0.0),
            ("tanh", first.3, x.tanh(), 2e-6, 0.0),
            ("sin", waves.0, x.sin(), 5e-7, 1e-8),
            ("cos", waves.1, x.cos(), 5e-7, 1e-8),
            ("powf", second.0, x.powf(y), 1e-4, 2e-38),
            ("div", second.1, x / y, 5e-7, 2e-38),
            ("mul", second.2, x * y, 2e-7, 2e-38),
            ("sub", second.3, x - y, 2e-7, 0.0),
        ];
        for (name, found, exact, relative, absolute) in results {
            let expected = f64::from(exact as f32);
            let is_right = is_close(found.into(), expected, relative)
                || (f64::from(found) - expected).abs() <= absolute;
            assert!(is_right, "{name}({a:?}, {b:?}) is {found:?}, expected {expected:?}");
        }
    }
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
