//! Slots as a feature.

use std::ops::Range;

use bytemuck::{Pod, pod_read_unaligned};
use half::f16;

use super::{Codec, Doubles, out_of_range};
use crate::Type;
use crate::io::tfrecord::Outcome;
use crate::io::tfrecord::columns::Shown;
use crate::io::tfrecord::wire::{put_floats, put_integers, put_strings};
use crate::nested::HostBatch;

impl Codec {
    /// Makes some slots of `column` the values of the feature that is being written.
    pub fn write(
        &self,
        column: &HostBatch,
        slots: Range<usize>,
        shown: &Shown,
        doubles: Doubles,
        out: &mut Vec<u8>,
    ) -> Outcome {
        match *self {
            Self::Text | Self::Bytes => put_strings(out, slots.map(|slot| column.string(slot))),
            Self::Enum(ref names) => {
                let name = |slot| if shown.has(slot) { names.name(column.code(slot)) } else { &[] };
                put_strings(out, slots.map(name));
            }
            Self::Scalar(ty) | Self::Time(_, ty) => {
                let bytes = column.layout.scalars().expect("the column has scalars");
                put_scalars(
                    ty,
                    &bytes[slots.start * ty.size()..slots.end * ty.size()],
                    doubles,
                    out,
                )?;
            }
        }
        Ok(())
    }
}

fn put_scalars(ty: Type, bytes: &[u8], doubles: Doubles, out: &mut Vec<u8>) -> Outcome {
    match ty {
        Type::Bool | Type::U8 => put_integers(out, each::<u8>(bytes).map(i64::from)),
        Type::U16 => put_integers(out, each::<u16>(bytes).map(i64::from)),
        Type::U32 => put_integers(out, each::<u32>(bytes).map(i64::from)),
        Type::I8 => put_integers(out, each::<i8>(bytes).map(i64::from)),
        Type::I16 => put_integers(out, each::<i16>(bytes).map(i64::from)),
        Type::I32 => put_integers(out, each::<i32>(bytes).map(i64::from)),
        Type::F16 => put_floats(out, each::<f16>(bytes).map(f32::from)),
        Type::F32 => put_floats(out, each(bytes)),
        Type::F64 if doubles == Doubles::Narrowed => {
            let overflows = |value: &f64| value.is_finite() && (*value as f32).is_infinite();
            if let Some(value) = each(bytes).find(overflows) {
                return Err(out_of_range(value, Type::F32));
            }
            put_floats(out, each::<f64>(bytes).map(|value| value as f32));
        }
        Type::I64 | Type::U64 | Type::F64 => put_integers(out, each(bytes)),
    }
    Ok(())
}

fn each<T: Pod>(bytes: &[u8]) -> impl ExactSizeIterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned)
}
