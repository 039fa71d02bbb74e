//! The products of ordinary arithmetic.

use std::panic::Location;

use super::elementwise::element;
use super::semiring::Rule;
use super::{Arithmetic, PlusTimes, Semiring, Sparse};
use crate::array::{choose, is_zero};
use crate::{Array, Chunks, Element, Operator, Pending, Result};

impl<T: Element> Sparse<T> {
    /// [`matvec`](Self::matvec) over another semiring. [`over`](Self::over) has the other products.
    #[track_caller]
    pub fn matvec_with<B: Element, S: Semiring<T, B>>(
        &self,
        semiring: S,
        x: &Array<B>,
    ) -> Result<Array<S::Output>> {
        self.over(semiring).matvec(x)
    }
}

/// # Products
///
/// A dense matrix is a row-major array in [`chunks`](Array::chunks) of its number of columns.
///
/// A product goes through the entries in an order of its own. If the format has another, the first
/// such product sorts a copy, which the tensor and its transposes keep for the next. Other values
/// for the same indices take only a gather. So run one before a plan records it, or each replay sorts.
///
/// A product that is pending takes more steps when it is asked for. Until it has been, do not write a
/// slot that its mask or its semiring reads.
impl<T: Arithmetic> Sparse<T> {
    /// The product of a matrix and a vector, in one pass over the entries, however they fall into rows.
    #[track_caller]
    pub fn matvec(&self, x: &Array<T>) -> Result<Array<T>> {
        self.over(PlusTimes).matvec(x)
    }

    /// The product of a matrix's transpose, which is not conjugated, and a vector.
    #[track_caller]
    pub fn matvec_transposed(&self, x: &Array<T>) -> Result<Array<T>> {
        self.transpose().matvec(x)
    }

    /// `alpha * self * x + beta * y`, in the same pass. If `beta` is zero, `y`'s items are ignored,
    /// even infinite ones.
    #[track_caller]
    pub fn matvec_add(&self, alpha: T, x: &Array<T>, beta: T, y: &Array<T>) -> Result<Array<T>> {
        let at = Location::caller();
        let [rows, _] = self.tensor.matrix_shape(at)?;
        let (rule, y) =
            (Rule::of::<T, T, _>(&PlusTimes, at)?, self.tensor.operand(y.flat()?, &[rows], at)?);
        let finish = rule.add.finish(at, |row, total| {
            let times = |factor: T, item| {
                T::split(T::multiplication().combine(factor.capture(), element::<T>(item)))
            };
            let own = times(alpha, total);
            let both = rule.add.join(&own, &times(beta, y.get(row).rest()));
            choose(is_zero(&T::split(beta.capture())), &own, &both)
        })?;
        Ok(self.tensor.matvec(x.flat()?, &rule, finish, at)?.typed())
    }

    /// The product of a matrix and a sparse vector. It takes time for the columns that the vector
    /// has and no others, and goes through the matrix by columns. The result is compressed.
    ///
    /// ```
    /// use sprag::{Format, Sparse};
    /// # let device = sprag::Device::auto()?;
    /// let a = Sparse::from_dense(&[2, 3], &device.array(&[1, 0, 2, 3, 4, 0])?, &Format::csc())?;
    /// let x = Sparse::from_dense(&[3], &device.array(&[0, 10, 0])?, &Format::coo(1))?;
    /// let y = a.matvec_sparse(&x).wait()?.read().wait()?;
    /// assert_eq!((y.coordinates, y.values), (vec![vec![1]], vec![40]));
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn matvec_sparse(&self, x: &Self) -> Pending<Self> {
        self.over(PlusTimes).matvec_sparse(x)
    }

    /// The product of this matrix and a dense one, row-major.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let a = sprag::Sparse::from_diagonal(&device.array(&[2, 10])?)?;
    /// let x = device.array(&[1, 2, 3, 4, 5, 6])?;
    /// assert_eq!(a.matmul_dense(&x.chunks(3))?.read().wait()?, [2, 4, 6, 40, 50, 60]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn matmul_dense(&self, x: &Chunks<T>) -> Result<Array<T>> {
        self.over(PlusTimes).matmul_dense(x)
    }

    /// The product of two sparse matrices, in the [format of an intersection](super::Format::of_intersection).
    ///
    /// It works through the rows in batches, and waits for each, so its memory follows the result
    /// and not the number of partial products. Sums that cancel are stored.
    #[track_caller]
    pub fn matmul(&self, other: &Self) -> Pending<Self> {
        self.over(PlusTimes).matmul(other)
    }

    /// Like [`matmul`](Self::matmul), in one batch with room for this many partial `products`. It does
    /// not wait, so a plan can record it. More are a
    /// [`CapacityExceeded`](crate::Error::CapacityExceeded), with their number, when a result is read.
    #[track_caller]
    pub fn matmul_with_capacity(&self, other: &Self, products: usize) -> Result<Self> {
        self.over(PlusTimes).matmul_with_capacity(other, products)
    }

    /// The sampled product of two dense matrices: each stored `(i, j)` times the dot product of row
    /// `i` of `left` and row `j` of `right`. It shares the indices.
    #[track_caller]
    pub fn sddmm(&self, left: &Chunks<T>, right: &Chunks<T>) -> Result<Self> {
        self.over(PlusTimes).sddmm(left, right)
    }

    /// The sum over `dimension` of each entry times the item of `x` at its coordinate there. The
    /// result lacks that dimension.
    #[track_caller]
    pub fn times_vector(&self, dimension: usize, x: &Array<T>) -> Result<Self> {
        self.over(PlusTimes).times_vector(dimension, x)
    }

    /// [`times_vector`](Self::times_vector) for each column of `x`. In the result, `dimension` has
    /// those columns, and is stored last, in a dense level. It has room for as many fibres as there
    /// may be, which is exact if `dimension` is stored last and the tensor has been shrunk.
    #[track_caller]
    pub fn times_matrix(&self, dimension: usize, x: &Chunks<T>) -> Result<Self> {
        self.over(PlusTimes).times_matrix(dimension, x)
    }

    /// The matricised tensor times the Khatri-Rao product, which is the main step of a CP
    /// decomposition. There is a factor for each dimension, and that of `dimension` is ignored. Item
    /// `(i, r)` of the result is the sum, over the entries at `i` on `dimension`, of the value times
    /// column `r` of each other factor, at the entry's coordinate.
    #[track_caller]
    pub fn mttkrp(&self, dimension: usize, factors: &[Chunks<T>]) -> Result<Array<T>> {
        self.over(PlusTimes).mttkrp(dimension, factors)
    }
}
