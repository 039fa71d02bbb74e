//! Work recorded as data, and its submission.

use std::ops::RangeInclusive;
use std::sync::atomic::Ordering;

use parking_lot::MutexGuard;
use wgpu::BufferUsages as Usage;

use super::timing::{Session, Stamps};
use super::{Gpu, Submission, catching, create_buffer, device_error};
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

pub(super) enum Step {
    Dispatch {
        pipeline: wgpu::ComputePipeline,
        bindings: wgpu::BindGroup,
        grid: [u32; 2],
        stamps: Option<Stamps>,
    },
    Copy {
        from: Place,
        to: Place,
        bytes: u64,
    },
    Zero {
        at: Place,
        bytes: u64,
    },
    Resolve {
        set: wgpu::QuerySet,
        count: u32,
        into: wgpu::Buffer,
    },
}

/// A buffer and a byte offset in it.
pub(super) type Place = (wgpu::Buffer, u64);

pub(super) struct Batch {
    number: u64,
    pub steps: Vec<Step>,
    full_steps: usize,
    params: Vec<u32>,
    uploaded: u64,
    pub arena: wgpu::Buffer,
    pub status: wgpu::Buffer,
    /// In this batch and all before it.
    pub dispatches: u64,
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
            uploaded: 0,
            arena: create_buffer(device, ARENA_BYTES, Usage::UNIFORM | Usage::COPY_DST)?,
            status: status_buffer(device, 16 << 10)?,
            dispatches: 0,
            session: None,
            failure: None,
        })
    }

    /// Where `offset` in `buffer` is on the device. The buffer counts as used by this batch.
    pub fn place(&self, buffer: &Buffer, offset: u64) -> Place {
        match &buffer.memory {
            Memory::Device(allocation) => {
                allocation.used_in.store(self.number, Ordering::Relaxed);
                (allocation.buffer.clone(), offset)
            }
            Memory::Record(record) => (self.status.clone(), 4 * u64::from(record.word()) + offset),
            Memory::Host(_) => unreachable!("a backend admits only its own buffers"),
        }
    }

    /// Adds a block of parameters to the arena, and returns its offset in bytes.
    pub fn push_params(&mut self, words: &[u32], alignment: u32) -> u64 {
        let start = self.params.len().next_multiple_of(alignment as usize / 4);
        self.params.resize(start, 0);
        self.params.extend(words);
        4 * start as u64
    }

    pub fn submits(&self) -> u64 {
        self.number - 1
    }

    pub fn expect_idle(&mut self) {
        self.full_steps = *FULL_STEPS.start();
    }

    fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        let shares_pass = |step: &Step| matches!(step, Step::Dispatch { stamps: None, .. });
        for run in self.steps.chunk_by(|a, b| shares_pass(a) && shares_pass(b)) {
            match &run[0] {
                Step::Copy { from, to, bytes } => {
                    encoder.copy_buffer_to_buffer(&from.0, from.1, &to.0, to.1, *bytes)
                }
                Step::Zero { at, bytes } => encoder.clear_buffer(&at.0, at.1, Some(*bytes)),
                Step::Resolve { set, count, into } => {
                    encoder.resolve_query_set(set, 0..*count, into, 0)
                }
                Step::Dispatch { stamps, .. } => encode_pass(encoder, run, stamps.as_ref()),
            }
        }
    }
}

fn encode_pass(encoder: &mut wgpu::CommandEncoder, steps: &[Step], stamps: Option<&Stamps>) {
    let timestamp_writes = stamps.map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index: Some(*first),
        end_of_pass_write_index: Some(first + 1),
    });
    let mut pass =
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    for step in steps {
        if let Step::Dispatch { pipeline, bindings, grid, .. } = step {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(grid[0], grid[1], 1);
        }
    }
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
        let mut batch = self.batch.lock();
        let is_full = batch.steps.len() >= batch.full_steps
            || batch.uploaded >= FULL_UPLOADS
            || 4 * batch.params.len() as u64 >= ARENA_BYTES / 2;
        let needed = self.records.bytes();
        if needed > batch.status.size() {
            let grown = status_buffer(&self.device, needed.next_power_of_two())?;
            let (from, bytes) = ((batch.status.clone(), 0), batch.status.size());
            batch.steps.push(Step::Copy { from, to: (grown.clone(), 0), bytes });
            self.submit(&mut batch)?;
            batch.status = grown;
        } else if is_full {
            batch.full_steps = (2 * batch.full_steps).min(*FULL_STEPS.end());
            self.submit(&mut batch)?;
        }
        Ok(batch)
    }

    pub(super) fn submit(&self, batch: &mut Batch) -> Result<Submission> {
        let submitted = catching(&self.device, || {
            if !batch.params.is_empty() {
                self.queue.write_buffer(&batch.arena, 0, bytemuck::cast_slice(&batch.params));
            }
            let mut encoder =
                self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            for (start, bytes) in self.records.end_batch() {
                encoder.clear_buffer(&batch.status, start, Some(bytes));
            }
            batch.encode(&mut encoder);
            self.queue.submit([encoder.finish()])
        });
        batch.number += 1;
        batch.steps.clear();
        batch.params.clear();
        batch.uploaded = 0;
        let index =
            submitted.map_err(|error| batch.failure.get_or_insert(device_error(error)).clone())?;
        batch.failure.clone().map_or_else(|| Ok(self.waiter.watch(index)), Err)
    }

    pub(in crate::backend) fn upload(&self, bytes: &[u8]) -> Result<Buffer> {
        let buffer = self.buffer(bytes.len() as u64)?;
        let mut batch = self.batch()?;
        if let (Memory::Device(allocation), false) = (&buffer.memory, self.is_stand_in) {
            // A write lands before the whole next submission, which may use this buffer's old contents.
            if allocation.used_in.load(Ordering::Relaxed) == batch.number {
                self.submit(&mut batch)?;
            }
            let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
            let last: [u8; 4] = std::array::from_fn(|k| rest.get(k).copied().unwrap_or(0));
            let write = || {
                self.queue.write_buffer(&allocation.buffer, 0, words);
                if !rest.is_empty() {
                    self.queue.write_buffer(&allocation.buffer, words.len() as u64, &last);
                }
            };
            catching(&self.device, write).map_err(device_error)?;
        }
        batch.uploaded += bytes.len().max(4096) as u64;
        Ok(buffer)
    }

    /// Records that `buffer` is to be filled with zeros.
    pub(super) fn zero(&self, buffer: &Buffer) -> Result<()> {
        let mut batch = self.batch()?;
        let at = batch.place(buffer, 0);
        batch.steps.push(Step::Zero { bytes: buffer.bytes.min(at.0.size()), at });
        Ok(())
    }
}
