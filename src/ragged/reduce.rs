//! Reductions along rows: the flat ones, for each row and feature.

use std::rc::Rc;

use super::Ragged;
use crate::array::Groups;
use crate::{Array, Element, Expr, Float, Number, Operator, Product, Result, Sum};

/// # Reductions
///
/// Each gives a value for each row and feature, row after row, and treats NaNs, ties and rounding
/// as the [`Array`] method of the same name does. Any lazy steps before it are fused into its first
/// pass, which with several features stores the scalars, or in a large array, the totals of every eight.
impl<T: Element> Ragged<T> {
    #[track_caller]
    fn groups(&self) -> Result<Groups<T>> {
        self.with(|lists, _| Ok(Groups { items: lists.flat().typed(), by: Rc::new(lists.clone()) }))
    }

    /// Combines the items of each row in order. An empty row gives the identity.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let rows = sprag::Ragged::from_rows(&device, &[vec![1u32, 4], vec![], vec![2]])?;
    /// let bits = rows.reduce_rows(sprag::operator(0u32, |a, b| a | b))?;
    /// assert_eq!(bits.read().wait()?, [5, 0, 2]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn reduce_rows(&self, operator: impl Operator<T>) -> Result<Array<T>> {
        self.groups()?.reduce(operator)
    }

    /// The sum of each row.
    #[track_caller]
    pub fn sum_rows(&self) -> Result<Array<T>>
    where
        Sum: Operator<T>,
    {
        self.groups()?.accumulate(Sum, Sum)
    }

    /// The product of each row.
    #[track_caller]
    pub fn product_rows(&self) -> Result<Array<T>>
    where
        Product: Operator<T>,
    {
        self.groups()?.accumulate(Product, Product)
    }

    /// The number of items in each row for which `test` holds.
    #[track_caller]
    pub fn count_rows(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Array<u32>> {
        self.groups()?.count(test)
    }

    /// Whether `test` holds for any item of each row.
    #[track_caller]
    pub fn any_rows(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Array<bool>> {
        self.groups()?.any(test)
    }

    /// Whether `test` holds for every item of each row, as it does in an empty one.
    #[track_caller]
    pub fn all_rows(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Array<bool>> {
        self.groups()?.all(test)
    }
}

impl<T: Number> Ragged<T> {
    /// The least item of each row, or `None` for an empty one.
    #[track_caller]
    pub fn min_rows(&self) -> Result<Array<Option<T>>> {
        self.groups()?.min()
    }

    /// The greatest item of each row, or `None` for an empty one.
    #[track_caller]
    pub fn max_rows(&self) -> Result<Array<Option<T>>> {
        self.groups()?.max()
    }

    /// The place in each row of its least item, or `None` for an empty one.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let rows = sprag::Ragged::from_rows(&device, &[vec![], vec![8, 3], vec![5]])?;
    /// assert_eq!(rows.argmin_rows()?.read().wait()?, [None, Some(1), Some(0)]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn argmin_rows(&self) -> Result<Array<Option<u32>>> {
        self.groups()?.argmin()
    }

    /// The place in each row of its greatest item, or `None` for an empty one.
    #[track_caller]
    pub fn argmax_rows(&self) -> Result<Array<Option<u32>>> {
        self.groups()?.argmax()
    }
}

impl<T: Float> Ragged<T> {
    /// The mean of each row, or `None` for an empty one.
    #[track_caller]
    pub fn mean_rows(&self) -> Result<Array<Option<T>>> {
        self.groups()?.mean()
    }

    /// The mean square distance from each row's mean, or `None` for an empty row.
    #[track_caller]
    pub fn variance_rows(&self) -> Result<Array<Option<T>>> {
        self.groups()?.variance(0)
    }

    /// Like [`variance_rows`](Self::variance_rows), over one less than the length. It needs two items.
    #[track_caller]
    pub fn sample_variance_rows(&self) -> Result<Array<Option<T>>> {
        self.groups()?.variance(1)
    }

    /// The Euclidean length of each row.
    #[track_caller]
    pub fn norm_rows(&self) -> Result<Array<T>> {
        self.groups()?.norm()
    }
}
