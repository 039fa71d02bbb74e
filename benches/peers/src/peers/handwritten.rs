//! The dispatches of a plan, written by hand in wgpu, with one submission for the work and the read.

use super::gpu::Gpu;
use crate::trial::{Contender, Entered};
use crate::work::{STEPS, Work};

const KERNELS: &str = "
@group(0) @binding(0) var<storage, read> factor: u32;
@group(0) @binding(1) var<storage, read> x: array<u32>;
@group(0) @binding(2) var<storage, read_write> state: array<u32>;

@compute @workgroup_size(64)
fn first(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&state) { state[id.x] = x[id.x] * factor + 1u; }
}

@compute @workgroup_size(64)
fn next(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&state) { state[id.x] = state[id.x] * factor + 1u; }
}";

pub struct Handwritten(pub Gpu);

impl Contender for Handwritten {
    fn enter<'a>(&'a self, work: &'a Work) -> Entered<'a> {
        let (Self(gpu), Work::Steps { x }) = (self, work) else { return Ok(None) };
        let source = wgpu::ShaderSource::Wgsl(KERNELS.into());
        let module =
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let buffers = [gpu.upload(&[0u32]), gpu.upload(x), gpu.upload(x)];
        let [first, next] =
            [("first", &[0, 1, 2][..]), ("next", &[0, 2])].map(|(name, bindings)| {
                let pipeline =
                    gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                        label: None,
                        layout: None,
                        module: &module,
                        entry_point: Some(name),
                        compilation_options: Default::default(),
                        cache: None,
                    });
                let entry = |&binding: &u32| wgpu::BindGroupEntry {
                    binding,
                    resource: buffers[binding as usize].as_entire_binding(),
                };
                let (layout, entries) = (
                    &pipeline.get_bind_group_layout(0),
                    &bindings.iter().map(entry).collect::<Vec<_>>(),
                );
                let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout,
                    entries,
                });
                (pipeline, group)
            });
        let [factor, _, state] = buffers;
        let record = move |encoder: &mut wgpu::CommandEncoder| {
            gpu.queue.write_buffer(&factor, 0, &3u32.to_ne_bytes());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for ((pipeline, group), count) in [(&first, 1), (&next, STEPS - 1)] {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[]);
                (0..count)
                    .for_each(|_| pass.dispatch_workgroups(x.len().div_ceil(64) as u32, 1, 1));
            }
            Ok(())
        };
        gpu.trial(vec![state], record, Ok)
    }
}
