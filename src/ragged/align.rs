//! Putting arrays side by side: two ragged ones, or one and a value for each row or feature.
//!
//! What the host can compare, it compares at once. Otherwise a kernel does, and the result has new
//! rows that carry its fault.

use super::lists::Lists;
use super::rows::Rows;
use crate::array::Flat;
use crate::error::SourceLine;
use crate::{Error, Result};

impl Lists {
    /// This array, which must have as many rows as `other`, inside the same outer levels.
    pub fn beside(&self, other: &Self, at: SourceLine) -> Result<Self> {
        self.require_same_depth(other, at)?;
        let (mut outer, mut checked) = (Vec::new(), None);
        for (own, others) in self.outer.iter().zip(&other.outer) {
            let rows =
                checked.map_or_else(|| Ok(own.clone()), |count| own.require_count(&count, at))?;
            let rows = rows.require_same(others, at)?;
            checked = (!rows.is_same(own)).then(|| rows.items.clone());
            outer.push(rows);
        }
        let rows = self.rows.require_count(checked.as_ref().unwrap_or(&self.rows.rows), at)?;
        let count = rows.each_row().common_extent(&other.rows.rows, at)?;
        Ok(Self { outer, ..self.in_rows(&rows.require_count(&count, at)?, at)? })
    }

    /// This array, which must have the same rows as `other` at every level.
    pub fn aligned(&self, other: &Self, at: SourceLine) -> Result<Self> {
        let own = self.beside(other, at)?;
        own.in_rows(&own.rows.require_same(&other.rows, at)?, at)
    }

    /// The same scalars in a copy of their rows.
    pub fn in_rows(&self, rows: &Rows, at: SourceLine) -> Result<Self> {
        if rows.is_same(&self.rows) {
            return Ok(self.clone());
        }
        Ok(self.reshaped(rows, self.features, at)?.with_scalars(self.scalars.clone()))
    }

    pub fn require_same_depth(&self, other: &Self, at: SourceLine) -> Result<()> {
        self.scalars.require_same_device(&other.scalars, at)?;
        let [expected, found] = [self, other].map(|lists| lists.outer.len() + 1);
        if expected != found {
            return Error::invalid(
                format!("expected an array of depth {expected}, found one of depth {found}"),
                at,
            );
        }
        Ok(())
    }

    /// Each scalar with the components of `other`'s after its own.
    pub fn zip(&self, other: &Self, at: SourceLine) -> Result<Self> {
        other.require_features(self.features, at)?;
        let own = self.aligned(other, at)?;
        Ok(own.with_scalars(own.flat().zip(&own.with_scalars(other.scalars.clone()).flat(), at)?))
    }

    /// Each scalar and the one value that `other` has for its item.
    pub fn zip_items(&self, other: &Self, at: SourceLine) -> Result<Self> {
        other.require_features(1, at)?;
        let own = self.aligned(other, at)?;
        own.generate(at, |p| {
            [own.own(p).rest(), other.get(p.row, p.item, p.feature).rest()].concat()
        })
    }

    /// Each scalar and the one of `values` for its row and feature.
    pub fn zip_rows(&self, values: &Flat, at: SourceLine) -> Result<Self> {
        let values = self.one_item_a_row(values, at)?;
        self.generate(at, |p| {
            [self.own(p).rest(), values.get(self.index(p.row, p.feature)).rest()].concat()
        })
    }

    /// `values`, stored, which must be one for each row and feature.
    pub fn one_item_a_row(&self, values: &Flat, at: SourceLine) -> Result<Flat> {
        self.scalars.require_same_device(values, at)?;
        values
            .with_extent(&self.rows.each_row().len_times(self.features as usize, at)?, at)?
            .collect(at)
    }

    /// Each scalar and the one of `values` for its feature.
    pub fn zip_features(&self, values: &Flat, at: SourceLine) -> Result<Self> {
        self.scalars.require_same_device(values, at)?;
        let values = values.with_len(self.features, at)?;
        self.generate(at, |p| [self.own(p).rest(), values.get(p.feature).rest()].concat())
    }
}
