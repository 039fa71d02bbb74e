//! The banner and the size line.
//!
//! A [`Header`] is consistent: its counts fit in 32 bits, a matrix with a symmetry is square, and
//! the type asked for can hold its kind of value. The counts are still only the file's claim, so
//! nothing is allocated from them.

use std::any::type_name;

use super::cursor::Cursor;
use super::error::{ParseError, Problem, excerpt};
use super::number::{Value, take_count};

/// The most rows, columns or entries that a matrix may have.
pub(super) const MAX_COUNT: u32 = u32::MAX - 1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    /// Each line gives an entry's row and column.
    Coordinate,
    /// Each line gives only a value, going down each column in turn.
    Array,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    Real,
    Integer,
    Pattern,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symmetry {
    General,
    Symmetric,
    Skew,
}

/// What kind of matrix a file holds.
#[derive(Clone, Copy)]
pub(super) struct Banner {
    pub(super) format: Format,
    pub(super) field: Field,
    pub(super) symmetry: Symmetry,
}

/// All that a file says before its first entry.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) banner: Banner,
    pub(super) rows: u32,
    pub(super) columns: u32,
    /// The number of entries that the file should list, which leaves out their mirrors.
    pub(super) declared: u32,
}

/// Progress through a header, whose comments may run over many blocks.
#[derive(Default)]
pub(super) struct HeaderReader {
    banner: Option<Banner>,
    /// What to report if no banner turns up. It blames the first line, even if that reads as a
    /// comment, because a misspelt banner does.
    missing_banner: Option<ParseError>,
}

impl HeaderReader {
    /// Reads up to the end of the header, or returns `None` if the cursor's text runs out first.
    pub(super) fn read<T: Value>(
        &mut self,
        cursor: &mut Cursor,
    ) -> Result<Option<Header>, ParseError> {
        while self.banner.is_none() && cursor.seek_text() {
            let line = cursor.line();
            self.banner = self.read_opening_line::<T>(cursor.take_line(), line)?;
        }
        match self.banner {
            Some(banner) if cursor.seek_data() => match take_size(cursor, banner) {
                Ok(header) => Ok(Some(header)),
                Err(problem) => Err(problem.at(cursor.line())),
            },
            _ => Ok(None),
        }
    }

    /// The error for a file that ends at `line`, before its header does.
    pub(super) fn cut_short(self, line: u64) -> ParseError {
        match self.banner {
            Some(_) => Problem::MissingSize.at(line),
            None => self.missing_banner.unwrap_or(Problem::Empty.at(1)),
        }
    }

    /// Reads the banner, or a comment above it.
    fn read_opening_line<T: Value>(
        &mut self,
        text: &[u8],
        line: u64,
    ) -> Result<Option<Banner>, ParseError> {
        let ([b'%', b'%', body @ ..] | [b'%', body @ ..] | body) = text;
        let is_comment = body.len() < text.len();
        let mut words = Cursor::new(body, line);
        // `% MatrixMarket file from ...` is prose, so the name must touch the `%`.
        if is_comment
            && body.first().is_some_and(u8::is_ascii_alphabetic)
            && words.take_token().eq_ignore_ascii_case(b"MatrixMarket")
        {
            let banner = take_banner::<T>(&mut words).map_err(|problem| problem.at(line))?;
            return Ok(Some(banner));
        }
        let error = self.missing_banner.get_or_insert_with(|| {
            let found = excerpt(text);
            Problem::MissingBanner { found }.at(line)
        });
        if is_comment { Ok(None) } else { Err(error.clone()) }
    }
}

/// Takes the four words that follow `%%MatrixMarket`.
fn take_banner<T: Value>(cursor: &mut Cursor) -> Result<Banner, Problem> {
    take_word(cursor, "word `matrix`", "`matrix`", |word| (word == b"matrix").then_some(()))?;
    let formats = "`coordinate` or `array`";
    let format = take_word(cursor, "format", formats, |word| match word {
        b"coordinate" => Some(Format::Coordinate),
        b"array" => Some(Format::Array),
        _ => None,
    })?;
    // `double` and `unsigned-integer` are not standard, but common writers use them.
    let fields = "`real`, `integer` or `pattern`";
    let field = take_word(cursor, "field", fields, |word| match word {
        b"real" | b"double" => Some(Ok(Field::Real)),
        b"integer" | b"unsigned-integer" => Some(Ok(Field::Integer)),
        b"pattern" => Some(Ok(Field::Pattern)),
        b"complex" => Some(Err(Problem::Complex)),
        _ => None,
    })??;
    let symmetries = "`general`, `symmetric`, `skew-symmetric` or `hermitian`";
    let symmetry = take_word(cursor, "symmetry", symmetries, |word| match word {
        b"general" => Some(Symmetry::General),
        // A real number is its own conjugate.
        b"symmetric" | b"hermitian" => Some(Symmetry::Symmetric),
        b"skew-symmetric" => Some(Symmetry::Skew),
        _ => None,
    })?;
    cursor.expect_line_end("the banner's five words")?;

    match (format, field, symmetry) {
        (Format::Array, Field::Pattern, _) => Err(Problem::PatternNeedsValues { word: "array" }),
        (_, Field::Pattern, Symmetry::Skew) => {
            Err(Problem::PatternNeedsValues { word: "skew-symmetric" })
        }
        (_, Field::Real, _) if !T::HOLDS_REALS => {
            Err(Problem::RealAsInteger { target: type_name::<T>() })
        }
        _ => Ok(Banner { format, field, symmetry }),
    }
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

fn take_size(cursor: &mut Cursor, banner: Banner) -> Result<Header, Problem> {
    let rows = take_count(cursor, "number of rows", MAX_COUNT)?;
    let columns = take_count(cursor, "number of columns", MAX_COUNT)?;
    if banner.symmetry != Symmetry::General && rows != columns {
        return Err(Problem::NotSquare { rows, columns });
    }
    let declared = match banner.format {
        Format::Coordinate => {
            let declared = take_count(cursor, "number of entries", MAX_COUNT)?;
            cursor.expect_line_end("the numbers of rows, columns and entries")?;
            declared
        }
        Format::Array => {
            cursor.expect_line_end("an array's numbers of rows and columns")?;
            let all = check_entry_count(u64::from(rows) * u64::from(columns))?;
            match banner.symmetry {
                Symmetry::General => all,
                Symmetry::Symmetric => (all - rows) / 2 + rows,
                Symmetry::Skew => (all - rows) / 2,
            }
        }
    };
    Ok(Header { banner, rows, columns, declared })
}

/// Holds a number of entries that the file only implies to the same limit as one that it states.
pub(super) fn check_entry_count(count: u64) -> Result<u32, Problem> {
    u32::try_from(count).ok().filter(|&count| count <= MAX_COUNT).ok_or_else(|| Problem::TooLarge {
        what: "number of entries",
        found: count.to_string(),
        limit: MAX_COUNT,
    })
}
