//! The schema for Arrow's fields. Each node that is not optional remembers its field.

use std::sync::Arc;

use arrow_data::ArrayData;
use arrow_schema::{self as arrow, DataType, FieldRef};

use super::{Budget, Copier, Runs};
use crate::io::arrow::recent::Recent;
use crate::io::arrow::spelling::{Mark, Origin, has_validity, opaque_width, plain_kind};
use crate::io::problem::excerpt;
use crate::nested::{Datum, Dictionary, Field, HostBatch, Kind, Schema, TimeUnit};
use crate::{Error, Result, Type};

/// Its methods take the data too, where there is any, for the sake of the dictionaries.
pub(super) struct Translator<'a> {
    pub dictionaries: &'a mut Recent<ArrayData, Dictionary>,
    pub budget: &'a mut Budget,
}

impl Translator<'_> {
    pub fn record(&mut self, fields: &[FieldRef], data: &[ArrayData], level: u64) -> Result<Kind> {
        self.fields(fields.iter(), data, level).map(Kind::Struct)
    }

    /// The children of a node that is `level` levels below the root.
    fn fields<'f>(
        &mut self,
        fields: impl Iterator<Item = &'f FieldRef>,
        data: &[ArrayData],
        level: u64,
    ) -> Result<Vec<Field>> {
        let field = |(place, field): (usize, &FieldRef)| {
            Ok(Field::new(field.name(), self.node(field, data.get(place), level + 1)?))
        };
        fields.enumerate().map(field).collect()
    }

    fn node(&mut self, field: &FieldRef, data: Option<&ArrayData>, level: u64) -> Result<Schema> {
        // `Schema::new` checks this only on the way back up, by when the stack could have run out.
        Error::check_limit("levels in a schema", level, Schema::DEEPEST as u64)?;
        let children = data.map_or(&[][..], ArrayData::child_data);
        if let Some(inner) = wrapped(field) {
            return Ok(self.node(inner, children.first(), level)?.optional());
        }
        let origin = Origin { field: field.clone(), is_column: level == 1 };
        let schema = Schema::new(self.kind(field, children, level)?)?.with_origin(Arc::new(origin));
        let is_required =
            matches!(schema.kind(), Kind::Enum(_)) && Mark::Required.is_in(field.metadata());
        let is_optional = field.is_nullable() && has_validity(&schema) && !is_required;
        Ok(if is_optional { schema.optional() } else { schema })
    }

    fn kind(&mut self, field: &arrow::Field, children: &[ArrayData], level: u64) -> Result<Kind> {
        use DataType::*;
        let (name, data_type, child) = (field.name(), field.data_type(), children.first());
        Ok(match data_type {
            Utf8 | LargeUtf8 | Utf8View => Kind::Text,
            Binary | LargeBinary | BinaryView if Mark::Id.is_in(field.metadata()) => Kind::Id,
            Binary | LargeBinary | BinaryView => Kind::Bytes,
            Timestamp(unit, zone) => {
                Kind::DateTime(time_unit(*unit), zone.as_deref().map(String::from))
            }
            Duration(unit) => Kind::Duration(time_unit(*unit)),
            List(item) | LargeList(item) | ListView(item) | LargeListView(item) => {
                Kind::List(self.node(item, child, level + 1)?)
            }
            FixedSizeList(item, len @ 0..) => {
                Kind::Array(self.node(item, child, level + 1)?, *len as u32)
            }
            Struct(fields) => self.record(fields, children, level)?,
            Union(variants, _) => {
                Kind::Union(self.fields(variants.iter().map(|(_, own)| own), children, level)?)
            }
            Map(entry, _)
                if let Struct(pair) = entry.data_type()
                    && pair.len() == 2 =>
            {
                let data = child.map_or(&[][..], ArrayData::child_data);
                let pair = self.fields(pair.iter(), data, level)?;
                Kind::Map(pair[0].schema.required().clone(), pair[1].schema.clone())
            }
            Dictionary(_, entry) => Kind::Enum(self.dictionary(field, entry, child, level)?),
            RunEndEncoded(..) => return Err(refusal(name, "is run-end encoded; decode it first")),
            _ if let Some(width) = opaque_width(data_type) => {
                match (data_type, Mark::Opaque.text_in(field.metadata())) {
                    (FixedSizeBinary(_), None) => Kind::Array(Type::U8.into(), width),
                    (FixedSizeBinary(_), Some(name)) => Kind::Opaque(name.into(), width),
                    _ => Kind::Opaque(data_type.to_string(), width),
                }
            }
            _ => plain_kind(data_type).ok_or_else(|| refusal(name, "has a malformed type"))?,
        })
    }

    fn dictionary(
        &mut self,
        field: &arrow::Field,
        entry: &DataType,
        data: Option<&ArrayData>,
        level: u64,
    ) -> Result<Dictionary> {
        let budget = &mut *self.budget;
        let mut import = || {
            let marks = Mark::moved(field.metadata(), Mark::ENTRIES, Mark::PREFIX);
            let is_nullable =
                Mark::Optional.is_in(&marks) || data.is_some_and(|data| data.null_count() > 0);
            let entry = arrow::Field::new(field.name(), entry.clone(), is_nullable);
            let mut inner = Translator { dictionaries: &mut Recent::default(), budget };
            let schema = inner.node(&Arc::new(entry.with_metadata(marks)), data, level + 1)?;
            let mut entries = HostBatch::empty(&schema);
            if let Some(data) = data {
                let mut copier = Copier { codes: [].iter(), budget };
                copier.node(&mut entries, data, &Runs::all(data.len()))?;
            }
            spend_on_datums(&entries, budget)?;
            Ok(Dictionary::new(entries))
        };
        match data {
            Some(data) => self.dictionaries.convert(data, ArrayData::ptr_eq, import),
            None => import(),
        }
    }
}

/// The field inside a [`Mark::Wrapper`].
fn wrapped(field: &arrow::Field) -> Option<&FieldRef> {
    let DataType::Struct(fields) = field.data_type() else { return None };
    let [inner] = &fields[..] else { return None };
    let needs_one = matches!(inner.data_type(), DataType::Null | DataType::Union(..));
    (needs_one && Mark::Wrapper.is_in(field.metadata())).then_some(inner)
}

/// Looking an entry up makes a datum of each, even of those that take no memory in a batch.
fn spend_on_datums(host: &HostBatch, budget: &mut Budget) -> Result<()> {
    let names: usize = host.schema.fields().iter().map(|field| field.name.len()).sum();
    budget.spend(host.len, size_of::<Datum>() + names)?;
    let parts = if host.schema.is_string() { &[] } else { host.layout.children() };
    parts.iter().try_for_each(|part| spend_on_datums(part, budget))
}

fn time_unit(unit: arrow::TimeUnit) -> TimeUnit {
    match unit {
        arrow::TimeUnit::Second => TimeUnit::Second,
        arrow::TimeUnit::Millisecond => TimeUnit::Millisecond,
        arrow::TimeUnit::Microsecond => TimeUnit::Microsecond,
        arrow::TimeUnit::Nanosecond => TimeUnit::Nanosecond,
    }
}

pub(super) fn refusal(name: &str, fault: &str) -> Error {
    let name = excerpt(name.as_bytes());
    Error::InvalidSchema { problem: format!("the Arrow field `{name}` {fault}") }
}
