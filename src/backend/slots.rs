//! What it takes for a slot's buffer to change while arrays and other threads refer to it.

use std::sync::Arc;

use parking_lot::{RwLockReadGuard, RwLockWriteGuard};
use smallvec::SmallVec;

use super::buffer::Health;
use super::{Allocate, Backend, Buffer, Builder, Column, Command, Extent, Primitive, gpu};
use crate::error::SourceLine;
use crate::ir::Op;
use crate::{Error, Result};

#[expect(dead_code, reason = "held until it is dropped")]
pub(super) enum Hold<'a> {
    Read(RwLockReadGuard<'a, ()>),
    Write(RwLockWriteGuard<'a, ()>),
}

impl Backend {
    /// Keeps other threads from writing those of `buffers` that are slots, and from reading those
    /// that are written. All threads take them in one order.
    pub(super) fn hold_slots<'a>(
        &self,
        buffers: impl Iterator<Item = (&'a Buffer, bool)>,
        at: SourceLine,
    ) -> Result<SmallVec<[Hold<'a>; 2]>> {
        gpu::refuse_reentry()?;
        let locks =
            buffers.filter_map(|(buffer, written)| Some((buffer.slot_lock.as_ref()?, written)));
        let mut locks: SmallVec<[_; 4]> = locks.collect();
        locks.sort_by_key(|&(lock, written)| (std::ptr::from_ref(lock), !written));
        locks.dedup_by_key(|&mut (lock, _)| std::ptr::from_ref(lock));
        // The holder may be waiting for work that lies lower on this very thread's stack.
        let can_wait =
            matches!(self, Self::Gpu(_, None)) || rayon::current_thread_index().is_none();
        let hold = |(lock, written): (&'a parking_lot::RwLock<()>, bool)| match (written, can_wait)
        {
            (true, true) => Some(Hold::Write(lock.write())),
            (true, false) => lock.try_write().map(Hold::Write),
            (false, true) => Some(Hold::Read(lock.read())),
            (false, false) => lock.try_read().map(Hold::Read),
        };
        locks.into_iter().map(hold).collect::<Option<_>>().ok_or(Error::Busy { at })
    }

    /// The same command, reading copies of whatever it would change under its own arrays.
    pub(super) fn without_aliases(&self, command: Command) -> Result<Command> {
        let Command { primitive, at } = &command;
        let mut copies: Vec<(Column, Column)> = Vec::new();
        for written in primitive.outputs().filter(|column| column.buffer.is_slot()) {
            for (read, _) in primitive.accesses().filter(|(column, _)| column.epoch.is_some()) {
                let is_safe = !overlap(read, written) || is_in_step(primitive, read, written);
                if !is_safe && copies.iter().all(|(copied, _)| copied != read) {
                    let len = read.reach().min(Extent::MAX.into()) as u32;
                    let copy = self.column(read.ty, len)?;
                    self.run(Command { primitive: copier(read, &copy, len), at })?;
                    copies.push((read.clone(), copy));
                }
            }
        }
        if copies.is_empty() {
            return Ok(command);
        }
        let copy =
            |column: &Column| copies.iter().find(|(read, _)| read == column).map(|c| c.1.clone());
        let primitive =
            primitive.map_columns(|column| copy(column).unwrap_or_else(|| column.clone()));
        Ok(Command { primitive, at })
    }

    /// Runs `write`, which replaces all that these columns of a slot hold, and so any fault in it,
    /// unless it `reads` them.
    pub fn overwrite(
        &self,
        columns: &[Column],
        reads: &[Column],
        write: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let is_read =
            |own: &Column| reads.iter().any(|read| Arc::ptr_eq(&read.buffer.0, &own.buffer.0));
        if self.is_recording() || columns.iter().any(is_read) {
            return write();
        }
        let old: Vec<Health> = columns.iter().map(|column| column.buffer.health()).collect();
        columns.iter().for_each(|column| column.buffer.renew_health(&Health::Sound));
        write()
            .inspect_err(|_| columns.iter().zip(&old).for_each(|(c, old)| c.buffer.set_health(old)))
    }
}

/// The primitive that copies the first `len` values of a column.
pub(super) fn copier(from: &Column, to: &Column, len: u32) -> Primitive {
    let body = Builder::effect(|b| {
        let index = b.index();
        let value = b.load(from, index);
        b.store(to, index, value);
    });
    Primitive::ForEach(Extent::exactly(len), body)
}

/// Whether two columns may have a byte in common. Fields of the same structs do not.
fn overlap(a: &Column, b: &Column) -> bool {
    let [(a_start, a_size, pitch), (b_start, b_size, b_pitch)] = [a, b].map(|column| {
        let size = column.ty.size() as u64;
        (column.start(), size, size * u64::from(column.stride))
    });
    let gap = (b_start % pitch + pitch - a_start % pitch) % pitch;
    let are_apart = a_start >= b.buffer.end || b_start >= a.buffer.end;
    a.buffer == b.buffer && !are_apart && (pitch != b_pitch || gap < a_size || pitch - gap < b_size)
}

/// Whether each item reads only the place that it then writes.
fn is_in_step(primitive: &Primitive, read: &Column, written: &Column) -> bool {
    let Primitive::ForEach(_, body) = primitive else { return false };
    let mut is_written = false;
    let mut insts = body.function.insts.iter().zip(body.function.streams());
    let is_called = body.function.callees.iter().any(|callee| callee.function().is_some());
    let is_same = |c: &Column| (c.ty.size(), c.offset, c.stride);
    is_same(read) == is_same(written)
        && !is_called
        && insts.all(|(inst, is_stream)| match inst.op.column().map(|c| &body.columns[c]) {
            Some(column) if column == read => is_stream && !is_written,
            Some(column) if column == written => {
                is_written |= !matches!(inst.op, Op::Load(_));
                is_stream
            }
            _ => true,
        })
}
