//! What a device has done: counts of it, and where its time went.

use std::fmt;
use std::ops::Sub;
use std::time::Duration;

use indexmap::IndexMap;

use super::{Closure, Column};
use crate::error::SourceLine;
use crate::ir::Op;

/// How often a device has done each costly thing. Subtract two to see what happened between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Kernels compiled.
    pub compiles: u64,
    /// Kernels launched, or on the CPU, primitives run.
    pub dispatches: u64,
    /// Batches submitted to the GPU's queue.
    pub submits: u64,
    /// Buffers that the pool did not have.
    pub allocations: u64,
    /// Answers from the GPU that were waited for or awaited.
    pub waits: u64,
}

impl Sub for Counters {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            compiles: self.compiles.saturating_sub(earlier.compiles),
            dispatches: self.dispatches.saturating_sub(earlier.dispatches),
            submits: self.submits.saturating_sub(earlier.submits),
            allocations: self.allocations.saturating_sub(earlier.allocations),
            waits: self.waits.saturating_sub(earlier.waits),
        }
    }
}

/// The bytes that a device holds for arrays and reads. Buffers of the application's do not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// Those that arrays, slots, plans and reads have now.
    pub in_use: u64,
    /// Those that the pool keeps for reuse.
    pub idle: u64,
}

impl MemoryUse {
    /// All of them.
    pub fn total(self) -> u64 {
        self.in_use + self.idle
    }
}

/// What ran while a [`Profiler`](crate::Profiler) was on. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// A row for each kernel of each line, the slowest first.
    pub kernels: Vec<KernelProfile>,
}

/// One row of a [`Profile`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct KernelProfile {
    /// The skeleton on a GPU, and the primitive on the CPU.
    pub name: &'static str,
    /// The call that ran it.
    pub at: SourceLine,
    /// How many times it ran.
    pub calls: u64,
    /// Its time on the device in all. A GPU needs the wgpu feature `TIMESTAMP_QUERY` to tell.
    pub time: Option<Duration>,
    /// The bytes that it moved in all, if it read or wrote each column once for each item, up to
    /// the column's length. A length that only the device knows counts as its capacity.
    pub bytes: u64,
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |[name, calls, time, bytes, rate, at]: [&str; 6]| {
            writeln!(f, "{name:<20} {calls:>7} {time:>10} {bytes:>10} {rate:>8}  {at}")
        };
        line(["kernel", "calls", "ms", "MB", "GB/s", "source"])?;
        self.kernels.iter().try_for_each(|kernel| {
            let megabytes = kernel.bytes as f64 / 1e6;
            let ms = kernel.time.map(|time| time.as_secs_f64() * 1e3);
            let rate = ms.filter(|&ms| ms > 0.0).map(|ms| megabytes / ms);
            let [ms, megabytes, rate] = [(ms, 3), (Some(megabytes), 3), (rate, 1)]
                .map(|(number, digits)| number.map_or("-".into(), |n| format!("{n:.digits$}")));
            line([
                kernel.name,
                &kernel.calls.to_string(),
                &ms,
                &megabytes,
                &rate,
                &kernel.at.to_string(),
            ])
        })
    }
}

/// A profile in the making.
#[derive(Default)]
pub(super) struct Ledger(IndexMap<(&'static str, SourceLine), KernelProfile>);

impl Ledger {
    /// Counts a call, and returns its row.
    pub fn call(&mut self, name: &'static str, at: SourceLine, bytes: u64) -> usize {
        let entry = self.0.entry((name, at));
        let row = entry.index();
        let kernel = entry.or_insert(KernelProfile { name, at, calls: 0, time: None, bytes: 0 });
        kernel.calls += 1;
        kernel.bytes += bytes;
        row
    }

    pub fn spend(&mut self, row: usize, time: Duration) {
        *self.0[row].time.get_or_insert_default() += time;
    }

    pub fn finish(self) -> Profile {
        let mut kernels: Vec<_> = self.0.into_values().collect();
        kernels.sort_by_key(|kernel| std::cmp::Reverse((kernel.time, kernel.bytes)));
        Profile { kernels }
    }
}

/// [`KernelProfile::bytes`] for one kernel, from all of its `accesses` and its `closures`.
pub(super) fn traffic<'a>(
    items: u32,
    accesses: impl Iterator<Item = (&'a Column, bool)>,
    closures: impl Iterator<Item = &'a Closure>,
) -> u64 {
    let reads = closures.flat_map(|closure| {
        let read = closure.function.insts.iter().filter(|inst| !matches!(inst.op, Op::Store(_)));
        read.filter_map(|inst| Some((&closure.columns[inst.op.column()?], false)))
    });
    let mut distinct = Vec::new();
    for access in accesses.chain(reads) {
        if !distinct.contains(&access) {
            distinct.push(access);
        }
    }
    let bytes =
        |(column, _): (&Column, bool)| column.reach().min(items.into()) * column.ty.size() as u64;
    distinct.into_iter().map(bytes).sum()
}
