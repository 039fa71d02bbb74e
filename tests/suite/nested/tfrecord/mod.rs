//! TFRecord, on the host. The independent answers come from prost's own messages and TensorFlow.
//!
//! The tests that need `SPRAG_DATA`, or a `python3` with TensorFlow, are reported as ignored
//! without it.

/// The tests of one module, each of which is given a folder of its own.
macro_rules! bodies {
    ($($body:ident),* $(,)?) => {
        pub(super) const BODIES: &[super::Body] =
            &[$((concat!(module_path!(), "::", stringify!($body)), $body)),*];
    };
}

mod features;
mod foreign;
mod framing;
mod messages;
mod real;
mod signatures;
mod streaming;
mod tensorflow;
mod wire;

use std::path::Path;

use libtest_mimic::Trial;
use sprag::Error;
use sprag::io::Problem;
use sprag::nested::HostBatch;

use crate::support::Outcome;

type Body = (&'static str, fn(&Path) -> Outcome);

pub fn trials() -> Vec<Trial> {
    let modules = [
        (features::BODIES, true),
        (foreign::BODIES, true),
        (framing::BODIES, true),
        (real::BODIES, real::folder().is_some()),
        (signatures::BODIES, true),
        (streaming::BODIES, true),
        (tensorflow::BODIES, tensorflow::is_installed()),
        (wire::BODIES, true),
    ];
    let trials = modules.into_iter().flat_map(|(bodies, can_run)| {
        bodies.iter().map(move |&(name, body)| {
            let run = move || Ok(body(tempfile::tempdir()?.path())?);
            Trial::test(name.trim_start_matches("suite::"), run).with_ignored_flag(!can_run)
        })
    });
    trials.collect()
}

/// The number and offset of the record that could not be read, and why not.
#[track_caller]
fn fault<T: std::fmt::Debug>(result: sprag::Result<T>) -> (u64, u64, Problem) {
    match result {
        Err(Error::Read { problem, .. }) => match *problem {
            Problem::InRecord { record, offset, problem } => (record, offset, *problem),
            other => panic!("no record is named in: {other}"),
        },
        other => panic!("expected a failure to read, found {other:?}"),
    }
}

/// A batch's schema and rows, on one line.
fn shown(batch: &HostBatch) -> String {
    format!("{batch:?}").trim_start_matches("HostBatch").into()
}
