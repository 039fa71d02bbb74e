//! Views on each axis, gathers, filters, and writing to features.

use sprag::{Device, Error, Ragged, Selection};

use super::model::{Rows, assert_rows, for_cases, map_rows, map_scalars};
use crate::support::{Outcome, assert_array, assert_error_here, counted, out_of_range, random};

tests![
    rows,
    items,
    features,
    writing_features,
    one_kernel_in_place,
    gathers_within_rows,
    filters,
    bad_selections,
    dropped_items_do_not_fault
];

fn rows(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let (ragged, count) = (&case.ragged, case.rows.len());
        let chosen =
            |list: &[usize]| list.iter().map(|&row| case.rows[row].clone()).collect::<Rows<i32>>();
        let list = random(1, count.min(1) * 90, |rng| rng.usize(..count));
        assert_rows(&ragged.select_rows(&list)?, &chosen(&list));
        let stepped: Vec<usize> = (count / 3..count).step_by(3).collect();
        assert_rows(
            &ragged.select_rows(Selection::stepped(count / 3..count, 3))?,
            &chosen(&stepped),
        );
        if let Some(row) = case.rows.get(count / 2) {
            assert_array(&ragged.row(count / 2)?, &row.concat());
        }

        let indices = counted(device, &list.iter().map(|&row| row as u32).collect::<Vec<_>>())?;
        assert_rows(&ragged.gather_rows(&indices).exact().wait()?, &chosen(&list));
        let len = chosen(&list).concat().len();
        assert_rows(&ragged.gather_rows(&indices).with_capacity(len + 3)?, &chosen(&list));
        Ok(())
    })
}

fn items(device: &Device) -> Outcome {
    for_cases(device, |case| {
        for (start, end, step) in [
            (0, 3, 1),
            (2, usize::MAX, 3),
            (1, 200, 2),
            (4, 4, 1),
            (0, 9, usize::MAX),
            (1 << 40, 1 << 41, 1),
        ] {
            let expected = map_rows(&case.rows, |row| {
                row.iter().take(end).skip(start).step_by(step).cloned().collect()
            });
            assert_rows(
                &case.ragged.select_items(Selection::stepped(start..end, step))?,
                &expected,
            );
        }
        assert_rows(
            &case.ragged.reverse_rows(),
            &map_rows(&case.rows, |row| row.iter().rev().cloned().collect()),
        );

        let long = case.ragged.filter_rows(&case.ragged.lengths().map(|len| len.ge(3)))?;
        let rows: Rows<i32> = case.rows.iter().filter(|row| row.len() >= 3).cloned().collect();
        assert_rows(
            &long.select_items([2, 0, 2])?,
            &map_rows(&rows, |row| [2, 0, 2].map(|k| row[k].clone()).into()),
        );
        Ok(())
    })
}

fn features(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let chosen = |list: &[usize]| {
            map_rows(&case.rows, |row| {
                row.iter().map(|item| list.iter().map(|&k| item[k]).collect()).collect()
            })
        };
        let evens: Vec<usize> = (0..case.features).step_by(2).collect();
        assert_rows(&case.ragged.select_features(Selection::stepped(.., 2)), &chosen(&evens));
        assert_rows(&case.ragged.select_features(..0), &chosen(&[]));
        if let Some(last) = case.features.checked_sub(1) {
            let pairs = case.ragged.select_features([last, 0]).pack_features::<2>();
            assert_rows(&pairs.map(|[a, b]| [b, a, b]).unpack_features(), &chosen(&[0, last, 0]));
        }

        let weights = random(4, 2 * case.features, |rng| rng.i32(-5..5));
        let times = |item: &Vec<i32>| {
            (0..2)
                .map(|out| item.iter().zip(weights.chunks(2)).map(|(x, w)| x * w[out]).sum())
                .collect()
        };
        let expected = map_rows(&case.rows, |row| row.iter().map(times).collect());
        assert_rows(&case.ragged.matmul(device.array(&weights)?.chunks(2)), &expected);
        Ok(())
    })?;
    // More features than a kernel writes out, and more than an `f16` can add up.
    let ones = device.fill(3000, sprag::half::f16::ONE);
    let sums = Ragged::from_lengths(ones.chunks(3000), &[0, 1])?.matmul(&ones);
    assert_array(&sums.flatten().map(|sum| sum.cast::<f32>()), &[3000.0]);
    Ok(())
}

fn writing_features(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let Some(last) = case.features.checked_sub(1) else { return Ok(()) };
        let (values, ragged) = case.another(device, &case.lengths(), 1)?;
        let mut own = case.ragged.clone();
        own.assign_features(last, &ragged)?;
        let expected = map_scalars(
            &case.rows,
            |row, place, k, x| if k == last { values[row][place][0] } else { x },
        );
        assert_rows(&own, &expected);

        // From a view of itself, whose items come from elsewhere in their row.
        own.assign_features(..1, &own.select_features(last).reverse_rows())?;
        own.update_features(last, |[x], at| [x * 100 + at.row.cast::<i32>()])?;
        let moved = map_scalars(&expected, |row, place, k, x| {
            if k == 0 { values[row][values[row].len() - 1 - place][0] } else { x }
        });
        assert_rows(
            &own,
            &map_scalars(&moved, |row, _, k, x| if k == last { x * 100 + row as i32 } else { x }),
        );
        assert_rows(&case.ragged, &case.rows);
        Ok(())
    })
}

fn one_kernel_in_place(device: &Device) -> Outcome {
    let mut items =
        Ragged::from_items(device, 3, &[vec![[1, 2, 3], [4, 5, 6]], vec![], vec![[7, 8, 9]]])?;
    let shifts = device.array(&[10, 20, 30])?;
    items.row_indices().read().wait()?;
    let before = device.counters();
    items.update_features([2, 0], |[z, x], at| [x + shifts.at(at.row), z])?;
    let used = device.counters() - before;
    assert_eq!(
        (used.dispatches, items.read().wait()?),
        (1, vec![vec![3, 2, 11, 6, 5, 14], vec![], vec![9, 8, 37]])
    );
    Ok(())
}

fn gathers_within_rows(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let lengths: Vec<usize> =
            case.rows.iter().map(|row| row.len().min(1) * case.rng.usize(..9)).collect();
        for features in [1, case.features] {
            let (draws, ragged) = case.another(device, &lengths, features)?;
            let places = ragged
                .zip_rows(&case.ragged.lengths().repeat_each(features))
                .map(|(draw, len)| draw.cast::<u32>() % len);
            let item = |(row, draws): (&Vec<Vec<i32>>, &Vec<i32>)| {
                (0..case.features)
                    .map(|k| row[draws[k % features] as u32 as usize % row.len()][k])
                    .collect()
            };
            let expected = case
                .rows
                .iter()
                .zip(&draws)
                .map(|(row, draws)| draws.iter().map(|draws| item((row, draws))).collect());
            assert_rows(&case.ragged.gather_items(&places), &expected.collect());
        }
        assert_array(&case.ragged.firsts(), &case.per_series(|series| series.first().copied()));
        assert_array(&case.ragged.lasts(), &case.per_series(|series| series.last().copied()));
        let odd_middles =
            case.per_series(|series| (series.len() % 2 == 1).then_some(series.len() as u32 / 2));
        let expected =
            case.per_series(|series| (series.len() % 2 == 1).then(|| series[series.len() / 2]));
        assert_array(&case.ragged.pick(&device.array(&odd_middles)?), &expected);
        Ok(())
    })
}

fn filters(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let (flags, mask) = case.another(device, &case.lengths(), 1)?;
        for least in [0, 50] {
            let kept = |(row, flags): (&Vec<Vec<i32>>, &Vec<Vec<i32>>)| {
                row.iter()
                    .zip(flags)
                    .filter(|(_, flag)| flag[0] >= least)
                    .map(|(item, _)| item.clone())
                    .collect()
            };
            assert_rows(
                &case.ragged.filter_by(&mask.map(|flag| flag.ge(least)))?,
                &case.rows.iter().zip(&flags).map(kept).collect(),
            );
        }
        if case.features == 1 {
            assert_rows(
                &case.ragged.filter(|v| v.lt(3))?,
                &map_rows(&case.rows, |row| row.iter().filter(|v| v[0] < 3).cloned().collect()),
            );
        }
        let keep = random(5, case.rows.len(), fastrand::Rng::bool);
        let expected =
            case.rows.iter().zip(&keep).filter(|&(_, &keep)| keep).map(|(row, _)| row.clone());
        assert_rows(&case.ragged.filter_rows(&device.array(&keep)?)?, &expected.collect());
        Ok(())
    })
}

fn bad_selections(device: &Device) -> Outcome {
    let mut rows = Ragged::from_items(device, 2, &[vec![[1i32, 2], [3, 4]], vec![[5, 6]]])?;
    assert_eq!(out_of_range(rows.select_rows([0, 2])), (2, 2, Some(1)));
    assert_error_here(rows.select_rows(1..3), "bound 3 is past 2");
    assert_error_here(rows.select_items(Selection::stepped(.., 0)), "step of 0");
    assert_eq!(out_of_range(rows.select_items(1)?.read().wait()), (1, 1, Some(1)));
    assert_eq!(out_of_range(rows.select_features(2).collect()), (2, 2, Some(0)));
    assert_eq!(
        out_of_range(rows.gather_rows(&device.array(&[1, 7])?).exact().wait()),
        (7, 2, Some(1))
    );
    let crowded = rows.gather_rows(&device.array(&[0, 0])?).with_capacity(3)?;
    assert_error_here(crowded.read().wait(), "room for 3 items, and the result has at least 4");
    let places = Ragged::from_rows(device, &[[1], [1]])?;
    assert_eq!(out_of_range(rows.gather_items(&places).read().wait()), (1, 1, Some(1)));
    assert_eq!(
        out_of_range(rows.pick(&device.array(&[None, Some(1), Some(1), None])?).read().wait()),
        (1, 1, Some(1))
    );

    let none = rows.filter_rows(&device.fill(2, false))?;
    assert_eq!(out_of_range(none.select_rows(0)?.read().wait()), (0, 0, Some(0)));
    assert!(matches!(
        none.select_rows(..1)?.read().wait(),
        Err(Error::RangeOutOfBounds { bound: 1, limit: 0, .. })
    ));
    assert_error_here(rows.filter(|v| v.gt(0)), "expected a feature count of 1, found 2");
    assert_error_here(
        rows.pack_features::<3>().collect(),
        "expected a feature count of 3, found 2",
    );
    assert_error_here(rows.matmul(device.zeros(5).chunks(3)).collect(), "a length of 6, found 5");
    assert_error_here(rows.update_features([0, 0], |[a, b], _| [b, a]), "a feature twice");
    assert_error_here(
        rows.assign_features(0, &rows.clone()),
        "expected a feature count of 1, found 2",
    );
    assert_error_here(
        rows.assign_features(.., &rows.select_rows([1, 0])?),
        "2 items in row 0, found 1",
    );
    assert_eq!(rows.read().wait()?, [vec![1, 2, 3, 4], vec![5, 6]]);
    Ok(())
}

/// Padding and `None`s evaluate no item in their place.
fn dropped_items_do_not_fault(device: &Device) -> Outcome {
    let table = device.array(&[10, 20])?;
    let rows = Ragged::from_rows(device, &[vec![], vec![1u32], vec![]])?
        .map_indexed(|i, at| table.at(i * at.row));
    assert_array(&rows.lasts(), &[None, Some(20), None]);
    assert_array(&rows.pad(2, 0)?.0, &[0, 0, 20, 0, 0, 0]);
    let slow = Ragged::from_offsets(&device.array(&[4_000_000_000u32])?, &[0, 0])?.map(|turns| {
        let last = sprag::Var::new(0u32);
        sprag::for_range(0, turns, |turn| last.set(turn));
        last.get()
    });
    assert_array(&slow.firsts(), &[None]);
    Ok(())
}
