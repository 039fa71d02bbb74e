//! The untyped core of a sparse tensor: a pattern, a value for each of its entries, and the format
//! that says which dimension each level stores.

use std::sync::Arc;

use super::Format;
use super::axis::Axis;
use super::copies::Copies;
use super::entries::{Entries, volume};
use super::find::Finder;
use super::format::inverse;
use super::infer::Target;
use super::pattern::Pattern;
use crate::array::Flat;
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct Tensor {
    pub shape: Vec<usize>,
    pub format: Format,
    pub pattern: Arc<Pattern>,
    /// As many as the entries of the last level. Those of a [`Sparse`](super::Sparse) are stored.
    pub values: Flat,
    pub copies: Arc<Copies>,
}

impl Tensor {
    pub fn new(shape: &[usize], format: Format, pattern: Arc<Pattern>, values: Flat) -> Self {
        Self { shape: shape.into(), format, pattern, values, copies: Arc::default() }
    }

    /// The same pattern with other values, which are known to be as many.
    pub fn with_values(&self, values: &Flat, at: SourceLine) -> Result<Self> {
        let values = Flat { extent: self.values.extent.clone(), ..values.clone() }.keep(at)?;
        Ok(Self::new(&self.shape, self.format.clone(), self.pattern.clone(), values))
    }

    /// The tensor whose dimension `k` is this one's `dimensions[k]`.
    pub fn permuted(&self, dimensions: &[usize]) -> Self {
        let renamed = inverse(dimensions);
        let order: Vec<usize> = self.format.order().into_iter().map(|old| renamed[old]).collect();
        let shape = dimensions.iter().map(|&old| self.shape[old]).collect();
        Self { shape, format: self.format.clone().storing(&order), ..self.clone() }
    }

    pub fn transposed(&self) -> Self {
        self.permuted(&Vec::from_iter((0..self.shape.len()).rev()))
    }

    /// The items of a row-major array of these `dimensions` at each [entry](Self::entries), lazily.
    pub fn at_entries(&self, dimensions: &[usize], dense: &Flat, at: SourceLine) -> Result<Flat> {
        let shape: Vec<usize> = dimensions.iter().map(|&k| self.shape[k]).collect();
        let dense = self.lazy_operand(dense, &shape, at)?;
        dense.gather(&self.entries(at)?.places(dimensions, at)?.0.listed(at)?, at)
    }

    /// The entries as they lie, with any duplicates.
    pub fn stored_entries(&self, at: SourceLine) -> Result<Entries> {
        let (order, is_unique) = (self.format.order(), self.pattern.is_canonical);
        let sorted = self.format.levels().iter().take_while(|level| is_unique || level.is_dense());
        let by_level = Entries {
            shape: order.iter().map(|&dimension| self.shape[dimension]).collect(),
            axes: self.pattern.axes(at)?,
            values: self.values.clone(),
            order: (0..sorted.count()).collect(),
            is_unique,
        };
        Ok(by_level.with_dimensions(&inverse(&order)))
    }

    /// Each entry once, in the order of the format.
    pub fn entries(&self, at: SourceLine) -> Result<Entries> {
        self.canonical(at)?.stored_entries(at)
    }

    pub fn to_format(&self, target: &Target, at: SourceLine) -> Result<Self> {
        if target.format == self.format && self.pattern.is_canonical {
            return Ok(self.clone());
        }
        self.stored_entries(at)?.pack(target, at)
    }

    /// How to store some of its entries.
    pub fn alike(&self) -> Target {
        let mut target = Target::inferred(self.format.clone());
        target.capacities.extend(self.pattern.tiers.iter().map(|tier| tier.entries.capacity));
        target
    }

    /// The order of the format, with `dimension` moved to the front.
    pub fn order_from(&self, dimension: usize) -> Vec<usize> {
        let mut order = self.format.order();
        order.sort_by_key(|&own| own != dimension);
        order
    }

    /// The entries in rows, one for each coordinate on `dimension`. Any copy is kept.
    pub fn along(&self, dimension: usize, at: SourceLine) -> Result<Entries> {
        let tensor = self.kept_in_order(&self.order_from(dimension), at)?;
        let mut entries = tensor.stored_entries(at)?;
        let rows = tensor.pattern.outermost_rows(&entries.axes[dimension], at)?;
        entries.axes[dimension] = Axis::Rows(rows);
        Ok(entries)
    }

    /// It must be canonical.
    pub fn finder(&self, at: SourceLine) -> Result<Finder> {
        Finder::new(&self.pattern, self.format.order(), at)
    }

    /// The size of a dimension that the user has named.
    pub fn size(&self, dimension: usize, at: SourceLine) -> Result<usize> {
        let rank = self.shape.len();
        self.shape.get(dimension).copied().map_or_else(
            || {
                Error::invalid(
                    format!("found the dimension {dimension}, expected one of 0..{rank}"),
                    at,
                )
            },
            Ok,
        )
    }

    /// The rows and columns of what must be a matrix.
    pub fn matrix_shape(&self, at: SourceLine) -> Result<[usize; 2]> {
        self.shape[..].try_into().or_else(|_| {
            Error::invalid(format!("expected a matrix, found the shape {:?}", self.shape), at)
        })
    }

    pub fn require_shape(&self, expected: &[usize], at: SourceLine) -> Result<()> {
        if self.shape == expected {
            return Ok(());
        }
        Err(Error::ShapeMismatch { expected: expected.into(), found: self.shape.clone(), at })
    }

    /// A dense array of this shape from the user, stored and with a length that the host knows.
    pub fn operand(&self, array: &Flat, shape: &[usize], at: SourceLine) -> Result<Flat> {
        self.lazy_operand(array, shape, at)?.collect(at)
    }

    /// The same, which stays lazy unless only the device knows its length.
    pub fn lazy_operand(&self, array: &Flat, shape: &[usize], at: SourceLine) -> Result<Flat> {
        self.values.require_same_device(array, at)?;
        array.with_extent(&Extent::try_new(volume(shape.iter().copied()))?, at)
    }
}
