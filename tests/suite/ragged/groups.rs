//! The paths that only large arrays take: adjacent items share work, and rows are cut into pieces.

use sprag::{Device, Ragged, lit};

use super::model::{Case, assert_rows, map_rows, map_scalars, random_rows, upload};
use crate::support::{Outcome, assert_array, compose, compose_plain, counted, random};

tests![whole_vectors_of_features, runs_that_end_early, reductions_by_pieces];

/// There are enough scalars for the CPU to work in groups.
fn whole_vectors_of_features(device: &Device) -> Outcome {
    let lengths = random(1, 1200, |rng| rng.usize(..9));
    for features in [8, 12, 32] {
        let rows = random_rows(&mut fastrand::Rng::with_seed(2), &lengths, features);
        let x = Ragged::from_items(device, features, &rows)?;
        let found =
            x.zip_rows(&device.tabulate(rows.len() * features, |k| k.cast::<i32>()).collect()?);
        let found = found.map_indexed(|(x, value), at| x + 100 * value - at.place.cast::<i32>());
        assert_rows(
            &found,
            &map_scalars(&rows, |row, place, k, x| {
                x + (100 * (row * features + k)) as i32 - place as i32
            }),
        );

        assert_rows(
            &Ragged::concat_items([&x, &x])?,
            &map_rows(&rows, |row| [&row[..], row].concat()),
        );
        let bytes = x.map(|v| v.cast::<i8>()).collect()?;
        let wide =
            Ragged::concat_features([&bytes, &bytes.reverse_rows()])?.map(|v| v.cast::<i32>());
        let expected = map_rows(&rows, |row| {
            row.iter().zip(row.iter().rev()).map(|(a, b)| [&a[..], b].concat()).collect()
        });
        assert_rows(&wide, &expected);
    }
    Ok(())
}

/// The last group is short, and its run ends with the array that it reads.
fn runs_that_end_early(device: &Device) -> Outcome {
    for len in [1, 6, 40_003] {
        let values = random(3, len + 16, |rng| rng.u32(..));
        let (table, x) = (device.array(&values)?, counted(device, &values[..len])?);
        let shifted = Ragged::from_offset_array(
            table.take(len / 4 * 4 + 4).chunks(4),
            &device.array(&[1, len as u32 / 4 + 1])?,
        )?;
        assert_array(&shifted.flatten(), &values[4..len / 4 * 4 + 4]);
        let mixed =
            x.map_indexed(|v, at| v ^ table.at(at.index / lit(8)) ^ table.at(at.index % lit(16)));
        assert_array(
            &mixed,
            &(0..len).map(|i| values[i] ^ values[i / 8] ^ values[i % 16]).collect::<Vec<_>>(),
        );
        let rows = Ragged::from_lengths(table.take(16).chunks(16), &[1])?
            .select_rows(vec![0; len / 16 + 1])?;
        assert_array(
            &rows.flatten().take(len),
            &(0..len).map(|i| values[i % 16]).collect::<Vec<_>>(),
        );
    }
    Ok(())
}

fn reductions_by_pieces(device: &Device) -> Outcome {
    for (features, is_hidden) in [(1, false), (4, true)] {
        let mut rng = fastrand::Rng::with_seed(4);
        let lengths = [random(5, 2000, |rng| rng.usize(..26)), vec![50_001 / features, 0]].concat();
        let rows = random_rows(&mut rng, &lengths, features);
        let case = Case {
            ragged: upload(device, &rows, features, is_hidden)?,
            rows,
            features,
            is_hidden,
            rng,
        };
        let maps = case.ragged.map(|v| (v.cast::<u32>() | 1, v.cast::<u32>()));
        let composed = |series: &[i32]| {
            series.iter().map(|&v| (v as u32 | 1, v as u32)).fold((1, 0), compose_plain)
        };
        assert_array(&maps.reduce_rows(compose())?, &case.per_series(composed));
        let first_least =
            |series: &[i32]| (0..series.len() as u32).min_by_key(|&k| series[k as usize]);
        assert_array(&case.ragged.argmin_rows()?, &case.per_series(first_least));
    }
    Ok(())
}
