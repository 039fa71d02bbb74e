//! Compiled loops for reducing and scanning with one commutative builtin, such as a sum.

use std::marker::PhantomData;

use bytemuck::{cast_slice, cast_slice_mut};

use super::loops::vectorised;
use crate::ir::{Lane, Meaning};

/// The loops for one builtin on one type, over at most a block of values. Scalars travel as bits.
pub(super) trait Native: Send + Sync {
    fn pair(&self, a: u64, b: u64) -> u64;

    fn total(&self, identity: u64, values: &[u8]) -> u64;

    /// Writes the inclusive prefixes, each after `seed`. Returns the total, without `seed`.
    fn scan(&self, identity: u64, seed: u64, values: &[u8], out: &mut [u8]) -> u64;

    /// Writes the total of each row. The values start at item `first`, as does the first row.
    fn rows(&self, identity: u64, values: &[u8], first: u32, ends: &[u32], out: &mut [u8]);
}

/// Compiles a builtin to [`Native`] loops, if it is commutative.
pub(super) struct Natively;

impl Meaning for Natively {
    type Output = Option<Box<dyn Native>>;

    fn any<A: Lane, R: Lane>(self, _: impl Fn(A, A) -> R + Copy + Send + Sync + 'static) -> Self::Output {
        None
    }

    fn commutative<A: Lane>(self, f: impl Fn(A, A) -> A + Copy + Send + Sync + 'static) -> Self::Output {
        Some(Box::new(Loops(f, PhantomData)))
    }
}

struct Loops<A, F>(F, PhantomData<A>);

/// The lanes in a vector of 32-bit values.
const WIDTH: usize = 8;

impl<A: Lane, F: Fn(A, A) -> A> Loops<A, F> {
    #[inline(always)]
    fn zip<const N: usize>(&self, a: [A; N], b: [A; N]) -> [A; N] {
        std::array::from_fn(|k| self.0(a[k], b[k]))
    }

    #[inline(always)]
    fn across(&self, v: [A; WIDTH]) -> A {
        let half = self.zip([v[0], v[1], v[2], v[3]], [v[4], v[5], v[6], v[7]]);
        self.0(self.0(half[0], half[2]), self.0(half[1], half[3]))
    }

    /// The total of the first `len` values. Reading a little past them saves a loop of unpredictable length.
    #[inline(always)]
    fn prefix_total(&self, identity: A, values: &[A], len: usize) -> A {
        let mut sums = [identity; WIDTH];
        let mut done = 0;
        if len >= 4 * WIDTH {
            let (groups, _) = values[..len].as_chunks::<{ 4 * WIDTH }>();
            let wide = groups.iter().fold([identity; 4 * WIDTH], |wide, group| self.zip(wide, *group));
            sums = wide.as_chunks().0.iter().fold(sums, |sums, part| self.zip(sums, *part));
            done = 4 * WIDTH * groups.len();
        }
        while let Some(window) = values[done..].first_chunk::<WIDTH>() {
            let left = (len - done) as u32;
            sums = self.zip(sums, std::array::from_fn(|k| if (k as u32) < left { window[k] } else { identity }));
            if left as usize <= WIDTH {
                return self.across(sums);
            }
            done += WIDTH;
        }
        values[done..len].iter().fold(self.across(sums), |total, &value| self.0(total, value))
    }
}

impl<A: Lane, F: Fn(A, A) -> A + Send + Sync> Native for Loops<A, F> {
    fn pair(&self, a: u64, b: u64) -> u64 {
        self.0(A::from_word(a), A::from_word(b)).to_word()
    }

    fn total(&self, identity: u64, values: &[u8]) -> u64 {
        let values = cast_slice(values);
        vectorised(#[inline(always)] || self.prefix_total(A::from_word(identity), values, values.len())).to_word()
    }

    fn scan(&self, identity: u64, seed: u64, values: &[u8], out: &mut [u8]) -> u64 {
        let (values, out) = (cast_slice::<u8, A>(values), cast_slice_mut::<u8, A>(out));
        let (seed, mut total) = (A::from_word(seed), A::from_word(identity));
        // Each short run starts afresh, so that runs overlap in time and floats lose less.
        let mut scan_run = |run: &[A], out: &mut [A]| {
            let (before, mut local) = (self.0(seed, total), A::from_word(identity));
            for (out, &value) in out.iter_mut().zip(run) {
                local = self.0(local, value);
                *out = self.0(before, local);
            }
            total = self.0(total, local);
        };
        let ((runs, rest), (outs, out_rest)) = (values.as_chunks::<16>(), out[..values.len()].as_chunks_mut::<16>());
        runs.iter().zip(outs).for_each(|(run, out)| scan_run(run, out));
        scan_run(rest, out_rest);
        total.to_word()
    }

    fn rows(&self, identity: u64, values: &[u8], first: u32, ends: &[u32], out: &mut [u8]) {
        let (values, out) = (cast_slice::<u8, A>(values), cast_slice_mut::<u8, A>(out));
        vectorised(#[inline(always)] || {
            let mut start = first;
            for (out, &end) in out.iter_mut().zip(ends) {
                *out = self.prefix_total(A::from_word(identity), &values[(start - first) as usize..], (end - start) as usize);
                start = end;
            }
        });
    }
}
