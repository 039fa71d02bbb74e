//! The encoding with a schema, in which a row's stretch of each buffer is a feature.

mod decode;
mod encode;
mod row;

use std::ops::Range;

use super::Keys;
use super::codec::Codec;
use super::columns::add_masks;
use crate::Schema;
use crate::nested::{HostBatch, Layout, Leaf};

/// A schema, with the feature that each of its nodes has.
pub struct Signature {
    pub schema: Schema,
    pub keyed_by: Keys,
    /// That of each leaf.
    keys: Vec<String>,
    root: Node,
    /// A batch of no rows, with all of its masks.
    empty: HostBatch,
}

impl Signature {
    pub fn new(schema: Schema, keyed_by: Keys) -> Self {
        let key = |leaf: &Leaf| match keyed_by {
            Keys::Paths => leaf.key(),
            Keys::Positions => format!("_{}", leaf.position),
        };
        let keys = schema.signature().iter().map(key).collect();
        let mut empty = HostBatch::empty(&schema);
        add_masks(&mut empty);
        Self { root: Node::new(&schema, 0), schema, keyed_by, keys, empty }
    }
}

/// A node of the schema, where a string counts as a single value.
struct Node {
    /// The positions of its own leaf and of all those below it.
    leaves: Range<usize>,
    shape: Shape,
}

enum Shape {
    Values(Codec),
    Optional(Box<Node>),
    List(Box<Node>),
    Array(usize, Box<Node>),
    Struct(Vec<Node>),
    Union(Vec<Node>),
}

impl Node {
    fn new(schema: &Schema, start: usize) -> Self {
        let layout = schema.layout();
        let has_leaf = !matches!(layout, Layout::Array(..) | Layout::Struct(_));
        let mut end = start + usize::from(has_leaf);
        let mut child = |schema: &Schema| {
            let node = Self::new(schema, end);
            end = node.leaves.end;
            node
        };
        let shape = match &layout {
            _ if let Some(codec) = Codec::of(schema) => {
                end += usize::from(schema.is_string());
                Shape::Values(codec)
            }
            Layout::Nullable(_, inner) => Shape::Optional(child(inner).into()),
            Layout::List((), item) => Shape::List(child(item).into()),
            Layout::Array(len, item) => Shape::Array(*len as usize, child(item).into()),
            Layout::Union(_, variants) => Shape::Union(variants.iter().map(child).collect()),
            _ => Shape::Struct(layout.children().iter().map(child).collect()),
        };
        Self { leaves: start..end, shape }
    }

    /// The position of its own feature, if it has one. A string's is that of its bytes.
    fn position(&self) -> usize {
        match self.shape {
            Shape::Values(_) => self.leaves.end - 1,
            _ => self.leaves.start,
        }
    }

    /// The first node within it whose feature has a value for each of its slots. Without one, its
    /// slots take no memory.
    fn witness(&self) -> Option<&Self> {
        match &self.shape {
            Shape::Array(0, _) => None,
            Shape::Array(_, item) => item.witness(),
            Shape::Struct(fields) => fields.iter().find_map(Self::witness),
            _ => Some(self),
        }
    }
}
