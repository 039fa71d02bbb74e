//! Turning messages into Arrow's record batches. arrow-ipc does that and validates them, once what
//! it takes on trust has been checked.

use std::collections::HashMap;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_ipc::CompressionType;
use arrow_ipc::reader::{read_dictionary, read_record_batch};
use arrow_schema::{ArrowError, SchemaRef};

use super::import::{self, Budget};
use super::messages::{Messages, damaged, invalid, parse};
use crate::backend::Extent;
use crate::io::Problem;
use crate::nested::Schema;

/// The bytes that any file may expand to.
const ALLOWANCE: u64 = 1 << 28;
/// And how many more for each byte of its buffers, once they are decompressed.
const EXPANSION: u64 = 256;

pub(super) struct Decoder {
    messages: Messages,
    schema: SchemaRef,
    dictionaries: HashMap<i64, ArrayRef>,
    /// The size of the buffers so far, once decompressed.
    decoded: u64,
}

impl Decoder {
    /// With it comes the file's schema, whose dictionaries are empty.
    pub fn open(file: File) -> Result<(Self, Schema), Problem> {
        let (messages, schema) = Messages::open(file)?;
        // This refuses malformed types, which arrow-ipc must not be given.
        let ours = import::bare_schema(&schema).map_err(invalid)?;
        let dictionaries = HashMap::new();
        Ok((Self { messages, schema: schema.into(), dictionaries, decoded: 0 }, ours))
    }

    /// What the batches so far may expand to.
    pub fn budget(&self) -> Budget {
        let allowed = self.decoded.saturating_mul(EXPANSION).saturating_add(ALLOWANCE);
        Budget { allowed, spent: 0 }
    }

    pub fn next(&mut self) -> Result<Option<RecordBatch>, Problem> {
        while let Some(header) = self.messages.next()? {
            let message = parse(&header)?;
            let (body, version) = (self.messages.bytes(message.bodyLength())?, message.version());
            let dictionary = message.header_as_dictionary_batch();
            let batch = dictionary.map_or(message.header_as_record_batch(), |own| own.data());
            let batch = batch.ok_or_else(|| damaged("a message has no batch or dictionary"))?;
            check_counts(batch)?;
            self.decoded = self.decoded.saturating_add(check_buffers(batch, &body)?);

            let Self { schema, dictionaries, .. } = self;
            let Some(dictionary) = dictionary else {
                let schema = schema.clone();
                let read = || read_record_batch(&body, batch, schema, dictionaries, None, &version);
                return guarded(read).map(Some);
            };
            guarded(|| read_dictionary(&body, dictionary, schema, dictionaries, &version))?;
        }
        Ok(None)
    }
}

fn check_counts(batch: arrow_ipc::RecordBatch<'_>) -> Result<(), Problem> {
    let nodes = batch.nodes().into_iter().flatten().map(|own| (own.length(), own.null_count()));
    for (len, nulls) in nodes.chain([(batch.length(), 0)]) {
        if len > Extent::MAX.into() {
            let (what, found) = ("length of an array", len.to_string());
            return Err(Problem::TooLarge { what, found, limit: Extent::MAX });
        }
        if !(0..=len).contains(&nulls) {
            return Err(damaged(format!("an array of length {len} has {nulls} nulls")));
        }
    }
    Ok(())
}

/// Gives their size once decompressed, which arrow-ipc will hold them to.
fn check_buffers(batch: arrow_ipc::RecordBatch<'_>, body: &[u8]) -> Result<u64, Problem> {
    let codec = batch.compression().map(|compression| compression.codec());
    if codec == Some(CompressionType::ZSTD) {
        return Err(Problem::unexpected("LZ4 compression or none", "Zstandard"));
    }
    let (mut stored, mut decoded) = (0, 0u64);
    for buffer in batch.buffers().into_iter().flatten() {
        let find = || {
            let start = usize::try_from(buffer.offset()).ok().filter(|start| start % 8 == 0)?;
            body.get(start..)?.get(..usize::try_from(buffer.length()).ok()?)
        };
        let bytes = find().ok_or_else(|| damaged("a buffer is misaligned or outside its batch"))?;
        stored += bytes.len();
        if stored > body.len() {
            return Err(damaged("the buffers of a batch overlap"));
        }
        // A compressed buffer starts with its size, or with -1 if it was left as it was.
        let declared = codec.and(bytes.first_chunk()).map(|&size| i64::from_le_bytes(size));
        let size = declared.and_then(|size| u64::try_from(size).ok());
        decoded = decoded.saturating_add(size.unwrap_or(bytes.len() as u64));
    }
    Ok(decoded)
}

/// arrow-ipc does not promise never to panic, so this is the last defence.
fn guarded<T>(decode: impl FnOnce() -> Result<T, ArrowError>) -> Result<T, Problem> {
    let decoded = catch_unwind(AssertUnwindSafe(decode));
    decoded.map_err(|_| damaged("arrow-ipc panicked on it"))?.map_err(damaged)
}
