//! The entries of an enum.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{Datum, HostBatch, Kind, Schema};
use crate::Result;

/// The values that an enum can have, in order. They are usually names, but may be of any type, and
/// may repeat or be null. They stay on the host, as part of the schema.
///
/// ```
/// use sprag::nested::{Dictionary, Kind, Schema};
/// let size = Schema::new(Kind::Enum(Dictionary::of_names(["small", "large"])?))?;
/// assert_eq!(size.to_string(), "enum(small, large)");
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
pub struct Dictionary(Arc<Indexed>);

struct Indexed {
    entries: HostBatch,
    codes: OnceLock<HashMap<Datum, u32>>,
}

impl Dictionary {
    /// A dictionary whose entries are these rows.
    pub fn new(entries: HostBatch) -> Self {
        Self(Arc::new(Indexed { entries, codes: OnceLock::new() }))
    }

    /// A dictionary of text.
    ///
    /// # Errors
    ///
    /// [`Limit`](crate::Error::Limit) past 2^31 - 1 names or bytes.
    pub fn of_names(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let names = names.into_iter().map(|name| Datum::Text(name.into()));
        HostBatch::from_rows(&Schema::unchecked(Kind::Text), names).map(Self::new)
    }

    /// Its entries. An enum stores the place of one.
    pub fn entries(&self) -> &HostBatch {
        &self.0.entries
    }

    /// The place of the first entry that is `value`.
    pub fn code(&self, value: &Datum) -> Option<u32> {
        self.codes().get(value).copied()
    }

    fn codes(&self) -> &HashMap<Datum, u32> {
        self.0.codes.get_or_init(|| {
            let entries = self.entries();
            (0..entries.len()).rev().map(|code| (entries.datum(code), code as u32)).collect()
        })
    }

    /// These entries, and then any of `other`'s that they lack. With it comes the new code for
    /// each of `other`'s, unless those are the same.
    pub(crate) fn merged(&self, other: &Self) -> Result<(Self, Option<Vec<u32>>)> {
        if self == other {
            return Ok((self.clone(), None));
        }
        let (own, mut added) = (self.entries(), indexmap::IndexSet::new());
        let code = |value| {
            self.code(&value).unwrap_or_else(|| (own.len() + added.insert_full(value).0) as u32)
        };
        let codes = other.entries().rows().map(code).collect();
        if added.is_empty() {
            return Ok((self.clone(), Some(codes)));
        }
        let has_null = added.contains(&Datum::Null);
        let schema = if has_null { &own.schema().optional() } else { own.schema() };
        Ok((Self::new(HostBatch::from_rows(schema, own.rows().chain(added))?), Some(codes)))
    }
}

impl PartialEq for Dictionary {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.entries() == other.entries()
    }
}

impl fmt::Debug for Dictionary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entries().rows()).finish()
    }
}
