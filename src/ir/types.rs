//! The scalar types of the IR.

use std::fmt;

use half::f16;
use half::slice::HalfFloatSliceExt;

/// The type of one scalar in a kernel or a column.
///
/// Those of 8 and 16 bits are stored packed on every device. A kernel holds them in 32 bits, and
/// wraps or rounds after each operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// `bool`, stored as a byte.
    Bool,
    /// `u8`.
    U8,
    /// `i8`.
    I8,
    /// `u16`.
    U16,
    /// `i16`.
    I16,
    /// [`half::f16`].
    F16,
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
    pub(crate) const ALL: [Self; 12] = {
        use Type::*;
        [Bool, U8, I8, U16, I16, F16, U32, I32, F32, U64, I64, F64]
    };

    /// Its name in Rust.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::U8 => "u8",
            Self::I8 => "i8",
            Self::U16 => "u16",
            Self::I16 => "i16",
            Self::F16 => "f16",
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
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The bits that tell its values apart.
    pub(crate) const fn bits(self) -> u32 {
        if matches!(self, Self::Bool) { 1 } else { 8 * self.size() as u32 }
    }

    /// The type that holds it in a kernel. Constants and parameters have the bits of that type.
    pub(crate) const fn lane(self) -> Self {
        match self {
            Self::U8 | Self::U16 => Self::U32,
            Self::I8 | Self::I16 => Self::I32,
            Self::F16 => Self::F32,
            _ => self,
        }
    }

    /// The 32-bit words that one value takes in a kernel.
    pub(crate) const fn words(self) -> usize {
        if self.is_wide() { 2 } else { 1 }
    }

    /// The bytes that one value takes in a kernel.
    pub(crate) const fn lane_size(self) -> usize {
        4 * self.words()
    }

    /// Whether several values share a word of a column.
    pub(crate) const fn is_packed(self) -> bool {
        self.size() < 4
    }

    pub(crate) const fn is_wide(self) -> bool {
        self.size() > 4
    }

    pub(crate) const fn is_float(self) -> bool {
        matches!(self.lane(), Self::F32 | Self::F64)
    }

    pub(crate) const fn is_signed_integer(self) -> bool {
        matches!(self.lane(), Self::I32 | Self::I64)
    }

    /// The unsigned type of the same size.
    pub(crate) const fn unsigned(self) -> Self {
        match self.size() {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            _ => Self::U64,
        }
    }

    /// The value with these bits in its [lane](Self::lane), as Rust prints it.
    pub(crate) fn show(self, bits: u64) -> String {
        match self.lane() {
            Self::Bool => (bits != 0).to_string(),
            Self::F32 => format!("{:?}", f32::from_word(bits)),
            Self::F64 => format!("{:?}", f64::from_word(bits)),
            _ => self.integer(bits).to_string(),
        }
    }

    /// The integer with these bits in its lane.
    pub(crate) fn integer(self, bits: u64) -> i128 {
        match self.lane() {
            Self::I32 => i32::from_word(bits).into(),
            Self::I64 => i64::from_word(bits).into(),
            _ => bits.into(),
        }
    }

    /// The float with these bits in its lane, or `None` for any other type.
    pub(crate) fn float(self, bits: u64) -> Option<f64> {
        match self.lane() {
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

/// A Rust type that holds one scalar in a kernel. Its bits travel in the low end of a `u64`.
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

/// A Rust type that holds one scalar in a column.
pub trait Stored: bytemuck::Pod + Send + Sync {
    type Lane: Lane;
    fn widen(self) -> Self::Lane;
    /// Wraps or rounds.
    fn narrow(lane: Self::Lane) -> Self;

    #[inline(always)]
    fn widen_all(stored: &[Self], lanes: &mut [Self::Lane]) {
        lanes.iter_mut().zip(stored).for_each(|(lane, stored)| *lane = stored.widen());
    }

    #[inline(always)]
    fn narrow_all(lanes: &[Self::Lane], stored: &mut [Self]) {
        stored.iter_mut().zip(lanes).for_each(|(stored, &lane)| *stored = Self::narrow(lane));
    }
}

macro_rules! stored {
    ($($stored:ty: $lane:ty),*) => {$(
        impl Stored for $stored {
            type Lane = $lane;

            #[inline(always)]
            fn widen(self) -> $lane {
                self.into()
            }

            #[inline(always)]
            fn narrow(lane: $lane) -> Self {
                lane as Self
            }
        }
    )*};
}

stored!(u8: u32, i8: i32, u16: u32, i16: i32);
stored!(u32: u32, i32: i32, f32: f32, u64: u64, i64: i64, f64: f64);

impl Stored for f16 {
    type Lane = f32;

    fn widen(self) -> f32 {
        self.to_f32()
    }

    fn narrow(lane: f32) -> Self {
        Self::from_f32(lane)
    }

    fn widen_all(stored: &[Self], lanes: &mut [f32]) {
        stored.convert_to_f32_slice(lanes);
    }

    fn narrow_all(lanes: &[f32], stored: &mut [Self]) {
        stored.convert_from_f32_slice(lanes);
    }
}
