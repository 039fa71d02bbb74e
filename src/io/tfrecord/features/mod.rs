//! The encoding with no schema, in which each feature is a column under its own name.

mod column;
mod decode;
mod encode;

pub use decode::FeatureDecoder;
pub use encode::FeatureEncoder;

use self::column::Column;
use super::wire::{ListKind, Map};
use crate::Schema;
use crate::nested::Kind;

/// Whether some file has just this schema.
pub fn can_give(schema: &Schema) -> bool {
    let Kind::Struct(fields) = schema.kind() else { return false };
    let kinds = [None, Some(ListKind::Bytes), Some(ListKind::Float), Some(ListKind::Int64)];
    let columns =
        [Map::Features, Map::FeatureLists].map(|map| kinds.map(|kind| Column::schema(map, kind)));
    fields.len() <= decode::MOST_COLUMNS as usize
        && fields.is_sorted_by_key(|field| &field.name)
        && fields.iter().all(|field| columns.as_flattened().contains(&field.schema))
}
