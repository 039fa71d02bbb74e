//! Work on each entry of one tensor, alone or with a dense array.

use std::panic::Location;

use super::entries::Entries;
use super::{Arithmetic, Sparse};
use crate::array::is_zero;
use crate::error::SourceLine;
use crate::trace::{Handle, Handles};
use crate::{Array, Element, Expr, IntoExpr, Maybe, Operator, Result};

/// The element that some scalars are.
pub(super) fn element<T: Element>(scalars: Vec<Handle>) -> T::Expr {
    T::join(&mut Handles::from(scalars))
}

impl Entries {
    pub fn nonzero(&self, at: SourceLine) -> Result<Self> {
        self.filter(at, |_, value| !is_zero(&value))
    }
}

/// # Each entry
///
/// Any duplicates are added up first. A map is one pass, and its result shares the indices.
impl<T: Element> Sparse<T> {
    /// `function` of each stored value. What is not stored stays zero.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let v = sprag::Sparse::from_dense(&[2], &device.array(&[0, 1])?, &sprag::Format::coo(1))?;
    /// assert_eq!(v.map_stored(|v| v + 7)?.to_dense()?.read().wait()?, [0, 8]);
    /// assert_eq!(v.map_as_dense(|v| v + 7)?.read().wait()?, [7, 8]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn map_stored<U: Element, R: IntoExpr<U>>(
        &self,
        function: impl FnOnce(T::Expr) -> R,
    ) -> Result<Sparse<U>> {
        let (at, tensor) = (Location::caller(), self.tensor.canonical(Location::caller())?);
        let values = tensor.values.clone().typed::<T>().map(function);
        Ok(tensor.with_values(values.flat()?, at)?.typed())
    }

    /// `function` of every item, stored or zero, as a row-major array.
    #[track_caller]
    pub fn map_as_dense<U: Element, R: IntoExpr<U>>(
        &self,
        function: impl FnOnce(T::Expr) -> R,
    ) -> Result<Array<U>> {
        Ok(self.to_dense()?.map(function))
    }

    /// `function` of each stored value and of its coordinates, one for each dimension.
    #[track_caller]
    pub fn map_stored_indexed<U: Element, R: IntoExpr<U>>(
        &self,
        function: impl FnOnce(T::Expr, &[Expr<u32>]) -> R,
    ) -> Result<Sparse<U>> {
        self.compute(|tensor, at| {
            let values = tensor.entries(at)?.generate(at, |coordinates, value| {
                U::split(function(element::<T>(value), coordinates).into_expr())
            });
            tensor.canonical(at)?.with_values(&values?, at)
        })
    }

    /// The entries whose value and coordinates pass `keep`. That is a scan.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let a = sprag::Sparse::from_dense(&[2, 2], &device.array(&[5u32, 6, 1, 8])?, &sprag::Format::csr())?;
    /// let strong = a.filter(|value, at| value.gt(2) & at[0].ne(at[1]))?;
    /// assert_eq!(strong.values().read().wait()?, [6]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn filter(&self, keep: impl FnOnce(T::Expr, &[Expr<u32>]) -> Expr<bool>) -> Result<Self> {
        self.compute(|tensor, at| {
            let kept = tensor.entries(at)?.filter(at, |own, value| keep(element::<T>(value), own));
            kept?.pack(&tensor.alike(), at)
        })
    }

    /// The entries that are not zero. A dense level at the end still stores zeros in its gaps.
    #[track_caller]
    pub fn prune(&self) -> Result<Self> {
        self.compute(|tensor, at| tensor.entries(at)?.nonzero(at)?.pack(&tensor.alike(), at))
    }

    /// `function` of each stored value and of the item at its place in a row-major array.
    #[track_caller]
    pub fn intersection_dense<B: Element, U: Element, R: IntoExpr<U>>(
        &self,
        dense: &Array<B>,
        function: impl FnOnce(T::Expr, B::Expr) -> R,
    ) -> Result<Sparse<U>> {
        self.zip_dense(&(0..self.rank()).collect::<Vec<_>>(), dense, function)
    }

    /// `function` of each item of a row-major array, after any value that is stored at its place.
    #[track_caller]
    pub fn union_dense<B: Element, U: Element, R: IntoExpr<U>>(
        &self,
        dense: &Array<B>,
        function: impl FnOnce(Maybe<T>, B::Expr) -> R,
    ) -> Result<Array<U>> {
        let dense = self.tensor.lazy_operand(dense.flat()?, self.shape(), Location::caller())?;
        let stored = self.map_stored(Maybe::<T>::some)?.to_dense()?;
        Ok(stored.zip(&dense.typed::<B>()).map(|(own, item)| function(own, item)))
    }

    /// `function` of each stored value and of the item of `along` at its coordinate on `dimension`.
    #[track_caller]
    pub fn zip_along<B: Element, U: Element, R: IntoExpr<U>>(
        &self,
        dimension: usize,
        along: &Array<B>,
        function: impl FnOnce(T::Expr, B::Expr) -> R,
    ) -> Result<Sparse<U>> {
        self.tensor.size(dimension, Location::caller())?;
        self.zip_dense(&[dimension], along, function)
    }

    /// With a dense array of these dimensions.
    #[track_caller]
    fn zip_dense<B: Element, U: Element, R: IntoExpr<U>>(
        &self,
        dimensions: &[usize],
        dense: &Array<B>,
        function: impl FnOnce(T::Expr, B::Expr) -> R,
    ) -> Result<Sparse<U>> {
        let (at, tensor) = (Location::caller(), self.tensor.canonical(Location::caller())?);
        let items = tensor.at_entries(dimensions, dense.flat()?, at)?;
        let values = items.generate(at, |entry| {
            let (own, item) =
                (T::join(&mut tensor.values.get(entry)), B::join(&mut items.get(entry)));
            U::split(function(own, item).into_expr())
        })?;
        Ok(tensor.with_values(&values, at)?.typed())
    }
}

impl<T: Arithmetic> Sparse<T> {
    /// Each row times its factor, which goes on the left.
    #[track_caller]
    pub fn scale_rows(&self, factors: &Array<T>) -> Result<Self> {
        self.zip_along(0, factors, |value, factor| T::multiplication().combine(factor, value))
    }

    /// Each column times its factor, which goes on the right.
    #[track_caller]
    pub fn scale_columns(&self, factors: &Array<T>) -> Result<Self> {
        self.zip_along(1, factors, |value, factor| T::multiplication().combine(value, factor))
    }
}
