//! Sparse formats as data: a tensor is a tree of levels, one for each dimension.

use std::fmt;

/// How a level finds the children of an entry of the level above.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LevelKind {
    /// Every coordinate is there, and none is stored.
    Dense,
    /// The children of entry `p` are entries `positions[p]..positions[p + 1]`, each with its coordinate.
    Compressed,
}

/// One level of a [`Format`].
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

/// The width of stored positions or coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Width {
    /// 32 bits.
    U32,
}

/// How a sparse tensor is laid out: its levels from the outermost, and the widths of its indices.
///
/// ```
/// assert_eq!(sprag::Format::csr().to_string(), "(d0: dense, d1: compressed)");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    levels: Vec<Level>,
    position_width: Width,
    coordinate_width: Width,
}

impl Format {
    /// Compressed sparse rows: every row, and in each its columns in order, once each.
    pub fn csr() -> Self {
        let level = |kind, dimension| Level { kind, dimension, is_ordered: true, is_unique: true };
        let levels = vec![level(LevelKind::Dense, 0), level(LevelKind::Compressed, 1)];
        Self { levels, position_width: Width::U32, coordinate_width: Width::U32 }
    }

    /// The levels, from the outermost.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The width of the positions of compressed levels.
    pub fn position_width(&self) -> Width {
        self.position_width
    }

    /// The width of stored coordinates.
    pub fn coordinate_width(&self) -> Width {
        self.coordinate_width
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe =
            |level: &Level| format!("d{}: {:?}", level.dimension, level.kind).to_lowercase();
        write!(f, "({})", self.levels.iter().map(describe).collect::<Vec<_>>().join(", "))
    }
}
