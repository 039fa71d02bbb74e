//! The way down a canonical pattern, from coordinates to entries.

use super::pattern::Pattern;
use crate::array::{Flat, Word, choose, zeros};
use crate::backend::Column;
use crate::error::SourceLine;
use crate::trace::Handle;
use crate::{Expr, Result, Traced, lit};

/// What a kernel needs to look entries up. A sparse level takes a binary search among siblings.
#[derive(Clone)]
pub(super) struct Finder {
    steps: Vec<Step>,
    /// The dimension of each level.
    order: Vec<usize>,
}

#[derive(Clone)]
enum Step {
    Dense { size: u32 },
    Sparse { positions: Option<Column>, coordinates: Column, is_unique: bool },
}

/// Some adjacent entries. If there are none, it starts where they would go.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: Word,
    pub end: Word,
}

impl Span {
    pub fn len(self) -> Word {
        self.end - self.start
    }

    pub fn is_some(self) -> Expr<bool> {
        self.start.lt(self.end)
    }

    /// An `Option` of the first of its `values`.
    pub fn maybe(self, values: &Flat) -> Vec<Handle> {
        let first = values.get_if(Some(self.is_some()), self.start, None).rest();
        [self.is_some().handles(), choose(self.is_some(), &first, &zeros(&values.types()))].concat()
    }
}

impl Finder {
    /// For a pattern whose levels store the dimensions in `order`.
    pub fn new(pattern: &Pattern, order: Vec<usize>, at: SourceLine) -> Result<Self> {
        let Pattern { device, tiers, .. } = pattern;
        let steps = tiers.iter().enumerate().map(|(depth, tier)| {
            let Some(coordinates) = tier.listed(device, at)? else {
                return Ok(Step::Dense { size: tier.size });
            };
            let below = tiers.get(depth + 1);
            Ok(Step::Sparse {
                positions: tier.children(device, at)?.map(|rows| rows.offsets.clone()),
                coordinates: tier
                    .searchable
                    .get(Column::is_stale, || Ok(coordinates.columns(at)?[0].clone()))?,
                is_unique: below.is_none_or(|t| t.positions.is_some() || t.coordinates.is_none()),
            })
        });
        Ok(Self { steps: steps.collect::<Result<_>>()?, order })
    }

    /// The entry with these coordinates, one for each dimension, which must be inside the shape.
    pub fn find(&self, coordinates: &[Word]) -> Span {
        self.under(&self.order.iter().map(|&dimension| coordinates[dimension]).collect::<Vec<_>>())
    }

    /// For each of `keys`, the first entry under the outermost `coordinate` that it gives, and how
    /// many there are.
    pub fn spans(
        &self,
        keys: &Flat,
        at: SourceLine,
        coordinate: impl FnOnce(Word) -> Word,
    ) -> Result<[Flat; 2]> {
        let spans = keys.generate(at, |index| {
            let span = self.under(&[coordinate(index)]);
            (span.start, span.len()).handles()
        })?;
        Ok(spans.collect(at)?.unzip(1))
    }

    /// All the entries under these coordinates of the outermost levels.
    pub fn under(&self, outermost: &[Word]) -> Span {
        let descend = |above: Option<Span>, (depth, step): (usize, &Step)| {
            Some(step.descend(above, outermost.get(depth).copied()))
        };
        self.steps.iter().enumerate().fold(None, descend).unwrap_or_else(root)
    }
}

fn root() -> Span {
    Span { start: lit(0), end: lit(1) }
}

impl Step {
    /// The children of the entries `above`, or of the root, that have any `coordinate`.
    fn descend(&self, above: Option<Span>, coordinate: Option<Word>) -> Span {
        let parents = above.unwrap_or_else(root);
        match (self, coordinate) {
            (&Self::Dense { size }, None) => {
                Span { start: parents.start * size, end: parents.end * size }
            }
            (Self::Dense { .. }, Some(own)) if above.is_none() => {
                Span { start: own, end: own + lit(1) }
            }
            (&Self::Dense { size }, Some(own)) => {
                let start = parents.start * size + own * parents.len();
                Span { start, end: start + parents.len() }
            }
            (Self::Sparse { positions, coordinates, is_unique }, _) => {
                let siblings = positions.as_ref().map_or(parents, |positions| Span {
                    start: positions.word(parents.start),
                    end: positions.word(parents.end),
                });
                let Some(own) = coordinate else { return siblings };
                let start = coordinates.search(own, siblings.start, siblings.end);
                let end = if *is_unique {
                    let is_inside = start.lt(siblings.end);
                    let found = coordinates.word(is_inside.select::<u32>(start, lit(0)));
                    start + (is_inside & found.eq(own)).cast::<u32>()
                } else {
                    coordinates.search(own + lit(1), start, siblings.end)
                };
                Span { start, end }
            }
        }
    }
}
