//! What a product multiplies with, and what it adds with.

use crate::backend::{Closure, Monoid};
use crate::error::SourceLine;
use crate::trace::{function, monoid};
use crate::{
    Element, Expr, IntoExpr, Max, Min, Number, Operator, Product, Result, Sum, lit, operator,
};

/// An element that has a [`Sum`] and a [`Product`]: a number, a complex number, a square matrix, or
/// a vector or an array of numbers.
pub trait Arithmetic: Element {
    /// [`Sum`].
    fn addition() -> impl Operator<Self>;
    /// [`Product`].
    fn multiplication() -> impl Operator<Self>;
}

impl<T: Element> Arithmetic for T
where
    Sum: Operator<T>,
    Product: Operator<T>,
{
    fn addition() -> impl Operator<Self> {
        Sum
    }

    fn multiplication() -> impl Operator<Self> {
        Product
    }
}

/// The two operations of a product, whose sparse operand holds `A`s and whose other holds `B`s.
/// [`semiring`] makes one from closures.
///
/// Only stored entries are multiplied. Where there is nothing to add up, a dense result has the
/// identity of the addition.
pub trait Semiring<A: Element, B: Element = A> {
    /// What a product is.
    type Output: Element;

    /// The product of an entry and an item of the other operand.
    fn multiply(&self, a: A::Expr, b: B::Expr) -> <Self::Output as Element>::Expr;

    /// What adds products up.
    fn addition(&self) -> impl Operator<Self::Output>;
}

macro_rules! semirings {
    ($($(#[$doc:meta])* $name:ident [$($generics:tt)*] $ty:ty: $addition:expr, $multiply:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl<$($generics)*> Semiring<$ty> for $name {
            type Output = $ty;

            fn multiply(
                &self,
                a: <$ty as Element>::Expr,
                b: <$ty as Element>::Expr,
            ) -> <$ty as Element>::Expr {
                $multiply(a, b)
            }

            fn addition(&self) -> impl Operator<$ty> {
                $addition
            }
        }
    )*};
}

semirings! {
    /// Ordinary arithmetic.
    PlusTimes [T: Arithmetic] T: T::addition(), |a, b| T::multiplication().combine(a, b);
    /// Shortest paths: the least sum. An integer's highest value is infinite, and a sum saturates.
    MinPlus [T: Number] T: Min, |a, b| path_length(a, b, T::HIGHEST);
    /// Longest paths: the greatest sum. A signed integer's lowest value is minus infinity, and a sum
    /// saturates.
    MaxPlus [T: crate::Signed] T: Max, |a, b| path_length(a, b, T::LOWEST);
    /// Likeliest paths: the greatest product.
    MaxTimes [T: Number] T: Max, std::ops::Mul::mul;
    /// Widest paths: the greatest minimum.
    MaxMin [T: Number] T: Max, Expr::min;
    /// Reachability.
    OrAnd [] bool: operator(false, |a, b| a | b), std::ops::BitAnd::bitand;
}

/// `a + b`, which for integers saturates, and stays `infinite` if either is.
fn path_length<T: Number>(a: Expr<T>, b: Expr<T>, infinite: T) -> Expr<T> {
    let sum = a + b;
    if T::TYPE.is_float() {
        return sum;
    }
    let is_rising = b.ge(lit(T::ZERO));
    let limit = is_rising.select::<T>(lit(T::HIGHEST), lit(T::LOWEST));
    let saturated = sum.ge(a).eq(is_rising).select::<T>(sum, limit);
    (a.eq(lit(infinite)) | b.eq(lit(infinite))).select::<T>(lit(infinite), saturated)
}

/// Ignores the sparse operand's values, and combines the other's items by an operator. With
/// `Structural(Min)`, each vertex takes the least label among its neighbours.
#[derive(Clone, Copy, Debug)]
pub struct Structural<O>(pub O);

impl<A: Element, B: Element, O: Operator<B> + Clone> Semiring<A, B> for Structural<O> {
    type Output = B;

    fn multiply(&self, _: A::Expr, b: B::Expr) -> B::Expr {
        b
    }

    fn addition(&self) -> impl Operator<B> {
        self.0.clone()
    }
}

/// A [`Semiring`] on one type, from the identity of its addition, that addition, which must be
/// associative, and its multiplication.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let parity = sprag::semiring(0u32, |a, b| a ^ b, |a, b| a & b);
/// let a = sprag::Sparse::from_dense(&[1, 3], &device.array(&[1, 1, 1])?, &sprag::Format::csr())?;
/// assert_eq!(a.matvec_with(parity, &device.array(&[1, 0, 1])?)?.read().wait()?, [0]);
/// # Ok::<(), sprag::Error>(())
/// ```
pub fn semiring<T: Element, R: IntoExpr<T>, S: IntoExpr<T>>(
    zero: T,
    add: impl Fn(T::Expr, T::Expr) -> R + Copy,
    multiply: impl Fn(T::Expr, T::Expr) -> S + Copy,
) -> impl Semiring<T, Output = T> + Copy {
    FromClosures(operator(zero, add), multiply)
}

#[derive(Clone, Copy)]
struct FromClosures<O, F>(O, F);

impl<T: Element, O: Operator<T> + Copy, S: IntoExpr<T>, F: Fn(T::Expr, T::Expr) -> S> Semiring<T>
    for FromClosures<O, F>
{
    type Output = T;

    fn multiply(&self, a: T::Expr, b: T::Expr) -> T::Expr {
        self.1(a, b).into_expr()
    }

    fn addition(&self) -> impl Operator<T> {
        self.0
    }
}

/// A semiring in the IR.
#[derive(Clone)]
pub(crate) struct Rule {
    pub multiply: Closure,
    pub add: Monoid,
}

impl Rule {
    pub fn of<A: Element, B: Element, S: Semiring<A, B>>(
        semiring: &S,
        at: SourceLine,
    ) -> Result<Self> {
        let multiply = function::<(A, B), S::Output, _>(at, |(a, b)| semiring.multiply(a, b))?;
        Ok(Self { multiply, add: monoid(&semiring.addition(), at)? })
    }
}
