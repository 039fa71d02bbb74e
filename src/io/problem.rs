//! Why a file was refused, or why data cannot be written to one.
//!
//! Every message is one short line, whatever the file holds: text from the file passes through
//! [`excerpt`], which cuts and escapes it.

use std::io;

use super::ValueType;
use super::matrix_market::Symmetry;
use crate::Type;

/// The cause of an [`Error::Read`](crate::Error::Read) or an [`Error::Write`](crate::Error::Write).
///
/// Each `found` is text from the file, shortened and escaped to printable ASCII.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The system failed, or compressed data is damaged.
    #[error("{message}")]
    Io {
        /// The kind of the underlying error.
        kind: io::ErrorKind,
        /// Its message.
        message: String,
    },
    /// The file has no data, so nothing gives it a shape.
    #[error("the file is empty")]
    Empty,
    /// The file is saved as UTF-16 or UTF-32.
    #[error("the file is UTF-16 or UTF-32 text; save it as UTF-8 or ASCII")]
    WideText,
    /// The file is a tar archive, as downloads from the SuiteSparse collection are.
    #[error("the file is a tar archive; extract the file that you want from it")]
    TarArchive,
    /// A line does not end within the limit.
    #[error("the line is longer than {limit} bytes")]
    LineTooLong {
        /// The longest line that is always read.
        limit: usize,
    },
    /// No banner comes before the data.
    #[error("expected a banner that starts with `%%MatrixMarket`, found `{found}`")]
    MissingBanner {
        /// The first line that is not blank.
        found: String,
    },
    /// The banner has a word that the format does not define.
    #[error("expected {expected} in the banner, found `{found}`")]
    UnknownWord {
        /// The word.
        found: String,
        /// The words allowed in its place.
        expected: &'static str,
    },
    /// The banner pairs `pattern` with a word that has no meaning without values.
    #[error("a `pattern` file has no values, so it cannot be `{word}`")]
    PatternNeedsValues {
        /// `array` or `skew-symmetric`.
        word: &'static str,
    },
    /// A file of real values was to be read as integers.
    #[error("the file holds real values, which {target} cannot; read it as f32 or f64")]
    RealAsInteger {
        /// The type asked for.
        target: ValueType,
    },
    /// A file of complex values was to be read as real ones.
    #[error("the file holds complex values, which {target} cannot; read it as Complex<f64>")]
    ComplexAsReal {
        /// The type asked for.
        target: ValueType,
    },
    /// The file ends after the banner.
    #[error("the file ends before the line that gives the matrix's size")]
    MissingSize,
    /// A size, a rank or a number of entries is more than a file may have.
    #[error("the {what}, {found}, is above the limit of {limit}")]
    TooLarge {
        /// Which count.
        what: &'static str,
        /// The count.
        found: String,
        /// The largest allowed.
        limit: u32,
    },
    /// A matrix that should have a symmetry is not square.
    #[error("a matrix with a symmetry must be square, but this is {rows} x {columns}")]
    NotSquare {
        /// The number of rows.
        rows: u32,
        /// The number of columns.
        columns: u32,
    },
    /// A line stops before its last token.
    #[error("the line ends before the {what}")]
    MissingToken {
        /// What should come next.
        what: &'static str,
    },
    /// A line goes on after its last token.
    #[error("expected only {expected} on this line, but `{found}` follows")]
    ExtraToken {
        /// The first token too many.
        found: String,
        /// What the line should hold.
        expected: &'static str,
    },
    /// A number has a comma, which could mark decimals, thousands or the next number.
    #[error("`{found}` has a comma; write decimals with a point and separate numbers by spaces")]
    Comma {
        /// The token.
        found: String,
    },
    /// A token is not the kind of number that belongs in its place.
    #[error("expected {expected} for the {what}, found `{found}`")]
    BadNumber {
        /// What the token stands for.
        what: &'static str,
        /// The token.
        found: String,
        /// The kind of number.
        expected: &'static str,
    },
    /// An index in a text file lies outside the shape.
    #[error("{what} {index} is outside 1..={extent}")]
    IndexOutOfRange {
        /// Which index of the line.
        what: &'static str,
        /// The index as the file gives it, counted from 1.
        index: u64,
        /// The size of its dimension.
        extent: u32,
    },
    /// A coordinate in a list lies outside the shape. All here count from 0.
    #[error("entry {entry} is at {coordinate} in dimension {dimension}, whose size is {size}")]
    OutsideShape {
        /// The first entry that does.
        entry: usize,
        /// The dimension.
        dimension: usize,
        /// The entry's coordinate in it.
        coordinate: u32,
        /// Its size.
        size: u32,
    },
    /// A value is beyond the range of the type asked for.
    #[error("value {found} does not fit in {target}")]
    ValueOutOfRange {
        /// The value.
        found: String,
        /// The type asked for.
        target: Type,
    },
    /// The mirror of a skew-symmetric entry is beyond the range of the type asked for.
    #[error("the matrix is skew-symmetric, but the negative of {found} does not fit in {target}")]
    NegationOverflow {
        /// The value that the file gives.
        found: String,
        /// The type asked for.
        target: Type,
    },
    /// A diagonal entry is not its own mirror.
    #[error("entry ({index}, {index}) is on a {symmetry} matrix's diagonal, so it must be {rule}")]
    Diagonal {
        /// The entry's row and column, counted from 1.
        index: u32,
        /// The matrix's symmetry.
        symmetry: Symmetry,
        /// `0` or `real`.
        rule: &'static str,
    },
    /// A matrix was to be written with a symmetry that it lacks.
    #[error("the matrix is not {symmetry}: compare ({row}, {column}) and ({column}, {row})")]
    LacksSymmetry {
        /// The symmetry asked for.
        symmetry: Symmetry,
        /// The row of an entry that its mirror does not match, counted from 0.
        row: u32,
        /// Its column.
        column: u32,
    },
    /// The file goes on after its last entry.
    #[error("there are more entries than the {declared} that the header declares")]
    TooManyEntries {
        /// The number of entries that the file should list.
        declared: u32,
    },
    /// The file ends before its last entry.
    #[error("the file ends after {found} of the {declared} entries that the header declares")]
    TooFewEntries {
        /// The number of entries that the file lists.
        found: u32,
        /// The number that it should list.
        declared: u32,
    },
    /// A file or a tensor is not laid out as the format requires.
    #[error("expected {expected}, found {found}")]
    Unexpected {
        /// What the format requires.
        expected: String,
        /// What is there.
        found: String,
    },
    /// One of the arrays in a `.npz` file is at fault.
    #[error("array `{name}`: {problem}")]
    InArray {
        /// The array's name.
        name: &'static str,
        /// What is wrong with it.
        problem: Box<Problem>,
    },
    /// One of the records in a TFRecord file is at fault.
    #[error("record {record}, at byte {offset}: {problem}")]
    InRecord {
        /// Its number, counted from 0.
        record: u64,
        /// Where it starts, after decompression.
        offset: u64,
        /// What is wrong with it.
        problem: Box<Problem>,
    },
    /// One of the features of a record is at fault.
    #[error("feature `{key}`: {problem}")]
    InFeature {
        /// Its key, shortened and escaped.
        key: String,
        /// What is wrong with it.
        problem: Box<Problem>,
    },
    /// The file ends inside a record.
    #[error("the file ends inside it")]
    TruncatedRecord,
    /// A part of a record does not have the checksum that follows it.
    #[error("its {part} has the wrong checksum, so the file is damaged or is not a TFRecord file")]
    WrongChecksum {
        /// `length` or `data`.
        part: &'static str,
    },
    /// A record's data breaks the rules of protobuf.
    #[error("it is not a well-formed Example or SequenceExample")]
    MalformedExample,
    /// A record has no values for a feature that the schema needs.
    #[error("the schema needs it, but it is absent or has no kind")]
    MissingFeature,
    /// A feature does not keep to one kind of list.
    #[error("its kind is {found}, but was {earlier} before")]
    KindChanged {
        /// The kind that it first had.
        earlier: &'static str,
        /// The kind that it has here.
        found: &'static str,
    },
    /// Records share so few keys that their columns would be nearly all nulls.
    #[error("{rows} rows of {columns} columns would be nearly all null; name some in a schema")]
    TooSparse {
        /// The number of records so far.
        rows: u64,
        /// The number of keys in them.
        columns: usize,
    },
    /// A column was to be written as a feature, and no feature can hold it.
    #[error(
        "a plain feature cannot hold {found}; use a schema, with `Encoding::paths` or \
         `Encoding::positions`"
    )]
    NotAFeature {
        /// Its type, or what it has in it.
        found: String,
    },
    /// The entries do not fit in memory.
    #[error("there is not enough memory for {entries} entries")]
    OutOfMemory {
        /// The number of entries that room was asked for.
        entries: usize,
    },
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::Io { kind: error.kind(), message: error.to_string().replace(['\r', '\n'], " ") }
    }
}

impl Problem {
    pub(super) fn unexpected(expected: impl ToString, found: impl ToString) -> Self {
        Self::Unexpected { expected: expected.to_string(), found: found.to_string() }
    }

    pub(super) fn check_length(what: &str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found {
            return Ok(());
        }
        Err(Self::unexpected(format!("{expected} {what}"), found))
    }

    /// The most helpful way to say that `token` is not the `expected` kind of number.
    #[cold]
    pub(super) fn bad_number(token: &[u8], what: &'static str, expected: &'static str) -> Self {
        let found = excerpt(token);
        if token.is_empty() {
            Self::MissingToken { what }
        } else if token.contains(&b',') {
            Self::Comma { found }
        } else {
            Self::BadNumber { what, found, expected }
        }
    }
}

/// The start of `text` in printable ASCII, so that look-alikes such as a no-break space show.
pub(super) fn excerpt(text: &[u8]) -> String {
    const LENGTH: usize = 48;
    let mut excerpt = String::new();
    for character in String::from_utf8_lossy(text).chars() {
        if excerpt.len() >= LENGTH {
            return excerpt + "...";
        }
        match character {
            ' '..='~' => excerpt.push(character),
            _ => excerpt.extend(character.escape_default()),
        }
    }
    excerpt
}
