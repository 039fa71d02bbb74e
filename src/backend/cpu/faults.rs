//! The fault of the lowest item, which all the threads of a command share.

use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;

use crate::backend::fault::Fault;

#[derive(Default)]
pub(super) struct LowestFault {
    fault: Mutex<Option<Fault>>,
    /// Its item inverted, or zero, for loops to look at in every turn.
    rank: AtomicU32,
}

impl LowestFault {
    pub fn raise(&self, fault: Fault) {
        let lowest = &mut *self.fault.lock();
        *lowest = lowest.filter(|lowest| lowest.item <= fault.item).or(Some(fault));
        self.rank.fetch_max(!fault.item, Ordering::Relaxed);
    }

    pub fn item(&self) -> Option<u32> {
        Some(self.rank.load(Ordering::Relaxed)).filter(|&rank| rank != 0).map(|rank| !rank)
    }

    pub fn into_inner(self) -> Option<Fault> {
        self.fault.into_inner()
    }
}
