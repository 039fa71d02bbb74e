//! The scalar types, and the classes of them that operations ask for.

use bytemuck::cast_slice;
use half::f16;

use super::columns::{Sink, Source};
use super::tracer::Handles;
use super::{Element, Expr};
use crate::Result;
use crate::ir::{Lane, Stored, Type};

/// An element that has no parts: `bool`, an [`Integer`] or a [`Float`].
pub trait ScalarType: Element<Expr = Expr<Self>> + PartialOrd {
    /// Its type in a kernel.
    const TYPE: Type;

    #[doc(hidden)]
    type Stored: Stored;
    #[doc(hidden)]
    fn to_stored(self) -> Self::Stored;
    #[doc(hidden)]
    fn from_stored(stored: Self::Stored) -> Self;

    /// The bits that a kernel holds for it.
    #[doc(hidden)]
    fn to_lane(self) -> u64 {
        self.to_stored().widen().to_word()
    }

    #[doc(hidden)]
    fn from_lane(bits: u64) -> Self {
        Self::from_stored(Stored::narrow(Lane::from_word(bits)))
    }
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

    /// The unsigned integer of the same size.
    type Unsigned: Integer;

    /// `value as Self`, for constants in generic code.
    fn from_f64(value: f64) -> Self;
}

/// The numbers that can be negative.
pub trait Signed: Number {}
/// [`f16`](half::f16), `f32` and `f64`.
pub trait Float: Signed {}
/// `bool` and the integers.
pub trait Bits: ScalarType {}
/// The integers of 8, 16, 32 and 64 bits.
pub trait Integer: Number + Bits {
    /// The signed integer of the same size.
    type Signed: Integer + Signed;
}

macro_rules! scalar {
    ($rust:ty, $ty:ident, $stored:ty, $from_stored:expr, $decode:expr) => {
        impl ScalarType for $rust {
            const TYPE: Type = Type::$ty;
            type Stored = $stored;

            fn to_stored(self) -> $stored {
                self.into()
            }

            fn from_stored(stored: $stored) -> Self {
                $from_stored(stored)
            }
        }

        impl Element for $rust {
            type Expr = Expr<Self>;

            fn types() -> Vec<Type> {
                vec![Self::TYPE]
            }

            fn put(self, sink: &mut impl Sink) {
                sink.put(self);
            }

            fn take(source: &mut impl Source) -> Self {
                source.take()
            }

            fn join(handles: &mut Handles) -> Expr<Self> {
                Expr::new(handles.take())
            }

            fn encode(
                values: &[Self],
                column: &mut dyn FnMut(Type, &[u8]) -> Result<()>,
            ) -> Result<()> {
                column(Self::TYPE, cast_slice(values))
            }

            fn decode(columns: &[&[u8]]) -> Vec<Self> {
                $decode(columns[0])
            }
        }
    };
}

macro_rules! numbers {
    ($($rust:ident, $ty:ident, $unsigned:ty, $constants:tt, $from:expr, $($class:ident)+;)*) => {$(
        scalar!($rust, $ty, $rust, std::convert::identity, |bytes| cast_slice(bytes).to_vec());
        numbers!(@number $rust, $unsigned, $constants, $from);
        $(impl $class for $rust {})+
    )*};
    (@number $rust:ident, $unsigned:ty, [$zero:expr, $one:expr, $low:ident, $high:ident], $from:expr) => {
        impl Number for $rust {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            const LOWEST: Self = $rust::$low;
            const HIGHEST: Self = $rust::$high;
            type Unsigned = $unsigned;

            fn from_f64(value: f64) -> Self {
                $from(value)
            }
        }
    };
}

numbers! {
    u8, U8, u8, [0, 1, MIN, MAX], |v| v as _, Bits;
    u16, U16, u16, [0, 1, MIN, MAX], |v| v as _, Bits;
    u32, U32, u32, [0, 1, MIN, MAX], |v| v as _, Bits;
    u64, U64, u64, [0, 1, MIN, MAX], |v| v as _, Bits;
    i8, I8, u8, [0, 1, MIN, MAX], |v| v as _, Bits Signed;
    i16, I16, u16, [0, 1, MIN, MAX], |v| v as _, Bits Signed;
    i32, I32, u32, [0, 1, MIN, MAX], |v| v as _, Bits Signed;
    i64, I64, u64, [0, 1, MIN, MAX], |v| v as _, Bits Signed;
    f16, F16, u16, [f16::ZERO, f16::ONE, NEG_INFINITY, INFINITY], f16::from_f64, Signed Float;
    f32, F32, u32, [0.0, 1.0, NEG_INFINITY, INFINITY], |v| v as _, Signed Float;
    f64, F64, u64, [0.0, 1.0, NEG_INFINITY, INFINITY], |v| v, Signed Float;
}

macro_rules! integers {
    ($($unsigned:ty, $signed:ty;)*) => {$(
        impl Integer for $unsigned {
            type Signed = $signed;
        }

        impl Integer for $signed {
            type Signed = $signed;
        }
    )*};
}

integers! {
    u8, i8;
    u16, i16;
    u32, i32;
    u64, i64;
}

scalar!(bool, Bool, u8, |byte| byte != 0, |bytes: &[u8]| bytes.iter().map(|&b| b != 0).collect());

impl Bits for bool {}
