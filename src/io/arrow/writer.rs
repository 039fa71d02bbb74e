//! Writing batches as an IPC file or stream.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, BufWriter, Seek};
use std::path::Path;

use arrow_array::RecordBatchWriter;
use arrow_ipc::writer::{DictionaryHandling, FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::ArrowError;

use super::decoder::Decoder;
use super::export::Exporter;
use super::import::{self, Budget, Importer};
use super::merge::{Merger, without_entries};
use crate::error::SourceLine;
use crate::io::{Problem, file};
use crate::nested::{self, HostBatch, Schema};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    File,
    Stream,
}

impl Format {
    fn of(path: &Path) -> Self {
        let name = path.as_os_str().as_encoded_bytes().to_ascii_lowercase();
        if name.ends_with(b".arrows") { Self::Stream } else { Self::File }
    }
}

pub(super) fn write_one(path: &Path, batch: &HostBatch, at: SourceLine) -> Result<()> {
    let mut writer = Writer { path, exporter: Exporter::new(&batch.schema, at)? };
    replace(path, |file| writer.encode(file, Format::of(path), [Ok(batch)]))
}

pub(super) fn write_many(
    path: &Path,
    schema: &Schema,
    batches: &mut dyn Iterator<Item = Result<HostBatch>>,
    at: SourceLine,
) -> Result<()> {
    let mut writer = Writer { path, exporter: Exporter::new(schema, at)? };
    let (common, format) = (without_entries(schema)?, Format::of(path));
    let mut batches = batches.map(|batch| match batch? {
        batch if without_entries(&batch.schema)? == common => Ok(batch),
        batch => Err(Error::field_mismatch(nested::Path::ROOT, schema, &batch.schema, at)),
    });
    let merger = &mut Merger::new(schema);
    replace(path, |file| match format == Format::File && merger.has_enums() {
        true => writer.encode_merged(file, merger, &mut batches, at),
        false => writer.encode(file, format, &mut batches),
    })
}

/// As [`file::write`], for a `fill` whose error is returned as it is.
fn replace(path: &Path, mut fill: impl FnMut(&mut File) -> Result<()>) -> Result<()> {
    let mut filled = Ok(());
    let written = file::write(path, &mut |file| {
        filled = fill(file);
        filled.clone().map_err(io::Error::other)
    });
    filled.and(written)
}

struct Writer<'a> {
    /// For messages.
    path: &'a Path,
    exporter: Exporter,
}

impl Writer<'_> {
    fn encode(
        &mut self,
        file: &mut File,
        format: Format,
        batches: impl IntoIterator<Item = Result<impl Borrow<HostBatch>>>,
    ) -> Result<()> {
        let (file, schema) = (BufWriter::new(file), self.exporter.schema.clone());
        match format {
            Format::File => self.fill(FileWriter::try_new(file, &schema), batches),
            Format::Stream => {
                let options =
                    IpcWriteOptions::default().with_dictionary_handling(DictionaryHandling::Delta);
                self.fill(StreamWriter::try_new_with_options(file, &schema, options), batches)
            }
        }
    }

    fn fill(
        &mut self,
        sink: Result<impl RecordBatchWriter, ArrowError>,
        batches: impl IntoIterator<Item = Result<impl Borrow<HostBatch>>>,
    ) -> Result<()> {
        let failure = |error| {
            let error = match error {
                ArrowError::IoError(_, error) => error,
                error => io::Error::other(error),
            };
            Problem::from(error).writing(self.path)
        };
        let mut sink = sink.map_err(failure)?;
        for batch in batches {
            sink.write(&self.exporter.batch(batch?.borrow())?).map_err(failure)?;
        }
        sink.close().map_err(failure)
    }

    /// Writes a file with one dictionary for each enum.
    ///
    /// The schema comes first, but how wide its keys must be is known only after the last batch. So
    /// the batches wait in a stream. That also avoids deltas, which not every reader takes.
    fn encode_merged(
        &mut self,
        file: &mut File,
        merger: &mut Merger,
        batches: impl Iterator<Item = Result<HostBatch>>,
        at: SourceLine,
    ) -> Result<()> {
        let path = self.path;
        let failure = |problem: Problem| problem.writing(path);
        let mut spool = tempfile::tempfile().map_err(|error| failure(error.into()))?;
        let noted = batches.inspect(|batch| {
            if let Ok(batch) = batch {
                merger.add(&batch.schema);
            }
        });
        self.encode(&mut spool, Format::Stream, noted)?;
        spool.rewind().map_err(|error| failure(error.into()))?;

        let (mut decoder, _) = Decoder::open(spool).map_err(failure)?;
        let (merged, mut importer) = (merger.schema()?, Importer::default());
        let recoded = std::iter::from_fn(|| decoder.next().transpose()).map(|batch| {
            let (batch, mut budget) = (batch.map_err(failure)?, Budget::UNLIMITED);
            let codes = merger.add(&importer.schema(&batch, budget)?);
            let mut host = HostBatch::empty(&merged);
            import::append(&mut host, &batch, &codes, &mut budget).map(|()| host)
        });
        self.exporter = Exporter::new(&merged, at)?;
        self.encode(file, Format::File, recoded)
    }
}
