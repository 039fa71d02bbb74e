//! Merging the entries of two tensors, without a sort.
//!
//! Each entry on the right looks for its place on the left. Where an entry goes then follows from
//! the number of new ones before it.

use super::Format;
use super::axis::Axis;
use super::entries::{Entries, volume};
use super::find::Span;
use super::format::inverse;
use super::tensor::Tensor;
use crate::array::{Flat, Word, store, zeros};
use crate::backend::{Allocate, Closure, Extent};
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::trace::{Handle, Handles};
use crate::{Result, Traced, Type, lit};

/// Where each entry of `own` is in `other`, or would be, and then 1 if it is not there, or else 0.
pub(super) fn ranks(own: &Entries, other: &Tensor, at: SourceLine) -> Result<[Flat; 2]> {
    let finder = other.finder(at)?;
    let found = own.generate(at, |coordinates, _| {
        let span = finder.find(coordinates);
        (span.start, lit(1) - span.len()).handles()
    })?;
    Ok(found.collect(at)?.unzip(1))
}

pub(super) struct Interleaving {
    /// Canonical, and in the same order.
    sides: [Tensor; 2],
    /// The [`ranks`] of the entries on the right.
    places: Flat,
    is_new: Flat,
    /// A row for each of those, which starts at the number of new ones before it.
    new: Rows,
    extent: Extent,
    at: SourceLine,
}

impl Interleaving {
    pub fn new(sides: [Tensor; 2], at: SourceLine) -> Result<Self> {
        let [left, right] = &sides;
        let [places, is_new] = ranks(&right.stored_entries(at)?, left, at)?;
        let new = Rows::within(&is_new, u32::MAX, 1, at)?;
        let [old, added] = [&left.values.extent, &new.items];
        let most = volume(left.shape.iter().copied())
            .min(u64::from(old.capacity) + u64::from(added.capacity));
        let extent = places.derived_extent(most, &[added], at, |b| {
            let [old, added] = [old, added].map(|extent| extent.emit(b));
            b.add(old, added)
        })?;
        Ok(Self { sides, places, is_new, new, extent, at })
    }

    /// The entries for `format`, whose values are `function` of an option of each side's.
    pub fn entries(&self, format: &Format, function: &Closure) -> Result<Entries> {
        let (order, shape) = (format.order(), &self.sides[0].shape);
        // A dense first level needs only where each of its coordinates ends.
        let is_grouped = format.rank() > 1 && format.levels()[0].is_dense();
        let (grouped, listed) = order.split_at(is_grouped.into());
        let sizes: Vec<usize> = listed.iter().map(|&k| shape[k]).collect();
        let mut merged = Entries::from_items(&sizes, &self.items(listed, function)?);
        for &dimension in grouped {
            merged.shape.insert(0, shape[dimension]);
            merged.axes.insert(0, Axis::Rows(self.outermost_rows(shape[dimension] as u32)?));
        }
        (merged.order, merged.is_unique) = (merged.dimensions(), true);
        Ok(merged.with_dimensions(&inverse(&order)))
    }

    /// The coordinates of each entry on the `listed` dimensions, and its value.
    fn items(&self, listed: &[usize], function: &Closure) -> Result<Flat> {
        let Self { sides: [left, right], places, is_new, new, extent, at } = self;
        let types = [vec![Type::U32; listed.len()], function.function.result_types()].concat();
        let columns = new.device.backend().columns(&types, extent.capacity)?;
        let put = |place: Word, coordinates: Handles, options: [&[Handle]; 2]| {
            store(&columns, place, [coordinates.rest(), function.call_on(&options)].concat());
        };
        let some =
            |side: &Tensor, entry| [lit(true).handles(), side.values.get(entry).rest()].concat();

        // For each entry on the left, those on the right that come just before it, or match it.
        let slots = left.values.len_plus(&Extent::exactly(1), at)?;
        let arrivals = Axis::Listed(places.clone()).rows(&slots, at)?;
        let keys = left.stored_entries(at)?.keys(listed, at)?;
        keys.for_each_index(at, |entry| {
            let (start, end) = (arrivals.start(entry), arrivals.end(entry));
            let new_before = new.start(end);
            let matches = (end - start) - (new_before - new.start(start));
            let other = Span { start: end - matches, end }.maybe(&right.values);
            put(entry + new_before, keys.get(entry), [&some(left, entry), &other]);
        })?;
        let keys = right.stored_entries(at)?.keys(listed, at)?;
        keys.for_each_index(at, |entry| {
            is_new.word(entry).eq(lit(1)).when(|| {
                let none = [lit(false).handles(), zeros(&left.values.types())].concat();
                put(
                    places.word(entry) + new.start(entry),
                    keys.get(entry),
                    [&none, &some(right, entry)],
                );
            });
        })?;
        Ok(places.sibling(extent, &columns))
    }

    fn outermost_rows(&self, size: u32) -> Result<Rows> {
        let (at, [left, right]) = (self.at, &self.sides);
        let (left, right) = (left.finder(at)?, right.finder(at)?);
        let ends = self.places.sibling(&Extent::exactly(size), &[]).generate_words(at, |own| {
            left.under(&[own]).end + self.new.start(right.under(&[own]).end)
        })?;
        Rows::from_ends(&ends, self.extent.clone(), u32::MAX, at)
    }
}
