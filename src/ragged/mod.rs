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
    rows: u32,
    /// The host's copy of the offsets, if they came from there.
    offsets: Option<Arc<Offsets>>,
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

    /// Like [`from_offsets`](Self::from_offsets), with offsets on the device, such as a
    /// [`Slot`](crate::Slot)'s. They are checked there, and only they are copied.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::Error::InvalidArgument) if there are no offsets, or only the device
    /// knows how many. One that falls or goes past the items is a
    /// [`RangeOutOfBounds`](crate::Error::RangeOutOfBounds) when a result is read.
    #[track_caller]
    pub fn from_offset_array(items: &Array<T>, offsets: &Array<u32>) -> Result<Self> {
        let offsets = offsets.flat()?;
        let items = items.flat()?.divide(offsets, Location::caller())?;
        Ok(Self { items: items.typed(), rows: offsets.extent.capacity - 1, offsets: None })
    }

    #[track_caller]
    fn divide(items: &Array<T>, offsets: Offsets) -> Result<Self> {
        let flat = items.flat()?.with_len(offsets.items(), Location::caller())?;
        let segments = Some(offsets.upload(&flat.device)?);
        let items = Flat { segments, ..flat }.typed();
        Ok(Self { items, rows: offsets.rows(), offsets: Some(Arc::new(offsets)) })
    }

    fn with_items<U>(&self, items: Array<U>) -> Ragged<U> {
        Ragged { items, rows: self.rows, offsets: self.offsets.clone() }
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.rows as usize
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

    /// Pairs of items. Rows that differ are a [`RowMismatch`](crate::Error::RowMismatch), or if only
    /// the device has their offsets, a [`LengthMismatch`](crate::Error::LengthMismatch).
    #[track_caller]
    pub fn zip<U: Element>(&self, other: &Ragged<U>) -> Ragged<(T, U)> {
        let at = Location::caller();
        let items = match (&self.offsets, &other.offsets) {
            (Some(own), Some(offsets)) => {
                own.require_same(offsets, at).and_then(|()| self.items.flat().cloned())
            }
            _ => self.items.flat().and_then(|flat| flat.with_rows_of(other.items.flat()?, at)),
        };
        self.with_items(Array::<T>::new(items).zip(&other.items))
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
        let at = Location::caller();
        let decode = |parts: &[&[u8]]| {
            let (offsets, items) =
                (bytemuck::cast_slice::<u8, u32>(parts[0]), T::decode(&parts[1..]));
            offsets
                .windows(2)
                .map(|ends| items[ends[0] as usize..ends[1] as usize].to_vec())
                .collect()
        };
        Pending::try_start(|| self.items.flat()?.read_rows(at, decode))
    }
}

arithmetic!(Ragged);

impl<T> fmt::Debug for Ragged<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ragged {{ rows: {}, items: {:?} }}", self.rows, self.items)
    }
}
