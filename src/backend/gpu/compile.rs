//! Compiles kernels, once for each structure.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::layout::Spec;
use super::{Gpu, catching, wgsl};
use crate::backend::Kernel;
use crate::{Error, Result};

pub(super) struct Compiled {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

pub(super) type Kernels = Mutex<IndexMap<Spec, Arc<Compiled>, FxBuildHasher>>;

impl Gpu {
    pub(super) fn kernel(&self, spec: &Spec) -> Result<Arc<Compiled>> {
        if let Some(kernel) = self.kernels.lock().get(spec) {
            return Ok(kernel.clone());
        }
        // The lock is not held meanwhile, so that other threads go on with kernels that exist.
        let kernel = Arc::new(self.compile(spec)?);
        self.kernels.lock().insert(spec.clone(), kernel.clone());
        Ok(kernel)
    }

    pub(in crate::backend) fn kernels(&self) -> Vec<Kernel> {
        let describe = |spec: &Spec| Kernel {
            name: spec.skeleton.parts().0,
            ir: spec
                .functions
                .iter()
                .map(|(role, function)| format!("{}:\n{function}", role.name))
                .collect(),
            wgsl: Some(wgsl::generate(spec)),
        };
        self.kernels.lock().keys().map(describe).collect()
    }

    fn compile(&self, spec: &Spec) -> Result<Compiled> {
        spec.functions.iter().try_for_each(|(_, function)| function.validate())?;
        let source = self.tamper.unwrap_or(std::convert::identity)(wgsl::generate(spec));
        let module = naga::front::wgsl::parse_str(&source);
        let module =
            module.map_err(|error| Error::Compile { reason: error.emit_to_string(&source) })?;
        let created = catching(&self.device, || self.create_pipeline(spec, module));
        created.map_err(|error| Error::Compile { reason: error.to_string() })
    }

    fn create_pipeline(&self, spec: &Spec, module: naga::Module) -> Compiled {
        let label = Some(spec.skeleton.parts().0);
        let descriptor = wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Naga(Cow::Owned(module)),
        };
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: self.tamper.is_some()
                || spec.functions.iter().any(|(_, function)| function.has_foreign_loops()),
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: for our own shaders this gives up only the guard against endless loops. Each loop
        // of theirs moves a counter towards a bound, or retries an atomic that another thread has won.
        let module = unsafe { self.device.create_shader_module_trusted(descriptor, checks) };

        let storage =
            spec.storage().map(|written| wgpu::BufferBindingType::Storage { read_only: !written });
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries: Vec<_> = (0..)
            .zip([wgpu::BufferBindingType::Uniform].into_iter().chain(storage))
            .map(entry)
            .collect();
        let layout = self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &entries,
        });
        let pipeline_layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&pipeline_layout),
            module: &module,
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                // No skeleton reads workgroup memory before writing it, but Metal needs the zeroing.
                zero_initialize_workgroup_memory: self.device.adapter_info().backend
                    == wgpu::Backend::Metal,
            },
            cache: None,
        });
        Compiled { pipeline, layout }
    }
}
