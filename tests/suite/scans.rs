//! Scans in every direction and form.

use sprag::{Device, Max, Sum};

use crate::support::{Outcome, assert_array, compose, compose_plain, counted, random, random_maps};

tests![
    every_form,
    in_place,
    float_ends_agree,
    unique_in_one_scan,
    pays_for_what_it_uses,
    input_runs_once
];

type Map = (u32, u32);

fn is_head(map: Map) -> bool {
    map.1.is_multiple_of(101)
}

/// The exclusive and the inclusive result of each item.
fn plain(maps: &[Map], is_reverse: bool, is_segmented: bool) -> Vec<(Map, Map)> {
    let mut results = Vec::new();
    for segment in maps.chunk_by(|_, &next| !(is_segmented && is_head(next))) {
        let (mut total, start) = ((1, 0), results.len());
        let mut step = |&map: &Map| {
            let before = total;
            total = if is_reverse { compose_plain(map, total) } else { compose_plain(total, map) };
            results.push((before, total));
        };
        if is_reverse {
            segment.iter().rev().for_each(&mut step);
            results[start..].reverse();
        } else {
            segment.iter().for_each(step);
        }
    }
    results
}

fn configure(
    mut scanner: sprag::Scanner<Map>,
    is_reverse: bool,
    is_segmented: bool,
) -> sprag::Scanner<Map> {
    if is_segmented {
        scanner = scanner.segmented(|map, _| (map.1 % 101).eq(0));
    }
    if is_reverse { scanner.reverse() } else { scanner }
}

fn every_form(device: &Device) -> Outcome {
    for (is_reverse, is_segmented) in [(false, false), (true, false), (false, true), (true, true)] {
        for len in [0, 1, 130, 40_001] {
            let maps = random_maps(len as u64, len);
            let results = plain(&maps, is_reverse, is_segmented);
            let last = if is_reverse { results.first() } else { results.last() }.map(|end| end.1);
            let expected: Vec<_> = (0..len)
                .map(|i| (i as u32, len as u32, maps[i], results[i].0, results[i].1, last.unwrap()))
                .collect();
            let scanner =
                configure(counted(device, &maps)?.scanner(compose()), is_reverse, is_segmented);
            let found =
                scanner.map(|p| (p.index, p.len, p.item, p.exclusive, p.inclusive, p.last))?;
            assert_array(&found, &expected);
        }
    }
    Ok(())
}

fn in_place(device: &Device) -> Outcome {
    let maps = random_maps(1, 70_001);
    for (is_reverse, is_segmented) in [(false, false), (true, true)] {
        let (exclusive, inclusive): (Vec<_>, Vec<_>) =
            plain(&maps, is_reverse, is_segmented).into_iter().unzip();
        let x = device.array(&maps)?;
        let shared =
            configure(x.clone().into_scanner(compose()), is_reverse, is_segmented).exclusive()?;
        let before = device.memory().total();
        let own = configure(x.into_scanner(compose()), is_reverse, is_segmented).inclusive()?;
        assert!(device.validation().is_some() || device.memory().total() - before < 4 * 70_001);
        assert_array(&own, &inclusive);
        assert_array(&shared, &exclusive);
    }
    let bytes = device.fill(70_001, 1u8).collect()?.into_scanner(Sum).reverse().exclusive()?;
    assert_array(&bytes, &(0..70_001).rev().map(|i| i as u8).collect::<Vec<_>>());
    Ok(())
}

fn float_ends_agree(device: &Device) -> Outcome {
    let x = device.array(&random(2, 100_003, |rng| rng.f32()))?;
    let ends = x.scanner(Sum).map(|sums| (sums.inclusive, sums.last))?.read().wait()?;
    assert_eq!(ends[100_002].0, ends[0].1);
    assert!((ends[0].1 - 50_000.0).abs() < 500.0);

    let (nan, x) = (f32::NAN, device.array(&[1.0, f32::INFINITY, 2.0, 4.0, f32::NAN, 5.0, 6.0])?);
    let starts = device.array(&[false, false, true, false, false, true, false])?;
    let sums = x.scanner(Sum).segmented(|_, at| starts.at(at.index)).inclusive()?;
    assert_array(&sums, &[1.0, f32::INFINITY, 2.0, 6.0, nan, 5.0, 11.0]);
    Ok(())
}

fn unique_in_one_scan(device: &Device) -> Outcome {
    for len in [0, 1, 50_001] {
        let mut values = random(3, len, |rng| rng.i32(-9999..9999));
        values.sort_unstable();
        let (x, mut distinct) = (device.array(&values)?, device.zeros::<i32>(len));
        let is_new =
            x.map_indexed(|v, at| (at.index.eq(0) | v.ne(x.at(at.index.max(1) - 1))).cast::<u32>());
        let (out, before) = (distinct.writer()?, device.counters());
        let count = is_new.scanner(Sum).for_each(|new| {
            new.item.eq(1).when(|| out.set(new.exclusive, x.at(new.index)));
        })?;
        assert_eq!((device.counters() - before).dispatches, 1);
        distinct.truncate_to(&count)?;
        values.dedup();
        assert_array(&distinct, &values);
    }
    Ok(())
}

fn pays_for_what_it_uses(device: &Device) -> Outcome {
    let x = device.array(&[3u32, 9, 4])?;
    let dispatches = |uses_last: bool| {
        let before = device.counters();
        let found =
            x.scanner(Max).map(|peaks| if uses_last { peaks.last } else { peaks.exclusive })?;
        assert_array(&found, if uses_last { &[9, 9, 9] } else { &[0, 3, 9] });
        Ok::<_, sprag::Error>((device.counters() - before).dispatches)
    };
    assert_eq!((dispatches(false)?, dispatches(true)?), (1, 2));
    Ok(())
}

/// A twin counts its calls on the CPU. On a GPU, only one kernel may have the function in it.
fn input_runs_once(device: &Device) -> Outcome {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    let calls = std::sync::Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let costly =
        sprag::WgslFunction::new("fn f(i: u32) -> f32 { return f32(i % 3u); }", move |i: u32| {
            counter.fetch_add(1, Relaxed);
            (i % 3) as f32
        })?;
    let x = device.tabulate(90_000, |i| costly.call(i));
    let left = x
        .scanner(Sum)
        .segmented(|v, _| v.gt(5.0))
        .once()
        .map(|sums| sums.last - sums.inclusive + sums.item)?;
    assert_array(&left.step_by(45_000), &[90_000.0, 45_000.0]);
    assert_eq!(device.kernels().iter().filter(|kernel| kernel.ir.contains("foreign")).count(), 1);
    assert!([0, 90_000].contains(&calls.load(Relaxed)));
    Ok(())
}
