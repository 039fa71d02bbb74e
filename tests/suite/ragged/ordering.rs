//! Sorting within rows, and what stands on it.

use std::cmp::Reverse;

use sprag::{Device, Ragged, descending};

use super::model::{assert_rows, for_cases, map_rows};
use crate::support::{Outcome, assert_array, assert_same, random};

tests![
    sorts,
    sorts_by_keys,
    top_k,
    distinct_items,
    floats,
    wide_keys,
    short_rows_take_no_radix_sort
];

/// The places of `series` in a stable order by `key`.
fn order<K: Ord>(series: &[i32], key: impl Fn(i32) -> K) -> Vec<u32> {
    let mut places: Vec<u32> = (0..series.len() as u32).collect();
    places.sort_by_key(|&place| key(series[place as usize]));
    places
}

fn sorted<K: Ord>(series: &[i32], key: impl Fn(i32) -> K) -> Vec<i32> {
    order(series, key).into_iter().map(|place| series[place as usize]).collect()
}

fn sorts(device: &Device) -> Outcome {
    for_cases(device, |case| {
        assert_rows(
            &case.ragged.sort_rows()?,
            &case.map_series(usize::MAX, |series| sorted(series, |v| v)),
        );
        assert_rows(
            &case.ragged.argsort_rows()?,
            &case.map_series(usize::MAX, |series| order(series, |v| v)),
        );
        Ok(())
    })
}

fn sorts_by_keys(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let (keys, ragged) = case.another(device, &case.lengths(), 1)?;
        let ordered = |(row, keys): (&Vec<Vec<i32>>, &Vec<Vec<i32>>)| {
            order(&keys.concat(), |v| v).into_iter().map(|k| row[k as usize].clone()).collect()
        };
        assert_rows(
            &case.ragged.sort_rows_by(&ragged)?,
            &case.rows.iter().zip(&keys).map(ordered).collect(),
        );
        Ok(())
    })
}

fn top_k(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let (values, places) = case.ragged.top_k_rows(3)?;
        assert_rows(&values, &case.map_series(3, |series| sorted(series, Reverse)));
        assert_rows(&places, &case.map_series(3, |series| order(series, Reverse)));
        let all = case.map_series(usize::MAX, |series| order(series, Reverse));
        assert_rows(&case.ragged.argsort_rows_descending()?, &all);
        Ok(())
    })
}

fn distinct_items(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let signs = case.ragged.map(|v| v.signum());
        let mut rows = map_rows(&case.rows, |row| {
            row.iter().map(|item| item.iter().map(|v| v.signum()).collect()).collect()
        });
        rows.iter_mut().for_each(Vec::dedup);
        assert_rows(&signs.dedup_rows()?, &rows);
        rows.iter_mut().for_each(|row| row.sort());
        rows.iter_mut().for_each(Vec::dedup);
        assert_rows(&signs.unique_rows()?, &rows);
        Ok(())
    })
}

fn floats(device: &Device) -> Outcome {
    let items = device.array(&[90, 80, 6, 1, 4, 9, 3, 70])?;
    assert_eq!(
        Ragged::from_offsets(&items, &[2, 5, 5, 7])?.sort_rows()?.read().wait()?,
        [vec![1, 4, 6], vec![], vec![3, 9]]
    );

    // Once in a short row, and many times in a long one.
    let row = [0.0, f32::NAN, 3.0, -0.0, -1.0, f32::INFINITY];
    let rows = Ragged::from_rows(device, &[row.to_vec(), row.repeat(40)])?;
    let spread = |runs: &[&[f32]]| {
        [1, 40].map(|times| {
            runs.iter().flat_map(|run| run.repeat(times)).map(f32::to_bits).collect::<Vec<_>>()
        })
    };
    let bits = |rows: Ragged<f32>| rows.map(|v| v.to_bits()).read().wait();
    assert_same(
        &bits(rows.sort_rows()?)?,
        &spread(&[&[-1.0], &[0.0, -0.0], &[3.0], &[f32::INFINITY], &[f32::NAN]]),
    );
    assert_same(
        &bits(rows.sort_rows_descending()?)?,
        &spread(&[&[f32::INFINITY], &[3.0], &[0.0, -0.0], &[-1.0], &[f32::NAN]]),
    );
    Ok(())
}

/// A key of two words, whose lower one reaches both ends of its range.
fn wide_keys(device: &Device) -> Outcome {
    let item = |rng: &mut fastrand::Rng| {
        (rng.u8(..4), [0, 1, u32::MAX - 1, u32::MAX][rng.usize(..4)], rng.u16(..))
    };
    let mut rows = [0, 1, 31, 300, 128, 2, 129].map(|len| random(len as u64, len, item));
    let sorted =
        Ragged::from_rows(device, &rows)?.sort_rows_by_key(|(a, b, _)| (descending(a), b))?;
    rows.iter_mut().for_each(|row| row.sort_by_key(|&(a, b, _)| (Reverse(a), b)));
    assert_same(&sorted.read().wait()?, &rows);
    Ok(())
}

fn short_rows_take_no_radix_sort(device: &Device) -> Outcome {
    let rows = Ragged::from_lengths(&device.tabulate(30_000, |i| 2 - i % 3), &[3; 10_000])?;
    let profiler = device.profiler()?;
    let sorted = rows.sort_rows()?;
    let profile = profiler.finish().wait()?.to_string();
    assert!(profile.contains("for_each") && !profile.contains("sort"), "{profile}");
    assert_array(&sorted.flatten(), &[0, 1, 2].repeat(10_000));
    Ok(())
}
