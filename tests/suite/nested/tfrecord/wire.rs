//! Protobuf's rules, and messages that break them.

use std::path::Path;

use fastrand::Rng;
use prost::Message;
use sprag::io::Problem;
use sprag::io::tfrecord::Encoding;
use sprag::nested::HostBatch;

use super::features::{assert_agrees, random_example};
use super::messages::{Example, field, ints};
use super::{fault, shown};
use crate::nested::model;
use crate::support::Outcome;

bodies!(every_spelling, malformed_messages, mutations_read_as_prost_reads_them, mutated_rows);

/// An `Example` of entries, each of which is these fields.
fn entries(entries: &[&[&[u8]]]) -> Vec<u8> {
    field(1, &[&entries.iter().flat_map(|parts| field(1, parts)).collect::<Vec<_>>()])
}

/// An entry's value, whose list has this kind and these fields.
fn value(kind: u8, list: &[u8]) -> Vec<u8> {
    field(2, &[&field(kind, &[list])])
}

fn every_spelling(_: &Path) -> Outcome {
    let (key, other) = (&field(1, &[b"k"])[..], &field(1, &[b"other"])[..]);
    let both = &field(2, &[&ints(&[1, 2]).encode_to_vec()])[..];
    let (one, two, float) = (value(3, &[8, 1]), value(3, &[8, 2]), value(2, &[13, 0, 0, 0, 64]));
    // A varint, 64 bits, bytes, a group and 32 bits.
    let unknown = &b"\x48\x80\x01\x49abcdefgh\x4a\x01x\x4b\x08\x01\x4c\x4dabcd"[..];
    let amid_unknown = field(2, &[unknown, &field(3, &[&[8, 1], unknown, &[8, 2]])]);
    let spellings = [
        entries(&[&[key, &value(3, &[8, 1, 8, 2])]]),
        entries(&[&[key, &value(3, &[10, 1, 1, 10, 0, 8, 0x82, 0])]]),
        entries(&[&[both, key]]),
        entries(&[&[other, key, both]]),
        entries(&[&[key, &one, &two]]),
        entries(&[&[key, &two, &float, both]]),
        entries(&[&[key, &float], &[key, both]]),
        [entries(&[&[key, &one]]), entries(&[&[key, both]])].concat(),
        [unknown, &entries(&[&[unknown, key, &amid_unknown]]), &[16, 5]].concat(),
    ];
    let (features, typed) = (Encoding::features(), Encoding::paths(model::parse("{k: ?[i64]}")));
    for encoding in [&features, &typed] {
        for spelling in &spellings {
            assert_eq!(shown(&encoding.decode_rows([spelling])?), "<{k: ?[i64]}>[{k: [1, 2]}]");
        }
    }
    let halves = features.decode_rows([entries(&[&[key], &[&float]])])?;
    assert_eq!(shown(&halves), r#"<{"": ?[f32], k: unit}>[{"": [2.0], k: ()}]"#);
    Ok(())
}

fn malformed_messages(_: &Path) -> Outcome {
    let decode = |payload: &[u8]| fault(Encoding::features().decode_rows([&[10, 0], payload]));
    for payload in [&[10, 5, 0][..], &[0], &[15], &[10, 0xff], &[12], &[11; 500]] {
        assert_eq!(decode(payload), (1, 2, Problem::MalformedExample));
    }
    let key = &field(1, &[b"k"])[..];
    let lists = [(2, &[10, 3, 0, 0, 0][..]), (2, &[8, 1]), (3, &[10, 1, 0x80]), (1, &[8, 1])];
    for (kind, list) in lists {
        let problem =
            Problem::InFeature { key: "k".into(), problem: Problem::MalformedExample.into() };
        assert_eq!(decode(&entries(&[&[key, &value(kind, list)]])), (1, 2, problem));
    }
    let (.., problem) = decode(&entries(&[&[&field(1, &[b"\xff"])]]));
    assert!(problem.to_string().starts_with("expected a key in UTF-8"));
    Ok(())
}

fn mutated(rng: &mut Rng, mut payload: Vec<u8>) -> Vec<u8> {
    for _ in 0..rng.usize(1..3) {
        let (at, other) = (rng.usize(..payload.len()), rng.usize(..payload.len()));
        payload[at] = [rng.u8(..), rng.u8(..4), payload[other], payload[at] ^ 1][rng.usize(..4)];
    }
    payload
}

fn mutations_read_as_prost_reads_them(_: &Path) -> Outcome {
    let (mut rng, mut compared) = (Rng::with_seed(1), 0);
    for _ in 0..1500 {
        let payload = random_example(&mut rng).encode_to_vec();
        let payload = mutated(&mut rng, payload);
        let ours = Encoding::features().decode_rows([&payload]);
        let Ok(theirs) = Example::decode(&payload[..]) else { continue };
        // A feature list that has come to share a feature's name is renamed.
        if !ours.as_ref().is_ok_and(|batch| batch.schema().to_string().contains("#steps")) {
            match ours {
                Ok(batch) => assert_agrees(&batch, &[theirs]),
                Err(error) => assert!(error.to_string().contains("its kind is"), "{error}"),
            }
            compared += 1;
        }
    }
    assert!(compared > 200, "{compared}");
    Ok(())
}

/// Hidden slots show in the bytes, so those must be the same as for a batch that is built afresh.
fn mutated_rows(_: &Path) -> Outcome {
    let schema = model::parse(
        "{a: [?{b: ?[text; 2], c: union{d: enum(x, y), e: [bool], f: ?f64}}], g: ?union{h: u8, i: id}}",
    );
    let (encoding, mut rng) = (Encoding::positions(schema.clone()), Rng::with_seed(2));
    let mut accepted = 0;
    for _ in 0..100 {
        let payload = encoding.encode_row(&model::batch(&mut rng, &schema, 1), 0)?;
        for _ in 0..60 {
            let Ok(batch) = encoding.decode_rows([mutated(&mut rng, payload.clone())]) else {
                continue;
            };
            let afresh = HostBatch::from_rows(&schema, batch.rows())?;
            assert_eq!(encoding.encode_row(&batch, 0)?, encoding.encode_row(&afresh, 0)?);
            accepted += 1;
        }
    }
    assert!((300..3000).contains(&accepted), "{accepted}");
    Ok(())
}
