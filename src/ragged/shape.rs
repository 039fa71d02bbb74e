//! What can be asked of a ragged array's shape, and whether it equals another.

use std::panic::Location;

use super::Ragged;
use super::lists::Lists;
use crate::array::{Flat, Word};
use crate::backend::{Builder, Extent, Monoid};
use crate::error::SourceLine;
use crate::ir::Builtin;
use crate::{Array, Element, Max, Pending, Result, Traced, Type};

impl Flat {
    /// One `u32`, which is zero if both arrays have the same length and equal items.
    fn differences(&self, other: &Self, at: SourceLine) -> Result<Self> {
        let capacity = self.extent.capacity.min(other.extent.capacity).into();
        let lengths = |b: &mut Builder| [&self.extent, &other.extent].map(|extent| extent.emit(b));
        let shared = self.derived_extent(capacity, &[&self.extent, &other.extent], at, |b| {
            let [own, others] = lengths(b);
            b.min(own, others)
        })?;
        let flags = Self::tabulate(&self.device, shared, at, |b| {
            let mut differs = b.constant(Type::Bool, 0);
            for (own, others) in self.emit(b).into_iter().zip(other.emit(b)) {
                let is_equal = b.eq(own, others);
                let is_unequal = b.not(is_equal);
                differs = b.or(differs, is_unequal);
            }
            vec![b.cast(differs, Type::U32)]
        })?;
        let finish = Builder::build(|b| {
            let (flags, [own, others]) = (b.arg(Type::U32), lengths(b));
            let gap = b.apply(Builtin::Xor, &[own, others]);
            vec![b.or(flags, gap)]
        });
        flags.reduce(Monoid::from_zero(Builtin::Or, Type::U32), Some(finish), at)
    }
}

impl Lists {
    fn equals(&self, other: &Self, at: SourceLine) -> Result<Pending<bool>> {
        self.scalars.require_same_device(&other.scalars, at)?;
        if (self.features, self.outer.len()) != (other.features, other.outer.len()) {
            return Ok(Pending::ready(Ok(false)));
        }
        let mut all = self.detached(at)?.differences(&other.detached(at)?, at)?;
        for (own, others) in self.levels().zip(other.levels()) {
            all = all.zip(&own.ends().differences(&others.ends(), at)?, at)?;
        }
        all.read(at, |words: &[&[u8]]| words.concat().iter().all(|&byte| byte == 0))
    }
}

/// # Asking
///
/// A count is ready at once unless only the device knows it, as after a filter. In a nested array,
/// a *row* is always one of the innermost.
impl<T: Element> Ragged<T> {
    /// The number of features of each item, or the error that the array carries.
    pub fn feature_count(&self) -> Result<usize> {
        Ok(self.state()?.lock().lists.features as usize)
    }

    /// The number of rows.
    #[track_caller]
    pub fn row_count(&self) -> Pending<usize> {
        self.count(0)
    }

    /// The number of items in all the rows.
    #[track_caller]
    pub fn item_count(&self) -> Pending<usize> {
        self.count(1)
    }

    /// The number of items times the number of features.
    #[track_caller]
    pub fn scalar_count(&self) -> Pending<usize> {
        let features = self.feature_count();
        self.item_count().and_then(move |items| Ok(items * features?))
    }

    #[track_caller]
    fn count(&self, which: usize) -> Pending<usize> {
        let at = Location::caller();
        Pending::try_start(|| {
            let (sent, pushed) = self.state()?.lock().counts()[which].clone();
            Ok(sent.read_len(at).and_then(move |len| Ok(len + pushed as usize)))
        })
    }

    /// The number of items in one row. A row out of range is an
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange).
    #[track_caller]
    pub fn row_len(&self, row: usize) -> Pending<usize> {
        if let Some(len) = self.state().ok().and_then(|state| state.lock().row_len(row)) {
            return Pending::ready(Ok(len));
        }
        let len = self.with(|Lists { rows, .. }, at| {
            let index = super::Selection::from(row).indices(&rows.each_row(), at)?;
            rows.lengths_at(&index, at)?.read(at, |len: &[&[u8]]| u32::decode(len)[0] as usize)
        });
        Pending::try_start(|| len)
    }

    /// The number of items in the longest row, or zero if there are no rows.
    #[track_caller]
    pub fn longest_row(&self) -> Pending<usize> {
        let longest = match self.lists().map(|lists| lists.rows.host) {
            Ok(Some(offsets)) => return Pending::ready(Ok(offsets.longest())),
            _ => self.lengths().reduce(Max),
        };
        Pending::try_start(|| Ok(longest?.read().and_then(|len| Ok(len as usize))))
    }

    /// The number of items in each row.
    #[track_caller]
    pub fn lengths(&self) -> Array<u32> {
        Array::new(self.with(|lists, at| lists.rows.lengths(at)))
    }

    /// The index of each row's first item, and then the number of items. This is not a copy.
    #[track_caller]
    pub fn offsets(&self) -> Array<u32> {
        Array::new(self.with(|Lists { rows, .. }, at| {
            let extent = rows.each_row().len_plus(&Extent::exactly(1), at)?;
            Ok(Flat::stored(&rows.device, extent, std::slice::from_ref(&rows.offsets)))
        }))
    }

    /// For each item, the index of its row.
    #[track_caller]
    pub fn row_indices(&self) -> Ragged<u32> {
        self.indices(|position| position.row)
    }

    /// For each item, its place in its row.
    #[track_caller]
    pub fn local_indices(&self) -> Ragged<u32> {
        self.indices(|position| position.place)
    }

    /// For each item, its index among the items of all the rows.
    #[track_caller]
    pub fn flat_indices(&self) -> Ragged<u32> {
        self.indices(|position| position.item)
    }

    #[track_caller]
    fn indices(&self, index: fn(super::ItemPosition) -> Word) -> Ragged<u32> {
        self.derive(|lists, at| {
            lists.reshaped(&lists.rows, 1, at)?.generate(at, |p| index(p).handles())
        })
    }

    /// Whether both have the same shape and equal scalars. As with `==`, a NaN equals nothing.
    #[track_caller]
    pub fn equals(&self, other: &Self) -> Pending<bool> {
        let other = other.lists();
        let answer = self.with(|lists, at| lists.equals(&other?, at));
        Pending::try_start(|| answer)
    }
}
