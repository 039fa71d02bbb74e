//! The kinds of work that a contender can be given, with their inputs and their right answers.

use bytemuck::cast_slice;
use rayon::prelude::*;

use crate::answer::Column::{self, Floats, Integers, Iterate};
use crate::cg;
use crate::events::EventsWork;
use crate::mtx::MtxWork;
use crate::ragged::RaggedWork;
use crate::records::RecordsWork;
use crate::sparse::SparseWork;

/// An operation and its inputs. Every contender must leave the inputs as they are.
pub enum Work {
    /// `2.5 x + y`.
    Axpy {
        x: Vec<f32>,
        y: Vec<f32>,
    },
    /// `sqrt(x x + y) exp(y)`.
    Fused {
        x: Vec<f32>,
        y: Vec<f32>,
    },
    /// The total of whole numbers.
    Sum {
        x: Vec<f32>,
    },
    /// Inclusive running totals.
    Scan {
        x: Vec<u32>,
    },
    /// The items under a threshold, in order. None is negative.
    Filter {
        x: Vec<f32>,
        below: f32,
    },
    /// The keys in ascending order.
    Sort {
        keys: Vec<u32>,
    },
    /// The keys in ascending order, and their values.
    SortPairs {
        keys: Vec<u32>,
        values: Vec<u32>,
    },
    /// The total of each row.
    SumRows {
        values: Vec<f32>,
        offsets: Vec<u32>,
    },
    Ragged(RaggedWork),
    Sparse(SparseWork),
    Events(EventsWork),
    ReadMtx(MtxWork),
    ReadRecords(RecordsWork),
    /// [`STEPS`] dispatches that each make every item `3 x + 1`, wrapping. The first reads `x`, and
    /// the rest work in place.
    Steps {
        x: Vec<u32>,
    },
}

pub const STEPS: usize = 20;

pub fn axpy(x: f32, y: f32) -> f32 {
    x * 2.5 + y
}

pub fn fused(x: f32, y: f32) -> f32 {
    (x * x + y).sqrt() * y.exp()
}

impl Work {
    /// The operation's name, and the bytes of its inputs with the main array first.
    pub fn describe(&self) -> (&'static str, Vec<&[u8]>) {
        match self {
            Self::Axpy { x, y } => ("axpy", vec![cast_slice(x), cast_slice(y)]),
            Self::Fused { x, y } => ("fused", vec![cast_slice(x), cast_slice(y)]),
            Self::Sum { x } => ("sum", vec![cast_slice(x)]),
            Self::Steps { x } => ("steps", vec![cast_slice(x)]),
            Self::Scan { x } => ("scan", vec![cast_slice(x)]),
            Self::Filter { x, below } => ("filter", vec![cast_slice(x), bytemuck::bytes_of(below)]),
            Self::Sort { keys } => ("sort", vec![cast_slice(keys)]),
            Self::SortPairs { keys, values } => {
                ("sort_pairs", vec![cast_slice(keys), cast_slice(values)])
            }
            Self::SumRows { values, offsets } => {
                ("sum_rows", vec![cast_slice(values), cast_slice(offsets)])
            }
            Self::Ragged(work) => work.describe(),
            Self::Sparse(work) => work.describe(),
            Self::Events(work) => work.describe(),
            Self::ReadRecords(work) => ("read_records", vec![&work.file]),
            Self::ReadMtx(work) => ("read_mtx", vec![work.text.as_bytes()]),
        }
    }

    /// The length of the main array, or the entries or records of a file.
    pub fn items(&self) -> usize {
        match self {
            Self::ReadMtx(work) => work.entries.len(),
            Self::ReadRecords(work) => work.records,
            _ => self.describe().1[0].len() / size_of::<u32>(),
        }
    }

    /// The iterations in a call, of which one is reported.
    pub fn turns(&self) -> u32 {
        if matches!(self, Self::Sparse(SparseWork::Cg { .. })) { cg::TURNS } else { 1 }
    }

    /// The least that any method must move: each input read once, and each output written once.
    pub fn bytes_moved(&self, expected: &[Column]) -> usize {
        let read = self.describe().1.into_iter().map(<[u8]>::len);
        let written = expected.iter().map(|column| match column {
            Integers(items) => size_of_val(&items[..]),
            Floats(items) | Iterate(items) => size_of_val(&items[..]),
        });
        read.chain(written).sum()
    }

    pub fn expected(&self) -> Vec<Column> {
        match self {
            Self::Axpy { x, y } => vec![elementwise(x, y, axpy)],
            Self::Fused { x, y } => vec![elementwise(x, y, fused)],
            Self::Sum { x } => vec![Floats(vec![x.par_iter().sum()])],
            Self::Scan { x } => {
                let totals = x.iter().scan(0, |total, item| {
                    *total += item;
                    Some(*total)
                });
                vec![Integers(totals.collect())]
            }
            Self::Steps { x } => {
                let last = |&x: &u32| (0..STEPS).fold(x, |x, _| x.wrapping_mul(3).wrapping_add(1));
                vec![Integers(x.iter().map(last).collect())]
            }
            Self::Filter { x, below } => {
                let kept = x.par_iter().copied().filter(|item| item < below);
                vec![Floats(kept.collect())]
            }
            Self::Sort { keys } => {
                let mut keys = keys.clone();
                keys.par_sort_unstable();
                vec![Integers(keys)]
            }
            Self::SortPairs { keys, values } => {
                let mut pairs: Vec<_> =
                    keys.par_iter().zip(values).map(|(&k, &v)| (k, v)).collect();
                pairs.par_sort_unstable();
                let (keys, values) = pairs.into_par_iter().unzip();
                vec![Integers(keys), Integers(values)]
            }
            Self::SumRows { values, offsets } => {
                let total = |ends: &[u32]| values[ends[0] as usize..ends[1] as usize].iter().sum();
                vec![Floats(offsets.par_windows(2).map(total).collect())]
            }
            Self::Ragged(work) => work.expected(),
            Self::Sparse(work) => work.expected(),
            Self::Events(work) => work.expected(),
            Self::ReadMtx(work) => work.expected(),
            Self::ReadRecords(work) => work.expected(),
        }
    }
}

fn elementwise(x: &[f32], y: &[f32], f: fn(f32, f32) -> f32) -> Column {
    Floats(x.par_iter().zip(y).map(|(&x, &y)| f(x, y)).collect())
}
