//! massively, on CubeCL's wgpu runtime.

use cubecl::prelude::*;
use cubecl::wgpu::{WgpuDevice, WgpuRuntime};
use massively::op::{BinaryPredicateOp, ReductionOp, UnaryOp};
use massively::seg::{Executable, ForEachSegment, Reduce, SegmentIterator, Sort};
use massively::vector::{copy_where, inclusive_scan, map, radix_sort_by_key, reduce};
use massively::{DeviceVec, Executor, MFlag, MStorage, lazy, zip2};

use crate::answer::{Answer, words};
use crate::ragged::{Operation, RaggedWork};
use crate::trial::{self, Contender, Entered};
use crate::work::Work;

pub struct Massively {
    exec: Executor<WgpuRuntime>,
}

impl Massively {
    pub fn open() -> Self {
        Self { exec: Executor::new(WgpuDevice::DefaultDevice) }
    }

    fn trial<'a, T: 'a>(
        &'a self,
        call: impl Fn() -> Result<T, massively::Error> + 'a,
        read: impl Fn(&T) -> anyhow::Result<Answer> + 'a,
    ) -> Entered<'a> {
        trial::returning(move || Ok(call()?), || Ok(self.exec.sync()?), read)
    }
}

impl Contender for Massively {
    fn enter<'a>(&'a self, work: &'a Work) -> Entered<'a> {
        let exec = &self.exec;
        let floats = |items: &DeviceVec<WgpuRuntime, f32>| Ok(vec![words(exec.to_host(items)?)]);
        let integers = |items: &DeviceVec<WgpuRuntime, u32>| Ok(vec![exec.to_host(items)?]);
        match work {
            Work::Axpy { x, y } => {
                let (x, y) = (exec.to_device(x), exec.to_device(y));
                self.trial(move || map(exec, zip2(x.slice(..), y.slice(..)), Axpy), floats)
            }
            Work::Fused { x, y } => {
                let (x, y) = (exec.to_device(x), exec.to_device(y));
                self.trial(move || map(exec, zip2(x.slice(..), y.slice(..)), Fused), floats)
            }
            Work::Sum { x } => {
                let x = exec.to_device(x);
                let sum = move || reduce(exec, x.slice(..), 0.0, Add);
                self.trial(sum, |&sum| Ok(vec![words(vec![sum])]))
            }
            Work::Scan { x } => {
                let x = exec.to_device(x);
                self.trial(move || inclusive_scan(exec, x.slice(..), Add), integers)
            }
            Work::Filter { x, below } => {
                let (x, len) = (exec.to_device(x), x.len() as u32);
                let filter = move || {
                    let pairs = zip2(x.slice(..), lazy::constant(*below).take(len));
                    copy_where(exec, x.slice(..), lazy::map(pairs, Less))
                };
                self.trial(filter, floats)
            }
            Work::Sort { keys } => {
                // Its radix sort returns only the values, so the keys ride along as values too.
                let keys = exec.to_device(keys);
                let sort = move || radix_sort_by_key(exec, keys.slice(..), keys.slice(..));
                self.trial(sort, integers)
            }
            Work::SortPairs { keys, values } => {
                let (keys, values) = (exec.to_device(keys), exec.to_device(values));
                let sort = move || {
                    let pairs = zip2(keys.slice(..), values.slice(..));
                    radix_sort_by_key(exec, keys.slice(..), pairs).map(MStorage::into_columns)
                };
                self.trial(sort, |(keys, values)| {
                    Ok(vec![exec.to_host(keys)?, exec.to_host(values)?])
                })
            }
            Work::SumRows { values, offsets } => {
                let (values, offsets) = (exec.to_device(values), exec.to_device(offsets));
                let sums = move || {
                    let rows = SegmentIterator::new(values.slice(..), offsets.slice(..));
                    ForEachSegment(Reduce(Add, 0.0_f32)).run(exec, rows)
                };
                self.trial(sums, floats)
            }
            Work::Ragged(RaggedWork {
                operation: Operation::SortRows, values, offsets, ..
            }) => {
                let (values, offsets) = (exec.to_device(values), exec.to_device(offsets));
                let sort = move || {
                    let rows = SegmentIterator::new(values.slice(..), offsets.slice(..));
                    ForEachSegment(Sort(Less)).run(exec, rows).map(|sorted| sorted.into_parts().0)
                };
                self.trial(sort, floats)
            }
            _ => Ok(None),
        }
    }
}

struct Axpy;

#[cube]
impl UnaryOp<(f32, f32)> for Axpy {
    type Output = f32;

    fn apply(pair: (f32, f32)) -> f32 {
        pair.0 * 2.5 + pair.1
    }
}

struct Fused;

#[cube]
impl UnaryOp<(f32, f32)> for Fused {
    type Output = f32;

    fn apply(pair: (f32, f32)) -> f32 {
        (pair.0 * pair.0 + pair.1).sqrt() * pair.1.exp()
    }
}

struct Less;

#[cube]
impl UnaryOp<(f32, f32)> for Less {
    type Output = MFlag;

    fn apply(pair: (f32, f32)) -> MFlag {
        massively::flag::from_bool(pair.0 < pair.1)
    }
}

#[cube]
impl BinaryPredicateOp<f32> for Less {
    fn apply(left: f32, right: f32) -> MFlag {
        massively::flag::from_bool(left < right)
    }
}

struct Add;

#[cube]
impl ReductionOp<f32> for Add {
    fn apply(left: f32, right: f32) -> f32 {
        left + right
    }
}

#[cube]
impl ReductionOp<u32> for Add {
    fn apply(left: u32, right: u32) -> u32 {
        left + right
    }
}
