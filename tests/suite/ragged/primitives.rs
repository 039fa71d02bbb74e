//! The segmented primitives, through ragged arrays, against nested `Vec`s.

use fastrand::Rng;
use sprag::{Device, Error, Max, Min, Product, Ragged, Sum};

use crate::support::{
    Outcome, assert_array, assert_same, compose, compose_plain, is_close, random, random_maps,
    tile_edges,
};

tests![
    any_mix_of_lengths,
    rows_at_tile_edges,
    long_rows,
    empty_rows,
    first_offset_is_not_zero,
    rows_do_not_leak,
    same_rows_built_twice,
    broadcast_on_the_left,
    softmax,
    bad_shapes,
];

/// Reduces each row in order, and broadcasts along rows, alone and fused into a reduction.
fn check_rows(device: &Device, lengths: &[u32]) -> Outcome {
    let maps = random_maps(1, lengths.iter().sum::<u32>() as usize);
    let mut rest = &maps[..];
    let rows: Vec<_> = lengths.iter().map(|&len| rest.split_off(..len as usize).unwrap()).collect();
    let ragged = Ragged::from_lengths(&device.array(&maps)?, lengths)?;
    let composed: Vec<_> =
        rows.iter().map(|row| row.iter().copied().fold((1, 0), compose_plain)).collect();
    assert_array(&ragged.reduce_rows(compose())?, &composed);

    let mixed =
        ragged.zip_rows(&device.tabulate(rows.len(), |row| row)).map(|((_, b), row)| b ^ row);
    let expected: Vec<Vec<u32>> =
        (0..).zip(&rows).map(|(r, row)| row.iter().map(|(_, b)| b ^ r).collect()).collect();
    assert_same(&mixed.read().wait()?, &expected);
    let sums: Vec<u32> =
        expected.iter().map(|row| row.iter().copied().fold(0, u32::wrapping_add)).collect();
    assert_array(&mixed.reduce_rows(Sum)?, &sums);
    Ok(())
}

fn any_mix_of_lengths(device: &Device) -> Outcome {
    type Length = fn(&mut Rng) -> u32;
    let mixes: [(usize, Length); 7] = [
        (9000, |_| 4),
        (9000, |rng| rng.u32(..8)),
        (2000, |rng| rng.u32(..70)),
        (70, |rng| rng.u32(..2000)),
        (70_000, |rng| if rng.u32(..100) == 0 { rng.u32(..100) } else { 0 }),
        (4000, |rng| (1 << 15) / rng.u32(1..1 << 12) - 8),
        (40_000, |_| 0),
    ];
    for (seed, (rows, length)) in (0..).zip(mixes) {
        check_rows(device, &random(seed, rows, length))?;
    }
    // Stretches of each kind, one after another.
    let stretches = (0..40)
        .flat_map(|seed| random(seed, mixes[seed as usize % 7].0 / 20, mixes[seed as usize % 7].1));
    check_rows(device, &stretches.collect::<Vec<_>>())
}

fn rows_at_tile_edges(device: &Device) -> Outcome {
    for len in tile_edges() {
        check_rows(device, &[len as u32])?;
        check_rows(device, &vec![1; len / 2])?;
    }
    // A merge path's tile is a little under a power of two, so let a row end at each place near one.
    for bits in 6..=15 {
        let near = |shift: u32| {
            [vec![(1 << bits) - 40 + shift], vec![1; 20], vec![0; 9], vec![1 << bits, 0]].concat()
        };
        (0..3).try_for_each(|shift| check_rows(device, &near(shift)))?;
    }
    Ok(())
}

fn long_rows(device: &Device) -> Outcome {
    for lengths in [&[1, 70_000, 1][..], &[20_000_000]] {
        let ones = device.tabulate(lengths.iter().sum::<u32>() as usize, |_| 1.0f32);
        let expected: Vec<f32> = lengths.iter().map(|&len| len as f32).collect();
        assert_array(&Ragged::from_lengths(&ones, lengths)?.reduce_rows(Sum)?, &expected);
    }
    Ok(())
}

fn empty_rows(device: &Device) -> Outcome {
    let rows = Ragged::from_rows(device, &[vec![], vec![8, 3], vec![5], vec![], vec![]])?;
    assert_eq!(rows.row_count().wait()?, 5);
    assert_array(&rows.reduce_rows(Sum)?, &[0, 11, 5, 0, 0]);
    assert_array(&rows.reduce_rows(Product)?, &[1, 24, 5, 1, 1]);
    assert_array(&rows.reduce_rows(Min)?, &[i32::MAX, 3, 5, i32::MAX, i32::MAX]);
    Ok(())
}

fn first_offset_is_not_zero(device: &Device) -> Outcome {
    let rows = Ragged::from_offsets(&device.array(&[90, 80, 6, 1, 4, 9, 3, 70])?, &[2, 5, 5, 7])?;
    assert_eq!(rows.read().wait()?, [vec![6, 1, 4], vec![], vec![9, 3]]);
    assert_array(&rows.reduce_rows(Sum)?, &[11, 0, 12]);
    Ok(())
}

fn rows_do_not_leak(device: &Device) -> Outcome {
    const INF: f32 = f32::INFINITY;
    let rows = Ragged::from_rows(
        device,
        &[vec![1.0, INF, 2.0], vec![4.0, 5.0], vec![INF, -INF], vec![6.0]],
    )?;
    assert_array(&rows.reduce_rows(Sum)?, &[INF, 9.0, f32::NAN, 6.0]);
    let rows = Ragged::from_rows(device, &[vec![1_073_741_824.0f32], vec![1.0, 2.0], vec![0.5]])?;
    assert_array(&rows.reduce_rows(Sum)?, &[1_073_741_824.0, 3.0, 0.5]);
    Ok(())
}

fn same_rows_built_twice(device: &Device) -> Outcome {
    let a = Ragged::from_rows(device, &[vec![1], vec![2, 3], vec![]])?;
    let same = Ragged::from_rows(device, &[vec![10], vec![20, 30], vec![]])?;
    assert_eq!((&a + same).read().wait()?, [vec![11], vec![22, 33], vec![]]);
    let other = Ragged::from_rows(device, &[vec![10, 20], vec![30], vec![]])?;
    let (error, line) = ((&a + other).read().wait().unwrap_err(), line!());
    assert!(
        matches!(error, Error::RowMismatch { row: 0, expected: 1, found: 2, at } if at.line() == line),
        "{error}"
    );
    Ok(())
}

fn broadcast_on_the_left(device: &Device) -> Outcome {
    let rows = Ragged::from_rows(device, &[vec![1i32, 2], vec![3]])?;
    let differences = rows.zip_rows(&device.array(&[10i32, 20])?).map(|(item, value)| value - item);
    assert_eq!(differences.read().wait()?, [vec![9, 8], vec![17]]);
    assert_eq!(differences.flatten().sum()?.read().wait()?, 34);
    // The same values, with a length that only the device knows.
    let counted = device.array(&[0i32, 10, 0, 20])?.filter(|v| v.gt(0))?;
    assert_eq!(
        (100 - rows.zip_rows(&counted).map(|(_, value)| value)).read().wait()?,
        [vec![90, 90], vec![80]]
    );
    Ok(())
}

fn softmax(device: &Device) -> Outcome {
    let rows = random(2, 300, |rng| {
        random(rng.u64(..), 6000 / rng.usize(1..2000) - 3, |rng| 500.0 + 10.0 * rng.f32())
    });
    let scores = Ragged::from_rows(device, &rows)?;
    let e = scores.zip_rows(&scores.reduce_rows(Max)?).map(|(s, m)| (s - m).exp());
    let softmax = e.zip_rows(&e.reduce_rows(Sum)?).map(|(e, z)| e / z).collect()?;
    for (row, found) in rows.iter().zip(softmax.read().wait()?) {
        let total: f64 = row.iter().map(|&s| f64::from(s).exp()).sum();
        assert_eq!(row.len(), found.len());
        assert!(row.iter().zip(&found).all(|(&s, &p)| is_close(
            p.into(),
            f64::from(s).exp() / total,
            1e-5
        )));
    }
    Ok(())
}

fn bad_shapes(device: &Device) -> Outcome {
    let items = device.array(&[1u32, 2, 3])?;
    let huge = Ragged::from_lengths(&items, &[3_000_000_000; 2]);
    assert!(matches!(huge, Err(Error::Limit { needed: 6_000_000_000, .. })), "{huge:?}");
    assert!(matches!(
        Ragged::from_lengths(&items, &[1, 1]),
        Err(Error::LengthMismatch { expected: 2, found: 3, .. })
    ));
    assert!(matches!(
        Ragged::from_offsets(&items, &[0, 4]),
        Err(Error::LengthMismatch { expected: 4, found: 3, .. })
    ));
    assert!(matches!(
        Ragged::from_offsets(&items, &[100, 100]),
        Err(Error::LengthMismatch { expected: 100, found: 3, .. })
    ));
    assert!(matches!(Ragged::from_offsets(&items, &[]), Err(Error::InvalidArgument { .. })));
    assert!(
        Ragged::from_offsets(&items, &[0, 2, 1])
            .unwrap_err()
            .to_string()
            .ends_with("row 1 fall, from 2 to 1")
    );
    let rows = Ragged::from_lengths(&items, &[3, 0])?;
    assert!(matches!(
        rows.zip_rows(&items).collect(),
        Err(Error::LengthMismatch { expected: 2, found: 3, .. })
    ));
    let counted = rows.zip_rows(&items.filter(|v| v.gt(2))?).read().wait();
    assert!(
        matches!(counted, Err(Error::LengthMismatch { expected: 2, found: 1, .. })),
        "{counted:?}"
    );
    Ok(())
}
