//! A plan as steps whose kernels, buffers and bind groups all exist, so that a replay only encodes.
//!
//! Its parameters lie in a buffer of its own, and a replay starts by copying them there: from its
//! batch's arena, or in the application's encoder, from a block that it leases. So each keeps the
//! values that it was given.

use std::cell::RefCell;
use std::sync::Arc;

use smallvec::smallvec;
use wgpu::BufferUsages as Usage;

use super::job::{Dispatch, Job};
use super::launch::Launch;
use super::layout::param_words;
use super::records::{self, RECORD_BYTES};
use super::skeleton::{Role, Skeleton};
use super::step::{Step, encode};
use super::{Gpu, Record, catching, create_buffer, device_error};
use crate::Result;
use crate::backend::buffer::Health;
use crate::backend::plan::Node;
use crate::backend::pool::Pool;
use crate::backend::{Builder, Extent};
use crate::error::SourceLine;
use crate::ir::{Param, Type};

/// The most records that a slot's health may depend on before they are merged.
const MOST_RECORDS: usize = 8;

pub(in crate::backend) struct Lowered {
    steps: Vec<Step>,
    arena: wgpu::Buffer,
    params: Vec<u32>,
    /// The first word of each parameter that can change.
    varying: Vec<(usize, Type, Param)>,
    blocks: Pool<wgpu::Buffer>,
    /// Keeps a fault of any replay, if there can be one.
    fault: Option<Record>,
    /// Holds the memory that the steps use, for as long as an encoder has them too.
    dispatches: Arc<Vec<Dispatch>>,
}

impl Gpu {
    pub(in crate::backend) fn lower(&self, nodes: &[Node], at: SourceLine) -> Result<Lowered> {
        self.records.pin();
        let draft = RefCell::default();
        let job = Job { draft: Some(&draft), ..Job::now(self, at) };
        let mut order = job.draft_all(nodes)?;

        let statuses = |owned: bool| -> Vec<Record> {
            let dispatches = draft.borrow();
            let layouts = dispatches.iter().map(|dispatch| &dispatch.layout);
            let layouts = layouts.filter(|layout| layout.spec.status.is_owned || !owned);
            layouts.filter_map(|layout| layout.status.clone()).collect()
        };
        let (own, all) = (statuses(true), statuses(false));
        let health =
            all.into_iter().fold(Health::Sound, |all, r| all.and(Health::Unknown(smallvec![r])));
        let fault = match health {
            Health::Sound => None,
            health => {
                order.push(draft.borrow().len());
                Some(job.merge(health)?)
            }
        };

        let (dispatches, mut params, mut varying) = (draft.into_inner(), vec![0; 4], Vec::new());
        let starts: Vec<u64> =
            dispatches.iter().map(|d| self.push_params(&mut params, d)).collect();
        for (dispatch, start) in dispatches.iter().zip(&starts) {
            let own = dispatch.layout.varying.iter().cloned();
            varying.extend(own.map(|(word, ty, param)| (*start as usize / 4 + word, ty, param)));
        }
        let arena =
            create_buffer(&self.device, 4 * params.len() as u64, Usage::UNIFORM | Usage::COPY_DST)?;
        self.write(&arena, &params)?;

        let mut batch = self.batch()?;
        let steps = |(dispatch, start)| self.steps(dispatch, &batch, (arena.clone(), start));
        let each = dispatches.iter().zip(starts).map(steps).collect::<Result<Vec<_>>>()?;
        let spans = records::spans(own.iter().map(Record::index).collect()).into_iter();
        let zeros =
            spans.map(|(start, bytes)| Step::Zero { at: (batch.status.clone(), start), bytes });
        let steps = zeros.chain(order.into_iter().flat_map(|k| each[k].clone())).collect();
        // Its records must be cleared of their past before any encoder of the application's runs.
        self.submit(&mut batch)?;
        Ok(Lowered {
            steps,
            arena,
            params,
            varying,
            blocks: Pool::new(),
            fault,
            dispatches: dispatches.into(),
        })
    }

    /// Records one replay, and returns the health of what it writes. One that uses buffers which
    /// the application can see is submitted at once.
    pub(in crate::backend) fn replay(&self, plan: &Lowered, is_shared: bool) -> Result<Health> {
        let mut batch = self.batch()?;
        let (bytes, varies) = (plan.arena.size(), !plan.varying.is_empty());
        if is_shared || (varies && bytes > self.param_limit()) {
            // A buffer of the application's may have been destroyed, which must fail no other work.
            if !batch.steps.is_empty() {
                self.submit(&mut batch)?;
            }
            if varies {
                self.write(&plan.arena, &plan.current_params())?;
            }
            plan.steps.iter().try_for_each(|step| batch.push(self, step.clone()))?;
            return self.submit_apart(&mut batch).map(|_| plan.health());
        }
        if varies {
            let from = (batch.arena.clone(), 4 * batch.params.len() as u64);
            batch.params.extend(plan.current_params());
            batch.steps.push(Step::Copy { from, to: (plan.arena.clone(), 0), bytes });
        }
        plan.steps.iter().try_for_each(|step| batch.push(self, step.clone()))?;
        batch.plans.push(plan.dispatches.clone());
        Ok(plan.health())
    }

    /// Encodes one replay, and returns the health of what it writes.
    pub(in crate::backend) fn encode(
        &self,
        plan: &Lowered,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Health> {
        self.flush()?;
        let bytes = plan.arena.size();
        let create = |size| {
            self.batch.lock().other_allocations += 1;
            create_buffer(&self.device, size, Usage::COPY_SRC | Usage::COPY_DST)
        };
        let block = (!plan.varying.is_empty())
            .then(|| plan.blocks.take(bytes, u64::MAX, create))
            .transpose()?;
        if let Some(block) = &block {
            self.write(block, &plan.current_params())?;
            encoder.copy_buffer_to_buffer(block, 0, &plan.arena, 0, bytes);
        }
        encode(&plan.steps, encoder);
        self.batch.lock().dispatches +=
            plan.steps.iter().filter(|step| matches!(step, Step::Dispatch { .. })).count() as u64;
        // An encoder that is dropped drops its callback too.
        let lease = (block, plan.dispatches.clone(), plan.fault.clone());
        encoder.on_submitted_work_done(move || drop(lease));
        Ok(plan.health())
    }

    pub(in crate::backend) fn clear_fault(&self, plan: &Lowered) -> Result<()> {
        if let Some(record) = &plan.fault {
            let mut batch = self.batch()?;
            let at = (batch.status.clone(), 4 * u64::from(record.word()));
            batch.steps.push(Step::Zero { at, bytes: RECORD_BYTES });
        }
        self.flush()
    }

    /// The same health in few records, so that a slot's does not grow from one frame to the next.
    pub(in crate::backend) fn condense(&self, health: Health, at: SourceLine) -> Result<Health> {
        if health.records().len() <= MOST_RECORDS {
            return Ok(health);
        }
        Ok(Health::Unknown(smallvec![Job::now(self, at).merge(health)?]))
    }

    fn write(&self, buffer: &wgpu::Buffer, words: &[u32]) -> Result<()> {
        let write = || self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(words));
        catching(&self.device, write).map_err(device_error)
    }
}

impl Job<'_> {
    /// Drafts each dispatch once, and returns the order that they run in.
    fn draft_all(&self, nodes: &[Node]) -> Result<Vec<usize>> {
        let drafted = || self.draft.map_or(0, |draft| draft.borrow().len());
        let draft = |job: Job<'_>, command: &crate::backend::Command| {
            let first = drafted();
            Job { at: command.at, ..job }.run(&command.primitive).map(|()| first..drafted())
        };
        let mut order = Vec::new();
        for node in nodes {
            match node {
                Node::Run(command) => order.extend(draft(*self, command)?),
                Node::Repeat { start, most, stopped, body } => {
                    order.extend(draft(Job { stopped: None, ..*self }, start)?);
                    order.extend(
                        Job { stopped: Some(stopped), ..*self }
                            .draft_all(body)?
                            .repeat(*most as usize),
                    );
                }
            }
        }
        Ok(order)
    }

    /// A new record, which takes the first fault that `health` has, and is otherwise left alone.
    fn merge(&self, health: Health) -> Result<Record> {
        let (bearer, record, none) = (self.count()?, self.records.take()?, Extent::exactly(0));
        bearer.buffer.set_health(&health);
        let (shape, body) = (
            self.fit_threads(self.tuning.for_each).shrink_until(|_| false),
            Builder::effect(|_| ()),
        );
        let launch = Launch::new(Skeleton::ForEach, shape, &none).function(Role::BODY, &body);
        self.launch(Launch { record: Some(&record), ..launch.reads("bearer", &bearer) })?;
        Ok(record)
    }
}

impl Lowered {
    fn current_params(&self) -> Vec<u32> {
        let mut params = self.params.clone();
        for (first, ty, param) in &self.varying {
            params[*first..]
                .iter_mut()
                .zip(param_words(*ty, &param.refreshed()))
                .for_each(|(word, new)| *word = new);
        }
        params
    }

    fn health(&self) -> Health {
        self.fault.clone().map_or(Health::Sound, |record| Health::Unknown(smallvec![record]))
    }
}
