//! The Rust types that arrays can hold, and how each splits into scalars.

use std::fmt::Debug;

use super::columns::{self, Lanes, Sink, Source};
use super::tracer::{Handle, Handles, with};
use super::{Expr, Form, ScalarType, Traced};
use crate::Result;
use crate::ir::Type;

/// What an array can hold: a [scalar](ScalarType), a [vector](crate::Vector), a
/// [matrix](crate::Matrix), a [complex number](crate::ComplexExpr), or a tuple, array,
/// [option](crate::Maybe) or [struct](crate::element!) of elements. It is stored as one column for
/// each scalar in it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an element of an array",
    label = "a kernel cannot hold this type",
    note = "an element is `bool`, a number of a fixed size (so `u32`, not `usize`), a vector, a matrix, a complex number, or a tuple, array or `Option` of elements",
    note = "declare a struct of your own inside `sprag::element!`"
)]
pub trait Element: Copy + Debug + Send + Sync + 'static {
    /// What stands for one in a kernel: an [`Expr`], or a structure of them.
    type Expr: Traced + IntoExpr<Self>;

    /// The type of each scalar. Every other method takes the scalars in this order.
    #[doc(hidden)]
    fn types() -> Vec<Type>;
    #[doc(hidden)]
    fn put(self, sink: &mut impl Sink);
    #[doc(hidden)]
    fn take(source: &mut impl Source) -> Self;
    #[doc(hidden)]
    fn join(handles: &mut Handles) -> Self::Expr;

    /// Unless it says otherwise, it is scalars of one type.
    #[doc(hidden)]
    fn form() -> Form {
        match Self::types()[..] {
            [ty] => Form::Scalar(ty),
            ref types => Form::Array(Form::Scalar(types[0]).into(), types.len()),
        }
    }

    #[doc(hidden)]
    fn split(expr: Self::Expr) -> Vec<Handle> {
        expr.handles()
    }

    /// This value as parameters of the kernel.
    #[doc(hidden)]
    fn capture(self) -> Self::Expr {
        let scalars = Self::types().into_iter().zip(columns::to_lanes(self));
        Self::join(&mut with(&[], |trace, _| {
            Ok(scalars.map(|(ty, bits)| trace.builder.param(ty, bits)).collect())
        }))
    }

    /// This value as constants of the kernel.
    #[doc(hidden)]
    fn bake(self) -> Self::Expr {
        let scalars = Self::types().into_iter().zip(columns::to_lanes(self));
        Self::join(&mut with(&[], |trace, _| {
            Ok(scalars.map(|(ty, bits)| trace.builder.constant(ty, bits)).collect())
        }))
    }

    /// The value whose scalars are all zero.
    #[doc(hidden)]
    fn all_zeros() -> Self {
        Self::take(&mut Lanes(std::iter::empty()))
    }

    /// Passes on the bytes of each column.
    #[doc(hidden)]
    fn encode(values: &[Self], column: &mut dyn FnMut(Type, &[u8]) -> Result<()>) -> Result<()> {
        columns::encode(values, column)
    }

    #[doc(hidden)]
    fn decode(columns: &[&[u8]]) -> Vec<Self> {
        columns::decode(columns)
    }
}

/// What can be used as a `T` in a kernel: an expression, a plain value, or a tuple or array of these.
///
/// A plain value becomes a parameter of the kernel, so a new one never causes a compile.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used as `{T}` in a kernel",
    note = "types never convert by themselves: use `.cast::<{T}>()` on an `Expr` of another type"
)]
pub trait IntoExpr<T: Element> {
    /// The expression.
    fn into_expr(self) -> T::Expr;
}

impl<T: ScalarType> IntoExpr<T> for Expr<T> {
    fn into_expr(self) -> Self {
        self
    }
}

impl<T: ScalarType> IntoExpr<T> for T {
    fn into_expr(self) -> Expr<T> {
        self.capture()
    }
}

impl<T: Element, const N: usize> Element for [T; N] {
    type Expr = [T::Expr; N];

    fn types() -> Vec<Type> {
        const { assert!(N > 0, "an element cannot be an empty array") };
        T::types().repeat(N)
    }

    fn form() -> Form {
        Form::Array(T::form().into(), N)
    }

    fn put(self, sink: &mut impl Sink) {
        self.into_iter().for_each(|part| part.put(sink));
    }

    fn take(source: &mut impl Source) -> Self {
        std::array::from_fn(|_| T::take(source))
    }

    fn join(handles: &mut Handles) -> Self::Expr {
        std::array::from_fn(|_| T::join(handles))
    }
}

impl<T: Element, X: IntoExpr<T>, const N: usize> IntoExpr<[T; N]> for [X; N] {
    fn into_expr(self) -> [T::Expr; N] {
        self.map(X::into_expr)
    }
}

macro_rules! tuples {
    ($(($($T:ident $X:ident $k:tt),+))*) => {$(
        impl<$($T: Element),+> Element for ($($T,)+) {
            type Expr = ($($T::Expr,)+);

            fn types() -> Vec<Type> {
                [$($T::types()),+].concat()
            }

            fn form() -> Form {
                Form::Tuple(vec![$($T::form()),+])
            }

            fn put(self, sink: &mut impl Sink) {
                $(self.$k.put(sink);)+
            }

            fn take(source: &mut impl Source) -> Self {
                ($($T::take(source),)+)
            }

            fn join(handles: &mut Handles) -> Self::Expr {
                ($($T::join(handles),)+)
            }
        }

        impl<$($T: Element, $X: IntoExpr<$T>),+> IntoExpr<($($T,)+)> for ($($X,)+) {
            fn into_expr(self) -> ($($T::Expr,)+) {
                ($(self.$k.into_expr(),)+)
            }
        }

        impl<$($X: Traced),+> Traced for ($($X,)+) {
            fn visit(&mut self, visitor: &mut super::traced::Visitor<'_>) {
                $(self.$k.visit(visitor);)+
            }
        }
    )*};
}

/// Calls `$macro` with each size of tuple: two type names and an index for each component.
macro_rules! for_tuples {
    ($macro:ident) => {
        $macro! {
            (A P 0, B Q 1)
            (A P 0, B Q 1, C R 2)
            (A P 0, B Q 1, C R 2, D S 3)
            (A P 0, B Q 1, C R 2, D S 3, E T 4)
            (A P 0, B Q 1, C R 2, D S 3, E T 4, F U 5)
            (A P 0, B Q 1, C R 2, D S 3, E T 4, F U 5, G V 6)
            (A P 0, B Q 1, C R 2, D S 3, E T 4, F U 5, G V 6, H W 7)
        }
    };
}
pub(super) use for_tuples;

for_tuples!(tuples);
