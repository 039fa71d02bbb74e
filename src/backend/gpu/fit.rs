//! Fits the tuning's shapes to a kernel's elements and functions, and to the device's limits.

use super::wgsl::native_atomic;
use super::{Gpu, Shape};
use crate::backend::Closure;
use crate::ir::{Builtin, Function, Inst, Op, Type};
use crate::{Error, Result};

/// About the most IR instructions that a skeleton writes out. Longer kernels take fewer items at a
/// time, which keeps their compile times down, and costs little beside their own work.
const UNROLL_BUDGET: u32 = 2048;
/// The largest tile for functions that loop, whose items are worth spreading widely.
const LOOPING_TILE: u32 = 1024;

/// The 32-bit words in an element.
pub(super) fn words(types: &[Type]) -> u32 {
    types.iter().map(|ty| ty.words() as u32).sum()
}

/// How many items a thread can have written out for these functions.
pub(super) fn unroll_limit<'a>(closures: impl IntoIterator<Item = &'a Closure>) -> u32 {
    let weights = closures.into_iter().map(|closure| weight(&closure.function));
    UNROLL_BUDGET / weights.fold(0, u32::saturating_add).max(1)
}

/// Whether a function does so much for an item that it is not worth writing out for a quad.
pub(super) fn is_heavy(function: &Function) -> bool {
    weight(function) > UNROLL_BUDGET / 4
}

/// Roughly what it costs a driver to compile a function, in instructions.
fn weight(function: &Function) -> u32 {
    let weight = |inst: &Inst| match (inst.op, inst.ty) {
        (Op::Apply(builtin), Some(ty)) => builtin.weight(ty),
        (Op::Loop | Op::Rank(_) | Op::Search(_), _) => UNROLL_BUDGET,
        (Op::Call(callee), _) => function.callees[callee].function().map_or(64, |_| UNROLL_BUDGET),
        (op, _) if op.column().is_some() => 8,
        _ => 1,
    };
    function.insts.iter().map(weight).fold(0, u32::saturating_add)
}

/// Whether a function's WGSL may loop.
pub(super) fn has_loops(function: &Function) -> bool {
    function.has_foreign_loops()
        || function.any(&|inst| match (inst.op, inst.ty) {
            (Op::Apply(Builtin::Rem), Some(ty)) => ty.is_float(),
            (Op::Atomic(_, update), Some(ty)) => native_atomic(update, ty).is_none(),
            (op, _) => matches!(op, Op::Loop | Op::Rank(_) | Op::Search(_)),
        })
}

/// An upper bound on the size of an element in workgroup memory, with its padding.
pub(super) fn element_bytes(types: &[Type]) -> u32 {
    (types.iter().map(|ty| ty.lane_size()).max().unwrap_or(0) * types.len()) as u32
}

impl Gpu {
    /// `shape`, with no more items than these functions allow.
    pub(super) fn fit_run<const N: usize>(&self, shape: Shape, closures: [&Closure; N]) -> Shape {
        let quads = shape.quads.min(1 << (unroll_limit(closures) / 4).max(1).ilog2());
        let shape = self.fit_threads(Shape { quads, ..shape });
        match closures.iter().any(|closure| has_loops(&closure.function)) {
            // A thread's items share its turns.
            true if self.caps_loops => shape.shrink_until(|_| false),
            true => shape.shrink_until(|shape| shape.tile() <= LOOPING_TILE),
            false => shape,
        }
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
