//! Sparse matrices: a thin typed wrapper on the untyped [`Tensor`].

mod assemble;
mod format;
mod tensor;

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;

pub use format::{Format, Level, LevelKind, Width};

use self::tensor::Tensor;
use crate::backend::Extent;
use crate::{Array, Number, Pending, Result};

/// A sparse matrix on a device, in [CSR](Format::csr). It is immutable, and cheap to clone.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let rows = device.array(&[1, 0, 1])?;
/// let columns = device.array(&[2, 0, 2])?;
/// let values = device.array(&[3.0f32, 1.0, 4.0])?;
/// let a = sprag::Sparse::from_triplets([2, 3], &rows, &columns, &values)?;
/// let y = a.matvec(&device.array(&[1.0, 10.0, 100.0])?)?;
/// assert_eq!(y.read().wait()?, [1.0, 700.0]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
pub struct Sparse<T> {
    tensor: Tensor,
    element: PhantomData<T>,
}

/// The host's copy of a [`Sparse`] matrix.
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

impl<T: Number> Sparse<T> {
    /// Assembles a matrix from triplets in any order, on the device, by a sort and two scans.
    ///
    /// Duplicates add up, and zeros are stored. The number of entries stays on the device, so the
    /// matrix keeps room for every triplet.
    ///
    /// # Errors
    ///
    /// [`LengthMismatch`](crate::Error::LengthMismatch) unless the arrays are equally long, and
    /// those of [`Array::collect`]. A coordinate outside `shape` is an
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) when a result is read.
    #[track_caller]
    pub fn from_triplets(
        shape: [usize; 2],
        rows: &Array<u32>,
        columns: &Array<u32>,
        values: &Array<T>,
    ) -> Result<Self> {
        let triplets = rows.zip(columns).zip(values);
        Ok(Self {
            tensor: assemble::assemble(shape, triplets.flat()?, Location::caller())?,
            element: PhantomData,
        })
    }

    /// The size of each dimension: rows, and then columns.
    pub fn shape(&self) -> &[usize] {
        &self.tensor.shape
    }

    /// How it is stored.
    pub fn format(&self) -> &Format {
        &self.tensor.format
    }

    /// The value of each stored entry, without a copy. Their number is the number of entries.
    pub fn values(&self) -> Array<T> {
        Array::new(Ok(self.tensor.values.clone()))
    }

    /// The product with a vector, in one pass over the entries, however they fall into rows.
    ///
    /// # Errors
    ///
    /// [`LengthMismatch`](crate::Error::LengthMismatch) unless `x` has an item for each column, and
    /// those of [`Array::collect`].
    #[track_caller]
    pub fn matvec(&self, x: &Array<T>) -> Result<Array<T>> {
        Ok(Array::new(Ok(self.tensor.matvec(x.flat()?, Location::caller())?)))
    }

    /// Brings the matrix to the host.
    #[track_caller]
    pub fn read(&self) -> Pending<HostCsr<T>> {
        let (at, Tensor { shape, values, .. }) = (Location::caller(), &self.tensor);
        let (shape, (rows, columns)) = ([shape[0], shape[1]], self.tensor.csr());
        let decode = move |parts: &[&[u8]]| {
            let [positions, columns] = [0, 1].map(|k| bytemuck::cast_slice(parts[k]).to_vec());
            HostCsr { shape, positions, columns, values: T::decode(&parts[2..]) }
        };
        Pending::try_start(|| {
            let (stored, positions) =
                (values.columns(at)?, Extent::exactly(rows.rows.capacity + 1));
            let parts =
                [(&rows.offsets, &positions), (columns, &rows.items), (&stored[0], &rows.items)];
            Ok(values.device.backend().read(&parts, at, decode))
        })
    }
}

impl<T> fmt::Debug for Sparse<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Sparse<{}>{:?} {}",
            std::any::type_name::<T>(),
            self.tensor.shape,
            self.tensor.format
        )
    }
}
