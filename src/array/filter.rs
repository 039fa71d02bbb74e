//! Keeping some items, in order. Each way is one scan, and leaves the count on the device.

use std::panic::Location;

use super::{Array, Flat};
use crate::backend::{Builder, Closure, Column};
use crate::error::SourceLine;
use crate::ir::{Place, Value};
use crate::{Element, Expr, Maybe, Result};

impl Flat {
    /// The items for which `keep` is true, and in `rest`, if it is given, the others.
    pub fn compact(
        &self,
        keep: impl FnOnce(&mut Builder) -> Value,
        rest: Option<&[Column]>,
        at: SourceLine,
    ) -> Result<Self> {
        let columns = self.allocate(&self.types())?;
        let output = |b: &mut Builder, before, after| {
            let (item, is_kept) = (self.emit(b), b.lt(before, after));
            let index = b.index();
            let dropped_before = b.sub(index, before);
            if self.device.backend().stores_dropped() {
                let last = b.number(self.extent.capacity.saturating_sub(1));
                let aside = b.sub(last, dropped_before);
                let place = b.select(is_kept, before, aside);
                b.store_all(&columns, place, &item);
            } else {
                b.when(is_kept, |b| b.store_all(&columns, before, &item));
            }
            if let Some(rest) = rest {
                let is_dropped = b.not(is_kept);
                b.when(is_dropped, |b| b.store_all(rest, dropped_before, &item));
            }
        };
        Ok(self.sibling(&self.count_flags(keep, output, at)?, &columns))
    }

    /// The items whose flag is set in `mask`, which is as long.
    pub fn filter(&self, mask: &Self, at: SourceLine) -> Result<Self> {
        Self { extent: mask.extent.clone(), ..self.clone() }.compact(|b| mask.emit(b)[0], None, at)
    }

    fn partition(&self, test: &Closure, at: SourceLine) -> Result<[Self; 2]> {
        let rest = self.allocate(&self.types())?;
        let kept = self.compact(|b| b.inline(test, Place::Here, &[])[0], Some(&rest), at)?;
        let left = self.derived_extent(self.extent.capacity.into(), &[&kept.extent], at, |b| {
            let (all, kept) = (self.extent.emit(b), kept.extent.emit(b));
            b.sub(all, kept)
        })?;
        Ok([kept, self.sibling(&left, &rest)])
    }
}

/// # Filtering
///
/// Each is one scan, and keeps the order. The number of items stays on the device, so the result
/// has room for all of them, and a chain of these never waits.
impl<T: Element> Array<T> {
    /// The items for which `keep` holds.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let large = device.array(&[4u32, 9, 2, 7])?.filter(|v| v.gt(3))?;
    /// assert_eq!(large.sort()?.read().wait()?, [4, 7, 9]); // the only wait
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn filter(&self, keep: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Self> {
        let at = Location::caller();
        let keep = self.trace::<bool, _>(at, |item, _| keep(item))?;
        Ok(self.flat()?.compact(|b| b.inline(&keep, Place::Here, &[])[0], None, at)?.typed())
    }

    /// The items whose flag in `mask` is set.
    #[track_caller]
    pub fn filter_by(&self, mask: &Array<bool>) -> Result<Self> {
        let [mask, items] = mask.zip(self).flat()?.unzip(1);
        Ok(items.compact(|b| mask.emit(b)[0], None, Location::caller())?.typed())
    }

    /// The values that `function` has for the items.
    #[track_caller]
    pub fn filter_map<U: Element>(
        &self,
        function: impl FnOnce(T::Expr) -> Maybe<U>,
    ) -> Result<Array<U>> {
        let [mask, values] = self.map(function).flat()?.unzip(1);
        values.typed().filter_by(&mask.typed())
    }

    /// The items for which `test` holds, and the others.
    #[track_caller]
    pub fn partition(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<(Self, Self)> {
        let at = Location::caller();
        let test = self.trace::<bool, _>(at, |item, _| test(item))?;
        Ok(self.flat()?.partition(&test, at)?.map(Flat::typed).into())
    }

    /// The indices of the items for which `test` holds.
    #[track_caller]
    pub fn positions(&self, test: impl FnOnce(T::Expr) -> Expr<bool>) -> Result<Array<u32>> {
        self.enumerate().unzip().0.filter_by(&self.map(test))
    }

    /// The indices of the items that are neither zero nor false.
    #[track_caller]
    pub fn nonzero(&self) -> Result<Array<u32>>
    where
        T: crate::ScalarType,
    {
        self.positions(|item| item.ne(crate::lit(T::all_zeros())))
    }
}
