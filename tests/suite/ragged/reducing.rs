//! Reductions, softmax, scans and users' loops, for each row and feature.

use sprag::half::f16;
use sprag::{Array, Device, Expr, Ragged, Sum};

use super::model::{assert_rows, for_cases, map_scalars, read};
use crate::support::{
    Outcome, assert_array, assert_same, compose, compose_plain, is_close, out_of_range, scan_plain,
};

tests![reductions, statistics, edge_values, softmax, softmax_edges, sampling, scans, loops];

/// A map for [`compose`] that depends on the value, and has an odd factor.
fn as_map(value: i32) -> (u32, u32) {
    (value as u32 | 1, value as u32)
}

fn as_maps(ragged: &Ragged<i32>) -> Ragged<(u32, u32)> {
    ragged.map(|value| (value.cast::<u32>() | 1, value.cast::<u32>()))
}

fn reductions(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let x = &case.ragged;
        let composed =
            case.per_series(|series| series.iter().map(|&v| as_map(v)).fold((1, 0), compose_plain));
        assert_array(&as_maps(x).reduce_rows(compose())?, &composed);
        assert_array(&x.sum_rows()?, &case.per_series(|series| series.iter().sum()));
        assert_array(
            &x.product_rows()?,
            &case.per_series(|series| series.iter().copied().fold(1, i32::wrapping_mul)),
        );
        assert_array(&x.min_rows()?, &case.per_series(|series| series.iter().copied().min()));
        assert_array(&x.max_rows()?, &case.per_series(|series| series.iter().copied().max()));
        let first_least = |series: &[i32], sign: i32| {
            (0..series.len() as u32).min_by_key(|&k| sign * series[k as usize])
        };
        assert_array(&x.argmin_rows()?, &case.per_series(|series| first_least(series, 1)));
        assert_array(&x.argmax_rows()?, &case.per_series(|series| first_least(series, -1)));
        assert_array(
            &x.count_rows(|v| v.gt(4))?,
            &case.per_series(|series| series.iter().filter(|&&v| v > 4).count() as u32),
        );
        assert_array(
            &x.any_rows(|v| v.gt(4))?,
            &case.per_series(|series| series.iter().any(|&v| v > 4)),
        );
        assert_array(
            &x.all_rows(|v| v.gt(-7))?,
            &case.per_series(|series| series.iter().all(|&v| v > -7)),
        );
        Ok(())
    })
}

#[track_caller]
fn assert_near(found: &Array<Option<f32>>, expected: &[Option<f64>]) {
    let found = found.read().wait().unwrap();
    assert_eq!(found.len(), expected.len());
    for (&found, &expected) in found.iter().zip(expected) {
        let is_near = found
            .zip(expected)
            .is_some_and(|(a, b)| is_close(a.into(), b, 1e-4) || (f64::from(a) - b).abs() < 1e-5);
        assert!(
            is_near || (found, expected) == (None, None),
            "found {found:?}, expected {expected:?}"
        );
    }
}

fn some(values: &Array<f32>) -> Array<Option<f32>> {
    values.map(sprag::Maybe::some)
}

fn statistics(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let x = case.ragged.map(Expr::cast::<f32>);
        let sum = |series: &[i32], term: &dyn Fn(f64) -> f64| {
            series.iter().map(|&v| term(v.into())).sum::<f64>()
        };
        let mean = |series: &[i32]| {
            (!series.is_empty()).then(|| sum(series, &|v| v) / series.len() as f64)
        };
        let variance = |series: &[i32], lost: usize| {
            let mean = mean(series).filter(|_| series.len() > lost)?;
            Some(sum(series, &|v| (v - mean).powi(2)) / (series.len() - lost) as f64)
        };
        assert_near(&x.mean_rows()?, &case.per_series(mean));
        assert_near(&x.variance_rows()?, &case.per_series(|series| variance(series, 0)));
        if case.is_hidden {
            assert_near(&x.sample_variance_rows()?, &case.per_series(|series| variance(series, 1)));
            assert_near(
                &some(&x.norm_rows()?),
                &case.per_series(|series| Some(sum(series, &|v| v * v).sqrt())),
            );
        }
        Ok(())
    })
}

fn edge_values(device: &Device) -> Outcome {
    let rows = Ragged::from_rows(device, &[vec![], vec![8, 3], vec![5], vec![], vec![]])?;
    assert_array(&rows.argmin_rows()?, &[None, Some(1), Some(0), None, None]);
    let rows = Ragged::from_rows(device, &[[10001.0f32, 10002.0, 10003.0], [7.3; 3]])?;
    let variances = rows.variance_rows()?;
    assert_near(&variances, &[Some(2.0 / 3.0), Some(0.0)]);
    assert_array(&variances.skip(1), &[Some(0.0)]);
    let rows = Ragged::from_rows(
        device,
        &[vec![6.0, f32::NAN, 8.0, f32::NAN], vec![f32::NEG_INFINITY; 2]],
    )?;
    assert_array(&rows.max_rows()?, &[Some(f32::NAN), Some(f32::NEG_INFINITY)]);
    assert_array(&rows.argmax_rows()?, &[Some(1), Some(0)]);
    let halves = Ragged::from_lengths(&device.fill(5000, f16::ONE), &[1000, 4000])?;
    assert_array(&halves.sum_rows()?, &[1000.0, 4000.0].map(f16::from_f32));
    assert_array(
        &halves.softmax_rows()?.lasts(),
        &[0.001, 0.00025].map(|p| Some(f16::from_f32(p))),
    );
    Ok(())
}

fn softmax(device: &Device) -> Outcome {
    for_cases(device, |case| {
        // The offset would overflow a plain exponential. A third of the items are masked.
        let logits = case
            .ragged
            .map(|v| v.cast::<f32>() + 500.0)
            .masked(&case.ragged.map(|v| (v % 3).ne(0)));
        let weight = |v: i32| if v % 3 == 0 { 0.0 } else { f64::from(v).exp() };
        let sums = case.per_series(|series| series.iter().map(|&v| weight(v)).sum::<f64>());
        let chances = map_scalars(&case.rows, |row, _, k, v| {
            weight(v) / sums[row * case.features + k].max(1e-9)
        })
        .concat()
        .concat();
        assert_near(
            &some(&logits.softmax_rows()?.flatten()),
            &chances.iter().map(|&p| Some(p)).collect::<Vec<_>>(),
        );
        if case.is_hidden {
            assert_near(
                &some(&logits.log_softmax_rows()?.flatten()),
                &chances.iter().map(|p| Some(p.ln())).collect::<Vec<_>>(),
            );
            assert_near(
                &some(&logits.logsumexp_rows()?),
                &sums.iter().map(|sum| Some(sum.ln() + 500.0)).collect::<Vec<_>>(),
            );
        }
        Ok(())
    })
}

fn softmax_edges(device: &Device) -> Outcome {
    const INF: f32 = f32::INFINITY;
    let rows = Ragged::from_rows(
        device,
        &[vec![-INF, 3.0], vec![-INF], vec![1.0, f32::NAN], vec![INF, 0.0], vec![]],
    )?;
    let nans = vec![f32::NAN; 2];
    assert_same(
        &rows.softmax_rows()?.read().wait()?,
        &[vec![0.0, 1.0], vec![0.0], nans.clone(), nans, vec![]],
    );
    assert_array(&rows.logsumexp_rows()?, &[3.0, -INF, f32::NAN, INF, -INF]);
    assert_array(&rows.sample_rows(1)?, &[Some(1), None, None, None, None]);
    // A fused multiply and subtract would not find its own peak.
    let cold = Ragged::from_rows(device, &[[0.3f32, 0.1], [0.7, 0.1]])? * 1e10;
    assert_eq!(cold.softmax_rows()?.read().wait()?, [[1.0, 0.0]; 2]);
    let wide = Ragged::from_items(device, 2, &[[[f32::NAN, 1.0], [2.0, 3.0]]])?;
    assert_eq!(
        read(&wide.masked(&Ragged::from_rows(device, &[[false, true]])?).softmax_rows()?)?,
        [[[0.0; 2], [1.0; 2]]]
    );
    Ok(())
}

fn sampling(device: &Device) -> Outcome {
    const ROWS: usize = 20_000;
    let chances = [0.1f32, 0.0, 0.6, 0.3];
    let logits =
        device.array(&chances.map(|chance| chance.ln() + 1000.0))?.repeat(ROWS).collect()?;
    let rows = Ragged::from_lengths(&logits, &[4; ROWS])?;
    let draws = rows.sample_rows(5)?.read().wait()?;
    for (place, chance) in (0..).zip(chances) {
        let share = draws.iter().filter(|&&draw| draw == Some(place)).count() as f32 / ROWS as f32;
        assert!((share - chance).abs() <= 0.02 * chance.sqrt(), "{share} for a chance of {chance}");
    }
    assert_eq!(rows.sample_rows(5)?.read().wait()?, draws);
    assert_ne!(rows.sample_rows(6)?.read().wait()?, draws);

    let (frame, choices) = (sprag::Param::new(0u32), sprag::Slot::new(&device.zeros(ROWS))?);
    let random = |index| sprag::Random::new(5, index).split(frame.get());
    let plan = device.record(|| choices.write(&rows.sample_rows_with(random)?))?;
    let replay = |number| {
        frame.set(number);
        plan.run().and_then(|()| choices.read().wait())
    };
    assert!(replay(1)? != replay(2)? && replay(1)? == replay(1)?);
    Ok(())
}

fn scans(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let maps = |series: &[i32]| series.iter().map(|&v| as_map(v)).collect::<Vec<_>>();
        let forwards = |series: &[i32]| scan_plain(&maps(series), (1, 0), compose_plain);
        assert_rows(
            &as_maps(&case.ragged).scan_rows(compose())?,
            &case.map_series(usize::MAX, forwards),
        );
        let after = |series: &[i32]| {
            let mut later: Vec<_> =
                maps(series).into_iter().skip(1).chain([(1, 0)]).rev().collect();
            later = scan_plain(&later, (1, 0), |later, own| compose_plain(own, later));
            later.into_iter().rev().collect()
        };
        assert_rows(
            &as_maps(&case.ragged).row_scanner(compose()).reverse().exclusive()?,
            &case.map_series(usize::MAX, after),
        );
        Ok(())
    })?;
    let rows =
        Ragged::from_rows(device, &[vec![1.0, f32::INFINITY], vec![], vec![1e30], vec![0.5, 2.0]])?;
    assert_array(&rows.cumsum_rows()?.flatten(), &[1.0, f32::INFINITY, 1e30, 0.5, 2.5]);
    assert_array(&rows.row_scanner(Sum).exclusive()?.flatten(), &[0.0, 1.0, 0.0, 0.0, 0.5]);
    Ok(())
}

fn loops(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let hash = |(row, items): (i32, &Vec<Vec<i32>>)| {
            items.concat().into_iter().fold(row, |h, v| h.wrapping_mul(31).wrapping_add(v))
        };
        let found =
            case.ragged.map_rows(|scalars, row| scalars.fold(row.cast::<i32>(), |h, v| h * 31 + v));
        assert_array(&found, &(0..).zip(&case.rows).map(hash).collect::<Vec<_>>());
        Ok(())
    })?;
    let rows = Ragged::from_rows(device, &[vec![1, 2], vec![3]])?.windows();
    assert_array(&device.array(&[1u32, 0])?.map(|row| rows.at(row).reduce(Sum)), &[3, 3]);
    assert_eq!(
        out_of_range(device.tabulate(3, |row| rows.at(row).len()).read().wait()),
        (2, 2, Some(2))
    );
    Ok(())
}
