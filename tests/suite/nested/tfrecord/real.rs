//! Other projects' files, against the totals that TensorFlow finds in them.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;
use sprag::io::tfrecord::{self, Encoding};
use sprag::nested::Datum;

use crate::support::Outcome;

bodies!(totals);

pub fn folder() -> Option<PathBuf> {
    std::env::var_os("SPRAG_DATA").map(|data| Path::new(&data).join("tfrecord"))
}

fn totals(_: &Path) -> Outcome {
    let folder = folder().ok_or("SPRAG_DATA is not set")?;
    let expected: Json = serde_json::from_slice(&std::fs::read(folder.join("expected.json"))?)?;
    for (file, expected) in expected["files"].as_object().unwrap() {
        let batch = tfrecord::read_host(folder.join(file), &Encoding::features())?;
        assert_eq!(expected["records"], batch.len(), "{file}");
        let named = |map: &str| expected[map].as_object().into_iter().flatten();
        let count = named("features").count() + named("feature_lists").count();
        assert_eq!(batch.schema().fields().len(), count, "{file}");

        let rows: Vec<_> = batch.rows().collect();
        let column = |name| rows.iter().map(move |row| row.get(name).unwrap());
        for (name, expected) in named("features") {
            let lists = column(name).filter_map(items).collect::<Vec<_>>();
            check(&lists, &expected["present"], expected);
        }
        for (name, expected) in named("feature_lists") {
            assert_eq!(expected["present"], column(name).filter_map(items).count());
            let steps = column(name).filter_map(items).flatten();
            check(&steps.filter_map(items).collect::<Vec<_>>(), &expected["steps"], expected);
        }
    }
    Ok(())
}

fn items(datum: &Datum) -> Option<&[Datum]> {
    if let Datum::List(items) = datum { Some(items) } else { None }
}

/// Compares the lists of those of some `features` that have a kind.
fn check(lists: &[&[Datum]], features: &Json, expected: &Json) {
    assert_eq!(*features, lists.len() as u64 + expected["no_kind"].as_u64().unwrap());
    assert_eq!(expected["values"], lists.iter().map(|list| list.len()).sum::<usize>());
    assert_eq!(expected["max_length"], lists.iter().map(|list| list.len()).max().unwrap_or(0));
    let amount = |value: &Datum| match (value, expected["kind"].as_str()) {
        (&Datum::Int(value), Some("int64_list")) => value as f64,
        (&Datum::Float(value), Some("float_list")) => value,
        (Datum::Bytes(bytes), Some("bytes_list")) => bytes.iter().copied().map(f64::from).sum(),
        other => panic!("the kinds differ: {other:?}"),
    };
    let sum: f64 = lists.iter().copied().flatten().map(amount).sum();
    let expected = expected["sum"].as_f64().unwrap_or(0.0);
    assert!((sum - expected).abs() <= 1e-12 * expected.abs(), "{sum} and {expected}");
}
