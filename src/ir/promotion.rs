//! Real and complex types that are known at run time, and the one that two of them promote to.

use std::fmt;

use super::Type;

/// The type of a number, known only at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueType {
    /// `bool`, an integer or a float.
    Scalar(Type),
    /// A complex number with parts of `f32` or `f64`.
    Complex(Type),
}

impl ValueType {
    /// Every one that there is.
    pub fn all() -> impl Iterator<Item = Self> {
        Type::ALL.map(Self::Scalar).into_iter().chain([Type::F32, Type::F64].map(Self::Complex))
    }

    /// The type of the value, or of each of its parts.
    pub const fn part(self) -> Type {
        let (Self::Scalar(part) | Self::Complex(part)) = self;
        part
    }

    /// Whether it has two parts.
    pub const fn is_complex(self) -> bool {
        matches!(self, Self::Complex(_))
    }

    /// The type that operands of these two types are widened to, by the
    /// [table](crate::manual::dynamic#promotion). There is none for `u64` with a signed integer.
    ///
    /// ```
    /// use sprag::{Type, ValueType};
    /// let promote = |a: Type, b: Type| ValueType::from(a).promote(b.into());
    /// assert_eq!(promote(Type::U8, Type::I8), Some(Type::I16.into()));
    /// assert_eq!(promote(Type::I64, Type::F32), Some(Type::F32.into()));
    /// ```
    pub fn promote(self, other: Self) -> Option<Self> {
        let part = self.part().promote(other.part())?;
        Some(if self.is_complex() || other.is_complex() {
            Self::Complex(part)
        } else {
            part.into()
        })
    }

    /// The type of each of its scalars.
    pub(crate) fn parts(self) -> Vec<Type> {
        vec![self.part(); 1 + usize::from(self.is_complex())]
    }
}

impl Type {
    pub(crate) const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    fn promote(self, other: Self) -> Option<Self> {
        let rank = |ty: Self| (ty.is_float(), ty.bits(), !ty.is_signed_integer());
        let (lesser, greater) =
            if rank(self) < rank(other) { (self, other) } else { (other, self) };
        if !lesser.is_signed_integer() || greater.is_signed_integer() || greater.is_float() {
            return Some(greater);
        }
        Self::ALL.into_iter().find(|ty| ty.is_signed_integer() && ty.size() > greater.size())
    }
}

impl From<Type> for ValueType {
    fn from(ty: Type) -> Self {
        Self::Scalar(ty)
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(part) => write!(f, "{part}"),
            Self::Complex(part) => write!(f, "Complex<{part}>"),
        }
    }
}
