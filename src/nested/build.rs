//! Adding rows to a batch on the host.

use std::panic::Location;

use half::f16;
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::{Datum, HostBatch, Kind, Path, Schema};
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::{Error, Result, Type};

/// Where a value is, which becomes a path only for a message.
#[derive(Clone, Copy)]
struct Place<'a> {
    field: Option<(&'a Place<'a>, &'a str)>,
    at: SourceLine,
}

impl Place<'_> {
    fn child<'a>(&'a self, name: &'a str) -> Place<'a> {
        Place { field: Some((self, name)), at: self.at }
    }

    fn path(&self) -> Path {
        self.field.map_or(Path::ROOT, |(parent, name)| parent.path().child(name))
    }
}

impl HostBatch {
    /// A batch of these rows.
    ///
    /// An integer must fit its type, and can stand for a float. A float is rounded to its type. Text
    /// can stand for bytes or an id. An enum takes an entry of its dictionary. A struct's fields may
    /// come in any order, and an optional one may be left out.
    ///
    /// # Errors
    ///
    /// [`Error::FieldMismatch`], [`Error::MissingField`] or [`Error::ExtraField`] for the first
    /// value that does not fit, and [`Error::Limit`] past 2^31 - 1 values in a column.
    #[track_caller]
    pub fn from_rows(
        schema: &Schema,
        rows: impl IntoIterator<Item = impl Into<Datum>>,
    ) -> Result<Self> {
        let (mut batch, root) =
            (Self::empty(schema), Place { field: None, at: Location::caller() });
        rows.into_iter().try_for_each(|row| batch.push(&row.into(), &root))?;
        Ok(batch)
    }

    /// No rows.
    pub fn empty(schema: &Schema) -> Self {
        let layout = match schema.layout() {
            Layout::Nullable(_, inner) => Layout::Nullable(None, Self::empty(&inner).into()),
            layout => layout
                .try_map(|_| Ok(Vec::new()), |()| Ok(vec![0]), |child| Ok(Self::empty(child)))
                .expect("none of those fails"),
        };
        Self { schema: schema.clone(), len: 0, layout }
    }

    /// Counts `more` slots, before their values are added.
    pub(crate) fn grow(&mut self, more: usize) -> Result<()> {
        self.len =
            Extent::try_new((self.len as u64).saturating_add(more as u64))?.capacity as usize;
        Ok(())
    }

    /// Adds slots that are hidden.
    pub(crate) fn push_blanks(&mut self, count: usize) -> Result<()> {
        self.grow(count)?;
        let (len, mut below) = (self.len, count);
        match &mut self.layout {
            Layout::Values(bytes) => bytes.resize(len * self.schema.scalar_type().size(), 0),
            Layout::Nullable(Some(bytes), _) | Layout::Union(bytes, _) => bytes.resize(len, 0),
            Layout::List(offsets, item) => {
                offsets.resize(len + 1, item.len as u32);
                return Ok(());
            }
            Layout::Array(each, _) => below = count.saturating_mul(*each as usize),
            Layout::Nullable(None, _) | Layout::Struct(_) => {}
        }
        self.layout.children_mut().iter_mut().try_for_each(|child| child.push_blanks(below))
    }

    fn push(&mut self, datum: &Datum, place: &Place<'_>) -> Result<()> {
        self.grow(1)?;
        let Self { schema, len, layout } = self;
        let mismatch = || Error::field_mismatch(place.path(), &*schema, datum.describe(), place.at);
        match (schema.kind(), layout, datum) {
            (Kind::Unit, _, Datum::Unit) => {}
            (Kind::Enum(dictionary), Layout::Values(bytes), _) => {
                bytes.extend(dictionary.code(datum).ok_or_else(mismatch)?.to_ne_bytes());
            }
            (_, Layout::Values(bytes), _) => {
                encode(schema.scalar_type(), datum, bytes).ok_or_else(mismatch)?;
            }
            (_, Layout::Nullable(mask, inner), Datum::Null) => {
                mask.get_or_insert_with(|| vec![1; *len - 1]).push(0);
                inner.push_blanks(1)?;
            }
            (_, Layout::Nullable(mask, inner), _) => {
                mask.iter_mut().for_each(|mask| mask.push(1));
                inner.push(datum, place)?;
            }
            (Kind::Text | Kind::Bytes | Kind::Id, _, Datum::Text(text)) => {
                self.end_string(text.as_bytes())?;
            }
            (Kind::Bytes | Kind::Id, _, Datum::Bytes(bytes)) => self.end_string(bytes)?,
            (Kind::List(_) | Kind::Map(..), Layout::List(offsets, item), Datum::List(items)) => {
                items.iter().try_for_each(|own| item.push(own, place))?;
                offsets.push(item.len as u32);
            }
            (_, Layout::Array(each, item), Datum::List(items)) if items.len() == *each as usize => {
                items.iter().try_for_each(|own| item.push(own, place))?;
            }
            (Kind::Struct(_), _, Datum::Struct(values)) => self.push_fields(values, place)?,
            (Kind::Union(names), Layout::Union(tags, variants), Datum::Variant(name, value)) => {
                let tag = names.iter().position(|own| own.name == *name).ok_or_else(mismatch)?;
                tags.push(tag as u8);
                for (own, variant) in variants.iter_mut().enumerate() {
                    match own == tag {
                        true => variant.push(value, &place.child(name))?,
                        false => variant.push_blanks(1)?,
                    }
                }
            }
            _ => return Err(mismatch()),
        }
        Ok(())
    }

    /// Gives its bytes to the slot of text, bytes or ids that has just been counted.
    pub(crate) fn end_string(&mut self, string: &[u8]) -> Result<()> {
        let Layout::List(offsets, item) = &mut self.layout else { unreachable!("it is a string") };
        item.grow(string.len())?;
        let Layout::Values(bytes) = &mut item.layout else { unreachable!("it has bytes") };
        bytes.extend_from_slice(string);
        offsets.push(item.len as u32);
        Ok(())
    }

    fn push_fields(&mut self, values: &[(String, Datum)], place: &Place<'_>) -> Result<()> {
        let (mut named, at) = (FxHashMap::default(), place.at);
        let path = |name: &str| place.child(name).path().to_string();
        if let Some((name, _)) =
            values.iter().find(|(name, value)| named.insert(name, value).is_some())
        {
            return Err(Error::ExtraField { path: path(name), at });
        }
        for (field, child) in self.schema.fields().iter().zip(self.layout.children_mut()) {
            let null = matches!(field.schema.kind(), Kind::Optional(_)).then_some(&Datum::Null);
            let value = named.remove(&field.name).or(null);
            let value = value.ok_or_else(|| Error::MissingField { path: path(&field.name), at })?;
            child.push(value, &place.child(&field.name))?;
        }
        named.keys().min().map_or(Ok(()), |name| Err(Error::ExtraField { path: path(name), at }))
    }
}

/// Adds `datum` to `bytes` as a `ty`, unless it is not one.
fn encode(ty: Type, datum: &Datum, bytes: &mut Vec<u8>) -> Option<()> {
    macro_rules! put {
        ($value:expr) => {
            bytes.extend($value.to_ne_bytes())
        };
    }
    match (ty, datum) {
        (Type::Bool, &Datum::Bool(value)) => put!(u8::from(value)),
        (Type::U8, &Datum::Int(value)) => put!(u8::try_from(value).ok()?),
        (Type::U16, &Datum::Int(value)) => put!(u16::try_from(value).ok()?),
        (Type::U32, &Datum::Int(value)) => put!(u32::try_from(value).ok()?),
        (Type::U64, &Datum::Int(value)) => put!(u64::try_from(value).ok()?),
        (Type::I8, &Datum::Int(value)) => put!(i8::try_from(value).ok()?),
        (Type::I16, &Datum::Int(value)) => put!(i16::try_from(value).ok()?),
        (Type::I32, &Datum::Int(value)) => put!(i32::try_from(value).ok()?),
        (Type::I64, &Datum::Int(value)) => put!(i64::try_from(value).ok()?),
        (_, &Datum::Int(value)) => return encode(ty, &Datum::Float(value as f64), bytes),
        (Type::F16, &Datum::Float(value)) => {
            put!(Some(f16::from_f64(value)).filter(|own| own.is_finite() == value.is_finite())?);
        }
        (Type::F32, &Datum::Float(value)) => {
            put!(Some(value as f32).filter(|own| own.is_finite() == value.is_finite())?);
        }
        (Type::F64, &Datum::Float(value)) => put!(value),
        _ => return None,
    }
    Some(())
}
