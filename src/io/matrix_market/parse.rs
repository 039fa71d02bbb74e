//! The entries of a file, with those that its symmetry implies.

use std::io::Read;

use super::header::{COMMENT_MARK, Field, Header, Layout};
use super::symmetry::Symmetry;
use crate::io::file::Flaw;
use crate::io::part::{Part, Wide};
use crate::io::problem::{Problem, excerpt};
use crate::io::text::{Body, Cursor, Grammar, Lines, Run, take_index, take_integer, take_real};
use crate::io::{Value, entries};
use crate::{HostSparse, ScalarType};

/// Reads the file, plain or gzipped, that `reader` yields.
pub(super) fn parse<T: Value>(reader: impl Read) -> Result<HostSparse<T>, Flaw> {
    let mut lines = Lines::new(reader, COMMENT_MARK)?;
    let header = Header::read(&mut lines, |field| field.value_type().check_reads_as::<T>())?;
    let one = T::from_real_part(Part::narrow(Wide::Integer(1)).unwrap_or_default());
    let Body { coordinates, values, listed, last_line } =
        lines.read_body(&EntryGrammar { header, one })?;

    let declared = header.listed as u32;
    if listed < declared {
        return Err(Problem::TooFewEntries { found: listed, declared }.at(last_line));
    }
    match header.layout {
        Layout::Coordinate => Ok(HostSparse { shape: header.shape.into(), coordinates, values }),
        Layout::Array => Ok(fill_array(&header, values)?),
    }
}

/// Every entry of an array file, given the values that it lists.
fn fill_array<T: Value>(header: &Header, listed: Vec<T>) -> Result<HostSparse<T>, Problem> {
    let Header { shape: [rows, columns], symmetry, .. } = *header;
    let mut matrix = entries::with_capacity(&header.shape, rows * columns)?;
    let mut listed = listed.into_iter();
    for [row, column] in header.positions() {
        let value = if row >= symmetry.first_row(column) {
            listed.next()
        } else if row < column {
            symmetry.mirror(matrix.values[row as usize * rows + column as usize])
        } else {
            None
        };
        let value = value.unwrap_or_default();
        if row == column {
            symmetry.check_diagonal(row, value)?;
        }
        entries::push(&mut matrix, [row, column], value);
    }
    Ok(matrix)
}

struct EntryGrammar<T> {
    header: Header,
    /// The value of a pattern's entries.
    one: T,
}

impl<T: Value> Grammar for EntryGrammar<T> {
    type Value = T;

    const COMMENT_MARK: u8 = COMMENT_MARK;

    fn rank(&self) -> usize {
        match self.header.layout {
            Layout::Coordinate => 2,
            Layout::Array => 0,
        }
    }

    fn declared(&self) -> Option<u32> {
        Some(self.header.listed as u32)
    }

    #[inline(always)]
    fn take_line(&self, cursor: &mut Cursor, run: &mut Run<T>) -> Result<(), Problem> {
        match self.header.layout {
            Layout::Coordinate => self.take_coordinate_line(cursor, run),
            Layout::Array => self.take_array_line(cursor, run),
        }
    }
}

impl<T: Value> EntryGrammar<T> {
    #[inline(always)]
    fn take_coordinate_line(&self, cursor: &mut Cursor, run: &mut Run<T>) -> Result<(), Problem> {
        let Header { shape: [rows, columns], field, symmetry, .. } = self.header;
        let row = take_index(cursor, "row index", rows as u32)?;
        let column = take_index(cursor, "column index", columns as u32)?;
        let at_value = *cursor;
        let value = self.take_value(cursor)?;
        cursor.expect_line_end(match field {
            Field::Pattern => "a `pattern` entry's row and column",
            _ => "a row, a column and a value",
        })?;

        run.coordinates.extend([row, column]);
        run.values.push(value);
        match symmetry {
            Symmetry::General => {}
            _ if row == column => symmetry.check_diagonal(row, value)?,
            _ => {
                run.coordinates.extend([column, row]);
                run.values.push(self.mirror(value, at_value)?);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn take_array_line(&self, cursor: &mut Cursor, run: &mut Run<T>) -> Result<(), Problem> {
        let at_value = *cursor;
        let value = self.take_value(cursor)?;
        cursor.expect_line_end("one value of the array")?;
        // The mirror is made later, when the line is no longer known.
        self.mirror(value, at_value)?;
        run.values.push(value);
        Ok(())
    }

    #[inline(always)]
    fn take_value(&self, cursor: &mut Cursor) -> Result<T, Problem> {
        Ok(match self.header.field {
            Field::Pattern => self.one,
            Field::Integer | Field::UnsignedInteger => T::from_real_part(take_integer(cursor)?),
            Field::Real => T::from_real_part(take_real(cursor, "value")?),
            Field::Complex => {
                T::from_parts(take_real(cursor, "real part")?, take_real(cursor, "imaginary part")?)
            }
        })
    }

    #[inline(always)]
    fn mirror(&self, value: T, mut at_value: Cursor) -> Result<T, Problem> {
        self.header.symmetry.mirror(value).ok_or_else(|| Problem::NegationOverflow {
            found: excerpt(at_value.take_token()),
            target: T::Part::TYPE,
        })
    }
}
