//! From Arrow: first the schema, which holds the dictionaries, and then the data.

mod data;
mod runs;
mod schema;

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_data::ArrayData;

use self::data::Copier;
use self::runs::Runs;
use self::schema::Translator;
use super::recent::Recent;
use crate::nested::{Dictionary, HostBatch, Schema};
use crate::{Error, Result};

/// How much may be allocated. Views, dense unions and types of no size let a little Arrow data
/// stand for any amount of ours.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub allowed: u64,
    pub spent: u64,
}

impl Budget {
    pub const UNLIMITED: Self = Self { allowed: u64::MAX, spent: 0 };

    /// Accounts for `count` things of `size` bytes, before they are allocated.
    fn spend(&mut self, count: usize, size: usize) -> Result<()> {
        self.spent = self.spent.saturating_add((count as u64).saturating_mul(size as u64));
        Error::check_limit("bytes that a file of this size may expand to", self.spent, self.allowed)
    }
}

/// Imports batches of one Arrow schema.
#[derive(Default)]
pub(super) struct Importer {
    dictionaries: Recent<ArrayData, Dictionary>,
}

impl Importer {
    /// The schema of a batch, with its dictionaries.
    pub fn schema(&mut self, batch: &RecordBatch, budget: Budget) -> Result<Schema> {
        self.translate(batch.schema_ref(), &columns(batch), budget)
    }

    pub fn batch(&mut self, batch: &RecordBatch, mut budget: Budget) -> Result<HostBatch> {
        let mut host = HostBatch::empty(&self.schema(batch, budget)?);
        append(&mut host, batch, &[], &mut budget)?;
        Ok(host)
    }

    fn translate(
        &mut self,
        schema: &arrow_schema::Schema,
        columns: &[ArrayData],
        budget: Budget,
    ) -> Result<Schema> {
        self.dictionaries.rewind();
        let mut budget = Budget { spent: 0, ..budget };
        let mut translator =
            Translator { dictionaries: &mut self.dictionaries, budget: &mut budget };
        let root = Schema::new(translator.record(schema.fields(), columns, 0)?)?;
        Ok(root.with_origin(Arc::new(schema.metadata.clone())))
    }
}

/// The schema of a file before any data has been seen, so its dictionaries are empty.
pub(super) fn bare_schema(schema: &arrow_schema::Schema) -> Result<Schema> {
    Importer::default().translate(schema, &[], Budget::UNLIMITED)
}

/// Adds the rows of `batch` to `host`, which has its schema but for the dictionaries.
///
/// `codes` has, for each enum in order, the code in `host` of each key in `batch`. If it is empty,
/// they are the same.
pub(super) fn append(
    host: &mut HostBatch,
    batch: &RecordBatch,
    codes: &[&[u32]],
    budget: &mut Budget,
) -> Result<()> {
    host.grow(batch.num_rows())?;
    let mut copier = Copier { codes: codes.iter(), budget };
    copier.fields(host.layout.children_mut(), &columns(batch), &Runs::all(batch.num_rows()))
}

/// Data that comes from arrays has had their slicing applied: only booleans keep an offset.
fn columns(batch: &RecordBatch) -> Vec<ArrayData> {
    batch.columns().iter().map(|column| column.to_data()).collect()
}
