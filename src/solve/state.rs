//! What every method keeps between iterations, and how it decides to stop.
//!
//! Residuals and directions are held divided by the size of the right-hand side, so that their
//! squares neither overflow nor vanish.
//!
//! Rounding can take a method's own residual far from `b - A x`. So an iteration only ever pauses
//! the solve. Starting afresh from `x` then finds the true residual, and that decides how it ends.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::field::Z;
use super::{Field, LinearOperator};
use crate::{Array, Device, Element, Expr, Max, Number, Result, Scalar, Slot, Sum, lit};

pub(super) const RUNNING: u32 = 0;
/// The method's own residual is small enough, and the true one is yet to be checked.
pub(super) const CLAIMED: u32 = 1;
/// The method cannot go on, unless it starts afresh.
pub(super) const STUCK: u32 = 2;
pub(super) const CONVERGED: u32 = 3;
pub(super) const BROKEN: u32 = 4;
pub(super) const EXHAUSTED: u32 = 5;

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
    /// The iterations, and the square of the true relative residual, when it last started afresh.
    checked: Cell<(u32, T::Real)>,
    /// How many solves have begun.
    pub solves: Arc<AtomicU64>,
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
            checked: Cell::new(device)?,
            solves: Arc::default(),
            tolerance,
            most_iterations,
        })
    }

    pub fn vector(&self) -> Result<Slot<T>> {
        Slot::new(&self.device.zeros(self.b.len()))
    }

    /// Works out the true residual from `b` and `x`.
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

    /// The square of `factor` times the tolerance, in a kernel.
    fn bar(&self, factor: f64) -> Expr<T::Real> {
        T::Real::from_f64((factor * self.tolerance).powi(2)).capture()
    }

    /// Decides how to go on from the true residual, given the sums of [`measure`](Self::measure).
    pub fn judge(&self, sums: &Scalar<(T, T::Real)>) -> Result<()> {
        self.course.0.write(&self.course.0.array().map(|(status, iterations, _)| {
            let ((rho, norm_sqr), (since, before)) = (sums.get(), self.checked.get());
            let relative = norm_sqr / self.scale.get().1;
            let is_claim = status.eq(lit(CLAIMED));
            let has_stalled =
                is_claim & since.gt(lit(0)) & (relative * lit(T::Real::from_f64(4.0))).gt(before);
            let is_stuck = status.eq(lit(STUCK)) & iterations.eq(since);
            // The last that holds decides.
            let endings = [
                (is_stuck | !Z::<T>(rho).is_divisor(), BROKEN),
                (has_stalled | iterations.ge(self.most_iterations), EXHAUSTED),
                (relative.le(is_claim.select::<T::Real>(self.bar(2.0), self.bar(1.0))), CONVERGED),
                (!relative.is_finite(), BROKEN),
            ];
            let end =
                |status, (holds, own): (Expr<bool>, u32)| holds.select::<u32>(lit(own), status);
            (endings.into_iter().fold(lit(RUNNING), end), iterations, relative)
        }))?;
        self.checked
            .0
            .write(&self.course.0.array().map(|(_, iterations, relative)| (iterations, relative)))
    }

    /// Records an iteration, unless the solve had stopped, and returns whether it has now. The
    /// `outcome` is whether a step was taken, the square of the residual's norm, and whether the
    /// method can go on.
    pub fn advance(
        &self,
        outcome: impl FnOnce() -> (Expr<bool>, Expr<T::Real>, Expr<bool>),
    ) -> Result<Scalar<bool>> {
        self.course.0.write(&self.course.0.array().map(|old| {
            let (is_taken, norm_sqr, is_sound) = outcome();
            let (iterations, relative) =
                (old.1 + is_taken.cast::<u32>(), norm_sqr / self.scale.get().1);
            let can_go_on = is_taken & is_sound & iterations.lt(self.most_iterations);
            let status = can_go_on.select::<u32>(lit(RUNNING), lit(STUCK));
            let status = relative.le(self.bar(1.0)).select::<u32>(lit(CLAIMED), status);
            old.0.eq(lit(RUNNING)).select::<Course<T>>((status, iterations, relative), old)
        }))?;
        Scalar::of(self.course.0.array().map(|(status, ..)| status.ne(lit(RUNNING))).collect())
    }
}

/// The inner product of two vectors.
pub(super) fn dot<T: Field>(left: &Array<T>, right: &Array<T>) -> Result<Scalar<T>> {
    left.zip(right).map(|(a, b)| Z::<T>(a).dot(Z(b)).0).reduce(T::addition())
}
