//! The host's copy of a ragged array's offsets, which is checked as it is built.

use std::ops::Range;

use crate::backend::Extent;
use crate::error::SourceLine;
use crate::{Error, Result};

/// Offsets that start at zero and never fall, for no more rows or items than an array can hold.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Offsets(Vec<u32>);

impl Default for Offsets {
    fn default() -> Self {
        Self(vec![0])
    }
}

impl Offsets {
    pub fn from_lengths(lengths: impl ExactSizeIterator<Item = usize> + Clone) -> Result<Self> {
        Extent::try_new((lengths.len() as u64).saturating_add(1))?;
        Extent::try_new(lengths.clone().fold(0, |sum: u64, len| sum.saturating_add(len as u64)))?;
        let mut offsets = Self::default();
        offsets.extend(lengths);
        Ok(offsets)
    }

    /// The offsets of rows that a device has found to end here.
    pub fn from_ends(ends: &[u32]) -> Self {
        Self([&[0], ends].concat())
    }

    /// Adds rows that are known to fit.
    pub fn extend(&mut self, lengths: impl Iterator<Item = usize>) {
        let mut end = self.items();
        self.0.extend(lengths.map(|len| {
            end += len as u32;
            end
        }));
    }

    /// The first of `offsets`, and all of them counted from it.
    pub fn from_any(offsets: &[u32], at: SourceLine) -> Result<(u32, Self)> {
        let invalid = |problem| Err(Error::InvalidArgument { problem, at });
        let Some(&first) = offsets.first() else {
            return invalid("found no offsets, expected one more than there are rows".into());
        };
        if let Some(row) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
            return invalid(format!(
                "the offsets of row {row} fall, from {} to {}",
                offsets[row],
                offsets[row + 1]
            ));
        }
        let lengths = offsets.windows(2).map(|pair| (pair[1] - pair[0]) as usize);
        Extent::try_new(offsets[offsets.len() - 1].into())?;
        Ok((first, Self::from_lengths(lengths)?))
    }

    pub fn rows(&self) -> u32 {
        self.0.len() as u32 - 1
    }

    pub fn items(&self) -> u32 {
        self.0[self.0.len() - 1]
    }

    pub fn as_slice(&self) -> &[u32] {
        &self.0
    }

    pub fn range(&self, row: usize) -> Range<usize> {
        self.0[row] as usize..self.0[row + 1] as usize
    }

    pub fn lengths(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.0.windows(2).map(|pair| (pair[1] - pair[0]) as usize)
    }

    pub fn longest(&self) -> usize {
        self.lengths().max().unwrap_or(0)
    }

    /// Requires each row to have the length that is `expected` of it.
    pub fn require_lengths(
        &self,
        expected: impl ExactSizeIterator<Item = usize>,
        at: SourceLine,
    ) -> Result<()> {
        Error::check_length(expected.len(), self.rows() as usize, at)?;
        match expected
            .zip(self.lengths())
            .enumerate()
            .find(|(_, (expected, found))| expected != found)
        {
            Some((row, (expected, found))) => Err(Error::RowMismatch { row, expected, found, at }),
            None => Ok(()),
        }
    }
}
