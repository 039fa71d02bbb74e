//! The radix sort. In each pass, threads count the digits of their parts, and then scatter them.

use bytemuck::cast_slice;

use super::loops::by_size;
use super::memory::Sink;
use super::{CHUNK, Run, blocks, piece, spread};
use crate::Result;
use crate::backend::{Sort, radix};
use crate::ir::Lane;

const DIGIT_BITS: u32 = 8;
type Counters = [u32; 1 << DIGIT_BITS];

impl Run<'_> {
    pub(super) fn sort(&self, len: usize, sort: &Sort) -> Result<()> {
        let part_len = len.div_ceil(4 * rayon::current_num_threads()).max(CHUNK);
        let parts = len.div_ceil(part_len);
        for pass in radix::passes(self.cpu, sort, len as u32, DIGIT_BITS)? {
            let (input, digit) = (self.prepare(&pass.input)?, self.prepare(&pass.digit)?);
            let machines = || (input.machine(len), digit.machine(len));

            let mut starts = spread(parts, machines, |(input, digit), part| {
                let mut counts: Counters = [0; _];
                for block in blocks(piece(part, part_len, len)) {
                    let digits = digit.run(block.clone(), &[], &input.run(block, &[], &[]))[0];
                    cast_slice::<u8, u32>(digits).iter().for_each(|&digit| counts[digit as u8 as usize] += 1);
                }
                counts
            });
            let mut next = 0;
            for digit in 0..1 << DIGIT_BITS {
                starts.iter_mut().for_each(|counts| next += std::mem::replace(&mut counts[digit], next));
            }

            spread(parts, machines, |(input, digit), part| {
                let mut cursors = vec![starts[part]; pass.output.len()];
                for block in blocks(piece(part, part_len, len)) {
                    let elements = input.run(block.clone(), &[], &[]);
                    let digits = cast_slice(digit.run(block, &[], &elements)[0]);
                    for ((column, values), cursors) in pass.output.iter().zip(elements).zip(&mut cursors) {
                        by_size!(column.ty, T => scatter::<T>(Sink::new(column), cast_slice(values), digits, cursors));
                    }
                }
            });
        }
        Ok(())
    }
}

fn scatter<T: Lane>(sink: Sink<'_>, values: &[T], digits: &[u32], cursors: &mut Counters) {
    let spare = &mut T::zeroed();
    for (&value, &digit) in values.iter().zip(digits) {
        let cursor = &mut cursors[digit as u8 as usize];
        // SAFETY: `T` has the column's size, and the counts gave this part these places alone.
        unsafe { sink.set(*cursor as usize, value, true, spare) };
        *cursor += 1;
    }
}
