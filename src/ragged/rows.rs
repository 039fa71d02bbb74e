//! One level of rows: its segments, what the host knows of them, and what has been derived from them.

use std::ops::Deref;
use std::sync::Arc;

use super::offsets::Offsets;
use super::totals::PIECE;
use crate::array::{Flat, Kept, Word, store};
use crate::backend::{Builder, Column, Extent, FaultKind, Segments, Site};
use crate::error::SourceLine;
use crate::{Device, Pending, Result, Traced, Type, lit};

#[derive(Clone)]
pub(crate) struct Rows {
    pub device: Device,
    pub segments: Segments,
    /// The host's copy of the offsets, if they came from there.
    pub host: Option<Arc<Offsets>>,
    /// No row is longer than this.
    pub longest: u32,
    pub(super) derived: Arc<Derived>,
}

/// What is computed from the offsets on first use, and shared by every array in these rows.
#[derive(Default)]
pub(super) struct Derived {
    row_ids: Kept<Column>,
    heads: Kept<Column>,
    pieces: Kept<Rows>,
    /// With the feature count that it is for.
    by_feature: Kept<(u32, Rows)>,
    /// The indices of the long rows, and their stretches.
    pub stretches: Kept<(Flat, Rows)>,
}

impl Deref for Rows {
    type Target = Segments;

    fn deref(&self) -> &Segments {
        &self.segments
    }
}

impl Rows {
    pub fn new(device: &Device, segments: Segments, longest: u32) -> Self {
        let longest = longest.min(segments.items.capacity);
        Self { device: device.clone(), segments, host: None, longest, derived: Arc::default() }
    }

    pub fn upload(device: &Device, offsets: Offsets) -> Result<Self> {
        let column =
            device.backend().upload(Type::U32, bytemuck::cast_slice(offsets.as_slice()))?;
        Ok(Self::uploaded(device, column, offsets))
    }

    /// The rows whose `offsets` are already in `column`.
    pub fn uploaded(device: &Device, column: Column, offsets: Offsets) -> Self {
        let [rows, items] = [offsets.rows(), offsets.items()].map(Extent::exactly);
        let rows = Self::new(device, Segments::new(column, rows, items), offsets.longest() as u32);
        Self { host: Some(Arc::new(offsets)), ..rows }
    }

    /// The same rows, whose number is known to be `rows`.
    pub fn numbering(self, rows: &Extent) -> Self {
        if self.rows == *rows {
            return self;
        }
        let segments = Segments::new(self.offsets.clone(), rows.clone(), self.items.clone());
        Self::new(&self.device, segments, self.longest)
    }

    /// Whether they are those of a plan that this thread is not recording.
    pub fn is_stale(&self) -> bool {
        self.offsets.is_stale()
    }

    /// A blank for each row.
    pub fn each_row(&self) -> Flat {
        Flat::blank(&self.device, &self.rows)
    }

    /// A blank for each item.
    pub fn each_item(&self) -> Flat {
        Flat::blank(&self.device, &self.items)
    }

    /// Where each row ends.
    pub fn ends(&self) -> Flat {
        Flat::stored(&self.device, self.rows.clone(), &[self.offsets.view(1, 1)])
    }

    pub fn lengths(&self, at: SourceLine) -> Result<Flat> {
        self.each_row().generate_words(at, |row| self.len(row))
    }

    /// The offsets on the host, at once if they came from there.
    pub fn read(&self, at: SourceLine) -> Pending<Arc<Offsets>> {
        let decode = |ends: &[&[u8]]| Arc::new(Offsets::from_ends(bytemuck::cast_slice(ends[0])));
        match &self.host {
            Some(offsets) => Pending::ready(Ok(offsets.clone())),
            None => Pending::try_start(|| self.ends().read(at, decode)),
        }
    }

    /// Whether the host can tell that these are the same rows as `other`.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.derived, &other.derived)
            || (self.host.is_some() && self.host == other.host)
    }

    /// These rows, which must be as long as `other`'s. If only the device can tell, the result is a
    /// copy that carries any fault.
    pub fn require_same(&self, other: &Self, at: SourceLine) -> Result<Self> {
        if self.is_same(other) {
            return Ok(self.clone());
        }
        if let (Some(own), Some(others)) = (&self.host, &other.host) {
            others.require_lengths(own.lengths(), at)?;
        }
        let lengths =
            self.lengths(at)?.zip_words(&other.lengths(at)?, at, |row, expected, found| {
                Site(FaultKind::Row, at).passes(row, found, expected);
                expected.min(found)
            })?;
        let capacity = self.items.capacity.min(other.items.capacity);
        Self::within(&lengths, capacity, self.longest.min(other.longest), at)
    }

    /// These rows, of which there must be `count`. Like `require_same`, it may be a copy.
    pub fn require_count(&self, count: &Extent, at: SourceLine) -> Result<Self> {
        let extent = Flat::blank(&self.device, count).common_extent(&self.rows, at)?;
        if extent == self.rows {
            return Ok(self.clone());
        }
        Self::within(&Flat { extent, ..self.lengths(at)? }, self.items.capacity, self.longest, at)
    }

    /// The row of each item.
    pub fn row_ids(&self, at: SourceLine) -> Result<Column> {
        self.derive(&self.derived.row_ids, at, Builder::row)
    }

    /// Whether each item is the first of its row.
    pub fn heads(&self, at: SourceLine) -> Result<Flat> {
        let is_head = |b: &mut Builder| {
            let (item, row) = (b.index(), b.row());
            let start = b.load(&self.offsets, row);
            b.eq(item, start)
        };
        let heads = self.derive(&self.derived.heads, at, is_head)?;
        Ok(Flat::stored(&self.device, self.items.clone(), &[heads]))
    }

    /// What `value` builds for each item, unless that has been kept.
    fn derive(
        &self,
        kept: &Kept<Column>,
        at: SourceLine,
        value: impl FnOnce(&mut Builder) -> crate::ir::Value,
    ) -> Result<Column> {
        kept.get(Column::is_stale, || {
            let items = Flat { segments: Some(self.segments.clone()), ..self.each_item() };
            Ok(items.with_items(Builder::build(|b| vec![value(b)]), at)?.copy(at)?.remove(0))
        })
    }

    /// The same rows, with one item for every [`PIECE`] of theirs, or fewer at the end.
    pub fn pieces(&self, at: SourceLine) -> Result<Self> {
        self.derived.pieces.get(Self::is_stale, || self.cut_every(PIECE, at))
    }

    /// The same rows, with one item for every `len` of theirs, or fewer at the end.
    pub fn cut_every(&self, len: u32, at: SourceLine) -> Result<Self> {
        let lengths = self.each_row().generate_words(at, |row| self.len(row).div_ceil(lit(len)))?;
        let capacity = self.items.capacity.min(self.items.capacity / len + self.rows.capacity);
        Self::within(&lengths, capacity, self.longest.div_ceil(len), at)
    }

    /// `features` rows in place of each, all as long as it is.
    pub fn by_feature(&self, features: u32, at: SourceLine) -> Result<Self> {
        let is_useless = |(of, rows): &(u32, Self)| *of != features || rows.is_stale();
        let kept = self.derived.by_feature.get(is_useless, || {
            let times = |blank: Flat| blank.len_times(features as usize, at);
            let all = Flat::blank(&self.device, &times(self.each_row())?);
            let ends = all.generate_words(at, |index| {
                let (row, feature) = split(index, features);
                self.start(row) * lit(features) + (feature + lit(1)) * self.len(row)
            })?;
            Ok((features, Self::from_ends(&ends, times(self.each_item())?, self.longest, at)?))
        });
        Ok(kept?.1)
    }

    /// The segments of these rows and then `other`'s. Their offsets go in the spare room after
    /// these, if nothing else holds that.
    pub fn followed_by(&self, other: &Self, at: SourceLine) -> Result<Segments> {
        let rows = self.each_row().len_plus(&other.rows, at)?;
        let items = self.each_item().len_plus(&other.items, at)?;
        let has_room =
            self.offsets.buffer.is_unique() && self.offsets.room() > rows.capacity.into();
        let offsets = if has_room {
            self.offsets.clone()
        } else {
            let all = Extent::exactly(self.rows.capacity + 1);
            let mut offsets = Flat::stored(&self.device, all, std::slice::from_ref(&self.offsets));
            offsets.reserve(other.rows.capacity.into(), at)?[0].clone()
        };
        other.each_row().for_each_index(at, |row| {
            let end = self.items.len() + other.end(row);
            store(&[offsets.view(1, 1)], self.rows.len() + row, end.handles());
        })?;
        Ok(Segments::new(offsets, rows, items))
    }

    /// Adds `other`'s rows, given the segments that [`followed_by`](Self::followed_by) made.
    pub fn extend(&mut self, other: &Self, segments: Segments) {
        let host = self.host.take().zip(other.host.as_ref()).map(|(mut own, others)| {
            Arc::make_mut(&mut own).extend(others.lengths());
            own
        });
        *self = Self { host, ..Self::new(&self.device, segments, self.longest.max(other.longest)) };
    }
}

/// The item and the feature of the scalar at `index`. The count is baked in, so dividing is cheap.
pub(super) fn split(index: Word, features: u32) -> (Word, Word) {
    let features = lit(features.max(1));
    (index / features, index % features)
}
