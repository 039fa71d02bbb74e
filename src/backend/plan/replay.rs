//! Replaying a plan, and keeping track of its faults.

use std::sync::atomic::Ordering;

use super::Node;
use crate::backend::buffer::Health;
use crate::backend::gpu::Lowered;
use crate::backend::{Allocate, Backend, Buffer, Closure, Column, Command, Extent, Pending};
use crate::error::SourceLine;
use crate::ir::{Param, Type};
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
            (Backend::Gpu(gpu, _), None) => Some(gpu.lower(&nodes, at)?),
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
        self.replay(backend, at, || match (backend, &self.lowered) {
            (Backend::Gpu(gpu, None), Some(lowered)) => {
                let is_shared = |(slot, _): &(Buffer, bool)| slot.is_shared.load(Ordering::Relaxed);
                gpu.replay(lowered, self.slots.iter().any(is_shared))
            }
            _ => {
                self.twins.iter().for_each(|twin| twin.set_health(&Health::Sound));
                let mut fault = None;
                interpret(backend, &self.nodes, &mut fault)?;
                Ok(fault.map_or(Health::Sound, |fault| Health::Failed(Box::new(fault))))
            }
        })
    }

    pub fn encode(
        &self,
        backend: &Backend,
        encoder: &mut wgpu::CommandEncoder,
        at: SourceLine,
    ) -> Result<()> {
        let gpu = backend.gpu(at)?;
        self.replay(backend, at, || {
            gpu.encode(self.lowered.as_ref().expect("a GPU lowers its plans"), encoder)
        })
    }

    /// What the plan writes is only as sound as its own `work`, and as all the slots that it uses.
    fn replay(
        &self,
        backend: &Backend,
        at: SourceLine,
        work: impl FnOnce() -> Result<Health>,
    ) -> Result<()> {
        if backend.is_recording() {
            return Err(Error::Misplaced {
                rule: "a plan cannot run while another is recorded",
                at,
            });
        }
        let _held =
            backend.hold_slots(self.slots.iter().map(|(slot, written)| (slot, *written)), at)?;
        let own = work()?;
        let mut others =
            self.slots.iter().fold(Health::Sound, |all, (slot, _)| all.and(slot.health()));
        if let Backend::Gpu(gpu, _) = backend {
            others = gpu.condense(others, at)?;
        }
        let health = others.and(own);
        for slot in self.written() {
            slot.set_health(&health);
            slot.outdate();
        }
        Ok(())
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
        self.written().for_each(|slot| slot.set_health(&Health::Sound));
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

/// Runs commands one at a time, and keeps the first fault.
fn interpret(backend: &Backend, nodes: &[Node], fault: &mut Option<Error>) -> Result<()> {
    let run = |Command { primitive, at }: &Command, fault: &mut Option<Error>| {
        let refresh = |c: &Closure| Closure {
            params: c.params.iter().map(Param::refreshed).collect(),
            ..c.clone()
        };
        backend.execute(&Command { primitive: primitive.map(refresh, Column::clone), at })?;
        if let (None, Some(output)) = (&fault, primitive.outputs().next()) {
            *fault = backend.fetch(&[(output, &Extent::exactly(0))], |_: &[&[u8]]| ()).wait().err();
        }
        Ok::<(), Error>(())
    };
    for node in nodes {
        match node {
            Node::Run(command) => run(command, fault)?,
            Node::Repeat { start, most, stopped, body } => {
                run(start, fault)?;
                for _ in 0..*most {
                    interpret(backend, body, fault)?;
                    let is_stopped = |bytes: &[&[u8]]| bytes[0] != [0; 4];
                    if backend.fetch(&[(stopped, &Extent::exactly(1))], is_stopped).wait()
                        != Ok(false)
                    {
                        break;
                    }
                }
            }
        }
    }
    Ok(())
}
