//! Loads a file onto the device and writes it out again, in formats chosen by their extensions.
//!
//! Values keep their type, which is known only once the file is open. Records go through a batch at
//! a time. With no files, it takes a small matrix through every format of tensors.

mod common;

use std::path::Path;

use common::Outcome;
use serde_json::{Value as Json, json};
use sprag::io::tfrecord::{self, Encoding};
use sprag::io::{self, FileFormat, arrow, matrix_market};
use sprag::{Batch, Device, HostBatch, HostSparse, Result, Schema, ValueType};

const USAGE: &str = "convert IN OUT [--schema SCHEMA] [--json]

Tensors are .mtx, .mtx.gz, .tns, .tns.gz, .npz or .npy.
Records are .arrow, .arrows, .tfrecord or .tfrecord.gz.
A TFRecord file gives a column for each feature, unless its schema is given: '{id: u32, tags: [text]}'.";

/// Without this limit, a tiny file could ask for tens of gigabytes.
const MOST_DENSE_ITEMS: usize = 1 << 28;
const RECORDS_IN_A_BATCH: usize = 1 << 12;

fn main() -> std::process::ExitCode {
    common::main(USAGE, |device, mut arguments| {
        let (json, schema) =
            (arguments.contains("--json"), arguments.opt_value_from_str("--schema")?);
        let report = match &common::files(arguments, 2)?[..] {
            [] => demonstrate(device)?,
            [input, output] => convert(device, input, output, schema)?,
            _ => return Err("expected a file to write as well; see --help".into()),
        };
        common::print(&report, json)
    })
}

fn convert(device: &Device, input: &Path, output: &Path, schema: Option<Schema>) -> Outcome<Json> {
    let formats = [FileFormat::of(input)?, FileFormat::of(output)?];
    if schema.is_some() && formats[0] != FileFormat::TfRecord {
        return Err("only a TFRecord file is read with a --schema".into());
    }
    let holds_records = matches!(formats[1], FileFormat::Arrow | FileFormat::TfRecord);
    match formats[0].value_type(input)? {
        Some(value_type) if !holds_records => copy_tensor(device, input, output, value_type),
        None if holds_records => copy_records(device, [input, output], formats, schema),
        _ => Err("one of these formats holds a tensor, and the other records; see --help".into()),
    }
}

fn copy_tensor(
    device: &Device,
    input: &Path,
    output: &Path,
    value_type: ValueType,
) -> Outcome<Json> {
    if !device.supports(value_type.part()) {
        eprintln!("this device has no {value_type}, so the CPU backend takes over");
        return copy_tensor(&Device::cpu(), input, output, value_type);
    }
    let value = io::read_value(device, input)?;
    let items = value
        .shape()
        .into_iter()
        .flatten()
        .fold(1, |items: usize, &size| items.saturating_mul(size));
    let is_sparse = value.format().is_some_and(|own| !own.is(sprag::Family::Dense));
    if FileFormat::of(output)? == FileFormat::Npy && is_sparse && items > MOST_DENSE_ITEMS {
        return Err(format!(
            "a dense array would have over {MOST_DENSE_ITEMS} items; write .npz instead"
        )
        .into());
    }
    io::write_value(output, &value).wait()?;
    let shape = match value.shape() {
        Some(shape) => shape.to_vec(),
        None => io::npy::read_header(input)?.shape,
    };
    Ok(
        json!({ "file": output.display().to_string(), "shape": shape, "type": value_type.to_string() }),
    )
}

fn copy_records(
    device: &Device,
    [input, output]: [&Path; 2],
    formats: [FileFormat; 2],
    schema: Option<Schema>,
) -> Outcome<Json> {
    let (schema, batches): (Schema, Box<dyn Iterator<Item = Result<HostBatch>>>) =
        if formats[0] == FileFormat::Arrow {
            let reader = arrow::open(input)?;
            (reader.schema().clone(), Box::new(reader))
        } else {
            let reader = tfrecord::open(
                input,
                &schema.map_or_else(Encoding::features, Encoding::paths),
                RECORDS_IN_A_BATCH,
            )?;
            (reader.schema().clone(), Box::new(reader))
        };
    let (mut rows, mut ticker) = (0, common::Ticker::start());
    let copies = batches.map(|host| {
        let copy = Batch::from_host(device, &host?)?.read_host().wait()?;
        rows += copy.len();
        ticker.tick(format_args!("{rows} rows"));
        Ok(copy)
    });
    match formats[1] {
        FileFormat::Arrow => arrow::write_batches(output, &schema, copies)?,
        _ => tfrecord::write_batches(output, copies, &Encoding::suiting(&schema))?,
    }
    Ok(json!({ "file": output.display().to_string(), "rows": rows, "schema": schema.to_string() }))
}

fn demonstrate(device: &Device) -> Outcome<Json> {
    let folder = tempfile::tempdir()?;
    let paths =
        ["a.mtx", "a.tns.gz", "a.npy", "a.npz", "b.mtx"].map(|name| folder.path().join(name));
    let coordinates = vec![vec![0, 1, 1], vec![2, 0, 1]];
    let matrix = HostSparse { shape: vec![3, 4], coordinates, values: vec![0.1, -2.0, 3e300] };
    matrix_market::write_triplets(&paths[0], &matrix, Default::default())?;
    let mut report = Json::Null;
    for [input, output] in paths.array_windows() {
        report = convert(device, input, output, None)?;
    }
    eprint!("after .tns.gz, .npy and .npz:\n{}", std::fs::read_to_string(&paths[4])?);
    Ok(report)
}
