//! Values whose types are known only at run time, and a registry of the operations on them. The
//! [manual](crate::manual::dynamic) has an overview.

mod arguments;
mod builtin;
mod convert;
mod elementwise;
mod expr;
mod folds;
mod handler;
mod kernel;
mod matcher;
mod maths;
mod number;
mod pattern;
mod registry;
mod types;
mod value;

pub use arguments::Arguments;
pub use convert::{FromValue, ToValue};
pub use expr::AnyExpr;
pub use handler::{Call, Function, FunctionParameter, Handler, Outcome};
pub use matcher::Matcher;
pub use number::HostNumber;
pub use pattern::{Binding, Parameter, Pattern};
pub use registry::Registry;
pub use types::{Dynamic, ElementType, Layout};
pub(crate) use value::Data;
pub use value::Value;
