//! Filtering and taking: whole rows, or the items of one list.

use std::ops::RangeBounds;
use std::panic::Location;

use super::cursor::Cursor;
use super::layout::Layout;
use super::node::{Node, both};
use super::take::Room;
use super::{Batch, Kind, Path, ToBatch};
use crate::array::{Flat, bounds};
use crate::backend::{Extent, FaultKind, Site};
use crate::error::SourceLine;
use crate::ragged::{Rows, checked};
use crate::{Pending, Result, Type, lit};

impl Node {
    /// The flags of a mask, stored, since several kernels must agree on them. A null is not set.
    fn flags(&self, path: &Path, at: SourceLine) -> Result<Flat> {
        match (self.schema.required().kind(), &self.required().layout) {
            (Kind::Scalar(Type::Bool), Layout::Values(flags)) => {
                both(Some(flags), self.mask(), at)?.expect("it has the flags").collect(at)
            }
            _ => Err(self.mismatch("a mask of bool", path, at)),
        }
    }

    fn slice(&self, start: usize, end: Option<usize>, at: SourceLine) -> Result<Self> {
        let indices = self.slots.indices(at)?.slice(start, end, at)?;
        let is_known = !matches!(&self.layout, Layout::List(rows, _) if rows.host.is_none());
        if !is_known || indices.extent.count.is_some() {
            return self.pick(&indices, at);
        }
        let end = start + indices.extent.capacity as usize;
        let first_item = |slot: usize| match &self.layout {
            Layout::List(Rows { host: Some(offsets), .. }, _) => offsets.as_slice()[slot] as usize,
            Layout::Array(len, _) => slot * *len as usize,
            _ => slot,
        };
        let layout = self.layout.try_map(
            |own| own.slice(start, Some(end), at),
            |rows| Ok(rows.select(&(start..end).into(), at)?.0),
            |child| child.slice(first_item(start), Some(first_item(end)), at),
        )?;
        Ok(Self { schema: self.schema.clone(), slots: indices.blanks(), layout })
    }

    /// The numbers of a node of indices.
    fn indices(&self, path: &Path, at: SourceLine) -> Result<Flat> {
        self.typed::<u32>(path, at).map_err(|_| self.mismatch("indices of u32", path, at))
    }
}

impl Cursor {
    /// The whole tree, with only the items at `depth` for which the operand is set.
    pub fn filter(mut self, depth: usize) -> Result<Node> {
        let at = self.at;
        if depth == 0 {
            self.stay()?;
            let mask = self.operand().flags(&self.path, at)?;
            return self.node.pick(&mask.indices(at)?.filter(&mask, at)?, at);
        }
        let (own, item) = self.go_to_list(depth)?;
        let mask = self.operand_items()?.flags(&self.path, at)?;
        let (rows, indices) = (own.filter(&mask, at)?, mask.indices(at)?.filter(&mask, at)?);
        let item = item.pick(&Flat { extent: rows.items.clone(), ..indices }, at)?;
        let list = self.node.rebuilt(&self.node.slots, Layout::List(rows, item.into()))?;
        self.finish(list)
    }

    /// The whole tree, with the items at `depth` whose places the operand has. Those are checked now,
    /// since a field with no values would not carry the fault.
    async fn take(mut self, depth: usize) -> Result<Node> {
        let at = self.at;
        if depth == 0 {
            self.stay()?;
            let indices = checked(&self.operand().indices(&self.path, at)?, &self.node.slots, at)?;
            indices.check(at)?.await?;
            return self.node.take(&indices, Room::Exact, at).await;
        }
        let (own, item) = self.go_to_list(depth)?;
        let (rows, places) = self.operand_list()?;
        let places = places.indices(&self.path, at)?;
        let sources = rows.sources(at, |p| {
            let place = places.word(p.item);
            let is_inside = Site(FaultKind::Index, at).passes(p.item, place, own.len(p.row));
            is_inside.select::<u32>(own.start(p.row) + place, lit(0))
        })?;
        let sources = sources.collect(at)?;
        sources.scalars.check(at)?.await?;
        let list = self.node.relisted(&item, &sources, Room::Exact, at).await?;
        self.finish(list)
    }
}

/// # Filtering and taking
///
/// The mask or the indices can be an [`Array`](crate::Array), which chooses whole rows, or a
/// [`Ragged`](crate::Ragged) array, which chooses the items of a list as deep as its own. They can
/// also be a batch of either kind. The list is the one at that depth on the way along `path`.
///
/// Each list in the result gets new offsets now, and its strings and lists of plain values are
/// copied. All other values are lazy, so a field that is never used is never moved.
impl Batch {
    /// The rows, or the items of this batch's own lists, whose flag in `mask` is set. A null is not.
    ///
    /// It does not wait: the result has room for everything, and its counts stay on the device.
    #[track_caller]
    pub fn filter_by(&self, mask: impl ToBatch) -> Result<Self> {
        self.filter_at(Path::ROOT, mask)
    }

    /// Like [`filter_by`](Self::filter_by), for a list inside the rows.
    ///
    /// ```
    /// # use sprag::{Batch, Ragged};
    /// # let device = sprag::Device::auto()?;
    /// let pt = Ragged::from_rows(&device, &[vec![50.0f32, 20.0], vec![10.0]])?;
    /// let events = Batch::record([("pt", &pt)])?;
    /// let hard = events.filter_at("pt", pt.map(|pt| pt.gt(30.0)))?;
    /// assert_eq!(hard.field("pt")?.ragged::<f32>()?.read().wait()?, [vec![50.0], vec![]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn filter_at(&self, path: impl Into<Path>, mask: impl ToBatch) -> Result<Self> {
        let mask = mask.to_batch()?;
        self.derive(|_, at| {
            self.cursor(path.into().names(), Some(&mask), at)?.filter(mask.node.depth())
        })
    }

    /// The rows at `indices`, or the items at those places in this batch's own lists. This waits
    /// to check them: one out of range is an [`IndexOutOfRange`](crate::Error::IndexOutOfRange). They
    /// may repeat, so it also waits for the size of each list in the result.
    #[track_caller]
    pub fn take(&self, indices: impl ToBatch) -> Pending<Self> {
        self.take_at(Path::ROOT, indices)
    }

    /// Like [`take`](Self::take), for a list inside the rows.
    #[track_caller]
    pub fn take_at(&self, path: impl Into<Path>, indices: impl ToBatch) -> Pending<Self> {
        let (at, indices, own) = (self.line(), indices.to_batch(), self.clone());
        Pending::try_start(|| {
            let (indices, mut cursor) =
                (indices?.node, self.cursor(path.into().names(), None, at)?);
            let depth = indices.depth();
            self.node.slots.require_same_device(&indices.slots, at)?;
            cursor.operand =
                Some(if depth > 0 { indices.fitted(&self.node.slots, at)? } else { indices });
            Ok(Pending::of_steps(async move { Ok(own.with(cursor.take(depth).await?)) }))
        })
    }

    /// The rows in `range`. One that is not inside the batch is a
    /// [`RangeOutOfBounds`](crate::Error::RangeOutOfBounds). Where the host knows the sizes, the
    /// result shares its values, and has no spare room.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let (start, end) = bounds(&range);
        self.derive(|node, at| node.slice(start, end, at))
    }

    /// A stored copy with no spare room, all of whose sizes the host knows.
    #[track_caller]
    pub fn shrink_to_fit(&self) -> Pending<Self> {
        let (at, own) = (Location::caller(), self.clone());
        Pending::of_steps(async move {
            let len = Extent::exactly(own.node.slots.read_len(at).await? as u32);
            let indices = Flat::blank(&own.node.slots.device, &len).indices(at)?;
            Ok(own.with(own.node.take(&indices, Room::Exact, at).await?.collect(at)?))
        })
    }
}
