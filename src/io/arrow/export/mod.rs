//! To Arrow: first the types, and then the data as those types require.

mod data;
mod schema;

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions, make_array};
use arrow_schema::{ArrowError, Metadata, SchemaRef};

use self::data::Encoder;
use self::schema::Place;
use crate::error::SourceLine;
use crate::nested::{HostBatch, Kind, Path, Schema};
use crate::{Error, Result};

/// Exports batches as one Arrow schema.
pub(super) struct Exporter {
    pub schema: SchemaRef,
    encoder: Encoder,
}

impl Exporter {
    pub fn new(schema: &Schema, at: SourceLine) -> Result<Self> {
        let Kind::Struct(fields) = schema.kind() else {
            return Err(Error::field_mismatch(Path::ROOT, "a struct", schema, at));
        };
        let metadata = schema.origin::<Metadata>().cloned().unwrap_or_default();
        let schema = arrow_schema::Schema::new(schema::fields(fields, Place::Column));
        Ok(Self { schema: Arc::new(schema.with_metadata(metadata)), encoder: Encoder::default() })
    }

    /// `host` must have the schema that this was made for, but for its dictionaries.
    pub fn batch(&mut self, host: &HostBatch) -> Result<RecordBatch> {
        self.encoder.dictionaries.rewind();
        let columns = self.encoder.children(host, self.schema.fields().iter())?;
        let columns = columns.into_iter().map(make_array).collect();
        let options = RecordBatchOptions::new().with_row_count(Some(host.len));
        RecordBatch::try_new_with_options(self.schema.clone(), columns, &options).map_err(refusal)
    }
}

fn refusal(error: ArrowError) -> Error {
    Error::InvalidSchema { problem: format!("Arrow refuses the batch: {error}") }
}
