//! The CPU backend: it interprets the IR a block of lanes at a time, with blocks spread by rayon.
//!
//! Work is cut into chunks by its size alone, so results do not depend on the number of threads.

mod atomic;
mod avx2;
mod combiner;
mod dot;
mod effects;
mod elements;
mod faults;
mod folds;
mod grouped;
mod loops;
mod machine;
mod memory;
mod native;
mod program;
mod segmented;
mod shared;
mod sort;
mod survey;
mod wide;

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use indexmap::IndexMap;
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

pub(super) use loops::by_storage;
pub(super) use memory::{Memory, contents};

use self::faults::LowestFault;
use self::machine::Routine;
use self::program::Program;
use super::buffer::{self, Health, Owner};
use super::pool::Pool;
use super::profile::{Counters, Ledger, Profile, traffic};
use super::{
    Allocate, Buffer, Closure, Column, Command, Decode, Extent, Kernel, Monoid, Primitive,
};
use crate::Result;
use crate::ir::Function;

/// The most lanes in a block. A few registers of them fit the first-level cache.
const LANES: usize = 2048;
/// The items in a chunk, which one thread takes at a time.
const CHUNK: usize = 1 << 15;

type Programs = Mutex<IndexMap<Arc<Function>, Arc<Program>, FxBuildHasher>>;

pub(crate) struct Cpu {
    pub(super) id: Owner,
    pub(super) pool: Pool<Memory>,
    programs: Arc<Programs>,
    /// Whether it only compiles.
    pub(super) is_stand_in: bool,
    dispatches: AtomicU64,
    profile: Mutex<Option<Ledger>>,
}

/// One primitive being run.
struct Run<'a> {
    cpu: &'a Cpu,
    primitive: &'a Primitive,
    fault: LowestFault,
}

impl Allocate for Cpu {
    fn buffer(&self, bytes: u64) -> Result<Buffer> {
        let memory = self.pool.take(bytes, u64::MAX, Memory::new)?;
        Ok(Buffer::new(self.id, bytes, buffer::Memory::Host(memory)))
    }
}

impl Cpu {
    pub fn new() -> Self {
        Self {
            id: Owner::unique(),
            pool: Pool::new(),
            programs: Arc::default(),
            is_stand_in: false,
            dispatches: AtomicU64::new(0),
            profile: Mutex::default(),
        }
    }

    pub(super) fn stand_in(&self) -> Self {
        Self { programs: self.programs.clone(), is_stand_in: true, ..Self::new() }
    }

    pub(super) fn upload(&self, bytes: &[u8]) -> Result<Buffer> {
        let buffer = self.buffer(bytes.len() as u64)?;
        // SAFETY: nothing else has the new buffer.
        unsafe { memory::fill(&buffer, bytes) };
        Ok(buffer)
    }

    pub(super) fn run_command(&self, Command { primitive, at }: &Command) -> Result<()> {
        self.dispatches.fetch_add(1, Ordering::Relaxed);
        let start = self.profile.lock().is_some().then(Instant::now);
        self.run(primitive)?;
        if let (Some(start), Some(ledger)) = (start, &mut *self.profile.lock()) {
            let (time, closures) = (start.elapsed(), primitive.closures().into_iter());
            let bytes = traffic(primitive.capacity(), primitive.accesses(), closures);
            let row = ledger.call(primitive.name(), at, bytes);
            ledger.spend(row, time);
        }
        Ok(())
    }

    pub(super) fn run(&self, primitive: &Primitive) -> Result<()> {
        let run = Run { cpu: self, primitive, fault: LowestFault::default() };
        match primitive {
            Primitive::ForEach(extent, body) => run.for_each(run.len(extent), body),
            Primitive::Reduce(extent, fold) => run.reduce(run.len(extent), fold),
            Primitive::Scan(extent, fold, total) => run.scan(run.len(extent), fold, total),
            Primitive::SegmentedReduce(segments, fold) => run.segmented_reduce(segments, fold),
            Primitive::SegmentedForEach(segments, body) => run.segmented_for_each(segments, body),
            Primitive::WideReduce(groups, fold) => run.wide_reduce(run.len(groups), fold),
            Primitive::Sort(extent, sort) => run.sort(run.len(extent), sort),
        }?;
        if let Some(fault) = run.fault.into_inner().filter(|_| !self.is_stand_in) {
            primitive.set_health(&Health::Failed(Box::new(fault.into())));
        }
        Ok(())
    }

    pub(super) fn kernels(&self) -> Vec<Kernel> {
        let describe = |function: &Arc<Function>| Kernel {
            name: "interpreter",
            ir: function.to_string(),
            wgsl: None,
        };
        self.programs.lock().keys().map(describe).collect()
    }

    pub(super) fn counters(&self) -> Counters {
        Counters {
            compiles: self.programs.lock().len() as u64,
            dispatches: self.dispatches.load(Ordering::Relaxed),
            allocations: self.pool.allocations(),
            ..Counters::default()
        }
    }

    pub(super) fn start_profile(&self) -> bool {
        let profile = &mut *self.profile.lock();
        profile.is_none() && profile.replace(Ledger::default()).is_none()
    }

    pub(super) fn end_profile(&self) -> Profile {
        self.profile.lock().take().unwrap_or_default().finish()
    }
}

impl Run<'_> {
    fn len(&self, extent: &Extent) -> usize {
        if self.cpu.is_stand_in { 0 } else { len(extent) }
    }

    /// Compiles `closure`, unless its structure has been seen.
    fn prepare<'a>(&'a self, closure: &'a Closure) -> Result<Routine<'a>> {
        self.prepare_own(Cow::Borrowed(closure))
    }

    fn prepare_own<'a>(&'a self, closure: Cow<'a, Closure>) -> Result<Routine<'a>> {
        let closure = closure.without_calls().map_or(closure, Cow::Owned);
        let programs = &mut *self.cpu.programs.lock();
        let program = match programs.get(&closure.function) {
            Some(program) => program,
            None => {
                let program = Arc::new(Program::compile(&closure.function)?);
                programs.entry(closure.function.clone()).or_insert(program)
            }
        };
        let is_stable = closure.columns.iter().map(|c| !self.primitive.overwrites(c)).collect();
        let shares =
            |own: &Column| closure.columns.iter().filter(|c| c.buffer == own.buffer).count() > 1;
        let has_aliases = closure.accesses().any(|(column, written)| written && shares(column));
        Ok(Routine {
            program: program.clone(),
            closure,
            has_aliases,
            is_stable,
            fault: &self.fault,
        })
    }
}

/// Whether there are native loops for `monoid`.
pub(super) fn is_native(monoid: &Monoid) -> bool {
    monoid.builtins().and_then(|own| program::native(&monoid.combine.function, &own)).is_some()
}

pub(super) fn read<T>(parts: &[(&Column, &Extent)], decode: impl Decode<T>) -> T {
    let bytes = parts.iter().map(|(column, extent)| values(column, len(extent)));
    decode(&bytes.collect::<Vec<_>>())
}

/// The first `len` values of a contiguous column.
fn values(column: &Column, len: usize) -> &[u8] {
    &contents(&column.buffer)[column.start() as usize..][..len * column.ty.size()]
}

/// All that the buffer has of a contiguous column of `u32`s.
fn words(column: &Column) -> &[u32] {
    bytemuck::cast_slice(values(column, column.room() as usize))
}

fn len(extent: &Extent) -> usize {
    let count = extent.count.as_ref().map(|count| *bytemuck::from_bytes::<u32>(values(count, 1)));
    count.unwrap_or(u32::MAX).min(extent.capacity) as usize
}

/// Piece `k` of those that cut `0..len` every `size`.
fn piece(k: usize, size: usize, len: usize) -> Range<usize> {
    k * size..len.min((k + 1) * size)
}

fn blocks(items: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    items.clone().step_by(LANES).map(move |start| start..items.end.min(start + LANES))
}

thread_local! {
    static IS_SERIAL: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` with all of its kernels on this thread, as one that holds a lock must: while it
/// waited for rayon's threads, they might be waiting for that lock.
pub(crate) fn serially<T>(work: impl FnOnce() -> T) -> T {
    let was_serial = IS_SERIAL.replace(true);
    let result = work();
    IS_SERIAL.set(was_serial);
    result
}

/// The results of `work` on `0..count`, in parallel. A thread keeps its state between pieces of work.
fn spread<S, T: Send>(
    count: usize,
    state: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, usize) -> T + Sync + Send,
) -> Vec<T> {
    if count <= 1 || IS_SERIAL.get() {
        let mut own = None;
        return (0..count).map(|k| work(own.get_or_insert_with(&state), k)).collect();
    }
    (0..count).into_par_iter().map_init(state, work).collect()
}
