//! The speed of memory: a plain copy of as many bytes as a case must move.
//!
//! A copy has no answer to compare, so it checks for itself that it reached its last word.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::gpu::Gpu;
use crate::answer::Answer;
use crate::trial::{self, Entered};

const MARK: u32 = 0x5a5a_5a5a;
const VECTOR_BYTES: u64 = 16;

fn reached_the_end(last: u32) -> Result<Answer> {
    ensure!(last == MARK, "the copy stopped short");
    Ok(Answer::new())
}

pub fn on_cpu(bytes: usize) -> Entered<'static> {
    let words = bytes.div_ceil(size_of::<u32>());
    let source = vec![MARK; words];
    // One long piece per thread lets `memcpy` bypass the cache. A short copy stays on one thread.
    let piece = words.div_ceil(rayon::current_num_threads()).max(1 << 16);
    trial::reusing(
        vec![0; words],
        move |destination| {
            let pieces = destination.par_chunks_mut(piece).zip(source.par_chunks(piece));
            pieces.for_each(|(to, from)| to.copy_from_slice(from));
            Ok(())
        },
        |_| Ok(()),
        move |destination| reached_the_end(destination[words - 1]),
    )
}

pub fn on_gpu(gpu: &Gpu, bytes: usize) -> Entered<'_> {
    // A card wants neighbouring threads on neighbouring addresses. Software wants longer threads.
    let (threads, run) = if gpu.is_hardware() { (256, 1) } else { (64, 16) };
    let pipeline = pipeline(gpu, threads, run);
    let tile = threads * run * VECTOR_BYTES;
    let limits = gpu.device.limits();
    let most_tiles = (limits.max_storage_buffer_binding_size / tile)
        .min(limits.max_compute_workgroups_per_dimension.into());

    let tiles = (bytes as u64).div_ceil(tile);
    let pieces: Vec<Piece> = (0..tiles)
        .step_by(most_tiles as usize)
        .map(|first| Piece::new(gpu, &pipeline, most_tiles.min(tiles - first), tile))
        .collect();

    // The last word is fetched by one untimed copy, so that the timed ones are only the kernel.
    let last = gpu.storage(4);
    let end = pieces[pieces.len() - 1].destination.clone();
    let record = move |encoder: &mut wgpu::CommandEncoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        for piece in &pieces {
            pass.set_bind_group(0, &piece.bindings, &[]);
            pass.dispatch_workgroups(piece.tiles, 1, 1);
        }
        Ok(())
    };
    let mut encoder = gpu.encoder();
    record(&mut encoder)?;
    encoder.copy_buffer_to_buffer(&end, end.size() - 4, &last, 0, 4);
    gpu.run(&mut encoder)?;
    gpu.trial(vec![last], record, |last| reached_the_end(last[0][0]))
}

fn pipeline(gpu: &Gpu, threads: u64, run: u64) -> wgpu::ComputePipeline {
    let kernel = include_str!("copy.wgsl");
    let source = format!("const THREADS = {threads}u; const RUN = {run}u;\n{kernel}");
    let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some("copy"),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("copy"),
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

/// As much of the copy as one binding and one dispatch can hold.
struct Piece {
    tiles: u32,
    destination: wgpu::Buffer,
    bindings: wgpu::BindGroup,
}

impl Piece {
    fn new(gpu: &Gpu, pipeline: &wgpu::ComputePipeline, tiles: u64, tile: u64) -> Self {
        let bytes = tiles * tile;
        let (source, destination) = (gpu.storage(bytes), gpu.storage(bytes));
        gpu.queue.write_buffer(&source, bytes - 4, &MARK.to_ne_bytes());
        let entries = [(0, &source), (1, &destination)].map(|(binding, buffer)| {
            let resource = buffer.as_entire_binding();
            wgpu::BindGroupEntry { binding, resource }
        });
        let bindings = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        Self { tiles: tiles as u32, destination, bindings }
    }
}
