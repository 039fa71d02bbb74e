//! Builds the levels of any format from a list of entries, from the outermost in.
//!
//! Each step knows the parent of every entry on the level before. A dense level multiplies that out.
//! A sparse one has an entry for each run of equal parents and coordinates.

use std::ops::Range;
use std::sync::Arc;

use super::axis::Axis;
use super::entries::Entries;
use super::indices::narrowed;
use super::infer::Target;
use super::pattern::{Pattern, Positions, Tier};
use super::tensor::Tensor;
use super::{Family, Format};
use crate::Result;
use crate::array::{Flat, store, zeros};
use crate::error::SourceLine;
use crate::ragged::Rows;

/// The levels for some entries, which any values for those can fill.
#[derive(Clone)]
pub(super) struct Packing {
    pub shape: Vec<usize>,
    pub format: Format,
    pub pattern: Arc<Pattern>,
    /// Where each entry's value goes, if the last level is dense and so has more.
    places: Option<Flat>,
}

impl Packing {
    pub fn fill(&self, values: &Flat, at: SourceLine) -> Result<Tensor> {
        let stored = self.pattern.each_entry();
        let values = match &self.places {
            None => Flat { extent: stored.extent, ..values.clone() }.keep(at)?,
            Some(places) => {
                let all = stored.generate(at, |_| zeros(&values.types()))?.collect(at)?;
                let columns = all.columns(at)?;
                places.for_each_index(at, |k| {
                    store(&columns, places.word(k), values.get(k).rest())
                })?;
                all
            }
        };
        Ok(Tensor::new(&self.shape, self.format.clone(), self.pattern.clone(), values))
    }
}

impl Entries {
    /// Stores them, with duplicates added up.
    pub fn pack(self, target: &Target, at: SourceLine) -> Result<Tensor> {
        target.format().require_rank(self.shape.len(), at)?;
        let entries = match self.is_unique && target.format().is(Family::Dense) {
            true => self,
            false => self.summed(&target.format().order(), at)?,
        };
        entries.packing(target, at)?.fill(&entries.values, at)
    }

    /// They must be distinct, and in the format's order unless all of its levels are dense.
    pub fn packing(&self, target: &Target, at: SourceLine) -> Result<Packing> {
        let sparse = target.format().levels().iter().filter(|level| !level.is_dense());
        let largest = sparse.map(|level| self.shape[level.dimension]).max().unwrap_or(0);
        let most = self.volume().min(self.values.extent.capacity.into());
        let format = target.fitted(most as u32, largest.saturating_sub(1) as u32);

        let (device, mut tiers) = (&self.values.device, Vec::new());
        let mut parents = Some(Axis::Zero(self.values.clone()));
        for run in format.runs() {
            let (level, above) = (format.levels()[run.start], Pattern::entries_of(device, &tiers));
            let own = parents.take().expect("only the last level has no children");
            if level.is_dense() {
                let size = self.shape[level.dimension] as u32;
                tiers.push(Tier::dense(size, &above, at)?);
                parents = Some(own.refined(&self.axes[level.dimension], size, at)?);
                continue;
            }
            let mut nodes = self.with_dimensions(&format.order()[run.clone()]);
            nodes.shape.push(above.extent.capacity as usize);
            nodes.axes.push(own);
            if run.end < format.rank() {
                let (distinct, children) = nodes.distinct_children(at)?;
                (nodes, parents) = (distinct, Some(Axis::Rows(children)));
            }
            let children = nodes.axes[run.len()].rows(&above.extent, at)?;
            tiers.extend(nodes.tiers(children, &format, run, at)?);
        }
        Ok(Packing {
            shape: self.shape.clone(),
            format,
            pattern: Arc::new(Pattern::new(device, tiers, true)),
            places: parents.map(|places| places.listed(at)).transpose()?,
        })
    }

    /// [`distinct`](Self::distinct), where the last dimension is the parent, and may be the root.
    fn distinct_children(&self, at: SourceLine) -> Result<(Self, Rows)> {
        let Some(Axis::Zero(_)) = self.axes.last() else { return self.distinct(at) };
        let (mut distinct, rows) =
            self.with_dimensions(&self.dimensions()[..self.axes.len() - 1]).distinct(at)?;
        distinct.axes.push(Axis::Zero(distinct.values.clone()));
        Ok((distinct, rows))
    }

    /// Stores the levels of a run, whose entries these are, and whose dimensions these have first.
    fn tiers(
        &self,
        children: Rows,
        format: &Format,
        run: Range<usize>,
        at: SourceLine,
    ) -> Result<Vec<Tier>> {
        let entries = children.items.clone();
        let mut positions = Some(Positions::store(children, format.position_width(), at)?);
        let mut tiers = Vec::new();
        for levels in format.sharing(run.clone()) {
            let own = levels.start - run.start..levels.end - run.start;
            let lists = self.axes[own.clone()].iter().map(|axis| axis.listed(at));
            let sizes = self.shape[own].iter().map(|&size| size as u32);
            let greatest = sizes.clone().max().unwrap_or(0).saturating_sub(1);
            let lists = lists.collect::<Result<Vec<_>>>()?;
            let columns = narrowed(&lists, format.coordinate_width(), greatest, at)?;
            tiers.extend(sizes.zip(columns).map(|(size, column)| Tier {
                size,
                entries: entries.clone(),
                positions: positions.take(),
                coordinates: Some(column),
            }));
        }
        Ok(tiers)
    }
}
