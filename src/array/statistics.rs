//! The reductions of floats that a plain sum would get wrong. `f16`s are worked on as `f32`s.

use super::{Array, Groups};
use crate::{Expr, Float, Result, Sum, Type, lit, operator};

/// Calls a method with the type to work in.
macro_rules! widened {
    ($self:ident.$method:ident($($arg:expr),*)) => {
        if T::TYPE == Type::F16 { $self.$method::<f32>($($arg),*) } else { $self.$method::<T>($($arg),*) }
    };
}

pub(crate) use widened;

impl<T: Float> Groups<T> {
    #[track_caller]
    pub fn mean(&self) -> Result<Array<Option<T>>> {
        widened!(self.mean_as())
    }

    #[track_caller]
    pub fn variance(&self, lost_freedom: u32) -> Result<Array<Option<T>>> {
        widened!(self.variance_as(lost_freedom))
    }

    #[track_caller]
    pub fn norm(&self) -> Result<Array<T>> {
        widened!(self.norm_as())
    }

    /// Large items are scaled down in a sum of their own, which no number of them can overflow.
    #[track_caller]
    fn mean_as<W: Float>(&self) -> Result<Array<Option<T>>> {
        let [large, scale] =
            [2f64.powi(64), 2f64.powi(40)].map(|power| move || lit(W::from_f64(power)));
        let parts = self.map(|item| {
            let (item, zero) = (item.cast::<W>(), lit(W::ZERO));
            item.abs().lt(large()).select::<[W; 2]>([item, zero], [zero, item / scale()])
        });
        parts.reduce_then(Sum, |[plain, scaled], group| {
            let len = self.by.len(group);
            let count = len.cast::<W>();
            len.gt(lit(0)).then_some((plain / count + scaled / count * scale()).cast::<T>())
        })
    }

    /// Merges counts, means and sums of squared distances (Chan, Golub and LeVeque, 1979).
    #[track_caller]
    fn variance_as<W: Float>(&self, lost_freedom: u32) -> Result<Array<Option<T>>> {
        type Moments<W> = (u32, W, W);
        let merge = operator((0u32, W::ZERO, W::ZERO), |a, b| {
            let ((m, mean_a, squares_a), (n, mean_b, squares_b)) = (a, b);
            let gap = mean_b - mean_a;
            let shift = gap * (n.cast::<W>() / (m + n).cast::<W>());
            let both = (m + n, mean_a + shift, squares_a + squares_b + gap * shift * m.cast::<W>());
            m.eq(lit(0)).select::<Moments<W>>(b, n.eq(lit(0)).select::<Moments<W>>(a, both))
        });
        // Distances from one of the items lose none of the digits that a large mean would.
        let singles = self.with_firsts()?.map(|(item, first)| {
            let distance = item.cast::<W>() - first.cast::<W>();
            // An item's distance from its own mean is zero only if the item is finite.
            let finite = distance.abs().lt(lit(W::HIGHEST));
            (lit(1u32), distance, finite.select::<W>(lit(W::ZERO), lit(W::from_f64(f64::NAN))))
        });
        singles.reduce_then(merge, |(count, _, squares), _| {
            let variance = squares / (count - lost_freedom).cast::<W>();
            count.gt(lost_freedom).then_some(variance.cast::<T>())
        })
    }

    /// Small, middling and large items have a sum each, at a scale that suits them (Blue, 1978).
    #[track_caller]
    fn norm_as<W: Float>(&self) -> Result<Array<T>> {
        // Middling squares are normal, and 2^31 of any kind have a finite sum.
        let (edge, scale) = if W::TYPE == Type::F32 { (44, 84) } else { (480, 560) };
        let power = |exponent: i32| lit(W::from_f64(2f64.powi(exponent)));
        let squares = self.map(|item| {
            let size = item.cast::<W>().abs();
            let (is_small, is_large) = (size.lt(power(-edge)), size.gt(power(edge)));
            let factor =
                is_small.select::<W>(power(scale), is_large.select::<W>(power(-scale), power(0)));
            let scaled: Expr<W> = size * factor;
            [is_small, !(is_small | is_large), is_large]
                .map(|is_own| is_own.select::<W>(scaled * scaled, lit(W::ZERO)))
        });
        squares.reduce_then(Sum, |sums: [Expr<W>; 3], _| {
            let [small, middling, large] = sums.map(Expr::sqrt);
            let norm = (small * power(-scale)).hypot(middling).hypot(large * power(scale));
            middling.is_nan().select::<W>(middling, norm).cast::<T>()
        })
    }
}
