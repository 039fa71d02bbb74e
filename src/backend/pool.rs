//! Keeps freed memory for reuse, by size class.
//!
//! A pool holds at most 64 MiB more idle than has been in use at one time, and no more than its
//! cap. The oldest goes first.

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::MemoryUse;
use crate::Result;

pub(super) struct Pool<T>(Arc<Mutex<Shelves<T>>>);

struct Shelves<T> {
    /// By size, each with the time at which it came back, the oldest first.
    idle: FxHashMap<u64, VecDeque<(u64, T)>>,
    clock: u64,
    created: u64,
    idle_bytes: u64,
    used_bytes: u64,
    peak_bytes: u64,
    cap: u64,
}

/// Memory that goes back to its pool when dropped.
pub(crate) struct Pooled<T> {
    memory: Option<T>,
    size: u64,
    home: Arc<Mutex<Shelves<T>>>,
}

impl<T> Pool<T> {
    pub fn new() -> Self {
        let shelves = Shelves {
            idle: FxHashMap::default(),
            clock: 0,
            created: 0,
            idle_bytes: 0,
            used_bytes: 0,
            peak_bytes: 0,
            cap: u64::MAX,
        };
        Self(Arc::new(Mutex::new(shelves)))
    }

    /// Memory of `bytes` or up to an eighth more, but no more than `most`. It may hold anything.
    pub fn take(
        &self,
        bytes: u64,
        most: u64,
        create: impl Fn(u64) -> Result<T>,
    ) -> Result<Pooled<T>> {
        let step = (bytes.next_power_of_two() / 16).max(256);
        let size = bytes.max(1).next_multiple_of(step).min(most);
        let reused = self.0.lock().take(size);
        let is_new = reused.is_none();
        let memory = match reused {
            Some(memory) => memory,
            None => create(size).or_else(|_| {
                self.0.lock().trim(0);
                create(size)
            })?,
        };
        let mut shelves = self.0.lock();
        shelves.created += u64::from(is_new);
        shelves.used_bytes += size;
        shelves.peak_bytes = shelves.peak_bytes.max(shelves.used_bytes);
        Ok(Pooled { memory: Some(memory), size, home: self.0.clone() })
    }

    /// How many times it has had to create memory.
    pub fn allocations(&self) -> u64 {
        self.0.lock().created
    }

    pub fn usage(&self) -> MemoryUse {
        let shelves = self.0.lock();
        MemoryUse { in_use: shelves.used_bytes, idle: shelves.idle_bytes }
    }

    /// Frees all but `keep` of the idle bytes, and if that `is_cap`, never holds more again.
    pub fn trim(&self, keep: u64, is_cap: bool) {
        let shelves = &mut *self.0.lock();
        shelves.cap = if is_cap { keep } else { shelves.cap };
        shelves.trim(keep);
    }
}

impl<T> Shelves<T> {
    fn take(&mut self, size: u64) -> Option<T> {
        let (_, memory) = self.idle.get_mut(&size)?.pop_back()?;
        self.idle_bytes -= size;
        Some(memory)
    }

    fn trim(&mut self, keep: u64) {
        while self.idle_bytes > keep {
            let shelves = self.idle.iter_mut().filter(|(_, shelf)| !shelf.is_empty());
            let Some((size, shelf)) = shelves.min_by_key(|(_, shelf)| shelf[0].0) else { return };
            shelf.pop_front();
            self.idle_bytes -= size;
        }
    }
}

impl<T> Deref for Pooled<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.memory.as_ref().expect("only dropping takes the memory")
    }
}

impl<T> Drop for Pooled<T> {
    fn drop(&mut self) {
        let shelves = &mut *self.home.lock();
        shelves.clock += 1;
        let returned = self.memory.take().map(|memory| (shelves.clock, memory));
        shelves.idle.entry(self.size).or_default().extend(returned);
        shelves.used_bytes -= self.size;
        shelves.idle_bytes += self.size;
        // The allowance lets a loop of several differently sized steps keep all of its buffers.
        shelves.trim(shelves.cap.min(shelves.peak_bytes + (64 << 20)));
    }
}
