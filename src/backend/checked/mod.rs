//! The checked backend: the GPU runs each primitive, and the CPU runs it again from the same inputs.
//!
//! The GPU's results are the ones that are kept, so rounding never builds up between the two. Where
//! they differ, the primitive runs once more with [error bounds](bounds), and a difference past its
//! bound becomes a fault of the primitive's outputs.

mod bounds;
mod compare;
mod rewrite;
mod rounding;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use half::f16;
use rustc_hash::FxHashSet;

use self::compare::Verdict;
use super::buffer::Health;
use super::cpu::{Cpu, contents};
use super::gpu::Gpu;
use super::{Buffer, Column, Command, Extent, Primitive};
use crate::ir::Type;
use crate::{Error, Result};

/// How far the checked backend lets the GPU's floats be from the CPU's.
///
/// Each is a relative error for one operation, and is carried through the kernel. A sum may be off
/// by the tolerance times the sum of its absolute terms. Integers must match exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// For `f16`. The default is 1e-2.
    pub f16: f64,
    /// For `f32`. The default is 1e-5.
    pub f32: f64,
    /// For `f64`. The default is 1e-13.
    pub f64: f64,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { f16: 1e-2, f32: 1e-5, f64: 1e-13 }
    }
}

impl Tolerance {
    /// The tolerance for a type, its least normal number, and its greatest finite one.
    fn limits(self, ty: Type) -> [f64; 3] {
        match ty {
            Type::F16 => [self.f16, f16::MIN_POSITIVE.into(), f16::MAX.into()],
            Type::F32 => [self.f32, f32::MIN_POSITIVE.into(), f32::MAX.into()],
            _ => [self.f64, f64::MIN_POSITIVE, f64::MAX],
        }
    }
}

/// What the checked backend has found so far, in primitives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Validation {
    /// Both backends gave the same results, within the tolerance, or the same fault.
    pub agreed: u64,
    /// They differed, but only after a choice that rounding could have tipped either way, by the
    /// order of atomic operations, or by which of several faults they reported.
    pub inconclusive: u64,
    /// They differed, and the outputs carry an [`Error::Mismatch`].
    pub mismatched: u64,
}

pub(crate) struct Checked {
    cpu: Cpu,
    tolerance: Tolerance,
    counts: [AtomicU64; 3],
}

/// Copies on the CPU of buffers on the GPU.
struct Mirror(Vec<(Buffer, Buffer)>);

impl Mirror {
    fn column(&self, column: &Column) -> Column {
        let copy = self.0.iter().find(|(original, _)| *original == column.buffer);
        Column { buffer: copy.expect("every buffer was copied").1.clone(), ..column.clone() }
    }

    /// The same primitive on the CPU, with copies of its own of whatever it writes.
    fn primitive(&self, cpu: &Cpu, primitive: &Primitive) -> Result<Primitive> {
        let copy = |(original, copy): &(Buffer, Buffer)| {
            let is_written = primitive.outputs().any(|output| output.buffer == *original);
            Ok((
                original.clone(),
                if is_written { cpu.upload(contents(copy))? } else { copy.clone() },
            ))
        };
        let mirror = Self(self.0.iter().map(copy).collect::<Result<_>>()?);
        Ok(primitive.map_columns(|column| mirror.column(column)))
    }
}

impl Checked {
    pub fn new(tolerance: Tolerance) -> Self {
        Self { cpu: Cpu::new(), tolerance, counts: Default::default() }
    }

    pub fn validation(&self) -> Validation {
        let [agreed, inconclusive, mismatched] =
            self.counts.each_ref().map(|count| count.load(Ordering::Relaxed));
        Validation { agreed, inconclusive, mismatched }
    }

    pub(super) fn run(&self, gpu: &Gpu, command: &Command) -> Result<()> {
        let Command { primitive, at } = command;
        let inputs = self.mirror(gpu, primitive.accesses().map(|(column, _)| column))?;
        gpu.run(command)?;
        // An input that has faulted leaves nothing to compare.
        let Ok(inputs) = inputs else { return Ok(()) };
        let on_gpu = self.mirror(gpu, primitive.outputs())?;
        let on_cpu = || inputs.primitive(&self.cpu, primitive);

        let gpu_outputs =
            on_gpu.map(|mirror| primitive.outputs().map(|column| mirror.column(column)).collect());
        let count = match compare::judge(&self.cpu, self.tolerance, on_cpu, gpu_outputs)? {
            Verdict::Agreed => &self.counts[0],
            Verdict::Inconclusive => &self.counts[1],
            Verdict::Differed { index, gpu, cpu } => {
                let mismatch = Error::Mismatch { primitive: primitive.name(), index, gpu, cpu, at };
                primitive.set_health(&Health::Failed(Box::new(mismatch)));
                &self.counts[2]
            }
        };
        count.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }

    /// Copies the buffers under `columns` to the CPU, or finds the fault that one of them carries.
    fn mirror<'a>(
        &self,
        gpu: &Gpu,
        columns: impl Iterator<Item = &'a Column>,
    ) -> Result<Result<Mirror>> {
        let (mut copies, mut seen) = (Vec::<(Buffer, Buffer)>::new(), FxHashSet::default());
        for Column { buffer, .. } in columns.filter(|c| seen.insert(Arc::as_ptr(&c.buffer.0))) {
            // Another slot on the same memory has faults of its own, and nothing more to copy.
            let is_new = !copies.iter().any(|(original, _)| original == buffer);
            let words = Extent::exactly(if is_new { (buffer.bytes / 4) as u32 } else { 0 });
            let column = Column::new(buffer.clone(), Type::U32);
            match gpu.read(&[(&column, &words)], |bytes: &[&[u8]]| bytes[0].to_vec()).wait() {
                Ok(bytes) if is_new => copies.push((buffer.clone(), self.cpu.upload(&bytes)?)),
                Ok(_) => {}
                Err(error @ (Error::Device { .. } | Error::OutOfMemory { .. })) => {
                    return Err(error);
                }
                Err(fault) => return Ok(Err(fault)),
            }
        }
        Ok(Ok(Mirror(copies)))
    }
}
