//! Host memory that many threads write at once, each to its own places.
//!
//! Every access is checked against the buffer, so a wrong index cannot reach other memory. Gathers
//! and scatters are relaxed atomics, so a user's race is no worse than an unspecified value. Streams
//! are plain, since each item has its own place, and a command has what it writes to itself.

use std::cell::UnsafeCell;
use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::loops::{narrow, vectorised, widen};
use super::{avx2, shared};
use crate::backend::{Buffer, Column, buffer};
use crate::ir::{Lane, Stored};
use crate::{Error, Result};

const CACHE_LINE: usize = 64;
const HUGE_BYTES: usize = 24 << 20;

pub(crate) struct Memory(Box<UnsafeCell<[u8]>>);

// SAFETY: threads write disjoint places, as above.
unsafe impl Sync for Memory {}

impl Memory {
    pub(super) fn new(bytes: u64) -> Result<Self> {
        let size = usize::try_from(bytes + CACHE_LINE as u64).ok();
        let zeros = size.and_then(|size| bytemuck::try_zeroed_slice_box::<u8>(size).ok());
        let zeros = Box::into_raw(zeros.ok_or(Error::OutOfMemory { bytes })?);
        // SAFETY: an `UnsafeCell` has the layout of its contents.
        Ok(Self(unsafe { Box::from_raw(zeros as *mut UnsafeCell<[u8]>) }))
    }
}

/// The start of a buffer's `bytes`, on a cache line.
fn base(buffer: &Buffer) -> *mut u8 {
    let buffer::Memory::Host(memory) = &*buffer.memory else {
        unreachable!("a backend admits only its own buffers")
    };
    let start = memory.0.get().cast::<u8>();
    start.wrapping_add(start.addr().wrapping_neg() % CACHE_LINE)
}

/// All of a buffer that no running command writes.
pub(crate) fn contents(buffer: &Buffer) -> &[u8] {
    // SAFETY: the memory is initialised and at least this long, and nothing is writing it.
    unsafe { std::slice::from_raw_parts(base(buffer), buffer.bytes as usize) }
}

/// # Safety
///
/// Nothing else may be using the buffer.
pub(super) unsafe fn fill(buffer: &Buffer, bytes: &[u8]) {
    // SAFETY: as for `contents`, and the caller has the buffer to itself.
    let all = unsafe { std::slice::from_raw_parts_mut(base(buffer), buffer.bytes as usize) };
    all[..bytes.len()].copy_from_slice(bytes);
}

/// A column as raw memory, to read or write some of while other threads use the rest.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    first: *mut u8,
    /// How many values lie inside the buffer.
    len: usize,
    stride: usize,
    size: usize,
    column: PhantomData<&'a Column>,
}

impl<'a> Cells<'a> {
    pub fn new(column: &'a Column) -> Self {
        let (size, stride) = (column.ty.size(), column.stride as usize);
        let len = column.reach() as usize;
        let first = base(&column.buffer).wrapping_add(column.start() as usize);
        Self { first, len, stride, size, column: PhantomData }
    }

    /// Where these values start, if they are adjacent and inside the buffer.
    pub fn stretch(&self, items: &Range<usize>) -> Option<*mut u8> {
        (self.stride == 1 && items.end <= self.len)
            .then(|| self.first.wrapping_add(items.start * self.size))
    }

    /// Whether it is too large for the processor's caches to be of use.
    pub fn is_huge(&self) -> bool {
        self.len * self.size >= HUGE_BYTES
    }

    /// Zeroes these values, which brings them into the cache much faster than a scatter would.
    ///
    /// # Safety
    ///
    /// Nothing else is using them.
    pub unsafe fn warm(&self, items: &Range<usize>) {
        if let Some(stretch) = self.stretch(items) {
            // SAFETY: the stretch is inside the buffer, and the caller's to write.
            unsafe { stretch.write_bytes(0, items.len() * self.size) };
        }
    }

    /// Reads the lanes of these items, which nothing else is writing.
    pub fn read<S: Stored>(self, items: &Range<usize>, out: &mut [u8]) {
        match self.stretch(items) {
            // SAFETY: the stretch is inside the buffer, and initialised.
            Some(stretch) => widen::<S>(out, unsafe {
                std::slice::from_raw_parts(stretch, items.len() * self.size)
            }),
            None => self.gather::<S>(items.clone(), out),
        }
    }

    /// Writes the lanes of these items.
    ///
    /// # Safety
    ///
    /// Nothing else is using them.
    pub unsafe fn write<S: Stored>(self, items: &Range<usize>, lanes: &[u8]) {
        // SAFETY: the stretch is inside the buffer, and the caller's to write.
        match self.stretch(items) {
            Some(stretch) if stretch.cast_const() == lanes.as_ptr() => {}
            Some(stretch) if self.is_huge() && self.size >= 4 => unsafe {
                write_through(stretch, lanes)
            },
            Some(stretch) => narrow::<S>(
                unsafe { std::slice::from_raw_parts_mut(stretch, items.len() * self.size) },
                lanes,
            ),
            None => {
                self.scatter::<S>(items.clone().zip(cast_slice(lanes)).map(|(i, &v)| (i, v, true)))
            }
        }
    }

    /// Replaces the value at `index` by `change` of it, in one step. Returns what was there.
    #[inline(always)]
    pub fn update<T: Lane>(self, index: usize, change: impl Fn(T) -> T) -> T {
        assert_eq!(size_of::<T>(), self.size);
        if index >= self.len {
            return T::zeroed();
        }
        // SAFETY: the place is inside the buffer and aligned. No column with atomics has streams.
        unsafe { shared::update(self.first.cast::<T>().add(index * self.stride), change) }
    }

    /// Lanes that are switched off may hold any index, so one outside the buffer reads its last value.
    pub fn gather<S: Stored>(self, indices: impl Iterator<Item = usize>, out: &mut [u8]) {
        assert_eq!(size_of::<S>(), self.size);
        let Some(last) = self.len.checked_sub(1) else { return out.fill(0) };
        let lanes = cast_slice_mut(out).iter_mut().zip(indices);
        // SAFETY: the place is inside the buffer, and aligned.
        let read = |at| unsafe { shared::load(self.first.cast::<S>().add(at)).widen() };
        if self.stride == 1 {
            lanes.for_each(|(out, index)| *out = read(index.min(last)));
        } else {
            lanes.for_each(|(out, index)| *out = read(index.min(last) * self.stride));
        }
    }

    /// Reads a run of values from each of `starts`. Nothing else may be writing them.
    pub fn read_runs<T: Lane + Stored<Lane = T>, const N: usize>(
        self,
        starts: &[u32],
        out: &mut [T],
    ) {
        assert_eq!(self.size, size_of::<T>());
        let runs = starts.iter().zip(out.as_chunks_mut::<N>().0);
        vectorised(
            #[inline(always)]
            || {
                for (&start, out) in runs {
                    let run = start as usize..start as usize + N;
                    match self.stretch(&run) {
                        // SAFETY: the stretch is inside the buffer, aligned and initialised.
                        Some(stretch) => *out = unsafe { stretch.cast::<[T; N]>().read() },
                        None => self.gather::<T>(run, cast_slice_mut(out)),
                    }
                }
            },
        );
    }

    /// Writes a run of values at each of `starts`. [`finish_writes`] must follow.
    ///
    /// # Safety
    ///
    /// Nothing else is using those places.
    pub unsafe fn write_runs<T: Lane + Stored<Lane = T>, const N: usize>(
        self,
        starts: &[u32],
        values: &[T],
    ) {
        assert_eq!(self.size, size_of::<T>());
        for (&start, values) in starts.iter().zip(values.as_chunks::<N>().0) {
            let run = start as usize..start as usize + N;
            // SAFETY: the stretch is inside the buffer, aligned, and the caller's to write.
            match self.stretch(&run) {
                Some(stretch) if self.is_huge() && self.size * N >= CACHE_LINE => unsafe {
                    write_through(stretch, cast_slice(values))
                },
                Some(stretch) => unsafe { stretch.cast::<[T; N]>().write(*values) },
                None => {
                    self.scatter::<T>(run.zip(values).map(|(index, &value)| (index, value, true)))
                }
            }
        }
    }

    /// Stores each of `values` at its index, if that is inside the buffer.
    pub fn scatter_all<S: Stored>(self, indices: &[u32], values: &[S::Lane]) {
        assert_eq!(size_of::<S>(), self.size);
        let stores = indices.iter().map(|&index| index as usize).zip(values.iter().copied());
        if !self.has_all(&indices[..values.len()]) {
            return self.scatter::<S>(stores.map(|(index, value)| (index, value, true)));
        }
        // SAFETY: each place is inside the buffer, and aligned.
        stores.for_each(|(at, v)| unsafe {
            shared::store(self.first.cast::<S>().add(at), S::narrow(v))
        });
    }

    /// Like [`gather`](Self::gather), for a column that nothing is writing.
    pub fn gather_stable<S: Stored>(self, indices: &[u32], out: &mut [u8]) {
        let done = match self.stretch(&(0..self.len)).filter(|_| size_of::<S>() == 4) {
            // SAFETY: the stretch is inside the buffer, aligned and initialised.
            Some(all) => avx2::gather(
                unsafe { std::slice::from_raw_parts(all.cast(), self.len) },
                indices,
                cast_slice_mut(out),
            ),
            None => 0,
        };
        self.gather::<S>(indices[done..].iter().map(|&index| index as usize), &mut out[4 * done..]);
    }

    /// Whether it is contiguous and has all of `indices`. One test for a block is far less than one each.
    fn has_all(self, indices: &[u32]) -> bool {
        let greatest = vectorised(
            #[inline(always)]
            || indices.iter().fold(0, |greatest, &index| index.max(greatest)),
        );
        self.stride == 1 && (greatest as usize) < self.len
    }

    /// Stores each value that is wanted at its index, if that is inside the buffer.
    #[inline(always)]
    pub fn scatter<S: Stored>(self, stores: impl Iterator<Item = (usize, S::Lane, bool)>) {
        assert_eq!(size_of::<S>(), self.size);
        // The rest go here, which saves a branch that a filter would make unpredictable.
        let mut spare = 0u64;
        let spare = std::hint::black_box(&raw mut spare).cast::<S>();
        for (index, value, is_wanted) in stores {
            let place = self.first.cast::<S>().wrapping_add(index.wrapping_mul(self.stride));
            let index = select_unpredictable(is_wanted, index, usize::MAX);
            let place = select_unpredictable(index < self.len, place, spare);
            // SAFETY: the place is either inside the buffer and aligned, or the spare.
            unsafe { shared::store(place, S::narrow(value)) };
        }
    }
}

/// Copies `bytes` around the caches where the processor can, which saves reading what they replace.
/// [`finish_writes`] must follow before another thread looks.
///
/// # Safety
///
/// There is room at `to`, and nothing else is using it.
unsafe fn write_through(to: *mut u8, bytes: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    let (to, bytes) = {
        let (head, rest) = bytes.split_at(bytes.len().min(to.addr().wrapping_neg() % CACHE_LINE));
        let (lines, tail) = rest.as_chunks::<CACHE_LINE>();
        // SAFETY: these places are the caller's to write, and those of the lines are aligned.
        unsafe {
            to.copy_from_nonoverlapping(head.as_ptr(), head.len());
            let aligned = to.add(head.len());
            for (k, &piece) in lines.as_flattened().as_chunks::<16>().0.iter().enumerate() {
                std::arch::x86_64::_mm_stream_si128(
                    aligned.add(16 * k).cast(),
                    bytemuck::cast(piece),
                );
            }
            (to.add(bytes.len() - tail.len()), tail)
        }
    };
    // SAFETY: as the caller promises.
    unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
}

pub(super) fn finish_writes() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}
