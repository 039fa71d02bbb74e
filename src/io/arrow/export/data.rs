//! Copying a host batch into Arrow's buffers, for types that were chosen for its schema.

use arrow_array::builder::make_view;
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::{DataType, FieldRef, UnionMode};

use super::refusal;
use super::schema::most_entries;
use crate::io::arrow::recent::Recent;
use crate::io::arrow::spelling::has_validity;
use crate::nested::{Dictionary, HostBatch, Kind, Layout, Schema};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Encoder {
    pub dictionaries: Recent<Dictionary, ArrayData>,
}

impl Encoder {
    pub fn children<'f>(
        &mut self,
        host: &HostBatch,
        fields: impl IntoIterator<Item = &'f FieldRef>,
    ) -> Result<Vec<ArrayData>> {
        let pairs = host.layout.children().iter().zip(fields);
        pairs.map(|(child, field)| self.node(child, field.data_type())).collect()
    }

    fn node(&mut self, host: &HostBatch, data_type: &DataType) -> Result<ArrayData> {
        let (mask, node) = match &host.layout {
            Layout::Nullable(mask, inner) if has_validity(&inner.schema) => (mask, &**inner),
            // The wrapper is a struct, whose one child is this node's.
            Layout::Nullable(mask, _) => (mask, host),
            _ => (&None, host),
        };
        let nulls = match data_type {
            DataType::Union(..) => None,
            // Its slots are all hidden, and only a null key needs no entry.
            _ if is_uninhabited(host.schema.required()) => Some(NullBuffer::new_null(host.len)),
            _ => mask.as_deref().map(|mask| bits(mask).into()),
        };
        ArrayData::builder(data_type.clone())
            .len(host.len)
            .nulls(nulls)
            .buffers(buffers(node, data_type)?)
            .child_data(self.child_data(node, data_type)?)
            .build()
            .map_err(refusal)
    }

    fn child_data(&mut self, host: &HostBatch, data_type: &DataType) -> Result<Vec<ArrayData>> {
        use DataType::*;
        match (data_type, host.schema.kind()) {
            (Struct(fields), _) => self.children(host, fields),
            (Union(fields, _), _) => self.children(host, fields.iter().map(|(_, own)| own)),
            (List(item) | LargeList(item) | ListView(item) | LargeListView(item), _)
            | (FixedSizeList(item, _) | Map(item, _), _) => self.children(host, [item]),
            (Dictionary(_, entry), Kind::Enum(dictionary)) => {
                let export = || Self::default().node(dictionary.entries(), entry);
                let is_same = |a: &self::Dictionary, b: &self::Dictionary| {
                    std::ptr::eq(a.entries(), b.entries())
                };
                Ok(vec![self.dictionaries.convert(dictionary, is_same, export)?])
            }
            _ => Ok(Vec::new()),
        }
    }
}

/// The buffers of an array, other than its validity.
fn buffers(host: &HostBatch, data_type: &DataType) -> Result<Vec<Buffer>> {
    use DataType::*;
    let slots = || 0..host.len;
    let bounds = || (0..=host.len).map(|slot| host.start(slot));
    let starts = || slots().map(|slot| host.start(slot));
    let sizes = || slots().map(|slot| host.items(slot).len());
    let scalars = |own: &HostBatch| {
        Buffer::from_slice_ref(own.layout.scalars().expect("the node has scalars"))
    };
    let bytes = || scalars(&host.layout.children()[0]);
    Ok(match (data_type, &host.layout) {
        (Null | Struct(_) | FixedSizeList(..), _) => Vec::new(),
        (Boolean, Layout::Values(flags)) => vec![bits(flags).into_inner()],
        (Utf8 | Binary, _) => vec![integers::<i32>(bounds()), bytes()],
        (LargeUtf8 | LargeBinary, _) => vec![integers::<i64>(bounds()), bytes()],
        (Utf8View | BinaryView, _) => {
            let view = |slot| make_view(host.string(slot), 0, host.start(slot) as u32);
            vec![Buffer::from_vec(slots().map(view).collect()), bytes()]
        }
        (List(_) | Map(..), _) => vec![integers::<i32>(bounds())],
        (LargeList(_), _) => vec![integers::<i64>(bounds())],
        (ListView(_), _) => vec![integers::<i32>(starts()), integers::<i32>(sizes())],
        (LargeListView(_), _) => vec![integers::<i64>(starts()), integers::<i64>(sizes())],
        (Union(fields, mode), Layout::Union(tags, _)) => {
            let codes: Vec<i8> = fields.iter().map(|(code, _)| code).collect();
            let codes = Buffer::from_vec(tags.iter().map(|&tag| codes[usize::from(tag)]).collect());
            match mode {
                UnionMode::Sparse => vec![codes],
                UnionMode::Dense => vec![codes, integers::<i32>(slots())],
            }
        }
        (Dictionary(key, _), _) => vec![keys(host, key)?],
        (_, Layout::Array(..)) => vec![bytes()],
        _ => vec![scalars(host)],
    })
}

fn keys(host: &HostBatch, key: &DataType) -> Result<Buffer> {
    let codes = || (0..host.len).map(|slot| host.code(slot));
    let needed = codes().max().map_or(0, |code| code as u64 + 1);
    Error::check_limit("entries for the schema's dictionary keys", needed, most_entries(key))?;
    Ok(match key.primitive_width() {
        Some(1) => integers::<u8>(codes()),
        Some(2) => integers::<u16>(codes()),
        Some(4) => integers::<u32>(codes()),
        _ => integers::<u64>(codes()),
    })
}

fn integers<T: ArrowNativeType>(values: impl Iterator<Item = usize>) -> Buffer {
    Buffer::from_vec(values.map(T::usize_as).collect())
}

fn bits(flags: &[u8]) -> BooleanBuffer {
    BooleanBuffer::collect_bool(flags.len(), |slot| flags[slot] != 0)
}

/// Whether the type has no values, since it needs an entry of an empty dictionary.
fn is_uninhabited(schema: &Schema) -> bool {
    match schema.kind() {
        Kind::Enum(dictionary) => dictionary.entries().is_empty(),
        Kind::Struct(fields) => fields.iter().any(|own| is_uninhabited(&own.schema)),
        Kind::Union(variants) => variants.iter().all(|own| is_uninhabited(&own.schema)),
        Kind::Array(item, 1..) => is_uninhabited(item),
        _ => false,
    }
}
