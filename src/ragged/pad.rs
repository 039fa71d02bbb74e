//! To a dense array with a mask, and back.

use std::panic::Location;

use super::offsets::Offsets;
use super::rows::{Rows, split};
use super::{Chunks, Ragged};
use crate::array::{Flat, Word};
use crate::backend::{Extent, FaultKind, Site};
use crate::{Array, Element, Result, Traced};

/// # Padding
impl<T: Element> Ragged<T> {
    /// A dense array of rows by `width` by features, with `fill` after each row's items, and a mask
    /// of rows by `width` that is set where there is an item. Both are lazy.
    ///
    /// A longer row is a [`CapacityExceeded`](crate::Error::CapacityExceeded) that names it, when a
    /// result is read. Ask for the [`longest_row`](Self::longest_row), or cut them with
    /// [`select_items`](Self::select_items).
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let rows = sprag::Ragged::from_rows(&device, &[vec![1, 2], vec![3]])?;
    /// let (dense, mask) = rows.pad(2, -1)?;
    /// assert_eq!(dense.read().wait()?, [1, 2, 3, -1]);
    /// let back = sprag::Ragged::from_padded(&dense, &mask, [2, 2])?;
    /// assert!(back.equals(&rows).wait()?);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn pad(&self, width: usize, fill: T) -> Result<(Array<T>, Array<bool>)> {
        self.with(|lists, at| {
            let (rows, width) = (&lists.rows, Extent::try_new(width as u64)?.capacity);
            let lengths = rows.each_row().generate_words(at, |row| {
                Site(FaultKind::Capacity, at).passes(row, rows.len(row), width.capture());
                rows.len(row)
            });
            let lengths = lengths?.collect(at)?;
            let slots = Flat::blank(&rows.device, &rows.each_row().len_times(width as usize, at)?);
            let find = |slot: Word| {
                let row = slot / width;
                let place = slot - row * width;
                (row, place, place.lt(lengths.word(row)))
            };
            let scalars = Flat::blank(&rows.device, &slots.len_times(lists.features as usize, at)?);
            let dense = scalars.generate(at, |index| {
                let (slot, feature) = split(index, lists.features);
                let (row, place, is_item) = find(slot);
                let scalar = T::join(&mut lists.get_if(
                    Some(is_item),
                    row,
                    rows.start(row) + place,
                    feature,
                ));
                T::split(is_item.select::<T>(scalar, fill.capture()))
            });
            Ok((dense?.typed(), slots.generate(at, |slot| find(slot).2.handles())?.typed()))
        })
    }

    /// The items of a dense array of this `shape`, rows by width, whose flag in `mask` is set.
    #[track_caller]
    pub fn from_padded(
        items: impl Into<Chunks<T>>,
        mask: &Array<bool>,
        shape: [usize; 2],
    ) -> Result<Self> {
        let ([rows, width], at) = (shape, Location::caller());
        let rows = Rows::upload(
            &mask.flat()?.device,
            Offsets::from_lengths(std::iter::repeat_n(width, rows))?,
        )?;
        Ok(items.into().divide(&rows, at)?.filter(&mask.chunks(1).divide(&rows, at)?, at)?.typed())
    }
}
