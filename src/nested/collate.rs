//! Numbers that order as strings do.
//!
//! Each round ranks short pieces, of seven bytes at first and then of two ranks, until a string is
//! one piece. So the work halves from round to round, however long any string is.

use crate::array::{Flat, Word, differ, store};
use crate::error::SourceLine;
use crate::ragged::{Lists, Rows};
use crate::{Element, Result, Traced, Type, lit};

/// For each string in `rows`, words that order as it does.
pub(super) fn string_keys(rows: &Rows, bytes: &Flat, at: SourceLine) -> Result<Flat> {
    Strings(rows.blank(1, at)?.with_scalars(bytes.clone())).keys(at)
}

/// Rows of symbols, which are bytes or ranks. No rank is zero.
struct Strings(Lists);

impl Strings {
    fn has_bytes(&self) -> bool {
        self.0.scalars.types() == [Type::U8]
    }

    /// The symbols in a piece.
    fn width(&self) -> u32 {
        if self.has_bytes() { 7 } else { 2 }
    }

    /// Two words that order as the piece of `row` from `start` does.
    fn piece(&self, row: Word, start: Word) -> [Word; 2] {
        let len = (self.0.rows.end(row) - start).min(lit(self.width()));
        let symbol = |place: u32| {
            let is_inside = len.gt(lit(place));
            let mut own = self.0.scalars.get_if(Some(is_inside), start + lit(place), None);
            let symbol = if self.has_bytes() { u8::join(&mut own).cast() } else { own.word() };
            is_inside.select::<u32>(symbol, lit(0))
        };
        let pack = |high: Word, byte| high << lit(8) | byte;
        match self.has_bytes() {
            true => [
                (0..4).map(symbol).fold(lit(0), pack),
                pack((4..7).map(symbol).fold(lit(0), pack), len),
            ],
            false => [symbol(0), symbol(1)],
        }
    }

    fn keys(&self, at: SourceLine) -> Result<Flat> {
        let (rows, width) = (&self.0.rows, self.width());
        let firsts =
            rows.each_row().generate(at, |row| self.piece(row, rows.start(row)).handles())?;
        if rows.longest <= width {
            return firsts.collect(at);
        }
        let mostly_fit = rows.items.capacity / width <= rows.rows.capacity;
        if rows.longest <= 4 * width || !mostly_fit {
            return self.shortened(at)?.keys(at);
        }
        // Only the long ones go on to the later rounds, which break ties between first pieces.
        let (long, indices) = rows.longer_than(width, at)?;
        let long = Self(self.0.take_rows(&indices, &long, at)?.collect(at)?);
        let long = ranks(&long.shortened(at)?.keys(at)?, at)?;
        let all = rows.each_row().generate_words(at, |_| lit(0))?.copy(at)?;
        long.for_each_index(at, |row| store(&all, indices.word(row), long.get(row).rest()))?;
        firsts.zip(&firsts.sibling(&rows.rows, &all), at)?.collect(at)
    }

    /// The same strings, with a rank in place of each piece.
    fn shortened(&self, at: SourceLine) -> Result<Self> {
        let (rows, width) = (&self.0.rows, self.width());
        let pieces = rows.cut_every(width, at)?.blank(1, at)?;
        let keys = pieces.generate(at, |p| {
            self.piece(p.row, rows.start(p.row) + p.place * lit(width)).handles()
        })?;
        Ok(Self(pieces.with_scalars(ranks(&keys.collect(at)?.scalars, at)?)))
    }
}

/// For each of `keys`, how many different ones are not above it.
fn ranks(keys: &Flat, at: SourceLine) -> Result<Flat> {
    let [sorted, order] = keys.sort_pairs(&keys.indices(at)?, at)?;
    let ranks = keys.allocate(&[Type::U32])?;
    sorted.count_flags(
        |b| {
            let (index, first) = (b.index(), b.word(0));
            let (is_first, previous) = (b.eq(index, first), b.previous(index));
            let previous = b.select(is_first, first, previous);
            let [own, previous] = [index, previous].map(|index| sorted.emit_at(b, index));
            let is_new = differ(b, &own, &previous);
            b.or(is_first, is_new)
        },
        |b, _, rank| {
            let place = order.emit(b)[0];
            b.store(&ranks[0], place, rank);
        },
        at,
    )?;
    Ok(keys.sibling(&keys.extent, &ranks))
}
