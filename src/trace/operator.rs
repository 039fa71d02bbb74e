//! The operators that reductions and scans combine elements with.

use super::element::for_tuples;
use super::{Element, Expr, IntoExpr, Number, Scope, lit, trace};
use crate::Result;
use crate::backend::{Builder, Closure, Monoid};
use crate::error::SourceLine;

/// A way to combine two elements. It must be associative, and need not be commutative: elements
/// are always combined in their order. [`operator`] makes one from a closure.
///
/// A tuple of operators is an operator on tuples, which gives several results in one pass:
///
/// ```
/// use sprag::{Max, Min, Sum};
/// # let device = sprag::Device::auto()?;
/// let x = device.array(&[4, -9, 2])?;
/// assert_eq!(x.map(|v| (v, v, v)).reduce((Sum, Min, Max))?.read().wait()?, (-3, -9, 4));
/// # Ok::<(), sprag::Error>(())
/// ```
pub trait Operator<T: Element> {
    /// The element that changes nothing when combined, on either side. It may be used any number of times.
    fn identity(&self) -> T::Expr;

    /// Combines `a` with `b`, which comes after it.
    fn combine(&self, a: T::Expr, b: T::Expr) -> T::Expr;
}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident: $identity:ident, $combine:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl<T: Number> Operator<T> for $name {
            fn identity(&self) -> Expr<T> {
                lit(T::$identity)
            }

            fn combine(&self, a: Expr<T>, b: Expr<T>) -> Expr<T> {
                $combine(a, b)
            }
        }

        impl<T: Number, const N: usize> Operator<[T; N]> for $name {
            fn identity(&self) -> [Expr<T>; N] {
                [lit(T::$identity); N]
            }

            fn combine(&self, a: [Expr<T>; N], b: [Expr<T>; N]) -> [Expr<T>; N] {
                std::array::from_fn(|k| $combine(a[k], b[k]))
            }
        }
    )*};
}

operators! {
    /// Addition, from zero.
    Sum: ZERO, std::ops::Add::add;
    /// Multiplication, from one.
    Product: ONE, std::ops::Mul::mul;
    /// The least, from the highest value of the type. Any NaN makes the result NaN.
    Min: HIGHEST, Expr::min;
    /// The greatest, from the lowest value of the type. Any NaN makes the result NaN.
    Max: LOWEST, Expr::max;
}

macro_rules! tuples {
    ($(($($T:ident $O:ident $k:tt),+))*) => {$(
        impl<$($T: Element, $O: Operator<$T>),+> Operator<($($T,)+)> for ($($O,)+) {
            fn identity(&self) -> ($($T::Expr,)+) {
                ($(self.$k.identity(),)+)
            }

            fn combine(&self, a: ($($T::Expr,)+), b: ($($T::Expr,)+)) -> ($($T::Expr,)+) {
                ($(self.$k.combine(a.$k, b.$k),)+)
            }
        }
    )*};
}

for_tuples!(tuples);

/// An [`Operator`] from its identity and a closure.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// // Composes the maps `x -> a * x + b`, which do not commute.
/// let compose = sprag::operator((1u32, 0u32), |(a, b), (c, d)| (a * c, b * c + d));
/// let maps = device.array(&[(2, 1), (3, 4), (5, 2)])?;
/// assert_eq!(maps.scan(compose)?.read().wait()?, [(2, 1), (6, 7), (30, 37)]);
/// # Ok::<(), sprag::Error>(())
/// ```
pub fn operator<T: Element, R: IntoExpr<T>>(
    identity: T,
    combine: impl Fn(T::Expr, T::Expr) -> R + Copy,
) -> impl Operator<T> + Copy {
    FromClosure(identity, combine)
}

#[derive(Clone, Copy)]
struct FromClosure<T, F>(T, F);

impl<T: Element, R: IntoExpr<T>, F: Fn(T::Expr, T::Expr) -> R> Operator<T> for FromClosure<T, F> {
    fn identity(&self) -> T::Expr {
        self.0.capture()
    }

    fn combine(&self, a: T::Expr, b: T::Expr) -> T::Expr {
        self.1(a, b).into_expr()
    }
}

/// A function of one element, which runs for no item in particular.
pub(crate) fn function<T: Element, U: Element, R: IntoExpr<U>>(
    at: SourceLine,
    function: impl FnOnce(T::Expr) -> R,
) -> Result<Closure> {
    let body = |args: &mut _| U::split(function(T::join(args)).into_expr());
    trace(at, Scope::Operator, |b| b.args(&T::types()), body)
}

pub(crate) fn monoid<T: Element>(operator: &impl Operator<T>, at: SourceLine) -> Result<Monoid> {
    let two_elements = |b: &mut Builder| b.args(&T::types().repeat(2));
    Ok(Monoid {
        identity: trace(at, Scope::Operator, |_| Vec::new(), |_| T::split(operator.identity()))?,
        combine: trace(at, Scope::Operator, two_elements, |args| {
            T::split(operator.combine(T::join(args), T::join(args)))
        })?,
    })
}
