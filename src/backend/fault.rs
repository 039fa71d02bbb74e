//! Faults: what a kernel records when a check fails, and the error that it becomes.

use std::sync::LazyLock;

use indexmap::IndexSet;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::Builder;
use crate::Error;
use crate::error::SourceLine;
use crate::ir::{Builtin, Op, Value};

/// The item of a fault in an operator, which runs for no item in particular.
pub(crate) const NO_ITEM: u32 = u32::MAX - 1;

/// The site of the fault that a kernel raises if the driver has ended its loops early.
pub(super) const LOOPS_CUT: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum FaultKind {
    /// What was found must be below the limit.
    Index,
    /// What was found must equal the limit.
    Length,
    /// What was found, a bound of a range, must be no more than the limit.
    Range,
    /// What was found, the turns of a loop, must be below the limit.
    Turns,
    /// What was found, the length of the row that is the item, must equal the limit.
    Row,
    /// What was found, a number of items, must be no more than the limit.
    Capacity,
    /// What was found, the value before the item's, must be no more than the limit, its own.
    Order,
    /// What was found, an index, must be no more than the limit, the greatest of its width.
    Width,
    /// What was found, the earlier entries with the item's coordinates, must be below the limit.
    Duplicate,
    /// What was found, the nulls in the item, must be below the limit.
    Null,
}

/// A check in the user's program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Site(pub FaultKind, pub SourceLine);

/// Kernels know a site by its number here. There are no more than the program has lines.
static SITES: LazyLock<Mutex<IndexSet<Site, FxBuildHasher>>> = LazyLock::new(Mutex::default);

impl Site {
    /// Checks `found` against `limit` for `item`. Returns `found`, or zero if it is at fault.
    pub fn check(self, b: &mut Builder, item: Value, found: Value, limit: Value) -> Value {
        let holds = self.holds(b, item, found, limit);
        b.index_or_zero(Some(holds), found)
    }

    /// The same check, which returns whether it passed.
    pub fn holds(self, b: &mut Builder, item: Value, found: Value, limit: Value) -> Value {
        let comparison = match self.0 {
            FaultKind::Index | FaultKind::Turns | FaultKind::Duplicate | FaultKind::Null => {
                Builtin::Lt
            }
            FaultKind::Range | FaultKind::Capacity | FaultKind::Order | FaultKind::Width => {
                Builtin::Le
            }
            FaultKind::Length | FaultKind::Row => Builtin::Eq,
        };
        let holds = b.apply(comparison, &[found, limit]);
        let site = b.number(SITES.lock().insert_full(self).0 as u32);
        b.push(Op::Check, None, &[holds, site, item, found, limit]);
        holds
    }
}

/// The operands of a check that failed.
#[derive(Clone, Copy)]
pub(super) struct Fault {
    pub site: u32,
    pub item: u32,
    pub found: u32,
    pub limit: u32,
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let (found, limit) = (fault.found as usize, fault.limit as usize);
        let item = (fault.item != NO_ITEM).then_some(fault.item as usize);
        match SITES.lock().get_index(fault.site as usize) {
            Some(&Site(FaultKind::Index, at)) => {
                Self::IndexOutOfRange { index: found, len: limit, item, at }
            }
            Some(&Site(FaultKind::Length, at)) => {
                Self::LengthMismatch { expected: limit, found, at }
            }
            Some(&Site(FaultKind::Range, at)) => {
                Self::RangeOutOfBounds { bound: found, limit, item, at }
            }
            Some(&Site(FaultKind::Turns, at)) => Self::EndlessLoop { turns: limit, item, at },
            Some(&Site(FaultKind::Row, at)) => {
                Self::RowMismatch { row: fault.item as usize, expected: limit, found, at }
            }
            Some(&Site(FaultKind::Capacity, at)) => {
                Self::CapacityExceeded { needed: found, capacity: limit, row: item, at }
            }
            Some(&Site(FaultKind::Order, at)) => {
                Self::NotSorted { item: fault.item as usize, found: limit, previous: found, at }
            }
            Some(&Site(FaultKind::Width, at)) => {
                Self::WidthExceeded { index: found, greatest: limit, at }
            }
            Some(&Site(FaultKind::Duplicate, at)) => {
                Self::DuplicateEntry { item: fault.item as usize, at }
            }
            Some(&Site(FaultKind::Null, at)) => {
                Self::UnexpectedNull { item: fault.item as usize, at }
            }
            None if fault.site == LOOPS_CUT => Self::Limit {
                limit: "turns of one thread's loops, which this Mesa driver caps",
                needed: u64::from(fault.limit) + 1,
                allowed: fault.limit.into(),
            },
            None => Self::Device { reason: "a status record is corrupt".into() },
        }
    }
}
