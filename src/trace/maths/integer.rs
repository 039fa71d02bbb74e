//! The methods of integers. None faults: where Rust would panic, each says what it gives.

use crate::{Expr, Integer, IntoExpr, Maybe, Signed, lit};

/// Bits.
impl<T: Integer> Expr<T> {
    methods! {
        /// How many of its bits are set.
        pub fn count_ones() -> u32;
        /// How many of its bits are clear.
        pub fn count_zeros() -> u32;
        /// How many zeros it starts with, from the highest bit.
        pub fn leading_zeros() -> u32;
        /// How many ones it starts with, from the highest bit.
        pub fn leading_ones() -> u32;
        /// How many zeros it ends with.
        pub fn trailing_zeros() -> u32;
        /// How many ones it ends with.
        pub fn trailing_ones() -> u32;
        /// Shifted left, with the bits that leave coming back on the right.
        pub fn rotate_left(count: u32) -> T;
        /// Shifted right, with the bits that leave coming back on the left.
        pub fn rotate_right(count: u32) -> T;
        /// Its bytes in the opposite order.
        pub fn swap_bytes() -> T;
        /// Its bits in the opposite order.
        pub fn reverse_bits() -> T;
    }

    /// The same bits, as a signed integer.
    pub fn cast_signed(self) -> Expr<T::Signed> {
        self.cast()
    }

    /// The same bits, as an unsigned integer.
    pub fn cast_unsigned(self) -> Expr<T::Unsigned> {
        self.cast()
    }
}

/// Powers, multiples and distances.
impl<T: Integer> Expr<T> {
    methods! {
        /// This to a power, wrapped.
        pub fn pow(exponent: u32) -> T;
        /// The square root, rounded down. That of a negative number is zero.
        pub fn isqrt() -> T;
        /// The logarithm to base 2, rounded down. That of a number below one is zero.
        pub fn ilog2() -> u32;
        /// The logarithm to base 10, rounded down. That of a number below one is zero.
        pub fn ilog10() -> u32;
        /// Whether it is one of 1, 2, 4 and so on.
        pub fn is_power_of_two() -> bool;
        /// The least power of two that is not below, wrapped: past the highest of an unsigned type,
        /// it is zero.
        pub fn next_power_of_two() -> T;
        /// The quotient, rounded up. Divided by zero, it is itself.
        pub fn div_ceil(divisor: T) -> T;
        /// `self.div_ceil(factor) * factor`, wrapped. For a factor of zero it is zero.
        pub fn next_multiple_of(factor: T) -> T;
        /// Whether `factor` divides it. Only zero is a multiple of zero.
        pub fn is_multiple_of(factor: T) -> bool;
        /// The distance to `other`, which cannot overflow.
        pub fn abs_diff(other: T) -> T::Unsigned;
    }
}

/// Overflow.
impl<T: Integer> Expr<T> {
    methods! {
        /// `self + other`.
        pub fn wrapping_add(other: T) -> T = Add;
        /// `self - other`.
        pub fn wrapping_sub(other: T) -> T = Sub;
        /// `self * other`.
        pub fn wrapping_mul(other: T) -> T = Mul;
        /// `self / divisor`.
        pub fn wrapping_div(divisor: T) -> T = Div;
        /// `self % divisor`.
        pub fn wrapping_rem(divisor: T) -> T = Rem;
        /// `0 - self`.
        pub fn wrapping_neg() -> T;
        /// Shifted left by the low bits of `count`.
        pub fn wrapping_shl(count: u32) -> T;
        /// Shifted right by the low bits of `count`.
        pub fn wrapping_shr(count: u32) -> T;
        /// The sum, or the nearest value that the type has.
        pub fn saturating_add(other: T) -> T;
        /// The difference, or the nearest value that the type has.
        pub fn saturating_sub(other: T) -> T;
        /// The product, or the nearest value that the type has.
        pub fn saturating_mul(other: T) -> T;
        /// The high half of the whole product, whose low half is `self * other`.
        pub fn mul_high(other: T) -> T;

        fn add_overflows(other: T) -> bool;
        fn sub_overflows(other: T) -> bool;
        fn mul_overflows(other: T) -> bool;
    }

    /// The same as [`pow`](Self::pow).
    pub fn wrapping_pow(self, exponent: impl IntoExpr<u32>) -> Self {
        self.pow(exponent)
    }

    /// The same as [`div_euclid`](Self::div_euclid).
    pub fn wrapping_div_euclid(self, divisor: impl IntoExpr<T>) -> Self {
        self.div_euclid(divisor)
    }

    /// The same as [`rem_euclid`](Self::rem_euclid).
    pub fn wrapping_rem_euclid(self, divisor: impl IntoExpr<T>) -> Self {
        self.rem_euclid(divisor)
    }

    /// The sum, and whether it wrapped.
    pub fn overflowing_add(self, other: impl IntoExpr<T>) -> (Self, Expr<bool>) {
        let other = other.into_expr();
        (self + other, self.add_overflows(other))
    }

    /// The difference, and whether it wrapped.
    pub fn overflowing_sub(self, other: impl IntoExpr<T>) -> (Self, Expr<bool>) {
        let other = other.into_expr();
        (self - other, self.sub_overflows(other))
    }

    /// The product, and whether it wrapped.
    pub fn overflowing_mul(self, other: impl IntoExpr<T>) -> (Self, Expr<bool>) {
        let other = other.into_expr();
        (self * other, self.mul_overflows(other))
    }
}

/// Arithmetic that gives `None` where Rust's does.
impl<T: Integer> Expr<T> {
    /// The sum, unless it would wrap.
    pub fn checked_add(self, other: impl IntoExpr<T>) -> Maybe<T> {
        unless(self.overflowing_add(other))
    }

    /// The difference, unless it would wrap.
    pub fn checked_sub(self, other: impl IntoExpr<T>) -> Maybe<T> {
        unless(self.overflowing_sub(other))
    }

    /// The product, unless it would wrap.
    pub fn checked_mul(self, other: impl IntoExpr<T>) -> Maybe<T> {
        unless(self.overflowing_mul(other))
    }

    /// `0 - self`, unless it would wrap.
    pub fn checked_neg(self) -> Maybe<T> {
        lit(T::ZERO).checked_sub(self)
    }

    /// The quotient, unless the divisor is zero or it would wrap.
    pub fn checked_div(self, divisor: impl IntoExpr<T>) -> Maybe<T> {
        let divisor = divisor.into_expr();
        unless((self / divisor, self.cannot_divide(divisor)))
    }

    /// The remainder, where there is a [quotient](Self::checked_div).
    pub fn checked_rem(self, divisor: impl IntoExpr<T>) -> Maybe<T> {
        let divisor = divisor.into_expr();
        unless((self % divisor, self.cannot_divide(divisor)))
    }

    fn cannot_divide(self, divisor: Self) -> Expr<bool> {
        let zero = lit(T::ZERO);
        divisor.eq(zero) | (self.eq(lit(T::LOWEST)) & divisor.lt(zero) & divisor.eq(!zero))
    }
}

fn unless<T: Integer>((value, fails): (Expr<T>, Expr<bool>)) -> Maybe<T> {
    Maybe::new(!fails, value)
}

/// Signs.
impl<T: Integer + Signed> Expr<T> {
    methods! {
        /// Whether it is above zero.
        pub fn is_positive() -> bool;
        /// Whether it is below zero.
        pub fn is_negative() -> bool;
        /// The absolute value, which cannot overflow.
        pub fn unsigned_abs() -> T::Unsigned;
        /// The same as [`abs`](Self::abs).
        pub fn wrapping_abs() -> T = Abs;
    }
}
