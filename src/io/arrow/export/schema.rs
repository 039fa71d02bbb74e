//! Arrow's fields for a schema.
//!
//! A node may have changed since it was imported, so each part of its origin is used only if it
//! still fits. Importing the result gives an equal schema, whatever the origins.

use std::sync::Arc;

use arrow_schema::{self as arrow, DataType, FieldRef, Fields, Metadata, UnionMode};

use crate::Type;
use crate::io::arrow::spelling::{Mark, Origin, has_validity, opaque_width, plain_type};
use crate::nested::{Dictionary, Field, Kind, Schema, TimeUnit};

#[derive(Clone, Copy)]
pub(super) enum Place {
    /// In the record batch itself.
    Column,
    Nested,
    /// In a dictionary, which keeps only the type and the marks.
    Entries,
}

pub(super) fn fields(fields: &[Field], place: Place) -> Fields {
    fields.iter().map(|own| field(&own.name, &own.schema, place)).collect()
}

fn nested(name: &str, schema: &Schema) -> FieldRef {
    Arc::new(field(name, schema, Place::Nested))
}

fn field(name: &str, schema: &Schema, place: Place) -> arrow::Field {
    let (node, is_optional) = (schema.required(), matches!(schema.kind(), Kind::Optional(_)));
    let mut marks = Metadata::default();
    if is_optional && !has_validity(node) {
        Mark::Wrapper.add_to(&mut marks);
        return arrow::Field::new_struct(name, [nested("value", node)], true).with_metadata(marks);
    }

    let origin = node.origin::<Origin>();
    let old = origin.map(|origin| &*origin.field);
    // arrow-rs lets a column that is not nullable read as null, but not a field of a struct.
    let stays_required = match place {
        Place::Column => old.is_some_and(|old| !old.is_nullable()),
        Place::Nested => origin.is_some_and(|own| !own.field.is_nullable() && !own.is_column),
        Place::Entries => true,
    };
    let is_nullable = is_optional || (can_read_as_null(node) && !stays_required);
    match node.kind() {
        Kind::Id => Mark::Id.add_to(&mut marks),
        Kind::Enum(_) if is_nullable && !is_optional => Mark::Required.add_to(&mut marks),
        _ => {}
    }
    let data_type = data_type(node, old.map(arrow::Field::data_type), &mut marks);

    let mut metadata = old.map(|old| old.metadata().clone()).unwrap_or_default();
    let is_retyped = old.is_some_and(|old| *old.data_type() != data_type);
    metadata.retain(|key, _| {
        !(key.starts_with(Mark::PREFIX) || is_retyped && key.starts_with("ARROW:extension:"))
    });
    metadata.extend(marks);
    arrow::Field::new(name, data_type, is_nullable)
        .with_dict_is_ordered(old.and_then(arrow::Field::dict_is_ordered).unwrap_or(false))
        .with_metadata(metadata)
}

/// Whether Arrow may take a value of this type for a null.
fn can_read_as_null(schema: &Schema) -> bool {
    match schema.kind() {
        Kind::Optional(_) | Kind::Unit | Kind::Union(_) => true,
        Kind::Enum(dictionary) => can_read_as_null(dictionary.entries().schema()),
        _ => false,
    }
}

/// The type of a node that is not optional, and whose origin had the type `old`.
fn data_type(node: &Schema, old: Option<&DataType>, marks: &mut Metadata) -> DataType {
    use DataType::*;
    const ITEM: &str = arrow::Field::LIST_FIELD_DEFAULT_NAME;
    match (node.kind(), old) {
        (Kind::Text, Some(old @ (LargeUtf8 | Utf8View))) => old.clone(),
        (Kind::Text, _) => Utf8,
        (Kind::Bytes | Kind::Id, Some(old @ (LargeBinary | BinaryView))) => old.clone(),
        (Kind::Bytes | Kind::Id, _) => Binary,
        (Kind::DateTime(unit, zone), _) => {
            Timestamp(time_unit(*unit), zone.as_deref().map(Arc::from))
        }
        (Kind::Duration(unit), _) => Duration(time_unit(*unit)),
        (Kind::List(item), Some(List(old))) => List(nested(old.name(), item)),
        (Kind::List(item), Some(LargeList(old))) => LargeList(nested(old.name(), item)),
        (Kind::List(item), Some(ListView(old))) => ListView(nested(old.name(), item)),
        (Kind::List(item), Some(LargeListView(old))) => LargeListView(nested(old.name(), item)),
        (Kind::List(item), _) => List(nested(ITEM, item)),
        (Kind::Opaque(name, len), _) => match name.parse::<DataType>() {
            Ok(own)
                if opaque_width(&own) == Some(*len)
                    && own.to_string() == *name
                    && !matches!(own, FixedSizeBinary(_)) =>
            {
                own
            }
            _ => {
                Mark::Opaque.add_text_to(marks, name);
                FixedSizeBinary(*len as i32)
            }
        },
        (Kind::Array(item, len), Some(old @ FixedSizeBinary(_)))
            if opaque_width(old) == Some(*len) && *item.kind() == Kind::Scalar(Type::U8) =>
        {
            old.clone()
        }
        (Kind::Array(item, len), Some(FixedSizeList(old, _))) => {
            FixedSizeList(nested(old.name(), item), *len as i32)
        }
        (Kind::Array(item, len), _) => FixedSizeList(nested(ITEM, item), *len as i32),
        (Kind::Struct(own), _) => Struct(fields(own, Place::Nested)),
        (Kind::Union(variants), _) => union(variants, old),
        (Kind::Map(key, value), _) => map(key, value, old),
        (Kind::Enum(own), _) => {
            Dictionary(key_type(own.entries().len(), old).into(), entry_type(own, marks).into())
        }
        (kind, _) => plain_type(kind).expect("every other kind is plain"),
    }
}

fn union(variants: &[Field], old: Option<&DataType>) -> DataType {
    let (mut codes, mut mode) = (Vec::from_iter(0..=i8::MAX), UnionMode::Sparse);
    if let Some(DataType::Union(old, old_mode)) = old {
        mode = *old_mode;
        if old.len() == variants.len() {
            codes = old.iter().map(|(code, _)| code).collect();
        }
    }
    let variants = variants.iter().map(|own| nested(&own.name, &own.schema));
    DataType::Union(codes.into_iter().zip(variants).collect(), mode)
}

fn map(key: &Schema, value: &Schema, old: Option<&DataType>) -> DataType {
    let pair = |key_name: &str, value_name: &str| {
        let key = field(key_name, key, Place::Nested).with_nullable(false);
        DataType::Struct(vec![key, field(value_name, value, Place::Nested)].into())
    };
    if let Some(DataType::Map(entry, is_sorted)) = old
        && let DataType::Struct(old) = entry.data_type()
    {
        let entry = entry.as_ref().clone().with_data_type(pair(old[0].name(), old[1].name()));
        // Keys that have been replaced may be in any order.
        let has_old_keys = key.origin::<Origin>().is_some_and(|own| own.field == old[0]);
        return DataType::Map(entry.into(), *is_sorted && has_old_keys);
    }
    DataType::Map(arrow::Field::new("entries", pair("key", "value"), false).into(), false)
}

/// The old type of the keys, unless there are now too many entries for it.
fn key_type(entries: usize, old: Option<&DataType>) -> DataType {
    match old {
        Some(DataType::Dictionary(key, _)) if entries as u64 <= most_entries(key) => *key.clone(),
        _ => DataType::Int32,
    }
}

/// How many entries keys of this type can tell apart.
pub(super) fn most_entries(key: &DataType) -> u64 {
    let bytes = key.primitive_width().expect("keys are integers").min(size_of::<u32>());
    1 << (8 * bytes - usize::from(key.is_signed_integer()))
}

fn entry_type(dictionary: &Dictionary, marks: &mut Metadata) -> DataType {
    let (entries, schema) = (dictionary.entries(), dictionary.entries().schema());
    let mut entry = field("", schema, Place::Entries);
    if matches!(schema.kind(), Kind::Optional(_)) && has_validity(schema) {
        // A null among them says as much, and other programs' schemas must not gain a mark.
        let has_null = entries.layout.scalars().is_some_and(|mask| mask.contains(&0));
        let origin = schema.required().origin::<Origin>();
        if !has_null || origin.is_none_or(|own| Mark::Optional.is_in(own.field.metadata())) {
            Mark::Optional.add_to(entry.metadata_mut());
        }
    }
    marks.extend(Mark::moved(entry.metadata(), Mark::PREFIX, Mark::ENTRIES));
    entry.data_type().clone()
}

fn time_unit(unit: TimeUnit) -> arrow::TimeUnit {
    match unit {
        TimeUnit::Second => arrow::TimeUnit::Second,
        TimeUnit::Millisecond => arrow::TimeUnit::Millisecond,
        TimeUnit::Microsecond => arrow::TimeUnit::Microsecond,
        TimeUnit::Nanosecond => arrow::TimeUnit::Nanosecond,
    }
}
