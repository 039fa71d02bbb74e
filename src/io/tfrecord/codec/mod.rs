//! The values of a column as those of a feature, and back.

mod names;
mod read;
mod write;

use self::names::Names;
use super::wire::ListKind;
use crate::io::Problem;
use crate::nested::Kind;
use crate::{Schema, Type};

pub use read::check_kind;

/// How the slots of a node that holds single values correspond to the values of a feature.
pub enum Codec {
    /// A `bool`, an integer or a float.
    Scalar(Type),
    /// A date, time, datetime or duration, and the integer that it is stored as.
    Time(Schema, Type),
    Text,
    Bytes,
    Enum(Names),
}

/// How an `f64` is written, since no list holds them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Doubles {
    /// As the integer with the same bits.
    #[default]
    Bits,
    /// As the nearest `f32`.
    Narrowed,
}

impl Codec {
    /// The one for `schema`, if that holds single values.
    pub fn of(schema: &Schema) -> Option<Self> {
        Some(match schema.kind() {
            Kind::Scalar(ty) => Self::Scalar(*ty),
            Kind::Date(_) | Kind::Time(_) | Kind::DateTime(..) | Kind::Duration(_) => {
                Self::Time(schema.clone(), schema.scalar_type())
            }
            Kind::Text => Self::Text,
            Kind::Bytes | Kind::Id => Self::Bytes,
            Kind::Enum(dictionary) => Self::Enum(Names::new(dictionary)),
            _ => return None,
        })
    }

    /// The kinds of list that it reads.
    fn kinds(&self) -> &'static [ListKind] {
        match self {
            Self::Scalar(Type::F16 | Type::F32) => &[ListKind::Float],
            Self::Scalar(Type::F64) => &[ListKind::Int64, ListKind::Float],
            Self::Scalar(_) => &[ListKind::Int64],
            Self::Time(..) => &[ListKind::Int64, ListKind::Bytes],
            Self::Text | Self::Bytes | Self::Enum(_) => &[ListKind::Bytes],
        }
    }
}

#[cold]
fn out_of_range(value: impl std::fmt::Debug, target: Type) -> Problem {
    Problem::ValueOutOfRange { found: format!("{value:?}"), target }
}
