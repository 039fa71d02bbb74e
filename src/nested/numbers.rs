//! A batch of numbers in any lists, as the flat or ragged array that the layers above compute on.

use super::layout::Layout;
use super::node::Node;
use super::{Batch, Kind};
use crate::array::Flat;
use crate::error::SourceLine;
use crate::ragged::{Lists, Rows};
use crate::trace::Form;
use crate::{Result, Type};

impl Batch {
    /// The rows, and each level of items under them.
    fn levels(&self) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(&self.node), |node| node.item())
    }

    /// The type of its innermost values if they are numbers, and whether they can be null.
    pub(crate) fn number_type(&self) -> Option<(Type, bool)> {
        let (mut is_nullable, mut ty) = (false, None);
        for node in self.levels() {
            // The items of a null array are null, and a null list has none.
            is_nullable = (is_nullable || node.is_optional())
                && !matches!(node.required().layout, Layout::List(..));
            ty =
                if let Kind::Scalar(ty) = *node.schema.required().kind() { Some(ty) } else { None };
        }
        ty.map(|ty| (ty, is_nullable))
    }

    /// Whether an array of its innermost values, in its lists, would lose anything.
    pub(crate) fn is_more_than_lists(&self) -> bool {
        let is_plain_list = |node: &Node| matches!(node.schema.kind(), Kind::List(_));
        self.levels().any(|node| node.item().is_some() && !is_plain_list(node))
    }

    /// The rows of each level of lists or arrays, and the innermost values, which have this `form`.
    pub(crate) fn numbers(&self, form: &Form, at: SourceLine) -> Result<(Vec<Rows>, Flat)> {
        let (mut node, mut levels) = (self.node.clone(), Vec::new());
        while let Some((rows, items)) = node.rows(at)?.zip(node.items(at)?) {
            levels.push(rows);
            node = items;
        }
        Ok((levels, node.in_form(form, &self.path, at)?))
    }

    /// Each row, which has this `form`.
    pub(crate) fn to_elements(&self, form: &Form, at: SourceLine) -> Result<Flat> {
        self.node.in_form(form, &self.path, at)
    }

    /// Each innermost item, which has this `form`.
    pub(crate) fn to_lists(&self, form: &Form, at: SourceLine) -> Result<Lists> {
        self.node.lists(form, &self.path, at)
    }

    /// This batch with other innermost values, or with `up` as 1, a value for each innermost list.
    pub(crate) fn with_numbers(
        &self,
        up: usize,
        values: &Flat,
        form: &Form,
        at: SourceLine,
    ) -> Result<Self> {
        let node = self.node.around(self.levels().count() - 1 - up, at, |node| {
            let values = Node::of_elements(values, form, at)?.fitted(&node.slots, at)?;
            if up > 0 { values.masked_like(node, at) } else { Ok(values) }
        });
        Ok(self.with(node?))
    }

    /// This batch, whose lists are also null wherever those of `other` are. The two have the same rows.
    pub(crate) fn with_null_lists_of(&self, other: &Self, at: SourceLine) -> Result<Self> {
        let lists =
            other.levels().enumerate().filter(|(_, own)| own.item().is_some() && own.is_optional());
        let masked = |root: Node, (depth, theirs): (usize, &Node)| {
            root.around(depth, at, |node| {
                let mask =
                    theirs.mask().map(|own| own.with_extent(&node.slots.extent, at)).transpose()?;
                node.masked(mask.as_ref(), at)
            })
        };
        Ok(self.with(lists.into_iter().try_fold(self.node.clone(), masked)?))
    }
}
