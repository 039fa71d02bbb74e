//! What the arrays of a tensor must satisfy.

use std::ops::Range;
use std::sync::Arc;

use super::Format;
use super::audit::Audit;
use super::axis::Axis;
use super::entries::{Entries, inside, require_shape};
use super::indices::saturated;
use super::pattern::{Pattern, Positions, Tier};
use super::tensor::Tensor;
use crate::array::{Flat, Word};
use crate::backend::{Extent, FaultKind, NO_ITEM, Site};
use crate::error::SourceLine;
use crate::{Error, Result, lit};

pub(super) fn validated(
    shape: &[usize],
    format: &Format,
    indices: &[&Flat],
    values: &Flat,
    at: SourceLine,
) -> Result<Tensor> {
    require_shape(shape)?;
    format.require_rank(shape.len(), at)?;
    require_arrays(format, indices, at)?;
    indices.iter().try_for_each(|array| values.require_same_device(array, at))?;

    let audit = Audit::new(&values.device, at)?;
    let sizes: Vec<u32> = format.order().into_iter().map(|own| shape[own] as u32).collect();
    let (mut indices, mut tiers) = (indices.iter().copied(), Vec::new());
    for run in format.runs() {
        let parents = Pattern::entries_of(&values.device, &tiers);
        if format.levels()[run.start].is_dense() {
            tiers.push(Tier::dense(sizes[run.start], &parents, at)?);
            continue;
        }
        let positions = indices.next().expect("the arrays have been counted");
        let lists = format.sharing(run.clone()).map(|levels| &sizes[levels]).zip(&mut indices);
        let own = audit.tiers(&parents, positions, lists)?;
        audit.order(format, run, &audit.vouch_for(&own)?)?;
        tiers.extend(own);
    }
    let values = audit.with_extent(values, &Pattern::entries_of(&values.device, &tiers).extent)?;
    let values = audit.vouch(&values)?;
    let pattern = Pattern::new(&values.device, audit.vouch_for(&tiers)?, format.is_canonical());
    Ok(Tensor::new(shape, format.clone(), Arc::new(pattern), values))
}

fn require_arrays(format: &Format, indices: &[&Flat], at: SourceLine) -> Result<()> {
    let mut names = format.part_names();
    names.pop();
    if indices.len() != names.len() {
        let found = indices.len();
        return Error::invalid(format!("found {found} arrays of indices, expected {names:?}"), at);
    }
    for (name, array) in names.iter().zip(indices) {
        let is_positions = name.starts_with("positions");
        let width = if is_positions { format.position_width() } else { format.coordinate_width() };
        let found = array.types()[0];
        if found != width.ty() {
            return Error::invalid(format!("found {name} of {found}, expected {width}"), at);
        }
    }
    Ok(())
}

impl Audit {
    fn require_equal(&self, found: Word, expected: Word) {
        Site(FaultKind::Length, self.at).passes(lit(NO_ITEM), found, expected);
    }

    /// `array`, stored, which must have this length.
    fn with_extent(&self, array: &Flat, extent: &Extent) -> Result<Flat> {
        if array.extent.count.is_some() || extent.count.is_some() {
            let check = |_| self.require_equal(array.extent.len(), extent.len());
            self.check(&Extent::exactly(1), check)?;
            if array.extent.capacity >= extent.capacity {
                return Ok(Flat { extent: extent.clone(), ..array.keep(self.at)? });
            }
        }
        array.with_extent(extent, self.at)?.keep(self.at)
    }

    /// The levels of a run, from its positions and from each array of coordinates with the sizes of
    /// the levels that share it. All the indices are checked against their bounds.
    fn tiers<'a>(
        &self,
        parents: &Flat,
        positions: &Flat,
        lists: impl Iterator<Item = (&'a [u32], &'a Flat)>,
    ) -> Result<Vec<Tier>> {
        let (Self { device, at, .. }, mut tiers) = (self, Vec::<Tier>::new());
        for (sizes, list) in lists {
            let count = sizes.len() as u32;
            let (entries, list) = match tiers.first() {
                None => (list.whole_items(count, at)?, list.keep(at)?),
                Some(first) => (first.entries.clone(), self.with_extent(list, &first.entries)?),
            };
            for (&size, turn) in sizes.iter().zip(0..) {
                let column = list.columns(at)?[0].view(turn, count);
                let own = saturated(device, &column, &entries, at)?;
                self.check(&entries, |entry| {
                    _ = inside(entry, own.word(entry), size as usize, at)
                })?;
                tiers.push(Tier::sparse(size, &entries, column));
            }
        }
        let all = parents.len_plus(&Extent::exactly(1), at)?;
        let column = self.with_extent(positions, &all)?.columns(at)?[0].clone();
        let offsets = saturated(device, &column, &all, at)?;
        self.check(&all, |index| {
            let (own, before) = (offsets.word(index), offsets.word(index.max(lit(1)) - lit(1)));
            Site(FaultKind::Order, at).passes(index, before, own);
            index.eq(lit(0)).when(|| _ = Site(FaultKind::Range, at).passes(index, own, lit(0)));
            index.eq(parents.extent.len()).when(|| self.require_equal(tiers[0].entries.len(), own));
        })?;
        tiers[0].positions = Some(Positions::new(column, parents.extent.clone()));
        Ok(tiers)
    }

    /// Checks what the format promises of the order of a run's entries, and of their being distinct.
    fn order(&self, format: &Format, run: Range<usize>, tiers: &[Tier]) -> Result<()> {
        let (Self { device, at, .. }, levels) = (self, &format.levels()[run]);
        let ordered = 1 + levels.iter().take_while(|level| level.is_ordered).count();
        let is_unique = levels[levels.len() - 1].is_unique;
        let Some(parents) = tiers[0].children(device, at)?.filter(|_| ordered > 1 || is_unique)
        else {
            return Ok(());
        };
        let (mut shape, values) =
            (vec![parents.rows.capacity as usize], parents.each_item().indices(at)?);
        let mut axes = vec![Axis::Rows(parents)];
        for tier in tiers {
            shape.push(tier.size as usize);
            axes.extend(tier.listed(device, at)?.map(Axis::Listed));
        }
        let entries = Entries { shape, axes, values, order: (0..ordered).collect(), is_unique };
        let all = entries.dimensions();

        let keys = entries.keys(&all[..ordered], at)?;
        self.check(&keys.extent, |entry| {
            neighbours(&keys, entry).fold(lit(true), |is_tied, (before, own)| {
                Site(FaultKind::Order, at).passes(entry, is_tied.select::<u32>(before, own), own);
                is_tied & before.eq(own)
            });
        })?;
        if !is_unique {
            return Ok(());
        }
        let sorted = entries.sorted(&all, at)?;
        let keys = sorted.keys(&all, at)?;
        self.check(&keys.extent, |entry| {
            let is_repeat = neighbours(&keys, entry)
                .fold(entry.gt(lit(0)), |is_tied, (before, own)| is_tied & before.eq(own));
            Site(FaultKind::Duplicate, at).passes(
                sorted.values.word(entry),
                is_repeat.cast(),
                lit(1),
            );
        })
    }
}

/// Each key of the entry before `entry`, or of the first, with its own.
fn neighbours(keys: &Flat, entry: Word) -> impl Iterator<Item = (Word, Word)> {
    keys.words(entry.max(lit(1)) - lit(1)).into_iter().zip(keys.words(entry))
}
