//! A bare wgpu device, for the peers that record into their caller's command encoder.

use anyhow::Result;
use bytemuck::Pod;
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::answer::Answer;
use crate::trial::{self, Entered};

const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

pub struct Gpu {
    pub info: wgpu::AdapterInfo,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the fastest adapter with all its limits, and with those of `features` that it has.
    pub fn open(features: wgpu::Features) -> Result<Self> {
        let instance = wgpu::InstanceDescriptor::new_without_display_handle().with_env();
        let instance = wgpu::Instance::new(instance);
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        }))?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_features: features & adapter.features(),
                required_limits: adapter.limits(),
                ..Default::default()
            }))?;
        Ok(Self { info: adapter.get_info(), device, queue })
    }

    pub fn is_hardware(&self) -> bool {
        self.info.device_type != wgpu::DeviceType::Cpu
    }

    pub fn upload<T: Pod>(&self, items: &[T]) -> wgpu::Buffer {
        self.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(items),
            usage: STORAGE,
        })
    }

    pub fn storage(&self, bytes: u64) -> wgpu::Buffer {
        self.buffer(bytes, STORAGE)
    }

    fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// A trial whose calls `record` into one encoder, which is submitted at the wait. The answer
    /// is what `interpret` makes of the contents of `outputs`.
    pub fn trial<'a>(
        &'a self,
        outputs: Vec<wgpu::Buffer>,
        mut record: impl FnMut(&mut wgpu::CommandEncoder) -> Result<()> + 'a,
        interpret: impl Fn(Answer) -> Result<Answer> + 'a,
    ) -> Entered<'a> {
        let readable = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let staging: Vec<_> =
            outputs.iter().map(|output| self.buffer(output.size(), readable)).collect();
        trial::reusing(
            self.encoder(),
            move |encoder| record(encoder),
            |encoder| self.run(encoder),
            move |encoder| {
                for (output, staging) in outputs.iter().zip(&staging) {
                    encoder.copy_buffer_to_buffer(output, 0, staging, 0, None);
                    // A failure shows when the range is asked for.
                    encoder.map_buffer_on_submit(staging, wgpu::MapMode::Read, .., |_| {});
                }
                self.run(encoder)?;
                interpret(staging.iter().map(take_mapped).collect::<Result<_>>()?)
            },
        )
    }

    /// Submits what `encoder` holds and waits for it, leaving the encoder empty.
    pub fn run(&self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let commands = std::mem::replace(encoder, self.encoder()).finish();
        self.queue.submit([commands]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }
}

fn take_mapped(staging: &wgpu::Buffer) -> Result<Vec<u32>> {
    let words = bytemuck::cast_slice(&staging.get_mapped_range(..)?).to_vec();
    staging.unmap();
    Ok(words)
}
