//! The numbers that a solver works with.

use num_complex::Complex;

use crate::{Arithmetic, ComplexExpr, Expr, Float, Number, Operator, lit};

/// `f32`, `f64`, or a complex number of either.
pub trait Field: Arithmetic {
    /// The type of its absolute value.
    type Real: Float + Into<f64>;

    /// The number with no imaginary part, in a kernel.
    fn from_real(re: Expr<Self::Real>) -> Self::Expr;
    /// The real and the imaginary part, in a kernel.
    fn parts(z: Self::Expr) -> [Expr<Self::Real>; 2];

    #[doc(hidden)]
    fn conjugate(z: Self::Expr) -> Self::Expr;
    #[doc(hidden)]
    fn quotient(a: Self::Expr, b: Self::Expr) -> Self::Expr;
    #[doc(hidden)]
    fn scaled(z: Self::Expr, factor: Expr<Self::Real>) -> Self::Expr;
    #[doc(hidden)]
    fn norm_sqr(z: Self::Expr) -> Expr<Self::Real>;
    /// The greater absolute value of its parts.
    #[doc(hidden)]
    fn size(z: Self::Expr) -> Expr<Self::Real>;
}

macro_rules! fields {
    ($($real:ty),*) => {$(
        impl Field for $real {
            type Real = $real;

            fn from_real(re: Expr<$real>) -> Expr<$real> {
                re
            }

            fn parts(x: Expr<$real>) -> [Expr<$real>; 2] {
                [x, lit(0.0)]
            }

            fn conjugate(x: Expr<$real>) -> Expr<$real> {
                x
            }

            fn quotient(a: Expr<$real>, b: Expr<$real>) -> Expr<$real> {
                a / b
            }

            fn scaled(x: Expr<$real>, factor: Expr<$real>) -> Expr<$real> {
                x * factor
            }

            fn norm_sqr(x: Expr<$real>) -> Expr<$real> {
                x * x
            }

            fn size(x: Expr<$real>) -> Expr<$real> {
                x.abs()
            }
        }

        impl Field for Complex<$real> {
            type Real = $real;

            fn from_real(re: Expr<$real>) -> ComplexExpr<$real> {
                ComplexExpr::new(re, lit(0.0))
            }

            fn parts(z: ComplexExpr<$real>) -> [Expr<$real>; 2] {
                [z.re, z.im]
            }

            fn conjugate(z: ComplexExpr<$real>) -> ComplexExpr<$real> {
                z.conj()
            }

            fn quotient(a: ComplexExpr<$real>, b: ComplexExpr<$real>) -> ComplexExpr<$real> {
                a / b
            }

            fn scaled(z: ComplexExpr<$real>, factor: Expr<$real>) -> ComplexExpr<$real> {
                z.scale(factor)
            }

            fn norm_sqr(z: ComplexExpr<$real>) -> Expr<$real> {
                z.norm_sqr()
            }

            fn size(z: ComplexExpr<$real>) -> Expr<$real> {
                z.re.abs().max(z.im.abs())
            }
        }
    )*};
}

fields!(f32, f64);

/// A number in a kernel, with the operators that generic code cannot ask of an `Expr`.
#[derive(Clone, Copy)]
pub(super) struct Z<T: Field>(pub T::Expr);

impl<T: Field> Z<T> {
    pub fn zero() -> Self {
        Self(T::all_zeros().bake())
    }

    pub fn one() -> Self {
        Self(T::multiplication().identity())
    }

    /// Its term in an inner product with `other`.
    pub fn dot(self, other: Self) -> Self {
        Self(T::conjugate(self.0)) * other
    }

    pub fn scaled(self, factor: Expr<T::Real>) -> Self {
        Self(T::scaled(self.0, factor))
    }

    /// Whether it is safe to divide by: finite, and not zero.
    pub fn is_divisor(self) -> Expr<bool> {
        let size = T::size(self.0);
        size.is_finite() & size.gt(lit(T::Real::ZERO))
    }

    /// This where `condition` holds, and `other` elsewhere.
    pub fn or_else(self, condition: Expr<bool>, other: Self) -> Self {
        Self(condition.select::<T>(self.0, other.0))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident: |$a:ident, $b:ident| $body:expr;)*) => {$(
        impl<T: Field> std::ops::$trait for Z<T> {
            type Output = Self;

            fn $method(self, Z($b): Self) -> Self {
                let $a = self.0;
                Self($body)
            }
        }
    )*};
}

operators! {
    Add add: |a, b| T::addition().combine(a, b);
    Sub sub: |a, b| T::addition().combine(a, T::scaled(b, -lit(T::Real::ONE)));
    Mul mul: |a, b| T::multiplication().combine(a, b);
    Div div: |a, b| T::quotient(a, b);
}
