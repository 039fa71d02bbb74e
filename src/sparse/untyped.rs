//! A tensor for the layers above, whose values may be of any type.

use super::infer::Target;
use super::semiring::Rule;
use super::tensor::Tensor;
use super::{Format, Sparse};
use crate::array::Flat;
use crate::backend::{Closure, Monoid};
use crate::error::SourceLine;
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

    pub fn with_values(&self, values: &Flat, at: SourceLine) -> Result<Self> {
        self.0.with_values(values, at).map(Self)
    }

    /// The items of a row-major array at the entries of a [canonical](Self::canonical) tensor.
    pub fn at_entries(&self, dense: &Flat, at: SourceLine) -> Result<Flat> {
        self.0.at_entries(&Vec::from_iter(0..self.shape().len()), dense, at)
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
        self.0.matvec(x, rule, None, at)
    }

    /// The product with a matrix whose levels are all dense, as another.
    pub fn matmul_dense(&self, x: &Self, rule: &Rule, at: SourceLine) -> Result<Self> {
        let ([rows, inner], [_, columns]) = (self.0.matrix_shape(at)?, x.0.matrix_shape(at)?);
        x.require_shape(&[inner, columns], at)?;
        let x = self.0.dense_operand(1, (&x.to_dense(at)?, columns as u32), at)?;
        Self::dense(&[rows, columns], &self.0.mttkrp(0, &[(1, x)], rule, at)?, at)
    }

    /// The product with a sparse matrix or a sparse vector.
    pub fn matmul(&self, other: &Self, rule: Rule, at: SourceLine) -> Pending<Self> {
        let own = self.typed::<()>();
        let product = match other.shape() {
            [_] => own.over(()).matvec_sparse_by(Ok(rule), &other.0, at),
            _ => own.over(()).matmul_by(Ok(rule), &other.0, at),
        };
        product.and_then(|product: Sparse<()>| Ok(product.untyped()))
    }
}
