//! The library's own kernels as traced closures, which work out indices and move untyped items.
//!
//! No access here is checked: its caller knows that it is in range.

use super::Flat;
use crate::backend::{Column, Extent, Segments, Site};
use crate::error::SourceLine;
use crate::trace::{Handle, Handles, Scope, trace, with};
use crate::{Device, Element, Expr, Result, Traced};

/// An index or a length in a kernel.
pub(crate) type Word = Expr<u32>;

/// Stores the scalars of an element at `index`.
pub(crate) fn store(columns: &[Column], index: Word, scalars: Vec<Handle>) {
    with(&[index.handles(), scalars].concat(), |trace, values| {
        trace.builder.store_all(columns, values[0], &values[1..]);
        Ok(Vec::new())
    });
}

impl Column {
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
