//! Batches by their flat signatures.

use std::path::Path;

use fastrand::Rng;
use prost::Message;
use sprag::io::tfrecord::{self, Encoding, Keys};
use sprag::nested::{Batch, Datum, Dictionary, HostBatch, Kind, Schema};
use sprag::{Device, Error};

use super::messages::{Example, example, floats, ints, strings};
use super::shown;
use crate::nested::model;
use crate::support::Outcome;

bodies!(
    random_schemas,
    an_empty_name_is_not_the_root,
    through_a_device,
    the_features_of_a_row,
    hidden_slots_become_blank,
    narrowing,
    names_of_entries,
    another_schema_is_refused,
);

fn random_schemas(folder: &Path) -> Outcome {
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let schema = [model::record, model::schema][seed as usize % 2](&mut rng, 3);
        let (len, keys) = (rng.usize(..7), rng.choice([Keys::Paths, Keys::Positions]).unwrap());
        let batch = model::batch(&mut rng, &schema, len);
        let encoding = Encoding::signature(schema, keys);
        let payloads: Vec<_> =
            (0..len).map(|row| encoding.encode_row(&batch, row).unwrap()).collect();
        assert_eq!(encoding.decode_rows(&payloads)?, batch, "seed {seed}");
        // Prost puts the keys in another order.
        let resorted =
            payloads.iter().map(|own| Example::decode(&own[..]).unwrap().encode_to_vec());
        assert_eq!(encoding.decode_rows(resorted)?, batch, "seed {seed}");
        if seed % 15 == 0 {
            let path = folder.join(["a", "a.gz"][rng.usize(..2)]);
            tfrecord::write_host(&path, &batch, &encoding)?;
            assert_eq!(tfrecord::read_host(&path, &encoding)?, batch, "seed {seed}");
        }
    }
    Ok(())
}

fn an_empty_name_is_not_the_root(folder: &Path) -> Outcome {
    let schema = model::parse(r#"?[{"": ?[u8], a: u8}]"#);
    let batch = model::batch(&mut Rng::with_seed(1), &schema, 20);
    let (path, encoding) = (folder.join("a"), Encoding::paths(schema));
    tfrecord::write_host(&path, &batch, &encoding)?;
    assert_eq!(tfrecord::read_host(&path, &encoding)?, batch);
    Ok(())
}

fn through_a_device(folder: &Path) -> Outcome {
    let schema = model::parse("{a: ?[text], b: union{c: f64, d: ?u8}}");
    let host = model::batch(&mut Rng::with_seed(1), &schema, 20);
    let (device, path, encoding) = (Device::cpu(), folder.join("a"), Encoding::paths(schema));
    tfrecord::write(&path, &Batch::from_host(&device, &host)?, &encoding).wait()?;
    assert_eq!(tfrecord::read(&device, &path, &encoding)?.read_host().wait()?, host);
    Ok(())
}

fn the_features_of_a_row(_: &Path) -> Outcome {
    let schema =
        model::parse("{n: ?u64, hits: [?{tag: text, on: union{x: f16, y: enum(p, q)}}], d: f64}");
    let hit = |on| Datum::record([("tag", "t".into()), ("on", on)]);
    let hits = vec![hit(Datum::variant("x", 1.5)), Datum::Null, hit(Datum::variant("y", "q"))];
    let row = Datum::record([("n", u64::MAX.into()), ("hits", hits.into()), ("d", 1.0.into())]);
    let batch = HostBatch::from_rows(&schema, [row])?;
    let features = [
        ("n#mask", "_0", ints(&[1])),
        ("n", "_1", ints(&[-1])),
        ("hits#rows", "_2", ints(&[3])),
        ("hits#mask1", "_3", ints(&[1, 0, 1])),
        ("hits/tag", "_5", strings(&["t", "", "t"])),
        ("hits/on#tags", "_6", ints(&[0, 0, 1])),
        ("hits/on/x", "_7", floats(&[1.5, 0.0, 0.0])),
        ("hits/on/y", "_8", strings(&["", "", "q"])),
        ("d", "_9", ints(&[0x3ff << 52])),
    ];
    let written =
        |encoding: Encoding| Example::decode(&encoding.encode_row(&batch, 0).unwrap()[..]);
    let by_path = features.clone().map(|(key, _, feature)| (key, feature));
    assert_eq!(written(Encoding::paths(schema.clone()))?, Example::new(&by_path, &[]));
    let by_position = features.map(|(_, key, feature)| (key, feature));
    assert_eq!(written(Encoding::positions(schema))?, Example::new(&by_position, &[]));
    Ok(())
}

fn hidden_slots_become_blank(_: &Path) -> Outcome {
    let encoding =
        Encoding::positions(model::parse("?{a: ?[u8; 2], b: union{c: text, d: enum(x)}}"));
    let row = |flag, number, name: &[u8]| {
        example(&[
            ("_0", ints(&[0])),
            ("_1", ints(&[flag])),
            ("_2", ints(&[number; 2])),
            ("_3", ints(&[flag])),
            ("_5", strings(&[name])),
            ("_6", strings(&[name])),
        ])
    };
    let batch = encoding.decode_rows([row(1, 9, b"\xff")])?;
    assert_eq!(encoding.encode_row(&batch, 0)?, row(0, 0, b""));
    Ok(())
}

fn narrowing(_: &Path) -> Outcome {
    let batch =
        HostBatch::from_rows(&model::parse("[f64]"), [vec![0.1, f64::INFINITY], vec![1e300]])?;
    let exact = Encoding::positions(batch.schema().clone());
    let narrowed = exact.clone().narrowing();
    let bytes = narrowed.encode_row(&batch, 0)?;
    assert_eq!(bytes, example(&[("_0", ints(&[2])), ("_1", floats(&[0.1, f32::INFINITY]))]));
    assert_eq!(shown(&exact.decode_rows([bytes])?), "<[f64]>[[0.10000000149011612, inf]]");
    let message = narrowed.encode_row(&batch, 1).unwrap_err().to_string();
    assert!(message.ends_with("feature `_1`: value 1e300 does not fit in f32"), "{message}");
    Ok(())
}

fn names_of_entries(_: &Path) -> Outcome {
    let cases: [(_, Vec<Datum>, &[&[u8]]); 3] = [
        ("?text", vec!["null".into(), Datum::Null, "".into()], &[b"null", b"\xff", b""]),
        ("?bytes", vec![Datum::Null, Datum::Bytes(vec![0xff])], &[b"\xff\xff", b"\xff"]),
        ("date", vec![1.into()], &[b"1970-01-02"]),
    ];
    for (ty, entries, names) in cases {
        let dictionary = Dictionary::new(HostBatch::from_rows(&model::parse(ty), entries.clone())?);
        let schema = Schema::new(Kind::Enum(dictionary))?;
        let (batch, encoding) =
            (HostBatch::from_rows(&schema, entries)?, Encoding::positions(schema));
        let payloads: Vec<_> =
            names.iter().map(|name| example(&[("_0", strings(&[name]))])).collect();
        assert_eq!(encoding.decode_rows(&payloads)?, batch);
        assert!((0..batch.len()).map(|row| encoding.encode_row(&batch, row).unwrap()).eq(payloads));
    }
    Ok(())
}

fn another_schema_is_refused(folder: &Path) -> Outcome {
    let batch = HostBatch::empty(&model::parse("{a: u8}"));
    let written =
        tfrecord::write_host(folder.join("a"), &batch, &Encoding::paths(model::parse("{a: i8}")));
    assert!(matches!(written, Err(Error::Write { problem, .. })
        if problem.to_string() == "expected rows of {a: i8}, found {a: u8}"));
    Ok(())
}
