//! The scalars that a [`Value`](super::Value) is made of: how each is spelt, and what fits in it.

use half::f16;

use super::text::integer_prefix;
use crate::ScalarType;

/// Any scalar, exactly. Conversions pass through it, so none is written for a pair of types.
#[derive(Clone, Copy)]
pub enum Wide {
    Integer(i128),
    Real(f64),
}

/// A real value, or one half of a complex one.
pub trait Part: ScalarType + Default {
    const IS_FLOAT: bool;

    fn widen(self) -> Wide;

    /// The nearest float, or the same integer. `None` if that is out of range.
    fn narrow(wide: Wide) -> Option<Self>;

    /// The number that `text` starts with, and its length in bytes. `None` if there is no number,
    /// or if it is out of range.
    #[inline(always)]
    fn parse_prefix(text: &[u8]) -> Option<(Self, usize)> {
        let (integer, length) = integer_prefix(text)?;
        Some((Self::narrow(Wide::Integer(integer))?, length))
    }

    /// Appends digits that read back as the same number. A float never looks like an integer.
    fn print(self, text: &mut Vec<u8>);

    #[inline(always)]
    fn negated(self) -> Option<Self> {
        Self::narrow(match self.widen() {
            Wide::Integer(integer) => Wide::Integer(-integer),
            Wide::Real(real) => Wide::Real(-real),
        })
    }

    fn plus(self, other: Self) -> Option<Self> {
        match (self.widen(), other.widen()) {
            (Wide::Integer(a), Wide::Integer(b)) => Self::narrow(Wide::Integer(a + b)),
            (Wide::Real(a), Wide::Real(b)) => Self::narrow(Wide::Real(a + b)),
            _ => None,
        }
    }
}

macro_rules! integers {
    ($($type:ty: $printed:ty),*) => {$(
        impl Part for $type {
            const IS_FLOAT: bool = false;

            #[inline(always)]
            fn widen(self) -> Wide {
                Wide::Integer(self.into())
            }

            #[inline(always)]
            fn narrow(wide: Wide) -> Option<Self> {
                match wide {
                    Wide::Integer(integer) => integer.try_into().ok(),
                    Wide::Real(_) => None,
                }
            }

            #[inline]
            fn print(self, text: &mut Vec<u8>) {
                text.extend(itoa::Buffer::new().format(<$printed>::from(self)).as_bytes());
            }
        }
    )*};
}

macro_rules! floats {
    ($($type:ty: $text:ty, $from_integer:expr, $from_real:expr;)*) => {$(
        impl Part for $type {
            const IS_FLOAT: bool = true;

            #[inline(always)]
            fn widen(self) -> Wide {
                Wide::Real(self.into())
            }

            #[inline(always)]
            fn narrow(wide: Wide) -> Option<Self> {
                let (rounded, was_infinite): (Self, _) = match wide {
                    Wide::Integer(integer) => ($from_integer(integer), false),
                    Wide::Real(real) => ($from_real(real), real.is_infinite()),
                };
                (rounded.is_infinite() == was_infinite).then_some(rounded)
            }

            #[inline(always)]
            fn parse_prefix(text: &[u8]) -> Option<(Self, usize)> {
                let (real, length) = fast_float2::parse_partial::<$text, _>(text).ok()?;
                if real.is_infinite() && text[..length].iter().any(u8::is_ascii_digit) {
                    return None;
                }
                Some((Self::narrow(real.widen())?, length))
            }

            #[inline]
            fn print(self, text: &mut Vec<u8>) {
                text.extend(zmij::Buffer::new().format(<$text>::from(self)).as_bytes());
            }
        }
    )*};
}

integers!(bool: u8, u8: u8, u16: u16, u32: u32, u64: u64, i8: i8, i16: i16, i32: i32, i64: i64);

floats! {
    f16: f64, |integer| nearest_f16(integer as f64), nearest_f16;
    f32: f32, |integer| integer as f32, |real| real as f32;
    f64: f64, |integer| integer as f64, |real| real;
}

/// `f16::from_f64` rounds twice, and the first may land on a tie. Rounding to odd cannot.
fn nearest_f16(real: f64) -> f16 {
    const DROPPED: u64 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;
    let bits = real.to_bits();
    let odd = if bits & DROPPED == 0 { bits } else { bits & !DROPPED | (DROPPED + 1) };
    f16::from_f32(f64::from_bits(odd) as f32)
}
