//! The trait implementations that every kind of composite repeats. Each macro takes the generic
//! parameters of its `impl` first, in square brackets.

/// Makes `$host` an element with the columns of `$parts`, given the conversions from it to its
/// parts and back, and from the traced parts to its twin.
macro_rules! element_from_parts {
    (
        [$($generics:tt)*] $host:ty => $twin:ty,
        parts: $parts:ty, split: $split:expr, rebuild: $rebuild:expr, trace: $trace:expr
        $(, form: $form:expr)? $(,)?
    ) => {
        impl<$($generics)*> $crate::Element for $host {
            type Expr = $twin;

            fn types() -> Vec<$crate::Type> {
                <$parts as $crate::Element>::types()
            }

            $(fn form() -> $crate::__private::Form {
                $form
            })?

            fn put(self, sink: &mut impl $crate::__private::Sink) {
                <$parts as $crate::Element>::put($split(self), sink);
            }

            fn take(source: &mut impl $crate::__private::Source) -> Self {
                $rebuild(<$parts as $crate::Element>::take(source))
            }

            fn join(handles: &mut $crate::__private::Handles) -> $twin {
                $trace(<$parts as $crate::Element>::join(handles))
            }
        }

        $crate::__into_expr!([$($generics)*] $host => $twin);
    };
}

/// Gives `$left` and `$right` these operators, where the side marked `plain` is captured and the
/// traced operator does the rest. There are hundreds, so the types' docs describe them in words.
macro_rules! mixed {
    ($generics:tt $operands:tt: $($trait:ident $method:ident),+) => {
        $(mixed!(@one $generics $operands $trait $method);)+
    };
    (@one [$($generics:tt)*] (plain $left:ty, $right:ty) $trait:ident $method:ident) => {
        #[doc(hidden)]
        impl<$($generics)*> std::ops::$trait<$right> for $left {
            type Output = <<$left as $crate::Element>::Expr as std::ops::$trait<$right>>::Output;

            fn $method(self, other: $right) -> Self::Output {
                std::ops::$trait::$method($crate::Element::capture(self), other)
            }
        }
    };
    (@one [$($generics:tt)*] ($left:ty, plain $right:ty) $trait:ident $method:ident) => {
        #[doc(hidden)]
        impl<$($generics)*> std::ops::$trait<$right> for $left {
            type Output = <$left as std::ops::$trait<<$right as $crate::Element>::Expr>>::Output;

            fn $method(self, other: $right) -> Self::Output {
                std::ops::$trait::$method(self, $crate::Element::capture(other))
            }
        }
    };
}

/// Implements operators, each from its right operand's type, its result's type and a formula.
macro_rules! formulas {
    ($(
        [$($generics:tt)*] $trait:ident $method:ident
        |$a:ident: $left:ty, $b:ident: $right:ty| -> $output:ty $body:block
    )*) => {$(
        impl<$($generics)*> std::ops::$trait<$right> for $left {
            type Output = $output;

            fn $method(self, $b: $right) -> $output {
                let $a = self;
                $body
            }
        }
    )*};
}

/// Makes each of these an [`Operator`](crate::Operator) on `$host`, from its traced identity and
/// its function.
macro_rules! reductions {
    ($generics:tt $host:ty { $($name:ident: $identity:expr, $combine:expr;)+ }) => {
        $(reductions!(@one $generics $host, $name, $identity, $combine);)+
    };
    (@one [$($generics:tt)*] $host:ty, $name:ident, $identity:expr, $combine:expr) => {
        impl<$($generics)*> $crate::Operator<$host> for $crate::$name {
            fn identity(&self) -> <$host as $crate::Element>::Expr {
                $identity
            }

            fn combine(
                &self,
                a: <$host as $crate::Element>::Expr,
                b: <$host as $crate::Element>::Expr,
            ) -> <$host as $crate::Element>::Expr {
                $combine(a, b)
            }
        }
    };
}

/// Calls `$macro` on each number type. An operator with a scalar on its left must name the type,
/// since a generic one would overlap with the scalar's own.
macro_rules! for_numbers {
    ($macro:ident) => {
        $macro!(u8, i8, u16, i16, half::f16, u32, i32, f32, u64, i64, f64);
    };
}
