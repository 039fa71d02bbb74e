//! TensorFlow's TFRecord files of `Example`s or `SequenceExample`s, with one record for each row.
//! The [manual](crate::manual::tfrecord) says how each [`Encoding`] lays a row out.
//!
//! Both checksums of every record are verified. Records are decoded straight into columns, and
//! encoded from them, in parallel.

mod blame;
mod codec;
mod columns;
mod encoding;
mod entries;
mod features;
mod iso;
mod pipeline;
mod reader;
mod record;
mod signature;
mod wire;
mod writer;

use std::panic::Location;
use std::path::Path;

pub use encoding::{Encoding, Keys};
pub use reader::Reader;

use super::{Problem, file};
use crate::nested::{Batch, HostBatch};
use crate::{Device, Error, Pending, Result};

/// The result of work that does not know which file it is for.
type Outcome<T = ()> = Result<T, Problem>;

/// Reads a whole file onto a device.
///
/// # Errors
///
/// Those of [`read_host`] and [`Batch::from_host`].
pub fn read(device: &Device, path: impl AsRef<Path>, encoding: &Encoding) -> Result<Batch> {
    Batch::from_host(device, &read_host(path, encoding)?)
}

/// Reads a whole file on the host, in one pass. Gzip and zlib are known by their contents.
///
/// # Errors
///
/// [`Open`](Error::Open), or [`Read`](Error::Read) with [`Problem::InRecord`] for a record that is
/// cut short, is damaged or does not fit the encoding.
pub fn read_host(path: impl AsRef<Path>, encoding: &Encoding) -> Result<HostBatch> {
    file::read(path.as_ref(), |file| reader::read_all(file, encoding))
}

/// Opens a file to be read in batches, of which only the last may have fewer rows.
///
/// Without a schema, this first goes through the whole file to find its columns.
///
/// # Errors
///
/// [`InvalidArgument`](Error::InvalidArgument) if `rows_per_batch` is 0, and [`Open`](Error::Open).
/// Without a schema, those of [`read_host`], and [`Read`](Error::Read) for a pipe.
#[track_caller]
pub fn open(path: impl AsRef<Path>, encoding: &Encoding, rows_per_batch: usize) -> Result<Reader> {
    if rows_per_batch == 0 {
        return Error::invalid("expected at least 1 row per batch, found 0", Location::caller());
    }
    let path = path.as_ref();
    file::read(path, |file| Reader::new(path, file, encoding, rows_per_batch as u64))
}

/// Reads `batch` back, and writes it.
///
/// # Errors
///
/// Those of [`Batch::read_host`] and [`write_host`].
#[track_caller]
pub fn write(path: impl AsRef<Path>, batch: &Batch, encoding: &Encoding) -> Pending<()> {
    let (path, encoding) = (path.as_ref().to_owned(), encoding.clone());
    batch.read_host().and_then(move |batch| write_host(path, &batch, &encoding))
}

/// Writes a batch from the host, with gzip if the name ends in `.gz`.
///
/// # Errors
///
/// [`Write`](Error::Write) if the system fails, or the batch does not fit the encoding.
pub fn write_host(path: impl AsRef<Path>, batch: &HostBatch, encoding: &Encoding) -> Result<()> {
    writer::write(path.as_ref(), [Ok(batch)].into_iter(), encoding)
}

/// Writes batches of one schema as they come, such as those of a [`Reader`].
///
/// # Errors
///
/// The first among `batches`, unchanged. Those of [`write_host`], and [`Write`](Error::Write) if
/// the schemas differ. After any of them, an old file is as it was.
pub fn write_batches(
    path: impl AsRef<Path>,
    batches: impl IntoIterator<Item = Result<HostBatch>>,
    encoding: &Encoding,
) -> Result<()> {
    writer::write(path.as_ref(), batches.into_iter(), encoding)
}
