//! Choosing a solver's method and when it stops, and recording its plans.

use std::fmt;
use std::panic::Location;

use super::bicgstab::Bicgstab;
use super::cg::Cg;
use super::state::State;
use super::{Field, LinearOperator, Method, Solver, System};
use crate::{Device, Error, Result, ScalarType, Sparse, Type};

/// Makes the vectors that a method has of its own.
type Allocate<T> = fn(&State<T>) -> Result<Box<dyn Method<T>>>;

/// A [`Solver`] that has not been recorded yet.
#[must_use = "call `build`"]
pub struct SolverBuilder<'a, T: Field> {
    device: Device,
    shape: Vec<usize>,
    system: System<'a, T>,
    method: Allocate<T>,
    tolerance: f64,
    most_iterations: Option<u32>,
    turns: u32,
}

impl<T: Field> Solver<T> {
    /// Conjugate gradients, for a matrix that is symmetric, or Hermitian, and positive definite, as
    /// its preconditioner must be. An iteration is one product.
    pub fn cg(matrix: &Sparse<T>) -> SolverBuilder<'_, T> {
        SolverBuilder { shape: matrix.shape().into(), ..Self::cg_on(matrix.device(), 0, matrix) }
    }

    /// BiCGSTAB, for any square matrix. An iteration is two products.
    pub fn bicgstab(matrix: &Sparse<T>) -> SolverBuilder<'_, T> {
        SolverBuilder {
            shape: matrix.shape().into(),
            ..Self::bicgstab_on(matrix.device(), 0, matrix)
        }
    }

    /// Like [`cg`](Self::cg), for any operator on vectors of `len` items.
    pub fn cg_on<'a>(
        device: &Device,
        len: usize,
        operator: &'a impl LinearOperator<T>,
    ) -> SolverBuilder<'a, T> {
        SolverBuilder {
            device: device.clone(),
            shape: vec![len; 2],
            system: System { matrix: operator, preconditioner: None },
            method: |state| Ok(Box::new(Cg::new(state)?)),
            tolerance: if T::Real::TYPE == Type::F64 { 1e-8 } else { 1e-5 },
            most_iterations: None,
            turns: 16,
        }
    }

    /// Like [`bicgstab`](Self::bicgstab), for any operator on vectors of `len` items.
    pub fn bicgstab_on<'a>(
        device: &Device,
        len: usize,
        operator: &'a impl LinearOperator<T>,
    ) -> SolverBuilder<'a, T> {
        SolverBuilder {
            method: |state| Ok(Box::new(Bicgstab::new(state)?)),
            ..Self::cg_on(device, len, operator)
        }
    }
}

impl<'a, T: Field> SolverBuilder<'a, T> {
    /// Gives it an operator that is near to the matrix's inverse.
    pub fn preconditioner(mut self, preconditioner: &'a impl LinearOperator<T>) -> Self {
        self.system.preconditioner = Some(preconditioner);
        self
    }

    /// Stops once the residual's norm is at most this share of the right-hand side's. That is 1e-8,
    /// or 1e-5 for 32 bits, unless this is called.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Gives up after this many iterations, and not after ten for each row.
    pub fn most_iterations(self, most: u32) -> Self {
        Self { most_iterations: Some(most), ..self }
    }

    /// Takes this many iterations in each [`step`](Solver::step), and not 16.
    pub fn turns(self, turns: u32) -> Self {
        Self { turns, ..self }
    }

    /// Allocates the vectors, and records the plans.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](Error::InvalidArgument) unless the matrix is square, the tolerance is
    /// not negative and there is a turn, and any that an operator returns.
    #[track_caller]
    pub fn build(self) -> Result<Solver<T>> {
        let (at, Self { device, shape, system, tolerance, turns, .. }) =
            (Location::caller(), &self);
        let len = match shape[..] {
            [rows, columns] if rows == columns => rows,
            _ => {
                return Error::invalid(format!("found the shape {shape:?}, expected a square"), at);
            }
        };
        if tolerance.is_nan() || *tolerance < 0.0 || *turns == 0 {
            let problem = format!(
                "found a tolerance of {tolerance} and {turns} turns, expected at least 0 and 1"
            );
            return Error::invalid(problem, at);
        }
        let most = self.most_iterations.unwrap_or((len as u32).saturating_mul(10));
        let state = State::new(device, len, *tolerance, most)?;
        let method = (self.method)(&state)?;
        // Whatever the operators derive on first use is then a constant of the plans.
        state.start(system.matrix)?;
        method.start(system, &state)?;

        let start = device
            .record(|| state.start(system.matrix).and_then(|()| method.start(system, &state)))?;
        let step = device
            .record(|| device.repeat_until(*turns, || method.iterate(system, &state)).map(drop))?;
        Ok(Solver { state, start, step })
    }
}

impl<T: Field> fmt::Debug for SolverBuilder<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SolverBuilder").field("shape", &self.shape).finish_non_exhaustive()
    }
}
