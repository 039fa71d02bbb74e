//! Random schemas, and random rows for them.

use fastrand::Rng;
use half::f16;
use sprag::nested::{Batch, Datum, Dictionary, Field, HostBatch, Kind, Schema};
use sprag::{Device, Result, Type};

const LEAVES: &str = "unit bool u8 u16 u32 u64 i8 i16 i32 i64 f16 f32 f64 text text bytes id date \
    date(ms) time(s) time(ms) time(us) time(ns) datetime(s) datetime(ns,UTC) \
    datetime(us,\"Europe/Paris\") duration(ms) opaque(mine,3) opaque(\"Interval(DayTime)\",8) enum(red,green,\"\")";

/// Names that a careless scheme of keys would confuse.
const NAMES: [&str; 14] = [
    "a",
    "b",
    "a/b",
    "values",
    "_1",
    "_0",
    "",
    "a#mask",
    "a\\",
    "key",
    "value",
    "矢 \"q\"\n",
    "item",
    "/",
];

pub fn parse(text: &str) -> Schema {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

pub fn upload(
    device: &Device,
    schema: &Schema,
    rows: &[impl Into<Datum> + Clone],
) -> Result<Batch> {
    Batch::from_host(device, &HostBatch::from_rows(schema, rows.to_vec())?)
}

pub fn read(batch: &Batch) -> Result<Vec<Datum>> {
    Ok(batch.read_host().wait()?.rows().collect())
}

/// A struct of fields that are up to `depth` deep.
pub fn record(rng: &mut Rng, depth: usize) -> Schema {
    Schema::new(Kind::Struct(fields(rng, 1, depth))).unwrap()
}

fn fields(rng: &mut Rng, least: usize, depth: usize) -> Vec<Field> {
    let mut names = NAMES;
    rng.shuffle(&mut names);
    names[..rng.usize(least..=4)].iter().map(|&name| Field::new(name, schema(rng, depth))).collect()
}

pub fn schema(rng: &mut Rng, depth: usize) -> Schema {
    let below = depth.saturating_sub(1);
    let kind = match rng.u32(if depth == 0 { 0..8 } else { 0..20 }) {
        0..7 => {
            parse(rng.choice(LEAVES.split_whitespace().collect::<Vec<_>>()).unwrap()).kind().clone()
        }
        7 => {
            // It may repeat an entry, and have a null one.
            let entry = parse(rng.choice(["?text", "?i64", "text", "bytes"]).unwrap());
            let len = rng.usize(1..5);
            Kind::Enum(Dictionary::new(batch(rng, &entry, len)))
        }
        8..12 => Kind::List(schema(rng, below)),
        12..15 => Kind::Struct(fields(rng, 0, below)),
        15..17 => Kind::Union(fields(rng, 1, below)),
        17 => Kind::Map(parse(rng.choice(["text", "i32"]).unwrap()), schema(rng, below)),
        _ => Kind::Array(schema(rng, below), rng.u32(0..4)),
    };
    let schema = Schema::new(kind).unwrap();
    if rng.u32(..5) < 2 { schema.optional() } else { schema }
}

pub fn batch(rng: &mut Rng, schema: &Schema, len: usize) -> HostBatch {
    HostBatch::from_rows(schema, rows(rng, schema, len)).unwrap()
}

pub fn rows(rng: &mut Rng, schema: &Schema, len: usize) -> Vec<Datum> {
    (0..len).map(|_| datum(rng, schema)).collect()
}

/// Text with long shared beginnings, and zero bytes.
pub fn text(rng: &mut Rng) -> String {
    let pieces = ["a", "b", "\0", "é", "矢", "abcdefg"];
    (0..rng.usize(..4)).map(|_| rng.choice(pieces).unwrap()).collect()
}

pub fn datum(rng: &mut Rng, schema: &Schema) -> Datum {
    let field = |rng: &mut Rng, own: &Field| (own.name.clone(), datum(rng, &own.schema));
    let len = rng.usize(..4);
    match schema.kind() {
        Kind::Unit => Datum::Unit,
        Kind::Text => text(rng).into(),
        Kind::Bytes | Kind::Id => Datum::Bytes((0..len).map(|_| rng.u8(..)).collect()),
        Kind::Enum(dictionary) => rng.choice(dictionary.entries().rows()).unwrap(),
        Kind::Struct(fields) => Datum::record(fields.iter().map(|own| field(rng, own))),
        Kind::Union(variants) => {
            let variant = rng.choice(variants).unwrap();
            Datum::variant(&variant.name, datum(rng, &variant.schema))
        }
        Kind::Optional(_) if len == 0 => Datum::Null,
        Kind::Optional(inner) => datum(rng, inner),
        Kind::List(item) => rows(rng, item, len).into(),
        Kind::Array(item, len) => rows(rng, item, *len as usize).into(),
        Kind::Opaque(_, len) => Vec::from_iter((0..*len).map(|_| rng.u8(..))).into(),
        Kind::Map(key, value) => Datum::List(
            (0..len)
                .map(|_| Datum::record([("key", datum(rng, key)), ("value", datum(rng, value))]))
                .collect(),
        ),
        _ => scalar(rng, schema.signature()[0].ty),
    }
}

/// Any bits, small numbers, or the ends of the range.
fn scalar(rng: &mut Rng, ty: Type) -> Datum {
    let top = 1u64 << (8 * ty.size() - 1);
    let bits = [rng.u64(..), rng.u64(..), rng.u64(..3), u64::MAX, top, top - 1][rng.usize(..6)];
    match ty {
        Type::Bool => rng.bool().into(),
        Type::U8 => (bits as u8).into(),
        Type::U16 => (bits as u16).into(),
        Type::U32 => (bits as u32).into(),
        Type::U64 => bits.into(),
        Type::I8 => (bits as i8).into(),
        Type::I16 => (bits as i16).into(),
        Type::I32 => (bits as i32).into(),
        Type::I64 => (bits as i64).into(),
        Type::F16 => f16::from_bits(bits as u16).into(),
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits).into(),
    }
}
