//! Saying which record and which feature a problem is in.

use crate::io::Problem;
use crate::io::problem::excerpt;
use crate::nested::Dictionary;
use crate::{Error, Schema};

/// Where a record is.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub record: u64,
    pub offset: u64,
}

impl Place {
    /// The place after this one, whose record takes `size` bytes.
    pub fn next(self, size: usize) -> Self {
        Self { record: self.record + 1, offset: self.offset + size as u64 }
    }
}

impl Problem {
    /// The same in a record, unless it already names one.
    #[cold]
    pub(super) fn in_record(self, Place { record, offset }: Place) -> Self {
        match self {
            Self::InRecord { .. } => self,
            _ => Self::InRecord { record, offset, problem: self.into() },
        }
    }

    #[cold]
    pub(super) fn in_feature(self, key: impl AsRef<[u8]>) -> Self {
        Self::InFeature { key: excerpt(key.as_ref()), problem: self.into() }
    }

    #[cold]
    pub(super) fn bad_string(expected: impl ToString, found: &[u8]) -> Self {
        Self::unexpected(expected, format!("`{}`", excerpt(found)))
    }

    /// Dictionaries may differ, because a file holds the names and not their codes.
    pub(super) fn check_schema(expected: &Schema, found: &Schema) -> Result<(), Self> {
        let bare = |schema: &Schema| schema.map_enums(&mut |_| Dictionary::of_names([""; 0])).ok();
        if expected == found || bare(expected).is_some_and(|expected| Some(expected) == bare(found))
        {
            return Ok(());
        }
        Err(Self::unexpected(format!("rows of {}", brief(expected)), brief(found)))
    }

    /// The error of a batch or a schema that has grown too large.
    #[cold]
    pub(super) fn past_limit(error: Error) -> Self {
        Self::unexpected("no more than a batch can hold", format!("that {error}"))
    }
}

/// The start of a schema, for a message.
pub fn brief(schema: &Schema) -> String {
    excerpt(schema.to_string().as_bytes())
}
