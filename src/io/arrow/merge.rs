//! One dictionary for each enum, out of those that a series of batches have.
//!
//! [`Dictionary::merged`] builds a whole dictionary for each pair, which for a long stream would be
//! quadratic. Here an entry is looked up when it arrives, and the result is built once.

use indexmap::IndexSet;

use super::spelling::has_validity;
use crate::Result;
use crate::nested::{Datum, Dictionary, HostBatch, Kind, Layout, Schema};

pub(super) struct Merger {
    schema: Schema,
    enums: Vec<Merging>,
}

impl Merger {
    pub fn new(schema: &Schema) -> Self {
        let enums = dictionaries(schema).into_iter().map(Merging::new).collect();
        Self { schema: schema.clone(), enums }
    }

    pub fn has_enums(&self) -> bool {
        !self.enums.is_empty()
    }

    /// Takes in the dictionaries of a batch's schema, and gives the merged code of each's entries.
    pub fn add(&mut self, schema: &Schema) -> Vec<&[u32]> {
        self.enums.iter_mut().zip(dictionaries(schema)).map(|(own, next)| own.add(next)).collect()
    }

    /// The first schema, with all the entries so far.
    pub fn schema(&self) -> Result<Schema> {
        let mut enums = self.enums.iter();
        map_enums(&self.schema, &mut |_| enums.next().expect("each enum has one").dictionary())
    }
}

struct Merging {
    /// The first dictionary that is not empty, which is kept exactly.
    first: Dictionary,
    added: IndexSet<Datum>,
    last: Dictionary,
    /// The merged code of each entry of `last`.
    codes: Vec<u32>,
}

impl Merging {
    fn new(first: Dictionary) -> Self {
        let codes = (0..first.entries().len() as u32).collect();
        Self { last: first.clone(), first, added: IndexSet::new(), codes }
    }

    fn add(&mut self, next: Dictionary) -> &[u32] {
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

    fn dictionary(&self) -> Result<Dictionary> {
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

/// The dictionary of each enum, in order.
fn dictionaries(schema: &Schema) -> Vec<Dictionary> {
    match schema.kind() {
        Kind::Enum(dictionary) => vec![dictionary.clone()],
        _ => schema.layout().children().iter().flat_map(dictionaries).collect(),
    }
}

fn map_enums(
    schema: &Schema,
    change: &mut dyn FnMut(&Dictionary) -> Result<Dictionary>,
) -> Result<Schema> {
    if let Kind::Enum(dictionary) = schema.kind() {
        return schema.changed_to(Kind::Enum(change(dictionary)?));
    }
    let layout = schema.layout();
    let children = layout.children().iter().map(|child| map_enums(child, change));
    schema.with_children(&Vec::from_iter(&children.collect::<Result<Vec<_>>>()?))
}

/// What all the batches of one file have in common: the schema, less what its dictionaries hold.
pub(super) fn without_entries(schema: &Schema) -> Result<Schema> {
    map_enums(schema, &mut |dictionary| {
        let entry = dictionary.entries().schema();
        let entry = if has_validity(entry) { entry.required() } else { entry };
        Ok(Dictionary::new(HostBatch::empty(&without_entries(entry)?)))
    })
}

/// Gives `host` a schema that differs from its own only in the dictionaries.
pub(super) fn relabel(host: &mut HostBatch, schema: &Schema) {
    host.schema = schema.clone();
    let layout = schema.layout();
    let children = host.layout.children_mut().iter_mut().zip(layout.children());
    children.for_each(|(child, schema)| relabel(child, schema));
}
