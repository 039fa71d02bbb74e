//! The types that a file's values can have, and the one rule for converting between them.

use half::f16;
use num_complex::Complex;

use super::Problem;
use super::part::Part;
use crate::{Element, ScalarType, Type, ValueType};

/// A type that a file's values can be read as or written from: `bool`, an integer, a float,
/// `Complex<f32>` or `Complex<f64>`. The trait is sealed.
///
/// | type | reads | how |
/// |---|---|---|
/// | `bool` | integers | Only 0 and 1. |
/// | an integer | integers | Exactly. |
/// | a float | integers and reals | Rounded to the nearest. |
/// | a complex number | anything | Each part is rounded to the nearest. |
///
/// Any other pairing is an error, and so is a number beyond the type's range.
pub trait Value: Element + Default + PartialEq + Parts {
    /// This type, as a file's header names it.
    const VALUE_TYPE: ValueType;
}

impl ValueType {
    /// Checks that a `T` can hold this kind of number.
    pub(super) fn check_reads_as<T: Value>(self) -> Result<(), Problem> {
        let target = T::VALUE_TYPE;
        match self {
            Self::Complex(_) if !target.is_complex() => Err(Problem::ComplexAsReal { target }),
            Self::Scalar(Type::F16 | Type::F32 | Type::F64) if !T::Part::IS_FLOAT => {
                Err(Problem::RealAsInteger { target })
            }
            _ => Ok(()),
        }
    }
}

/// Every value seen as a complex number. A real one has an imaginary part of zero.
pub trait Parts: Copy {
    type Part: Part;

    fn from_parts(re: Self::Part, im: Self::Part) -> Self;
    fn into_parts(self) -> [Self::Part; 2];

    #[inline(always)]
    fn from_real_part(re: Self::Part) -> Self {
        Self::from_parts(re, Self::Part::default())
    }
}

macro_rules! scalars {
    ($($type:ty),*) => {$(
        impl Value for $type {
            const VALUE_TYPE: ValueType = ValueType::Scalar(Self::TYPE);
        }

        impl Parts for $type {
            type Part = Self;

            #[inline(always)]
            fn from_parts(re: Self, _: Self) -> Self {
                re
            }

            #[inline(always)]
            fn into_parts(self) -> [Self; 2] {
                [self, Self::default()]
            }
        }
    )*};
}

macro_rules! complex_numbers {
    ($($part:ty),*) => {$(
        impl Value for Complex<$part> {
            const VALUE_TYPE: ValueType = ValueType::Complex(<$part>::TYPE);
        }

        impl Parts for Complex<$part> {
            type Part = $part;

            #[inline(always)]
            fn from_parts(re: $part, im: $part) -> Self {
                Self { re, im }
            }

            #[inline(always)]
            fn into_parts(self) -> [$part; 2] {
                [self.re, self.im]
            }
        }
    )*};
}

scalars!(bool, u8, u16, u32, u64, i8, i16, i32, i64, f16, f32, f64);
complex_numbers!(f32, f64);

/// The parts that a file holds for `value`: one, or two if it is complex.
#[inline(always)]
pub(super) fn stored_parts<T: Value>(value: T) -> impl Iterator<Item = T::Part> {
    value.into_parts().into_iter().take(1 + usize::from(T::VALUE_TYPE.is_complex()))
}
