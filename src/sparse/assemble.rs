//! Builds a CSR matrix from triplets in any order, all on the device: sort them by row and column,
//! number the distinct coordinates, and add up each run of duplicates.

use super::Format;
use super::tensor::{Stored, Tensor};
use crate::Result;
use crate::array::{Flat, Scan};
use crate::backend::{Allocate, Builder, Column, Extent, FaultKind, Monoid, Segments, Site};
use crate::error::SourceLine;
use crate::ir::{Builtin, Type, Value};

/// The items of `triplets` are `(row, column, value)`.
pub(super) fn assemble(shape: [usize; 2], triplets: &Flat, at: SourceLine) -> Result<Tensor> {
    let (device, backend) = (&triplets.device, triplets.device.backend());
    let (rows, columns) = (Extent::try_new(shape[0] as u64)?, Extent::try_new(shape[1] as u64)?);
    let sorted = sort(triplets, [rows.capacity, columns.capacity], at)?;
    let zeros = |len: u32, written: u32| {
        let column = backend.column(Type::U32, len)?;
        let zeros = Flat::tabulate(device, Extent::exactly(written), at, |b| vec![b.word(0)])?;
        zeros.write_to(std::slice::from_ref(&column), at).map(|()| column)
    };

    // The last triplet of each coordinate makes its entry, and the last of each row marks its end.
    let capacity = triplets.extent.capacity;
    let (runs, row_ends) = (zeros(capacity + 1, 1)?, zeros(rows.capacity + 1, rows.capacity + 1)?);
    let coordinates = backend.column(Type::U32, capacity)?;
    let [row_keys, keys] =
        [1, 2].map(|len| Flat::stored(device, triplets.extent.clone(), &sorted[..len]));
    let output = |b: &mut Builder, entry, next_entry| {
        let (index, ends_row) = (b.index(), row_keys.ends_run(b));
        let (coordinate, next) =
            (b.load_all(&sorted[..2], index), b.apply_const(Builtin::Add, index, 1));
        let is_entry = b.apply(Builtin::Lt, &[entry, next_entry]);
        b.when(is_entry, |b| {
            b.store(&coordinates, entry, coordinate[1]);
            b.store(&runs, next_entry, next);
        });
        b.when(ends_row, |b| b.store(&row_ends.view(1, 1), coordinate[0], next_entry));
    };
    let entries = triplets.count_flags(|b| keys.ends_run(b), output, at)?;

    let duplicates = Segments::new(runs, entries.clone(), triplets.extent.clone());
    let values = Flat {
        segments: Some(duplicates),
        ..Flat::stored(device, triplets.extent.clone(), &sorted[2..])
    };
    let values = values.reduce(Monoid::from_zero(Builtin::Add, sorted[2].ty), None, at)?;

    // An empty row ends where the one before it does.
    let marks = Flat::stored(device, Extent::exactly(rows.capacity + 1), &[row_ends]);
    let positions = Scan::new(marks, Monoid::from_zero(Builtin::Max, Type::U32)).inclusive(at)?;
    let positions = positions.columns(at)?[0].clone();

    let compressed =
        Stored::Compressed { positions: Segments::new(positions, rows, entries), coordinates };
    Ok(Tensor {
        shape: shape.into(),
        format: Format::csr(),
        levels: vec![Stored::Dense, compressed],
        values,
    })
}

/// Checks each coordinate, and sorts by as few bits as the shape needs.
fn sort(triplets: &Flat, shape: [u32; 2], at: SourceLine) -> Result<Vec<Column>> {
    let checked = Builder::build(|b| {
        let (item, mut triplet) = (b.index(), triplets.emit(b));
        for (coordinate, size) in triplet.iter_mut().zip(shape) {
            let size = b.number(size);
            *coordinate = Site(FaultKind::Index, at).check(b, item, *coordinate, size);
        }
        triplet
    });
    let [row_bits, column_bits] = shape.map(|size| size.max(2).next_power_of_two().ilog2());
    let key = |b: &mut Builder, triplet: &[Value]| {
        let (left, right) = (b.number(column_bits), b.number(32 - column_bits));
        let low = b.apply(Builtin::Shl, &[triplet[0], left]);
        vec![b.apply(Builtin::Or, &[low, triplet[1]]), b.apply(Builtin::Shr, &[triplet[0], right])]
    };
    triplets.with_items(checked, at)?.sort_by_words(row_bits + column_bits, key, at)
}
