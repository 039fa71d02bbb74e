//! The work of `io/tfrecord_read`, and its right answer.

use std::collections::HashMap;

use fastrand::Rng;
use prost::{Message, Oneof};

use crate::answer::{Answer, Column};

/// A TFRecord file of `Example`s, to be read into a column for each feature.
pub struct RecordsWork {
    pub file: Vec<u8>,
    pub records: usize,
    columns: Columns,
}

type Make = fn(&mut Rng) -> Kind;

/// One in ten of each is missing from a record.
pub const FEATURES: [(&str, Make); 12] = [
    ("user_id", |rng| Kind::Integers(Integers { value: vec![rng.i64(..)] })),
    ("label", |rng| integers(rng, 1, 2)),
    ("age", |rng| integers(rng, 1, 100)),
    ("timestamp", |rng| integers(rng, 1, 1 << 41)),
    ("history", |rng| integers(rng, rng.clone().usize(..=16), 100_000)),
    ("price", |rng| floats(rng, 1)),
    ("weight", |rng| floats(rng, 1)),
    ("embedding", |rng| floats(rng, 16)),
    ("country", |rng| strings(rng, 1, 2)),
    ("device", |rng| strings(rng, 1, 10)),
    ("query", |rng| strings(rng, 1, 60)),
    ("tags", |rng| strings(rng, rng.clone().usize(..=6), 10)),
];

fn integers(rng: &mut Rng, len: usize, end: i64) -> Kind {
    Kind::Integers(Integers { value: (0..len).map(|_| rng.i64(0..end)).collect() })
}

fn floats(rng: &mut Rng, len: usize) -> Kind {
    Kind::Floats(Floats { value: (0..len).map(|_| rng.f32()).collect() })
}

fn strings(rng: &mut Rng, len: usize, longest: usize) -> Kind {
    let string = |_| (0..rng.usize(2..=longest)).map(|_| rng.u8(b'a'..=b'z')).collect();
    Kind::Strings(Strings { value: (0..len).map(string).collect() })
}

impl RecordsWork {
    /// Records that take at least this many bytes. Each has its features in an order of its own, as
    /// a hash map writes them.
    pub fn new(bytes: usize) -> Self {
        let (rng, mut work) = (
            &mut Rng::with_seed(1),
            Self { file: Vec::new(), records: 0, columns: Columns::default() },
        );
        while work.file.len() < bytes {
            let feature = |&(name, make): &(&str, Make)| {
                (rng.u8(..10) > 0).then(|| (name.into(), Feature { kind: Some(make(rng)) }))
            };
            let features = Features { feature: FEATURES.iter().filter_map(feature).collect() };
            let example = Example { features: Some(features) };
            let payload = example.encode_to_vec();
            for part in [&(payload.len() as u64).to_le_bytes()[..], &payload] {
                work.file.extend(part);
                work.file.extend(checksum(part));
            }
            work.columns.push(&example);
            work.records += 1;
        }
        work
    }

    pub fn expected(&self) -> Vec<Column> {
        self.columns.answer().into_iter().map(Column::Integers).collect()
    }
}

pub fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}

/// For each of [`FEATURES`], the number of values in each record, and the bytes of all the values.
#[derive(Default)]
pub struct Columns(pub [(Vec<u32>, Vec<u8>); FEATURES.len()]);

impl Columns {
    pub fn push(&mut self, example: &Example) {
        for ((name, _), (lengths, bytes)) in FEATURES.iter().zip(&mut self.0) {
            let feature = example.features.as_ref().and_then(|own| own.feature.get(*name));
            let len = match feature.and_then(|own| own.kind.as_ref()) {
                None => 0,
                Some(Kind::Strings(Strings { value })) => {
                    value.iter().for_each(|string| bytes.extend(string));
                    value.len()
                }
                Some(Kind::Floats(Floats { value })) => {
                    bytes.extend(bytemuck::cast_slice(value));
                    value.len()
                }
                Some(Kind::Integers(Integers { value })) => {
                    bytes.extend(bytemuck::cast_slice(value));
                    value.len()
                }
            };
            lengths.push(len as u32);
        }
    }

    pub fn answer(&self) -> Answer {
        self.0
            .iter()
            .flat_map(|(lengths, bytes)| [lengths.clone(), bytemuck::pod_collect_to_vec(bytes)])
            .collect()
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct Example {
    #[prost(message, optional, tag = "1")]
    features: Option<Features>,
}

#[derive(Clone, PartialEq, Message)]
struct Features {
    #[prost(map = "string, message", tag = "1")]
    feature: HashMap<String, Feature>,
}

#[derive(Clone, PartialEq, Message)]
struct Feature {
    #[prost(oneof = "Kind", tags = "1, 2, 3")]
    kind: Option<Kind>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Kind {
    #[prost(message, tag = "1")]
    Strings(Strings),
    #[prost(message, tag = "2")]
    Floats(Floats),
    #[prost(message, tag = "3")]
    Integers(Integers),
}

#[derive(Clone, PartialEq, Message)]
pub struct Strings {
    #[prost(bytes = "vec", repeated, tag = "1")]
    value: Vec<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Floats {
    #[prost(float, repeated, tag = "1")]
    value: Vec<f32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Integers {
    #[prost(int64, repeated, tag = "1")]
    value: Vec<i64>,
}
