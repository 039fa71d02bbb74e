//! The layout and the element type of a value.

use std::fmt;

use num_complex::Complex;

use crate::error::SourceLine;
use crate::trace::Form;
use crate::{Element, Error, Result, ScalarType, Type, ValueType};

/// What kind of thing a [`Value`](super::Value) is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// A string on the host, such as a name for an operation to use.
    Text,
    /// A plain number on the host, which has no type of its own.
    Number,
    /// A [`Scalar`](crate::Scalar) on a device.
    Scalar,
    /// An [`Array`](crate::Array).
    Flat,
    /// A [`Sparse`](crate::Sparse) tensor, or a dense one that has a shape.
    Sparse,
    /// A [`Ragged`](crate::Ragged) array.
    Ragged,
    /// A [`Batch`](crate::Batch).
    Nested,
}

impl Layout {
    /// What a [`Pattern`](super::Pattern) calls it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "number",
            Self::Scalar => "device_scalar",
            Self::Flat => "flat",
            Self::Sparse => "sparse",
            Self::Ragged => "ragged",
            Self::Nested => "nested",
        }
    }
}

/// The type of a value's items. It prints as `f32`, or as `?f32` if they can be null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ElementType {
    /// That of an item that is not null.
    pub value: ValueType,
    /// Whether they are `Option`s.
    pub is_nullable: bool,
}

impl ElementType {
    /// The type of each of its scalars.
    pub(super) fn scalars(self) -> Vec<Type> {
        self.is_nullable.then_some(Type::Bool).into_iter().chain(self.value.parts()).collect()
    }

    pub(super) fn form(self) -> Form {
        let form = match self.value {
            ValueType::Scalar(ty) => Form::Scalar(ty),
            ValueType::Complex(part) => Form::Array(Form::Scalar(part).into(), 2),
        };
        if self.is_nullable { Form::Optional(form.into()) } else { form }
    }

    pub(super) const fn nullable(self) -> Self {
        Self { is_nullable: true, ..self }
    }
}

impl ValueType {
    /// The type that it [promotes](Self::promote) to with `other`, or the error.
    pub(super) fn promote_at(self, other: Self, at: SourceLine) -> Result<Self> {
        self.promote(other).ok_or(Error::NoCommonType { left: self, right: other, at })
    }
}

impl From<ValueType> for ElementType {
    fn from(value: ValueType) -> Self {
        Self { value, is_nullable: false }
    }
}

impl From<Type> for ElementType {
    fn from(ty: Type) -> Self {
        ValueType::from(ty).into()
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_nullable { "?" } else { "" }, self.value)
    }
}

/// An element that a [`Value`](super::Value) can hold: a `bool`, a number, a `Complex<f32>` or a
/// `Complex<f64>`, or an `Option` of one. An array of any other goes in as a [`Batch`](crate::Batch).
pub trait Dynamic: Element + Sealed {
    /// Its type at run time.
    const ELEMENT_TYPE: ElementType;
}

pub trait Sealed {}

macro_rules! dynamic {
    ($([$($generics:tt)*] $ty:ty: $value:expr;)*) => {$(
        impl<$($generics)*> Sealed for $ty {}
        impl<$($generics)*> Sealed for Option<$ty> {}

        impl<$($generics)*> Dynamic for $ty {
            const ELEMENT_TYPE: ElementType = ElementType { value: $value, is_nullable: false };
        }

        impl<$($generics)*> Dynamic for Option<$ty> {
            const ELEMENT_TYPE: ElementType = <$ty>::ELEMENT_TYPE.nullable();
        }
    )*};
}

dynamic! {
    [T: ScalarType] T: ValueType::Scalar(T::TYPE);
    [] Complex<f32>: ValueType::Complex(Type::F32);
    [] Complex<f64>: ValueType::Complex(Type::F64);
}
