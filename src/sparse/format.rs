//! Sparse formats as data: a tensor is a tree of levels, one for each dimension.

use std::fmt;
use std::ops::Range;
use std::panic::Location;

use super::level::{Level, LevelKind, Width};
use crate::error::SourceLine;
use crate::{Error, Result};

/// How a sparse tensor is laid out: its levels from the outermost, and the widths of its indices.
///
/// ```
/// use sprag::{Family, Format, Level, Width};
/// assert_eq!(Format::csc().to_string(), "(d1: dense, d0: compressed)");
/// assert_eq!(Format::new([Level::dense(0), Level::compressed(1)])?, Format::csr());
/// let small = Format::coo(3).with_order(&[2, 0, 1])?.with_widths(Width::U16, Width::U8);
/// assert_eq!(small.family(), Some(Family::Coo));
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    levels: Vec<Level>,
    position_width: Width,
    coordinate_width: Width,
}

/// The formats that have the same kinds of level, in any order and of any widths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    /// Every level is dense.
    Dense,
    /// A compressed level, and then singletons.
    Coo,
    /// A dense level, and then compressed ones, as in CSR and CSC.
    Csf,
}

impl Format {
    /// The format with these levels, and indices of 32 bits.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](Error::InvalidArgument) unless each dimension has one level, each
    /// singleton follows a sparse level that is not unique, and singletons that follow each other
    /// are stored alike.
    #[track_caller]
    pub fn new(levels: impl IntoIterator<Item = Level>) -> Result<Self> {
        let (format, at) = (Self::of(levels), Location::caller());
        require_permutation(&format.order(), format.rank(), at)?;
        for (k, level) in format.levels.iter().enumerate().filter(|(_, level)| level.is_singleton())
        {
            let expected = match k.checked_sub(1).map(|above| format.levels[above]) {
                None | Some(Level { kind: LevelKind::Dense, .. }) => "a sparse level above it",
                Some(above) if above.is_unique => "the level above it to be non-unique",
                Some(above) if above.is_singleton() && above.kind != level.kind => {
                    "it to be interleaved if and only if the singleton above it is"
                }
                Some(_) => continue,
            };
            return Error::invalid(format!("level {k} is a singleton: expected {expected}"), at);
        }
        Ok(format)
    }

    pub(super) fn of(levels: impl IntoIterator<Item = Level>) -> Self {
        let levels = levels.into_iter().collect();
        Self { levels, position_width: Width::U32, coordinate_width: Width::U32 }
    }

    /// Every level is dense, as in a row-major array.
    pub fn dense(rank: usize) -> Self {
        Self::of((0..rank).map(Level::dense))
    }

    /// A list of coordinates for each dimension: a compressed level, and then singletons.
    pub fn coo(rank: usize) -> Self {
        Self::of(Level::list(&(0..rank).collect::<Vec<_>>()))
    }

    /// Compressed sparse fibres: a dense level, and then compressed ones.
    pub fn csf(rank: usize) -> Self {
        Self::of((0..rank).map(|k| if k == 0 { Level::dense(k) } else { Level::compressed(k) }))
    }

    /// Compressed sparse rows: every row, and in each its columns.
    pub fn csr() -> Self {
        Self::csf(2)
    }

    /// Compressed sparse columns: every column, and in each its rows.
    pub fn csc() -> Self {
        Self::csr().column_major()
    }

    /// Doubly compressed sparse rows: only the rows that have entries, and in each its columns.
    pub fn dcsr() -> Self {
        Self::of([0, 1].map(Level::compressed))
    }

    /// The same, with every level unordered and non-unique.
    #[must_use]
    pub fn non_canonical(mut self) -> Self {
        self.levels.iter_mut().for_each(|level| *level = level.unordered().non_unique());
        self
    }

    /// The same levels, of which the outermost stores the last dimension, and so on.
    #[must_use]
    pub fn column_major(self) -> Self {
        let order: Vec<usize> = (0..self.rank()).rev().collect();
        self.storing(&order)
    }

    /// The same levels, of which level `k` stores dimension `order[k]`.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](Error::InvalidArgument) unless `order` has each dimension once.
    #[track_caller]
    pub fn with_order(self, order: &[usize]) -> Result<Self> {
        require_permutation(order, self.rank(), Location::caller())?;
        Ok(self.storing(order))
    }

    pub(super) fn storing(mut self, order: &[usize]) -> Self {
        self.levels.iter_mut().zip(order).for_each(|(level, &own)| level.dimension = own);
        self
    }

    /// The same levels, with positions and coordinates of these widths.
    #[must_use]
    pub fn with_widths(self, position_width: Width, coordinate_width: Width) -> Self {
        Self { position_width, coordinate_width, ..self }
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.levels.len()
    }

    /// The levels, from the outermost.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The dimension that each level stores.
    pub fn order(&self) -> Vec<usize> {
        self.levels.iter().map(|level| level.dimension).collect()
    }

    /// The width of the positions of compressed levels.
    pub fn position_width(&self) -> Width {
        self.position_width
    }

    /// The width of stored coordinates.
    pub fn coordinate_width(&self) -> Width {
        self.coordinate_width
    }

    /// Whether its levels are of this family's kinds, ordered and unique or not. With no levels it
    /// is of every family, and one dense level is also CSF.
    pub fn is(&self, family: Family) -> bool {
        let Some((first, rest)) = self.levels.split_first() else { return true };
        let is_compressed = |level: &Level| level.kind == LevelKind::Compressed;
        match family {
            Family::Dense => self.levels.iter().all(Level::is_dense),
            Family::Coo => is_compressed(first) && rest.iter().all(Level::is_singleton),
            Family::Csf => first.is_dense() && rest.iter().all(is_compressed),
        }
    }

    /// The first [`Family`] that it [is](Self::is) of, if any.
    pub fn family(&self) -> Option<Family> {
        [Family::Dense, Family::Coo, Family::Csf].into_iter().find(|&family| self.is(family))
    }

    /// Whether it promises that entries lie in order, and that no two have the same coordinates.
    pub fn is_canonical(&self) -> bool {
        self.runs().map(|run| &self.levels[run]).all(|run| {
            run[0].is_dense()
                || (run.iter().all(|level| level.is_ordered) && run[run.len() - 1].is_unique)
        })
    }

    /// Each level that is not a singleton, with the singletons under it. These have the same entries.
    pub(super) fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.levels.chunk_by(|_, next| next.is_singleton()).map(move |run| {
            start += run.len();
            start - run.len()..start
        })
    }

    /// The levels of a run, in the groups whose coordinates share an array.
    pub(super) fn sharing(&self, run: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
        let is_shared = self.levels[run.end - 1].kind == LevelKind::InterleavedSingleton;
        let len = if is_shared { run.len() } else { 1 };
        run.step_by(len).map(move |start| start..start + len)
    }

    pub(super) fn require_rank(&self, rank: usize, at: SourceLine) -> Result<()> {
        if self.rank() == rank {
            return Ok(());
        }
        Error::invalid(format!("expected {rank} dimensions, found {} in {self}", self.rank()), at)
    }
}

pub(super) fn require_permutation(order: &[usize], rank: usize, at: SourceLine) -> Result<()> {
    if order.len() == rank && (0..rank).all(|dimension| order.contains(&dimension)) {
        return Ok(());
    }
    Error::invalid(format!("found the order {order:?}, expected each of 0..{rank} once"), at)
}

/// Where each of `0..order.len()` is in `order`.
pub(super) fn inverse(order: &[usize]) -> Vec<usize> {
    let mut places: Vec<usize> = (0..order.len()).collect();
    places.sort_by_key(|&place| order[place]);
    places
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", self.levels.iter().map(Level::to_string).collect::<Vec<_>>().join(", "))?;
        match (self.position_width, self.coordinate_width) {
            (Width::U32, Width::U32) => Ok(()),
            (positions, coordinates) => {
                write!(f, " with {positions} positions and {coordinates} coordinates")
            }
        }
    }
}
