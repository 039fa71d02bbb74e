//! The division of items into rows.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Column, Extent, gpu};

/// Row `r` holds the items from `offsets[r]` up to `offsets[r + 1]`.
///
/// The offsets are contiguous `u32`s that start at zero, never fall, and end at the number of items.
#[derive(Clone)]
pub(crate) struct Segments {
    pub offsets: Column,
    pub rows: Extent,
    pub items: Extent,
    /// Whether each replay of a plan computes the offsets again.
    pub is_recorded: bool,
    /// What a GPU has worked out from the offsets, kept for the next command.
    pub partitions: Arc<Mutex<gpu::Partitions>>,
}

impl Segments {
    pub fn new(offsets: Column, rows: Extent, items: Extent) -> Self {
        Self { offsets, rows, items, is_recorded: false, partitions: Arc::default() }
    }
}
