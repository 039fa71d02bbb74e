//! What import and export agree on: the types that pair off, what a node remembers of its Arrow
//! field, and the marks by which a field says what Arrow's types cannot.

use arrow_schema::{self as arrow, DataType, FieldRef, Metadata};

use crate::Type;
use crate::nested::{DateUnit, Kind, Schema, TimeUnit};

/// The kinds that have one spelling, and no parts.
fn plain_types() -> impl Iterator<Item = (Kind, DataType)> {
    let scalars = [
        (Type::Bool, DataType::Boolean),
        (Type::U8, DataType::UInt8),
        (Type::U16, DataType::UInt16),
        (Type::U32, DataType::UInt32),
        (Type::U64, DataType::UInt64),
        (Type::I8, DataType::Int8),
        (Type::I16, DataType::Int16),
        (Type::I32, DataType::Int32),
        (Type::I64, DataType::Int64),
        (Type::F16, DataType::Float16),
        (Type::F32, DataType::Float32),
        (Type::F64, DataType::Float64),
    ];
    let others = [
        (Kind::Unit, DataType::Null),
        (Kind::Date(DateUnit::Day), DataType::Date32),
        (Kind::Date(DateUnit::Millisecond), DataType::Date64),
        (Kind::Time(TimeUnit::Second), DataType::Time32(arrow::TimeUnit::Second)),
        (Kind::Time(TimeUnit::Millisecond), DataType::Time32(arrow::TimeUnit::Millisecond)),
        (Kind::Time(TimeUnit::Microsecond), DataType::Time64(arrow::TimeUnit::Microsecond)),
        (Kind::Time(TimeUnit::Nanosecond), DataType::Time64(arrow::TimeUnit::Nanosecond)),
    ];
    scalars.into_iter().map(|(ty, theirs)| (Kind::Scalar(ty), theirs)).chain(others)
}

pub(super) fn plain_kind(data_type: &DataType) -> Option<Kind> {
    plain_types().find(|(_, theirs)| theirs == data_type).map(|(ours, _)| ours)
}

pub(super) fn plain_type(kind: &Kind) -> Option<DataType> {
    plain_types().find(|(ours, _)| ours == kind).map(|(_, theirs)| theirs)
}

/// The width of a type that is carried as bytes.
pub(super) fn opaque_width(data_type: &DataType) -> Option<u32> {
    match data_type {
        DataType::FixedSizeBinary(width) => u32::try_from(*width).ok(),
        _ if data_type.is_decimal() || matches!(data_type, DataType::Interval(_)) => {
            data_type.primitive_width().map(|width| width as u32)
        }
        _ => None,
    }
}

/// Whether Arrow's type for this has a validity bitmap. If not, its nulls need a [`Mark::Wrapper`].
pub(super) fn has_validity(schema: &Schema) -> bool {
    !matches!(schema.required().kind(), Kind::Unit | Kind::Union(_))
}

/// The origin of a node that is not optional. That of a root is the schema's [`Metadata`].
pub(super) struct Origin {
    pub field: FieldRef,
    /// Whether it was a field of the record batch itself.
    pub is_column: bool,
}

/// A key in a field's metadata.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    /// These bytes are ids.
    Id,
    /// This struct only lends its nulls to its one field.
    Wrapper,
    /// This dictionary has no null keys, and is nullable only for the sake of its entries.
    Required,
    /// These entries of a dictionary are optional, even if none is null.
    Optional,
    /// These bytes are an opaque type that Arrow lacks, whose name is the value.
    Opaque,
}

impl Mark {
    /// How each key starts.
    pub const PREFIX: &str = "sprag:";
    /// The same for a dictionary's entries, which have no field of their own to carry marks.
    pub const ENTRIES: &str = "sprag:entries:";

    fn key(self) -> &'static str {
        match self {
            Self::Id => "sprag:id",
            Self::Wrapper => "sprag:wrapper",
            Self::Required => "sprag:required",
            Self::Optional => "sprag:optional",
            Self::Opaque => "sprag:opaque",
        }
    }

    pub fn is_in(self, metadata: &Metadata) -> bool {
        metadata.contains_key(self.key())
    }

    pub fn add_to(self, metadata: &mut Metadata) {
        self.add_text_to(metadata, "true");
    }

    pub fn add_text_to(self, metadata: &mut Metadata, text: &str) {
        metadata.insert(self.key(), text);
    }

    pub fn text_in(self, metadata: &Metadata) -> Option<&str> {
        metadata.get(self.key()).map(String::as_str)
    }

    /// The marks in `metadata` that start with one prefix, under the other.
    pub fn moved(metadata: &Metadata, from: &str, to: &str) -> Metadata {
        let moved = |(key, value): (&String, &String)| {
            Some((format!("{to}{}", key.strip_prefix(from)?), value.clone()))
        };
        metadata.iter().filter_map(moved).collect()
    }
}
