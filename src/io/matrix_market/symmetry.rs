//! What each symmetry says about an entry's mirror, for reading and writing alike.

use std::fmt;

use crate::io::part::Part;
use crate::io::{Problem, Value};

/// How the entries above the diagonal follow from those below it, which are all that a file lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Symmetry {
    /// They do not, and the file lists every entry.
    #[default]
    General,
    /// They are the same.
    Symmetric,
    /// They are negated, and the diagonal is zero.
    Skew,
    /// They are conjugated, and the diagonal is real.
    Hermitian,
}

impl Symmetry {
    /// The value across the diagonal from `value`, or `None` if a `T` cannot hold it.
    #[inline(always)]
    pub(super) fn mirror<T: Value>(self, value: T) -> Option<T> {
        let [re, im] = value.into_parts();
        match self {
            Self::General | Self::Symmetric => Some(value),
            Self::Skew => Some(T::from_parts(re.negated()?, im.negated()?)),
            Self::Hermitian => Some(T::from_parts(re, im.negated()?)),
        }
    }

    /// Checks that `value` may stand on the diagonal, in `row`.
    #[inline(always)]
    pub(super) fn check_diagonal<T: Value>(self, row: u32, value: T) -> Result<(), Problem> {
        let rule = match self {
            Self::Skew if value != T::default() => "0",
            Self::Hermitian if value.into_parts()[1] != T::Part::default() => "real",
            _ => return Ok(()),
        };
        Err(Problem::Diagonal { index: row + 1, symmetry: self, rule })
    }

    /// The first row of `column` that a file lists.
    pub(super) fn first_row(self, column: u32) -> u32 {
        match self {
            Self::General => 0,
            Self::Symmetric | Self::Hermitian => column,
            Self::Skew => column + 1,
        }
    }
}

/// The word in a banner.
impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::General => "general",
            Self::Symmetric => "symmetric",
            Self::Skew => "skew-symmetric",
            Self::Hermitian => "hermitian",
        })
    }
}
