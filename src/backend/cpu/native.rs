//! Compiled loops for reducing and scanning with one commutative builtin, such as a sum.

use std::hint::black_box;

use bytemuck::{cast_slice, cast_slice_mut};

use super::avx2::prefix_sums;
use super::loops::vectorised;
use super::wide::Rows;
use crate::ir::{Lane, Meaning};

/// The loops for one builtin on one type, over at most a block of values. Scalars travel as bits.
pub(super) trait Native: Send + Sync {
    fn pair(&self, a: u64, b: u64) -> u64;

    fn total(&self, identity: u64, values: &[u8]) -> u64;

    /// Writes the inclusive prefixes after the first value of `out`, which they all start from.
    fn scan(&self, identity: u64, values: &[u8], out: &mut [u8]);

    /// Like [`scan`](Self::scan), starting afresh wherever `heads` is not zero.
    fn restart(&self, values: &[u8], heads: &[u32], out: &mut [u8]);

    /// Writes the total of each row. The values start at item `first`, as does the first row.
    fn rows(&self, identity: u64, values: &[u8], first: u32, ends: &[u32], out: &mut [u8]);

    /// Combines the features of each of `rows` with what `out` holds for it.
    fn absorb_rows(&self, values: &[u8], rows: Rows<'_>, out: &mut [u8]);
}

/// Compiles a builtin to [`Native`] loops, if it is commutative.
pub(super) struct Natively {
    /// Whether it is the sum of 32-bit integers.
    pub is_word_sum: bool,
}

impl Meaning for Natively {
    type Output = Option<Box<dyn Native>>;

    fn any<A: Lane, R: Lane>(
        self,
        _: impl Fn(A, A) -> R + Copy + Send + Sync + 'static,
    ) -> Self::Output {
        None
    }

    fn commutative<A: Lane>(
        self,
        f: impl Fn(A, A) -> A + Copy + Send + Sync + 'static,
    ) -> Self::Output {
        Some(Box::new(Loops(
            f,
            std::array::from_fn(|k| A::from_word(if k < WIDTH { !0 } else { 0 })),
            self,
        )))
    }
}

/// The builtin, and a vector of set bits followed by one of clear bits.
struct Loops<A, F>(F, [A; 2 * WIDTH], Natively);

/// The lanes in a vector of 32-bit values.
const WIDTH: usize = 8;
/// The most values that a scan adds to one running total.
const SERIAL_RUN: usize = 128;
/// The values that a restarting scan takes at a time.
const RUN: usize = 256;
/// How many rows are reduced to a vector each before their lanes are combined.
const BATCH: usize = 64;

// The compiler vectorises these reliably only when each ends by storing whole vectors. That is what
// the `black_box` calls and the two steps of `rows` are for.
impl<A: Lane, F: Fn(A, A) -> A> Loops<A, F> {
    #[inline(always)]
    fn absorb<const N: usize>(&self, totals: &mut [A; N], values: &[A; N]) {
        totals.iter_mut().zip(values).for_each(|(total, &value)| *total = self.0(*total, value));
    }

    /// The first `len` of a vector, and then identities, without a branch.
    #[inline(always)]
    fn keep_first(&self, values: &[A; WIDTH], len: usize, identity: A) -> [A; WIDTH] {
        let masks = &self.1[WIDTH - len.min(WIDTH)..][..WIDTH];
        std::array::from_fn(|k| A::blend(masks[k], values[k], identity))
    }

    /// Reduces the first `len` values to one vector. Reading past them saves a loop of unpredictable length.
    #[inline(always)]
    fn fold_to_vector(&self, identity: A, values: &[A], len: usize, out: &mut [A; WIDTH]) {
        match values.first_chunk() {
            Some(window) if len <= WIDTH => *out = self.keep_first(window, len, identity),
            _ => self.fold_many(identity, values, len, out),
        }
    }

    /// Out of line, so that it takes no registers from a loop over short rows.
    #[inline(never)]
    fn fold_many(&self, identity: A, values: &[A], len: usize, out: &mut [A; WIDTH]) {
        vectorised(
            #[inline(always)]
            || {
                *out = [identity; WIDTH];
                let (groups, rest) = values[..len].as_chunks::<{ 4 * WIDTH }>();
                if !groups.is_empty() {
                    let mut wide = [identity; 4 * WIDTH];
                    groups.iter().for_each(|group| self.absorb(&mut wide, group));
                    black_box(wide).as_chunks().0.iter().for_each(|part| self.absorb(out, part));
                }
                let (vectors, rest) = rest.as_chunks();
                vectors.iter().for_each(|vector| self.absorb(black_box(out), vector));
                match values[len - rest.len()..].first_chunk() {
                    Some(window) => {
                        self.absorb(black_box(out), &self.keep_first(window, rest.len(), identity))
                    }
                    None => out
                        .iter_mut()
                        .zip(rest)
                        .for_each(|(total, &value)| *total = self.0(*total, value)),
                }
            },
        );
    }

    /// [`Native::absorb_rows`], `N` values at a time.
    #[inline(always)]
    fn absorb_tiles<const N: usize>(&self, values: &[A], rows: Rows<'_>, out: &mut [A]) {
        let tiles = values.as_chunks::<N>().0;
        rows.absorb(
            out,
            #[inline(always)]
            |totals, tile| self.absorb(totals, &tiles[tile]),
        );
    }

    /// Combines each pair of neighbours.
    #[inline(always)]
    fn halve(&self, values: &[A], out: &mut [A]) {
        out.iter_mut().zip(values.as_chunks().0).for_each(|(out, &[a, b])| *out = self.0(a, b));
    }
}

impl<A: Lane, F: Fn(A, A) -> A + Send + Sync> Native for Loops<A, F> {
    fn pair(&self, a: u64, b: u64) -> u64 {
        self.0(A::from_word(a), A::from_word(b)).to_word()
    }

    fn total(&self, identity: u64, values: &[u8]) -> u64 {
        let (values, identity) = (cast_slice(values), A::from_word(identity));
        let mut vector = [identity; WIDTH];
        self.fold_many(identity, values, values.len(), &mut vector);
        vector.into_iter().fold(identity, &self.0).to_word()
    }

    /// Groups of four keep the chain of dependent steps short.
    fn scan(&self, identity: u64, values: &[u8], out: &mut [u8]) {
        let (values, out) = (cast_slice::<u8, A>(values), cast_slice_mut::<u8, A>(out));
        let done = match self.2.is_word_sum {
            true => prefix_sums(
                out[0].to_word() as u32,
                cast_slice(values),
                cast_slice_mut(&mut out[1..]),
            ),
            false => 0,
        };
        let (seed, identity) = (out[done], A::from_word(identity));
        let mut earlier = identity;
        for (values, out) in
            values[done..].chunks(SERIAL_RUN).zip(out[done + 1..].chunks_mut(SERIAL_RUN))
        {
            let (start, mut total) = (self.0(seed, earlier), identity);
            let (groups, rest) = values.as_chunks();
            let (out, rest_out) = out.split_at_mut(4 * groups.len());
            for (&[a, b, c, d], out) in groups.iter().zip(out.as_chunks_mut().0) {
                let (pair, before) = (self.0(a, b), self.0(start, total));
                let own = [a, pair, self.0(pair, c), self.0(pair, self.0(c, d))];
                *out = own.map(|prefix| self.0(before, prefix));
                total = self.0(total, own[3]);
            }
            for (out, &value) in rest_out.iter_mut().zip(rest) {
                total = self.0(total, value);
                *out = self.0(start, total);
            }
            earlier = self.0(earlier, total);
        }
    }

    /// Each step combines values twice as far apart, until every one has reached a head or the
    /// start. So short segments take few steps, and all of them are vectors.
    fn restart(&self, values: &[u8], heads: &[u32], out: &mut [u8]) {
        let (values, out) = (cast_slice::<u8, A>(values), cast_slice_mut::<u8, A>(out));
        let mask = |head: u32| A::from_word(u64::from(head != 0).wrapping_neg());
        vectorised(
            #[inline(always)]
            move || {
                for (run, (values, heads)) in values.chunks(RUN).zip(heads.chunks(RUN)).enumerate()
                {
                    // The first lane is the total so far, and stops every other as a head would.
                    let out = &mut out[run * RUN..][..=values.len()];
                    let (mut totals, mut stops) =
                        ([[out[0]; 2 * RUN + 1]; 2], [[1u32; 2 * RUN + 1]; 2]);
                    totals[0][RUN + 1..][..values.len()].copy_from_slice(values);
                    stops[0][RUN + 1..][..heads.len()].copy_from_slice(heads);
                    let ([mut from, mut to], [mut stopped, mut next]) =
                        (totals.each_mut(), stops.each_mut());
                    let mut reach = 1;
                    while stopped[RUN + 1..].iter().fold(false, |any, &stop| any | (stop == 0)) {
                        let (earlier, earlier_stops) =
                            (&from[RUN + 1 - reach..][..RUN], &stopped[RUN + 1 - reach..][..RUN]);
                        for k in 0..RUN {
                            let (own, stop) = (from[RUN + 1 + k], stopped[RUN + 1 + k]);
                            to[RUN + 1 + k] = A::blend(mask(stop), own, self.0(earlier[k], own));
                            next[RUN + 1 + k] = stop | earlier_stops[k];
                        }
                        ((from, to), (stopped, next), reach) =
                            ((to, from), (next, stopped), 2 * reach);
                    }
                    out[1..].copy_from_slice(&from[RUN + 1..][..values.len()]);
                }
            },
        );
    }

    fn absorb_rows(&self, values: &[u8], rows: Rows<'_>, out: &mut [u8]) {
        let (values, out) = (cast_slice::<u8, A>(values), cast_slice_mut::<u8, A>(out));
        vectorised(
            #[inline(always)]
            || match rows.width.trailing_zeros() {
                5.. => self.absorb_tiles::<32>(values, rows, out),
                3.. => self.absorb_tiles::<8>(values, rows, out),
                2.. => self.absorb_tiles::<4>(values, rows, out),
                _ => self.absorb_tiles::<1>(values, rows, out),
            },
        );
    }

    fn rows(&self, identity: u64, values: &[u8], first: u32, ends: &[u32], out: &mut [u8]) {
        let (values, out) = (cast_slice::<u8, A>(values), cast_slice_mut::<u8, A>(out));
        vectorised(
            #[inline(always)]
            move || {
                let (mut start, identity) = (first, A::from_word(identity));
                let (mut vectors, mut halves) =
                    ([[identity; WIDTH]; BATCH], [identity; BATCH * WIDTH / 2]);
                for (ends, out) in ends.chunks(BATCH).zip(out.chunks_mut(BATCH)) {
                    if ends.last() == Some(&start) {
                        out[..ends.len()].fill(identity);
                        continue;
                    }
                    for (vector, &end) in vectors.iter_mut().zip(ends) {
                        self.fold_to_vector(
                            identity,
                            &values[(start - first) as usize..],
                            (end - start) as usize,
                            vector,
                        );
                        start = end;
                    }
                    let lanes = &mut vectors.as_flattened_mut()[..WIDTH * ends.len()];
                    self.halve(lanes, &mut halves);
                    self.halve(&halves[..4 * ends.len()], lanes);
                    self.halve(&lanes[..2 * ends.len()], out);
                }
            },
        );
    }
}
