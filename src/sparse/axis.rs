//! One number for each entry, such as its coordinate on a dimension or its parent on a level.

use crate::array::{Flat, Word};
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::{Result, lit};

/// Numbers that never fall can be had in two forms, and each user asks for the one that it needs.
#[derive(Clone)]
pub(super) enum Axis {
    /// Zero, for each of these items.
    Zero(Flat),
    Listed(Flat),
    /// The row that each entry is in.
    Rows(Rows),
}

impl Axis {
    pub fn listed(&self, at: SourceLine) -> Result<Flat> {
        match self {
            Self::Zero(entries) => entries.generate_words(at, |_| lit(0)),
            Self::Listed(numbers) => Ok(numbers.clone()),
            Self::Rows(rows) => Ok(rows.each_item().sibling(&rows.items, &[rows.row_ids(at)?])),
        }
    }

    /// A row for each number below `size`, which they all are. They must never fall.
    pub fn rows(&self, size: &Extent, at: SourceLine) -> Result<Rows> {
        match self {
            Self::Zero(entries) => {
                let end =
                    entries.sibling(size, &[]).generate_words(at, |_| entries.extent.len())?;
                Rows::from_ends(&end, entries.extent.clone(), u32::MAX, at)
            }
            Self::Listed(numbers) => Rows::of_ids(numbers, size, at, |_, _, _| lit(true)),
            Self::Rows(rows) => Ok(rows.clone()),
        }
    }

    /// `function` of each number.
    pub fn map(&self, at: SourceLine, function: impl FnOnce(Word) -> Word) -> Result<Self> {
        let numbers = self.listed(at)?;
        Ok(Self::Listed(numbers.generate_words(at, |entry| function(numbers.word(entry)))?))
    }

    /// The numbers at `places`, or all of them.
    pub fn at(self, places: Option<&Self>, at: SourceLine) -> Result<Self> {
        let Some(places) = places else { return Ok(self) };
        let numbers = self.listed(at)?;
        places.map(at, |place| numbers.word(place))
    }

    /// `self * size + inner`: the place of each entry on a dense level under this one.
    pub fn refined(&self, inner: &Self, size: u32, at: SourceLine) -> Result<Self> {
        if let Self::Zero(_) = self {
            return Ok(inner.clone());
        }
        let places =
            self.listed(at)?.zip_words(&inner.listed(at)?, at, |_, own, inner| own * size + inner);
        Ok(Self::Listed(places?))
    }
}
