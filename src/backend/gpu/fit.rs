//! Fits the tuning's shapes to a kernel's elements and functions, and to the device's limits.

use super::{Gpu, Shape};
use crate::backend::Closure;
use crate::ir::{Builtin, Inst, Op, Type};
use crate::{Error, Result};

/// About the most IR instructions that a skeleton writes out. Longer kernels take fewer items at a
/// time, which keeps their compile times down, and costs little beside their own work.
const UNROLL_BUDGET: u32 = 2048;
/// Mesa 22 silently ends a thread's loops after 65,535 turns in all. This is the share of them for
/// a kernel's functions, which a skeleton may call several times for an item.
const LOOP_BUDGET: u32 = 8192;

/// The 32-bit words in an element.
pub(super) fn words(types: &[Type]) -> u32 {
    types.iter().map(|ty| ty.words() as u32).sum()
}

/// How many items a thread can have written out for these functions.
pub(super) fn unroll_limit<'a>(closures: impl IntoIterator<Item = &'a Closure>) -> u32 {
    let weight = |inst: &Inst| match (inst.op, inst.ty) {
        (Op::Apply(builtin), Some(ty)) => builtin.weight(ty),
        _ => 1,
    };
    let insts = closures.into_iter().flat_map(|closure| &closure.function.insts);
    UNROLL_BUDGET / insts.map(weight).sum::<u32>().max(1)
}

/// An upper bound on the size of an element in workgroup memory, with its padding.
pub(super) fn element_bytes(types: &[Type]) -> u32 {
    (types.iter().map(|ty| ty.lane_size()).max().unwrap_or(0) * types.len()) as u32
}

/// The most turns that the loops of these functions take for an item: those of float remainders.
fn loop_turns<'a>(closures: impl IntoIterator<Item = &'a Closure>) -> u32 {
    let turns = |inst: &Inst| match (inst.op, inst.ty) {
        (Op::Apply(Builtin::Rem), Some(Type::F32)) => 33,
        (Op::Apply(Builtin::Rem), Some(Type::F64)) => 187,
        _ => 0,
    };
    closures.into_iter().flat_map(|closure| &closure.function.insts).map(turns).sum()
}

/// `shape`, with so few items for a thread that its loops stay within [`LOOP_BUDGET`].
fn fit_loops<'a>(shape: Shape, closures: impl IntoIterator<Item = &'a Closure>) -> Result<Shape> {
    let turns = loop_turns(closures);
    Error::check_limit(
        "loop turns for the float remainders in one kernel",
        turns.into(),
        (LOOP_BUDGET / 4).into(),
    )?;
    Ok(shape.shrink_until(|shape| shape.thread_items() * turns <= LOOP_BUDGET))
}

impl Gpu {
    /// `shape`, with no more items than these functions allow.
    pub(super) fn fit_run<const N: usize>(
        &self,
        shape: Shape,
        closures: [&Closure; N],
    ) -> Result<Shape> {
        let quads = shape.quads.min(1 << (unroll_limit(closures) / 4).max(1).ilog2());
        fit_loops(self.fit_threads(Shape { quads, ..shape }), closures)
    }

    /// Shrinks a tile, and as a last resort its workgroup, until it needs no more `bytes` than there are.
    pub(super) fn fit_workgroup_memory(
        &self,
        shape: Shape,
        bytes: impl Fn(Shape) -> u32,
    ) -> Result<Shape> {
        let shape = shape.shrink_until(|shape| self.check_workgroup_memory(bytes(shape)).is_ok());
        let narrower = self.fit_threads(Shape { threads: shape.threads / 2, ..shape });
        match self.check_workgroup_memory(bytes(shape)) {
            Err(_) if narrower != shape => self.fit_workgroup_memory(narrower, bytes),
            fits => fits.map(|()| shape),
        }
    }

    /// `shape` with a workgroup that the device allows, and that holds whole subgroups.
    pub(super) fn fit_threads(&self, shape: Shape) -> Shape {
        let least = self.subgroups.map_or(2, |(_, most)| most);
        Shape { threads: shape.threads.clamp(least, most_threads(&self.limits)), ..shape }
    }

    /// Fails unless a workgroup can have this much memory.
    pub(super) fn check_workgroup_memory(&self, bytes: u32) -> Result<()> {
        let allowed = self.limits.max_compute_workgroup_storage_size;
        Error::check_limit("max_compute_workgroup_storage_size", bytes.into(), allowed.into())
    }
}

pub(super) fn most_threads(limits: &wgpu::Limits) -> u32 {
    let most =
        limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    1 << most.max(2).ilog2()
}
