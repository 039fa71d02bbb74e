//! Checks on the device, whose first fault is tied to all of a tensor's arrays without a copy.

use super::pattern::{Positions, Tier};
use crate::array::{Flat, Word, store};
use crate::backend::{Allocate, Column, Extent};
use crate::error::SourceLine;
use crate::{Device, Result, Traced, Type, lit};

/// Every check writes one word, the witness, which so has the first of their faults.
#[derive(Clone)]
pub(super) struct Audit {
    pub device: Device,
    witness: Column,
    pub at: SourceLine,
}

impl Audit {
    pub fn new(device: &Device, at: SourceLine) -> Result<Self> {
        Ok(Self { device: device.clone(), witness: device.backend().column(Type::U32, 1)?, at })
    }

    /// Runs `checks` for each index below `extent`.
    pub fn check(&self, extent: &Extent, checks: impl FnOnce(Word)) -> Result<()> {
        Flat::blank(&self.device, extent).for_each_index(self.at, |index| {
            checks(index);
            let witness = std::slice::from_ref(&self.witness);
            index.eq(lit(0)).when(|| store(witness, lit(0), lit(0u32).handles()));
        })
    }

    /// A stored array, with any fault that has been found so far.
    pub fn vouch(&self, array: &Flat) -> Result<Flat> {
        let columns = array.columns(self.at)?;
        let columns = columns.iter().map(|column| self.vouch_column(column));
        Ok(array.sibling(&array.extent, &columns.collect::<Result<Vec<_>>>()?))
    }

    /// In a plan, a fault passes only through kernels, so the column is copied by one that has it.
    fn vouch_column(&self, column: &Column) -> Result<Column> {
        let backend = self.device.backend();
        let buffer = if backend.is_recording() {
            let words = Column { ty: Type::U32, offset: 0, stride: 1, ..column.clone() };
            let copy = [backend.column(Type::U32, words.room() as u32)?];
            let all = Extent::exactly(words.room() as u32);
            self.check(&all, |index| store(&copy, index, words.word(index).handles()))?;
            copy[0].buffer.clone()
        } else {
            column.buffer.vouched_by(&self.witness.buffer)
        };
        Ok(Column::new(buffer, column.ty).view(column.offset, column.stride))
    }

    pub fn vouch_for(&self, tiers: &[Tier]) -> Result<Vec<Tier>> {
        let vouch = |tier: &Tier| {
            let Some(coordinates) = &tier.coordinates else { return Ok(tier.clone()) };
            let positions = tier.positions.as_ref().map(|Positions { column, parents, .. }| {
                self.vouch_column(column).map(|column| Positions::new(column, parents.clone()))
            });
            let sparse = Tier::sparse(tier.size, &tier.entries, self.vouch_column(coordinates)?);
            Ok(Tier { positions: positions.transpose()?, ..sparse })
        };
        tiers.iter().map(vouch).collect()
    }
}
