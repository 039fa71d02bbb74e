//! Work recorded as data, and its submission.

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::sync::atomic::Ordering;

use parking_lot::MutexGuard;
use wgpu::BufferUsages as Usage;

use super::plan::Lease;
use super::step::{Place, Step, encode};
use super::timing::Session;
use super::{Gpu, Submission, catching, create_buffer, device_error, records};
use crate::backend::buffer::Memory;
use crate::backend::{Allocate, Buffer};
use crate::{Error, Result};

/// The size of the arena for a batch's parameters.
const ARENA_BYTES: u64 = 128 << 10;
/// A batch is submitted once it has enough steps, so that the device works while the host records.
/// After a read the device is soon idle, so the first batch is short. Each submission leaves a card
/// idle for tens of microseconds, so later ones double.
const FULL_STEPS: RangeInclusive<usize> = 8..=128;
/// Uploads are staged until the next submission, so this bounds the memory that they hold.
const FULL_UPLOADS: u64 = 64 << 20;

pub(super) struct Batch {
    number: u64,
    pub steps: Vec<Step>,
    full_steps: usize,
    pub params: Vec<u32>,
    /// What the plans that it replays need.
    pub leases: Vec<Lease>,
    uploaded: u64,
    pub arena: wgpu::Buffer,
    pub status: wgpu::Buffer,
    pub session: Option<Session>,
    /// Set once a submission has failed, after which no buffer's contents can be trusted.
    failure: Option<Error>,
}

impl Batch {
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        Ok(Self {
            number: 1,
            steps: Vec::new(),
            full_steps: *FULL_STEPS.start(),
            params: Vec::new(),
            leases: Vec::new(),
            uploaded: 0,
            arena: create_buffer(
                device,
                ARENA_BYTES,
                Usage::UNIFORM | Usage::COPY_SRC | Usage::COPY_DST,
            )?,
            status: status_buffer(device, 16 << 10)?,
            session: None,
            failure: None,
        })
    }

    /// Where `offset` in `buffer` is on the device. The buffer counts as used by this batch.
    pub fn place(&self, buffer: &Buffer, offset: u64) -> Place {
        match &*buffer.memory {
            Memory::Device(allocation) => {
                allocation.used_in.store(self.number, Ordering::Relaxed);
                (allocation.buffer.clone(), offset)
            }
            Memory::External(buffer) => (buffer.clone(), offset),
            Memory::Record(record) => (self.status.clone(), 4 * u64::from(record.word()) + offset),
            Memory::Host(_) => unreachable!("a backend admits only its own buffers"),
        }
    }

    /// Whether the arena may have no room for another kernel's parameters.
    pub fn is_short_of_room(&self) -> bool {
        4 * self.params.len() as u64 >= ARENA_BYTES / 2
    }

    fn clear(&mut self) {
        self.steps.clear();
        self.params.clear();
        self.leases.clear();
    }

    pub fn expect_idle(&mut self) {
        self.full_steps = *FULL_STEPS.start();
    }

    /// Adds a step, which is counted and profiled if it is a dispatch.
    pub fn push(&mut self, gpu: &Gpu, mut step: Step) -> Result<()> {
        if let Step::Dispatch { label, stamps, .. } = &mut step {
            gpu.dispatches.fetch_add(1, Ordering::Relaxed);
            if let Some(session) = &mut self.session {
                *stamps = session.dispatch(gpu, *label)?;
            }
        }
        self.steps.push(step);
        Ok(())
    }
}

thread_local! {
    static IS_SUBMITTING: Cell<bool> = const { Cell::new(false) };
}

/// wgpu runs the application's callbacks inside a submission, while this thread holds its locks.
struct Submitting;

impl Submitting {
    fn start() -> Self {
        IS_SUBMITTING.set(true);
        Self
    }
}

impl Drop for Submitting {
    fn drop(&mut self) {
        IS_SUBMITTING.set(false);
    }
}

pub(in crate::backend) fn refuse_reentry() -> Result<()> {
    if IS_SUBMITTING.get() { Err(Error::InCallback) } else { Ok(()) }
}

fn status_buffer(device: &wgpu::Device, bytes: u64) -> Result<wgpu::Buffer> {
    create_buffer(device, bytes, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
}

impl Gpu {
    /// The most bytes of parameters that one kernel can have.
    pub(super) fn param_limit(&self) -> u64 {
        self.limits.max_uniform_buffer_binding_size.min(ARENA_BYTES / 4)
    }

    /// The open batch, with room for a kernel's parameters and for every status record so far.
    pub(super) fn batch(&self) -> Result<MutexGuard<'_, Batch>> {
        let mut batch = self.last_batch()?;
        let is_full = batch.steps.len() >= batch.full_steps
            || batch.uploaded >= FULL_UPLOADS
            || batch.is_short_of_room();
        if is_full {
            batch.full_steps = (2 * batch.full_steps).min(*FULL_STEPS.end());
            self.submit(&mut batch)?;
        }
        Ok(batch)
    }

    /// The open batch, however full, to add the last steps to before it is submitted.
    pub(super) fn last_batch(&self) -> Result<MutexGuard<'_, Batch>> {
        refuse_reentry()?;
        let mut batch = self.batch.lock();
        let needed = self.records.bytes();
        if needed > batch.status.size() {
            let grown = status_buffer(&self.device, needed.next_power_of_two())?;
            let (from, bytes) = ((batch.status.clone(), 0), batch.status.size());
            batch.steps.push(Step::Copy { from, to: (grown.clone(), 0), bytes });
            self.submit(&mut batch)?;
            batch.status = grown;
        }
        Ok(batch)
    }

    pub(super) fn submit(&self, batch: &mut Batch) -> Result<Submission> {
        self.try_submit(batch).inspect_err(|error| batch.failure = Some(error.clone()))
    }

    /// Submits the steps that `add` records by themselves, so that if the application has mapped or
    /// destroyed a buffer of theirs, no other work fails.
    pub(super) fn submit_apart(&self, add: impl FnOnce(&mut Batch) -> Result<()>) -> Result<()> {
        let mut batch = self.last_batch()?;
        if !batch.steps.is_empty() {
            self.submit(&mut batch)?;
        }
        add(&mut batch).inspect_err(|_| batch.clear())?;
        self.try_submit(&mut batch).map(drop)
    }

    pub(super) fn try_submit(&self, batch: &mut Batch) -> Result<Submission> {
        let to_zero = self.records.end_batch();
        let submitted = catching(&self.device, || {
            if !batch.params.is_empty() {
                self.queue.write_buffer(&batch.arena, 0, bytemuck::cast_slice(&batch.params));
            }
            let mut encoder =
                self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            for (start, bytes) in records::spans(to_zero.clone()) {
                encoder.clear_buffer(&batch.status, start, Some(bytes));
            }
            encode(&batch.steps, &mut encoder);
            let _submitting = Submitting::start();
            self.queue.submit([encoder.finish()])
        });
        self.submits.fetch_add(1, Ordering::Relaxed);
        batch.number += 1;
        batch.uploaded = 0;
        batch.clear();
        batch.failure.clone().map_or(Ok(()), Err)?;
        let index = submitted.inspect_err(|_| self.records.zero_later(to_zero));
        Ok(self.waiter.watch(index.map_err(device_error)?))
    }

    pub(in crate::backend) fn upload(&self, bytes: &[u8]) -> Result<Buffer> {
        let buffer = self.buffer(bytes.len() as u64)?;
        let mut batch = self.batch()?;
        if let (Memory::Device(allocation), false) = (&*buffer.memory, self.is_stand_in) {
            // A write lands before the whole next submission, which may use this buffer's old contents.
            if allocation.used_in.load(Ordering::Relaxed) == batch.number {
                self.submit(&mut batch)?;
            }
            let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
            self.write(&allocation.buffer, 0, words)?;
            if !rest.is_empty() {
                let last: [u8; 4] = std::array::from_fn(|k| rest.get(k).copied().unwrap_or(0));
                self.write(&allocation.buffer, words.len() as u64, &last)?;
            }
        }
        batch.uploaded += bytes.len().max(4096) as u64;
        Ok(buffer)
    }

    /// Writes bytes, which land before the next submission, whoever makes it.
    pub(super) fn write(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        catching(&self.device, || self.queue.write_buffer(buffer, offset, bytes))
            .map_err(device_error)
    }

    /// Submits whatever has been recorded.
    pub fn flush(&self) -> Result<()> {
        let mut batch = self.last_batch()?;
        if batch.steps.is_empty() {
            return batch.failure.clone().map_or(Ok(()), Err);
        }
        self.submit(&mut batch).map(drop)
    }
}
