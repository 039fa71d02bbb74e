//! The items of a `.npy` file: their type, and their bytes.

use std::io::{self, Read, Write};

use half::f16;
use ndarray::{ArrayView, IxDyn, ShapeBuilder};

use super::header::{Dictionary, write_dictionary};
use crate::io::entries::{check_entry_count, reserve};
use crate::io::part::{Part, Wide};
use crate::io::problem::{Problem, excerpt};
use crate::io::value::stored_parts;
use crate::io::{Value, ValueType};
use crate::{ScalarType, Type};

/// The bytes that are converted at a time, which is a multiple of the size of any item.
const CHUNK: usize = 256 << 10;

/// How NumPy marks this machine's byte order, and the other.
const ORDERS: [char; 2] = if cfg!(target_endian = "little") { ['<', '>'] } else { ['>', '<'] };

const CODES: [(&str, ValueType); 14] = [
    ("b1", ValueType::Scalar(Type::Bool)),
    ("u1", ValueType::Scalar(Type::U8)),
    ("u2", ValueType::Scalar(Type::U16)),
    ("u4", ValueType::Scalar(Type::U32)),
    ("u8", ValueType::Scalar(Type::U64)),
    ("i1", ValueType::Scalar(Type::I8)),
    ("i2", ValueType::Scalar(Type::I16)),
    ("i4", ValueType::Scalar(Type::I32)),
    ("i8", ValueType::Scalar(Type::I64)),
    ("f2", ValueType::Scalar(Type::F16)),
    ("f4", ValueType::Scalar(Type::F32)),
    ("f8", ValueType::Scalar(Type::F64)),
    ("c8", ValueType::Complex(Type::F32)),
    ("c16", ValueType::Complex(Type::F64)),
];

impl Dictionary {
    pub(in crate::io) fn value_type(&self) -> Result<ValueType, Problem> {
        let code = self.descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(&self.descr);
        let known = CODES.iter().find(|known| known.0 == code).ok_or_else(|| {
            let found = format!("the dtype `{}`", excerpt(self.descr.as_bytes()));
            Problem::unexpected("booleans, or numbers with parts of up to 64 bits", found)
        })?;
        Ok(known.1)
    }
}

/// Reads a whole file: its shape, and its items in row-major order.
pub(in crate::io) fn read_array<T: Value>(
    reader: &mut dyn Read,
) -> Result<(Vec<usize>, Vec<T>), Problem> {
    let dictionary = Dictionary::read(reader)?;
    let mut items = read_items(reader, &dictionary)?;
    let Dictionary { shape, fortran_order, .. } = dictionary;
    let view = ArrayView::from_shape(IxDyn(&shape).set_f(fortran_order), &items)
        .map_err(|_| Problem::unexpected("a shape that memory can hold", format!("{shape:?}")))?;
    if !view.is_standard_layout() {
        items = view.iter().copied().collect();
    }
    Ok((shape, items))
}

fn read_items<T: Value>(reader: &mut dyn Read, of: &Dictionary) -> Result<Vec<T>, Problem> {
    let stored = of.value_type()?;
    stored.check_reads_as::<T>()?;
    let count = of.shape.iter().fold(1u64, |count, &size| count.saturating_mul(size as u64));
    let declared = check_entry_count(count)?;

    let part_size = stored.part().size();
    let item_size = part_size << u32::from(stored.is_complex());
    let mut data = reader.take(count * item_size as u64);
    let (mut values, mut chunk) = (Vec::new(), Vec::with_capacity(CHUNK));
    while data.by_ref().take(CHUNK as u64).read_to_end(&mut chunk)? > 0 {
        if of.descr.starts_with(ORDERS[1]) {
            chunk.chunks_exact_mut(part_size).for_each(<[u8]>::reverse);
        }
        reserve(&mut values, chunk.len() / item_size)?;
        // A file of the type asked for is worth a loop of its own, with no indirect call.
        if stored.part() == T::Part::TYPE {
            decode(
                chunk.chunks_exact(size_of::<T::Part>()).map(load::<T::Part>),
                stored,
                &mut values,
            )?;
        } else {
            decode(chunk.chunks_exact(part_size).map(loader(stored.part())), stored, &mut values)?;
        }
        chunk.clear();
    }
    if values.len() < declared as usize {
        return Err(Problem::TooFewEntries { found: values.len() as u32, declared });
    }
    // Reaching the end is also what makes an archive compare its checksum.
    if reader.take(1).read_to_end(&mut chunk)? > 0 {
        return Err(Problem::TooManyEntries { declared });
    }
    Ok(values)
}

fn loader(part: Type) -> fn(&[u8]) -> Wide {
    match part {
        Type::Bool => load::<bool>,
        Type::U8 => load::<u8>,
        Type::U16 => load::<u16>,
        Type::U32 => load::<u32>,
        Type::U64 => load::<u64>,
        Type::I8 => load::<i8>,
        Type::I16 => load::<i16>,
        Type::I32 => load::<i32>,
        Type::I64 => load::<i64>,
        Type::F16 => load::<f16>,
        Type::F32 => load::<f32>,
        Type::F64 => load::<f64>,
    }
}

#[inline(always)]
fn load<S: Part>(bytes: &[u8]) -> Wide {
    S::from_stored(bytemuck::pod_read_unaligned(bytes)).widen()
}

/// Appends an item for each of `parts`, or for each two if the file is complex.
fn decode<T: Value>(
    mut parts: impl Iterator<Item = Wide>,
    stored: ValueType,
    values: &mut Vec<T>,
) -> Result<(), Problem> {
    let narrow = |wide| {
        T::Part::narrow(wide).ok_or_else(|| Problem::ValueOutOfRange {
            found: match wide {
                Wide::Integer(integer) => integer.to_string(),
                Wide::Real(real) => format!("{real:e}"),
            },
            target: T::Part::TYPE,
        })
    };
    while let Some(re) = parts.next() {
        let im = if stored.is_complex() { parts.next() } else { Some(Wide::Integer(0)) };
        let Some(im) = im else { break };
        values.push(T::from_parts(narrow(re)?, narrow(im)?));
    }
    Ok(())
}

/// Writes a whole file, given its items in row-major order.
pub(in crate::io) fn write_array<T: Value>(
    writer: &mut dyn Write,
    shape: &[usize],
    items: &[T],
) -> io::Result<()> {
    let code = CODES.iter().find(|known| known.1 == T::VALUE_TYPE).map_or("", |known| known.0);
    let order = if size_of::<T>() == 1 { '|' } else { ORDERS[0] };
    write_dictionary(writer, &format!("{order}{code}"), shape)?;
    let mut writer = io::BufWriter::with_capacity(CHUNK, writer);
    for part in items.iter().copied().flat_map(stored_parts) {
        writer.write_all(bytemuck::bytes_of(&part.to_stored()))?;
    }
    writer.into_inner().map_err(io::IntoInnerError::into_error)?;
    Ok(())
}
