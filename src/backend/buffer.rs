//! Where values live: buffers, the columns laid over them, and how long those are.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use super::{Builder, cpu, gpu, pool::Pooled};
use crate::ir::{Type, Typed, Value};
use crate::{Error, Result};

/// Tells one backend's buffers from another's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Owner(u64);

impl Owner {
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

pub(super) enum Memory {
    Host(Pooled<cpu::Memory>),
    Device(Pooled<gpu::Allocation>),
    /// The count of a status record.
    Record(gpu::Record),
}

/// Whether the commands that led to a buffer's contents all succeeded.
#[derive(Clone)]
pub(super) enum Health {
    Sound,
    Failed(Box<Error>),
    /// Only this record on the device can tell.
    Unknown(gpu::Record),
}

pub(crate) struct Contents {
    pub(super) owner: Owner,
    pub(super) bytes: u64,
    pub(super) memory: Memory,
    health: Mutex<Health>,
}

/// A shared handle to memory on some backend. Handles are equal if the memory is the same.
#[derive(Clone)]
pub(crate) struct Buffer(Arc<Contents>);

impl Buffer {
    pub(super) fn new(owner: Owner, bytes: u64, memory: Memory) -> Self {
        let bytes = bytes.next_multiple_of(4);
        Self(Arc::new(Contents { owner, bytes, memory, health: Mutex::new(Health::Sound) }))
    }

    pub(super) fn health(&self) -> Health {
        self.0.health.lock().clone()
    }

    pub(super) fn set_health(&self, health: &Health) {
        *self.0.health.lock() = health.clone();
    }

    /// Forgets its faults, once nothing that it holds matters.
    pub fn heal(&self) {
        self.set_health(&Health::Sound);
    }

    /// Gives the buffer a fault.
    pub fn fail(&self, error: Error) {
        self.set_health(&Health::Failed(Box::new(error)));
    }

    /// Whether this is the only handle to memory that kernels can write.
    pub fn is_unique(&self) -> bool {
        Arc::strong_count(&self.0) == 1 && !matches!(self.memory, Memory::Record(_))
    }

    /// The fault that the host knows this buffer to carry.
    pub(super) fn failure(&self) -> Option<Box<Error>> {
        match &*self.0.health.lock() {
            Health::Failed(error) => Some(error.clone()),
            _ => None,
        }
    }
}

impl Deref for Buffer {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        &self.0
    }
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Scalars of one type in a buffer: value `i` is the buffer's element `offset + i * stride`.
#[derive(Clone, PartialEq)]
pub(crate) struct Column {
    pub buffer: Buffer,
    pub ty: Type,
    pub offset: u32,
    pub stride: u32,
}

impl Column {
    pub fn new(buffer: Buffer, ty: Type) -> Self {
        Self { buffer, ty, offset: 0, stride: 1 }
    }

    /// Every `step`th value from `start`.
    pub fn view(&self, start: u32, step: u32) -> Self {
        let (offset, stride) = (self.offset + start * self.stride, self.stride * step);
        Self { offset, stride, ..self.clone() }
    }

    /// How many values of a contiguous column lie inside the buffer.
    pub fn room(&self) -> u64 {
        self.buffer.bytes.saturating_sub(self.start()) / self.ty.size() as u64
    }

    /// Where the first value lies in the buffer, in bytes.
    pub(super) fn start(&self) -> u64 {
        u64::from(self.offset) * self.ty.size() as u64
    }
}

impl Typed for Column {
    fn ty(&self) -> Type {
        self.ty
    }
}

/// A length: a capacity known to the host and, optionally, a count up to it on the device.
#[derive(Clone, PartialEq)]
pub(crate) struct Extent {
    pub capacity: u32,
    pub count: Option<Column>,
}

impl Extent {
    /// The most items in an array. Rows and items together then still fit a `u32`.
    pub const MAX: u32 = i32::MAX as u32;

    pub fn exactly(len: u32) -> Self {
        Self { capacity: len, count: None }
    }

    /// A length that comes from outside, and may be too large.
    pub fn try_new(len: u64) -> Result<Self> {
        Error::check_limit("items in an array", len, Self::MAX.into())?;
        Ok(Self::exactly(len as u32))
    }

    /// Whether the host can tell that this is at least as long as `other`.
    pub fn covers(&self, other: &Self) -> bool {
        self.capacity >= other.capacity && (self.count.is_none() || self.count == other.count)
    }

    /// The length, in a kernel.
    pub fn emit(&self, b: &mut Builder) -> Value {
        match &self.count {
            None => b.number(self.capacity),
            Some(count) => {
                let first = b.constant(Type::U32, 0);
                b.load(count, first)
            }
        }
    }
}
