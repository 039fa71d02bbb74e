//! Waiting for submitted work. wgpu runs its callbacks only while somebody polls the device.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;

use super::device_error;
use crate::Result;

#[derive(Clone)]
pub(super) struct Waiter {
    device: wgpu::Device,
    /// It starts with the first future, and ends with the device.
    thread: Arc<OnceLock<Result<Background>>>,
    waits: Arc<AtomicU64>,
}

/// A thread that waits on behalf of futures.
struct Background {
    indices: Sender<wgpu::SubmissionIndex>,
    /// Dropped after `indices`, whose end tells the thread to stop.
    _thread: Joined,
}

/// A thread that is joined when this is dropped. It may hold the last handle to the device, and
/// would otherwise unload the driver while the process is running that driver's exit handlers.
struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        let other = self.0.take().filter(|own| own.thread().id() != std::thread::current().id());
        // It catches its own panics.
        _ = other.map(JoinHandle::join);
    }
}

/// A batch that has been submitted.
pub(crate) struct Submission {
    waiter: Waiter,
    index: wgpu::SubmissionIndex,
    is_awaited: bool,
}

impl Waiter {
    pub fn new(device: wgpu::Device) -> Self {
        Self { device, thread: Arc::default(), waits: Arc::default() }
    }

    pub fn waits(&self) -> u64 {
        self.waits.load(Ordering::Relaxed)
    }

    pub fn watch(&self, index: wgpu::SubmissionIndex) -> Submission {
        Submission { waiter: self.clone(), index, is_awaited: false }
    }

    fn spawn(&self) -> Result<Background> {
        let (device, (sender, indices)) = (self.device.clone(), channel());
        // A failure reaches the future through its own callback.
        let work = move || indices.into_iter().for_each(|index| _ = wait(&device, index));
        let thread = std::thread::Builder::new()
            .name("sprag waiter".into())
            .spawn(work)
            .map_err(device_error)?;
        Ok(Background { indices: sender, _thread: Joined(Some(thread)) })
    }
}

impl Submission {
    pub fn wait(self) -> Result<()> {
        self.waiter.waits.fetch_add(1, Ordering::Relaxed);
        wait(&self.waiter.device, self.index)
    }

    /// Runs the callbacks of whatever has finished.
    pub fn poll(&self) -> Result<()> {
        poll(&self.waiter.device, wgpu::PollType::Poll)
    }

    /// Has the background thread wait for it, unless that has been asked already.
    pub fn wait_in_background(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.is_awaited, true) {
            return Ok(());
        }
        self.waiter.waits.fetch_add(1, Ordering::Relaxed);
        let thread = self.waiter.thread.get_or_init(|| self.waiter.spawn());
        thread
            .as_ref()
            .map_err(Clone::clone)?
            .indices
            .send(self.index.clone())
            .map_err(device_error)
    }
}

fn wait(device: &wgpu::Device, index: wgpu::SubmissionIndex) -> Result<()> {
    poll(device, wgpu::PollType::Wait { submission_index: Some(index), timeout: None })
}

/// wgpu reports a lost device here by panicking.
fn poll(device: &wgpu::Device, how: wgpu::PollType) -> Result<()> {
    let polled = catch_unwind(AssertUnwindSafe(|| device.poll(how)));
    polled.map_err(|_| device_error("the device is lost"))?.map(drop).map_err(device_error)
}
