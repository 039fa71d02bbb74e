//! Our own schemas, to Arrow and back.

use std::path::Path;

use fastrand::Rng;
use sprag::io::arrow;
use sprag::nested::{Datum, Dictionary, Field, HostBatch, Kind, Schema};

use super::arrays::assert_equal;
use super::model::{self, parse};
use super::{NAMES, decode, random_batch};
use crate::support::Outcome;

super::list_trials!(
    random_schemas_come_back_equal,
    any_schema_can_be_a_dictionarys,
    an_empty_dictionary_can_be_hidden,
    rows_need_no_columns,
    the_deepest_maps_come_back_equal,
);

fn through_memory(host: &HostBatch) -> Outcome {
    let record = host.to_arrow()?;
    let back = HostBatch::from_arrow(&record)?;
    assert_eq!((back.schema(), &back), (host.schema(), host));
    assert_equal(&back.to_arrow()?, &record);
    Ok(())
}

fn through_file(host: &HostBatch, path: &Path) -> Outcome {
    through_memory(host)?;
    arrow::write_host(path, host)?;
    assert_eq!(arrow::read_host(path)?, *host);
    assert_eq!(decode(path), [host.to_arrow()?]);
    Ok(())
}

fn record(schema: Schema) -> Schema {
    Schema::new(Kind::Struct(vec![Field::new("x", schema)])).unwrap()
}

fn random_schemas_come_back_equal(folder: &Path) -> Outcome {
    (0..60).try_for_each(|seed| {
        through_file(&random_batch(seed), &folder.join(NAMES[seed as usize % 2]))
    })?;
    (60..400).try_for_each(|seed| through_memory(&random_batch(seed)))
}

fn any_schema_can_be_a_dictionarys(_: &Path) -> Outcome {
    (0..150).try_for_each(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let entry = model::schema(rng, 1);
        let own = Schema::new(Kind::Enum(Dictionary::new(model::batch(rng, &entry, 3))))?;
        let schema = record(record(if rng.bool() { own.optional() } else { own }));
        through_memory(&model::batch(rng, &schema, 4))
    })
}

pub fn hidden_enums() -> Vec<HostBatch> {
    let cases = [
        ("?enum()", Datum::Null),
        ("?{a: {b: enum(), c: i32}}", Datum::Null),
        ("?[enum(); 2]", Datum::Null),
        ("[enum()]", Datum::List(Vec::new())),
        ("union{a: {b: enum()}, c: u8}", Datum::variant("c", 1)),
        ("?union{a: enum()}", Datum::Null),
    ];
    cases.map(|(schema, value)| super::host_of(schema, [value.clone(), value])).into()
}

fn an_empty_dictionary_can_be_hidden(folder: &Path) -> Outcome {
    hidden_enums().iter().try_for_each(|host| through_file(host, &folder.join("a.arrow")))
}

fn rows_need_no_columns(folder: &Path) -> Outcome {
    ["{}", "{a: {}, b: ?{}, c: [u8; 0], d: ?[text; 0], e: ?unit}"].iter().try_for_each(|schema| {
        let host = model::batch(&mut Rng::with_seed(0), &parse(schema), 9);
        NAMES.iter().try_for_each(|name| through_file(&host, &folder.join(name)))
    })
}

fn the_deepest_maps_come_back_equal(folder: &Path) -> Outcome {
    let map = |value, _| Schema::new(Kind::Map(parse("text"), value));
    let host = HostBatch::empty(&record((1..Schema::DEEPEST).try_fold(parse("?unit"), map)?));
    for path in NAMES.map(|name| folder.join(name)) {
        arrow::write_host(&path, &host)?;
        assert_eq!(arrow::read_host(&path)?, host);
    }
    Ok(())
}
