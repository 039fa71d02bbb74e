//! Where a tensor's entries are: the arrays of each level, and the way up from an entry to its
//! coordinates. [`Finder`](super::find::Finder) goes down, and [`pack`](super::pack) builds one.
//!
//! A pattern knows its levels only by their depth, so a tensor and its transpose share one.

use super::axis::Axis;
use std::sync::Arc;

use super::Width;
use super::copies::Copies;
use super::indices::{narrowed, widened};
use crate::array::{Flat, Kept};
use crate::backend::{Column, Extent, Segments};
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::{Device, Result, Type};

pub(super) struct Pattern {
    pub device: Device,
    pub tiers: Vec<Tier>,
    /// Whether the entries are in order and distinct, which the format need not promise.
    pub is_canonical: bool,
    outermost: Kept<Rows>,
    /// Its entries in other orders, each with its index here as its value.
    pub copies: Copies,
}

/// The arrays of one level. Every coordinate is below its size.
#[derive(Clone)]
pub(super) struct Tier {
    pub size: u32,
    pub entries: Extent,
    /// A compressed level has these.
    pub positions: Option<Positions>,
    /// Every level but a dense one has these.
    pub coordinates: Option<Column>,
    /// The coordinates as contiguous `u32`s, once they have been searched.
    pub searchable: Arc<Kept<Column>>,
}

#[derive(Clone)]
pub(super) struct Positions {
    pub column: Column,
    /// The entries of the level above.
    pub parents: Extent,
    rows: Arc<Kept<Rows>>,
}

impl Positions {
    pub fn new(column: Column, parents: Extent) -> Self {
        Self { column, parents, rows: Arc::default() }
    }

    /// The offsets of `rows`, in this width. In 32 bits, they keep what has been derived from them.
    pub fn store(rows: Rows, width: Width, at: SourceLine) -> Result<Self> {
        let wide = Self::new(rows.offsets.clone(), rows.rows.clone());
        if width == Width::U32 {
            return Ok(Self { rows: Arc::new(Kept::new(rows)), ..wide });
        }
        let offsets = widened(&rows.device, &wide.column, &wide.extent(&rows.device, at)?, at)?;
        Ok(Self { column: narrowed(&[offsets], width, at)?.remove(0), ..wide })
    }

    /// How many there are.
    pub fn extent(&self, device: &Device, at: SourceLine) -> Result<Extent> {
        Flat::blank(device, &self.parents).len_plus(&Extent::exactly(1), at)
    }
}

impl Tier {
    pub fn dense(size: u32, parents: &Flat, at: SourceLine) -> Result<Self> {
        let entries = parents.len_times(size as usize, at)?;
        Ok(Self { size, entries, positions: None, coordinates: None, searchable: Arc::default() })
    }

    /// A singleton, unless it is given positions.
    pub fn sparse(size: u32, entries: &Extent, coordinates: Column) -> Self {
        let (entries, coordinates) = (entries.clone(), Some(coordinates));
        Self { size, entries, positions: None, coordinates, searchable: Arc::default() }
    }

    /// On a compressed level, the children of each entry above. Positions of any other width than
    /// 32 bits are widened, once.
    pub fn children(&self, device: &Device, at: SourceLine) -> Result<Option<Rows>> {
        let Some(positions @ Positions { column, parents, rows }) = &self.positions else {
            return Ok(None);
        };
        let rows = rows.get(Rows::is_stale, || {
            let offsets = match column.ty {
                Type::U32 => column.clone(),
                _ => {
                    widened(device, column, &positions.extent(device, at)?, at)?.copy(at)?.remove(0)
                }
            };
            let segments = Segments::new(offsets, parents.clone(), self.entries.clone());
            Ok(Rows::new(device, segments, u32::MAX))
        });
        rows.map(Some)
    }

    /// On a sparse level, the coordinate of each entry.
    pub fn listed(&self, device: &Device, at: SourceLine) -> Result<Option<Flat>> {
        self.coordinates.as_ref().map(|own| widened(device, own, &self.entries, at)).transpose()
    }
}

impl Pattern {
    pub fn new(device: &Device, tiers: Vec<Tier>, is_canonical: bool) -> Self {
        Self {
            device: device.clone(),
            tiers,
            is_canonical,
            outermost: Kept::default(),
            copies: Copies::default(),
        }
    }

    /// A blank for each entry of the last of `tiers`, or for the root if there are none.
    pub fn entries_of(device: &Device, tiers: &[Tier]) -> Flat {
        Flat::blank(device, tiers.last().map_or(&Extent::exactly(1), |tier| &tier.entries))
    }

    pub fn each_entry(&self) -> Flat {
        Self::entries_of(&self.device, &self.tiers)
    }

    /// For each level, the coordinate there of each entry of the last.
    pub fn axes(&self, at: SourceLine) -> Result<Vec<Axis>> {
        let indices = Axis::Listed(self.each_entry().indices(at)?);
        // The ancestor of each entry on the current level, unless that is the entry itself.
        let (mut axes, mut ancestors) = (Vec::new(), None::<Axis>);
        for (depth, tier) in self.tiers.iter().enumerate().rev() {
            let (places, size) = (ancestors.as_ref().unwrap_or(&indices), tier.size.max(1));
            let Some(coordinates) = tier.listed(&self.device, at)? else {
                axes.push(if depth == 0 {
                    places.clone()
                } else {
                    places.map(at, |k| k % size)?
                });
                if depth > 0 {
                    ancestors = Some(places.map(at, |place| place / size)?);
                }
                continue;
            };
            axes.push(Axis::Listed(coordinates).at(ancestors.as_ref(), at)?);
            if depth > 0
                && let Some(rows) = tier.children(&self.device, at)?
            {
                ancestors = Some(Axis::Rows(rows).at(ancestors.as_ref(), at)?);
            }
        }
        axes.reverse();
        Ok(axes)
    }

    /// The entries with each coordinate of the outermost level, given those, which never fall.
    pub fn outermost_rows(&self, axis: &Axis, at: SourceLine) -> Result<Rows> {
        self.outermost.get(Rows::is_stale, || axis.rows(&Extent::exactly(self.tiers[0].size), at))
    }
}
