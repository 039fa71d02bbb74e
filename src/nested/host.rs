//! A batch on the host, and reading its rows.

use std::ops::Range;

use bytemuck::pod_read_unaligned as read;
use half::f16;

use super::layout::Layout;
use super::{Datum, Kind, Schema};
use crate::Type;

/// The host's copy of a [`Batch`](super::Batch), in the same columns. It prints as a table.
///
/// Two are equal if their schemas and [rows](Self::rows) are.
///
/// ```
/// use sprag::nested::{Datum, HostBatch};
/// let rows = [("Ada", vec![3, 1]), ("Grace", vec![])]
///     .map(|(name, scores)| Datum::record([("name", name.into()), ("scores", scores.into())]));
/// let batch = HostBatch::from_rows(&"{name: text, scores: [u8]}".parse()?, rows)?;
/// assert_eq!(
///     batch.to_string(),
///     r#"name     scores
/// text     [u8]
/// -------  ------
/// "Ada"    [3, 1]
/// "Grace"  []
/// 2 rows"#
/// );
/// # Ok::<(), sprag::Error>(())
/// ```
// Each node of the tree is one of these, and its rows are that node's slots. They keep these rules:
// - No node has more than `Extent::MAX` slots, and each buffer has a value for each slot.
// - Scalars are native bytes. A `bool` is 0 or 1, text is UTF-8, and a tag is in range.
// - A hidden slot is blank. Any other slot of an enum has a code that is in range.
#[derive(Clone)]
pub struct HostBatch {
    pub(crate) schema: Schema,
    pub(crate) len: usize,
    pub(crate) layout: Layout<Vec<u8>, Vec<u32>, HostBatch>,
}

impl HostBatch {
    /// The type of its rows.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// One row, if there is such a one. An enum gives the entry of its dictionary.
    pub fn row(&self, row: usize) -> Option<Datum> {
        (row < self.len).then(|| self.datum(row))
    }

    /// Each [`row`](Self::row).
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Datum> + DoubleEndedIterator + '_ {
        (0..self.len).map(|row| self.datum(row))
    }

    /// The slots of its child that a slot of a list or an array has.
    pub(crate) fn items(&self, slot: usize) -> Range<usize> {
        self.start(slot)..self.start(slot + 1)
    }

    /// Where those start in any of its children. The slot may be one past the last.
    pub(crate) fn start(&self, slot: usize) -> usize {
        match &self.layout {
            Layout::List(offsets, _) => offsets[slot] as usize,
            Layout::Array(len, _) => slot * *len as usize,
            _ => slot,
        }
    }

    /// The bytes of a slot of text, bytes or ids.
    pub(crate) fn string(&self, slot: usize) -> &[u8] {
        &self.layout.children()[0].layout.scalars().expect("a string has bytes")[self.items(slot)]
    }

    /// A slot of an enum.
    pub(crate) fn code(&self, slot: usize) -> usize {
        read::<u32>(&self.layout.scalars().expect("an enum has codes")[4 * slot..][..4]) as usize
    }

    /// A slot that is not hidden.
    pub(crate) fn datum(&self, slot: usize) -> Datum {
        match (self.schema.kind(), &self.layout) {
            (Kind::Unit, _) => Datum::Unit,
            (Kind::Text, _) => Datum::Text(String::from_utf8_lossy(self.string(slot)).into()),
            (Kind::Bytes | Kind::Id, _) => self.string(slot).into(),
            (Kind::Enum(dictionary), _) => dictionary.entries().datum(self.code(slot)),
            (_, Layout::Values(bytes)) => {
                let ty = self.schema.scalar_type();
                decode(ty, &bytes[slot * ty.size()..][..ty.size()])
            }
            (_, Layout::Nullable(Some(mask), _)) if mask[slot] == 0 => Datum::Null,
            (_, Layout::Nullable(_, inner)) => inner.datum(slot),
            (_, Layout::List(_, item) | Layout::Array(_, item)) => {
                Datum::List(self.items(slot).map(|slot| item.datum(slot)).collect())
            }
            (_, Layout::Struct(children)) => {
                let fields = self.schema.fields().iter().zip(children);
                Datum::record(fields.map(|(field, child)| (&field.name, child.datum(slot))))
            }
            (_, Layout::Union(tags, variants)) => {
                let tag = usize::from(tags[slot]);
                Datum::variant(&self.schema.fields()[tag].name, variants[tag].datum(slot))
            }
        }
    }
}

impl Schema {
    /// The type of the values, mask or tags of a node that has some.
    pub(crate) fn scalar_type(&self) -> Type {
        *self.layout().scalars().expect("the node has scalars")
    }
}

fn decode(ty: Type, bytes: &[u8]) -> Datum {
    match ty {
        Type::Bool => (bytes[0] != 0).into(),
        Type::U8 => read::<u8>(bytes).into(),
        Type::U16 => read::<u16>(bytes).into(),
        Type::U32 => read::<u32>(bytes).into(),
        Type::U64 => read::<u64>(bytes).into(),
        Type::I8 => read::<i8>(bytes).into(),
        Type::I16 => read::<i16>(bytes).into(),
        Type::I32 => read::<i32>(bytes).into(),
        Type::I64 => read::<i64>(bytes).into(),
        Type::F16 => read::<f16>(bytes).into(),
        Type::F32 => read::<f32>(bytes).into(),
        Type::F64 => read::<f64>(bytes).into(),
    }
}

impl PartialEq for HostBatch {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && self.schema == other.schema && self.rows().eq(other.rows())
    }
}
