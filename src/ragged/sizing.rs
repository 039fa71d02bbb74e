//! Results whose size only the device can work out, and nothing bounds.

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;

use super::Ragged;
use super::lists::Lists;
use super::rows::Rows;
use crate::array::Flat;
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::{Array, Element, Pending, Result, Traced};

/// A ragged array whose number of items the host cannot bound. Either ask the device for that
/// number, or say how many to make room for.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let rows = sprag::Ragged::from_rows(&device, &[vec![1, 2, 3], vec![4]])?;
/// let pairs = rows.pairs().exact().wait()?;
/// assert_eq!(pairs.read().wait()?, [vec![(1, 2), (1, 3), (2, 3)], vec![]]);
/// let products = rows.pairs().with_capacity(100)?.map(|(a, b)| a * b).sum_rows()?; // no wait
/// assert_eq!(products.read().wait()?, [11, 0]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[must_use = "call `exact` or `with_capacity`"]
pub struct Unsized<T> {
    recipe: Result<Recipe>,
    element: PhantomData<T>,
}

/// Makes the array, given its rows.
type Fill = dyn FnOnce(&Rows) -> Result<Lists> + Send + Sync;

pub(super) struct Recipe {
    /// Of the rows. One that would not fit a `u32` is the greatest that does.
    pub lengths: Flat,
    pub longest: u32,
    pub fill: Box<Fill>,
    pub at: SourceLine,
}

impl<T: Element> Unsized<T> {
    pub(super) fn new(recipe: Result<Recipe>) -> Self {
        Self { recipe, element: PhantomData }
    }

    /// The array, once the device has counted its items. Those are lazy, so this takes no memory
    /// for them. More than an array can hold is an error.
    pub fn exact(self) -> Pending<Ragged<T>> {
        Pending::try_start(|| {
            let Recipe { lengths, longest, fill, at } = self.recipe?;
            Ok(Rows::exact(&lengths, longest, at).and_then(|rows| Ok(fill(&rows)?.typed())))
        })
    }

    /// The array, with room for this many items. It does not wait, so a plan can record it.
    ///
    /// More items than that are a [`CapacityExceeded`](crate::Error::CapacityExceeded), with their
    /// number, when a result is read.
    pub fn with_capacity(self, items: usize) -> Result<Ragged<T>> {
        let Recipe { lengths, longest, fill, at } = self.recipe?;
        let capacity = Extent::try_new(items as u64)?.capacity;
        Ok(fill(&Rows::with_room_for(&lengths, capacity, longest, at)?)?.typed())
    }
}

impl<T> fmt::Debug for Unsized<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unsized").finish_non_exhaustive()
    }
}

impl Ragged<u32> {
    /// For each of `lengths`, a row of the numbers from zero up to it. With
    /// [`zip_rows`](Self::zip_rows), this repeats each of some values a number of times.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let rows = sprag::Ragged::ranges(&device.array(&[2, 0, 3])?).exact().wait()?;
    /// assert_eq!(rows.read().wait()?, [vec![0, 1], vec![], vec![0, 1, 2]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn ranges(lengths: &Array<u32>) -> Unsized<u32> {
        let at = Location::caller();
        let fill =
            Box::new(move |rows: &Rows| rows.blank(1, at)?.generate(at, |p| p.place.handles()));
        Unsized::new(lengths.flat().cloned().map(|lengths| Recipe {
            lengths,
            longest: u32::MAX,
            fill,
            at,
        }))
    }
}
