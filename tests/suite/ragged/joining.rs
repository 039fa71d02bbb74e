//! Concatenating, padding, packing and combining.

use sprag::{Device, Error, Ragged, Sum};

use super::model::{Rows, assert_rows, for_cases, map_rows};
use crate::support::{Outcome, assert_array, assert_error_here};

tests![
    by_rows,
    by_items,
    by_features,
    many_arrays,
    bad_joins,
    padding,
    packing,
    combinations,
    long_combinations
];

fn by_rows(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let (rows, other) = case.another(device, &[2, 0, 7], case.features)?;
        let joined = Ragged::concat_rows([&case.ragged, &other, &case.ragged])?;
        assert_rows(&joined, &[&case.rows[..], &rows, &case.rows].concat());
        Ok(())
    })
}

fn by_items(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let lengths: Vec<usize> = case.lengths().into_iter().rev().collect();
        let (rows, other) = case.another(device, &lengths, case.features)?;
        let expected =
            case.rows.iter().zip(&rows).map(|(own, other)| [&own[..], other, own].concat());
        assert_rows(
            &Ragged::concat_items([&case.ragged, &other, &case.ragged])?,
            &expected.collect(),
        );
        Ok(())
    })
}

fn by_features(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let doubled = map_rows(&case.rows, |row| row.iter().map(|item| item.repeat(2)).collect());
        assert_rows(&Ragged::concat_features([&case.ragged; 2])?, &doubled);

        // Either side may have the one item that stretches, or be empty beside any length.
        let lengths: Vec<usize> = case
            .lengths()
            .into_iter()
            .map(|len| [len, 1, 0, if len < 2 { 4 } else { len }][case.rng.usize(..4)])
            .collect();
        let (rows, other) = case.another(device, &lengths, 1)?;
        let join = |(a, b): (&Vec<Vec<i32>>, &Vec<Vec<i32>>)| {
            let len = if a.is_empty() || b.is_empty() { 0 } else { a.len().max(b.len()) };
            (0..len).map(|place| [&a[place % a.len()][..], &b[place % b.len()]].concat()).collect()
        };
        assert_rows(
            &Ragged::concat_features([&other, &case.ragged])?,
            &rows.iter().zip(&case.rows).map(join).collect(),
        );
        Ok(())
    })
}

/// More arrays than a kernel has bindings.
fn many_arrays(device: &Device) -> Outcome {
    let parts = (0..12)
        .map(|k| Ragged::from_rows(device, &[vec![k], vec![k; 1 + k as usize % 2]]))
        .collect::<Result<Vec<_>, _>>()?;
    let (all, odds_twice): (Vec<i32>, Vec<i32>) =
        ((0..12).collect(), (0..12).flat_map(|k| vec![k; 1 + k as usize % 2]).collect());
    assert_eq!(Ragged::concat_items(&parts)?.read().wait()?, [all.clone(), odds_twice]);
    assert_eq!(Ragged::concat_features(&parts)?.read().wait()?, [all.clone(), all.repeat(2)]);
    Ok(())
}

fn bad_joins(device: &Device) -> Outcome {
    let rows = |lengths: &[u32]| {
        Ragged::from_lengths(&device.zeros::<i32>(lengths.iter().sum::<u32>() as usize), lengths)
    };
    let (a, b, wide) = (rows(&[2, 1, 3, 2])?, rows(&[1, 5, 2, 4])?, Ragged::new(device, 2)?);
    assert_error_here(
        Ragged::concat_features([&a, &b])?.read().wait(),
        "3 items in row 2, found 2",
    );
    let excused = Ragged::concat_features([&a, &b, &rows(&[1, 1, 0, 0])?])?;
    assert_array(&excused.lengths(), &[2, 5, 0, 0]);
    let with_globals = Ragged::concat_features([&rows(&[1; 4])?, &a, &a])?;
    assert_eq!(with_globals.flatten().capacity(), 24);
    assert_error_here(Ragged::concat_items([&a, &rows(&[1])?]), "expected a length of 4, found 1");
    assert_error_here(Ragged::concat_features([&a, &wide]), "expected a length of 4, found 0");
    assert_error_here(Ragged::concat_rows([&a, &wide]), "expected a feature count of 1, found 2");
    assert_error_here(
        Ragged::concat_items([&rows(&[])?, &wide]),
        "expected a feature count of 1, found 2",
    );
    assert_error_here(Ragged::<u8>::concat_rows([]), "no arrays");
    assert_error_here(a.pad(2, 0)?.1.read().wait(), "room for 2 items, and row 2 has at least 3");
    assert_error_here(a.pad(0, 0)?.0.read().wait(), "room for 0 items, and row 0 has at least 2");
    assert!(matches!(a.pad(1 << 30, 0), Err(Error::Limit { .. })));
    Ok(())
}

fn padding(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let width = case.ragged.longest_row().wait()?.min(11);
        let cut = map_rows(&case.rows, |row| row[..row.len().min(width)].to_vec());
        let (dense, mask) = case.ragged.select_items(..width)?.pad(width, -77)?;
        let slots = || cut.iter().flat_map(|row| (0..width).map(|place| row.get(place)));
        assert_array(&mask, &slots().map(|item| item.is_some()).collect::<Vec<_>>());
        assert_array(
            &dense,
            &slots()
                .flat_map(|item| item.cloned().unwrap_or(vec![-77; case.features]))
                .collect::<Vec<_>>(),
        );
        assert_rows(
            &Ragged::from_padded(dense.chunks(case.features), &mask, [cut.len(), width])?,
            &cut,
        );
        Ok(())
    })
}

fn packing(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let width = case.lengths().into_iter().max().unwrap_or(0);
        let (mut bins, mut items) = (Vec::<Vec<(u32, u32)>>::new(), 0..);
        for (row, len) in (0..).zip(case.lengths()) {
            let emptiest = (0..bins.len()).min_by_key(|&bin| bins[bin].len());
            let bin = emptiest.filter(|&bin| bins[bin].len() + len <= width).unwrap_or(bins.len());
            bins.resize(bins.len().max(bin + 1), Vec::new());
            bins[bin].extend(items.by_ref().take(len).map(|item| (item, row)));
        }
        let slots: Vec<_> =
            bins.iter().flat_map(|bin| (0..width).map(|k| bin.get(k).copied())).collect();
        let mut item_slots = vec![0; items.start as usize];
        (0..).zip(&slots).for_each(|(slot, held)| {
            held.iter().for_each(|&(item, _)| item_slots[item as usize] = slot)
        });

        let packing = case.ragged.padpack().wait()?;
        assert_eq!(packing.shape, [bins.len(), width]);
        assert_array(
            &packing.slot_items,
            &slots.iter().map(|slot| slot.map_or(0, |(item, _)| item)).collect::<Vec<_>>(),
        );
        assert_array(
            &packing.slot_rows,
            &slots.iter().map(|slot| slot.map(|(_, row)| row)).collect::<Vec<_>>(),
        );
        assert_array(&packing.item_slots, &item_slots);
        Ok(())
    })
}

fn combinations(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let (ragged, rows) = (
            case.ragged.select_items(..14)?,
            map_rows(&case.rows, |row| row[..row.len().min(14)].to_vec()),
        );
        let (others, other) = case.another(
            device,
            &case.lengths().into_iter().rev().map(|len| len % 5).collect::<Vec<_>>(),
            case.features,
        )?;
        let (mut pairs, mut triples, mut products): (Rows<_>, Rows<_>, Rows<_>) =
            Default::default();
        for (row, other) in rows.iter().zip(&others) {
            let both = |a: &Vec<i32>, b: &Vec<i32>| {
                a.iter().copied().zip(b.iter().copied()).collect::<Vec<_>>()
            };
            let places = || (0..row.len()).flat_map(|i| (i + 1..row.len()).map(move |j| (i, j)));
            pairs.push(places().map(|(i, j)| both(&row[i], &row[j])).collect());
            let three = |i: usize, j: usize, k: usize| {
                (0..case.features).map(|f| (row[i][f], row[j][f], row[k][f])).collect()
            };
            triples.push(
                places()
                    .flat_map(|(i, j)| (j + 1..row.len()).map(move |k| three(i, j, k)))
                    .collect(),
            );
            products.push(row.iter().flat_map(|a| other.iter().map(|b| both(a, b))).collect());
        }
        assert_rows(&ragged.pairs().exact().wait()?, &pairs);
        assert_rows(&ragged.triples().with_capacity(triples.concat().len())?, &triples);
        assert_rows(&ragged.cartesian(&other).exact().wait()?, &products);
        Ok(())
    })
}

/// Members come from a root of their index, which is least exact in the longest rows that fit.
fn long_combinations(device: &Device) -> Outcome {
    let row = |len: u32| Ragged::from_lengths(&device.arange(0, len, 1), &[len]);
    let edges = |len: u32, count: fn(u64) -> u64| {
        (1..len).map(move |first| (count(len.into()) - count((len - first).into())) as u32)
    };
    let at_edges = |edges: Vec<u32>| {
        Ragged::from_rows(
            device,
            &[edges.iter().flat_map(|&edge| [edge - 1, edge]).collect::<Vec<_>>()],
        )
    };

    let n = 65_536;
    let places = at_edges(edges(n, |n| n * (n - 1) / 2).take(n as usize - 2).collect())?;
    let expected: Vec<_> = (1..n - 1).flat_map(|i| [(i - 1, n - 1), (i, i + 1)]).collect();
    assert_array(&row(n)?.pairs().exact().wait()?.gather_items(&places).flatten(), &expected);
    let n = 2345;
    let places = at_edges(
        edges(n, |n| n * (n - 1) * n.saturating_sub(2) / 6).take(n as usize - 3).collect(),
    )?;
    let expected: Vec<_> =
        (1..n - 2).flat_map(|i| [(i - 1, n - 2, n - 1), (i, i + 1, i + 2)]).collect();
    assert_array(&row(n)?.triples().exact().wait()?.gather_items(&places).flatten(), &expected);

    let gaps = row(1000)?.pairs().exact().wait()?.map(|(a, b)| b - a).reduce_rows(Sum)?;
    assert_array(&gaps, &[999 * 1000 * 1001 / 6]);
    assert_error_here(row(100_000)?.pairs().exact().wait(), "the result has at least 4294967295");
    assert_error_here(row(2346)?.triples().exact().wait(), "the result has at least 2149201880");
    assert_error_here(row(70_000)?.cartesian(&row(70_000)?).exact().wait(), "at least 4294967295");
    Ok(())
}
