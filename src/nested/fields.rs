//! Taking, adding, dropping and renaming fields. None of these moves any values.

use std::panic::Location;

use super::cursor::Cursor;
use super::layout::Layout;
use super::node::Node;
use super::take::Room;
use super::{Batch, Field, Kind, Path, Schema, ToBatch};
use crate::array::Flat;
use crate::error::SourceLine;
use crate::{Error, Pending, Result, Traced};

impl Node {
    /// The field that `names` lead to, in the lists and with the nulls that are on the way.
    pub fn field(&self, names: &[String], path: &Path, at: SourceLine) -> Result<Self> {
        let Some((name, rest)) = names.split_first() else { return Ok(self.clone()) };
        self.around(usize::MAX, at, |node| {
            let own = node.required();
            let place = own.schema.place_of(name, path, at)?;
            let child = match &own.layout {
                Layout::Union(tags, variants) => {
                    variants[place].masked(Some(&tags.has_tag(place, at)?), at)?
                }
                layout => layout.children()[place].clone(),
            };
            child.masked_like(node, at)?.field(rest, &path.child(name), at)
        })
    }

    /// A struct of these fields, which have `slots`.
    pub fn record(slots: &Flat, fields: impl IntoIterator<Item = (String, Self)>) -> Result<Self> {
        let split = |(name, child): (_, Self)| (Field::new(name, child.schema.clone()), child);
        let (fields, children) = fields.into_iter().map(split).unzip();
        let schema = Schema::new(Kind::Struct(fields))?;
        Ok(Self { schema, slots: slots.blanks(), layout: Layout::Struct(children) })
    }

    /// This struct or union, once `change` has been given its fields and their nodes.
    fn with_fields(&self, change: impl FnOnce(&mut Vec<Field>, &mut Vec<Self>)) -> Result<Self> {
        let (mut fields, mut children) =
            (self.schema.fields().to_vec(), self.layout.children().to_vec());
        change(&mut fields, &mut children);
        let (kind, layout) = match &self.layout {
            Layout::Union(tags, _) => (Kind::Union(fields), Layout::Union(tags.clone(), children)),
            _ => (Kind::Struct(fields), Layout::Struct(children)),
        };
        Ok(Self { schema: self.schema.changed_to(kind)?, slots: self.slots.clone(), layout })
    }

    /// The entries of an enum's dictionary and then a blank, and each slot's place among those.
    pub fn entries(&self, at: SourceLine) -> Result<Option<(Self, Flat)>> {
        let (Kind::Enum(dictionary), Layout::Values(codes)) = (self.schema.kind(), &self.layout)
        else {
            return Ok(None);
        };
        let mut entries = dictionary.entries().clone();
        let blank = entries.len() as u32;
        entries.push_blanks(1)?;
        let places = codes.generate_words(at, |slot| codes.word(slot).min(blank))?;
        Ok(Some((Self::upload(&codes.device, &entries)?, places)))
    }
}

/// # Fields
///
/// A [`Path`] leads through lists, maps, arrays and nulls as well as structs and unions. A name
/// that is not there is an [`Error::MissingField`].
impl Batch {
    /// A struct of these fields, which must have as many rows as each other.
    ///
    /// ```
    /// use sprag::Batch;
    /// # let device = sprag::Device::auto()?;
    /// let id = Batch::new(&device.array(&[7u32, 9])?)?;
    /// let hits = Batch::new(&sprag::Ragged::from_rows(&device, &[vec![Some(0.5f32)], vec![]])?)?;
    /// let both = Batch::record([("id", id), ("hits", hits)])?;
    /// assert_eq!(both.schema().to_string(), "{id: u32, hits: [?f32]}");
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn record<S: Into<String>>(
        fields: impl IntoIterator<Item = (S, impl ToBatch)>,
    ) -> Result<Self> {
        let (at, mut nodes) = (Location::caller(), Vec::<(String, Node)>::new());
        for (name, values) in fields {
            let own = values.to_batch()?.node;
            let own =
                nodes.first().map_or(Ok(own.clone()), |(_, first)| own.fitted(&first.slots, at))?;
            nodes.push((name.into(), own));
        }
        let Some(slots) = nodes.first().map(|(_, first)| first.slots.clone()) else {
            return Error::invalid("found no fields, expected at least one", at);
        };
        Node::record(&slots, nodes).map(Self::of)
    }

    /// One field, in the lists that are on the way to it, and null wherever anything on the way is.
    /// A variant of a union is null where another is chosen. A map has a `key` and a `value`.
    #[track_caller]
    pub fn field(&self, path: impl Into<Path>) -> Result<Self> {
        let names = path.into();
        let node = self.node.field(names.names(), &self.path, self.line())?;
        Ok(Self {
            node,
            line: None,
            path: names.names().iter().fold(self.path.clone(), |path, name| path.child(name)),
        })
    }

    /// This batch with a new field, or with other values for a field or a variant that it has.
    ///
    /// The `values` must be in the same lists as the [`field`](Self::field) would be.
    #[track_caller]
    pub fn with_field(&self, path: impl Into<Path>, values: impl ToBatch) -> Result<Self> {
        let values = values.to_batch()?;
        self.at_parent(&path.into(), Some(&values), |mut cursor, name, place| {
            if let Ok(place) = place {
                cursor.enter(place)?;
                let new = cursor.operand().clone();
                return cursor.finish_hiding(&new);
            }
            if !matches!(cursor.node.schema.kind(), Kind::Struct(_)) {
                return Err(cursor.mismatch("a struct"));
            }
            let new = cursor.operand().emptied(cursor.is_shown.as_ref(), cursor.at)?;
            let parent = cursor.node.with_fields(|fields, children| {
                fields.push(Field::new(name, new.schema.clone()));
                children.push(new);
            });
            cursor.finish(parent?)
        })
    }

    /// This batch without a field of a struct.
    #[track_caller]
    pub fn without_field(&self, path: impl Into<Path>) -> Result<Self> {
        self.at_parent(&path.into(), None, |cursor, _, place| {
            let (place, Layout::Struct(_)) = (place?, &cursor.node.layout) else {
                return Err(cursor.mismatch("a struct"));
            };
            let parent = cursor.node.with_fields(|fields, children| {
                fields.remove(place);
                children.remove(place);
            });
            cursor.finish(parent?)
        })
    }

    /// This batch with another name for a field or a variant, which none of its siblings has.
    #[track_caller]
    pub fn rename_field(&self, path: impl Into<Path>, name: impl Into<String>) -> Result<Self> {
        self.at_parent(&path.into(), None, |cursor, _, place| {
            let place = place?;
            let parent = cursor.node.with_fields(|fields, _| fields[place].name = name.into());
            cursor.finish(parent?)
        })
    }

    /// What `change` makes of a cursor at a field's parent, of the field's name, and of its place.
    #[track_caller]
    fn at_parent(
        &self,
        path: &Path,
        operand: Option<&Self>,
        change: impl FnOnce(Cursor, &str, Result<usize>) -> Result<Node>,
    ) -> Result<Self> {
        self.derive(|_, at| {
            let Some((name, parent)) = path.names().split_last() else {
                return Error::invalid("found an empty path, expected one to a field", at);
            };
            let mut cursor = self.cursor(parent, operand, at)?;
            cursor.go_to_fields()?;
            let place = cursor.node.schema.place_of(name, &cursor.path, at);
            change(cursor, name, place)
        })
    }

    /// The items of each row, one row after another: of a list, a map, an array or a string.
    #[track_caller]
    pub fn items(&self) -> Result<Self> {
        self.derive(|node, at| {
            node.items(at)?.ok_or_else(|| node.mismatch("a list", &self.path, at))
        })
    }

    /// For each union, in any lists, the place of its variant as a `u8`.
    #[track_caller]
    pub fn tags(&self) -> Result<Self> {
        self.derive(|root, at| {
            root.around(usize::MAX, at, |node| match &node.required().layout {
                Layout::Union(tags, _) => Node::values(tags.clone()).masked_like(node, at),
                _ => Err(node.mismatch("a union", &self.path, at)),
            })
        })
    }

    /// For each enum, in any lists, the entry of its dictionary. It waits if those have any length.
    #[track_caller]
    pub fn decode(&self) -> Pending<Self> {
        let (at, own) = (Location::caller(), self.clone());
        Pending::of_steps(async move {
            let mut cursor = own.cursor(&[], None, at)?;
            while cursor.node.is_optional() || cursor.node.item().is_some() {
                cursor.enter(0)?;
            }
            let (entries, mut places) =
                cursor.node.entries(at)?.ok_or_else(|| cursor.mismatch("an enum"))?;
            if let Some(is_shown) = &cursor.is_shown {
                let blank = entries.slots.extent.capacity - 1;
                places = places.generate(at, |slot| {
                    is_shown.flag(slot).select::<u32>(places.word(slot), blank).handles()
                })?;
            }
            let node = cursor.finish(entries.take(&places, Room::Exact, at).await?)?;
            Ok(own.with(node))
        })
    }
}
