//! Every test body runs on every backend, against an answer worked out in plain Rust.
//!
//! A test's name is `area::body::device`. Without a GPU adapter the GPU's tests are reported as
//! ignored, and under CI (the variable `CI` is set) that is a failure.

/// The tests of one module.
macro_rules! tests {
    ($($body:ident),* $(,)?) => {
        pub(crate) const TESTS: &[crate::Test] = &[$(crate::Test { module: module_path!(), name: stringify!($body), body: $body }),*];
    };
}

mod algorithms;
mod calls;
mod checked;
mod control;
mod devices;
mod dynamic;
mod elements;
mod embedding;
mod examples;
mod faults;
mod files;
mod flat;
mod kernels;
mod maths;
mod nested;
mod observing;
mod packed;
mod plans;
mod programs;
mod ragged;
mod random;
mod reductions;
mod runtime;
mod scans;
mod searching;
mod sorting;
mod sparse;
mod support;
mod writers;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use sprag::Device;

use crate::devices::{Devices, Kind};

pub(crate) struct Test {
    module: &'static str,
    name: &'static str,
    body: fn(&Device) -> support::Outcome,
}

fn tests_all_tunings() -> bool {
    std::env::var_os("SPRAG_ALL_TUNINGS").is_some()
}

fn main() -> ExitCode {
    let devices = Devices::open();
    // These go through every skeleton, or every way to generate code for one.
    let under_every_tuning = [
        control::TESTS,
        faults::TESTS,
        flat::TESTS,
        kernels::TESTS,
        observing::TESTS,
        packed::TESTS,
        plans::TESTS,
        programs::TESTS,
        ragged::groups::TESTS,
        ragged::primitives::TESTS,
        reductions::TESTS,
        runtime::TESTS,
        scans::TESTS,
        sorting::TESTS,
        sparse::primitives::TESTS,
        writers::TESTS,
    ];
    // These stand on those, and nearly all of their time is the driver's compiling.
    let on_every_backend = [
        algorithms::TESTS,
        calls::TESTS,
        dynamic::builtin::TESTS,
        dynamic::closures::TESTS,
        elements::TESTS,
        #[cfg(feature = "glam")]
        elements::with_glam::TESTS,
        files::TESTS,
        maths::accuracy::TESTS,
        maths::floats::TESTS,
        maths::integers::TESTS,
        nested::properties::TESTS,
        nested::selecting::TESTS,
        nested::text::TESTS,
        ragged::building::TESTS,
        ragged::joining::TESTS,
        ragged::nesting::TESTS,
        ragged::ordering::TESTS,
        ragged::peer::TESTS,
        ragged::reducing::TESTS,
        ragged::selecting::TESTS,
        random::TESTS,
        searching::TESTS,
        sparse::building::TESTS,
        sparse::combining::TESTS,
        sparse::products::TESTS,
        sparse::rearranging::TESTS,
        sparse::solving::TESTS,
    ];
    // These are the host's work, or repeat for more types and layouts what those above have run.
    let on_the_cpu = [
        dynamic::elementwise::TESTS,
        dynamic::patterns::TESTS,
        dynamic::promotion::TESTS,
        dynamic::registry::TESTS,
        nested::schemas::TESTS,
        sparse::formats::TESTS,
    ];
    let backends = if tests_all_tunings() { Kind::ALL } else { Kind::BACKENDS };
    let mut trials = Vec::new();
    for (tests, kinds) in under_every_tuning
        .map(|tests| (tests, Kind::ALL))
        .into_iter()
        .chain(on_every_backend.map(|tests| (tests, backends)))
        .chain([(checked::TESTS, Kind::TABLE), (embedding::TESTS, Kind::GPUS)])
        .chain([(sparse::products::AT_FULL_SIZE, &[Kind::Cpu, Kind::Software][..])])
        .chain(on_the_cpu.map(|tests| (tests, &[Kind::Cpu][..])))
    {
        for (test, &kind) in
            tests.iter().flat_map(|test| kinds.iter().map(move |kind| (test, kind)))
        {
            let name =
                format!("{}::{}::{kind:?}", test.module.trim_start_matches("suite::"), test.name);
            let device = devices.make(kind);
            let is_missing = device.is_err();
            trials.push(
                Trial::test(name.to_lowercase(), move || Ok((test.body)(&device?)?))
                    .with_ignored_flag(is_missing),
            );
        }
    }
    let on_their_own = [
        Trial::test("faults::destroyed_device::portable", || Ok(devices::destroyed_device()?)),
        Trial::test("runtime::nothing_outlives_a_device::portable", || {
            Ok(devices::nothing_outlives_a_device()?)
        }),
        Trial::test("ragged::a_binding_full_of_rows::gpu", || {
            Ok(devices::a_binding_full_of_rows()?)
        }),
    ];
    trials.extend(on_their_own.map(|trial| trial.with_ignored_flag(devices.problem().is_some())));
    trials.extend(nested::trials());
    trials.extend(examples::trials(devices.problem().is_none()));
    trials.extend(files::trials(devices.problem().is_none()));

    let arguments = Arguments::from_args();
    let conclusion = libtest_mimic::run(&arguments, trials);
    match devices.problem() {
        Some(problem) if !arguments.list => {
            eprintln!(
                "THE GPU TESTS DID NOT RUN: {problem}\n`./test.sh` installs a software adapter and runs them.\n"
            );
            if std::env::var_os("CI").is_some() {
                ExitCode::FAILURE
            } else {
                conclusion.exit_code()
            }
        }
        _ => conclusion.exit_code(),
    }
}
