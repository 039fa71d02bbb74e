//! Building tensors from coordinates or from dense arrays, and making them dense.

use std::panic::Location;
use std::sync::Arc;

use super::axis::Axis;
use super::entries::{Entries, require_shape, volume};
use super::infer::Target;
use super::pattern::{Pattern, Tier};
use super::tensor::Tensor;
use super::{Arithmetic, Family, Format, Sparse};
use crate::array::Flat;
use crate::backend::{Extent, Monoid};
use crate::error::SourceLine;
use crate::trace::monoid;
use crate::{Array, Device, Element, Error, Operator, Result};

impl Entries {
    /// The user's `coordinates` with `values`, all checked.
    pub fn from_arrays(
        shape: &[usize],
        coordinates: &[&Array<u32>],
        values: &Flat,
        at: SourceLine,
    ) -> Result<Self> {
        if coordinates.len() != shape.len() {
            let found = coordinates.len();
            return Error::invalid(
                format!("found {found} arrays of coordinates, expected one for each of {shape:?}"),
                at,
            );
        }
        let mut parts = coordinates.iter().map(|own| own.flat()).chain([Ok(values)]);
        let first = parts.next().expect("there are values")?.clone();
        Self::checked(shape, &parts.try_fold(first, |items, part| items.zip(part?, at))?, at)
    }
}

impl Tensor {
    /// A row-major array of this shape, as a tensor whose levels are all dense.
    pub fn dense(shape: &[usize], values: &Flat, at: SourceLine) -> Result<Self> {
        require_shape(shape)?;
        let len = Extent::try_new(volume(shape.iter().copied()))?;
        let (values, mut tiers) = (values.with_extent(&len, at)?.keep(at)?, Vec::new());
        for &size in shape {
            tiers.push(Tier::dense(size as u32, &Pattern::entries_of(&values.device, &tiers), at)?);
        }
        let pattern = Arc::new(Pattern::new(&values.device, tiers, true));
        Ok(Self::new(shape, Format::dense(shape.len()), pattern, values))
    }

    pub fn to_dense(&self, at: SourceLine) -> Result<Flat> {
        Ok(self.to_format(&Target::named(Format::dense(self.shape.len())), at)?.values)
    }
}

/// # Building
///
/// A dimension's size is below 2^31, and there are at most 32. A coordinate outside the shape is an
/// [`IndexOutOfRange`](Error::IndexOutOfRange) when a result is read. The number of entries stays on
/// the device, so a tensor keeps room for all that it was given until it is
/// [shrunk](Self::shrink_to_fit).
impl<T: Element> Sparse<T> {
    /// Assembles a [CSR](Format::csr) matrix from triplets in any order. Duplicates add up.
    #[track_caller]
    pub fn from_triplets(
        shape: [usize; 2],
        rows: &Array<u32>,
        columns: &Array<u32>,
        values: &Array<T>,
    ) -> Result<Self> {
        Self::from_coordinates(&shape, &[rows, columns], values, &Format::csr())
    }

    /// Assembles a tensor from entries in any order, with an array of coordinates for each
    /// dimension. That is a sort and a few scans. Duplicates add up, scalar by scalar.
    #[track_caller]
    pub fn from_coordinates(
        shape: &[usize],
        coordinates: &[&Array<u32>],
        values: &Array<T>,
        format: &Format,
    ) -> Result<Self> {
        Self::assemble(shape, coordinates, values, format, &Monoid::sum(&T::types()))
    }

    /// Like [`from_coordinates`](Self::from_coordinates), with duplicates combined by `operator`, in
    /// their order.
    ///
    /// ```
    /// use sprag::{Format, Max, Sparse};
    /// # let device = sprag::Device::auto()?;
    /// let (places, values) = (device.array(&[7, 2, 7])?, device.array(&[4, 5, 6])?);
    /// let v = Sparse::from_coordinates_with(&[9], &[&places], &values, &Format::coo(1), Max)?;
    /// assert_eq!(v.values().read().wait()?, [5, 6]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn from_coordinates_with(
        shape: &[usize],
        coordinates: &[&Array<u32>],
        values: &Array<T>,
        format: &Format,
        operator: impl Operator<T>,
    ) -> Result<Self> {
        Self::assemble(shape, coordinates, values, format, &monoid(&operator, Location::caller())?)
    }

    #[track_caller]
    fn assemble(
        shape: &[usize],
        coordinates: &[&Array<u32>],
        values: &Array<T>,
        format: &Format,
        monoid: &Monoid,
    ) -> Result<Self> {
        let at = Location::caller();
        format.require_rank(shape.len(), at)?;
        let entries = Entries::from_arrays(shape, coordinates, values.flat()?, at)?;
        let merged = entries.merged(&format.order(), monoid, at)?;
        Ok(merged.pack(&Target::named(format.clone()), at)?.typed())
    }

    /// The items of a row-major array that are not zero. A dense format keeps them all.
    #[track_caller]
    pub fn from_dense(shape: &[usize], items: &Array<T>, format: &Format) -> Result<Self> {
        let (at, target) = (Location::caller(), Target::named(format.clone()));
        let dense = Tensor::dense(shape, items.flat()?, at)?;
        let tensor = match format.is(Family::Dense) {
            true => dense.to_format(&target, at),
            false => dense.entries(at)?.nonzero(at)?.pack(&target, at),
        };
        tensor.map(Tensor::typed)
    }

    /// Every item in row-major order, with zeros where nothing is stored.
    #[track_caller]
    pub fn to_dense(&self) -> Result<Array<T>> {
        Ok(self.tensor.to_dense(Location::caller())?.typed())
    }

    /// The square CSR matrix with this diagonal, whose length the host must know.
    #[track_caller]
    pub fn from_diagonal(diagonal: &Array<T>) -> Result<Self> {
        let (at, values) = (Location::caller(), diagonal.flat()?.clone());
        if values.extent.count.is_some() {
            return Error::invalid("expected a diagonal whose length the host knows", at);
        }
        let entries = Entries {
            shape: vec![values.extent.capacity as usize; 2],
            axes: vec![Axis::Listed(values.indices(at)?); 2],
            values,
            order: vec![0, 1],
            is_unique: true,
        };
        Ok(entries.pack(&Target::named(Format::csr()), at)?.typed())
    }

    /// The identity matrix with this many rows, in CSR.
    #[track_caller]
    pub fn identity(device: &Device, size: usize) -> Result<Self>
    where
        T: Arithmetic,
    {
        Self::from_diagonal(&device.tabulate(size, |_| T::multiplication().identity()))
    }
}
