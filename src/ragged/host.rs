//! Ragged arrays on the host: bringing them there, and the `Vec`s and ndarrays that they become.

use std::panic::Location;

use ndarray::{Array3, ArrayView2};

use super::Ragged;
use super::lists::Lists;
use super::offsets::Offsets;
use super::rows::Rows;
use crate::backend::{Column, Decode};
use crate::error::SourceLine;
use crate::{Device, Element, Error, Pending, Result};

/// The host's copy of a [`Ragged`] array. It prints its rows, with long ones elided, and its type.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let rows = sprag::Ragged::from_items(&device, 2, &[vec![[1u8, 2], [3, 4]], vec![]])?;
/// let host = rows.read_host().wait()?;
/// assert_eq!(host.to_string(), "[[[1, 2], [3, 4]],\n []]\n2 * var * 2 * u8");
/// assert_eq!(host.row(0).unwrap()[[1, 0]], 3);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct HostRagged<T> {
    /// From the outermost. There is at least one.
    pub(super) levels: Vec<Offsets>,
    pub(super) features: usize,
    pub(super) scalars: Vec<T>,
}

impl<T: Element> HostRagged<T> {
    fn innermost(&self) -> &Offsets {
        &self.levels[self.levels.len() - 1]
    }

    /// The number of features of each item.
    pub fn feature_count(&self) -> usize {
        self.features
    }

    /// The scalars of all the rows, item after item.
    pub fn scalars(&self) -> &[T] {
        &self.scalars
    }

    /// The offsets of each level, from the outermost. They start at zero.
    pub fn offsets(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.levels.iter().map(Offsets::as_slice)
    }

    /// The items of all the rows by their features.
    pub fn items(&self) -> ArrayView2<'_, T> {
        let shape = (self.innermost().items() as usize, self.features);
        ArrayView2::from_shape(shape, &self.scalars).expect("each item has its features")
    }

    /// Each row, as its items by their features.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = ArrayView2<'_, T>> {
        let row = |row| self.items().slice_move(ndarray::s![self.innermost().range(row), ..]);
        (0..self.innermost().rows() as usize).map(row)
    }

    /// One row, if there is such a row.
    pub fn row(&self, row: usize) -> Option<ArrayView2<'_, T>> {
        let is_row = row < self.innermost().rows() as usize;
        is_row.then(|| self.items().slice_move(ndarray::s![self.innermost().range(row), ..]))
    }

    /// The scalars of each row, item after item.
    pub fn to_rows(&self) -> Vec<Vec<T>> {
        let bounds = self.innermost().as_slice().windows(2);
        bounds
            .map(|ends| {
                self.scalars[ends[0] as usize * self.features..ends[1] as usize * self.features]
                    .to_vec()
            })
            .collect()
    }

    /// Rows by items by features.
    ///
    /// # Errors
    ///
    /// [`RowMismatch`](Error::RowMismatch) unless all the rows are equally long.
    #[track_caller]
    pub fn into_ndarray(self) -> Result<Array3<T>> {
        let offsets = self.innermost();
        let (rows, len) = (offsets.rows() as usize, offsets.lengths().next().unwrap_or(0));
        offsets.require_lengths(std::iter::repeat_n(len, rows), Location::caller())?;
        Ok(Array3::from_shape_vec((rows, len, self.features), self.scalars)
            .expect("each item has its features"))
    }

    /// As `Vec`s of `Vec`s: one for each level, one for the items, and one for the features, which
    /// may be left out if there is only one.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](Error::InvalidArgument) if `V` has another depth.
    #[track_caller]
    pub fn to_nested<V: NestedVec<Scalar = T>>(&self) -> Result<Vec<V>> {
        let (depth, items) = (self.levels.len(), self.innermost().items() as usize);
        let mut levels: Vec<&Offsets> = self.levels.iter().collect();
        let features;
        if V::DEPTH == depth + 1 {
            features = Offsets::from_lengths(std::iter::repeat_n(self.features, items))?;
            levels.push(&features);
        } else if (V::DEPTH, self.features) != (depth, 1) {
            let problem =
                format!("expected `Vec`s nested {} deep, found {}", depth + 2, V::DEPTH + 1);
            return Error::invalid(problem, Location::caller());
        }
        let levels: Vec<&[u32]> = levels.into_iter().map(Offsets::as_slice).collect();
        Ok((0..levels[0].len() - 1).map(|row| V::join(&levels, &self.scalars, row)).collect())
    }
}

/// An [`Element`], or a `Vec` of these to any depth.
pub trait NestedVec: Sized {
    /// The element at the bottom.
    type Scalar: Element;
    /// How many `Vec`s deep that is.
    const DEPTH: usize;

    /// Adds its length to the first of `levels`, and so on down.
    #[doc(hidden)]
    fn split(&self, levels: &mut [Vec<usize>], scalars: &mut Vec<Self::Scalar>);

    /// The one at `index` of the first of `levels`.
    #[doc(hidden)]
    fn join(levels: &[&[u32]], scalars: &[Self::Scalar], index: usize) -> Self;
}

impl<T: Element> NestedVec for T {
    type Scalar = T;
    const DEPTH: usize = 0;

    fn split(&self, _: &mut [Vec<usize>], scalars: &mut Vec<T>) {
        scalars.push(*self);
    }

    fn join(_: &[&[u32]], scalars: &[T], index: usize) -> T {
        scalars[index]
    }
}

impl<V: NestedVec> NestedVec for Vec<V> {
    type Scalar = V::Scalar;
    const DEPTH: usize = V::DEPTH + 1;

    fn split(&self, levels: &mut [Vec<usize>], scalars: &mut Vec<V::Scalar>) {
        levels[0].push(self.len());
        self.iter().for_each(|inner| inner.split(&mut levels[1..], scalars));
    }

    fn join(levels: &[&[u32]], scalars: &[V::Scalar], index: usize) -> Self {
        (levels[0][index]..levels[0][index + 1])
            .map(|k| V::join(&levels[1..], scalars, k as usize))
            .collect()
    }
}

impl Lists {
    /// Blank items inside these levels, from the outermost.
    pub fn in_host_levels(
        device: &Device,
        levels: Vec<Offsets>,
        features: u32,
        at: SourceLine,
    ) -> Result<Self> {
        let mut outer = levels
            .into_iter()
            .map(|offsets| Rows::upload(device, offsets))
            .collect::<Result<Vec<_>>>()?;
        let rows = outer.pop().expect("there is a level");
        Ok(Self { outer, ..rows.blank(features, at)? })
    }

    /// Brings the offsets of every level to the host, and these `columns` of the scalars.
    pub fn read_levels<S: Send + 'static>(
        &self,
        columns: &[Column],
        at: SourceLine,
        decode: impl Decode<S>,
    ) -> Pending<(Vec<Offsets>, S)> {
        let ends: Vec<_> =
            self.levels().map(|rows| (rows.offsets.view(1, 1), &rows.rows)).collect();
        let (depth, scalars) =
            (ends.len(), columns.iter().map(|column| (column, &self.scalars.extent)));
        let parts: Vec<_> = ends.iter().map(|(ends, rows)| (ends, *rows)).chain(scalars).collect();
        self.rows.device.backend().read(&parts, at, move |parts: &[&[u8]]| {
            let levels =
                parts[..depth].iter().map(|ends| Offsets::from_ends(bytemuck::cast_slice(ends)));
            (levels.collect(), decode(&parts[depth..]))
        })
    }
}

/// # To and from the host
impl<T: Element> Ragged<T> {
    /// Copies `Vec`s of any depth to a device, as a nested array with one feature.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let books = sprag::Ragged::from_nested(&device, &[vec![vec![3, 1], vec![]], vec![vec![2]]])?;
    /// let sorted: Vec<Vec<Vec<i32>>> = books.sort_rows()?.read_host().wait()?.to_nested()?;
    /// assert_eq!(sorted, [vec![vec![1, 3], vec![]], vec![vec![2]]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn from_nested<V: NestedVec<Scalar = T>>(device: &Device, rows: &[Vec<V>]) -> Result<Self> {
        let (mut lengths, mut scalars) = (vec![Vec::new(); V::DEPTH + 1], Vec::new());
        rows.iter().for_each(|row| row.split(&mut lengths, &mut scalars));
        let levels = lengths.into_iter().map(|lengths| Offsets::from_lengths(lengths.into_iter()));
        Self::from_host(
            device,
            &HostRagged { levels: levels.collect::<Result<_>>()?, features: 1, scalars },
        )
    }

    /// Copies what [`read_host`](Self::read_host) gave to a device, which may be another one.
    #[track_caller]
    pub fn from_host(device: &Device, host: &HostRagged<T>) -> Result<Self> {
        let blank = Lists::in_host_levels(
            device,
            host.levels.clone(),
            host.features as u32,
            Location::caller(),
        )?;
        Ok(blank.with_scalars(device.array(&host.scalars)?.flat()?.clone()).typed())
    }

    /// Brings the scalars of each row to the host, item after item.
    #[track_caller]
    pub fn read(&self) -> Pending<Vec<Vec<T>>> {
        self.read_host().and_then(|host| Ok(host.to_rows()))
    }

    /// Brings the whole array to the host, computing it first if it is lazy.
    #[track_caller]
    pub fn read_host(&self) -> Pending<HostRagged<T>> {
        let host = self.with(|lists, at| {
            let features = lists.features as usize;
            let parts = lists.read_levels(&lists.flat().columns(at)?, at, T::decode);
            Ok(parts
                .and_then(move |(levels, scalars)| Ok(HostRagged { levels, features, scalars })))
        });
        Pending::try_start(|| host)
    }
}
