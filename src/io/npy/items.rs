//! The items of a `.npy` file: their type, and their bytes.

use std::io::{self, Read, Write};

use half::f16;
use ndarray::{ArrayD, IxDyn, ShapeBuilder};

use super::header::{Dictionary, write_dictionary};
use crate::io::entries::{check_entry_count, reserve};
use crate::io::part::Part;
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

/// Reads a whole file. The array is in row-major order, whatever the file's.
pub(in crate::io) fn read_array<T: Value>(mut reader: impl Read) -> Result<ArrayD<T>, Problem> {
    let dictionary = Dictionary::read(&mut reader)?;
    let values = read_items(reader, &dictionary)?;
    let shape = IxDyn(&dictionary.shape).set_f(dictionary.fortran_order);
    let array = ArrayD::from_shape_vec(shape, values).map_err(|_| {
        Problem::unexpected("a shape that memory can hold", format!("{:?}", dictionary.shape))
    })?;
    Ok(if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() })
}

fn read_items<T: Value>(mut reader: impl Read, of: &Dictionary) -> Result<Vec<T>, Problem> {
    let stored = of.value_type()?;
    stored.check_reads_as::<T>()?;
    let count = of.shape.iter().fold(1u64, |count, &size| count.saturating_mul(size as u64));
    let declared = check_entry_count(count)?;

    let part_size = stored.part().size();
    let item_size = part_size << u32::from(stored.is_complex());
    let mut data = reader.by_ref().take(count * item_size as u64);
    let (mut values, mut chunk) = (Vec::new(), Vec::with_capacity(CHUNK));
    while data.by_ref().take(CHUNK as u64).read_to_end(&mut chunk)? > 0 {
        if of.descr.starts_with(ORDERS[1]) {
            chunk.chunks_exact_mut(part_size).for_each(<[u8]>::reverse);
        }
        reserve(&mut values, chunk.len() / item_size)?;
        decoder(stored.part())(&chunk, stored.is_complex(), &mut values)?;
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

type Decoder<T> = fn(&[u8], bool, &mut Vec<T>) -> Result<(), Problem>;

fn decoder<T: Value>(part: Type) -> Decoder<T> {
    match part {
        Type::Bool => decode::<bool, T>,
        Type::U8 => decode::<u8, T>,
        Type::U16 => decode::<u16, T>,
        Type::U32 => decode::<u32, T>,
        Type::U64 => decode::<u64, T>,
        Type::I8 => decode::<i8, T>,
        Type::I16 => decode::<i16, T>,
        Type::I32 => decode::<i32, T>,
        Type::I64 => decode::<i64, T>,
        Type::F16 => decode::<f16, T>,
        Type::F32 => decode::<f32, T>,
        Type::F64 => decode::<f64, T>,
    }
}

/// Appends the items in `bytes`, which are each an `S`, or two if they are complex.
fn decode<S: Part, T: Value>(
    bytes: &[u8],
    is_complex: bool,
    values: &mut Vec<T>,
) -> Result<(), Problem> {
    let mut parts = bytes.chunks_exact(S::TYPE.size()).map(|bytes| {
        let stored = S::from_stored(bytemuck::pod_read_unaligned(bytes));
        T::Part::narrow(stored.widen()).ok_or(stored)
    });
    let out_of_range =
        |stored| Problem::ValueOutOfRange { found: format!("{stored:?}"), target: T::Part::TYPE };
    while let Some(re) = parts.next() {
        let im = if is_complex { parts.next() } else { Some(Ok(T::Part::default())) };
        let Some(im) = im else { break };
        values.push(T::from_parts(re.map_err(out_of_range)?, im.map_err(out_of_range)?));
    }
    Ok(())
}

/// Writes a whole file, given its items in row-major order.
pub(in crate::io) fn write_array<T: Value>(
    mut writer: impl Write,
    shape: &[usize],
    items: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    let code = CODES.iter().find(|known| known.1 == T::VALUE_TYPE).map_or("", |known| known.0);
    let order = if size_of::<T>() == 1 { '|' } else { ORDERS[0] };
    write_dictionary(&mut writer, &format!("{order}{code}"), shape)?;
    let mut writer = io::BufWriter::with_capacity(CHUNK, writer);
    for part in items.into_iter().flat_map(stored_parts) {
        writer.write_all(bytemuck::bytes_of(&part.to_stored()))?;
    }
    writer.into_inner().map_err(io::IntoInnerError::into_error)?;
    Ok(())
}
