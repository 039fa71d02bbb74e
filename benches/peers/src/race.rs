//! Checks the contenders' answers and times them, a sample from each in turn.
//!
//! A contender that errs, panics or answers wrongly is reported and loses its time. The rest go on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::answer::{self, Column};
use crate::cases::Case;
use crate::options::{Backend, Options};
use crate::ours::Ours;
use crate::peers::Peers;
use crate::trial::{Batch, Contender, Entered, Trial};
use crate::work::Work;

const MIN_SAMPLES: usize = 3;
const MAX_SAMPLES: usize = 21;
/// A contender that has its minimum of samples stops when they add up to this.
const BUDGET: Duration = Duration::from_millis(500);
/// Beside a call this long, the cost of waking a device and waiting for it is lost in the noise.
const LONG_CALL: Duration = Duration::from_millis(20);

/// Everyone who runs on one backend.
pub struct Field {
    pub backend: Backend,
    pub ours: Ours,
    peers: Peers,
}

/// Median milliseconds per call or per turn of a solver, or `None` for a failure.
pub struct Outcome {
    pub ms: Option<f64>,
    pub peers: Vec<(&'static str, Option<f64>)>,
}

impl Field {
    pub fn open(backend: Backend, options: &Options) -> Result<Self> {
        let ours = Ours::open(backend)?;
        eprintln!("{}: sprag runs on {}", backend.name(), ours.adapter());
        let mut peers = Peers::open(backend, options.peers)?;
        peers
            .libraries
            .retain(|(name, _)| !options.without.iter().any(|left_out| left_out == name));
        Ok(Self { backend, ours, peers })
    }

    pub fn race(&self, case: &Case, work: &Work, expected: &[Column]) -> Outcome {
        let batch = Batch { calls: self.calls_per_sample(work), read_back: case.is_latency() };
        let start = Start {
            place: format!("{} ({} items, {})", case.name, work.items(), self.backend.name()),
            batch,
        };

        let mut ours = start.runner("sprag", || self.ours.enter(work), Some(expected));
        let bytes = work.bytes_moved(expected);
        let mut copy = start.runner("copy", || self.peers.copy(bytes), None);
        let libraries = self.peers.libraries.iter().filter_map(|(name, library)| {
            start.runner(name, || library.enter(work), Some(expected))
        });
        let mut libraries: Vec<Runner> = libraries.collect();

        for _ in 0..MAX_SAMPLES {
            ours.iter_mut().chain(&mut libraries).chain(&mut copy).for_each(Runner::sample);
        }
        let per_turn = |runner: Runner| runner.finish().map(|ms| ms / f64::from(work.turns()));
        let libraries = libraries.into_iter().map(|library| (library.name, per_turn(library)));
        // The copy moves each array once, which is the least that one turn could.
        let copy = copy.map(|copy| (copy.name, copy.finish()));
        Outcome { ms: ours.and_then(per_turn), peers: libraries.chain(copy).collect() }
    }

    /// Enough calls to hide the wait for a card, or the reading of the clock on the host.
    fn calls_per_sample(&self, work: &Work) -> u32 {
        if self.peers.on_hardware_gpu() || work.items() < 1 << 16 { 50 } else { 1 }
    }
}

/// Runs `action`, reporting an error or a panic on standard error.
pub fn attempt<T>(label: &str, action: impl FnOnce() -> Result<T>) -> Option<T> {
    match catch_unwind(AssertUnwindSafe(action)) {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(error)) => eprintln!("{label}: {error:#}"),
        Err(_) => eprintln!("{label}: panicked"),
    }
    None
}

/// What the runners of one race have in common.
struct Start {
    place: String,
    batch: Batch,
}

impl Start {
    /// Sets a contender up and checks its first answer. `None` if it has no such operation.
    fn runner<'a>(
        &self,
        name: &'static str,
        enter: impl FnOnce() -> Entered<'a>,
        expected: Option<&[Column]>,
    ) -> Option<Runner<'a>> {
        let label = format!("{name} in {}", self.place);
        let checked = attempt(&label, || {
            let Some(mut trial) = enter()? else {
                return Ok(None);
            };
            trial.time(single(self.batch))?;
            let answer = trial.answer()?;
            if let Some(expected) = expected {
                answer::check(&answer, expected).context("wrong answer")?;
            }
            Ok(Some(trial))
        });
        let trial = match checked {
            Some(entered) => Some(entered?),
            None => None,
        };
        Some(Runner {
            name,
            label,
            trial,
            batch: self.batch,
            samples: Vec::new(),
            spent: Duration::ZERO,
        })
    }
}

struct Runner<'a> {
    name: &'static str,
    label: String,
    /// `None` once it has failed.
    trial: Option<Box<dyn Trial + 'a>>,
    batch: Batch,
    samples: Vec<Duration>,
    spent: Duration,
}

impl Runner<'_> {
    fn sample(&mut self) {
        if self.samples.len() >= MIN_SAMPLES && self.spent >= BUDGET {
            return;
        }
        let Some(mut trial) = self.trial.take() else {
            return;
        };
        self.trial = attempt(&self.label, || {
            // The first call wakes the device and takes it back from the previous contender.
            let (mut elapsed, mut calls) = (trial.time(single(self.batch))?, 1);
            if elapsed < LONG_CALL {
                calls = self.batch.calls.min(LONG_CALL.div_duration_f64(elapsed).ceil() as u32);
                elapsed = trial.time(Batch { calls, ..self.batch })?;
            }
            self.spent += elapsed;
            self.samples.push(elapsed / calls);
            Ok(trial)
        });
    }

    fn finish(mut self) -> Option<f64> {
        let trial = self.trial?;
        attempt(&self.label, || {
            drop(trial);
            self.samples.sort();
            Ok(self.samples[self.samples.len() / 2].as_nanos() as f64 / 1e6)
        })
    }
}

fn single(batch: Batch) -> Batch {
    Batch { calls: 1, ..batch }
}
