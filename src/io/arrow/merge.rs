//! One dictionary for each enum, out of those that a series of batches have.

use super::spelling::has_validity;
use crate::Result;
use crate::nested::{Dictionary, HostBatch, Kind, Merging, Schema};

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
        self.schema.map_enums(&mut |_| enums.next().expect("each enum has one").dictionary())
    }
}

/// The dictionary of each enum, in order.
fn dictionaries(schema: &Schema) -> Vec<Dictionary> {
    match schema.kind() {
        Kind::Enum(dictionary) => vec![dictionary.clone()],
        _ => schema.layout().children().iter().flat_map(dictionaries).collect(),
    }
}

/// What all the batches of one file have in common: the schema, less what its dictionaries hold.
pub(super) fn without_entries(schema: &Schema) -> Result<Schema> {
    schema.map_enums(&mut |dictionary| {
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
