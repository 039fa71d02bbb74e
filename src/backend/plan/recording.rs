//! The plan that this thread is recording. Other threads' commands run as usual meanwhile.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Node, Replay};
use crate::backend::buffer::{Contents, Owner};
use crate::backend::{
    Allocate, Backend, Buffer, Builder, Closure, Column, Command, Extent, Primitive,
};
use crate::error::SourceLine;
use crate::ir::{Place, Type};
use crate::{Error, Result};

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

struct Recording {
    owner: Owner,
    /// The plan, and then each loop that is open.
    scopes: Vec<Scope>,
    /// By the address of the original, which is kept from being reused.
    twins: FxHashMap<*const Contents, (Weak<Contents>, Buffer)>,
    slots: Vec<(Buffer, bool)>,
}

struct Scope {
    /// Above zero, and above that of every scope that was opened before it.
    id: u32,
    nodes: Vec<Node>,
    /// The buffers allocated here, and whether each can be used again once nothing refers to it.
    temporaries: Vec<(Weak<Contents>, bool)>,
    /// The flag that ends it, if it is a loop.
    stopped: Option<Column>,
}

impl Scope {
    fn new(stopped: Option<Column>) -> Self {
        static LAST_ID: AtomicU32 = AtomicU32::new(0);
        let id = LAST_ID.fetch_add(1, Ordering::Relaxed) + 1;
        Self { id, nodes: Vec::new(), temporaries: Vec::new(), stopped }
    }
}

/// What was computed in a scope means nothing outside it.
impl Drop for Scope {
    fn drop(&mut self) {
        let alive = self.temporaries.iter().filter_map(|(original, _)| original.upgrade());
        alive.for_each(|original| Buffer(original).outdate());
    }
}

/// Ends the innermost scope, and with the last one the recording, even if a closure panics.
struct Open;

impl Open {
    fn close(self) -> Vec<Node> {
        with_recording(None, |recording| std::mem::take(&mut recording.scope().nodes))
            .unwrap_or_default()
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        let is_over = with_recording(None, |recording| {
            recording.scopes.pop();
            recording.scopes.is_empty()
        });
        if is_over == Some(true) {
            RECORDING.take();
        }
    }
}

/// `work` on this thread's recording, if it has one, and that is `owner`'s or no owner is given.
fn with_recording<T>(owner: Option<Owner>, work: impl FnOnce(&mut Recording) -> T) -> Option<T> {
    RECORDING.with_borrow_mut(|recording| {
        recording.as_mut().filter(|recording| owner.is_none_or(|o| o == recording.owner)).map(work)
    })
}

pub(in crate::backend) fn is_recording(owner: Owner) -> bool {
    with_recording(Some(owner), |_| ()).is_some()
}

/// The id of this thread's recording, or zero.
pub(crate) fn current_recording() -> u32 {
    with_recording(None, |recording| recording.scopes[0].id).unwrap_or(0)
}

/// The id of the innermost scope of this thread's recording, or zero.
pub(in crate::backend) fn current_scope() -> u32 {
    with_recording(None, |recording| recording.scope().id).unwrap_or(0)
}

/// Whether a command may change `buffer`. In a plan, that must leave the next replay or turn alike.
pub(in crate::backend) fn may_overwrite(buffer: &Buffer) -> bool {
    let is_own = |(original, _): &(Weak<_>, _)| original.as_ptr() == Arc::as_ptr(&buffer.0);
    with_recording(Some(buffer.owner), |recording| {
        recording.scope().temporaries.iter().rev().any(is_own)
    })
    .unwrap_or(true)
}

/// A buffer from `create`, or in a plan, one of as many `bytes` that the plan has finished with.
pub(in crate::backend) fn allocate(
    owner: Owner,
    bytes: Option<u64>,
    create: impl FnOnce() -> Result<Buffer>,
) -> Result<Buffer> {
    let Some(reused) = with_recording(Some(owner), |recording| recording.reuse(bytes?)) else {
        return create();
    };
    let buffer = reused.map_or_else(create, Ok)?;
    with_recording(None, |recording| {
        recording.scope().temporaries.push((Arc::downgrade(&buffer.0), bytes.is_some()));
        recording.add_twin(&buffer);
        buffer.recording.store(recording.scopes[0].id, Ordering::Relaxed);
    });
    Ok(buffer)
}

/// Adds `command` to the plan, if one is being recorded.
pub(in crate::backend) fn record(owner: Owner, command: &Command) -> Result<bool> {
    let add = |recording: &mut Recording| {
        refuse_older(command, recording.scopes[0].id, |_| true)?;
        let command = recording.adopt(command);
        recording.scope().nodes.push(Node::Run(command));
        Ok::<(), Error>(())
    };
    Ok(with_recording(Some(owner), add).transpose()?.is_some())
}

/// An array that was taken from a slot before a scope began would not stay as it was, if that slot
/// `changes` from one run of the scope to the next.
fn refuse_older(command: &Command, scope: u32, changes: impl Fn(&Buffer) -> bool) -> Result<()> {
    let is_older = |column: &Column| column.taken_in.is_some_and(|id| id < scope);
    match command
        .primitive
        .accesses()
        .any(|(column, _)| is_older(column) && changes(&column.buffer))
    {
        true => Err(Error::StaleArray { at: command.at }),
        false => Ok(()),
    }
}

impl Recording {
    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("a recording has a scope")
    }

    fn add_twin(&mut self, original: &Buffer) {
        self.twins.insert(Arc::as_ptr(&original.0), (Arc::downgrade(&original.0), original.twin()));
    }

    fn reuse(&mut self, bytes: u64) -> Option<Buffer> {
        let (twins, temporaries) = (&self.twins, &mut self.scopes.last_mut()?.temporaries);
        let twin = |original: &Weak<Contents>| &twins[&original.as_ptr()].1;
        let found = temporaries.iter().rposition(|(original, is_reusable)| {
            *is_reusable
                && original.strong_count() == 0
                && twin(original).bytes == bytes.next_multiple_of(4)
        })?;
        Some(twin(&temporaries.remove(found).0).twin())
    }

    /// The same command on the plan's twins.
    fn adopt(&mut self, Command { primitive, at }: &Command) -> Command {
        for (Column { buffer, .. }, written) in
            primitive.accesses().filter(|(c, _)| c.buffer.is_slot())
        {
            match self.slots.iter_mut().find(|(slot, _)| Arc::ptr_eq(&slot.0, &buffer.0)) {
                Some((_, is_written)) => *is_written |= written,
                None => {
                    self.slots.push((buffer.clone(), written));
                    self.add_twin(buffer);
                }
            }
        }
        Command { primitive: primitive.map_columns(|column| self.twin_of(column)), at }
    }

    fn twin_of(&self, column: &Column) -> Column {
        let twin = self.twins.get(&Arc::as_ptr(&column.buffer.0)).map(|(_, twin)| twin);
        Column { buffer: twin.unwrap_or(&column.buffer).clone(), ..column.clone() }
    }
}

impl Backend {
    /// The plan of the commands that `work` gives this backend.
    pub fn record(&self, at: SourceLine, work: impl FnOnce() -> Result<()>) -> Result<Replay> {
        if with_recording(None, |_| ()).is_some() {
            return Err(Error::Misplaced { rule: "a plan cannot be recorded inside another", at });
        }
        let (twins, slots, scopes) = (FxHashMap::default(), Vec::new(), vec![Scope::new(None)]);
        RECORDING.set(Some(Recording { owner: self.owner(), scopes, twins, slots }));
        let open = Open;
        work()?;
        let parts = with_recording(None, |recording| {
            let twins = recording.twins.values().map(|(_, twin)| twin.clone()).collect();
            (twins, std::mem::take(&mut recording.slots))
        });
        let (twins, slots) = parts.unwrap_or_default();
        Replay::new(self, open.close(), twins, slots, at)
    }

    /// Records a loop of at most `most` turns. `body` records a turn, and returns the function that
    /// tells whether it was the last. Returns where the number of turns will be.
    pub fn repeat(
        &self,
        most: u32,
        at: SourceLine,
        body: impl FnOnce() -> Result<Closure>,
    ) -> Result<Column> {
        let outer =
            with_recording(Some(self.owner()), |recording| recording.scope().stopped.clone());
        let outer =
            outer.ok_or(Error::Misplaced { rule: "`repeat_until` must be inside `record`", at })?;
        let (stopped, turns) = (self.count()?, self.column(Type::U32, 1)?);
        let once = |body| Command { primitive: Primitive::ForEach(Extent::exactly(1), body), at };
        let start = once(Builder::effect(|b| {
            let (index, zero) = (b.index(), b.word(0));
            let is_stopped = outer.map_or(zero, |outer| b.load(&outer, zero));
            b.store(&stopped, zero, is_stopped);
            b.store(&turns, index, zero);
        }));

        let scope = Scope::new(Some(stopped.clone()));
        let id = scope.id;
        with_recording(None, |recording| recording.scopes.push(scope));
        let open = Open;
        let is_done = body()?;
        self.run(once(Builder::effect(|b| {
            let (index, zero, is_done) =
                (b.index(), b.word(0), b.inline(&is_done, Place::Here, &[])[0]);
            let (taken, is_done) = (b.load(&turns, index), b.cast(is_done, Type::U32));
            let taken = b.next(taken);
            b.store(&turns, index, taken);
            b.store(&stopped, zero, is_done);
        })))?;
        let body = open.close();
        let commands = Node::commands(&body);
        let outputs = commands.iter().flat_map(|command| command.primitive.outputs());
        let written: FxHashSet<_> = outputs.map(|column| Arc::as_ptr(&column.buffer.0)).collect();
        let is_written = |buffer: &Buffer| written.contains(&Arc::as_ptr(&buffer.0));
        commands.into_iter().try_for_each(|command| refuse_older(command, id, is_written))?;
        with_recording(None, |recording| {
            let (start, stopped) = (recording.adopt(&start), recording.twin_of(&stopped));
            recording.scope().nodes.push(Node::Repeat { start, most, stopped, body });
        });
        Ok(turns)
    }
}
