//! Flat, ragged and sparse arrays on any GPU, with kernels written as Rust closures.
//!
//! Open a [`Device`], and put an [`Array`], a [`Ragged`] array or a [`Sparse`] matrix on it.
//! Closures work on [`Expr`] values, and answers come back as a [`Pending`].
//!
#![doc = include_str!("../docs/guide.md")]

mod array;
mod backend;
mod device;
mod error;
pub mod io;
mod ir;
mod ragged;
mod sparse;
mod trace;

pub use array::{Array, Operand, Prefix, Scalar};
pub use backend::checked::{Tolerance, Validation};
pub use backend::gpu::{Shape, Tuning};
pub use backend::{Kernel, Pending};
pub use device::Device;
pub use error::{Error, Result, SourceLine};
pub use ir::Type;
pub use ragged::Ragged;
pub use sparse::{Format, HostCsr, Level, LevelKind, Sparse, Width};
pub use trace::Random;
#[doc(hidden)]
pub use trace::composite::__private;
pub use trace::composite::{ComplexExpr, HostMatrix, HostVector, IntoVector, Matrix, Maybe};
pub use trace::composite::{Vector, family};
pub use trace::{Bits, Element, Expr, Float, Integer, IntoExpr, Number, ScalarType, Signed, lit};
pub use trace::{Max, Min, Operator, Product, Sum, Traced, operator};
#[cfg(feature = "glam")]
pub use {glam, trace::composite::QuatExpr};
pub use {half, ndarray, num_complex, wgpu};

/// The README's snippet runs as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
