//! `Expr<T>`, and what can be done with one of any type: compare, choose, convert.

use std::marker::PhantomData;

use super::tracer::{Handle, with};
use super::{Element, IntoExpr, Number, ScalarType};
use crate::backend::Builder;
use crate::ir::{Builtin, Value};

/// A scalar in a kernel. A closure is called once with these, and what it does is recorded.
///
/// Rust cannot overload `>`, `==` or `&&`, so use [`gt`](Self::gt), [`eq`](Self::eq) and `&`.
/// Integers wrap. Dividing one by zero gives the dividend, and the remainder is then zero. A shift
/// uses only the low bits of its count.
///
/// An `Expr` belongs to the closure that made it. Using it in another is an
/// [`EscapedExpr`](crate::Error::EscapedExpr) error, and it cannot go to another thread:
///
/// ```compile_fail
/// # let x = sprag::Device::cpu().array(&[1u32]).unwrap();
/// x.map(|v| std::thread::spawn(move || v + 1).join().unwrap());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Expr<T> {
    pub(super) handle: Handle,
    ty: PhantomData<T>,
}

/// A number that is baked into the kernel, so that the compiler can use it: a divisor or a shift.
///
/// Each different value compiles a new kernel, which a plain number never does.
pub fn lit<T: ScalarType>(value: T) -> Expr<T> {
    Expr::build(&[], |b, _| b.constant(T::TYPE, value.to_lane()))
}

impl<T: ScalarType> Expr<T> {
    pub(super) fn new(handle: Handle) -> Self {
        Self { handle, ty: PhantomData }
    }

    pub(super) fn build(
        operands: &[Handle],
        build: impl FnOnce(&mut Builder, &[Value]) -> Value,
    ) -> Self {
        Self::new(
            with(operands, |trace, values| Ok(vec![build(&mut trace.builder, values)])).take(),
        )
    }

    pub(super) fn unary<R: ScalarType>(self, builtin: Builtin) -> Expr<R> {
        Expr::build(&[self.handle], |b, operands| b.apply(builtin, operands))
    }

    pub(super) fn binary<R: ScalarType>(
        self,
        builtin: Builtin,
        other: impl IntoExpr<T>,
    ) -> Expr<R> {
        Expr::build(&[self.handle, other.into_expr().handle], |b, operands| {
            b.apply(builtin, operands)
        })
    }

    /// `self as U`. A float saturates when it becomes an integer, and NaN becomes zero.
    pub fn cast<U: Number>(self) -> Expr<U> {
        Expr::build(&[self.handle], |b, operands| b.cast(operands[0], U::TYPE))
    }

    /// `self == other`.
    pub fn eq(self, other: impl IntoExpr<T>) -> Expr<bool> {
        self.binary(Builtin::Eq, other)
    }

    /// `self != other`.
    pub fn ne(self, other: impl IntoExpr<T>) -> Expr<bool> {
        !self.eq(other)
    }
}

impl<T: Number> Expr<T> {
    /// `self < other`.
    pub fn lt(self, other: impl IntoExpr<T>) -> Expr<bool> {
        self.binary(Builtin::Lt, other)
    }

    /// `self <= other`.
    pub fn le(self, other: impl IntoExpr<T>) -> Expr<bool> {
        self.binary(Builtin::Le, other)
    }

    /// `self > other`.
    pub fn gt(self, other: impl IntoExpr<T>) -> Expr<bool> {
        other.into_expr().lt(self)
    }

    /// `self >= other`.
    pub fn ge(self, other: impl IntoExpr<T>) -> Expr<bool> {
        other.into_expr().le(self)
    }
}

impl Expr<bool> {
    /// `if_true` where this holds, and `if_false` elsewhere. Both are evaluated.
    pub fn select<T: Element>(
        self,
        if_true: impl IntoExpr<T>,
        if_false: impl IntoExpr<T>,
    ) -> T::Expr {
        let operands =
            [vec![self.handle], T::split(if_true.into_expr()), T::split(if_false.into_expr())];
        T::join(&mut with(&operands.concat(), |trace, values| {
            let (if_true, if_false) = values[1..].split_at(values.len() / 2);
            Ok(trace.builder.select_all(values[0], if_true, if_false))
        }))
    }
}
