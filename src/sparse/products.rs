//! Products over a semiring, typed. Those of ordinary arithmetic are also methods of the tensor.

use std::fmt;
use std::panic::Location;

use super::entries::Entries;
use super::infer::Target;
use super::mask::Test;
use super::semiring::Rule;
use super::sparse_products::Multiplication;
use super::tensor::Tensor;
use super::{Format, Mask, Semiring, Sparse};
use crate::array::Flat;
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::{Array, Chunks, Element, Error, Pending, Result};

/// A tensor's products over a semiring, from [`Sparse::over`]. Each is as the tensor's own method
/// of that name, and has the tensor's value as its first factor.
///
/// ```
/// use sprag::{Format, MinPlus, Sparse};
/// # let device = sprag::Device::auto()?;
/// // Entry (i, j) is a road to i from j.
/// let roads = Sparse::from_dense(&[3, 3], &device.array(&[0, 0, 0, 4, 0, 0, 9, 2, 0])?, &Format::csr())?;
/// let known = device.array(&[0, 4, u32::MAX])?;
/// let is_open = known.map(|distance| distance.eq(u32::MAX));
/// let nearer = roads.over(MinPlus).masked(&is_open).matvec(&known)?;
/// assert_eq!(nearer.read().wait()?, [u32::MAX, u32::MAX, 6]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "this does nothing until a product is asked for"]
pub struct Products<'a, T, S> {
    operand: &'a Sparse<T>,
    semiring: S,
    mask: Option<Mask>,
    format: Option<Format>,
}

impl<T> Sparse<T> {
    /// Starts a product over `semiring`, which can be given a mask and a format.
    pub fn over<S>(&self, semiring: S) -> Products<'_, T, S> {
        Products { operand: self, semiring, mask: None, format: None }
    }
}

impl<T, S> Products<'_, T, S> {
    /// Leaves out the places that `mask` lacks. A dense result has the addition's identity there.
    /// Their terms are still multiplied, but in a product of sparse operands they are not sorted or stored.
    pub fn masked(self, mask: impl Into<Mask>) -> Self {
        Self { mask: Some(mask.into()), ..self }
    }

    /// Stores a sparse result in `format`.
    pub fn in_format(self, format: &Format) -> Self {
        Self { format: Some(format.clone()), ..self }
    }

    fn tensor(&self) -> &Tensor {
        &self.operand.tensor
    }

    fn test(&self, shape: &[usize], at: SourceLine) -> Result<Option<Test>> {
        self.mask.as_ref().map(|mask| mask.test(self.tensor(), shape, at)).transpose()
    }

    /// What a mask leaves out must not come back as a dense level's zeros.
    fn target(&self, inferred: Format) -> Target {
        let is_masked = self.mask.is_some();
        Target::or(self.format.as_ref(), || {
            if is_masked { inferred.ending_sparse() } else { inferred }
        })
    }

    fn dense_result<U: Element>(
        &self,
        result: Flat,
        shape: &[usize],
        rule: &Rule,
        at: SourceLine,
    ) -> Result<Array<U>> {
        let Some(mask) = &self.mask else { return Ok(result.typed()) };
        Ok(mask.blank_out(self.tensor(), shape, (&result, &rule.add), at)?.typed())
    }

    fn sparse_result<U>(
        &self,
        mut entries: Entries,
        inferred: Format,
        at: SourceLine,
    ) -> Result<Sparse<U>> {
        if let Some(is_wanted) = self.test(&entries.shape, at)? {
            entries = entries.filter(at, |coordinates, _| is_wanted(coordinates))?;
        }
        Ok(entries.pack(&self.target(inferred), at)?.typed())
    }

    /// A result that is already stored, unless it has a mask or a format.
    fn stored_result<U>(&self, result: Tensor, at: SourceLine) -> Result<Sparse<U>> {
        if self.mask.is_none() {
            return Ok(result.to_format(&self.target(result.format.clone()), at)?.typed());
        }
        self.sparse_result(result.entries(at)?, result.format.clone(), at)
    }

    fn multiplication(
        &self,
        rule: Result<Rule>,
        other: &Tensor,
        at: SourceLine,
    ) -> Result<(Multiplication, Target)> {
        let ([rows, _], [_, columns]) = (self.tensor().matrix_shape(at)?, other.matrix_shape(at)?);
        let (rule, mask) = (rule?, self.test(&[rows, columns], at)?);
        let format = Format::of_intersection(&[&self.tensor().format, &other.format], None);
        Ok((Multiplication::new([self.tensor(), other], rule, mask, at)?, self.target(format)))
    }

    pub(super) fn matmul_by<U: Send + 'static>(
        &self,
        rule: Result<Rule>,
        other: &Tensor,
        at: SourceLine,
    ) -> Pending<Sparse<U>> {
        let started = self.multiplication(rule, other, at);
        Pending::of_steps(async move {
            let (multiplication, target) = started?;
            Ok(multiplication.in_batches().await?.pack(&target, at)?.typed())
        })
    }

    pub(super) fn matvec_sparse_by<U: Send + 'static>(
        &self,
        rule: Result<Rule>,
        x: &Tensor,
        at: SourceLine,
    ) -> Pending<Sparse<U>> {
        let started = rule.and_then(|rule| {
            let mask = self.test(&self.tensor().matrix_shape(at)?[..1], at)?;
            Multiplication::by_vector(self.tensor(), x, rule, mask, at)
        });
        let inferred = Format::of_intersection(&[&self.tensor().format, &x.format], Some(1));
        let target = self.target(inferred.ending_sparse());
        Pending::of_steps(async move {
            let row = started?.in_batches().await?;
            let column = Entries { order: vec![0], is_unique: true, ..row.with_dimensions(&[1]) };
            Ok(column.pack(&target, at)?.typed())
        })
    }
}

impl<T: Element, S> Products<'_, T, S> {
    /// See [`Sparse::matvec`].
    #[track_caller]
    pub fn matvec<B: Element>(&self, x: &Array<B>) -> Result<Array<S::Output>>
    where
        S: Semiring<T, B>,
    {
        let (at, rule) = (Location::caller(), Rule::of(&self.semiring, Location::caller())?);
        let y = self.tensor().matvec(x.flat()?, &rule, None, at)?;
        self.dense_result(y, &self.tensor().shape[..1], &rule, at)
    }

    /// See [`Sparse::matmul_dense`].
    #[track_caller]
    pub fn matmul_dense<B: Element>(&self, x: &Chunks<B>) -> Result<Array<S::Output>>
    where
        S: Semiring<T, B>,
    {
        let (at, rule) = (Location::caller(), Rule::of(&self.semiring, Location::caller())?);
        let [rows, _] = self.tensor().matrix_shape(at)?;
        let x = self.tensor().dense_operand(1, x.parts()?, at)?;
        let shape = [rows, x.columns as usize];
        self.dense_result(self.tensor().mttkrp(0, &[(1, x)], &rule, at)?, &shape, &rule, at)
    }

    /// See [`Sparse::mttkrp`].
    #[track_caller]
    pub fn mttkrp(&self, dimension: usize, factors: &[Chunks<T>]) -> Result<Array<T>>
    where
        S: Semiring<T, Output = T>,
    {
        let (at, rule) = (Location::caller(), Rule::of(&self.semiring, Location::caller())?);
        let [others, _] = self.tensor().without(&[dimension], at)?;
        Error::check_length(self.operand.rank(), factors.len(), at)?;
        let columns = factors[others.first().copied().unwrap_or(0)].parts()?.1 as usize;
        let factor = |own: usize| {
            Error::check_features(columns, factors[own].parts()?.1 as usize, at)?;
            Ok((own, self.tensor().dense_operand(own, factors[own].parts()?, at)?))
        };
        let factors = others.into_iter().map(factor).collect::<Result<Vec<_>>>()?;
        let result = self.tensor().mttkrp(dimension, &factors, &rule, at)?;
        self.dense_result(result, &[self.tensor().shape[dimension], columns], &rule, at)
    }

    /// See [`Sparse::sddmm`].
    #[track_caller]
    pub fn sddmm(&self, left: &Chunks<T>, right: &Chunks<T>) -> Result<Sparse<T>>
    where
        S: Semiring<T, Output = T>,
    {
        let (at, rule) = (Location::caller(), Rule::of(&self.semiring, Location::caller())?);
        self.tensor().matrix_shape(at)?;
        let left = self.tensor().dense_operand(0, left.parts()?, at)?;
        let right = self.tensor().dense_operand(1, right.parts()?, at)?;
        self.stored_result(self.tensor().sddmm([left, right], &rule, at)?, at)
    }

    /// See [`Sparse::times_vector`].
    #[track_caller]
    pub fn times_vector<B: Element>(
        &self,
        dimension: usize,
        x: &Array<B>,
    ) -> Result<Sparse<S::Output>>
    where
        S: Semiring<T, B>,
    {
        let (at, rule) = (Location::caller(), Rule::of(&self.semiring, Location::caller())?);
        let (entries, format) = self.tensor().times_vector(dimension, x.flat()?, &rule, at)?;
        self.sparse_result(entries, format, at)
    }

    /// See [`Sparse::times_matrix`].
    #[track_caller]
    pub fn times_matrix<B: Element>(
        &self,
        dimension: usize,
        x: &Chunks<B>,
    ) -> Result<Sparse<S::Output>>
    where
        S: Semiring<T, B>,
    {
        let (at, rule) = (Location::caller(), Rule::of(&self.semiring, Location::caller())?);
        let x = self.tensor().dense_operand(dimension, x.parts()?, at)?;
        self.stored_result(self.tensor().times_matrix(dimension, x, &rule, at)?, at)
    }

    /// See [`Sparse::matmul`].
    #[track_caller]
    pub fn matmul<B: Element>(&self, other: &Sparse<B>) -> Pending<Sparse<S::Output>>
    where
        S: Semiring<T, B>,
    {
        let at = Location::caller();
        self.matmul_by(Rule::of(&self.semiring, at), &other.tensor, at)
    }

    /// See [`Sparse::matmul_with_capacity`].
    #[track_caller]
    pub fn matmul_with_capacity<B: Element>(
        &self,
        other: &Sparse<B>,
        products: usize,
    ) -> Result<Sparse<S::Output>>
    where
        S: Semiring<T, B>,
    {
        let (at, capacity) = (Location::caller(), Extent::try_new(products as u64)?.capacity);
        let (multiplication, target) =
            self.multiplication(Rule::of(&self.semiring, at), &other.tensor, at)?;
        Ok(multiplication.at_once(capacity)?.pack(&target, at)?.typed())
    }

    /// See [`Sparse::matvec_sparse`].
    #[track_caller]
    pub fn matvec_sparse<B: Element>(&self, x: &Sparse<B>) -> Pending<Sparse<S::Output>>
    where
        S: Semiring<T, B>,
    {
        let at = Location::caller();
        self.matvec_sparse_by(Rule::of(&self.semiring, at), &x.tensor, at)
    }
}

impl<T, S> fmt::Debug for Products<'_, T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Products").field(self.operand).finish()
    }
}
