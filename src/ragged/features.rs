//! The feature axis: views of it, writing to those, and kernels that see several features at once.

use super::chunks::feature_count;
use super::lists::Lists;
use super::{Chunks, ItemPosition, Ragged, Selection};
use crate::array::{Flat, store};
use crate::backend::{Column, Extent};
use crate::error::SourceLine;
use crate::{Element, Error, Expr, IntoExpr, Number, Result, Traced, Type, Var, lit};

impl Lists {
    fn feature_indices(&self, selection: &Selection, at: SourceLine) -> Result<Flat> {
        selection.indices(&Flat::blank(&self.rows.device, &Extent::exactly(self.features)), at)
    }

    pub fn select_features(&self, selection: &Selection, at: SourceLine) -> Result<Self> {
        let chosen = self.feature_indices(selection, at)?;
        self.reshaped(&self.rows, chosen.extent.capacity, at)?
            .generate(at, |p| self.get(p.row, p.item, chosen.word(p.feature)).rest())
    }

    /// The indices of the features to write, which must be `count`, and differ.
    fn targets(&self, selection: &Selection, count: usize, at: SourceLine) -> Result<Flat> {
        let targets = self.feature_indices(selection, at)?;
        Error::check_features(targets.extent.capacity as usize, count, at)?;
        if selection.repeats() > 1 {
            return Error::invalid(
                "found a feature twice among those to write, expected each once",
                at,
            );
        }
        Ok(targets)
    }

    /// Columns of the scalars that nothing else holds.
    fn own_columns(&mut self, at: SourceLine) -> Result<Vec<Column>> {
        if self.scalars.needs_rows() {
            *self = self.collect(at)?;
        }
        Ok(self.scalars.reserve(0, at)?.to_vec())
    }

    /// A blank of this shape, which holds none of the scalars.
    fn outline(&self) -> Self {
        self.with_scalars(Flat::blank(&self.rows.device, &self.scalars.extent))
    }

    fn assign_features(
        &mut self,
        selection: &Selection,
        values: &Self,
        at: SourceLine,
    ) -> Result<()> {
        let targets = self.targets(selection, values.features as usize, at)?;
        let rows = self.outline().aligned(values, at)?.rows;
        let (columns, values) = (self.own_columns(at)?, values.in_rows(&rows, at)?);
        values.for_each(at, |p| {
            store(&columns, self.index(p.item, targets.word(p.feature)), values.own(p).rest())
        })
    }
}

/// # Features
///
/// Like a new element type, a new feature count compiles new kernels.
impl<T: Element> Ragged<T> {
    /// A lazy view of the chosen features, which must exist.
    #[track_caller]
    pub fn select_features(&self, features: impl Into<Selection>) -> Self {
        self.derive(|lists, at| lists.select_features(&features.into(), at))
    }

    /// Replaces the chosen features by `values`, which have the same rows, and leaves the others.
    ///
    /// It is one pass over those features. If another array shares the items, as `values` do if
    /// they are a lazy view of them, they are first copied.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let mut items = sprag::Ragged::from_items(&device, 3, &[vec![[1, 2, 3]], vec![[4, 5, 6]]])?;
    /// items.assign_features(1.., &(items.select_features(1..) * 10))?;
    /// assert_eq!(items.read().wait()?, [[1, 20, 30], [4, 50, 60]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn assign_features(&mut self, features: impl Into<Selection>, values: &Self) -> Result<()> {
        let values = values.lists()?;
        self.change(|lists, at| lists.assign_features(&features.into(), &values, at))
    }

    /// Replaces the `N` chosen features of each item by `function` of them, and leaves the others.
    /// It is one kernel, in place unless another array shares the items.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let mut items = sprag::Ragged::from_items(&device, 3, &[vec![[1, 2, 3]], vec![[4, 5, 6]]])?;
    /// let shifts = device.array(&[10, 20])?;
    /// items.update_features([0, 2], |[x, y], at| [y + shifts.at(at.row), x])?;
    /// assert_eq!(items.read().wait()?, [[13, 2, 1], [26, 5, 4]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn update_features<const N: usize, R: IntoExpr<[T; N]>>(
        &mut self,
        features: impl Into<Selection>,
        function: impl FnOnce([T::Expr; N], ItemPosition) -> R,
    ) -> Result<()> {
        let features = features.into();
        self.change(|lists, at| {
            lists.targets(&features, N, at)?;
            let (targets, columns) =
                (features.to_list(lists.features as usize), lists.own_columns(at)?);
            lists.rows.blank(1, at)?.for_each(at, |p| {
                let indices: [_; N] =
                    std::array::from_fn(|k| lists.index(p.item, (targets[k] as u32).capture()));
                let new = function(indices.map(|index| T::join(&mut lists.scalars.get(index))), p)
                    .into_expr();
                indices
                    .into_iter()
                    .zip(new)
                    .for_each(|(index, scalar)| store(&columns, index, T::split(scalar)));
            })
        })
    }

    /// Each item as one element, so that a closure sees all `N` features at once. This is lazy.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let points = sprag::Ragged::from_items(&device, 2, &[vec![[3.0f32, 4.0]], vec![]])?;
    /// let distances = points.pack_features().map(|[x, y]| x.hypot(y));
    /// assert_eq!(distances.read().wait()?, [vec![5.0], vec![]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn pack_features<const N: usize>(&self) -> Ragged<[T; N]> {
        self.derive(|lists, at| {
            lists.require_features(feature_count(N)?, at)?;
            let item = |p: ItemPosition| {
                (0..N as u32).flat_map(|k| lists.get(p.row, p.item, lit(k)).rest()).collect()
            };
            lists.reshaped(&lists.rows, 1, at)?.generate(at, item)
        })
    }
}

impl<T: Element, const N: usize> Ragged<[T; N]> {
    /// The parts of each element as `N` features in its place. This is lazy.
    #[track_caller]
    pub fn unpack_features(&self) -> Ragged<T> {
        self.derive(|lists, at| {
            let features = feature_count(N.saturating_mul(lists.features as usize))?;
            lists.reshaped(&lists.rows, features, at)?.generate(at, |p| {
                let (index, part) = super::rows::split(p.index, N as u32);
                let parts = <[T; N]>::join(&mut lists.scalars.get_if(None, index, Some(p.row)));
                T::split((1..N).fold(parts[0], |chosen, k| {
                    part.eq(lit(k as u32)).select::<T>(parts[k], chosen)
                }))
            })
        })
    }
}

impl<T: Number> Ragged<T> {
    /// Each item times a matrix, which has a chunk of weights for each of its features. The result
    /// has as many features as a chunk has weights, and is lazy. If those are several, lazy items are
    /// first stored. Products are added in order, and those of `f16`s as `f32`s.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let items = sprag::Ragged::from_items(&device, 2, &[vec![[1, 10]], vec![]])?;
    /// let weights = device.array(&[1, 2, 3, 4, 5, 6])?;
    /// assert_eq!(items.matmul(weights.chunks(3)).read().wait()?, [vec![41, 52, 63], vec![]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn matmul(&self, weights: impl Into<Chunks<T>>) -> Self {
        let product = if T::TYPE == Type::F16 { product::<T, f32> } else { product::<T, T> };
        self.derive(|lists, at| product(lists, &weights.into(), at))
    }
}

/// The products of items and weights of type `T`, added up in the type `W`.
fn product<T: Number, W: Number>(
    items: &Lists,
    weights: &Chunks<T>,
    at: SourceLine,
) -> Result<Lists> {
    let (weights, outputs) = weights.parts()?;
    items.scalars.require_same_device(weights, at)?;
    let weights = weights
        .with_len(Extent::try_new(u64::from(items.features) * u64::from(outputs))?.capacity, at)?;
    // Each scalar is read once for each output.
    let items = if outputs > 1 { &items.collect(at)? } else { items };
    items.reshaped(&items.rows, outputs, at)?.generate(at, |p| {
        let sum = Var::<W>::new(lit(W::ZERO));
        items.for_features(|feature| {
            let factors = [
                items.get(p.row, p.item, feature),
                weights.get(feature * lit(outputs) + p.feature),
            ];
            let [scalar, weight]: [Expr<W>; 2] =
                factors.map(|mut factor| T::join(&mut factor).cast());
            sum.update(|sum| sum + scalar * weight);
        });
        sum.get().cast::<T>().handles()
    })
}
