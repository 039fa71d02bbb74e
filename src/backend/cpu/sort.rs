//! The radix sort. The first pass makes buckets by the highest digit, and each bucket then takes
//! the other passes by itself, while it is in the cache.

use std::ops::Range;

use bytemuck::cast_slice;

use super::loops::by_storage;
use super::machine::Routine;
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

struct Pass<'a> {
    input: Routine<'a>,
    digit: Routine<'a>,
    radix: usize,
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
        let digits = digits(sort.bits.max(1), len);
        let passes = radix::passes(self.cpu, sort, len as u32, &digits)?;
        let passes = passes.iter().zip(&digits).map(|(pass, digit)| {
            Ok(Pass {
                input: self.prepare(&pass.input)?,
                digit: self.prepare(&pass.digit)?,
                radix: 1 << digit.bits,
                output: &pass.output,
            })
        });
        let passes = passes.collect::<Result<Vec<_>>>()?;

        let starts = passes[0].partition(0..len);
        let buckets = if len < BUCKETS_FROM { &[0, len] } else { &starts[..] };
        spread(
            buckets.len() - 1,
            || (),
            |(), k| {
                passes[1..].iter().for_each(|pass| _ = pass.partition(buckets[k]..buckets[k + 1]))
            },
        );
        Ok(())
    }
}

impl Pass<'_> {
    /// Orders these items by their digits. Returns where each digit starts, and the last one ends.
    fn partition(&self, items: Range<usize>) -> Vec<usize> {
        let part_len = items.len().div_ceil(4 * rayon::current_num_threads()).max(2 * CHUNK);
        let parts = items.len().div_ceil(part_len);
        let part_blocks = |part| {
            let part = piece(part, part_len, items.len());
            blocks(items.start + part.start..items.start + part.end)
        };
        let machines = || (self.input.machine(items.len()), self.digit.machine(items.len()));

        let mut cursors = spread(parts, machines, |(input, digit), part| {
            let mut counts = vec![0u32; self.radix];
            for block in part_blocks(part) {
                let digits = digit.run(block.clone(), &[], &input.run(block, &[], &[]))[0];
                cast_slice::<u8, u32>(digits).iter().for_each(|&digit| counts[digit as usize] += 1);
            }
            counts
        });
        let (mut starts, mut next) = (vec![items.end; self.radix + 1], items.start as u32);
        for (digit, start) in starts[..self.radix].iter_mut().enumerate() {
            *start = next as usize;
            cursors
                .iter_mut()
                .for_each(|counts| next += std::mem::replace(&mut counts[digit], next));
        }

        if parts == 1 {
            // SAFETY: these places are this bucket's alone, and hold nothing that is still needed.
            self.output.iter().for_each(|column| unsafe { Cells::new(column).warm(&items) });
        }
        spread(parts, machines, |(input, digit), part| {
            let (mut cursors, mut places) = (cursors[part].clone(), [0; LANES]);
            for block in part_blocks(part) {
                let elements = input.run(block.clone(), &[], &[]);
                let digits: &[u32] = cast_slice(digit.run(block, &[], &elements)[0]);
                for (place, &digit) in places.iter_mut().zip(digits) {
                    let cursor = &mut cursors[digit as usize];
                    *place = std::mem::replace(cursor, *cursor + 1);
                }
                for (column, values) in self.output.iter().zip(elements) {
                    by_storage!(column.ty, S => Cells::new(column).scatter_all::<S>(&places, cast_slice(values)));
                }
            }
        });
        starts
    }
}
