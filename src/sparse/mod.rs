//! Sparse tensors: a thin typed wrapper on the untyped [`Tensor`].
//!
//! A format is used in three ways. Its levels are walked up, to list the [entries](entries); walked
//! down, to [find](find) one; and [packed](pack) from such a list. Every operation stands on those.

mod algebra;
mod assembly;
mod audit;
mod axis;
mod combine;
mod copies;
mod create;
mod dense_products;
mod elementwise;
mod entries;
mod find;
mod format;
mod host;
mod indices;
mod infer;
mod interleave;
mod level;
mod mask;
mod pack;
mod parts;
mod pattern;
mod products;
mod ragged;
mod reduce;
mod select;
mod semiring;
mod shape;
mod shrink;
mod sort;
mod sparse_products;
mod tensor;
mod untyped;
mod validate;

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;

pub use assembly::Assembly;
pub use format::{Family, Format};
pub use host::{HostCsr, HostSparse};
pub use level::{Level, LevelKind, Width};
pub use mask::Mask;
pub use parts::{Indices, Parts};
pub use products::Products;
pub use semiring::{
    Arithmetic, MaxMin, MaxPlus, MaxTimes, MinPlus, OrAnd, PlusTimes, Semiring, Structural,
    semiring,
};

use self::infer::Target;
pub(crate) use self::semiring::Rule;
use self::tensor::Tensor;
pub(crate) use self::untyped::AnyTensor;
use crate::error::SourceLine;
use crate::{Array, Device, Element, Result};

/// A sparse tensor of any rank and [`Format`], on a device. It is immutable, and cheap to clone.
///
/// Duplicates add up, and stored zeros stay until they are [pruned](Self::prune). The
/// [manual](crate::manual::sparse) lists every operation with its cost.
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
///
/// # Errors
///
/// Every operation that returns a `Result` can fail as [`Array::collect`] can. A tensor of the wrong
/// shape is a [`ShapeMismatch`](crate::Error::ShapeMismatch), an array of the wrong length a
/// [`LengthMismatch`](crate::Error::LengthMismatch), and a dimension that the tensor lacks an
/// [`InvalidArgument`](crate::Error::InvalidArgument).
#[derive(Clone)]
pub struct Sparse<T> {
    tensor: Tensor,
    element: PhantomData<T>,
}

impl Tensor {
    fn typed<T>(self) -> Sparse<T> {
        Sparse { tensor: self, element: PhantomData }
    }
}

impl<T: Element> Sparse<T> {
    /// The tensor that `compute` makes of this one and of the user's line.
    #[track_caller]
    fn compute<U>(
        &self,
        compute: impl FnOnce(&Tensor, SourceLine) -> Result<Tensor>,
    ) -> Result<Sparse<U>> {
        compute(&self.tensor, Location::caller()).map(Tensor::typed)
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.tensor.shape
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.tensor.shape.len()
    }

    /// How it is stored.
    pub fn format(&self) -> &Format {
        &self.tensor.format
    }

    /// The device that it is on.
    pub fn device(&self) -> &Device {
        &self.tensor.values.device
    }

    /// The value of each stored entry, without a copy. Their number is the number of entries.
    pub fn values(&self) -> Array<T> {
        self.tensor.values.clone().typed()
    }

    /// The coordinates of each stored entry, in the order of [`values`](Self::values), as an array
    /// for each dimension.
    #[track_caller]
    pub fn coordinates(&self) -> Result<Vec<Array<u32>>> {
        let at = Location::caller();
        let axes = self.tensor.stored_entries(at)?.axes;
        axes.iter().map(|axis| Ok(axis.listed(at)?.typed())).collect()
    }

    /// The same stored entries with other `values`. Nothing is copied, unless only the device can
    /// compare their number.
    #[track_caller]
    pub fn with_values<U: Element>(&self, values: &Array<U>) -> Result<Sparse<U>> {
        self.compute(|tensor, at| {
            tensor.values.require_same_device(values.flat()?, at)?;
            tensor.with_values(&values.flat()?.with_extent(&tensor.values.extent, at)?, at)
        })
    }

    /// The same tensor in `format`, with its entries in order and distinct. That is a sort if the
    /// order of the dimensions changes. A dense level at the end stores zeros in its gaps.
    ///
    /// ```
    /// use sprag::{Format, Sparse};
    /// # let device = sprag::Device::auto()?;
    /// let a = Sparse::from_dense(&[2, 2], &device.array(&[1, 2, 0, 3])?, &Format::csr())?;
    /// assert_eq!(a.to_format(&Format::coo(2).column_major())?.values().read().wait()?, [1, 2, 3]);
    /// assert_eq!(a.to_format(&Format::dense(2))?.values().read().wait()?, [1, 2, 0, 3]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// An index that is too large for the format's width is a
    /// [`WidthExceeded`](crate::Error::WidthExceeded) when a result is read.
    #[track_caller]
    pub fn to_format(&self, format: &Format) -> Result<Self> {
        self.compute(|tensor, at| tensor.to_format(&Target::named(format.clone()), at))
    }
}

impl<T> fmt::Debug for Sparse<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tensor { shape, format, .. } = &self.tensor;
        write!(f, "Sparse<{}>{shape:?} {format}", std::any::type_name::<T>())
    }
}
