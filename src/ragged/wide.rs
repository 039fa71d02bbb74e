//! Reductions along rows whose items have many features, and are never stored.
//!
//! A GPU's thread goes through a whole row for a few adjacent features, so what an item's features
//! share is read once for them. Long rows are cut into stretches, whose totals are reduced likewise.

use super::rows::{Rows, split};
use crate::array::{Flat, Word, store};
use crate::backend::{Allocate, Monoid, Primitive, WideFold};
use crate::error::SourceLine;
use crate::trace::{Handle, Scope, trace};
use crate::{Result, Traced, lit};

/// The most items that one thread combines one after another.
const STRETCH: u32 = 64;

/// A feature of an item.
type Term<'a> = &'a dyn Fn(Word, Word) -> Vec<Handle>;

impl Rows {
    /// For each row and each of `features`, the total of `term` over the row's items.
    pub fn reduce_wide(
        &self,
        features: u32,
        monoid: &Monoid,
        term: Term<'_>,
        at: SourceLine,
    ) -> Result<Flat> {
        let totals = self.fold(&self.each_row(), features, monoid, term, at, |row| {
            let (start, len) = (self.start(row), self.len(row));
            [start, start + len.le(lit(STRETCH)).select::<u32>(len, lit(0))]
        })?;
        if self.longest <= STRETCH {
            return Ok(totals);
        }
        let (indices, stretches) = self.derived.stretches.get(
            |(_, stretches)| stretches.is_stale(),
            || {
                let (long, indices) = self.longer_than(STRETCH, at)?;
                Ok((indices, long.cut_every(STRETCH, at)?))
            },
        )?;
        let owners = stretches.row_ids(at)?;
        let partial = self.fold(&stretches.each_item(), features, monoid, term, at, |stretch| {
            let (owner, row) = (owners.word(stretch), indices.word(owners.word(stretch)));
            let start = self.start(row) + (stretch - stretches.start(owner)) * lit(STRETCH);
            [start, (start + lit(STRETCH)).min(self.end(row))]
        })?;
        let total = |stretch: Word, feature| partial.get(stretch * lit(features) + feature).rest();
        let (long, columns) =
            (stretches.reduce_wide(features, monoid, &total, at)?, totals.columns(at)?);
        long.for_each_index(at, |index| {
            let (owner, feature) = split(index, features);
            store(&columns, indices.word(owner) * lit(features) + feature, long.get(index).rest());
        })?;
        Ok(totals)
    }

    /// For each of `groups` and each feature, the total of `term` over the items within its `bounds`.
    fn fold(
        &self,
        groups: &Flat,
        features: u32,
        monoid: &Monoid,
        term: Term<'_>,
        at: SourceLine,
        bounds: impl FnOnce(Word) -> [Word; 2],
    ) -> Result<Flat> {
        let (backend, types) = (self.device.backend(), monoid.types());
        let extent = groups.len_times(features as usize, at)?;
        let columns = backend.columns(&types, extent.capacity)?;
        let totals = groups.sibling(&extent, &columns);
        if backend.reduces_wide(features, monoid)
            && self.items.capacity.checked_mul(features).is_some()
        {
            let terms = trace(
                at,
                Scope::Operator,
                |b| vec![b.index()],
                |inputs| {
                    let (item, feature) = split(inputs.word(), features);
                    term(item, feature)
                },
            )?;
            let bounds = groups.generate(at, |group| bounds(group).handles())?.input();
            let fold = WideFold {
                bounds,
                width: features,
                term: terms,
                monoid: monoid.clone(),
                output: columns,
            };
            return self
                .device
                .run(Primitive::WideReduce(groups.extent.clone(), fold), at)
                .map(|()| totals);
        }
        let fits =
            |&count: &u32| features.is_multiple_of(count) && count as usize * types.len() <= 8;
        let together = (1..=8).rev().find(fits).unwrap_or(1);
        let threads = groups.sibling(&groups.len_times((features / together) as usize, at)?, &[]);
        threads.for_each_index(at, |thread| {
            let (group, first) = split(thread * lit(together), features);
            let terms = |item| (0..together).map(|k| term(item, first + lit(k))).collect();
            for (total, k) in
                monoid.fold(bounds(group), together as usize, terms).into_iter().zip(0..)
            {
                store(&columns, thread * lit(together) + lit(k), total);
            }
        })?;
        Ok(totals)
    }
}
