//! Other arrangements of a tensor's entries.

use std::panic::Location;

use super::entries::{Entries, require_shape, volume};
use super::format::require_permutation;
use super::infer::Target;
use super::tensor::Tensor;
use super::{Family, Format, Sparse};
use crate::array::{Flat, Word};
use crate::error::SourceLine;
use crate::trace::Handle;
use crate::{Element, Error, Integer, Result, Traced, lit};

/// The coordinates in the shape `to` of the place that has `coordinates` in `from`. The type `I`
/// holds the number of places.
fn relocated<I: Integer>(coordinates: &[Word], from: &[usize], to: &[usize]) -> Vec<Handle> {
    let size = |&size: &usize| (size.max(1) as u32).capture().cast::<I>();
    let pairs = coordinates.iter().zip(from.iter().map(size));
    let mut place = pairs.fold(lit(I::ZERO), |place, (own, size)| place * size + own.cast::<I>());
    let mut moved: Vec<Handle> = Vec::new();
    for size in to.iter().rev().map(size) {
        moved.extend((place % size).cast::<u32>().handles());
        place = place / size;
    }
    moved.into_iter().rev().collect()
}

impl Tensor {
    fn reshape(&self, shape: &[usize], at: SourceLine) -> Result<Self> {
        require_shape(shape)?;
        let [own, wanted] = [&self.shape[..], shape].map(|sizes| volume(sizes.iter().copied()));
        Error::check_limit("places in a tensor to reshape", own, u64::MAX - 1)?;
        if own != wanted {
            let problem = format!("found the shape {shape:?}, expected one with {own} places");
            return Error::invalid(problem, at);
        }
        let relocated = if own <= u32::MAX.into() { relocated::<u32> } else { relocated::<u64> };
        let entries = self.entries(at)?;
        let items = entries.generate(at, |coordinates, value| {
            [relocated(coordinates, &self.shape, shape), value].concat()
        })?;
        let mut moved =
            Entries { is_unique: true, ..Entries::from_items(shape, &items.collect(at)?) };
        if entries.order == entries.dimensions() {
            moved.order = moved.dimensions();
        }
        let format = match shape.len() {
            rank if rank == self.shape.len() => self.format.clone(),
            rank if self.format.is(Family::Dense) => Format::dense(rank),
            // A dense level could outgrow the entries, or add some.
            rank => Format::coo(rank),
        };
        moved.pack(&Target::inferred(format.with_widths_of(&self.format)), at)
    }

    pub fn concat(tensors: &[&Self], dimension: usize, at: SourceLine) -> Result<Self> {
        let Some(first) = tensors.first() else {
            return Error::invalid("expected at least one tensor to concatenate", at);
        };
        let (mut shape, mut parts) = (first.shape.clone(), Vec::new());
        first.size(dimension, at)?;
        let mut end = 0;
        for tensor in tensors {
            shape[dimension] = tensor.size(dimension, at)?;
            tensor.require_shape(&shape, at)?;
            let start = end as u32;
            end += shape[dimension];
            require_shape(&[end])?;
            parts.push(tensor.entries(at)?.shifted(dimension, start, at)?.items(at)?);
        }
        shape[dimension] = end;
        let parts: Vec<&Flat> = parts.iter().collect();
        let items = Flat::concat(&first.values.device, &parts[0].types(), &parts, at)?;

        let formats: Vec<&Format> = tensors.iter().map(|tensor| &tensor.format).collect();
        let is_uniform = formats.iter().all(|&format| *format == first.format);
        let format =
            if is_uniform { first.format.clone() } else { Format::of_union(&formats, None) };
        let order = first.format.order();
        let mut entries = Entries { is_unique: true, ..Entries::from_items(&shape, &items) };
        if formats.iter().all(|own| own.order() == order) {
            // Entries that agree on the dimensions before this one are in order already.
            let before = order.split(|&own| own == dimension).next().unwrap_or_default();
            entries = Entries { order: order.clone(), ..entries.sorted(before, at)? };
        }
        entries.pack(&Target::inferred(format), at)
    }
}

impl Entries {
    /// With `offset` added to each coordinate on `dimension`, wrapping.
    pub fn shifted(mut self, dimension: usize, offset: u32, at: SourceLine) -> Result<Self> {
        self.axes[dimension] = self.axes[dimension].map(at, |own| own + offset)?;
        Ok(self)
    }
}

/// # Rearranging
impl<T: Element> Sparse<T> {
    /// The tensor with its dimensions reversed, at no cost: the transpose of CSR is CSC.
    #[must_use]
    pub fn transpose(&self) -> Self {
        self.tensor.transposed().typed()
    }

    /// The tensor whose dimension `k` is this one's `dimensions[k]`, at no cost.
    #[track_caller]
    pub fn permute(&self, dimensions: &[usize]) -> Result<Self> {
        require_permutation(dimensions, self.rank(), Location::caller())?;
        Ok(self.tensor.permuted(dimensions).typed())
    }

    /// The same items in another shape, in row-major order. With the same rank it keeps its format.
    /// With another it is COO, unless it is dense. Past 2^32 places, the device needs `u64`.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let flat = sprag::Sparse::<i32>::identity(&device, 3)?.reshape(&[9])?;
    /// assert_eq!(flat.read().wait()?.coordinates, [[0, 4, 8]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn reshape(&self, shape: &[usize]) -> Result<Self> {
        self.compute(|tensor, at| tensor.reshape(shape, at))
    }

    /// Joins tensors along `dimension`. On every other, their sizes must be equal. The format is
    /// theirs if they have the same, and otherwise [that of a union](Format::of_union).
    #[track_caller]
    pub fn concat<'a>(
        tensors: impl IntoIterator<Item = &'a Self>,
        dimension: usize,
    ) -> Result<Self> {
        let tensors: Vec<&Tensor> = tensors.into_iter().map(|own| &own.tensor).collect();
        Ok(Tensor::concat(&tensors, dimension, Location::caller())?.typed())
    }
}
