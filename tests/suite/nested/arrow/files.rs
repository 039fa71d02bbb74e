//! Files and streams of many batches.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use sprag::Error;
use sprag::io::arrow;
use sprag::io::arrow::arrow_array::cast::AsArray;
use sprag::io::arrow::arrow_array::types::Int8Type;
use sprag::io::arrow::arrow_array::{DictionaryArray, Int8Array, RecordBatch, StringArray};
use sprag::io::arrow::arrow_ipc::writer::{DictionaryHandling, IpcWriteOptions};
use sprag::nested::{Datum, HostBatch};

use super::arrays::{assert_equal, spellings, words};
use super::{NAMES, copy, decode, encode, host_of, model, single};
use crate::support::{Outcome, assert_error_here};

super::list_trials!(
    batches_keep_their_bounds_or_join,
    spellings_survive_a_copy,
    no_batches_still_have_a_schema,
    the_name_chooses_the_format_and_the_contents_tell_it,
    replaced_dictionaries_merge,
    deltas_keep_their_order,
    a_failed_write_leaves_the_old_file,
);

fn batches_keep_their_bounds_or_join(folder: &Path) -> Outcome {
    for seed in 0..30 {
        let (rng, path) = (&mut Rng::with_seed(seed), folder.join(NAMES[seed as usize % 2]));
        let schema = model::record(rng, 3);
        let batches = [0, 3, 1, 0, 9].map(|len| model::batch(rng, &schema, len));
        arrow::write_batches(&path, &schema, batches.clone().map(Ok))?;
        let reader = arrow::open(&path)?;
        assert_eq!(*reader.schema(), schema);
        assert_eq!(reader.collect::<Result<Vec<_>, _>>()?, batches);
        let all = HostBatch::from_rows(&schema, batches.iter().flat_map(HostBatch::rows))?;
        assert_eq!(arrow::read_host(&path)?, all);
    }
    Ok(())
}

fn spellings_survive_a_copy(folder: &Path) -> Outcome {
    let (input, batches) = (folder.join("in"), [spellings().slice(0, 2), spellings().slice(2, 3)]);
    fs::write(&input, encode("in", &batches, IpcWriteOptions::default()))?;
    assert_equal(&arrow::read_host(&input)?.to_arrow()?, &spellings());
    for path in NAMES.map(|name| folder.join(name)) {
        copy(&input, &path)?;
        let [first, second] = &decode(&path)[..] else { panic!("expected two batches") };
        assert_equal(first, &batches[0]);
        assert_equal(second, &batches[1]);
    }
    Ok(())
}

fn no_batches_still_have_a_schema(folder: &Path) -> Outcome {
    for path in NAMES.map(|name| folder.join(name)) {
        arrow::write_batches(&path, &model::parse("{a: [id], b: enum(x)}"), [])?;
        let (reader, schema) = (arrow::open(&path)?, model::parse("{a: [id], b: enum()}"));
        assert_eq!(*reader.schema(), schema);
        assert_eq!((reader.count(), arrow::read_host(&path)?), (0, HostBatch::empty(&schema)));
    }
    Ok(())
}

fn the_name_chooses_the_format_and_the_contents_tell_it(folder: &Path) -> Outcome {
    let (host, other) = (host_of("u8", [1]), folder.join("other"));
    for (name, is_file) in [("a.ArrowS", false), ("a.arrows.feather", true), ("arrows", true)] {
        arrow::write_host(folder.join(name), &host)?;
        fs::rename(folder.join(name), &other)?;
        assert_eq!(fs::read(&other)?.starts_with(b"ARROW1"), is_file);
        assert_eq!(arrow::read_host(&other)?, host);
    }
    Ok(())
}

/// Requires the rows of a stream to be the same when read as one, and when copied to each format.
fn check_stream(folder: &Path, batches: &[RecordBatch], how: DictionaryHandling) -> HostBatch {
    let (input, options) = (folder.join("in"), IpcWriteOptions::default());
    fs::write(&input, encode("in.arrows", batches, options.with_dictionary_handling(how))).unwrap();
    let rows = |batches: &[RecordBatch]| {
        let rows = |batch| Vec::from_iter(HostBatch::from_arrow(batch).unwrap().rows());
        Vec::from_iter(batches.iter().map(rows))
    };
    let all = arrow::read_host(&input).unwrap();
    assert_eq!(Vec::from_iter(all.rows()), rows(batches).concat());
    for path in NAMES.map(|name| folder.join(name)) {
        copy(&input, &path).unwrap();
        assert_eq!(rows(&decode(&path)), rows(batches));
        assert_eq!(arrow::read_host(&path).unwrap(), all);
    }
    all
}

fn replaced_dictionaries_merge(folder: &Path) -> Outcome {
    let batches =
        [words([None]), words([Some("a"), Some("b")]), words([Some("c"), None, Some("a")])];
    let all = check_stream(folder, &batches, DictionaryHandling::Resend);
    assert_eq!(*all.schema(), model::parse("{x: ?enum(a, b, c)}"));

    // Together these have more entries than their keys can count.
    let names = Vec::from_iter((0..300).map(|k| k.to_string()));
    let batches = names.chunks(100).map(|own| words(own.iter().map(|name| Some(name.as_str()))));
    check_stream(folder, &Vec::from_iter(batches), DictionaryHandling::Resend);
    Ok(())
}

fn deltas_keep_their_order(folder: &Path) -> Outcome {
    let entries = [Some("b"), Some("a"), Some("z"), None, Some("y")];
    let batches = [2, 3, 5].map(|len| {
        let (keys, values) = (Int8Array::from(vec![len as i8 - 1, 0]), entries[..len].to_vec());
        single(Arc::new(DictionaryArray::new(keys, Arc::new(StringArray::from(values)))))
    });
    let all = check_stream(folder, &batches, DictionaryHandling::Delta).to_arrow()?;
    let merged = all.column(0).as_dictionary::<Int8Type>().values();
    assert_eq!(Vec::from_iter(merged.as_string::<i32>()), entries);
    Ok(())
}

fn a_failed_write_leaves_the_old_file(folder: &Path) -> Outcome {
    let good = HostBatch::from_arrow(&words([Some("a")]))?;
    let own = Error::InvalidSchema { problem: "the caller's own".into() };
    let names = Vec::from_iter((0..200).map(|k| format!("n{k}")));
    let wide = host_of(&format!("?enum({})", names.join(",")), [Datum::from("n199")]);
    for path in NAMES.map(|name| folder.join(name)) {
        fs::write(&path, "old")?;
        let schema = good.schema();
        let after_one = |next| [Ok(good.clone()), next];
        assert_eq!(
            arrow::write_batches(&path, schema, after_one(Err(own.clone()))),
            Err(own.clone())
        );
        let other = after_one(Ok(host_of("?text", ["a"])));
        assert_error_here(arrow::write_batches(&path, schema, other), "?text");
        let outgrown = arrow::write_batches(&path, schema, after_one(Ok(wide.clone())));
        assert!(matches!(outgrown, Err(Error::Limit { needed: 200, allowed: 128, .. })));
        assert_eq!(fs::read(&path)?, b"old");
    }
    assert_eq!(fs::read_dir(folder)?.count(), NAMES.len());
    assert!(matches!(arrow::write_host(folder.join("absent/a"), &good), Err(Error::Write { .. })));
    Ok(())
}
