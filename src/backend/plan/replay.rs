//! Replaying a plan, and keeping track of its faults.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::Node;
use crate::backend::buffer::Health;
use crate::backend::gpu::Lowered;
use crate::backend::{Allocate, Backend, Buffer, Closure, Column, Command, Extent, Pending};
use crate::error::SourceLine;
use crate::ir::Type;
use crate::{Error, Result};

/// The most commands in a plan, with its loops written out.
const MOST_COMMANDS: u64 = 1 << 17;

pub(crate) struct Replay {
    nodes: Vec<Node>,
    twins: Vec<Buffer>,
    /// Each slot that it uses, and whether it writes it.
    slots: Vec<(Buffer, bool)>,
    lowered: Option<Lowered>,
    /// A slot of the plan's own, which every replay writes: its health is the plan's.
    outcome: Buffer,
}

impl Replay {
    pub(super) fn new(
        backend: &Backend,
        nodes: Vec<Node>,
        twins: Vec<Buffer>,
        mut slots: Vec<(Buffer, bool)>,
        at: SourceLine,
    ) -> Result<Self> {
        Error::check_limit(
            "operations in a plan, with its loops written out",
            size(&nodes),
            MOST_COMMANDS,
        )?;
        let commands = Node::commands(&nodes);
        let accesses = || commands.iter().flat_map(|command| command.primitive.accesses());
        let failure = accesses().find_map(|(column, _)| column.buffer.failure());
        let lowered = match (backend, failure) {
            (Backend::Gpu(..), Some(fault)) => return Err(*fault),
            (Backend::Gpu(gpu, _), None) => Some(gpu.lower(&nodes, slots.len(), at)?),
            (Backend::Cpu(cpu), _) => {
                let stand_in = cpu.stand_in();
                commands.iter().try_for_each(|command| stand_in.run(&command.primitive))?;
                None
            }
        };
        let outcome = backend.buffer(4)?.to_slot();
        slots.push((outcome.clone(), true));
        Ok(Self { nodes, twins, slots, lowered, outcome })
    }

    pub fn run(&self, backend: &Backend, at: SourceLine) -> Result<()> {
        self.replay(backend, at, |inputs| match (backend, &self.lowered) {
            (Backend::Gpu(gpu, None), Some(lowered)) => {
                let is_shared = |(slot, _): &(Buffer, bool)| slot.is_shared.load(Ordering::Relaxed);
                gpu.replay(lowered, inputs, self.slots.iter().any(is_shared))
            }
            _ => {
                let faults = self.slots.iter().map(|(slot, _)| fault_of(backend, slot));
                let mut interpreter =
                    Interpreter { backend, params: self.params(), fault: faults.flatten().next() };
                self.twins.iter().for_each(|twin| twin.set_health(&Health::Sound));
                interpreter.run_all(&self.nodes)?;
                Ok(interpreter.fault.map_or(Health::Sound, |fault| Health::Failed(Box::new(fault))))
            }
        })
    }

    pub fn encode(
        &self,
        backend: &Backend,
        encoder: &mut wgpu::CommandEncoder,
        at: SourceLine,
    ) -> Result<()> {
        let (gpu, lowered) = (backend.gpu(at)?, self.lowered.as_ref());
        self.replay(backend, at, |inputs| {
            // Later work on the slots must reach the queue before this encoder can.
            self.slots.iter().for_each(|(slot, _)| slot.is_shared.store(true, Ordering::Relaxed));
            gpu.encode(lowered.expect("a GPU lowers its plans"), inputs, encoder)
        })
    }

    /// `work` is given the health of all the slots, and returns that of what the plan writes.
    fn replay(
        &self,
        backend: &Backend,
        at: SourceLine,
        work: impl FnOnce(&Health) -> Result<Health>,
    ) -> Result<()> {
        if backend.is_recording() {
            return Err(Error::Misplaced {
                rule: "a plan cannot run while another is recorded",
                at,
            });
        }
        let _held =
            backend.hold_slots(self.slots.iter().map(|(slot, written)| (slot, *written)), at)?;
        let inputs = self.slots.iter().fold(Health::Sound, |all, (slot, _)| all.and(slot.health()));
        let outputs = work(&inputs)?;
        let outputs = if matches!(inputs, Health::Failed(_)) { inputs } else { outputs };
        for slot in self.written() {
            slot.renew_health(&outputs);
            slot.outdate();
        }
        Ok(())
    }

    /// The value that each parameter which can change has now, by the address of its source.
    fn params(&self) -> FxHashMap<*const AtomicU64, u64> {
        let closures = Node::commands(&self.nodes).into_iter().flat_map(|c| c.primitive.closures());
        let sources =
            closures.flat_map(|closure| &closure.params).filter_map(|p| p.source.as_ref());
        sources.map(|source| (Arc::as_ptr(source), source.load(Ordering::Relaxed))).collect()
    }

    fn written(&self) -> impl Iterator<Item = &Buffer> {
        self.slots.iter().filter_map(|(slot, written)| written.then_some(slot))
    }

    pub fn check(&self, backend: &Backend, at: SourceLine) -> Pending<()> {
        let outcome = Column { epoch: None, ..Column::new(self.outcome.clone(), Type::U32) };
        backend.read(&[(&outcome, &Extent::exactly(1))], at, |_: &[&[u8]]| ())
    }

    pub fn clear_faults(&self, backend: &Backend) -> Result<()> {
        if let (Backend::Gpu(gpu, _), Some(lowered)) = (backend, &self.lowered) {
            gpu.clear_fault(lowered)?;
        }
        self.written().for_each(|slot| slot.renew_health(&Health::Sound));
        Ok(())
    }
}

fn size(nodes: &[Node]) -> u64 {
    let size = |node: &Node| match node {
        Node::Run(_) => 1,
        Node::Repeat { most, body, .. } => size(body).saturating_mul((*most).into()),
    };
    nodes.iter().map(size).fold(0, u64::saturating_add)
}

/// Waits to find out a buffer's fault, unless the host knows.
fn fault_of(backend: &Backend, buffer: &Buffer) -> Option<Error> {
    let column = Column::new(buffer.clone(), Type::U32);
    let is_sound = matches!(buffer.health(), Health::Sound);
    (!is_sound)
        .then(|| backend.fetch(&[(&column, &Extent::exactly(0))], |_: &[&[u8]]| ()).wait().err())?
}

/// Runs commands one at a time, and keeps the first fault.
struct Interpreter<'a> {
    backend: &'a Backend,
    params: FxHashMap<*const AtomicU64, u64>,
    fault: Option<Error>,
}

impl Interpreter<'_> {
    fn run_all(&mut self, nodes: &[Node]) -> Result<()> {
        nodes.iter().try_for_each(|node| match node {
            Node::Run(command) => self.run(command),
            Node::Repeat { start, most, stopped, body } => {
                self.run(start)?;
                for _ in 0..*most {
                    self.run_all(body)?;
                    let is_stopped = |bytes: &[&[u8]]| bytes[0] != [0; 4];
                    if self.backend.fetch(&[(stopped, &Extent::exactly(1))], is_stopped).wait()
                        != Ok(false)
                    {
                        break;
                    }
                }
                Ok(())
            }
        })
    }

    fn run(&mut self, Command { primitive, at }: &Command) -> Result<()> {
        let refresh = |closure: &Closure| {
            let mut closure = closure.clone();
            for param in &mut closure.params {
                param.bits =
                    param.source.as_ref().map_or(param.bits, |s| self.params[&Arc::as_ptr(s)]);
            }
            closure
        };
        self.backend.execute(&Command { primitive: primitive.map(refresh, Column::clone), at })?;
        if let (None, Some(output)) = (&self.fault, primitive.outputs().next()) {
            self.fault = fault_of(self.backend, &output.buffer);
        }
        Ok(())
    }
}
