//! What an item can change while its kernel runs: variables and small arrays of its own.

use std::panic::Location;

use super::tracer::{Handle, statement, with};
use super::{Element, Expr, IntoExpr};
use crate::Error;
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::ir::Op;

/// The most scalars in a [`LocalArray`].
const MOST_LOCALS: u64 = 1024;

/// A mutable local of a kernel. It is how a value leaves a branch or a loop.
///
/// A copy is the same variable. See [`for_range`](crate::for_range) for an example.
#[derive(Clone, Copy)]
pub struct Var<T: Element>(Storage<T>);

/// A small array that each item of a kernel has to itself, to index at run time.
///
/// A copy is the same array. An index out of range is an [`Error::IndexOutOfRange`], and an array
/// of more than 1,024 scalars an [`Error::Limit`].
///
/// ```
/// use sprag::{LocalArray, for_range};
/// # let device = sprag::Device::auto()?;
/// // How often the last digit of a number occurs in it.
/// let repeats = device.array(&[1233u32, 7177])?.map(|number| {
///     let (counts, rest) = (LocalArray::<u32>::zeros(10), sprag::Var::new(number));
///     for_range(0, 4, |_| {
///         let digit = rest.get() % 10;
///         counts.set(digit, counts.at(digit) + 1);
///         rest.update(|rest| rest / 10);
///     });
///     counts.at(number % 10)
/// });
/// assert_eq!(repeats.read().wait()?, [2, 3]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct LocalArray<T: Element> {
    storage: Storage<T>,
    len: u32,
}

/// In place of each scalar of an element, the variable or the array that holds it.
#[derive(Clone, Copy)]
struct Storage<T: Element>(T::Expr);

impl<T: Element> Storage<T> {
    fn new(op: Op) -> Self {
        Self(T::join(&mut with(&[], |trace, _| {
            let types = T::types();
            if let Op::Array(len) = op {
                let scalars = (len as u64).saturating_mul(types.len() as u64);
                Error::check_limit("scalars in a local array", scalars, MOST_LOCALS)?;
            }
            Ok(types.into_iter().map(|ty| trace.builder.push(op, Some(ty), &[])).collect())
        })))
    }

    fn get(self, index: &[Handle]) -> T::Expr {
        T::join(&mut with(&[index, &T::split(self.0)].concat(), |trace, values| {
            let (b, (index, locals)) = (&mut trace.builder, values.split_at(index.len()));
            let get = |&local| b.push(Op::Get, Some(b.type_of(local)), &[&[local], index].concat());
            Ok(locals.iter().map(get).collect())
        }))
    }

    fn set(self, index: &[Handle], value: T::Expr) {
        for (local, scalar) in T::split(self.0).into_iter().zip(T::split(value)) {
            statement(Op::Set, &[&[local, scalar], index].concat());
        }
    }
}

impl<T: Element> Var<T> {
    /// A variable that starts as `value`.
    pub fn new(value: impl IntoExpr<T>) -> Self {
        let var = Self::zeroed();
        var.set(value);
        var
    }

    pub(super) fn zeroed() -> Self {
        Self(Storage::new(Op::Var))
    }

    /// Its value now.
    pub fn get(self) -> T::Expr {
        self.0.get(&[])
    }

    /// Changes its value.
    pub fn set(self, value: impl IntoExpr<T>) {
        self.0.set(&[], value.into_expr());
    }

    /// Changes its value to `function` of it.
    pub fn update<R: IntoExpr<T>>(self, function: impl FnOnce(T::Expr) -> R) {
        self.set(function(self.get()));
    }
}

impl<T: Element> LocalArray<T> {
    /// An array of `len` elements whose scalars are all zero.
    pub fn zeros(len: usize) -> Self {
        Self { storage: Storage::new(Op::Array(len.max(1))), len: len as u32 }
    }

    /// An array that starts with these values.
    pub fn new<const N: usize>(values: [impl IntoExpr<T>; N]) -> Self {
        let array = Self::zeros(N);
        for (index, value) in (0u32..).zip(values) {
            array.storage.set(&[super::lit(index).handle], value.into_expr());
        }
        array
    }

    /// The element at `index`.
    #[track_caller]
    pub fn at(self, index: impl IntoExpr<u32>) -> T::Expr {
        self.storage.get(&[self.checked(index.into_expr(), Location::caller())])
    }

    /// Changes the element at `index`.
    #[track_caller]
    pub fn set(self, index: impl IntoExpr<u32>, value: impl IntoExpr<T>) {
        self.storage.set(&[self.checked(index.into_expr(), Location::caller())], value.into_expr());
    }

    fn checked(self, index: Expr<u32>, at: SourceLine) -> Handle {
        let len = Extent::exactly(self.len);
        let mut checked = with(&[index.handle], |trace, index| {
            let holds = trace.guard(index[0], &len, at);
            Ok(vec![trace.builder.index_or_zero(holds, index[0])])
        });
        checked.take()
    }
}
