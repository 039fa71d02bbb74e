//! Building ragged arrays, from the host or from flat arrays.

use std::panic::Location;

use super::lists::Lists;
use super::offsets::Offsets;
use super::rows::Rows;
use super::{Chunks, Ragged};
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::{Array, Device, Element, Error, Result, lit};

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

/// # Building
///
/// Items that are on the device already are a `&Array`, or its [`chunks`](Array::chunks) if they
/// have several features. They are not copied, unless only the device can compare their number with
/// the rows'. What is on the host is checked at once, and a mistake in what is on the device is an
/// error when a result is read.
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
}
