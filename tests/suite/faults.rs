//! Mistakes are typed errors at the user's line, and harm nothing else.

use std::cell::Cell;

use sprag::{Device, Error, Ragged, Sum};

use crate::support::{Outcome, assert_array, out_of_range};

tests![
    bad_index,
    lowest_item_wins,
    only_what_is_read_can_fault,
    every_primitive_reports,
    faults_pass_on,
    nothing_runs_past_the_count,
    length_mismatch,
    escaped_expr,
    panic_in_a_closure,
    two_devices,
    limits,
];

fn bad_index(device: &Device) -> Outcome {
    let table = device.array(&[7u32, 8, 9])?;
    let (gathered, line) = (table.gather(&device.array(&[0, 5])?), line!());
    let message = gathered.read().wait().unwrap_err().to_string();
    assert!(message.starts_with(&format!("{}:{line}:", file!())), "{message}");
    assert!(message.ends_with("index 5 is out of range for length 3, at item 1"), "{message}");
    assert_array(&table.gather(&device.array(&[2, 0])?), &[9, 7]);

    assert_eq!(
        out_of_range(table.take(0).gather(&device.array(&[0])?).read().wait()),
        (0, 0, Some(0))
    );
    let kept = table.filter(|v| v.gt(7))?;
    assert_eq!(out_of_range(kept.gather(&device.array(&[1, 2])?).read().wait()), (2, 2, Some(1)));
    Ok(())
}

fn only_what_is_read_can_fault(device: &Device) -> Outcome {
    let table = device.array(&[7u32, 8, 9])?;
    let lazy = table.gather(&device.array(&[99, 0])?);
    assert_eq!(out_of_range(lazy.gather(&device.array(&[1, 7])?).read().wait()), (7, 2, Some(1)));
    let past = device.tabulate(1, |i| lazy.window(2, 2).at(i));
    assert_eq!(out_of_range(past.read().wait()), (0, 0, Some(0)));

    let long = lazy.reverse().map(|v| (0..300).fold(v, |v, _| v + 1));
    assert_array(&long.map(|v| v * 2).take(1), &[614]);
    Ok(())
}

fn lowest_item_wins(device: &Device) -> Outcome {
    let table = device.array(&[1u32; 10])?;
    for first_bad in [0, 77, 150_000] {
        let reads = device.tabulate(200_000, |i| table.at(i.lt(first_bad).select(0, u32::MAX - i)));
        assert_eq!(
            out_of_range(reads.sum()?.read().wait()),
            ((u32::MAX - first_bad) as usize, 10, Some(first_bad as usize))
        );
    }
    Ok(())
}

fn every_primitive_reports(device: &Device) -> Outcome {
    let table = device.array(&[1u32; 9000])?;
    let reads = device.tabulate(9001, |i| table.at(i));
    let expected = (9000, 9000, Some(9000));
    assert_eq!(out_of_range(reads.scan(Sum)?.read().wait()), expected);
    assert_eq!(out_of_range(reads.map(|v| v.cast::<f32>()).scan(Sum)?.read().wait()), expected);
    assert_eq!(out_of_range(reads.sort()?.read().wait()), expected);
    assert_eq!(out_of_range(reads.filter(|v| v.eq(1))?.len().wait()), expected);
    assert_eq!(
        out_of_range(table.scanner(Sum).map(|prefix| table.at(prefix.inclusive))?.read().wait()),
        (9000, 9000, Some(8999))
    );

    let indices = Ragged::from_lengths(&device.tabulate(9001, |i| i), &[5, 8996])?;
    assert_eq!(
        out_of_range(indices.map(|i| table.at(i)).reduce_rows(Sum)?.read().wait()),
        expected
    );
    assert_eq!(
        out_of_range(
            indices.zip_rows(&table.take(2)).map(|(i, one)| table.at(i * one)).read().wait()
        ),
        expected
    );
    let in_operator = device
        .array(&[0, 9500])?
        .reduce(sprag::operator(0u32, |a, b| a.max(b) * table.at(a.max(b))))?;
    assert_eq!(out_of_range(in_operator.read().wait()), (9500, 9000, None));
    Ok(())
}

fn faults_pass_on(device: &Device) -> Outcome {
    let table = device.array(&[2u32, 1, 0])?;
    let bad = table.gather(&device.array(&[0, 1, 3])?).collect()?;
    let good = table.gather(&table).collect()?;
    let expected = (3, 3, Some(2));
    assert_eq!(out_of_range((&good + &bad).sort()?.scan(Sum)?.read().wait()), expected);
    assert_eq!(out_of_range(table.gather(&bad).read().wait()), expected);
    assert_eq!(
        out_of_range((&good * &bad.sum()?).filter(|v| v.gt(1000))?.sum()?.read().wait()),
        expected
    );
    assert_eq!(
        out_of_range(Ragged::from_lengths(&bad, &[1, 2])?.reduce_rows(Sum)?.read().wait()),
        expected
    );
    assert_eq!(out_of_range(bad.take(0).read().wait()), expected);
    assert_array(&good, &[0, 1, 2]);
    // The records of dropped results are used again, and must come back clean.
    drop(bad);
    (0..5).for_each(|_| assert_array(&table.gather(&table), &[0, 1, 2]));
    Ok(())
}

fn nothing_runs_past_the_count(device: &Device) -> Outcome {
    let table = device.array(&[5u32, 6])?;
    let (x, y, z) =
        (device.array(&[1u32, 5, 9])?, device.array(&[1u32; 3])?, device.array(&[0u32; 3])?);
    assert_array(&device.tabulate(3, |i| x.at(i + 1) - y.at(i)).zip(&z).take(2), &[(4, 0), (8, 0)]);
    let indices = device.array(&[1, 0, 1, 0, 1, 99, 99, 99])?.take(5);
    assert_eq!(table.gather(&indices).sum()?.read().wait()?, 28);
    assert_array(&table.gather(&indices).scan(Sum)?, &[6, 11, 17, 22, 28]);
    assert_array(
        &Ragged::from_lengths(&indices, &[2, 3])?.map(|i| table.at(i)).reduce_rows(Sum)?,
        &[11, 17],
    );
    Ok(())
}

fn length_mismatch(device: &Device) -> Outcome {
    let (three, two) = (device.array(&[1u32, 2, 3])?, device.array(&[1, 2])?);
    let (sum, line) = (&three + &two, line!());
    let error = sum.map(|v| v * 2).sum().unwrap_err();
    assert!(
        matches!(error, Error::LengthMismatch { expected: 3, found: 2, at } if at.line() == line),
        "{error}"
    );

    let (pairs, line) = (three.filter(|v| v.gt(9))?.zip(&two), line!());
    let error = pairs.read().wait().unwrap_err();
    assert!(
        matches!(error, Error::LengthMismatch { expected: 0, found: 2, at } if at.line() == line),
        "{error}"
    );
    Ok(())
}

fn escaped_expr(device: &Device) -> Outcome {
    let (x, kept) = (device.array(&[1u32])?, Cell::new(None));
    assert_array(&x.map(|v| kept.replace(Some(v)).unwrap_or(v)), &[1]);
    let stale = kept.get().unwrap();
    let from_branch = x.map(|v| {
        v.gt(0).if_else(|| kept.replace(Some(v + 1)).map_or(v, |_| v), || v) + kept.get().unwrap()
    });
    let outside = stale + 1;
    let from_outer = x.map(|v| x.map(|w| w + v).at(0));
    for escaped in [x.map(|v| v + stale), x.map(|_| outside), from_branch, from_outer] {
        assert!(matches!(escaped.collect(), Err(Error::EscapedExpr { .. })), "{escaped:?}");
    }
    // A closure may run other work, as long as it keeps to its own values.
    assert_array(&x.map(|v| v + x.map(|w| w * 5).sum().unwrap().get()), &[6]);
    Ok(())
}

fn panic_in_a_closure(device: &Device) -> Outcome {
    let x = device.array(&[1u32])?;
    let unwinding = || x.map(|_| -> sprag::Expr<u32> { std::panic::resume_unwind(Box::new(())) });
    let after = x.map(|v| {
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(unwinding)).is_err());
        v + 1
    });
    assert_array(&after, &[2]);
    Ok(())
}

fn two_devices(device: &Device) -> Outcome {
    let (own, other) = (device.array(&[0u32])?, Device::cpu().array(&[0u32])?);
    let total = other.sum()?;
    for mixed in
        [&own + &other, &other + &own, own.gather(&other), other.gather(&own), &own + &total]
    {
        assert!(matches!(mixed.collect(), Err(Error::WrongDevice { .. })), "{mixed:?}");
    }
    Ok(())
}

fn limits(device: &Device) -> Outcome {
    assert!(matches!(
        device.tabulate(1 << 31, |i| i).sum(),
        Err(Error::Limit { allowed: 0x7fff_ffff, .. })
    ));
    assert!(matches!(device.array(&[1])?.step_by(0).collect(), Err(Error::InvalidArgument { .. })));
    Ok(())
}
