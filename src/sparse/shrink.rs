//! Giving up the room that a tensor has for more entries than it turned out to have.

use std::panic::Location;
use std::sync::Arc;

use super::Sparse;
use super::indices::narrowed;
use super::pattern::{Pattern, Positions, Tier};
use super::tensor::Tensor;
use crate::backend::{Extent, Segments};
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::{Element, Pending, Result};

impl Tensor {
    async fn shrunk(&self, at: SourceLine) -> Result<Self> {
        let (format, device, mut tiers) = (&self.format, &self.pattern.device, Vec::new());
        for levels in format.runs().flat_map(|run| format.sharing(run)).collect::<Vec<_>>() {
            let (old, parents) = (&self.pattern.tiers[levels], Pattern::entries_of(device, &tiers));
            let mut lists = Vec::new();
            for tier in old {
                if let Some(list) = tier.listed(device, at)? {
                    lists.push(list.shrunk(at).await?);
                }
            }
            let Some(entries) = lists.first().map(|list| &list.extent) else {
                tiers.push(Tier::dense(old[0].size, &parents, at)?);
                continue;
            };
            let (first, columns) = (tiers.len(), narrowed(&lists, format.coordinate_width(), at)?);
            tiers.extend(
                old.iter().zip(columns).map(|(tier, own)| Tier::sparse(tier.size, entries, own)),
            );
            if let Some(rows) = old[0].children(device, at)? {
                let all = Extent::exactly(parents.extent.capacity + 1);
                let offsets =
                    parents.sibling(&all, std::slice::from_ref(&rows.offsets)).copy(at)?;
                let segments = Segments::new(offsets[0].clone(), parents.extent, entries.clone());
                let rows = Rows::new(device, segments, u32::MAX);
                tiers[first].positions = Some(Positions::store(rows, format.position_width(), at)?);
            }
        }
        let pattern = Arc::new(Pattern::new(device, tiers, self.pattern.is_canonical));
        Ok(Self::new(&self.shape, format.clone(), pattern, self.values.shrunk(at).await?))
    }
}

impl<T: Element> Sparse<T> {
    /// The same tensor with no spare room, and a number of entries that the host knows.
    ///
    /// Until then, each result has room for the most entries that it could have, and a GPU starts
    /// threads for all of those. So shrink a tensor that is used often, or summed in a loop.
    #[track_caller]
    pub fn shrink_to_fit(&self) -> Pending<Self> {
        let (at, tensor) = (Location::caller(), self.tensor.clone());
        Pending::of_steps(async move { Ok(tensor.shrunk(at).await?.typed()) })
    }
}
