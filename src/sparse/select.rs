//! Some of a tensor's entries, chosen by their coordinates.

use std::ops::RangeBounds;
use std::panic::Location;

use super::Sparse;
use super::axis::Axis;
use super::entries::{Entries, inside};
use super::infer::Target;
use super::tensor::Tensor;
use crate::array::{Flat, Word, bounds};
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::{Array, Element, Error, Expr, Pending, Result, Traced};

impl Tensor {
    fn slice(
        &self,
        dimension: usize,
        start: usize,
        end: Option<usize>,
        at: SourceLine,
    ) -> Result<Self> {
        let size = self.size(dimension, at)?;
        let end = end.unwrap_or(size);
        if let Some((bound, limit)) = [(end, size), (start, end)].into_iter().find(|(a, b)| a > b) {
            return Err(Error::RangeOutOfBounds { bound, limit, item: None, at });
        }
        let shifted = self.entries(at)?.shifted(dimension, (start as u32).wrapping_neg(), at)?;
        let mut kept = shifted.filter(at, |own, _| own[dimension].lt((end - start) as u32))?;
        kept.shape[dimension] = end - start;
        kept.pack(&self.alike(), at)
    }

    /// The entries for which `keep` holds of their distance above the diagonal.
    fn band(&self, at: SourceLine, keep: impl FnOnce(Expr<i32>) -> Expr<bool>) -> Result<Self> {
        self.matrix_shape(at)?;
        let kept = self.entries(at)?.filter(at, |own, _| keep((own[1] - own[0]).cast()))?;
        kept.pack(&self.alike(), at)
    }

    async fn select(&self, dimension: usize, indices: &Flat, at: SourceLine) -> Result<Self> {
        let size = self.size(dimension, at)?;
        self.values.require_same_device(indices, at)?;
        let source = self.kept_in_order(&self.order_from(dimension), at)?;
        let (finder, indices) = (source.finder(at)?, indices.shrunk(at).await?);
        let [starts, lengths] =
            finder.spans(&indices, at, |k| inside(k, indices.word(k), size, at))?;
        let rows = Rows::exact(&lengths, u32::MAX, at).await?;

        let entries = source.stored_entries(at)?;
        let sources =
            rows.blank(1, at)?.generate(at, |p| (starts.word(p.row) + p.place).handles())?;
        let items = entries.items(at)?.gather(&sources.collect(at)?.scalars, at)?;
        let mut chosen = entries.with_items(&items);
        chosen.shape[dimension] = rows.rows.capacity as usize;
        chosen.axes[dimension] = Axis::Rows(rows);
        chosen.pack(&Target::inferred(self.format.clone()), at)
    }

    /// For each of `places`, whether there is an entry at its `coordinates`, and then the value or zero.
    pub fn look_up(
        &self,
        places: &Flat,
        at: SourceLine,
        coordinates: impl FnOnce(Word) -> Vec<Word>,
    ) -> Result<Flat> {
        let tensor = self.canonical(at)?;
        let finder = tensor.finder(at)?;
        let found =
            places.generate(at, |index| finder.find(&coordinates(index)).maybe(&tensor.values));
        found?.collect(at)
    }
}

/// # Selecting
///
/// A tensor that comes of these has the levels of this one, and its widths unless those have to grow.
impl<T: Element> Sparse<T> {
    /// The part whose coordinates on `dimension` are in `range`, counted from its start.
    ///
    /// # Errors
    ///
    /// [`RangeOutOfBounds`](Error::RangeOutOfBounds) unless the range is inside the dimension.
    #[track_caller]
    pub fn slice(&self, dimension: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let (start, end) = bounds(&range);
        self.compute(|tensor, at| tensor.slice(dimension, start, end, at))
    }

    /// The tensor whose slice `k` on `dimension` is this one's slice `indices[k]`. Those may repeat,
    /// so only the device can tell its size. One out of range is an
    /// [`IndexOutOfRange`](Error::IndexOutOfRange).
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let a = sprag::Sparse::from_diagonal(&device.array(&[5, 6])?)?;
    /// let rows = a.select(0, &device.array(&[1, 1, 0])?).wait()?;
    /// assert_eq!(rows.to_dense()?.read().wait()?, [0, 6, 0, 6, 5, 0]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn select(&self, dimension: usize, indices: &Array<u32>) -> Pending<Self> {
        let (at, tensor, indices) = (Location::caller(), self.tensor.clone(), indices.clone());
        Pending::of_steps(async move {
            Ok(tensor.select(dimension, indices.flat()?, at).await?.typed())
        })
    }

    /// [`select`](Self::select) on the first dimension.
    #[track_caller]
    pub fn select_rows(&self, indices: &Array<u32>) -> Pending<Self> {
        self.select(0, indices)
    }

    /// The entries of a matrix on and below the diagonal that is `offset` above the main one.
    #[track_caller]
    pub fn lower_triangle(&self, offset: i32) -> Result<Self> {
        self.compute(|tensor, at| tensor.band(at, |above| above.le(offset)))
    }

    /// The entries of a matrix on and above the diagonal that is `offset` above the main one.
    #[track_caller]
    pub fn upper_triangle(&self, offset: i32) -> Result<Self> {
        self.compute(|tensor, at| tensor.band(at, |above| above.ge(offset)))
    }

    /// The diagonal of a matrix that is `offset` above the main one, with zeros where nothing is stored.
    #[track_caller]
    pub fn diagonal(&self, offset: i32) -> Result<Array<T>> {
        let at = Location::caller();
        let [rows, columns] = self.tensor.matrix_shape(at)?.map(|size| size as u32);
        let (top, left) = (offset.min(0).unsigned_abs(), offset.max(0).unsigned_abs());
        let len = Extent::exactly(rows.saturating_sub(top).min(columns.saturating_sub(left)));
        let places = Flat::blank(self.device(), &len);
        let [_, values] = self.tensor.look_up(&places, at, |k| vec![k + top, k + left])?.unzip(1);
        Ok(values.typed())
    }

    /// The value that is stored at each place, if any is, given an array of coordinates for each
    /// dimension. That is a binary search on each sparse level. A place outside the shape is an
    /// [`IndexOutOfRange`](Error::IndexOutOfRange).
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let a = sprag::Sparse::from_diagonal(&device.array(&[5, 6])?)?;
    /// let (rows, columns) = (device.array(&[1, 0])?, device.array(&[1, 1])?);
    /// assert_eq!(a.get(&[&rows, &columns])?.read().wait()?, [Some(6), None]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn get(&self, coordinates: &[&Array<u32>]) -> Result<Array<Option<T>>> {
        let at = Location::caller();
        let first = coordinates.first().map(|own| own.flat()).transpose()?;
        let count = first.map_or(Extent::exactly(1), |first| first.extent.clone());
        let places = Entries::from_arrays(
            self.shape(),
            coordinates,
            &Flat::blank(self.device(), &count),
            at,
        )?;
        let keys = places.keys(&places.dimensions(), at)?;
        Ok(self.tensor.look_up(&keys, at, |index| keys.words(index))?.typed())
    }
}
