//! Ragged arrays that grow like a `Vec`. Rows from the host wait there until they are needed.

use std::panic::Location;

use super::Ragged;
use super::lists::Lists;
use super::offsets::Offsets;
use super::print::type_text;
use super::rows::Rows;
use crate::array::Flat;
use crate::backend::{Extent, cpu};
use crate::error::SourceLine;
use crate::{Element, Error, Pending, Result};

impl Lists {
    pub fn levels(&self) -> impl Iterator<Item = &Rows> {
        self.outer.iter().chain([&self.rows])
    }

    /// Adds `other` at the end of every level. After an error, this is as it was.
    pub fn extend(&mut self, other: &Self, at: SourceLine) -> Result<()> {
        self.require_same_depth(other, at)?;
        other.require_features(self.features, at)?;
        if self.scalars.needs_rows() {
            *self = self.collect(at)?;
        }
        let before = self.scalars.extent.clone();
        self.scalars.extend(&other.flat(), at)?;
        let segments =
            self.levels().zip(other.levels()).map(|(own, others)| own.followed_by(others, at));
        let segments =
            segments.collect::<Result<Vec<_>>>().inspect_err(|_| self.scalars.extent = before)?;
        let levels = self.outer.iter_mut().chain([&mut self.rows]).zip(other.levels());
        levels.zip(segments).for_each(|((own, others), segments)| own.extend(others, segments));
        Ok(())
    }

    /// Drops all the rows, and keeps the room for scalars.
    pub fn clear(&mut self) -> Result<()> {
        let none = |_| Rows::upload(&self.rows.device, Offsets::default());
        (self.outer, self.rows) =
            (self.outer.iter().map(none).collect::<Result<_>>()?, none(&self.rows)?);
        self.scalars.clear();
        Ok(())
    }
}

/// An array on the device, and the rows that are to follow it.
pub(super) struct Growing<T> {
    pub lists: Lists,
    pushed: Option<Box<(Offsets, Vec<T>)>>,
}

impl<T: Element> Growing<T> {
    pub fn new(lists: Lists) -> Self {
        Self { lists, pushed: None }
    }

    /// The array with the pushed rows.
    pub fn whole(&mut self, at: SourceLine) -> Result<Lists> {
        let device = &self.lists.rows.device;
        let Some((offsets, scalars)) = self.pushed.as_deref() else {
            return Ok(self.lists.clone());
        };
        let pushed =
            Lists::upload(device, offsets.clone(), self.lists.features as usize, scalars, at)?;
        // What a plan computes is gone after it, so the rows must then stay here too.
        if device.backend().is_recording() {
            let mut whole = self.lists.clone();
            return cpu::serially(|| whole.extend(&pushed, at)).map(|()| whole);
        }
        cpu::serially(|| self.lists.extend(&pushed, at))?;
        self.pushed = None;
        Ok(self.lists.clone())
    }

    /// The numbers of rows and of items that are still on the host.
    fn pushed(&self) -> [u32; 2] {
        self.pushed.as_ref().map_or([0; 2], |pushed| [pushed.0.rows(), pushed.0.items()])
    }

    /// For the rows and for the items: a blank for each on the device, and how many more are here.
    pub fn counts(&self) -> [(Flat, u32); 2] {
        let ([rows, items], own) = (self.pushed(), &self.lists.rows);
        [(own.each_row(), rows), (own.each_item(), items)]
    }

    /// The length of a row, if the host knows it.
    pub fn row_len(&self, row: usize) -> Option<usize> {
        let sent = &self.lists.rows;
        let (offsets, row) = match row.checked_sub(sent.rows.capacity as usize) {
            Some(row) if sent.rows.count.is_none() => (&self.pushed.as_ref()?.0, row),
            _ => (sent.host.as_deref()?, row),
        };
        (row < offsets.rows() as usize).then(|| offsets.range(row).len())
    }

    pub fn describe(&self) -> String {
        let Lists { outer, rows, features, .. } = &self.lists;
        let Extent { capacity, count } = &outer.first().unwrap_or(rows).rows;
        let bound = if count.is_some() { "up to " } else { "" };
        format!(
            "{bound}{}",
            type_text::<T>(capacity + self.pushed()[0], outer.len() + 1, *features as usize)
        )
    }

    fn push(
        &mut self,
        items: usize,
        scalars: impl Iterator<Item = T>,
        at: SourceLine,
    ) -> Result<()> {
        let (Lists { outer, rows, features, .. }, [pushed_rows, pushed_items]) =
            (&self.lists, self.pushed());
        if !outer.is_empty() {
            return Error::invalid("a row cannot be pushed onto a nested array: use `extend`", at);
        }
        let all_items =
            (items as u64).saturating_add(u64::from(rows.items.capacity + pushed_items));
        Extent::try_new(u64::from(rows.rows.capacity + pushed_rows) + 2)?;
        Extent::try_new(all_items.saturating_mul((*features).max(1).into()))?;
        let (offsets, pushed) = &mut **self.pushed.get_or_insert_default();
        offsets.extend([items].into_iter());
        pushed.extend(scalars);
        Ok(())
    }
}

/// # Growing
///
/// Each takes time in proportion to what it adds, on average, and none waits. If only the device
/// knows how much that is, what counts is its [room](Self::shrink_to_fit). Items that another
/// array shares, as a lazy one made from this does, are first copied. If one returns an error, the
/// array is as it was.
impl<T: Element> Ragged<T> {
    fn state_mut(&mut self) -> Result<&mut Growing<T>> {
        self.state.as_mut().map(|state| state.get_mut()).map_err(|error| error.clone())
    }

    /// Lets `change` work on the untyped array, with the pushed rows, and on the user's line.
    #[track_caller]
    pub(super) fn change(
        &mut self,
        change: impl FnOnce(&mut Lists, SourceLine) -> Result<()>,
    ) -> Result<()> {
        let (state, at) = (self.state_mut()?, Location::caller());
        let mut whole = state.whole(at)?;
        if state.pushed.is_some() {
            return change(&mut whole, at).map(|()| *state = Growing::new(whole));
        }
        drop(whole);
        change(&mut state.lists, at)
    }

    /// Adds a row of these scalars, item after item. It makes no call to the device: the rows that
    /// have been pushed go there together, when an operation next needs them.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](Error::InvalidArgument) unless the scalars are a whole number of items.
    #[track_caller]
    pub fn push(&mut self, scalars: &[T]) -> Result<()> {
        let (state, at) = (self.state_mut()?, Location::caller());
        let items = super::chunks::whole_items(scalars.len(), state.lists.features as usize, at)?;
        state.push(items, scalars.iter().copied(), at)
    }

    /// Like [`push`](Self::push), from an ndarray of items by features.
    #[track_caller]
    pub fn push_ndarray(&mut self, row: &ndarray::ArrayRef2<T>) -> Result<()> {
        let (state, at) = (self.state_mut()?, Location::caller());
        Error::check_features(state.lists.features as usize, row.ncols(), at)?;
        state.push(row.nrows(), row.iter().copied(), at)
    }

    /// Adds a row with no items.
    #[track_caller]
    pub fn push_empty(&mut self) -> Result<()> {
        self.push(&[])
    }

    /// Adds the rows of `other`, which must have the same features and depth.
    #[track_caller]
    pub fn extend(&mut self, other: &Self) -> Result<()> {
        let other = other.lists()?;
        self.change(|lists, at| lists.extend(&other, at))
    }

    /// The same array, once the host has read its offsets. Results that are computed from it
    /// then take only the memory that they need. Its items are not copied.
    #[track_caller]
    pub fn shrink_to_fit(&self) -> Pending<Self> {
        let shrunk = self.with(|lists, at| {
            let own = lists.clone();
            Ok(lists.read_levels(&[], at, |_| ()).and_then(move |(levels, ())| {
                Ok(Lists::in_host_levels(&own.rows.device, levels, own.features, at)?
                    .with_scalars(own.scalars)
                    .typed())
            }))
        });
        Pending::try_start(|| shrunk)
    }

    /// Drops all the rows, and any fault in them. It keeps their room, unless that is shared.
    pub fn clear(&mut self) -> Result<()> {
        let state = self.state_mut()?;
        state.lists.clear()?;
        state.pushed = None;
        Ok(())
    }
}
