//! Flat arrays and device scalars: thin typed wrappers on the untyped [`Flat`].

mod create;
mod filter;
mod flat;
mod groups;
mod grow;
mod histogram;
mod interop;
mod kept;
mod lazy;
mod length;
mod operate;
mod ops;
mod order;
mod reduce;
mod runs;
mod scalar;
mod scan;
mod scanner;
mod scatter;
mod shape;
mod slot;
mod sort;
mod statistics;
mod transfer;
mod unchecked;
mod window;
mod writer;

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;

pub(crate) use flat::Flat;
pub(crate) use groups::{Grouping, Groups};
pub use interop::{Lent, Placement};
pub(crate) use kept::Kept;
pub use lazy::Position;
pub use ops::Operand;
pub(crate) use ops::arithmetic;
pub use order::{Side, descending};
pub(crate) use order::{differ, ordered_words, reversed};
pub use scalar::Scalar;
pub(crate) use scan::Scan;
pub use scanner::{Prefix, Scanner};
pub(crate) use shape::bounds;
pub use slot::Slot;
pub(crate) use statistics::widened;
pub(crate) use unchecked::{Word, choose, is_zero, store, zeros};
pub use window::Window;
pub use writer::{Atomic, Writer};

use crate::{Element, Pending, Result};

/// A list of elements on a device. It is cheap to clone, and no change to it shows in a clone.
///
/// Like an iterator, a step such as [`map`](Self::map) does nothing until a result is asked for, and
/// then all the steps run as one kernel. Such a step cannot fail: it carries any error to the call
/// that runs it. Except on a checked device, nothing waits but a [`Pending`].
///
/// ```
/// let device = sprag::Device::auto()?;
/// let x = device.array(&[3.0f32, 0.0, 4.0])?;
/// let norm2 = x.map(|v| v * v).sum()?; // one pass; the result stays on the device
/// let scaled = x.map(|v| v * norm2.get());
/// assert_eq!(scaled.read().wait()?, [75.0, 0.0, 100.0]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "an array does nothing until a result is asked for"]
pub struct Array<T> {
    flat: Result<Flat>,
    element: PhantomData<T>,
}

impl<T: Element> Array<T> {
    pub(crate) fn new(flat: Result<Flat>) -> Self {
        Self { flat, element: PhantomData }
    }

    fn flat_mut(&mut self) -> Result<&mut Flat> {
        self.flat.as_mut().map_err(|error| error.clone())
    }

    /// The untyped array, or the error that this one carries.
    pub(crate) fn flat(&self) -> Result<&Flat> {
        self.flat.as_ref().map_err(Clone::clone)
    }

    /// Another array from this one, which carries any error.
    fn derive<U: Element>(&self, derive: impl FnOnce(&Flat) -> Result<Flat>) -> Array<U> {
        Array::new(self.flat().and_then(derive))
    }

    /// Computes and stores the items, in one pass. An array that is already stored costs nothing,
    /// unless it is a [`Slot`]'s, which is copied.
    ///
    /// # Errors
    ///
    /// Any that the array carries, and [`UnsupportedType`](crate::Error::UnsupportedType),
    /// [`Limit`](crate::Error::Limit) or [`OutOfMemory`](crate::Error::OutOfMemory) if the device
    /// cannot run it. Every operation that returns a `Result` can fail in these ways.
    #[track_caller]
    pub fn collect(&self) -> Result<Self> {
        Ok(self.flat()?.keep(Location::caller())?.typed())
    }

    /// The number of items. It is ready at once, unless it comes from a [`filter`](Self::filter).
    #[track_caller]
    pub fn len(&self) -> Pending<usize> {
        let at = Location::caller();
        Pending::try_start(|| Ok(self.flat()?.read_len(at)))
    }

    /// Whether computing the items had any fault, without bringing them to the host.
    #[track_caller]
    pub fn check(&self) -> Pending<()> {
        let at = Location::caller();
        Pending::try_start(|| self.flat()?.check(at))
    }

    /// The function that computes an item, in the kernel IR. [`Device::kernels`](crate::Device::kernels)
    /// has the WGSL of everything that has run.
    ///
    /// # Errors
    ///
    /// Any that the array carries.
    pub fn ir(&self) -> Result<String> {
        Ok(self.flat()?.input().function.to_string())
    }
}

impl Flat {
    pub fn typed<T: Element>(self) -> Array<T> {
        Array::new(Ok(self))
    }
}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array<{}>", std::any::type_name::<T>())?;
        match &self.flat {
            Ok(Flat { extent, .. }) => write!(
                f,
                "[{}{}]",
                if extent.count.is_some() { "up to " } else { "" },
                extent.capacity
            ),
            Err(error) => write!(f, "[{error}]"),
        }
    }
}
