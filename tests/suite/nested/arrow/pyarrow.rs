//! pyarrow reads what we write, and we read what it writes.

use std::fs;
use std::path::Path;
use std::process::Command;

use libtest_mimic::Trial;
use sprag::io::arrow;
use sprag::nested::{Datum, HostBatch};

use super::arrays::spellings;
use super::schemas::hidden_enums;
use super::{NAMES, host_of, random_batch, trial};
use crate::support::Outcome;

pub fn trials() -> Vec<Trial> {
    // Finding it is quicker than importing it, and every run of the suite pays for this.
    let needs = "import importlib.util; assert importlib.util.find_spec('pyarrow')";
    let python = Command::new("python3").args(["-c", needs]).output();
    let has_pyarrow = python.is_ok_and(|output| output.status.success());
    vec![trial(module_path!(), "agrees", agrees).with_ignored_flag(!has_pyarrow)]
}

fn agrees(folder: &Path) -> Outcome {
    // pyarrow requires a time to be within a day, and a date to be a whole one, as random ones are not.
    let has_no_clock = |batch: &HostBatch| {
        let schema = batch.schema().to_string().replace("datetime", "");
        !schema.contains("time(") && !schema.contains("date(")
    };
    let clocks =
        ["time(s)", "time(ms)", "time(us)", "time(ns)"].map(|own| host_of(own, [0, 86_399]));
    let random = (1000..1150).map(random_batch).filter(has_no_clock);
    let dates = host_of("date(ms)", [0, 86_400_000]);
    let batches = random.chain(clocks).chain([dates]).chain(hidden_enums());
    let batches = Vec::from_iter(batches.chain([HostBatch::from_arrow(&spellings())?]));
    let name = |place: usize| format!("{place}{}", NAMES[place % 2]);
    fs::create_dir(folder.join("ours"))?;
    for (place, batch) in batches.iter().enumerate() {
        arrow::write_host(folder.join("ours").join(name(place)), batch)?;
    }
    let script = include_str!("exchange.py");
    let output = Command::new("python3").args(["-c", script]).current_dir(folder).output()?;
    assert!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );

    for (place, batch) in batches.iter().enumerate() {
        let expected = HostBatch::from_rows(batch.schema(), batch.rows().skip(1))?;
        assert_eq!(arrow::read_host(folder.join(name(place)))?, expected);
    }
    let lists = [None, Some(vec![Datum::from("longer than twelve bytes"), Datum::Null])];
    assert_eq!(arrow::read_host(folder.join("views.arrow"))?, host_of("?[?text]", lists));
    let refusal = arrow::read_host(folder.join("zstd.arrow")).unwrap_err().to_string();
    assert!(refusal.ends_with("expected LZ4 compression or none, found Zstandard"), "{refusal}");
    Ok(())
}
