//! Arrays that come from a formula. They are lazy, and take no memory until they are stored.

use std::panic::Location;

use super::{Array, Flat};
use crate::backend::Extent;
use crate::{Device, Element, Error, Expr, Float, IntoExpr, Number, Result, Type, lit};

impl Device {
    /// The lazy array of `function` at each index below `len`.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// assert_eq!(device.tabulate(4, |i| i * i).read().wait()?, [0, 1, 4, 9]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn tabulate<T: Element, R: IntoExpr<T>>(
        &self,
        len: usize,
        function: impl FnOnce(Expr<u32>) -> R,
    ) -> Array<T> {
        let at = Location::caller();
        let indices = Extent::try_new(len as u64)
            .and_then(|extent| Flat::tabulate(self, extent, at, |b| vec![b.index()]));
        Array::<u32>::new(indices).map(function)
    }

    /// `len` copies of `value`.
    #[track_caller]
    pub fn fill<T: Element>(&self, len: usize, value: T) -> Array<T> {
        self.tabulate(len, |_| value.capture())
    }

    /// `len` elements whose scalars are all zero. For an option, that is `None`.
    #[track_caller]
    pub fn zeros<T: Element>(&self, len: usize) -> Array<T> {
        self.fill(len, T::all_zeros())
    }

    /// The numbers from `start` in steps of `step`, which stop short of `end`.
    ///
    /// A step of zero, or a number that is not finite, is an [`Error::InvalidArgument`].
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// assert_eq!(device.arange(7, -2, -3).read().wait()?, [7, 4, 1]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn arange<T: Number>(&self, start: T, end: T, step: T) -> Array<T> {
        match steps(start, end, step, Location::caller()) {
            Ok(len) if T::TYPE == Type::F16 => {
                self.tabulate(len, |i| nth::<f32, T>(start, step, i))
            }
            Ok(len) => self.tabulate(len, |i| nth::<T, T>(start, step, i)),
            Err(error) => Array::new(Err(error)),
        }
    }

    /// `len` evenly spaced numbers. The first is exactly `start`, and the last exactly `end`.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// assert_eq!(device.linspace(0.0f32, 1.0, 3).read().wait()?, [0.0, 0.5, 1.0]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn linspace<T: Float>(&self, start: T, end: T, len: usize) -> Array<T> {
        let Some([first, last]) = finite([start, end]) else {
            let problem = format!("found the ends {start:?} and {end:?}, expected finite numbers");
            return Array::new(Err(Error::InvalidArgument { problem, at: Location::caller() }));
        };
        match T::TYPE {
            Type::F16 => self.spaced::<f32>(first, last, len).map(Expr::cast::<T>),
            _ => self.spaced::<T>(first, last, len),
        }
    }

    /// Each number is measured from the nearer end, so that neither the span nor a step overflows.
    #[track_caller]
    fn spaced<T: Float>(&self, start: f64, end: f64, len: usize) -> Array<T> {
        let gaps = len.saturating_sub(1) as u32;
        let step = if gaps > 1 { end / f64::from(gaps) - start / f64::from(gaps) } else { 0.0 };
        let [start, end, step] = [start, end, step].map(T::from_f64);
        self.tabulate(len, |i| {
            let (up, down) = (i.cast::<T>() * step + start, -(gaps - i).cast::<T>() * step + end);
            (i * lit(2)).le(gaps).select::<T>(up, down)
        })
    }
}

/// `start + i * step`, worked out in the type `W`.
fn nth<W: Number, T: Number>(start: T, step: T, i: Expr<u32>) -> Expr<T> {
    (i.cast::<W>() * step.capture().cast::<W>() + start.capture().cast::<W>()).cast()
}

/// These numbers, if they are finite floats.
pub(super) fn finite<T: Number, const N: usize>(numbers: [T; N]) -> Option<[f64; N]> {
    let floats = numbers.map(|number| T::TYPE.float(number.to_lane()).unwrap_or(f64::NAN));
    floats.iter().all(|float| float.is_finite()).then_some(floats)
}

/// How many steps from `start` stop short of `end`.
fn steps<T: Number>(start: T, end: T, step: T, at: crate::SourceLine) -> Result<usize> {
    let floats = finite([start, end, step]);
    if step == T::ZERO || (T::TYPE.is_float() && floats.is_none()) {
        let problem = format!(
            "found {start:?} to {end:?} in steps of {step:?}, expected finite numbers and a step that is not zero"
        );
        return Err(Error::InvalidArgument { problem, at });
    }
    let Some([start, end, step]) = floats else {
        let [start, end, step] = [start, end, step].map(|number| T::TYPE.integer(number.to_lane()));
        let span = ((end - start) * step.signum()).max(0).unsigned_abs();
        return Ok(span.div_ceil(step.unsigned_abs()).try_into().unwrap_or(usize::MAX));
    };
    // Rounding must not bring the last number up to the end.
    let len = ((end - start) / step).ceil();
    let last = finite([T::from_f64(start + (len - 1.0) * step)]);
    Ok((if last == Some([end]) { len - 1.0 } else { len }) as usize)
}
