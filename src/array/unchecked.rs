//! The library's own kernels as traced closures, which work out indices and move untyped items.
//!
//! No access here is checked: its caller knows that it is in range.

use super::Flat;
use crate::backend::{Column, Extent, Segments, Site};
use crate::error::SourceLine;
use crate::ir::Op;
use crate::trace::{Handle, Handles, Scope, trace, with};
use crate::{Device, Element, Expr, Result, Traced, Type};

/// An index or a length in a kernel.
pub(crate) type Word = Expr<u32>;

/// Stores the scalars of an element at `index`.
pub(crate) fn store(columns: &[Column], index: Word, scalars: Vec<Handle>) {
    with(&[index.handles(), scalars].concat(), |trace, values| {
        trace.builder.store_all(columns, values[0], &values[1..]);
        Ok(Vec::new())
    });
}

/// An element of these types whose scalars are all zero.
pub(crate) fn zeros(types: &[Type]) -> Vec<Handle> {
    with(&[], |trace, _| Ok(types.iter().map(|&ty| trace.builder.constant(ty, 0)).collect())).rest()
}

/// Whether each scalar of an element is zero, of either sign, or false.
pub(crate) fn is_zero(scalars: &[Handle]) -> Expr<bool> {
    bool::join(&mut with(scalars, |trace, values| {
        let b = &mut trace.builder;
        let all = b.constant(Type::Bool, 1);
        Ok(vec![values.iter().fold(all, |all, &value| {
            let zero = b.constant(b.type_of(value), 0);
            let is_zero = b.eq(value, zero);
            b.and(all, is_zero)
        })])
    }))
}

/// One element where `condition` holds, and the other elsewhere.
pub(crate) fn choose(
    condition: Expr<bool>,
    if_true: &[Handle],
    if_false: &[Handle],
) -> Vec<Handle> {
    let chosen = with(&[&condition.handles(), if_true, if_false].concat(), |trace, values| {
        let (if_true, if_false) = values[1..].split_at(values.len() / 2);
        Ok(trace.builder.select_all(values[0], if_true, if_false))
    });
    chosen.rest()
}

impl Handles {
    /// The next, which is a `u32`.
    pub(crate) fn word(&mut self) -> Word {
        u32::join(self)
    }
}

impl Column {
    /// See [`Op::Rank`].
    pub fn rank(&self, index: Word, start: Word, end: Word) -> Word {
        self.survey(Op::Rank, [index, start, end])
    }

    /// See [`Op::Search`].
    pub fn search(&self, value: Word, start: Word, end: Word) -> Word {
        self.survey(Op::Search, [value, start, end])
    }

    fn survey(&self, op: fn(usize) -> Op, operands: [Word; 3]) -> Word {
        with(&operands.handles(), |trace, own| Ok(vec![trace.builder.survey(op, self, own)])).word()
    }

    /// The `u32` at `index`.
    pub fn word(&self, index: Word) -> Word {
        u32::join(&mut with(&index.handles(), |trace, index| {
            Ok(vec![trace.builder.load(self, index[0])])
        }))
    }
}

impl Extent {
    pub fn len(&self) -> Word {
        u32::join(&mut with(&[], |trace, _| Ok(vec![self.emit(&mut trace.builder)])))
    }
}

impl Segments {
    pub fn start(&self, row: Word) -> Word {
        self.offsets.word(row)
    }

    pub fn end(&self, row: Word) -> Word {
        self.offsets.view(1, 1).word(row)
    }

    pub fn len(&self, row: Word) -> Word {
        self.end(row) - self.start(row)
    }
}

impl Site {
    /// Checks `found` against `limit`, blaming `item`. Returns whether it passed.
    pub fn passes(self, item: Word, found: Word, limit: Word) -> Expr<bool> {
        bool::join(&mut with(&[item, found, limit].handles(), |trace, values| {
            Ok(vec![self.holds(&mut trace.builder, values[0], values[1], values[2])])
        }))
    }
}

impl Flat {
    /// A length alone: that many items with no scalars.
    pub fn blank(device: &Device, extent: &Extent) -> Self {
        Self::stored(device, extent.clone(), &[])
    }

    /// As many items, of which each is `item` of its index.
    pub fn generate(&self, at: SourceLine, item: impl FnOnce(Word) -> Vec<Handle>) -> Result<Self> {
        let scope = Scope::Pure(self.extent.clone());
        self.with_items(
            trace(at, scope, |b| vec![b.index()], |inputs| item(u32::join(inputs)))?,
            at,
        )
    }

    /// Like [`generate`](Self::generate), for `u32`s.
    pub fn generate_words(&self, at: SourceLine, word: impl FnOnce(Word) -> Word) -> Result<Self> {
        self.generate(at, |index| word(index).handles())
    }

    /// `function` of each index, and of this array's and an equally long one's `u32`s there.
    pub fn zip_words(
        &self,
        other: &Self,
        at: SourceLine,
        function: impl FnOnce(Word, Word, Word) -> Word,
    ) -> Result<Self> {
        let pairs = self.zip(other, at)?;
        pairs.generate_words(at, |index| {
            let (own, other) = <(u32, u32)>::join(&mut pairs.get(index));
            function(index, own, other)
        })
    }

    /// The items at `indices`, lazily.
    pub fn gather(&self, indices: &Self, at: SourceLine) -> Result<Self> {
        indices.generate(at, |index| self.get(indices.word(index)).rest())
    }

    /// Runs `body` for the index of each item.
    pub fn for_each_index(&self, at: SourceLine, body: impl FnOnce(Word)) -> Result<()> {
        let body = trace(
            at,
            Scope::Effects(self.extent.clone()),
            |b| vec![b.index()],
            |inputs| {
                body(u32::join(inputs));
                Vec::new()
            },
        );
        self.for_each(body?, at)
    }

    /// The item at `index`.
    pub fn get(&self, index: Word) -> Handles {
        self.get_if(None, index, None)
    }

    /// The item at `index` of an array of `u32`s.
    pub fn word(&self, index: Word) -> Word {
        u32::join(&mut self.get(index))
    }

    /// The item at `index` of an array whose scalars are all `u32`s.
    pub fn words(&self, index: Word) -> Vec<Word> {
        let mut scalars = self.get(index);
        self.types().iter().map(|_| scalars.word()).collect()
    }

    /// See [`emit_if`](Self::emit_if).
    pub fn get_if(&self, condition: Option<Expr<bool>>, index: Word, row: Option<Word>) -> Handles {
        let operands =
            [Some(index.handles()), condition.map(Traced::handles), row.map(Traced::handles)];
        with(&operands.into_iter().flatten().flatten().collect::<Vec<_>>(), |trace, values| {
            let (condition, row) = (condition.map(|_| values[1]), row.and(values.last().copied()));
            Ok(self.emit_if(&mut trace.builder, condition, values[0], row))
        })
    }
}
