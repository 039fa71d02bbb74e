//! The steps that do no work yet, and fuse into whatever runs next.

use std::panic::Location;

use super::{Array, Flat};
use crate::backend::{Builder, Closure, Extent};
use crate::error::SourceLine;
use crate::trace::{Handle, Handles, Scope, trace};
use crate::{Element, Expr, IntoExpr, Result, Type};

/// Where an item is in its array. See [`Array::map_indexed`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Position {
    /// The item's index.
    pub index: Expr<u32>,
    /// The array's length.
    pub len: Expr<u32>,
}

impl<T: Element> Array<T> {
    /// Traces a closure on an item and its position.
    pub(super) fn trace<U: Element, R: IntoExpr<U>>(
        &self,
        at: SourceLine,
        function: impl FnOnce(T::Expr, Position) -> R,
    ) -> Result<Closure> {
        self.flat()?.trace(Scope::Pure, &[], at, |inputs, position| {
            U::split(function(T::join(inputs), position).into_expr())
        })
    }

    /// `function` of each item. The closure is called once, now, to record what it does.
    #[track_caller]
    pub fn map<U: Element, R: IntoExpr<U>>(&self, function: impl FnOnce(T::Expr) -> R) -> Array<U> {
        self.map_indexed(|item, _| function(item))
    }

    /// `function` of each item and of its position.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let x = device.array(&[5u32, 6, 7])?;
    /// let rotated = x.map_indexed(|_, at| x.at((at.index + 1) % at.len));
    /// assert_eq!(rotated.read().wait()?, [6, 7, 5]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn map_indexed<U: Element, R: IntoExpr<U>>(
        &self,
        function: impl FnOnce(T::Expr, Position) -> R,
    ) -> Array<U> {
        let at = Location::caller();
        self.derive(|flat| flat.with_items(self.trace(at, function)?, at))
    }

    /// Pairs of items. Unequal lengths are a [`LengthMismatch`](crate::Error::LengthMismatch).
    #[track_caller]
    pub fn zip<U: Element>(&self, other: &Array<U>) -> Array<(T, U)> {
        let at = Location::caller();
        self.derive(|flat| flat.zip(other.flat()?, at))
    }

    /// Each item after its index.
    #[track_caller]
    pub fn enumerate(&self) -> Array<(u32, T)> {
        self.map_indexed(|item, position| (position.index, item))
    }

    /// The items at `indices`. One out of range is an [`IndexOutOfRange`](crate::Error::IndexOutOfRange).
    #[track_caller]
    pub fn gather(&self, indices: &Array<u32>) -> Self {
        let at = Location::caller();
        indices.map(|index| self.checked_item(index, at))
    }
}

impl Array<bool> {
    /// The item of `if_true` where this holds, and that of `if_false` elsewhere.
    #[track_caller]
    pub fn select<T: Element>(&self, if_true: &Array<T>, if_false: &Array<T>) -> Array<T> {
        self.zip(if_true).zip(if_false).map(|((holds, a), b)| holds.select::<T>(a, b))
    }
}

impl Flat {
    /// Traces `body` on an item, followed by arguments of these types, and on its position.
    pub(super) fn trace(
        &self,
        scope: fn(Extent) -> Scope,
        args: &[Type],
        at: SourceLine,
        body: impl FnOnce(&mut Handles, Position) -> Vec<Handle>,
    ) -> Result<Closure> {
        let inputs = |b: &mut Builder| {
            [vec![b.index(), self.extent.emit(b)], self.emit(b), b.args(args)].concat()
        };
        trace(at, scope(self.extent.clone()), inputs, |inputs| {
            let (index, len) = <(u32, u32)>::join(inputs);
            body(inputs, Position { index, len })
        })
    }
}

impl<A: Element, B: Element> Array<(A, B)> {
    /// The two sides of an array of pairs, without a copy.
    pub fn unzip(&self) -> (Array<A>, Array<B>) {
        let sides = self.flat().map(|flat| flat.unzip(A::types().len()));
        (Array::new(sides.clone().map(|[a, _]| a)), Array::new(sides.map(|[_, b]| b)))
    }
}
