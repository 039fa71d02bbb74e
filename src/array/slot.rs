//! State that changes in place.

use std::panic::Location;

use super::flat::{Flat, Items};
use super::{Array, Scalar, Writer};
use crate::backend::{Column, Extent};
use crate::{Device, Element, Pending, Result};

/// A fixed number of items that change in place: the state of a [`Plan`](crate::Plan), or a buffer
/// of the application's. A clone is the same slot.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let slot = sprag::Slot::new(&device.array(&[1u32, 2, 3])?)?;
/// let old = slot.array();
/// slot.write(&old.reverse())?;
/// assert_eq!(slot.read().wait()?, [3, 2, 1]);
/// assert!(matches!(old.read().wait(), Err(sprag::Error::StaleArray { .. })));
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Slot<T> {
    /// Its columns follow every change, as no array's that a user holds does.
    live: Array<T>,
}

impl<T: Element> Slot<T> {
    /// A slot that starts with a copy of `array`.
    ///
    /// # Errors
    ///
    /// As for [`Array::collect`], and [`InvalidArgument`](crate::Error::InvalidArgument) if only the
    /// device knows the array's length, or a plan is being recorded.
    #[track_caller]
    pub fn new(array: &Array<T>) -> Result<Self> {
        let (at, flat) = (Location::caller(), array.flat()?);
        if flat.extent.count.is_some() || flat.device.backend().is_recording() {
            let problem =
                "a slot must be made outside a plan, with a length that the host knows".into();
            return Err(crate::Error::InvalidArgument { problem, at });
        }
        let columns = flat
            .copy(at)?
            .into_iter()
            .map(|column| Column { buffer: column.buffer.to_slot(), ..column });
        Ok(Self::over(&flat.device, flat.extent.clone(), columns))
    }

    pub(super) fn over(
        device: &Device,
        extent: Extent,
        columns: impl Iterator<Item = Column>,
    ) -> Self {
        let columns: Vec<_> = columns.map(|column| Column { epoch: None, ..column }).collect();
        Self { live: Flat::stored(device, extent, &columns).typed() }
    }

    fn parts(&self) -> (&Flat, &[Column]) {
        match self.live.flat() {
            Ok(flat @ Flat { items: Items::Stored(columns), .. }) => (flat, columns),
            _ => unreachable!("a slot is stored"),
        }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.parts().0.extent.capacity as usize
    }

    /// Whether it has no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The items as they are now, without a copy.
    ///
    /// Once the slot has been written, running this array, or a lazy one made from it, is a
    /// [`StaleArray`](crate::Error::StaleArray). [`collect`](Array::collect) makes a copy that lasts.
    pub fn array(&self) -> Array<T> {
        let (flat, columns) = self.parts();
        let columns: Vec<_> = columns.iter().cloned().map(Column::snapshot).collect();
        flat.sibling(&flat.extent, &columns).typed()
    }

    /// Brings the items to the host.
    #[track_caller]
    pub fn read(&self) -> Pending<Vec<T>> {
        self.live.read()
    }

    /// Replaces the items in one pass, and outside a plan, any fault that they had.
    /// `array` may be made from the
    /// slot itself. If an item then depends on others, those are copied first.
    ///
    /// # Errors
    ///
    /// As for [`Array::collect`], and [`LengthMismatch`](crate::Error::LengthMismatch).
    #[track_caller]
    pub fn write(&self, array: &Array<T>) -> Result<()> {
        let (at, source, (own, columns)) = (Location::caller(), array.flat()?, self.parts());
        own.require_same_device(source, at)?;
        let source = Flat { extent: own.common_extent(&source.extent, at)?, ..source.clone() };
        own.device
            .backend()
            .overwrite(columns, &source.input().columns, || source.write_to(columns, at))
    }

    /// Replaces as many of the first items as `array` has, such as those that a filter has kept.
    ///
    /// # Errors
    ///
    /// As for [`Array::collect`], and [`RangeOutOfBounds`](crate::Error::RangeOutOfBounds) if it
    /// has more than the slot.
    #[track_caller]
    pub fn write_start(&self, array: &Array<T>) -> Result<()> {
        let (at, source, (own, columns)) = (Location::caller(), array.flat()?, self.parts());
        own.require_same_device(source, at)?;
        source.within(own.extent.capacity, at)?.write_to(columns, at)
    }

    /// Lets the closure of a `for_each` change some of the items.
    pub fn writer(&self) -> Writer<'_, T> {
        Writer::new(&self.live)
    }
}

impl Device {
    /// Inside [`record`](Self::record), repeats `turn` until the flag that it returns is true, but
    /// at most `most` times. The host never waits to see which. Returns the number of turns taken.
    ///
    /// `turn` is recorded once, and values pass from one turn to the next, or out, through slots, whose
    /// arrays it must take itself if it writes them. A GPU is given all `most` turns, and those after the last do nothing.
    ///
    /// ```
    /// use sprag::Slot;
    /// # let device = sprag::Device::auto()?;
    /// let (x, turns) = (Slot::new(&device.array(&[40u32, 3])?)?, Slot::new(&device.zeros(1))?);
    /// let shrink = device.record(|| {
    ///     let taken = device.repeat_until(20, || {
    ///         x.write(&(x.array() / 2))?;
    ///         x.array().all(|v| v.lt(8))
    ///     })?;
    ///     turns.write(&taken.to_array())
    /// })?;
    /// shrink.run()?;
    /// assert_eq!((x.read().wait()?, turns.read().wait()?), (vec![5, 0], vec![3]));
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Any that `turn` returns, and [`Misplaced`](crate::Error::Misplaced) outside a recording.
    #[track_caller]
    pub fn repeat_until(
        &self,
        most: u32,
        turn: impl Fn() -> Result<Scalar<bool>>,
    ) -> Result<Scalar<u32>> {
        let turns = self.backend().repeat(most, Location::caller(), || Ok(turn()?.flat.input()))?;
        Ok(Scalar::new(Flat::stored(self, Extent::exactly(1), &[turns])))
    }
}
