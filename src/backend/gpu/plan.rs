//! A plan as steps whose kernels, buffers and bind groups all exist, so that a replay only encodes.
//!
//! Its parameters lie in a buffer of its own, and a replay starts by copying them there, from its
//! batch's arena or from a block that it leases. So each keeps the values that it was given.
//!
//! It has one record, which keeps the first fault of any replay. A kernel before the steps brings in
//! the faults of its slots, if they can have any, and one after them those of its own kernels.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::smallvec;
use wgpu::BufferUsages as Usage;

use super::batch::Batch;
use super::job::{Dispatch, Job};
use super::launch::Launch;
use super::layout::param_words;
use super::records::{self, RECORD_BYTES};
use super::skeleton::{Role, Skeleton};
use super::step::{Place, Step, encode};
use super::{Gpu, Record, create_buffer};
use crate::Result;
use crate::backend::buffer::{Health, Memory};
use crate::backend::plan::Node;
use crate::backend::{Buffer, Builder, Command, Extent};
use crate::error::SourceLine;
use crate::ir::Type;

pub(in crate::backend) struct Lowered {
    steps: Vec<Step>,
    /// Whether the steps can fault.
    can_fault: bool,
    fault: Record,
    /// The step that brings in the faults of other records, and where their words go.
    import: (Step, std::ops::Range<usize>),
    arena: wgpu::Buffer,
    params: Vec<u32>,
    /// The first word of each parameter that can change.
    varying: Vec<(usize, Type, Arc<AtomicU64>)>,
    dispatches: Arc<Vec<Dispatch>>,
    at: SourceLine,
}

/// Keeps all that one replay uses from being given to other work, until it has run.
#[expect(dead_code, reason = "held until it is dropped")]
pub(super) struct Lease {
    dispatches: Arc<Vec<Dispatch>>,
    imported: Vec<Record>,
    block: Option<Buffer>,
}

/// One replay that is about to be encoded.
struct Take<'a> {
    plan: &'a Lowered,
    /// Its parameters, unless the plan's buffer holds all that it needs.
    params: Option<Vec<u32>>,
    lease: Lease,
    health: Health,
}

impl Gpu {
    pub(in crate::backend) fn lower(
        &self,
        nodes: &[Node],
        slots: usize,
        at: SourceLine,
    ) -> Result<Lowered> {
        self.records.pin();
        let (draft, fault) = (RefCell::default(), self.records.take_volatile()?);
        let job = Job { draft: Some(&draft), ..Job::now(self, at) };
        // Where a replay has fewer records to bring in, it names this one, which stays clear.
        job.gather(&vec![self.records.take()?; 2 * slots + 1], &fault)?;
        let mut order = job.draft_all(nodes)?;

        let (mut own, mut all) = (Vec::new(), Vec::new());
        for Dispatch { layout, .. } in &draft.borrow()[1..] {
            own.extend(
                layout.status.iter().filter(|_| layout.spec.status.is_owned).map(Record::index),
            );
            all.extend(layout.status.clone().filter(|record| !all.contains(record)));
        }
        if !all.is_empty() {
            order.push(draft.borrow().len());
            job.gather(&all, &fault)?;
        }

        let (dispatches, mut params, mut varying) = (draft.into_inner(), Vec::new(), Vec::new());
        let starts: Vec<u64> =
            dispatches.iter().map(|d| self.push_params(&mut params, d)).collect();
        for (dispatch, start) in dispatches.iter().zip(&starts) {
            let own = dispatch.layout.varying.iter().cloned();
            varying.extend(own.map(|(word, ty, source)| (*start as usize / 4 + word, ty, source)));
        }
        let arena =
            create_buffer(&self.device, 4 * params.len() as u64, Usage::UNIFORM | Usage::COPY_DST)?;
        self.write(&arena, 0, bytemuck::cast_slice(&params))?;

        let mut batch = self.batch()?;
        let steps = |(dispatch, start)| self.steps(dispatch, &batch, (arena.clone(), start));
        let each = dispatches.iter().zip(starts).map(steps).collect::<Result<Vec<_>>>()?;
        let zero = |(start, bytes)| Step::Zero { at: (batch.status.clone(), start), bytes };
        let zeros = records::spans(own).into_iter().map(zero);
        let steps = zeros.chain(order.into_iter().flat_map(|k| each[k].clone())).collect();
        // Its records must be cleared of their past before any encoder of the application's runs.
        self.submit(&mut batch)?;

        let (first, padding) = &dispatches[0].layout.inherited;
        let import = (each[0][0].clone(), *first..first + padding.len());
        let (can_fault, dispatches) = (!all.is_empty(), dispatches.into());
        Ok(Lowered { steps, can_fault, fault, import, arena, params, varying, dispatches, at })
    }

    /// Records one replay on slots of this health, and returns the health of what it writes. One
    /// that uses buffers which the application can see is submitted at once.
    pub(in crate::backend) fn replay(
        &self,
        plan: &Lowered,
        inputs: &Health,
        is_shared: bool,
    ) -> Result<Health> {
        let mut take = self.take(plan, inputs)?;
        let block = if plan.arena.size() > self.param_limit() {
            self.lease_block(&mut take)?
        } else {
            None
        };
        let health = take.health.clone();
        let add = |batch: &mut Batch| {
            let from = block.unwrap_or_else(|| {
                let start = 4 * batch.params.len() as u64;
                batch.params.extend(take.params.iter().flatten());
                (batch.arena.clone(), start)
            });
            take.first_steps(from)
                .into_iter()
                .chain(plan.steps.iter().cloned())
                .try_for_each(|step| batch.push(self, step))?;
            batch.leases.push(take.lease);
            Ok(())
        };
        if is_shared { self.submit_apart(add) } else { add(&mut *self.batch()?) }.map(|()| health)
    }

    /// Like [`replay`](Self::replay), in an encoder of the application's.
    pub(in crate::backend) fn encode(
        &self,
        plan: &Lowered,
        inputs: &Health,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Health> {
        let mut take = self.take(plan, inputs)?;
        self.flush()?;
        let first = self.lease_block(&mut take)?.map(|block| take.first_steps(block));
        for steps in [&first.unwrap_or_default(), &plan.steps] {
            encode(steps, encoder);
            let count = steps.iter().filter(|step| matches!(step, Step::Dispatch { .. })).count();
            self.dispatches.fetch_add(count as u64, Ordering::Relaxed);
        }
        // An encoder that is dropped drops its callback too.
        let held = (take.lease, plan.fault.promise());
        encoder.on_submitted_work_done(move || drop(held));
        Ok(take.health)
    }

    fn take<'a>(&self, plan: &'a Lowered, inputs: &Health) -> Result<Take<'a>> {
        let mut imported = inputs.records().to_vec();
        imported.retain(|record| *record != plan.fault);
        if imported.len() > plan.import.1.len() {
            let merged = self.records.take()?;
            Job::now(self, plan.at)
                .gather(&std::mem::replace(&mut imported, vec![merged.clone()]), &merged)?;
        }
        let params = (!plan.varying.is_empty() || !imported.is_empty()).then(|| {
            let mut params = plan.params.clone();
            for (first, ty, source) in &plan.varying {
                let words = param_words(*ty, source.load(Ordering::Relaxed));
                params[*first..].iter_mut().zip(words).for_each(|(word, new)| *word = new);
            }
            let places = params[plan.import.1.clone()].iter_mut();
            places.zip(&imported).for_each(|(word, record)| *word = record.word());
            params
        });
        let health = match plan.can_fault || !inputs.records().is_empty() {
            true => Health::Unknown(smallvec![plan.fault.clone()]),
            false => Health::Sound,
        };
        Ok(Take {
            plan,
            params,
            lease: Lease { dispatches: plan.dispatches.clone(), imported, block: None },
            health,
        })
    }

    /// Puts any parameters of a replay in a buffer that it holds, and returns where.
    fn lease_block(&self, take: &mut Take<'_>) -> Result<Option<Place>> {
        let Some(params) = &take.params else { return Ok(None) };
        let block = take.lease.block.insert(self.upload(bytemuck::cast_slice(params))?);
        let Memory::Device(allocation) = &*block.memory else {
            unreachable!("an upload is pooled")
        };
        Ok(Some((allocation.buffer.clone(), 0)))
    }

    pub(in crate::backend) fn clear_fault(&self, plan: &Lowered) -> Result<()> {
        self.submit_apart(|batch| {
            let at = (batch.status.clone(), 4 * u64::from(plan.fault.word()));
            batch.push(self, Step::Zero { at, bytes: RECORD_BYTES })
        })
    }
}

impl Take<'_> {
    /// What comes before the plan's own steps, given where any parameters are.
    fn first_steps(&self, from: Place) -> Vec<Step> {
        let Lowered { arena, import, .. } = self.plan;
        let copy = self.params.as_ref().map(|_| Step::Copy {
            from,
            to: (arena.clone(), 0),
            bytes: arena.size(),
        });
        copy.into_iter().chain(self.lease.imported.first().map(|_| import.0.clone())).collect()
    }
}

impl Job<'_> {
    /// Drafts each dispatch once, and returns the order that they run in.
    fn draft_all(&self, nodes: &[Node]) -> Result<Vec<usize>> {
        let drafted = || self.draft.map_or(0, |draft| draft.borrow().len());
        let draft = |job: Job<'_>, command: &Command| {
            let first = drafted();
            Job { at: command.at, ..job }.run(&command.primitive).map(|()| first..drafted())
        };
        let mut order = Vec::new();
        for node in nodes {
            match node {
                Node::Run(command) => order.extend(draft(*self, command)?),
                Node::Repeat { start, most, stopped, body } => {
                    order.extend(draft(Job { stopped: None, ..*self }, start)?);
                    let turn = Job { stopped: Some(stopped), ..*self }.draft_all(body)?;
                    order.extend(turn.repeat(*most as usize));
                }
            }
        }
        Ok(order)
    }

    /// Gives `into` the first fault of these records, unless it has one.
    fn gather(&self, inherits: &[Record], into: &Record) -> Result<()> {
        let (none, body) = (Extent::exactly(0), Builder::effect(|_| ()));
        let shape = self.fit_threads(self.tuning.for_each).shrink_until(|_| false);
        let launch = Launch::new(Skeleton::ForEach, shape, &none).function(Role::BODY, &body);
        self.launch(Launch { inherits, record: Some(into), ..launch })
    }
}
