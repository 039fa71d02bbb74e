//! Joining any number of arrays along each axis. Each input is read once, by a kernel of its own.

use std::panic::Location;

use super::Ragged;
use super::chunks::feature_count;
use super::lists::Lists;
use super::rows::Rows;
use crate::array::store;
use crate::backend::{Extent, FaultKind, Site};
use crate::error::SourceLine;
use crate::{Element, Error, Result, lit};

/// The first array, which must have as many rows as all the others, in the same outer levels.
fn beside_all(parts: &[Lists], at: SourceLine) -> Result<Lists> {
    parts[1..].iter().try_fold(parts[0].clone(), |first, part| first.beside(part, at))
}

pub(crate) fn concat_rows(parts: &[Lists], at: SourceLine) -> Result<Lists> {
    let mut joined = parts[0].clone();
    joined.clear()?;
    let len =
        Extent::try_new(parts.iter().map(|part| u64::from(part.scalars.extent.capacity)).sum())?;
    joined.scalars.reserve(len.capacity.into(), at)?;
    parts.iter().try_for_each(|part| joined.extend(part, at))?;
    Ok(joined)
}

pub(crate) fn concat_items(parts: &[Lists], at: SourceLine) -> Result<Lists> {
    let first = beside_all(parts, at)?;
    let (mut ends, mut items, mut longest) =
        (first.rows.ends(), first.rows.each_item(), first.rows.longest);
    for part in &parts[1..] {
        part.require_features(first.features, at)?;
        ends = ends.generate_words(at, |row| ends.word(row) + part.rows.end(row))?;
        items.extent = items.len_plus(&part.rows.items, at)?;
        longest = longest.saturating_add(part.rows.longest);
    }
    let joined =
        first.reshaped(&Rows::from_ends(&ends, items.extent, longest, at)?, first.features, at)?;
    let (columns, each_row) =
        (joined.scalars.allocate(&first.scalars.types())?, joined.rows.each_row());

    // Where each row's next item goes, and how far a part's items in that row must move.
    let mut next = each_row.generate_words(at, |row| joined.rows.start(row))?;
    for part in [&first].into_iter().chain(&parts[1..]) {
        let shifts = each_row
            .generate_words(at, |row| next.word(row) - part.rows.start(row))?
            .collect(at)?;
        part.for_each(at, |p| {
            store(&columns, p.index + shifts.word(p.row) * lit(part.features), part.own(p).rest())
        })?;
        next = each_row.generate_words(at, |row| shifts.word(row) + part.rows.end(row))?;
    }
    Ok(joined.with_scalars(first.scalars.sibling(&joined.scalars.extent, &columns)))
}

/// The rows that arrays have side by side, where a row of one item stretches to fit.
fn stretched_rows(first: &Rows, parts: &[Lists], at: SourceLine) -> Result<Rows> {
    // Rows that are all of one item change nothing, and nor do the same rows again.
    let is_ones =
        |rows: &Rows| rows.host.is_some() && rows.longest <= 1 && rows.items == first.rows;
    let mut distinct: Vec<&Rows> = Vec::new();
    for rows in [first].into_iter().chain(parts[1..].iter().map(|part| &part.rows)) {
        let is_known = is_ones(rows) || distinct.iter().any(|known| known.is_same(rows));
        distinct.extend((!is_known).then_some(rows));
    }
    match distinct[..] {
        [] => return Ok(first.clone()),
        [only] => return only.require_count(&first.rows, at),
        _ => {}
    }
    let (all, mut lengths) = (|| distinct.iter(), first.lengths(at)?);
    for rows in all() {
        lengths = lengths.generate_words(at, |row| {
            let (so_far, own) = (lengths.word(row), rows.len(row));
            (so_far.eq(lit(1)) | own.eq(lit(0))).select::<u32>(own, so_far)
        })?;
    }
    for rows in all() {
        lengths = lengths.generate_words(at, |row| {
            let (len, own) = (lengths.word(row), rows.len(row));
            let is_excused = len.eq(lit(0)) | own.eq(lit(1));
            Site(FaultKind::Row, at).passes(row, is_excused.select::<u32>(len, own), len);
            len
        })?;
    }
    let long = all().filter(|rows| rows.longest > 1).map(|rows| u64::from(rows.items.capacity));
    let capacity = Extent::try_new(long.sum::<u64>().max(first.items.capacity.into()))?.capacity;
    Rows::within(&lengths, capacity, all().map(|rows| rows.longest).fold(0, u32::max), at)
}

fn concat_features(parts: &[Lists], at: SourceLine) -> Result<Lists> {
    let first = beside_all(parts, at)?;
    let features = feature_count(
        parts.iter().map(|part| part.features as usize).fold(0, usize::saturating_add),
    )?;
    let joined = first.reshaped(&stretched_rows(&first.rows, parts, at)?, features, at)?;
    let (columns, mut before) = (joined.scalars.allocate(&first.scalars.types())?, 0);
    for part in parts {
        let is_stretched = !part.rows.is_same(&joined.rows);
        joined.rows.blank(part.features, at)?.for_each(at, |p| {
            let item = part.rows.start(p.row) + p.place.min(part.rows.len(p.row) - lit(1));
            let scalar = if is_stretched { part.get(p.row, item, p.feature) } else { part.own(p) };
            store(&columns, joined.index(p.item, p.feature + lit(before)), scalar.rest());
        })?;
        before += part.features;
    }
    Ok(joined.with_scalars(first.scalars.sibling(&joined.scalars.extent, &columns)))
}

/// # Concatenating
///
/// Each takes one or more arrays of the same depth, and copies each scalar once.
impl<T: Element> Ragged<T> {
    /// The rows of one array after another's. They must have the same features.
    #[track_caller]
    pub fn concat_rows<'a>(arrays: impl IntoIterator<Item = &'a Self>) -> Result<Self> {
        Self::concat(arrays, concat_rows)
    }

    /// In each row, the items of one array after another's. They must have the same features, and
    /// as many rows.
    ///
    /// ```
    /// # use sprag::Ragged;
    /// # let device = sprag::Device::auto()?;
    /// let a = Ragged::from_rows(&device, &[vec![1, 2], vec![]])?;
    /// let b = Ragged::from_rows(&device, &[vec![3], vec![4]])?;
    /// assert_eq!(Ragged::concat_items([&a, &b])?.read().wait()?, [vec![1, 2, 3], vec![4]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn concat_items<'a>(arrays: impl IntoIterator<Item = &'a Self>) -> Result<Self> {
        Self::concat(arrays, concat_items)
    }

    /// In each item, the features of one array after another's.
    ///
    /// A row of one item is repeated to match the others, and a row that is empty in any array is
    /// empty. Any other difference is a [`RowMismatch`](Error::RowMismatch) when a result is read.
    ///
    /// ```
    /// # use sprag::Ragged;
    /// # let device = sprag::Device::auto()?;
    /// let entities = Ragged::from_rows(&device, &[vec![1, 2], vec![]])?;
    /// let globals = Ragged::from_rows(&device, &[[8], [9]])?;
    /// let both = Ragged::concat_features([&entities, &globals])?;
    /// assert_eq!(both.read().wait()?, [vec![1, 8, 2, 8], vec![]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn concat_features<'a>(arrays: impl IntoIterator<Item = &'a Self>) -> Result<Self> {
        Self::concat(arrays, concat_features)
    }

    #[track_caller]
    fn concat<'a>(
        arrays: impl IntoIterator<Item = &'a Self>,
        join: fn(&[Lists], SourceLine) -> Result<Lists>,
    ) -> Result<Self> {
        let mut parts = Vec::new();
        for array in arrays {
            parts.push(array.lists()?);
        }
        if parts.is_empty() {
            return Error::invalid(
                "found no arrays to concatenate, expected at least one",
                Location::caller(),
            );
        }
        Ok(join(&parts, Location::caller())?.typed())
    }
}
