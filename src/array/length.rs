//! Lengths, whether the host knows them or only the device does: comparing, cutting and reading them.

use super::flat::{Flat, Items};
use crate::backend::{
    Allocate, Builder, Column, Extent, FaultKind, NO_ITEM, Pending, Primitive, Site,
};
use crate::error::SourceLine;
use crate::ir::{Builtin, Value};
use crate::{Error, Result};

impl Flat {
    /// A count that a kernel works out.
    pub fn count_by(
        &self,
        at: SourceLine,
        count: impl FnOnce(&mut Builder) -> Value,
    ) -> Result<Column> {
        let column = self.device.backend().count()?;
        let body = Builder::effect(|b| {
            let (first, count) = (b.word(0), count(b));
            b.store(&column, first, count);
        });
        self.device.run(Primitive::ForEach(Extent::exactly(1), body), at)?;
        Ok(column)
    }

    /// A length of at most `capacity`. Unless the host knows all of `from`, a kernel works it out.
    pub fn derived_extent(
        &self,
        capacity: u64,
        from: &[&Extent],
        at: SourceLine,
        count: impl FnOnce(&mut Builder) -> Value,
    ) -> Result<Extent> {
        let is_counted = from.iter().any(|extent| extent.count.is_some());
        let capacity = Extent::try_new(capacity)?.capacity;
        Ok(Extent { capacity, count: is_counted.then(|| self.count_by(at, count)).transpose()? })
    }

    /// Whether the kernel's own item is this array's last.
    pub fn is_last(&self, b: &mut Builder) -> Value {
        let (index, len) = (b.index(), self.extent.emit(b));
        let last = b.previous(len);
        b.eq(index, last)
    }

    /// This array, which must have at least `len` items.
    pub(super) fn reaching(&self, len: usize, at: SourceLine) -> Result<Self> {
        let capacity = self.extent.capacity as usize;
        if len > capacity {
            return Err(Error::RangeOutOfBounds { bound: len, limit: capacity, item: None, at });
        }
        let extent = self.derived_extent(capacity as u64, &[&self.extent], at, |b| {
            let (item, len, own) = (b.word(NO_ITEM), b.number(len as u32), self.extent.emit(b));
            Site(FaultKind::Range, at).holds(b, item, len, own);
            own
        })?;
        Ok(Self { extent, ..self.clone() })
    }

    /// This array, which must have at most `len` items.
    pub(super) fn within(&self, len: u32, at: SourceLine) -> Result<Self> {
        let (bound, limit) = (self.extent.capacity as usize, len as usize);
        if bound <= limit {
            return Ok(self.clone());
        }
        if self.extent.count.is_none() {
            return Err(Error::RangeOutOfBounds { bound, limit, item: None, at });
        }
        let extent = self.derived_extent(len.into(), &[&self.extent], at, |b| {
            let (item, own, len) = (b.word(NO_ITEM), self.extent.emit(b), b.number(len));
            Site(FaultKind::Range, at).check(b, item, own, len)
        })?;
        Ok(Self { extent, ..self.clone() })
    }

    /// A length equal to both `expected` and `found`. If the device has to compare them, and they
    /// differ, it carries the fault.
    fn equate(&self, expected: &Extent, found: &Extent, at: SourceLine) -> Result<Extent> {
        if expected.count == found.count {
            Error::check_length(expected.capacity as usize, found.capacity as usize, at)?;
            return Ok(expected.clone());
        }
        let count = self.count_by(at, |b| {
            let (item, found, expected) = (b.word(NO_ITEM), found.emit(b), expected.emit(b));
            Site(FaultKind::Length, at).check(b, item, found, expected)
        })?;
        Ok(Extent { capacity: expected.capacity.min(found.capacity), count: Some(count) })
    }

    /// The length of this array and of another, which must be the same.
    pub fn common_extent(&self, other: &Extent, at: SourceLine) -> Result<Extent> {
        self.equate(&self.extent, other, at)
    }

    /// This array, which must have the length `expected`. If the device has to compare the two, the
    /// items are copied, and so carry any fault.
    pub fn with_extent(&self, expected: &Extent, at: SourceLine) -> Result<Self> {
        let extent = self.equate(expected, &self.extent, at)?;
        if extent == *expected {
            return Ok(self.clone());
        }
        let columns = self.device.backend().columns(&self.types(), expected.capacity)?;
        Self { extent, ..self.clone() }.write_to(&columns, at)?;
        Ok(self.sibling(expected, &columns))
    }

    /// This array, which must have `len` items, stored and with a length that the host knows.
    pub fn with_len(&self, len: u32, at: SourceLine) -> Result<Self> {
        self.with_extent(&Extent::exactly(len), at)?.collect(at)
    }

    /// `times` this array's length.
    pub fn len_times(&self, times: usize, at: SourceLine) -> Result<Extent> {
        if times == 1 {
            return Ok(self.extent.clone());
        }
        let capacity = (times as u64).saturating_mul(self.extent.capacity.into());
        self.derived_extent(capacity, &[&self.extent], at, |b| {
            let (len, times) = (self.extent.emit(b), b.number(times as u32));
            b.mul(len, times)
        })
    }

    /// This array's length and `other` together.
    pub fn len_plus(&self, other: &Extent, at: SourceLine) -> Result<Extent> {
        let capacity = u64::from(self.extent.capacity) + u64::from(other.capacity);
        self.derived_extent(capacity, &[&self.extent, other], at, |b| {
            let (own, other) = (self.extent.emit(b), other.emit(b));
            b.add(own, other)
        })
    }

    /// Every `step`th item from `skip`, and at most `take` of them.
    pub fn view(&self, skip: usize, step: usize, take: usize, at: SourceLine) -> Result<Self> {
        let within = |n: usize| n.min(self.extent.capacity as usize) as u32;
        let (skip, step, take) = (within(skip), within(step).max(1), within(take));
        let capacity = (self.extent.capacity - skip).div_ceil(step).min(take);
        // With one item the step does not matter, and must not overflow a stride.
        let stride = if capacity > 1 { step } else { 1 };
        let count = |b: &mut Builder| {
            let [len, skip, step, take, round_up] = [
                self.extent.emit(b),
                b.number(skip),
                b.number(step),
                b.number(take),
                b.number(step - 1),
            ];
            let steps = [
                (Builtin::Max, skip),
                (Builtin::Sub, skip),
                (Builtin::Add, round_up),
                (Builtin::Div, step),
                (Builtin::Min, take),
            ];
            steps.into_iter().fold(len, |len, (builtin, by)| b.apply(builtin, &[len, by]))
        };
        let extent = self.derived_extent(capacity.into(), &[&self.extent], at, count)?;

        let first = if capacity > 0 { skip } else { 0 };
        let view = Self { extent, ..self.clone() };
        match &self.items {
            Items::Stored(columns) => {
                let columns = columns.iter().map(|column| column.view(first, stride));
                Ok(Self { items: Items::Stored(columns.collect()), ..view })
            }
            Items::Lazy(_) if (first, stride) == (0, 1) => Ok(view),
            Items::Lazy(_) => view.with_items(
                Builder::build(|b| {
                    let (index, first, stride) = (b.index(), b.number(first), b.number(stride));
                    let offset = b.apply(Builtin::Mul, &[index, stride]);
                    let index = b.apply(Builtin::Add, &[first, offset]);
                    self.emit_at(b, index)
                }),
                at,
            ),
        }
    }

    /// The same items, whose number on the device is known not to be above `most`.
    pub fn at_most(&self, most: u64) -> Self {
        let capacity = most.min(self.extent.capacity.into()) as u32;
        Self { extent: Extent { capacity, ..self.extent.clone() }, ..self.clone() }
    }

    /// The items with a length that the host knows, in columns with no spare room.
    pub async fn shrunk(&self, at: SourceLine) -> Result<Self> {
        let exact =
            Self { extent: Extent::exactly(self.read_len(at).await? as u32), ..self.clone() };
        Ok(self.sibling(&exact.extent, &exact.copy(at)?))
    }

    pub fn read_len(&self, at: SourceLine) -> Pending<usize> {
        let decode = |bytes: &[&[u8]]| *bytemuck::from_bytes::<u32>(bytes[0]) as usize;
        match &self.extent.count {
            None => Pending::ready(Ok(self.extent.capacity as usize)),
            Some(count) => self.device.backend().read(&[(count, &Extent::exactly(1))], at, decode),
        }
    }
}
