//! What a solver applies to vectors: the matrix, and its preconditioner.

use super::Field;
use super::field::Z;
use crate::{Arithmetic, Array, Element, Result, Sparse};

/// A linear function of vectors: a [`Sparse`] matrix, a [`Jacobi`] preconditioner, or a closure.
///
/// A solver records it in a plan, so it must not wait. A lazy result fuses into what follows.
pub trait LinearOperator<T: Element> {
    /// The function of `x`.
    ///
    /// # Errors
    ///
    /// Any of the work that it asks for.
    fn apply(&self, x: &Array<T>) -> Result<Array<T>>;
}

impl<T: Arithmetic> LinearOperator<T> for Sparse<T> {
    fn apply(&self, x: &Array<T>) -> Result<Array<T>> {
        self.matvec(x)
    }
}

impl<T: Element, F: Fn(&Array<T>) -> Result<Array<T>>> LinearOperator<T> for F {
    fn apply(&self, x: &Array<T>) -> Result<Array<T>> {
        self(x)
    }
}

/// The preconditioner that divides by a matrix's diagonal, and by one where that is zero.
#[derive(Clone, Debug)]
pub struct Jacobi<T> {
    inverse: Array<T>,
}

impl<T: Field> Jacobi<T> {
    /// The preconditioner for `matrix`.
    ///
    /// # Errors
    ///
    /// As for [`Sparse::diagonal`].
    #[track_caller]
    pub fn new(matrix: &Sparse<T>) -> Result<Self> {
        Self::from_diagonal(&matrix.diagonal(0)?)
    }

    /// The preconditioner for an operator with this diagonal.
    ///
    /// # Errors
    ///
    /// As for [`Array::collect`].
    #[track_caller]
    pub fn from_diagonal(diagonal: &Array<T>) -> Result<Self> {
        let invert = |own: Z<T>| (Z::one() / own).or_else(own.is_divisor(), Z::one()).0;
        Ok(Self { inverse: diagonal.map(|own| invert(Z(own))).collect()? })
    }
}

impl<T: Field> LinearOperator<T> for Jacobi<T> {
    fn apply(&self, x: &Array<T>) -> Result<Array<T>> {
        Ok(self.inverse.zip(x).map(|(inverse, item)| (Z::<T>(inverse) * Z(item)).0))
    }
}
