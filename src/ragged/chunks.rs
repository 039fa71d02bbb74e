//! Flat arrays as items of several features.

use super::lists::Lists;
use super::rows::Rows;
use crate::array::Flat;
use crate::backend::{Extent, FaultKind, NO_ITEM, Site};
use crate::error::SourceLine;
use crate::ir::Builtin;
use crate::{Array, Element, Error, Result};

/// A flat array seen as items of several features, from [`Array::chunks`]. Where one is wanted, a
/// plain `&Array` gives items of one feature.
#[derive(Clone, Debug)]
pub struct Chunks<T> {
    pub(super) scalars: Array<T>,
    pub(super) features: usize,
}

impl<T: Element> Array<T> {
    /// This array as items of `features` scalars each, for a [ragged](crate::Ragged) array to hold.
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
    pub(crate) fn parts(&self) -> Result<(&Flat, u32)> {
        Ok((self.scalars.flat()?, feature_count(self.features)?))
    }

    /// These items in `rows`, which must hold them all.
    pub(super) fn divide(&self, rows: &Rows, at: SourceLine) -> Result<Lists> {
        let (scalars, features) = self.parts()?;
        rows.blank(features, at)?.filled(scalars, at)
    }

    pub(super) fn count(&self, at: SourceLine) -> Result<Extent> {
        let (scalars, features) = self.parts()?;
        scalars.whole_items(features, at)
    }
}

impl Flat {
    /// How many items of `features` these scalars are, which must be whole.
    pub fn whole_items(&self, features: u32, at: SourceLine) -> Result<Extent> {
        let Extent { capacity, count } = &self.extent;
        match (features, count) {
            (0, _) => Error::invalid(
                "items of no features cannot be counted: give their lengths or their row ids",
                at,
            ),
            (1, _) => Ok(self.extent.clone()),
            (_, None) => {
                Extent::try_new(whole_items(*capacity as usize, features as usize, at)? as u64)
            }
            _ => self.derived_extent((capacity / features).into(), &[&self.extent], at, |b| {
                let (item, len) = (b.word(NO_ITEM), self.extent.emit(b));
                let items = b.apply_const(Builtin::Div, len, features.into());
                let whole = b.apply_const(Builtin::Mul, items, features.into());
                Site(FaultKind::Length, at).holds(b, item, len, whole);
                items
            }),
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
