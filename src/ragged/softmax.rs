//! Rows of logits: softmax, its logarithm, log-sum-exp and sampling. `f16`s are worked on as `f32`s.

use super::Ragged;
use super::lists::Lists;
use crate::array::widened;
use crate::{Array, Expr, Float, Max, Random, Result, Sum, Type, lit};

/// # Softmax
///
/// Each works on every row and feature by itself. An item of minus infinity has no chance, and a
/// NaN makes its whole row NaN.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let logits = sprag::Ragged::from_rows(&device, &[vec![2.0f32, 9.0, 2.0], vec![4.0]])?;
/// let allowed = logits.masked(&logits.map(|logit| logit.lt(3.0)));
/// assert_eq!(allowed.softmax_rows()?.read().wait()?, [vec![0.5, 0.0, 0.5], vec![0.0]]);
/// let choices = allowed.sample_rows(7)?.read().wait()?;
/// assert!(matches!(choices[..], [Some(0 | 2), None]));
/// # Ok::<(), sprag::Error>(())
/// ```
impl<T: Float> Ragged<T> {
    /// Minus infinity in place of each item whose flag in `mask` is off. The mask has the same rows,
    /// and either one feature or as many as this array. This is lazy.
    #[track_caller]
    pub fn masked(&self, mask: &Ragged<bool>) -> Self {
        let pairs =
            if mask.feature_count() == Ok(1) { self.zip_items(mask) } else { self.zip(mask) };
        pairs.map(|(logit, is_allowed)| is_allowed.select::<T>(logit, lit(T::LOWEST)))
    }

    /// Each item's exponential over the sum of those of its row. That is two reductions, and the
    /// result is lazy. A row in which nothing has a chance is all zeros.
    #[track_caller]
    pub fn softmax_rows(&self) -> Result<Self> {
        widened!(self.softmax_as())
    }

    /// The logarithm of [`softmax_rows`](Self::softmax_rows), without its underflow.
    #[track_caller]
    pub fn log_softmax_rows(&self) -> Result<Self> {
        widened!(self.log_softmax_as())
    }

    /// The logarithm of the sum of each row's exponentials, without their overflow. It is minus
    /// infinity for an empty row.
    #[track_caller]
    pub fn logsumexp_rows(&self) -> Result<Array<T>> {
        widened!(self.logsumexp_as())
    }

    /// The place of one item in each row, drawn with the chances of its
    /// [softmax](Self::softmax_rows). It is `None` if nothing has a chance, or those are NaN.
    ///
    /// The draws depend only on `seed` and on the flat index of each scalar, as with [`Random`].
    #[track_caller]
    pub fn sample_rows(&self, seed: u64) -> Result<Array<Option<u32>>> {
        self.sample_rows_with(|index| Random::new(seed, index))
    }

    /// Like [`sample_rows`](Self::sample_rows), from the generator that `random` gives for the flat
    /// index of each scalar. For new draws in each replay of a plan, [split](Random::split) it by
    /// a [`Param`](crate::Param).
    #[track_caller]
    pub fn sample_rows_with(
        &self,
        random: impl FnOnce(Expr<u32>) -> Random,
    ) -> Result<Array<Option<u32>>> {
        widened!(self.sample_as(random))
    }

    /// The greatest of each row, and each item less that. Where it is minus infinity, so are they.
    #[track_caller]
    fn shifted<W: Float>(&self) -> Result<(Array<W>, Ragged<W>)> {
        // Several kernels subtract the peak, and must each find the very same item there.
        let logits = self.compute::<T>(Lists::settled)?.map(Expr::cast::<W>);
        let peaks = logits.reduce_rows(Max)?;
        let lower = |(logit, peak): (Expr<W>, Expr<W>)| {
            logit - peak.eq(lit(W::LOWEST)).select::<W>(lit(W::ZERO), peak)
        };
        Ok((peaks.clone(), logits.zip_rows(&peaks).map(lower)))
    }

    #[track_caller]
    fn softmax_as<W: Float>(&self) -> Result<Self> {
        let weights = self.shifted::<W>()?.1.map(Expr::exp);
        Ok(weights
            .zip_rows(&weights.reduce_rows(Sum)?)
            .map(|(weight, sum)| (weight / at_least_one(sum)).cast::<T>()))
    }

    #[track_caller]
    fn log_softmax_as<W: Float>(&self) -> Result<Self> {
        let (_, shifted) = self.shifted::<W>()?;
        let logs = shifted.map(Expr::exp).reduce_rows(Sum)?.map(|sum| at_least_one(sum).ln());
        Ok(shifted.zip_rows(&logs).map(|(logit, log)| (logit - log).cast::<T>()))
    }

    #[track_caller]
    fn logsumexp_as<W: Float>(&self) -> Result<Array<T>> {
        let (peaks, shifted) = self.shifted::<W>()?;
        let pairs = peaks.zip(&shifted.map(Expr::exp).reduce_rows(Sum)?);
        pairs
            .map(|(peak, sum)| peak.is_finite().select::<W>(peak + sum.ln(), peak).cast::<T>())
            .collect()
    }

    /// Each item waits for an exponential time at the rate of its weight, and the first wins.
    #[track_caller]
    fn sample_as<W: Float>(
        &self,
        random: impl FnOnce(Expr<u32>) -> Random,
    ) -> Result<Array<Option<u32>>> {
        let (peaks, shifted) = self.shifted::<W>()?;
        let speeds = shifted.map_indexed(|logit, position| {
            // Short waits decide a long row, so those have all 32 bits. None is zero or infinite.
            let number = |value| lit(W::from_f64(value));
            let bits = random(position.index).bits().min(lit(0xffff_ff00));
            let fraction = (bits.cast::<W>() + number(0.5)) * number(-(2f64.powi(-32)));
            logit.exp() / -fraction.ln_1p()
        });
        speeds
            .argmax_rows()?
            .zip(&peaks)
            .map(|(place, peak)| place.filter(|_| peak.is_finite()))
            .collect()
    }
}

/// A row's sum includes the one of its greatest item, unless nothing in it has a chance.
fn at_least_one<W: Float>(sum: Expr<W>) -> Expr<W> {
    sum.max(lit(W::ONE))
}
