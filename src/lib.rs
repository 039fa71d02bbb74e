//! Flat, ragged, nested and sparse arrays on any GPU, with kernels written as Rust closures.
//!
//! Open a [`Device`], and put an [`Array`], a [`Ragged`] array, a [`Batch`] of records or a [`Sparse`]
//! tensor on it. Closures work on [`Expr`] values, and answers come back as a [`Pending`]. If the types
//! are known only at run time, use [`dynamic`]. The [`manual`] has a page on each of these, and on
//! kernels, elements, maths, files and embedding.
//!
#![doc = include_str!("../docs/guide.md")]

mod array;
mod backend;
mod device;
pub mod dynamic;
mod error;
pub mod io;
mod ir;
pub mod nested;
mod notation;
mod ragged;
mod solve;
mod sparse;
mod trace;

pub use array::{
    Array, Atomic, Operand, Position, Prefix, Scalar, Scanner, Side, Window, Writer, descending,
};
pub use array::{Lent, Placement, Slot};
pub use backend::checked::{Tolerance, Validation};
pub use backend::gpu::{Shape, Tuning};
pub use backend::{Counters, Kernel, KernelProfile, MemoryUse, Pending, Profile};
pub use device::{Device, Plan, Profiler};
pub use error::{Error, Result, SourceLine};
pub use ir::{Type, ValueType};
pub use nested::{Batch, HostBatch, Schema};
pub use ragged::{
    Chunks, HostRagged, ItemPosition, NestedVec, Packing, PerRow, Ragged, RowScanner, RowWindows,
    Selection, Unsized,
};
pub use solve::{Field, Jacobi, LinearOperator, Progress, Solution, Solver, SolverBuilder};
pub use sparse::{
    Arithmetic, MaxMin, MaxPlus, MaxTimes, MinPlus, OrAnd, PlusTimes, Semiring, Structural,
    semiring,
};
pub use sparse::{Assembly, HostCsr, HostSparse, Indices, Mask, Parts, Products, Sparse};
pub use sparse::{Family, Format, Level, LevelKind, Width};
pub use trace::Param;
#[doc(hidden)]
pub use trace::composite::__private;
pub use trace::composite::{
    ComplexExpr, HostMatrix, HostVector, IntoVector, Matrix, Maybe, Vector, family,
};
pub use trace::{
    Bits, Element, Expr, Float, Integer, IntoExpr, Number, ScalarType, Signed, Traced, lit,
};
pub use trace::{
    LocalArray, Otherwise, Random, Var, WgslFunction, break_if, for_range, subroutine, while_loop,
};
pub use trace::{Max, Min, Operator, Product, Sum, operator};
#[cfg(feature = "glam")]
pub use {glam, trace::composite::QuatExpr};
pub use {half, ndarray, num_complex, wgpu};

/// The pages that follow the guide.
pub mod manual {
    #[doc = include_str!("../docs/algorithms.md")]
    pub mod algorithms {}
    #[cfg(feature = "arrow")]
    #[doc = include_str!("../docs/arrow.md")]
    pub mod arrow {}
    #[doc = include_str!("../docs/dynamic.md")]
    pub mod dynamic {}
    #[doc = include_str!("../docs/elements.md")]
    pub mod elements {}
    #[doc = include_str!("../docs/embedding.md")]
    pub mod embedding {}
    #[doc = include_str!("../docs/files.md")]
    pub mod files {}
    #[doc = include_str!("../docs/kernels.md")]
    pub mod kernels {}
    #[doc = include_str!("../docs/maths.md")]
    pub mod maths {}
    #[doc = include_str!("../docs/nested.md")]
    pub mod nested {}
    #[doc = include_str!("../docs/ragged.md")]
    pub mod ragged {}
    #[doc = include_str!("../docs/sparse.md")]
    pub mod sparse {}
    #[cfg(feature = "tfrecord")]
    #[doc = include_str!("../docs/tfrecord.md")]
    pub mod tfrecord {}
}

/// The README's snippet runs as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
