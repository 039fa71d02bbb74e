//! Times each operation on a batch, for rows of a few shapes.
//!
//! ```text
//! SPRAG_BACKEND=cpu cargo bench --bench batches -- [--rows 1000003] [--profile] [NAME]...
//! ```
//!
//! Each row has an id, an optional score, a name and a list of points. Results are stored whole.

mod common;
#[path = "common/table.rs"]
mod table;

use sprag::nested::{Batch, HostBatch, Leaves};
use sprag::{Array, Device, Ragged, Result, Sum};

use self::common::{Outcome, hash, uniform};
use self::table::{Case, cases};

const SCHEMA: &str = "{id: u64, score: ?f32, name: text, points: [{x: f32, y: f32}]}";

/// Each gives the length of a name or a list.
type Length = fn(&mut fastrand::Rng) -> u32;

const MIXES: [(&str, Length); 3] = [
    ("0 to 6", |rng| rng.u32(..=6)),
    ("0 to 24", |rng| rng.u32(..=24)),
    ("power law", |rng| (rng.f64().powf(-0.85) as u32).min(100_000)),
];

struct Input {
    device: Device,
    batch: Batch,
    host: HostBatch,
    name: Batch,
    same_name: Batch,
    score: Array<f32>,
    x: Ragged<f32>,
    shuffled: Array<u32>,
}

const CASES: &[Case<Input>] = cases! {
    "upload", |Input { device, host, .. }| Batch::from_host(device, host);
    "read_host", |Input { batch, .. }| batch.read_host().wait();
    "flatten_nest", |Input { batch, .. }| Batch::nest(batch.schema(), &batch.flatten()).wait();
    "concat", |Input { batch, .. }| Batch::concat([batch, batch]);
    "slice", |Input { batch, .. }| batch.slice(1..)?.collect();
    "filter", |Input { batch, score, .. }| batch.filter_by(score.map(|own| own.lt(0.5)))?.collect();
    "filter_one_field", |Input { batch, score, .. }| batch.filter_by(score.map(|own| own.lt(0.5)))?.field("id")?.collect();
    "take", |Input { batch, shuffled, .. }| batch.take(shuffled).wait()?.collect();
    "sort", |Input { batch, score, .. }| batch.sort_by(score)?.collect();
    "sort_by_text", |Input { batch, name, .. }| batch.field("id")?.sort_by(name)?.collect();
    "filter_at", |Input { batch, x, .. }| batch.filter_at("points", x.map(|x| x.lt(0.5)))?.collect();
    "sort_at", |Input { batch, x, .. }| batch.sort_at("points", x)?.collect();
    "concat_at", |Input { batch, .. }| batch.concat_at("points", 1, batch.field("points")?)?.collect();
    "with_field", |Input { batch, x, .. }| batch.with_field("points/z", x * 2.0)?.collect();
    "fill_nulls", |Input { batch, .. }| batch.fill_nulls("score", 0.5)?.collect();
    "drop_nulls", |Input { batch, .. }| batch.drop_nulls("score")?.collect();
    "reduce_rows", |Input { batch, .. }| batch.field("points/x")?.reduce_rows::<f32>(Sum);
    "char_count", |Input { name, .. }| name.char_count()?.collect();
    "text_eq", |Input { name, .. }| name.text_eq("abc")?.collect();
    "text_cmp", |Input { name, same_name, .. }| name.text_cmp(same_name)?.collect();
    "contains", |Input { name, .. }| name.contains("abc")?.collect();
};

impl Input {
    fn new(device: &Device, rows: usize, length: Length) -> Result<Self> {
        let (mut rng, mut leaves) = (fastrand::Rng::with_seed(1), Leaves::new(device, rows)?);
        let mut lists = |key: &str| {
            let mut offsets = vec![0];
            (0..rows).for_each(|row| offsets.push(offsets[row] + length(&mut rng)));
            leaves.insert(key, &device.array(&offsets)?).map(|()| offsets[rows] as usize)
        };
        let (letters, points) = (lists("name#rows")?, lists("points#rows")?);
        let floats = |len, seed| device.tabulate(len, |i| uniform(i, seed)).collect();
        let score = floats(rows, 1)?;
        leaves.insert("id", &device.array(&Vec::from_iter(0..rows as u64))?)?;
        leaves.insert("score#mask", &floats(rows, 2)?.map(|own| own.lt(0.9)))?;
        leaves.insert("score", &score)?;
        leaves
            .insert("name", &device.tabulate(letters, |i| (hash(i, 3) % 26).cast::<u8>() + b'a'))?;
        leaves.insert("points/x", &floats(points, 4)?)?;
        leaves.insert("points/y", &floats(points, 5)?)?;
        let batch = Batch::nest(&SCHEMA.parse()?, &leaves).wait()?.collect()?;
        Ok(Self {
            device: device.clone(),
            host: batch.read_host().wait()?,
            name: batch.field("name")?,
            same_name: batch.field("name")?.shrink_to_fit().wait()?,
            x: batch.field("points/x")?.ragged()?,
            shuffled: floats(rows, 6)?.argsort()?,
            score,
            batch,
        })
    }
}

fn main() -> Outcome<()> {
    let mut arguments = pico_args::Arguments::from_env();
    let rows: usize = arguments.opt_value_from_str("--rows")?.unwrap_or(1_000_003);
    let device = Device::auto()?;
    eprintln!("{}, {rows} rows of {SCHEMA}", device.name());

    let input = |(name, length)| Ok((name, Input::new(&device, rows, length)?));
    let inputs = MIXES.map(input).into_iter().collect::<Result<Vec<_>>>()?;
    table::print(&device, arguments, &inputs, CASES)
}
