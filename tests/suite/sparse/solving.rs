//! The solvers, on systems whose answers are known.

use sprag::num_complex::Complex;
use sprag::{Array, Device, Error, Format, Jacobi, Solver, Sparse};

use super::model::Model;
use crate::support::{Outcome, assert_array, assert_error_here};

tests![conjugate_gradients, bicgstab, complex_systems, failures, true_residuals];

const LEN: u32 = 40;

/// A tridiagonal matrix whose diagonal grows, and its product with `x[i] = i`.
fn system(device: &Device, [below, above]: [f32; 2]) -> sprag::Result<(Sparse<f32>, Array<f32>)> {
    let row = |i: u32| [(i.wrapping_sub(1), below), (i, 3.0 + (i * i) as f32), (i + 1, above)];
    let entries = (0..LEN).flat_map(|i| row(i).map(|(j, v)| (vec![i, j], v)));
    let model = Model::new(&[LEN as usize; 2], entries.filter(|(k, _)| k[1] < LEN));
    let b = Model::folding(
        &[LEN as usize],
        model.iter().map(|(k, v)| (vec![k[0]], v * k[1] as f32)),
        |a, b| a + b,
    );
    Ok((model.upload(device, &Format::csc())?, device.array(&b.dense())?))
}

#[track_caller]
fn assert_answer(x: &Array<f32>, scale: f32) {
    let x = x.read().wait().unwrap();
    assert!((0..LEN).all(|i| (x[i as usize] / scale - i as f32).abs() < 0.01), "{x:?}");
}

fn conjugate_gradients(device: &Device) -> Outcome {
    let (a, b) = system(device, [-1.0, -1.0])?;
    let solver =
        Solver::cg(&a).preconditioner(&Jacobi::new(&a)?).tolerance(1e-7).turns(2).build()?;
    let solution = solver.solve(&b).wait()?;
    assert_answer(&solution.x, 1.0);
    assert!(solution.residual <= 2e-7 && (3..9).contains(&solution.iterations), "{solution:?}");

    // More steps change nothing, and cost no compile or allocation.
    let before = device.counters();
    solver.step()?;
    assert_eq!((device.counters() - before).compiles, 0);
    assert_eq!(solver.progress().wait()?.iterations, solution.iterations);
    assert_array(&solver.solution()?, &solution.x.read().wait()?);

    // Squares of these overflow, or vanish.
    for scale in [1e25, 1e-28] {
        assert_answer(&solver.solve(&(&b * scale)).wait()?.x, scale);
    }
    let blank = solver.solve_from(&b, &(&b * 0.0)).wait()?;
    assert_eq!((blank.iterations, blank.x.read().wait()?), (0, vec![0.0; LEN as usize]));
    let exact = device.tabulate(LEN as usize, |i| i.cast::<f32>());
    assert_eq!(solver.solve_from(&exact, &b).wait()?.iterations, 0);
    Ok(())
}

fn bicgstab(device: &Device) -> Outcome {
    let (a, b) = system(device, [2.0, -1.0])?;
    let (diagonal, operator) = (a.diagonal(0)?, |x: &Array<f32>| a.matvec(x));
    let divide = |x: &Array<f32>| Ok(x / &diagonal);
    let solver = Solver::bicgstab_on(device, LEN as usize, &operator).preconditioner(&divide);
    let solution = solver.tolerance(1e-7).turns(2).build()?.solve(&b).wait()?;
    assert_answer(&solution.x, 1.0);
    assert!(solution.iterations < 9, "{solution:?}");

    // After one iteration the residual is orthogonal to the first, so it has to start afresh.
    let items = device.array(&[2.0f32, 0.0, 0.0, 1.0, 2.0, 0.0, 0.0, 1.0, 2.0])?;
    let a = Sparse::from_dense(&[3, 3], &items, &Format::csr())?;
    let solution =
        Solver::bicgstab(&a).turns(2).build()?.solve(&device.array(&[8.0, 0.0, 0.0])?).wait()?;
    assert_array(&solution.x.map(|x| (x * 100.0).round()), &[400.0, -200.0, 100.0]);
    Ok(())
}

fn complex_systems(device: &Device) -> Outcome {
    if device.name() != Device::cpu().name() && !device.supports(sprag::Type::F64) {
        let refusal = Solver::cg(
            &Sparse::<f32>::identity(device, 1)?.with_values(&device.array(&[1.0f64])?)?,
        )
        .build();
        assert!(matches!(refusal, Err(Error::UnsupportedType { .. })));
        return Ok(());
    }
    let z = Complex::<f64>::new;
    let hermitian = [z(2.0, 0.0), z(0.0, 1.0), z(0.0, -1.0), z(3.0, 0.0)];
    let a = Sparse::from_dense(&[2, 2], &device.array(&hermitian)?, &Format::csr())?;
    let b = device.array(&[z(2.0, 4.0), z(7.0, -1.0)])?;
    for solver in [Solver::cg(&a), Solver::bicgstab(&a)] {
        let x = solver.turns(1).build()?.solve(&b).wait()?.x.read().wait()?;
        assert!((x[0] - z(1.0, 1.0)).norm() + (x[1] - z(2.0, 0.0)).norm() < 1e-9, "{x:?}");
    }
    Ok(())
}

fn failures(device: &Device) -> Outcome {
    let (a, b) = system(device, [-1.0, -1.0])?;
    let solver = Solver::cg(&a).most_iterations(3).turns(2).build()?;
    let slow = solver.solve(&b).wait();
    assert!(
        matches!(slow, Err(Error::NotConverged { iterations: 3, residual: 1e-4..1.0, .. })),
        "{slow:?}"
    );
    assert!(solver.solution()?.read().wait()?[LEN as usize - 1] > 30.0);
    let broken = solver.solve(&(&b * f32::NAN)).wait();
    assert!(matches!(broken, Err(Error::Breakdown { iterations: 0, .. })), "{broken:?}");
    let (first, second) = (solver.solve(&b), solver.solve(&(&b * 0.0)));
    assert!(first.wait().is_err() && second.wait().is_ok());
    assert_error_here(solver.solve(&b.take(2)).wait(), "expected a length of 40");

    let zero = a.map_stored(|v| v * 0.0)?;
    let broken = Solver::cg(&zero).turns(1).build()?.solve(&b).wait();
    assert!(
        matches!(broken, Err(Error::Breakdown { iterations: 0, residual: 1.0, .. })),
        "{broken:?}"
    );
    assert_error_here(Solver::bicgstab(&a.slice(0, 1..)?).build(), "expected a square");
    assert_error_here(Solver::cg(&a).tolerance(f64::NAN).build(), "tolerance");
    Ok(())
}

/// Here a method's own residual falls, and the true one does not follow.
fn true_residuals(device: &Device) -> Outcome {
    let tiny = Sparse::from_diagonal(&device.fill(2, 1e-30f32))?;
    let overflow = Solver::cg(&tiny).turns(2).build()?.solve(&device.fill(2, 1e30)).wait();
    assert!(matches!(overflow, Err(Error::Breakdown { .. })), "{overflow:?}");

    let (side, len) = (50, 2500);
    let row = |k: u32| {
        let before = [(!k.is_multiple_of(side)).then(|| k - 1), k.checked_sub(side)]
            .map(|own| own.zip(Some(-1.5)));
        let after = [(k % side + 1 < side).then(|| k + 1), Some(k + side).filter(|&own| own < len)];
        let all = before
            .into_iter()
            .chain(after.map(|own| own.zip(Some(-0.5))))
            .chain([Some((k, 4.0f32))]);
        all.flatten().map(move |(column, value)| (vec![k, column], value))
    };
    let flow = Model::new(&[len as usize; 2], (0..len).flat_map(row));
    let a = flow.upload(device, &Format::csr())?;
    let solver = Solver::bicgstab(&a).tolerance(1e-4).turns(2).build()?;
    let x = solver.solve(&device.fill(len as usize, 1.0)).wait()?.x.read().wait()?;
    let terms = flow.iter().map(|(k, v)| (vec![k[0]], f64::from(v) * f64::from(x[k[1] as usize])));
    let squares: f64 = Model::folding(&[len as usize], terms, |a, b| a + b)
        .iter()
        .map(|(_, y)| (y - 1.0).powi(2))
        .sum();
    assert!((squares / f64::from(len)).sqrt() < 2.1e-4, "{squares}");
    Ok(())
}
