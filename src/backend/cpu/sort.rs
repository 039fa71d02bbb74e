//! The radix sort. The first pass makes buckets by the highest digit, and each bucket then takes
//! the other passes by itself, while it is in the cache.

use std::ops::Range;

use bytemuck::cast_slice;

use super::loops::by_storage;
use super::machine::Routine;
use super::memory::Cells;
use super::{CHUNK, Run, blocks, piece, spread};
use crate::Result;
use crate::backend::radix::{self, First};
use crate::backend::{Column, Sort};

const DIGIT_BITS: u32 = 8;
const RADIX: usize = 1 << DIGIT_BITS;
/// Fewer items than this stay in the cache as they are, and make buckets too small to be worth it.
const BUCKETS_FROM: usize = 4 * CHUNK;

struct Pass<'a> {
    input: Routine<'a>,
    digit: Routine<'a>,
    output: &'a [Column],
}

impl Run<'_> {
    pub(super) fn sort(&self, len: usize, sort: &Sort) -> Result<()> {
        let first = if len < BUCKETS_FROM { First::Lowest } else { First::Highest };
        let passes = radix::passes(self.cpu, sort, len as u32, DIGIT_BITS, first)?;
        let passes = passes.iter().map(|pass| {
            Ok(Pass {
                input: self.prepare(&pass.input)?,
                digit: self.prepare(&pass.digit)?,
                output: &pass.output,
            })
        });
        let passes = passes.collect::<Result<Vec<_>>>()?;

        let starts = passes[0].partition(0..len);
        let buckets = if first == First::Highest { &starts[..] } else { &[0, len] };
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
    fn partition(&self, items: Range<usize>) -> [usize; RADIX + 1] {
        let part_len = items.len().div_ceil(4 * rayon::current_num_threads()).max(CHUNK);
        let parts = items.len().div_ceil(part_len);
        let part_blocks = |part| {
            let part = piece(part, part_len, items.len());
            blocks(items.start + part.start..items.start + part.end)
        };
        let machines = || (self.input.machine(items.len()), self.digit.machine(items.len()));

        let mut cursors = spread(parts, machines, |(input, digit), part| {
            let mut counts = [0u32; RADIX];
            for block in part_blocks(part) {
                let digits = digit.run(block.clone(), &[], &input.run(block, &[], &[]))[0];
                cast_slice::<u8, u32>(digits)
                    .iter()
                    .for_each(|&digit| counts[digit as usize % RADIX] += 1);
            }
            counts
        });
        let (mut starts, mut next) = ([items.end; RADIX + 1], items.start as u32);
        for digit in 0..RADIX {
            starts[digit] = next as usize;
            cursors
                .iter_mut()
                .for_each(|counts| next += std::mem::replace(&mut counts[digit], next));
        }

        if parts == 1 {
            // SAFETY: these places are this bucket's alone, and hold nothing that is still needed.
            self.output.iter().for_each(|column| unsafe { Cells::new(column).warm(&items) });
        }
        spread(parts, machines, |(input, digit), part| {
            let mut cursors = vec![cursors[part]; self.output.len()];
            for block in part_blocks(part) {
                let elements = input.run(block.clone(), &[], &[]);
                let digits = cast_slice(digit.run(block, &[], &elements)[0]);
                for ((column, values), cursors) in
                    self.output.iter().zip(elements).zip(&mut cursors)
                {
                    scatter(column, values, digits, cursors);
                }
            }
        });
        starts
    }
}

fn scatter(column: &Column, values: &[u8], digits: &[u32], cursors: &mut [u32; RADIX]) {
    let places = digits.iter().map(|&digit| {
        let cursor = &mut cursors[digit as usize % RADIX];
        std::mem::replace(cursor, *cursor + 1) as usize
    });
    by_storage!(column.ty, S => {
        let stores = places.zip(cast_slice(values)).map(|(place, &value)| (place, value, true));
        Cells::new(column).scatter::<S>(stores);
    });
}
