//! Other crates' sparse matrices. They go to a device as entries, and come back as CSR.

#[cfg(feature = "faer")]
mod faer;
#[cfg(feature = "sprs")]
mod sprs;

use crate::{Device, Element, Format, HostSparse, Result, Sparse};

#[track_caller]
fn from_matrix<T: Element>(
    device: &Device,
    shape: [usize; 2],
    entries: impl Iterator<Item = ([usize; 2], T)>,
    format: &Format,
) -> Result<Sparse<T>> {
    // A coordinate is cut short only in a shape that `from_host` refuses.
    let (rows, columns, values) =
        entries.map(|([row, column], value)| (row as u32, column as u32, value)).collect();
    let matrix = HostSparse { shape: shape.into(), coordinates: vec![rows, columns], values };
    Sparse::from_host(device, &matrix, format)
}

fn widen(indices: Vec<u32>) -> Vec<usize> {
    indices.into_iter().map(|index| index as usize).collect()
}
