//! Plain numbers, which take the type of what they meet.

use std::fmt;

use half::f16;
use num_complex::Complex;

use crate::error::SourceLine;
use crate::nested::{Datum, HostBatch, Schema};
use crate::{Error, Result, ScalarType, Type, ValueType};

/// A plain number on the host. Whichever Rust type it came from, it has no width of its own, and
/// [takes one](crate::manual::dynamic#promotion) from the other operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HostNumber {
    /// True or false.
    Bool(bool),
    /// An integer.
    Int(i128),
    /// A float.
    Float(f64),
    /// A complex number.
    Complex(Complex<f64>),
}

impl HostNumber {
    /// The type that it and an operand of type `other` take.
    pub(super) fn type_beside(self, other: ValueType) -> ValueType {
        match (self, other.part()) {
            (Self::Int(_), Type::Bool) => Type::I32.into(),
            (Self::Float(_), part) if !part.is_float() => Type::F32.into(),
            (Self::Complex(_), Type::F64) => ValueType::Complex(Type::F64),
            (Self::Complex(_), _) => ValueType::Complex(Type::F32),
            _ => other,
        }
    }

    /// The widest type of its kind.
    pub(super) fn widest_type(self) -> ValueType {
        match self {
            Self::Bool(_) => Type::Bool.into(),
            Self::Int(int) => if int > i64::MAX.into() { Type::U64 } else { Type::I64 }.into(),
            Self::Float(_) => Type::F64.into(),
            Self::Complex(_) => ValueType::Complex(Type::F64),
        }
    }

    /// One row of it, in its widest type.
    pub(super) fn to_host_batch(self) -> Result<HostBatch> {
        let (schema, row) = (
            Schema::from(self.widest_type().part()),
            match self {
                Self::Bool(flag) => flag.into(),
                Self::Int(int) => Datum::Int(int),
                Self::Float(real) => real.into(),
                Self::Complex(z) => {
                    return HostBatch::from_rows(&"[f64; 2]".parse()?, [vec![z.re, z.im]]);
                }
            },
        );
        HostBatch::from_rows(&schema, [row])
    }

    /// The least and the greatest value of a type.
    pub(super) fn range(ty: Type) -> [Self; 2] {
        match ty {
            Type::Bool => [false, true].map(Self::Bool),
            _ if ty.is_float() => [f64::NEG_INFINITY, f64::INFINITY].map(Self::Float),
            _ => integer_range(ty).map(Self::Int),
        }
    }

    /// The bits that a kernel holds for each part of it as a `ty`, if that can hold it. A float is
    /// rounded, but not to infinity.
    pub(super) fn lanes(self, ty: ValueType) -> Option<[u64; 2]> {
        let float = |part: f64| {
            let (is_finite, lane) = match ty.part() {
                Type::F16 => (f16::from_f64(part).is_finite(), f16::from_f64(part).to_lane()),
                Type::F32 => ((part as f32).is_finite(), (part as f32).to_lane()),
                Type::F64 => (part.is_finite(), part.to_lane()),
                _ => return None,
            };
            (is_finite == part.is_finite()).then_some(lane)
        };
        match (self, ty.part()) {
            (Self::Bool(flag), Type::Bool) => Some([flag.into(), 0]),
            (Self::Bool(flag), _) => Self::Int(flag.into()).lanes(ty),
            (Self::Int(int), part) if part.is_integer() => {
                let [least, greatest] = integer_range(part);
                let lane = if part.is_wide() { int as u64 } else { (int as u32).into() };
                (least..=greatest).contains(&int).then_some([lane, 0])
            }
            (Self::Int(int), _) => Some([float(int as f64)?, 0]),
            (Self::Float(real), _) => Some([float(real)?, 0]),
            (Self::Complex(z), _) => Some([float(z.re)?, float(z.im)?]).filter(|_| ty.is_complex()),
        }
    }

    /// The same, or the error.
    pub(super) fn fit(self, ty: ValueType, at: SourceLine) -> Result<[u64; 2]> {
        self.lanes(ty).ok_or_else(|| Error::NumberOutOfRange { number: self.to_string(), ty, at })
    }
}

fn integer_range(ty: Type) -> [i128; 2] {
    let least = if ty.is_signed_integer() { -1 << (ty.bits() - 1) } else { 0 };
    [least, least + (1 << ty.bits()) - 1]
}

impl fmt::Display for HostNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(int) => write!(f, "{int}"),
            Self::Float(real) => write!(f, "{real:?}"),
            Self::Complex(z) => write!(f, "{z}"),
        }
    }
}

/// Calls `$macro` with each Rust type that is a plain number.
macro_rules! for_host_numbers {
    ($macro:ident) => {
        $macro!(
            bool,
            u8,
            u16,
            u32,
            u64,
            i8,
            i16,
            i32,
            i64,
            half::f16,
            f32,
            f64,
            num_complex::Complex<f32>,
            num_complex::Complex<f64>
        );
    };
}
pub(super) use for_host_numbers;

macro_rules! conversions {
    ($($($from:ty),+: $convert:expr;)*) => {$($(
        impl From<$from> for HostNumber {
            fn from(number: $from) -> Self {
                $convert(number)
            }
        }
    )+)*};
}

conversions! {
    bool: Self::Bool;
    u8, u16, u32, u64, i8, i16, i32, i64: |int| Self::Int(i128::from(int));
    f16, f32: |real| Self::Float(f64::from(real));
    f64: Self::Float;
    Complex<f32>: |z: Complex<f32>| Self::Complex(Complex::new(z.re.into(), z.im.into()));
    Complex<f64>: Self::Complex;
}
