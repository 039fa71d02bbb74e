//! The random generator: its bits against a plain Philox, and its distributions by their moments.

use sprag::half::f16;
use sprag::{Device, Expr, Random, Type};

use crate::support::{Outcome, assert_array};

tests![known_answers, same_bits_everywhere, seeds_are_parameters, moments];

/// Counter, key and block, from the `kat_vectors` that Philox's authors publish with Random123.
const KNOWN: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
    ([!0; 4], [!0; 2], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
    (
        [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
        [0xa4093822, 0x299f31d0],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ),
];

const SEED: u64 = 0x0123_4567_89ab_cdef;
const KEY: [u32; 2] = [0x89ab_cdef, 0x0123_4567];

fn philox(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    (0..10u32).fold(counter, |[a, b, c, d], round| {
        let (first, second) = (a.carrying_mul(0xd2511f53, 0), c.carrying_mul(0xcd9e8d57, 0));
        let keyed = |k: usize, step: u32| key[k].wrapping_add(round.wrapping_mul(step));
        [second.1 ^ b ^ keyed(0, 0x9e3779b9), second.0, first.1 ^ d ^ keyed(1, 0xbb67ae85), first.0]
    })
}

fn known_answers(device: &Device) -> Outcome {
    let inputs = device.array(&KNOWN.map(|(counter, key, _)| (counter, key)))?;
    let blocks = inputs.map(|(counter, key)| Random::philox(counter, key));
    assert_array(&blocks, &KNOWN.map(|(.., block)| block));
    Ok(())
}

fn same_bits_everywhere(device: &Device) -> Outcome {
    let scale = |high: u32, low: u32, count: u32| {
        (((u128::from(high) << 32 | u128::from(low)) * u128::from(count)) >> 64) as u32
    };
    let found = device.tabulate(500, |i| {
        let mut random = Random::new(SEED, i);
        let first = (random.bits(), random.uniform::<f32>(), random.range::<u32>(5, 3_000_000_005));
        let second = (random.range::<i8>(-100, 100), random.uniform::<f16>(), random.chance(0.25));
        let mut inner = random.split(8).split(i % 3);
        (first, second, inner.bits(), inner.split(9).bits(), random.range::<i32>(4, -4))
    });
    let plain = |i| {
        let ([a, b, c, d], [e, f, g, h]) = (philox([i, 0, 0, 0], KEY), philox([i, 4, 0, 0], KEY));
        let half = f16::from_f32((g >> 21) as f32 / 2048.0);
        let [low, high, ..] = philox([i, 3, 8, i % 3], KEY);
        (
            (a, (b >> 8) as f32 / 16_777_216.0, 5 + scale(c, d, 3_000_000_000)),
            ((scale(e, f, 200) as i32 - 100) as i8, half, h < 1 << 30),
            philox([i, 2, 8, i % 3], KEY)[0],
            philox([i, 1, 9, 0], [low, high])[0],
            4,
        )
    };
    assert_array(&found, &(0..500).map(plain).collect::<Vec<_>>());

    if device.supports(Type::F64) {
        let found = device.tabulate(500, |i| {
            let mut random = Random::new(SEED, i);
            (random.uniform::<f64>(), random.range::<i64>(i64::MIN, 0))
        });
        let plain = |i| {
            let [a, b, c, d] = philox([i, 0, 0, 0], KEY).map(u64::from);
            (((a << 32 | b) >> 11) as f64 / 2f64.powi(53), i64::MIN + (c << 31 | d >> 1) as i64)
        };
        assert_array(&found, &(0..500).map(plain).collect::<Vec<_>>());
    }
    Ok(())
}

fn seeds_are_parameters(device: &Device) -> Outcome {
    let draw = |seed, stream| {
        device.tabulate(4, |i| Random::new(seed, i).split(stream).bits()).read().wait()
    };
    let (first, kernels) = (draw(0, 0)?, device.kernels().len());
    assert!([draw(1, 0)?, draw(1 << 32, 0)?, draw(0, 1)?].iter().all(|other| *other != first));
    assert_eq!((draw(0, 0)?, device.kernels().len()), (first, kernels));
    Ok(())
}

/// The mean of each of the first powers must be within five standard errors of the true moment.
#[track_caller]
fn assert_moments(name: &str, values: impl Iterator<Item = f64>, moment: fn(i32) -> f64) {
    let values: Vec<f64> = values.collect();
    let count = values.len() as f64;
    for k in 1..=4 {
        let mean = values.iter().map(|v| v.powi(k)).sum::<f64>() / count;
        let error = ((moment(2 * k) - moment(k).powi(2)) / count).sqrt();
        assert!((mean - moment(k)).abs() < 5.0 * error, "moment {k} of {name} is {mean}");
    }
}

fn moments(device: &Device) -> Outcome {
    const COUNT: usize = 100_000;
    let uniform = |k| 1.0 / f64::from(k + 1);
    let normal = |k: i32| if k % 2 == 0 { (1..k).step_by(2).product::<i32>().into() } else { 0.0 };
    let die = |k| (1..=6).map(|face| f64::from(face).powi(k)).sum::<f64>() / 6.0;

    let draws = device.tabulate(COUNT, |i| {
        let mut random = Random::new(SEED, i);
        let other: Expr<f32> = random.split(0).uniform();
        let (die, coin) = (random.range::<u32>(1, 7).cast(), random.chance(0.3).cast());
        [random.uniform(), other, random.normal(), die, coin]
    });
    let draws: Vec<[f32; 5]> = draws.read().wait()?;
    let column = |k: usize| draws.iter().map(move |draw| f64::from(draw[k]));
    assert_moments("a uniform", column(0), uniform);
    assert_moments("a normal", column(2), normal);
    assert_moments("a die", column(3), die);
    assert_moments("a coin", column(4), |_| 0.3);

    // The moments of independent numbers multiply.
    let product = |k| f64::from(k + 1).powi(-2);
    assert_moments("two streams", column(0).zip(column(1)).map(|(a, b)| a * b), product);
    assert_moments(
        "two items",
        column(0).zip(column(0).skip(1)).step_by(2).map(|(a, b)| a * b),
        product,
    );

    if device.supports(Type::F64) {
        let draws = device.tabulate(COUNT, |i| Random::new(SEED, i).normal::<f64>());
        assert_moments("a normal f64", draws.read().wait()?.into_iter(), normal);
    }
    Ok(())
}
