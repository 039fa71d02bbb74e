//! Building, growing, asking, printing, and elementwise work.

use sprag::ndarray::{Array3, array};
use sprag::{Device, Error, Ragged, Slot, Sum};

use super::model::{Rows, assert_rows, for_cases, map_scalars, upload};
use crate::support::{Outcome, assert_array, assert_error_here, counted, out_of_range};

tests![
    from_flat_parts,
    from_ids_and_keys,
    bad_parts,
    ndarrays,
    asking,
    equality,
    printing,
    growing,
    pushes_stay_on_the_host,
    growth_is_amortised,
    pushes_survive_a_plan,
    pushes_are_shared_by_threads,
    elementwise,
    mismatched_shapes,
    any_element,
    rows_in_a_plan,
    room,
];

fn from_flat_parts(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let scalars = case.rows.concat().concat();
        let lengths: Vec<u32> = case.lengths().into_iter().map(|len| len as u32).collect();
        let send = |values: &[i32]| {
            if case.is_hidden { counted(device, values) } else { device.array(values) }
        };
        let items = send(&scalars)?.chunks(case.features);
        assert_rows(&Ragged::from_lengths(items.clone(), &lengths)?, &case.rows);

        // Two items before the first row, and one after the last.
        let offsets: Vec<u32> = [2]
            .into_iter()
            .chain(lengths.iter().copied())
            .scan(0, |end, len| {
                *end += len;
                Some(*end)
            })
            .collect();
        let spare = |items: usize| vec![99; items * case.features];
        let padded = send(&[spare(2), scalars, spare(1)].concat())?.chunks(case.features);
        assert_rows(&Ragged::from_offsets(padded.clone(), &offsets)?, &case.rows);
        if case.features > 0 {
            assert_rows(&Ragged::from_offset_array(padded, &device.array(&offsets)?)?, &case.rows);
            assert_rows(
                &Ragged::from_length_array(items, &counted(device, &lengths)?)?,
                &case.rows,
            );
        }
        Ok(())
    })
}

fn from_ids_and_keys(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let mut ids: Vec<u32> =
            (0..).zip(&case.rows).flat_map(|(row, items)| vec![row; items.len()]).collect();
        let send =
            |ids: &[u32]| if case.is_hidden { counted(device, ids) } else { device.array(ids) };
        let (items, count) = (case.rows.concat(), case.rows.len());
        let chunks = device.array(&items.concat())?.chunks(case.features);
        assert_rows(&Ragged::from_sorted_row_ids(chunks.clone(), &send(&ids)?, count)?, &case.rows);

        case.rng.shuffle(&mut ids);
        let mut expected: Rows<i32> = vec![Vec::new(); count];
        ids.iter().zip(items).for_each(|(&id, item)| expected[id as usize].push(item));
        assert_rows(&Ragged::from_row_ids(chunks.clone(), &send(&ids)?, count)?, &expected);

        let (keys, groups) =
            Ragged::group_by(chunks, &send(&ids)?.map(|id| id.cast::<f32>() - 5.0))?;
        let occupied = (0..).zip(expected).filter(|(_, items)| !items.is_empty());
        let (expected_keys, expected): (Vec<f32>, Rows<i32>) =
            occupied.map(|(id, items)| (f64::from(id - 5) as f32, items)).unzip();
        assert_array(&keys, &expected_keys);
        assert_rows(&groups, &expected);
        Ok(())
    })
}

fn bad_parts(device: &Device) -> Outcome {
    let (items, words) = (device.array(&[5, 6, 7, 8])?, |words: &[u32]| device.array(words));
    let sums = Ragged::from_row_ids(&items, &words(&[2, 9, 0, 1])?, 3)?.sum_rows()?;
    assert_eq!(out_of_range(sums.read().wait()), (9, 3, Some(1)));
    let unsorted = Ragged::from_sorted_row_ids(&items, &words(&[0, 2, 1, 2])?, 3)?;
    assert_error_here(unsorted.sum_rows()?.read().wait(), "found 1 after 2, at item 2");
    assert_error_here(
        Ragged::from_row_ids(&items, &words(&[0])?, 3),
        "expected a length of 1, found 4",
    );

    let short = Ragged::from_length_array(&items, &words(&[1, 2])?)?;
    assert_error_here(short.flatten().read().wait(), "expected a length of 4, found 3");
    let wrapped = Ragged::from_length_array(&items, &words(&[1 << 31, 1 << 31, 4])?)?;
    assert_error_here(wrapped.read().wait(), "expected a length of 4, found 4294967295");
    assert_error_here(
        Ragged::from_length_array(items.chunks(3), &words(&[1])?),
        "whole items of 3",
    );
    let broken =
        Ragged::from_length_array(counted(device, &[5, 6, 7, 8])?.chunks(3), &words(&[1])?)?;
    assert_error_here(broken.read().wait(), "expected a length of 3, found 4");
    assert_error_here(
        Ragged::from_length_array(items.chunks(0), &words(&[1])?),
        "cannot be counted",
    );
    assert_error_here(
        Ragged::from_items(device, 2, &[[vec![1, 2], vec![3]]]),
        "feature count of 2, found 1",
    );
    assert!(matches!(Ragged::<u8>::new(device, usize::MAX), Err(Error::Limit { .. })));
    assert!(matches!(
        Ragged::from_lengths(items.chunks(1 << 20), &[1 << 20]),
        Err(Error::Limit { .. })
    ));
    Ok(())
}

fn ndarrays(device: &Device) -> Outcome {
    for shape in [(2, 3, 4), (0, 0, 2), (3, 0, 2), (3, 2, 0)] {
        let cube = Array3::from_shape_fn((shape.2, shape.1, shape.0), |(a, b, c)| {
            (100 * a + 10 * b + c) as u16
        })
        .reversed_axes();
        assert_eq!(Ragged::from_ndarray(device, &cube)?.read_host().wait()?.into_ndarray()?, cube);
    }
    let mut rows = Ragged::new(device, 2)?;
    rows.push_ndarray(&array![[1, 3], [2, 4]].t())?;
    rows.push(&[5, 6])?;
    let host = rows.read_host().wait()?;
    assert_eq!(host.items(), array![[1, 2], [3, 4], [5, 6]]);
    assert_eq!((host.row(1), host.row(2)), (Some(array![[5, 6]].view()), None));
    assert_eq!(host.rows().map(|row| row.nrows()).collect::<Vec<_>>(), [2, 1]);
    assert_error_here(host.to_nested::<Vec<i32>>(), "nested 3 deep, found 2");
    assert_error_here(host.into_ndarray(), "expected 2 items in row 1, found 1");
    Ok(())
}

fn asking(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let (ragged, lengths) = (&case.ragged, case.lengths());
        let items: usize = lengths.iter().sum();
        let counts =
            [ragged.row_count(), ragged.item_count(), ragged.scalar_count(), ragged.longest_row()];
        let longest = lengths.iter().copied().max().unwrap_or(0);
        assert_eq!(
            counts.map(|count| count.wait()),
            [lengths.len(), items, items * case.features, longest].map(Ok)
        );
        assert_eq!((ragged.feature_count()?, ragged.depth()?), (case.features, 1));
        assert_array(&ragged.lengths(), &lengths.iter().map(|&len| len as u32).collect::<Vec<_>>());
        assert_array(
            &ragged.offsets(),
            &(0..=lengths.len())
                .map(|row| lengths[..row].iter().sum::<usize>() as u32)
                .collect::<Vec<_>>(),
        );
        if let Some(&last) = lengths.last() {
            assert_eq!(ragged.row_len(lengths.len() - 1).wait()?, last);
        }
        assert_eq!(out_of_range(ragged.row_len(lengths.len()).wait()).0, lengths.len());

        let mut flat = 0..;
        let mut row = |(row, &len)| {
            (0..len as u32).map(|place| vec![((row, place), flat.next().unwrap())]).collect()
        };
        let expected: Rows<_> = (0..).zip(&lengths).map(&mut row).collect();
        assert_rows(
            &ragged.row_indices().zip(&ragged.local_indices()).zip(&ragged.flat_indices()),
            &expected,
        );
        Ok(())
    })
}

fn equality(device: &Device) -> Outcome {
    let rows: Rows<i32> = vec![vec![vec![1], vec![2]], vec![], vec![vec![3]]];
    let others = [
        rows.clone(),
        vec![vec![vec![1], vec![2]], vec![], vec![vec![4]]],
        vec![vec![vec![1]], vec![vec![2]], vec![vec![3]]],
        [rows.clone(), vec![vec![]]].concat(),
        vec![],
    ];
    for is_hidden in [false, true] {
        let own = upload(device, &rows, 1, is_hidden)?;
        for other in &others {
            assert_eq!(own.equals(&upload(device, other, 1, is_hidden)?).wait()?, rows == *other);
        }
    }
    assert!(!Ragged::<u8>::new(device, 1)?.equals(&Ragged::new(device, 2)?).wait()?);
    let one = |value: f32| Ragged::from_rows(device, &[[value]]);
    assert!(
        one(0.0)?.equals(&one(-0.0)?).wait()? && !one(f32::NAN)?.equals(&one(f32::NAN)?).wait()?
    );
    Ok(())
}

fn printing(device: &Device) -> Outcome {
    let rows = Ragged::from_lengths(device.arange(0.0f32, 36.0, 1.0).chunks(3), &[1, 0, 9, 2, 0])?;
    let host = (rows / 4.0).read_host().wait()?;
    let expected = "[[[0.0, 0.2, 0.5]],
 [],
 [[0.8, 1.0, 1.2], [1.5, 1.8, 2.0], [2.2, 2.5, 2.8], [3.0, 3.2, 3.5], ..., [4.5, 4.8, 5.0], \
     [5.2, 5.5, 5.8], [6.0, 6.2, 6.5], [6.8, 7.0, 7.2]],
 [[7.5, 7.8, 8.0], [8.2, 8.5, 8.8]],
 []]
5 * var * 3 * f32";
    assert_eq!(format!("{host:.1}"), expected);
    assert!(format!("{host:#}").contains("[3.75, 4.0, 4.25]"));

    let many = Ragged::from_lengths(&device.tabulate(1000, |i| i.gt(0).then_some(i)), &[1; 1000])?;
    let text = many.read_host().wait()?.to_string();
    assert_eq!(
        (text.lines().nth(4), text.lines().last()),
        (Some(" ...,"), Some("1000 * var * 1 * Option<u32>"))
    );
    let nested = Ragged::from_nested(device, &[vec![vec![true], vec![]], vec![]])?;
    assert_eq!(
        nested.read_host().wait()?.to_string(),
        "[[[true],\n  []],\n []]\n2 * var * var * 1 * bool"
    );
    assert_eq!(format!("{nested:?}"), "Ragged[2 * var * var * 1 * bool]");
    Ok(())
}

fn growing(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let (mut grown, mut expected) = (case.ragged.clone(), case.rows.clone());
        for step in 0..12 {
            let (before, lengths) = (expected.clone(), [case.rng.usize(..5), 0, 3]);
            let snapshot = (step % 5 == 0).then(|| grown.clone());
            let (rows, ragged) = case.another(device, &lengths, case.features)?;
            if step == 7 {
                grown.clear()?;
                expected.clear();
            } else if step % 3 == 0 {
                grown.extend(&ragged)?;
                expected.extend(rows);
            } else {
                let row = rows[0].concat();
                grown.push_ndarray(&sprag::ndarray::ArrayView2::from_shape(
                    (lengths[0], case.features),
                    &row,
                )?)?;
                grown.push_empty()?;
                expected.extend([rows[0].clone(), Vec::new()]);
            }
            assert_eq!(grown.row_count().wait()?, expected.len());
            if step % 2 == 1 {
                assert_rows(&grown, &expected);
            }
            snapshot.inspect(|snapshot| assert_rows(snapshot, &before));
        }
        assert_rows(&case.ragged, &case.rows);
        Ok(())
    })
}

fn pushes_stay_on_the_host(device: &Device) -> Outcome {
    let mut rows = Ragged::new(device, 2)?;
    let before = device.counters();
    for step in 0..1000 {
        rows.push(&[step, 1])?;
        assert_eq!(rows.item_count().wait()?, step as usize + 1);
        assert_eq!(rows.row_len(step as usize).wait()?, 1);
    }
    assert_eq!(device.counters(), before);

    assert_error_here(rows.push(&[1, 2, 3]), "found 3 scalars, expected whole items of 2 features");
    assert_error_here(rows.push_ndarray(&array![[1]]), "expected a feature count of 2, found 1");
    assert_error_here(
        rows.extend(&Ragged::new(device, 3)?),
        "expected a feature count of 2, found 3",
    );
    assert!(matches!(
        rows.extend(&Ragged::new(&Device::cpu(), 2)?),
        Err(Error::WrongDevice { .. })
    ));
    assert_eq!((rows.row_count().wait()?, rows.flatten().sum()?.read().wait()?), (1000, 500_500));
    Ok(())
}

/// Each copy of the whole would be one more kernel than the two that a step needs.
fn growth_is_amortised(device: &Device) -> Outcome {
    let (mut rows, step) = (Ragged::new(device, 2)?, Ragged::from_items(device, 2, &[[[1, 2]]])?);
    let before = device.counters();
    for _ in 0..100 {
        rows.push(&[3, 4])?;
        rows.extend(&step)?;
    }
    let dispatches = (device.counters() - before).dispatches;
    assert!((400..430).contains(&dispatches), "{dispatches} dispatches");
    assert_eq!(
        rows.read().wait()?,
        [vec![3, 4], vec![1, 2]].into_iter().cycle().take(200).collect::<Vec<_>>()
    );
    Ok(())
}

fn pushes_survive_a_plan(device: &Device) -> Outcome {
    let (mut rows, sums) = (Ragged::from_rows(device, &[[1, 2]])?, Slot::new(&device.zeros(2))?);
    rows.push(&[4])?;
    let wide = Ragged::new(device, 2)?;
    assert_error_here(device.record(|| rows.extend(&wide)), "expected a feature count of 1");
    device.record(|| sums.write(&rows.sum_rows()?))?.run()?;
    assert_eq!((sums.read().wait()?, rows.read().wait()?), (vec![3, 4], vec![vec![1, 2], vec![4]]));
    Ok(())
}

fn pushes_are_shared_by_threads(device: &Device) -> Outcome {
    use rayon::prelude::*;
    let mut rows = Ragged::new(device, 1)?;
    rows.push(&vec![1u32; 300_000])?;
    let sums: sprag::Result<Vec<_>> =
        (0..8).into_par_iter().map(|_| rows.sum_rows()?.read().wait()).collect();
    assert_eq!(sums?, [[300_000]; 8]);
    Ok(())
}

fn elementwise(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let (lengths, features) = (case.lengths(), case.features);
        let (same, same_ragged) = case.another(device, &lengths, features)?;
        let (per_item, per_item_ragged) = case.another(device, &lengths, 1)?;
        let (per_row, per_row_ragged) = case.another(device, &vec![1; lengths.len()], features)?;
        let (x, values) = (&case.ragged, per_row_ragged.flatten());

        let found = (3 - x) * &same_ragged + (values.per_row() - x) * 100 + (x - values.per_row());
        let expected = |row: usize, place: usize, k: usize, x: i32| {
            (3 - x) * same[row][place][k] + (per_row[row][0][k] - x) * 99
        };
        assert_rows(&found, &map_scalars(&case.rows, expected));

        let found =
            x.zip_items(&per_item_ragged).zip_features(&device.tabulate(features, |k| k * k));
        let found = found.map_indexed(|((x, value), square), at| {
            (x * value, [square, at.feature, at.place, at.len])
        });
        let expected = |row: usize, place: usize, k, x| {
            (x * per_item[row][place][0], [k * k, k, place, lengths[row]].map(|n| n as u32))
        };
        assert_rows(&found, &map_scalars(&case.rows, expected));
        assert_rows(&x.with_items(same_ragged.flatten().chunks(features)), &same);
        Ok(())
    })
}

fn mismatched_shapes(device: &Device) -> Outcome {
    let rows = |lengths: &[usize], is_hidden| {
        upload(device, &lengths.iter().map(|&len| vec![vec![1]; len]).collect(), 1, is_hidden)
    };
    for is_hidden in [false, true] {
        let sum = rows(&[1, 2, 0], is_hidden)? + rows(&[1, 1, 1], is_hidden)?;
        let sums = sum.sum_rows().and_then(|sums| sums.read().wait());
        assert_eq!(sums, sum.flatten().read().wait());
        assert_error_here(sums, "expected 2 items in row 1, found 1");
        let sum = rows(&[1, 0], is_hidden)? + rows(&[1], is_hidden)?;
        assert_error_here(sum.read().wait(), "expected a length of 2, found 1");
        let sum = rows(&[1, 0], is_hidden)? + device.array(&[1, 2, 3])?.per_row();
        assert_error_here(sum.read().wait(), "expected a length of 2, found 3");
    }
    let (one, two) = (Ragged::<i32>::new(device, 1)?, Ragged::<i32>::new(device, 2)?);
    assert_error_here((&one + &two).collect(), "expected a feature count of 1, found 2");
    assert_error_here(one.zip_items(&two).collect(), "expected a feature count of 1, found 2");
    assert_error_here(two.zip_features(&device.zeros::<u8>(3)).collect(), "a length of 2, found 3");
    assert!(matches!(
        (one + Ragged::new(&Device::cpu(), 1)?).collect(),
        Err(Error::WrongDevice { .. })
    ));
    Ok(())
}

/// Packed scalars share words, which kernels that scatter must not tear.
fn any_element(device: &Device) -> Outcome {
    let scalar = |n: usize| (n.is_multiple_of(3).then_some((200 - n % 199) as u8), n as i16);
    let rows: Rows<_> = (0..40)
        .map(|row| {
            (0..row % 6)
                .map(|place| (0..3).map(|k| scalar(row * 19 + place * 5 + k)).collect())
                .collect()
        })
        .collect();
    let ragged = Ragged::from_items(device, 3, &rows)?;
    let wide = Ragged::concat_features([&ragged, &ragged.reverse_rows()])?;
    assert_rows(&wide.select_features(3..).reverse_rows(), &rows);
    let mut firsts: Rows<_> =
        rows.iter().map(|row| row.iter().map(|item| vec![item[0]]).collect()).collect();
    firsts.iter_mut().for_each(|row| row.sort());
    assert_rows(&ragged.sort_rows()?.select_features(0), &firsts);
    Ok(())
}

/// What a plan derives from rows is its own, and is worked out again from new lengths.
fn rows_in_a_plan(device: &Device) -> Outcome {
    let items = device.arange(1, 9, 1).collect()?.chunks(2);
    let fixed = Ragged::from_lengths(items.clone(), &[1, 3])?;
    let (lengths, out) = (Slot::new(&device.array(&[2u32, 2])?)?, Slot::new(&device.zeros(8))?);
    let plan = device.record(|| {
        let moving = Ragged::from_length_array(items.clone(), &lengths.array())?;
        out.write(&(moving.scan_rows(Sum)?.flatten() * 100 + fixed.scan_rows(Sum)?.flatten()))
    })?;
    plan.run()?;
    assert_array(&out.array(), &[101, 202, 403, 604, 508, 610, 1215, 1418]);
    lengths.write(&device.array(&[0, 4])?)?;
    plan.run()?;
    assert_array(&out.array(), &[101, 202, 403, 604, 908, 1210, 1615, 2018]);
    assert_array(&fixed.scan_rows(Sum)?.flatten(), &[1, 2, 3, 4, 8, 10, 15, 18]);
    Ok(())
}

fn room(device: &Device) -> Outcome {
    let (_, groups) =
        Ragged::group_by(&device.arange(0, 100_000, 1), &device.tabulate(100_000, |i| i / 50_000))?;
    assert!(matches!(groups.pad(50_000, 0), Err(Error::Limit { .. })));
    let groups = groups.nest(&[2])?.shrink_to_fit().wait()?;
    assert_array(&groups.pad(50_000, 0)?.0, &(0..100_000).collect::<Vec<_>>());
    let host = groups.read_host().wait()?;
    assert_eq!(Ragged::from_host(&Device::cpu(), &host)?.read_host().wait()?, host);

    let ranges = Ragged::ranges(&counted(device, &[2, 0, 1])?);
    assert_eq!(ranges.with_capacity(3)?.read().wait()?, [vec![0, 1], vec![], vec![0]]);
    assert_error_here(
        Ragged::ranges(&device.fill(2, 1 << 31)).exact().wait(),
        "at least 4294967295",
    );
    Ok(())
}
