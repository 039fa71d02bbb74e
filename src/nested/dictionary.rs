//! The entries of an enum.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;

use super::layout::Layout;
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
}

/// One dictionary out of several. An entry is looked up when it arrives, and the result is built once.
pub(crate) struct Merging {
    /// The first dictionary that is not empty, which is kept exactly.
    first: Dictionary,
    added: IndexSet<Datum>,
    last: Dictionary,
    /// The merged code of each entry of `last`.
    codes: Vec<u32>,
}

impl Merging {
    pub fn new(first: Dictionary) -> Self {
        let codes = (0..first.entries().len() as u32).collect();
        Self { last: first.clone(), first, added: IndexSet::new(), codes }
    }

    /// Takes in a dictionary, and gives the merged code of each of its entries.
    pub fn add(&mut self, next: Dictionary) -> &[u32] {
        let (entries, last) = (next.entries(), self.last.entries());
        if self.first.entries().is_empty() {
            *self = Self::new(next);
        } else if !std::ptr::eq(entries, last) {
            if !(entries.schema == last.schema && starts_with(entries, last)) {
                self.codes.clear();
            }
            for place in self.codes.len()..entries.len() {
                let entry = entries.datum(place);
                self.codes.push(self.first.code(&entry).unwrap_or_else(|| {
                    (self.first.entries().len() + self.added.insert_full(entry).0) as u32
                }));
            }
            self.last = next;
        }
        &self.codes
    }

    pub fn dictionary(&self) -> Result<Dictionary> {
        if self.added.is_empty() {
            return Ok(self.first.clone());
        }
        let first = self.first.entries();
        let has_null = self.added.contains(&Datum::Null);
        let schema = if has_null { &first.schema.optional() } else { &first.schema };
        let entries = first.rows().chain(self.added.iter().cloned());
        HostBatch::from_rows(schema, entries).map(Dictionary::new)
    }
}

/// Whether each buffer of `whole` starts with that of `part`, as after a delta.
fn starts_with(whole: &HostBatch, part: &HostBatch) -> bool {
    let own = match (&whole.layout, &part.layout) {
        (Layout::List(whole, _), Layout::List(part, _)) => whole.starts_with(part),
        (whole, part) => match (whole.scalars(), part.scalars()) {
            (Some(whole), Some(part)) => whole.starts_with(part),
            (whole, part) => whole == part,
        },
    };
    let mut children = whole.layout.children().iter().zip(part.layout.children());
    own && whole.len >= part.len && children.all(|(whole, part)| starts_with(whole, part))
}

impl Schema {
    /// The same schema, with what `change` makes of each enum's dictionary.
    #[cfg(any(feature = "arrow", feature = "tfrecord"))]
    pub(crate) fn map_enums(
        &self,
        change: &mut dyn FnMut(&Dictionary) -> Result<Dictionary>,
    ) -> Result<Self> {
        if let Kind::Enum(dictionary) = self.kind() {
            return self.changed_to(Kind::Enum(change(dictionary)?));
        }
        let layout = self.layout();
        let children = layout.children().iter().map(|child| child.map_enums(change));
        self.with_children(&Vec::from_iter(&children.collect::<Result<Vec<_>>>()?))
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
