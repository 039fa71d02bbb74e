//! How a reduction goes through each row and feature.

use super::lists::Lists;
use super::rows::{Rows, split};
use crate::array::{Flat, Grouping, Word, choose};
use crate::backend::{Closure, Monoid};
use crate::error::SourceLine;
use crate::{Result, lit};

/// The most items in a piece of a row, which a kernel combines one after another.
pub(super) const PIECE: u32 = 8;

impl Rows {
    /// The total of each row of `items`, or what `finish` makes of it.
    pub fn reduce(
        &self,
        items: &Flat,
        monoid: &Monoid,
        finish: Option<Closure>,
        at: SourceLine,
    ) -> Result<Flat> {
        self.blank(1, at)?.reduce(items, monoid.clone(), finish, at)
    }
}

impl Lists {
    /// Whether it saves time to combine each piece first. That reads features where they lie, and
    /// leaves an interpreter an eighth as much to do, but takes as long for one item as for eight.
    fn is_worth_condensing(&self, monoid: &Monoid) -> bool {
        let is_slow = self.features > 1
            || (self.rows.device.backend().interprets() && monoid.builtins().is_none());
        let is_large = self.scalars.extent.capacity >= 1 << 16;
        let has_long_rows = self.rows.items.capacity / 2 >= self.rows.rows.capacity;
        is_slow && is_large && has_long_rows && self.scalars.input().function.insts.len() <= 64
    }

    /// The total of each piece of each row.
    fn condensed(&self, monoid: &Monoid, at: SourceLine) -> Result<Self> {
        self.rows.pieces(at)?.blank(self.features, at)?.generate(at, |piece| {
            let (first, last) = (
                self.rows.start(piece.row) + piece.place * lit(PIECE),
                self.rows.end(piece.row) - lit(1),
            );
            let scalar = |item| self.get(piece.row, item, piece.feature).rest();
            (1..PIECE).map(|k| first + lit(k)).fold(scalar(first), |total, item| {
                monoid
                    .join(&total, &choose(item.le(last), &scalar(item.min(last)), &monoid.start()))
            })
        })
    }
}

impl Grouping for Lists {
    fn reduce(
        &self,
        items: &Flat,
        monoid: Monoid,
        finish: Option<Closure>,
        at: SourceLine,
    ) -> Result<Flat> {
        let mut own = self.with_scalars(items.clone());
        if own.is_worth_condensing(&monoid) {
            own = own.condensed(&monoid, at)?.collect(at)?;
        }
        own.series(at)?.flat().reduce(monoid, finish, at)
    }

    fn with_firsts(&self, items: &Flat, at: SourceLine) -> Result<Flat> {
        let own = self.with_scalars(items.clone());
        Ok(own
            .generate(at, |p| {
                [own.own(p).rest(), own.get(p.row, own.rows.start(p.row), p.feature).rest()]
                    .concat()
            })?
            .flat())
    }

    fn len(&self, group: Word) -> Word {
        self.rows.len(split(group, self.features).0)
    }

    fn place(&self, index: Word, group: Word) -> Word {
        let [item, row] = [index, group].map(|index| split(index, self.features).0);
        item - self.rows.start(row)
    }
}
