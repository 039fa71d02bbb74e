//! Numbers that change between the replays of a plan.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Element;
use super::columns::{Lanes, to_lanes};
use super::tracer::with;
use crate::backend::current_recording;

/// A value that each replay of a [`Plan`](crate::Plan) reads again. A clone is the same parameter.
///
/// A closure that is traced outside [`record`](crate::Device::record) keeps the value of that moment,
/// as it does any captured number.
#[derive(Clone)]
pub struct Param<T> {
    scalars: Arc<[Arc<AtomicU64>]>,
    element: PhantomData<T>,
}

impl<T: Element> Param<T> {
    /// A parameter that starts as `value`.
    pub fn new(value: T) -> Self {
        let scalars = to_lanes(value).into_iter().map(|bits| Arc::new(AtomicU64::new(bits)));
        Self { scalars: scalars.collect(), element: PhantomData }
    }

    /// Changes it for the replays that are run or encoded from now on. One that another thread
    /// starts at the same moment may see some of its scalars changed, and not others.
    pub fn set(&self, value: T) {
        let scalars = self.scalars.iter().zip(to_lanes(value));
        scalars.for_each(|(scalar, bits)| scalar.store(bits, Ordering::Relaxed));
    }

    /// Its value on the host.
    pub fn value(&self) -> T {
        T::take(&mut Lanes(self.scalars.iter().map(|scalar| scalar.load(Ordering::Relaxed))))
    }

    /// Its value, inside a closure.
    pub fn get(&self) -> T::Expr {
        if current_recording() == 0 {
            return self.value().capture();
        }
        T::join(&mut with(&[], |trace, _| {
            let scalars = T::types().into_iter().zip(&*self.scalars);
            Ok(scalars.map(|(ty, source)| trace.builder.varying_param(ty, source)).collect())
        }))
    }
}

impl<T: Element> fmt::Debug for Param<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Param").field(&self.value()).finish()
    }
}
