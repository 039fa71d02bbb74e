//! Keeping some items or some rows, in order. How many stays on the device.

use super::Ragged;
use super::lists::Lists;
use super::rows::Rows;
use crate::array::Flat;
use crate::backend::Monoid;
use crate::error::SourceLine;
use crate::{Array, Element, Expr, Result, Type};

impl Rows {
    /// The rows of the items whose flag in `mask` is set.
    pub fn filter(&self, mask: &Flat, at: SourceLine) -> Result<Self> {
        let ones = mask.generate_words(at, |item| bool::join(&mut mask.get(item)).cast())?;
        let lengths = self.reduce(&ones, &Monoid::sum(&[Type::U32]), None, at)?;
        Self::within(&lengths, self.items.capacity, self.longest, at)
    }
}

impl Lists {
    pub fn filter(&self, mask: &Self, at: SourceLine) -> Result<Self> {
        mask.require_features(1, at)?;
        let own = self.aligned(mask, at)?;
        // Two kernels read the mask, and must agree.
        let mask = own.rows.blank(1, at)?.with_scalars(mask.scalars.clone()).collect(at)?.scalars;
        let kept = own.reshaped(&own.rows.filter(&mask, at)?, own.features, at)?;
        if own.features == 1 {
            return Ok(kept.with_scalars(own.detached(at)?.filter(&mask, at)?));
        }
        let items = mask.indices(at)?.filter(&mask, at)?;
        kept.generate(at, |p| own.get(p.row, items.word(p.item), p.feature).rest())
    }

    pub fn filter_rows(&self, mask: &Flat, at: SourceLine) -> Result<Self> {
        self.scalars.require_same_device(mask, at)?;
        let mask = mask.with_extent(&self.rows.rows, at)?.collect(at)?;
        let (indices, mut outer) = (mask.indices(at)?.filter(&mask, at)?, self.outer.clone());
        if let Some(parent) = outer.last_mut() {
            *parent = parent.filter(&mask, at)?;
        }
        Ok(Self { outer, ..self.take_rows(&indices, &self.rows.gather(&indices, 1, at)?, at)? })
    }
}

/// # Filtering
///
/// None of these waits: the result has room for everything, and its counts stay on the device.
impl<T: Element> Ragged<T> {
    /// The items for which `keep` holds, in an array with one feature. Every row stays.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let rows = sprag::Ragged::from_rows(&device, &[vec![4u32, 9, 7], vec![2]])?;
    /// assert_eq!(rows.filter(|v| v.gt(5))?.read().wait()?, [vec![9, 7], vec![]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn filter(&self, keep: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Self> {
        self.filter_by(&self.map(keep))
    }

    /// The whole items whose flag is set in `mask`, which has the same rows and one feature.
    #[track_caller]
    pub fn filter_by(&self, mask: &Ragged<bool>) -> Result<Self> {
        let mask = mask.lists()?;
        self.compute(|lists, at| lists.filter(&mask, at))
    }

    /// The rows whose flag is set in `mask`.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let rows = sprag::Ragged::from_rows(&device, &[vec![4, 9], vec![], vec![2]])?;
    /// let occupied = rows.filter_rows(&rows.lengths().map(|len| len.gt(0)))?;
    /// assert_eq!(occupied.read().wait()?, [vec![4, 9], vec![2]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn filter_rows(&self, mask: &Array<bool>) -> Result<Self> {
        self.compute(|lists, at| lists.filter_rows(mask.flat()?, at))
    }
}
