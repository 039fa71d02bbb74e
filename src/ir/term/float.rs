//! The formulas on floats. `Expr`'s methods of the same names describe them.
//!
//! One with several roundings widens an `f16` first, and rounds to it once.

use std::f64::consts::PI;

use super::{Builtin, Term, Type};

impl Term<'_> {
    pub fn fract(self) -> Self {
        self - self.unary(Builtin::Trunc)
    }

    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        (self.widen() * factor.widen() + term.widen()).cast(self.ty())
    }

    pub fn recip(self) -> Self {
        self.whole(1) / self
    }

    pub fn powi(self, exponent: Self) -> Self {
        // A large exponent rounds to an even `f32`, so the sign comes from the integer.
        let base = self.widen();
        let power = base.binary(Builtin::Powi, exponent.cast(base.ty()));
        (exponent & 1)
            .eq(1)
            .select(power.binary(Builtin::Copysign, base), power.abs())
            .cast(self.ty())
    }

    pub fn log(self, base: Self) -> Self {
        (self.widen().unary(Builtin::Ln) / base.widen().unary(Builtin::Ln)).cast(self.ty())
    }

    pub fn to_degrees(self) -> Self {
        self.times(180.0 / PI)
    }

    pub fn to_radians(self) -> Self {
        self.times(PI / 180.0)
    }

    fn times(self, factor: f64) -> Self {
        let wide = self.widen();
        (wide * wide.real(factor)).cast(self.ty())
    }

    pub fn is_infinite(self) -> Self {
        !(self.unary(Builtin::IsFinite) | self.unary(Builtin::IsNan))
    }

    pub fn is_normal(self) -> Self {
        self.unary(Builtin::IsFinite) & !self.magnitude().lt(self.least_normal())
    }

    pub fn is_subnormal(self) -> Self {
        self.magnitude().gt(0) & self.magnitude().lt(self.least_normal())
    }

    pub fn is_sign_positive(self) -> Self {
        self.to_bits().lt(self.sign_bit())
    }

    pub fn is_sign_negative(self) -> Self {
        !self.is_sign_positive()
    }

    pub fn next_up(self) -> Self {
        self.step_towards(self.is_sign_positive(), 0)
    }

    pub fn next_down(self) -> Self {
        self.step_towards(self.is_sign_negative(), self.sign_bit())
    }

    /// The next float towards the infinity with `sign`. It steps in bits, which no GPU flushes.
    fn step_towards(self, has_sign: Self, sign: i128) -> Self {
        let bits = self.to_bits();
        let outwards = bits + self.unary(Builtin::IsFinite).cast(bits.ty());
        let inwards = self.magnitude().eq(0).select(bits.whole(sign | 1), bits - 1);
        let next = has_sign.select(outwards, inwards);
        self.unary(Builtin::IsNan).select(bits, next).bitcast(self.ty())
    }

    /// Its bits without the sign.
    fn magnitude(self) -> Self {
        self.to_bits() & (self.sign_bit() - 1)
    }

    fn sign_bit(self) -> i128 {
        1 << (self.width() - 1)
    }

    /// The bits of its type's least normal number.
    fn least_normal(self) -> i128 {
        1 << (self.ty().mantissa_digits() - 1)
    }
}

impl Type {
    /// The significant bits of a float type.
    pub(crate) const fn mantissa_digits(self) -> u32 {
        match self {
            Self::F16 => half::f16::MANTISSA_DIGITS,
            Self::F32 => f32::MANTISSA_DIGITS,
            _ => f64::MANTISSA_DIGITS,
        }
    }
}
