//! The host's copy of a ragged array's offsets, which is checked as it is built.

use std::ops::Range;

use crate::backend::{Extent, Segments};
use crate::error::SourceLine;
use crate::{Device, Error, Result, Type};

/// Offsets that start at zero and never fall, for no more rows or items than an array can hold.
pub(super) struct Offsets(Vec<u32>);

impl Offsets {
    pub fn from_lengths(lengths: impl ExactSizeIterator<Item = u64> + Clone) -> Result<Self> {
        Extent::try_new(lengths.len() as u64 + 1)?;
        Extent::try_new(lengths.clone().fold(0, u64::saturating_add))?;
        let ends = lengths.scan(0, |end, length| {
            *end += length as u32;
            Some(*end)
        });
        Ok(Self([0].into_iter().chain(ends).collect()))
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
        let lengths = offsets.windows(2).map(|pair| u64::from(pair[1] - pair[0]));
        Extent::try_new(offsets[offsets.len() - 1].into())?;
        Ok((first, Self::from_lengths(lengths)?))
    }

    pub fn rows(&self) -> u32 {
        self.0.len() as u32 - 1
    }

    pub fn items(&self) -> u32 {
        self.0[self.0.len() - 1]
    }

    fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)
    }

    pub fn require_same(&self, other: &Self, at: SourceLine) -> Result<()> {
        if std::ptr::eq(self, other) {
            return Ok(());
        }
        Error::check_length(self.rows() as usize, other.rows() as usize, at)?;
        let mut rows = self.ranges().zip(other.ranges()).enumerate();
        match rows.find(|(_, (own, other))| own != other) {
            Some((row, (own, other))) => {
                Err(Error::RowMismatch { row, expected: own.len(), found: other.len(), at })
            }
            None => Ok(()),
        }
    }

    pub fn upload(&self, device: &Device) -> Result<Segments> {
        let offsets = device.backend().upload(Type::U32, bytemuck::cast_slice(&self.0))?;
        Ok(Segments::new(offsets, Extent::exactly(self.rows()), Extent::exactly(self.items())))
    }
}
