//! The radix sort. The first pass makes buckets by the highest digit, and each bucket then takes
//! the other passes by itself, while it is in the cache. Keys that are nearly in order take one pass.

use std::mem::replace;
use std::ops::Range;

use bytemuck::cast_slice;
use parking_lot::Mutex;

use super::elements::Slices;
use super::loops::{by_storage, vectorised};
use super::machine::{Machine, Routine};
use super::memory::Cells;
use super::{CHUNK, LANES, Run, blocks, piece, spread};
use crate::Result;
use crate::backend::radix::{self, Digit};
use crate::backend::{Column, Sort};

/// The digit that makes buckets. Each more bit doubles the stretches of memory being written at once.
const BUCKET_BITS: u32 = 8;
/// The widest digit, whose counters fit the first-level cache.
const MOST_BITS: u32 = 12;
/// Fewer items than this stay in the cache as they are, and make buckets too small to be worth it.
const BUCKETS_FROM: usize = 4 * CHUNK;
/// How far apart the keys of a block may be, on average, for one pass to sort them all.
const NEARBY: usize = 1 << 15;

struct Pass<'a> {
    input: Routine<'a>,
    digit: Routine<'a>,
    radix: u32,
    output: &'a [Column],
}

/// The digits in the order of their passes: any that makes buckets, and then from the lowest.
fn digits(bits: u32, len: usize) -> Vec<Digit> {
    let (word, in_word) = ((bits - 1) / 32, (bits - 1) % 32 + 1);
    let top = if len < BUCKETS_FROM { 0 } else { BUCKET_BITS.min(in_word) };
    // A counter costs as much as an item.
    let widest = (len >> top).max(1).ilog2().saturating_sub(1).clamp(8, MOST_BITS);
    let lower = radix::digits(bits - top, |own| own.div_ceil(own.div_ceil(widest)));
    let highest = (top > 0).then_some(Digit { word, shift: in_word - top, bits: top });
    highest.into_iter().chain(lower).collect()
}

impl Run<'_> {
    pub(super) fn sort(&self, len: usize, sort: &Sort) -> Result<()> {
        let bits = sort.bits.max(1);
        if len >= BUCKETS_FROM && (MOST_BITS + 1..u32::BITS).contains(&bits) {
            let whole = [Digit { word: 0, shift: 0, bits }];
            let passes = radix::passes(self.cpu, sort, len as u32, &whole)?;
            let pass = self.pass(&passes[0], whole[0])?;
            if let Some(windows) = pass.windows(&Parts::new(0..len)) {
                pass.partition_within(&Parts::new(0..len), &windows);
                return Ok(());
            }
        }
        let digits = digits(bits, len);
        let passes = radix::passes(self.cpu, sort, len as u32, &digits)?;
        let passes = passes.iter().zip(digits).map(|(pass, digit)| self.pass(pass, digit));
        let passes = passes.collect::<Result<Vec<_>>>()?;

        let ends = passes[0].partition(0..len);
        let ends = if len < BUCKETS_FROM { &[len as u32] } else { &ends[..] };
        spread(
            ends.len(),
            || (),
            |(), k| {
                let bucket =
                    k.checked_sub(1).map_or(0, |before| ends[before]) as usize..ends[k] as usize;
                passes[1..].iter().for_each(|pass| _ = pass.partition(bucket.clone()));
            },
        );
        Ok(())
    }

    fn pass<'a>(&'a self, pass: &'a radix::Pass, digit: Digit) -> Result<Pass<'a>> {
        Ok(Pass {
            input: self.prepare(&pass.input)?,
            digit: self.prepare(&pass.digit)?,
            radix: 1 << digit.bits,
            output: &pass.output,
        })
    }
}

/// Some items, divided among threads.
struct Parts {
    items: Range<usize>,
    len: usize,
}

impl Parts {
    fn new(items: Range<usize>) -> Self {
        Self { len: items.len().div_ceil(4 * rayon::current_num_threads()).max(2 * CHUNK), items }
    }

    fn count(&self) -> usize {
        self.items.len().div_ceil(self.len)
    }

    fn blocks(&self, part: usize) -> impl Iterator<Item = Range<usize>> {
        let part = piece(part, self.len, self.items.len());
        blocks(self.items.start + part.start..self.items.start + part.end)
    }
}

/// A thread's machines for a pass.
struct Reader<'a>(Machine<'a>, Machine<'a>);

impl Reader<'_> {
    /// The elements of a block, and their digits.
    fn read(&mut self, block: Range<usize>) -> (Slices<'_>, &[u32]) {
        let elements = self.0.run(block.clone(), &[], &[]);
        let digits = cast_slice(self.1.run(block, &[], &elements)[0]);
        (elements, digits)
    }
}

impl Pass<'_> {
    fn for_parts<T: Send>(
        &self,
        parts: &Parts,
        work: impl Fn(&mut Reader<'_>, usize) -> T + Sync + Send,
    ) -> Vec<T> {
        let len = parts.items.len();
        spread(parts.count(), || Reader(self.input.machine(len), self.digit.machine(len)), work)
    }

    /// The digits that each part has, if nearly every block has only a few nearby ones, as the
    /// columns of a banded matrix do. The counters and the places in use then stay in the cache.
    fn windows(&self, parts: &Parts) -> Option<Vec<Range<u32>>> {
        let windows = self.for_parts(parts, |reader, part| {
            let (mut low, mut high, mut spans) = (u32::MAX, 0, 0);
            for (k, block) in parts.blocks(part).enumerate() {
                let digits = reader.read(block).1.iter();
                let bounds = |(low, high): (u32, u32), &digit| (low.min(digit), high.max(digit));
                let own = vectorised(
                    #[inline(always)]
                    || digits.fold((u32::MAX, 0), bounds),
                );
                (low, high, spans) =
                    (low.min(own.0), high.max(own.1), spans + (own.1 - own.0) as usize);
                if spans > (k + 64) * NEARBY {
                    return None;
                }
            }
            Some(low..high + 1)
        });
        let windows: Vec<_> = windows.into_iter().collect::<Option<_>>()?;
        let counters = windows.iter().map(|own| own.len()).sum::<usize>();
        let last = windows.iter().map(|own| own.end as usize).max()?;
        (counters.max(last) <= parts.items.len()).then_some(windows)
    }

    /// Orders these items by their digits. Returns where each digit ends.
    fn partition(&self, items: Range<usize>) -> Vec<u32> {
        let parts = Parts::new(items);
        if parts.count() == 1 {
            // SAFETY: these places are this bucket's alone, and hold nothing that is still needed.
            self.output.iter().for_each(|column| unsafe { Cells::new(column).warm(&parts.items) });
        }
        self.partition_within(&parts, &vec![0..self.radix; parts.count()])
    }

    /// The same, given the digits that each part may have.
    fn partition_within(&self, parts: &Parts, windows: &[Range<u32>]) -> Vec<u32> {
        let counts = self.for_parts(parts, |reader, part| {
            let (first, mut counts) = (windows[part].start, vec![0u32; windows[part].len()]);
            for block in parts.blocks(part) {
                reader
                    .read(block)
                    .1
                    .iter()
                    .for_each(|&digit| counts[(digit - first) as usize] += 1);
            }
            Mutex::new(counts)
        });

        let mut ends = vec![0; windows.iter().map(|own| own.end as usize).max().unwrap_or(0)];
        for_counts(windows, &counts, &mut ends, |total, count| *total += *count);
        ends.iter_mut()
            .fold(parts.items.start as u32, |start, total| start + replace(total, start));
        // Each count becomes the part's first place for that digit.
        for_counts(windows, &counts, &mut ends, |next, count| *next += replace(count, *next));

        self.for_parts(parts, |reader, part| {
            let (first, cursors, mut places) = (windows[part].start, &mut counts[part].lock()[..], [0; LANES]);
            for block in parts.blocks(part) {
                let (elements, digits) = reader.read(block);
                for (place, &digit) in places.iter_mut().zip(digits) {
                    let cursor = &mut cursors[(digit - first) as usize];
                    *place = replace(cursor, *cursor + 1);
                }
                for (column, values) in self.output.iter().zip(elements) {
                    by_storage!(column.ty, S => Cells::new(column).scatter_all::<S>(&places, cast_slice(values)));
                }
            }
        });
        ends
    }
}

/// Runs `step` on each digit's number and each part's count of it, part after part.
fn for_counts(
    windows: &[Range<u32>],
    counts: &[Mutex<Vec<u32>>],
    numbers: &mut [u32],
    step: impl Fn(&mut u32, &mut u32),
) {
    for (window, counts) in windows.iter().zip(counts) {
        let own = numbers[window.start as usize..].iter_mut();
        own.zip(counts.lock().iter_mut()).for_each(|(number, count)| step(number, count));
    }
}
