//! Flat arrays and device scalars: thin typed wrappers on the untyped [`Flat`].

mod algorithms;
mod flat;
mod lazy;
mod length;
mod ops;
mod run;
mod scalar;
mod transfer;

use std::fmt;
use std::marker::PhantomData;

pub(crate) use flat::Flat;
pub use ops::Operand;
pub(crate) use ops::arithmetic;
pub use run::Prefix;
pub use scalar::Scalar;

use crate::{Element, Pending, Result};

/// An immutable list of elements on a device. It is cheap to clone.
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

    /// The untyped array, or the error that this one carries.
    pub(crate) fn flat(&self) -> Result<&Flat> {
        self.flat.as_ref().map_err(Clone::clone)
    }

    /// The number of items. It is ready at once, unless it comes from a [`filter`](Self::filter).
    pub fn len(&self) -> Pending<usize> {
        Pending::try_start(|| Ok(self.flat()?.read_len()))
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
