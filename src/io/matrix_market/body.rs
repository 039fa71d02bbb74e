//! The entries that follow the header.
//!
//! The pieces of a block are parsed in parallel and joined in order, so the result and the first
//! error are those of reading line by line. Memory grows with the entries actually found.

use std::any::type_name;

use rayon::prelude::*;

use super::cursor::Cursor;
use super::error::{ParseError, Problem, excerpt};
use super::header::{Field, Format, Header, Symmetry, check_entry_count};
use super::number::{Value, take_index, take_integer, take_real};
use super::source::pieces;
use super::triplets::Triplets;

/// The entries of the blocks read so far.
pub(super) struct Body<T> {
    header: Header,
    /// For an array file this holds only values, until [`Body::finish`] places them.
    entries: Triplets<T>,
    /// The number of entries that the file has still to list.
    awaited: u32,
    line: u64,
    /// Kept from block to block for their buffers.
    pieces: Vec<Piece<T>>,
}

impl<T: Value> Body<T> {
    /// An empty body that starts on `line`.
    pub(super) fn new(header: Header, line: u64) -> Self {
        Self {
            header,
            entries: Triplets::empty([header.rows as usize, header.columns as usize]),
            awaited: header.declared,
            line,
            pieces: Vec::new(),
        }
    }

    /// The number of the next block's first line.
    pub(super) fn line(&self) -> u64 {
        self.line
    }

    /// Adds the entries of the next block.
    pub(super) fn read(&mut self, block: &[u8]) -> Result<(), ParseError> {
        let texts: Vec<&[u8]> = pieces(block).collect();
        self.pieces.resize_with(texts.len(), Piece::new);
        let outcomes: Vec<_> = (self.pieces.par_iter_mut().zip(&texts))
            .map(|(piece, text)| piece.read(text, &self.header, self.awaited))
            .collect();

        for ((piece, text), mut outcome) in self.pieces.iter_mut().zip(texts).zip(outcomes) {
            // Only now is it known how many entries came before this piece, and so which of its
            // lines is the first too many.
            if piece.listed >= self.awaited {
                outcome = piece.read(text, &self.header, self.awaited);
            }
            self.line += piece.line_ends;
            let total = self.entries.values.len() + piece.entries.values.len();
            outcome
                .and_then(|()| check_entry_count(total as u64))
                .and_then(|_| self.entries.try_extend(&piece.entries))
                .map_err(|problem| problem.at(self.line))?;
            self.awaited -= piece.listed;
        }
        Ok(())
    }

    /// The matrix, once the file has ended.
    pub(super) fn finish(self) -> Result<Triplets<T>, ParseError> {
        let Header { banner, declared, .. } = self.header;
        if self.awaited > 0 {
            let found = declared - self.awaited;
            return Err(Problem::TooFewEntries { found, declared }.at(self.line));
        }
        let Triplets { shape, .. } = self.entries;
        match banner.format {
            Format::Coordinate => Ok(self.entries),
            Format::Array => Triplets::from_array(shape, banner.symmetry, &self.entries.values)
                .map_err(|problem| problem.at(self.line)),
        }
    }
}

/// What one task found in a run of lines, up to its first fault.
struct Piece<T> {
    entries: Triplets<T>,
    /// The number of entries, without their mirrors.
    listed: u32,
    line_ends: u64,
}

impl<T: Value> Piece<T> {
    fn new() -> Self {
        Self { entries: Triplets::empty([0, 0]), listed: 0, line_ends: 0 }
    }

    /// Replaces the contents with those of `text`, which may list up to `allowed` entries.
    fn read(&mut self, text: &[u8], header: &Header, allowed: u32) -> Result<(), Problem> {
        // Neighbouring pieces share cache lines, so the loop works on a local.
        let mut entries = std::mem::replace(&mut self.entries, Triplets::empty([0, 0]));
        entries.clear();
        let mut cursor = Cursor::new(text, 0);
        let mut listed = 0;
        let outcome = loop {
            if !cursor.seek_data() {
                break Ok(());
            }
            if listed == allowed {
                let declared = header.declared;
                break Err(Problem::TooManyEntries { declared });
            }
            let taken = match header.banner.format {
                Format::Coordinate => take_coordinate_entry(&mut cursor, header, &mut entries),
                Format::Array => take_array_entry(&mut cursor, header, &mut entries.values),
            };
            if taken.is_err() {
                break taken;
            }
            listed += 1;
        };
        *self = Self { entries, listed, line_ends: cursor.line() };
        outcome
    }
}

#[inline(always)]
fn take_coordinate_entry<T: Value>(
    cursor: &mut Cursor,
    header: &Header,
    entries: &mut Triplets<T>,
) -> Result<(), Problem> {
    let row = take_index(cursor, "row index", header.rows)?;
    let column = take_index(cursor, "column index", header.columns)?;
    let at_value = *cursor;
    let value = take_value(cursor, header.banner.field)?;
    cursor.expect_line_end(match header.banner.field {
        Field::Pattern => "a `pattern` entry's row and column",
        Field::Real | Field::Integer => "a row, a column and a value",
    })?;

    entries.push(row, column, value);
    match (header.banner.symmetry, row == column) {
        (Symmetry::Symmetric, false) => entries.push(column, row, value),
        (Symmetry::Skew, false) => entries.push(column, row, negate(value, at_value)?),
        (Symmetry::Skew, true) if value != T::default() => {
            return Err(Problem::SkewDiagonal { index: row + 1 });
        }
        _ => {}
    }
    Ok(())
}

#[inline(always)]
fn take_array_entry<T: Value>(
    cursor: &mut Cursor,
    header: &Header,
    values: &mut Vec<T>,
) -> Result<(), Problem> {
    let at_value = *cursor;
    let value = take_value(cursor, header.banner.field)?;
    cursor.expect_line_end("one value of the array")?;
    if header.banner.symmetry == Symmetry::Skew {
        // The mirror is made later, when the line is no longer known.
        negate(value, at_value)?;
    }
    values.push(value);
    Ok(())
}

#[inline(always)]
fn take_value<T: Value>(cursor: &mut Cursor, field: Field) -> Result<T, Problem> {
    match field {
        Field::Real => take_real(cursor),
        Field::Integer => take_integer(cursor),
        Field::Pattern => Ok(T::from(1)),
    }
}

#[inline(always)]
fn negate<T: Value>(value: T, mut at_value: Cursor) -> Result<T, Problem> {
    match value.skew_mirror() {
        (negated, false) => Ok(negated),
        (_, true) => Err(Problem::NegationOverflow {
            found: excerpt(at_value.take_token()),
            target: type_name::<T>(),
        }),
    }
}
