//! Which plain type a traced [`Vector`](crate::Vector) or [`Matrix`](crate::Matrix) stands for.
//!
//! The family is the last parameter of those types, and changes nothing in a kernel. It only
//! decides what an array of them is read back as. Families mix freely in arithmetic: the result has
//! that of the left operand, except that a transformed vector keeps its own.
//!
//! ```
//! use sprag::{Vector, family::Family};
//!
//! /// Takes the vectors of any family.
//! fn flatten<F: Family>(v: Vector<f32, 3, F>) -> Vector<f32, 3, F> {
//!     v.truncate().extend(0.0)
//! }
//! ```

use std::fmt::Debug;

/// One of the marker types of [this module](self).
pub trait Family: Copy + Debug {}

/// [`HostVector`](crate::HostVector) and [`HostMatrix`](crate::HostMatrix).
#[derive(Clone, Copy, Debug)]
pub enum Plain {}

impl Family for Plain {}

/// glam's type of the same size and scalar, such as `Vec3`, `UVec2` or `DMat4`.
#[cfg(feature = "glam")]
#[derive(Clone, Copy, Debug)]
pub enum Glam {}

#[cfg(feature = "glam")]
impl Family for Glam {}

/// Like [`Glam`], with `Vec3A` and `Mat3A` in place of `Vec3` and `Mat3`.
#[cfg(feature = "glam")]
#[derive(Clone, Copy, Debug)]
pub enum GlamAligned {}

#[cfg(feature = "glam")]
impl Family for GlamAligned {}
