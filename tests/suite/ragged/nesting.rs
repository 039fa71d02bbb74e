//! Rows of rows.

use sprag::{Device, Ragged, Sum};

use crate::support::{Outcome, assert_error_here, assert_same, random};

tests![innermost_operations, outermost_operations, bad_nesting];

type Deep = Vec<Vec<Vec<Vec<i32>>>>;

fn deep(seed: u64) -> Deep {
    fn several<T>(rng: &mut fastrand::Rng, make: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
        random(rng.u64(..), rng.usize(..5), make)
    }
    random(seed, 30, |rng| {
        several(rng, |rng| several(rng, |rng| several(rng, |rng| rng.i32(-9..10))))
    })
}

fn map_groups<U>(rows: &Deep, function: impl Fn(&Vec<Vec<i32>>) -> U) -> Vec<Vec<U>> {
    rows.iter().map(|groups| groups.iter().map(&function).collect()).collect()
}

fn map_rows<U>(rows: &Deep, function: impl Fn(&Vec<i32>) -> U) -> Vec<Vec<Vec<U>>> {
    map_groups(rows, |group| group.iter().map(&function).collect())
}

#[track_caller]
fn assert_nested<V: sprag::NestedVec + PartialEq + std::fmt::Debug>(
    found: &Ragged<V::Scalar>,
    expected: &[V],
) {
    assert_same(&found.read_host().wait().and_then(|host| host.to_nested()).unwrap(), expected);
}

fn innermost_operations(device: &Device) -> Outcome {
    let rows = deep(1);
    let ragged = Ragged::from_nested(device, &rows)?;
    assert_eq!((ragged.depth()?, ragged.unnest().depth()?), (3, 1));
    assert_nested(
        &(&ragged + Ragged::from_nested(device, &rows)?),
        &map_rows(&rows, |row| row.iter().map(|v| 2 * v).collect::<Vec<_>>()),
    );
    let sorted = |row: &Vec<i32>| {
        std::collections::BTreeSet::from_iter(row.iter().copied().filter(|&v| v > 0))
            .into_iter()
            .collect::<Vec<_>>()
    };
    assert_nested(&ragged.filter(|v| v.gt(0))?.unique_rows()?, &map_rows(&rows, sorted));
    assert_nested(&Ragged::concat_items([&ragged; 2])?, &map_rows(&rows, |row| row.repeat(2)));

    let sums = ragged.reduce_innermost(Sum)?;
    assert_nested(&sums, &map_rows(&rows, |row| row.iter().sum::<i32>()));
    assert_nested(
        &sums.reduce_innermost(Sum)?,
        &map_groups(&rows, |group| group.concat().iter().sum::<i32>()),
    );
    assert_nested(
        &ragged.outer().with_items(&ragged.lengths()),
        &map_rows(&rows, |row| row.len() as u32),
    );
    let places = ragged.local_indices().merge_rows()?;
    assert_nested(
        &places,
        &map_groups(&rows, |group| {
            group.iter().flat_map(|row| 0..row.len() as u32).collect::<Vec<_>>()
        }),
    );

    // Filtered twice, these have equal levels that only the device can compare.
    let occupied = || ragged.filter_rows(&ragged.lengths().map(|len| len.gt(0)));
    let expected = map_groups(&rows, |group| {
        group
            .iter()
            .filter(|row| !row.is_empty())
            .map(|row| row.iter().map(|v| v * v).collect::<Vec<_>>())
            .collect::<Vec<_>>()
    });
    assert_nested(&(occupied()? * occupied()?), &expected);
    Ok(())
}

fn outermost_operations(device: &Device) -> Outcome {
    let (rows, more) = (deep(2), deep(3));
    let mut ragged = Ragged::from_nested(device, &rows)?;
    assert_nested(
        &ragged.select_outer([7, 29, 7, 0])?,
        &[7, 29, 7, 0].map(|row| rows[row].clone()),
    );
    assert_nested(&ragged.select_outer(3..9)?, &rows[3..9]);
    assert_nested(&ragged.nest(&[10, 0, 20])?, &[rows[..10].to_vec(), vec![], rows[10..].to_vec()]);
    assert_nested(&ragged.unnest().nest_in(&ragged.outer())?, &rows);

    let joined = [rows, more.clone()].concat();
    assert_nested(&Ragged::concat_rows([&ragged, &Ragged::from_nested(device, &more)?])?, &joined);
    ragged.extend(&Ragged::from_nested(device, &more)?)?;
    assert_nested(&ragged, &joined);
    ragged.clear()?;
    assert_nested(&ragged, &Deep::new());
    Ok(())
}

fn bad_nesting(device: &Device) -> Outcome {
    let rows = Ragged::from_rows(device, &[vec![1], vec![], vec![2, 3]])?;
    let mut nested = rows.nest(&[1, 2])?;
    assert_error_here(rows.nest(&[1, 1]), "expected a length of 2, found 3");
    assert_error_here(rows.merge_rows(), "expected a nested array");
    assert_error_here((&nested + &rows).collect(), "depth 2, found one of depth 1");
    assert_error_here((&nested + rows.nest(&[2, 1])?).collect(), "1 items in row 0, found 2");
    assert_error_here(nested.push(&[1]), "nested");

    let two = rows.filter_rows(&rows.lengths().map(|len| len.gt(0)))?;
    assert_error_here(two.nest(&[3])?.sum_rows()?.read().wait(), "expected a length of 3, found 2");
    let without = |row: u32| nested.filter_rows(&device.tabulate(3, |r| r.ne(row)));
    assert_error_here(
        (without(0)? + without(1)?).flatten().read().wait(),
        "0 items in row 0, found 1",
    );
    Ok(())
}
