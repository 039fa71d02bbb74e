//! Status records: a count and a fault each, all in one buffer. `shaders/faults.wgsl` writes them.
//!
//! A record is zero when it is taken. One that comes back waits for the batch that may still use it
//! to be submitted, and is zeroed at the start of the batch that takes it next.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::backend::fault::Fault;
use crate::{Error, Result};

pub(super) const RECORD_WORDS: u32 = 16;
pub(super) const RECORD_BYTES: u64 = 4 * RECORD_WORDS as u64;

#[derive(Default)]
pub(super) struct Records(Arc<Mutex<Ledger>>);

#[derive(Default)]
struct Ledger {
    issued: u32,
    most: Option<u32>,
    free: Vec<u32>,
    returned: Vec<u32>,
    to_zero: Vec<u32>,
}

/// A shared lease on one record.
#[derive(Clone)]
pub(crate) struct Record(Arc<Lease>);

struct Lease {
    index: u32,
    /// Whether it is a plan's, which later replays change. Others keep what their command left.
    is_volatile: bool,
    /// Cloned by each encoder of the application's that is yet to write it.
    promises: Arc<()>,
    home: Arc<Mutex<Ledger>>,
}

impl Records {
    pub fn take(&self) -> Result<Record> {
        self.lease(false)
    }

    pub fn take_volatile(&self) -> Result<Record> {
        self.lease(true)
    }

    fn lease(&self, is_volatile: bool) -> Result<Record> {
        let ledger = &mut *self.0.lock();
        let reused = ledger.free.pop();
        let index = reused.unwrap_or(ledger.issued);
        let most = ledger.most.unwrap_or(u32::MAX / RECORD_WORDS);
        let limit = "live arrays with a count or a check, on a device that has plans";
        Error::check_limit(limit, u64::from(index) + 1, most.into())?;
        ledger.to_zero.extend(reused);
        ledger.issued = ledger.issued.max(index + 1);
        Ok(Record(Arc::new(Lease {
            index,
            is_volatile,
            promises: Arc::default(),
            home: self.0.clone(),
        })))
    }

    /// Fixes how many there can be, since a plan binds their buffer for good.
    pub fn pin(&self) {
        let ledger = &mut *self.0.lock();
        ledger.most.get_or_insert((2 * ledger.issued).max(1 << 16));
    }

    /// The size of a buffer that holds every record so far.
    pub fn bytes(&self) -> u64 {
        let ledger = self.0.lock();
        u64::from(ledger.most.unwrap_or(ledger.issued)) * RECORD_BYTES
    }

    /// Ends a batch. Returns the records to zero before it runs.
    pub fn end_batch(&self) -> Vec<u32> {
        let Ledger { free, returned, to_zero, .. } = &mut *self.0.lock();
        free.append(returned);
        free.sort_unstable();
        std::mem::take(to_zero)
    }

    /// Takes back the records of a batch that did not run.
    pub fn zero_later(&self, indices: Vec<u32>) {
        self.0.lock().to_zero.extend(indices);
    }
}

/// The bytes of some records, as the start and the size of each stretch of them.
pub(super) fn spans(mut indices: Vec<u32>) -> Vec<(u64, u64)> {
    indices.sort_unstable();
    let span = |run: &[u32]| (u64::from(run[0]) * RECORD_BYTES, run.len() as u64 * RECORD_BYTES);
    indices.chunk_by(|a, b| a + 1 == *b).map(span).collect()
}

impl Record {
    pub(super) fn is_volatile(&self) -> bool {
        self.0.is_volatile
    }

    /// Something to hold until an encoder that writes it has run, or has been dropped.
    pub(super) fn promise(&self) -> Arc<()> {
        self.0.promises.clone()
    }

    pub(in crate::backend) fn is_promised(&self) -> bool {
        Arc::strong_count(&self.0.promises) > 1
    }

    pub(super) fn index(&self) -> u32 {
        self.0.index
    }

    /// Its first word in the buffer, which is its count.
    pub(super) fn word(&self) -> u32 {
        self.0.index * RECORD_WORDS
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.home.lock().returned.push(self.index);
    }
}

/// The fault in a record that has been read back.
pub(super) fn fault(record: &[u32]) -> Option<Fault> {
    let field =
        |k: usize| u32::from_le_bytes(std::array::from_fn(|byte| record[3 + 4 * k + byte] as u8));
    (record[1] != 0).then(|| Fault {
        item: !record[1],
        site: field(0),
        found: field(1),
        limit: field(2),
    })
}
