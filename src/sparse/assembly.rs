//! Assembling the same coordinates again and again.

use std::fmt;
use std::panic::Location;

use super::entries::Entries;
use super::infer::Target;
use super::pack::Packing;
use super::{Format, Sparse};
use crate::array::Flat;
use crate::backend::Monoid;
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::trace::monoid;
use crate::{Array, Element, Error, Operator, Result};

/// Coordinates that have been sorted once, so that each new set of values takes one pass. A plan
/// can record that. It is cheap to clone.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let (rows, columns) = (device.array(&[1, 0, 1])?, device.array(&[1, 0, 1])?);
/// let mesh = sprag::Assembly::new(&[2, 2], &[&rows, &columns], &sprag::Format::csr())?;
/// for stiffness in [1.0f32, 10.0] {
///     let a = mesh.fill(&(device.array(&[1.0, 2.0, 3.0])? * stiffness))?;
///     assert_eq!(a.values().read().wait()?, [2.0 * stiffness, 4.0 * stiffness]);
/// }
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
pub struct Assembly {
    packing: Packing,
    /// The index of each value, with those of an entry together.
    sources: Flat,
    /// Those of each entry.
    duplicates: Rows,
}

impl Assembly {
    /// Sorts the coordinates, as [`Sparse::from_coordinates`] does. There must be a dimension.
    ///
    /// # Errors
    ///
    /// As for [`Sparse::from_coordinates`].
    #[track_caller]
    pub fn new(shape: &[usize], coordinates: &[&Array<u32>], format: &Format) -> Result<Self> {
        let at = Location::caller();
        format.require_rank(shape.len(), at)?;
        let Some(first) = coordinates.first() else {
            return Error::invalid("expected at least one array of coordinates", at);
        };
        let entries = Entries::from_arrays(shape, coordinates, &first.flat()?.indices(at)?, at)?;
        let sorted = entries.sorted(&format.order(), at)?;
        let (distinct, duplicates) = sorted.distinct(u32::MAX, at)?;
        let packing = distinct.packing(&Target::named(format.clone()), at)?;
        Ok(Self { packing, sources: sorted.values.keep(at)?, duplicates })
    }

    /// The tensor with these values, one for each of the coordinates. Duplicates add up. Lazy values
    /// are never stored, and all the tensors share their indices.
    ///
    /// # Errors
    ///
    /// [`LengthMismatch`](Error::LengthMismatch), and those of [`Array::collect`].
    #[track_caller]
    pub fn fill<T: Element>(&self, values: &Array<T>) -> Result<Sparse<T>> {
        self.combine(values, &Monoid::sum(&T::types()), Location::caller())
    }

    /// Like [`fill`](Self::fill), with duplicates combined by `operator`, in their order.
    ///
    /// # Errors
    ///
    /// As for [`fill`](Self::fill).
    #[track_caller]
    pub fn fill_with<T: Element>(
        &self,
        values: &Array<T>,
        operator: impl Operator<T>,
    ) -> Result<Sparse<T>> {
        let at = Location::caller();
        self.combine(values, &monoid(&operator, at)?, at)
    }

    fn combine<T: Element>(
        &self,
        values: &Array<T>,
        monoid: &Monoid,
        at: SourceLine,
    ) -> Result<Sparse<T>> {
        self.sources.require_same_device(values.flat()?, at)?;
        let values = values.flat()?.with_extent(&self.sources.extent, at)?;
        let totals =
            self.duplicates.reduce(&values.gather(&self.sources, at)?, monoid, None, at)?;
        Ok(self.packing.fill(&totals, at)?.typed())
    }
}

impl fmt::Debug for Assembly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Assembly{:?} {}", self.packing.shape, self.packing.format)
    }
}
