//! One value of any schema, on the host.

use std::hash::{Hash, Hasher};

use half::f16;

/// A row of a [`HostBatch`](super::HostBatch), or a part of one. Numbers, text, options and lists
/// of those convert into one. Two are equal if they are the same, so a NaN equals itself.
///
/// ```
/// use sprag::nested::Datum;
/// let row = Datum::record([("name", "Ada".into()), ("scores", vec![Some(3), None].into())]);
/// assert_eq!(row.get("scores"), Some(&Datum::List(vec![Datum::Int(3), Datum::Null])));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Datum {
    /// An optional that has no value.
    Null,
    /// A unit.
    Unit,
    /// A `bool`.
    Bool(bool),
    /// An integer of any width, or the count that a date, time, datetime or duration is stored as.
    Int(i128),
    /// A float of any width.
    Float(f64),
    /// Text.
    Text(String),
    /// Bytes, or an id.
    Bytes(Vec<u8>),
    /// A list or an array, or the entries of a map, each a struct of `key` and `value`.
    List(Vec<Datum>),
    /// The fields of a struct, with their names.
    Struct(Vec<(String, Datum)>),
    /// A variant of a union, with its name.
    Variant(String, Box<Datum>),
}

impl Datum {
    /// A struct of these fields.
    pub fn record<S: Into<String>>(fields: impl IntoIterator<Item = (S, Self)>) -> Self {
        Self::Struct(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// A variant of a union.
    pub fn variant(name: impl Into<String>, value: impl Into<Self>) -> Self {
        Self::Variant(name.into(), Box::new(value.into()))
    }

    /// The field of a struct that has this name, or the value of a variant that does.
    pub fn get(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Struct(fields) => {
                fields.iter().find(|(own, _)| own == name).map(|(_, value)| value)
            }
            Self::Variant(own, value) if own == name => Some(value),
            _ => None,
        }
    }

    /// What it is, for a message.
    pub(super) fn describe(&self) -> String {
        match self {
            Self::Null => "null".into(),
            Self::Unit => "a unit".into(),
            Self::Bool(value) => value.to_string(),
            Self::Int(value) => value.to_string(),
            Self::Float(value) => format!("{value:?}"),
            Self::Text(text) => format!("{:?}", text.chars().take(40).collect::<String>()),
            Self::Bytes(bytes) => format!("{} bytes", bytes.len()),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Struct(_) => "a struct".into(),
            Self::Variant(name, _) => format!("the variant {name:?}"),
        }
    }

    fn identity(&self) -> Identity<'_> {
        match self {
            Self::Null => Identity::Null,
            Self::Unit => Identity::Unit,
            Self::Bool(value) => Identity::Bool(*value),
            Self::Int(value) => Identity::Int(*value),
            Self::Float(value) => Identity::Float((!value.is_nan()).then_some(value.to_bits())),
            Self::Text(text) => Identity::Text(text),
            Self::Bytes(bytes) => Identity::Bytes(bytes),
            Self::List(items) => Identity::List(items),
            Self::Struct(fields) => Identity::Struct(fields),
            Self::Variant(name, value) => Identity::Variant(name, value),
        }
    }
}

/// What tells one datum from another.
#[derive(PartialEq, Hash)]
enum Identity<'a> {
    Null,
    Unit,
    Bool(bool),
    Int(i128),
    Float(Option<u64>),
    Text(&'a str),
    Bytes(&'a [u8]),
    List(&'a [Datum]),
    Struct(&'a [(String, Datum)]),
    Variant(&'a str, &'a Datum),
}

impl PartialEq for Datum {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Datum {}

impl Hash for Datum {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

macro_rules! conversions {
    ($($variant:ident: $($from:ty),+;)*) => {$($(
        impl From<$from> for Datum {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)*};
}

conversions! {
    Bool: bool;
    Int: u8, u16, u32, u64, i8, i16, i32, i64;
    Float: f16, f32, f64;
    Text: &str, String;
    Bytes: &[u8];
}

impl<T: Into<Self>> From<Option<T>> for Datum {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Null, T::into)
    }
}

impl<T: Into<Self>> From<Vec<T>> for Datum {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(T::into).collect())
    }
}
