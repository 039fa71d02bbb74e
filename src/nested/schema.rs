//! The type of a row: a tree that is checked as it is built.

use std::any::Any;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Dictionary;
use super::layout::Layout;
use crate::{Error, Result, Type};

/// The type of each row of a [`Batch`](super::Batch). It is cheap to clone.
///
/// It prints in a [notation](crate::manual::nested#schemas) that it also parses from:
///
/// ```
/// use sprag::nested::{Kind, Schema};
/// let schema: Schema = "{name: ?text, hits: [{at: datetime(ms), weight: f32}]}".parse()?;
/// let Kind::Struct(fields) = schema.kind() else { unreachable!() };
/// assert_eq!(fields[0].schema, Schema::new(Kind::Text)?.optional());
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
pub struct Schema(Arc<Checked>);

struct Checked {
    kind: Kind,
    depth: usize,
    size: usize,
    origin: Option<Arc<dyn Any + Send + Sync>>,
}

/// One node of a [`Schema`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    /// No value. It takes no memory.
    Unit,
    /// A `bool`, an integer or a float.
    Scalar(Type),
    /// UTF-8.
    Text,
    /// Any number of bytes.
    Bytes,
    /// A key whose bytes mean nothing but which thing it stands for.
    Id,
    /// An entry of a dictionary, stored as its `u32` place there.
    Enum(Dictionary),
    /// A day, counted from 1970-01-01.
    Date(DateUnit),
    /// A time since midnight: an `i32` of seconds or milliseconds, and otherwise an `i64`.
    Time(TimeUnit),
    /// An `i64` since 1970 began: in UTC if it has a zone, and otherwise on some local clock.
    DateTime(TimeUnit, Option<String>),
    /// An `i64` length of time.
    Duration(TimeUnit),
    /// All of these fields.
    Struct(Vec<Field>),
    /// One of these variants, of which there are from 1 to 128.
    Union(Vec<Field>),
    /// A value or a null. It cannot hold another `Optional` directly.
    Optional(Schema),
    /// Any number of items.
    List(Schema),
    /// A list of structs with a `key`, which is not optional, and a `value`. Keys may repeat.
    Map(Schema, Schema),
    /// This many items.
    Array(Schema, u32),
    /// This many bytes, which are a value of some other program's type of this name, such as one
    /// of Arrow's decimals. They are selected as an array of `u8`.
    Opaque(String, u32),
}

/// A field of a struct, or a variant of a union.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Any text that no sibling has.
    pub name: String,
    /// Its type.
    pub schema: Schema,
}

/// What a [`Kind::Date`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateUnit {
    /// Days, in an `i32`.
    Day,
    /// Milliseconds, in an `i64`.
    Millisecond,
}

/// What a time, a datetime or a duration counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeUnit {
    /// `s`.
    Second,
    /// `ms`.
    Millisecond,
    /// `us`.
    Microsecond,
    /// `ns`.
    Nanosecond,
}

impl TimeUnit {
    /// How many make a second.
    pub const fn per_second(self) -> i64 {
        1000i64.pow(self as u32)
    }
}

impl Field {
    /// A field with this name and type.
    pub fn new(name: impl Into<String>, schema: Schema) -> Self {
        Self { name: name.into(), schema }
    }
}

impl Schema {
    /// The most structs, unions, lists, maps and arrays inside one another.
    pub const DEEPEST: usize = 32;
    /// The most nodes in a schema.
    const LARGEST: u64 = 1 << 20;

    /// The schema whose root is `kind`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidSchema`] if it breaks a rule of its [`Kind`], and [`Error::Limit`] if it is
    /// deeper than [`DEEPEST`](Self::DEEPEST) or has over a million nodes.
    pub fn new(kind: Kind) -> Result<Self> {
        kind.check()?;
        let schema = Self::unchecked(kind);
        Error::check_limit("levels in a schema", schema.0.depth as u64, Self::DEEPEST as u64)?;
        Error::check_limit("nodes in a schema", schema.0.size as u64, Self::LARGEST)?;
        Ok(schema)
    }

    /// The same for a kind that is known to keep the rules.
    pub(crate) fn unchecked(kind: Kind) -> Self {
        let (parts, is_level) = (kind.parts(), !matches!(kind, Kind::Optional(_)));
        let depth = parts.iter().map(|part| part.0.depth + usize::from(is_level)).max();
        let size = parts.iter().fold(1, |size: usize, part| size.saturating_add(part.0.size));
        Self(Arc::new(Checked { depth: depth.unwrap_or(0), size, kind, origin: None }))
    }

    /// Its root.
    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    /// This type or a null. One that is already optional stays as it is.
    #[must_use]
    pub fn optional(&self) -> Self {
        match self.kind() {
            Kind::Optional(_) => self.clone(),
            _ => Self::unchecked(Kind::Optional(self.clone())),
        }
    }

    /// This type without any null of its own.
    pub fn required(&self) -> &Self {
        if let Kind::Optional(inner) = self.kind() { inner } else { self }
    }

    /// The fields of a struct or the variants of a union, and otherwise none.
    pub fn fields(&self) -> &[Field] {
        if let Kind::Struct(fields) | Kind::Union(fields) = self.kind() { fields } else { &[] }
    }

    /// Whether it is text, bytes or an id.
    pub(crate) fn is_string(&self) -> bool {
        matches!(self.kind(), Kind::Text | Kind::Bytes | Kind::Id)
    }

    /// The same node, which remembers how a file format spelt it. That plays no part in equality.
    #[cfg(feature = "arrow")]
    pub(crate) fn with_origin(&self, origin: Arc<dyn Any + Send + Sync>) -> Self {
        Self(Arc::new(Checked { kind: self.kind().clone(), origin: Some(origin), ..*self.0 }))
    }

    /// How a file format spelt this node, or one that it has been changed from.
    #[cfg(feature = "arrow")]
    pub(crate) fn origin<T: Any>(&self) -> Option<&T> {
        self.0.origin.as_ref()?.downcast_ref()
    }

    /// Another node in this one's place, with its origin.
    pub(crate) fn changed_to(&self, kind: Kind) -> Result<Self> {
        let new = Arc::into_inner(Self::new(kind)?.0).expect("it has not been shared");
        Ok(Self(Arc::new(Checked { origin: self.0.origin.clone(), ..new })))
    }

    /// This node around other children, one for each that its [`layout`](Self::layout) has.
    ///
    /// A string or a map whose items are no longer those of one becomes a list.
    pub(crate) fn with_children(&self, children: &[&Self]) -> Result<Self> {
        let renewed = |fields: &[Field]| {
            let pairs = fields.iter().zip(children);
            pairs.map(|(field, &child)| Field::new(&field.name, child.clone())).collect()
        };
        let kind = match (self.kind(), children) {
            _ if self
                .layout()
                .children()
                .iter()
                .map(Self::id)
                .eq(children.iter().map(|c| c.id())) =>
            {
                return Ok(self.clone());
            }
            (Kind::Struct(fields), _) => Kind::Struct(renewed(fields)),
            (Kind::Union(fields), _) => Kind::Union(renewed(fields)),
            (Kind::Optional(_), [inner]) => return Ok(inner.optional()),
            (Kind::Opaque(..), [item]) if *item.kind() == Kind::Scalar(Type::U8) => {
                return Ok(self.clone());
            }
            (Kind::Array(_, len) | Kind::Opaque(_, len), &[item]) => {
                Kind::Array(item.clone(), *len)
            }
            (_, [item]) if self.is_string() && *item.kind() == Kind::Scalar(Type::U8) => {
                return Ok(self.clone());
            }
            (Kind::Map(..), [entry]) if let Some(map) = entry.as_map() => map,
            (_, &[item]) => Kind::List(item.clone()),
            _ => unreachable!("any other node has no children"),
        };
        self.changed_to(kind)
    }

    fn id(&self) -> *const Checked {
        Arc::as_ptr(&self.0)
    }

    /// The map that has this as its entry, if there is one.
    fn as_map(&self) -> Option<Kind> {
        let Kind::Struct(fields) = self.kind() else { return None };
        let [key, value] = &fields[..] else { return None };
        let map = Kind::Map(key.schema.clone(), value.schema.clone());
        (key.name == "key" && value.name == "value" && map.check().is_ok()).then_some(map)
    }

    /// How it is stored. A mask is always there, though a batch may do without it.
    pub(crate) fn layout(&self) -> Layout<Type, (), Self> {
        use TimeUnit::{Millisecond, Second};
        let all = |fields: &[Field]| fields.iter().map(|field| field.schema.clone()).collect();
        let list = |item| Layout::List((), Box::new(Self::unchecked(item)));
        match self.kind() {
            Kind::Unit => Layout::Struct(Vec::new()),
            Kind::Scalar(ty) => Layout::Values(*ty),
            Kind::Enum(_) => Layout::Values(Type::U32),
            Kind::Date(DateUnit::Day) | Kind::Time(Second | Millisecond) => {
                Layout::Values(Type::I32)
            }
            Kind::Date(_) | Kind::Time(_) | Kind::DateTime(..) | Kind::Duration(_) => {
                Layout::Values(Type::I64)
            }
            Kind::Text | Kind::Bytes | Kind::Id => list(Kind::Scalar(Type::U8)),
            Kind::Struct(fields) => Layout::Struct(all(fields)),
            Kind::Union(variants) => Layout::Union(Type::U8, all(variants)),
            Kind::Optional(inner) => Layout::Nullable(Some(Type::Bool), Box::new(inner.clone())),
            Kind::List(item) => Layout::List((), Box::new(item.clone())),
            Kind::Map(key, value) => list(Kind::Struct(vec![
                Field::new("key", key.clone()),
                Field::new("value", value.clone()),
            ])),
            Kind::Array(item, len) => Layout::Array(*len, Box::new(item.clone())),
            Kind::Opaque(_, len) => Layout::Array(*len, Box::new(Type::U8.into())),
        }
    }
}

impl Kind {
    fn parts(&self) -> Vec<&Schema> {
        match self {
            Self::Struct(fields) | Self::Union(fields) => {
                fields.iter().map(|field| &field.schema).collect()
            }
            Self::Optional(item) | Self::List(item) | Self::Array(item, _) => vec![item],
            Self::Map(key, value) => vec![key, value],
            Self::Enum(dictionary) => vec![dictionary.entries().schema()],
            _ => Vec::new(),
        }
    }

    fn check(&self) -> Result<()> {
        let is_optional = |schema: &Schema| matches!(schema.kind(), Self::Optional(_));
        let mut names = FxHashSet::default();
        let problem = match self {
            Self::Struct(fields) | Self::Union(fields)
                if let Some(again) = fields.iter().find(|field| !names.insert(&field.name)) =>
            {
                format!("two fields are named {:?}", again.name)
            }
            Self::Union(variants) if !(1..=128).contains(&variants.len()) => {
                format!("a union has {} variants, expected from 1 to 128", variants.len())
            }
            Self::Optional(inner) if is_optional(inner) => "an optional is optional again".into(),
            Self::Map(key, _) if is_optional(key) => "a map's key is optional".into(),
            Self::Array(_, len) | Self::Opaque(_, len) if i32::try_from(*len).is_err() => {
                format!("an array has {len} items, expected fewer than 2^31")
            }
            _ => return Ok(()),
        };
        Err(Error::InvalidSchema { problem })
    }
}

impl From<Type> for Schema {
    fn from(ty: Type) -> Self {
        Self::unchecked(Kind::Scalar(ty))
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id() || self.kind() == other.kind()
    }
}
