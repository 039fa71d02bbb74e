//! The six ways in which a node of a schema is stored, on the host and on a device alike.
//!
//! A node has some *slots*, and at most one buffer of its own. Each child has as many slots as its
//! parent, except in a list or an array. A slot is *hidden* if it is behind a null, or belongs to a
//! variant that its tag does not choose. A *blank* slot is zero or empty, or has only
//! blanks in it. A blank optional may or may not be null.

use crate::Result;

/// A node whose scalars are a `V`, whose offsets are an `R`, and whose children are each an `N`.
#[derive(Clone)]
pub(crate) enum Layout<V, R, N> {
    /// A scalar for each slot.
    Values(V),
    /// Whether each slot has a value, unless all do.
    Nullable(Option<V>, Box<N>),
    /// Offsets that start at zero, and end at the number of the child's slots.
    List(R, Box<N>),
    /// This many of the child's slots for each.
    Array(u32, Box<N>),
    Struct(Vec<N>),
    /// The place of each slot's variant among the children.
    Union(V, Vec<N>),
}

impl<V, R, N> Layout<V, R, N> {
    pub fn children(&self) -> &[N] {
        match self {
            Self::Values(_) => &[],
            Self::Nullable(_, child) | Self::List(_, child) | Self::Array(_, child) => {
                std::slice::from_ref(child)
            }
            Self::Struct(children) | Self::Union(_, children) => children,
        }
    }

    pub fn children_mut(&mut self) -> &mut [N] {
        match self {
            Self::Values(_) => &mut [],
            Self::Nullable(_, child) | Self::List(_, child) | Self::Array(_, child) => {
                std::slice::from_mut(child)
            }
            Self::Struct(children) | Self::Union(_, children) => children,
        }
    }

    /// Its own scalars, if it has any.
    pub fn scalars(&self) -> Option<&V> {
        match self {
            Self::Values(scalars) | Self::Union(scalars, _) => Some(scalars),
            Self::Nullable(mask, _) => mask.as_ref(),
            _ => None,
        }
    }

    /// The same node in another storage. Its own buffer is converted before its children.
    pub fn try_map<W, S, M>(
        &self,
        scalars: impl FnOnce(&V) -> Result<W>,
        offsets: impl FnOnce(&R) -> Result<S>,
        mut child: impl FnMut(&N) -> Result<M>,
    ) -> Result<Layout<W, S, M>> {
        Ok(match self {
            Self::Values(values) => Layout::Values(scalars(values)?),
            Self::Nullable(mask, inner) => {
                Layout::Nullable(mask.as_ref().map(scalars).transpose()?, child(inner)?.into())
            }
            Self::List(own, item) => Layout::List(offsets(own)?, child(item)?.into()),
            Self::Array(len, item) => Layout::Array(*len, child(item)?.into()),
            Self::Struct(fields) => {
                Layout::Struct(fields.iter().map(child).collect::<Result<_>>()?)
            }
            Self::Union(tags, variants) => {
                Layout::Union(scalars(tags)?, variants.iter().map(child).collect::<Result<_>>()?)
            }
        })
    }
}
