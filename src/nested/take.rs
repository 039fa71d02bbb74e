//! Choosing slots by index, on which every rearrangement stands.
//!
//! Values become lazy gathers. A list gets new offsets now, and passes on the indices of its items.

use futures::FutureExt;
use futures::future::BoxFuture;

use super::layout::Layout;
use super::node::Node;
use super::wide::moved;
use crate::array::{Flat, Word};
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::ragged::{Lists, Rows};
use crate::{ItemPosition, Result, Traced, lit};

/// How many items each list of a result has room for.
#[derive(Clone, Copy)]
pub(super) enum Room {
    /// As many as it had, and this many more. Nothing waits.
    Spare(u64),
    /// As many as the device counts.
    Exact,
}

impl Rows {
    /// For each item, the index that `source` gives it.
    pub(super) fn sources(
        &self,
        at: SourceLine,
        source: impl FnOnce(ItemPosition) -> Word,
    ) -> Result<Lists> {
        self.blank(1, at)?.generate(at, |position| source(position).handles())
    }
}

/// The answer of work that has [spare](Room::Spare) room.
pub(super) fn at_once<T>(work: impl Future<Output = T>) -> T {
    work.now_or_never().expect("only an exact size is waited for")
}

impl Node {
    /// The slots at `indices`, which are in range, and do not repeat.
    pub fn pick(&self, indices: &Flat, at: SourceLine) -> Result<Self> {
        at_once(self.take(indices, Room::Spare(0), at))
    }

    /// The slots at `indices`, which are in range.
    pub fn take<'a>(
        &'a self,
        indices: &'a Flat,
        room: Room,
        at: SourceLine,
    ) -> BoxFuture<'a, Result<Self>> {
        let gather = move |own: &Flat| {
            let gathered = moved(&[own], at, |own| own[0].gather(indices, at))?;
            let gathered = if gathered.needs_rows() { gathered.collect(at)? } else { gathered };
            Result::<_>::Ok(Flat { segments: None, ..gathered })
        };
        let each = move |children: &'a [Self]| async move {
            let mut taken = Vec::new();
            for child in children {
                taken.push(child.take(indices, room, at).await?);
            }
            Result::<_>::Ok(taken)
        };
        Box::pin(async move {
            let layout = match &self.layout {
                Layout::Values(values) => Layout::Values(gather(values)?),
                Layout::Nullable(mask, inner) => {
                    let mask = mask.as_ref().map(gather).transpose()?;
                    Layout::Nullable(mask, inner.take(indices, room, at).await?.into())
                }
                Layout::List(own, item) => {
                    let lengths = own.lengths_at(indices, at)?;
                    let rows = match room {
                        Room::Exact => Rows::exact(&lengths, own.longest, at).await?,
                        Room::Spare(spare) => {
                            let most = u64::from(indices.extent.capacity) * u64::from(own.longest);
                            let most = most.min(spare.saturating_add(own.items.capacity.into()));
                            Rows::within(
                                &lengths,
                                Extent::try_new(most)?.capacity,
                                own.longest,
                                at,
                            )?
                        }
                    };
                    let sources = own.sources(at, |p| p.item)?.take_rows(indices, &rows, at)?;
                    Layout::List(rows, item.take_items(&sources, room, at).await?.into())
                }
                &Layout::Array(len, ref item) => {
                    let items = Flat::blank(&indices.device, &indices.len_times(len as usize, at)?);
                    let sources = items
                        .generate_words(at, |slot| indices.word(slot / len) * len + slot % len)?;
                    Layout::Array(len, item.take(&sources, room, at).await?.into())
                }
                Layout::Struct(fields) => Layout::Struct(each(fields).await?),
                Layout::Union(tags, variants) => {
                    Layout::Union(gather(tags)?, each(variants).await?)
                }
            };
            Ok(Self { schema: self.schema.clone(), slots: indices.blanks(), layout })
        })
    }

    /// The slots that a list's new items come from. Plain values are moved without storing those.
    pub async fn take_items(&self, sources: &Lists, room: Room, at: SourceLine) -> Result<Self> {
        let indices = match self.layout {
            Layout::Values(_) => sources.flat(),
            _ => sources.collect(at)?.scalars,
        };
        self.take(&indices, room, at).await
    }

    /// This list, with the slots of `item` at `sources` as its items.
    pub async fn relisted(
        &self,
        item: &Self,
        sources: &Lists,
        room: Room,
        at: SourceLine,
    ) -> Result<Self> {
        let item = item.take_items(sources, room, at).await?;
        self.rebuilt(&self.slots, Layout::List(sources.rows.clone(), item.into()))
    }

    /// This node with no items in its lists, except where any mask `is_shown` is set.
    pub fn emptied(&self, is_shown: Option<&Flat>, at: SourceLine) -> Result<Self> {
        let Some(is_shown) = is_shown else { return Ok(self.clone()) };
        let layout = match &self.layout {
            Layout::List(own, item) => {
                let lengths = self.slots.generate_words(at, |slot| {
                    is_shown.flag(slot).select::<u32>(own.len(slot), lit(0))
                })?;
                let rows = Rows::within(&lengths, own.items.capacity, own.longest, at)?;
                let sources = rows.sources(at, |p| own.start(p.row) + p.place)?;
                return at_once(self.relisted(item, &sources, Room::Spare(0), at));
            }
            &Layout::Array(len, ref item) => Layout::Array(
                len,
                item.emptied(Some(&is_shown.spread(len, &item.slots, at)?), at)?.into(),
            ),
            layout => layout.try_map(
                |own| Ok(own.clone()),
                |rows| Ok(rows.clone()),
                |child| child.emptied(Some(is_shown), at),
            )?,
        };
        Ok(Self { layout, ..self.clone() })
    }
}
