//! What goes into a command encoder, as data.

use super::timing::Stamps;
use crate::error::SourceLine;

#[derive(Clone)]
pub(super) enum Step {
    Dispatch {
        pipeline: wgpu::ComputePipeline,
        bindings: wgpu::BindGroup,
        grid: [u32; 2],
        label: Label,
        stamps: Option<Stamps>,
    },
    Copy {
        from: Place,
        to: Place,
        bytes: u64,
    },
    Zero {
        at: Place,
        bytes: u64,
    },
    Resolve {
        set: wgpu::QuerySet,
        count: u32,
        into: wgpu::Buffer,
    },
}

/// A buffer and a byte offset in it.
pub(super) type Place = (wgpu::Buffer, u64);

/// What a profile says of a dispatch.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub name: &'static str,
    pub at: SourceLine,
    pub bytes: u64,
}

pub(super) fn encode(steps: &[Step], encoder: &mut wgpu::CommandEncoder) {
    let shares_pass = |step: &Step| matches!(step, Step::Dispatch { stamps: None, .. });
    for run in steps.chunk_by(|a, b| shares_pass(a) && shares_pass(b)) {
        match &run[0] {
            Step::Copy { from, to, bytes } => {
                encoder.copy_buffer_to_buffer(&from.0, from.1, &to.0, to.1, *bytes)
            }
            Step::Zero { at, bytes } => encoder.clear_buffer(&at.0, at.1, Some(*bytes)),
            Step::Resolve { set, count, into } => {
                encoder.resolve_query_set(set, 0..*count, into, 0)
            }
            Step::Dispatch { stamps, .. } => encode_pass(encoder, run, stamps.as_ref()),
        }
    }
}

fn encode_pass(encoder: &mut wgpu::CommandEncoder, steps: &[Step], stamps: Option<&Stamps>) {
    let timestamp_writes = stamps.map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index: Some(*first),
        end_of_pass_write_index: Some(first + 1),
    });
    let descriptor = wgpu::ComputePassDescriptor { label: Some("sprag"), timestamp_writes };
    let mut pass = encoder.begin_compute_pass(&descriptor);
    for step in steps {
        if let Step::Dispatch { pipeline, bindings, grid, .. } = step {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(grid[0], grid[1], 1);
        }
    }
}
