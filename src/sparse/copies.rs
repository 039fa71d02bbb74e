//! A tensor's entries in another order, which work that is done again and again keeps.

use parking_lot::Mutex;

use super::format::inverse;
use super::infer::Target;
use super::tensor::Tensor;
use super::{Format, Level, Width};
use crate::Result;
use crate::error::SourceLine;

/// Canonical copies, whose dimensions are the original's levels, so that its transposes share them.
#[derive(Default)]
pub(super) struct Copies(Mutex<Vec<Tensor>>);

impl Copies {
    /// The copy of `original` that stores its dimensions in `order`.
    fn get(
        &self,
        original: &Tensor,
        order: &[usize],
        make: impl FnOnce() -> Result<Tensor>,
    ) -> Result<Tensor> {
        let own = original.format.order();
        let kept = {
            let mut copies = self.0.lock();
            copies.retain(|copy| !copy.is_stale());
            let mut copies = copies.iter().map(|copy| copy.permuted(&inverse(&own)));
            copies.find(|copy| copy.format.order() == order)
        };
        kept.map_or_else(|| make().inspect(|copy| self.0.lock().push(copy.permuted(&own))), Ok)
    }
}

impl Tensor {
    /// The same tensor in the same levels, with its entries in order and distinct.
    pub fn canonical(&self, at: SourceLine) -> Result<Self> {
        self.kept_in_order(&self.format.order(), at)
    }

    /// The same entries in a canonical format that stores the dimensions in `order`.
    pub fn in_order(&self, order: &[usize], at: SourceLine) -> Result<Self> {
        if self.format.order() == order {
            return self.to_format(&self.alike(), at);
        }
        // A dense level takes memory for its size, and must not be the last, which would add entries.
        let is_small = self.shape[order[0]] <= 2 * self.values.extent.capacity as usize;
        let (dense, sparse) = order.split_at(is_small.into());
        let levels = dense.iter().copied().map(Level::dense).chain(Level::list(sparse));
        let width = self.format.coordinate_width().min(Width::U32);
        let format = Format::of(levels).with_widths(Width::U32, width);
        self.stored_entries(at)?.pack(&Target::inferred(format), at)
    }

    /// Like [`in_order`](Self::in_order), and any copy is kept. Other values in the same canonical
    /// pattern then take a gather, and not a sort.
    pub fn kept_in_order(&self, order: &[usize], at: SourceLine) -> Result<Self> {
        if !self.pattern.is_canonical {
            return self.copies.get(self, order, || self.in_order(order, at));
        }
        if self.format.order() == order {
            return Ok(self.clone());
        }
        self.copies.get(self, order, || {
            let sort = || self.with_values(&self.values.indices(at)?, at)?.in_order(order, at);
            let sources = self.pattern.copies.get(self, order, sort)?;
            sources.with_values(&self.values.gather(&sources.values, at)?, at)
        })
    }

    /// Whether it was made while recording a plan, and is of no use here.
    fn is_stale(&self) -> bool {
        let columns = self.pattern.tiers.iter().flat_map(|tier| {
            tier.coordinates.iter().chain(tier.positions.iter().map(|own| &own.column))
        });
        columns.chain(&self.values.input().columns).any(|column| column.is_stale())
    }
}
