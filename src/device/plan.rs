//! Work that is recorded once, and replayed.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use super::Device;
use crate::Result;
use crate::backend::{Pending, Replay};

/// A sequence of operations from [`Device::record`]. It is cheap to clone.
///
/// A replay uses what its [`Slot`](crate::Slot)s hold then, and the values that its
/// [`Param`](crate::Param)s have. On a GPU it does no tracing, compiling, allocating or waiting.
#[derive(Clone)]
pub struct Plan {
    device: Device,
    replay: Arc<Replay>,
}

impl Device {
    /// Records the operations that `work` asks of this device on this thread, and runs none of them.
    ///
    /// Inputs and results are slots, whose arrays `work` must take itself. Any other array that it
    /// reads is a constant, and any that it computes is its own. To use one of those afterwards, or
    /// an earlier array of a slot that it writes, is a [`StaleArray`](crate::Error::StaleArray).
    ///
    /// ```
    /// use sprag::{Param, Slot};
    /// # let device = sprag::Device::auto()?;
    /// let (height, dt) = (Slot::new(&device.array(&[10.0f32, 20.0])?)?, Param::new(0.0f32));
    /// let fall = device.record(|| height.write(&height.array().map(|h| h - 2.0 * dt.get())))?;
    /// for seconds in [1.0, 0.5] {
    ///     dt.set(seconds);
    ///     fall.run()?;
    /// }
    /// assert_eq!(height.read().wait()?, [7.0, 17.0]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Any that `work` returns, such as [`NotRun`](crate::Error::NotRun) from a read, and
    /// [`Limit`](crate::Error::Limit) past 2^17 operations with the loops written out.
    #[track_caller]
    pub fn record(&self, work: impl FnOnce() -> Result<()>) -> Result<Plan> {
        let replay = self.backend().record(Location::caller(), work)?;
        Ok(Plan { device: self.clone(), replay: Arc::new(replay) })
    }
}

impl Plan {
    /// Replays it, after all the work that the device has been given. If it uses a buffer that the
    /// application can see, it is submitted at once.
    ///
    /// # Errors
    ///
    /// [`Error::Device`](crate::Error::Device) if the GPU has failed. A kernel's fault is not one:
    /// see [`check`](Self::check).
    #[track_caller]
    pub fn run(&self) -> Result<()> {
        self.replay.run(self.device.backend(), Location::caller())
    }

    /// Adds a replay to an encoder of the application's, with the values that its parameters have now.
    ///
    /// The encoder may be submitted at any later time, or dropped, even once the plan is gone. Until
    /// it is submitted, anything else that the device does comes first, reads included. A checked
    /// device does not check such a replay, nor does a profiler see it.
    ///
    /// # Errors
    ///
    /// Also [`InvalidArgument`](crate::Error::InvalidArgument) on the CPU backend.
    #[track_caller]
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.replay.encode(self.device.backend(), encoder, Location::caller())
    }

    /// The first fault of any replay so far, or of a slot that one used. A replay in an encoder
    /// counts once that has been submitted.
    ///
    /// After a fault, reading any slot that the plan writes gives it too.
    #[track_caller]
    pub fn check(&self) -> Pending<()> {
        self.replay.check(self.device.backend(), Location::caller())
    }

    /// Forgets the faults of the plan, and of the slots that it writes. What those hold after a
    /// fault is unspecified, so write them afresh.
    ///
    /// # Errors
    ///
    /// [`Error::Device`](crate::Error::Device) if the GPU has failed.
    pub fn clear_faults(&self) -> Result<()> {
        self.replay.clear_faults(self.device.backend())
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Plan").field(&self.device).finish()
    }
}
