//! What every example does around its own work: arguments, the device, and errors.

use std::path::PathBuf;
use std::process::ExitCode;

use pico_args::Arguments;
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
