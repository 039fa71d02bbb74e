//! A feature as slots. Whatever it has for a hidden slot, that slot is left blank.

use std::ops::Range;

use half::f16;

use super::{Codec, out_of_range};
use crate::Type;
use crate::io::Problem;
use crate::io::tfrecord::columns::{Shown, offset};
use crate::io::tfrecord::wire::{Feature, ListKind};
use crate::io::tfrecord::{Outcome, iso};
use crate::nested::{HostBatch, Layout};

pub fn check_kind(feature: &Feature, kinds: &[ListKind]) -> Outcome {
    if kinds.contains(&feature.kind) {
        return Ok(());
    }
    let names: Vec<_> = kinds.iter().map(|kind| kind.name()).collect();
    Err(Problem::unexpected(names.join(" or "), feature.kind.name()))
}

impl Codec {
    /// Gives `column` the values of its newest `slots`, for each of which `feature` has one.
    pub fn read(
        &self,
        feature: &Feature,
        column: &mut HostBatch,
        slots: Range<usize>,
        shown: &Shown,
    ) -> Outcome {
        check_kind(feature, self.kinds())?;
        let mut are_shown = slots.clone().map(|slot| shown.has(slot));
        let mut if_shown = || are_shown.next() == Some(true);
        match (self, &mut column.layout) {
            (Self::Enum(names), Layout::Values(out)) => feature.each_run(|name| {
                let code = if if_shown() { names.code(name) } else { Some(0) };
                let code = code.ok_or_else(|| Problem::bad_string("a name in the enum", name))?;
                out.extend(code.to_ne_bytes());
                Ok(())
            }),
            (Self::Time(schema, ty), Layout::Values(out)) if feature.kind == ListKind::Bytes => {
                feature.each_run(|text| {
                    push_integer(*ty, if if_shown() { iso::parse(schema, text)? } else { 0 }, out)
                })
            }
            (&(Self::Scalar(ty) | Self::Time(_, ty)), Layout::Values(out)) => {
                push_numbers(ty, feature, out)?;
                if !matches!(shown, Shown::All) {
                    let values = out[slots.start * ty.size()..].chunks_exact_mut(ty.size());
                    values.filter(|_| !if_shown()).for_each(|value| value.fill(0));
                }
                Ok(())
            }
            (_, Layout::List(offsets, item)) => feature.each_run(|string| {
                let Layout::Values(out) = &mut item.layout else { unreachable!("it has bytes") };
                let string = if if_shown() { string } else { &[] };
                if matches!(self, Self::Text) && str::from_utf8(string).is_err() {
                    return Err(Problem::bad_string("UTF-8", string));
                }
                item.len += string.len();
                offsets.push(offset(item.len)?);
                out.extend_from_slice(string);
                Ok(())
            }),
            _ => unreachable!("the codec is that of the column's schema"),
        }
    }
}

fn push_numbers(ty: Type, feature: &Feature, out: &mut Vec<u8>) -> Outcome {
    match (feature.kind, ty) {
        (ListKind::Int64, _) => feature.each_integer(|value| push_integer(ty, value, out)),
        (_, Type::F32) => feature.copy_floats(out),
        (_, Type::F16) => feature.each_float(|value| {
            let half = f16::from_f32(value);
            if half.is_finite() != value.is_finite() {
                return Err(out_of_range(value, ty));
            }
            out.extend(half.to_ne_bytes());
            Ok(())
        }),
        _ => feature.each_float(|value| {
            out.extend(f64::from(value).to_ne_bytes());
            Ok(())
        }),
    }
}

/// Adds `value` as a `ty`. A type of 64 bits takes its bits.
#[inline(always)]
fn push_integer(ty: Type, value: i64, out: &mut Vec<u8>) -> Outcome {
    macro_rules! push {
        ($own:ty) => {
            out.extend(<$own>::try_from(value).map_err(|_| out_of_range(value, ty))?.to_ne_bytes())
        };
    }
    match ty {
        Type::Bool if value > 1 => return Err(out_of_range(value, ty)),
        Type::Bool | Type::U8 => push!(u8),
        Type::U16 => push!(u16),
        Type::U32 => push!(u32),
        Type::I8 => push!(i8),
        Type::I16 => push!(i16),
        Type::I32 => push!(i32),
        _ => out.extend(value.to_ne_bytes()),
    }
    Ok(())
}
