//! Where values live: buffers, the columns laid over them, and how long those are.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};

use parking_lot::{Mutex, RwLock};
use smallvec::{SmallVec, smallvec};

use super::{Builder, cpu, gpu, plan, pool::Pooled};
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
    /// An application's own buffer.
    External(gpu::External),
    /// The count of a status record.
    Record(gpu::Record),
}

/// Whether the commands that led to a buffer's contents all succeeded.
#[derive(Clone)]
pub(super) enum Health {
    Sound,
    Failed(Box<Error>),
    /// Only these records on the device can tell.
    Unknown(SmallVec<[gpu::Record; 1]>),
}

impl Health {
    pub fn records(&self) -> &[gpu::Record] {
        if let Self::Unknown(records) = self { records } else { &[] }
    }

    /// The health of what depends on both.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown(mut records), Self::Unknown(more)) => {
                let new: SmallVec<[_; 1]> =
                    more.into_iter().filter(|r| !records.contains(r)).collect();
                records.extend(new);
                Self::Unknown(records)
            }
            (worse @ Self::Failed(_), _) | (worse, Self::Sound) | (_, worse) => worse,
        }
    }
}

pub(crate) struct Contents {
    pub(super) owner: Owner,
    pub(super) bytes: u64,
    /// Where its columns end, which in an application's buffer may be sooner.
    pub(super) end: u64,
    pub(super) memory: Arc<Memory>,
    /// The recording that allocated it and alone can use it, or zero.
    pub(super) recording: AtomicU32,
    health: Mutex<Health>,
    /// Counts the times that it has changed under the columns that read it.
    epoch: AtomicU32,
    /// What a command holds while it uses the buffer, if that is a slot's.
    pub(super) slot_lock: Option<RwLock<()>>,
    /// Whether the application can see it, so that work on it must not stay behind in a batch.
    pub(super) is_shared: AtomicBool,
    /// The handle that it stands in for, which it keeps from being changed in place.
    original: Option<Buffer>,
}

/// A shared handle to memory on some backend. Handles are equal if the memory is the same.
#[derive(Clone)]
pub(crate) struct Buffer(pub(super) Arc<Contents>);

impl Buffer {
    pub(super) fn new(owner: Owner, bytes: u64, memory: impl Into<Arc<Memory>>) -> Self {
        Self(Arc::new(Contents::new(owner, bytes.next_multiple_of(4), memory.into())))
    }

    /// A handle to the same memory with a history of its own.
    pub(super) fn twin(&self) -> Self {
        Self(Arc::new(Contents {
            end: self.end,
            ..Contents::new(self.owner, self.bytes, self.memory.clone())
        }))
    }

    /// A twin that also has any fault of `witness`. Neither may be a slot's or a plan's.
    pub fn vouched_by(&self, witness: &Self) -> Self {
        let contents = Contents::new(self.owner, self.bytes, self.memory.clone());
        let health = Mutex::new(witness.health().and(self.health()));
        let is_shared = self.is_shared.load(Ordering::Relaxed).into();
        let original = Some(self.clone());
        Self(Arc::new(Contents { health, is_shared, original, end: self.end, ..contents }))
    }

    /// A twin for a slot, whose contents may change while others hold it.
    pub fn to_slot(&self) -> Self {
        self.to_slot_until(self.end)
    }

    pub(super) fn to_slot_until(&self, end: u64) -> Self {
        let contents = Contents::new(self.owner, self.bytes, self.memory.clone());
        let health = Mutex::new(self.health());
        Self(Arc::new(Contents { slot_lock: Some(RwLock::new(())), health, end, ..contents }))
    }

    pub fn is_slot(&self) -> bool {
        self.slot_lock.is_some()
    }

    /// Makes every column that has been taken from it stale.
    pub(super) fn outdate(&self) {
        self.epoch.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn health(&self) -> Health {
        self.0.health.lock().clone()
    }

    pub(super) fn set_health(&self, health: &Health) {
        *self.0.health.lock() = health.clone();
    }

    /// Replaces its health, except for what an encoder that has yet to run may report.
    pub(super) fn renew_health(&self, new: &Health) {
        let health = &mut *self.0.health.lock();
        let to_come = health.records().iter().filter(|record| record.is_promised());
        *health = to_come
            .fold(new.clone(), |all, record| all.and(Health::Unknown(smallvec![record.clone()])));
    }

    /// Forgets its faults, once nothing that it holds matters.
    pub fn heal(&self) {
        self.set_health(&Health::Sound);
    }

    /// Gives the buffer a fault.
    pub fn fail(&self, error: Error) {
        self.set_health(&Health::Failed(Box::new(error)));
    }

    /// Whether nothing but this handle would see a kernel write it.
    pub fn is_unique(&self) -> bool {
        let is_plain = !self.is_slot()
            && self.original.is_none()
            && !matches!(*self.memory, Memory::Record(_));
        is_plain && Arc::strong_count(&self.0) == 1 && plan::may_overwrite(self)
    }

    /// The fault that the host knows this buffer to carry.
    pub(super) fn failure(&self) -> Option<Box<Error>> {
        match &*self.0.health.lock() {
            Health::Failed(error) => Some(error.clone()),
            _ => None,
        }
    }
}

impl Contents {
    fn new(owner: Owner, bytes: u64, memory: Arc<Memory>) -> Self {
        let is_shared = matches!(*memory, Memory::External(_)).into();
        let (health, epoch) = (Mutex::new(Health::Sound), AtomicU32::new(0));
        Self {
            owner,
            bytes,
            end: bytes,
            memory,
            recording: AtomicU32::new(0),
            health,
            epoch,
            slot_lock: None,
            is_shared,
            original: None,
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
        match (&*self.memory, &*other.memory) {
            (Memory::External(own), Memory::External(other)) => own == other,
            _ => Arc::ptr_eq(&self.memory, &other.memory),
        }
    }
}

/// Scalars of one type in a buffer: value `i` is the buffer's element `offset + i * stride`.
#[derive(Clone, PartialEq)]
pub(crate) struct Column {
    pub buffer: Buffer,
    pub ty: Type,
    pub offset: u32,
    pub stride: u32,
    /// That of the buffer when the column was taken, or `None` for one that follows its changes.
    pub epoch: Option<u32>,
    /// If it was taken from a slot, the scope of a recording that this was in, or zero.
    pub taken_in: Option<u32>,
}

impl Column {
    pub fn new(buffer: Buffer, ty: Type) -> Self {
        let epoch = Some(buffer.epoch.load(Ordering::Relaxed));
        Self { buffer, ty, offset: 0, stride: 1, epoch, taken_in: None }
    }

    /// A slot's values as they are now. It is stale once they have changed.
    pub fn snapshot(self) -> Self {
        let epoch = Some(self.buffer.epoch.load(Ordering::Relaxed));
        Self { epoch, taken_in: Some(plan::current_scope()), ..self }
    }

    /// Whether its values are gone, or are those of a plan that this thread is not recording.
    pub fn is_stale(&self) -> bool {
        let recording = self.buffer.recording.load(Ordering::Relaxed);
        self.epoch.is_some_and(|epoch| epoch != self.buffer.epoch.load(Ordering::Relaxed))
            || (recording != 0 && recording != plan::current_recording())
    }

    /// How many of its values lie inside the buffer.
    pub(super) fn reach(&self) -> u64 {
        self.room().div_ceil(self.stride.into())
    }

    /// Every `step`th value from `start`.
    pub fn view(&self, start: u32, step: u32) -> Self {
        let (offset, stride) = (self.offset + start * self.stride, self.stride * step);
        Self { offset, stride, ..self.clone() }
    }

    /// The low and the high words of a column of 64 bits, which need nothing of the device.
    pub fn halves(&self) -> [Self; 2] {
        let (offset, stride) = (2 * self.offset, 2 * self.stride);
        [0, 1].map(|half| Self { ty: Type::U32, offset: offset + half, stride, ..self.clone() })
    }

    /// How many values of a contiguous column lie inside the buffer.
    pub fn room(&self) -> u64 {
        self.buffer.end.saturating_sub(self.start()) / self.ty.size() as u64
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
