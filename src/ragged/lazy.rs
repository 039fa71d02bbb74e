//! The elementwise steps, which do no work yet and fuse into the row operation that follows.

use super::{ItemPosition, Ragged};
use crate::{Array, Element, IntoExpr};

/// # Elementwise work
///
/// These are lazy. A shape that does not fit is an error from the call that runs them, or if only
/// the device knows it, from reading the result.
impl<T: Element> Ragged<T> {
    /// `function` of each scalar, in the same shape.
    #[track_caller]
    pub fn map<U: Element, R: IntoExpr<U>>(
        &self,
        function: impl FnOnce(T::Expr) -> R,
    ) -> Ragged<U> {
        self.map_indexed(|scalar, _| function(scalar))
    }

    /// `function` of each scalar and of its position.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let rows = sprag::Ragged::from_rows(&device, &[vec![0u32, 0], vec![0]])?;
    /// let labels = rows.map_indexed(|_, at| 10 * at.row + at.place);
    /// assert_eq!(labels.read().wait()?, [vec![0, 1], vec![10]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn map_indexed<U: Element, R: IntoExpr<U>>(
        &self,
        function: impl FnOnce(T::Expr, ItemPosition) -> R,
    ) -> Ragged<U> {
        self.derive(|lists, at| {
            lists.generate(at, |position| {
                U::split(function(T::join(&mut lists.own(position)), position).into_expr())
            })
        })
    }

    /// Pairs of scalars from arrays of the same shape. Rows that differ are a
    /// [`RowMismatch`](crate::Error::RowMismatch) that names the first.
    #[track_caller]
    pub fn zip<U: Element>(&self, other: &Ragged<U>) -> Ragged<(T, U)> {
        let other = other.lists();
        self.derive(|lists, at| lists.zip(&other?, at))
    }

    /// Pairs each item with its row's item of `values`, which has a scalar for each row and
    /// feature, as a reduction does. For one value a row, pass `values.repeat_each(features)`.
    #[track_caller]
    pub fn zip_rows<U: Element>(&self, values: &Array<U>) -> Ragged<(T, U)> {
        self.derive(|lists, at| lists.zip_rows(values.flat()?, at))
    }

    /// Pairs every feature of an item with its value in `values`, which has the same rows and one
    /// feature.
    #[track_caller]
    pub fn zip_items<U: Element>(&self, values: &Ragged<U>) -> Ragged<(T, U)> {
        let values = values.lists();
        self.derive(|lists, at| lists.zip_items(&values?, at))
    }

    /// Pairs each scalar with its feature's value, of which there must be one for each feature.
    #[track_caller]
    pub fn zip_features<U: Element>(&self, values: &Array<U>) -> Ragged<(T, U)> {
        self.derive(|lists, at| lists.zip_features(values.flat()?, at))
    }

    /// The same rows with other items, which must be as many, and may have other features.
    #[track_caller]
    pub fn with_items<U: Element>(&self, items: impl Into<super::Chunks<U>>) -> Ragged<U> {
        self.derive(|lists, at| {
            Ok(super::Lists { outer: lists.outer.clone(), ..items.into().divide(&lists.rows, at)? })
        })
    }
}

impl<A: Element, B: Element> Ragged<(A, B)> {
    /// The two sides of an array of pairs, without a copy.
    #[track_caller]
    pub fn unzip(&self) -> (Ragged<A>, Ragged<B>) {
        let sides = self.with(|lists, _| Ok(lists.unzip(A::types().len())));
        (Ragged::of(sides.clone().map(|[a, _]| a)), Ragged::of(sides.map(|[_, b]| b)))
    }
}
