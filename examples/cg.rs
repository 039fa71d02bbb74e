//! Solves `A x = A 1` by conjugate gradients with a Jacobi preconditioner, as one replayed plan.
//!
//! With no file, it assembles a finite-element matrix on the device: heat flow in a square plate of
//! two materials.

mod common;

use std::path::Path;

use common::{Outcome, Ticker};
use serde_json::{Value, json};
use sprag::io::{self, matrix_market};
use sprag::{
    Assembly, Device, Error, Field, Float, Format, Jacobi, Max, Progress, Solver, Sparse, Type, lit,
};

const USAGE: &str = "cg [FILE.mtx] [--tolerance 1e-8] [--f32] [--json]";

fn main() -> std::process::ExitCode {
    common::main(USAGE, |device, mut arguments| {
        let (json, f32) = (arguments.contains("--json"), arguments.contains("--f32"));
        let tolerance = arguments.opt_value_from_str("--tolerance")?.unwrap_or(1e-8);
        let file = common::files(arguments, 1)?.pop();
        let solve = if f32 || !device.supports(Type::F64) { solve::<f32> } else { solve::<f64> };
        common::print(&solve(device, file.as_deref(), tolerance)?, json)
    })
}

fn solve<T>(device: &Device, file: Option<&Path>, tolerance: f64) -> Outcome<Value>
where
    T: Float + Field + io::Value + Into<f64>,
{
    let a = match file {
        Some(file) => matrix_market::read::<T>(device, file)?,
        None => plate(device, 100)?,
    };
    let a = a.shrink_to_fit().wait()?;
    common::require_proportion(a.shape(), a.values().len().wait()?)?;
    require_symmetry(&a)?;
    let b = a.matvec(&device.fill(a.shape()[1], T::ONE))?;

    // The device decides when to stop. The host only replays the plan, and looks now and then.
    let solver = Solver::cg(&a).preconditioner(&Jacobi::new(&a)?).tolerance(tolerance).build()?;
    solver.start(&b)?;
    let mut ticker = Ticker::start();
    let iterations = loop {
        solver.step()?;
        match solver.progress().wait() {
            Ok(Progress { has_converged: true, iterations, .. }) => break iterations,
            Ok(Progress { iterations, residual, .. }) => {
                ticker.tick(format_args!("iteration {iterations}: residual {residual:.1e}"));
            }
            Err(Error::NotConverged { iterations, residual: ..1e-3, .. })
                if T::TYPE == Type::F32 =>
            {
                eprintln!("this is as near to the tolerance as f32 can come");
                break iterations;
            }
            Err(error) => return Err(error.into()),
        }
    };

    let x = solver.solution()?;
    let (residual, size) = (a.matvec_add(T::from_f64(-1.0), &x, T::ONE, &b)?.norm()?, b.norm()?);
    let relative = residual.map(|own| own.eq(T::ZERO).select::<T>(own, own / size.get()))?;
    let error = x.map(|item| (item - lit(T::ONE)).abs()).max()?;
    Ok(json!({
        "shape": a.shape(),
        "type": T::TYPE.name(),
        "iterations": iterations,
        "true_relative_residual": common::number(relative.read().wait()?),
        "max_abs_error": error.read().wait()?.map(common::number),
    }))
}

/// Without symmetry, the method would wander until it gave up.
fn require_symmetry<T: Float>(a: &Sparse<T>) -> Outcome {
    if a.shape()[0] != a.shape()[1] {
        return Err(format!("found the shape {:?}, expected a square matrix", a.shape()).into());
    }
    let largest = |a: &Sparse<T>| a.values().map(|value| value.abs()).reduce(Max);
    let (size, skew) = (largest(a)?, largest(&a.sub(&a.transpose())?)?);
    if skew.map(|skew| skew.gt(size.get() * lit(T::from_f64(1e-6))))?.read().wait()? {
        return Err("the matrix is not symmetric, which conjugate gradients need".into());
    }
    Ok(())
}

/// Bilinear elements on a `side` by `side` grid. Each adds a 4 by 4 block, and loses a little heat.
fn plate<T: Float>(device: &Device, side: u32) -> sprag::Result<Sparse<T>> {
    let terms = device.tabulate((16 * side * side) as usize, |k| (k / 16, k / 4 % 4, k % 4));
    let node = |element: sprag::Expr<u32>, corner: sprag::Expr<u32>| {
        element + element / side + corner % 2 + corner / 2 * (side + 1)
    };
    let rows = terms.map(|(element, i, _)| node(element, i));
    let columns = terms.map(|(element, _, j)| node(element, j));
    let mesh = Assembly::new(
        &[((side + 1) * (side + 1)) as usize; 2],
        &[&rows, &columns],
        &Format::csr(),
    )?;

    // A simulation would fill the same mesh again at each step.
    let stiffness = device.array(&[4.0f32, -1.0, -1.0, -2.0])?;
    mesh.fill(&terms.map(|(element, i, j)| {
        let conductivity =
            ((element % side / 10 + element / side / 10) % 2).eq(0).select::<f32>(1.0, 50.0);
        (conductivity * stiffness.at(i ^ j) / 6.0 + i.eq(j).select::<f32>(0.1, 0.0)).cast::<T>()
    }))
}
