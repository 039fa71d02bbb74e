//! Packing rows into bins of one width. The host chooses the bins, and the device builds the maps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::panic::Location;

use super::Ragged;
use super::offsets::Offsets;
use super::rows::Rows;
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::{Array, Element, Pending, Result, lit};

/// Where [`Ragged::padpack`] has put each item, among slots that form bins of one width.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Packing {
    /// The number of bins, and their width.
    pub shape: [usize; 2],
    /// For each slot, the flat index of its item. Padding has 0, so that a gather is safe.
    pub slot_items: Array<u32>,
    /// For each slot, the row of its item, or `None` for padding.
    pub slot_rows: Array<Option<u32>>,
    /// For each item, its slot.
    pub item_slots: Array<u32>,
}

const PADDING: u32 = u32::MAX;

/// For each row, its bin and where in that it starts; and for each bin, how much is used.
fn choose_bins(offsets: &Offsets, width: u32) -> (Vec<[u32; 2]>, Vec<u32>) {
    // The emptiest bin is at the top, and of those the lowest.
    let mut bins = BinaryHeap::<Reverse<u64>>::new();
    let unpack = |Reverse(key): Reverse<u64>| [key as u32, (key >> 32) as u32];
    let place = |len: usize| {
        let added = (len as u64) << 32;
        if let Some(mut top) = bins.peek_mut().filter(|top| unpack(**top)[1] + len as u32 <= width)
        {
            let place = unpack(*top);
            top.0 += added;
            return place;
        }
        let bin = bins.len() as u32;
        bins.push(Reverse(added | u64::from(bin)));
        [bin, 0]
    };
    let places = offsets.lengths().map(place).collect();
    let mut used = vec![0; bins.len()];
    bins.into_iter().map(unpack).for_each(|[bin, len]| used[bin as usize] = len);
    (places, used)
}

/// The rows in the order of their slots, with [`PADDING`] at the end of each bin.
fn in_slot_order(places: &[[u32; 2]], bins: usize) -> Vec<u32> {
    let mut next = vec![1; bins];
    places.iter().for_each(|&[bin, _]| next[bin as usize] += 1);
    let total = next.iter_mut().fold(0, |total, count| total + std::mem::replace(count, total));
    let mut order = vec![PADDING; total];
    for (row, &[bin, _]) in (0..).zip(places) {
        order[next[bin as usize]] = row;
        next[bin as usize] += 1;
    }
    order
}

fn padpack(rows: &Rows, offsets: &Offsets, at: SourceLine) -> Result<Packing> {
    let (device, width) = (&rows.device, offsets.longest() as u32);
    let (places, used) = choose_bins(offsets, width);
    Extent::try_new(used.len() as u64 * u64::from(width))?;
    let order = in_slot_order(&places, used.len());
    let mut gaps = used.iter().map(|&used| (width - used) as usize);
    let len = |&row: &u32| {
        if row == PADDING { gaps.next().unwrap_or(0) } else { offsets.range(row as usize).len() }
    };
    let runs = Rows::upload(
        device,
        Offsets::from_lengths(order.iter().map(len).collect::<Vec<_>>().into_iter())?,
    )?;

    let shifts = places
        .iter()
        .zip(offsets.as_slice())
        .map(|(&[bin, start], &item)| (bin * width + start).wrapping_sub(item));
    let (order, shifts) = (device.array(&order)?, device.array(&shifts.collect::<Vec<_>>())?);
    let (order, shifts) = (order.flat()?, shifts.flat()?);
    let slots = runs.blank(1, at)?.generate(at, |slot| {
        let row = order.word(slot.row);
        let is_item = row.ne(lit(PADDING));
        let item = slot.item - shifts.word(is_item.select::<u32>(row, lit(0)));
        <(u32, Option<u32>)>::split((is_item.select::<u32>(item, lit(0)), is_item.then_some(row)))
    });
    let item_slots = rows.blank(1, at)?.generate(at, |p| u32::split(p.item + shifts.word(p.row)));
    let (slot_items, slot_rows) = slots?.collect(at)?.scalars.typed().unzip();
    let item_slots = item_slots?.collect(at)?.scalars.typed();
    Ok(Packing { shape: [used.len(), width as usize], slot_items, slot_rows, item_slots })
}

impl<T: Element> Ragged<T> {
    /// Packs the rows into bins as wide as the longest, as for attention within each row.
    ///
    /// Rows go in order, each to the bin with the most room (the lowest on a tie), or to a new one
    /// if that has too little. The host chooses, so this waits only if it does not know the lengths.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let rows = sprag::Ragged::from_rows(&device, &[vec![5], vec![6, 7, 8], vec![9]])?;
    /// let packing = rows.padpack().wait()?;
    /// assert_eq!(packing.shape, [2, 3]);
    /// let bins = rows.flatten().gather(&packing.slot_items);
    /// assert_eq!(bins.read().wait()?, [5, 9, 5, 6, 7, 8]);
    /// assert_eq!(bins.gather(&packing.item_slots).read().wait()?, [5, 6, 7, 8, 9]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn padpack(&self) -> Pending<Packing> {
        let (lists, at) = (self.lists(), Location::caller());
        Pending::try_start(|| {
            let rows = lists?.rows;
            Ok(rows.read(at).and_then(move |offsets| padpack(&rows, &offsets, at)))
        })
    }
}
