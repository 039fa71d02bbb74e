//! Finding, filling and dropping nulls.

use super::layout::Layout;
use super::node::{Node, both};
use super::take::{Room, at_once};
use super::wide::moved;
use super::{Batch, Datum, Dictionary, HostBatch, Kind, Path, Schema};
use crate::array::{Flat, choose};
use crate::error::SourceLine;
use crate::{Error, Result};

impl Node {
    /// Whether each slot has a value, unless all do. An enum has none where its entry is null.
    pub fn validity(&self, at: SourceLine) -> Result<Option<Flat>> {
        let own = self.required();
        let of_entry = match (own.schema.kind(), &own.layout) {
            (Kind::Enum(dictionary), Layout::Values(codes))
                if dictionary.code(&Datum::Null).is_some() =>
            {
                let table = dictionary.entries().rows().map(|entry| entry != Datum::Null);
                Some(codes.looked_up(table.collect(), at)?)
            }
            _ => None,
        };
        both(self.mask(), of_entry.as_ref(), at)
    }

    /// This node, as an optional that is null wherever `other` is, if that can be null.
    pub fn null_like(self, other: &Self, at: SourceLine) -> Result<Self> {
        match other.validity(at)? {
            None if !other.is_optional() => Ok(self),
            mask => self.masked(mask.as_ref(), at),
        }
    }

    /// What is behind any mask, with the one row of `filler` in place of each null.
    fn filled(&self, filler: &HostBatch, path: &Path, at: SourceLine) -> Result<Self> {
        let (own, Some(is_valid)) = (self.required(), self.validity(at)?) else {
            return Ok(self.required().clone());
        };
        let one = Self::upload(&own.slots.device, filler)?;
        if let (Layout::Values(values), Layout::Values(value)) = (&own.layout, &one.layout)
            && own.schema == one.schema
        {
            let values = moved(&[values, value], at, |sides| {
                let value = || sides[1].get(crate::lit(0)).rest();
                sides[0].generate(at, |slot| {
                    choose(is_valid.flag(slot), &sides[0].get(slot).rest(), &value())
                })
            })?;
            return own.rebuilt(&own.slots, Layout::Values(values));
        }
        let last = |slot| is_valid.flag(slot).select::<u32>(slot, own.slots.extent.len());
        let spare = u64::from(own.slots.extent.capacity) * filler.most_slots() as u64;
        let all = Self::concat(&[own, &one], path, at)?;
        at_once(all.take(&own.slots.generate_words(at, last)?, Room::Spare(spare), at))
    }
}

impl HostBatch {
    /// One row of `value`, if it has the type `schema`. An enum's dictionary need not have it.
    fn filler(schema: &Schema, value: &Datum) -> Result<Self> {
        match schema.kind() {
            Kind::Enum(dictionary) if dictionary.code(value).is_none() => {
                let entries =
                    Self::from_rows(dictionary.entries().schema().required(), [value.clone()])?;
                let entry = entries.datum(0);
                Self::from_rows(&Schema::new(Kind::Enum(Dictionary::new(entries)))?, [entry])
            }
            _ => Self::from_rows(schema, [value.clone()]),
        }
    }

    fn most_slots(&self) -> usize {
        self.layout.children().iter().map(Self::most_slots).fold(self.len, usize::max)
    }
}

/// # Nulls
///
/// An enum is also null where its dictionary's entry is. A unit is a value, and so is a variant of
/// a union that holds a null.
impl Batch {
    /// Whether each row has a value, as a `bool`. With a `depth`, it is for each item that many lists down.
    #[track_caller]
    pub fn is_valid(&self, depth: usize) -> Result<Self> {
        self.derive(|root, at| {
            if std::iter::successors(Some(root), |node| node.item()).nth(depth).is_none() {
                return Err(root.mismatch(format!("{depth} levels of lists"), &self.path, at));
            }
            root.around(depth, at, |node| {
                Ok(Node::values(node.validity(at)?.map_or_else(|| node.slots.all_set(at), Ok)?))
            })
        })
    }

    /// This batch with `value` in place of each null of a field, which is then not optional.
    ///
    /// If the field is a list, the value's type says whether it is for null lists or for null items.
    /// An enum's dictionary gains a value that it lacks. For plain values this is lazy.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let people = sprag::Batch::record([("age", device.array(&[Some(36u8), None])?)])?;
    /// assert_eq!(people.fill_nulls("age", 18)?.field("age")?.array::<u8>()?.read().wait()?, [36, 18]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn fill_nulls(&self, path: impl Into<Path>, value: impl Into<Datum>) -> Result<Self> {
        let value = value.into();
        self.derive(|_, at| {
            let mut cursor = self.cursor(path.into().names(), None, at)?;
            cursor.go_to_field()?;
            let mismatch = Error::field_mismatch(
                &cursor.path,
                cursor.node.schema.required(),
                value.describe(),
                at,
            );
            loop {
                match HostBatch::filler(cursor.node.schema.required(), &value) {
                    Ok(filler) if value != Datum::Null => {
                        let filled = cursor.node.filled(&filler, &cursor.path, at)?;
                        return cursor.finish_hiding(&filled);
                    }
                    _ if cursor.node.item().is_some() => cursor.go_to_items()?,
                    _ => return Err(mismatch),
                }
            }
        })
    }

    /// This batch without the rows in which a field is null, which is then not optional.
    ///
    /// If there are lists on the way to the field, items of the innermost are dropped instead. If
    /// the field is itself a list, its null items are dropped too, and those of any lists in it. An
    /// array keeps all of its items. It does not wait.
    #[track_caller]
    pub fn drop_nulls(&self, path: impl Into<Path>) -> Result<Self> {
        let (path, at) = (path.into(), self.line());
        let descend = |batch: &Self, levels| {
            let mut cursor = batch.cursor(path.names(), None, at)?;
            cursor.go_to_field()?;
            (0..levels).try_for_each(|_| cursor.go_to_items()).map(|()| cursor)
        };
        let mut batch = self.clone().blaming(at);
        for levels in 0.. {
            let mut cursor = descend(&batch, levels)?;
            if cursor.is_shown.is_some() || cursor.node.validity(at)?.is_some() {
                let is_valid = batch.field(&path)?.blaming(at).is_valid(cursor.depth)?;
                batch.node =
                    batch.cursor(path.names(), Some(&is_valid), at)?.filter(cursor.depth)?;
                cursor = descend(&batch, levels)?;
            }
            let required = cursor.node.required().clone();
            batch.node = cursor.finish(required.clone())?;
            if !matches!(required.schema.kind(), Kind::List(_)) {
                break;
            }
        }
        Ok(self.with(batch.node))
    }
}
