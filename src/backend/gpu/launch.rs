//! One dispatch: what it is made of, and how it is recorded.

use std::num::NonZero;
use std::ops::Deref;

use smallvec::SmallVec;

use super::batch::{Batch, Step};
use super::compile::Compiled;
use super::layout::{Binding, Layout};
use super::skeleton::{Role, Skeleton};
use super::{Gpu, Shape, catching, device_error};
use crate::backend::buffer::Health;
use crate::backend::profile::traffic;
use crate::backend::{Buffer, Closure, Column, Extent, Monoid};
use crate::error::SourceLine;
use crate::{Error, Result};

/// A `u32` column that a skeleton reads as `name(i)`, or writes as `set_name(i, value)`.
pub(super) struct Table<'a> {
    pub name: &'static str,
    pub column: &'a Column,
    pub written: bool,
}

pub(super) struct Launch<'a> {
    pub skeleton: Skeleton,
    pub shape: Shape,
    /// What the skeleton's `begin` returns.
    pub extent: &'a Extent,
    /// The most items that it runs for.
    pub items: u32,
    pub groups: u32,
    pub setting: u32,
    pub constants: SmallVec<[(&'static str, u32); 4]>,
    pub functions: SmallVec<[(Role, &'a Closure); 6]>,
    pub tables: SmallVec<[Table<'a>; 6]>,
    /// Words that the skeleton accesses atomically.
    pub board: Option<&'a Buffer>,
}

impl<'a> Launch<'a> {
    /// A launch with a workgroup for each tile of `extent`.
    pub fn new(skeleton: Skeleton, shape: Shape, extent: &'a Extent) -> Self {
        Self {
            skeleton,
            shape,
            extent,
            items: extent.capacity,
            groups: shape.tiles(extent.capacity),
            setting: 0,
            constants: SmallVec::new(),
            functions: SmallVec::new(),
            tables: SmallVec::new(),
            board: None,
        }
    }

    /// The same with `count` threads instead, which the skeleton finds in its setting.
    pub fn threads(self, count: u32) -> Self {
        Self { groups: count.div_ceil(self.shape.threads), setting: count, ..self }
    }

    pub fn constants<const N: usize>(mut self, constants: [(&'static str, u32); N]) -> Self {
        self.constants.extend(constants);
        self
    }

    pub fn function(mut self, role: Role, closure: &'a Closure) -> Self {
        self.functions.push((role, closure));
        self
    }

    pub fn monoid(self, monoid: &'a Monoid) -> Self {
        self.function(Role::IDENTITY, &monoid.identity).function(Role::COMBINE, &monoid.combine)
    }

    pub fn reads(mut self, name: &'static str, column: &'a Column) -> Self {
        self.tables.push(Table { name, column, written: false });
        self
    }

    pub fn writes(mut self, name: &'static str, column: &'a Column) -> Self {
        self.tables.push(Table { name, column, written: true });
        self
    }

    /// Every column, and whether it is written: the functions', the tables, and then the count.
    pub fn accesses(&self) -> impl Iterator<Item = (&'a Column, bool)> {
        let captured = self.functions.iter().flat_map(|(_, closure)| closure.accesses());
        let tables = self.tables.iter().map(|table| (table.column, table.written));
        captured.chain(tables).chain(self.extent.count.iter().map(|count| (count, false)))
    }
}

/// A GPU at work on one command.
pub(super) struct Job<'a> {
    pub gpu: &'a Gpu,
    pub at: SourceLine,
}

impl Deref for Job<'_> {
    type Target = Gpu;

    fn deref(&self) -> &Gpu {
        self.gpu
    }
}

impl Job<'_> {
    pub(super) fn launch(&self, launch: Launch<'_>) -> Result<()> {
        let layout = self.lay_out(&launch)?;
        Error::check_limit(
            "bytes of kernel parameters",
            4 * layout.params.len() as u64,
            self.param_limit(),
        )?;
        let kernel = self.kernel(&layout.spec)?;
        let groups = if self.is_stand_in { 1 } else { launch.groups };
        let layers = groups.div_ceil(self.limits.max_compute_workgroups_per_dimension);
        let grid = [groups.div_ceil(layers), layers];

        let mut batch = self.batch()?;
        let bindings = self.bind(&mut batch, &kernel, &layout, launch.board)?;
        let stamps = batch.session.as_mut().map(|session| {
            let closures = launch.functions.iter().map(|&(_, closure)| closure);
            let bytes = traffic(launch.items, launch.accesses(), closures);
            session.dispatch(self, launch.skeleton.parts().0, self.at, bytes)
        });
        let (pipeline, stamps) = (kernel.pipeline.clone(), stamps.transpose()?.flatten());
        let packs = if self.is_stand_in { &[][..] } else { &layout.bindings };
        copy_packs(&mut batch, packs, Direction::In);
        batch.steps.push(Step::Dispatch { pipeline, bindings, grid, stamps });
        batch.dispatches += 1;
        copy_packs(&mut batch, packs, Direction::Out);

        if let Some(record) = layout.status {
            let health = Health::Unknown(record);
            let outputs = launch.accesses().filter(|&(_, written)| written);
            outputs.for_each(|(column, _)| column.buffer.set_health(&health));
        }
        Ok(())
    }

    /// Binds the buffers in the order that [`Spec::storage`](super::layout::Spec::storage) lists them.
    fn bind(
        &self,
        batch: &mut Batch,
        kernel: &Compiled,
        layout: &Layout,
        board: Option<&Buffer>,
    ) -> Result<wgpu::BindGroup> {
        let offset =
            batch.push_params(&layout.params, self.limits.min_uniform_buffer_offset_alignment);
        let data = layout.bindings.iter().map(|binding| &binding.buffer).chain(board);
        let mut storage: SmallVec<[_; 8]> = data.map(|buffer| batch.place(buffer, 0).0).collect();
        storage.extend(layout.spec.status.is_bound.then(|| batch.status.clone()));

        let size = NonZero::new(4 * layout.params.len() as u64);
        let params = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &batch.arena,
            offset,
            size,
        });
        let resources =
            [params].into_iter().chain(storage.iter().map(wgpu::Buffer::as_entire_binding));
        let entries = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let entries: SmallVec<[_; 8]> = entries.collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: None, layout: &kernel.layout, entries: &entries };
        catching(&self.device, || self.device.create_bind_group(&descriptor)).map_err(device_error)
    }
}

#[derive(PartialEq)]
enum Direction {
    In,
    Out,
}

/// Fills the bindings that stand in for several buffers, or empties what was written to them.
fn copy_packs(batch: &mut Batch, bindings: &[Binding], direction: Direction) {
    for binding in bindings {
        for member in binding.packed.iter().filter(|member| member.buffer.bytes > 0) {
            let own = batch.place(&member.buffer, 0);
            let packed = batch.place(&binding.buffer, member.start);
            let bytes = member.buffer.bytes;
            match direction {
                Direction::In => batch.steps.push(Step::Copy { from: own, to: packed, bytes }),
                Direction::Out if member.written => {
                    batch.steps.push(Step::Copy { from: packed, to: own, bytes })
                }
                Direction::Out => {}
            }
        }
    }
}
