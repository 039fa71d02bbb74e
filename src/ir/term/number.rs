//! The formulas that both integers and floats have. `Expr`'s methods of the same names describe them.

use super::{Builtin, Term};

impl Term<'_> {
    /// Its bits, as the unsigned integer of its size.
    pub fn to_bits(self) -> Self {
        self.bitcast(self.ty().unsigned())
    }

    pub(super) fn is_unsigned(self) -> bool {
        self.ty() == self.ty().unsigned()
    }

    pub(super) fn abs(self) -> Self {
        if self.is_unsigned() { self } else { self.unary(Builtin::Abs) }
    }

    pub fn signum(self) -> Self {
        if self.ty().is_float() {
            self.unary(Builtin::IsNan).select(self, self.whole(1).binary(Builtin::Copysign, self))
        } else {
            self.max(-1).binary(Builtin::Min, 1)
        }
    }

    pub fn div_euclid(self, divisor: Self) -> Self {
        if self.is_unsigned() {
            return self / divisor;
        }
        let (a, b) = (self.widen(), divisor.widen());
        let (mut quotient, rest) = (a / b, a % b);
        if self.ty().is_float() {
            // A GPU's quotient of an exact multiple may fall just short of the whole number.
            let nearest = quotient.unary(Builtin::RoundTiesEven);
            quotient = rest.eq(0).select(nearest, quotient.unary(Builtin::Trunc));
        }
        rest.lt(0).select(quotient - b.signum(), quotient).cast(self.ty())
    }

    pub fn rem_euclid(self, divisor: Self) -> Self {
        let rest = self % divisor;
        if self.is_unsigned() { rest } else { rest.lt(0).select(rest + divisor.abs(), rest) }
    }

    pub fn midpoint(self, other: Self) -> Self {
        if self.ty().is_float() {
            return self.binary(Builtin::Midpoint, other);
        }
        let floor = (self & other) + ((self ^ other) >> 1);
        if self.is_unsigned() {
            floor
        } else {
            floor + (floor.lt(0).cast(self.ty()) & (self ^ other))
        }
    }
}
