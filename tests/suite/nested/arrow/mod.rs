//! Arrow's record batches, files and streams.
//!
//! The tests that need `SPRAG_DATA`, or a `python3` with pyarrow, are reported as ignored without it.

mod arrays;
mod damage;
mod edits;
mod files;
mod integration;
mod pyarrow;
mod schemas;

use std::path::Path;

use fastrand::Rng;
use libtest_mimic::Trial;
use sprag::io::arrow::arrow_array::{ArrayRef, RecordBatch};
use sprag::io::arrow::arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use sprag::nested::{Datum, HostBatch};

use super::model;
use crate::support::Outcome;

/// A test, which is given a folder of its own.
type Body = fn(&Path) -> Outcome;

macro_rules! list_trials {
    ($($body:ident),* $(,)?) => {
        pub fn trials() -> Vec<libtest_mimic::Trial> {
            vec![$(super::trial(module_path!(), stringify!($body), $body)),*]
        }
    };
}
use list_trials;

fn trial(module: &str, name: &str, body: Body) -> Trial {
    let module = module.trim_start_matches("suite::");
    Trial::test(format!("{module}::{name}"), move || Ok(body(tempfile::tempdir()?.path())?))
}

pub fn trials() -> Vec<Trial> {
    let modules = [
        arrays::trials,
        damage::trials,
        edits::trials,
        files::trials,
        integration::trials,
        pyarrow::trials,
        schemas::trials,
    ];
    modules.into_iter().flat_map(|trials| trials()).collect()
}

/// A name for each format.
const NAMES: [&str; 2] = ["a.arrow", "a.arrows"];

/// Up to 11 random rows of a random schema.
fn random_batch(seed: u64) -> HostBatch {
    let rng = &mut Rng::with_seed(seed);
    let (schema, len) = (model::record(rng, 3), rng.usize(..12));
    model::batch(rng, &schema, len)
}

/// A record batch whose one column is `x`, and is nullable only if it has nulls.
fn single(column: ArrayRef) -> RecordBatch {
    RecordBatch::try_from_iter([("x", column)]).unwrap()
}

/// A batch whose one field is `x`.
fn host_of(schema: &str, values: impl IntoIterator<Item = impl Into<Datum>>) -> HostBatch {
    let rows = values.into_iter().map(|value| Datum::record([("x", value.into())]));
    HostBatch::from_rows(&model::parse(&format!("{{x: {schema}}}")), rows).unwrap()
}

/// The bytes that arrow-rs writes, in the format that `name` implies.
fn encode(name: &str, batches: &[RecordBatch], options: IpcWriteOptions) -> Vec<u8> {
    let schema = &batches[0].schema();
    if name.ends_with(".arrows") {
        let mut writer = StreamWriter::try_new_with_options(Vec::new(), schema, options).unwrap();
        batches.iter().for_each(|batch| writer.write(batch).unwrap());
        writer.into_inner().unwrap()
    } else {
        let mut writer = FileWriter::try_new_with_options(Vec::new(), schema, options).unwrap();
        batches.iter().for_each(|batch| writer.write(batch).unwrap());
        writer.into_inner().unwrap()
    }
}

/// The batches that arrow-rs reads, in the format that the name implies.
pub fn decode(path: &Path) -> Vec<RecordBatch> {
    use sprag::io::arrow::arrow_ipc::reader::{FileReader, StreamReader};
    let file = std::fs::File::open(path).unwrap();
    match path.extension().unwrap().eq_ignore_ascii_case("arrows") {
        true => StreamReader::try_new(file, None).unwrap().map(Result::unwrap).collect(),
        false => FileReader::try_new(file, None).unwrap().map(Result::unwrap).collect(),
    }
}

/// Copies a file batch by batch.
fn copy(from: &Path, to: &Path) -> sprag::Result<()> {
    let reader = sprag::io::arrow::open(from)?;
    sprag::io::arrow::write_batches(to, &reader.schema().clone(), reader)
}
