//! Answers that may have to wait for the device.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::future::BoxFuture;

use super::gpu::Submission;
use crate::Result;

/// An answer on its way from the device: [`wait`](Self::wait) for it,
/// [`try_wait`](Self::try_wait) each frame, `.await` it on any executor, or drop it.
///
/// The work that it needs has already been submitted, unless that has several steps, each of which
/// depends on an answer. Then asking for it takes the next.
#[must_use = "the answer, and any fault, comes out of `wait` or `.await`"]
pub struct Pending<T> {
    /// In a mutex only so that a `Pending` is `Sync`.
    answer: parking_lot::Mutex<BoxFuture<'static, Result<T>>>,
    submission: Option<Submission>,
}

impl<T: Send + 'static> Pending<T> {
    pub(crate) fn ready(answer: Result<T>) -> Self {
        Self::after(None, std::future::ready(answer))
    }

    pub(super) fn after(
        submission: Option<Submission>,
        answer: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Self {
        Self { answer: answer.boxed().into(), submission }
    }

    /// The answer that `start` asks for, or its error.
    pub(crate) fn try_start(start: impl FnOnce() -> Result<Self>) -> Self {
        start().unwrap_or_else(|error| Self::ready(Err(error)))
    }

    /// Work of several steps, each of which waits for the one before. The first is taken now.
    pub(crate) fn of_steps(steps: impl Future<Output = Result<T>> + Send + 'static) -> Self {
        let mut steps = steps.boxed();
        (&mut steps).now_or_never().map_or_else(|| Self::after(None, steps), Self::ready)
    }

    /// What `next` makes of the answer, on the thread that asks for it.
    pub(crate) fn and_then<U: Send + 'static>(
        self,
        next: impl FnOnce(T) -> Result<U> + Send + 'static,
    ) -> Pending<U> {
        let answer = self.answer.into_inner();
        Pending::after(self.submission, async { next(answer.await?) })
    }

    /// Blocks until the answer is there.
    ///
    /// # Errors
    ///
    /// Any fault in the work that led to the answer.
    pub fn wait(mut self) -> Result<T> {
        if let Some(submission) = self.submission.take() {
            submission.wait()?;
        }
        pollster::block_on(self)
    }

    /// Whether [`wait`](Self::wait) would return at once. It never blocks, so a frame can ask.
    pub fn is_ready(&mut self) -> bool {
        let pending = std::mem::replace(self, Self::after(None, std::future::pending()));
        let polled = pending.try_wait();
        let is_ready = polled.is_ok();
        *self = polled.map_or_else(|not_yet| not_yet, Self::ready);
        is_ready
    }

    /// The answer if it is there, and otherwise this `Pending` back. It never blocks.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let mut pending = device.array(&[1u32, 2, 3])?.sum()?.read();
    /// let sum = loop {
    ///     match pending.try_wait() {
    ///         Ok(answer) => break answer?,
    ///         Err(not_yet) => pending = not_yet, // draw a frame
    ///     }
    /// };
    /// assert_eq!(sum, 6);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    pub fn try_wait(mut self) -> Result<Result<T>, Self> {
        if let Some(Err(error)) = self.submission.as_ref().map(Submission::poll) {
            return Ok(Err(error));
        }
        self.answer.get_mut().now_or_never().ok_or(self)
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        if let Some(submission) = &mut self.submission {
            submission.wait_in_background()?;
        }
        self.answer.get_mut().poll_unpin(context)
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}
