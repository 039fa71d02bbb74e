//! The maths methods of `Expr`. Each puts types on a builtin, or on a formula in `ir::term`, and
//! gives what Rust's method of the same name does. `docs/maths.md` has their accuracy.

/// Defines methods by their arguments and result. Each applies the builtin after its `=`, or
/// without one, the formula that has its name.
macro_rules! methods {
    ($(
        $(#[$doc:meta])*
        $visibility:vis fn $name:ident($($arg:ident: $ty:ty),*) -> $result:ty $(= $builtin:ident)?;
    )*) => {$(
        $(#[$doc])*
        $visibility fn $name(self $(, $arg: impl IntoExpr<$ty>)*) -> Expr<$result> {
            Expr::build(&[self.handle $(, $arg.into_expr().handle)*], methods!(@build $name($($arg)*) $($builtin)?))
        }
    )*};
    (@build $name:ident $args:tt $builtin:ident) => {
        |b, operands| b.apply(crate::ir::Builtin::$builtin, operands)
    };
    (@build $name:ident($($arg:ident)*)) => {
        |b, operands| b.compose(operands, |terms| match *terms {
            [this $(, $arg)*] => this.$name($($arg),*),
            _ => unreachable!("there is a term for each operand"),
        })
    };
}

mod float;
mod integer;

use super::{Expr, IntoExpr, Number, Signed};

impl<T: Number> Expr<T> {
    methods! {
        /// The lesser. Unlike Rust's `min`, it is NaN if either is.
        pub fn min(other: T) -> T = Min;
        /// The greater. Unlike Rust's `max`, it is NaN if either is.
        pub fn max(other: T) -> T = Max;
        /// Halfway to `other`, without overflow. An integer is rounded towards zero.
        pub fn midpoint(other: T) -> T;
        /// The whole quotient that leaves [`rem_euclid`](Self::rem_euclid). An integer divided by
        /// zero is itself.
        pub fn div_euclid(divisor: T) -> T;
        /// The remainder that is not negative. That of an integer divided by zero is zero.
        pub fn rem_euclid(divisor: T) -> T;
    }

    /// `self.max(low).min(high)`.
    pub fn clamp(self, low: impl IntoExpr<T>, high: impl IntoExpr<T>) -> Self {
        self.max(low).min(high)
    }
}

impl<T: Signed> Expr<T> {
    methods! {
        /// The absolute value. That of the lowest integer is itself.
        pub fn abs() -> T = Abs;
        /// -1, 0 or 1 for an integer. For a float, 1 with its sign, even if it is zero, or NaN.
        pub fn signum() -> T;
    }
}
