//! The methods of floats.

use crate::trace::{Expr, Float, IntoExpr};

/// Rounding, signs and arithmetic.
impl<T: Float> Expr<T> {
    methods! {
        /// The nearest whole number that is not above.
        pub fn floor() -> T = Floor;
        /// The nearest whole number that is not below.
        pub fn ceil() -> T = Ceil;
        /// The whole part.
        pub fn trunc() -> T = Trunc;
        /// The nearest whole number, and of two, the one further from zero.
        pub fn round() -> T = Round;
        /// The nearest whole number, and of two, the even one.
        pub fn round_ties_even() -> T = RoundTiesEven;
        /// `self - self.trunc()`.
        pub fn fract() -> T;
        /// This magnitude, with the sign of `sign`.
        pub fn copysign(sign: T) -> T = Copysign;
        /// `self * factor + term`. Unlike Rust's, it need not be fused: the product may be rounded,
        /// except that of two `f16`s.
        pub fn mul_add(factor: T, term: T) -> T;
        /// `1 / self`, within 2.5 units in the last place (ulp).
        pub fn recip() -> T;
        /// Radians as degrees, within 2 ulp.
        pub fn to_degrees() -> T;
        /// Degrees as radians, within 2 ulp.
        pub fn to_radians() -> T;
    }
}

/// Powers and logarithms. Errors are given in units in the last place (ulp).
impl<T: Float> Expr<T> {
    methods! {
        /// The square root, within 3 ulp. That of a negative number is NaN.
        pub fn sqrt() -> T = Sqrt;
        /// The cube root, within 1 ulp.
        pub fn cbrt() -> T = Cbrt;
        /// `sqrt(self² + other²)`, within 4 ulp. It overflows only if the result does.
        pub fn hypot(other: T) -> T = Hypot;
        /// This to a whole power, by squaring, within `3 + |exponent|` ulp.
        pub fn powi(exponent: i32) -> T;
        /// This to a power, within 2 ulp. A negative base needs a whole exponent.
        pub fn powf(exponent: T) -> T = Powf;
        /// `e` to this power, within 2 ulp for `f64`. That of `f32` is the driver's fast one, within
        /// `3 + 2 |self|` ulp.
        pub fn exp() -> T = Exp;
        /// 2 to this power, within 2 ulp, and exact for a whole number.
        pub fn exp2() -> T = Exp2;
        /// `exp(self) - 1`, within 3 ulp even near zero.
        pub fn exp_m1() -> T = ExpM1;
        /// The natural logarithm, within 2 ulp. That of a negative number is NaN.
        pub fn ln() -> T = Ln;
        /// `ln(1 + self)`, within 3 ulp even near zero.
        pub fn ln_1p() -> T = Ln1p;
        /// The logarithm to base 2, within 3 ulp, and exact for a power of two.
        pub fn log2() -> T = Log2;
        /// The logarithm to base 10, within 2 ulp, and exact for a power of ten that the type holds.
        pub fn log10() -> T = Log10;
        /// `self.ln() / base.ln()`, within 6 ulp.
        pub fn log(base: T) -> T;
    }
}

/// Trigonometry, in radians. An angle may have any size.
impl<T: Float> Expr<T> {
    methods! {
        /// The sine, within 3 ulp.
        pub fn sin() -> T = Sin;
        /// The cosine, within 3 ulp.
        pub fn cos() -> T = Cos;
        /// The tangent, within 7 ulp.
        pub fn tan() -> T = Tan;
        /// The angle from -π/2 to π/2 with this sine, within 6 ulp. Outside [-1, 1] it is NaN.
        pub fn asin() -> T = Asin;
        /// The angle from 0 to π with this cosine, within 6 ulp. Outside [-1, 1] it is NaN.
        pub fn acos() -> T = Acos;
        /// The angle from -π/2 to π/2 with this tangent, within 5 ulp.
        pub fn atan() -> T = Atan;
        /// The angle from -π to π of the point (`x`, `self`), within 5 ulp.
        pub fn atan2(x: T) -> T = Atan2;
        /// The hyperbolic sine, within 4 ulp. It overflows only if the result does.
        pub fn sinh() -> T = Sinh;
        /// The hyperbolic cosine, within 3 ulp. It overflows only if the result does.
        pub fn cosh() -> T = Cosh;
        /// The hyperbolic tangent, within 5 ulp.
        pub fn tanh() -> T = Tanh;
        /// The inverse of [`sinh`](Self::sinh), within 5 ulp.
        pub fn asinh() -> T = Asinh;
        /// The inverse of [`cosh`](Self::cosh), within 5 ulp. Below 1 it is NaN.
        pub fn acosh() -> T = Acosh;
        /// The inverse of [`tanh`](Self::tanh), within 5 ulp. Outside [-1, 1] it is NaN.
        pub fn atanh() -> T = Atanh;
    }

    /// The sine and the cosine.
    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }
}

/// Classes and bits. These see a subnormal number even on a GPU that computes with it as zero.
impl<T: Float> Expr<T> {
    methods! {
        /// Whether it is NaN.
        pub fn is_nan() -> bool = IsNan;
        /// Whether it is neither infinite nor NaN.
        pub fn is_finite() -> bool = IsFinite;
        /// Whether it is either infinity.
        pub fn is_infinite() -> bool;
        /// Whether it is finite, and neither zero nor subnormal.
        pub fn is_normal() -> bool;
        /// Whether it lies strictly between zero and the least normal number, on either side.
        pub fn is_subnormal() -> bool;
        /// Whether its sign bit is clear. That of a computed NaN depends on the device.
        pub fn is_sign_positive() -> bool;
        /// Whether its sign bit is set, as that of -0.0 is.
        pub fn is_sign_negative() -> bool;
        /// The least number above it. Infinity and NaN stay as they are.
        pub fn next_up() -> T;
        /// The greatest number below it. Minus infinity and NaN stay as they are.
        pub fn next_down() -> T;
        /// Its bits. Those of a computed NaN depend on the device.
        pub fn to_bits() -> T::Unsigned;
    }

    /// The float with these bits.
    pub fn from_bits(bits: impl IntoExpr<T::Unsigned>) -> Self {
        Self::build(&[bits.into_expr().handle], |b, bits| b.bitcast(bits[0], T::TYPE))
    }
}
