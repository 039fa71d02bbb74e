//! Iterative solvers of `A x = b`, as two plans: one starts a solve, and one takes a few iterations.
//!
//! The device decides when to stop. After that an iteration changes nothing that can be seen, and
//! asking for the progress replays the first plan, which checks the answer.

mod bicgstab;
mod builder;
mod cg;
mod field;
mod operator;
mod state;

use std::fmt;
use std::panic::Location;
use std::sync::atomic::Ordering;

pub use builder::SolverBuilder;
pub use field::Field;
pub use operator::{Jacobi, LinearOperator};

use self::state::{BROKEN, CLAIMED, CONVERGED, RUNNING, STUCK, State};
use crate::error::SourceLine;
use crate::{Array, Error, Pending, Plan, Result, Scalar};

struct System<'a, T> {
    matrix: &'a dyn LinearOperator<T>,
    preconditioner: Option<&'a dyn LinearOperator<T>>,
}

impl<T: Field> System<'_, T> {
    fn precondition(&self, x: &Array<T>) -> Result<Array<T>> {
        self.preconditioner.map_or_else(|| Ok(x.clone()), |own| own.apply(x))
    }
}

trait Method<T: Field> {
    /// Starts afresh from the true residual.
    fn start(&self, system: &System<'_, T>, state: &State<T>) -> Result<()>;

    /// Takes an iteration, and returns whether the solve has stopped.
    fn iterate(&self, system: &System<'_, T>, state: &State<T>) -> Result<Scalar<bool>>;
}

/// Solves `A x = b` for one `b` after another, with no tracing, compiling or allocating in its loop.
///
/// ```
/// use sprag::{Format, Jacobi, Solver, Sparse};
/// # let device = sprag::Device::auto()?;
/// let a = Sparse::from_dense(&[2, 2], &device.array(&[4.0f32, 1.0, 1.0, 3.0])?, &Format::csr())?;
/// let solver = Solver::cg(&a).preconditioner(&Jacobi::new(&a)?).build()?;
/// let solution = solver.solve(&device.array(&[6.0, 7.0])?).wait()?;
/// assert_eq!(solution.x.map(|x| x.round()).read().wait()?, [1.0, 2.0]);
/// assert_eq!(solution.iterations, 2);
/// # Ok::<(), sprag::Error>(())
/// ```
///
/// It holds the vectors of one solve, so one that is still pending when the next begins is an error.
///
/// A solve has converged only once `b - A x` itself is within twice the tolerance. If it is not when
/// the method's own residual says so, the method starts afresh, for as long as that halves it. It also
/// starts afresh where it would divide by zero, unless it has just done so.
pub struct Solver<T: Field> {
    state: State<T>,
    start: Plan,
    step: Plan,
}

/// How far a solve has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// Whether it has reached its tolerance.
    pub has_converged: bool,
    /// How many times it has updated `x`.
    pub iterations: u32,
    /// The norm of the residual over that of `b`. Until the end, that is the method's own estimate.
    pub residual: f64,
}

/// A solve that has converged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution<T> {
    /// The answer.
    pub x: Array<T>,
    /// As in [`Progress`].
    pub iterations: u32,
    /// As in [`Progress`].
    pub residual: f64,
}

impl<T: Field> Solver<T> {
    /// Solves from a guess of zero, and looks at the progress after each [`step`](Self::step).
    ///
    /// Its errors are those of [`progress`](Self::progress). After one of those,
    /// [`solution`](Self::solution) has the last iterate.
    #[track_caller]
    pub fn solve(&self, b: &Array<T>) -> Pending<Solution<T>> {
        self.solve_from(&self.state.device.zeros(self.state.b.len()), b)
    }

    /// Like [`solve`](Self::solve), from `guess`.
    #[track_caller]
    pub fn solve_from(&self, guess: &Array<T>, b: &Array<T>) -> Pending<Solution<T>> {
        let started = self.start_from(guess, b);
        let (solve, step) = (self.current(Location::caller()), self.step.clone());
        Pending::of_steps(async move {
            started?;
            loop {
                step.run()?;
                let Progress { has_converged, iterations, residual } = solve.progress().await?;
                if has_converged {
                    let x = solve.state.x.array().collect()?;
                    return solve.require_current().map(|()| Solution { x, iterations, residual });
                }
            }
        })
    }

    /// Begins a solve from a guess of zero, without waiting.
    ///
    /// # Errors
    ///
    /// [`LengthMismatch`](Error::LengthMismatch), and those of [`Plan::run`].
    #[track_caller]
    pub fn start(&self, b: &Array<T>) -> Result<()> {
        self.start_from(&self.state.device.zeros(self.state.b.len()), b)
    }

    /// Like [`start`](Self::start), from `guess`.
    ///
    /// # Errors
    ///
    /// As for [`start`](Self::start).
    #[track_caller]
    pub fn start_from(&self, guess: &Array<T>, b: &Array<T>) -> Result<()> {
        self.state.solves.fetch_add(1, Ordering::SeqCst);
        self.start.clear_faults()?;
        self.step.clear_faults()?;
        self.state.b.write(b)?;
        self.state.x.write(guess)?;
        self.state.course.0.write(&self.state.device.zeros(1))?;
        self.start.run()
    }

    /// Takes a few more [iterations](SolverBuilder::turns), unless it has stopped, without waiting.
    ///
    /// # Errors
    ///
    /// As for [`Plan::run`].
    #[track_caller]
    pub fn step(&self) -> Result<()> {
        self.step.run()
    }

    /// The plan that [`step`](Self::step) replays, for an application's own encoder.
    pub fn plan(&self) -> &Plan {
        &self.step
    }

    /// How far it has come, or [`Error::Breakdown`], or [`Error::NotConverged`] once it has given up.
    /// If it has paused, this checks the answer and lets it go on, so ask between steps.
    #[track_caller]
    pub fn progress(&self) -> Pending<Progress> {
        let solve = self.current(Location::caller());
        Pending::of_steps(async move { solve.progress().await })
    }

    fn current(&self, at: SourceLine) -> Solve<T> {
        let number = self.state.solves.load(Ordering::SeqCst);
        Solve { state: self.state.clone(), start: self.start.clone(), number, at }
    }

    /// A copy of the current iterate.
    ///
    /// # Errors
    ///
    /// As for [`Array::collect`].
    #[track_caller]
    pub fn solution(&self) -> Result<Array<T>> {
        self.state.x.array().collect()
    }
}

/// One of a solver's solves.
struct Solve<T: Field> {
    state: State<T>,
    start: Plan,
    number: u64,
    at: SourceLine,
}

impl<T: Field> Solve<T> {
    fn require_current(&self) -> Result<()> {
        if self.state.solves.load(Ordering::SeqCst) == self.number {
            return Ok(());
        }
        Error::invalid("the solver began another solve before this one had ended", self.at)
    }

    async fn progress(&self) -> Result<Progress> {
        loop {
            let (status, iterations, square) = self.state.course.0.read().await?[0];
            self.require_current()?;
            let (residual, at) = (square.into().sqrt(), self.at);
            match status {
                CLAIMED | STUCK => self.start.run()?,
                RUNNING | CONVERGED => {
                    return Ok(Progress {
                        has_converged: status == CONVERGED,
                        iterations,
                        residual,
                    });
                }
                BROKEN => return Err(Error::Breakdown { iterations, residual, at }),
                _ => return Err(Error::NotConverged { iterations, residual, at }),
            }
        }
    }
}

impl<T: Field> fmt::Debug for Solver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver").field("len", &self.state.b.len()).finish_non_exhaustive()
    }
}
