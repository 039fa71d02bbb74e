//! Reading the batches of a file, one at a time or all as one.

use std::fmt;
use std::fs::File;
use std::iter::FusedIterator;
use std::path::{Path, PathBuf};

use super::decoder::Decoder;
use super::import::{self, Budget, Importer};
use super::merge::{Merger, relabel};
use super::messages::invalid;
use crate::io::Problem;
use crate::nested::{HostBatch, Schema};
use crate::{Error, Result};

/// The record batches of an IPC file or stream, from [`open`](super::open).
///
/// Each has the dictionaries that the file gives it, so their schemas can differ in those. A
/// malformed batch is an [`Error::Read`], and the last item.
pub struct Reader {
    path: PathBuf,
    schema: Schema,
    /// The batch that was read for the schema's dictionaries, until it is taken.
    first: Option<HostBatch>,
    /// What reads the others, until the end or an error.
    rest: Option<(Decoder, Importer)>,
}

impl Reader {
    pub(super) fn new(file: File, path: &Path) -> Result<Self, Problem> {
        let (decoder, schema) = Decoder::open(file)?;
        let rest = Some((decoder, Importer::default()));
        let mut reader = Self { path: path.into(), schema, first: None, rest };
        if let Some(first) = reader.read()? {
            reader.schema = first.schema.clone();
            reader.first = Some(first);
        }
        Ok(reader)
    }

    /// The schema of the first batch. If there are no batches, its dictionaries are empty.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    fn read(&mut self) -> Result<Option<HostBatch>, Problem> {
        let Some((mut decoder, mut importer)) = self.rest.take() else { return Ok(None) };
        let Some(batch) = decoder.next()? else { return Ok(None) };
        let host = importer.batch(&batch, decoder.budget()).map_err(invalid)?;
        self.rest = Some((decoder, importer));
        Ok(Some(host))
    }
}

impl Iterator for Reader {
    type Item = Result<HostBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.first.take().map(Ok).or_else(|| self.read().transpose())?;
        Some(next.map_err(|problem| Error::Read {
            path: self.path.clone(),
            line: None,
            problem: problem.into(),
        }))
    }
}

impl FusedIterator for Reader {}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Reader<{}>({:?})", self.schema, self.path)
    }
}

pub(super) fn read_all(file: File) -> Result<HostBatch, Problem> {
    let (mut decoder, schema) = Decoder::open(file)?;
    let (mut importer, mut merger) = (Importer::default(), Merger::new(&schema));
    let (mut all, mut budget) = (HostBatch::empty(&schema), decoder.budget());
    while let Some(batch) = decoder.next()? {
        budget = Budget { spent: budget.spent, ..decoder.budget() };
        let codes = match merger.has_enums() {
            true => merger.add(&importer.schema(&batch, budget).map_err(invalid)?),
            false => Vec::new(),
        };
        import::append(&mut all, &batch, &codes, &mut budget).map_err(invalid)?;
    }
    relabel(&mut all, &merger.schema().map_err(invalid)?);
    Ok(all)
}
