//! The wide reduction. Terms are evaluated a block of whole items at a time, and a native loop adds
//! each item's features to those of its group.

use bytemuck::cast_slice;

use super::elements::Elements;
use super::loops::by_storage;
use super::memory::{Cells, finish_writes};
use super::{LANES, Run, piece, spread};
use crate::Result;
use crate::backend::WideFold;

/// The totals that a thread works on at a time, which stay in the first-level cache.
const TOTALS: usize = 2 * LANES;

impl WideFold {
    /// The most features that the interpreter takes.
    pub const WIDEST: u32 = LANES as u32;
}

impl Run<'_> {
    pub(super) fn wide_reduce(&self, groups: usize, fold: &WideFold) -> Result<()> {
        let (width, operator) = (fold.width as usize, self.operator(&fold.monoid)?);
        let (native, types) = (operator.native().expect("the monoid is native"), &operator.types);
        let (bounds, terms) = (self.prepare(&fold.bounds)?, self.in_groups(&fold.term, width)?);
        let (at_a_time, block) = ((TOTALS / width).min(LANES), (LANES / width) as u32);

        let state = || (bounds.machine(groups.min(at_a_time)), terms.machine());
        spread(groups.div_ceil(at_a_time), state, |(bounds, terms), chunk| {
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
                let values = terms.run(start as usize * width..done as usize * width);
                for (k, (ty, out)) in totals.components_mut().enumerate() {
                    let out = &mut out[group * width * ty.lane_size()..];
                    native[k].absorb_rows(values[k], width, start, &ends[group..=last], out);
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
