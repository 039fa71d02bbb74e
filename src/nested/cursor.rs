//! Going down a path to change what is there, and building the tree again on the way back.

use super::layout::Layout;
use super::node::{Node, both};
use super::{Batch, Kind, Path, Schema};
use crate::array::Flat;
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::{Error, Result};

pub(super) struct Cursor {
    pub node: Node,
    /// The names that have been followed.
    pub path: Path,
    /// Which of the node's slots are not hidden, unless none is.
    pub is_shown: Option<Flat>,
    /// How many lists and arrays have been entered.
    pub depth: usize,
    /// The names still to follow, from the last.
    names: Vec<String>,
    /// Another batch, which has the node's slots and enters each list along with it.
    pub operand: Option<Node>,
    /// The nodes above, each with the place of the next.
    trail: Vec<(Node, usize)>,
    pub at: SourceLine,
}

impl Batch {
    /// A cursor at the root, which is to follow `names`, and to take along any `operand`.
    pub(super) fn cursor(
        &self,
        names: &[String],
        operand: Option<&Self>,
        at: SourceLine,
    ) -> Result<Cursor> {
        Ok(Cursor {
            node: self.node.clone(),
            path: self.path.clone(),
            is_shown: None,
            depth: 0,
            names: names.iter().rev().cloned().collect(),
            operand: operand.map(|own| own.node.fitted(&self.node.slots, at)).transpose()?,
            trail: Vec::new(),
            at,
        })
    }
}

impl Cursor {
    pub fn operand(&self) -> &Node {
        self.operand.as_ref().expect("it was given one")
    }

    pub fn mismatch(&self, expected: impl std::fmt::Display) -> Error {
        self.node.mismatch(expected, &self.path, self.at)
    }

    /// The error for an operand that is not what was `expected` here.
    pub fn bad_operand(&self, expected: impl std::fmt::Display) -> Error {
        self.operand().mismatch(expected, &self.path, self.at)
    }

    /// Goes to a child of the node.
    pub fn enter(&mut self, place: usize) -> Result<()> {
        let (at, is_shown) = (self.at, self.is_shown.as_ref());
        let child = self.node.layout.children()[place].clone();
        self.is_shown = match &self.node.layout {
            Layout::Nullable(mask, _) => both(is_shown, mask.as_ref(), at)?,
            Layout::Union(tags, _) => both(is_shown, Some(&tags.has_tag(place, at)?), at)?,
            Layout::Array(len, _) => {
                is_shown.map(|own| own.spread(*len, &child.slots, at)).transpose()?
            }
            Layout::List(..) => None,
            _ => is_shown.cloned(),
        };
        if matches!(self.node.layout, Layout::List(..) | Layout::Array(..)) {
            self.operand = self.operand.is_some().then(|| self.operand_items()).transpose()?;
            self.depth += 1;
        }
        self.path = self.node.schema.path_to(place, &self.path);
        self.trail.push((std::mem::replace(&mut self.node, child), place));
        Ok(())
    }

    /// The operand's rows and their items, whatever their lengths.
    pub fn operand_list(&self) -> Result<(Rows, Node)> {
        let list = self.operand().rows(self.at)?.zip(self.operand().items(self.at)?);
        list.ok_or_else(|| self.bad_operand("a value for each item of the list there"))
    }

    /// The operand's items, which must be in the same rows as the node's.
    pub fn operand_items(&self) -> Result<Node> {
        let (theirs, items) = self.operand_list()?;
        let own = self.node.rows(self.at)?.expect("the node has items");
        items.fitted_by(&own.require_same(&theirs, self.at)?.items, &own.each_item(), self.at)
    }

    /// Goes to the node's only child, or else follows a name.
    fn advance(&mut self) -> Result<()> {
        let has_fields = matches!(self.node.layout, Layout::Struct(_) | Layout::Union(..));
        let is_end = has_fields || (!self.node.is_optional() && self.node.item().is_none());
        if !is_end {
            return self.enter(0);
        }
        let name = self.names.pop().ok_or_else(|| self.mismatch("another level of lists"))?;
        self.enter(self.node.schema.place_of(&name, &self.path, self.at)?)
    }

    /// Follows all the names.
    pub fn go_to_field(&mut self) -> Result<()> {
        while !self.names.is_empty() {
            self.advance()?;
        }
        Ok(())
    }

    /// Follows all the names, and then any masks and lists, to a struct or a union.
    pub fn go_to_fields(&mut self) -> Result<()> {
        self.go_to_field()?;
        while self.node.is_optional() || self.node.item().is_some() {
            self.enter(0)?;
        }
        match self.node.layout {
            Layout::Struct(_) | Layout::Union(..) => Ok(()),
            _ => Err(self.mismatch("a struct")),
        }
    }

    /// Goes through any mask, and then into the list or the array that the node is.
    pub fn go_to_items(&mut self) -> Result<()> {
        (0..=usize::from(self.node.is_optional())).try_for_each(|_| self.enter(0))
    }

    /// Requires the names to lead to a field, for an operation on whole rows that need not go there.
    pub fn stay(&self) -> Result<()> {
        self.check_names(&self.node)
    }

    fn check_names(&self, from: &Node) -> Result<()> {
        let names: Vec<_> = self.names.iter().rev().cloned().collect();
        from.field(&names, &self.path, self.at).map(drop)
    }

    /// Goes towards the field as far as the list whose items are at `depth`, and gives those.
    pub fn go_to_list(&mut self, depth: usize) -> Result<(Rows, Node)> {
        loop {
            match &self.node.layout {
                Layout::List(rows, item) if self.depth + 1 == depth => {
                    self.check_names(item)?;
                    return Ok((rows.clone(), (**item).clone()));
                }
                Layout::Array(..) if self.depth + 1 == depth => return Err(self.mismatch("a list")),
                _ => self.advance()?,
            }
        }
    }

    /// The whole tree, with `new` in place of the node. It has the same slots, and no hidden items.
    pub fn finish(self, new: Node) -> Result<Node> {
        let mut above = self.trail.iter().rev();
        // A map's origin may say that its keys are sorted, which they need not be now.
        let renewed = |node: Node| match node.schema.kind() {
            map @ Kind::Map(..) => Node { schema: Schema::unchecked(map.clone()), ..node },
            _ => node,
        };
        above.try_fold(renewed(new), |child, (parent, place)| {
            parent.with_child(*place, child, self.at).map(renewed)
        })
    }

    /// The same, where `new` may have hidden items.
    pub fn finish_hiding(self, new: &Node) -> Result<Node> {
        let new = new.emptied(self.is_shown.as_ref(), self.at)?;
        self.finish(new)
    }
}
