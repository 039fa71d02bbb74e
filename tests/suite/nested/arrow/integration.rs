//! Arrow's own integration files, against the values that pyarrow reads from them.

use std::path::{Path, PathBuf};

use libtest_mimic::Trial;
use serde_json::{Value as Json, json};
use sprag::io::arrow;
use sprag::io::arrow::arrow_schema::DataType;
use sprag::nested::Datum;

use super::arrays::assert_equal;
use super::{NAMES, copy, decode, trial};
use crate::support::Outcome;

fn data() -> Option<PathBuf> {
    Some(PathBuf::from(std::env::var_os("SPRAG_DATA")?).join("arrow"))
}

pub fn trials() -> Vec<Trial> {
    let trial = trial(module_path!(), "each_file_is_read_and_copied", each_file_is_read_and_copied);
    vec![trial.with_ignored_flag(data().is_none())]
}

fn each_file_is_read_and_copied(folder: &Path) -> Outcome {
    let data = data().ok_or("SPRAG_DATA is not set")?;
    let expected: Json = serde_json::from_slice(&std::fs::read(data.join("expected.json"))?)?;
    for (name, expected) in expected["files"].as_object().unwrap() {
        let (path, theirs) = (data.join(name), decode(&data.join(name)));
        let ours = arrow::open(&path)?.collect::<Result<Vec<_>, _>>()?;
        assert_eq!(Json::from_iter(ours.iter().map(|own| own.len())), expected["batch_rows"]);
        for (ours, theirs) in ours.iter().zip(&theirs) {
            assert_equal(&ours.to_arrow()?, theirs);
        }
        for output in NAMES.map(|name| folder.join(name)) {
            copy(&path, &output)?;
            assert_eq!(decode(&output), theirs, "{name}");
        }

        let all = arrow::read_host(&path)?;
        let (rows, record) = (Vec::from_iter(all.rows()), all.to_arrow()?);
        for (place, field) in record.schema().fields().iter().enumerate() {
            let expected = &expected["columns"][format!("{place}:{}", field.name())];
            let value = |row: &Datum| to_json(row.get(field.name()).unwrap(), field.data_type());
            assert_close(&rows.iter().map(value).collect(), &expected["values"]);
            let column = record.column(place);
            assert_eq!(column.logical_null_count(), expected["logical_nulls"], "{name}: {field}");
            if !field.data_type().is_null() {
                assert_eq!(column.null_count(), expected["null_count"], "{name}: {field}");
            }
        }
    }
    Ok(())
}

/// `data_type` tells only of a column, which is where the files have unions and fixed-size binary.
fn to_json(datum: &Datum, data_type: &DataType) -> Json {
    let part = |datum| to_json(datum, &DataType::Null);
    match (datum, data_type) {
        (Datum::Null | Datum::Unit, _) => Json::Null,
        (Datum::Bool(value), _) => json!(value),
        (Datum::Int(value), _) => json!(value),
        (Datum::Float(value), _) => json!(value),
        (Datum::Text(text), _) => json!(text),
        (Datum::Bytes(bytes), _) => hex(bytes.iter().copied().map(u64::from)),
        (Datum::List(bytes), DataType::FixedSizeBinary(_)) => {
            hex(bytes.iter().map(|byte| part(byte).as_u64().unwrap()))
        }
        (Datum::List(items), _) => items.iter().map(part).collect(),
        (Datum::Struct(fields), _) => fields.iter().map(|(name, own)| (name, part(own))).collect(),
        (Datum::Variant(_, value), _) if part(value).is_null() => Json::Null,
        (Datum::Variant(name, value), DataType::Union(fields, _)) => {
            let (code, _) = fields.iter().find(|(_, own)| own.name() == name).unwrap();
            json!({"type_code": code, "value": part(value)})
        }
        _ => panic!("no file has {datum:?} as {data_type}"),
    }
}

fn hex(bytes: impl Iterator<Item = u64>) -> Json {
    json!(String::from_iter(bytes.map(|byte| format!("{byte:02x}"))))
}

/// serde_json may parse a float to its neighbour.
fn assert_close(found: &Json, expected: &Json) {
    match (found, expected) {
        (Json::Array(a), Json::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).for_each(|(a, b)| assert_close(a, b));
        }
        (Json::Object(a), Json::Object(b)) if a.len() == b.len() => {
            a.iter().for_each(|(key, a)| assert_close(a, &b[key]));
        }
        (Json::Number(a), Json::Number(b)) if a.is_f64() => {
            let is_close =
                crate::support::is_close(a.as_f64().unwrap(), b.as_f64().unwrap(), 1e-15);
            assert!(is_close, "{a} is not {b}");
        }
        _ => assert_eq!(found, expected),
    }
}
