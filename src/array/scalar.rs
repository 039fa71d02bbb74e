//! One element that stays on the device.

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;

use super::{Array, Flat};
use crate::trace::with;
use crate::{Element, IntoExpr, Pending, Result};

/// One element on a device, such as a sum. Later kernels can use it without waiting for it.
#[derive(Clone)]
pub struct Scalar<T> {
    pub(crate) flat: Flat,
    element: PhantomData<T>,
}

impl<T: Element> Scalar<T> {
    pub(crate) fn new(flat: Flat) -> Self {
        Self { flat, element: PhantomData }
    }

    /// The one item of an array that has been computed.
    pub(crate) fn of(array: Result<Array<T>>) -> Result<Self> {
        array?.flat.map(Self::new)
    }

    /// The value, inside a closure.
    pub fn get(&self) -> T::Expr {
        T::join(&mut with(&[], |trace, _| {
            let first = trace.builder.word(0);
            Ok(self.flat.emit_at(&mut trace.builder, first))
        }))
    }

    /// The value as an array of one item, without a copy.
    pub fn to_array(&self) -> Array<T> {
        self.flat.clone().typed()
    }

    /// `function` of the value, computed on the device.
    ///
    /// # Errors
    ///
    /// As for [`Array::collect`].
    #[track_caller]
    pub fn map<U: Element, R: IntoExpr<U>>(
        &self,
        function: impl FnOnce(T::Expr) -> R,
    ) -> Result<Scalar<U>> {
        Ok(Scalar::new(self.to_array().map(function).flat()?.collect(Location::caller())?))
    }

    /// Brings the value to the host.
    #[track_caller]
    pub fn read(&self) -> Pending<T> {
        let at = Location::caller();
        Pending::try_start(|| self.flat.read(at, |columns: &[&[u8]]| T::decode(columns)[0]))
    }
}

impl<T> fmt::Debug for Scalar<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Scalar<{}>", std::any::type_name::<T>())
    }
}
