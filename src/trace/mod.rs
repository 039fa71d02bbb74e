//! Turns a Rust closure into an IR function, by calling it once on values that record their use.

mod call;
mod columns;
pub(crate) mod composite;
mod control;
mod element;
mod expr;
mod form;
mod local;
mod maths;
mod operator;
mod ops;
mod param;
mod random;
mod scalar;
mod traced;
mod tracer;

pub use call::{WgslFunction, subroutine};
pub(crate) use columns::Lanes;
pub use control::{Otherwise, break_if, for_range, while_loop};
pub use element::{Element, IntoExpr};
pub use expr::{Expr, lit};
pub(crate) use form::Form;
pub use local::{LocalArray, Var};
pub use operator::{Max, Min, Operator, Product, Sum, operator};
pub(crate) use operator::{function, monoid};
pub use param::Param;
pub use random::Random;
pub use scalar::{Bits, Float, Integer, Number, ScalarType, Signed};
pub use traced::Traced;
pub(crate) use traced::{Part, Visitor};
pub(crate) use tracer::{Handle, Handles, Scope, is_tracing, trace, with};
