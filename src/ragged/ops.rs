//! Arithmetic operators on ragged arrays. They are lazy, like the `map`s that they stand for.

use half::f16;

use super::Ragged;
use crate::array::arithmetic;
use crate::{Array, Element, Expr, Number, Operand, Scalar};

arithmetic!(Ragged);

/// One item for each row, on either side of an operator on a [`Ragged`] array.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let rows = sprag::Ragged::from_rows(&device, &[vec![1, 2], vec![3]])?;
/// let left = device.array(&[10, 20])?.per_row() - &rows;
/// assert_eq!(left.read().wait()?, [vec![9, 8], vec![17]]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PerRow<T>(Array<T>);

impl<T: Element> Array<T> {
    /// This array as one item for each row of a [`Ragged`] array, for arithmetic with that. As for
    /// [`Ragged::zip_rows`], it must have a scalar for each row and feature.
    pub fn per_row(&self) -> PerRow<T> {
        PerRow(self.clone())
    }
}

impl<T: Number> Operand<Ragged<T>, T> for PerRow<T> {
    #[track_caller]
    fn combine(self, left: &Ragged<T>, operator: fn(Expr<T>, Expr<T>) -> Expr<T>) -> Ragged<T> {
        left.zip_rows(&self.0).map(|(scalar, value)| operator(scalar, value))
    }
}

macro_rules! per_row_first {
    ($($trait:ident $method:ident),*) => {$(
        impl<T: Number, R: std::borrow::Borrow<Ragged<T>>> std::ops::$trait<R> for PerRow<T> {
            type Output = Ragged<T>;

            #[track_caller]
            fn $method(self, right: R) -> Ragged<T> {
                self.combine(right.borrow(), |scalar, value| std::ops::$trait::$method(value, scalar))
            }
        }
    )*};
}

per_row_first!(Add add, Sub sub, Mul mul, Div div, Rem rem);
