//! Reductions: an array to one element, in one pass, which stays on the device.

use std::rc::Rc;

use super::{Array, Groups, Scalar};
use crate::{Element, Expr, Float, Number, Operator, Product, Result, Sum, Type};

/// # Reductions
///
/// Each is one pass, fused with any lazy steps before it. The result stays on the device.
impl<T: Element> Array<T> {
    /// Combines all the items in order. With no items, it is the operator's identity.
    ///
    /// For several results in one pass, map to a tuple and give a tuple of operators.
    ///
    /// ```
    /// use sprag::{Min, Sum};
    /// # let device = sprag::Device::auto()?;
    /// let x = device.array(&[4, -9, 2])?;
    /// assert_eq!(x.map(|v| (v * v, v)).reduce((Sum, Min))?.read().wait()?, (101, -9));
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn reduce(&self, operator: impl Operator<T>) -> Result<Scalar<T>> {
        Scalar::of(self.whole()?.reduce(operator))
    }

    fn whole(&self) -> Result<Groups<T>> {
        Ok(Groups { items: self.clone(), by: Rc::new(self.flat()?.extent.clone()) })
    }

    /// The number of items for which `test` holds.
    #[track_caller]
    pub fn count(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Scalar<u32>> {
        Scalar::of(self.whole()?.count(test))
    }

    /// Whether `test` holds for any item. It is evaluated for all of them.
    #[track_caller]
    pub fn any(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Scalar<bool>> {
        Scalar::of(self.whole()?.any(test))
    }

    /// Whether `test` holds for every item, as it does if there are none.
    #[track_caller]
    pub fn all(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Scalar<bool>> {
        Scalar::of(self.whole()?.all(test))
    }

    /// The sum. Floats are added as a tree, so a long sum does not stall, and `f16`s as `f32`s.
    #[track_caller]
    pub fn sum(&self) -> Result<Scalar<T>>
    where
        Sum: Operator<T>,
    {
        Scalar::of(self.whole()?.accumulate(Sum, Sum))
    }

    /// The product, in order.
    #[track_caller]
    pub fn product(&self) -> Result<Scalar<T>>
    where
        Product: Operator<T>,
    {
        Scalar::of(self.whole()?.accumulate(Product, Product))
    }
}

impl<T: Number> Array<T> {
    /// The least item, or `None` if there are none. It is NaN if any is.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let x = device.array(&[4, -9, 2, -9])?;
    /// assert_eq!(x.min()?.read().wait()?, Some(-9));
    /// assert_eq!(x.argmin()?.read().wait()?, Some(1));
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn min(&self) -> Result<Scalar<Option<T>>> {
        Scalar::of(self.whole()?.min())
    }

    /// The greatest item, or `None` if there are none. It is NaN if any is.
    #[track_caller]
    pub fn max(&self) -> Result<Scalar<Option<T>>> {
        Scalar::of(self.whole()?.max())
    }

    /// The index of the first NaN, or else of the first of the least items.
    #[track_caller]
    pub fn argmin(&self) -> Result<Scalar<Option<u32>>> {
        Scalar::of(self.whole()?.argmin())
    }

    /// The index of the first NaN, or else of the first of the greatest items.
    #[track_caller]
    pub fn argmax(&self) -> Result<Scalar<Option<u32>>> {
        Scalar::of(self.whole()?.argmax())
    }

    /// The sum of the products of pairs of items.
    #[track_caller]
    pub fn dot(&self, other: &Self) -> Result<Scalar<T>> {
        if T::TYPE == Type::F16 {
            let products = self.zip(other).map(|(a, b)| a.cast::<f32>() * b.cast::<f32>());
            return Scalar::of(products.whole()?.reduce_then(Sum, |sum, _| sum.cast::<T>()));
        }
        (self * other).reduce(Sum)
    }
}

/// # Statistics
///
/// Each is one pass, and stays on the device. To use one on integers, cast them first.
impl<T: Float> Array<T> {
    /// The mean, or `None` if there are no items.
    #[track_caller]
    pub fn mean(&self) -> Result<Scalar<Option<T>>> {
        Scalar::of(self.whole()?.mean())
    }

    /// The mean square distance from the mean, or `None` if there are no items. It is never
    /// negative, and stays accurate when the mean is far larger than the spread.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let x = device.array(&[10_001.0f32, 10_003.0])?;
    /// assert_eq!(x.variance()?.read().wait()?, Some(1.0));
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn variance(&self) -> Result<Scalar<Option<T>>> {
        Scalar::of(self.whole()?.variance(0))
    }

    /// Like [`variance`](Self::variance), over one less than the number of items. It needs two.
    #[track_caller]
    pub fn sample_variance(&self) -> Result<Scalar<Option<T>>> {
        Scalar::of(self.whole()?.variance(1))
    }

    /// The Euclidean length. Squares that would overflow or underflow do not.
    #[track_caller]
    pub fn norm(&self) -> Result<Scalar<T>> {
        Scalar::of(self.whole()?.norm())
    }
}
