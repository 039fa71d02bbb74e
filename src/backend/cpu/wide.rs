//! The wide reduction. Terms are evaluated a block of whole items at a time, and a native loop adds
//! each item's features to those of its group.

use std::ops::Range;

use bytemuck::cast_slice;

use super::dot::ScaledRuns;
use super::elements::Elements;
use super::loops::by_storage;
use super::memory::{Cells, finish_writes};
use super::{LANES, Run, piece, spread};
use crate::Result;
use crate::backend::WideFold;

/// The totals that a thread works on at a time, which stay in the first-level cache.
const TOTALS: usize = 4 * LANES;

impl WideFold {
    /// The most features that the interpreter takes.
    pub const WIDEST: u32 = LANES as u32;
}

/// A block of items, and the groups that they are in.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub width: usize,
    /// The first, at which the first group starts, and the one after the last.
    items: [u32; 2],
    /// Where each group ends, which for the last may be past the block.
    ends: &'a [u32],
}

impl Rows<'_> {
    pub fn terms(self) -> Range<usize> {
        self.items[0] as usize * self.width..self.items[1] as usize * self.width
    }

    /// Has `absorb` add each tile of `N` terms, by its index in the block, to its totals in `out`.
    /// Those stay in registers for a whole group.
    #[inline(always)]
    pub fn absorb<A: Copy, const N: usize>(
        self,
        out: &mut [A],
        absorb: impl Fn(&mut [A; N], usize),
    ) {
        let ([first, last], step, mut start) = (self.items, self.width / N, 0);
        for (&end, out) in self.ends.iter().zip(out.as_chunks_mut::<N>().0.chunks_mut(step)) {
            let end = (end.min(last) - first) as usize * step;
            for (mut tile, out) in (start..).zip(out) {
                let mut totals = *out;
                while tile < end {
                    absorb(&mut totals, tile);
                    tile += step;
                }
                *out = totals;
            }
            start = end;
        }
    }
}

impl Run<'_> {
    pub(super) fn wide_reduce(&self, groups: usize, fold: &WideFold) -> Result<()> {
        let (width, operator) = (fold.width as usize, self.operator(&fold.monoid)?);
        let (native, types) = (operator.native().expect("the monoid is native"), &operator.types);
        let (bounds, terms) = (self.prepare(&fold.bounds)?, self.in_groups(&fold.term, width)?);
        let scaled = ScaledRuns::of(&terms, &fold.monoid);
        let at_a_time = (TOTALS / width).min(LANES);
        let block = (LANES / width * scaled.as_ref().map_or(1, |_| terms.size)) as u32;

        let state = || {
            let shared = scaled.as_ref().map(|_| terms.per_group.machine(LANES));
            (bounds.machine(groups.min(at_a_time)), terms.machine(), shared)
        };
        spread(groups.div_ceil(at_a_time), state, |(bounds, terms, shared), chunk| {
            let own = piece(chunk, at_a_time, groups);
            let limits = bounds.run(own.clone(), &[], &[]);
            let [starts, ends]: [&[u32]; 2] = [0, 1].map(|k| cast_slice(limits[k]));
            let mut totals = Elements::repeat(types, &operator.identity, own.len() * width);
            let (mut group, mut done) = (0, 0);
            while group < own.len() {
                // The block takes in each group that starts where the one before it ends.
                let (start, mut last) = (starts[group].max(done), group);
                while ends[last] < start + block && starts.get(last + 1) == Some(&ends[last]) {
                    last += 1;
                }
                done = ends[last].min(start + block);
                let rows = Rows { width, items: [start, done], ends: &ends[group..=last] };
                let outs = totals
                    .components_mut()
                    .map(|(ty, out)| &mut out[group * width * ty.lane_size()..]);
                if let Some((scaled, shared)) = scaled.as_ref().zip(shared.as_mut()) {
                    outs.for_each(|out| scaled.absorb(shared, rows, out));
                } else {
                    let values = terms.run(rows.terms());
                    outs.enumerate()
                        .for_each(|(k, out)| native[k].absorb_rows(values[k], rows, out));
                }
                group = last + usize::from(done == ends[last]);
            }
            let places = own.start * width..own.end * width;
            for (column, lanes) in fold.output.iter().zip(totals.all()) {
                // SAFETY: these places are this chunk's alone.
                by_storage!(column.ty, S => unsafe { Cells::new(column).write::<S>(&places, lanes) });
            }
            finish_writes();
        });
        Ok(())
    }
}
