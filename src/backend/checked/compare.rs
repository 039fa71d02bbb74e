//! Decides whether the GPU's outputs are as good as the CPU's.

use bytemuck::pod_read_unaligned;

use super::Tolerance;
use super::bounds::Bounds;
use crate::backend::cpu::{Cpu, by_storage, contents};
use crate::backend::{Column, Primitive};
use crate::ir::{Lane, Stored};
use crate::{Error, Result};

pub(super) enum Verdict {
    Agreed,
    Inconclusive,
    Differed { index: usize, gpu: String, cpu: String },
}

/// `on_cpu` gives the primitive afresh. `on_gpu` holds what the GPU made of its outputs, or its fault.
pub(super) fn judge(
    cpu: &Cpu,
    tolerance: Tolerance,
    on_cpu: impl Fn() -> Result<Primitive>,
    on_gpu: Result<Vec<Column>>,
) -> Result<Verdict> {
    let primitive = on_cpu()?;
    cpu.run(&primitive)?;
    let cpu_fault = primitive.outputs().find_map(|column| column.buffer.failure());
    let outputs = match (on_gpu, cpu_fault) {
        // With several faults, the backends may meet them in different passes.
        (Err(gpu), Some(cpu)) => {
            return Ok(if gpu == *cpu { Verdict::Agreed } else { Verdict::Inconclusive });
        }
        (Ok(outputs), None) => outputs,
        // The driver has cut a loop short, which the outputs already say.
        (Err(Error::Limit { .. }), None) => return Ok(Verdict::Inconclusive),
        _ if Bounds::of(cpu, tolerance, &on_cpu()?)?.is_all_in_doubt() => {
            return Ok(Verdict::Inconclusive);
        }
        (on_gpu, cpu_fault) => {
            let describe = |fault: Option<Error>| {
                fault.map_or("no fault".into(), |fault| format!("the fault \"{fault}\""))
            };
            return Ok(Verdict::Differed {
                index: 0,
                gpu: describe(on_gpu.err()),
                cpu: describe(cpu_fault.map(|fault| *fault)),
            });
        }
    };
    let pairs = || outputs.iter().zip(primitive.outputs());
    if pairs().all(|(gpu, cpu)| contents(&gpu.buffer) == contents(&cpu.buffer)) {
        return Ok(Verdict::Agreed);
    }

    let bounds = Bounds::of(cpu, tolerance, &on_cpu()?)?;
    if bounds.is_all_in_doubt() {
        return Ok(Verdict::Inconclusive);
    }
    let mut verdict = Verdict::Agreed;
    for (output, (gpu, cpu)) in pairs().enumerate() {
        let ty = cpu.ty;
        for (index, ((gpu, cpu), bound)) in
            bits(gpu).zip(bits(cpu)).zip(bounds.of_output(output)).enumerate()
        {
            let is_close = |(a, b): (f64, f64)| {
                a == b
                    || (a.is_nan() && b.is_nan())
                    || (bound.is_finite() && (a - b).abs() <= bound)
            };
            if gpu == cpu || ty.float(gpu).zip(ty.float(cpu)).is_some_and(is_close) {
                continue;
            }
            if bound.is_finite() {
                return Ok(Verdict::Differed { index, gpu: ty.show(gpu), cpu: ty.show(cpu) });
            }
            verdict = Verdict::Inconclusive;
        }
    }
    Ok(verdict)
}

/// The bits, as a kernel holds them, of every value that a column has in its buffer.
pub(super) fn bits(column: &Column) -> impl Iterator<Item = u64> {
    let (ty, values) = (column.ty, contents(&column.buffer).chunks_exact(column.ty.size()));
    let values = values.skip(column.offset as usize).step_by(column.stride as usize);
    values.map(move |bytes| by_storage!(ty, S => pod_read_unaligned::<S>(bytes).widen().to_word()))
}
