//! Turns a Rust closure into an IR function, by calling it once on values that record their use.

mod columns;
pub(crate) mod composite;
mod element;
mod expr;
mod maths;
mod operator;
mod ops;
mod random;
mod scalar;
mod traced;
mod tracer;

pub use element::{Element, IntoExpr};
pub use expr::{Expr, lit};
pub(crate) use operator::monoid;
pub use operator::{Max, Min, Operator, Product, Sum, operator};
pub use random::Random;
pub use scalar::{Bits, Float, Integer, Number, ScalarType, Signed};
pub use traced::Traced;
pub(crate) use tracer::{trace, with};
