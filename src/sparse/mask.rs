//! Where a product is wanted.

use std::ops::Not;

use super::Sparse;
use super::tensor::Tensor;
use crate::array::{Flat, Word, choose};
use crate::backend::Monoid;
use crate::error::SourceLine;
use crate::{Array, Element, Expr, Result, lit};

/// The places where a product is wanted, for [`Products::masked`](super::Products::masked). `!`
/// gives the other places.
///
/// It comes from a row-major `&Array<bool>` with the result's shape, or from a [`&Sparse`](Sparse) of
/// that shape, whose stored entries are the places, whatever their values.
#[derive(Clone)]
pub struct Mask {
    places: Places,
    is_complement: bool,
}

#[derive(Clone)]
enum Places {
    Flagged(Array<bool>),
    Stored(Tensor),
}

impl From<&Array<bool>> for Mask {
    fn from(flags: &Array<bool>) -> Self {
        Self { places: Places::Flagged(flags.clone()), is_complement: false }
    }
}

impl<T: Element> From<&Sparse<T>> for Mask {
    fn from(entries: &Sparse<T>) -> Self {
        Self { places: Places::Stored(entries.tensor.clone()), is_complement: false }
    }
}

impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_complement: !self.is_complement, ..self }
    }
}

impl std::fmt::Debug for Mask {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Mask").field("is_complement", &self.is_complement).finish_non_exhaustive()
    }
}

/// Tells in a kernel whether the place with some coordinates is wanted.
pub(super) type Test = Box<dyn Fn(&[Word]) -> Expr<bool> + Send + Sync>;

impl Mask {
    /// For a product with `operand` whose result has this shape.
    pub(super) fn test(&self, operand: &Tensor, shape: &[usize], at: SourceLine) -> Result<Test> {
        let is_in: Test = match &self.places {
            Places::Flagged(flags) => {
                let (flags, shape) =
                    (operand.lazy_operand(flags.flat()?, shape, at)?, shape.to_vec());
                Box::new(move |coordinates| {
                    let pairs = coordinates.iter().zip(&shape);
                    let place =
                        pairs.fold(lit(0), |place, (&own, &size)| place * size as u32 + own);
                    bool::join(&mut flags.get(place))
                })
            }
            Places::Stored(tensor) => {
                operand.values.require_same_device(&tensor.values, at)?;
                tensor.require_shape(shape, at)?;
                let finder = tensor.canonical(at)?.finder(at)?;
                Box::new(move |coordinates| finder.find(coordinates).is_some())
            }
        };
        Ok(if self.is_complement { Box::new(move |own| !is_in(own)) } else { is_in })
    }

    /// A dense result of this shape, with the identity of `add` where it is not wanted.
    pub(super) fn blank_out(
        &self,
        operand: &Tensor,
        shape: &[usize],
        (result, add): (&Flat, &Monoid),
        at: SourceLine,
    ) -> Result<Flat> {
        let is_wanted = self.test(operand, shape, at)?;
        let items = Tensor::dense(shape, result, at)?.entries(at)?;
        items.generate(at, |own, total| choose(is_wanted(own), &total, &add.start()))?.collect(at)
    }
}
