//! Brings results, their counts and their faults back to the host.

use futures::channel::oneshot;
use futures::future::try_join_all;
use wgpu::BufferUsages as Usage;

use super::batch::Batch;
use super::records::{self, RECORD_BYTES};
use super::step::{Place, Step};
use super::{Gpu, catching, create_buffer, device_error};
use crate::Result;
use crate::backend::pool::Pooled;
use crate::backend::{Column, Decode, Extent, Pending};

/// A staging buffer that is mapped until it is dropped.
struct Mapped(Pooled<wgpu::Buffer>, wgpu::Device);

impl Drop for Mapped {
    fn drop(&mut self) {
        // This fails only if the device is gone, which the next use of it reports.
        _ = catching(&self.1, || self.0.unmap());
    }
}

/// One column on its way back: which staging buffers hold its values and its count.
struct Part {
    values: usize,
    count: Option<usize>,
    /// The bytes before the first value.
    lead: usize,
    capacity: usize,
    size: usize,
}

/// The copies that one read makes, each into a staging buffer of its own.
#[derive(Default)]
struct Copies(Vec<(Place, u64)>);

impl Copies {
    fn add(&mut self, from: Place, bytes: u64) -> usize {
        let copy = (from, bytes);
        self.0.iter().position(|known| *known == copy).unwrap_or_else(|| {
            self.0.push(copy);
            self.0.len() - 1
        })
    }

    fn add_column(
        &mut self,
        batch: &Batch,
        column: &Column,
        len: u32,
        statuses: &mut Vec<usize>,
    ) -> usize {
        for record in column.buffer.health().records() {
            statuses
                .push(self.add((batch.status.clone(), 4 * u64::from(record.word())), RECORD_BYTES));
        }
        // A copy is of whole words.
        let (start, lead) = (column.start() / 4 * 4, column.start() % 4);
        let bytes = lead + u64::from(len) * column.ty.size() as u64;
        self.add(batch.place(&column.buffer, start), bytes.next_multiple_of(4))
    }
}

impl Gpu {
    pub(in crate::backend) fn read<T: Send + 'static>(
        &self,
        parts: &[(&Column, &Extent)],
        decode: impl Decode<T>,
    ) -> Pending<T> {
        Pending::try_start(|| {
            let readable =
                |&(column, extent): &(&Column, &Extent)| self.readable(column, extent.capacity);
            let columns = parts.iter().map(readable).collect::<Result<Vec<_>>>()?;
            let parts = columns.iter().zip(parts).map(|(column, &(_, extent))| (column, extent));

            let mut batch = self.last_batch()?;
            let (mut copies, mut statuses) = (Copies::default(), Vec::new());
            let mut add =
                |column: &Column, len| copies.add_column(&batch, column, len, &mut statuses);
            let part = |(column, extent): (&Column, &Extent)| Part {
                count: extent.count.as_ref().map(|count| add(count, 1)),
                values: add(column, extent.capacity),
                lead: (column.start() % 4) as usize,
                capacity: extent.capacity as usize,
                size: column.ty.size(),
            };
            let parts: Vec<Part> = parts.map(part).collect();

            let stage = |(from, bytes)| self.stage(&mut batch, from, bytes);
            let staged = copies.0.into_iter().map(stage).collect::<Result<Vec<_>>>()?;
            let submission = self.submit(&mut batch)?;
            batch.expect_idle();
            let mapped = try_join_all(staged.into_iter().map(|staging| map(&self.device, staging)));
            Ok(Pending::after(Some(submission), async move {
                let mapped = mapped.await?;
                let views = mapped.iter().map(|buffer| buffer.0.get_mapped_range(..));
                let views = views.collect::<Result<Vec<_>, _>>().map_err(device_error)?;
                let words = |k: usize| bytemuck::cast_slice::<u8, u32>(&views[k]);
                if let Some(fault) = statuses.into_iter().find_map(|k| records::fault(words(k))) {
                    return Err(fault.into());
                }
                let bytes = |part: &Part| {
                    let len = part
                        .count
                        .map_or(part.capacity, |k| part.capacity.min(words(k)[0] as usize));
                    &views[part.values][part.lead..][..len * part.size]
                };
                Ok(decode(&parts.iter().map(bytes).collect::<Vec<_>>()))
            }))
        })
    }

    fn stage(&self, batch: &mut Batch, from: Place, bytes: u64) -> Result<Pooled<wgpu::Buffer>> {
        let create = |size| create_buffer(&self.device, size, Usage::MAP_READ | Usage::COPY_DST);
        let staging = self.staging.take(bytes, self.largest_buffer(), create)?;
        if bytes > 0 {
            batch.steps.push(Step::Copy { from, to: (staging.clone(), 0), bytes });
        }
        Ok(staging)
    }

    /// Reads a word, since a mapping waits for its own submission and no later one.
    pub(in crate::backend) fn finish(&self) -> Pending<()> {
        Pending::try_start(|| {
            Ok(self.read(&[(&self.count()?, &Extent::exactly(1))], |_: &[&[u8]]| ()))
        })
    }
}

/// The callback owns the buffer, so that it stays out of the pool even if nobody waits for it.
fn map(
    device: &wgpu::Device,
    staging: Pooled<wgpu::Buffer>,
) -> impl Future<Output = Result<Mapped>> + use<> {
    let (sender, mapped) = oneshot::channel();
    let (buffer, owner) = (staging.clone(), device.clone());
    let callback =
        move |outcome: Result<(), _>| _ = sender.send(outcome.map(|()| Mapped(staging, owner)));
    // A failure reaches the callback too.
    _ = catching(device, || buffer.map_async(wgpu::MapMode::Read, .., callback));
    async { mapped.await.map_err(device_error)?.map_err(device_error) }
}
