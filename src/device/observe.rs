//! Seeing what a device does, managing its memory, and having it compile ahead of time.

use std::panic::Location;
use std::sync::Arc;

use super::{Device, Shared};
use crate::backend::{Counters, Kernel, MemoryUse, Pending, Profile};
use crate::{Error, Result};

/// Records every kernel that its device runs, from [`Device::profiler`] until it is finished or dropped.
#[derive(Debug)]
#[must_use = "a profiler stops when it is dropped"]
pub struct Profiler(Option<Device>);

impl Profiler {
    /// Stops, and gives the profile once all the work in it is done.
    pub fn finish(mut self) -> Pending<Profile> {
        self.0.take().expect("only finishing takes the device").backend().end_profile()
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        self.0.iter().for_each(|device| drop(device.backend().end_profile()));
    }
}

impl Device {
    /// Starts to time each kernel, on every thread.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let x = device.arange(0u32, 1000, 1).collect()?;
    /// let profiler = device.profiler()?;
    /// let _doubled = (&x * 2).collect()?;
    /// let profile = profiler.finish().wait()?;
    /// println!("{profile}");
    /// assert_eq!((profile.kernels[0].name, profile.kernels[0].bytes), ("for_each", 8000));
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if the device already has a profiler.
    #[track_caller]
    pub fn profiler(&self) -> Result<Profiler> {
        if self.backend().start_profile()? {
            return Ok(Profiler(Some(self.clone())));
        }
        let problem = "this device already has a profiler".into();
        Err(Error::InvalidArgument { problem, at: Location::caller() })
    }

    /// How many compiles, dispatches, submits, allocations and waits there have been so far.
    pub fn counters(&self) -> Counters {
        self.backend().counters()
    }

    /// Compiles the kernels that `work` needs, so that its first real run does not have to.
    ///
    /// `work` is given a stand-in for this device, on which arrays of any length take no GPU memory,
    /// nothing is computed, and a read is an [`Error::NotRun`]. Give it arrays about as long as the
    /// real ones, and stored if those are. Other threads can use this device meanwhile.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let energy = |speeds: &sprag::Array<f32>| speeds.map(|v| 0.5 * v * v).sum();
    /// device.warm_up(|device| energy(&device.zeros(3).collect()?))?;
    ///
    /// let before = device.counters();
    /// assert_eq!(energy(&device.array(&[2.0, 0.0, 4.0])?)?.read().wait()?, 10.0);
    /// assert_eq!((device.counters() - before).compiles, 0);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Any that `work` returns.
    pub fn warm_up<T>(&self, work: impl FnOnce(&Self) -> Result<T>) -> Result<()> {
        let stand_in = Shared { name: self.0.name.clone(), backend: self.backend().stand_in()? };
        let stand_in = Self(Arc::new(stand_in));
        work(&stand_in)?;
        // Some drivers finish compiling only when a kernel is first submitted.
        drop(stand_in.finish());
        Ok(())
    }

    /// Every kernel compiled so far, in order, with its IR and its WGSL.
    pub fn kernels(&self) -> Vec<Kernel> {
        self.backend().kernels()
    }

    /// The bytes held for arrays and reads, whether in use or kept for reuse.
    pub fn memory(&self) -> MemoryUse {
        self.backend().memory()
    }

    /// Frees all the memory that is kept for reuse.
    pub fn trim(&self) {
        self.backend().trim(0, false);
    }

    /// Never keeps more than `bytes` for reuse. With no cap, that is a little more than the most
    /// that has been in use at one time.
    pub fn set_pool_cap(&self, bytes: u64) {
        self.backend().trim(bytes, true);
    }
}
