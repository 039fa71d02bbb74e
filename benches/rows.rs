//! Times each operation along rows, on mixes of lengths that all have the same number of items.
//!
//! ```text
//! SPRAG_BACKEND=cpu cargo bench --bench rows -- [--scalars 4000037] [--features 1] [--profile] [NAME]...
//! ```
//!
//! It prints milliseconds, beside those of a plain copy of the scalars.

mod common;
#[path = "common/table.rs"]
mod table;

use sprag::{Array, Device, Ragged, Result, Sum};

use self::common::{Outcome, uniform};
use self::table::{Case, cases};

type Length = fn(&mut fastrand::Rng, usize) -> usize;

/// Each gives the length of a row, given the number of items.
const MIXES: [(&str, Length); 5] = [
    ("0 to 64", |rng, _| rng.usize(..=64)),
    ("4", |_, _| 4),
    ("power law", |rng, items| (rng.f64().powf(-0.85) as usize).min(items / 16)),
    ("one row", |_, items| items),
    ("90% empty", |rng, _| if rng.u8(..10) == 0 { rng.usize(..=80) } else { 0 }),
];

struct Input {
    x: Ragged<f32>,
    features: usize,
    mask: Ragged<bool>,
    places: Ragged<u32>,
    per_row: Array<f32>,
    shuffled: Vec<usize>,
    ids: Array<u32>,
    weights: Array<f32>,
}

const CASES: &[Case<Input>] = cases! {
    "copy", |Input { x, .. }| x.map(|v| v).collect();
    "add_per_row", |Input { x, per_row, .. }| (x + per_row.per_row()).collect();
    "sum", |Input { x, .. }| x.sum_rows();
    "max", |Input { x, .. }| x.max_rows();
    "argmax", |Input { x, .. }| x.argmax_rows();
    "mean", |Input { x, .. }| x.mean_rows();
    "variance", |Input { x, .. }| x.variance_rows();
    "softmax", |Input { x, .. }| x.softmax_rows()?.collect();
    "sample", |Input { x, .. }| x.sample_rows(1);
    "scan", |Input { x, .. }| x.cumsum_rows()?.collect();
    "reverse_scan", |Input { x, .. }| x.row_scanner(Sum).reverse().inclusive()?.collect();
    "sort", |Input { x, .. }| x.sort_rows()?.collect();
    "top_k", |Input { x, .. }| x.top_k_rows(3);
    "dedup", |Input { x, .. }| x.dedup_rows()?.collect();
    "reverse", |Input { x, .. }| x.reverse_rows().collect();
    "filter", |Input { x, mask, .. }| x.filter_by(mask)?.collect();
    "filter_rows", |Input { x, .. }| x.filter_rows(&x.lengths().map(|len| len.ne(3)))?.collect();
    "select_rows", |Input { x, shuffled, .. }| x.select_rows(shuffled)?.collect();
    "select_items", |Input { x, .. }| x.select_items(1..)?.collect();
    "select_features", |Input { x, features, .. }| x.select_features(features / 2..).collect();
    "gather_items", |Input { x, places, .. }| x.gather_items(places).collect();
    "concat_rows", |Input { x, .. }| Ragged::concat_rows([x, x]);
    "concat_items", |Input { x, .. }| Ragged::concat_items([x, x]);
    "concat_features", |Input { x, .. }| Ragged::concat_features([x, x]);
    "matmul", |Input { x, weights, .. }| x.matmul(weights.chunks(4)).collect();
    "pairs", |Input { x, .. }| x.select_items(..4)?.pairs().exact().wait()?.collect();
    "triples", |Input { x, .. }| x.select_items(..4)?.triples().exact().wait()?.collect();
    "pad", |Input { x, .. }| x.select_items(..4)?.pad(4, 0.0)?.0.collect();
    "padpack", |Input { x, .. }| x.padpack().wait();
    "from_row_ids", |Input { x, ids, features, shuffled, .. }| Ragged::from_row_ids(x.flatten().chunks(*features), ids, shuffled.len());
};

impl Input {
    fn new(device: &Device, items: usize, features: usize, length: Length) -> Result<Self> {
        let (mut rng, mut lengths, mut left) = (fastrand::Rng::with_seed(1), Vec::new(), items);
        while left > 0 {
            let len = length(&mut rng, items).min(left);
            lengths.push(len as u32);
            left -= len;
        }
        let floats = |len| device.tabulate(len, |i| uniform(i, 1)).collect();
        let x = Ragged::from_lengths(floats(items * features)?.chunks(features), &lengths)?;
        let first = x.select_features(0);
        let mut shuffled: Vec<usize> = (0..lengths.len()).collect();
        rng.shuffle(&mut shuffled);
        Ok(Self {
            mask: first.map(|v| v.lt(0.5)).collect()?,
            places: first.map_indexed(|_, at| (at.place ^ 5) % at.len).collect()?,
            per_row: floats(lengths.len() * features)?,
            ids: x.row_indices().flatten().reverse().collect()?,
            weights: floats(4 * features)?,
            shuffled,
            features,
            x,
        })
    }
}

fn main() -> Outcome<()> {
    let mut arguments = pico_args::Arguments::from_env();
    let scalars: usize = arguments.opt_value_from_str("--scalars")?.unwrap_or(4_000_037);
    let features: usize = arguments.opt_value_from_str("--features")?.unwrap_or(1).max(1);
    let device = Device::auto()?;
    eprintln!("{}, {scalars} scalars, {features} to an item", device.name());

    let input =
        |(name, length)| Ok((name, Input::new(&device, scalars / features, features, length)?));
    let inputs = MIXES.map(input).into_iter().collect::<Result<Vec<_>>>()?;
    table::print(&device, arguments, &inputs, CASES)
}
