//! Building ragged arrays from a row id or a key for each item.

use std::panic::Location;

use super::rows::{Rows, split};
use super::{Chunks, Ragged};
use crate::array::Flat;
use crate::backend::{Extent, FaultKind, Site};
use crate::error::SourceLine;
use crate::{Array, Element, Result, Traced, lit};

/// `keys` in the order that `sort` gives them and their payload, and `items` in that order too.
fn sort_items<T: Element>(
    keys: &Flat,
    items: &Chunks<T>,
    at: SourceLine,
    sort: impl FnOnce(&Flat) -> Result<[Flat; 2]>,
) -> Result<(Flat, Chunks<T>)> {
    let (scalars, features) = items.parts()?;
    keys.require_same_device(scalars, at)?;
    let scalars = scalars.with_extent(&keys.len_times(items.features, at)?, at)?;
    if features == 1 && scalars.is_light() {
        let [keys, scalars] = sort(&scalars)?;
        return Ok((keys, scalars.typed().chunks(1)));
    }
    let [keys, order] = sort(&keys.indices(at)?)?;
    let sorted = scalars.generate(at, |index| {
        let (item, feature) = split(index, features);
        scalars.get(order.word(item) * lit(features) + feature).rest()
    })?;
    Ok((keys, sorted.collect(at)?.typed().chunks(items.features)))
}

/// # Grouping
impl<T: Element> Ragged<T> {
    /// Puts each item in the row that its id names, and keeps their order there. That is a sort.
    ///
    /// An id that is not below `rows` is an [`IndexOutOfRange`](crate::Error::IndexOutOfRange).
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let (values, ids) = (device.array(&[5, 6, 7])?, device.array(&[2, 0, 2])?);
    /// let rows = sprag::Ragged::from_row_ids(&values, &ids, 3)?;
    /// assert_eq!(rows.read().wait()?, [vec![6], vec![], vec![5, 7]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn from_row_ids(
        items: impl Into<Chunks<T>>,
        ids: &Array<u32>,
        rows: usize,
    ) -> Result<Self> {
        let (ids, count, at) = (ids.flat()?, Extent::try_new(rows as u64)?, Location::caller());
        let checked = ids.generate(at, |item| {
            Site(FaultKind::Index, at)
                .passes(item, ids.word(item), count.len())
                .select::<u32>(ids.word(item), lit(0))
                .handles()
        })?;
        let (ids, items) = sort_items(ids, &items.into(), at, |payload| {
            let bits = count.capacity.max(2).next_power_of_two().ilog2();
            let sorted =
                checked.zip(payload, at)?.sort_by_words(bits, |_, pair| vec![pair[0]], at)?;
            Ok(ids.sibling(&ids.extent, &sorted).unzip(1))
        })?;
        Self::from_sorted_row_ids(items, &ids.typed(), rows)
    }

    /// Like [`from_row_ids`](Self::from_row_ids) with no sort, for ids that never fall. One that
    /// does is a [`NotSorted`](crate::Error::NotSorted).
    #[track_caller]
    pub fn from_sorted_row_ids(
        items: impl Into<Chunks<T>>,
        ids: &Array<u32>,
        rows: usize,
    ) -> Result<Self> {
        let at = Location::caller();
        let rows =
            Rows::of_sorted_ids(&ids.flat()?.settled(at)?, &Extent::try_new(rows as u64)?, at)?;
        Ok(items.into().divide(&rows, at)?.typed())
    }

    /// The distinct `keys` in ascending order, and a row for each with the items that have it, in
    /// their order. That is a sort and a scan, and the number of rows stays on the device.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let (values, keys) = (device.array(&[5, 6, 7])?, device.array(&[40u8, 9, 40])?);
    /// let (keys, groups) = sprag::Ragged::group_by(&values, &keys)?;
    /// assert_eq!(keys.zip(&groups.sum_rows()?).read().wait()?, [(9, 6), (40, 12)]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn group_by<K: Element>(
        items: impl Into<Chunks<T>>,
        keys: &Array<K>,
    ) -> Result<(Array<K>, Self)> {
        let (keys, at) = (keys.flat()?, Location::caller());
        let (sorted, items) =
            sort_items(keys, &items.into(), at, |payload| keys.sort_pairs(payload, at))?;
        let (keys, rows) = Rows::of_runs(&sorted, u64::MAX, at)?;
        Ok((keys.typed(), items.divide(&rows, at)?.typed()))
    }
}
