//! The example programs, run as a user runs them.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::Outcome;
use crate::{nested, sparse};

/// A test of an example on the backend with this name.
pub type Body = fn(&str) -> Outcome;

pub fn trials(has_gpu: bool) -> Vec<Trial> {
    let has_data = std::env::var_os("SPRAG_DATA").is_some();
    let others: [(_, Body); 2] = [("tour", tour), ("rollout", rollout)];
    let self_contained = others
        .into_iter()
        .chain(sparse::examples::ON_THEIR_OWN)
        .chain(nested::examples::ON_THEIR_OWN)
        .map(|test| (test, true));
    let on_real_files =
        sparse::examples::ON_REAL_FILES.into_iter().chain(nested::examples::ON_REAL_FILES);
    let mut trials = Vec::new();
    for ((name, body), has_input) in
        self_contained.chain(on_real_files.map(|test| (test, has_data)))
    {
        for backend in ["cpu", "gpu", "checked"] {
            let trial =
                Trial::test(format!("examples::{name}::{backend}"), move || Ok(body(backend)?));
            trials.push(trial.with_ignored_flag(!has_input || (backend != "cpu" && !has_gpu)));
        }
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
    let (in_reach, value) = replay_rollout();
    // Rounding may move an entity that is on the very edge.
    assert!((get("entities_in_reach") - in_reach).abs() < 3.0, "{in_reach} {found}");
    assert!((get("mean_expected_reward") - value).abs() < 1e-4, "{value} {found}");
    let (mut next_value, mut advantage) = (0.0, 0.0);
    for step in found["first_episode"].as_array().unwrap().iter().rev() {
        let [reward, value, found] = [0, 1, 2].map(|k| number(&step[k]));
        advantage = reward + 0.99 * next_value - value + 0.99 * 0.95 * advantage;
        assert!((found - advantage).abs() < 1e-4, "found {found}, expected {advantage}");
        next_value = value;
    }
    assert_ne!(advantage, 0.0);
    assert!((get("mean_reward") - get("mean_expected_reward")).abs() < 0.01, "{found}");
    assert!(
        get("entities") <= get("packed_slots") && 3.0 * get("packed_slots") < get("padded_slots")
    );
    assert!(printed(&run("rollout", backend, &["--episodes", "0"])).contains("0 * var * 1 * f32"));
    assert!(refusal(&run("rollout", backend, &["--episodes", "many"])).contains("many"));
    Ok(())
}

/// The entities in reach, and the mean reward to expect, of the episodes that the example plays.
fn replay_rollout() -> (f64, f64) {
    let mut rng = fastrand::Rng::with_seed(1);
    let (steps, mut in_reach, mut total) =
        ((0..200).map(|_| rng.u32(20..200)).sum::<u32>(), 0, 0.0);
    for _ in 0..steps {
        let [_, _, turn] = [(); 3].map(|()| f64::from(rng.f32()));
        let ((sin, cos), count) =
            ((std::f64::consts::TAU * turn).sin_cos(), rng.usize(..8) * rng.usize(..8));
        let entities = (0..count).map(|_| [(); 3].map(|()| f64::from(rng.f32())));
        let entities = entities.map(|[x, y, worth]| (20.0 * x - 10.0, 20.0 * y - 10.0, worth));
        let near = entities.filter(|(x, y, _)| x.hypot(*y) < 6.0);
        let liking: Vec<_> = near
            .map(|(x, y, worth)| ((0.3 * (cos * x + sin * y) + 2.0 * worth).exp(), worth))
            .collect();
        let all: f64 = liking.iter().map(|(weight, _)| weight).sum();
        total += liking.iter().map(|(weight, worth)| weight / all * worth).sum::<f64>();
        in_reach += liking.len();
    }
    (in_reach as f64, total / f64::from(steps))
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

/// JSON has no infinity or NaN, so these are strings.
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
}
