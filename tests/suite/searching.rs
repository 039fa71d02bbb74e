//! Sorting by keys, and what stands on order: the greatest few, searches and runs.

use std::cmp::Reverse;

use sprag::{Device, Side, descending};

use crate::support::{Outcome, assert_array, compose, compose_plain, counted, random, random_maps};

tests![by_several_keys, by_computed_keys, descending_floats, top_k, searchsorted, runs];

fn by_several_keys(device: &Device) -> Outcome {
    let mut rows = random(1, 20_001, |rng| (rng.bool(), rng.i8(-3..3), rng.u32(..50), rng.u16(..)));
    let sorted = counted(device, &rows)?.sort_by_key(|(a, b, c, _)| (descending((a, b)), c))?;
    rows.sort_by_key(|&(a, b, c, _)| (Reverse((a, b)), c));
    assert_array(&sorted, &rows);
    Ok(())
}

fn by_computed_keys(device: &Device) -> Outcome {
    let mut wide = random(2, 5001, |rng| [(); 9].map(|()| rng.u32(..100)));
    let weights = random(3, 100, |rng| rng.u32(..9) as f32);
    let table = device.array(&weights)?;
    let sorted =
        device.array(&wide)?.sort_by_key(|row| table.at(row[0]) * 0.5 - table.at(row[1]))?;
    let key = |row: &[u32; 9]| weights[row[0] as usize] * 0.5 - weights[row[1] as usize];
    wide.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap());
    assert_array(&sorted, &wide);
    Ok(())
}

fn descending_floats(device: &Device) -> Outcome {
    let (nan, high) = (f32::NAN, f32::INFINITY);
    let x = device.array(&[0.0, nan, 3.0, -0.0, -high, high, 0.0])?;
    assert_array(&x.sort_descending()?, &[high, 3.0, 0.0, -0.0, 0.0, -high, nan]);
    assert_array(&x.top_k(99)?.1, &[5, 2, 0, 3, 6, 4, 1]);
    assert_array(&x.unique()?, &[-high, 0.0, 3.0, high, nan]);
    assert_array(&device.array(&[nan, -nan, -0.0, 0.0])?.dedup()?, &[nan, -0.0]);
    let places = x.sort()?.searchsorted(&device.array(&[-0.0, nan])?, Side::Right);
    assert_array(&places, &[4, 7]);
    Ok(())
}

fn top_k(device: &Device) -> Outcome {
    for (len, spread) in [(0, 1), (40, 9), (30_001, 2), (30_001, 1 << 30)] {
        let values = random(4, len, |rng| rng.i32(-spread..spread));
        let mut ranked: Vec<(i32, u32)> = values.iter().copied().zip(0..).collect();
        ranked.sort_by_key(|&(value, _)| Reverse(value));
        for k in [0, 1, 50] {
            let (top, indices) = device.array(&values)?.top_k(k)?;
            assert_array(&top.zip(&indices), &ranked[..k.min(len)]);
        }
    }
    // The sample of so few is shorter than `k`.
    let few = device.arange(0u32, 30_000, 1).filter(|v| v.lt(70))?;
    assert_array(&few.top_k(3)?.0, &[69, 68, 67]);
    Ok(())
}

fn searchsorted(device: &Device) -> Outcome {
    let needles = random(5, 3001, |rng| (rng.i32(-55..55), rng.bool()));
    for len in [0, 1, 2, 7, 1000] {
        let mut sorted = random(6, len, |rng| (rng.i32(-50..50), rng.bool()));
        sorted.sort_unstable();
        let (x, values) = (counted(device, &sorted)?, device.array(&needles)?);
        let found = x.searchsorted(&values, Side::Left).zip(&x.searchsorted(&values, Side::Right));
        let places = |v| {
            (sorted.partition_point(|s| s < v) as u32, sorted.partition_point(|s| s <= v) as u32)
        };
        assert_array(&found, &needles.iter().map(places).collect::<Vec<_>>());
    }
    Ok(())
}

fn runs(device: &Device) -> Outcome {
    for (len, rarity) in [(0, 1), (1, 1), (40_001, 3), (40_001, 9000)] {
        let mut key = (0u8, 0i32);
        let keys = random(7, len, |rng| {
            key = if rng.u32(..rarity) == 0 { (rng.u8(..2), rng.i32(-1..1)) } else { key };
            key
        });
        let (maps, x) = (random_maps(8, len), counted(device, &keys)?);
        let pairs: Vec<_> = keys.iter().copied().zip(maps.iter().copied()).collect();
        let runs = || pairs.chunk_by(|a, b| a.0 == b.0);

        assert_array(&x.dedup()?, &runs().map(|run| run[0].0).collect::<Vec<_>>());
        let (firsts, lengths) = x.run_length_encode()?;
        assert_array(
            &firsts.zip(&lengths),
            &runs().map(|run| (run[0].0, run.len() as u32)).collect::<Vec<_>>(),
        );
        let (firsts, totals) = x.reduce_by_key(&device.array(&maps)?, compose())?;
        let total =
            |run: &[(_, _)]| (run[0].0, run.iter().map(|pair| pair.1).fold((1, 0), compose_plain));
        assert_array(&firsts.zip(&totals), &runs().map(total).collect::<Vec<_>>());
        let distinct: std::collections::BTreeSet<_> = keys.into_iter().collect();
        assert_array(&x.unique()?, &Vec::from_iter(distinct));
    }
    Ok(())
}
