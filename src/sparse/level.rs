//! What a [`Format`](super::Format) is made of.

use std::fmt;

use crate::Type;

/// How a level finds the children of an entry of the level above.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LevelKind {
    /// Every coordinate is there, and none is stored.
    Dense,
    /// The children of entry `p` are entries `positions[p]..positions[p + 1]`, each with its coordinate.
    Compressed,
    /// Entry `p` has one child, which is entry `p`, with its coordinate.
    Singleton,
    /// A singleton whose coordinates take turns, in one array, with those of the levels above it up
    /// to the nearest compressed one.
    InterleavedSingleton,
}

/// One level of a [`Format`](super::Format). It starts ordered and unique.
///
/// For a singleton, those speak of its coordinate together with those above it, up to the nearest
/// compressed level. For a dense level they change nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Level {
    /// How it is stored.
    pub kind: LevelKind,
    /// The dimension whose coordinates it holds.
    pub dimension: usize,
    /// Whether the children of an entry are in order of their coordinates.
    pub is_ordered: bool,
    /// Whether no two children of an entry have the same coordinate.
    pub is_unique: bool,
}

impl Level {
    /// A level of this kind that stores `dimension`.
    pub const fn new(kind: LevelKind, dimension: usize) -> Self {
        Self { kind, dimension, is_ordered: true, is_unique: true }
    }

    /// A [dense](LevelKind::Dense) level.
    pub const fn dense(dimension: usize) -> Self {
        Self::new(LevelKind::Dense, dimension)
    }

    /// A [compressed](LevelKind::Compressed) level.
    pub const fn compressed(dimension: usize) -> Self {
        Self::new(LevelKind::Compressed, dimension)
    }

    /// A [singleton](LevelKind::Singleton) with an array of its own.
    pub const fn singleton(dimension: usize) -> Self {
        Self::new(LevelKind::Singleton, dimension)
    }

    /// An [interleaved singleton](LevelKind::InterleavedSingleton).
    pub const fn interleaved(dimension: usize) -> Self {
        Self::new(LevelKind::InterleavedSingleton, dimension)
    }

    /// The same level, whose coordinates may be in any order.
    #[must_use]
    pub const fn unordered(self) -> Self {
        Self { is_ordered: false, ..self }
    }

    /// The same level, whose coordinates may repeat.
    #[must_use]
    pub const fn non_unique(self) -> Self {
        Self { is_unique: false, ..self }
    }

    /// The levels that list each entry's coordinates on these dimensions.
    pub(super) fn list(dimensions: &[usize]) -> impl Iterator<Item = Self> {
        dimensions.iter().enumerate().map(|(k, &dimension)| {
            let kind = if k == 0 { LevelKind::Compressed } else { LevelKind::Singleton };
            Self { is_unique: k + 1 == dimensions.len(), ..Self::new(kind, dimension) }
        })
    }

    pub(super) fn is_dense(&self) -> bool {
        self.kind == LevelKind::Dense
    }

    pub(super) fn is_singleton(&self) -> bool {
        matches!(self.kind, LevelKind::Singleton | LevelKind::InterleavedSingleton)
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            LevelKind::Dense => "dense",
            LevelKind::Compressed => "compressed",
            LevelKind::Singleton => "singleton",
            LevelKind::InterleavedSingleton => "interleaved singleton",
        };
        let order = if self.is_ordered { "" } else { "unordered " };
        let repeats = if self.is_unique { "" } else { "non-unique " };
        write!(f, "d{}: {order}{repeats}{kind}", self.dimension)
    }
}

/// The width of stored positions or coordinates. Every device has all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Width {
    /// 8 bits.
    U8,
    /// 16 bits.
    U16,
    /// 32 bits.
    #[default]
    U32,
    /// 64 bits.
    U64,
}

impl Width {
    /// The type of an index.
    pub const fn ty(self) -> Type {
        match self {
            Self::U8 => Type::U8,
            Self::U16 => Type::U16,
            Self::U32 => Type::U32,
            Self::U64 => Type::U64,
        }
    }

    /// The greatest index that it holds and that a kernel can work with.
    pub(super) fn greatest(self) -> u32 {
        u32::MAX >> (32 - self.ty().bits().min(32))
    }

    /// This width, or the first wider one that holds `index`.
    pub(super) fn holding(self, index: u32) -> Self {
        let needed = [Self::U8, Self::U16].into_iter().find(|width| index <= width.greatest());
        self.max(needed.unwrap_or(Self::U32))
    }
}

impl fmt::Display for Width {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ty().fmt(f)
    }
}
