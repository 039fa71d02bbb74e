//! A tensor as a list of entries. Every format gives one, and [`pack`](super::pack) makes any format
//! of one, so an operation is written once, on this.

use super::audit::Audit;
use super::axis::Axis;
use crate::array::{Flat, Word};
use crate::backend::{Extent, FaultKind, Monoid, Site};
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::trace::Handle;
use crate::{Error, Expr, Result, Traced, lit};

/// The most dimensions of a tensor.
const MOST_DIMENSIONS: u64 = 32;

/// All of its arrays have the very same [`Extent`], and may be lazy.
#[derive(Clone)]
pub(super) struct Entries {
    pub shape: Vec<usize>,
    /// The coordinates on each dimension.
    pub axes: Vec<Axis>,
    pub values: Flat,
    /// The dimensions that the entries are known to be sorted by, from the most significant.
    pub order: Vec<usize>,
    /// Whether it is known that no two have the same coordinates.
    pub is_unique: bool,
}

pub(super) fn require_shape(shape: &[usize]) -> Result<()> {
    Error::check_limit("dimensions of a tensor", shape.len() as u64, MOST_DIMENSIONS)?;
    let largest = shape.iter().max().map_or(0, |&size| size as u64);
    Error::check_limit("the size of a dimension", largest, Extent::MAX.into())
}

/// How many places a shape has, or the greatest `u64` if it has more.
pub(super) fn volume(sizes: impl IntoIterator<Item = usize>) -> u64 {
    sizes.into_iter().fold(1, |volume, size| volume.saturating_mul(size as u64))
}

impl Entries {
    /// Entries in no order, from items that are their coordinates and then their values.
    pub fn from_items(shape: &[usize], items: &Flat) -> Self {
        let axes = (0..shape.len()).map(|k| Axis::Listed(items.components(k..k + 1))).collect();
        let [_, values] = items.unzip(shape.len());
        Self { shape: shape.into(), axes, values, order: Vec::new(), is_unique: false }
    }

    /// The same for items from outside, with a fault if a coordinate is not inside the shape.
    pub fn checked(shape: &[usize], items: &Flat, at: SourceLine) -> Result<Self> {
        require_shape(shape)?;
        let (items, audit) = (items.keep(at)?, Audit::new(&items.device, at)?);
        audit.check(&items.extent, |item| {
            let mut scalars = items.get(item);
            shape.iter().for_each(|&size| _ = inside(item, scalars.word(), size, at));
        })?;
        Ok(Self::from_items(shape, &audit.vouch(&items)?))
    }

    /// The coordinates on these dimensions, as one array.
    pub fn keys(&self, dimensions: &[usize], at: SourceLine) -> Result<Flat> {
        let blank = self.values.sibling(&self.values.extent, &[]);
        dimensions.iter().try_fold(blank, |keys, &k| keys.zip(&self.axes[k].listed(at)?, at))
    }

    /// A row for each coordinate on `dimension`, which they must be sorted by.
    pub fn rows(&self, dimension: usize, at: SourceLine) -> Result<Rows> {
        self.axes[dimension].rows(&Extent::exactly(self.shape[dimension] as u32), at)
    }

    pub fn dimensions(&self) -> Vec<usize> {
        (0..self.shape.len()).collect()
    }

    /// All the coordinates of each entry, and then its value.
    pub fn items(&self, at: SourceLine) -> Result<Flat> {
        self.keys(&self.dimensions(), at)?.zip(&self.values, at)
    }

    /// Entries of which as much is known, from [items](Self::items).
    pub fn with_items(&self, items: &Flat) -> Self {
        let (order, is_unique) = (self.order.clone(), self.is_unique);
        Self { order, is_unique, ..Self::from_items(&self.shape, items) }
    }

    /// The lazy array of `function` of each entry's coordinates and value.
    pub fn generate(
        &self,
        at: SourceLine,
        function: impl FnOnce(&[Word], Vec<Handle>) -> Vec<Handle>,
    ) -> Result<Flat> {
        let keys = self.keys(&self.dimensions(), at)?;
        keys.generate(at, |entry| function(&keys.words(entry), self.values.get(entry).rest()))
    }

    /// The entries whose coordinates and value pass `keep`, in one scan.
    pub fn filter(
        &self,
        at: SourceLine,
        keep: impl FnOnce(&[Word], Vec<Handle>) -> Expr<bool>,
    ) -> Result<Self> {
        let mask = self.generate(at, |coordinates, value| keep(coordinates, value).handles())?;
        Ok(self.with_items(&self.items(at)?.filter(&mask, at)?))
    }

    /// The same entries with only these dimensions, in this order.
    pub fn with_dimensions(&self, dimensions: &[usize]) -> Self {
        let renamed = |old: &usize| dimensions.iter().position(|own| own == old);
        Self {
            shape: dimensions.iter().map(|&k| self.shape[k]).collect(),
            axes: dimensions.iter().map(|&k| self.axes[k].clone()).collect(),
            values: self.values.clone(),
            order: self.order.iter().map_while(renamed).collect(),
            is_unique: self.is_unique && dimensions.len() == self.shape.len(),
        }
    }

    /// The place of each entry in a dense array of these dimensions, and how long that is.
    pub fn places(&self, dimensions: &[usize], at: SourceLine) -> Result<(Axis, Extent)> {
        let len = Extent::try_new(volume(dimensions.iter().map(|&k| self.shape[k])))?;
        let places = dimensions.iter().try_fold(Axis::Zero(self.values.clone()), |outer, &k| {
            outer.refined(&self.axes[k], self.shape[k] as u32, at)
        });
        Ok((places?, len))
    }

    /// Each run of entries with the same coordinates, as an entry with no value and as a row.
    /// They must be sorted by every dimension, and have no more than `most` runs.
    pub fn distinct(&self, most: u32, at: SourceLine) -> Result<(Self, Rows)> {
        let (firsts, rows) =
            Rows::of_runs(&self.all_keys(at)?, self.volume().min(most.into()), at)?;
        Ok((Self { is_unique: true, ..self.with_items(&firsts.unzip(self.shape.len())[0]) }, rows))
    }

    /// The coordinates on every dimension, or a zero if there are none.
    fn all_keys(&self, at: SourceLine) -> Result<Flat> {
        match self.shape.is_empty() {
            true => Axis::Zero(self.values.clone()).listed(at),
            false => self.keys(&self.dimensions(), at),
        }
    }

    pub fn volume(&self) -> u64 {
        volume(self.shape.iter().copied())
    }

    /// The entries in `order`, which has every dimension, with duplicates combined in their order.
    pub fn merged(self, order: &[usize], monoid: &Monoid, at: SourceLine) -> Result<Self> {
        let sorted = self.sorted(order, at)?;
        if sorted.is_unique {
            return Ok(sorted);
        }
        let [keys, totals] = sorted.all_keys(at)?.reduce_by_key(&sorted.values, monoid, at)?;
        let items = keys.unzip(sorted.shape.len())[0].zip(&totals, at)?.at_most(sorted.volume());
        Ok(Self { is_unique: true, ..sorted.with_items(&items) })
    }

    /// Like [`merged`](Self::merged), but with no dimensions there is an entry even if there are none.
    pub fn reduced(self, order: &[usize], monoid: &Monoid, at: SourceLine) -> Result<Self> {
        if !self.shape.is_empty() {
            return self.merged(order, monoid, at);
        }
        Ok(Self { values: self.values.reduce(monoid.clone(), None, at)?, is_unique: true, ..self })
    }

    /// Like [`merged`](Self::merged), with duplicates added up.
    pub fn summed(self, order: &[usize], at: SourceLine) -> Result<Self> {
        let sum = Monoid::sum(&self.values.types());
        self.merged(order, &sum, at)
    }
}

/// `coordinate` if it is below `size`, and otherwise zero and a fault of `item`.
pub(super) fn inside(item: Word, coordinate: Word, size: usize, at: SourceLine) -> Word {
    let size = Extent::exactly(size as u32).len();
    Site(FaultKind::Index, at).passes(item, coordinate, size).select::<u32>(coordinate, lit(0))
}
