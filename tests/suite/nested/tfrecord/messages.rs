//! TensorFlow's messages as prost derives them, and records framed without the library's help.

use std::collections::BTreeMap;

use prost::{Message, Oneof};
use sprag::nested::Datum;

/// A `SequenceExample`. Without feature lists, it is an `Example`.
#[derive(Clone, PartialEq, Message)]
pub struct Example {
    #[prost(message, optional, tag = "1")]
    pub context: Option<Features>,
    #[prost(message, optional, tag = "2")]
    pub lists: Option<FeatureLists>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Features {
    #[prost(btree_map = "string, message", tag = "1")]
    pub map: BTreeMap<String, Feature>,
}

#[derive(Clone, PartialEq, Message)]
pub struct FeatureLists {
    #[prost(btree_map = "string, message", tag = "1")]
    pub map: BTreeMap<String, FeatureList>,
}

#[derive(Clone, PartialEq, Message)]
pub struct FeatureList {
    #[prost(message, repeated, tag = "1")]
    pub steps: Vec<Feature>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Feature {
    #[prost(oneof = "List", tags = "1, 2, 3")]
    pub list: Option<List>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum List {
    #[prost(message, tag = "1")]
    Bytes(BytesList),
    #[prost(message, tag = "2")]
    Float(FloatList),
    #[prost(message, tag = "3")]
    Int64(Int64List),
}

#[derive(Clone, PartialEq, Message)]
pub struct BytesList {
    #[prost(bytes = "vec", repeated, tag = "1")]
    pub values: Vec<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
pub struct FloatList {
    #[prost(float, repeated, tag = "1")]
    pub values: Vec<f32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Int64List {
    #[prost(int64, repeated, tag = "1")]
    pub values: Vec<i64>,
}

pub const NO_KIND: Feature = Feature { list: None };

pub fn ints(values: &[i64]) -> Feature {
    Feature { list: Some(List::Int64(Int64List { values: values.into() })) }
}

pub fn floats(values: &[f32]) -> Feature {
    Feature { list: Some(List::Float(FloatList { values: values.into() })) }
}

pub fn strings(values: &[impl AsRef<[u8]>]) -> Feature {
    let values = values.iter().map(|value| value.as_ref().into()).collect();
    Feature { list: Some(List::Bytes(BytesList { values })) }
}

impl Feature {
    pub fn datum(&self) -> Datum {
        match self.list.clone() {
            None => Datum::Null,
            Some(List::Bytes(own)) => {
                Datum::List(own.values.into_iter().map(Datum::Bytes).collect())
            }
            Some(List::Float(own)) => own.values.into(),
            Some(List::Int64(own)) => own.values.into(),
        }
    }
}

impl Example {
    pub fn new(context: &[(&str, Feature)], lists: &[(&str, Vec<Feature>)]) -> Self {
        let map = context.iter().map(|(key, feature)| (key.to_string(), feature.clone())).collect();
        let list =
            |(key, steps): &(&str, Vec<_>)| (key.to_string(), FeatureList { steps: steps.clone() });
        let lists =
            (!lists.is_empty()).then(|| FeatureLists { map: lists.iter().map(list).collect() });
        Self { context: Some(Features { map }), lists }
    }

    /// What it has for a column, if no feature list has the name of a feature.
    pub fn datum(&self, name: &str) -> Datum {
        match self.lists.as_ref().and_then(|lists| lists.map.get(name)) {
            Some(list) => Datum::List(list.steps.iter().map(Feature::datum).collect()),
            None => (self.context.as_ref().and_then(|context| context.map.get(name)))
                .map_or(Datum::Null, Feature::datum),
        }
    }
}

pub fn example(features: &[(&str, Feature)]) -> Vec<u8> {
    sequence(features, &[])
}

pub fn sequence(context: &[(&str, Feature)], lists: &[(&str, Vec<Feature>)]) -> Vec<u8> {
    Example::new(context, lists).encode_to_vec()
}

fn with_checksum(bytes: &[u8]) -> Vec<u8> {
    let masked = crc32c::crc32c(bytes).rotate_left(17).wrapping_add(0xa282_ead8);
    [bytes, &masked.to_le_bytes()].concat()
}

pub fn header(length: u64) -> Vec<u8> {
    with_checksum(&length.to_le_bytes())
}

/// The bytes of a file.
pub fn framed(payloads: &[Vec<u8>]) -> Vec<u8> {
    let parts = payloads.iter().flat_map(|own| [header(own.len() as u64), with_checksum(own)]);
    parts.collect::<Vec<_>>().concat()
}

/// A field of any message, with bytes that need not make sense.
pub fn field(number: u8, parts: &[&[u8]]) -> Vec<u8> {
    let (mut out, bytes) = (vec![number << 3 | 2], parts.concat());
    prost::encode_length_delimiter(bytes.len(), &mut out).unwrap();
    [out, bytes].concat()
}
