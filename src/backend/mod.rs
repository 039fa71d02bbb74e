//! The primitives as plain data, and the three backends that run them.
//!
//! Everything above this layer describes work as a [`Command`]. A fault in a kernel is not an error
//! of [`Backend::run`]: it stays with the buffers that the command wrote, passes to whatever is
//! computed from them, and comes out of [`Backend::read`].

mod buffer;
pub(crate) mod checked;
mod command;
pub(crate) mod cpu;
mod fault;
pub(crate) mod gpu;
mod monoid;
mod pending;
mod plan;
mod pool;
mod profile;
mod radix;
mod segments;
mod slots;

use std::any::Any;

pub(crate) use buffer::{Buffer, Column, Extent};
pub(crate) use command::{Command, Fold, Primitive, Sort, WideFold, ignorer, loader, storer};
pub(crate) use fault::{FaultKind, NO_ITEM, Site};
pub(crate) use monoid::Monoid;
pub use pending::Pending;
pub(crate) use plan::{Replay, current_recording};
pub use profile::{Counters, KernelProfile, MemoryUse, Profile};
pub(crate) use segments::Segments;

use self::buffer::{Health, Owner};
use self::checked::Checked;
use self::cpu::Cpu;
use self::gpu::Gpu;
use crate::error::SourceLine;
use crate::ir::{self, Type};
use crate::{Error, Result};

pub(crate) type Closure = ir::Closure<Column>;
pub(crate) type Builder = ir::Builder<Column>;

/// A kernel that a device has compiled, as text. See [`Device::kernels`](crate::Device::kernels).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kernel {
    /// The skeleton that it was made from, or `interpreter` on the CPU.
    pub name: &'static str,
    /// Its functions in the kernel IR.
    pub ir: String,
    /// The whole shader, on a GPU.
    pub wgsl: Option<String>,
}

/// Turns the bytes of each column that was read into a result.
pub(crate) trait Decode<T>: FnOnce(&[&[u8]]) -> T + Send + 'static {}
impl<T, F: FnOnce(&[&[u8]]) -> T + Send + 'static> Decode<T> for F {}

/// What every backend can do.
pub(crate) trait Allocate {
    /// A buffer of whole words, whose contents are unspecified.
    fn buffer(&self, bytes: u64) -> Result<Buffer>;

    /// A column of `len` unspecified values.
    fn column(&self, ty: Type, len: u32) -> Result<Column> {
        Ok(Column::new(self.buffer(u64::from(len) * ty.size() as u64)?, ty))
    }

    fn columns(&self, types: &[Type], len: u32) -> Result<Vec<Column>> {
        types.iter().map(|&ty| self.column(ty, len)).collect()
    }
}

pub(crate) enum Backend {
    Cpu(Cpu),
    /// A GPU, and the CPU that validates it if there is one.
    Gpu(Box<Gpu>, Option<Checked>),
}

impl Allocate for Backend {
    fn buffer(&self, bytes: u64) -> Result<Buffer> {
        plan::allocate(self.owner(), Some(bytes), || match self {
            Self::Cpu(cpu) => cpu.buffer(bytes),
            Self::Gpu(gpu, _) => gpu.buffer(bytes),
        })
    }
}

impl Backend {
    fn owner(&self) -> Owner {
        match self {
            Self::Cpu(cpu) => cpu.id,
            Self::Gpu(gpu, _) => gpu.id,
        }
    }

    pub fn is_recording(&self) -> bool {
        plan::is_recording(self.owner())
    }

    /// The GPU, for something that the CPU backend cannot do.
    pub fn gpu(&self, at: SourceLine) -> Result<&Gpu> {
        let Self::Gpu(gpu, _) = self else {
            let problem = "the CPU backend has no wgpu buffers or encoders".into();
            return Err(Error::InvalidArgument { problem, at });
        };
        Ok(gpu)
    }

    /// A `u32` to hold a length. A command must write it.
    pub fn count(&self) -> Result<Column> {
        let count = plan::allocate(self.owner(), None, || match self {
            Self::Cpu(cpu) => cpu.upload(&[0; 4]),
            Self::Gpu(gpu, _) => Ok(gpu.count()?.buffer),
        });
        Ok(Column::new(count?, Type::U32))
    }

    pub fn upload(&self, ty: Type, bytes: &[u8]) -> Result<Column> {
        let buffer = match self {
            Self::Cpu(cpu) => cpu.upload(bytes),
            Self::Gpu(gpu, _) => gpu.upload(bytes),
        };
        Ok(Column::new(buffer?, ty))
    }

    pub fn supports(&self, ty: Type) -> bool {
        match self {
            Self::Cpu(_) => true,
            Self::Gpu(gpu, _) => gpu.supports(ty),
        }
    }

    /// How many buffers a kernel can use before some must be copied together.
    pub fn buffer_budget(&self) -> usize {
        match self {
            Self::Cpu(_) => usize::MAX,
            Self::Gpu(gpu, _) => gpu.buffer_budget(),
        }
    }

    /// Whether it runs an operator far faster if that is [made of builtins](Monoid::builtins).
    pub fn interprets(&self) -> bool {
        matches!(self, Self::Cpu(_))
    }

    /// Whether it can be given a [`Primitive::WideReduce`] with this width and monoid.
    pub fn reduces_wide(&self, width: u32, monoid: &Monoid) -> bool {
        self.interprets() && (1..=WideFold::WIDEST).contains(&width) && cpu::is_native(monoid)
    }

    /// See [`Tuning::stores_dropped`](crate::Tuning::stores_dropped).
    pub fn stores_dropped(&self) -> bool {
        matches!(self, Self::Gpu(gpu, _) if gpu.tuning.stores_dropped)
    }

    /// Runs a command, or adds it to the plan that this thread is recording.
    pub fn run(&self, command: Command) -> Result<()> {
        let command = self.without_aliases(command)?;
        let _held =
            self.hold_slots(command.primitive.accesses().map(|(c, w)| (&c.buffer, w)), command.at)?;
        self.admit(&command.primitive, command.at)?;
        if !plan::record(self.owner(), &command)? {
            self.execute(&command)?;
        }
        let slots = command.primitive.outputs().filter(|column| column.buffer.is_slot());
        slots.for_each(|column| column.buffer.outdate());
        Ok(())
    }

    fn execute(&self, command: &Command) -> Result<()> {
        let failed = command.primitive.accesses().find_map(|(column, _)| column.buffer.failure());
        if let Some(error) = failed {
            command.primitive.set_health(&Health::Failed(error));
            return Ok(());
        }
        match self {
            Self::Cpu(cpu) => cpu.run_command(command),
            Self::Gpu(gpu, None) => gpu.run(command),
            Self::Gpu(gpu, Some(checked)) => checked.run(gpu, command),
        }
    }

    /// Requires columns that are this backend's, and hold what they did when they were taken.
    fn admit_columns<'a>(
        &self,
        mut columns: impl Iterator<Item = &'a Column>,
        at: SourceLine,
    ) -> Result<()> {
        columns.try_for_each(|column| match column {
            _ if column.buffer.owner != self.owner() => Err(Error::WrongDevice { at }),
            _ if column.is_stale() => Err(Error::StaleArray { at }),
            _ => Ok(()),
        })
    }

    fn admit(&self, primitive: &Primitive, at: SourceLine) -> Result<()> {
        self.admit_columns(primitive.accesses().map(|(column, _)| column), at)?;
        let uses = |ty| primitive.closures().iter().any(|c| c.function.any(&|i| i.ty == Some(ty)));
        match [Type::F64, Type::I64, Type::U64]
            .into_iter()
            .find(|&ty| !self.supports(ty) && uses(ty))
        {
            Some(ty) => Err(Error::UnsupportedType { ty, at }),
            None => Ok(()),
        }
    }

    /// Brings the first `extent` values of each column, which must be contiguous, to the host.
    pub fn read<T: Send + 'static>(
        &self,
        parts: &[(&Column, &Extent)],
        at: SourceLine,
        decode: impl Decode<T>,
    ) -> Pending<T> {
        // With the types erased, what follows is compiled once.
        let erased = Box::new(|bytes: &[&[u8]]| Box::new(decode(bytes)) as Box<dyn Any + Send>);
        let answer = self.read_erased(parts, at, erased);
        answer.and_then(|answer| Ok(*answer.downcast().expect("`decode` made it")))
    }

    fn read_erased(
        &self,
        parts: &[(&Column, &Extent)],
        at: SourceLine,
        decode: Box<dyn Decode<Box<dyn Any + Send>>>,
    ) -> Pending<Box<dyn Any + Send>> {
        Pending::try_start(|| {
            let _held =
                self.hold_slots(columns_of(parts).map(|column| (&column.buffer, false)), at)?;
            self.admit_use(columns_of(parts), at)?;
            Ok(self.fetch(parts, decode))
        })
    }

    /// Requires columns that have been computed, so that something other than a kernel can use them.
    pub fn admit_use<'a>(
        &self,
        columns: impl Iterator<Item = &'a Column>,
        at: SourceLine,
    ) -> Result<()> {
        if self.is_recording() {
            return Err(Error::NotRun);
        }
        self.admit_columns(columns, at)
    }

    fn fetch<T: Send + 'static>(
        &self,
        parts: &[(&Column, &Extent)],
        decode: impl Decode<T>,
    ) -> Pending<T> {
        if let Some(error) = columns_of(parts).find_map(|column| column.buffer.failure()) {
            return Pending::ready(Err(*error));
        }
        match self {
            Self::Cpu(Cpu { is_stand_in: true, .. }) => Pending::ready(Err(Error::NotRun)),
            Self::Gpu(gpu, _) if gpu.is_stand_in => Pending::ready(Err(Error::NotRun)),
            Self::Cpu(_) => Pending::ready(Ok(cpu::read(parts, decode))),
            Self::Gpu(gpu, _) => gpu.read(parts, decode),
        }
    }

    pub fn finish(&self) -> Pending<()> {
        match self {
            Self::Cpu(_) => Pending::ready(Ok(())),
            Self::Gpu(gpu, _) => gpu.finish(),
        }
    }

    pub fn kernels(&self) -> Vec<Kernel> {
        match self {
            Self::Cpu(cpu) => cpu.kernels(),
            Self::Gpu(gpu, _) => gpu.kernels(),
        }
    }

    pub fn counters(&self) -> Counters {
        match self {
            Self::Cpu(cpu) => cpu.counters(),
            Self::Gpu(gpu, _) => gpu.counters(),
        }
    }

    /// Returns false if a profile is already under way.
    pub fn start_profile(&self) -> Result<bool> {
        match self {
            Self::Cpu(cpu) => Ok(cpu.start_profile()),
            Self::Gpu(gpu, _) => gpu.start_profile(),
        }
    }

    pub fn end_profile(&self) -> Pending<Profile> {
        match self {
            Self::Cpu(cpu) => Pending::ready(Ok(cpu.end_profile())),
            Self::Gpu(gpu, _) => Pending::try_start(|| gpu.end_profile()),
        }
    }

    /// A backend that compiles kernels for this one, and computes nothing.
    pub fn stand_in(&self) -> Result<Self> {
        Ok(match self {
            Self::Cpu(cpu) => Self::Cpu(cpu.stand_in()),
            Self::Gpu(gpu, _) => Self::Gpu(Box::new(gpu.stand_in()?), None),
        })
    }

    pub fn memory(&self) -> MemoryUse {
        match self {
            Self::Cpu(cpu) => cpu.pool.usage(),
            Self::Gpu(gpu, _) => gpu.memory(),
        }
    }

    /// Frees all but `keep` idle bytes, and if that `is_cap`, never holds more again.
    pub fn trim(&self, keep: u64, is_cap: bool) {
        match self {
            Self::Cpu(cpu) => cpu.pool.trim(keep, is_cap),
            Self::Gpu(gpu, _) => gpu.trim(keep, is_cap),
        }
    }
}

fn columns_of<'a>(parts: &'a [(&Column, &Extent)]) -> impl Iterator<Item = &'a Column> {
    parts.iter().flat_map(|(column, extent)| extent.count.iter().chain([*column]))
}
