//! Choosing rows, and items within rows. Each works out the new offsets, and leaves the items lazy.

use super::lists::Lists;
use super::offsets::Offsets;
use super::rows::{Rows, split};
use super::selection::{Places, checked};
use super::sizing::Recipe;
use super::{Ragged, Selection, Unsized};
use crate::array::{Flat, Word};
use crate::backend::{Extent, FaultKind, Site};
use crate::error::SourceLine;
use crate::{Array, Element, Error, Expr, Maybe, Result, Traced, lit};

impl Rows {
    /// The lengths of the rows at `indices`.
    pub fn lengths_at(&self, indices: &Flat, at: SourceLine) -> Result<Flat> {
        indices.generate_words(at, |row| self.len(indices.word(row)))
    }

    /// The rows at `indices`, which have none of these more often than `repeats`.
    pub fn gather(&self, indices: &Flat, repeats: usize, at: SourceLine) -> Result<Self> {
        let most = u64::from(indices.extent.capacity) * u64::from(self.longest);
        let capacity = Extent::try_new(
            most.min(u64::from(self.items.capacity).saturating_mul(repeats as u64)),
        )?;
        Self::within(&self.lengths_at(indices, at)?, capacity.capacity, self.longest, at)
    }

    /// The chosen rows, and their indices.
    pub fn select(&self, selection: &Selection, at: SourceLine) -> Result<(Self, Flat)> {
        let indices = selection.indices(&self.each_row(), at)?;
        let Some(offsets) = &self.host else {
            return Ok((self.gather(&indices, selection.repeats(), at)?, indices));
        };
        let chosen = selection.to_list(offsets.rows() as usize);
        let lengths: Vec<usize> = chosen.into_iter().map(|row| offsets.range(row).len()).collect();
        Ok((Self::upload(&self.device, Offsets::from_lengths(lengths.into_iter())?)?, indices))
    }
}

impl Lists {
    /// The rows at `indices`, given what they make up.
    pub fn take_rows(&self, indices: &Flat, rows: &Rows, at: SourceLine) -> Result<Self> {
        let shifts = rows
            .each_row()
            .generate_words(at, |row| self.rows.start(indices.word(row)) - rows.start(row));
        let shifts = shifts?.collect(at)?;
        let mut sources =
            rows.blank(1, at)?.generate(at, |p| (p.item + shifts.word(p.row)).handles())?;
        if self.features > 1 {
            sources = sources.collect(at)?;
        }
        rows.blank(self.features, at)?.generate(at, |p| {
            self.get(indices.word(p.row), sources.scalars.word(p.item), p.feature).rest()
        })
    }

    /// In `rows`, the items of this array's rows at the places that `source` gives for each place.
    fn take_items(
        &self,
        rows: &Rows,
        at: SourceLine,
        source: impl FnOnce(super::ItemPosition) -> Word,
    ) -> Result<Self> {
        self.reshaped(rows, self.features, at)?
            .generate(at, |p| self.get(p.row, self.rows.start(p.row) + source(p), p.feature).rest())
    }

    pub fn select_items(&self, selection: &Selection, at: SourceLine) -> Result<Self> {
        let own = &self.rows;
        let &Places::Range { start, end, step } = &selection.0 else {
            return self.select_places(selection, at);
        };
        let any = Flat::blank(&own.device, &Extent::exactly(own.longest));
        if let Some(limit) = end.filter(|&end| start > end) {
            return Err(Error::RangeOutOfBounds { bound: start, limit, item: None, at });
        }
        let [start, end, stride] = [start, end.unwrap_or(usize::MAX), step]
            .map(|n| n.min(own.longest.max(1) as usize) as u32);
        let longest = any
            .view(start as usize, 1, (end - start) as usize, at)?
            .step_by(step, at)?
            .extent
            .capacity;
        let lengths = own.each_row().generate_words(at, |row| {
            own.len(row).min(end).saturating_sub(start).div_ceil(stride)
        })?;
        self.take_items(&Rows::within(&lengths, own.items.capacity, longest, at)?, at, |p| {
            start + p.place * stride
        })
    }

    /// The same list of places from every row, which must have them all.
    fn select_places(&self, list: &Selection, at: SourceLine) -> Result<Self> {
        let own = &self.rows;
        let places = list.indices(&Flat::blank(&own.device, &Extent::exactly(Extent::MAX)), at)?;
        let (count, last) = (places.extent.capacity, list.to_list(0).into_iter().max());
        let lengths = own.each_row().generate_words(at, |row| {
            last.map(|last| {
                Site(FaultKind::Index, at).passes(row, (last as u32).capture(), own.len(row))
            });
            count.capture()
        })?;
        let capacity = Extent::try_new(u64::from(own.rows.capacity) * u64::from(count))?.capacity;
        self.take_items(&Rows::within(&lengths, capacity, count, at)?, at, |p| places.word(p.place))
    }

    pub fn gather_items(&self, indices: &Self, at: SourceLine) -> Result<Self> {
        if indices.features != 1 {
            indices.require_features(self.features, at)?;
        }
        let indices = indices.beside(self, at)?;
        indices.reshaped(&indices.rows, self.features, at)?.generate(at, |p| {
            let place = u32::join(&mut indices.get(p.row, p.item, p.feature));
            let is_inside = Site(FaultKind::Index, at).passes(p.item, place, self.rows.len(p.row));
            self.get_if(Some(is_inside), p.row, self.rows.start(p.row) + place, p.feature).rest()
        })
    }

    /// For each row and feature, the scalar at the place that `place` gives for that index and row.
    fn pick<T: Element>(
        &self,
        at: SourceLine,
        place: impl FnOnce(Word, Word) -> (Expr<bool>, Word),
    ) -> Result<Flat> {
        let extent = self.rows.each_row().len_times(self.features as usize, at)?;
        Flat::blank(&self.rows.device, &extent).generate(at, |index| {
            let (row, feature) = split(index, self.features);
            let (is_some, place) = place(index, row);
            let scalar = T::join(&mut self.get_if(
                Some(is_some),
                row,
                self.rows.start(row) + place,
                feature,
            ));
            Maybe::<T>::new(is_some, scalar).handles()
        })
    }
}

/// # Selecting
///
/// These give views: they work out new offsets now, and the items are lazy. Choosing rows of a
/// nested array leaves its outer levels behind; [`select_outer`](Self::select_outer) keeps them.
impl<T: Element> Ragged<T> {
    /// The scalars of one row, item after item.
    #[track_caller]
    pub fn row(&self, row: usize) -> Result<Array<T>> {
        Ok(self.select_rows(row)?.flatten())
    }

    /// The chosen rows, which must exist.
    ///
    /// If only the device knows the lengths, the result has room for all the items as often as any
    /// row is repeated. [`gather_rows`](Self::gather_rows) can then take less.
    #[track_caller]
    pub fn select_rows(&self, rows: impl Into<Selection>) -> Result<Self> {
        self.compute(|lists, at| {
            let (rows, indices) = lists.rows.select(&rows.into(), at)?;
            lists.take_rows(&indices, &rows, at)
        })
    }

    /// The rows at `indices`, which may repeat. One out of range is an
    /// [`IndexOutOfRange`](Error::IndexOutOfRange).
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let rows = sprag::Ragged::from_rows(&device, &[vec![1, 2], vec![3]])?;
    /// let batch = rows.gather_rows(&device.array(&[1, 0, 1])?).exact().wait()?;
    /// assert_eq!(batch.read().wait()?, [vec![3], vec![1, 2], vec![3]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn gather_rows(&self, indices: &Array<u32>) -> Unsized<T> {
        Unsized::new(self.with(|lists, at| {
            let (indices, lists) =
                (checked(indices.flat()?, &lists.rows.each_row(), at)?, lists.clone());
            let (lengths, longest) = (lists.rows.lengths_at(&indices, at)?, lists.rows.longest);
            Ok(Recipe {
                lengths,
                longest,
                fill: Box::new(move |rows| lists.take_rows(&indices, rows, at)),
                at,
            })
        }))
    }

    /// The chosen items of each row. A range is cut to fit each row. An index or a list must be in
    /// every row, or is an [`IndexOutOfRange`](Error::IndexOutOfRange) whose item is the first
    /// row that is too short.
    #[track_caller]
    pub fn select_items(&self, items: impl Into<Selection>) -> Result<Self> {
        self.compute(|lists, at| lists.select_items(&items.into(), at))
    }

    /// The items of each row from last to first.
    #[track_caller]
    pub fn reverse_rows(&self) -> Self {
        self.derive(|lists, at| lists.take_items(&lists.rows, at, |p| p.len - lit(1) - p.place))
    }

    /// For each row of `places`, the items at those places in the same row of this array. With one
    /// feature, a place takes a whole item, and with as many as this array, each takes its own.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let rows = sprag::Ragged::from_rows(&device, &[vec![10, 20], vec![30]])?;
    /// let places = sprag::Ragged::from_rows(&device, &[vec![1, 1, 0], vec![]])?;
    /// assert_eq!(rows.gather_items(&places).read().wait()?, [vec![20, 20, 10], vec![]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn gather_items(&self, places: &Ragged<u32>) -> Self {
        let places = places.lists();
        self.derive(|lists, at| lists.gather_items(&places?, at))
    }

    /// For each row and feature, the scalar at its place in `places`, such as an
    /// [`argmax_rows`](Self::argmax_rows) gives.
    #[track_caller]
    pub fn pick(&self, places: &Array<Option<u32>>) -> Array<Option<T>> {
        Array::new(self.with(|lists, at| {
            let places = lists.one_item_a_row(places.flat()?, at)?;
            lists.pick::<T>(at, |index, row| {
                let (is_some, place) = <(bool, u32)>::join(&mut places.get(index));
                let len = lists.rows.len(row).max((!is_some).cast::<u32>());
                (is_some & Site(FaultKind::Index, at).passes(row, place, len), place)
            })
        }))
    }

    /// The features of each row's first item, or `None`s for an empty row.
    #[track_caller]
    pub fn firsts(&self) -> Array<Option<T>> {
        Array::new(self.with(|lists, at| {
            lists.pick::<T>(at, |_, row| (lists.rows.len(row).gt(lit(0)), lit(0)))
        }))
    }

    /// The features of each row's last item, or `None`s for an empty row.
    #[track_caller]
    pub fn lasts(&self) -> Array<Option<T>> {
        let last = |len: Word| (len.gt(lit(0)), len - lit(1));
        Array::new(self.with(|lists, at| lists.pick::<T>(at, |_, row| last(lists.rows.len(row)))))
    }
}
