//! Small matrices of numbers, held by columns.

use std::array::from_fn;
use std::ops::{Add, Index, Mul, Neg};

use super::family::{Family, Plain};
use super::vector::fold;
use super::{IntoVector, Vector};
use crate::trace::traced::Visitor;
use crate::{Expr, Float, Number, Signed, Traced, lit};

/// `C` columns of `R` numbers, which a kernel sees as a [`Matrix`].
///
/// ```
/// use sprag::HostMatrix;
/// # let device = sprag::Device::auto()?;
/// let steps = device.array(&[HostMatrix([[1u32, 1], [1, 0]]); 10])?;
/// let HostMatrix(columns) = steps.reduce(sprag::Product)?.read().wait()?;
/// assert_eq!(columns, [[89, 55], [55, 34]]); // Fibonacci numbers
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct HostMatrix<T, const R: usize, const C: usize>(pub [[T; R]; C]);

impl<T: Copy, const R: usize, const C: usize> HostMatrix<T, R, C> {
    /// The matrix with these rows, so that it can be written down as it is printed.
    pub fn from_rows(rows: [[T; C]; R]) -> Self {
        Self(from_fn(|col| rows.map(|row| row[col])))
    }
}

/// `R` rows by `C` columns of numbers in a kernel: the traced twin of a [`HostMatrix`], or of one
/// of glam's matrices, as its [family](super::family) says. It is column-major, as in WGSL.
///
/// `*` multiplies it by a matrix, a column [`Vector`] or a scalar, `/` divides it by a scalar, and
/// `+` and `-` take a matrix. Either side may be plain. `m[(row, column)]` is an entry.
/// [`Sum`](crate::Sum) adds matrices, and [`Product`](crate::Product) multiplies square ones, with
/// the first on the left.
///
/// ```
/// use sprag::{HostMatrix, HostVector};
/// # let device = sprag::Device::auto()?;
/// let systems = device.array(&[HostMatrix::from_rows([[2.0f32, 1.0], [0.0, 4.0]])])?;
/// let solutions = systems.map(|m| m.inverse() * HostVector([4.0, 8.0]));
/// assert_eq!(solutions.read().wait()?, [HostVector([1.0, 2.0])]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Matrix<T, const R: usize, const C: usize, F = Plain> {
    cols: [Vector<T, R, F>; C],
}

impl<T: Number, const R: usize, const C: usize, F: Family> Matrix<T, R, C, F> {
    pub(super) fn from_fn(mut entry: impl FnMut(usize, usize) -> Expr<T>) -> Self {
        Self { cols: from_fn(|col| Vector::new(from_fn(|row| entry(row, col)))) }
    }

    /// `value` on the diagonal and zero elsewhere, baked into the kernel.
    pub(super) fn constant(value: T) -> Self {
        Self::from_fn(|row, col| lit(if row == col { value } else { T::ZERO }))
    }

    /// The matrix with these columns, which are vectors or arrays. It has their family.
    pub fn from_cols(cols: [impl IntoVector<T, R, Family = F>; C]) -> Self {
        Self { cols: cols.map(IntoVector::into_vector) }
    }

    /// The matrix with these rows, which are vectors or arrays. It has their family.
    pub fn from_rows(rows: [impl IntoVector<T, C, Family = F>; R]) -> Self {
        Matrix::from_cols(rows).transpose()
    }

    /// The columns, for a pattern or to be stored as `[[T; R]; C]`.
    pub fn to_cols_array_2d(self) -> [[Expr<T>; R]; C] {
        self.cols.map(Vector::to_array)
    }

    /// The same matrix, to be stored as the type of another [family](super::family).
    pub fn to_family<G: Family>(self) -> Matrix<T, R, C, G> {
        Matrix { cols: self.cols.map(Vector::to_family) }
    }

    /// One column.
    ///
    /// # Panics
    ///
    /// If `index` is not below `C`.
    pub fn col(self, index: usize) -> Vector<T, R, F> {
        self.cols[index]
    }

    /// One row.
    ///
    /// # Panics
    ///
    /// If `index` is not below `R`.
    pub fn row(self, index: usize) -> Vector<T, C, F> {
        Vector::new(self.cols.map(|col| col[index]))
    }

    /// This with its rows as columns.
    pub fn transpose(self) -> Matrix<T, C, R, F> {
        Matrix { cols: from_fn(|row| self.row(row)) }
    }

    /// `function` of each entry.
    pub fn map<U: Number>(
        self,
        mut function: impl FnMut(Expr<T>) -> Expr<U>,
    ) -> Matrix<U, R, C, F> {
        Matrix { cols: self.cols.map(|col| col.map(&mut function)) }
    }

    /// Each entry [cast](Expr::cast) to `U`.
    pub fn cast<U: Number>(self) -> Matrix<U, R, C, F> {
        self.map(Expr::cast)
    }

    /// Whether every entry is equal.
    pub fn eq<G: Family>(self, other: Matrix<T, R, C, G>) -> Expr<bool> {
        fold::<_, C>(from_fn(|col| self.col(col).eq(other.col(col))), |a, b| a & b)
    }

    /// Whether any entry differs.
    pub fn ne<G: Family>(self, other: Matrix<T, R, C, G>) -> Expr<bool> {
        !self.eq(other)
    }
}

impl<T: Number, const N: usize> Matrix<T, N, N> {
    /// Ones on the diagonal, and zeros elsewhere.
    pub fn identity() -> Self {
        Self::constant(T::ONE)
    }
}

impl<T: Number, const N: usize, F: Family> Matrix<T, N, N, F> {
    /// `diagonal` on the diagonal, and zeros elsewhere.
    pub fn from_diagonal(diagonal: impl IntoVector<T, N, Family = F>) -> Self {
        let diagonal = diagonal.into_vector();
        Self::from_fn(|row, col| if row == col { diagonal[row] } else { lit(T::ZERO) })
    }

    /// The entries on the diagonal.
    pub fn diagonal(self) -> Vector<T, N, F> {
        Vector::new(from_fn(|k| self[(k, k)]))
    }

    /// The sum of the diagonal.
    pub fn trace(self) -> Expr<T> {
        self.diagonal().element_sum()
    }

    /// The determinant. It does not compile for over four rows.
    pub fn determinant(self) -> Expr<T> {
        let all: [usize; N] = from_fn(|k| k);
        self.minor(&all, &all)
    }

    /// The determinant of some rows and columns, by expansion along the first column. The tracer
    /// merges the smaller minors that this repeats.
    fn minor(&self, rows: &[usize], cols: &[usize]) -> Expr<T> {
        const { assert!(N <= 4, "determinants and inverses are for matrices of up to four rows") };
        let term = |k: usize| self[(rows[k], cols[0])] * self.minor(&without(rows, k), &cols[1..]);
        match rows {
            [] => lit(T::ONE),
            &[row] => self[(row, cols[0])],
            _ => (1..rows.len())
                .fold(term(0), |sum, k| if k % 2 == 0 { sum + term(k) } else { sum - term(k) }),
        }
    }
}

fn without(indices: &[usize], position: usize) -> Vec<usize> {
    [&indices[..position], &indices[position + 1..]].concat()
}

impl<T: Float, const N: usize, F: Family> Matrix<T, N, N, F> {
    /// The inverse, by cofactors. It has infinities or NaNs if the determinant is zero, and does
    /// not compile for over four rows.
    pub fn inverse(self) -> Self {
        let all: [usize; N] = from_fn(|k| k);
        let adjugate = Self::from_fn(|row, col| {
            let minor = self.minor(&without(&all, col), &without(&all, row));
            if (row + col) % 2 == 0 { minor } else { -minor }
        });
        adjugate * (lit(T::ONE) / self.determinant())
    }
}

/// The affine transforms of `$n` dimensions, by a matrix with one row and column more.
macro_rules! transforms {
    ($($size:literal, $n:literal: $point:ident, $vector:ident;)*) => {$(
        impl<T: Number, F: Family> Matrix<T, $size, $size, F> {
            /// `point` after this affine transform. The last row is ignored.
            pub fn $point<X: IntoVector<T, $n>>(self, point: X) -> Vector<T, $n, X::Family> {
                self.$vector(point) + self.col($n).truncate()
            }

            /// `vector` after this affine transform, without its translation.
            pub fn $vector<X: IntoVector<T, $n>>(self, vector: X) -> Vector<T, $n, X::Family> {
                Matrix::<T, $n, $n>::from_fn(|row, col| self[(row, col)]) * vector.into_vector()
            }
        }
    )*};
}

transforms! {
    3, 2: transform_point2, transform_vector2;
    4, 3: transform_point3, transform_vector3;
}

impl<T: Float, F: Family> Matrix<T, 4, 4, F> {
    /// `point` after this transform and the division by `w` that a perspective needs.
    pub fn project_point3<X: IntoVector<T, 3>>(self, point: X) -> Vector<T, 3, X::Family> {
        let projected = self * point.into_vector().extend(lit(T::ONE));
        projected.truncate() / projected.w()
    }
}

impl<T: Number, const R: usize, F: Family> Vector<T, R, F> {
    /// The outer product: this as a column, times `other` as a row.
    pub fn outer<const C: usize, G: Family>(self, other: Vector<T, C, G>) -> Matrix<T, R, C, F> {
        Matrix::from_fn(|row, col| self[row] * other[col])
    }
}

impl<T, const R: usize, const C: usize, F> Index<(usize, usize)> for Matrix<T, R, C, F> {
    type Output = Expr<T>;

    fn index(&self, (row, col): (usize, usize)) -> &Expr<T> {
        &self.cols[col][row]
    }
}

impl<T: Number, const R: usize, const C: usize, F: Family> Traced for Matrix<T, R, C, F> {
    fn visit(&mut self, visitor: &mut Visitor<'_>) {
        self.cols.visit(visitor);
    }
}

impl<T: Signed, const R: usize, const C: usize, F: Family> Neg for Matrix<T, R, C, F> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

formulas! {
    [T: Number, const R: usize, const C: usize, F: Family, G: Family] Add add
    |a: Matrix<T, R, C, F>, b: Matrix<T, R, C, G>| -> Self {
        Self { cols: from_fn(|col| a.col(col) + b.col(col)) }
    }

    [T: Number, const R: usize, const C: usize, F: Family, G: Family] Sub sub
    |a: Matrix<T, R, C, F>, b: Matrix<T, R, C, G>| -> Self {
        Self { cols: from_fn(|col| a.col(col) - b.col(col)) }
    }

    [T: Number, const R: usize, const C: usize, F: Family, G: Family] Mul mul
    |m: Matrix<T, R, C, F>, v: Vector<T, C, G>| -> Vector<T, R, G> {
        Vector::new(from_fn(|row| m.row(row).dot(v)))
    }

    [T: Number, const R: usize, const K: usize, const C: usize, F: Family, G: Family] Mul mul
    |a: Matrix<T, R, K, F>, b: Matrix<T, K, C, G>| -> Matrix<T, R, C, F> {
        Matrix::from_fn(|row, col| a.row(row).dot(b.col(col)))
    }

    [T: Number, const R: usize, const C: usize, F: Family] Mul mul
    |m: Matrix<T, R, C, F>, factor: Expr<T>| -> Self { m.map(|entry| entry * factor) }

    [T: Number, const R: usize, const C: usize, F: Family] Div div
    |m: Matrix<T, R, C, F>, divisor: Expr<T>| -> Self { m.map(|entry| entry / divisor) }
}

mixed!([T: Number, const R: usize, const C: usize, F: Family]
    (Matrix<T, R, C, F>, plain T): Mul mul, Div div);

macro_rules! scalars_first {
    ($($t:ty),*) => {$(
        formulas! {
            [const R: usize, const C: usize, F: Family] Mul mul
            |factor: Expr<$t>, m: Matrix<$t, R, C, F>| -> Matrix<$t, R, C, F> { m * factor }
        }
        mixed!([const R: usize, const C: usize, F: Family] (plain $t, Matrix<$t, R, C, F>): Mul mul);
        mixed!([const R: usize, const C: usize] (Expr<$t>, plain HostMatrix<$t, R, C>): Mul mul);
    )*};
}

for_numbers!(scalars_first);

/// Makes `$host` an element and an operand, given its conversions to and from an array of columns.
macro_rules! matrix_element {
    (
        [$($generics:tt)*] $host:ty => $t:ty, $r:tt, $c:tt, $family:ty,
        split: $split:expr, rebuild: $rebuild:expr
    ) => {
        element_from_parts! {
            [$($generics)*] $host => Matrix<$t, $r, $c, $family>,
            parts: [[$t; $r]; $c], split: $split, rebuild: $rebuild,
            trace: |cols| Matrix::<$t, $r, $c>::from_cols(cols).to_family(),
        }

        mixed!([F: Family, $($generics)*] (plain $host, Matrix<$t, $r, $c, F>): Add add, Sub sub);
        mixed!([F: Family, $($generics)*] (Matrix<$t, $r, $c, F>, plain $host): Add add, Sub sub);
        mixed!([const K: usize, F: Family, $($generics)*] (plain $host, Matrix<$t, $c, K, F>): Mul mul);
        mixed!([const K: usize, F: Family, $($generics)*] (Matrix<$t, K, $r, F>, plain $host): Mul mul);
        mixed!([F: Family, $($generics)*] (plain $host, Vector<$t, $c, F>): Mul mul);
        mixed!([$($generics)*] (plain $host, Expr<$t>): Mul mul, Div div);

        reductions!([$($generics)*] $host { Sum: Matrix::constant(<$t as Number>::ZERO), Add::add; });
    };
}

matrix_element! {
    [T: Number, const R: usize, const C: usize] HostMatrix<T, R, C> => T, R, C, Plain,
    split: |HostMatrix(cols)| cols, rebuild: HostMatrix
}

reductions!([T: Number, const N: usize] HostMatrix<T, N, N> { Product: Matrix::identity(), Mul::mul; });
