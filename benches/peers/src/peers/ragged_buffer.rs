//! The `ragged-buffer` crate, which runs on one thread of the host and allocates each result.

use anyhow::{Context, anyhow};
use ragged_buffer::ragged_buffer::{BinOpAdd, RaggedBuffer, Result};

use crate::answer::words;
use crate::ragged::{NO_ROW, Operation, RaggedWork};
use crate::trial::{self, Entered};
use crate::work::Work;

pub fn enter(work: &Work) -> Entered<'_> {
    let Work::Ragged(work) = work else { return Ok(None) };
    let own = buffer(work, &work.values);
    match &work.operation {
        Operation::BroadcastAdd { per_row } => {
            let subarrays = (0..own.size0()).map(|row| row..row + 1).collect();
            let per_row =
                RaggedBuffer { data: per_row.clone(), subarrays, features: work.features };
            values_of(move || own.binop::<BinOpAdd>(&per_row))
        }
        Operation::Swizzle { order } => values_of(move || own.swizzle_usize(order)),
        Operation::CatItems { second } | Operation::CatFeatures { second } => {
            let axis = if matches!(work.operation, Operation::CatItems { .. }) { 1 } else { 2 };
            let second = buffer(work, second);
            values_of(move || RaggedBuffer::cat(&[&own, &second], axis))
        }
        Operation::Padpack => trial::returning(
            move || own.padpack().context("the rows are equally long"),
            || Ok(()),
            |(items, rows, slots, _)| {
                let narrow = |indices: &[i64]| indices.iter().map(|&index| index as u32).collect();
                let rows = rows.iter().map(|&row| if row.is_nan() { NO_ROW } else { row as u32 });
                Ok(vec![narrow(items), rows.collect(), narrow(slots)])
            },
        ),
        _ => Ok(None),
    }
}

/// The one case in which the host is a peer of the GPU, since part of that work is the host's.
pub fn enter_padpack(work: &Work) -> Entered<'_> {
    if work.describe().0 == "padpack" { enter(work) } else { Ok(None) }
}

fn buffer(work: &RaggedWork, values: &[f32]) -> RaggedBuffer<f32> {
    RaggedBuffer {
        data: values.to_vec(),
        subarrays: work.rows().collect(),
        features: work.features,
    }
}

fn values_of<'a>(call: impl Fn() -> Result<RaggedBuffer<f32>> + 'a) -> Entered<'a> {
    trial::returning(
        move || call().map_err(|error| anyhow!("{error:?}")),
        || Ok(()),
        |buffer| Ok(vec![words(buffer.data.clone())]),
    )
}
