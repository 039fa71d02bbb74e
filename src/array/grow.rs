//! Arrays that grow like a `Vec`, into spare room at the end of buffers that nothing else holds.

use std::panic::Location;
use std::sync::Arc;

use super::Array;
use super::flat::{Flat, Items};
use crate::backend::{Allocate, Builder, Column, Extent};
use crate::error::SourceLine;
use crate::{Element, Result, Scalar};

impl Flat {
    /// The columns, if nothing else can see a change to them.
    pub(super) fn own_columns(&self) -> Option<&[Column]> {
        let Items::Stored(columns) = &self.items else { return None };
        let is_own = |column: &Column| column.stride == 1 && column.buffer.is_unique();
        (Arc::strong_count(columns) == 1 && columns.iter().all(is_own)).then_some(columns)
    }

    /// How many items its own columns have room for.
    fn room(&self) -> Option<u64> {
        self.own_columns()?.iter().map(Column::room).min()
    }

    /// Gives it columns of its own with room for `additional` more items, and returns them.
    pub fn reserve(&mut self, additional: u64, at: SourceLine) -> Result<Arc<[Column]>> {
        let len = self.extent.capacity;
        let needed = Extent::try_new(additional.saturating_add(len.into()))?.capacity;
        if self.room().is_none_or(|room| room < needed.into()) {
            // Doubling keeps growth linear in all, and is given up where the device has no room.
            let doubled =
                if additional > 0 { (2 * len).clamp(needed, Extent::MAX) } else { needed };
            let allocate = |len| self.device.backend().columns(&self.types(), len);
            let columns = allocate(doubled).or_else(|_| allocate(needed))?;
            self.write_to(&columns, at)?;
            self.items = Items::Stored(columns.into());
        }
        self.columns(at)
    }

    pub fn extend(&mut self, other: &Self, at: SourceLine) -> Result<()> {
        self.require_same_device(other, at)?;
        let columns = self.reserve(other.extent.capacity.into(), at)?;
        let (own, extent) = (&self.extent, self.len_plus(&other.extent, at)?);
        // With too many for one kernel, whole buffers would be copied together, spare room and all.
        let group = (self.device.backend().buffer_budget() / 2).min(columns.len());
        let other = if group < columns.len() { &other.settled(at)? } else { other };
        for (columns, first) in columns.chunks(group).zip((0..).step_by(group)) {
            let part = other.components(first..first + columns.len());
            if own.count.is_none() {
                let rest: Vec<_> =
                    columns.iter().map(|column| column.view(own.capacity, 1)).collect();
                part.write_to(&rest, at)?;
            } else {
                let append = Builder::effect(|b| {
                    let (index, start, item) = (b.index(), own.emit(b), part.emit(b));
                    let place = b.add(start, index);
                    b.store_all(columns, place, &item);
                });
                part.for_each(append, at)?;
            }
        }
        self.extent = extent;
        Ok(())
    }

    pub fn clear(&mut self) {
        match self.own_columns() {
            Some(columns) => columns.iter().for_each(|column| column.buffer.heal()),
            None => {
                let zeros = |b: &mut Builder| {
                    self.types().into_iter().map(|ty| b.constant(ty, 0)).collect()
                };
                self.items = Items::Lazy(Builder::build(zeros));
            }
        }
        self.extent = Extent::exactly(0);
    }
}

/// # Growing and shrinking
///
/// None of these waits, even if only the device knows a length. Items that another array shares
/// are first copied. If one returns an error, the array is as it was. A fault in what is added
/// becomes a fault of the whole array.
impl<T: Element> Array<T> {
    /// How many items it can hold before it next allocates.
    pub fn capacity(&self) -> usize {
        self.flat().map_or(0, |flat| flat.room().unwrap_or(flat.extent.capacity.into()) as usize)
    }

    /// Makes room for at least `additional` more items.
    #[track_caller]
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        self.flat_mut()?.reserve(additional as u64, Location::caller()).map(drop)
    }

    /// Adds the items of `other` at the end, in time proportional to their number on average.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let mut found = device.array(&[1u32])?;
    /// found.extend(&device.array(&[8u32, 3, 9])?.filter(|v| v.gt(5))?)?;
    /// found.push(2)?;
    /// assert_eq!(found.read().wait()?, [1, 8, 9, 2]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn extend(&mut self, other: &Self) -> Result<()> {
        self.flat_mut()?.extend(other.flat()?, Location::caller())
    }

    /// Adds values from the host at the end.
    #[track_caller]
    pub fn extend_from_slice(&mut self, values: &[T]) -> Result<()> {
        self.extend(&self.flat()?.device.array(values)?)
    }

    /// Adds one value at the end. That is a kernel, so add many at once where you can.
    #[track_caller]
    pub fn push(&mut self, value: T) -> Result<()> {
        self.extend(&self.flat()?.device.fill(1, value))
    }

    /// Keeps at most the first `len` items, and all of the capacity.
    #[track_caller]
    pub fn truncate(&mut self, len: usize) -> Result<()> {
        *self = self.take(len).flat()?.clone().typed();
        Ok(())
    }

    /// Like [`truncate`](Self::truncate), to a length that stays on the device.
    #[track_caller]
    pub fn truncate_to(&mut self, len: &Scalar<u32>) -> Result<()> {
        let flat = self.flat_mut()?;
        let count = flat.count_by(Location::caller(), |b| {
            let (own, wanted) = (flat.extent.emit(b), len.flat.emit(b));
            b.min(own, wanted[0])
        })?;
        flat.extent.count = Some(count);
        Ok(())
    }

    /// Drops all the items, and any fault in them. It keeps the capacity, unless that is shared.
    pub fn clear(&mut self) {
        if let Ok(flat) = self.flat_mut() {
            flat.clear();
        }
    }
}
