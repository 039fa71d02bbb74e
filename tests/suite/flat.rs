//! `for_each`, `reduce` and `scan`, and what is built on them.

use sprag::ndarray::{array, s};
use sprag::{Array, Device, Max, Min, Product, Sum, Type};

use crate::support::{
    Outcome, assert_array, assert_same, compose, compose_plain, is_close, random, random_maps,
    scan_plain, tile_edges,
};

tests![
    map_at_tile_edges,
    reduce_at_tile_edges,
    scan_at_tile_edges,
    float_scan_at_tile_edges,
    filter_at_tile_edges,
    nothing_kept,
    lengths_on_the_device,
    many_workgroups,
    operand_order,
    identities_are_not_finite,
    nan_propagates,
    float_products_keep_their_order,
    float_sums_do_not_stall,
    float_results_repeat,
    mixed_widths,
    views,
    many_inputs,
    many_outputs,
    long_lazy_chain,
    operators_and_scalars,
    ndarray_round_trip,
];

fn map_at_tile_edges(device: &Device) -> Outcome {
    for len in tile_edges() {
        let x = random(1, len, |rng| rng.u32(..));
        let expected: Vec<_> = (0..).zip(&x).map(|(i, &v)| (v ^ i, v % 2 == 1)).collect();
        assert_array(
            &device.array(&x)?.enumerate().map(|(i, v)| (v ^ i, (v % 2).eq(1))),
            &expected,
        );
    }
    Ok(())
}

fn reduce_at_tile_edges(device: &Device) -> Outcome {
    for len in tile_edges() {
        let maps = random_maps(2, len);
        let x = device.array(&maps)?;
        assert_eq!(
            x.reduce(compose())?.read().wait()?,
            maps.iter().copied().fold((1, 0), compose_plain),
            "{len}"
        );
        let sum = maps.iter().fold(0u32, |sum, map| sum.wrapping_add(map.1));
        assert_eq!(x.unzip().1.sum()?.read().wait()?, sum, "{len}");
    }
    Ok(())
}

fn scan_at_tile_edges(device: &Device) -> Outcome {
    for len in tile_edges() {
        let maps = random_maps(3, len);
        let inclusive = scan_plain(&maps, (1, 0), compose_plain);
        let expected: Vec<_> =
            [(1, 0)].into_iter().chain(inclusive.clone()).zip(inclusive).collect();
        assert_array(
            &device
                .array(&maps)?
                .scanner(compose())
                .map(|prefix| (prefix.exclusive, prefix.inclusive))?,
            &expected,
        );
    }
    Ok(())
}

/// Floats take the other schedule. The last value other than zero is exact, and does not commute.
fn float_scan_at_tile_edges(device: &Device) -> Outcome {
    let last = sprag::operator(0.0f32, |a, b| b.eq(0.0).select(a, b));
    for len in tile_edges() {
        let x = random(4, len, |rng| if rng.u32(..300) == 0 { rng.u8(..) as f32 } else { 0.0 });
        assert_array(
            &device.array(&x)?.scan(last)?,
            &scan_plain(&x, 0.0, |a, b| if b == 0.0 { a } else { b }),
        );
        assert_array(&device.array(&x)?.scan(Sum)?, &scan_plain(&x, 0.0, |a, b| a + b));
    }
    Ok(())
}

fn filter_at_tile_edges(device: &Device) -> Outcome {
    for (len, limit) in tile_edges().zip([0, 128, 256, 3, 250].into_iter().cycle()) {
        let x = random(5, len, |rng| (rng.u32(..256), rng.f32()));
        let kept = device.array(&x)?.filter(|(key, _)| key.lt(limit))?;
        let expected: Vec<_> = x.into_iter().filter(|&(key, _)| key < limit).collect();
        assert_eq!(kept.len().wait()?, expected.len());
        assert_array(&kept, &expected);
    }
    Ok(())
}

fn nothing_kept(device: &Device) -> Outcome {
    let none = device.array(&[4u32, 9, 2, 7, 5])?.filter(|x| x.gt(50))?;
    assert_array(&none.scan(Sum)?, &[]);
    assert_array(&none.sort()?, &[]);
    assert_eq!(none.sum()?.read().wait()?, 0);
    Ok(())
}

fn lengths_on_the_device(device: &Device) -> Outcome {
    let x = random(6, 40_000, |rng| rng.u32(..1000));
    let mut expected: Vec<u32> = x.iter().copied().filter(|&v| v < 300).collect();
    let kept = device.array(&x)?.filter(|v| v.lt(300))?;
    assert_array(&kept.scan(Sum)?, &scan_plain(&expected, 0, |a, b| a + b));
    assert_array(
        &kept.map(|v| v.cast::<f32>()).scan(Max)?,
        &scan_plain(&expected, 0, u32::max).iter().map(|&v| v as f32).collect::<Vec<_>>(),
    );
    assert_eq!(kept.sum()?.read().wait()?, expected.iter().sum::<u32>());
    assert_array(
        &kept.skip(5).step_by(3),
        &expected.iter().copied().skip(5).step_by(3).collect::<Vec<_>>(),
    );
    assert_array(&kept.skip(20_000), &[]);
    assert_array(
        &(&kept + device.array(&expected)?),
        &expected.iter().map(|v| 2 * v).collect::<Vec<_>>(),
    );
    expected.sort();
    assert_array(&kept.sort()?, &expected);
    Ok(())
}

fn many_workgroups(device: &Device) -> Outcome {
    let x = device.tabulate(16_776_961, |i| i % sprag::lit(7)).collect()?;
    assert_eq!((x + 1).sum()?.read().wait()?, 67_107_839);
    Ok(())
}

fn operand_order(device: &Device) -> Outcome {
    assert_array(
        &device.array(&[(2, 1), (3, 4), (5, 2)])?.scan(compose())?,
        &[(2, 1), (6, 7), (30, 37)],
    );
    let long = device.tabulate(5000, |i| (3u32, i)).scan(compose())?;
    assert_array(&long.skip(4999), &[(565_473_185, 1_215_107_620)]);
    Ok(())
}

fn identities_are_not_finite(device: &Device) -> Outcome {
    assert_eq!(device.array(&[9e6f32, 7e4, 3e5])?.reduce(Min)?.read().wait()?, 7e4);
    assert_eq!(
        device.array(&[f32::NEG_INFINITY; 3])?.reduce(Max)?.read().wait()?,
        f32::NEG_INFINITY
    );
    assert_eq!(device.array::<f32>(&[])?.reduce(Min)?.read().wait()?, f32::INFINITY);
    assert_eq!(device.array(&[-3, 2, 7])?.reduce(Product)?.read().wait()?, -42);
    assert_array(&device.array(&[-5, -7, -2])?.exclusive_scan(Max)?, &[i32::MIN, -5, -5]);
    Ok(())
}

fn nan_propagates(device: &Device) -> Outcome {
    const NAN: f32 = f32::NAN;
    let x = device.array(&[6.0, -2.0, NAN, 8.0, NAN])?;
    let totals =
        [x.reduce(Min)?, x.reduce(Max)?, x.sum()?].map(|total| total.read().wait().unwrap());
    assert_same(&totals, &[NAN; 3]);
    assert_array(&x.scan(Max)?, &[6.0, 6.0, NAN, NAN, NAN]);
    Ok(())
}

fn float_products_keep_their_order(device: &Device) -> Outcome {
    let x = device.tabulate(40_000, |i| (i % 8).lt(4).select(2.0f32, 0.5));
    assert_eq!(x.reduce(Product)?.read().wait()?, 1.0);
    assert_array(
        &sprag::Ragged::from_lengths(&x, &[4001, 35_999])?.reduce_rows(Product)?,
        &[2.0, 0.5],
    );
    Ok(())
}

fn float_sums_do_not_stall(device: &Device) -> Outcome {
    let ones = device.tabulate(20_000_000, |_| 1.0f32);
    assert_eq!(ones.sum()?.read().wait()?, 20_000_000.0);
    let tenths = device.tabulate(1 << 20, |_| 0.1f32);
    let last = tenths.scan(Sum)?.skip((1 << 20) - 1).read().wait()?[0];
    assert!(is_close(last.into(), f64::from(0.1f32) * f64::from(1 << 20), 2e-6), "{last}");
    Ok(())
}

fn float_results_repeat(device: &Device) -> Outcome {
    let x = device.array(&random(7, 100_000, |rng| (rng.f32() - 0.5) * 1e6))?;
    let first = (x.scan(Sum)?.read().wait()?, x.sum()?.read().wait()?);
    for _ in 0..3 {
        assert!(first == (x.scan(Sum)?.read().wait()?, x.sum()?.read().wait()?));
    }
    Ok(())
}

fn mixed_widths(device: &Device) -> Outcome {
    let x = random(8, 20_000, |rng| (rng.u64(..), rng.u32(..500) == 0, rng.i32(..)));
    let combine =
        sprag::operator((0u64, false, i32::MIN), |a, b| (a.0 + b.0, a.1 ^ b.1, a.2.max(b.2)));
    let scanned = device.array(&x)?.scan(combine);
    if !device.supports(Type::F64) {
        assert!(
            matches!(scanned, Err(sprag::Error::UnsupportedType { ty: Type::U64, .. })),
            "{scanned:?}"
        );
        // They can still be stored.
        assert_array(&device.array(&x)?, &x);
        return Ok(());
    }
    let expected = scan_plain(&x, (0, false, i32::MIN), |a, b| {
        (a.0.wrapping_add(b.0), a.1 ^ b.1, a.2.max(b.2))
    });
    assert_array(&scanned?, &expected);
    assert_eq!(device.array(&x)?.reduce(combine)?.read().wait()?, expected[19_999]);
    let halves = device.tabulate(20_000, |i| i.cast::<f64>() + 0.5).scan(Sum)?;
    assert_array(&halves, &(1..=20_000).map(|n| f64::from(n * n) / 2.0).collect::<Vec<_>>());
    Ok(())
}

fn views(device: &Device) -> Outcome {
    let x = random(9, 5000, |rng| rng.u32(..1000));
    let stored = device.array(&x)?;
    assert_array(&stored.skip(3).take(1000).scan(Sum)?, &scan_plain(&x[3..1003], 0, |a, b| a + b));
    // Two views of one buffer, one aligned and one not.
    assert_array(
        &(stored.skip(1) - stored.take(4999)),
        &x.windows(2).map(|w| w[1].wrapping_sub(w[0])).collect::<Vec<_>>(),
    );
    for (skip, step, take) in [
        (0, 1, 0),
        (4, 1, 9),
        (7, 3, 2000),
        (4999, 9, 5),
        (5000, 1, 5),
        (1, usize::MAX, usize::MAX),
    ] {
        let expected: Vec<u32> = x.iter().copied().skip(skip).step_by(step).take(take).collect();
        assert_array(&stored.skip(skip).step_by(step).take(take), &expected);
        assert_array(&(&stored * 1).skip(skip).step_by(step).take(take), &expected);
    }
    Ok(())
}

fn many_inputs(device: &Device) -> Outcome {
    let arrays: Vec<Array<u32>> =
        (1..=40).map(|k| device.array(&[k, 10 * k])).collect::<Result<_, _>>()?;
    assert_array(&arrays[1..].iter().fold(arrays[0].clone(), |sum, x| sum + x), &[820, 8200]);
    // In one closure, they cannot be split between kernels.
    assert_array(
        &device.tabulate(2, |i| arrays.iter().fold(sprag::lit(0), |sum, x| sum + x.at(i))),
        &[820, 8200],
    );
    Ok(())
}

fn many_outputs(device: &Device) -> Outcome {
    let x = random(10, 3001, |rng| {
        (rng.u32(..), rng.i32(..), rng.f32(), rng.bool(), rng.u32(..), rng.f32())
    });
    let stored = device.array(&x)?;
    assert_array(
        &stored.map(|v| (v, v.1, v.0)),
        &x.iter().map(|&v| (v, v.1, v.0)).collect::<Vec<_>>(),
    );
    assert_array(&stored.filter(|v| v.3)?, &x.iter().copied().filter(|v| v.3).collect::<Vec<_>>());
    Ok(())
}

fn long_lazy_chain(device: &Device) -> Outcome {
    assert_array(&(0..10_000).fold(device.array(&[0u32, 5])?, |x, _| x + 1), &[10_000, 10_005]);
    assert_array(
        &(0..64).fold(device.array(&[1.0f32, -0.5])?, |x, _| &x + &x),
        &[2f32.powi(64), -(2f32.powi(63))],
    );
    Ok(())
}

fn operators_and_scalars(device: &Device) -> Outcome {
    let (x, y) = (device.array(&[3, -1, 4])?, device.array(&[10, 20, 30])?);
    let total = x.sum()?;
    assert_array(&(100 - (&x * &y + 1) / 2 + -&x % 3 - &total), &[79, 104, 33]);
    assert_array(&y.gather(&device.array(&[2, 2, 0, 1])?), &[30, 30, 10, 20]);
    assert_array(&(&y + 1).gather(&device.array(&[1])?), &[21]);
    Ok(())
}

fn ndarray_round_trip(device: &Device) -> Outcome {
    let matrix = array![[1, 2, 3], [4, 5, 6]];
    assert_array(&Array::from_ndarray(device, &matrix.t())?, &[1, 4, 2, 5, 3, 6]);
    assert_array(&Array::from_ndarray(device, &matrix.slice(s![..;-1, 1..]))?, &[5, 6, 2, 3]);
    let doubled = (Array::from_ndarray(device, &matrix)? * 2).read_ndarray().wait()?;
    assert_eq!(doubled.into_shape_with_order((2, 3))?, matrix * 2);
    Ok(())
}
