//! The Rust peers of the CPU backend.
//!
//! Outputs are allocated once. A sort that works in place first copies its input, and that counts.

use std::cmp::Ordering;

use ndarray::{ArrayView1, Zip};
use rayon::prelude::*;
use rdst::RadixSort as _;
use voracious_radix_sort::RadixSort as _;

use crate::answer::{Answer, words};
use crate::trial::{self, Contender, Entered};
use crate::work::{self, Work};

pub const ALL: &[(&str, HostPeer)] = &[
    ("ndarray+rayon", ndarray_with_rayon),
    ("ndarray", ndarray),
    ("rayon", rayon),
    ("serial loop", serial_loop),
    ("rdst", rdst),
    ("voracious", voracious),
    ("sort_unstable", sort_unstable),
    ("faer", super::faer::enter),
    ("prost", super::prost::enter),
    ("ragged-buffer", super::ragged_buffer::enter),
];

/// These peers have no device to keep, so each is only a function.
pub type HostPeer = for<'a> fn(&'a Work) -> Entered<'a>;

impl Contender for HostPeer {
    fn enter<'a>(&'a self, work: &'a Work) -> Entered<'a> {
        self(work)
    }
}

fn ndarray_with_rayon(work: &Work) -> Entered<'_> {
    fn zip<'a>(x: &'a [f32], y: &'a [f32], f: impl Fn(f32, f32) -> f32 + Sync + 'a) -> Entered<'a> {
        filling(vec![0.0; x.len()], move |out: &mut Vec<f32>| {
            let triples = Zip::from(&mut out[..]).and(x).and(y);
            triples.par_for_each(|out, &x, &y| *out = f(x, y));
        })
    }
    match work {
        Work::Axpy { x, y } => zip(x, y, work::axpy),
        Work::Fused { x, y } => zip(x, y, work::fused),
        _ => Ok(None),
    }
}

fn ndarray(work: &Work) -> Entered<'_> {
    match work {
        Work::Sum { x } => filling(vec![0.0], move |sum| sum[0] = ArrayView1::from(x).sum()),
        _ => Ok(None),
    }
}

fn rayon(work: &Work) -> Entered<'_> {
    match work {
        Work::Sum { x } => filling(vec![0.0_f32], |sum| sum[0] = x.par_iter().sum()),
        _ => Ok(None),
    }
}

fn serial_loop(work: &Work) -> Entered<'_> {
    match work {
        Work::Scan { x } => filling(vec![0; x.len()], move |totals| {
            let mut total = 0;
            for (out, item) in totals.iter_mut().zip(x) {
                total += item;
                *out = total;
            }
        }),
        Work::Filter { x, below } => computing(
            (vec![0.0; x.len()], 0),
            move |(kept, count)| {
                // Always storing avoids a branch that could not be predicted.
                let (kept, below, mut next) = (&mut kept[..], *below, 0);
                for &item in x {
                    kept[next] = item;
                    next += usize::from(item < below);
                }
                *count = next;
            },
            |(kept, count)| vec![words(kept[..*count].to_vec())],
        ),
        _ => Ok(None),
    }
}

fn rdst(work: &Work) -> Entered<'_> {
    sorting(work, |keys| keys.radix_sort_unstable(), |pairs| pairs.radix_sort_unstable())
}

fn voracious(work: &Work) -> Entered<'_> {
    sorting(
        work,
        |keys| keys.voracious_mt_sort(rayon::current_num_threads()),
        |pairs| pairs.voracious_mt_sort(rayon::current_num_threads()),
    )
}

fn sort_unstable(work: &Work) -> Entered<'_> {
    sorting(work, <[u32]>::sort_unstable, |pairs| pairs.sort_unstable_by_key(|pair| pair.key))
}

/// A trial that cannot fail and has nothing to wait for.
pub fn computing<'a, S: 'a>(
    state: S,
    call: impl Fn(&mut S) + 'a,
    read: fn(&S) -> Answer,
) -> Entered<'a> {
    let call = move |state: &mut S| {
        call(state);
        Ok(())
    };
    trial::reusing(state, call, |_| Ok(()), move |state| Ok(read(state)))
}

/// A trial whose answer is one array.
pub fn filling<'a, T: bytemuck::Pod>(out: Vec<T>, call: impl Fn(&mut Vec<T>) + 'a) -> Entered<'a> {
    computing(out, call, |out| vec![words(out.clone())])
}

fn sorting(work: &Work, sort_keys: fn(&mut [u32]), sort_pairs: fn(&mut [Pair])) -> Entered<'_> {
    match work {
        Work::Sort { keys } => filling(Vec::new(), move |sorted| {
            sorted.clone_from(keys);
            sort_keys(sorted);
        }),
        Work::SortPairs { keys, values } => {
            let pair = |(&key, &value)| Pair { key, value };
            let pairs: Vec<Pair> = keys.iter().zip(values).map(pair).collect();
            computing(
                Vec::new(),
                move |sorted: &mut Vec<Pair>| {
                    sorted.clone_from(&pairs);
                    sort_pairs(sorted);
                },
                |sorted| {
                    let (keys, values) = sorted.iter().map(|pair| (pair.key, pair.value)).unzip();
                    vec![keys, values]
                },
            )
        }
        _ => Ok(None),
    }
}

/// A key and its value, compared by the key alone.
#[derive(Clone, Copy)]
struct Pair {
    key: u32,
    value: u32,
}

impl PartialEq for Pair {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl PartialOrd for Pair {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.key.partial_cmp(&other.key)
    }
}

impl rdst::RadixKey for Pair {
    const LEVELS: usize = 4;

    fn get_level(&self, level: usize) -> u8 {
        self.key.get_level(level)
    }
}

impl voracious_radix_sort::Radixable<u32> for Pair {
    type Key = u32;

    fn key(&self) -> u32 {
        self.key
    }
}
