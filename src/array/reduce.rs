//! Reductions: an array to one element, in one pass, which stays on the device.

use std::panic::Location;

use super::{Array, Flat, Scalar};
use crate::backend::{Allocate, Builder, Closure, Extent, Fold, Monoid, Primitive, storer};
use crate::error::SourceLine;
use crate::ir::Place;
use crate::trace::{Scope, monoid, trace};
use crate::{Element, Expr, IntoExpr, Max, Min, Number, Operator, Product, Result, Sum, Type, lit};

impl Flat {
    /// The total, or what `finish` makes of it, as an array of one item.
    pub fn reduce(&self, monoid: Monoid, finish: Option<Closure>, at: SourceLine) -> Result<Self> {
        let types = finish.as_ref().map_or_else(|| monoid.types(), |f| f.function.result_types());
        let columns = self.device.backend().columns(&types, 1)?;
        let output = finish.map_or_else(
            || storer(&columns, 1),
            |finish| {
                Builder::effect(|b| {
                    let (index, total) = (b.index(), b.args(&finish.function.args));
                    let result = b.inline(&finish, Place::Here, &total);
                    b.store_all(&columns, index, &result);
                })
            },
        );
        let fold = Fold { input: self.input(), monoid, output };
        self.device.run(Primitive::Reduce(self.extent.clone(), fold), at)?;
        Ok(self.sibling(&Extent::exactly(1), &columns))
    }
}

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
        let at = Location::caller();
        Ok(Scalar::new(self.flat()?.reduce(monoid(&operator, at)?, None, at)?))
    }

    /// What `finish` makes of the total, in the same kernel.
    #[track_caller]
    pub(super) fn reduce_then<U: Element, R: IntoExpr<U>>(
        &self,
        operator: impl Operator<T>,
        finish: impl FnOnce(T::Expr) -> R,
    ) -> Result<Scalar<U>> {
        let at = Location::caller();
        let finish = trace(
            at,
            Scope::Operator,
            |b| b.args(&T::types()),
            |total| U::split(finish(T::join(total)).into_expr()),
        )?;
        Ok(Scalar::new(self.flat()?.reduce(monoid(&operator, at)?, Some(finish), at)?))
    }

    /// The number of items for which `test` holds.
    #[track_caller]
    pub fn count(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Scalar<u32>> {
        self.map(|item| test(item).cast::<u32>()).reduce(Sum)
    }

    /// Whether `test` holds for any item. It is evaluated for all of them.
    #[track_caller]
    pub fn any(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Scalar<bool>> {
        self.map(test).reduce(crate::operator(false, |a, b| a | b))
    }

    /// Whether `test` holds for every item, as it does if there are none.
    #[track_caller]
    pub fn all(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Scalar<bool>> {
        self.map(test).reduce(crate::operator(true, |a, b| a & b))
    }

    /// The sum. Floats are added as a tree, so a long sum does not stall, and `f16`s as `f32`s.
    #[track_caller]
    pub fn sum(&self) -> Result<Scalar<T>>
    where
        Sum: Operator<T>,
    {
        self.accumulate(Sum, Sum)
    }

    /// The product, in order.
    #[track_caller]
    pub fn product(&self) -> Result<Scalar<T>>
    where
        Product: Operator<T>,
    {
        self.accumulate(Product, Product)
    }

    /// Reduces by `operator`, except that `f16`s go by `widened`, and are rounded once.
    #[track_caller]
    fn accumulate(
        &self,
        operator: impl Operator<T>,
        widened: impl Operator<f32>,
    ) -> Result<Scalar<T>> {
        if T::types() != [Type::F16] {
            return self.reduce(operator);
        }
        let halves = self.flat()?.clone().typed::<half::f16>();
        let total = halves.map(Expr::cast::<f32>).reduce_then(widened, Expr::cast::<half::f16>)?;
        Ok(Scalar::new(total.flat))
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
        self.reduce_then(Min, |least| self.len_expr().gt(lit(0)).then_some::<T>(least))
    }

    /// The greatest item, or `None` if there are none. It is NaN if any is.
    #[track_caller]
    pub fn max(&self) -> Result<Scalar<Option<T>>> {
        self.reduce_then(Max, |greatest| self.len_expr().gt(lit(0)).then_some::<T>(greatest))
    }

    /// The index of the first NaN, or else of the first of the least items.
    #[track_caller]
    pub fn argmin(&self) -> Result<Scalar<Option<u32>>> {
        self.find_best(T::HIGHEST, |a, b| a.lt(b))
    }

    /// The index of the first NaN, or else of the first of the greatest items.
    #[track_caller]
    pub fn argmax(&self) -> Result<Scalar<Option<u32>>> {
        self.find_best(T::LOWEST, |a, b| a.gt(b))
    }

    #[track_caller]
    fn find_best(
        &self,
        worst: T,
        beats: fn(Expr<T>, Expr<T>) -> Expr<bool>,
    ) -> Result<Scalar<Option<u32>>> {
        const NONE: u32 = u32::MAX;
        let best = crate::operator((NONE, worst), move |(i, a), (j, b)| {
            let is_first_nan = b.ne(b) & a.eq(a);
            (beats(b, a) | is_first_nan | i.eq(lit(NONE))).select::<(u32, T)>((j, b), (i, a))
        });
        self.enumerate().reduce_then(best, |(index, _)| index.ne(lit(NONE)).then_some(index))
    }

    /// The sum of the products of pairs of items.
    #[track_caller]
    pub fn dot(&self, other: &Self) -> Result<Scalar<T>> {
        if T::TYPE == Type::F16 {
            let products = self.zip(other).map(|(a, b)| a.cast::<f32>() * b.cast::<f32>());
            return products.reduce_then(Sum, Expr::cast::<T>);
        }
        (self * other).reduce(Sum)
    }
}
