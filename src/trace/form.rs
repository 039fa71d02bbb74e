//! How an element is put together, with the names of its fields.

use crate::ir::Type;

/// The structure of an [`Element`](super::Element), whose scalars come in this order.
#[derive(Clone, Debug)]
pub enum Form {
    /// A `bool` or a number.
    Scalar(Type),
    /// A flag, and then the value.
    Optional(Box<Form>),
    /// An array, a vector or the like.
    Array(Box<Form>, usize),
    /// Parts with no names.
    Tuple(Vec<Form>),
    /// Fields.
    Struct(Vec<(&'static str, Form)>),
}
