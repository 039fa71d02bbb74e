//! Opens a wgpu device of sprag's own.

use parking_lot::Mutex;
use wgpu::Features;

use crate::{Error, Result};

pub(crate) const USEFUL_FEATURES: Features = Features::SUBGROUP
    .union(Features::SHADER_INT64)
    .union(Features::SHADER_F64)
    .union(Features::SHADER_FLOAT32_ATOMIC)
    .union(Features::TIMESTAMP_QUERY);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Accept {
    Hardware,
    SoftwareToo,
}

/// The best adapter, with all of its limits and the features that sprag can use.
pub(crate) fn open(accept: Accept) -> Result<(wgpu::Device, wgpu::Queue)> {
    // Creating devices from several threads at once has crashed NVIDIA's driver.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _guard = ONE_AT_A_TIME.lock();
    pollster::block_on(request(accept))
        .map_err(|error| Error::NoAdapter { reason: error.to_string() })
}

/// Mesa's software driver caps loops in version 22, and not in 26.
pub(super) fn caps_loops(info: &wgpu::AdapterInfo) -> bool {
    let mesa = info.driver_info.strip_prefix("Mesa ").and_then(|rest| rest.split('.').next());
    let major = mesa.and_then(|major| major.parse::<u32>().ok());
    info.device_type == wgpu::DeviceType::Cpu && major.is_none_or(|major| major < 26)
}

async fn request(
    accept: Accept,
) -> Result<(wgpu::Device, wgpu::Queue), Box<dyn std::error::Error>> {
    // OpenGL is untested, so it is used only if `WGPU_BACKEND` asks for it.
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::PRIMARY;
    let instance = wgpu::Instance::new(descriptor.with_env());
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env()
            .unwrap_or(wgpu::PowerPreference::HighPerformance),
        ..Default::default()
    };
    let adapter = instance.request_adapter(&options).await?;
    if accept == Accept::Hardware && adapter.get_info().device_type == wgpu::DeviceType::Cpu {
        return Err("the only adapter is a software one".into());
    }
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("sprag"),
        required_features: adapter.features() & USEFUL_FEATURES,
        required_limits: adapter.limits(),
        ..Default::default()
    };
    Ok(adapter.request_device(&descriptor).await?)
}
