//! The devices that tests run on. Each test has one of its own, over a wgpu device that it shares.

use std::sync::Arc;

use sprag::{Device, Error, Ragged, Shape, Tolerance, Tuning, wgpu};

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Cpu,
    Hardware,
    Software,
    /// With no optional features, and wgpu's downlevel limits: four storage buffers.
    Portable,
    /// With tiles so small that short inputs take several levels of them, and scans that never wait.
    Tiny,
    Checked,
    /// These two have tiny tiles as well, which a driver compiles in less than half the time.
    TinyPortable,
    TinyChecked,
}

impl Kind {
    pub const ALL: &[Self] =
        &[Self::Cpu, Self::Hardware, Self::Software, Self::Portable, Self::Tiny, Self::Checked];
    pub const BACKENDS: &[Self] = &[Self::Cpu, Self::TinyPortable, Self::TinyChecked];
    pub const GPUS: &[Self] = &[Self::Hardware, Self::Software, Self::Portable, Self::Checked];
    /// The rows of the tuning table.
    pub const TABLE: &[Self] = &[Self::Hardware, Self::Software, Self::Portable];
}

type Gpu = (wgpu::Device, wgpu::Queue);

/// A wgpu device for each kind. A driver compiles for one at a time, so two keep two cores busy.
pub struct Devices(Result<Vec<Gpu>, String>);

impl Devices {
    pub fn open() -> Self {
        let gpus =
            pollster::block_on(request(&[Kind::ALL, &Kind::BACKENDS[1..]].concat(), u64::MAX))
                .map_err(|error| error.to_string());
        if let Ok([(device, _), ..]) = gpus.as_deref() {
            let info = device.adapter_info();
            eprintln!(
                "testing on {} ({}), subgroups of {}",
                info.name, info.driver_info, info.subgroup_min_size
            );
        }
        Self(gpus)
    }

    /// Why there is no GPU.
    pub fn problem(&self) -> Option<&String> {
        self.0.as_ref().err()
    }

    pub fn make(&self, kind: Kind) -> Result<Device, String> {
        let gpu = || self.0.as_ref().map(|gpus| gpus[kind as usize].clone());
        let tuning = match kind {
            Kind::Cpu => return Ok(Device::cpu()),
            Kind::Hardware => Tuning::HARDWARE,
            Kind::Software => Tuning::SOFTWARE,
            Kind::Portable => Tuning::PORTABLE,
            Kind::Tiny | Kind::TinyChecked => tiny(Tuning::HARDWARE, 16),
            Kind::TinyPortable => tiny(Tuning::PORTABLE, 4),
            Kind::Checked => Tuning::for_device(&gpu()?.0),
        };
        let (device, queue) = gpu()?;
        let device = Device::from_wgpu_tuned(device, queue, tuning).and_then(|device| match kind {
            Kind::Checked | Kind::TinyChecked => device.to_checked(Tolerance::default()),
            _ => Ok(device),
        });
        device.map_err(|error| error.to_string())
    }
}

/// A device that nothing else uses is destroyed with a read under way.
pub fn destroyed_device() -> crate::support::Outcome {
    let (gpu, queue) = pollster::block_on(request(&[Kind::Portable], u64::MAX))?.remove(0);
    let x = Device::from_wgpu(gpu.clone(), queue)?.array(&[1u32, 2])?;
    let under_way = x.sum()?.read();
    gpu.destroy();
    assert!(matches!(under_way.wait(), Ok(3) | Err(Error::Device { .. })));
    assert!(matches!(x.read().wait(), Err(Error::Device { .. })));
    assert!(matches!((&x + 1).read().wait(), Err(Error::Device { .. } | Error::Compile { .. })));
    Ok(())
}

/// A thread that outlived the device could unload the driver under a process that is exiting.
pub fn nothing_outlives_a_device() -> crate::support::Outcome {
    for _ in 0..5 {
        let (gpu, queue) = pollster::block_on(request(&[Kind::Portable], u64::MAX))?.remove(0);
        let handler: Arc<dyn wgpu::UncapturedErrorHandler> = Arc::new(|error| panic!("{error}"));
        gpu.on_uncaptured_error(handler.clone());
        let pending = Device::from_wgpu(gpu, queue)?.array(&[1u32, 2])?.read();
        assert_eq!((pollster::block_on(pending)?, Arc::strong_count(&handler)), (vec![1, 2], 1));
    }
    Ok(())
}

/// The offsets nearly fill a binding, so what is derived from them cannot all share one.
pub fn a_binding_full_of_rows() -> crate::support::Outcome {
    let (gpu, queue) = pollster::block_on(request(&[Kind::Hardware], 1 << 20))?.remove(0);
    let (device, lengths) = (Device::from_wgpu(gpu, queue)?, [0, 2].repeat(131_000));
    let sums = Ragged::from_lengths(&device.fill(262_000, 1u32), &lengths)?.sum_rows()?;
    crate::support::assert_array(&sums, &lengths);
    Ok(())
}

fn tiny(mut tuning: Tuning, threads: u32) -> Tuning {
    let shape = Shape::new(threads, 1, 32 / threads);
    (tuning.for_each, tuning.reduce, tuning.scan, tuning.segmented, tuning.sort) =
        (shape, shape, shape, shape, shape);
    (tuning.patience, tuning.short_rows, tuning.tickets) = (0, 0, true);
    tuning
}

/// A wgpu device for each kind, whose bindings hold at most `binding` bytes.
async fn request(kinds: &[Kind], binding: u64) -> Result<Vec<Gpu>, Box<dyn std::error::Error>> {
    // OpenGL has no subgroups, so it would leave most of the tuning table untested.
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::PRIMARY;
    let instance = wgpu::Instance::new(descriptor.with_env());
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = instance.request_adapter(&options).await?;
    let full = wgpu::DeviceDescriptor {
        required_features: Device::useful_features(&adapter),
        required_limits: wgpu::Limits {
            max_storage_buffer_binding_size: binding
                .min(adapter.limits().max_storage_buffer_binding_size),
            ..adapter.limits()
        },
        ..Default::default()
    };
    let bare = wgpu::DeviceDescriptor {
        required_limits: wgpu::Limits::downlevel_defaults(),
        ..Default::default()
    };
    let mut gpus = Vec::new();
    for kind in kinds {
        gpus.push(
            adapter
                .request_device(if matches!(kind, Kind::Portable | Kind::TinyPortable) {
                    &bare
                } else {
                    &full
                })
                .await?,
        );
    }
    Ok(gpus)
}
