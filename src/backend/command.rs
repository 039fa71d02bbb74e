//! The primitives.
//!
//! Input functions and operators are pure, may run more than once for an item, and never run past
//! the count. Bodies and output functions run exactly once for each item, in no particular order.
//!
//! A body or an output function may read what it writes. An input function may read a buffer that
//! the command writes only in a scan, and there only the place that its own item's output writes.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::buffer::Health;
use super::{Builder, Closure, Column, Extent, Monoid, Segments};
use crate::error::SourceLine;
use crate::ir::Type;

#[derive(Clone)]
pub(crate) struct Command {
    pub primitive: Primitive,
    /// The user's call that led to it.
    pub at: SourceLine,
}

#[derive(Clone)]
pub(crate) enum Primitive {
    /// Runs the body for each index.
    ForEach(Extent, Closure),
    /// Combines all the inputs in order, and outputs `(total)` at index 0.
    Reduce(Extent, Fold),
    /// Outputs `(exclusive, inclusive)` prefixes at each index, and gives the closure `(total)`.
    Scan(Extent, Fold, Closure),
    /// Combines each row's inputs in order, and outputs `(total)` with the row as the index.
    SegmentedReduce(Segments, Fold),
    /// Runs the body for each item, with its row.
    SegmentedForEach(Segments, Closure),
    /// For each of these groups, stores the total of each feature. Only an interpreter is given
    /// this: a GPU does better with a `for_each` that loops.
    WideReduce(Extent, WideFold),
    /// Stores the inputs in the order of their keys, and equal keys in their own order.
    Sort(Extent, Sort),
}

/// What a reduction or a scan reads, how it combines that, and what it does with the results.
#[derive(Clone)]
pub(crate) struct Fold {
    pub input: Closure,
    pub monoid: Monoid,
    pub output: Closure,
}

#[derive(Clone)]
pub(crate) struct WideFold {
    /// A group's first item and the one after its last. Groups are short, and never go back.
    pub bounds: Closure,
    pub width: u32,
    /// The feature of an item whose index is `item * width + feature`.
    pub term: Closure,
    /// It is [made of builtins](Monoid::builtins) that have native loops.
    pub monoid: Monoid,
    /// Contiguous columns for each group's totals.
    pub output: Vec<Column>,
}

#[derive(Clone)]
pub(crate) struct Sort {
    pub input: Closure,
    /// From an element to its key's `u32` words, the least significant first.
    pub key: Closure,
    /// How many bits a key has. Any above those are zero.
    pub bits: u32,
    /// Contiguous columns for the sorted elements.
    pub output: Vec<Column>,
}

/// The input function that reads `columns`.
pub(crate) fn loader(columns: &[Column]) -> Closure {
    Builder::build(|b| {
        let index = b.index();
        b.load_all(columns, index)
    })
}

/// The output function that stores the first of the `given` elements that it is passed.
pub(crate) fn storer(columns: &[Column], given: usize) -> Closure {
    let types: Vec<Type> = columns.iter().map(|column| column.ty).collect();
    Builder::effect(|b| {
        let (index, values) = (b.index(), b.args(&types.repeat(given)));
        b.store_all(columns, index, &values);
    })
}

/// The function of an element of these types that does nothing.
pub(crate) fn ignorer(types: &[Type]) -> Closure {
    Builder::effect(|b| _ = b.args(types))
}

impl Fold {
    fn closures(&self) -> impl Iterator<Item = &Closure> {
        [&self.input, &self.monoid.identity, &self.monoid.combine, &self.output].into_iter()
    }
}

impl Primitive {
    pub fn name(&self) -> &'static str {
        match self {
            Self::ForEach(..) => "for_each",
            Self::Reduce(..) => "reduce",
            Self::Scan(..) => "scan",
            Self::SegmentedReduce(..) => "segmented_reduce",
            Self::SegmentedForEach(..) => "segmented_for_each",
            Self::WideReduce(..) => "wide_reduce",
            Self::Sort(..) => "sort",
        }
    }

    /// The most items that it runs for.
    pub fn capacity(&self) -> u32 {
        match self {
            Self::SegmentedReduce(segments, _) | Self::SegmentedForEach(segments, _) => {
                segments.items.capacity.max(segments.rows.capacity)
            }
            Self::ForEach(extent, _)
            | Self::Reduce(extent, _)
            | Self::Scan(extent, ..)
            | Self::WideReduce(extent, _)
            | Self::Sort(extent, _) => extent.capacity,
        }
    }

    pub fn closures(&self) -> SmallVec<[&Closure; 5]> {
        match self {
            Self::ForEach(_, body) | Self::SegmentedForEach(_, body) => smallvec![body],
            Self::Reduce(_, fold) | Self::SegmentedReduce(_, fold) => fold.closures().collect(),
            Self::Scan(_, fold, total) => fold.closures().chain([total]).collect(),
            Self::WideReduce(_, WideFold { bounds, term, monoid, .. }) => {
                smallvec![bounds, term, &monoid.identity, &monoid.combine]
            }
            Self::Sort(_, sort) => smallvec![&sort.input, &sort.key],
        }
    }

    /// Every column that the primitive touches, and whether it writes it.
    pub fn accesses(&self) -> impl Iterator<Item = (&Column, bool)> {
        let shape = match self {
            Self::SegmentedReduce(segments, _) | Self::SegmentedForEach(segments, _) => [
                Some(&segments.offsets),
                segments.rows.count.as_ref(),
                segments.items.count.as_ref(),
            ],
            Self::ForEach(extent, _)
            | Self::Reduce(extent, _)
            | Self::Scan(extent, ..)
            | Self::WideReduce(extent, _)
            | Self::Sort(extent, _) => [extent.count.as_ref(), None, None],
        };
        let stored = match self {
            Self::Sort(_, Sort { output, .. }) | Self::WideReduce(_, WideFold { output, .. }) => {
                &output[..]
            }
            _ => &[],
        };
        let shape = shape.into_iter().flatten().map(|column| (column, false));
        let captured = self.closures().into_iter().flat_map(Closure::accesses);
        shape.chain(captured).chain(stored.iter().map(|column| (column, true)))
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Column> {
        self.accesses().filter_map(|(column, written)| written.then_some(column))
    }

    /// Whether it writes the buffer under `column`.
    pub fn overwrites(&self, column: &Column) -> bool {
        self.outputs().any(|output| output.buffer == column.buffer)
    }

    pub(super) fn set_health(&self, health: &Health) {
        self.outputs().for_each(|column| column.buffer.set_health(health));
    }

    /// The same primitive on other columns.
    pub(super) fn map_columns(&self, column: impl Fn(&Column) -> Column) -> Self {
        let closure =
            |c: &Closure| Closure { columns: c.columns.iter().map(&column).collect(), ..c.clone() };
        self.map(closure, &column)
    }

    /// The same primitive with other functions, and other columns outside them.
    pub(super) fn map(
        &self,
        closure: impl Fn(&Closure) -> Closure,
        column: impl Fn(&Column) -> Column,
    ) -> Self {
        let extent = |e: &Extent| Extent { count: e.count.as_ref().map(&column), ..*e };
        let segments = |s: &Segments| {
            let new = Segments::new(column(&s.offsets), extent(&s.rows), extent(&s.items));
            // What has been worked out from the offsets holds while they are the same constant.
            if !s.is_recorded && Arc::ptr_eq(&new.offsets.buffer.0, &s.offsets.buffer.0) {
                return Segments { rows: new.rows, items: new.items, ..s.clone() };
            }
            Segments { is_recorded: true, ..new }
        };
        let monoid =
            |m: &Monoid| Monoid { identity: closure(&m.identity), combine: closure(&m.combine) };
        let fold = |f: &Fold| Fold {
            input: closure(&f.input),
            monoid: monoid(&f.monoid),
            output: closure(&f.output),
        };
        match self {
            Self::ForEach(e, body) => Self::ForEach(extent(e), closure(body)),
            Self::Reduce(e, f) => Self::Reduce(extent(e), fold(f)),
            Self::Scan(e, f, total) => Self::Scan(extent(e), fold(f), closure(total)),
            Self::SegmentedReduce(s, f) => Self::SegmentedReduce(segments(s), fold(f)),
            Self::SegmentedForEach(s, body) => Self::SegmentedForEach(segments(s), closure(body)),
            Self::WideReduce(e, f) => {
                let (bounds, term) = (closure(&f.bounds), closure(&f.term));
                let (monoid, output) = (monoid(&f.monoid), f.output.iter().map(&column).collect());
                Self::WideReduce(
                    extent(e),
                    WideFold { bounds, width: f.width, term, monoid, output },
                )
            }
            Self::Sort(e, sort) => {
                let (input, key) = (closure(&sort.input), closure(&sort.key));
                let output = sort.output.iter().map(&column).collect();
                Self::Sort(extent(e), Sort { input, key, bits: sort.bits, output })
            }
        }
    }
}
