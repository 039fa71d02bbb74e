//! Buffers that cross between sprag and the application.

use std::panic::Location;
use std::sync::atomic::Ordering;

use wgpu::BufferUsages as Usage;

use super::Gpu;
use crate::backend::buffer::Memory;
use crate::backend::slots::copier;
use crate::backend::{Allocate, Buffer, Column, Command};
use crate::error::SourceLine;
use crate::{Error, Result};

pub(in crate::backend) type External = wgpu::Buffer;

impl Gpu {
    pub fn handles(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.device, &self.queue)
    }

    /// A slot's handle to an application's buffer, whose first `needed` bytes it will use.
    pub fn wrap(&self, buffer: &wgpu::Buffer, needed: u64, at: SourceLine) -> Result<Buffer> {
        if !buffer.usage().contains(Usage::STORAGE) {
            return Err(Error::MissingUsage { missing: Usage::STORAGE, at });
        }
        // Kernels move whole words, and cannot be given an empty binding.
        let (needed, found) = (needed.max(1).saturating_add(3) / 4 * 4, buffer.size());
        if needed > found {
            return Err(Error::BufferTooSmall { needed, found, at });
        }
        let bytes = self.bound_bytes(buffer);
        Error::check_limit("max_storage_buffer_binding_size", needed, bytes)?;
        Ok(Buffer::new(self.id, bytes, Memory::External(buffer.clone())).to_slot_until(needed))
    }

    /// The wgpu buffer under one of ours. What has been recorded for it is submitted now, and what
    /// is recorded later, at once.
    pub fn lend(&self, buffer: &Buffer) -> Result<wgpu::Buffer> {
        buffer.is_shared.store(true, Ordering::Relaxed);
        self.flush()?;
        Ok(self.batch()?.place(buffer, 0).0)
    }

    /// How much of a buffer a kernel is given.
    pub(super) fn bound_bytes(&self, buffer: &wgpu::Buffer) -> u64 {
        buffer.size().min(self.largest_buffer()) / 4 * 4
    }

    /// The most workgroups that a dispatch can have in one dimension.
    pub fn most_groups(&self) -> u32 {
        self.limits.max_compute_workgroups_per_dimension
    }

    /// A column with the same first `len` values that a read can copy from.
    pub(super) fn readable(&self, column: &Column, len: u32) -> Result<Column> {
        // A kernel does the copying, so that an application's buffer needs no more usages.
        if !matches!(*column.buffer.memory, Memory::External(_)) {
            return Ok(column.clone());
        }
        let copy = self.column(column.ty, len)?;
        self.run(&Command { primitive: copier(column, &copy, len), at: Location::caller() })?;
        Ok(copy)
    }
}

pub(super) fn can_copy(buffer: &Buffer) -> bool {
    match &*buffer.memory {
        Memory::External(buffer) => buffer.usage().contains(Usage::COPY_SRC | Usage::COPY_DST),
        _ => true,
    }
}
