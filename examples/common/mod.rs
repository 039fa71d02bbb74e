//! What every example does around its own work: arguments, the device, and errors.

#![allow(dead_code, reason = "each example uses only some of this")]

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use pico_args::Arguments;
use serde_json::Value;
use sprag::Device;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Runs `example` on the device that `SPRAG_BACKEND` or the machine suggests.
pub fn main(usage: &str, example: fn(&Device, Arguments) -> Outcome) -> ExitCode {
    start(usage, |arguments| {
        let device = Device::auto()?;
        eprintln!("device: {}", device.name());
        example(&device, arguments)
    })
}

/// Runs `example`, unless it is asked for help. An error is one line.
pub fn start(usage: &str, example: impl FnOnce(Arguments) -> Outcome) -> ExitCode {
    let mut arguments = Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("usage: {usage}");
        return ExitCode::SUCCESS;
    }
    example(arguments).map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

/// The arguments that are left once the options are taken, which may be up to `most` files.
pub fn files(arguments: Arguments, most: usize) -> Outcome<Vec<PathBuf>> {
    let files: Vec<PathBuf> = arguments.finish().into_iter().map(PathBuf::from).collect();
    match files.iter().find(|file| file.to_string_lossy().starts_with('-')).or(files.get(most)) {
        Some(unexpected) => {
            Err(format!("unexpected argument {}; see --help", unexpected.display()).into())
        }
        None => Ok(files),
    }
}

/// JSON has no infinity or NaN, so these become strings.
pub fn number(value: impl Into<f64>) -> Value {
    let value = value.into();
    if value.is_finite() { value.into() } else { value.to_string().to_lowercase().into() }
}

/// Prints an object as `json`, or else for a person: a line for each key, with long lists cut short.
pub fn print(report: &Value, json: bool) -> Outcome {
    let mut out = std::io::stdout().lock();
    if json {
        return Ok(writeln!(out, "{report}")?);
    }
    for (key, value) in report.as_object().into_iter().flatten() {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Array(list) if list.len() > 16 => {
                format!("{} and {} more", Value::from(&list[..4]), list.len() - 4)
            }
            other => other.to_string(),
        };
        writeln!(out, "{:>22}: {text}", key.replace('_', " "))?;
    }
    Ok(())
}

/// Refuses a shape for which dense vectors would take far more memory than its `entries` do.
pub fn require_proportion(shape: &[usize], entries: usize) -> Outcome {
    if shape.iter().sum::<usize>() <= (1 << 23) + 16 * entries {
        return Ok(());
    }
    Err(format!("the shape {shape:?} is too large for so few entries ({entries})").into())
}

/// Says how long work is going, every two seconds.
pub struct Ticker(Instant);

impl Ticker {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn tick(&mut self, progress: std::fmt::Arguments<'_>) {
        if self.0.elapsed().as_secs() >= 2 {
            eprintln!("{progress}");
            *self = Self::start();
        }
    }
}
