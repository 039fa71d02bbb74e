//! Kernels that write arrays, atomically or not, and arrays that grow.

use sprag::{Device, Error, Type, for_range};

use crate::support::{Outcome, assert_array, assert_error_here, counted, out_of_range, random};

tests![
    many_arrays,
    an_item_sees_its_writes,
    clones_never_change,
    integer_atomics,
    float_atomics,
    tickets_are_distinct,
    bad_writes,
    any_witness_will_do,
    growth,
    growth_is_amortised,
];

fn many_arrays(device: &Device) -> Outcome {
    let mut arrays = vec![device.fill(1001, 7u32); 12];
    let (mut bytes, mut seen) = (device.fill(1001, (9u8, -1i16)), device.zeros::<bool>(6));
    let writers = arrays.iter_mut().map(|array| array.writer()).collect::<Result<Vec<_>, _>>()?;
    let (byte, see) = (bytes.writer()?, seen.writer()?);
    device.for_each(2..999, |i| {
        writers.iter().zip(0u32..).for_each(|(out, k)| out.set(i, i * k));
        (i % 3).eq(0).when(|| byte.set(1000 - i, (i.cast::<u8>(), i.cast::<i16>())));
        see.set(i % 3 * 2, true);
    })?;
    for (array, k) in arrays.iter().zip(0u32..) {
        let item = |i: u32| if (2..999).contains(&i) { i * k } else { 7 };
        assert_array(array, &(0..1001).map(item).collect::<Vec<_>>());
    }
    let pair = |i: u32| {
        if (2..999).contains(&i) && i.is_multiple_of(3) { (i as u8, i as i16) } else { (9, -1) }
    };
    assert_array(&bytes, &(0..1001).rev().map(pair).collect::<Vec<_>>());
    assert_array(&seen, &[true, false, true, false, true, false]);
    Ok(())
}

fn an_item_sees_its_writes(device: &Device) -> Outcome {
    let (mut x, mut y) = (device.arange(0u32, 5003, 1), device.arange(0u16, 5003, 1));
    let (a, b) = (x.writer()?, y.writer()?);
    device.for_each(0..5001, |i| {
        let (old, doubled) = (b.at(i), a.at(i) * 2);
        b.set(i, old + a.at(i).cast::<u16>());
        a.set(i, doubled);
    })?;
    device.for_each(0..5001, |i| {
        a.set(i, a.at(i) + 1);
        let before = a.at(i);
        for_range(0, 3, |_| a.set(i, a.at(i) + before));
    })?;
    let item = |i: u32, new: u32| if i < 5001 { new } else { i };
    assert_array(&x, &(0..5003).map(|i| item(i, 8 * i + 4)).collect::<Vec<_>>());
    assert_array(&y, &(0..5003).map(|i| item(i, 2 * i) as u16).collect::<Vec<_>>());
    Ok(())
}

fn clones_never_change(device: &Device) -> Outcome {
    let mut x = device.array(&[1u32, 2, 3, 4, 5])?;
    let (clone, view, reversed) = (x.clone(), x.skip(3), x.reverse());
    let out = x.writer()?;
    reversed.enumerate().for_each(|(i, v)| out.set(i, v))?;
    assert_array(&x, &[5, 4, 3, 2, 1]);
    assert_array(&clone, &[1, 2, 3, 4, 5]);
    assert_array(&view, &[4, 5]);

    let mut twins = x.zip(&x);
    drop(x);
    let out = twins.writer()?;
    device.for_each(0..1, |i| out.set(i, (8, 9)))?;
    assert_array(&twins.take(2), &[(8, 9), (4, 4)]);
    Ok(())
}

fn integer_atomics(device: &Device) -> Outcome {
    macro_rules! check {
        ($($t:ty),*) => {$({
            let values = random(1, 9001, |rng| rng.u32(..) as $t);
            let mut arrays = [0, 0, 0, 0, 5, 5, !0, 0, 0].map(|start: $t| device.fill(1000, start));
            let [add, sub, up, down, min, max, and, or, xor] = arrays.each_mut().map(|a| a.writer().unwrap());
            device.array(&values)?.enumerate().for_each(|(i, v)| {
                let k = i / 7 % 1000;
                _ = (add.fetch_add(k, v), sub.fetch_sub(k, v), up.increment(k), down.decrement(k));
                _ = (min.fetch_min(k, v), max.fetch_max(k, v));
                _ = (and.fetch_and(k, v | 0xfff), or.fetch_or(k, v & v >> 3), xor.fetch_xor(k, v));
            })?;
            let plain: [($t, fn($t, $t) -> $t); 9] = [
                (0, <$t>::wrapping_add), (0, <$t>::wrapping_sub), (0, |a, _| a + 1), (0, |a, _| a.wrapping_sub(1)),
                (5, <$t>::min), (5, <$t>::max),
                (!0, |a, v| a & (v | 0xfff)), (0, |a, v| a | (v & v >> 3)), (0, |a, v| a ^ v),
            ];
            for (array, (start, update)) in arrays.iter().zip(plain) {
                let mut expected = vec![start; 1000];
                values.iter().enumerate().for_each(|(i, &v)| expected[i / 7 % 1000] = update(expected[i / 7 % 1000], v));
                assert_array(array, &expected);
            }
        })*};
    }
    check!(u32, i32);
    Ok(())
}

fn float_atomics(device: &Device) -> Outcome {
    let values = random(2, 20_001, |rng| rng.f32() - 0.25);
    let (mut sums, mut extremes) = (device.zeros::<f32>(3), device.zeros::<f32>(3));
    let (sum, extreme) = (sums.writer()?, extremes.writer()?);
    let x = device.array(&values)?;
    x.for_each(|v| _ = (sum.fetch_add(0, v), sum.fetch_sub(1, v), sum.increment(2)))?;
    x.for_each(|v| {
        _ = (extreme.fetch_min(0, v), extreme.fetch_max(1, v), extreme.fetch_add(2, 0.5))
    })?;
    let (sums, total) =
        (sums.read().wait()?, values.iter().map(|&v| f64::from(v)).sum::<f64>() as f32);
    assert!(
        (sums[0] - total).abs() < 0.5 && (sums[1] + total).abs() < 0.5,
        "{sums:?}, not {total}"
    );
    assert_eq!(sums[2], 20_001.0);
    let [least, greatest] = [f32::min, f32::max].map(|pick| values.iter().copied().fold(0.0, pick));
    assert_array(&extremes, &[least, greatest, 10_000.5]);
    Ok(())
}

/// Each operation returns what was there, so each value is seen exactly once.
fn tickets_are_distinct(device: &Device) -> Outcome {
    const LEN: u32 = 5001;
    let (mut cells, mut seen) =
        (device.zeros::<u32>(3), device.zeros::<(u32, u32, bool)>(LEN as usize));
    let (cell, see) = (cells.writer()?, seen.writer()?);
    device.for_each(0..LEN as usize, |i| {
        let won = cell.compare_exchange(2, 0, i + 1).eq(0);
        see.set(i, (cell.increment(0), cell.exchange(1, i + 1), won));
    })?;
    let (cells, seen) = (cells.read().wait()?, seen.read().wait()?);
    let (mut tickets, mut swapped): (Vec<u32>, Vec<u32>) = seen.iter().map(|s| (s.0, s.1)).unzip();
    tickets.push(cells[0]);
    swapped.push(cells[1]);
    for mut values in [tickets, swapped] {
        values.sort_unstable();
        assert!(values.into_iter().eq(0..=LEN));
    }
    let winners: Vec<u32> = (1..).zip(&seen).filter(|(_, seen)| seen.2).map(|(i, _)| i).collect();
    assert_eq!(winners, [cells[2]]);
    Ok(())
}

fn any_witness_will_do(device: &Device) -> Outcome {
    let mut witness = device.zeros::<u32>(1);
    let out = witness.writer()?;
    device.for_each(0..100_000, |i| (i % 7).eq(3).when(|| out.set(0, i)).otherwise(|| {}))?;
    assert_eq!(witness.read().wait()?[0] % 7, 3);
    Ok(())
}

fn bad_writes(device: &Device) -> Outcome {
    let (mut x, mut y) = (device.zeros::<u32>(3), device.zeros::<u32>(9));
    let (short, long) = (x.writer()?, y.writer()?);
    device.for_each(0..9, |i| long.set(i, short.increment(i)))?;
    assert_eq!(out_of_range(x.read().wait()), (3, 3, Some(3)));
    assert_eq!(out_of_range(y.read().wait()), (3, 3, Some(3)));

    for mut faulted in [x, y.clone()] {
        faulted.clear();
        faulted.push(1)?;
        assert_array(&faulted, &[1]);
    }

    let mut kept = counted(device, &[1u32, 2])?;
    let out = kept.writer()?;
    device.for_each(0..3, |i| out.set(i, 0))?;
    assert_eq!(out_of_range(kept.read().wait()), (2, 2, Some(2)));

    let mut z = device.zeros::<u32>(3);
    let out = z.writer()?;
    let (reads, writes) =
        (device.tabulate(3, |i| out.at(i)), device.tabulate(3, |i| out.increment(i)));
    assert_error_here(reads.read().wait(), "only in the closure of a `for_each`");
    assert_error_here(writes.read().wait(), "only in the closure of a `for_each`");
    out.set(0, 1);
    assert_error_here(z.read().wait(), "only in the closure of a `for_each`");
    assert!(matches!(device.for_each(0..usize::MAX, |_| ()), Err(Error::Limit { .. })));
    Ok(())
}

fn growth(device: &Device) -> Outcome {
    let mut rng = fastrand::Rng::with_seed(3);
    let (mut array, mut plain) = (device.array::<(u8, f32)>(&[])?, Vec::new());
    let mut clones = Vec::new();
    for _ in 0..60 {
        let more = random(rng.u64(..), rng.usize(..40), |rng| (rng.u8(..), rng.f32()));
        let len = rng.usize(..=plain.len() + 5);
        match rng.u32(..8) {
            0 => _ = (array.extend(&counted(device, &more)?)?, plain.extend(more)),
            1 | 2 => _ = (array.extend_from_slice(&more)?, plain.extend(more)),
            3 => _ = (array.push((1, 2.0))?, plain.push((1, 2.0))),
            4 => _ = (array.truncate(len)?, plain.truncate(len)),
            5 => _ = (array.truncate_to(&device.fill(len, 1u32).sum()?)?, plain.truncate(len)),
            6 => {
                _ = (array.extend(&array.take(9))?, plain.extend_from_within(..plain.len().min(9)))
            }
            _ => clones.push((array.clone(), plain.clone())),
        }
        assert_array(&array, &plain);
    }
    clones.iter().for_each(|(array, plain)| assert_array(array, plain));

    array.clear();
    assert_eq!(array.len().wait()?, 0);
    assert!(matches!(array.reserve(usize::MAX), Err(Error::Limit { .. })));
    array.push((3, 4.0))?;
    assert_array(&array, &[(3, 4.0)]);
    if !device.supports(Type::U64) {
        assert!(matches!(device.array(&[1u64])?.push(2), Err(Error::UnsupportedType { .. })));
    }
    Ok(())
}

fn growth_is_amortised(device: &Device) -> Outcome {
    let (mut array, more) = (device.zeros::<u32>(0), device.arange(0u32, 100, 1));
    let profiler = device.profiler()?;
    (0..100).try_for_each(|_| array.extend(&more))?;
    let moved: u64 = profiler.finish().wait()?.kernels.iter().map(|kernel| kernel.bytes).sum();
    assert!(moved < 5 * 40_000, "{moved} bytes");
    assert_array(&array, &(0..10_000).map(|i| i % 100).collect::<Vec<_>>());

    array.reserve(50_000)?;
    let capacity = array.capacity();
    array.truncate(3)?;
    array.extend(&device.fill(59_997, 1))?;
    assert!(capacity >= 60_000 && array.capacity() == capacity);
    Ok(())
}
