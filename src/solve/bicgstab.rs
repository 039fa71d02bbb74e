//! The stabilised biconjugate gradient method, preconditioned on the right.

use super::field::Z;
use super::state::{Cell, State, dot};
use super::{Field, Method, System};
use crate::{Result, Scalar, Slot, Sum};

pub(super) struct Bicgstab<T> {
    direction: Slot<T>,
    /// The first residual.
    shadow: Slot<T>,
    /// The inner product of that and the residual.
    rho: Cell<T>,
}

impl<T: Field> Bicgstab<T> {
    pub fn new(state: &State<T>) -> Result<Self> {
        Ok(Self {
            direction: state.vector()?,
            shadow: state.vector()?,
            rho: Cell::new(&state.device)?,
        })
    }
}

impl<T: Field> Method<T> for Bicgstab<T> {
    fn start(&self, _: &System<'_, T>, state: &State<T>) -> Result<()> {
        self.direction.write(&state.residual.array())?;
        self.shadow.write(&state.residual.array())?;
        let sums = state.measure(&self.shadow.array(), &state.residual.array())?;
        self.rho.0.write(&sums.to_array().unzip().0)?;
        state.judge(&sums)
    }

    fn iterate(&self, system: &System<'_, T>, state: &State<T>) -> Result<Scalar<bool>> {
        let State { x, residual, .. } = state;
        let p = system.precondition(&self.direction.array())?.collect()?;
        let v = system.matrix.apply(&p)?.collect()?;
        let step = dot(&self.shadow.array(), &v)?.map(|along| {
            let alpha = Z::<T>(self.rho.get()) / Z(along);
            (state.is_running() & alpha.is_divisor(), alpha.0)
        })?;
        let (is_taken, alpha) = (|| step.get().0, || Z::<T>(step.get().1));

        let half = residual.array().zip(&v).map(|(r, v)| (Z(r) - alpha() * Z(v)).0).collect()?;
        let s = system.precondition(&half)?.collect()?;
        let t = system.matrix.apply(&s)?.collect()?;
        let terms = t.zip(&half).map(|(t, s)| (Z::<T>(t).dot(Z(s)).0, T::norm_sqr(t)));
        // If the half step has solved it, there is no other half.
        let omega = terms.reduce((T::addition(), Sum))?.map(|(along, norm_sqr)| {
            let omega = Z::<T>(along) / Z(T::from_real(norm_sqr));
            omega.or_else(omega.is_divisor(), Z::zero()).0
        })?;
        let omega = || Z::<T>(omega.get());

        x.write(&x.array().zip(&p.zip(&s)).map(|(x, (p, s))| {
            state.moved(x, alpha() * Z(p) + omega() * Z(s)).or_else(is_taken(), Z(x)).0
        }))?;
        residual.write(
            &residual
                .array()
                .zip(&half.zip(&t))
                .map(|(r, (half, t))| (Z(half) - omega() * Z(t)).or_else(is_taken(), Z(r)).0),
        )?;
        let sums = state.measure(&self.shadow.array(), &residual.array())?;
        let beta = sums.map(|(rho, _)| (Z(rho) / Z(self.rho.get()) * (alpha() / omega())).0)?;
        let turned = residual.array().zip(&self.direction.array().zip(&v));
        self.direction
            .write(&turned.map(|(r, (p, v))| (Z(r) + Z(beta.get()) * (Z(p) - omega() * Z(v))).0))?;
        self.rho.0.write(&sums.to_array().unzip().0)?;
        state.advance(|| (is_taken(), sums.get().1, Z::<T>(beta.get()).is_divisor()))
    }
}
