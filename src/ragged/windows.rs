//! Rows as windows, for a user's kernel to loop over.

use super::Ragged;
use crate::{Array, Element, Expr, IntoExpr, Window, lit};

/// The rows of a ragged array, for any kernel to read. See [`Ragged::windows`].
#[derive(Clone, Debug)]
pub struct RowWindows<T> {
    scalars: Array<T>,
    /// Where each row starts and ends among those.
    bounds: Array<(u32, u32)>,
}

impl<T: Element> RowWindows<T> {
    /// The scalars of a row, item after item. One out of range is an
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange).
    #[track_caller]
    pub fn at(&self, row: impl IntoExpr<u32>) -> Window<'_, T> {
        let (start, end) = self.bounds.at(row);
        self.scalars.window(start, end)
    }
}

/// # Your own loops
///
/// One thread goes through a whole row, so a long one holds the others up. Where a reduction or a
/// scan can do the job, it is faster.
impl<T: Element> Ragged<T> {
    /// The rows, for a closure to read by their index.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let neighbours = sprag::Ragged::from_rows(&device, &[vec![1u32, 2], vec![], vec![0]])?;
    /// let rows = neighbours.windows();
    /// let second_degrees = neighbours.map(|node| rows.at(node).len());
    /// assert_eq!(second_degrees.read().wait()?, [vec![0, 1], vec![], vec![2]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn windows(&self) -> RowWindows<T> {
        let bounds = self.with(|lists, at| {
            let ends = |row| {
                [lists.rows.start(row), lists.rows.end(row)].map(|item| item * lit(lists.features))
            };
            lists.rows.each_row().generate(at, |row| <[u32; 2]>::split(ends(row)))
        });
        RowWindows { scalars: self.flatten(), bounds: Array::new(bounds) }
    }

    /// `function` of the scalars of each row, and of its index. This is lazy.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let digits = sprag::Ragged::from_rows(&device, &[vec![4u32, 2], vec![]])?;
    /// let numbers = digits.map_rows(|row, _| row.fold(0u32, |number, digit| 10 * number + digit));
    /// assert_eq!(numbers.read().wait()?, [42, 0]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn map_rows<U: Element, R: IntoExpr<U>>(
        &self,
        function: impl FnOnce(Window<'_, T>, Expr<u32>) -> R,
    ) -> Array<U> {
        let RowWindows { scalars, bounds } = self.windows();
        bounds.map_indexed(|(start, end), row| function(scalars.window(start, end), row.index))
    }
}
