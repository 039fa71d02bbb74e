//! The scalar types of the IR.

use std::fmt;

/// The type of one scalar in a kernel or a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// `bool`, stored as a 32-bit 0 or 1.
    Bool,
    /// `u32`.
    U32,
    /// `i32`.
    I32,
    /// `f32`.
    F32,
    /// `u64`.
    U64,
    /// `i64`.
    I64,
    /// `f64`.
    F64,
}

impl Type {
    /// Its name, which Rust and WGSL share.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::U32 => "u32",
            Self::I32 => "i32",
            Self::F32 => "f32",
            Self::U64 => "u64",
            Self::I64 => "i64",
            Self::F64 => "f64",
        }
    }

    /// The bytes that one value takes in a column.
    pub const fn size(self) -> usize {
        if self.is_wide() { 8 } else { 4 }
    }

    pub(crate) const fn is_wide(self) -> bool {
        matches!(self, Self::U64 | Self::I64 | Self::F64)
    }

    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub(crate) const fn is_signed_integer(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }

    /// The unsigned type of the same size.
    pub(crate) const fn unsigned(self) -> Self {
        if self.is_wide() { Self::U64 } else { Self::U32 }
    }

    /// The value with these bits, as Rust prints it.
    pub(crate) fn show(self, bits: u64) -> String {
        match self {
            Self::Bool => (bits != 0).to_string(),
            Self::U32 | Self::U64 => bits.to_string(),
            Self::I32 => i32::from_word(bits).to_string(),
            Self::I64 => i64::from_word(bits).to_string(),
            Self::F32 => format!("{:?}", f32::from_word(bits)),
            Self::F64 => format!("{:?}", f64::from_word(bits)),
        }
    }

    /// The float with these bits, or `None` for any other type.
    pub(crate) fn float(self, bits: u64) -> Option<f64> {
        match self {
            Self::F32 => Some(f32::from_word(bits).into()),
            Self::F64 => Some(f64::from_word(bits)),
            _ => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A Rust type that holds one stored scalar. Its bits travel in the low end of a `u64`.
pub trait Lane: bytemuck::Pod + Send + Sync {
    fn from_word(bits: u64) -> Self;
    fn to_word(self) -> u64;
    /// The bits of `a` where `mask` has them set, and of `b` elsewhere.
    fn blend(mask: Self, a: Self, b: Self) -> Self;
}

macro_rules! lanes {
    ($($lane:ty: $unsigned:ty),*) => {$(
        impl Lane for $lane {
            fn from_word(bits: u64) -> Self {
                bytemuck::cast(bits as $unsigned)
            }

            fn to_word(self) -> u64 {
                bytemuck::cast::<Self, $unsigned>(self).into()
            }

            #[inline(always)]
            fn blend(mask: Self, a: Self, b: Self) -> Self {
                let [mask, a, b] = [mask, a, b].map(bytemuck::cast::<Self, $unsigned>);
                bytemuck::cast(a & mask | b & !mask)
            }
        }
    )*};
}

lanes!(u32: u32, i32: u32, f32: u32, u64: u64, i64: u64, f64: u64);
