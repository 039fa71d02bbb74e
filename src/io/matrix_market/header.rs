//! The banner and the size line.
//!
//! A [`Header`] is consistent: its counts fit in 32 bits, and a matrix with a symmetry is square.
//! The counts are still only the file's claim, so nothing is allocated from them.

use std::fmt;

use super::Symmetry;
use crate::Type;
use crate::io::ValueType;
use crate::io::entries::{MAX_COUNT, check_entry_count};
use crate::io::file::Flaw;
use crate::io::problem::{Problem, excerpt};
use crate::io::text::{Cursor, Lines, take_count};

pub(super) const COMMENT_MARK: u8 = b'%';

/// How a file says where each value belongs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// Each line gives an entry's row and column.
    #[default]
    Coordinate,
    /// Each line gives only a value, going down each column in turn.
    Array,
}

/// The kind of value that a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// None: each entry is 1.
    Pattern,
    /// Integers.
    Integer,
    /// Integers that may be too large for an `i64`. This is SciPy's extension of the format.
    UnsignedInteger,
    /// Real numbers.
    Real,
    /// A real and an imaginary part.
    Complex,
}

impl Field {
    /// A type that loses nothing: `i32` for a pattern, or else `i64`, `u64`, `f64` or
    /// `Complex<f64>`.
    pub fn value_type(self) -> ValueType {
        match self {
            Self::Pattern => ValueType::Scalar(Type::I32),
            Self::Integer => ValueType::Scalar(Type::I64),
            Self::UnsignedInteger => ValueType::Scalar(Type::U64),
            Self::Real => ValueType::Scalar(Type::F64),
            Self::Complex => ValueType::Complex(Type::F64),
        }
    }
}

/// All that a file says before its first entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// Coordinate or array.
    pub layout: Layout,
    /// The kind of value.
    pub field: Field,
    /// The symmetry. Only a complex matrix is called Hermitian.
    pub symmetry: Symmetry,
    /// The numbers of rows and of columns.
    pub shape: [usize; 2],
    /// The number of entries that the file should list, which leaves out their mirrors.
    pub listed: usize,
}

impl Header {
    /// The header of a 0 x 0 matrix, if the three words go together.
    pub(super) fn new(layout: Layout, field: Field, symmetry: Symmetry) -> Result<Self, Problem> {
        let symmetry = match (field, layout, symmetry) {
            (Field::Pattern, Layout::Array, _) => {
                return Err(Problem::PatternNeedsValues { word: "array" });
            }
            (Field::Pattern, _, Symmetry::Skew) => {
                return Err(Problem::PatternNeedsValues { word: "skew-symmetric" });
            }
            // A real number is its own conjugate.
            (_, _, Symmetry::Hermitian) if field != Field::Complex => Symmetry::Symmetric,
            _ => symmetry,
        };
        Ok(Self { layout, field, symmetry, shape: [0, 0], listed: 0 })
    }

    /// Sets the shape, and for an array the number of entries, which follows from it.
    pub(super) fn with_shape(mut self, rows: u32, columns: u32) -> Result<Self, Problem> {
        if self.symmetry != Symmetry::General && rows != columns {
            return Err(Problem::NotSquare { rows, columns });
        }
        self.shape = [rows as usize, columns as usize];
        if self.layout == Layout::Array {
            let all = check_entry_count(u64::from(rows) * u64::from(columns))?;
            self.listed = match self.symmetry {
                Symmetry::General => all,
                Symmetry::Symmetric | Symmetry::Hermitian => (all - rows) / 2 + rows,
                Symmetry::Skew => (all - rows) / 2,
            } as usize;
        }
        Ok(self)
    }

    /// The row and column of every position, going down each column in turn.
    pub(super) fn positions(&self) -> impl Iterator<Item = [u32; 2]> + use<> {
        let [rows, columns] = self.shape.map(|size| size as u32);
        // Billions of empty columns would take seconds to walk.
        let columns = if rows == 0 { 0 } else { columns };
        (0..columns).flat_map(move |column| (0..rows).map(move |row| [row, column]))
    }

    /// Reads up to the end of the size line, if `check` accepts the banner's field.
    pub(super) fn read(
        lines: &mut Lines,
        check: impl FnOnce(Field) -> Result<(), Problem>,
    ) -> Result<Self, Flaw> {
        let banner = read_banner(lines)?;
        check(banner.field).map_err(|problem| problem.at(lines.number()))?;
        if !lines.seek_data()? {
            return Err(Problem::MissingSize.at(lines.number()));
        }
        let header = take_size(&mut Cursor::new(lines.current(), COMMENT_MARK), banner);
        lines.skip();
        header.map_err(|problem| problem.at(lines.number()))
    }
}

/// The banner and the size line.
impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { symmetry, shape: [rows, columns], listed, .. } = self;
        let field = match self.field {
            Field::Pattern => "pattern",
            Field::Integer => "integer",
            Field::UnsignedInteger => "unsigned-integer",
            Field::Real => "real",
            Field::Complex => "complex",
        };
        f.write_str("%%MatrixMarket matrix ")?;
        match self.layout {
            Layout::Coordinate => {
                write!(f, "coordinate {field} {symmetry}\n{rows} {columns} {listed}")
            }
            Layout::Array => write!(f, "array {field} {symmetry}\n{rows} {columns}"),
        }
    }
}

/// Reads the banner, and any comments above it.
fn read_banner(lines: &mut Lines) -> Result<Header, Flaw> {
    // This blames the first line even if that reads as a comment, because a misspelt banner does.
    let mut missing = None;
    while lines.seek_text()? {
        let (text, line) = (lines.current(), lines.number());
        missing.get_or_insert_with(|| Problem::MissingBanner { found: excerpt(text) }.at(line));
        let ([b'%', b'%', comment @ ..] | [b'%', comment @ ..]) = text else { break };
        let mut words = Cursor::new(comment, COMMENT_MARK);
        // `% MatrixMarket file from ...` is prose, so the name must touch the `%`.
        let is_banner = comment.first().is_some_and(u8::is_ascii_alphabetic)
            && words.take_token().eq_ignore_ascii_case(b"MatrixMarket");
        let banner = is_banner.then(|| take_banner(&mut words));
        lines.skip();
        if let Some(banner) = banner {
            return banner.map_err(|problem| problem.at(line));
        }
    }
    Err(missing.unwrap_or(Problem::Empty.at(1)))
}

/// Takes the four words that follow `%%MatrixMarket`.
fn take_banner(cursor: &mut Cursor) -> Result<Header, Problem> {
    take_word(cursor, "word `matrix`", "`matrix`", |word| (word == b"matrix").then_some(()))?;
    let layout = take_word(cursor, "format", "`coordinate` or `array`", |word| match word {
        b"coordinate" => Some(Layout::Coordinate),
        b"array" => Some(Layout::Array),
        _ => None,
    })?;
    let fields = "`real`, `integer`, `complex` or `pattern`";
    let field = take_word(cursor, "field", fields, |word| match word {
        // `double` is not standard, but common writers use it.
        b"real" | b"double" => Some(Field::Real),
        b"integer" => Some(Field::Integer),
        b"unsigned-integer" => Some(Field::UnsignedInteger),
        b"complex" => Some(Field::Complex),
        b"pattern" => Some(Field::Pattern),
        _ => None,
    })?;
    let symmetries = "`general`, `symmetric`, `skew-symmetric` or `hermitian`";
    let symmetry = take_word(cursor, "symmetry", symmetries, |word| match word {
        b"general" => Some(Symmetry::General),
        b"symmetric" => Some(Symmetry::Symmetric),
        b"skew-symmetric" => Some(Symmetry::Skew),
        b"hermitian" => Some(Symmetry::Hermitian),
        _ => None,
    })?;
    cursor.expect_line_end("the banner's five words")?;
    Header::new(layout, field, symmetry)
}

/// Takes a word of the banner, and looks up its `meaning` in lower case.
fn take_word<T>(
    cursor: &mut Cursor,
    what: &'static str,
    expected: &'static str,
    meaning: impl FnOnce(&[u8]) -> Option<T>,
) -> Result<T, Problem> {
    match cursor.take_token() {
        [] => Err(Problem::MissingToken { what }),
        word => meaning(&word.to_ascii_lowercase())
            .ok_or_else(|| Problem::UnknownWord { found: excerpt(word), expected }),
    }
}

fn take_size(cursor: &mut Cursor, banner: Header) -> Result<Header, Problem> {
    let rows = take_count(cursor, "number of rows", MAX_COUNT)?;
    let columns = take_count(cursor, "number of columns", MAX_COUNT)?;
    let mut header = banner.with_shape(rows, columns)?;
    match header.layout {
        Layout::Coordinate => {
            header.listed = take_count(cursor, "number of entries", MAX_COUNT)? as usize;
            cursor.expect_line_end("the numbers of rows, columns and entries")?;
        }
        Layout::Array => cursor.expect_line_end("an array's numbers of rows and columns")?,
    }
    Ok(header)
}
