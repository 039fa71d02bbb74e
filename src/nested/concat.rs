//! Joining batches: one after another, or list by list.

use std::panic::Location;

use super::layout::Layout;
use super::node::Node;
use super::take::{Room, at_once};
use super::wide::moved;
use super::{Batch, Kind, Merging, Path, ToBatch};
use crate::array::Flat;
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::{Error, Result};

/// The items of all of `parts`, which are as many as `slots`.
fn join(parts: &[Flat], slots: &Flat, at: SourceLine) -> Result<Flat> {
    moved(&parts.iter().collect::<Vec<_>>(), at, |parts| {
        let joined = Flat::concat(&slots.device, &parts[0].types(), parts, at)?;
        Ok(Flat { extent: slots.extent.clone(), ..joined })
    })
}

/// A blank for each slot of all of `parts`.
fn slots_of(parts: &[&Node], at: SourceLine) -> Result<Flat> {
    parts[1..].iter().try_fold(parts[0].slots.clone(), |all, part| {
        all.require_same_device(&part.slots, at)?;
        Ok(Flat::blank(&all.device, &all.len_plus(&part.slots.extent, at)?))
    })
}

impl Node {
    /// The slots of all of `parts`, of which there is at least one.
    pub fn concat(parts: &[&Self], path: &Path, at: SourceLine) -> Result<Self> {
        Self::concat_as(parts, &slots_of(parts, at)?, path, at)
    }

    fn concat_as(parts: &[&Self], slots: &Flat, path: &Path, at: SourceLine) -> Result<Self> {
        if parts.iter().any(|part| part.is_optional()) {
            let mask =
                |part: &&Self| part.mask().cloned().map_or_else(|| part.slots.all_set(at), Ok);
            let has_nulls = parts.iter().any(|part| part.mask().is_some());
            let mask = has_nulls
                .then(|| join(&parts.iter().map(mask).collect::<Result<Vec<_>>>()?, slots, at));
            let inner: Vec<_> = parts.iter().map(|part| part.required()).collect();
            return Self::concat_as(&inner, slots, path, at)?
                .masked(mask.transpose()?.as_ref(), at);
        }
        let first = parts[0];
        parts.iter().try_for_each(|part| part.require_like(first, path, at))?;
        let own: Vec<_> = parts.iter().filter_map(|part| part.layout.scalars().cloned()).collect();
        let below = |place: usize, slots: &Flat| {
            let name = first.schema.fields().get(place).map(|field| &field.name);
            let children = parts.iter().map(|part| match name {
                Some(name) if part.schema.fields()[place].name != *name => {
                    Ok(&part.layout.children()[part.schema.place_of(name, path, at)?])
                }
                _ => Ok(&part.layout.children()[place]),
            });
            let children = children.collect::<Result<Vec<_>>>()?;
            Self::concat_as(&children, slots, &first.schema.path_to(place, path), at)
        };
        let all = || {
            (0..first.layout.children().len())
                .map(|place| below(place, slots))
                .collect::<Result<_>>()
        };
        let layout = match &first.layout {
            _ if matches!(first.schema.kind(), Kind::Enum(_)) => {
                return Self::concat_enums(parts, slots, at);
            }
            Layout::Values(_) => Layout::Values(join(&own, slots, at)?),
            Layout::List(rows, _) => {
                let mut rows = rows.clone();
                for part in &parts[1..] {
                    let more = part.rows(at)?.expect("it is like the first");
                    rows.extend(&more, rows.followed_by(&more, at)?);
                }
                let item = below(0, &rows.each_item())?;
                Layout::List(rows.numbering(&slots.extent), item.into())
            }
            &Layout::Array(len, _) => {
                let items = Flat::blank(&slots.device, &slots.len_times(len as usize, at)?);
                Layout::Array(len, below(0, &items)?.into())
            }
            Layout::Union(..) => Layout::Union(join(&own, slots, at)?, all()?),
            Layout::Struct(_) | Layout::Nullable(..) => Layout::Struct(all()?),
        };
        first.rebuilt(slots, layout)
    }

    /// Requires this node to be of the same kind as `other`, whatever their children are.
    fn require_like(&self, other: &Self, path: &Path, at: SourceLine) -> Result<()> {
        let is_like = match (self.schema.kind(), other.schema.kind()) {
            (Kind::List(_), Kind::List(_)) | (Kind::Map(..), Kind::Map(..)) => true,
            (Kind::Array(_, own), Kind::Array(_, others)) => own == others,
            (Kind::Struct(own), Kind::Struct(others)) => own.len() == others.len(),
            (Kind::Union(own), Kind::Union(others)) => own
                .iter()
                .map(|variant| &variant.name)
                .eq(others.iter().map(|variant| &variant.name)),
            (Kind::Enum(own), Kind::Enum(others)) => {
                own.entries().schema().required() == others.entries().schema().required()
            }
            (own, others) => own == others,
        };
        if is_like { Ok(()) } else { Err(self.mismatch(&other.schema, path, at)) }
    }

    /// The first dictionary gains any entries that it lacks, and the other codes follow it.
    fn concat_enums(parts: &[&Self], slots: &Flat, at: SourceLine) -> Result<Self> {
        let (mut merging, mut codes) = (None, Vec::new());
        for part in parts {
            let (Kind::Enum(dictionary), Layout::Values(own)) = (part.schema.kind(), &part.layout)
            else {
                unreachable!("it is like the first")
            };
            let table = merging
                .get_or_insert_with(|| Merging::new(dictionary.clone()))
                .add(dictionary.clone());
            let is_same = table.iter().copied().eq(0..table.len() as u32);
            codes.push(if is_same { own.clone() } else { own.looked_up(table.into(), at)? });
        }
        let schema = parts[0]
            .schema
            .changed_to(Kind::Enum(merging.expect("there is a part").dictionary()?))?;
        Ok(Self { schema, slots: slots.clone(), layout: Layout::Values(join(&codes, slots, at)?) })
    }
}

/// # Concatenating
///
/// The batches must have the same type, or it is an [`Error::FieldMismatch`] that names the first
/// field that differs. But a struct's fields may come in any order, a field is optional if it is so
/// in any batch, and the dictionaries of enums are merged. Neither waits.
impl Batch {
    /// The rows of one batch after another's. Each value is copied once.
    #[track_caller]
    pub fn concat<'a>(batches: impl IntoIterator<Item = &'a Self>) -> Result<Self> {
        let batches: Vec<_> = batches.into_iter().collect();
        let Some(first) = batches.first() else {
            let problem = "found no batches to concatenate, expected at least one";
            return Error::invalid(problem, Location::caller());
        };
        let parts: Vec<_> = batches.iter().map(|batch| &batch.node).collect();
        first.derive(|_, at| Node::concat(&parts, &first.path, at))
    }

    /// This batch with the items of `other`'s lists after those of its own.
    ///
    /// The lists are those on the way along `path` whose items are at `depth`, which is 1 for the
    /// outermost. `other` is as the [`field`](Self::field) that they are in would be. A null list of
    /// its adds nothing, and a null list of this batch's stays null. Strings are lists of bytes.
    #[track_caller]
    pub fn concat_at(
        &self,
        path: impl Into<Path>,
        depth: usize,
        other: impl ToBatch,
    ) -> Result<Self> {
        let other = other.to_batch()?;
        self.derive(|_, at| {
            let mut cursor = self.cursor(path.into().names(), Some(&other), at)?;
            if depth == 0 {
                return Error::invalid("found a depth of 0, expected at least 1", at);
            }
            let ((own, item), (theirs, their_item)) =
                (cursor.go_to_list(depth)?, cursor.operand_list()?);
            let items = Node::concat(&[&item, &their_item], &cursor.path, at)?;
            let lengths =
                own.each_row().generate_words(at, |row| own.len(row) + theirs.len(row))?;
            let longest = own.longest.saturating_add(theirs.longest);
            let rows = Rows::within(&lengths, items.slots.extent.capacity, longest, at)?;
            let sources = rows.sources(at, |p| {
                let (len, after) = (own.len(p.row), own.items.len() + theirs.start(p.row));
                p.place + p.place.lt(len).select::<u32>(own.start(p.row), after - len)
            })?;
            let list = at_once(cursor.node.relisted(&items, &sources, Room::Spare(0), at))?;
            cursor.finish_hiding(&list)
        })
    }
}
