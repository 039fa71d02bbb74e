//! Starts the Python peers, which are in `workers/peers.py`.

use std::process::Command;

use super::worker::Worker;

pub fn has(package: &str) -> bool {
    let probe = format!("import importlib.util as u; assert u.find_spec({package:?})");
    let output = python(&probe).output();
    output.is_ok_and(|output| output.status.success())
}

pub fn worker(package: &'static str, operations: &'static [&str]) -> Worker {
    Worker::new(operations, move || {
        let mut command = python(include_str!("../../workers/peers.py"));
        command.arg(package);
        Ok(command)
    })
}

fn python(program: &str) -> Command {
    let mut command = Command::new("python3");
    command.args(["-c", program]);
    command
}
