//! Scans along rows: one flat scan, which starts afresh at each row.

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;

use super::Ragged;
use super::lists::Lists;
use crate::array::{Flat, Scan};
use crate::backend::Monoid;
use crate::error::SourceLine;
use crate::trace::monoid;
use crate::{Element, Operator, Result, Sum};

/// A scan along rows that has not run yet, from [`Ragged::row_scanner`].
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let rewards = sprag::Ragged::from_rows(&device, &[vec![1, 2, 3], vec![10, 20]])?;
/// let to_come = rewards.row_scanner(sprag::Sum).reverse().exclusive()?;
/// assert_eq!(to_come.read().wait()?, [vec![5, 3, 0], vec![20, 0]]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a scanner does nothing until a result is asked for"]
pub struct RowScanner<T> {
    input: Result<(Lists, Monoid)>,
    is_reverse: bool,
    element: PhantomData<T>,
}

impl<T: Element> RowScanner<T> {
    /// Goes from the last item of each row to the first. Operands still keep the order of the row.
    pub fn reverse(self) -> Self {
        Self { is_reverse: !self.is_reverse, ..self }
    }

    /// For each item, the items that the scan met before it in its row and itself, combined.
    #[track_caller]
    pub fn inclusive(self) -> Result<Ragged<T>> {
        self.run(Scan::inclusive, Location::caller())
    }

    /// The same without the item itself. The first that the scan meets in a row has the identity.
    #[track_caller]
    pub fn exclusive(self) -> Result<Ragged<T>> {
        self.run(Scan::exclusive, Location::caller())
    }

    fn run(self, keep: fn(Scan, SourceLine) -> Result<Flat>, at: SourceLine) -> Result<Ragged<T>> {
        let (lists, monoid) = self.input?;
        let scan = Scan { is_reverse: self.is_reverse, ..lists.scan(monoid, at)? };
        Ok(lists.with_series(keep(scan, at)?, at)?.typed())
    }
}

impl Lists {
    /// The scan of each row and feature, whose results are those of the [`series`](Self::series).
    pub fn scan(&self, monoid: Monoid, at: SourceLine) -> Result<Scan> {
        let series = self.series(at)?;
        Ok(Scan { heads: Some(series.rows.heads(at)?), ..Scan::new(series.detached(at)?, monoid) })
    }
}

impl<T> fmt::Debug for RowScanner<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RowScanner").field("is_reverse", &self.is_reverse).finish_non_exhaustive()
    }
}

/// # Scans
///
/// Each scans every row and feature by itself.
impl<T: Element> Ragged<T> {
    /// For each item, the combination of those in its row up to and including it.
    #[track_caller]
    pub fn scan_rows(&self, operator: impl Operator<T>) -> Result<Self> {
        self.row_scanner(operator).inclusive()
    }

    /// The running sum along each row.
    #[track_caller]
    pub fn cumsum_rows(&self) -> Result<Self>
    where
        Sum: Operator<T>,
    {
        self.scan_rows(Sum)
    }

    /// Starts a scan along rows that can be reversed or exclusive.
    #[track_caller]
    pub fn row_scanner(&self, operator: impl Operator<T>) -> RowScanner<T> {
        let input = self.with(|lists, at| Ok((lists.clone(), monoid(&operator, at)?)));
        RowScanner { input, is_reverse: false, element: PhantomData }
    }
}
