//! The work of the `ragged/` cases, and its right answers.

use std::ops::Range;

use rayon::prelude::*;

use crate::answer::Column::{self, Floats, Integers};

/// An operation on rows of items, each of `features` values.
pub struct RaggedWork {
    pub operation: Operation,
    pub values: Vec<f32>,
    pub offsets: Vec<u32>,
    pub features: usize,
}

pub enum Operation {
    /// Adds one item to all those of each row.
    BroadcastAdd {
        per_row: Vec<f32>,
    },
    /// The rows in this order.
    Swizzle {
        order: Vec<usize>,
    },
    /// In each row, the items and then those of a second array with the same lengths.
    CatItems {
        second: Vec<f32>,
    },
    /// In each item, the features and then those of a second array with the same lengths.
    CatFeatures {
        second: Vec<f32>,
    },
    /// Each slot's item, each slot's row or [`NO_ROW`], and each item's slot.
    Padpack,
    Softmax,
    SortRows,
    /// The first and the second of each pair within a row.
    Pairs,
}

pub const NO_ROW: u32 = u32::MAX;

impl RaggedWork {
    /// The items of each row.
    pub fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        self.offsets.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
    }

    /// The operation's name, and the inputs that it must read.
    pub fn describe(&self) -> (&'static str, Vec<&[u8]>) {
        let (values, offsets) =
            (bytemuck::cast_slice(&self.values), bytemuck::cast_slice(&self.offsets));
        let (name, other): (_, &[u8]) = match &self.operation {
            Operation::BroadcastAdd { per_row } => ("broadcast_add", bytemuck::cast_slice(per_row)),
            Operation::Swizzle { order } => ("swizzle", bytemuck::cast_slice(order)),
            Operation::CatItems { second } => ("cat_items", bytemuck::cast_slice(second)),
            Operation::CatFeatures { second } => ("cat_features", bytemuck::cast_slice(second)),
            Operation::Padpack => return ("padpack", vec![offsets]),
            Operation::Softmax => ("softmax", &[]),
            Operation::SortRows => ("sort_rows", &[]),
            Operation::Pairs => ("pairs", &[]),
        };
        (name, vec![values, offsets, other])
    }

    pub fn expected(&self) -> Vec<Column> {
        let (values, width) = (&self.values, self.features);
        let rows: Vec<_> =
            self.rows().map(|items| items.start * width..items.end * width).collect();
        let each_row = |row: &(dyn Fn(usize, &[f32]) -> Vec<f32> + Sync)| {
            Floats(
                (0..rows.len())
                    .into_par_iter()
                    .flat_map_iter(|r| row(r, &values[rows[r].clone()]))
                    .collect(),
            )
        };
        match &self.operation {
            Operation::BroadcastAdd { per_row } => {
                vec![each_row(&|r, row| {
                    row.iter()
                        .zip(per_row[r * width..][..width].iter().cycle())
                        .map(|(a, b)| a + b)
                        .collect()
                })]
            }
            Operation::Swizzle { order } => {
                vec![each_row(&|r, _| values[rows[order[r]].clone()].to_vec())]
            }
            Operation::CatItems { second } => {
                vec![each_row(&|r, row| [row, &second[rows[r].clone()]].concat())]
            }
            Operation::CatFeatures { second } => {
                let items = values.chunks(width).zip(second.chunks(width));
                vec![Floats(items.flat_map(|(a, b)| a.iter().chain(b)).copied().collect())]
            }
            Operation::Padpack => self.padpack(),
            Operation::Softmax => vec![each_row(&|_, row| {
                let total: f64 = row.iter().map(|&v| f64::from(v).exp()).sum();
                row.iter().map(|&v| (f64::from(v).exp() / total) as f32).collect()
            })],
            Operation::SortRows => vec![each_row(&|_, row| {
                let mut row = row.to_vec();
                row.sort_by(f32::total_cmp);
                row
            })],
            Operation::Pairs => vec![
                each_row(&|_, row| {
                    (0..row.len()).flat_map(|i| vec![row[i]; row.len() - 1 - i]).collect()
                }),
                each_row(&|_, row| (0..row.len()).flat_map(|i| &row[i + 1..]).copied().collect()),
            ],
        }
    }

    fn padpack(&self) -> Vec<Column> {
        let width = self.rows().map(|items| items.len()).max().unwrap_or(0);
        let (mut slot_items, mut slot_rows, mut item_slots) = (Vec::new(), Vec::new(), Vec::new());
        // How much of each bin is used, and which bin that is.
        let mut bins = std::collections::BTreeSet::new();
        for (row, items) in (0..).zip(self.rows()) {
            let emptiest = bins.first().copied().filter(|(used, _)| used + items.len() <= width);
            let (used, bin) = emptiest.unwrap_or((0, bins.len()));
            bins.remove(&(used, bin));
            bins.insert((used + items.len(), bin));
            slot_items.resize(bins.len() * width, 0);
            slot_rows.resize(bins.len() * width, NO_ROW);
            for (slot, item) in (bin * width + used..).zip(items) {
                (slot_items[slot], slot_rows[slot]) = (item as u32, row);
                item_slots.push(slot as u32);
            }
        }
        vec![Integers(slot_items), Integers(slot_rows), Integers(item_slots)]
    }
}
