//! Profiles a GPU. While that is on, each dispatch is a pass of its own between two timestamps.

use std::time::Duration;

use wgpu::BufferUsages as Usage;

use super::step::{Label, Step};
use super::{Gpu, catching, create_buffer, device_error};
use crate::Result;
use crate::backend::profile::{Ledger, Profile};
use crate::backend::{Allocate, Extent, Pending};
use crate::ir::Type;

const SET_QUERIES: u32 = wgpu::QUERY_SET_MAX_QUERIES;

#[derive(Default)]
pub(super) struct Session {
    ledger: Ledger,
    sets: Vec<wgpu::QuerySet>,
    /// The row of each dispatch that has timestamps.
    rows: Vec<usize>,
}

/// A set, and the first of two queries in it.
pub(super) type Stamps = (wgpu::QuerySet, u32);

impl Session {
    /// Counts a dispatch, and returns where its timestamps go, if the device has them.
    pub fn dispatch(
        &mut self,
        gpu: &Gpu,
        Label { name, at, bytes }: Label,
    ) -> Result<Option<Stamps>> {
        let row = self.ledger.call(name, at, bytes);
        if !gpu.features.contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(None);
        }
        let first = 2 * self.rows.len() as u32 % SET_QUERIES;
        if first == 0 {
            let descriptor = wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: SET_QUERIES,
            };
            let set = catching(&gpu.device, || gpu.device.create_query_set(&descriptor));
            self.sets.push(set.map_err(device_error)?);
        }
        self.rows.push(row);
        Ok(self.sets.last().map(|set| (set.clone(), first)))
    }
}

impl Gpu {
    /// Returns false if a profile is already under way.
    pub(in crate::backend) fn start_profile(&self) -> Result<bool> {
        let session = &mut self.last_batch()?.session;
        Ok(session.is_none() && session.replace(Session::default()).is_none())
    }

    pub(in crate::backend) fn end_profile(&self) -> Result<Pending<Profile>> {
        let Session { mut ledger, sets, rows } =
            self.last_batch()?.session.take().unwrap_or_default();
        let queries = Extent::try_new(2 * rows.len() as u64)?;
        let stamps = self.column(Type::U64, queries.capacity)?;
        let mut batch = self.batch()?;
        // Some drivers resolve a timestamp only after the submission that writes it.
        self.submit(&mut batch)?;
        for (set, first) in sets.into_iter().zip((0..).step_by(SET_QUERIES as usize)) {
            let count = SET_QUERIES.min(queries.capacity - first);
            let bytes = 8 * u64::from(count);
            let into = create_buffer(&self.device, bytes, Usage::QUERY_RESOLVE | Usage::COPY_SRC)?;
            let to = batch.place(&stamps.buffer, 8 * u64::from(first));
            batch.steps.push(Step::Resolve { set, count, into: into.clone() });
            batch.steps.push(Step::Copy { from: (into, 0), to, bytes });
        }
        drop(batch);

        let seconds_per_tick = f64::from(self.queue.get_timestamp_period()) * 1e-9;
        Ok(self.read(&[(&stamps, &queries)], move |bytes: &[&[u8]]| {
            for (row, [start, end]) in
                rows.into_iter().zip(bytemuck::cast_slice::<u8, [u64; 2]>(bytes[0]))
            {
                let seconds = end.saturating_sub(*start) as f64 * seconds_per_tick;
                ledger.spend(row, Duration::from_secs_f64(seconds));
            }
            ledger.finish()
        }))
    }
}
