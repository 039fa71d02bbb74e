//! What a user holds: a backend, and the ways to choose one.

mod observe;
mod plan;

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

pub use observe::Profiler;
pub use plan::Plan;

use crate::backend::checked::{Checked, Tolerance, Validation};
use crate::backend::cpu::Cpu;
use crate::backend::gpu::{self, Accept, Gpu, Tuning};
use crate::backend::{Backend, Command, Pending, Primitive};
use crate::error::SourceLine;
use crate::{Error, Result, Type};

/// Where arrays live and kernels run. It is cheap to clone, and threads can share it.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    name: String,
    backend: Backend,
}

impl Device {
    /// A hardware GPU if there is one, and otherwise the CPU backend, which is faster than a
    /// software GPU.
    ///
    /// The environment variable `SPRAG_BACKEND` overrides the choice: `cpu`, `gpu` or `checked`.
    ///
    /// # Errors
    ///
    /// Only if that variable names no backend, or one that needs an adapter when there is none.
    pub fn auto() -> Result<Self> {
        let name =
            std::env::var_os("SPRAG_BACKEND").unwrap_or_default().to_string_lossy().into_owned();
        match name.trim().to_lowercase().as_str() {
            "" => Ok(Self::open(Accept::Hardware).unwrap_or_else(|_| Self::cpu())),
            "cpu" => Ok(Self::cpu()),
            "gpu" => Self::gpu(),
            "checked" => Self::checked(),
            _ => Err(Error::UnknownBackend { name }),
        }
    }

    /// The CPU backend, on rayon's thread pool.
    pub fn cpu() -> Self {
        let name = format!("CPU, {} threads", rayon::current_num_threads());
        Self(Arc::new(Shared { name, backend: Backend::Cpu(Cpu::new()) }))
    }

    /// The best GPU, which may be a software one. wgpu's variables, such as `WGPU_BACKEND`, apply.
    ///
    /// # Errors
    ///
    /// [`Error::NoAdapter`] if there is none.
    pub fn gpu() -> Result<Self> {
        Self::open(Accept::SoftwareToo)
    }

    /// The best GPU, [checked](Self::to_checked) against the CPU with the default tolerance.
    ///
    /// # Errors
    ///
    /// [`Error::NoAdapter`] if there is no GPU.
    pub fn checked() -> Result<Self> {
        Self::gpu()?.to_checked(Tolerance::default())
    }

    /// Runs on an application's own device, within the features and limits that it asked for.
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if the device allows fewer than four storage buffers in a kernel.
    pub fn from_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        let tuning = Tuning::for_device(&device);
        Self::from_wgpu_tuned(device, queue, tuning)
    }

    /// Those of an adapter's features that sprag can use. None is required.
    pub fn useful_features(adapter: &wgpu::Adapter) -> wgpu::Features {
        adapter.features() & gpu::USEFUL_FEATURES
    }

    /// `limits`, with those that make sprag faster or allow larger arrays raised to an adapter's.
    pub fn useful_limits(adapter: &wgpu::Adapter, limits: wgpu::Limits) -> wgpu::Limits {
        let best = adapter.limits();
        wgpu::Limits {
            max_buffer_size: best.max_buffer_size,
            max_storage_buffer_binding_size: best.max_storage_buffer_binding_size,
            max_storage_buffers_per_shader_stage: best.max_storage_buffers_per_shader_stage,
            max_compute_workgroup_storage_size: best.max_compute_workgroup_storage_size,
            ..limits
        }
    }

    /// Like [`from_wgpu`](Self::from_wgpu), with a [`Tuning`] other than the device's own.
    ///
    /// # Errors
    ///
    /// Also [`Error::InvalidArgument`] if a field of the tuning is out of its range.
    #[track_caller]
    pub fn from_wgpu_tuned(
        device: wgpu::Device,
        queue: wgpu::Queue,
        tuning: Tuning,
    ) -> Result<Self> {
        match tuning.problem() {
            Some(problem) => Err(Error::InvalidArgument { problem, at: Location::caller() }),
            None => Ok(Self::on_gpu(Gpu::new(device, queue, tuning)?, None)),
        }
    }

    /// A new device on the same GPU that runs every primitive on the CPU as well, and compares.
    ///
    /// A difference past `tolerance` is an [`Error::Mismatch`] when the result is read. This is for
    /// tests: each operation waits for the GPU, and copies its inputs and outputs to the host.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] on the CPU backend, or if a tolerance is not from 0 to 1.
    #[track_caller]
    pub fn to_checked(&self, tolerance: Tolerance) -> Result<Self> {
        let is_valid =
            [tolerance.f16, tolerance.f32, tolerance.f64].iter().all(|t| (0.0..=1.0).contains(t));
        let problem = match self.backend() {
            Backend::Gpu(gpu, _) if is_valid => {
                return Ok(Self::on_gpu(gpu.sibling()?, Some(Checked::new(tolerance))));
            }
            Backend::Gpu(..) => format!("found {tolerance:?}, expected numbers from 0 to 1"),
            Backend::Cpu(_) => "only a GPU can be checked, and this is the CPU backend".into(),
        };
        Err(Error::InvalidArgument { problem, at: Location::caller() })
    }

    /// For testing sprag itself: a new device on the same GPU whose shaders go through `tamper`.
    #[doc(hidden)]
    pub fn to_tampered(&self, tamper: fn(String) -> String) -> Option<Self> {
        let Backend::Gpu(gpu, _) = self.backend() else { return None };
        let mut gpu = gpu.sibling().ok()?;
        gpu.tamper = Some(tamper);
        Some(Self::on_gpu(gpu, None))
    }

    fn open(accept: Accept) -> Result<Self> {
        let (device, queue) = gpu::open(accept)?;
        Self::from_wgpu(device, queue)
    }

    fn on_gpu(gpu: Gpu, checked: Option<Checked>) -> Self {
        let name = gpu.name() + if checked.is_some() { ", checked against the CPU" } else { "" };
        Self(Arc::new(Shared { name, backend: Backend::Gpu(Box::new(gpu), checked) }))
    }

    /// The adapter and its driver, or the CPU, for a person to read.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The wgpu device and queue that it runs on, unless it is the CPU backend.
    pub fn wgpu(&self) -> Option<(&wgpu::Device, &wgpu::Queue)> {
        self.backend().gpu(Location::caller()).ok().map(Gpu::handles)
    }

    /// Whether kernels here can compute with this type. Only the 64-bit ones can be missing.
    pub fn supports(&self, ty: Type) -> bool {
        self.backend().supports(ty)
    }

    /// Submits all recorded work, and is ready when that is done. Reading a result does so too.
    pub fn finish(&self) -> Pending<()> {
        self.backend().finish()
    }

    /// What a checked device has found so far. Other devices give `None`.
    pub fn validation(&self) -> Option<Validation> {
        match self.backend() {
            Backend::Gpu(_, checked) => checked.as_ref().map(Checked::validation),
            Backend::Cpu(_) => None,
        }
    }

    pub(crate) fn backend(&self) -> &Backend {
        &self.0.backend
    }

    pub(crate) fn run(&self, primitive: Primitive, at: SourceLine) -> Result<()> {
        self.backend().run(Command { primitive, at })
    }
}

/// Devices are equal if one is a clone of the other, so that their arrays can be used together.
impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}
