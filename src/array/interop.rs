//! Sharing buffers with an application: wrapping its own, lending it ours, and indirect arguments.

use std::panic::Location;

use super::{Array, Slot};
use crate::backend::{Column, Extent, FaultKind, Site};
use crate::error::SourceLine;
use crate::{Device, Element, Error, Expr, Result, Type, lit};

/// Where items lie in a buffer of the application's. See [`Slot::wrap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    len: usize,
    offset: u64,
    stride: Option<u64>,
}

impl Placement {
    /// `len` items side by side, from the start of the buffer.
    pub const fn items(len: usize) -> Self {
        Self { len, offset: 0, stride: None }
    }

    /// The same, this many bytes further on.
    pub const fn offset(self, bytes: u64) -> Self {
        Self { offset: self.offset.saturating_add(bytes), ..self }
    }

    /// The same, with this many bytes from the start of one item to that of the next, such as 16
    /// for WGSL's `vec3<f32>`.
    pub const fn stride(self, bytes: u64) -> Self {
        Self { stride: Some(bytes), ..self }
    }

    /// The field at `offset`, from [`offset_of!`](std::mem::offset_of), in each of as many `S`s.
    pub const fn field<S>(self, offset: usize) -> Self {
        self.offset(offset as u64).stride(size_of::<S>() as u64)
    }

    /// Where each scalar of the first item starts, the stride, and where the last item ends.
    fn locate<T: Element>(self, at: SourceLine) -> Result<(Vec<u64>, u64, u64)> {
        let sizes: Vec<u64> = T::types().iter().map(|ty| ty.size() as u64).collect();
        let (alignment, mut size) = (sizes.iter().copied().max().unwrap_or(1), 0u64);
        let place = |&own: &u64| {
            size = size.next_multiple_of(own) + own;
            self.offset.saturating_add(size - own)
        };
        let starts = sizes.iter().map(place).collect();
        let padded = size.next_multiple_of(alignment);
        let (name, offset, stride) =
            (std::any::type_name::<T>(), self.offset, self.stride.unwrap_or(padded));
        let problem = if size_of::<T>() as u64 > padded {
            format!(
                "`{name}` has padding that its scalars do not show: wrap its parts, with a stride"
            )
        } else if stride < size
            || !stride.is_multiple_of(alignment)
            || !offset.is_multiple_of(alignment)
        {
            format!(
                "found an offset of {offset} and a stride of {stride}, expected multiples of {alignment}, \
                 and a stride of at least {size}, for `{name}`"
            )
        } else {
            let last = stride.saturating_mul(self.len.saturating_sub(1) as u64);
            let end = if self.len == 0 { 0 } else { last.saturating_add(size) };
            return Ok((
                starts,
                if self.len > 1 { stride } else { padded },
                offset.saturating_add(end),
            ));
        };
        Err(Error::InvalidArgument { problem, at })
    }
}

impl<T: Element> Slot<T> {
    /// A slot that is part of a buffer of the application's, which needs only the usage `STORAGE`.
    ///
    /// An item's scalars lie in their order, each aligned to its size, as in a `#[repr(C)]` struct
    /// of them. No other byte is ever changed. Work on the slot is submitted before the call that
    /// asks for it returns, so it keeps its order with the application's own.
    ///
    /// # Errors
    ///
    /// [`Error::MissingUsage`], [`Error::BufferTooSmall`], [`Error::Limit`] if the items end past
    /// what a binding can hold, and [`Error::InvalidArgument`] if they are not aligned, or this is
    /// the CPU backend.
    #[track_caller]
    pub fn wrap(device: &Device, buffer: &wgpu::Buffer, placement: Placement) -> Result<Self> {
        let at = Location::caller();
        let (starts, stride, end) = placement.locate::<T>(at)?;
        let buffer = device.backend().gpu(at)?.wrap(buffer, end, at)?;
        let column = |(ty, start): (Type, u64)| {
            let [start, stride] = [start, stride].map(|bytes| (bytes / ty.size() as u64) as u32);
            Column::new(buffer.clone(), ty).view(start, stride)
        };
        let columns = T::types().into_iter().zip(starts).map(column);
        Ok(Self::over(device, Extent::try_new(placement.len as u64)?, columns))
    }
}

/// An array's buffers, from [`Array::lend`]. Until it is dropped, nothing else can have them, so
/// keep it until the commands that use them have been submitted.
#[derive(Debug)]
pub struct Lent {
    buffers: Vec<(wgpu::Buffer, u64)>,
    _held: Array<u32>,
}

impl Lent {
    /// The values of the first scalar of each item: for an array of numbers, all of it. They start at
    /// the start of their buffer, and it is at least 4 bytes long.
    pub fn slice(&self) -> wgpu::BufferSlice<'_> {
        self.slices().next().expect("an element has a scalar")
    }

    /// The same for each scalar of the element, in order.
    pub fn slices(&self) -> impl Iterator<Item = wgpu::BufferSlice<'_>> {
        self.buffers.iter().map(|(buffer, bytes)| buffer.slice(..*bytes))
    }
}

/// # For the application's own passes
impl<T: Element> Array<T> {
    /// Computes the items if they are lazy, and hands out their buffers, to be read as vertex, index
    /// or storage buffers, or copied from. The work that fills them has been submitted.
    ///
    /// A stored array is not copied, unless it is a view with a gap before or between its items.
    /// If a slot's array is not copied, its buffers show each later write. For faults, see [`check`](Self::check).
    ///
    /// # Errors
    ///
    /// Also [`Error::InvalidArgument`] on the CPU backend.
    #[track_caller]
    pub fn lend(&self) -> Result<Lent> {
        let (at, flat) = (Location::caller(), self.flat()?);
        let (backend, mut columns) = (flat.device.backend(), flat.columns(at)?.to_vec());
        if columns.iter().any(|column| column.offset != 0) {
            columns = flat.copy(at)?;
        }
        backend.admit_use(columns.iter(), at)?;
        let lend = |column: &Column| {
            let bytes = u64::from(flat.extent.capacity) * column.ty.size() as u64;
            Ok((backend.gpu(at)?.lend(&column.buffer)?, bytes.max(1).next_multiple_of(4)))
        };
        let buffers = columns.iter().map(lend).collect::<Result<_>>()?;
        Ok(Lent { buffers, _held: Array::new(Ok(flat.sibling(&flat.extent, &columns))) })
    }

    /// The four words of an indirect draw of an instance for each item, to [write](Slot::write)
    /// into a buffer with the usage `INDIRECT`. This is lazy, and the length may be on the device.
    #[track_caller]
    pub fn draw_args(&self, vertices: u32) -> Array<u32> {
        self.words(|len| [vertices.capture(), len, lit(0), lit(0)])
    }

    /// Likewise, the five words of an indexed draw.
    #[track_caller]
    pub fn draw_indexed_args(&self, indices: u32) -> Array<u32> {
        self.words(|len| [indices.capture(), len, lit(0), lit(0), lit(0)])
    }

    /// Likewise, the three words of a dispatch with a thread for each item.
    ///
    /// More workgroups than the device allows, which would silently not run, are a
    /// [`RangeOutOfBounds`](Error::RangeOutOfBounds). A size of zero counts as one.
    #[track_caller]
    pub fn dispatch_args(&self, workgroup_size: u32) -> Array<u32> {
        let at = Location::caller();
        let most = self
            .flat()
            .and_then(|flat| flat.device.backend().gpu(at))
            .map_or(65_535, |gpu| gpu.most_groups());
        self.words(|len| {
            let groups = len.div_ceil(workgroup_size);
            [
                super::window::check(Site(FaultKind::Range, at), groups, most.capture()),
                lit(1),
                lit(1),
            ]
        })
    }

    /// An array of the words that `words` makes of the length.
    #[track_caller]
    fn words<const N: usize>(&self, words: impl FnOnce(Expr<u32>) -> [Expr<u32>; N]) -> Array<u32> {
        let device = match self.flat() {
            Ok(flat) => &flat.device,
            Err(error) => return Array::new(Err(error)),
        };
        device.tabulate(N, |i| {
            let words = (0u32..).zip(words(self.len_expr()));
            words.fold(lit(0), |chosen, (k, word)| i.eq(lit(k)).select(word, chosen))
        })
    }
}
