//! Ragged arrays: a flat array of items, and the offsets that divide it into rows.

mod offsets;
mod rows;

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use half::f16;

use self::offsets::Offsets;
use crate::array::{Flat, arithmetic};
use crate::trace::monoid;
use crate::{
    Array, Device, Element, Expr, IntoExpr, Number, Operand, Operator, Pending, Result, Scalar,
};

/// Rows of any lengths, on a device. Like an [`Array`], it is immutable, lazy and cheap to clone.
///
/// Work is divided by items and rows together, so speed depends little on the mix of lengths.
///
/// ```
/// use sprag::{Max, Ragged, Sum};
/// # let device = sprag::Device::auto()?;
/// let scores = Ragged::from_rows(&device, &[vec![1.0f32, 1.0], vec![], vec![5.0]])?;
/// let e = scores.zip_rows(&scores.reduce_rows(Max)?).map(|(s, peak)| (s - peak).exp());
/// let softmax = e.zip_rows(&e.reduce_rows(Sum)?).map(|(e, total)| e / total);
/// assert_eq!(softmax.read().wait()?, [vec![0.5, 0.5], vec![], vec![1.0]]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "an array does nothing until a result is asked for"]
pub struct Ragged<T> {
    /// These know their segments, and may depend on their row.
    items: Array<T>,
    offsets: Arc<Offsets>,
}

impl<T: Element> Ragged<T> {
    /// Copies rows to a device.
    ///
    /// # Errors
    ///
    /// As for [`Device::array`].
    #[track_caller]
    pub fn from_rows(device: &Device, rows: &[impl AsRef<[T]>]) -> Result<Self> {
        let offsets = Offsets::from_lengths(rows.iter().map(|row| row.as_ref().len() as u64))?;
        let items: Vec<T> = rows.iter().flat_map(AsRef::as_ref).copied().collect();
        Self::divide(&device.array(&items)?, offsets)
    }

    /// Divides `items` into rows of these lengths, without a copy.
    ///
    /// # Errors
    ///
    /// [`LengthMismatch`](crate::Error::LengthMismatch) unless the lengths add up to the number of
    /// items, and [`Limit`](crate::Error::Limit) if they add up to more than an array can hold.
    #[track_caller]
    pub fn from_lengths(items: &Array<T>, lengths: &[u32]) -> Result<Self> {
        Self::divide(items, Offsets::from_lengths(lengths.iter().map(|&length| length.into()))?)
    }

    /// Makes row `r` the items from `offsets[r]` up to `offsets[r + 1]`, without a copy. Any items
    /// before the first offset or after the last are left out.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::Error::InvalidArgument) if there are no offsets or one falls, and
    /// [`LengthMismatch`](crate::Error::LengthMismatch) if they go past the items.
    #[track_caller]
    pub fn from_offsets(items: &Array<T>, offsets: &[u32]) -> Result<Self> {
        let (first, offsets) = Offsets::from_any(offsets, Location::caller())?;
        let end = first + offsets.items();
        let reached =
            Array::<T>::new(items.take(end as usize).flat()?.with_len(end, Location::caller()));
        Self::divide(&reached.skip(first as usize), offsets)
    }

    #[track_caller]
    fn divide(items: &Array<T>, offsets: Offsets) -> Result<Self> {
        let flat = items.flat()?.with_len(offsets.items(), Location::caller())?;
        let segments = Some(offsets.upload(&flat.device)?);
        Ok(Self { items: Array::new(Ok(Flat { segments, ..flat })), offsets: Arc::new(offsets) })
    }

    fn with_items<U>(&self, items: Array<U>) -> Ragged<U> {
        Ragged { items, offsets: self.offsets.clone() }
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.offsets.rows() as usize
    }

    /// All the items as a flat array. If they depend on their rows, this computes them.
    #[track_caller]
    pub fn flatten(&self) -> Array<T> {
        let at = Location::caller();
        let flat = self
            .items
            .flat()
            .and_then(|flat| if flat.needs_rows() { flat.collect(at) } else { Ok(flat.clone()) });
        Array::new(flat.map(|flat| Flat { segments: None, ..flat }))
    }

    /// `function` of each item, in the same rows.
    #[track_caller]
    pub fn map<U: Element, R: IntoExpr<U>>(
        &self,
        function: impl FnOnce(T::Expr) -> R,
    ) -> Ragged<U> {
        self.with_items(self.items.map(function))
    }

    /// Pairs of items. Rows that differ are a [`RowMismatch`](crate::Error::RowMismatch).
    #[track_caller]
    pub fn zip<U: Element>(&self, other: &Ragged<U>) -> Ragged<(T, U)> {
        self.with_items(match self.offsets.require_same(&other.offsets, Location::caller()) {
            Ok(()) => self.items.zip(&other.items),
            Err(error) => Array::new(Err(error)),
        })
    }

    /// Pairs each item with its row's value, of which there must be one for each row.
    #[track_caller]
    pub fn zip_rows<U: Element>(&self, values: &Array<U>) -> Ragged<(T, U)> {
        let at = Location::caller();
        self.with_items(Array::new(
            self.items.flat().and_then(|flat| flat.zip_rows(values.flat()?, at)),
        ))
    }

    /// Combines the items of each row in order, in one pass. An empty row gives the identity.
    ///
    /// # Errors
    ///
    /// As for [`Array::reduce`].
    #[track_caller]
    pub fn reduce_rows(&self, operator: impl Operator<T>) -> Result<Array<T>> {
        let at = Location::caller();
        Ok(Array::new(Ok(self.items.flat()?.reduce_rows(monoid(&operator, at)?, at)?)))
    }

    /// Computes and stores the items, in one pass.
    ///
    /// # Errors
    ///
    /// As for [`Array::collect`].
    #[track_caller]
    pub fn collect(&self) -> Result<Self> {
        Ok(self.with_items(self.items.collect()?))
    }

    /// Brings the rows to the host, computing them first if they are lazy.
    #[track_caller]
    pub fn read(&self) -> Pending<Vec<Vec<T>>> {
        let offsets = self.offsets.clone();
        self.items.read_as(move |items| offsets.ranges().map(|row| items[row].to_vec()).collect())
    }
}

arithmetic!(Ragged);

impl<T> fmt::Debug for Ragged<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ragged {{ rows: {}, items: {:?} }}", self.offsets.rows(), self.items)
    }
}
