//! What every method keeps between iterations, and how it decides to stop.
//!
//! Residuals and directions are held divided by the size of the right-hand side, so that their
//! squares neither overflow nor vanish.

use super::field::Z;
use super::{Field, LinearOperator};
use crate::{Array, Device, Element, Expr, Max, Number, Result, Scalar, Slot, Sum, lit};

pub(super) const RUNNING: u32 = 0;
pub(super) const CONVERGED: u32 = 1;
pub(super) const BROKEN: u32 = 2;
pub(super) const EXHAUSTED: u32 = 3;

/// A slot of one item.
#[derive(Clone)]
pub(super) struct Cell<T>(pub Slot<T>);

impl<T: Element> Cell<T> {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self(Slot::new(&device.zeros(1))?))
    }

    pub fn get(&self) -> T::Expr {
        self.0.array().item(lit(0))
    }
}

/// How a solve is going: its status, the iterations that it has taken, and the square of the
/// relative residual.
pub(super) type Course<T> = (u32, u32, <T as Field>::Real);

#[derive(Clone)]
pub(super) struct State<T: Field> {
    pub device: Device,
    pub b: Slot<T>,
    pub x: Slot<T>,
    pub residual: Slot<T>,
    /// The size of `b`, and the square of its norm once divided by that.
    scale: Cell<(T::Real, T::Real)>,
    pub course: Cell<Course<T>>,
    pub tolerance: f64,
    pub most_iterations: u32,
}

impl<T: Field> State<T> {
    pub fn new(device: &Device, len: usize, tolerance: f64, most_iterations: u32) -> Result<Self> {
        let vector = || Slot::new(&device.zeros(len));
        Ok(Self {
            device: device.clone(),
            b: vector()?,
            x: vector()?,
            residual: vector()?,
            scale: Cell::new(device)?,
            course: Cell::new(device)?,
            tolerance,
            most_iterations,
        })
    }

    pub fn vector(&self) -> Result<Slot<T>> {
        Slot::new(&self.device.zeros(self.b.len()))
    }

    /// Works out the first residual from `b` and from the guess in `x`.
    pub fn start(&self, matrix: &dyn LinearOperator<T>) -> Result<()> {
        let (zero, one) = (|| lit(T::Real::ZERO), || lit(T::Real::ONE));
        let largest = self.b.array().map(T::size).reduce(Max)?;
        // Where `b` is zero, so is the answer.
        let is_blank = || largest.get().le(zero());
        let size = || is_blank().select::<T::Real>(one(), largest.get());
        let shrunk = |item| T::quotient(item, T::from_real(size()));
        let norm_sqr = self.b.array().map(|item| T::norm_sqr(shrunk(item))).sum()?;
        self.scale.0.write(&self.device.tabulate(1, |_| (size(), norm_sqr.get().max(one()))))?;
        self.x
            .write(&self.x.array().map(|guess| Z::zero().or_else(is_blank(), Z::<T>(guess)).0))?;
        let product = matrix.apply(&self.x.array())?;
        self.residual
            .write(&self.b.array().zip(&product).map(|(b, ax)| shrunk((Z::<T>(b) - Z(ax)).0)))
    }

    pub fn is_running(&self) -> Expr<bool> {
        self.course.get().0.eq(lit(RUNNING))
    }

    /// `x` moved by a `step` that is in the units of the residual.
    pub fn moved(&self, x: T::Expr, step: Z<T>) -> Z<T> {
        Z(x) + step.scaled(self.scale.get().0)
    }

    /// The inner product of `left` and `right`, and the square of the residual's norm, in one pass.
    pub fn measure(&self, left: &Array<T>, right: &Array<T>) -> Result<Scalar<(T, T::Real)>> {
        let terms = left.zip(right).zip(&self.residual.array());
        terms
            .map(|((a, b), r)| (Z::<T>(a).dot(Z(b)).0, T::norm_sqr(r)))
            .reduce((T::addition(), Sum))
    }

    /// The course after this many `iterations`, with a residual whose norm has this square. The
    /// method can go on only if it `is_sound`.
    pub fn judge(
        &self,
        iterations: Expr<u32>,
        norm_sqr: Expr<T::Real>,
        is_sound: Expr<bool>,
    ) -> <Course<T> as Element>::Expr {
        let relative = norm_sqr / self.scale.get().1;
        let is_close = relative.le(T::Real::from_f64(self.tolerance.powi(2)).capture());
        let going = iterations.lt(self.most_iterations).select::<u32>(lit(RUNNING), lit(EXHAUSTED));
        let going = is_sound.select::<u32>(going, lit(BROKEN));
        let status = is_close.select::<u32>(lit(CONVERGED), going);
        (relative.is_finite().select::<u32>(status, lit(BROKEN)), iterations, relative)
    }

    /// Records an iteration, unless the solve had stopped, and returns whether it has now. If its
    /// step was not `taken`, that is a breakdown.
    pub fn advance(
        &self,
        outcome: impl FnOnce() -> (Expr<bool>, Expr<T::Real>, Expr<bool>),
    ) -> Result<Scalar<bool>> {
        self.course.0.write(&self.course.0.array().map(|old| {
            let (is_taken, norm_sqr, is_sound) = outcome();
            let new = self.judge(old.1 + is_taken.cast::<u32>(), norm_sqr, is_taken & is_sound);
            old.0.eq(lit(RUNNING)).select::<Course<T>>(new, old)
        }))?;
        Scalar::of(self.course.0.array().map(|(status, ..)| status.ne(lit(RUNNING))).collect())
    }
}

/// The inner product of two vectors.
pub(super) fn dot<T: Field>(left: &Array<T>, right: &Array<T>) -> Result<Scalar<T>> {
    left.zip(right).map(|(a, b)| Z::<T>(a).dot(Z(b)).0).reduce(T::addition())
}
