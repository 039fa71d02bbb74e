//! Turns a Rust closure into an IR function, by calling it once on values that record their use.

mod element;
mod expr;
mod maths;
mod operator;
mod ops;
mod tracer;

pub use element::{Bits, Element, Float, Integer, IntoExpr, Number, ScalarType, Signed};
pub use expr::{Expr, lit};
pub(crate) use operator::monoid;
pub use operator::{Max, Min, Operator, Product, Sum, operator};
pub(crate) use tracer::{trace, with};
