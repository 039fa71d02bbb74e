//! Moving arrays between the host and a device.

use std::panic::Location;

use super::{Array, Flat};
use crate::backend::Extent;
use crate::{Device, Element, Pending, Result};

impl Device {
    /// Copies `values` to the device.
    ///
    /// # Errors
    ///
    /// [`Limit`](crate::Error::Limit) past 2^31 - 1 items, or if a column outgrows one GPU binding.
    pub fn array<T: Element>(&self, values: &[T]) -> Result<Array<T>> {
        let (extent, mut columns) = (Extent::try_new(values.len() as u64)?, Vec::new());
        T::encode(values, &mut |ty, bytes| {
            self.backend().upload(ty, bytes).map(|column| columns.push(column))
        })?;
        Ok(Array::new(Ok(Flat::stored(self, extent, &columns))))
    }
}

impl<T: Element> Array<T> {
    /// Copies an ndarray of any shape and layout to a device, in row-major order.
    ///
    /// # Errors
    ///
    /// As for [`Device::array`].
    pub fn from_ndarray<D: ndarray::Dimension>(
        device: &Device,
        array: &ndarray::ArrayRef<T, D>,
    ) -> Result<Self> {
        Extent::try_new(array.len() as u64)?;
        match array.as_slice() {
            Some(values) => device.array(values),
            None => device.array(&array.iter().copied().collect::<Vec<T>>()),
        }
    }

    /// Brings the items to the host, computing them first if they are lazy.
    #[track_caller]
    pub fn read(&self) -> Pending<Vec<T>> {
        self.read_as(std::convert::identity)
    }

    /// Like [`read`](Self::read), as an ndarray. Its `into_shape_with_order` gives it more axes.
    #[track_caller]
    pub fn read_ndarray(&self) -> Pending<ndarray::Array1<T>> {
        self.read_as(ndarray::Array1::from_vec)
    }

    #[track_caller]
    fn read_as<U: Send + 'static>(
        &self,
        convert: impl FnOnce(Vec<T>) -> U + Send + 'static,
    ) -> Pending<U> {
        let at = Location::caller();
        Pending::try_start(|| {
            self.flat()?.read(at, |columns: &[&[u8]]| convert(T::decode(columns)))
        })
    }
}
