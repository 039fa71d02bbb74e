//! Building ragged arrays, from the host or from flat arrays.

use std::panic::Location;

use super::Ragged;
use super::lists::Lists;
use super::offsets::Offsets;
use super::rows::Rows;
use crate::array::Flat;
use crate::backend::{Builder, Extent, FaultKind, NO_ITEM, Site};
use crate::error::SourceLine;
use crate::ir::Builtin;
use crate::{Array, Device, Element, Error, Result, Traced, lit};

/// A flat array seen as items of several features, from [`Array::chunks`]. Where one is wanted, a
/// plain `&Array` gives items of one feature.
#[derive(Clone, Debug)]
pub struct Chunks<T> {
    pub(super) scalars: Array<T>,
    pub(super) features: usize,
}

impl<T: Element> Array<T> {
    /// This array as items of `features` scalars each, for a [`Ragged`] array to hold.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let points = sprag::Ragged::from_lengths(device.arange(0, 6, 1).chunks(2), &[2, 1])?;
    /// assert_eq!(points.read().wait()?, [vec![0, 1, 2, 3], vec![4, 5]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    pub fn chunks(&self, features: usize) -> Chunks<T> {
        Chunks { scalars: self.clone(), features }
    }
}

impl<T: Element> From<&Array<T>> for Chunks<T> {
    fn from(items: &Array<T>) -> Self {
        items.chunks(1)
    }
}

impl<T: Element> Chunks<T> {
    pub(super) fn parts(&self) -> Result<(&Flat, u32)> {
        Ok((self.scalars.flat()?, feature_count(self.features)?))
    }

    /// These items in `rows`, which must hold them all.
    pub(super) fn divide(&self, rows: &Rows, at: SourceLine) -> Result<Lists> {
        let (scalars, features) = self.parts()?;
        rows.blank(features, at)?.filled(scalars, at)
    }

    /// The number of items, which must be whole.
    fn count(&self, at: SourceLine) -> Result<Extent> {
        let (scalars, features) = self.parts()?;
        match (features, &scalars.extent.count) {
            (0, _) => Error::invalid(
                "items of no features cannot be counted: give their lengths or their row ids",
                at,
            ),
            (1, _) => Ok(scalars.extent.clone()),
            (_, None) => {
                Extent::try_new(
                    whole_items(scalars.extent.capacity as usize, self.features, at)? as u64
                )
            }
            (_, Some(_)) => scalars.derived_extent(
                (scalars.extent.capacity / features).into(),
                &[&scalars.extent],
                at,
                |b: &mut Builder| {
                    let (item, len) = (b.word(NO_ITEM), scalars.extent.emit(b));
                    let items = b.apply_const(Builtin::Div, len, features.into());
                    let whole = b.apply_const(Builtin::Mul, items, features.into());
                    Site(FaultKind::Length, at).holds(b, item, len, whole);
                    items
                },
            ),
        }
    }
}

pub(super) fn feature_count(features: usize) -> Result<u32> {
    Error::check_limit("features of an item", features as u64, Extent::MAX.into())?;
    Ok(features as u32)
}

/// How many items this many scalars are.
pub(super) fn whole_items(scalars: usize, features: usize, at: SourceLine) -> Result<usize> {
    if !scalars.is_multiple_of(features) {
        return Error::invalid(
            format!("found {scalars} scalars, expected whole items of {features} features"),
            at,
        );
    }
    Ok(scalars / features.max(1))
}

impl Lists {
    pub fn upload<T: Element>(
        device: &Device,
        offsets: Offsets,
        features: usize,
        scalars: &[T],
        at: SourceLine,
    ) -> Result<Self> {
        device.array(scalars)?.chunks(features).divide(&Rows::upload(device, offsets)?, at)
    }
}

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
        let (item, feature) = super::rows::split(index, features);
        scalars.get(order.word(item) * lit(features) + feature).rest()
    })?;
    Ok((keys, sorted.collect(at)?.typed().chunks(items.features)))
}

/// # Building
///
/// Items that are on the device already are a `&Array`, or its [`chunks`](Array::chunks) if they
/// have several features. They are not copied unless they have to be sorted. What is on the host is
/// checked at once, and a mistake in what is on the device is an error when a result is read.
impl<T: Element> Ragged<T> {
    /// An array with no rows yet, whose items will have this many features.
    #[track_caller]
    pub fn new(device: &Device, features: usize) -> Result<Self> {
        Ok(Lists::upload::<T>(device, Offsets::default(), features, &[], Location::caller())?
            .typed())
    }

    /// Copies rows of items with one feature to a device.
    #[track_caller]
    pub fn from_rows(device: &Device, rows: &[impl AsRef<[T]>]) -> Result<Self> {
        let offsets = Offsets::from_lengths(rows.iter().map(|row| row.as_ref().len()))?;
        let items: Vec<T> = rows.iter().flat_map(AsRef::as_ref).copied().collect();
        Ok(Lists::upload(device, offsets, 1, &items, Location::caller())?.typed())
    }

    /// Copies rows of items to a device. Each item must have this many features.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let points = sprag::Ragged::from_items(&device, 2, &[vec![[1, 2], [3, 4]], vec![]])?;
    /// assert_eq!(points.sum_rows()?.read().wait()?, [4, 6, 0, 0]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn from_items<I: AsRef<[T]>>(
        device: &Device,
        features: usize,
        rows: &[impl AsRef<[I]>],
    ) -> Result<Self> {
        let (at, mut scalars) = (Location::caller(), Vec::new());
        let offsets = Offsets::from_lengths(rows.iter().map(|row| row.as_ref().len()))?;
        for item in rows.iter().flat_map(AsRef::as_ref).map(AsRef::as_ref) {
            Error::check_features(features, item.len(), at)?;
            scalars.extend_from_slice(item);
        }
        Ok(Lists::upload(device, offsets, features, &scalars, at)?.typed())
    }

    /// Copies an ndarray of rows by items by features, in any layout, to a device.
    #[track_caller]
    pub fn from_ndarray(device: &Device, array: &ndarray::ArrayRef3<T>) -> Result<Self> {
        let (rows, len, features) = array.dim();
        let offsets = Offsets::from_lengths(std::iter::repeat_n(len, rows))?;
        let items = Array::from_ndarray(device, array)?.chunks(features);
        Ok(items.divide(&Rows::upload(device, offsets)?, Location::caller())?.typed())
    }

    /// Divides `items` into rows of these lengths.
    ///
    /// # Errors
    ///
    /// [`LengthMismatch`](Error::LengthMismatch) unless the lengths add up to the number of items,
    /// and [`Limit`](Error::Limit) if they add up to more than an array can hold.
    #[track_caller]
    pub fn from_lengths(items: impl Into<Chunks<T>>, lengths: &[u32]) -> Result<Self> {
        let (items, offsets) =
            (items.into(), Offsets::from_lengths(lengths.iter().map(|&len| len as usize))?);
        Ok(items
            .divide(&Rows::upload(&items.scalars.flat()?.device, offsets)?, Location::caller())?
            .typed())
    }

    /// Like [`from_lengths`](Self::from_lengths), with lengths on the device. That is one scan.
    #[track_caller]
    pub fn from_length_array(items: impl Into<Chunks<T>>, lengths: &Array<u32>) -> Result<Self> {
        let (items, at) = (items.into(), Location::caller());
        let (scalars, features) = items.parts()?;
        scalars.require_same_device(lengths.flat()?, at)?;
        let rows = Rows::filling(lengths.flat()?, &items.count(at)?, at)?;
        Ok(rows.blank(features, at)?.with_scalars(scalars.clone()).typed())
    }

    /// Makes row `r` the items from `offsets[r]` up to `offsets[r + 1]`. Any items before the first
    /// offset or after the last are left out.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](Error::InvalidArgument) if there are no offsets or one falls, and
    /// [`LengthMismatch`](Error::LengthMismatch) if they go past the items.
    #[track_caller]
    pub fn from_offsets(items: impl Into<Chunks<T>>, offsets: &[u32]) -> Result<Self> {
        let (Chunks { scalars, features }, at) = (items.into(), Location::caller());
        let (first, offsets) = Offsets::from_any(offsets, at)?;
        let end =
            Extent::try_new(u64::from(first + offsets.items()).saturating_mul(features as u64))?;
        let reached = scalars.take(end.capacity as usize).flat()?.with_extent(&end, at)?;
        let rows = Rows::upload(&reached.device, offsets)?;
        Ok(reached
            .typed::<T>()
            .skip(first as usize * features)
            .chunks(features)
            .divide(&rows, at)?
            .typed())
    }

    /// Like [`from_offsets`](Self::from_offsets), with offsets on the device, such as a
    /// [`Slot`](crate::Slot)'s. They are checked there, and only they are copied.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](Error::InvalidArgument) if there are no offsets, or only the device knows
    /// how many. One that falls or goes past the items is a
    /// [`RangeOutOfBounds`](Error::RangeOutOfBounds) when a result is read.
    #[track_caller]
    pub fn from_offset_array(items: impl Into<Chunks<T>>, offsets: &Array<u32>) -> Result<Self> {
        let (items, offsets, at) = (items.into(), offsets.flat()?, Location::caller());
        let (scalars, features) = items.parts()?;
        scalars.require_same_device(offsets, at)?;
        let rows = Rows::between(offsets, &items.count(at)?, at)?;
        let first = offsets.view(0, 1, 1, at)?.keep(at)?;
        let shifted = rows
            .blank(features, at)?
            .generate(at, |p| scalars.get(first.word(lit(0)) * lit(features) + p.index).rest());
        Ok(shifted?.typed())
    }

    /// Puts each item in the row that its id names, and keeps their order there. That is a sort.
    ///
    /// An id that is not below `rows` is an [`IndexOutOfRange`](Error::IndexOutOfRange).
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
    /// does is a [`NotSorted`](Error::NotSorted).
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
        let [keys, _, ends] = sorted.runs(at)?;
        let rows = Rows::from_ends(&ends, sorted.extent, u32::MAX, at)?;
        Ok((keys.typed(), items.divide(&rows, at)?.typed()))
    }
}
