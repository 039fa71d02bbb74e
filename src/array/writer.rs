//! Kernels that are run for what they write.

use std::marker::PhantomData;
use std::ops::Range;
use std::panic::Location;

use super::Array;
use super::flat::{Flat, Items};
use crate::backend::{Builder, Column};
use crate::error::SourceLine;
use crate::ir::{Builtin, Update, Value};
use crate::trace::{Handle, Handles, Scope, is_tracing, with};
use crate::{Device, Element, Error, Expr, Integer, IntoExpr, Number, Result, Traced, lit};

/// An array that kernels may change, from [`Array::writer`] or [`Slot::writer`](crate::Slot::writer).
///
/// Its methods belong in the closure of a `for_each`, and anywhere else are an [`Error::Misplaced`].
/// An index out of range writes nothing, and is an [`Error::IndexOutOfRange`]. After any fault of a
/// kernel, every array that it writes gives that error when it is read.
///
/// An item sees its own writes. Items run in no order, so if one writes a place that another uses,
/// the value is unspecified, unless they write the same value or are [atomic](Atomic).
///
/// While a writer is in use, its array cannot be used in any other way:
///
/// ```compile_fail,E0502
/// # let device = sprag::Device::cpu();
/// let mut x = device.zeros::<u32>(4);
/// let out = x.writer().unwrap();
/// device.for_each(0..4, |i| out.set(i, x.at(3 - i)));
/// ```
///
/// Nor can it go to another thread:
///
/// ```compile_fail,E0277
/// # let device = sprag::Device::cpu();
/// let mut x = device.zeros::<u32>(4);
/// let out = x.writer().unwrap();
/// std::thread::scope(|threads| _ = threads.spawn(|| device.for_each(0..4, |i| out.set(i, i))));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Writer<'a, T>(&'a Array<T>, PhantomData<*const ()>);

/// The types that have atomic operations on every device: `u32`, `i32` and `f32`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no atomic operations: only u32, i32 and f32 do"
)]
pub trait Atomic: Number {}

impl Atomic for u32 {}
impl Atomic for i32 {}
impl Atomic for f32 {}

impl Device {
    /// Runs `body` once for each index in `range`. It can write any number of arrays.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let (mut squares, mut parities) = (device.zeros::<u32>(5), device.zeros::<u32>(2));
    /// let (square, parity) = (squares.writer()?, parities.writer()?);
    /// device.for_each(0..5, |i| {
    ///     square.set(i, i * i);
    ///     parity.increment(i % 2);
    /// })?;
    /// assert_eq!(squares.read().wait()?, [0, 1, 4, 9, 16]);
    /// assert_eq!(parities.read().wait()?, [3, 2]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Array::collect`].
    #[track_caller]
    pub fn for_each(&self, range: Range<usize>, body: impl FnOnce(Expr<u32>)) -> Result<()> {
        Error::check_limit("the end of a range of indices", range.end as u64, u32::MAX.into())?;
        let start = range.start as u32;
        self.tabulate(range.len(), |i| if start == 0 { i } else { i + start }).for_each(body)
    }
}

impl<T: Element> Array<T> {
    /// Runs `body` once for each item, in no order. It can write any number of arrays.
    #[track_caller]
    pub fn for_each(&self, body: impl FnOnce(T::Expr)) -> Result<()> {
        let (at, flat) = (Location::caller(), self.flat()?);
        let body = flat.trace(Scope::Effects, &[], at, |item, _| {
            body(T::join(item));
            Vec::new()
        });
        flat.for_each(body?, at)
    }

    /// Lets kernels change the items. They are first copied if another array shares them, such as a
    /// clone or a lazy array made from this one.
    #[track_caller]
    pub fn writer(&mut self) -> Result<Writer<'_, T>> {
        self.flat_mut()?.reserve(0, Location::caller())?;
        Ok(Writer::new(self))
    }
}

impl<'a, T: Element> Writer<'a, T> {
    pub(super) fn new(array: &'a Array<T>) -> Self {
        Self(array, PhantomData)
    }

    /// The number of items.
    pub fn len(self) -> Expr<u32> {
        self.0.len_expr()
    }

    /// The item at `index`.
    #[track_caller]
    pub fn at(self, index: impl IntoExpr<u32>) -> T::Expr {
        let at = Location::caller();
        self.admit(at);
        self.0.checked_item(index.into_expr(), at)
    }

    /// Changes the item at `index`.
    #[track_caller]
    pub fn set(self, index: impl IntoExpr<u32>, value: impl IntoExpr<T>) {
        let operands = (index.into_expr(), value.into_expr()).handles();
        self.access(Location::caller(), &operands, |b, columns, values| {
            b.store_all(columns, values[0], &values[1..]);
            Vec::new()
        });
    }

    /// The array and its columns. Unless the closure that is being traced may write, that has an error.
    fn admit(self, at: SourceLine) -> (&'a Flat, &'a [Column]) {
        let Ok(flat @ Flat { items: Items::Stored(columns), .. }) = self.0.flat() else {
            unreachable!("a writer's array is stored")
        };
        let rule = "a `Writer` can be used only in the closure of a `for_each`";
        if !is_tracing() {
            columns.iter().for_each(|column| column.buffer.fail(Error::Misplaced { rule, at }));
        }
        with(&[], |trace, _| {
            trace.builder.allow_races();
            matches!(trace.scope, Scope::Effects(_))
                .then(Vec::new)
                .ok_or(Error::Misplaced { rule, at })
        });
        (flat, columns)
    }

    /// Runs `access` where the first of `operands` is an index in range.
    fn access(
        self,
        at: SourceLine,
        operands: &[Handle],
        access: impl FnOnce(&mut Builder, &[Column], &[Value]) -> Vec<Value>,
    ) -> Handles {
        let (flat, columns) = self.admit(at);
        with(operands, |trace, values| {
            let holds = trace.guard(values[0], &flat.extent, at);
            Ok(trace.builder.guarded(holds, &[columns[0].ty], |b| access(b, columns, values)))
        })
    }
}

macro_rules! updates {
    ($($(#[$doc:meta])* $name:ident: $update:expr;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(self, index: impl IntoExpr<u32>, value: impl IntoExpr<T>) -> Expr<T> {
            self.update($update, &(index.into_expr(), value.into_expr()).handles())
        }
    )*};
}

/// # Atomic operations
///
/// Each changes one item in an indivisible step, and returns what it was. They order nothing else.
impl<T: Atomic> Writer<'_, T> {
    updates! {
        /// Adds `value`. A sum of floats depends on the order, so it varies from run to run.
        fetch_add: Update::Apply(Builtin::Add);
        /// Keeps the lesser.
        fetch_min: Update::Apply(Builtin::Min);
        /// Keeps the greater.
        fetch_max: Update::Apply(Builtin::Max);
        /// Stores `value`.
        exchange: Update::Exchange;
    }

    /// Subtracts `value`.
    #[track_caller]
    pub fn fetch_sub(self, index: impl IntoExpr<u32>, value: impl IntoExpr<T>) -> Expr<T> {
        self.fetch_add(index, lit(T::ZERO) - value)
    }

    /// Adds one.
    #[track_caller]
    pub fn increment(self, index: impl IntoExpr<u32>) -> Expr<T> {
        self.fetch_add(index, lit(T::ONE))
    }

    /// Subtracts one.
    #[track_caller]
    pub fn decrement(self, index: impl IntoExpr<u32>) -> Expr<T> {
        self.fetch_sub(index, lit(T::ONE))
    }

    /// Stores `value` if the item has the bits of `expected`, as the result then does.
    #[track_caller]
    pub fn compare_exchange(
        self,
        index: impl IntoExpr<u32>,
        expected: impl IntoExpr<T>,
        value: impl IntoExpr<T>,
    ) -> Expr<T> {
        let operands = (index.into_expr(), value.into_expr(), expected.into_expr());
        self.update(Update::CompareExchange, &operands.handles())
    }

    #[track_caller]
    fn update(self, update: Update, operands: &[Handle]) -> Expr<T> {
        T::join(&mut self.access(Location::caller(), operands, |b, columns, values| {
            vec![b.atomic(&columns[0], update, values)]
        }))
    }
}

impl<T: Atomic + Integer> Writer<'_, T> {
    updates! {
        /// Clears the bits that `value` lacks.
        fetch_and: Update::Apply(Builtin::And);
        /// Sets the bits of `value`.
        fetch_or: Update::Apply(Builtin::Or);
        /// Flips the bits of `value`.
        fetch_xor: Update::Apply(Builtin::Xor);
    }
}
