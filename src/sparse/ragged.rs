//! A matrix as a ragged array of columns and values, and back.

use std::panic::Location;
use std::sync::Arc;

use super::entries::{Entries, require_shape};
use super::pattern::{Pattern, Positions, Tier};
use super::tensor::Tensor;
use super::{Format, Level, Sparse, Width};
use crate::{Element, Error, Ragged, Result};

/// # Rows
impl<T: Element> Sparse<T> {
    /// The column and the value of each entry of a matrix, row by row. For [CSR](Format::csr)
    /// itself, nothing is copied.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let a = sprag::Sparse::from_dense(&[1, 3], &device.array(&[2.0f32, 0.0, 2.0])?, &sprag::Format::csr())?;
    /// let (_, scores) = a.to_ragged()?.unzip();
    /// let attention = a.with_values(&scores.softmax_rows()?.flatten())?;
    /// assert_eq!(attention.to_dense()?.read().wait()?, [0.5, 0.0, 0.5]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn to_ragged(&self) -> Result<Ragged<(u32, T)>> {
        let at = Location::caller();
        self.tensor.matrix_shape(at)?;
        let entries = self.tensor.along(0, at)?;
        let items = entries.with_dimensions(&[1]).items(at)?;
        Ok(entries.rows(0, at)?.blank(1, at)?.with_scalars(items).typed())
    }

    /// The matrix with these rows of columns and values, in one pass that checks the columns. Those
    /// may be in any order and repeat, so it is CSR with an unordered and non-unique last level.
    ///
    /// ```
    /// use sprag::{Format, Sparse, descending};
    /// # let device = sprag::Device::auto()?;
    /// let a = Sparse::from_dense(&[1, 4], &device.array(&[3, 9, 0, 5])?, &Format::csr())?;
    /// let top_two = a.to_ragged()?.sort_rows_by_key(|(_, v)| descending(v))?.select_items(..2)?;
    /// assert_eq!(Sparse::from_ragged(&top_two, 4)?.to_dense()?.read().wait()?, [0, 9, 0, 5]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](Error::InvalidArgument) if the rows are nested or only the device knows
    /// how many there are, and [`FeatureMismatch`](Error::FeatureMismatch) unless an item has one feature.
    #[track_caller]
    pub fn from_ragged(rows: &Ragged<(u32, T)>, columns: usize) -> Result<Self> {
        let (at, lists) = (Location::caller(), rows.lists()?);
        lists.require_features(1, at)?;
        let (rows, device) = (lists.rows.clone(), &lists.rows.device);
        if !lists.outer.is_empty() || rows.rows.count.is_some() {
            return Error::invalid("expected one level of rows, whose number the host knows", at);
        }
        let shape = [rows.rows.capacity as usize, columns];
        require_shape(&shape)?;
        let entries = Entries::checked(&[columns], &lists.flat(), at)?;
        let coordinates = entries.axes[0].listed(at)?.columns(at)?[0].clone();
        let positions = Some(Positions::store(rows.clone(), Width::U32, at)?);
        let tiers = vec![
            Tier::dense(shape[0] as u32, &Pattern::entries_of(device, &[]), at)?,
            Tier { positions, ..Tier::sparse(columns as u32, &rows.items, coordinates) },
        ];
        let format = Format::of([Level::dense(0), Level::compressed(1).unordered().non_unique()]);
        let values = entries.values.sibling(&rows.items, &entries.values.columns(at)?);
        Ok(Tensor::new(&shape, format, Arc::new(Pattern::new(device, tiers, false)), values)
            .typed())
    }
}
