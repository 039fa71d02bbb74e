//! The plain-Rust twin of a ragged array, and the seeded cases that every operation is tried on.

use std::fmt::Debug;

use fastrand::Rng;
use sprag::{Device, Element, Ragged};

use crate::support::{Outcome, assert_same, random};

/// Rows of items of features.
pub type Rows<T> = Vec<Vec<Vec<T>>>;

pub struct Case {
    pub rows: Rows<i32>,
    pub features: usize,
    pub ragged: Ragged<i32>,
    pub is_hidden: bool,
    pub rng: Rng,
}

/// No rows, only empty ones, short ones, equal ones, and a skewed mix that spans several tiles.
fn mixes() -> [Vec<usize>; 5] {
    let mut skewed = random(3, 150, |rng| (400 / rng.usize(1..150)).saturating_sub(3));
    skewed.splice(70..70, [127, 128, 129, 0, 0, 9001, 1]);
    [vec![], vec![0; 3], random(1, 700, |rng| rng.usize(..7)), vec![5; 9], skewed]
}

/// A feature count, and whether the array is [hidden](upload).
const FORMS: [(usize, bool); 5] = [(1, true), (3, true), (1, false), (4, false), (0, false)];

/// Runs `check` for each mix of lengths, in each form.
pub fn for_cases(device: &Device, check: impl Fn(&mut Case) -> Outcome) -> Outcome {
    // Each form is many kernels for a driver to compile, so the two GPU backends share them out.
    let forms =
        match (device.name().starts_with("CPU") || crate::tests_all_tunings(), device.validation())
        {
            (true, _) => &FORMS[..],
            (false, None) => &FORMS[..2],
            (false, Some(_)) => &FORMS[2..],
        };
    for (seed, lengths) in (0..).zip(mixes()) {
        for &(features, is_hidden) in forms {
            let mut rng = Rng::with_seed(seed);
            let rows = random_rows(&mut rng, &lengths, features);
            let ragged = upload(device, &rows, features, is_hidden)?;
            let name = format!("mix {seed} with {features} features, hidden: {is_hidden}");
            let _named = NamedOnPanic(&name);
            check(&mut Case { rows, features, ragged, is_hidden, rng })
                .map_err(|error| format!("{name}: {error}"))?;
        }
    }
    Ok(())
}

struct NamedOnPanic<'a>(&'a str);

impl Drop for NamedOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("failed on {}", self.0);
        }
    }
}

impl Case {
    pub fn lengths(&self) -> Vec<usize> {
        self.rows.iter().map(Vec::len).collect()
    }

    /// Another random array in the same form.
    pub fn another(
        &mut self,
        device: &Device,
        lengths: &[usize],
        features: usize,
    ) -> sprag::Result<(Rows<i32>, Ragged<i32>)> {
        let rows = random_rows(&mut self.rng, lengths, features);
        upload(device, &rows, features, self.is_hidden).map(|ragged| (rows, ragged))
    }

    /// `function` of each row's values of each feature, row after row.
    pub fn per_series<U>(&self, function: impl Fn(&[i32]) -> U) -> Vec<U> {
        let series = self.rows.iter().flat_map(|row| {
            (0..self.features).map(move |k| row.iter().map(|item| item[k]).collect::<Vec<_>>())
        });
        series.map(|series| function(&series)).collect()
    }

    /// The rows in which each feature has been replaced by `function` of it, and cut to `most` items.
    pub fn map_series<U: Copy>(&self, most: usize, function: impl Fn(&[i32]) -> Vec<U>) -> Rows<U> {
        let series = self.per_series(function);
        let item = |row: usize, place: usize| {
            series[row * self.features..][..self.features].iter().map(|s| s[place]).collect()
        };
        (0..self.rows.len())
            .map(|row| (0..self.rows[row].len().min(most)).map(|place| item(row, place)).collect())
            .collect()
    }
}

/// Few distinct values, so that there are ties.
pub fn random_rows(rng: &mut Rng, lengths: &[usize], features: usize) -> Rows<i32> {
    let mut item = || (0..features).map(|_| rng.i32(-9..10)).collect();
    lengths.iter().map(|&len| (0..len).map(|_| item()).collect()).collect()
}

/// A hidden array is all that makes work harder: only the device knows its numbers of rows and
/// items, it has room for more of both, and its items are lazy and depend on their rows.
pub fn upload(
    device: &Device,
    rows: &Rows<i32>,
    features: usize,
    is_hidden: bool,
) -> sprag::Result<Ragged<i32>> {
    if !is_hidden {
        return Ragged::from_items(device, features, rows);
    }
    let shifted = map_scalars(rows, |row, _, _, scalar| scalar - row as i32);
    let padded = [vec![vec![vec![77; features]; 2]], shifted].concat();
    let is_kept = device.tabulate(padded.len(), |row| row.gt(0));
    let kept = Ragged::from_items(device, features, &padded)?.filter_rows(&is_kept)?.collect()?;
    Ok(kept.map_indexed(|scalar, at| scalar + at.row.cast::<i32>()))
}

pub fn map_rows<T, U>(
    rows: &Rows<T>,
    function: impl FnMut(&Vec<Vec<T>>) -> Vec<Vec<U>>,
) -> Rows<U> {
    rows.iter().map(function).collect()
}

/// `function` of each scalar's row, place, feature and value.
pub fn map_scalars<T: Copy, U>(
    rows: &Rows<T>,
    function: impl Fn(usize, usize, usize, T) -> U,
) -> Rows<U> {
    let item = |row, (place, item): (usize, &Vec<T>)| {
        item.iter().enumerate().map(|(k, &v)| function(row, place, k, v)).collect()
    };
    rows.iter()
        .enumerate()
        .map(|(row, items)| items.iter().enumerate().map(|each| item(row, each)).collect())
        .collect()
}

pub fn read<T: Element>(ragged: &Ragged<T>) -> sprag::Result<Rows<T>> {
    ragged.read_host().wait()?.to_nested()
}

#[track_caller]
pub fn assert_rows<T: Element + PartialEq + Debug>(ragged: &Ragged<T>, expected: &Rows<T>) {
    match read(ragged) {
        Ok(found) => assert_same(&found, expected),
        Err(error) => panic!("{error}"),
    }
}
