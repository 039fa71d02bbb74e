//! The untyped core of a batch: a tree of flat arrays and rows.
//!
//! Each buffer of a node has the very same extent as the node, so that no kernel need compare
//! them. A list has no items in a hidden slot. Any other value there means nothing.

use super::layout::Layout;
use super::{Kind, Path, Schema};
use crate::array::{Flat, Word};
use crate::backend::Extent;
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::{Element, Error, Expr, Result, Traced, lit};

#[derive(Clone)]
pub(super) struct Node {
    pub schema: Schema,
    /// A blank for each slot.
    pub slots: Flat,
    pub layout: Layout<Flat, Rows, Node>,
}

impl Flat {
    /// The item at `index` of an array of `bool`s.
    pub(super) fn flag(&self, index: Word) -> Expr<bool> {
        bool::join(&mut self.get(index))
    }

    /// As many flags, which are all set and take no memory.
    pub(super) fn all_set(&self, at: SourceLine) -> Result<Self> {
        self.generate(at, |_| lit(true).handles())
    }

    /// Whether each of a union's tags is this one.
    pub(super) fn has_tag(&self, tag: usize, at: SourceLine) -> Result<Self> {
        self.generate(at, |slot| u8::join(&mut self.get(slot)).eq(tag as u8).handles())
    }

    /// Each item `times` over, which makes as many as `slots`.
    pub(super) fn spread(&self, times: u32, slots: &Self, at: SourceLine) -> Result<Self> {
        slots.generate(at, |slot| self.get(slot / times).rest())
    }

    /// A blank for each item.
    pub(super) fn blanks(&self) -> Self {
        Self::blank(&self.device, &self.extent)
    }
}

/// Where both masks are set. One that is absent is set everywhere.
pub(super) fn both(a: Option<&Flat>, b: Option<&Flat>, at: SourceLine) -> Result<Option<Flat>> {
    match (a, b) {
        (Some(a), Some(b)) => {
            a.generate(at, |slot| (a.flag(slot) & b.flag(slot)).handles()).map(Some)
        }
        _ => Ok(a.or(b).cloned()),
    }
}

impl Schema {
    /// The path to one of its children, given its own.
    pub(super) fn path_to(&self, child: usize, own: &Path) -> Path {
        self.fields().get(child).map_or_else(|| own.clone(), |field| own.child(&field.name))
    }

    /// The place of the field or variant that has this name, given its own path.
    pub(super) fn place_of(&self, name: &str, own: &Path, at: SourceLine) -> Result<usize> {
        let place = self.fields().iter().position(|field| field.name == name);
        place.ok_or_else(|| Error::MissingField { path: own.child(name).to_string(), at })
    }
}

impl Node {
    /// A leaf of one scalar for each slot.
    pub fn values(values: Flat) -> Self {
        Self {
            schema: values.types()[0].into(),
            slots: values.blanks(),
            layout: Layout::Values(values),
        }
    }

    /// A list of this node's slots.
    pub fn listed(self, rows: Rows) -> Result<Self> {
        let schema = Schema::new(Kind::List(self.schema.clone()))?;
        Ok(Self { schema, slots: rows.each_row(), layout: Layout::List(rows, self.into()) })
    }

    /// An array of `len` of this node's slots for each of `slots`.
    pub fn grouped(self, len: u32, slots: Flat) -> Result<Self> {
        let schema = Schema::new(Kind::Array(self.schema.clone(), len))?;
        Ok(Self { schema, slots, layout: Layout::Array(len, self.into()) })
    }

    /// This node as an optional, which is also null wherever any `mask` is not set.
    pub fn masked(&self, mask: Option<&Flat>, at: SourceLine) -> Result<Self> {
        let layout = Layout::Nullable(both(self.mask(), mask, at)?, self.required().clone().into());
        Ok(Self { schema: self.schema.optional(), slots: self.slots.clone(), layout })
    }

    /// This node with the nulls of `other`, if that is optional.
    pub fn masked_like(self, other: &Self, at: SourceLine) -> Result<Self> {
        if other.is_optional() { self.masked(other.mask(), at) } else { Ok(self) }
    }

    pub fn is_optional(&self) -> bool {
        matches!(self.layout, Layout::Nullable(..))
    }

    /// Its mask, if it is optional and may have nulls.
    pub fn mask(&self) -> Option<&Flat> {
        self.layout.scalars().filter(|_| self.is_optional())
    }

    /// What is behind any mask.
    pub fn required(&self) -> &Self {
        if let Layout::Nullable(_, inner) = &self.layout { inner } else { self }
    }

    /// The item of a list or an array, optional or not. A string or an opaque value has none.
    pub fn item(&self) -> Option<&Self> {
        match &self.required().layout {
            Layout::List(..) if self.schema.required().is_string() => None,
            Layout::Array(..) if matches!(self.schema.required().kind(), Kind::Opaque(..)) => None,
            Layout::List(_, item) | Layout::Array(_, item) => Some(item),
            _ => None,
        }
    }

    /// How many lists and arrays there are, down to the innermost list.
    pub fn depth(&self) -> usize {
        let is_list = matches!(self.required().layout, Layout::List(..));
        match self.item().map(Self::depth) {
            Some(below) if is_list || below > 0 => below + 1,
            _ => 0,
        }
    }

    /// The items of a list, a string or an array, optional or not. Those of a null array are null.
    pub fn items(&self, at: SourceLine) -> Result<Option<Self>> {
        Ok(match (&self.required().layout, self.mask()) {
            (Layout::Array(len, item), mask) if self.is_optional() => {
                let mask = mask.map(|mask| mask.spread(*len, &item.slots, at)).transpose()?;
                Some(item.masked(mask.as_ref(), at)?)
            }
            (Layout::List(_, item) | Layout::Array(_, item), _) => Some((**item).clone()),
            _ => None,
        })
    }

    /// The rows that its [`items`](Self::items) are in.
    pub fn rows(&self, at: SourceLine) -> Result<Option<Rows>> {
        Ok(match &self.required().layout {
            Layout::List(rows, _) => Some(rows.clone()),
            Layout::Array(len, item) => {
                Some(Rows::even(&self.slots, *len, &item.slots.extent, at)?)
            }
            _ => None,
        })
    }

    /// This node with other buffers and children, for `slots`.
    pub fn rebuilt(&self, slots: &Flat, layout: Layout<Flat, Rows, Self>) -> Result<Self> {
        let children: Vec<_> = layout.children().iter().map(|child| &child.schema).collect();
        Ok(Self { schema: self.schema.with_children(&children)?, slots: slots.blanks(), layout })
    }

    /// This node with another child, of as many slots, in place of one.
    pub fn with_child(&self, place: usize, child: Self, at: SourceLine) -> Result<Self> {
        if self.is_optional() {
            return child.masked(self.mask(), at);
        }
        let mut layout = self.layout.clone();
        layout.children_mut()[place] = child;
        self.rebuilt(&self.slots, layout)
    }

    /// The same lists, arrays and nulls, around what `change` makes of the node `depth` of them
    /// down, or of the innermost if there are fewer.
    pub fn around(
        &self,
        depth: usize,
        at: SourceLine,
        change: impl FnOnce(&Self) -> Result<Self>,
    ) -> Result<Self> {
        let Some(item) = self.item().filter(|_| depth > 0) else { return change(self) };
        let item = item.around(depth - 1, at, change)?;
        let new = match &self.required().layout {
            Layout::List(rows, _) => item.listed(rows.clone()),
            &Layout::Array(len, _) => item.grouped(len, self.slots.clone()),
            _ => unreachable!("it has an item"),
        };
        new?.masked_like(self, at)
    }

    /// This node, which must have as many slots as `slots`, with their extent.
    pub fn fitted(&self, slots: &Flat, at: SourceLine) -> Result<Self> {
        slots.require_same_device(&self.slots, at)?;
        self.fitted_by(&slots.common_extent(&self.slots.extent, at)?, slots, at)
    }

    /// The same, where `checked` is that number, and carries the fault of any difference.
    pub fn fitted_by(&self, checked: &Extent, slots: &Flat, at: SourceLine) -> Result<Self> {
        if *checked == slots.extent && self.slots.extent == slots.extent {
            return Ok(self.clone());
        }
        let indices = Flat::blank(&slots.device, checked).indices(at)?;
        self.pick(&indices.with_extent(&slots.extent, at)?, at)
    }

    pub fn collect(&self, at: SourceLine) -> Result<Self> {
        let layout = self.layout.try_map(
            |own| own.keep(at),
            |rows| Ok(rows.clone()),
            |child| child.collect(at),
        )?;
        Ok(Self { layout, ..self.clone() })
    }

    /// The error for finding this node where something else was `expected`.
    pub fn mismatch(&self, expected: impl std::fmt::Display, path: &Path, at: SourceLine) -> Error {
        Error::field_mismatch(path, expected, &self.schema, at)
    }
}
