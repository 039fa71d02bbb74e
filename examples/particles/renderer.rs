//! The application's own rendering, in plain wgpu. It knows nothing of sprag.

use std::path::Path;

use sprag::wgpu;

use crate::common::Outcome;
use crate::simulation::{Buffers, Sprite};

const PIXELS: u32 = 512;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Renderer {
    pipeline: wgpu::RenderPipeline,
    target: wgpu::Texture,
}

impl Renderer {
    pub fn new(device: &wgpu::Device) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("sprites.wgsl"));
        let sprites = wgpu::VertexBufferLayout {
            array_stride: size_of::<Sprite>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3],
        };
        // With an alpha of zero, this adds light.
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(sprites)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..FORMAT.into() })],
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: PIXELS, height: PIXELS, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        Self { pipeline, target }
    }

    /// Draws as many sprites as the device has counted.
    pub fn draw(&self, encoder: &mut wgpu::CommandEncoder, buffers: &Buffers) {
        let view = &self.target.create_view(&Default::default());
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, buffers.sprites.slice(..));
        pass.draw_indirect(&buffers.draw_args, 0);
    }

    pub fn save(&self, device: &wgpu::Device, queue: &wgpu::Queue, path: &Path) -> Outcome {
        let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (4 * PIXELS * PIXELS).into(),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * PIXELS), ..Default::default() };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            self.target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            self.target.size(),
        );
        // A failure shows when the range is asked for.
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely())?;

        let mut file = Vec::new();
        let mut image = png::Encoder::new(&mut file, PIXELS, PIXELS);
        image.set_color(png::ColorType::Rgba);
        image.write_header()?.write_image_data(&buffer.get_mapped_range(..)?)?;
        Ok(std::fs::write(path, file).map_err(|error| format!("{}: {error}", path.display()))?)
    }
}
