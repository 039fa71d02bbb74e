//! Reading messages in place. Unknown fields are skipped. A message that comes twice is merged with
//! itself, which protobuf defines as joining its bytes.

use std::borrow::Cow;

use prost::DecodeError;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

use super::{ITEM, KEY, ListKind, Map, VALUE};
use crate::io::Problem;
use crate::io::tfrecord::Outcome;

#[cold]
fn malformed(_: DecodeError) -> Problem {
    Problem::MalformedExample
}

/// Takes a varint. Most are short, and prost's decoder is too large to be inlined.
#[inline(always)]
fn take_varint(rest: &mut &[u8]) -> Result<u64, DecodeError> {
    let (value, size) = match **rest {
        [low @ ..0x80, ..] => (u64::from(low), 1),
        [low, high @ ..0x80, ..] => (u64::from(low & 0x7f) | u64::from(high) << 7, 2),
        _ => return decode_varint(rest),
    };
    *rest = &rest[size..];
    Ok(value)
}

/// A field's number, its type, and the bytes of its value.
type Field<'a> = (u32, WireType, &'a [u8]);

/// Takes a field from the start of `rest`.
#[inline(always)]
fn take_field<'a>(rest: &mut &'a [u8]) -> Result<Field<'a>, DecodeError> {
    // Nearly every field is a short one with a length, and has the number 1, 2 or 3.
    if let [key @ (0x0a | 0x12 | 0x1a), length @ ..0x80, ref tail @ ..] = **rest
        && let Some((value, after)) = tail.split_at_checked(length.into())
    {
        *rest = after;
        return Ok(((key >> 3).into(), WireType::LengthDelimited, value));
    }
    take_any_field(rest)
}

fn take_any_field<'a>(rest: &mut &'a [u8]) -> Result<Field<'a>, DecodeError> {
    let (number, wire_type) = decode_key(rest)?;
    let start = *rest;
    if wire_type == WireType::LengthDelimited
        && let Ok(length) = usize::try_from(decode_varint(rest)?)
        && let Some(value) = rest.split_off(..length)
    {
        return Ok((number, wire_type, value));
    }
    // This also reports a length that runs past the end.
    let mut after = start;
    skip_field(wire_type, number, &mut after, DecodeContext::default())?;
    *rest = after;
    Ok((number, wire_type, &start[..start.len() - after.len()]))
}

/// Visits the number and the bytes of each field that could be a message or a string.
#[inline(always)]
fn each_part<'a>(
    mut message: &'a [u8],
    mut visit: impl FnMut(u32, &'a [u8]) -> Outcome,
) -> Outcome {
    while !message.is_empty() {
        let (number, wire_type, value) = take_field(&mut message).map_err(malformed)?;
        if wire_type == WireType::LengthDelimited {
            visit(number, value)?;
        }
    }
    Ok(())
}

/// Visits each entry of a map, or each step of a feature list.
#[inline(always)]
pub fn each_item<'a>(message: &'a [u8], mut visit: impl FnMut(&'a [u8]) -> Outcome) -> Outcome {
    each_part(message, |number, item| if number == ITEM { visit(item) } else { Ok(()) })
}

#[inline(always)]
fn merge<'a>(message: &mut Cow<'a, [u8]>, more: &'a [u8]) {
    match message {
        Cow::Borrowed([]) => *message = more.into(),
        _ => message.to_mut().extend_from_slice(more),
    }
}

/// Visits the map, key and value of each entry of a record.
#[inline]
pub fn each_entry<'a>(
    record: &'a [u8],
    mut visit: impl FnMut(Map, &'a [u8], Cow<'a, [u8]>),
) -> Outcome {
    each_part(record, |number, entries| {
        let maps = [Map::Features, Map::FeatureLists];
        let Some(&map) = maps.get(number as usize - 1) else { return Ok(()) };
        each_item(entries, |entry| {
            let (mut key, mut value) = (&[][..], Cow::Borrowed(&[][..]));
            each_part(entry, |number, part| {
                match number {
                    KEY => key = part,
                    VALUE => merge(&mut value, part),
                    _ => {}
                }
                Ok(())
            })?;
            visit(map, key, value);
            Ok(())
        })
    })
}

/// A feature that has a kind.
pub struct Feature<'a> {
    pub kind: ListKind,
    list: Cow<'a, [u8]>,
}

impl<'a> Feature<'a> {
    /// The feature in `message`, unless it has no kind.
    #[inline(always)]
    pub fn parse(message: &'a [u8]) -> Outcome<Option<Self>> {
        let mut feature = None::<Self>;
        each_part(message, |number, list| {
            let kinds = [ListKind::Bytes, ListKind::Float, ListKind::Int64];
            match (kinds.get(number as usize - 1), &mut feature) {
                (Some(&kind), Some(own)) if own.kind == kind => merge(&mut own.list, list),
                (Some(&kind), _) => feature = Some(Self { kind, list: list.into() }),
                (None, _) => {}
            }
            Ok(())
        })?;
        Ok(feature)
    }

    /// Visits each string, or each run of numbers. One that is not packed is a run of its own.
    #[inline(always)]
    pub fn each_run(&self, mut visit: impl FnMut(&[u8]) -> Outcome) -> Outcome {
        let mut rest = &self.list[..];
        while !rest.is_empty() {
            let (number, wire_type, run) = take_field(&mut rest).map_err(malformed)?;
            let is_whole = match (self.kind, wire_type) {
                _ if number != ITEM => continue,
                (ListKind::Float, WireType::LengthDelimited) => run.len() % 4 == 0,
                (_, WireType::LengthDelimited)
                | (ListKind::Float, WireType::ThirtyTwoBit)
                | (ListKind::Int64, WireType::Varint) => true,
                _ => false,
            };
            if !is_whole {
                return Err(Problem::MalformedExample);
            }
            visit(run)?;
        }
        Ok(())
    }

    /// The number of values.
    #[inline]
    pub fn count(&self) -> Outcome<usize> {
        let mut count = 0;
        self.each_run(|run| {
            count += match self.kind {
                ListKind::Bytes => 1,
                ListKind::Float => run.len() / 4,
                ListKind::Int64 => run.iter().filter(|&&byte| byte < 0x80).count(),
            };
            Ok(())
        })?;
        Ok(count)
    }

    /// Visits each value of an `int64_list`.
    #[inline(always)]
    pub fn each_integer(&self, mut visit: impl FnMut(i64) -> Outcome) -> Outcome {
        self.each_run(|mut run| {
            while !run.is_empty() {
                visit(take_varint(&mut run).map_err(malformed)? as i64)?;
            }
            Ok(())
        })
    }

    /// Visits each value of a `float_list`.
    pub fn each_float(&self, mut visit: impl FnMut(f32) -> Outcome) -> Outcome {
        self.each_run(|run| {
            run.as_chunks().0.iter().try_for_each(|&bytes| visit(f32::from_le_bytes(bytes)))
        })
    }

    /// Adds the values of a `float_list` as native bytes.
    #[inline]
    pub fn copy_floats(&self, out: &mut Vec<u8>) -> Outcome {
        self.each_run(|run| {
            let start = out.len();
            out.extend_from_slice(run);
            if cfg!(target_endian = "big") {
                out[start..].chunks_exact_mut(4).for_each(<[u8]>::reverse);
            }
            Ok(())
        })
    }
}
