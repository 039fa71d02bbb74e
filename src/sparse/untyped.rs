//! A tensor for the layers above, whose values may be of any type, and may be lazy.

use super::infer::Target;
use super::semiring::Rule;
use super::tensor::Tensor;
use super::{Family, Format, Sparse};
use crate::array::Flat;
use crate::backend::{Closure, Monoid};
use crate::error::SourceLine;
use crate::ragged::Lists;
use crate::{Pending, Result};

/// Each method is as [`Sparse`]'s of that name. A function takes and gives the scalars of values.
#[derive(Clone)]
pub(crate) struct AnyTensor(Tensor);

impl<T> Sparse<T> {
    pub(crate) fn untyped(&self) -> AnyTensor {
        AnyTensor(self.tensor.clone())
    }
}

impl AnyTensor {
    /// It must be [stored](Self::stored).
    pub fn typed<T>(&self) -> Sparse<T> {
        self.0.clone().typed()
    }

    /// A row-major array, in a format whose levels are all dense.
    pub fn dense(shape: &[usize], items: &Flat, at: SourceLine) -> Result<Self> {
        Tensor::dense(shape, items, at).map(Self)
    }

    pub fn shape(&self) -> &[usize] {
        &self.0.shape
    }

    pub fn format(&self) -> &Format {
        &self.0.format
    }

    pub fn values(&self) -> &Flat {
        &self.0.values
    }

    pub fn require_shape(&self, shape: &[usize], at: SourceLine) -> Result<()> {
        self.0.require_shape(shape, at)
    }

    /// The same tensor, with no duplicates.
    pub fn canonical(&self, at: SourceLine) -> Result<Self> {
        self.0.canonical(at).map(Self)
    }

    /// Each entry once: its coordinates, and then its value.
    pub fn entries(&self, at: SourceLine) -> Result<Flat> {
        self.0.entries(at)?.items(at)
    }

    /// The same [canonical](Self::canonical) entries with other values, which may stay lazy.
    pub fn with_values(&self, values: &Flat) -> Self {
        let values = Flat { extent: self.values().extent.clone(), ..values.clone() };
        Self(Tensor::new(self.shape(), self.format().clone(), self.0.pattern.clone(), values))
    }

    /// The same tensor, whose values are not lazy.
    pub fn stored(&self, at: SourceLine) -> Result<Self> {
        if self.values().is_lazy() {
            self.0.with_values(self.values(), at).map(Self)
        } else {
            Ok(self.clone())
        }
    }

    /// The tensor for one operation. No copy is kept of lazy values, which may read a `Param`.
    fn tensor(&self) -> Tensor {
        if self.values().is_lazy() { self.with_values(self.values()).0 } else { self.0.clone() }
    }

    /// Whether the two have the very same entries, each once.
    pub fn is_aligned_with(&self, other: &Self) -> bool {
        let is_whole = self.format().is(Family::Dense)
            && self.format() == other.format()
            && self.shape() == other.shape();
        is_whole || self.0.shares_entries_with(&other.0)
    }

    /// The items of a row-major array of these `dimensions`, at each canonical entry.
    pub fn at_entries(&self, dimensions: &[usize], dense: &Flat, at: SourceLine) -> Result<Flat> {
        dimensions.iter().try_for_each(|&own| self.0.size(own, at).map(drop))?;
        self.0.at_entries(dimensions, dense, at)
    }

    /// The items of a tensor of the same shape, at each canonical entry.
    pub fn look_up_in(&self, other: &Self, at: SourceLine) -> Result<Flat> {
        other.require_shape(self.shape(), at)?;
        if self.is_aligned_with(other) {
            return Ok(Flat { extent: self.values().extent.clone(), ..other.values().clone() });
        }
        let entries = self.0.entries(at)?;
        let keys = entries.keys(&entries.dimensions(), at)?;
        let [_, values] = other.0.look_up(&keys, at, |entry| keys.words(entry))?.unzip(1);
        Ok(values)
    }

    /// The stored values that a reduction `along` some dimensions would combine, as rows.
    pub fn grouped(&self, along: &[usize], is_ordered: bool, at: SourceLine) -> Result<Lists> {
        let (entries, rows) = self.0.grouped(along, is_ordered, at)?;
        Ok(rows.blank(1, at)?.with_scalars(entries.values))
    }

    pub fn to_format(&self, format: &Format, at: SourceLine) -> Result<Self> {
        self.0.to_format(&Target::named(format.clone()), at).map(Self)
    }

    pub fn to_dense(&self, at: SourceLine) -> Result<Flat> {
        self.0.to_dense(at)
    }

    /// The entries that are not zero, in `format` or else in its own.
    pub fn prune(&self, format: Option<&Format>, at: SourceLine) -> Result<Self> {
        let target = format.map_or_else(|| self.0.alike(), |own| Target::named(own.clone()));
        self.0.entries(at)?.nonzero(at)?.pack(&target, at).map(Self)
    }

    /// The entries of a [canonical](Self::canonical) tensor whose flag in `mask` is set.
    pub fn filter(&self, mask: &Flat, at: SourceLine) -> Result<Self> {
        let entries = self.0.entries(at)?;
        entries
            .with_items(&entries.items(at)?.filter(mask, at)?)
            .pack(&self.0.alike(), at)
            .map(Self)
    }

    pub fn transpose(&self) -> Self {
        Self(self.0.transposed())
    }

    pub fn union(&self, other: &Self, function: &Closure, at: SourceLine) -> Result<Self> {
        self.0.union(&other.0, None, function, at).map(Self)
    }

    pub fn intersection(&self, other: &Self, function: &Closure, at: SourceLine) -> Result<Self> {
        self.0.intersection(&other.0, None, function, at).map(Self)
    }

    pub fn reduce_as_dense(
        &self,
        along: &[usize],
        monoid: &Monoid,
        at: SourceLine,
    ) -> Result<Flat> {
        self.0.reduce_as_dense(along, monoid, at)
    }

    pub fn concat(parts: &[Self], dimension: usize, at: SourceLine) -> Result<Self> {
        Tensor::concat(&Vec::from_iter(parts.iter().map(|part| &part.0)), dimension, at).map(Self)
    }

    pub fn matvec(&self, x: &Flat, rule: &Rule, at: SourceLine) -> Result<Flat> {
        self.tensor().matvec(x, rule, None, at)
    }

    /// The product with a matrix whose levels are all dense, as another.
    pub fn matmul_dense(&self, x: &Self, rule: &Rule, at: SourceLine) -> Result<Self> {
        let ([rows, inner], [_, columns]) = (self.0.matrix_shape(at)?, x.0.matrix_shape(at)?);
        x.require_shape(&[inner, columns], at)?;
        let x = self.0.dense_operand(1, (&x.to_dense(at)?, columns as u32), at)?;
        Self::dense(&[rows, columns], &self.tensor().mttkrp(0, &[(1, x)], rule, at)?, at)
    }

    /// The product with a sparse matrix or a sparse vector.
    pub fn matmul(&self, other: &Self, rule: Rule, at: SourceLine) -> Pending<Self> {
        let (own, other) = (self.tensor().typed::<()>(), Self(other.tensor()));
        let product = match other.shape() {
            [_] => own.over(()).matvec_sparse_by(Ok(rule), &other.0, at),
            _ => own.over(()).matmul_by(Ok(rule), &other.0, at),
        };
        product.and_then(|product: Sparse<()>| Ok(product.untyped()))
    }
}
