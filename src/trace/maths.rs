//! The maths functions of `Expr`. Each gives what Rust's method of the same name does.

use super::{Expr, Float, IntoExpr, Number, Signed};
use crate::ir::Builtin;

macro_rules! unary {
    ($($(#[$doc:meta])* $name:ident: $builtin:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(self) -> Self {
            self.unary(Builtin::$builtin)
        }
    )*};
}

impl<T: Number> Expr<T> {
    /// The lesser. Unlike Rust's `min`, it is NaN if either is.
    pub fn min(self, other: impl IntoExpr<T>) -> Self {
        self.binary(Builtin::Min, other)
    }

    /// The greater. Unlike Rust's `max`, it is NaN if either is.
    pub fn max(self, other: impl IntoExpr<T>) -> Self {
        self.binary(Builtin::Max, other)
    }

    /// `self.max(low).min(high)`.
    pub fn clamp(self, low: impl IntoExpr<T>, high: impl IntoExpr<T>) -> Self {
        self.max(low).min(high)
    }
}

impl<T: Signed> Expr<T> {
    unary! {
        /// The absolute value. That of the lowest integer is itself.
        abs: Abs;
    }
}

impl<T: Float> Expr<T> {
    unary! {
        /// The nearest whole number that is not above.
        floor: Floor;
        /// The nearest whole number that is not below.
        ceil: Ceil;
        /// The whole part.
        trunc: Trunc;
        /// The nearest whole number, and of two, the one further from zero.
        round: Round;
        /// The square root.
        sqrt: Sqrt;
    }

    /// Whether it is NaN.
    pub fn is_nan(self) -> Expr<bool> {
        self.unary(Builtin::IsNan)
    }
}

impl Expr<f32> {
    unary! {
        /// `e` to this power.
        exp: Exp;
        /// The natural logarithm.
        ln: Ln;
        /// The sine, of any number of radians.
        sin: Sin;
        /// The cosine, of any number of radians.
        cos: Cos;
        /// The hyperbolic tangent.
        tanh: Tanh;
    }

    /// This to a power. A negative base needs a whole exponent.
    pub fn powf(self, exponent: impl IntoExpr<f32>) -> Self {
        self.binary(Builtin::Powf, exponent)
    }
}
