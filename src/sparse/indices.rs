//! Positions and coordinates as they are stored, in any width, and as kernels see them, in 32 bits.
//!
//! An index of 64 bits is handled as its two words, so it needs nothing of the device.

use super::Width;
use crate::array::{Flat, Word, store};
use crate::backend::{Allocate, Builder, Column, Extent};
use crate::error::SourceLine;
use crate::{Device, Result, Traced, Type, lit};

/// The indices of a column as `u32`s, which they are known to fit.
pub(super) fn widened(
    device: &Device,
    column: &Column,
    extent: &Extent,
    at: SourceLine,
) -> Result<Flat> {
    match column.ty {
        Type::U32 => Ok(Flat::stored(device, extent.clone(), std::slice::from_ref(column))),
        Type::U64 => widened(device, &column.halves()[0], extent, at),
        _ => Flat::tabulate(device, extent.clone(), at, |b: &mut Builder| {
            let index = b.index();
            let narrow = b.load(column, index);
            vec![b.cast(narrow, Type::U32)]
        }),
    }
}

/// The same for any indices. One that does not fit is the greatest `u32`.
pub(super) fn saturated(
    device: &Device,
    column: &Column,
    extent: &Extent,
    at: SourceLine,
) -> Result<Flat> {
    let low = widened(device, column, extent, at)?;
    if column.ty != Type::U64 {
        return Ok(low);
    }
    low.generate_words(at, |index| {
        column.halves()[1].word(index).eq(lit(0)).select::<u32>(low.word(index), lit(u32::MAX))
    })
}

/// Stores equally long lists of `u32`s, taking turns in one array, and returns each one's column.
/// Each is cut to `width`.
pub(super) fn narrowed(lists: &[Flat], width: Width, at: SourceLine) -> Result<Vec<Column>> {
    let (first, count) = (&lists[0], lists.len() as u32);
    if (count, width) == (1, Width::U32) {
        return Ok(first.keep(at)?.columns(at)?.to_vec());
    }
    let len = Extent::try_new(u64::from(first.extent.capacity) * u64::from(count))?;
    let column = first.device.backend().column(width.ty(), len.capacity)?;
    first.for_each_index(at, |item| {
        for (list, turn) in lists.iter().zip(0..) {
            let index = list.word(item);
            let place = if count == 1 { item } else { item * lit(count) + lit(turn) };
            store_as(&column, width, place, index);
        }
    })?;
    Ok((0..count).map(|turn| column.view(turn, count)).collect())
}

fn store_as(column: &Column, width: Width, place: Word, index: Word) {
    let whole = std::slice::from_ref(column);
    match width {
        Width::U8 => store(whole, place, index.cast::<u8>().handles()),
        Width::U16 => store(whole, place, index.cast::<u16>().handles()),
        Width::U32 => store(whole, place, index.handles()),
        Width::U64 => store(&column.halves(), place, [index, lit(0)].handles()),
    }
}
