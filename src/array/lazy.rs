//! The steps that do no work yet, and fuse into whatever runs next.

use std::panic::Location;

use super::{Array, Flat};
use crate::backend::{Builder, Closure, Extent, FaultKind, Site};
use crate::error::SourceLine;
use crate::trace::{Scope, trace, with};
use crate::{Device, Element, Error, Expr, IntoExpr, Result};

impl Device {
    /// The lazy array of `function` at each index below `len`.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// assert_eq!(device.tabulate(4, |i| i * i).read().wait()?, [0, 1, 4, 9]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn tabulate<T: Element, R: IntoExpr<T>>(
        &self,
        len: usize,
        function: impl FnOnce(Expr<u32>) -> R,
    ) -> Array<T> {
        let at = Location::caller();
        let indices = Extent::try_new(len as u64).and_then(|extent| {
            Flat::stored(self, extent, &[]).with_items(Builder::build(|b| vec![b.index()]), at)
        });
        Array::<u32>::new(indices).map(function)
    }
}

impl<T: Element> Array<T> {
    /// Traces a closure on an item.
    pub(super) fn trace<U: Element, R: IntoExpr<U>>(
        &self,
        at: SourceLine,
        function: impl FnOnce(T::Expr) -> R,
    ) -> Result<Closure> {
        let flat = self.flat()?;
        trace(at, Scope::Pure(flat.extent.clone()), |b| flat.emit(b), |item| U::split(function(T::join(item)).into_expr()))
    }

    /// `function` of each item. The closure is called once, now, to record what it does.
    #[track_caller]
    pub fn map<U: Element, R: IntoExpr<U>>(&self, function: impl FnOnce(T::Expr) -> R) -> Array<U> {
        let at = Location::caller();
        Array::new(self.trace(at, function).and_then(|items| self.flat()?.with_items(items, at)))
    }

    /// Pairs of items. Unequal lengths are an [`Error::LengthMismatch`].
    #[track_caller]
    pub fn zip<U: Element>(&self, other: &Array<U>) -> Array<(T, U)> {
        let at = Location::caller();
        Array::new(self.flat().and_then(|flat| flat.zip(other.flat()?, at)))
    }

    /// Each item after its index.
    #[track_caller]
    pub fn enumerate(&self) -> Array<(u32, T)> {
        let at = Location::caller();
        Array::new(self.flat().and_then(|flat| {
            flat.with_items(Builder::build(|b| [vec![b.index()], flat.emit(b)].concat()), at)
        }))
    }

    /// The item at `index`, inside the closure of another array.
    ///
    /// An index out of range is an [`Error::IndexOutOfRange`] with this line, when the result is read.
    #[track_caller]
    pub fn at(&self, index: impl IntoExpr<u32>) -> T::Expr {
        self.checked_item(index.into_expr(), Location::caller())
    }

    fn checked_item(&self, index: Expr<u32>, at: SourceLine) -> T::Expr {
        T::join(&mut with(&u32::split(index), |trace, index| {
            let (flat, item) = (self.flat()?, trace.item());
            let len = flat.extent.emit(&mut trace.builder);
            let index = Site(FaultKind::Index, at).check(&mut trace.builder, item, index[0], len);
            Ok(flat.emit_at(&mut trace.builder, index))
        }))
    }

    /// The items at `indices`. One out of range is an [`Error::IndexOutOfRange`].
    #[track_caller]
    pub fn gather(&self, indices: &Array<u32>) -> Self {
        let at = Location::caller();
        indices.map(|index| self.checked_item(index, at))
    }

    /// All but the first `count` items, without a copy.
    #[track_caller]
    pub fn skip(&self, count: usize) -> Self {
        self.view(count, 1, usize::MAX)
    }

    /// At most the first `count` items, without a copy.
    #[track_caller]
    pub fn take(&self, count: usize) -> Self {
        self.view(0, 1, count)
    }

    /// Every `step`th item from the first, without a copy. A step of zero is an error.
    #[track_caller]
    pub fn step_by(&self, step: usize) -> Self {
        if step == 0 {
            let problem = "found a step of 0, expected at least 1".into();
            return Self::new(Err(Error::InvalidArgument { problem, at: Location::caller() }));
        }
        self.view(0, step, usize::MAX)
    }

    #[track_caller]
    fn view(&self, skip: usize, step: usize, take: usize) -> Self {
        let at = Location::caller();
        Self::new(self.flat().and_then(|flat| flat.view(skip, step, take, at)))
    }
}

impl<A: Element, B: Element> Array<(A, B)> {
    /// The two sides of an array of pairs, without a copy.
    pub fn unzip(&self) -> (Array<A>, Array<B>) {
        let sides = self.flat().map(|flat| flat.unzip(A::types().len()));
        (Array::new(sides.clone().map(|[a, _]| a)), Array::new(sides.map(|[_, b]| b)))
    }
}
