//! Gathering a file's rows into batches.

use std::collections::VecDeque;
use std::fmt;
use std::fs::File;
use std::io::Seek;
use std::iter::FusedIterator;
use std::path::{Path, PathBuf};

use super::features::FeatureDecoder;
use super::pipeline::{self, Decoder, Pipeline};
use super::{Encoding, Outcome};
use crate::io::Problem;
use crate::nested::HostBatch;
use crate::{Error, Result, Schema};

pub(super) fn read_all(file: File, encoding: &Encoding) -> Outcome<HostBatch> {
    fn read_with(file: File, decoder: &impl Decoder) -> Outcome<HostBatch> {
        let mut rows = decoder.empty();
        pipeline::run(file, decoder, |more| decoder.append(&mut rows, more))?;
        decoder.finish(rows)
    }
    match &encoding.signature {
        Some(signature) => read_with(file, signature),
        None => read_with(file, &FeatureDecoder::default()),
    }
}

/// The batches of a file that has been [opened](super::open). It reads only a little ahead.
///
/// A bad record gives the error that [`read_host`](super::read_host) would, after every whole batch
/// before it. Nothing follows an error.
pub struct Reader {
    path: PathBuf,
    schema: Schema,
    batches: Box<dyn Iterator<Item = Outcome<HostBatch>> + Send>,
}

impl Reader {
    pub(super) fn new(
        path: &Path,
        mut file: File,
        encoding: &Encoding,
        rows: u64,
    ) -> Outcome<Self> {
        if let Some(signature) = &encoding.signature {
            return Self::with(path, file, signature.clone(), rows);
        }
        // A pipe is refused now, before the first pass has drained it.
        file.rewind().map_err(|error| {
            Problem::unexpected("a schema, or a file that can be read twice", error)
        })?;
        let decoder = FeatureDecoder::survey(file.try_clone()?)?;
        file.rewind()?;
        Self::with(path, file, decoder, rows)
    }

    fn with(path: &Path, file: File, decoder: impl Decoder, rows: u64) -> Outcome<Self> {
        let schema = decoder.finish(decoder.empty())?.schema;
        let pipeline = Some(Pipeline::new(file, rows)?);
        let batches = Batches { decoder, pipeline, growing: None, ready: VecDeque::new() };
        Ok(Self { path: path.into(), schema, batches: Box::new(batches) })
    }

    /// The schema of every batch.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }
}

impl Iterator for Reader {
    type Item = Result<HostBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        // The schemas can differ only if the file has changed since the first pass.
        let check =
            |batch: HostBatch| Problem::check_schema(&self.schema, &batch.schema).and(Ok(batch));
        Some(self.batches.next()?.and_then(check).map_err(|problem| {
            self.batches = Box::new(std::iter::empty());
            Error::Read { path: self.path.clone(), line: None, problem: problem.into() }
        }))
    }
}

impl FusedIterator for Reader {}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Reader<{}>({:?})", self.schema, self.path)
    }
}

struct Batches<D: Decoder> {
    decoder: D,
    /// It is gone once the file has ended or failed.
    pipeline: Option<Pipeline<D::Rows>>,
    growing: Option<D::Rows>,
    ready: VecDeque<Outcome<HostBatch>>,
}

impl<D: Decoder> Iterator for Batches<D> {
    type Item = Outcome<HostBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self { decoder, pipeline, growing, ready } = self;
        while ready.is_empty() {
            let has_more = pipeline.as_mut()?.advance(decoder, |more, fills_batch| {
                decoder.append(growing.get_or_insert_with(|| decoder.empty()), more)?;
                ready.extend(growing.take_if(|_| fills_batch).map(|rows| decoder.finish(rows)));
                Ok(())
            });
            match has_more {
                Ok(true) => continue,
                Ok(false) => ready.extend(growing.take().map(|rows| decoder.finish(rows))),
                Err(problem) => ready.push_back(Err(problem)),
            }
            *pipeline = None;
        }
        ready.pop_front()
    }
}
