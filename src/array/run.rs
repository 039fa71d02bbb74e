//! The operations that run an array's kernel. None of them waits for it.

use std::panic::Location;

use super::{Array, Scalar};
use crate::backend::Builder;
use crate::trace::{Scope, monoid, trace};
use crate::{Element, Expr, IntoExpr, Number, Operator, Result, Sum};

/// What the output function of [`Array::scan_map`] is given for an item.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Prefix<T: Element> {
    /// The item's index.
    pub index: Expr<u32>,
    /// All the items before it, combined. For the first, this is the identity.
    pub exclusive: T::Expr,
    /// Those and the item itself.
    pub inclusive: T::Expr,
}

/// # Errors
///
/// Each of these returns any error that the array carries, and
/// [`UnsupportedType`](crate::Error::UnsupportedType), [`Limit`](crate::Error::Limit) or
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the device cannot run it.
impl<T: Element> Array<T> {
    /// Computes and stores the items, in one pass. An array that is already stored costs nothing.
    #[track_caller]
    pub fn collect(&self) -> Result<Self> {
        Ok(Self::new(Ok(self.flat()?.collect(Location::caller())?)))
    }

    /// Combines all the items in order, in one pass. With no items, it is the operator's identity.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// assert_eq!(device.array(&[4, -9, 2])?.reduce(sprag::Min)?.read().wait()?, -9);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn reduce(&self, operator: impl Operator<T>) -> Result<Scalar<T>> {
        let at = Location::caller();
        Ok(Scalar::new(self.flat()?.reduce(monoid(&operator, at)?, at)?))
    }

    /// The sum. Floats are added as a tree, so a long sum does not stall.
    #[track_caller]
    pub fn sum(&self) -> Result<Scalar<T>>
    where
        T: Number,
    {
        self.reduce(Sum)
    }

    /// For each item, the combination of all the items up to and including it.
    ///
    /// A GPU reads the input once, or twice if the elements hold floats.
    #[track_caller]
    pub fn scan(&self, operator: impl Operator<T>) -> Result<Self> {
        self.scan_map(operator, |prefix| prefix.inclusive)
    }

    /// For each item, the combination of all the items before it.
    #[track_caller]
    pub fn exclusive_scan(&self, operator: impl Operator<T>) -> Result<Self> {
        self.scan_map(operator, |prefix| prefix.exclusive)
    }

    /// A scan whose results go through `output` in the same pass, and are never stored themselves.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let x = device.array(&[4u32, 8, 0, 8])?;
    /// let running_mean = x.scan_map(sprag::Sum, |prefix| prefix.inclusive / (prefix.index + 1))?;
    /// assert_eq!(running_mean.read().wait()?, [4, 6, 4, 5]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn scan_map<U: Element, R: IntoExpr<U>>(
        &self,
        operator: impl Operator<T>,
        output: impl FnOnce(Prefix<T>) -> R,
    ) -> Result<Array<U>> {
        let (at, flat) = (Location::caller(), self.flat()?);
        let inputs = |b: &mut Builder| [vec![b.index()], b.args(&T::types().repeat(2))].concat();
        let output = trace(at, Scope::Pure(flat.extent.clone()), inputs, |inputs| {
            let (index, exclusive, inclusive) = <(u32, T, T)>::join(inputs);
            U::split(output(Prefix { index, exclusive, inclusive }).into_expr())
        })?;
        Ok(Array::new(Ok(flat.scan(monoid(&operator, at)?, &output, at)?)))
    }

    /// The items for which `keep` holds, in order, by one scan. Their number stays on the device.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let large = device.array(&[4u32, 9, 2, 7])?.filter(|v| v.gt(3))?;
    /// assert_eq!(large.sort()?.read().wait()?, [4, 7, 9]); // the only wait
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn filter(&self, keep: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Self> {
        let at = Location::caller();
        Ok(Self::new(Ok(self.flat()?.filter(&self.trace::<bool, _>(at, keep)?, at)?)))
    }

    /// The items in ascending order, by a stable radix sort with one spare copy of the data.
    ///
    /// Tuples compare component by component. NaNs come last, and -0.0 equals 0.0 but keeps its bits.
    #[track_caller]
    pub fn sort(&self) -> Result<Self> {
        Ok(Self::new(Ok(self.flat()?.sort(T::types().len(), Location::caller())?)))
    }

    /// These items [sorted](Self::sort), and `values` moved along with them.
    #[track_caller]
    pub fn sort_pairs<V: Element>(&self, values: &Array<V>) -> Result<(Self, Array<V>)> {
        let sorted = self.zip(values).flat()?.sort(T::types().len(), Location::caller())?;
        Ok(Array::<(T, V)>::new(Ok(sorted)).unzip())
    }

    /// The indices that would [sort](Self::sort) the items.
    #[track_caller]
    pub fn argsort(&self) -> Result<Array<u32>> {
        Ok(self.sort_pairs(&self.enumerate().unzip().0)?.1)
    }
}
