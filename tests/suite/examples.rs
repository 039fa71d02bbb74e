//! The example programs, run as a user runs them.
//!
//! `SPRAG_DATA` names a folder whose `mtx/` holds Matrix Market files and an `expected.json` of
//! their answers. Without it, the tests on those files are reported as ignored.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::Outcome;

pub fn trials(has_gpu: bool) -> Vec<Trial> {
    let data = std::env::var_os("SPRAG_DATA").map(PathBuf::from);
    let mut trials = Vec::new();
    for backend in ["cpu", "gpu", "checked"] {
        let lacks_gpu = backend != "cpu" && !has_gpu;
        let trial = |name, is_ignored, body: Box<dyn FnOnce() -> Outcome + Send>| {
            Trial::test(format!("examples::{name}::{backend}"), || Ok(body()?))
                .with_ignored_flag(is_ignored)
        };
        let files = data.clone().unwrap_or_default().join("mtx");
        trials.push(trial("tour", lacks_gpu, Box::new(move || tour(backend))));
        trials.push(trial("rollout", lacks_gpu, Box::new(move || rollout(backend))));
        trials.push(trial("spmv", lacks_gpu, Box::new(move || spmv(backend))));
        trials.push(trial(
            "spmv_on_real_files",
            lacks_gpu || data.is_none(),
            Box::new(move || real_files(backend, &files)),
        ));
    }
    trials
        .push(Trial::test("examples::particles", || Ok(particles()?)).with_ignored_flag(!has_gpu));
    trials
}

/// `cargo test` builds the examples beside the folder that holds this program.
pub fn program(example: &str) -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join(example)
}

pub fn run(example: &str, backend: &str, args: &[&str]) -> Output {
    let program = program(example);
    let output = Command::new(&program).args(args).env("SPRAG_BACKEND", backend).output();
    output.unwrap_or_else(|error| {
        panic!("{}: {error}; `cargo build --examples` builds it", program.display())
    })
}

pub fn printed(output: &Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

/// The last line on standard error of a run that must have refused its input.
pub fn refusal(output: &Output) -> String {
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &[][..]));
    String::from_utf8_lossy(&output.stderr).lines().last().unwrap().into()
}

fn tour(backend: &str) -> Outcome {
    let text = printed(&run("tour", backend, &[]));
    assert!(text.contains("[0.600, 0.000, 0.800]") && text.contains("agree"), "{text}");
    Ok(())
}

fn rollout(backend: &str) -> Outcome {
    let found: Value = serde_json::from_str(&printed(&run("rollout", backend, &["--json"])))?;
    let get = |key: &str| number(&found[key]);
    // A disc of radius 6 in a square of side 20, however the agent has turned.
    let share = get("entities_in_reach") / get("entities");
    assert!((share - std::f64::consts::PI * 36.0 / 400.0).abs() < 0.005, "{found}");
    assert!((get("mean_reward") - get("mean_expected_reward")).abs() < 0.01, "{found}");
    assert!(
        get("entities") <= get("packed_slots") && 3.0 * get("packed_slots") < get("padded_slots")
    );
    assert!(printed(&run("rollout", backend, &["--episodes", "0"])).contains("0 * var * 1 * f32"));
    assert!(refusal(&run("rollout", backend, &["--episodes", "many"])).contains("many"));
    Ok(())
}

fn particles() -> Outcome {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("particles.png");
    std::fs::create_dir_all(env!("CARGO_TARGET_TMPDIR"))?;
    let args = ["--frames", "6", "--json", "--png", path.to_str().unwrap()];
    let found: Value = serde_json::from_str(&printed(&run("particles", "gpu", &args)))?;
    assert_eq!(found["steady"], serde_json::json!({ "compiles": 0, "allocations": 0, "waits": 0 }));
    assert!((50_000.0..100_000.0).contains(&number(&found["drawn"])), "{found}");

    let mut image = png::Decoder::new(std::io::Cursor::new(std::fs::read(path)?)).read_info()?;
    let mut pixels = vec![0; image.output_buffer_size().unwrap()];
    image.next_frame(&mut pixels)?;
    let lit = pixels.chunks(4).filter(|pixel| pixel[2] > 0).count();
    assert!((pixels.len() / 40..pixels.len() / 5).contains(&lit), "{lit} pixels are lit");
    assert!(refusal(&run("particles", "gpu", &["--frames", "1"])).contains("expected more than 3"));
    Ok(())
}

fn spmv(backend: &str) -> Outcome {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{backend}.mtx"));
    std::fs::create_dir_all(env!("CARGO_TARGET_TMPDIR"))?;
    let file = path.to_str().unwrap();
    std::fs::write(file, "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n4\n-7\n2\n")?;
    // [[0, -4, 7], [4, 0, -2], [-7, 2, 0]] times [1, 1.125, 1.25] is [4.25, 1.5, -4.75].
    for args in [&[file, "--json"][..], &["--f32", "--format", "csr", "--json", file]] {
        let found: Value = serde_json::from_str(&printed(&run("spmv", backend, args)))?;
        assert_eq!(
            (&found["entries"], &found["value_sum"], &found["y_sum"]),
            (&9.into(), &0.0.into(), &1.0.into())
        );
        assert!((number(&found["y_norm2"]) - 42.875f64.sqrt()).abs() < 1e-5);
    }
    assert!(printed(&run("spmv", backend, &[])).contains("entries"));

    std::fs::write(file, "%%MatrixMarket matrix coordinate real general\n2000000000 2 0\n")?;
    assert!(refusal(&run("spmv", backend, &[file])).contains("2000000000 is past the limit"));
    assert!(refusal(&run("spmv", backend, &["absent.mtx"])).contains("absent.mtx"));
    assert!(refusal(&run("spmv", backend, &["--fromat"])).contains("--fromat"));
    Ok(())
}

/// JSON has no infinity or NaN, so these are strings.
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
}

fn real_files(backend: &str, folder: &Path) -> Outcome {
    let answers: Value = serde_json::from_slice(&std::fs::read(folder.join("expected.json"))?)?;
    let files = answers["files"].as_object().unwrap();
    assert!(!files.is_empty());
    for (name, expected) in files {
        let output = run("spmv", backend, &[folder.join(name).to_str().unwrap(), "--json"]);
        if expected["valid"] == false || expected["field"] == "complex" {
            let line = expected["scipy_error"]
                .as_str()
                .and_then(|error| error.strip_prefix("Line ")?.split_once(':'));
            let place = format!(
                "{name}: line {}",
                line.map_or(String::new(), |(number, _)| format!("{number}:"))
            );
            assert!(refusal(&output).contains(&place), "{}", refusal(&output));
            continue;
        }
        let found: Value = serde_json::from_str(&printed(&output))?;
        assert_eq!(
            (&found["shape"], &found["entries"]),
            (&expected["shape"], &expected["entries"]),
            "{name}"
        );
        let tolerance =
            if found["type"] == "f64" { 1e-13 } else { 1e-5 } * number(&expected["y_abs_scale"]);
        for key in ["value_sum", "y_sum", "y_norm2"] {
            let (found, expected) = (number(&found[key]), number(&expected[key]));
            let is_right = if expected.is_finite() {
                (found - expected).abs() <= tolerance
            } else {
                found.to_string() == expected.to_string()
            };
            assert!(is_right, "{name}: {key} is {found}, expected {expected}");
        }
    }
    Ok(())
}
