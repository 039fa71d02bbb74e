//! Conversions from and to the `sprs` crate's compressed matrices.

use ::sprs::{CsMat, CsMatViewI, SpIndex};

use super::{from_matrix, widen};
use crate::{Device, Element, Format, HostCsr, Pending, Result, Sparse};

impl<T: Element> Sparse<T> {
    /// Copies an `sprs` matrix to a device, as CSR or CSC, whichever it is. This needs the feature
    /// `sprs`.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let a = sprs::CsMat::new((2, 3), vec![0, 1, 2], vec![2, 0], vec![5.0f32, 7.0]);
    /// let on_device = sprag::Sparse::from_sprs(&device, a.view())?;
    /// assert_eq!(on_device.transpose().read_sprs().wait()?, a.transpose_view().to_csr());
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Sparse::from_host`].
    #[track_caller]
    pub fn from_sprs<I: SpIndex, P: SpIndex>(
        device: &Device,
        matrix: CsMatViewI<'_, T, I, P>,
    ) -> Result<Self> {
        let format = if matrix.is_csr() { Format::csr() } else { Format::csc() };
        let entries =
            matrix.iter().map(|(&value, (row, column))| ([row.index(), column.index()], value));
        from_matrix(device, matrix.shape().into(), entries, &format)
    }

    /// Brings a matrix of any format to the host, as an `sprs` matrix in CSR. This needs the feature
    /// `sprs`.
    #[track_caller]
    pub fn read_sprs(&self) -> Pending<CsMat<T>> {
        self.read_csr().and_then(|HostCsr { shape, positions, columns, values }| {
            Ok(CsMat::new(shape.into(), widen(positions), widen(columns), values))
        })
    }
}
