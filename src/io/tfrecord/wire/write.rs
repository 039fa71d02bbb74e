//! Writing messages in one pass, from the outside in.

use prost::encoding::{WireType, encode_key, encode_varint, encoded_len_varint};

use super::{ITEM, KEY, ListKind, Map, VALUE};
use crate::io::tfrecord::Outcome;

/// Adds a field whose bytes are what `fill` adds.
#[inline]
fn put_part<T>(out: &mut Vec<u8>, number: u32, fill: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    encode_key(number, WireType::LengthDelimited, out);
    // Most lengths take one byte. Moving the others' parts costs less than measuring every part.
    out.push(0);
    let start = out.len();
    let filled = fill(out);
    let (end, length) = (out.len(), (out.len() - start) as u64);
    let more = encoded_len_varint(length) - 1;
    if more > 0 {
        out.resize(end + more, 0);
        out.copy_within(start..end, start + more);
    }
    encode_varint(length, &mut &mut out[start - 1..]);
    filled
}

pub fn put_map(out: &mut Vec<u8>, map: Map, fill: impl FnOnce(&mut Vec<u8>) -> Outcome) -> Outcome {
    put_part(out, map as u32, fill)
}

/// Adds an entry to a map, or a step to a feature list.
pub fn put_item(out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>) -> Outcome) -> Outcome {
    put_part(out, ITEM, fill)
}

/// Adds an entry whose value is what `fill` adds, and names it in any problem.
pub fn put_entry(
    out: &mut Vec<u8>,
    key: &str,
    fill: impl FnOnce(&mut Vec<u8>) -> Outcome,
) -> Outcome {
    put_item(out, |out| {
        put_part(out, KEY, |out| out.extend_from_slice(key.as_bytes()));
        put_part(out, VALUE, fill).map_err(|problem| problem.in_feature(key))
    })
}

fn put_packed<T>(
    out: &mut Vec<u8>,
    kind: ListKind,
    values: impl ExactSizeIterator<Item = T>,
    put: impl Fn(T, &mut Vec<u8>),
) {
    put_part(out, kind as u32, |out| {
        if values.len() > 0 {
            put_part(out, ITEM, |out| values.for_each(|value| put(value, out)));
        }
    });
}

/// Makes the feature that is being written an `int64_list`.
pub fn put_integers(out: &mut Vec<u8>, values: impl ExactSizeIterator<Item = i64>) {
    put_packed(out, ListKind::Int64, values, |value, out| encode_varint(value as u64, out));
}

/// Makes it a `float_list`.
pub fn put_floats(out: &mut Vec<u8>, values: impl ExactSizeIterator<Item = f32>) {
    put_packed(out, ListKind::Float, values, |value, out| out.extend(value.to_le_bytes()));
}

/// Makes it a `bytes_list`.
pub fn put_strings<'a>(out: &mut Vec<u8>, values: impl Iterator<Item = &'a [u8]>) {
    put_part(out, ListKind::Bytes as u32, |out| {
        values.for_each(|value| put_part(out, ITEM, |out| out.extend_from_slice(value)));
    });
}
