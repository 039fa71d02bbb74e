//! Ragged arrays: thin typed wrappers on the untyped [`Lists`], which is a flat array of scalars and
//! the [`Rows`] that divide it.

mod align;
mod chunks;
mod combine;
mod concat;
mod create;
mod divide;
mod features;
mod filter;
mod group;
mod grow;
mod host;
mod lazy;
mod lists;
mod nest;
mod offsets;
mod ops;
mod pad;
mod padpack;
mod print;
mod reduce;
mod rows;
mod scan;
mod select;
mod selection;
mod shape;
mod sizing;
mod softmax;
mod sort;
mod totals;
mod wide;
mod windows;

use std::fmt;
use std::panic::Location;

use parking_lot::Mutex;

pub use chunks::Chunks;
pub use host::{HostRagged, NestedVec};
pub use lists::ItemPosition;
pub use ops::PerRow;
pub use padpack::Packing;
pub use scan::RowScanner;
pub use selection::Selection;
pub use sizing::Unsized;
pub use windows::RowWindows;

pub(crate) use self::concat::{concat_items, concat_rows};
use self::grow::Growing;
pub(crate) use self::lists::Lists;
pub(crate) use self::offsets::Offsets;
pub(crate) use self::rows::Rows;
pub(crate) use self::selection::checked;
use crate::error::SourceLine;
use crate::{Array, Element, Result};

/// Rows of any number of items, each of a fixed number of features, on a device.
///
/// Like an [`Array`], it is lazy and cheap to clone, and no change to it shows in a clone. Work is
/// divided by items and rows together, so speed depends little on the mix of lengths. The
/// [manual](crate::manual::ragged) lists every operation with its cost.
///
/// ```
/// use sprag::Ragged;
/// # let device = sprag::Device::auto()?;
/// let mut points = Ragged::new(&device, 2)?; // each item is an x and a y
/// points.push(&[1.0f32, 10.0, 3.0, 20.0])?;
/// points.push_empty()?;
/// points.push(&[5.0, 5.0])?;
/// let centres = points.mean_rows()?.map(|mean| mean.unwrap_or(0.0));
/// let centred = &points - centres.per_row();
/// assert_eq!(centred.read().wait()?, [vec![-1.0, -5.0, 1.0, 5.0], vec![], vec![0.0, 0.0]]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[must_use = "an array does nothing until a result is asked for"]
pub struct Ragged<T> {
    /// Whatever first needs the rows that have been pushed sends them to the device.
    state: Result<Mutex<Growing<T>>>,
}

impl<T: Element> Ragged<T> {
    fn of(lists: Result<Lists>) -> Self {
        Self { state: lists.map(|lists| Mutex::new(Growing::new(lists))) }
    }

    fn state(&self) -> Result<&Mutex<Growing<T>>> {
        self.state.as_ref().map_err(Clone::clone)
    }

    /// What `work` makes of the untyped array and of the user's line.
    #[track_caller]
    fn with<R>(&self, work: impl FnOnce(&Lists, SourceLine) -> Result<R>) -> Result<R> {
        work(&self.lists()?, Location::caller())
    }

    /// The untyped array, or the error that this one carries.
    #[track_caller]
    pub(crate) fn lists(&self) -> Result<Lists> {
        self.state()?.lock().whole(Location::caller())
    }

    /// Another array from this one, which carries any error.
    #[track_caller]
    fn derive<U: Element>(
        &self,
        derive: impl FnOnce(&Lists, SourceLine) -> Result<Lists>,
    ) -> Ragged<U> {
        Ragged::of(self.with(derive))
    }

    /// Another array from this one, or the error.
    #[track_caller]
    fn compute<U: Element>(
        &self,
        compute: impl FnOnce(&Lists, SourceLine) -> Result<Lists>,
    ) -> Result<Ragged<U>> {
        self.with(compute).map(Lists::typed)
    }

    /// Computes and stores the items, in one pass.
    ///
    /// # Errors
    ///
    /// As for [`Array::collect`]. Every operation that returns a `Result` can fail in those ways.
    #[track_caller]
    pub fn collect(&self) -> Result<Self> {
        self.compute(|lists, at| Ok(lists.with_scalars(lists.flat().keep(at)?)))
    }

    /// The scalars of all the rows as a flat array, item after item.
    #[track_caller]
    pub fn flatten(&self) -> Array<T> {
        Array::new(self.with(Lists::flatten))
    }
}

impl Lists {
    pub(crate) fn typed<T: Element>(self) -> Ragged<T> {
        Ragged::of(Ok(self))
    }
}

impl<T: Element> Clone for Ragged<T> {
    #[track_caller]
    fn clone(&self) -> Self {
        Self::of(self.lists())
    }
}

impl<T: Element> fmt::Debug for Ragged<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.state {
            Ok(state) => write!(f, "Ragged[{}]", state.lock().describe()),
            Err(error) => write!(f, "Ragged[{error}]"),
        }
    }
}
