//! Why a Matrix Market file was refused, and where.
//!
//! Every message is one short line, whatever the file holds: text from the file passes through
//! [`excerpt`], which cuts and escapes it.

use std::io;

/// The first fault in a Matrix Market file.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct ParseError {
    /// The line of the fault, counted from 1 after decompression. For a file that stops too soon,
    /// this is where it stops.
    pub line: u64,
    /// What is wrong there.
    pub problem: Problem,
}

/// What is wrong with a line of a Matrix Market file.
///
/// Each `found` is text from the file, shortened and escaped to printable ASCII.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The reader failed, or its gzip stream is damaged.
    #[error("cannot read the file: {message}")]
    Io {
        /// The kind of the underlying error.
        kind: io::ErrorKind,
        /// Its message.
        message: String,
    },
    /// The file holds nothing but white space.
    #[error("the file is empty")]
    Empty,
    /// The file is saved as UTF-16 or UTF-32.
    #[error("the file is UTF-16 or UTF-32 text; save it as UTF-8 or ASCII")]
    WideText,
    /// The file is a tar archive, as downloads from the SuiteSparse collection are.
    #[error("the file is a tar archive; extract the .mtx file from it")]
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
    /// The banner's field is `complex`.
    #[error("complex values are not supported")]
    Complex,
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
        target: &'static str,
    },
    /// The file ends after the banner.
    #[error("the file ends before the line that gives the matrix's size")]
    MissingSize,
    /// A dimension or a number of entries is beyond 32-bit indices.
    #[error("the {what}, {found}, is above the limit of {limit}")]
    TooLarge {
        /// Which count.
        what: &'static str,
        /// The count.
        found: String,
        /// The largest allowed.
        limit: u32,
    },
    /// The banner declares a symmetry, but the matrix is not square.
    #[error("a symmetric or skew-symmetric matrix must be square, but this is {rows} x {columns}")]
    NotSquare {
        /// The declared number of rows.
        rows: u32,
        /// The declared number of columns.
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
    /// An entry lies outside the matrix.
    #[error("{what} {index} is outside 1..={extent}")]
    IndexOutOfRange {
        /// `row index` or `column index`.
        what: &'static str,
        /// The index as the file gives it, counted from 1.
        index: u64,
        /// The number of rows or of columns.
        extent: u32,
    },
    /// A value is beyond the range of the type asked for.
    #[error("value {found} does not fit in {target}")]
    ValueOutOfRange {
        /// The value.
        found: String,
        /// The type asked for.
        target: &'static str,
    },
    /// The mirror of a skew-symmetric entry is beyond the range of the type asked for.
    #[error("the matrix is skew-symmetric, but the negative of {found} does not fit in {target}")]
    NegationOverflow {
        /// The value that the file gives.
        found: String,
        /// The type asked for.
        target: &'static str,
    },
    /// A skew-symmetric file has a diagonal entry that is not zero.
    #[error("entry ({index}, {index}) is on a skew-symmetric matrix's diagonal, so it must be 0")]
    SkewDiagonal {
        /// The entry's row and column, counted from 1.
        index: u32,
    },
    /// The file goes on after its last entry.
    #[error("there are more entries than the {declared} that the size line declares")]
    TooManyEntries {
        /// The number of entries that the file should list.
        declared: u32,
    },
    /// The file ends before its last entry.
    #[error("the file ends after {found} of the {declared} entries that the size line declares")]
    TooFewEntries {
        /// The number of entries that the file lists.
        found: u32,
        /// The number that it should list.
        declared: u32,
    },
    /// The entries do not fit in memory.
    #[error("there is not enough memory for {entries} entries")]
    OutOfMemory {
        /// The number of entries that room was asked for.
        entries: usize,
    },
}

impl Problem {
    pub(super) fn at(self, line: u64) -> ParseError {
        ParseError { line, problem: self }
    }

    pub(super) fn io(error: &io::Error) -> Self {
        Self::Io { kind: error.kind(), message: error.to_string().replace(['\r', '\n'], " ") }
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
