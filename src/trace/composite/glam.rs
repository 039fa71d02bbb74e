//! glam's vectors and matrices as elements.

use std::ops::{Add, Mul};

use super::family::{Family, Glam, GlamAligned};
use super::{IntoVector, Matrix, Vector};
use crate::{Expr, IntoExpr, Number};

impl<T: Number, const N: usize, F: Family> Vector<T, N, F> {
    /// The same vector, to be stored as glam's type.
    ///
    /// ```
    /// use sprag::{Vector, glam::UVec2};
    /// # let device = sprag::Device::auto()?;
    /// let cells = device.tabulate(3, |i| Vector::from([i % 2, i / 2]).to_glam());
    /// assert_eq!(cells.read().wait()?, [UVec2::ZERO, UVec2::X, UVec2::Y]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    pub fn to_glam(self) -> Vector<T, N, Glam> {
        self.to_family()
    }
}

impl<T: Number, const R: usize, const C: usize, F: Family> Matrix<T, R, C, F> {
    /// The same matrix, to be stored as glam's type.
    pub fn to_glam(self) -> Matrix<T, R, C, Glam> {
        self.to_family()
    }
}

/// Each row is a type, with its scalar, its size and its family. A second family gives the same
/// type, so that the `extend` of a `Vec3A` is a `Vec4`.
macro_rules! vectors {
    ($($host:ident: $t:ty, $n:tt, $family:ident $(or $also:ident)?;)*) => {$(
        vector_element!([] glam::$host => $t, $n, $family);
        with_vector_operators!(mixed!([] (Expr<$t>, plain glam::$host)));

        $(impl IntoExpr<glam::$host> for Vector<$t, $n, $also> {
            fn into_expr(self) -> Vector<$t, $n, $family> {
                self.to_family()
            }
        })?
    )*};
}

vectors! {
    Vec2: f32, 2, Glam or GlamAligned;
    Vec3: f32, 3, Glam;
    Vec3A: f32, 3, GlamAligned;
    Vec4: f32, 4, Glam or GlamAligned;
    DVec2: f64, 2, Glam or GlamAligned;
    DVec3: f64, 3, Glam or GlamAligned;
    DVec4: f64, 4, Glam or GlamAligned;
    IVec2: i32, 2, Glam or GlamAligned;
    IVec3: i32, 3, Glam or GlamAligned;
    IVec4: i32, 4, Glam or GlamAligned;
    UVec2: u32, 2, Glam or GlamAligned;
    UVec3: u32, 3, Glam or GlamAligned;
    UVec4: u32, 4, Glam or GlamAligned;
}

macro_rules! matrices {
    ($($host:ident: $t:ty, $n:tt, $family:ident;)*) => {$(
        matrix_element! {
            [] glam::$host => $t, $n, $n, $family,
            split: |m: Self| m.to_cols_array_2d(), rebuild: |cols| Self::from_cols_array_2d(&cols)
        }
        mixed!([] (Expr<$t>, plain glam::$host): Mul mul);
        reductions!([] glam::$host { Product: Matrix::constant(1.0), Mul::mul; });
    )*};
}

matrices! {
    Mat2: f32, 2, Glam;
    Mat3: f32, 3, Glam;
    Mat3A: f32, 3, GlamAligned;
    Mat4: f32, 4, Glam;
    DMat2: f64, 2, Glam;
    DMat3: f64, 3, Glam;
    DMat4: f64, 4, Glam;
}
