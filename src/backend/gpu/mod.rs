//! The GPU backend. Every call into wgpu is made from this module.
//!
//! A primitive becomes one or more [`Launch`](launch::Launch)es: a skeleton from `shaders/` with
//! functions to splice into it. Each launch is laid out on bindings, compiled unless its structure
//! has been seen, and recorded in a batch, which is submitted when it is full or a result is read.

/// The text of these files in `shaders/`.
macro_rules! shaders {
    ($($name:literal),*) => {
        [$(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))),*]
    };
}

mod adapter;
mod batch;
mod compile;
mod external;
mod fit;
mod folds;
mod job;
mod launch;
mod layout;
mod plan;
mod read;
mod records;
mod segmented;
mod skeleton;
mod sort;
mod step;
mod submission;
mod timing;
mod tuning;
mod wgsl;

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::FutureExt;
use parking_lot::Mutex;

pub(crate) use adapter::{Accept, USEFUL_FEATURES, open};
pub(super) use batch::refuse_reentry;
pub(super) use external::External;
pub(super) use plan::Lowered;
pub(super) use records::Record;
pub(crate) use segmented::Partitions;
pub(super) use submission::Submission;
pub use tuning::{Shape, Tuning};
pub(crate) use wgsl::import;

use self::batch::Batch;
use self::compile::Kernels;
use self::job::Job;
use self::records::Records;
use self::submission::Waiter;
use super::buffer::{Memory, Owner};
use super::pool::Pool;
use super::{Allocate, Buffer, Column, Command, Counters, MemoryUse};
use crate::ir::Type;
use crate::{Error, Result};

pub(crate) struct Gpu {
    pub(super) id: Owner,
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    features: wgpu::Features,
    pub(super) tuning: Tuning,
    /// Lets a test change each shader before it is compiled.
    pub tamper: Option<fn(String) -> String>,
    /// The least and the most lanes in a subgroup, if subgroups are used.
    subgroups: Option<(u32, u32)>,
    /// Whether the driver may silently end a thread's loops after 65,535 turns in all.
    caps_loops: bool,
    /// Whether it only compiles. Its buffers are then tokens, and its kernels run for no items.
    pub(super) is_stand_in: bool,
    storage: Pool<Allocation>,
    staging: Pool<wgpu::Buffer>,
    records: Records,
    kernels: Arc<Kernels>,
    batch: Mutex<Batch>,
    waiter: Waiter,
    dispatches: AtomicU64,
    submits: AtomicU64,
}

/// A pooled storage buffer.
pub(crate) struct Allocation {
    buffer: wgpu::Buffer,
    /// The last batch that used it.
    used_in: AtomicU64,
}

impl Allocate for Gpu {
    fn buffer(&self, bytes: u64) -> Result<Buffer> {
        use wgpu::BufferUsages as Usage;
        let most = self.largest_buffer();
        Error::check_limit("max_storage_buffer_binding_size", bytes, most)?;
        let allocation =
            self.storage.take(if self.is_stand_in { 0 } else { bytes }, most, |size| {
                let buffer = create_buffer(
                    &self.device,
                    size,
                    Usage::STORAGE
                        | Usage::COPY_SRC
                        | Usage::COPY_DST
                        | Usage::VERTEX
                        | Usage::INDEX,
                )?;
                Ok(Allocation { buffer, used_in: AtomicU64::new(0) })
            })?;
        Ok(Buffer::new(self.id, bytes, Memory::Device(allocation)))
    }
}

impl Gpu {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, tuning: Tuning) -> Result<Self> {
        let (limits, features, info) = (device.limits(), device.features(), device.adapter_info());
        let buffers = limits.max_storage_buffers_per_shader_stage;
        Error::check_limit("max_storage_buffers_per_shader_stage", 4, buffers.into())?;
        let has_subgroups = features.contains(wgpu::Features::SUBGROUP)
            && info.subgroup_max_size <= fit::most_threads(&limits);
        Ok(Self {
            id: Owner::unique(),
            subgroups: (tuning.subgroups && has_subgroups)
                .then_some((info.subgroup_min_size, info.subgroup_max_size)),
            caps_loops: adapter::caps_loops(&info),
            is_stand_in: false,
            storage: Pool::new(),
            staging: Pool::new(),
            records: Records::default(),
            kernels: Arc::default(),
            batch: Mutex::new(Batch::new(&device)?),
            waiter: Waiter::new(device.clone()),
            dispatches: AtomicU64::new(0),
            submits: AtomicU64::new(0),
            device,
            queue,
            limits,
            features,
            tuning,
            tamper: None,
        })
    }

    /// Another backend on the same device, with nothing in common but that and its settings.
    pub fn sibling(&self) -> Result<Self> {
        let sibling = Self::new(self.device.clone(), self.queue.clone(), self.tuning)?;
        Ok(Self { tamper: self.tamper, ..sibling })
    }

    pub(super) fn stand_in(&self) -> Result<Self> {
        Ok(Self { kernels: self.kernels.clone(), is_stand_in: true, ..self.sibling()? })
    }

    /// The adapter, its API and its driver.
    pub fn name(&self) -> String {
        let info = self.device.adapter_info();
        format!("{}, {:?}, {}", info.name, info.backend, info.driver_info)
            .trim_end_matches([',', ' '])
            .into()
    }

    pub(super) fn supports(&self, ty: Type) -> bool {
        // An f64 is stored, sorted and tested for NaN as a u64.
        (!ty.is_wide() || self.features.contains(wgpu::Features::SHADER_INT64))
            && (ty != Type::F64 || self.features.contains(wgpu::Features::SHADER_F64))
    }

    /// The bindings that are left after the status records and a skeleton's bookkeeping.
    pub(super) fn buffer_budget(&self) -> usize {
        self.bindings() - 2
    }

    fn bindings(&self) -> usize {
        // Metal's limit on all kinds of buffer together is 31, and more would gain little.
        self.limits.max_storage_buffers_per_shader_stage.min(24) as usize
    }

    /// Buffers hold whole 32-byte quads, so that a stream can always load its last one.
    fn largest_buffer(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size) / 32 * 32
    }

    pub(super) fn memory(&self) -> MemoryUse {
        let (storage, staging) = (self.storage.usage(), self.staging.usage());
        MemoryUse { in_use: storage.in_use + staging.in_use, idle: storage.idle + staging.idle }
    }

    /// Reads get a quarter of what is kept.
    pub(super) fn trim(&self, keep: u64, is_cap: bool) {
        self.storage.trim(keep - keep / 4, is_cap);
        self.staging.trim(keep / 4, is_cap);
    }

    pub(super) fn counters(&self) -> Counters {
        Counters {
            compiles: self.kernels.lock().len() as u64,
            dispatches: self.dispatches.load(Ordering::Relaxed),
            submits: self.submits.load(Ordering::Relaxed),
            allocations: self.storage.allocations() + self.staging.allocations(),
            waits: self.waiter.waits(),
        }
    }

    pub(super) fn count(&self) -> Result<Column> {
        Ok(Column::new(Buffer::new(self.id, 4, Memory::Record(self.records.take()?)), Type::U32))
    }

    pub(super) fn run(&self, Command { primitive, at }: &Command) -> Result<()> {
        let is_shared =
            |(column, _): (&Column, bool)| column.buffer.is_shared.load(Ordering::Relaxed);
        if !primitive.accesses().any(is_shared) {
            return Job::now(self, at).run(primitive);
        }
        let draft = RefCell::default();
        Job { draft: Some(&draft), ..Job::now(self, at) }.run(primitive)?;
        self.submit_apart(|batch| {
            draft.borrow().iter().try_for_each(|dispatch| {
                if batch.is_short_of_room() {
                    self.try_submit(batch)?;
                }
                self.enqueue(dispatch, batch)
            })
        })
    }
}

/// Runs `work`, keeping any error that it causes from the application's handler.
fn catching<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Internal, Validation, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let value = work();
    let errors = scopes.into_iter().rev().map(|scope| scope.pop().now_or_never().flatten());
    errors.fold(None, Option::or).map_or(Ok(value), Err)
}

/// wgpu's messages take several lines, and ours one.
fn device_error(error: impl ToString) -> Error {
    Error::Device { reason: error.to_string().split_whitespace().collect::<Vec<_>>().join(" ") }
}

fn create_buffer(
    device: &wgpu::Device,
    size: u64,
    usage: wgpu::BufferUsages,
) -> Result<wgpu::Buffer> {
    let descriptor =
        wgpu::BufferDescriptor { label: Some("sprag"), size, usage, mapped_at_creation: false };
    catching(device, || device.create_buffer(&descriptor)).map_err(|error| match error {
        wgpu::Error::OutOfMemory { .. } => Error::OutOfMemory { bytes: size },
        other => device_error(other),
    })
}
