//! lampshade, through its recording API. It knows only `u32`, so floats reach it as integers.

use anyhow::Result;
use lampshade::{
    Compactor, Context, KeyValueSorter, MaskGenerator, Reducer, Scanner, Sorter, U32Predicate,
    U32Reduction,
};

use super::gpu::Gpu;
use crate::answer::words;
use crate::trial::{Contender, Entered};
use crate::work::Work;

pub struct Lampshade {
    gpu: Gpu,
    context: Context,
}

impl Lampshade {
    /// lampshade chooses its kernels by the `features` of the device.
    pub fn open(features: wgpu::Features) -> Result<Self> {
        let gpu = Gpu::open(features)?;
        let context = Context {
            adapter_info: gpu.info.clone(),
            device: gpu.device.clone(),
            queue: gpu.queue.clone(),
        };
        Ok(Self { gpu, context })
    }

    /// The items on the device, and room for as many.
    fn input_and_output<T: bytemuck::Pod>(&self, items: &[T]) -> (wgpu::Buffer, wgpu::Buffer) {
        (self.gpu.upload(items), self.gpu.storage(size_of_val(items) as u64))
    }
}

impl Contender for Lampshade {
    fn enter<'a>(&'a self, work: &'a Work) -> Entered<'a> {
        let Self { gpu, context } = self;
        let len = work.items() as u32;
        match work {
            Work::Sum { x } => {
                // A wrapping sum is also right for signed integers.
                let x = gpu.upload(&x.iter().map(|&item| item as i32).collect::<Vec<_>>());
                let sum = gpu.storage(4);
                let mut reducer = Reducer::from_context(context);
                gpu.trial(
                    vec![sum.clone()],
                    move |encoder| {
                        Ok(reducer.record_reduce(encoder, &x, &sum, len, U32Reduction::Sum)?)
                    },
                    |sum| Ok(vec![words(vec![sum[0][0] as i32 as f32])]),
                )
            }
            Work::Scan { x } => {
                let (x, totals) = self.input_and_output(x);
                let mut scanner = Scanner::from_context(context);
                gpu.trial(
                    vec![totals.clone()],
                    move |encoder| Ok(scanner.record_scan(encoder, &x, &totals, len)?),
                    Ok,
                )
            }
            Work::Filter { x, below } => {
                // Floats that are not negative are ordered as their bits are.
                let keep = U32Predicate::LessThan(below.to_bits());
                let (x, kept) = self.input_and_output(x);
                let (mask, count) = (gpu.storage(x.size()), gpu.storage(4));
                let masker = MaskGenerator::from_context(context);
                let mut compactor = Compactor::from_context(context);
                gpu.trial(
                    vec![kept.clone(), count.clone()],
                    move |encoder| {
                        masker.record_mask(encoder, &x, &mask, len, keep)?;
                        Ok(compactor.record_compact(encoder, &x, &mask, &kept, &count, len)?)
                    },
                    |mut outputs| {
                        let count = outputs.remove(1)[0];
                        outputs[0].truncate(count as usize);
                        Ok(outputs)
                    },
                )
            }
            Work::Sort { keys } => {
                let (keys, sorted) = self.input_and_output(keys);
                let mut sorter = Sorter::from_context(context);
                gpu.trial(
                    vec![sorted.clone()],
                    move |encoder| Ok(sorter.record_sort(encoder, &keys, &sorted, len)?),
                    Ok,
                )
            }
            Work::SortPairs { keys, values } => {
                // Interleaved pairs are its own layout, and the one that it sorts out of place.
                let pairs: Vec<_> = keys.iter().zip(values).map(|(&k, &v)| [k, v]).collect();
                let (pairs, sorted) = self.input_and_output(&pairs);
                let mut sorter = KeyValueSorter::from_context(context);
                gpu.trial(
                    vec![sorted.clone()],
                    move |encoder| Ok(sorter.record_sort(encoder, &pairs, &sorted, len)?),
                    |sorted| {
                        let (keys, values) =
                            sorted[0].chunks(2).map(|pair| (pair[0], pair[1])).unzip();
                        Ok(vec![keys, values])
                    },
                )
            }
            _ => Ok(None),
        }
    }
}
