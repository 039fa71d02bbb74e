//! Writing values at indices, with the same result in every run.

use std::panic::Location;

use super::{Array, Flat};
use crate::backend::{Builder, Column, FaultKind, Monoid, Site};
use crate::error::SourceLine;
use crate::ir::{Builtin, Type, Update, Value};
use crate::trace::monoid;
use crate::{Element, Operator, Result};

impl Flat {
    /// Each of `indices`, checked against this array, and then its value.
    fn addressed(&self, indices: &Self, values: &Self, at: SourceLine) -> Result<Self> {
        self.require_same_device(indices, at)?;
        let pairs = indices.settled(at)?.zip(values, at)?;
        let checked = Builder::build(|b| {
            let (item, mut pair, len) = (b.index(), pairs.emit(b), self.extent.emit(b));
            pair[0] = Site(FaultKind::Index, at).check(b, item, pair[0], len);
            pair
        });
        pairs.with_items(checked, at)
    }

    /// Runs `body` on the index and the value of each of these pairs.
    fn for_each_pair(
        &self,
        at: SourceLine,
        body: impl FnOnce(&mut Builder, Value, &[Value]),
    ) -> Result<()> {
        let body = Builder::effect(|b| {
            let pair = self.emit(b);
            body(b, pair[0], &pair[1..]);
        });
        self.for_each(body, at)
    }

    /// Items first bid for their places, and then the lowest bidder writes.
    fn scatter(&mut self, indices: &Self, values: &Self, at: SourceLine) -> Result<()> {
        let pairs = self.addressed(indices, values, at)?;
        let bids = self.allocate(&[Type::U32])?;
        if self.extent.capacity / 8 < pairs.extent.capacity {
            self.with_items(Builder::build(|b| vec![b.word(u32::MAX)]), at)?.write_to(&bids, at)?;
        } else {
            pairs.for_each_pair(at, |b, place, _| {
                let none = b.word(u32::MAX);
                b.store(&bids[0], place, none);
            })?;
        }
        pairs.for_each_pair(at, |b, place, _| {
            let item = b.index();
            b.atomic(&bids[0], Update::Apply(Builtin::Min), &[place, item]);
        })?;
        let columns = self.reserve(0, at)?;
        pairs.for_each_pair(at, |b, place, value| {
            let (item, lowest) = (b.index(), b.load(&bids[0], place));
            let wins = b.eq(item, lowest);
            b.when(wins, |b| b.store_all(&columns, place, value));
        })
    }

    fn scatter_with(
        &mut self,
        indices: &Self,
        values: &Self,
        monoid: &Monoid,
        at: SourceLine,
    ) -> Result<()> {
        let pairs = self.addressed(indices, values, at)?;
        let is_word = |ty: &Type| matches!(ty, Type::U32 | Type::I32);
        // Atomics serve where their order cannot show.
        if let Some(builtins) = monoid.builtins().filter(|_| monoid.types().iter().all(is_word)) {
            let columns = self.reserve(0, at)?;
            return pairs.for_each_pair(at, |b, place, value| {
                for ((column, builtin), &value) in columns.iter().zip(builtins).zip(value) {
                    b.atomic(column, Update::Apply(builtin), &[place, value]);
                }
            });
        }
        let bits = self.extent.capacity.max(2).next_power_of_two().ilog2();
        let sorted: Vec<Column> = pairs.sort_by_words(bits, |_, pair| vec![pair[0]], at)?;
        let [places, values] = self.sibling(&pairs.extent, &sorted).unzip(1);
        let [places, totals] = places.reduce_by_key(&values, monoid, at)?;
        let columns = self.reserve(0, at)?;
        places.zip(&totals, at)?.for_each_pair(at, |b, place, total| {
            let old = b.load_all(&columns, place);
            let new = monoid.emit_combine(b, &old, total);
            b.store_all(&columns, place, &new);
        })
    }
}

/// # Scattering
///
/// These change the array in place, after a copy if another array shares its items. An index out
/// of range is an [`IndexOutOfRange`](crate::Error::IndexOutOfRange) when the array is read, so
/// clone it first if you need it back after that.
impl<T: Element> Array<T> {
    /// Stores each of `values` at its index. Of several with one index, the first is stored.
    ///
    /// Where indices are known to differ, [`Writer::set`](crate::Writer::set) takes one pass, not three.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let mut x = device.zeros::<u32>(4);
    /// x.scatter(&device.array(&[2, 0, 2])?, &device.array(&[7, 8, 9])?)?;
    /// assert_eq!(x.read().wait()?, [8, 0, 7, 0]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn scatter(&mut self, indices: &Array<u32>, values: &Self) -> Result<()> {
        self.flat_mut()?.scatter(indices.flat()?, values.flat()?, Location::caller())
    }

    /// Combines each item with all of the `values` that have its index, in their order.
    ///
    /// A sum, minimum or the like of 32-bit integers is one pass. Anything else sorts by index, so
    /// that floats come out the same in every run.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let mut x = device.fill(3, 100.0f32);
    /// x.scatter_with(&device.array(&[2, 0, 2])?, &device.array(&[7.0, 8.0, 9.0])?, sprag::Sum)?;
    /// assert_eq!(x.read().wait()?, [108.0, 100.0, 116.0]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn scatter_with(
        &mut self,
        indices: &Array<u32>,
        values: &Self,
        operator: impl Operator<T>,
    ) -> Result<()> {
        let at = Location::caller();
        self.flat_mut()?.scatter_with(indices.flat()?, values.flat()?, &monoid(&operator, at)?, at)
    }
}
