//! The profiler, the counters, and warming up.

use sprag::{Array, Device, Error, Ragged, Sum};

use crate::support::{Outcome, assert_array, assert_error_here};

tests![profiles, long_profiles, counters, warming_up];

fn profiles(device: &Device) -> Outcome {
    let mut x = device.arange(0u32, 500_000, 1).collect()?;
    drop(device.profiler()?);
    let profiler = device.profiler()?;
    assert_error_here(device.profiler(), "already has a profiler");
    let line = line!() + 2;
    for _ in 0..3 {
        _ = x.map(|v| (v * v).cast::<u8>()).collect()?;
    }
    let out = x.writer()?;
    device.for_each(0..10, |i| out.set(i, out.at(i) + 1))?;
    let profile = profiler.finish().wait()?;

    let row = |line| profile.kernels.iter().find(|kernel| kernel.at.line() == line).unwrap();
    let (large, small) = (row(line), row(line + 3));
    assert_eq!((large.name, large.calls, large.bytes), ("for_each", 3, 3 * 5 * 500_000));
    assert_eq!((profile.kernels.len(), small.calls, small.bytes), (2, 1, 80));
    // The devices without 64-bit numbers are those with no optional features at all.
    assert_eq!(large.time.is_some_and(|time| !time.is_zero()), device.supports(sprag::Type::U64));
    let table = profile.to_string();
    let is_row =
        |text: &str| text.contains(" 7.500 ") && text.contains(&format!("{}:{line}:", file!()));
    assert!(table.starts_with("kernel") && table.lines().any(is_row), "{table}");
    assert!(device.profiler()?.finish().wait()?.kernels.is_empty());
    Ok(())
}

/// More dispatches than one set of timestamps holds.
fn long_profiles(device: &Device) -> Outcome {
    let (x, profiler) = (device.fill(1, 1u32), device.profiler()?);
    (0..2100).try_for_each(|_| x.collect().map(drop))?;
    assert_eq!(profiler.finish().wait()?.kernels[0].calls, 2100);
    Ok(())
}

fn counters(device: &Device) -> Outcome {
    let x = device.array(&[1u32, 2, 3])?;
    let round = || {
        let before = device.counters();
        assert_array(&(&x + 1), &[2, 3, 4]);
        device.counters() - before
    };
    let (first, second) = (round(), round());
    assert!(first.compiles == 1 && first.allocations > 0, "{first:?}");
    assert_eq!((second.compiles, second.dispatches, second.allocations), (0, 1, 0));
    if device.validation().is_none() {
        let expected = u64::from(!device.name().starts_with("CPU"));
        assert_eq!((second.submits, second.waits), (expected, expected));
    }
    Ok(())
}

fn warming_up(device: &Device) -> Outcome {
    let work = |x: &Array<u32>| {
        let rows = Ragged::from_lengths(&x.gather(x).sort()?, &[99_999, 1])?.reduce_rows(Sum)?;
        rows.filter(|v| v.gt(0))?.sum()
    };
    device.warm_up(|device| {
        let total = work(&device.zeros(100_000).collect()?)?;
        assert_eq!(total.read().wait(), Err(Error::NotRun));
        Ok(())
    })?;
    let warm = device.counters();
    assert!(warm.compiles > 0 && warm.dispatches == 0 && device.memory().total() == 0, "{warm:?}");
    assert_eq!(work(&device.array(&vec![2; 100_000])?)?.read().wait()?, 200_000);
    assert_eq!(device.counters().compiles, warm.compiles);

    let x = device.array(&[1u32])?;
    assert!(matches!(device.warm_up(|other| other.concat([&x])), Err(Error::WrongDevice { .. })));
    Ok(())
}
