//! Reading an array from inside the kernel of another: by index, or through a window.

use std::panic::Location;

use super::Array;
use crate::backend::{FaultKind, Site};
use crate::error::SourceLine;
use crate::trace::{Part, Visitor, with};
use crate::{Element, Expr, IntoExpr, Operator, Traced, Var, for_range, lit};

/// A stretch of an array, whose bounds a kernel works out: its form of a slice.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let x = device.array(&[1u32, 2, 3, 4])?;
/// let moving_sum = device.tabulate(3, |i| x.window(i, i + 2).reduce(sprag::Sum));
/// assert_eq!(moving_sum.read().wait()?, [3, 5, 7]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Window<'a, T> {
    array: &'a Array<T>,
    start: Expr<u32>,
    len: Expr<u32>,
}

/// # Inside a closure
///
/// A mistake is a fault with its line, when the result is read.
impl<T: Element> Array<T> {
    /// The item at `index`. One out of range is an [`IndexOutOfRange`](crate::Error::IndexOutOfRange).
    #[track_caller]
    pub fn at(&self, index: impl IntoExpr<u32>) -> T::Expr {
        self.checked_item(index.into_expr(), Location::caller())
    }

    pub(super) fn checked_item(&self, index: Expr<u32>, at: SourceLine) -> T::Expr {
        T::join(&mut with(&index.handles(), |trace, index| {
            let flat = self.flat()?;
            let holds = trace.guard(index[0], &flat.extent, at);
            Ok(flat.emit_if(&mut trace.builder, holds, index[0], None))
        }))
    }

    /// The item at an index that is known to be in range.
    pub(crate) fn item(&self, index: Expr<u32>) -> T::Expr {
        T::join(&mut with(&index.handles(), |trace, index| {
            Ok(self.flat()?.emit_at(&mut trace.builder, index[0]))
        }))
    }

    /// The number of items, even if only the device knows it.
    pub fn len_expr(&self) -> Expr<u32> {
        u32::join(&mut with(&[], |trace, _| Ok(vec![self.flat()?.extent.emit(&mut trace.builder)])))
    }

    /// All the items, as a window.
    pub fn as_window(&self) -> Window<'_, T> {
        Window { array: self, start: lit(0), len: self.len_expr() }
    }

    /// The items from `start` up to `end`. As for [`Window::window`], those must be in range.
    #[track_caller]
    pub fn window(&self, start: impl IntoExpr<u32>, end: impl IntoExpr<u32>) -> Window<'_, T> {
        self.as_window().window(start, end)
    }
}

impl<T: Element> Window<'_, T> {
    /// The number of items.
    pub fn len(self) -> Expr<u32> {
        self.len
    }

    /// Whether it has no items.
    pub fn is_empty(self) -> Expr<bool> {
        self.len.eq(lit(0))
    }

    /// The item at `index`. One past the window is an
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange), even if the array has it.
    #[track_caller]
    pub fn at(self, index: impl IntoExpr<u32>) -> T::Expr {
        let site = Site(FaultKind::Index, Location::caller());
        T::join(&mut with(&[self.start, index.into_expr(), self.len].handles(), |trace, values| {
            let (item, b) = (trace.item(), &mut trace.builder);
            let (holds, index) =
                (site.holds(b, item, values[1], values[2]), b.add(values[0], values[1]));
            Ok(self.array.flat()?.emit_if(b, Some(holds), index, None))
        }))
    }

    /// Its items from `start` up to `end`. An end past its own, or a start past that end, is a
    /// [`RangeOutOfBounds`](crate::Error::RangeOutOfBounds).
    #[track_caller]
    pub fn window(self, start: impl IntoExpr<u32>, end: impl IntoExpr<u32>) -> Self {
        let site = Site(FaultKind::Range, Location::caller());
        let end = check(site, end.into_expr(), self.len);
        let start = check(site, start.into_expr(), end);
        Self { start: self.start + start, len: end - start, ..self }
    }

    /// Runs `body` for each item in turn, as a loop that [`break_if`](crate::break_if) can leave.
    pub fn for_each(self, body: impl Fn(T::Expr)) {
        for_range(self.start, self.start + self.len, |index| body(self.array.item(index)));
    }

    /// Takes `state` through `step` with each item in turn.
    pub fn fold<S: Element, R: IntoExpr<S>>(
        self,
        state: impl IntoExpr<S>,
        step: impl Fn(S::Expr, T::Expr) -> R,
    ) -> S::Expr {
        let state = Var::new(state);
        self.for_each(|item| state.set(step(state.get(), item)));
        state.get()
    }

    /// Combines the items one after another. For long rows, a [`Ragged`](crate::Ragged) is faster.
    pub fn reduce(self, operator: impl Operator<T>) -> T::Expr {
        self.fold::<T, _>(operator.identity(), |total, item| operator.combine(total, item))
    }
}

pub(super) fn check(site: Site, found: Expr<u32>, limit: Expr<u32>) -> Expr<u32> {
    u32::join(&mut with(&(found, limit).handles(), |trace, values| {
        Ok(vec![trace.check(site, values[0], values[1])])
    }))
}

impl<T: Element> Traced for &Array<T> {
    fn visit(&mut self, visitor: &mut Visitor<'_>) {
        visitor(Part::Array(std::ptr::from_ref(*self).addr()));
    }
}

impl<T: Element> Traced for Window<'_, T> {
    fn visit(&mut self, visitor: &mut Visitor<'_>) {
        self.array.visit(visitor);
        self.start.visit(visitor);
        self.len.visit(visitor);
    }
}
