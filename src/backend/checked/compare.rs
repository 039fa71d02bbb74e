//! Decides whether the GPU's outputs are as good as the CPU's.

use bytemuck::cast_slice;

use super::Tolerance;
use super::bounds::Bounds;
use crate::Result;
use crate::backend::cpu::{Cpu, contents};
use crate::backend::{Column, Primitive};

pub(super) enum Verdict {
    Agreed,
    Inconclusive,
    Differed { index: usize, gpu: String, cpu: String },
}

/// `primitive` has run on the CPU. `on_gpu` holds what the GPU made of its outputs, or its fault.
pub(super) fn judge(
    cpu: &Cpu,
    tolerance: Tolerance,
    primitive: &Primitive,
    on_gpu: Result<Vec<Column>>,
) -> Result<Verdict> {
    let cpu_fault = primitive.outputs().find_map(|column| column.buffer.failure());
    let outputs = match (on_gpu, cpu_fault) {
        // With several faults, the backends may meet them in different passes.
        (Err(gpu), Some(cpu)) => {
            return Ok(if gpu == *cpu { Verdict::Agreed } else { Verdict::Inconclusive });
        }
        (Ok(outputs), None) => outputs,
        _ if Bounds::of(cpu, tolerance, primitive)?.is_all_in_doubt() => {
            return Ok(Verdict::Inconclusive);
        }
        (on_gpu, cpu_fault) => {
            let describe = |fault: Option<crate::Error>| {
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

    let bounds = Bounds::of(cpu, tolerance, primitive)?;
    if bounds.is_all_in_doubt() {
        return Ok(Verdict::Inconclusive);
    }
    let mut verdict = Verdict::Agreed;
    for (gpu, cpu) in pairs() {
        let ty = cpu.ty;
        for (index, ((gpu, cpu), bound)) in
            bits(gpu).zip(bits(cpu)).zip(bounds.of_column(cpu)).enumerate()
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

/// The bits of every value that a column has in its buffer.
pub(super) fn bits(column: &Column) -> impl Iterator<Item = u64> {
    let words: &[u32] = cast_slice(contents(&column.buffer));
    let values = words
        .chunks_exact(column.ty.size() / 4)
        .skip(column.offset as usize)
        .step_by(column.stride as usize);
    values.map(|words| words.iter().rfold(0, |high, &word| high << 32 | u64::from(word)))
}
