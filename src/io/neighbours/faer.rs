//! Conversions from and to the `faer` crate's compressed matrices.

use ::faer::Index;
use ::faer::sparse::{
    SparseColMat, SparseColMatRef, SparseRowMat, SparseRowMatRef, SymbolicSparseRowMat,
};

use super::{from_matrix, widen};
use crate::{Device, Element, Format, HostCsr, Pending, Result, Sparse};

impl<T: Element> Sparse<T> {
    /// Copies a `faer` matrix of compressed columns to a device, as CSC. This needs the feature
    /// `faer`.
    ///
    /// ```
    /// use faer::sparse::{SparseColMat, Triplet};
    /// # let device = sprag::Device::auto()?;
    /// let a = SparseColMat::try_new_from_triplets(2, 3, &[Triplet::new(1u32, 2, 5.0f32)]).unwrap();
    /// let on_device = sprag::Sparse::from_faer(&device, a.as_ref())?;
    /// assert_eq!(on_device.read_faer().wait()?[(1, 2)], 5.0);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Sparse::from_host`].
    #[track_caller]
    pub fn from_faer<I: Index>(device: &Device, matrix: SparseColMatRef<'_, I, T>) -> Result<Self> {
        Ok(Self::from_faer_rows(device, matrix.transpose())?.transpose())
    }

    /// Like [`from_faer`](Self::from_faer), from compressed rows to CSR.
    ///
    /// # Errors
    ///
    /// Those of [`Sparse::from_host`].
    #[track_caller]
    pub fn from_faer_rows<I: Index>(
        device: &Device,
        matrix: SparseRowMatRef<'_, I, T>,
    ) -> Result<Self> {
        let entries = matrix.triplet_iter().map(|entry| ([entry.row, entry.col], *entry.val));
        from_matrix(device, [matrix.nrows(), matrix.ncols()], entries, &Format::csr())
    }

    /// Brings a matrix of any format to the host, as `faer`'s compressed columns. This needs the
    /// feature `faer`.
    #[track_caller]
    pub fn read_faer(&self) -> Pending<SparseColMat<usize, T>> {
        self.transpose().read_faer_rows().and_then(|rows| Ok(rows.into_transpose()))
    }

    /// Like [`read_faer`](Self::read_faer), as compressed rows.
    #[track_caller]
    pub fn read_faer_rows(&self) -> Pending<SparseRowMat<usize, T>> {
        self.read_csr().and_then(
            |HostCsr { shape: [height, width], positions, columns, values }| {
                let (positions, columns) = (widen(positions), widen(columns));
                let pattern =
                    SymbolicSparseRowMat::new_checked(height, width, positions, None, columns);
                Ok(SparseRowMat::new(pattern, values))
            },
        )
    }
}
