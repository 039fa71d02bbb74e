//! Complex numbers, with num-complex's names.

use std::ops::{Add, Mul, Neg};

use num_complex::Complex;

use crate::trace::traced::Visitor;
use crate::{Element, Expr, Float, IntoExpr, Traced, lit};

/// A complex number in a kernel: the traced twin of [`Complex`].
///
/// `+`, `-`, `*` and `/` take a complex or a real number on either side, traced or plain.
/// [`Sum`](crate::Sum) and [`Product`](crate::Product) are operators on it.
///
/// ```
/// use sprag::num_complex::Complex;
/// # let device = sprag::Device::auto()?;
/// let c = Complex::new(0.0, 1.0);
/// let z = device.array(&[Complex::new(1.0f32, 2.0)])?;
/// assert_eq!(z.map(|z| 2.0 * z * z + c).read().wait()?, [Complex::new(-6.0, 9.0)]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ComplexExpr<T> {
    /// The real part.
    pub re: Expr<T>,
    /// The imaginary part.
    pub im: Expr<T>,
}

impl<T: Float> ComplexExpr<T> {
    /// `re + im * i`.
    pub fn new(re: impl IntoExpr<T>, im: impl IntoExpr<T>) -> Self {
        Self { re: re.into_expr(), im: im.into_expr() }
    }

    fn one() -> Self {
        Complex::new(T::ONE, T::ZERO).bake()
    }

    /// `self == other`.
    pub fn eq(self, other: impl IntoExpr<Complex<T>>) -> Expr<bool> {
        let other = other.into_expr();
        self.re.eq(other.re) & self.im.eq(other.im)
    }

    /// `self != other`.
    pub fn ne(self, other: impl IntoExpr<Complex<T>>) -> Expr<bool> {
        !self.eq(other)
    }

    /// The conjugate.
    pub fn conj(self) -> Self {
        Self::new(self.re, -self.im)
    }

    /// The square of the absolute value.
    pub fn norm_sqr(self) -> Expr<T> {
        self.re * self.re + self.im * self.im
    }

    /// This times a real number.
    pub fn scale(self, factor: impl IntoExpr<T>) -> Self {
        self * factor.into_expr()
    }

    /// This divided by a real number.
    pub fn unscale(self, divisor: impl IntoExpr<T>) -> Self {
        self / divisor.into_expr()
    }

    /// `1 / self`.
    pub fn inv(self) -> Self {
        Self::one() / self
    }

    /// This to a whole power, by squaring. Each different exponent compiles a new kernel.
    pub fn powi(self, exponent: i32) -> Self {
        let base = if exponent < 0 { self.inv() } else { self };
        let exponent = exponent.unsigned_abs();
        let Some(top_bit) = exponent.checked_ilog2() else { return Self::one() };
        (0..top_bit).rev().fold(base, |power, bit| {
            if exponent >> bit & 1 == 1 { power * power * base } else { power * power }
        })
    }

    /// A real multiple of this whose larger part is a half, so that no product with it overflows.
    fn shrunk(self) -> Self {
        let (Self { re, im }, half) = (self, lit(T::from_f64(0.5)));
        let is_wide = re.abs().ge(im.abs());
        let ratio = is_wide.select(im, re) / is_wide.select(re, im) * half;
        is_wide.select(Self::new(half, ratio), Self::new(ratio, half))
    }
}

/// Where a function has a branch cut, it is the negative real axis, and the sign of a zero
/// imaginary part picks the side.
impl<T: Float> ComplexExpr<T> {
    /// The absolute value. It overflows only if the result does.
    pub fn norm(self) -> Expr<T> {
        self.re.hypot(self.im)
    }

    /// The angle from the positive real axis, from -π to π.
    pub fn arg(self) -> Expr<T> {
        self.im.atan2(self.re)
    }

    /// The [`norm`](Self::norm) and the [`arg`](Self::arg).
    pub fn to_polar(self) -> (Expr<T>, Expr<T>) {
        (self.norm(), self.arg())
    }

    /// The number at this distance from zero, and at this angle.
    pub fn from_polar(norm: impl IntoExpr<T>, arg: impl IntoExpr<T>) -> Self {
        let (norm, (sin, cos)) = (norm.into_expr(), arg.into_expr().sin_cos());
        // A real number stays real when its norm overflows.
        Self::new(norm * cos, sin.eq(lit(T::ZERO)).select(sin, norm * sin))
    }

    /// `e` to this power.
    pub fn exp(self) -> Self {
        Self::from_polar(self.re.exp(), self.im)
    }

    /// The principal natural logarithm.
    pub fn ln(self) -> Self {
        Self::new(self.norm().ln(), self.arg())
    }

    /// The square root whose real part is not negative.
    pub fn sqrt(self) -> Self {
        let (zero, halved) = (lit(T::ZERO), self * lit(T::from_f64(0.5)));
        // The smaller part comes from a quotient, since the difference that equals it cancels.
        let larger = (halved.norm() + halved.re.abs()).sqrt();
        let is_extreme = self.im.eq(zero) | self.im.is_infinite();
        let smaller = is_extreme.select(self.im, halved.im / larger).abs();
        let (re, im) = self.re.lt(zero).select((smaller, larger), (larger, smaller));
        Self::new(re, im.copysign(self.im))
    }

    /// This to a real power.
    pub fn powf(self, exponent: impl IntoExpr<T>) -> Self {
        let (exponent, (norm, arg)) = (exponent.into_expr(), self.to_polar());
        Self::from_polar(norm.powf(exponent), arg * exponent)
    }

    /// This to a complex power. For a base of zero, only the exponent's real part counts.
    pub fn powc(self, exponent: impl IntoExpr<Complex<T>>) -> Self {
        let (exponent, zero) = (exponent.into_expr(), lit(T::ZERO));
        let of_zero = Self::new(zero.powf(exponent.re), zero);
        self.norm().eq(zero).select(of_zero, (exponent * self.ln()).exp())
    }
}

impl<T: Float> Traced for ComplexExpr<T> {
    fn visit(&mut self, visitor: &mut Visitor<'_>) {
        self.re.visit(visitor);
        self.im.visit(visitor);
    }
}

impl<T: Float> Neg for ComplexExpr<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.re, -self.im)
    }
}

formulas! {
    [T: Float] Add add |a: ComplexExpr<T>, b: Self| -> Self { Self::new(a.re + b.re, a.im + b.im) }
    [T: Float] Sub sub |a: ComplexExpr<T>, b: Self| -> Self { Self::new(a.re - b.re, a.im - b.im) }

    [T: Float] Mul mul |a: ComplexExpr<T>, b: Self| -> Self {
        Self::new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)
    }

    // Smith's method. The conjugate itself would square the divisor, which can leave the range of
    // a float although the quotient does not.
    [T: Float] Div div |a: ComplexExpr<T>, b: Self| -> Self {
        let factor = b.shrunk().conj();
        a * factor / (b * factor).re
    }

    [T: Float] Add add |z: ComplexExpr<T>, x: Expr<T>| -> Self { Self::new(z.re + x, z.im) }
    [T: Float] Sub sub |z: ComplexExpr<T>, x: Expr<T>| -> Self { Self::new(z.re - x, z.im) }
    [T: Float] Mul mul |z: ComplexExpr<T>, x: Expr<T>| -> Self { Self::new(z.re * x, z.im * x) }
    [T: Float] Div div |z: ComplexExpr<T>, x: Expr<T>| -> Self { Self::new(z.re / x, z.im / x) }
}

mixed!([T: Float] (ComplexExpr<T>, plain T): Add add, Sub sub, Mul mul, Div div);
mixed!([T: Float] (ComplexExpr<T>, plain Complex<T>): Add add, Sub sub, Mul mul, Div div);
mixed!([T: Float] (plain Complex<T>, ComplexExpr<T>): Add add, Sub sub, Mul mul, Div div);
mixed!([T: Float] (plain Complex<T>, Expr<T>): Add add, Sub sub, Mul mul, Div div);

macro_rules! reals_first {
    ($($t:ty),*) => {$(
        formulas! {
            [] Add add |x: Expr<$t>, z: ComplexExpr<$t>| -> ComplexExpr<$t> { z + x }
            [] Sub sub |x: Expr<$t>, z: ComplexExpr<$t>| -> ComplexExpr<$t> { -z + x }
            [] Mul mul |x: Expr<$t>, z: ComplexExpr<$t>| -> ComplexExpr<$t> { z * x }
            [] Div div |x: Expr<$t>, z: ComplexExpr<$t>| -> ComplexExpr<$t> {
                ComplexExpr::new(x, lit(<$t>::all_zeros())) / z
            }
        }
        mixed!([] (plain $t, ComplexExpr<$t>): Add add, Sub sub, Mul mul, Div div);
        mixed!([] (Expr<$t>, plain Complex<$t>): Add add, Sub sub, Mul mul, Div div);
    )*};
}

reals_first!(half::f16, f32, f64);

element_from_parts! {
    [T: Float] Complex<T> => ComplexExpr<T>,
    parts: [T; 2],
    split: |Complex { re, im }| [re, im],
    rebuild: |[re, im]: [T; 2]| Complex { re, im },
    trace: |[re, im]: [Expr<T>; 2]| ComplexExpr { re, im },
}

reductions!([T: Float] Complex<T> {
    Sum: Complex::<T>::all_zeros().bake(), Add::add;
    Product: ComplexExpr::one(), Mul::mul;
});
