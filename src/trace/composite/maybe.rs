//! Options: a flag, and a value that is all zeros where the flag is off.
//!
//! The zeros make every `None` the same bits, so a sort keeps them together and in order.

use crate::trace::traced::Visitor;
use crate::{Element, Expr, IntoExpr, Traced, lit};

/// An `Option<T>` in a kernel. Its methods are `Option`'s, and a closure given to one of them runs
/// only for the items that need it, so it cannot fault on the others.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let age = device.array(&[61u32, 35])?;
/// let parent = device.array(&[None, Some(0u32), Some(1)])?;
/// let parent_age = parent.map(|parent| parent.map(|i| age.at(i)));
/// assert_eq!(parent_age.read().wait()?, [None, Some(61), Some(35)]);
/// assert_eq!(parent_age.sort()?.read().wait()?, [None, Some(35), Some(61)]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Maybe<T: Element> {
    is_some: Expr<bool>,
    value: T::Expr,
}

impl<T: Element> Maybe<T> {
    /// `value` where `is_some` holds. Elsewhere it may be anything, and is dropped.
    pub(crate) fn new(is_some: Expr<bool>, value: T::Expr) -> Self {
        Self { is_some, value: is_some.select::<T>(value, T::all_zeros().bake()) }
    }

    /// `Some(value)`.
    pub fn some(value: impl IntoExpr<T>) -> Self {
        Self { is_some: lit(true), value: value.into_expr() }
    }

    /// `None`.
    pub fn none() -> Self {
        None::<T>.bake()
    }

    /// Whether there is a value.
    pub fn is_some(self) -> Expr<bool> {
        self.is_some
    }

    /// Whether there is no value.
    pub fn is_none(self) -> Expr<bool> {
        !self.is_some
    }

    /// Whether there is a value, and `test` holds for it.
    pub fn is_some_and(self, test: impl Fn(T::Expr) -> Expr<bool>) -> Expr<bool> {
        self.is_some.if_else(|| test(self.value), || lit(false))
    }

    /// The value, or else `default`.
    pub fn unwrap_or(self, default: impl IntoExpr<T>) -> T::Expr {
        self.is_some.select::<T>(self.value, default)
    }

    /// The value, or else the one whose scalars are all zero. It costs nothing.
    pub fn unwrap_or_zero(self) -> T::Expr {
        self.value
    }

    /// The value, or else the result of `default`.
    pub fn unwrap_or_else<R: IntoExpr<T>>(self, default: impl Fn() -> R) -> T::Expr {
        self.is_some.if_else(|| self.value, default)
    }

    /// `function` of the value, if there is one.
    pub fn map<U: Element, R: IntoExpr<U>>(self, function: impl Fn(T::Expr) -> R) -> Maybe<U> {
        self.is_some.then(|| function(self.value))
    }

    /// The option that `function` makes of the value, if there is one.
    pub fn and_then<U: Element>(self, function: impl Fn(T::Expr) -> Maybe<U>) -> Maybe<U> {
        self.is_some.if_else(|| function(self.value), Maybe::<U>::none)
    }

    /// The value, if there is one and `keep` holds for it.
    pub fn filter(self, keep: impl Fn(T::Expr) -> Expr<bool>) -> Self {
        Self::new(self.is_some_and(keep), self.value)
    }

    /// This if it has a value, or else `other`.
    pub fn or(self, other: impl IntoExpr<Option<T>>) -> Self {
        self.is_some.select::<Option<T>>(self, other)
    }

    /// Both values, if there are both.
    pub fn zip<U: Element>(self, other: impl IntoExpr<Option<U>>) -> Maybe<(T, U)> {
        let other = other.into_expr();
        Maybe::new(self.is_some & other.is_some, (self.value, other.value))
    }
}

impl Expr<bool> {
    /// The result of `value` where this holds, and `None` elsewhere, where it is not evaluated.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let table = device.array(&[10u32, 20])?;
    /// let found = device.array(&[1u32, 7])?.map(|i| i.lt(2).then(|| table.at(i)));
    /// assert_eq!(found.read().wait()?, [Some(20), None]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    pub fn then<T: Element, R: IntoExpr<T>>(self, value: impl Fn() -> R) -> Maybe<T> {
        Maybe { is_some: self, value: self.if_else(value, || T::all_zeros().bake()) }
    }

    /// `value` where this holds, and `None` elsewhere. It is evaluated for every item.
    pub fn then_some<T: Element>(self, value: impl IntoExpr<T>) -> Maybe<T> {
        Maybe::new(self, value.into_expr())
    }
}

impl<T: Element> Traced for Maybe<T> {
    fn visit(&mut self, visitor: &mut Visitor<'_>) {
        self.is_some.visit(visitor);
        self.value.visit(visitor);
    }
}

element_from_parts! {
    [T: Element] Option<T> => Maybe<T>,
    parts: (bool, T),
    split: |option: Self| (option.is_some(), option.unwrap_or_else(T::all_zeros)),
    rebuild: |(is_some, value)| bool::then_some(is_some, value),
    trace: |(is_some, value)| Maybe { is_some, value },
    form: crate::trace::Form::Optional(T::form().into()),
}
