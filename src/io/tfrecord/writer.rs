//! Writing batches as records. Runs of rows are encoded, and compressed, in parallel.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::record::{self, CHUNK};
use super::{Encoding, Outcome, columns};
use crate::Result;
use crate::io::text::gzip;
use crate::io::{Problem, file, tasks};
use crate::nested::HostBatch;

/// The most rows in a run, since a record has keys even if its row takes no memory.
const LONGEST_RUN: usize = 1 << 12;

pub fn write(
    path: &Path,
    mut batches: impl Iterator<Item = Result<impl Borrow<HostBatch>>>,
    encoding: &Encoding,
) -> Result<()> {
    let is_gzip = gzip::is_asked_for(path);
    let (mut schema, mut has_rows, mut failure) = (None, false, None);
    let written = file::write(path, &mut |file| {
        let filled = batches.try_for_each(|batch| {
            let batch = batch?;
            let batch: &HostBatch = batch.borrow();
            has_rows |= !batch.is_empty();
            Problem::check_schema(schema.get_or_insert_with(|| batch.schema.clone()), &batch.schema)
                .and_then(|()| write_batch(file, batch, encoding, is_gzip))
                .map_err(|problem| problem.writing(path))
        });
        failure = filled.err();
        match failure {
            // Any error stops the new file from taking the old one's place.
            Some(_) => Err(io::ErrorKind::Other.into()),
            None if is_gzip && !has_rows => file.write_all(&gzip::member(&[])?),
            None => Ok(()),
        }
    });
    failure.map_or(written, Err)
}

fn write_batch(file: &mut File, batch: &HostBatch, encoding: &Encoding, is_gzip: bool) -> Outcome {
    let encode = encoding.encoder(batch)?;
    let run = (batch.len.saturating_mul(CHUNK) / columns::size(batch).max(1)).clamp(1, LONGEST_RUN);
    tasks::write_in_order(file, batch.len.div_ceil(run), &|number| {
        let mut bytes = Vec::new();
        for row in (number * run..batch.len).take(run) {
            record::put(&mut bytes, |out| encode(row, out))?;
        }
        Ok(if is_gzip { gzip::member(&bytes)? } else { bytes })
    })
}
