//! Some of the places along one axis.

use std::ops::{
    Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};

use crate::array::Flat;
use crate::backend::{FaultKind, Site};
use crate::error::SourceLine;
use crate::{Error, Result};

/// Some of the places along an axis: an index, a range, a [stepped](Self::stepped) range, or a list,
/// which may repeat them. Each of those converts into one. An index keeps its axis.
///
/// ```
/// use sprag::{Ragged, Selection};
/// # let device = sprag::Device::auto()?;
/// let rows = Ragged::from_rows(&device, &[vec![1, 2, 3], vec![4], vec![5, 6]])?;
/// let view = rows.select_rows([2, 0])?.select_items(Selection::stepped(.., 2))?;
/// assert_eq!(view.read().wait()?, [vec![5], vec![1, 3]]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection(pub(super) Places);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Places {
    Range { start: usize, end: Option<usize>, step: usize },
    List(Vec<usize>),
}

impl Selection {
    /// Every `step`th place in `range`, from its start. Using a step of zero is an error.
    pub fn stepped(range: impl RangeBounds<usize>, step: usize) -> Self {
        let (start, end) = crate::array::bounds(&range);
        Self(Places::Range { start, end, step })
    }

    /// The chosen indices of `axis`, an array of which only the length matters. They must be in it.
    pub(super) fn indices(&self, axis: &Flat, at: SourceLine) -> Result<Flat> {
        let list = match &self.0 {
            &Places::Range { start, end, step } => {
                return axis.indices(at)?.slice(start, end, at)?.step_by(step, at);
            }
            Places::List(list) => list,
        };
        let len = axis.extent.capacity as usize;
        if let Some(item) = list.iter().position(|&index| index >= len) {
            return Err(Error::IndexOutOfRange { index: list[item], len, item: Some(item), at });
        }
        let indices =
            axis.device.array(&list.iter().map(|&index| index as u32).collect::<Vec<_>>())?;
        match axis.extent.count {
            None => indices.flat().cloned(),
            Some(_) => checked(indices.flat()?, axis, at),
        }
    }

    /// The chosen indices of an axis of `len` places, once [`indices`](Self::indices) has accepted it.
    pub(super) fn to_list(&self, len: usize) -> Vec<usize> {
        match &self.0 {
            &Places::Range { start, end, step } => {
                (start..end.unwrap_or(len)).step_by(step).collect()
            }
            Places::List(list) => list.clone(),
        }
    }

    /// The most times that it has any one place.
    pub(super) fn repeats(&self) -> usize {
        let Places::List(list) = &self.0 else { return 1 };
        let mut sorted = list.clone();
        sorted.sort_unstable();
        sorted.chunk_by(usize::eq).map(<[usize]>::len).max().unwrap_or(0)
    }
}

/// A copy of `indices`, with a fault if one is not in `axis`.
pub(crate) fn checked(indices: &Flat, axis: &Flat, at: SourceLine) -> Result<Flat> {
    axis.require_same_device(indices, at)?;
    let checked = indices.generate_words(at, |item| {
        Site(FaultKind::Index, at).passes(item, indices.word(item), axis.extent.len());
        indices.word(item)
    });
    checked?.collect(at)
}

macro_rules! from_ranges {
    ($($range:ty),*) => {$(
        impl From<$range> for Selection {
            fn from(range: $range) -> Self {
                Self::stepped(range, 1)
            }
        }
    )*};
}

from_ranges!(
    Range<usize>,
    RangeFrom<usize>,
    RangeTo<usize>,
    RangeInclusive<usize>,
    RangeToInclusive<usize>,
    RangeFull,
    (Bound<usize>, Bound<usize>)
);

impl From<usize> for Selection {
    fn from(index: usize) -> Self {
        [index].into()
    }
}

impl From<Vec<usize>> for Selection {
    fn from(list: Vec<usize>) -> Self {
        Self(Places::List(list))
    }
}

impl From<&[usize]> for Selection {
    fn from(list: &[usize]) -> Self {
        list.to_vec().into()
    }
}

impl From<&Vec<usize>> for Selection {
    fn from(list: &Vec<usize>) -> Self {
        list.clone().into()
    }
}

impl<const N: usize> From<[usize; N]> for Selection {
    fn from(list: [usize; N]) -> Self {
        list.to_vec().into()
    }
}
