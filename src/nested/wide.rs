//! Moving 64-bit values on a device that cannot compute with them, as pairs of words.

use crate::Result;
use crate::array::Flat;
use crate::error::SourceLine;

impl Flat {
    /// Whether a kernel can hold its scalars. If not, they are stored.
    pub(super) fn is_computable(&self) -> bool {
        self.types().into_iter().all(|ty| self.device.supports(ty))
    }

    /// The low and the high word of each of its 64-bit scalars.
    pub(super) fn halves(&self, at: SourceLine) -> Result<Self> {
        Ok(self.sibling(&self.extent, &self.columns(at)?[0].halves()))
    }
}

/// What `rearrange` makes of arrays of one type of scalar, whose values it only moves.
pub(super) fn moved(
    arrays: &[&Flat],
    at: SourceLine,
    rearrange: impl FnOnce(&[&Flat]) -> Result<Flat>,
) -> Result<Flat> {
    if arrays[0].is_computable() {
        return rearrange(arrays);
    }
    let halves = arrays.iter().map(|array| array.halves(at)).collect::<Result<Vec<_>>>()?;
    let words = rearrange(&halves.iter().collect::<Vec<_>>())?;
    let whole = words.allocate(&arrays[0].types())?;
    words.write_to(&whole[0].halves(), at)?;
    Ok(words.sibling(&words.extent, &whole))
}
