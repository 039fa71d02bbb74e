//! Runs of equal items. Each operation is one scan, and leaves the count on the device.

use std::panic::Location;

use super::order::differ;
use super::{Array, Flat};
use crate::backend::{Builder, Extent, Fold, Monoid, Primitive};
use crate::error::SourceLine;
use crate::ir::{Builtin, Type, Value};
use crate::trace::monoid;
use crate::{Element, Operator, Result};

impl Flat {
    /// Whether the kernel's own item is the first of its run.
    fn starts_run(&self, b: &mut Builder) -> Value {
        let index = b.index();
        let (is_first, later) =
            (b.apply_const(Builtin::Eq, index, 0), b.apply_const(Builtin::Max, index, 1));
        let previous = b.previous(later);
        let (own, other) = (self.emit(b), self.emit_at(b, previous));
        let differs = differ(b, &own, &other);
        b.or(is_first, differs)
    }

    /// The first item of each run, and its index if that is wanted.
    fn run_starts(&self, with_index: bool, at: SourceLine) -> Result<Self> {
        let items = self.settled(at)?;
        let kept = if with_index { items.zip(&items.indices(at)?, at)? } else { items.clone() };
        kept.compact(|b| items.starts_run(b), None, at)
    }

    /// The first item of each run, and where the run starts and ends.
    pub fn runs(&self, at: SourceLine) -> Result<[Self; 3]> {
        let [items, starts] = self.run_starts(true, at)?.unzip(self.types().len());
        let ends = Builder::build(|b| {
            let (index, is_last, len) = (b.index(), starts.is_last(b), self.extent.emit(b));
            let next = starts.next_index(b, index);
            let next_start = starts.emit_at(b, next)[0];
            vec![b.select(is_last, len, next_start)]
        });
        Ok([items, starts.clone(), starts.with_items(ends, at)?])
    }

    /// The first of each run of these keys, and the total of its `values`.
    pub fn reduce_by_key(
        &self,
        values: &Self,
        monoid: &Monoid,
        at: SourceLine,
    ) -> Result<[Self; 2]> {
        let [keys, values] = self.settled(at)?.zip(values, at)?.unzip(self.types().len());
        let (firsts, totals) = (keys.allocate(&keys.types())?, keys.allocate(&values.types())?);
        let (count, width) = (self.device.backend().count()?, totals.len());
        let monoid = monoid.restarting(Type::U32);
        let input = Builder::build(|b| {
            let starts = keys.starts_run(b);
            [values.emit(b), vec![b.cast(starts, Type::U32)]].concat()
        });
        // A run's total is what comes before the next one, or the end.
        let end_run = |b: &mut Builder, has_ended: Value, before: &[Value]| {
            let (none, run) = (b.word(0), b.previous(before[width]));
            let has_run = b.lt(none, before[width]);
            let has_ended = b.and(has_ended, has_run);
            b.when(has_ended, |b| b.store_all(&totals, run, before));
        };
        let output = Builder::effect(|b| {
            let (before, after) = (b.args(&monoid.types()), b.args(&monoid.types()));
            let (key, starts) = (keys.emit(b), b.lt(before[width], after[width]));
            b.when(starts, |b| b.store_all(&firsts, before[width], &key));
            end_run(b, starts, &before);
        });
        let total = Builder::effect(|b| {
            let (index, all, always) =
                (b.index(), b.args(&monoid.types()), b.constant(Type::Bool, 1));
            b.store(&count, index, all[width]);
            end_run(b, always, &all);
        });
        let scan = Primitive::Scan(keys.extent.clone(), Fold { input, monoid, output }, total);
        self.device.run(scan, at)?;
        let extent = Extent { capacity: keys.extent.capacity, count: Some(count) };
        Ok([firsts, totals].map(|columns| self.sibling(&extent, &columns)))
    }
}

/// # Runs of equal items
///
/// Items are equal as in a [sort](Self::sort): all NaNs are, and the two zeros. The number of runs
/// stays on the device. To group items that are not adjacent, sort them first.
impl<T: Element> Array<T> {
    /// The first item of each run, in one scan.
    #[track_caller]
    pub fn dedup(&self) -> Result<Self> {
        Ok(self.flat()?.run_starts(false, Location::caller())?.typed())
    }

    /// The distinct items in ascending order: a sort, and then [`dedup`](Self::dedup).
    #[track_caller]
    pub fn unique(&self) -> Result<Self> {
        self.sort()?.dedup()
    }

    /// The first item of each run, and the run's length, in one scan.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let (items, lengths) = device.array(&[7u32, 7, 2, 7])?.run_length_encode()?;
    /// assert_eq!(items.zip(&lengths).read().wait()?, [(7, 2), (2, 1), (7, 1)]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn run_length_encode(&self) -> Result<(Self, Array<u32>)> {
        let [items, starts, ends] = self.flat()?.runs(Location::caller())?;
        Ok((items.typed(), ends.typed::<u32>() - starts.typed()))
    }

    /// The first of each run of these keys, and the run's `values` combined in order, in one scan.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let (keys, values) = (device.array(&[7u32, 7, 2])?, device.array(&[1.0f32, 2.0, 4.0])?);
    /// let (keys, sums) = keys.reduce_by_key(&values, sprag::Sum)?;
    /// assert_eq!(keys.zip(&sums).read().wait()?, [(7, 3.0), (2, 4.0)]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn reduce_by_key<V: Element>(
        &self,
        values: &Array<V>,
        operator: impl Operator<V>,
    ) -> Result<(Self, Array<V>)> {
        let at = Location::caller();
        let [keys, totals] =
            self.flat()?.reduce_by_key(values.flat()?, &monoid(&operator, at)?, at)?;
        Ok((keys.typed(), totals.typed()))
    }
}
