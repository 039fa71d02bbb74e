//! A user's own structs as elements.

/// Declares a struct that arrays can hold, and after the `/`, names its traced twin.
///
/// The twin has the same fields with the same visibility, each in its traced form.
/// Attributes and docs go on the struct itself, which must be `Clone`, `Copy` and `Debug`. A field
/// can be any element, and is stored in columns of its own. A sort compares the fields in order.
///
/// ```
/// use sprag::HostVector;
///
/// sprag::element! {
///     /// A point that moves.
///     #[derive(Clone, Copy, Debug, PartialEq)]
///     pub struct Particle / ParticleExpr {
///         pub position: HostVector<f32, 2>,
///         pub speed: Option<f32>,
///     }
/// }
///
/// # let device = sprag::Device::auto()?;
/// let particle = Particle { position: HostVector([1.0, 2.0]), speed: Some(3.0) };
/// let moved = device.array(&[particle])?.map(|p| {
///     ParticleExpr { position: p.position + p.speed.unwrap_or(0.0), ..p }
/// });
/// assert_eq!(moved.read().wait()?[0].position, HostVector([4.0, 5.0]));
/// # Ok::<(), sprag::Error>(())
/// ```
///
/// The struct needs named fields, and cannot be generic. A field of any other type than an element
/// is an error, here "`usize` cannot be an element of an array":
///
/// ```compile_fail,E0277
/// sprag::element! {
///     #[derive(Clone, Copy, Debug)]
///     struct Cell / CellExpr { index: usize }
/// }
/// ```
#[macro_export]
macro_rules! element {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident / $twin:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $ty:ty),+ $(,)?
        }
    )+) => {$(
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $ty,)+
        }

        #[doc = ::std::concat!("A [`", ::std::stringify!($name), "`] in a kernel.")]
        #[derive(::std::clone::Clone, ::std::marker::Copy, ::std::fmt::Debug)]
        // No field is aligned this far, so the layout stays. It makes a closure capture the whole
        // twin: rustc 1.95 crashes on `|| Twin { ..twin }` if it captures these fields one by one.
        #[repr(Rust, packed(16))]
        $visibility struct $twin {
            $(
                #[doc = ::std::concat!("The traced `", ::std::stringify!($field), "`.")]
                $field_visibility $field: <$ty as $crate::Element>::Expr,
            )+
        }

        impl $crate::Element for $name {
            type Expr = $twin;

            fn types() -> ::std::vec::Vec<$crate::Type> {
                [$(<$ty as $crate::Element>::types()),+].concat()
            }

            fn form() -> $crate::__private::Form {
                $crate::__private::Form::Struct(::std::vec![$((
                    ::std::stringify!($field).trim_start_matches("r#"),
                    <$ty as $crate::Element>::form(),
                )),+])
            }

            fn put(self, sink: &mut impl $crate::__private::Sink) {
                $(<$ty as $crate::Element>::put(self.$field, sink);)+
            }

            fn take(source: &mut impl $crate::__private::Source) -> Self {
                Self { $($field: <$ty as $crate::Element>::take(source)),+ }
            }

            fn join(handles: &mut $crate::__private::Handles) -> $twin {
                $twin { $($field: <$ty as $crate::Element>::join(handles)),+ }
            }
        }

        impl $crate::Traced for $twin {
            fn visit(&mut self, visitor: &mut $crate::__private::Visitor<'_>) {
                $($crate::Traced::visit(&mut self.$field, visitor);)+
            }
        }

        $crate::__into_expr!([] $name => $twin);
    )+};
}

/// Lets both an element and its twin be used as that element in a kernel.
#[doc(hidden)]
#[macro_export]
macro_rules! __into_expr {
    ([$($generics:tt)*] $host:ty => $twin:ty) => {
        impl<$($generics)*> $crate::IntoExpr<$host> for $twin {
            fn into_expr(self) -> Self {
                self
            }
        }

        impl<$($generics)*> $crate::IntoExpr<$host> for $host {
            fn into_expr(self) -> $twin {
                $crate::Element::capture(self)
            }
        }
    };
}

/// What the expansion of [`element!`] names.
#[doc(hidden)]
pub mod __private {
    pub use crate::trace::columns::{Sink, Source};
    pub use crate::trace::form::Form;
    pub use crate::trace::traced::Visitor;
    pub use crate::trace::tracer::Handles;
}
