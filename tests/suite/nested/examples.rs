//! The `events` example, and `convert` on records.
//!
//! `SPRAG_DATA` names a folder whose `events/`, `arrow/` and `tfrecord/` each hold files and an
//! `expected.json` of their answers. Without it, the tests on those are reported as ignored.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::Value as Json;
use sprag::io::tfrecord::{self, Encoding};
use sprag::io::{self, arrow};
use sprag::nested::Datum;
use sprag::{Batch, Device, HostBatch};

use super::plain::items;
use super::{adl, model};
use crate::examples::{Body, number, printed, refusal, run};
use crate::files::answers;
use crate::support::{Outcome, is_close};

pub const ON_THEIR_OWN: [(&str, Body); 2] = [("events", events), ("convert_records", convert)];
pub const ON_REAL_FILES: [(&str, Body); 2] =
    [("events_on_real_files", real_events), ("convert_real_records", real_convert)];

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

fn data(folder: &str) -> PathBuf {
    Path::new(&std::env::var_os("SPRAG_DATA").unwrap()).join(folder)
}

fn report(backend: &str, args: &[&str]) -> Json {
    serde_json::from_str(&printed(&run("events", backend, &[args, &["--json"]].concat()))).unwrap()
}

fn event(row: &Datum) -> adl::Event {
    let get = |own: &Datum, name: &str| match own.get(name) {
        Some(&Datum::Float(value)) => value,
        Some(&Datum::Int(value)) => value as f64,
        other => panic!("{name} is {other:?}"),
    };
    let objects = |name, last| {
        let object = |own| ["pt", "eta", "phi", "mass", last].map(|name| get(own, name));
        items(row.get(name).unwrap()).iter().map(object).collect()
    };
    adl::Event {
        met: ["pt", "phi"].map(|name| get(row.get("MET").unwrap(), name)),
        jets: objects("Jet", "btag"),
        muons: objects("Muon", "charge"),
        electrons: objects("Electron", "charge"),
    }
}

/// Requires a report to have the answers that plain Rust gives for a file.
fn check(found: &Json, file: &Path) -> Outcome {
    let events = Vec::from_iter(arrow::read_host(file)?.rows().map(|row| event(&row)));
    assert_eq!(found["events"], events.len());
    for (name, values) in adl::NAMES.iter().zip(adl::queries(&events)) {
        let found = &found["queries"][name];
        assert_eq!(found["count"], values.len(), "{name}");
        assert_eq!(found["histogram"], Json::from(adl::histogram(name, &values)), "{name}");
        assert!(is_close(number(&found["sum"]), values.iter().sum(), 1e-5), "{name}: {found}");
    }
    Ok(())
}

fn events(backend: &str) -> Outcome {
    let folder = tempfile::tempdir()?;
    let [file, svg, png] = ["a.arrow", "a.svg", "a.PNG"].map(|name| folder.path().join(name));
    let made = report("cpu", &["--events", "1000", "--save", text(&file), "--plot", text(&svg)]);
    assert!(made["queries"].as_object().unwrap().values().all(|own| number(&own["count"]) > 20.0));
    check(&report(backend, &[text(&file)]), &file)?;
    if backend != "cpu" {
        return Ok(());
    }
    assert!(std::fs::read_to_string(svg)?.contains("q6_btag"));
    let table = printed(&run("events", backend, &["--events", "0", "--plot", text(&png)]));
    assert!(table.starts_with("0 events") && table.lines().count() == 11, "{table}");
    png::Decoder::new(std::io::Cursor::new(std::fs::read(png)?)).read_info()?;

    let events = arrow::read(&Device::cpu(), &file)?;
    arrow::write(&file, &events.without_field("Muon/charge")?).wait()?;
    assert!(refusal(&run("events", backend, &[text(&file)])).contains("Muon/charge"));
    assert!(refusal(&run("events", backend, &["absent.arrow"])).contains("absent.arrow"));
    Ok(())
}

fn real_events(backend: &str) -> Outcome {
    for (file, expected) in answers(&data("events")) {
        let found = report(backend, &[text(&file)]);
        check(&found, &file)?;
        for name in adl::NAMES {
            let [found, expected] = [&found, &expected].map(|own| &own["queries"][name]);
            for key in ["count", "histogram", "range", "underflow", "overflow"] {
                assert_eq!(found[key], expected[key], "{key} of {name}");
            }
            assert!(is_close(number(&found["sum"]), number(&expected["sum"]), 1e-5), "{name}");
        }
    }
    Ok(())
}

fn convert(backend: &str) -> Outcome {
    let folder = tempfile::tempdir()?;
    let [first, second, third] = ["a.arrows", "b.TFRecord-00001-of-00002.gz", "c.arrow"]
        .map(|name| folder.path().join(name));
    let schema = r#"{id: u64, "a/b": ?[{t: ?text, x: f64}], u: union{e: enum(p, q), d: date}}"#;
    let host = model::batch(&mut Rng::with_seed(1), &model::parse(schema), 50);
    io::write_value(&first, &sprag::dynamic::Value::new(Batch::from_host(&Device::cpu(), &host)?)?)
        .wait()?;
    printed(&run("convert", backend, &[text(&first), text(&second)]));
    printed(&run("convert", backend, &[text(&second), text(&third), "--schema", schema]));
    assert_eq!(arrow::read_host(&third)?, host);

    // A stream's dictionaries may change.
    let coded = |name: &str| {
        HostBatch::from_rows(
            &model::parse(&format!("{{e: enum({name})}}")),
            [Datum::record([("e", name.into())])],
        )
    };
    let changing = folder.path().join("d.arrows");
    arrow::write_batches(&changing, coded("p")?.schema(), [coded("p"), coded("q")])?;
    printed(&run("convert", backend, &[text(&changing), text(&second.with_file_name("d.tfrec"))]));
    let both = tfrecord::read_host(
        second.with_file_name("d.tfrec"),
        &Encoding::paths(model::parse("{e: enum(p, q)}")),
    )?;
    assert_eq!(both, arrow::read_host(&changing)?);

    for (args, cause) in [
        (&[text(&first), "a.mtx"][..], "one of these formats holds a tensor"),
        (&[text(&second), text(&third), "--schema", "{id: text}"], "record 0"),
        (&[text(&second), text(&third), "--schema", "{id"], "expected `:`"),
    ] {
        let message = refusal(&run("convert", backend, args));
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(arrow::read_host(&third)?, host);
    Ok(())
}

/// What is read from each file is checked against its answers by the tests of its format.
fn real_convert(backend: &str) -> Outcome {
    let folder = tempfile::tempdir()?;
    let [arrow_copy, record_copy] = ["a.arrow", "a.tfrecord"].map(|name| folder.path().join(name));
    for (file, _) in answers(&data("arrow")) {
        printed(&run("convert", backend, &[text(&file), text(&arrow_copy)]));
        assert_eq!(
            super::arrow::decode(&arrow_copy),
            super::arrow::decode(&file),
            "{}",
            file.display()
        );
        if backend == "cpu" {
            let original = arrow::read_host(&file)?;
            printed(&run("convert", backend, &[text(&file), text(&record_copy)]));
            assert_eq!(
                tfrecord::read_host(&record_copy, &Encoding::paths(original.schema().clone()))?,
                original
            );
        }
    }
    for (file, _) in answers(&data("tfrecord")) {
        let original = tfrecord::read_host(&file, &Encoding::features())?;
        printed(&run("convert", backend, &[text(&file), text(&arrow_copy)]));
        assert!(arrow::read_host(&arrow_copy)? == original, "{}", file.display());
        printed(&run("convert", backend, &[text(&arrow_copy), text(&record_copy)]));
        assert!(tfrecord::read_host(&record_copy, &Encoding::features())? == original);
    }
    Ok(())
}
