//! The named reductions and statistics, and counting into bins.

use sprag::half::f16;
use sprag::{Device, Type};

use crate::support::{
    Outcome, assert_array, assert_error_here, assert_same, counted, is_close, out_of_range, random,
};

tests![
    integers,
    extremes,
    statistics,
    extreme_statistics,
    halves_add_as_floats,
    bincount,
    histograms
];

fn integers(device: &Device) -> Outcome {
    for len in [0, 1, 70_001] {
        let values = random(1, len, |rng| rng.i32(-500..500) | 1);
        let (x, plain) = (counted(device, &values)?, || values.iter().copied());
        let (least, greatest) = (plain().min(), plain().max());
        let first = |value| plain().position(|v| Some(v) == value).map(|i| i as u32);
        assert_eq!((x.min()?.read().wait()?, x.max()?.read().wait()?), (least, greatest));
        assert_eq!(
            (x.argmin()?.read().wait()?, x.argmax()?.read().wait()?),
            (first(least), first(greatest))
        );
        assert_eq!(x.product()?.read().wait()?, plain().fold(1, i32::wrapping_mul));
        assert_eq!(x.dot(&x)?.read().wait()?, plain().map(|v| v * v).fold(0, i32::wrapping_add));
        assert_eq!(
            x.count(|v| v.gt(7))?.read().wait()? as usize,
            plain().filter(|&v| v > 7).count()
        );
        for limit in [498, 499] {
            assert_eq!(x.any(|v| v.gt(limit))?.read().wait()?, plain().any(|v| v > limit));
            assert_eq!(x.all(|v| v.le(limit))?.read().wait()?, plain().all(|v| v <= limit));
        }
    }
    Ok(())
}

fn extremes(device: &Device) -> Outcome {
    let (nan, low) = (f32::NAN, f32::NEG_INFINITY);
    for (values, expected) in [
        (&[9e6, 7e4, 3e5][..], (7e4, 1, 9e6, 0)),
        (&[low; 3], (low, 0, low, 0)),
        (&[-low; 3], (-low, 0, -low, 0)),
        (&[6.0, -2.0, nan, 8.0, nan], (nan, 2, nan, 2)),
    ] {
        let x = device.array(values)?;
        let (least, greatest) =
            (x.min()?.read().wait()?.unwrap(), x.max()?.read().wait()?.unwrap());
        let (lowest, highest) =
            (x.argmin()?.read().wait()?.unwrap(), x.argmax()?.read().wait()?.unwrap());
        assert_same(&[(least, lowest, greatest, highest)], &[expected]);
    }
    Ok(())
}

/// The mean, the variance and the norm, against sums in `f64` at a scale where nothing overflows.
#[track_caller]
fn check_statistics(device: &Device, values: &[f32]) -> Outcome {
    let (x, len) = (device.array(values)?, values.len() as f64);
    let plain = || values.iter().map(|&v| f64::from(v));
    let mean = plain().sum::<f64>() / len;
    let squares = plain().map(|v| (v - mean).powi(2)).sum::<f64>();
    let norm = plain().map(|v| v * v).sum::<f64>().sqrt();
    for (name, found, expected) in [
        ("mean", x.mean()?.read().wait()?, (len > 0.0).then_some(mean)),
        ("variance", x.variance()?.read().wait()?, (len > 0.0).then_some(squares / len)),
        (
            "sample variance",
            x.sample_variance()?.read().wait()?,
            (len > 1.0).then_some(squares / (len - 1.0)),
        ),
        ("norm", Some(x.norm()?.read().wait()?), Some(norm)),
    ] {
        let is_right = match (found, expected.map(|expected| expected as f32)) {
            (Some(found), Some(expected)) => is_close(found.into(), expected.into(), 2e-5),
            (found, expected) => found == expected,
        };
        assert!(is_right, "the {name} of {len} items is {found:?}, expected {expected:?}");
    }
    Ok(())
}

fn statistics(device: &Device) -> Outcome {
    for values in [&[][..], &[4.5], &[10_001.0, 10_002.0, 10_003.0], &[7.3; 3]] {
        check_statistics(device, values)?;
    }
    check_statistics(device, &random(2, 200_001, |rng| 1e6 + rng.f32()))?;
    check_statistics(device, &random(3, 5000, |rng| rng.f32() * 4.0 - 1.0))?;
    if device.supports(Type::F64) {
        let x = device.array(&[3e200, 4e200])?;
        assert!(is_close(x.norm()?.read().wait()?, 5e200, 1e-14));
        assert!(is_close((&x / 1e200 / 1e200).norm()?.read().wait()?, 5e-200, 1e-14));
    }
    Ok(())
}

fn extreme_statistics(device: &Device) -> Outcome {
    for values in [
        &[1e38; 5][..],
        &[3e-30, 4e-30],
        &[1e13, 3e13, 1e-20],
        &[1.0, f32::NAN],
        &[1.0, f32::INFINITY],
    ] {
        check_statistics(device, values)?;
    }
    Ok(())
}

fn halves_add_as_floats(device: &Device) -> Outcome {
    let (half, x) = (f16::from_f32, device.fill(100_000, f16::from_f32(0.25)));
    assert_eq!(x.sum()?.read().wait()?, half(25_000.0));
    assert_eq!(x.dot(&x)?.read().wait()?, half(6250.0));
    assert_eq!((&x * half(8.0)).mean()?.read().wait()?, Some(half(2.0)));
    assert_eq!((&x * half(8.0)).take(40_000).norm()?.read().wait()?, half(400.0));
    Ok(())
}

fn bincount(device: &Device) -> Outcome {
    for (len, bins) in [(0, 0), (0, 3), (999, 1), (150_001, 7), (9000, 70_000)] {
        let (values, mut expected) =
            (random(4, len, |rng| rng.u32(..bins)), vec![0; bins as usize]);
        values.iter().for_each(|&v| expected[v as usize] += 1);
        assert_array(&counted(device, &values)?.bincount(bins as usize)?, &expected);
    }
    let past = device.arange(0, 9000, 1).bincount(8);
    assert_eq!(out_of_range(past?.read().wait()), (8, 8, Some(8)));
    assert_eq!(out_of_range(device.array(&[0])?.bincount(0)?.read().wait()), (0, 0, Some(0)));
    Ok(())
}

fn histograms(device: &Device) -> Outcome {
    let edges: Vec<f32> = (0..=30).map(|k| (-1.0 + f64::from(k) / 10.0) as f32).collect();
    let mut values = random(5, 30_000, |rng| rng.f32() * 4.0 - 1.5);
    let beside_edges = edges
        .iter()
        .filter(|&&edge| edge != 0.0)
        .flat_map(|&edge| [edge.next_down(), edge, edge.next_up()]);
    values.extend(beside_edges.chain([0.0, -0.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY]));
    let count = |k: usize| {
        let is_in = |&&v: &&f32| edges[k] <= v && (v < edges[k + 1] || (k == 29 && v == 2.0));
        values.iter().filter(is_in).count() as u32
    };
    let (x, expected) = (device.array(&values)?, (0..30).map(count).collect::<Vec<_>>());
    assert_array(&x.histogram(30, -1.0..=2.0)?, &expected);
    assert_array(&x.histogram_by(&edges)?, &expected);
    assert_array(
        &device.array(&[-3e38f32, 3e38, 1.0])?.histogram(2, f32::MIN..=f32::MAX)?,
        &[1, 2],
    );
    assert_array(&device.array(&[1u8, 5, 5, 9, 200])?.histogram_by(&[2, 5, 5, 9])?, &[0, 0, 3]);

    assert_error_here(x.histogram(0, 0.0..=1.0), "found 0 bins");
    assert_error_here(x.histogram(3, 1.0..=1.0), "range that rises");
    assert_error_here(x.histogram_by(&[0.0, f32::NAN]), "ascending");
    Ok(())
}
