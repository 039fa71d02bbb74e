//! Counting items into bins.

use std::ops::RangeInclusive;
use std::panic::Location;

use super::create::finite;
use super::{Array, Side};
use crate::backend::{Builder, Extent};
use crate::ir::{Builtin, Update};
use crate::{Error, Float, Number, Result, Type, Var, for_range, lit};

/// Items take turns, this many at a time, among copies of the counts, so that few contend for one.
const TURN_BITS: u32 = 11;
/// The most copies, and the most counts in all of them.
const COPIES: usize = 64;
const COPIED_COUNTS: usize = 1 << 16;

impl Array<u32> {
    /// How many times each number below `bins` occurs. Any other is an [`Error::IndexOutOfRange`].
    /// For sums of weights, see [`scatter_with`](Self::scatter_with).
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// assert_eq!(device.array(&[2u32, 0, 2])?.bincount(4)?.read().wait()?, [1, 0, 2, 0]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn bincount(&self, bins: usize) -> Result<Self> {
        let (at, flat) = (Location::caller(), self.flat()?);
        let (device, len) = (&flat.device, Extent::try_new(bins as u64)?);
        let turns = (flat.extent.capacity >> TURN_BITS) as usize;
        let copies = 1 << (COPIED_COUNTS / bins.max(1)).min(turns).clamp(1, COPIES).ilog2();
        let (numbers, stride) = (device.tabulate(bins, |bin| bin), len.capacity);
        let places = self.map_indexed(|bin, position| {
            let copy = (position.index >> lit(TURN_BITS)) & (copies as u32 - 1);
            copy * stride + numbers.checked_item(bin, at)
        });
        let counts = device.zeros::<u32>(copies * bins).collect()?;
        let (places, column) = (places.flat()?, &counts.flat()?.columns(at)?[0]);
        let count = Builder::effect(|b| {
            let operands = [places.emit(b)[0], b.word(1)];
            b.atomic(column, Update::Apply(Builtin::Add), &operands);
        });
        places.for_each(count, at)?;
        if copies == 1 {
            return Ok(counts);
        }
        let totals = numbers.map(|bin| {
            let total = Var::new(lit(0u32));
            for_range(lit(0), copies as u32, |copy| {
                total.update(|sum| sum + counts.item(copy * stride + bin))
            });
            total.get()
        });
        totals.collect()
    }
}

impl<T: Number> Array<T> {
    /// How many items lie between each of `edges`, which must not fall, and the next. The last bin
    /// also has its upper edge. NaNs and items outside are not counted.
    ///
    /// # Errors
    ///
    /// Also [`Error::InvalidArgument`] unless there are two edges or more, in ascending order.
    #[track_caller]
    pub fn histogram_by(&self, edges: &[T]) -> Result<Array<u32>> {
        if edges.len() < 2 || !edges.is_sorted() {
            let problem = "a histogram needs two edges or more, in ascending order".into();
            return Err(Error::InvalidArgument { problem, at: Location::caller() });
        }
        let (bins, top) = (edges.len() - 1, edges[edges.len() - 1]);
        let starts = self.flat()?.device.array(&edges[..bins])?;
        // Bin zero is for all that is outside.
        let places = starts.searchsorted(self, Side::Right).zip(self);
        Ok(places
            .map(|(place, item)| item.le(top).select(place, lit(0)))
            .bincount(bins + 1)?
            .skip(1))
    }
}

impl<T: Float> Array<T> {
    /// Like [`histogram_by`](Self::histogram_by), and faster, with `bins` of equal width.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let x = device.array(&[0.0f32, 0.3, 0.5, 1.0, 7.0])?;
    /// assert_eq!(x.histogram(2, 0.0..=1.0)?.read().wait()?, [2, 2]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Also [`Error::InvalidArgument`] unless there is a bin, and the range is finite and rises.
    #[track_caller]
    pub fn histogram(&self, bins: usize, range: RangeInclusive<T>) -> Result<Array<u32>> {
        let (bottom, top) = (*range.start(), *range.end());
        let Some([low, high]) = finite([bottom, top]).filter(|_| bins > 0 && bottom < top) else {
            let problem = format!(
                "found {bins} bins over {range:?}, expected some, over a finite range that rises"
            );
            return Err(Error::InvalidArgument { problem, at: Location::caller() });
        };
        Error::check_limit("bins in a histogram", bins as u64, 1 << 26)?;
        let width = high / bins as f64 - low / bins as f64;
        let edge = |k: usize| {
            T::from_f64(if 2 * k < bins {
                low + k as f64 * width
            } else {
                high - (bins - k) as f64 * width
            })
        };
        let edges: Vec<T> = (0..=bins).map(edge).collect();

        // A product finds the bin, or one beside it, unless it would lose too many digits.
        let is_close = T::TYPE != Type::F16
            && bins <= 1 << 20
            && (1e-30..1e30).contains(&width)
            && edges.is_sorted_by(|a, b| a < b);
        if !is_close {
            return self.histogram_by(&edges);
        }
        let edges = self.flat()?.device.array(&edges)?;
        let places = self.map(|item| {
            let guess =
                ((item - bottom) * T::from_f64(1.0 / width)).cast::<u32>().min(bins as u32 - 1);
            let is_under = item.lt(edges.item(guess));
            let is_over = item.ge(edges.item(guess + lit(1))) & guess.lt(bins as u32 - 1);
            let place = guess + is_over.cast::<u32>() + (!is_under).cast::<u32>();
            item.le(top).select(place, lit(0))
        });
        Ok(places.bincount(bins + 1)?.skip(1))
    }
}
