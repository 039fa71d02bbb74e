//! Builds the levels of any format from a list of entries, from the outermost in.
//!
//! Each step knows the parent of every entry on the level before. A dense level multiplies that out.
//! A sparse one has an entry for each run of equal parents and coordinates.

use std::ops::Range;
use std::sync::Arc;

use super::audit::Audit;
use super::axis::Axis;
use super::entries::Entries;
use super::indices::narrowed;
use super::infer::Target;
use super::pattern::{Pattern, Positions, Tier};
use super::tensor::Tensor;
use super::{Family, Format, Width};
use crate::array::{Flat, store, zeros};
use crate::backend::{FaultKind, Site};
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::{Result, lit};

/// The levels for some entries, which any values for those can fill.
#[derive(Clone)]
pub(super) struct Packing {
    pub shape: Vec<usize>,
    pub format: Format,
    pub pattern: Arc<Pattern>,
    /// Where each entry's value goes, if the last level is dense and so has more.
    places: Option<Flat>,
    /// The checks of any indices that may not have fitted their widths.
    audit: Option<Audit>,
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
        let values =
            self.audit.as_ref().map_or(Ok(values.clone()), |audit| audit.vouch(&values))?;
        Ok(Tensor::new(&self.shape, self.format.clone(), self.pattern.clone(), values))
    }
}

impl Entries {
    /// Stores them, with duplicates added up.
    pub fn pack(self, target: &Target, at: SourceLine) -> Result<Tensor> {
        target.format.require_rank(self.shape.len(), at)?;
        let entries = match self.is_unique && target.format.is(Family::Dense) {
            true => self,
            false => self.summed(&target.format.order(), at)?,
        };
        entries.packing(target, at)?.fill(&entries.values, at)
    }

    /// They must be distinct, and in the format's order unless all of its levels are dense.
    pub fn packing(&self, target: &Target, at: SourceLine) -> Result<Packing> {
        let sparse = target.format.levels().iter().filter(|level| !level.is_dense());
        let largest = sparse.map(|level| self.shape[level.dimension]).max().unwrap_or(0);
        let most = self.volume().min(self.values.extent.capacity.into());
        let format = target.fitted(most as u32, largest.saturating_sub(1) as u32);

        let (device, mut tiers) = (&self.values.device, Vec::new());
        let mut audit = None;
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
                let most = target.capacities.get(run.start).copied().unwrap_or(u32::MAX);
                let (distinct, children) = nodes.distinct_children(most, at)?;
                (nodes, parents) = (distinct, Some(Axis::Rows(children)));
            }
            let children = nodes.axes[run.len()].rows(&above.extent, at)?;
            tiers.extend(nodes.tiers(children, (&format, run), &mut audit, at)?);
        }
        if let Some(audit) = &audit {
            tiers = audit.vouch_for(&tiers)?;
        }
        Ok(Packing {
            audit,
            shape: self.shape.clone(),
            format,
            pattern: Arc::new(Pattern::new(device, tiers, true)),
            places: parents.map(|places| places.listed(at)).transpose()?,
        })
    }

    /// [`distinct`](Self::distinct), where the last dimension is the parent, and may be the root.
    fn distinct_children(&self, most: u32, at: SourceLine) -> Result<(Self, Rows)> {
        let Some(Axis::Zero(_)) = self.axes.last() else { return self.distinct(most, at) };
        let (mut distinct, rows) =
            self.with_dimensions(&self.dimensions()[..self.axes.len() - 1]).distinct(most, at)?;
        distinct.axes.push(Axis::Zero(distinct.values.clone()));
        Ok((distinct, rows))
    }

    /// Stores the levels of a run, whose entries these are, and whose dimensions these have first.
    /// An index that may be too wide is checked by `audit`, which is started if need be.
    fn tiers(
        &self,
        children: Rows,
        (format, run): (&Format, Range<usize>),
        audit: &mut Option<Audit>,
        at: SourceLine,
    ) -> Result<Vec<Tier>> {
        let mut require_width = |list: &Flat, most: usize, width: Width| {
            if most <= width.greatest() as usize {
                return Ok(());
            }
            let started = audit.take().map_or_else(|| Audit::new(&list.device, at), Ok)?;
            audit.insert(started).check(&list.extent, |index| {
                Site(FaultKind::Width, at).passes(index, list.word(index), lit(width.greatest()));
            })
        };
        let (entries, mut tiers) = (children.items.clone(), Vec::new());
        require_width(&children.ends(), entries.capacity as usize, format.position_width())?;
        for levels in format.sharing(run.clone()) {
            let (own, mut lists) = (levels.start - run.start..levels.end - run.start, Vec::new());
            for (axis, size) in self.axes[own.clone()].iter().zip(&self.shape[own.clone()]) {
                let list = axis.listed(at)?;
                require_width(&list, size.saturating_sub(1), format.coordinate_width())?;
                lists.push(list);
            }
            let columns = narrowed(&lists, format.coordinate_width(), at)?.into_iter();
            tiers.extend(
                columns
                    .zip(&self.shape[own])
                    .map(|(own, &size)| Tier::sparse(size as u32, &entries, own)),
            );
        }
        tiers[0].positions = Some(Positions::store(children, format.position_width(), at)?);
        Ok(tiers)
    }
}
