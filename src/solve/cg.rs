//! Preconditioned conjugate gradients.

use super::field::Z;
use super::state::{Cell, State, dot};
use super::{Field, Method, System};
use crate::{Result, Scalar, Slot};

pub(super) struct Cg<T> {
    direction: Slot<T>,
    /// The inner product of the residual and the preconditioned one.
    rho: Cell<T>,
}

impl<T: Field> Cg<T> {
    pub fn new(state: &State<T>) -> Result<Self> {
        Ok(Self { direction: state.vector()?, rho: Cell::new(&state.device)? })
    }
}

impl<T: Field> Method<T> for Cg<T> {
    fn start(&self, system: &System<'_, T>, state: &State<T>) -> Result<()> {
        self.direction.write(&system.precondition(&state.residual.array())?)?;
        let sums = state.measure(&state.residual.array(), &self.direction.array())?;
        self.rho.0.write(&sums.to_array().unzip().0)?;
        state.judge(&sums)
    }

    fn iterate(&self, system: &System<'_, T>, state: &State<T>) -> Result<Scalar<bool>> {
        let State { x, residual, .. } = state;
        let product = system.matrix.apply(&self.direction.array())?.collect()?;
        let step = dot(&self.direction.array(), &product)?.map(|curvature| {
            let alpha = Z::<T>(self.rho.get()) / Z(curvature);
            (state.is_running() & alpha.is_divisor(), alpha.0)
        })?;
        let (is_taken, alpha) = (|| step.get().0, || Z::<T>(step.get().1));
        residual.write(
            &residual
                .array()
                .zip(&product)
                .map(|(r, q)| (Z(r) - alpha() * Z(q)).or_else(is_taken(), Z(r)).0),
        )?;

        let preconditioned = system.precondition(&residual.array())?;
        let sums = state.measure(&residual.array(), &preconditioned)?;
        let beta = sums.map(|(rho, _)| (Z::<T>(rho) / Z(self.rho.get())).0)?;
        x.write(
            &x.array()
                .zip(&self.direction.array())
                .map(|(x, p)| state.moved(x, alpha() * Z(p)).or_else(is_taken(), Z(x)).0),
        )?;
        let turned = preconditioned.zip(&self.direction.array());
        self.direction.write(&turned.map(|(z, p)| (Z::<T>(z) + Z(beta.get()) * Z(p)).0))?;
        self.rho.0.write(&sums.to_array().unzip().0)?;
        state.advance(|| (is_taken(), sums.get().1, Z::<T>(sums.get().0).is_divisor()))
    }
}
