//! The six primitives as plain data, and the three backends that run them.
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
mod pool;
mod profile;
mod radix;
mod segments;

pub(crate) use buffer::{Buffer, Column, Extent};
pub(crate) use command::{Command, Fold, Primitive, Sort, ignorer, loader, storer};
pub(crate) use fault::{FaultKind, NO_ITEM, Site};
pub(crate) use monoid::Monoid;
pub use pending::Pending;
pub use profile::{Counters, KernelProfile, Profile};
pub(crate) use segments::Segments;

use self::buffer::Health;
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
        match self {
            Self::Cpu(cpu) => cpu.buffer(bytes),
            Self::Gpu(gpu, _) => gpu.buffer(bytes),
        }
    }
}

impl Backend {
    /// A `u32` to hold a length. It is zero until a command writes it.
    pub fn count(&self) -> Result<Column> {
        match self {
            Self::Cpu(_) => self.upload(Type::U32, &[0; 4]),
            Self::Gpu(gpu, _) => Ok(gpu.count()),
        }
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

    /// See [`Tuning::stores_dropped`](crate::Tuning::stores_dropped).
    pub fn stores_dropped(&self) -> bool {
        matches!(self, Self::Gpu(gpu, _) if gpu.tuning.stores_dropped)
    }

    pub fn run(&self, command: Command) -> Result<()> {
        self.admit(&command.primitive, command.at)?;
        let failed = command.primitive.accesses().find_map(|(column, _)| column.buffer.failure());
        if let Some(error) = failed {
            command.primitive.set_health(&Health::Failed(error));
            return Ok(());
        }
        match self {
            Self::Cpu(cpu) => cpu.run_command(&command),
            Self::Gpu(gpu, None) => gpu.run(&command),
            Self::Gpu(gpu, Some(checked)) => checked.run(gpu, &command),
        }
    }

    fn admit(&self, primitive: &Primitive, at: SourceLine) -> Result<()> {
        let owner = match self {
            Self::Cpu(cpu) => cpu.id,
            Self::Gpu(gpu, _) => gpu.id,
        };
        if primitive.accesses().any(|(column, _)| column.buffer.owner != owner) {
            return Err(Error::WrongDevice { at });
        }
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
        decode: impl Decode<T>,
    ) -> Pending<T> {
        let mut columns =
            parts.iter().flat_map(|(column, extent)| extent.count.iter().chain([*column]));
        if let Some(error) = columns.find_map(|column| column.buffer.failure()) {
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
    pub fn start_profile(&self) -> bool {
        match self {
            Self::Cpu(cpu) => cpu.start_profile(),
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

    /// The bytes of array memory that the backend holds, in use or pooled.
    pub fn memory(&self) -> u64 {
        match self {
            Self::Cpu(cpu) => cpu.memory(),
            Self::Gpu(gpu, _) => gpu.memory(),
        }
    }
}
