//! Other arrangements of an array's items: parts of it, its reverse, its repeats, and several joined.

use std::ops::{Bound, RangeBounds};
use std::panic::Location;

use super::{Array, Flat};
use crate::backend::{Allocate, Builder, Extent};
use crate::error::SourceLine;
use crate::ir::Value;
use crate::{Device, Element, Error, Number, Result, Type};

/// The start of a range, and the end that it stops short of.
pub(crate) fn bounds(range: &impl RangeBounds<usize>) -> (usize, Option<usize>) {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => Some(end.saturating_add(1)),
        Bound::Excluded(&end) => Some(end),
        Bound::Unbounded => None,
    };
    (start, end)
}

impl Flat {
    /// The items in a range, which must be inside the array.
    pub fn slice(&self, start: usize, end: Option<usize>, at: SourceLine) -> Result<Self> {
        match end {
            Some(limit) if start > limit => {
                Err(Error::RangeOutOfBounds { bound: start, limit, item: None, at })
            }
            Some(end) => self.reaching(end, at)?.view(start, 1, end - start, at),
            None => self.reaching(start, at)?.view(start, 1, usize::MAX, at),
        }
    }

    pub fn step_by(&self, step: usize, at: SourceLine) -> Result<Self> {
        if step == 0 {
            return Error::invalid("found a step of 0, expected at least 1", at);
        }
        self.view(0, step, usize::MAX, at)
    }

    /// The items of all of `parts`, which have these types.
    pub fn concat(
        device: &Device,
        types: &[Type],
        parts: &[&Self],
        at: SourceLine,
    ) -> Result<Self> {
        let len = Extent::try_new(parts.iter().map(|part| u64::from(part.extent.capacity)).sum())?;
        let columns = device.backend().columns(types, len.capacity)?;
        let mut joined = Self::stored(device, Extent::exactly(0), &columns);
        drop(columns);
        parts.iter().try_for_each(|part| joined.extend(part, at))?;
        Ok(joined)
    }

    /// The index that is as far from the end as the kernel's own is from the start.
    pub(super) fn mirrored_index(&self, b: &mut Builder) -> Value {
        let (index, len) = (b.index(), self.extent.emit(b));
        let last = b.previous(len);
        b.sub(last, index)
    }

    /// `times` as many items, of which item `i` is the one at `source(i, times)`.
    fn stretched(
        &self,
        times: usize,
        at: SourceLine,
        source: impl FnOnce(&mut Builder, Value, Value) -> Value,
    ) -> Result<Self> {
        Self::tabulate(&self.device, self.len_times(times, at)?, at, |b| {
            let (index, times) = (b.index(), b.number(times as u32));
            let index = source(b, index, times);
            self.emit_at(b, index)
        })
    }
}

/// # Rearranging
///
/// These are lazy, and copy nothing.
impl<T: Element> Array<T> {
    /// The items in `range`. One that is not inside the array is an [`Error::RangeOutOfBounds`].
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let x = device.arange(0u32, 10, 1);
    /// assert_eq!(x.slice(2..7).step_by(2).reverse().read().wait()?, [6, 4, 2]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let ((start, end), at) = (bounds(&range), Location::caller());
        self.derive(|flat| flat.slice(start, end, at))
    }

    /// All but the first `count` items, or none if there are fewer.
    #[track_caller]
    pub fn skip(&self, count: usize) -> Self {
        self.view(count, 1, usize::MAX)
    }

    /// At most the first `count` items.
    #[track_caller]
    pub fn take(&self, count: usize) -> Self {
        self.view(0, 1, count)
    }

    /// Every `step`th item from the first. A step of zero is an error.
    #[track_caller]
    pub fn step_by(&self, step: usize) -> Self {
        let at = Location::caller();
        self.derive(|flat| flat.step_by(step, at))
    }

    #[track_caller]
    fn view(&self, skip: usize, step: usize, take: usize) -> Self {
        let at = Location::caller();
        self.derive(|flat| flat.view(skip, step, take, at))
    }

    /// The items from last to first.
    #[track_caller]
    pub fn reverse(&self) -> Self {
        let at = Location::caller();
        self.derive(|flat| {
            Flat::tabulate(&flat.device, flat.extent.clone(), at, |b| {
                let index = flat.mirrored_index(b);
                flat.emit_at(b, index)
            })
        })
    }

    /// The whole array `times` over: `[a, b, a, b]`.
    #[track_caller]
    pub fn repeat(&self, times: usize) -> Self {
        let at = Location::caller();
        self.derive(|flat| {
            flat.stretched(times, at, |b, index, _| {
                let len = flat.extent.emit(b);
                b.rem(index, len)
            })
        })
    }

    /// Each item `times` over: `[a, a, b, b]`.
    #[track_caller]
    pub fn repeat_each(&self, times: usize) -> Self {
        let at = Location::caller();
        self.derive(|flat| flat.stretched(times, at, Builder::div))
    }

    /// Each item but the first, less the one before it.
    #[track_caller]
    pub fn diff(&self) -> Self
    where
        T: Number,
    {
        self.skip(1).map_indexed(|item, position| item - self.item(position.index))
    }
}

impl Device {
    /// The items of all of `arrays`, one array after another. Each is copied once.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let x = device.array(&[1u32, 2])?;
    /// assert_eq!(device.concat([&x, &(&x * 10)])?.read().wait()?, [1, 2, 10, 20]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Array::collect`].
    #[track_caller]
    pub fn concat<'a, T: Element>(
        &self,
        arrays: impl IntoIterator<Item = &'a Array<T>>,
    ) -> Result<Array<T>> {
        let parts = arrays.into_iter().map(Array::flat).collect::<Result<Vec<_>>>()?;
        Ok(Flat::concat(self, &T::types(), &parts, Location::caller())?.typed())
    }
}
