//! The formulas on integers. `Expr`'s methods of the same names describe them.

use super::{Builtin, Term, Type};

impl Term<'_> {
    /// Its bits in a whole lane, with zeros above those of a narrow type.
    fn word(self) -> Self {
        self.to_bits().widen()
    }

    /// How many zeros [`word`](Self::word) adds.
    fn padding(self) -> i128 {
        i128::from(self.ty().lane().bits()) - self.width()
    }

    /// The highest value of its type.
    fn highest(self) -> Self {
        self.whole((1 << (self.width() - i128::from(!self.is_unsigned()))) - 1)
    }

    pub fn count_ones(self) -> Self {
        self.word().unary(Builtin::CountOnes).cast(Type::U32)
    }

    pub fn count_zeros(self) -> Self {
        (!self).count_ones()
    }

    pub fn leading_zeros(self) -> Self {
        self.word().unary(Builtin::LeadingZeros).cast(Type::U32) - self.padding()
    }

    pub fn leading_ones(self) -> Self {
        (!self).leading_zeros()
    }

    pub fn trailing_zeros(self) -> Self {
        (!self & (self - 1)).count_ones()
    }

    pub fn trailing_ones(self) -> Self {
        (!self).trailing_zeros()
    }

    pub fn wrapping_shl(self, count: Self) -> Self {
        self << count.cast(self.ty())
    }

    pub fn wrapping_shr(self, count: Self) -> Self {
        self >> count.cast(self.ty())
    }

    pub fn rotate_left(self, count: Self) -> Self {
        let bits = self.to_bits();
        (bits.wrapping_shl(count) | bits.wrapping_shr(count.wrapping_neg())).cast(self.ty())
    }

    pub fn rotate_right(self, count: Self) -> Self {
        self.rotate_left(count.wrapping_neg())
    }

    pub fn reverse_bits(self) -> Self {
        (self.word().unary(Builtin::ReverseBits) >> self.padding()).cast(self.ty())
    }

    /// Swaps neighbouring bytes, then neighbouring pairs of them, and so on.
    pub fn swap_bytes(self) -> Self {
        let steps = [8, 16, 32].into_iter().filter(|&step| step < self.width());
        let swapped = steps.fold(self.word(), |word, step| {
            let every_other = ((1 << self.width()) - 1) / ((1 << step) + 1);
            ((word & every_other) << step) | ((word >> step) & every_other)
        });
        swapped.cast(self.ty())
    }

    pub fn wrapping_neg(self) -> Self {
        self.whole(0) - self
    }

    pub fn unsigned_abs(self) -> Self {
        self.abs().to_bits()
    }

    pub fn abs_diff(self, other: Self) -> Self {
        self.lt(other).select(other - self, self - other).to_bits()
    }

    pub fn is_positive(self) -> Self {
        self.gt(0)
    }

    pub fn is_negative(self) -> Self {
        self.lt(0)
    }

    pub fn pow(self, exponent: Self) -> Self {
        let base = self.word();
        base.binary(Builtin::Pow, exponent.cast(base.ty())).cast(self.ty())
    }

    pub fn isqrt(self) -> Self {
        self.max(0).word().unary(Builtin::Isqrt).cast(self.ty())
    }

    pub fn ilog2(self) -> Self {
        self.max(1).leading_zeros() ^ (self.width() - 1)
    }

    /// 1233 / 4096 is so near to log10(2) that the guess is the answer, or one more.
    pub fn ilog10(self) -> Self {
        let (guess, word) = (((self.ilog2() + 1) * 1233) >> 12, self.max(1).word());
        guess - word.lt(word.whole(10).pow(guess)).cast(Type::U32)
    }

    pub fn is_power_of_two(self) -> Self {
        self.is_positive() & (self & (self - 1)).eq(0)
    }

    pub fn next_power_of_two(self) -> Self {
        self.gt(1).select(self.whole(2).wrapping_shl((self - 1).ilog2()), self.whole(1))
    }

    pub fn div_ceil(self, divisor: Self) -> Self {
        let rest = self % divisor;
        let was_rounded_down = !(rest.eq(0) | (rest ^ divisor).is_negative());
        self / divisor + was_rounded_down.cast(self.ty())
    }

    pub fn next_multiple_of(self, factor: Self) -> Self {
        self.div_ceil(factor) * factor
    }

    pub fn is_multiple_of(self, factor: Self) -> Self {
        (self / factor * factor).eq(self)
    }

    pub fn mul_high(self, other: Self) -> Self {
        if self.ty().is_packed() {
            return ((self.widen() * other.widen()) >> self.width()).cast(self.ty());
        }
        let high = self.to_bits().binary(Builtin::MulHigh, other.to_bits()).cast(self.ty());
        // Read as unsigned, a negative factor is too large by 2^width.
        if self.is_unsigned() {
            high
        } else {
            high - (self.signs() & other) - (other.signs() & self)
        }
    }

    /// A signed integer's sign in every bit.
    fn signs(self) -> Self {
        self >> (self.width() - 1)
    }

    pub fn add_overflows(self, other: Self) -> Self {
        (self + other).lt(self) ^ other.is_negative()
    }

    pub fn sub_overflows(self, other: Self) -> Self {
        (self - other).gt(self) ^ other.is_negative()
    }

    pub fn mul_overflows(self, other: Self) -> Self {
        let extension = if self.is_unsigned() { self.whole(0) } else { (self * other).signs() };
        !self.mul_high(other).eq(extension)
    }

    pub fn saturating_add(self, other: Self) -> Self {
        self.add_overflows(other).select(self.limit(other.is_negative()), self + other)
    }

    pub fn saturating_sub(self, other: Self) -> Self {
        self.sub_overflows(other).select(self.limit(other.is_positive()), self - other)
    }

    pub fn saturating_mul(self, other: Self) -> Self {
        self.mul_overflows(other).select(self.limit((self ^ other).is_negative()), self * other)
    }

    /// The lowest or the highest value of its type.
    fn limit(self, is_low: Self) -> Self {
        is_low.select(!self.highest(), self.highest())
    }
}
