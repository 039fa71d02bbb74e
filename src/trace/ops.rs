//! Rust's operators on `Expr`, with a plain number on either side.

use std::ops;

use half::f16;

use super::{Bits, Element, Expr, Integer, IntoExpr, Number, Signed};
use crate::ir::Builtin;

macro_rules! binary {
    ($class:ident $scalars:tt: $($trait:ident $method:ident $builtin:ident),*) => {$(
        impl<T: $class, R: IntoExpr<T>> ops::$trait<R> for Expr<T> {
            type Output = Self;

            fn $method(self, other: R) -> Self {
                self.binary(Builtin::$builtin, other)
            }
        }

        binary!(@left $scalars $trait $method $builtin);
    )*};
    (@left [$($scalar:ty),*] $trait:ident $method:ident $builtin:ident) => {$(
        impl ops::$trait<Expr<$scalar>> for $scalar {
            type Output = Expr<$scalar>;

            fn $method(self, other: Expr<$scalar>) -> Expr<$scalar> {
                self.capture().binary(Builtin::$builtin, other)
            }
        }
    )*};
}

binary!(Number [u8, i8, u16, i16, f16, u32, i32, f32, u64, i64, f64]: Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem);
binary!(Bits [bool, u8, i8, u16, i16, u32, i32, u64, i64]: BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);
binary!(Integer [u8, i8, u16, i16, u32, i32, u64, i64]: Shl shl Shl, Shr shr Shr);

impl<T: Signed> ops::Neg for Expr<T> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Builtin::Neg)
    }
}

impl<T: Bits> ops::Not for Expr<T> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Builtin::Not)
    }
}
