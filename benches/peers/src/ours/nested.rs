//! sprag on nested data. The queries are the `events` example's own.

#[path = "../../../../examples/events/physics.rs"]
mod physics;
#[path = "../../../../examples/events/queries.rs"]
mod queries;
#[allow(dead_code, reason = "only the histograms are checked")]
#[path = "../../../../examples/events/summary.rs"]
mod summary;

use anyhow::Result;
use sprag::io::tfrecord::{self, Encoding};
use sprag::nested::{Batch, Leaves};
use sprag::{ScalarType, Type};
use tempfile::NamedTempFile;

use super::Ours;
use crate::answer::words;
use crate::events::EventsWork;
use crate::records::{Columns, FEATURES, RecordsWork};
use crate::trial::Entered;

impl Ours {
    pub(super) fn enter_events<'a>(&'a self, work: &'a EventsWork) -> Entered<'a> {
        let object = "pt: f32, eta: f32, phi: f32, mass: f32";
        let leptons = format!("[{{{object}, charge: i32}}]");
        let schema: sprag::Schema = format!(
            "{{MET: {{pt: f32, phi: f32}}, Jet: [{{{object}, btag: f32}}], Muon: {leptons}, Electron: {leptons}}}"
        )
        .parse()?;
        let mut leaves = Leaves::new(&self.device, work.met[0].len())?;
        for (leaf, bytes) in schema.signature().iter().zip(work.describe().1) {
            let floats = self.device.array::<f32>(bytemuck::cast_slice(bytes))?;
            match leaf.ty {
                Type::U32 => leaves
                    .insert(leaf.key(), &self.device.array::<u32>(bytemuck::cast_slice(bytes))?),
                Type::I32 => {
                    leaves.insert(leaf.key(), &floats.map(|own| own.cast::<i32>()).collect()?)
                }
                _ => leaves.insert(leaf.key(), &floats),
            }?;
        }
        let batch = Batch::nest(&schema, &leaves).wait()?;
        self.trial(
            move || summary::summarise(&queries::Events::of(&batch)?.queries()?),
            |all| {
                Ok(all
                    .iter()
                    .map(|own| words(own.histogram.iter().map(|&count| count as f32).collect()))
                    .collect())
            },
        )
    }

    pub(super) fn enter_records<'a>(&'a self, work: &'a RecordsWork) -> Entered<'a> {
        let file = NamedTempFile::new()?;
        std::fs::write(&file, &work.file)?;
        self.trial(
            move || tfrecord::read_host(&file, &Encoding::features()),
            |host| {
                let (batch, mut columns) =
                    (Batch::from_host(&self.device, host)?, Columns::default());
                for ((name, _), column) in FEATURES.iter().zip(&mut columns.0) {
                    let lists = batch.field(*name)?;
                    let values = bytes::<u8>(&lists)
                        .or_else(|_| bytes::<f32>(&lists))
                        .or_else(|_| bytes::<i64>(&lists));
                    *column = (lists.lengths()?.read().wait()?, values?);
                }
                Ok(columns.answer())
            },
        )
    }
}

fn bytes<T: ScalarType + bytemuck::Pod>(lists: &Batch) -> Result<Vec<u8>> {
    Ok(bytemuck::pod_collect_to_vec(&lists.ragged::<T>()?.flatten().read().wait()?))
}
