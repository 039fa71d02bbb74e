//! The elements that have parts: vectors, matrices, options, complex numbers and a user's structs.
//!
//! Each is a plain type for the host and a traced twin made of [`Expr`](super::Expr)s. Nothing here
//! adds to the IR. A twin stands for exactly one plain type, which is what lets a closure's result
//! name the element of the array that it makes.

#[macro_use]
mod macros;
#[macro_use]
mod vector;
#[macro_use]
mod matrix;

mod complex;
pub mod family;
#[cfg(feature = "glam")]
mod glam;
mod maybe;
#[cfg(feature = "glam")]
mod quat;
mod structs;

pub use complex::ComplexExpr;
pub use matrix::{HostMatrix, Matrix};
pub use maybe::Maybe;
#[cfg(feature = "glam")]
pub use quat::QuatExpr;
pub use structs::__private;
pub use vector::{HostVector, IntoVector, Vector};
