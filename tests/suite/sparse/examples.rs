//! The sparse example programs, on small files of their own and on real ones.
//!
//! `SPRAG_DATA` names a folder whose `mtx/` and `tns/` each hold files and an `expected.json` of
//! their answers. Without it, the tests on those are reported as ignored.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::examples::{Body, number, printed, refusal, run};
use crate::support::Outcome;

pub const ON_THEIR_OWN: [(&str, Body); 4] =
    [("spmv", spmv), ("cg", cg), ("graph", graph), ("mttkrp", mttkrp)];
pub const ON_REAL_FILES: [(&str, Body); 4] = [
    ("spmv_on_real_files", real_spmv),
    ("cg_on_real_files", real_cg),
    ("graph_on_real_files", real_graph),
    ("mttkrp_on_real_files", real_mttkrp),
];

fn report(example: &str, backend: &str, args: &[&str]) -> Value {
    serde_json::from_str(&printed(&run(example, backend, &[args, &["--json"]].concat()))).unwrap()
}

/// A file with this text, which no other test has.
fn saved(name: &str, backend: &str, text: &str) -> std::io::Result<String> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    std::fs::create_dir_all(folder)?;
    let path = folder.join(format!("{backend}-{name}"));
    std::fs::write(&path, text).map(|()| path.to_string_lossy().into())
}

/// Requires two numbers, or lists or objects of them, to be within `tolerance`.
#[track_caller]
fn assert_near(found: &Value, expected: &Value, tolerance: f64, context: &str) {
    match expected {
        Value::Array(list) => {
            assert_eq!(found.as_array().map(Vec::len), Some(list.len()), "{context}: {found}");
            (0..list.len()).for_each(|k| assert_near(&found[k], &list[k], tolerance, context));
        }
        Value::Object(map) => {
            map.iter().for_each(|(key, own)| assert_near(&found[key], own, tolerance, context));
        }
        _ => {
            let (found, expected) = (number(found), number(expected));
            let is_near = expected.is_finite() && (found - expected).abs() <= tolerance;
            let is_right = is_near || found.to_string() == expected.to_string();
            assert!(is_right, "{context}: found {found}, expected {expected}");
        }
    }
}

fn spmv(backend: &str) -> Outcome {
    let skew = "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n4\n-7\n2\n";
    let file = saved("skew.mtx", backend, skew)?;
    // [[0, -4, 7], [4, 0, -2], [-7, 2, 0]] times [1, 1.125, 1.25] is [4.25, 1.5, -4.75].
    let expected = json!({ "entries": 9, "value_sum": 0, "y_sum": 1, "y_norm2": 42.875f64.sqrt() });
    for format in ["csr", "csc", "coo", "dcsr", "dense"] {
        assert_near(
            &report("spmv", backend, &[&file, "--format", format]),
            &expected,
            1e-5,
            format,
        );
    }
    assert_near(&report("spmv", backend, &[&file, "--f32"]), &expected, 1e-5, "f32");
    assert!(printed(&run("spmv", backend, &[])).contains("entries: 17760"));
    let huge = "%%MatrixMarket matrix coordinate real general\n2000000000 2 0\n";
    assert!(
        refusal(&run("spmv", backend, &[&saved("huge.mtx", backend, huge)?]))
            .contains("2000000000")
    );
    assert!(refusal(&run("spmv", backend, &["absent.mtx"])).contains("absent.mtx"));
    assert!(refusal(&run("spmv", backend, &["--fromat"])).contains("--fromat"));
    assert!(
        refusal(&run("spmv", backend, &["--format", "ell"])).contains("expected one of dense, csr")
    );
    Ok(())
}

fn cg(backend: &str) -> Outcome {
    let matrix = |symmetry| {
        format!("%%MatrixMarket matrix coordinate real {symmetry}\n2 2 3\n1 1 4\n2 1 1\n2 2 3\n")
    };
    let found = report("cg", backend, &[&saved("spd.mtx", backend, &matrix("symmetric"))?]);
    assert_near(&found, &json!({ "iterations": 2, "true_relative_residual": 0 }), 1e-6, "cg");
    let lower = saved("lower.mtx", backend, &matrix("general"))?;
    assert!(refusal(&run("cg", backend, &[&lower])).contains("not symmetric"));
    if backend == "cpu" {
        let single = report("cg", backend, &["--f32"]);
        assert_near(&single, &json!({ "max_abs_error": 0 }), 1e-3, "plate in f32");
        let plate = report("cg", backend, &[]);
        assert_near(
            &plate,
            &json!({ "max_abs_error": 0, "true_relative_residual": 0 }),
            1e-6,
            "plate",
        );
    }
    Ok(())
}

fn graph(backend: &str) -> Outcome {
    // A cycle of three with a tail, and a vertex by itself.
    let text =
        "%%MatrixMarket matrix coordinate integer general\n5 5 4\n1 2 2\n2 3 -3\n3 1 1\n3 4 5\n";
    let found = report("graph", backend, &[&saved("cycle.mtx", backend, text)?]);
    let expected = json!({
        "bfs_level_counts": [1, 1, 1, 1], "sssp_reached": 4, "sssp_sum": 17, "components": 2, "triangles": 1,
        "pagerank_top5": [[2, 0.28428], [1, 0.24435], [0, 0.19739], [3, 0.19739], [4, 0.07657]],
    });
    assert_near(&found, &expected, 1e-4, "graph");
    let wide =
        saved("wide.mtx", backend, "%%MatrixMarket matrix coordinate real general\n1 2 0\n")?;
    assert!(refusal(&run("graph", backend, &[&wide])).contains("expected a square"));
    if backend == "cpu" {
        assert!(printed(&run("graph", backend, &[])).contains("triangles: "));
    }
    Ok(())
}

fn mttkrp(backend: &str) -> Outcome {
    let found = report("mttkrp", backend, &[&saved("one.tns", backend, "1 1 1 64\n")?]);
    // The first row of the factors, in eighths: 8 11 14 10, 9 12 8 11, and 10 13 9 12.
    let sums = [90 + 156 + 72 + 132, 80 + 143 + 126 + 120, 72 + 132 + 112 + 110];
    let expected = json!({ "shape": [1, 1, 1], "mttkrp": sums.map(|sum| json!({ "sum": sum })) });
    assert_near(&found, &expected, 1e-3, "mttkrp");
    if backend == "cpu" {
        assert!(printed(&run("mttkrp", backend, &[])).contains("frobenius"));
    }
    Ok(())
}

/// The path and the answers of each real file of a kind. A GPU is given those of at most `entries`,
/// unless `SPRAG_ALL_TUNINGS` is set.
fn real_files(kind: &str, backend: &str, entries: u64) -> Vec<(String, Value)> {
    let folder = PathBuf::from(std::env::var_os("SPRAG_DATA").unwrap()).join(kind);
    let answers: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let is_quick = |own: &Value| own["entries"].as_u64().is_none_or(|own| own <= entries);
    let files = answers["files"].as_object().unwrap().iter();
    let files =
        files.filter(|(_, own)| backend == "cpu" || crate::tests_all_tunings() || is_quick(own));
    let files: Vec<_> = files
        .map(|(name, own)| (folder.join(name).to_string_lossy().into(), own.clone()))
        .collect();
    assert!(!files.is_empty());
    files
}

fn precision(found: &Value) -> f64 {
    if found["type"].as_str().unwrap().contains("f64") { 1e-13 } else { 1e-5 }
}

fn real_spmv(backend: &str) -> Outcome {
    let formats = ["csr", "csc", "coo", "dcsr", "dense"].into_iter().cycle();
    for ((file, expected), format) in real_files("mtx", backend, u64::MAX).into_iter().zip(formats)
    {
        if expected["valid"] == false {
            let error = expected["scipy_error"].as_str().unwrap_or_default();
            let line = error.strip_prefix("Line ").and_then(|rest| rest.split_once(':'));
            let place =
                format!("{file}: line {}", line.map_or(String::new(), |(k, _)| format!("{k}:")));
            let message = refusal(&run("spmv", backend, &[&file]));
            assert!(message.contains(&place), "{message}");
            continue;
        }
        let is_too_large = format == "dense" && number(&expected["shape"][0]) > 2000.0;
        let found = report(
            "spmv",
            backend,
            &[&file, "--format", if is_too_large { "csr" } else { format }],
        );
        let tolerance = precision(&found) * number(&expected["y_abs_scale"]);
        for (key, tolerance) in [
            ("shape", 0.0),
            ("entries", 0.0),
            ("value_sum", tolerance),
            ("y_sum", tolerance),
            ("y_norm2", tolerance),
        ] {
            assert_near(&found[key], &expected[key], tolerance, &format!("{file} {key}"));
        }
    }
    Ok(())
}

fn real_cg(backend: &str) -> Outcome {
    let files = real_files("mtx", backend, if backend == "gpu" { 5000 } else { 100 });
    for (file, expected) in files.iter().filter(|(_, own)| own["cg"].is_object()) {
        let (found, range) = (report("cg", backend, &[file]), &expected["cg"]["iterations_range"]);
        if found["type"] == "f64" {
            let range = 0.99 * number(&range[0])..=1.01 * number(&range[1]);
            assert!(range.contains(&number(&found["iterations"])), "{file}: {found}");
        }
        assert!(
            number(&found["true_relative_residual"]) < (100.0 * precision(&found)).max(1.1e-8),
            "{file}: {found}"
        );
    }
    Ok(())
}

fn real_graph(backend: &str) -> Outcome {
    for (file, expected) in
        real_files("mtx", backend, 160).iter().filter(|(_, own)| own["graph"].is_object())
    {
        let (found, expected) = (report("graph", backend, &[file]), &expected["graph"]);
        for key in ["bfs_level_counts", "sssp_reached", "components", "triangles"] {
            assert_eq!(found[key], expected[key], "{file} {key}");
        }
        let tolerance = 10.0 * precision(&found);
        assert_near(
            &found["sssp_sum"],
            &expected["sssp_sum"],
            tolerance * number(&expected["sssp_sum"]),
            file,
        );
        assert_near(&found["pagerank_top5"], &expected["pagerank_top5"], tolerance, file);
    }
    Ok(())
}

fn real_mttkrp(backend: &str) -> Outcome {
    for (file, expected) in real_files("tns", backend, 100) {
        let found = report("mttkrp", backend, &[&file]);
        assert_eq!(
            (&found["shape"], &found["entries"]),
            (&expected["shape"], &expected["entries"])
        );
        let tolerance = precision(&found) * number(&expected["mttkrp"][0]["sum"]);
        for key in ["value_sum", "mttkrp"] {
            assert_near(&found[key], &expected[key], tolerance, &file);
        }
    }
    Ok(())
}
