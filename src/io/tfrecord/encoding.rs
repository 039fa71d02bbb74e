//! How columns and features correspond.

use std::fmt;
use std::panic::Location;
use std::path::Path;
use std::sync::Arc;

use super::Outcome;
use super::blame::Place;
use super::codec::Doubles;
use super::features::{self, FeatureDecoder, FeatureEncoder};
use super::pipeline::Decoder;
use super::record::Record;
use super::signature::Signature;
use crate::io::Problem;
use crate::nested::HostBatch;
use crate::{Error, Result, Schema};

/// What an error has for a path when there is no file.
const NO_FILE: &str = "<bytes>";

/// How columns and features correspond. The default is [`features`](Self::features). It is cheap
/// to clone, and the [manual](crate::manual::tfrecord) has the details of each.
#[derive(Clone, Default)]
pub struct Encoding {
    pub(super) signature: Option<Arc<Signature>>,
    doubles: Doubles,
}

/// What names the feature for each [`Leaf`](crate::nested::Leaf) of a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keys {
    /// Its [key](crate::nested::Leaf::key), such as `hits/weight` or `hits#rows`.
    Paths,
    /// Its position: `_0`, `_1` and so on.
    Positions,
}

/// Adds the message for a row of some batch.
pub(super) type Encoder<'a> = Box<dyn Fn(usize, &mut Vec<u8>) -> Outcome + Sync + 'a>;

impl Encoding {
    /// Each feature is a column under its own name, and reading needs no schema.
    pub fn features() -> Self {
        Self::default()
    }

    /// Each buffer of the schema's [signature](Schema::signature) is a feature. This holds any
    /// batch, and also reads the plain features of other programs into the types that it names.
    pub fn signature(schema: Schema, keys: Keys) -> Self {
        Self { signature: Some(Signature::new(schema, keys).into()), ..Self::default() }
    }

    /// The [`signature`](Self::signature) with [`Keys::Paths`].
    pub fn paths(schema: Schema) -> Self {
        Self::signature(schema, Keys::Paths)
    }

    /// The [`signature`](Self::signature) with [`Keys::Positions`].
    pub fn positions(schema: Schema) -> Self {
        Self::signature(schema, Keys::Positions)
    }

    /// [`features`](Self::features) if reading them can give just this schema, in this order, and
    /// otherwise [`paths`](Self::paths).
    ///
    /// Plain features have their types only in their values. So a column of nothing but nulls
    /// loses its type, and a batch with no rows loses its columns.
    pub fn suiting(schema: &Schema) -> Self {
        if features::can_give(schema) { Self::features() } else { Self::paths(schema.clone()) }
    }

    /// The same, but writing rounds each `f64` to the nearest `f32`, and fails if it has none.
    #[must_use]
    pub fn narrowing(self) -> Self {
        Self { doubles: Doubles::Narrowed, ..self }
    }

    /// The schema that it was given, if any.
    pub fn schema(&self) -> Option<&Schema> {
        self.signature.as_ref().map(|signature| &signature.schema)
    }

    /// One row as a serialised message, with no framing.
    ///
    /// # Errors
    ///
    /// [`IndexOutOfRange`](Error::IndexOutOfRange) if there is no such row, and
    /// [`Write`](Error::Write), with the path `<bytes>`, if the row does not fit the encoding.
    #[track_caller]
    pub fn encode_row(&self, batch: &HostBatch, row: usize) -> Result<Vec<u8>> {
        if row >= batch.len {
            let at = Location::caller();
            return Err(Error::IndexOutOfRange { index: row, len: batch.len, item: None, at });
        }
        let mut bytes = Vec::new();
        let encoded = self.encoder(batch).and_then(|encode| encode(row, &mut bytes));
        encoded.map(|()| bytes).map_err(|problem| problem.writing(Path::new(NO_FILE)))
    }

    /// A batch with a row for each serialised message.
    ///
    /// # Errors
    ///
    /// [`Read`](Error::Read), with the path `<bytes>`, for a message that is malformed or does not
    /// fit the encoding. Its offset is the length of those before it.
    pub fn decode_rows(
        &self,
        payloads: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<HostBatch> {
        let payloads: Vec<_> = payloads.into_iter().collect();
        let payloads: Vec<_> = payloads.iter().map(AsRef::as_ref).collect();
        let batch = match &self.signature {
            Some(signature) => decode(signature, &payloads),
            None => decode(&FeatureDecoder::default(), &payloads),
        };
        batch.map_err(|problem| Error::Read {
            path: NO_FILE.into(),
            line: None,
            problem: problem.into(),
        })
    }

    pub(super) fn encoder<'a>(&'a self, batch: &'a HostBatch) -> Outcome<Encoder<'a>> {
        let Some(signature) = &self.signature else {
            let encoder = FeatureEncoder::new(batch, self.doubles)?;
            return Ok(Box::new(move |row, out| encoder.put_row(row, out)));
        };
        Problem::check_schema(&signature.schema, &batch.schema)?;
        // An enum is written by the names in the batch's own dictionary.
        let signature = match signature.schema == batch.schema {
            true => signature.clone(),
            false => Signature::new(batch.schema.clone(), signature.keyed_by).into(),
        };
        Ok(Box::new(move |row, out| signature.put_row(batch, row, self.doubles, out)))
    }
}

fn decode(decoder: &impl Decoder, payloads: &[&[u8]]) -> Outcome<HostBatch> {
    let records = payloads.iter().scan(Place::default(), |next, data| {
        let place = std::mem::replace(next, next.next(data.len()));
        Some(Ok(Record { place, data }))
    });
    decoder.finish(decoder.decode(records)?)
}

impl fmt::Debug for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.signature {
            Some(signature) => write!(f, "{:?}<{}>", signature.keyed_by, signature.schema)?,
            None => f.write_str("Features")?,
        }
        f.write_str(if self.doubles == Doubles::Narrowed { ", narrowing" } else { "" })
    }
}
