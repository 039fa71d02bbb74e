//! Arithmetic operators on whole arrays. They are lazy, like the `map`s that they stand for.

use half::f16;

use super::{Array, Scalar};
use crate::{Expr, Number};

/// What can stand to the right of an operator on an array `A` of `T`: another such array, a plain
/// number, a [`Scalar`] or a [`Param`](crate::Param).
pub trait Operand<A, T> {
    #[doc(hidden)]
    fn combine(self, left: &A, operator: fn(Expr<T>, Expr<T>) -> Expr<T>) -> A;
}

/// Gives the operators to a type that has `map` and `zip`.
macro_rules! arithmetic {
    ($array:ident) => {
        arithmetic!(@operand $array, T, |left, right, operator| left.map(|a| operator(a, right.capture())));
        arithmetic!(@operand $array, &Scalar<T>, |left, right, operator| left.map(|a| operator(a, right.get())));
        arithmetic!(@operand $array, &$crate::Param<T>, |left, right, operator| left.map(|a| operator(a, right.get())));
        arithmetic!(@operand $array, &$array<T>, |left, right, operator| left.zip(right).map(|(a, b)| operator(a, b)));
        arithmetic!(@operand $array, $array<T>, |left, right, operator| (&right).combine(left, operator));
        arithmetic!(@operators $array, $array<T>, [$array]);
        arithmetic!(@operators $array, &$array<T>, [&$array]);
    };
    (@operand $array:ident, $right:ty, |$l:ident, $r:ident, $operator:ident| $body:expr) => {
        impl<T: Number> Operand<$array<T>, T> for $right {
            #[track_caller]
            fn combine(self, $l: &$array<T>, $operator: fn(Expr<T>, Expr<T>) -> Expr<T>) -> $array<T> {
                let $r = self;
                $body
            }
        }
    };
    (@operators $array:ident, $left:ty, $path:tt) => {
        arithmetic!(@each $array, $left, $path, Add add, Sub sub, Mul mul, Div div, Rem rem);

        impl<T: $crate::Signed> std::ops::Neg for $left {
            type Output = $array<T>;

            #[track_caller]
            fn neg(self) -> $array<T> {
                self.map(|a| -a)
            }
        }
    };
    (@each $array:ident, $left:ty, $path:tt, $($trait:ident $method:ident),*) => {$(
        impl<T: Number, R: Operand<$array<T>, T>> std::ops::$trait<R> for $left {
            type Output = $array<T>;

            #[track_caller]
            fn $method(self, right: R) -> $array<T> {
                right.combine(&self, std::ops::$trait::$method)
            }
        }

        arithmetic!(@number_first $array, $path, $trait $method, u8 i8 u16 i16 f16 u32 i32 f32 u64 i64 f64);
    )*};
    (@number_first $array:ident, $path:tt, $trait:ident $method:ident, $($number:ident)*) => {
        $(arithmetic!(@one $array, $path, $trait $method, $number);)*
    };
    (@one $array:ident, [$($path:tt)*], $trait:ident $method:ident, $number:ident) => {
        impl std::ops::$trait<$($path)*<$number>> for $number {
            type Output = $array<$number>;

            #[track_caller]
            fn $method(self, right: $($path)*<$number>) -> $array<$number> {
                right.map(|b| std::ops::$trait::$method(self, b))
            }
        }
    };
}
pub(crate) use arithmetic;

arithmetic!(Array);
