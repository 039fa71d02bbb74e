//! The untyped core of a ragged array, and how kernels find their way around one.
//!
//! Scalars lie item after item, with the features of each together. With one feature, a lazy scalar
//! may depend on [`Op::Row`], which the segmented primitives supply. With more, it reads its row
//! from the ids that are kept with the rows, which are small beside the scalars.

use super::rows::{Rows, split};
use crate::array::{Flat, Word, store};
use crate::backend::{Builder, Closure, Extent};
use crate::error::SourceLine;
use crate::ir::{Builtin, Op, Place};
use crate::trace::{Handle, Handles, Scope, trace};
use crate::{Element, Error, Expr, Result, for_range, lit};

#[derive(Clone)]
pub(crate) struct Lists {
    /// The levels around the rows, from the outermost. The items of each are the rows of the next.
    pub outer: Vec<Rows>,
    pub rows: Rows,
    pub features: u32,
    /// As many as the items times the features. It has no segments, so that it holds no offsets.
    pub scalars: Flat,
}

/// Where a scalar is in a ragged array. Only the fields that a closure uses cost anything.
#[derive(Clone, Copy, Debug)]
pub struct ItemPosition {
    /// The index of its row.
    pub row: Expr<u32>,
    /// The number of items in that row.
    pub len: Expr<u32>,
    /// The place of its item in that row.
    pub place: Expr<u32>,
    /// The index of its item among the items of all the rows.
    pub item: Expr<u32>,
    /// Which of the item's features it is.
    pub feature: Expr<u32>,
    pub(super) index: Word,
}

/// The most features that a kernel goes through without a loop.
const UNROLLED_FEATURES: u32 = 16;

impl Rows {
    /// Items of `features` blanks each.
    pub fn blank(&self, features: u32, at: SourceLine) -> Result<Lists> {
        let scalars =
            Flat::blank(&self.device, &self.each_item().len_times(features as usize, at)?);
        Ok(Lists { outer: Vec::new(), rows: self.clone(), features, scalars })
    }
}

impl Lists {
    /// Items of `features` blanks each, in other rows inside the same outer levels.
    pub fn reshaped(&self, rows: &Rows, features: u32, at: SourceLine) -> Result<Self> {
        Ok(Self { outer: self.outer.clone(), ..rows.blank(features, at)? })
    }

    /// The same shape with other scalars, which must be as many.
    pub fn filled(&self, scalars: &Flat, at: SourceLine) -> Result<Self> {
        self.scalars.require_same_device(scalars, at)?;
        Ok(self.with_scalars(scalars.with_extent(&self.scalars.extent, at)?))
    }

    /// The same shape with other scalars, which are known to be as many.
    pub fn with_scalars(&self, scalars: Flat) -> Self {
        let scalars = Flat { extent: self.scalars.extent.clone(), segments: None, ..scalars };
        Self { scalars, ..self.clone() }
    }

    /// The same shape, with `scalar` of each position.
    pub fn generate(
        &self,
        at: SourceLine,
        scalar: impl FnOnce(ItemPosition) -> Vec<Handle>,
    ) -> Result<Self> {
        Ok(self.with_scalars(self.flat().with_items(self.trace(Scope::Pure, at, scalar)?, at)?))
    }

    /// Runs `body` for each position.
    pub fn for_each(&self, at: SourceLine, body: impl FnOnce(ItemPosition)) -> Result<()> {
        let body = self.trace(Scope::Effects, at, |position| {
            body(position);
            Vec::new()
        });
        self.flat().for_each(body?, at)
    }

    fn trace(
        &self,
        scope: fn(Extent) -> Scope,
        at: SourceLine,
        body: impl FnOnce(ItemPosition) -> Vec<Handle>,
    ) -> Result<Closure> {
        let closure = trace(
            at,
            scope(self.scalars.extent.clone()),
            |b| vec![b.index(), b.row()],
            |inputs| {
                let (index, row) = <(u32, u32)>::join(inputs);
                let (item, feature) = split(index, self.features);
                let (len, place) = (self.rows.len(row), item - self.rows.start(row));
                body(ItemPosition { row, len, place, item, feature, index })
            },
        )?;
        if self.features == 1 { Ok(closure) } else { self.reading_rows(closure, at) }
    }

    /// The same function of a scalar, for a primitive that does not supply its row.
    fn reading_rows(&self, closure: Closure, at: SourceLine) -> Result<Closure> {
        if !closure.function.uses(Op::Row) {
            return Ok(closure);
        }
        let ids = self.rows.row_ids(at)?;
        Ok(Builder::build(|b| {
            let index = b.index();
            let item = b.apply_const(Builtin::Div, index, self.features.max(1).into());
            let row = b.load(&ids, item);
            b.inline(&closure, Place::InRow(index, row), &[])
        }))
    }

    /// The scalars, with the segments that they may need.
    pub fn flat(&self) -> Flat {
        let segments = (self.features == 1).then(|| self.rows.segments.clone());
        Flat { segments, ..self.scalars.clone() }
    }

    /// The scalars, for any primitive to evaluate at any index.
    pub fn detached(&self, at: SourceLine) -> Result<Flat> {
        match self.scalars.needs_rows() {
            true => self.scalars.with_items(self.reading_rows(self.scalars.input(), at)?, at),
            false => Ok(self.scalars.clone()),
        }
    }

    /// The same, stored if they would have to look up their rows.
    pub fn flatten(&self, at: SourceLine) -> Result<Flat> {
        Ok(if self.scalars.needs_rows() { self.collect(at)?.scalars } else { self.scalars.clone() })
    }

    /// The kernel's own scalar.
    pub fn own(&self, position: ItemPosition) -> Handles {
        self.scalars.get(position.index)
    }

    /// A feature of an `item`, which is in `row`.
    pub fn get(&self, row: Word, item: Word, feature: Word) -> Handles {
        self.get_if(None, row, item, feature)
    }

    /// The same where any `condition` holds. Elsewhere it means nothing, and cannot fault.
    pub fn get_if(
        &self,
        condition: Option<Expr<bool>>,
        row: Word,
        item: Word,
        feature: Word,
    ) -> Handles {
        self.scalars.get_if(condition, self.index(item, feature), Some(row))
    }

    /// Where a feature of an item is among the scalars.
    pub fn index(&self, item: Word, feature: Word) -> Word {
        if self.features == 1 { item } else { item * lit(self.features) + feature }
    }

    /// Runs `body` for each feature, in a kernel.
    pub fn for_features(&self, body: impl Fn(Word)) {
        if self.features <= UNROLLED_FEATURES {
            (0..self.features).map(lit).for_each(body);
        } else {
            for_range(lit(0), lit(self.features), body);
        }
    }

    pub fn collect(&self, at: SourceLine) -> Result<Self> {
        Ok(self.with_scalars(self.flat().collect(at)?))
    }

    /// The first `count` components of each scalar, and the rest.
    pub fn unzip(&self, count: usize) -> [Self; 2] {
        self.scalars.unzip(count).map(|side| self.with_scalars(side))
    }

    /// See [`Flat::settled`].
    pub fn settled(&self, at: SourceLine) -> Result<Self> {
        Ok(self.with_scalars(self.flat().settled(at)?))
    }

    /// Each feature of each row as a row of its own, with one feature.
    ///
    /// Both this and [`with_series`](Self::with_series) go through the scalars in their own order,
    /// which touches a few stretches of the series at a time however long a row is.
    pub fn series(&self, at: SourceLine) -> Result<Self> {
        if self.features == 1 {
            return Ok(self.clone());
        }
        let (rows, columns) = (
            self.rows.by_feature(self.features, at)?,
            self.scalars.allocate(&self.scalars.types())?,
        );
        self.for_each(at, |position| {
            store(&columns, self.index_in_series(position), self.own(position).rest())
        })?;
        Ok(rows.blank(1, at)?.with_scalars(self.scalars.sibling(&rows.items, &columns)))
    }

    /// This shape, with the scalars of its [`series`](Self::series).
    pub fn with_series(&self, scalars: Flat, at: SourceLine) -> Result<Self> {
        if self.features == 1 {
            return Ok(self.with_scalars(scalars));
        }
        self.generate(at, |position| scalars.get(self.index_in_series(position)).rest())
    }

    fn index_in_series(&self, ItemPosition { row, len, item, feature, .. }: ItemPosition) -> Word {
        item + self.rows.start(row) * lit(self.features.max(1) - 1) + feature * len
    }

    pub fn require_features(&self, expected: u32, at: SourceLine) -> Result<()> {
        Error::check_features(expected as usize, self.features as usize, at)
    }
}
