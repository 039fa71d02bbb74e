//! The Rust types that arrays can hold, and how each splits into scalars.

use std::fmt::Debug;

use super::Expr;
use super::tracer::{Handle, Handles};
use crate::Result;
use crate::ir::{Lane, Type};

/// What an array can hold: `bool`, `u32`, `i32`, `f32`, `u64`, `i64`, `f64`, and tuples of up to
/// six elements. A tuple is stored as one column for each scalar in it.
pub trait Element: Copy + Debug + Send + Sync + 'static {
    /// What stands for one in a kernel: an [`Expr`], or a tuple of them.
    type Expr: Copy + IntoExpr<Self>;

    #[doc(hidden)]
    fn types() -> Vec<Type>;
    #[doc(hidden)]
    fn capture(self) -> Self::Expr;
    #[doc(hidden)]
    fn split(expr: Self::Expr) -> Vec<Handle>;
    #[doc(hidden)]
    fn join(handles: &mut Handles) -> Self::Expr;
    /// Passes on the bytes of each column.
    #[doc(hidden)]
    fn encode(values: &[Self], column: &mut dyn FnMut(Type, &[u8]) -> Result<()>) -> Result<()>;
    #[doc(hidden)]
    fn decode(columns: &mut dyn Iterator<Item = &[u8]>) -> Vec<Self>;
}

/// An element that is not a tuple.
pub trait ScalarType: Element<Expr = Expr<Self>> + PartialOrd {
    /// Its type in a kernel.
    const TYPE: Type;

    #[doc(hidden)]
    fn bits(self) -> u64;
}

/// The integers and the floats.
pub trait Number: ScalarType {
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// The lowest value, which for a float is minus infinity.
    const LOWEST: Self;
    /// The highest value, which for a float is infinity.
    const HIGHEST: Self;
}

/// The numbers that can be negative.
pub trait Signed: Number {}
/// `f32` and `f64`.
pub trait Float: Signed {}
/// `bool` and the integers.
pub trait Bits: ScalarType {}
/// `u32`, `i32`, `u64` and `i64`.
pub trait Integer: Number + Bits {}

/// What can be used as a `T` in a kernel: an expression, a plain value, or a tuple of these.
///
/// A plain value becomes a parameter of the kernel, so a new one never causes a compile.
pub trait IntoExpr<T: Element> {
    /// The expression.
    fn into_expr(self) -> T::Expr;
}

impl<T: ScalarType> IntoExpr<T> for Expr<T> {
    fn into_expr(self) -> Self {
        self
    }
}

impl<T: ScalarType> IntoExpr<T> for T {
    fn into_expr(self) -> Expr<T> {
        self.capture()
    }
}

macro_rules! scalar {
    ($rust:ty, $ty:ident, $bits:expr, $encode:expr, $decode:expr) => {
        impl ScalarType for $rust {
            const TYPE: Type = Type::$ty;

            fn bits(self) -> u64 {
                $bits(self)
            }
        }

        impl Element for $rust {
            type Expr = Expr<Self>;

            fn types() -> Vec<Type> {
                vec![Self::TYPE]
            }

            fn capture(self) -> Expr<Self> {
                Expr::build(&[], |b, _| b.param(Self::TYPE, self.bits()))
            }

            fn split(expr: Expr<Self>) -> Vec<Handle> {
                vec![expr.handle]
            }

            fn join(handles: &mut Handles) -> Expr<Self> {
                Expr::new(handles.take())
            }

            fn encode(
                values: &[Self],
                column: &mut dyn FnMut(Type, &[u8]) -> Result<()>,
            ) -> Result<()> {
                column(Self::TYPE, bytemuck::cast_slice(&$encode(values)))
            }

            fn decode(columns: &mut dyn Iterator<Item = &[u8]>) -> Vec<Self> {
                $decode(columns.next().unwrap_or_default())
            }
        }
    };
}

macro_rules! numbers {
    ($($rust:ident, $ty:ident, $lowest:ident, $highest:ident: $($class:ident)+;)*) => {$(
        scalar!($rust, $ty, Lane::to_word, std::convert::identity, |bytes| bytemuck::cast_slice(bytes).to_vec());

        impl Number for $rust {
            const ZERO: Self = 0 as $rust;
            const ONE: Self = 1 as $rust;
            const LOWEST: Self = $rust::$lowest;
            const HIGHEST: Self = $rust::$highest;
        }

        $(impl $class for $rust {})+
    )*};
}

numbers! {
    u32, U32, MIN, MAX: Bits Integer;
    u64, U64, MIN, MAX: Bits Integer;
    i32, I32, MIN, MAX: Bits Integer Signed;
    i64, I64, MIN, MAX: Bits Integer Signed;
    f32, F32, NEG_INFINITY, INFINITY: Signed Float;
    f64, F64, NEG_INFINITY, INFINITY: Signed Float;
}

scalar!(
    bool,
    Bool,
    u64::from,
    |values: &[bool]| values.iter().map(|&value| u32::from(value)).collect::<Vec<_>>(),
    |bytes| bytemuck::cast_slice::<u8, u32>(bytes).iter().map(|&word| word != 0).collect()
);

impl Bits for bool {}

macro_rules! tuples {
    ($(($($T:ident $X:ident $k:tt),+))*) => {$(
        impl<$($T: Element),+> Element for ($($T,)+) {
            type Expr = ($($T::Expr,)+);

            fn types() -> Vec<Type> {
                [$($T::types()),+].concat()
            }

            fn capture(self) -> Self::Expr {
                ($(self.$k.capture(),)+)
            }

            fn split(expr: Self::Expr) -> Vec<Handle> {
                [$($T::split(expr.$k)),+].concat()
            }

            fn join(handles: &mut Handles) -> Self::Expr {
                ($($T::join(handles),)+)
            }

            fn encode(values: &[Self], column: &mut dyn FnMut(Type, &[u8]) -> Result<()>) -> Result<()> {
                $($T::encode(&values.iter().map(|value| value.$k).collect::<Vec<_>>(), column)?;)+
                Ok(())
            }

            fn decode(columns: &mut dyn Iterator<Item = &[u8]>) -> Vec<Self> {
                let parts = ($($T::decode(columns),)+);
                (0..parts.0.len()).map(|i| ($(parts.$k[i],)+)).collect()
            }
        }

        impl<$($T: Element, $X: IntoExpr<$T>),+> IntoExpr<($($T,)+)> for ($($X,)+) {
            fn into_expr(self) -> ($($T::Expr,)+) {
                ($(self.$k.into_expr(),)+)
            }
        }
    )*};
}

tuples! {
    (A P 0, B Q 1)
    (A P 0, B Q 1, C R 2)
    (A P 0, B Q 1, C R 2, D S 3)
    (A P 0, B Q 1, C R 2, D S 3, E T 4)
    (A P 0, B Q 1, C R 2, D S 3, E T 4, F U 5)
}
