//! Splits a launch into its structure, which is compiled, and its data, which is bound.
//!
//! Each buffer is bound once, however many columns lie in it. If there are more buffers than
//! bindings, the smallest are copied together into *packs*, so any kernel fits four bindings.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use smallvec::SmallVec;

use super::external::can_copy;
use super::fit::has_loops;
use super::launch::Launch;
use super::skeleton::{Role, Skeleton};
use super::{Gpu, Record, Shape};
use crate::backend::buffer::{Health, Memory};
use crate::backend::{Allocate, Buffer, Column};
use crate::ir::{Function, Op, Type};
use crate::{Error, Result};

/// All that a kernel's WGSL depends on, and so its key in the cache.
///
/// The words of its parameters are: each function's parameters; each column's offset and stride;
/// the records that it inherits from; and its own record.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Spec {
    pub skeleton: Skeleton,
    pub shape: Shape,
    pub subgroups: Option<(u32, u32)>,
    pub constants: SmallVec<[(&'static str, u32); 4]>,
    pub functions: SmallVec<[(Role, Arc<Function>); 6]>,
    pub tables: SmallVec<[&'static str; 6]>,
    /// In the order of [`Launch::accesses`].
    pub columns: SmallVec<[ColumnSpec; 12]>,
    pub is_counted: bool,
    pub has_board: bool,
    pub has_float_atomics: bool,
    pub status: StatusSpec,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ColumnSpec {
    pub ty: Type,
    pub written: bool,
    /// Its binding, or `None` for the count of a status record.
    pub binding: Option<usize>,
    /// The first column that is equal to it. They share parameters, so that a compiler sees as much.
    pub original: usize,
    pub is_contiguous: bool,
    /// Whether it is contiguous, and starts on a quad in a buffer of whole ones.
    pub is_aligned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct StatusSpec {
    pub is_bound: bool,
    /// How many records of inputs it looks at.
    pub inherited: usize,
    /// Whether it has a record of its own. Without one, its outputs share their inputs'.
    pub is_owned: bool,
    /// Whether it must find out if the driver has ended its loops early.
    pub may_be_cut: bool,
}

impl Spec {
    pub fn binding_count(&self) -> usize {
        self.columns.iter().filter_map(|column| column.binding).max().map_or(0, |last| last + 1)
    }

    /// Whether the kernel writes this binding, or with `None`, the status records.
    pub fn writes(&self, binding: Option<usize>) -> bool {
        let stores = self.columns.iter().any(|column| column.binding == binding && column.written);
        stores || (binding.is_none() && self.status.is_owned)
    }

    /// Whether each storage binding is written: the columns', the board, the status records.
    pub fn storage(&self) -> impl Iterator<Item = bool> {
        let data = (0..self.binding_count()).map(|binding| self.writes(Some(binding)));
        data.chain(self.has_board.then_some(true))
            .chain(self.status.is_bound.then(|| self.writes(None)))
    }
}

pub(super) struct Binding {
    pub buffer: Buffer,
    /// The buffers that it stands in for, if it is a pack.
    pub packed: Vec<Member>,
}

pub(super) struct Member {
    pub buffer: Buffer,
    pub written: bool,
    /// Where it lies in its pack, in bytes.
    pub start: u64,
}

pub(super) struct Layout {
    pub spec: Spec,
    pub bindings: Vec<Binding>,
    /// The `Params` of `shaders/prelude.wgsl`.
    pub params: Vec<u32>,
    /// The first word of each parameter that a plan can change.
    pub varying: Vec<(usize, Type, Arc<AtomicU64>)>,
    /// The first word of the records that it inherits from, and those records.
    pub inherited: (usize, Vec<Record>),
    /// The record that will tell whether the outputs are sound.
    pub status: Option<Record>,
}

impl Gpu {
    pub(super) fn lay_out(&self, launch: &Launch<'_>) -> Result<Layout> {
        let (mut buffers, mut health, mut has_counts) =
            (Vec::<Member>::new(), Health::Sound, false);
        for (column, written) in launch.accesses() {
            health = health.and(column.buffer.health());
            if matches!(*column.buffer.memory, Memory::Record(_)) {
                has_counts = true;
            } else if let Some(known) =
                buffers.iter_mut().find(|known| known.buffer == column.buffer)
            {
                known.written |= written;
            } else {
                buffers.push(Member { buffer: column.buffer.clone(), written, start: 0 });
            }
        }
        let inherited = [health.records(), launch.inherits].concat();
        let functions = || launch.functions.iter().map(|(_, closure)| &*closure.function);
        let may_be_cut = self.caps_loops && functions().any(has_loops);
        let can_fault = may_be_cut || functions().any(|f| f.uses(Op::Check));
        let is_owned = can_fault
            || launch.record.is_some()
            || inherited.len() > 1
            || inherited.iter().any(Record::is_volatile);
        let status = match launch.record {
            None if is_owned => Some(self.records.take()?),
            given => given.or(inherited.first()).cloned(),
        };
        let is_bound = has_counts || status.is_some();
        let bindings = self.assign(
            buffers,
            self.bindings() - usize::from(is_bound) - usize::from(launch.board.is_some()),
        )?;

        let mut params = match self.is_stand_in {
            true => vec![0; 4],
            false => vec![launch.groups, launch.extent.capacity, 0, launch.setting],
        };
        let mut varying = Vec::new();
        for (_, closure) in &launch.functions {
            for (&ty, param) in closure.function.params.iter().zip(&closure.params) {
                varying.extend(param.source.clone().map(|source| (params.len(), ty, source)));
                params.extend(param_words(ty, param.bits));
            }
        }
        let mut columns = SmallVec::new();
        for (column, written) in launch.accesses() {
            let (binding, offset) = match &*column.buffer.memory {
                Memory::Record(record) => (None, record.word()),
                _ => {
                    let (binding, start) = locate(&bindings, &column.buffer);
                    (Some(binding), (start / column.ty.size() as u64) as u32 + column.offset)
                }
            };
            params.extend([offset, column.stride]);
            let original = launch.accesses().take_while(|&(other, _)| other != column).count();
            let is_contiguous = column.stride == 1;
            let is_aligned = is_contiguous && offset % 4 == 0 && has_whole_quads(column);
            columns.push(ColumnSpec {
                ty: column.ty,
                written,
                binding,
                original,
                is_contiguous,
                is_aligned,
            });
        }
        let first_inherited = params.len();
        params.extend(inherited.iter().map(Record::word));
        params.push(status.as_ref().map_or(0, Record::word));
        params.resize(params.len().next_multiple_of(4), 0);

        let spec = Spec {
            skeleton: launch.skeleton,
            shape: launch.shape,
            subgroups: self.subgroups,
            constants: launch.constants.clone(),
            functions: launch
                .functions
                .iter()
                .map(|(role, closure)| (*role, closure.function.clone()))
                .collect(),
            tables: launch.tables.iter().map(|table| table.name).collect(),
            columns,
            is_counted: launch.extent.count.is_some(),
            has_board: launch.board.is_some(),
            has_float_atomics: self.features.contains(wgpu::Features::SHADER_FLOAT32_ATOMIC),
            status: StatusSpec { is_bound, inherited: inherited.len(), is_owned, may_be_cut },
        };
        Ok(Layout {
            spec,
            bindings,
            params,
            varying,
            inherited: (first_inherited, inherited),
            status,
        })
    }

    /// Fits buffers to `slots` bindings, joining the two smallest until they do.
    fn assign(&self, buffers: Vec<Member>, slots: usize) -> Result<Vec<Binding>> {
        if buffers.len() <= slots {
            return Ok(buffers
                .into_iter()
                .map(|member| Binding { buffer: member.buffer, packed: Vec::new() })
                .collect());
        }
        let padded = |member: &Member| member.buffer.bytes.next_multiple_of(32);
        let size = |group: &[Member]| group.iter().map(padded).sum::<u64>();
        let (mut groups, mut fixed): (Vec<_>, Vec<_>) = buffers
            .into_iter()
            .map(|member| vec![member])
            .partition(|group| can_copy(&group[0].buffer));
        let needed = fixed.len() + groups.len().min(1);
        let limit = "bindings for buffers that lack the usages COPY_SRC and COPY_DST";
        Error::check_limit(limit, needed as u64, slots as u64)?;
        while fixed.len() + groups.len() > slots {
            // A pack grows while it can, so that as few buffers as possible are copied.
            groups.sort_by_key(|group| {
                (group.len() > 1 && 2 * size(group) <= self.largest_buffer(), Reverse(size(group)))
            });
            let joined = groups.split_off(groups.len() - 2).into_iter().flatten().collect();
            groups.push(joined);
        }
        let bind = |mut group: Vec<Member>| {
            if group.len() == 1 {
                return Ok(Binding { buffer: group.remove(0).buffer, packed: Vec::new() });
            }
            let mut bytes = 0;
            for member in &mut group {
                member.start = bytes;
                bytes += padded(member);
            }
            Error::check_limit(
                "bytes of columns that share one binding",
                bytes,
                self.largest_buffer(),
            )?;
            Ok(Binding { buffer: self.buffer(bytes)?, packed: group })
        };
        groups.append(&mut fixed);
        groups.into_iter().map(bind).collect()
    }
}

pub(super) fn param_words(ty: Type, bits: u64) -> impl Iterator<Item = u32> {
    [bits as u32, (bits >> 32) as u32].into_iter().take(ty.words())
}

/// The pool's buffers all do, and an application's may not.
fn has_whole_quads(column: &Column) -> bool {
    !matches!(*column.buffer.memory, Memory::External(_))
        || column.buffer.bytes.is_multiple_of(4 * column.ty.size() as u64)
}

/// The binding that holds `buffer`, and where in it.
fn locate(bindings: &[Binding], buffer: &Buffer) -> (usize, u64) {
    let start = |binding: &Binding| {
        let member = binding.packed.iter().find(|member| member.buffer == *buffer);
        member.map(|member| member.start).or((binding.buffer == *buffer).then_some(0))
    };
    let found = bindings.iter().enumerate().find_map(|(k, binding)| Some((k, start(binding)?)));
    found.expect("every buffer was assigned")
}
