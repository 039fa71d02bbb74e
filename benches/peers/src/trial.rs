//! What a contender implements, and two ways to make a trial from closures.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::answer::Answer;
use crate::work::Work;

/// A library with its device open.
pub trait Contender {
    /// Puts the inputs on the device and does any other setup that a user would do once.
    fn enter<'a>(&'a self, work: &'a Work) -> Entered<'a>;
}

/// A trial, or `None` from a contender that has no such operation.
pub type Entered<'a> = Result<Option<Box<dyn Trial + 'a>>>;

/// One piece of work, ready to be done again and again.
pub trait Trial {
    /// The time from the first call until the device is done with the last.
    fn time(&mut self, batch: Batch) -> Result<Duration>;

    /// The output of the last call.
    fn answer(&mut self) -> Result<Answer>;
}

/// The calls that make up one sample.
#[derive(Clone, Copy)]
pub struct Batch {
    pub calls: u32,
    /// Whether each call brings its answer to the host before the next begins.
    pub read_back: bool,
}

/// A trial whose `call` writes into `state`, which it keeps from one call to the next.
pub fn reusing<'a, S: 'a>(
    state: S,
    call: impl FnMut(&mut S) -> Result<()> + 'a,
    wait: impl Fn(&mut S) -> Result<()> + 'a,
    read: impl Fn(&mut S) -> Result<Answer> + 'a,
) -> Entered<'a> {
    Ok(Some(Box::new(Closures { state, call, wait, read })))
}

/// A trial whose `call` returns a new output.
pub fn returning<'a, T: 'a>(
    mut call: impl FnMut() -> Result<T> + 'a,
    wait: impl Fn() -> Result<()> + 'a,
    read: impl Fn(&T) -> Result<Answer> + 'a,
) -> Entered<'a> {
    reusing(
        None,
        move |output| {
            // The old output goes first, so that a library with a pool can use its memory again.
            *output = None;
            *output = Some(call()?);
            Ok(())
        },
        move |_| wait(),
        move |output| read(output.as_ref().context("nothing has been called")?),
    )
}

struct Closures<S, Call, Wait, Read> {
    state: S,
    call: Call,
    wait: Wait,
    read: Read,
}

impl<S, Call, Wait, Read> Trial for Closures<S, Call, Wait, Read>
where
    Call: FnMut(&mut S) -> Result<()>,
    Wait: Fn(&mut S) -> Result<()>,
    Read: Fn(&mut S) -> Result<Answer>,
{
    fn time(&mut self, batch: Batch) -> Result<Duration> {
        let start = Instant::now();
        for _ in 0..batch.calls {
            (self.call)(black_box(&mut self.state))?;
            if batch.read_back {
                black_box(self.answer()?);
            }
        }
        if !batch.read_back {
            (self.wait)(&mut self.state)?;
        }
        Ok(start.elapsed())
    }

    fn answer(&mut self) -> Result<Answer> {
        (self.read)(&mut self.state)
    }
}
