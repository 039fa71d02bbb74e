//! From launches to steps, which go into the open batch, or into the draft of a plan.

use std::cell::RefCell;
use std::num::NonZero;
use std::ops::Deref;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::batch::Batch;
use super::compile::Compiled;
use super::launch::Launch;
use super::layout::Layout;
use super::step::{Label, Step};
use super::{Gpu, catching, device_error};
use crate::backend::buffer::Health;
use crate::backend::profile::traffic;
use crate::backend::{Buffer, Column, Primitive};
use crate::error::SourceLine;
use crate::{Error, Result};

/// A GPU at work on one command.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub gpu: &'a Gpu,
    pub at: SourceLine,
    /// Where its dispatches wait for a plan, if they are not to run now.
    pub draft: Option<&'a RefCell<Vec<Dispatch>>>,
    /// The flag that keeps them from doing anything, in a plan's loop.
    pub stopped: Option<&'a Column>,
}

/// A launch that has been laid out and compiled. It holds all that it uses.
pub(super) struct Dispatch {
    kernel: Arc<Compiled>,
    pub layout: Layout,
    /// What must be zero when it starts.
    board: Option<Buffer>,
    grid: [u32; 2],
    label: Label,
    /// Its buffers, counts among them, if it has to wait.
    _held: SmallVec<[Buffer; 2]>,
}

impl Deref for Job<'_> {
    type Target = Gpu;

    fn deref(&self) -> &Gpu {
        self.gpu
    }
}

impl<'a> Job<'a> {
    pub fn now(gpu: &'a Gpu, at: SourceLine) -> Self {
        Self { gpu, at, draft: None, stopped: None }
    }

    pub fn run(&self, primitive: &Primitive) -> Result<()> {
        match primitive {
            Primitive::ForEach(extent, body) => self.for_each(extent, body),
            Primitive::Reduce(extent, fold) => self.reduce(extent, fold),
            Primitive::Scan(extent, fold, total) => self.scan_with_total(extent, fold, total),
            Primitive::SegmentedReduce(segments, fold) => self.segmented_reduce(segments, fold),
            Primitive::WideReduce(..) => unreachable!("only an interpreter is given this"),
            Primitive::SegmentedForEach(segments, body) => self.segmented_for_each(segments, body),
            Primitive::Sort(extent, sort) => self.sort(extent, sort),
        }
    }

    pub fn launch<'l>(&'l self, mut launch: Launch<'l>) -> Result<()> {
        if let Some(stopped) = self.stopped {
            launch = launch.reads("stopped", stopped);
        }
        let layout = self.lay_out(&launch)?;
        Error::check_limit(
            "bytes of kernel parameters",
            4 * layout.params.len() as u64,
            self.param_limit(),
        )?;
        let groups = if self.is_stand_in { 1 } else { launch.groups };
        let layers = groups.div_ceil(self.limits.max_compute_workgroups_per_dimension);
        let closures = launch.functions.iter().map(|&(_, closure)| closure);
        let bytes = traffic(launch.items, launch.accesses(), closures);
        let used = launch.accesses().filter(|_| self.draft.is_some());
        let dispatch = Dispatch {
            kernel: self.kernel(&layout.spec)?,
            board: launch.board.cloned(),
            grid: [groups.div_ceil(layers), layers],
            label: Label { name: launch.skeleton.parts().0, at: self.at, bytes },
            _held: used.map(|(column, _)| column.buffer.clone()).collect(),
            layout,
        };

        let health =
            dispatch.layout.status.clone().map(|record| Health::Unknown(smallvec![record]));
        if let Some(draft) = self.draft {
            draft.borrow_mut().push(dispatch);
        } else {
            self.enqueue(&dispatch, &mut *self.batch()?)?;
        }
        if let Some(health) = health {
            let outputs = launch.accesses().filter(|&(_, written)| written);
            outputs.for_each(|(column, _)| column.buffer.renew_health(&health));
        }
        Ok(())
    }
}

impl Gpu {
    pub(super) fn enqueue(&self, dispatch: &Dispatch, batch: &mut Batch) -> Result<()> {
        let params = (batch.arena.clone(), self.push_params(&mut batch.params, dispatch));
        self.steps(dispatch, batch, params)?.into_iter().try_for_each(|step| batch.push(self, step))
    }

    /// Adds a dispatch's parameters to an arena, and returns where they start in bytes.
    pub(super) fn push_params(&self, arena: &mut Vec<u32>, dispatch: &Dispatch) -> u64 {
        let start = arena
            .len()
            .next_multiple_of(self.limits.min_uniform_buffer_offset_alignment as usize / 4);
        arena.resize(start, 0);
        arena.extend(&dispatch.layout.params);
        4 * start as u64
    }

    /// The dispatch itself, with its parameters at `params`, between the steps that it needs: its
    /// board is cleared, and the bindings that stand in for several buffers are filled and emptied.
    pub(super) fn steps(
        &self,
        dispatch: &Dispatch,
        batch: &Batch,
        params: (wgpu::Buffer, u64),
    ) -> Result<SmallVec<[Step; 2]>> {
        let Dispatch { kernel, layout, board, grid, label, .. } = dispatch;
        let bindings = self.bind(dispatch, batch, params)?;
        let run = Step::Dispatch {
            pipeline: kernel.pipeline.clone(),
            bindings,
            grid: *grid,
            label: *label,
            stamps: None,
        };
        if self.is_stand_in {
            return Ok(smallvec![run]);
        }
        let zero =
            board.iter().map(|board| Step::Zero { at: batch.place(board, 0), bytes: board.bytes });
        let members = layout.bindings.iter().flat_map(|binding| {
            binding.packed.iter().filter(|member| member.buffer.bytes > 0).map(|member| {
                (batch.place(&member.buffer, 0), batch.place(&binding.buffer, member.start), member)
            })
        });
        let fill = members.clone().map(|(from, to, member)| Step::Copy {
            from,
            to,
            bytes: member.buffer.bytes,
        });
        let written = members.filter(|(.., member)| member.written);
        let empty =
            written.map(|(to, from, member)| Step::Copy { from, to, bytes: member.buffer.bytes });
        Ok(zero.chain(fill).chain([run]).chain(empty).collect())
    }

    /// Binds the buffers in the order that [`Spec::storage`](super::layout::Spec::storage) lists them.
    fn bind(
        &self,
        dispatch: &Dispatch,
        batch: &Batch,
        (arena, offset): (wgpu::Buffer, u64),
    ) -> Result<wgpu::BindGroup> {
        let Dispatch { kernel, layout, board, .. } = dispatch;
        let data = layout.bindings.iter().map(|binding| &binding.buffer).chain(board);
        let mut storage: SmallVec<[_; 8]> = data.map(|buffer| batch.place(buffer, 0).0).collect();
        storage.extend(layout.spec.status.is_bound.then(|| batch.status.clone()));

        let params = (&arena, offset, 4 * layout.params.len() as u64);
        let storage = storage.iter().map(|buffer| (buffer, 0, self.bound_bytes(buffer)));
        let entry = |(binding, (buffer, offset, size))| {
            let resource = wgpu::BufferBinding { buffer, offset, size: NonZero::new(size) };
            wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(resource) }
        };
        let entries: SmallVec<[_; 8]> =
            (0..).zip([params].into_iter().chain(storage)).map(entry).collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: None, layout: &kernel.layout, entries: &entries };
        catching(&self.device, || self.device.create_bind_group(&descriptor)).map_err(device_error)
    }
}
