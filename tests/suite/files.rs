//! Files and other crates' matrices, to a device and back, and the `convert` example.
//!
//! The formats themselves are tested on the host, beside their code. The tests here that need
//! `SPRAG_DATA`, or a `python3` with SciPy 1.17 or later, are reported as ignored without it.

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;
use serde_json::Value as Json;
use sprag::io::matrix_market::{Layout, Options, Symmetry};
use sprag::io::{frostt, matrix_market, npy, npz};
use sprag::num_complex::Complex;
use sprag::{Device, Error, Format, HostSparse, Sparse};

use crate::examples::{number, printed, program, refusal, run};
use crate::support::{Outcome, assert_array, is_close};

tests!(a_matrix_passes_through_every_format);

pub fn trials(has_gpu: bool) -> Vec<Trial> {
    let data = std::env::var_os("SPRAG_DATA").map(PathBuf::from);
    let needs = "import scipy; assert tuple(map(int, scipy.__version__.split('.')[:2])) >= (1, 17)";
    let python = Command::new("python3").args(["-c", needs]).output();
    let has_scipy = python.is_ok_and(|output| output.status.success());
    let trial = |name, can_run: bool, body: fn(&Path, &Path) -> Outcome| {
        let data = data.clone().unwrap_or_default();
        Trial::test(format!("files::{name}"), move || Ok(body(&data, tempfile::tempdir()?.path())?))
            .with_ignored_flag(!can_run)
    };
    vec![
        trial("convert::cpu", true, |_, scratch| keeps_extremes("cpu", scratch)),
        trial("convert::gpu", has_gpu, |_, scratch| keeps_extremes("gpu", scratch)),
        trial("convert_refuses", true, |_, scratch| refuses_bad_input(scratch)),
        trial("convert_real_matrices", data.is_some(), real_matrices),
        trial("convert_real_tensors", data.is_some(), real_tensors),
        trial("scipy", has_scipy, |_, scratch| scipy_agrees(scratch)),
    ]
}

fn matrix<T: Copy>(shape: [usize; 2], entries: &[(u32, u32, T)]) -> HostSparse<T> {
    let (rows, columns, values) = entries.iter().copied().collect();
    HostSparse { shape: shape.into(), coordinates: vec![rows, columns], values }
}

/// One body, so that each device compiles the kernels of assembly once.
fn a_matrix_passes_through_every_format(device: &Device) -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = |name| folder.path().join(name);
    let expected = matrix([3, 4], &[(0, 2, 1.5f32), (1, 0, 0.0), (1, 1, -2.0)]);
    let with_duplicates = matrix([3, 4], &[(1, 1, -3f32), (0, 2, 1.5), (1, 0, 0.0), (1, 1, 1.0)]);

    matrix_market::write_triplets(path("a.mtx"), &with_duplicates, Options::default())?;
    let a = matrix_market::read::<f32>(device, path("a.mtx"))?;
    matrix_market::write(path("a.mtx"), &a, Options::default()).wait()?;
    assert_eq!(matrix_market::read_triplets(path("a.mtx"))?, expected);

    frostt::write(path("a.tns"), &a).wait()?;
    assert_eq!(frostt::read(device, path("a.tns"))?.read().wait()?, expected);

    npz::write(path("a.npz"), &a).wait()?;
    assert_eq!(npz::read(device, path("a.npz"))?.read().wait()?, expected);
    npz::write(path("a.npz"), &a.transpose()).wait()?;
    assert_eq!(
        npz::read_triplets(path("a.npz"))?,
        matrix([4, 3], &[(2, 0, 1.5f32), (0, 1, 0.0), (1, 1, -2.0)])
    );

    let items = device.array(&expected.values)?;
    npy::write(path("a.npy"), &[3, 1], &items).wait()?;
    let too_few = npy::write(path("a.npy"), &[2, 2], &items).wait();
    assert!(matches!(too_few, Err(Error::LengthMismatch { expected: 4, found: 3, .. })));
    let (shape, items) = npy::read(device, path("a.npy"))?;
    assert_eq!(shape, [3, 1]);
    assert_array(&items, &expected.values);

    #[cfg(feature = "sprs")]
    {
        let theirs = a.read_sprs().wait()?;
        assert_eq!((theirs.shape(), theirs.nnz(), theirs.get(0, 2)), ((3, 4), 3, Some(&1.5)));
        let transpose = Sparse::from_sprs(device, theirs.transpose_view())?;
        assert_eq!(transpose.format(), &Format::csc());
        assert_eq!(transpose.transpose().read().wait()?, expected);
        let lower_rows = Sparse::from_sprs(device, theirs.slice_outer(1..3))?;
        assert_eq!(lower_rows.read().wait()?, matrix([2, 4], &[(0, 0, 0.0), (0, 1, -2.0)]));
    }
    #[cfg(feature = "faer")]
    {
        let theirs = a.transpose().read_faer().wait()?;
        assert_eq!((theirs.nrows(), theirs.ncols(), theirs[(2, 0)]), (4, 3, 1.5));
        let transpose = Sparse::from_faer(device, theirs.as_ref())?;
        assert_eq!(transpose.format(), &Format::csc());
        assert_eq!(transpose.transpose().read().wait()?, expected);
    }
    Ok(())
}

fn convert(backend: &str, input: &Path, output: &Path) -> std::process::Output {
    run("convert", backend, &[input.to_str().unwrap(), output.to_str().unwrap()])
}

/// Converts `input` to each name in turn, and returns the last file.
fn convert_through(backend: &str, input: &Path, scratch: &Path, names: &[&str]) -> PathBuf {
    names.iter().map(|name| scratch.join(name)).fold(input.into(), |input, output| {
        printed(&convert(backend, &input, &output));
        output
    })
}

fn keeps_extremes(backend: &str, scratch: &Path) -> Outcome {
    let (input, original) =
        (scratch.join("in.mtx"), matrix([3, 4], &[(0, 1, i64::MIN), (1, 0, i64::MAX)]));
    matrix_market::write_triplets(&input, &original, Options::default())?;
    let names: &[_] =
        if backend == "cpu" { &["a.TNS.gz", "a.npy", "a.npz", "a.mtx"] } else { &["a.mtx"] };
    let output = convert_through(backend, &input, scratch, names);
    assert_eq!(std::fs::read_to_string(output)?, std::fs::read_to_string(input)?);
    Ok(())
}

fn refuses_bad_input(scratch: &Path) -> Outcome {
    let banner = "%%MatrixMarket matrix coordinate";
    for (input, text, output, cause) in [
        ("a.tns", "1 1 1 5\n".into(), "b.mtx", "2 dimensions for Matrix Market, found 3"),
        ("a.tns", "1 1 5\n".into(), "b.csv", "b.csv: expected a name that ends in"),
        ("a.tns", "2000000000 9 5\n".into(), "b.npy", "write .npz instead"),
        ("a.mtx", format!("{banner} complex general\n1 1 0\n"), "b.tns", "expected real values"),
        ("a.mtx", format!("{banner} real general\n1 1 1\n"), "b.npz", "a.mtx: line 3"),
        ("a.npz", "1 1 5\n".into(), "b.mtx", "a.npz: expected a zip archive"),
    ] {
        let (input, output) = (scratch.join(input), scratch.join(output));
        std::fs::write(&input, text)?;
        std::fs::write(&output, "old")?;
        let message = refusal(&convert("cpu", &input, &output));
        assert!(message.contains(cause), "{message}");
        assert_eq!(std::fs::read(output)?, b"old");
    }
    assert!(printed(&run("convert", "cpu", &[])).contains("shape: [3,4]"));
    Ok(())
}

pub fn answers(folder: &Path) -> Vec<(PathBuf, Json)> {
    let text = std::fs::read(folder.join("expected.json")).unwrap();
    let all: Json = serde_json::from_slice(&text).unwrap();
    let files = all["files"].as_object().filter(|files| !files.is_empty()).unwrap();
    files.iter().map(|(name, answers)| (folder.join(name), answers.clone())).collect()
}

fn real_matrices(data: &Path, scratch: &Path) -> Outcome {
    for (input, expected) in answers(&data.join("mtx")) {
        let name = input.display();
        if expected["valid"] == false {
            let message = refusal(&convert("cpu", &input, &scratch.join("a.npz")));
            assert!(message.contains(&format!("{name}: line ")), "{message}");
            continue;
        }
        let middle = if expected["field"] == "complex" { "a.mtx.gz" } else { "a.tns" };
        let output = convert_through("cpu", &input, scratch, &["a.npz", middle, "a.mtx"]);
        let a = matrix_market::read_triplets::<Complex<f64>>(&output)?;
        assert_eq!(Json::from(&a.shape[..]), expected["shape"], "{name}");
        assert_eq!(a.values.len(), expected["entries"], "{name}");
        if let Some(exact) = expected["value_sum_exact"].as_str() {
            let integers = matrix_market::read_triplets::<i64>(&output)?.values;
            assert_eq!(integers.into_iter().map(i128::from).sum::<i128>().to_string(), exact);
        }

        let mut y = vec![Complex::<f64>::ZERO; a.shape[0]];
        for ((&i, &j), value) in a.coordinates[0].iter().zip(&a.coordinates[1]).zip(&a.values) {
            y[i as usize] += value * (1.0 + f64::from(j % 7) / 8.0);
        }
        let norm = y.iter().map(Complex::norm_sqr).sum::<f64>().sqrt();
        let tolerance = 1e-13 * number(&expected["y_abs_scale"]);
        for (key, found) in [
            ("value_sum", a.values.iter().sum()),
            ("y_sum", y.iter().sum()),
            ("y_norm2", Complex::from(norm)),
        ] {
            let parts = expected[key].as_array().cloned();
            let parts = parts.unwrap_or_else(|| vec![expected[key].clone(), 0.into()]);
            for (found, wanted) in [found.re, found.im].into_iter().zip(parts.iter().map(number)) {
                let is_near = wanted.is_finite() && (found - wanted).abs() <= tolerance;
                assert!(is_near || is_close(found, wanted, 0.0), "{name}: {key} is {found}");
            }
        }
    }
    Ok(())
}

fn real_tensors(data: &Path, scratch: &Path) -> Outcome {
    for (input, expected) in answers(&data.join("tns")) {
        let output = convert_through("cpu", &input, scratch, &["a.npz", "a.tns.gz"]);
        let tensor = frostt::read_triplets::<f64>(output)?;
        assert_eq!(Json::from(&tensor.shape[..]), expected["shape"]);
        assert_eq!(tensor.values.len(), expected["distinct_coordinates"]);
        assert!(is_close(tensor.values.iter().sum(), number(&expected["value_sum"]), 1e-12));

        // The sum of the first mode's MTTKRP depends on where each entry is.
        let term = |entry: usize, r: usize| {
            let factor = |m: usize| (tensor.coordinates[m][entry] as usize + 3 * r + m) % 7;
            let factors = (1..tensor.shape.len()).map(|m| 1.0 + factor(m) as f64 / 8.0);
            tensor.values[entry] * factors.product::<f64>()
        };
        let sum = (0..4 * tensor.values.len()).map(|k| term(k / 4, k % 4)).sum();
        assert!(is_close(sum, number(&expected["mttkrp"][0]["sum"]), 1e-11), "{}", input.display());
    }
    Ok(())
}

fn scipy_agrees(scratch: &Path) -> Outcome {
    let (z, one) = (Complex::new(0.1, -2e-30), Complex::<f64>::ONE);
    let ways = [
        (Symmetry::Symmetric, [z, z], false),
        (Symmetry::Skew, [z, -z], false),
        (Symmetry::Hermitian, [z, z.conj()], false),
        (Symmetry::Symmetric, [one, one], true),
    ];
    for (index, (symmetry, [lower, upper], pattern)) in ways.into_iter().enumerate() {
        let (a, folder) =
            (matrix([3, 3], &[(2, 0, lower), (0, 2, upper)]), scratch.join(index.to_string()));
        std::fs::create_dir(&folder)?;
        let coordinate = Options { symmetry, pattern, layout: Layout::Coordinate };
        let array = Options { symmetry, pattern: false, layout: Layout::Array };
        matrix_market::write_triplets(folder.join("coordinate.mtx"), &a, coordinate)?;
        matrix_market::write_triplets(folder.join("array.mtx"), &a, array)?;
        npz::write_triplets(folder.join("coo.npz"), &a)?;
        npz::write(folder.join("csc.npz"), &Sparse::from_host(&Device::cpu(), &a, &Format::csc())?)
            .wait()?;
    }
    let mut python = Command::new("python3");
    python.args(["-c", include_str!("files.py")]).arg(program("convert")).arg(scratch);
    printed(&python.env("SPRAG_BACKEND", "cpu").output()?);
    Ok(())
}
