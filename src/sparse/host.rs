//! Moving tensors between the host and a device.

use std::fmt;
use std::panic::Location;

use bytemuck::cast_slice;

use super::infer::Target;
use super::{Format, Sparse};
use crate::backend::{Column, Extent};
use crate::{Array, Device, Element, Pending, Result};

/// A tensor on the host, as a list of entries: entry `k` is `values[k]`, at `coordinates[d][k]` on
/// each dimension `d`. They may be in any order, and duplicates add up.
///
/// It prints its first entries, and then its type.
#[derive(Clone, Debug, PartialEq)]
pub struct HostSparse<T> {
    /// The size of each dimension.
    pub shape: Vec<usize>,
    /// A list for each dimension.
    pub coordinates: Vec<Vec<u32>>,
    /// The value of each entry.
    pub values: Vec<T>,
}

/// The host's copy of a matrix, in compressed sparse rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HostCsr<T> {
    /// Its rows and columns.
    pub shape: [usize; 2],
    /// Row `r` holds the entries from `positions[r]` up to `positions[r + 1]`.
    pub positions: Vec<u32>,
    /// The column of each entry, ascending within a row.
    pub columns: Vec<u32>,
    /// The value of each entry.
    pub values: Vec<T>,
}

/// # The host
impl<T: Element> Sparse<T> {
    /// Copies entries to a device, and [assembles](Self::from_coordinates) them there.
    #[track_caller]
    pub fn from_host(device: &Device, host: &HostSparse<T>, format: &Format) -> Result<Self> {
        let coordinates = host.coordinates.iter().map(|list| device.array(list));
        let coordinates = coordinates.collect::<Result<Vec<Array<u32>>>>()?;
        let coordinates: Vec<_> = coordinates.iter().collect();
        Self::from_coordinates(&host.shape, &coordinates, &device.array(&host.values)?, format)
    }

    /// Brings each entry to the host once, in the order of the format's levels.
    #[track_caller]
    pub fn read(&self) -> Pending<HostSparse<T>> {
        let (at, shape) = (Location::caller(), self.tensor.shape.clone());
        Pending::try_start(|| {
            let entries = self.tensor.entries(at)?;
            // Stored arrays are read where they lie, even if others have to be computed.
            let keys = entries.keys(&entries.dimensions(), at)?.collect(at)?;
            keys.zip(&entries.values, at)?.read(at, move |columns: &[&[u8]]| {
                let (coordinates, values) = columns.split_at(shape.len());
                let coordinates =
                    coordinates.iter().map(|list| cast_slice(list).to_vec()).collect();
                HostSparse { shape, coordinates, values: T::decode(values) }
            })
        })
    }

    /// Brings a matrix of any format to the host as CSR.
    #[track_caller]
    pub fn read_csr(&self) -> Pending<HostCsr<T>> {
        let at = Location::caller();
        Pending::try_start(|| {
            let shape = self.tensor.matrix_shape(at)?;
            let csr = self.tensor.to_format(&Target::named(Format::csr()), at)?;
            let (tier, values) = (&csr.pattern.tiers[1], csr.values.columns(at)?);
            let positions = tier.positions.iter().map(|own| &own.column);
            let (all_rows, entries) = (Extent::exactly(shape[0] as u32 + 1), &tier.entries);
            let rest = tier.coordinates.iter().chain(&*values).map(|column| (column, entries));
            let parts: Vec<(&Column, _)> = positions.zip([&all_rows]).chain(rest).collect();
            Ok(self.device().backend().read(&parts, at, move |parts: &[&[u8]]| {
                let [positions, columns] = [0, 1].map(|k| cast_slice(parts[k]).to_vec());
                HostCsr { shape, positions, columns, values: T::decode(&parts[2..]) }
            }))
        })
    }
}

impl<T: fmt::Debug> fmt::Display for HostSparse<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 20;
        for (entry, value) in self.values.iter().enumerate().take(SHOWN) {
            let place: Vec<_> =
                self.coordinates.iter().filter_map(|list| list.get(entry)).collect();
            writeln!(f, "{place:?}: {value:?}")?;
        }
        if self.values.len() > SHOWN {
            writeln!(f, "...")?;
        }
        let (entries, element) = (self.values.len(), std::any::type_name::<T>());
        write!(f, "{entries} entries of {element} in {:?}", self.shape)
    }
}
