//! What one dispatch is made of.

use smallvec::SmallVec;

use super::skeleton::{Role, Skeleton};
use super::{Record, Shape};
use crate::backend::{Buffer, Closure, Column, Extent, Monoid};

/// A `u32` column that a skeleton reads as `name(i)`, or writes as `set_name(i, value)`.
pub(super) struct Table<'a> {
    pub name: &'static str,
    pub column: &'a Column,
    pub written: bool,
}

pub(super) struct Launch<'a> {
    pub skeleton: Skeleton,
    pub shape: Shape,
    /// What the skeleton's `begin` returns.
    pub extent: &'a Extent,
    /// The most items that it runs for.
    pub items: u32,
    pub groups: u32,
    pub setting: u32,
    pub constants: SmallVec<[(&'static str, u32); 4]>,
    pub functions: SmallVec<[(Role, &'a Closure); 6]>,
    pub tables: SmallVec<[Table<'a>; 6]>,
    /// Words that the skeleton accesses atomically.
    pub board: Option<&'a Buffer>,
    /// The record for its faults, if that is not to be a new one.
    pub record: Option<&'a Record>,
    /// Records whose faults it passes on, besides those of its columns.
    pub inherits: &'a [Record],
}

impl<'a> Launch<'a> {
    /// A launch with a workgroup for each tile of `extent`.
    pub fn new(skeleton: Skeleton, shape: Shape, extent: &'a Extent) -> Self {
        Self {
            skeleton,
            shape,
            extent,
            items: extent.capacity,
            groups: shape.tiles(extent.capacity),
            setting: 0,
            constants: SmallVec::new(),
            functions: SmallVec::new(),
            tables: SmallVec::new(),
            board: None,
            record: None,
            inherits: &[],
        }
    }

    /// The same with `count` threads instead, which the skeleton finds in its setting.
    pub fn threads(self, count: u32) -> Self {
        Self { groups: count.div_ceil(self.shape.threads), setting: count, ..self }
    }

    pub fn constants<const N: usize>(mut self, constants: [(&'static str, u32); N]) -> Self {
        self.constants.extend(constants);
        self
    }

    pub fn function(mut self, role: Role, closure: &'a Closure) -> Self {
        self.functions.push((role, closure));
        self
    }

    pub fn monoid(self, monoid: &'a Monoid) -> Self {
        self.function(Role::IDENTITY, &monoid.identity).function(Role::COMBINE, &monoid.combine)
    }

    pub fn reads(mut self, name: &'static str, column: &'a Column) -> Self {
        self.tables.push(Table { name, column, written: false });
        self
    }

    pub fn writes(mut self, name: &'static str, column: &'a Column) -> Self {
        self.tables.push(Table { name, column, written: true });
        self
    }

    /// Every column, and whether it is written: the functions', the tables, and then the count.
    pub fn accesses(&self) -> impl Iterator<Item = (&'a Column, bool)> {
        let captured = self.functions.iter().flat_map(|(_, closure)| closure.accesses());
        let tables = self.tables.iter().map(|table| (table.column, table.written));
        captured.chain(tables).chain(self.extent.count.iter().map(|count| (count, false)))
    }
}
