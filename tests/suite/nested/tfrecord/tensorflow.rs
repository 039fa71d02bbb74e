//! TensorFlow reads files that were written here, and writes some to be read.

use std::path::Path;
use std::process::Command;

use sprag::io::tfrecord::{self, Encoding};
use sprag::nested::{Datum, HostBatch};

use super::shown;
use crate::examples::printed;
use crate::nested::model::parse;
use crate::support::Outcome;

bodies!(both_ways);

/// Importing it would take seconds.
pub fn is_installed() -> bool {
    let script = "import importlib.util; assert importlib.util.find_spec('tensorflow')";
    Command::new("python3")
        .args(["-c", script])
        .output()
        .is_ok_and(|output| output.status.success())
}

fn both_ways(folder: &Path) -> Outcome {
    let rows = [
        (Some(7), 0.1, "cat", vec![Some(vec!["a", ""]), None, Some(vec!["矢"])]),
        (None, -1e300, "dog", vec![]),
    ];
    let rows = rows.map(|(n, x, pet, words)| {
        Datum::record([
            ("n", n.into()),
            ("x", x.into()),
            ("pet", pet.into()),
            ("words", words.into()),
        ])
    });
    let schema = parse("{n: ?i32, x: f64, pet: enum(dog, cat), words: [?[text]]}");
    let batch = HostBatch::from_rows(&schema, rows)?;
    tfrecord::write_host(folder.join("paths"), &batch, &Encoding::paths(schema.clone()))?;
    let twice = [Ok(batch.clone()), Ok(batch)];
    tfrecord::write_batches(folder.join("positions.gz"), twice, &Encoding::positions(schema))?;
    tfrecord::write_batches(folder.join("empty.gz"), [], &Encoding::features())?;

    let rows = [(Some(-5), Some(vec![vec![0.5, 1.5], vec![]])), (None, None)];
    let rows = rows.map(|(n, steps)| Datum::record([("n", n.into()), ("steps", steps.into())]));
    let batch = HostBatch::from_rows(&parse("{n: ?i8, steps: ?[[f32]]}"), rows)?;
    tfrecord::write_host(folder.join("sequences"), &batch, &Encoding::features())?;

    let mut python = Command::new("python3");
    printed(&python.args(["-c", include_str!("tensorflow.py")]).current_dir(folder).output()?);

    for name in ["theirs", "theirsGZIP", "theirsZLIB"] {
        assert_eq!(
            shown(&tfrecord::read_host(folder.join(name), &Encoding::features())?),
            "<{n: ?[i64], s: ?[bytes], x: ?[?[f32]]}>[{n: [-1, 4611686018427387904], s: [], x: null}, \
             {n: null, s: [b\"\\xff\"], x: [[0.25], null]}]"
        );
    }
    Ok(())
}
