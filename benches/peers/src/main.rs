//! Times sprag against the libraries that a user would otherwise choose.
//!
//! A case (`cases`) makes a piece of `Work`, which knows its answer in plain Rust. Each contender
//! (`ours`, `peers`) turns work that it can do into a `Trial`, and `race` checks and times those.
//!
//! A case of a known kind of work is one entry in `cases`. A new kind is a variant of `Work`, and
//! a match arm in each contender that can do it.

mod answer;
mod cases;
mod cg;
mod events;
mod generate;
mod matrix;
mod mtx;
mod options;
mod ours;
mod peers;
mod race;
mod ragged;
mod records;
mod report;
mod sparse;
mod trial;
mod work;

use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::options::Options;
use crate::race::Field;
use crate::report::Report;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let options = Options::parse(std::env::args().skip(1))?;
    let cases = cases::matching(&options.filter);
    ensure!(!cases.is_empty(), "no case matches {:?}", options.filter);

    let fields: Vec<Field> = options
        .backends
        .iter()
        .filter_map(|&backend| race::attempt(backend.name(), || Field::open(backend, &options)))
        .collect();
    ensure!(!fields.is_empty(), "there is no device to run on");

    let mut report = Report::new(options.json)?;
    let mut failures = 0;
    for case in cases {
        for &size in case.sizes(&options.sizes) {
            for field in &fields {
                let Some(work) = case.work(size, field.backend) else { continue };
                let expected = work.expected();
                let outcome = field.race(case, &work, &expected);
                failures += usize::from(outcome.ms.is_none());
                report.add(case, size, &work, field, &outcome)?;
            }
        }
    }
    ensure!(failures == 0, "sprag failed {failures} of its runs");
    Ok(())
}
