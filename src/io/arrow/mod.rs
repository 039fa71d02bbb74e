//! Apache Arrow: record batches, and IPC files and streams. The [manual](crate::manual::arrow) has
//! the mapping of types.
//!
//! Each conversion is a copy on the host. A batch remembers how Arrow spelt its types, so what
//! comes from Arrow goes back with an equal schema.

mod decoder;
mod export;
mod import;
mod merge;
mod messages;
mod reader;
mod recent;
mod spelling;
mod writer;

use std::panic::Location;
use std::path::Path;

pub use arrow_array;
use arrow_array::RecordBatch;
pub use arrow_buffer;
pub use arrow_ipc;
pub use arrow_schema;
pub use reader::Reader;

use self::export::Exporter;
use self::import::{Budget, Importer};
use super::file;
use crate::nested::{Batch, HostBatch, Schema};
use crate::{Device, Pending, Result};

/// # To and from Arrow
impl HostBatch {
    /// Copies a record batch, whose columns become the fields of a struct.
    ///
    /// # Errors
    ///
    /// [`InvalidSchema`](crate::Error::InvalidSchema) for two fields of one name, a run-end encoded
    /// array, or a null in a field that is not nullable. [`Limit`](crate::Error::Limit) past
    /// [`Schema::DEEPEST`] levels, or 2^31 - 1 values in a column.
    pub fn from_arrow(batch: &RecordBatch) -> Result<Self> {
        Importer::default().batch(batch, Budget::UNLIMITED)
    }

    /// Copies this to a record batch, with a column for each field.
    ///
    /// # Errors
    ///
    /// [`FieldMismatch`](crate::Error::FieldMismatch) unless the rows are structs.
    #[track_caller]
    pub fn to_arrow(&self) -> Result<RecordBatch> {
        Exporter::new(&self.schema, Location::caller())?.batch(self)
    }
}

/// # To and from Arrow
impl Batch {
    /// Copies a record batch to a device.
    ///
    /// # Errors
    ///
    /// Those of [`HostBatch::from_arrow`] and [`from_host`](Self::from_host).
    pub fn from_arrow(device: &Device, batch: &RecordBatch) -> Result<Self> {
        Self::from_host(device, &HostBatch::from_arrow(batch)?)
    }

    /// Brings this to the host as a record batch, with one wait.
    ///
    /// # Errors
    ///
    /// Those of [`read_host`](Self::read_host) and [`HostBatch::to_arrow`].
    #[track_caller]
    pub fn read_arrow(&self) -> Pending<RecordBatch> {
        let at = Location::caller();
        self.read_host().and_then(move |host| Exporter::new(&host.schema, at)?.batch(&host))
    }
}

/// Opens an IPC file or stream, to read its record batches one at a time.
///
/// # Errors
///
/// [`Open`](crate::Error::Open), or [`Read`](crate::Error::Read) if the file is malformed as far as
/// the end of its first batch, or holds what [`HostBatch::from_arrow`] refuses.
pub fn open(path: impl AsRef<Path>) -> Result<Reader> {
    file::read(path.as_ref(), |file| Reader::new(file, path.as_ref()))
}

/// Reads all the batches of an IPC file or stream onto a device, as one.
///
/// # Errors
///
/// Those of [`read_host`] and [`Batch::from_host`].
pub fn read(device: &Device, path: impl AsRef<Path>) -> Result<Batch> {
    Batch::from_host(device, &read_host(path)?)
}

/// Reads all the batches of an IPC file or stream as one. Dictionaries that differ are merged.
///
/// # Errors
///
/// [`Open`](crate::Error::Open), or [`Read`](crate::Error::Read) if the file is malformed, holds
/// what [`HostBatch::from_arrow`] refuses, or is past the [limits](crate::manual::arrow#limits).
pub fn read_host(path: impl AsRef<Path>) -> Result<HostBatch> {
    file::read(path.as_ref(), reader::read_all)
}

/// Reads `batch` back, and writes it as [`write_host`] does.
///
/// # Errors
///
/// Those of [`Batch::read_host`] and [`write_host`].
#[track_caller]
pub fn write(path: impl AsRef<Path>, batch: &Batch) -> Pending<()> {
    let (path, at) = (path.as_ref().to_owned(), Location::caller());
    batch.read_host().and_then(move |host| writer::write_one(&path, &host, at))
}

/// Writes one record batch: as an IPC stream if the name ends in `.arrows`, or else as an IPC file.
///
/// # Errors
///
/// Those of [`HostBatch::to_arrow`], and [`Write`](crate::Error::Write) if the system fails.
#[track_caller]
pub fn write_host(path: impl AsRef<Path>, batch: &HostBatch) -> Result<()> {
    writer::write_one(path.as_ref(), batch, Location::caller())
}

/// Writes a record batch for each of `batches`, holding one at a time. The name chooses the format,
/// as for [`write_host`].
///
/// Their enums may have other dictionaries than `schema`'s. A stream keeps each batch's own. A file
/// has room for only one, so they are merged, and batches with enums pass through a temporary file.
///
/// # Errors
///
/// The first error among `batches`, and those of [`write_host`].
/// [`FieldMismatch`](crate::Error::FieldMismatch) for a batch that differs from `schema` in more than
/// its dictionaries, and [`Limit`](crate::Error::Limit) for one whose codes are too large for the
/// keys that `schema` was read with. Any old file stays as it was.
#[track_caller]
pub fn write_batches(
    path: impl AsRef<Path>,
    schema: &Schema,
    batches: impl IntoIterator<Item = Result<HostBatch>>,
) -> Result<()> {
    writer::write_many(path.as_ref(), schema, &mut batches.into_iter(), Location::caller())
}
