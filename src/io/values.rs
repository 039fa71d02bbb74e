//! Files as values whose types are known only at run time.
//!
//! Everything here is generic, so that only a program that uses it compiles a parser for each type.

use std::panic::Location;
use std::path::Path;

use super::{Problem, entries, frostt, matrix_market, npy};
use crate::dynamic::{Data, Dynamic, Layout, Value};
use crate::error::SourceLine;
use crate::sparse::AnyTensor;
use crate::{Device, Error, Family, HostSparse, Pending, Result, Sparse, ValueType};

/// Calls a function with the Rust type that a [`ValueType`] stands for.
macro_rules! by_type {
    ($ty:expr, $at:expr, $function:ident $arguments:tt) => {{
        use $crate::Type::*;
        use $crate::ValueType::{Complex, Scalar};
        match $ty {
            Scalar(Bool) => $function::<bool> $arguments,
            Scalar(U8) => $function::<u8> $arguments,
            Scalar(U16) => $function::<u16> $arguments,
            Scalar(U32) => $function::<u32> $arguments,
            Scalar(U64) => $function::<u64> $arguments,
            Scalar(I8) => $function::<i8> $arguments,
            Scalar(I16) => $function::<i16> $arguments,
            Scalar(I32) => $function::<i32> $arguments,
            Scalar(I64) => $function::<i64> $arguments,
            Scalar(F16) => $function::<half::f16> $arguments,
            Scalar(F32) => $function::<f32> $arguments,
            Scalar(F64) => $function::<f64> $arguments,
            Complex(F32) => $function::<num_complex::Complex<f32>> $arguments,
            Complex(F64) => $function::<num_complex::Complex<f64>> $arguments,
            other => Err($crate::Error::type_mismatch("parts of f32 or f64", other, $at)),
        }
    }};
}
pub(super) use by_type;

/// A format that [`read_value`] and [`write_value`] know by the end of a file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// `.mtx` or `.mtx.gz`.
    MatrixMarket,
    /// `.tns` or `.tns.gz`.
    Frostt,
    /// `.npy`.
    Npy,
    /// `.npz`.
    #[cfg(feature = "npz")]
    Npz,
    /// `.arrow`, `.arrows`, `.feather` or `.ipc`.
    #[cfg(feature = "arrow")]
    Arrow,
    /// `.tfrecord` or `.tfrecords`, with or without `.gz`, or `.tfrec`.
    #[cfg(feature = "tfrecord")]
    TfRecord,
}

const ENDINGS: &[(FileFormat, &[&str])] = &[
    (FileFormat::MatrixMarket, &[".mtx", ".mtx.gz"]),
    (FileFormat::Frostt, &[".tns", ".tns.gz"]),
    (FileFormat::Npy, &[".npy"]),
    #[cfg(feature = "npz")]
    (FileFormat::Npz, &[".npz"]),
    #[cfg(feature = "arrow")]
    (FileFormat::Arrow, &[".arrow", ".arrows", ".feather", ".ipc"]),
    #[cfg(feature = "tfrecord")]
    (FileFormat::TfRecord, &[".tfrecord", ".tfrecord.gz", ".tfrecords", ".tfrecords.gz", ".tfrec"]),
];

impl FileFormat {
    /// The format that a name ends in, in any letter case, and before any `-00001-of-00008`.
    ///
    /// # Errors
    ///
    /// [`Error::Read`], which lists the endings, if it has none of them.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().to_string_lossy().to_lowercase());
        let name = without_shard(&name);
        let known =
            ENDINGS.iter().find(|(_, endings)| endings.iter().any(|own| name.ends_with(own)));
        known.map(|&(format, _)| format).ok_or_else(|| {
            let all = Vec::from_iter(ENDINGS.iter().flat_map(|(_, own)| *own).copied()).join(", ");
            let problem =
                Problem::unexpected(format!("a name that ends in one of {all}"), "another");
            Error::Read { path: path.into(), line: None, problem: problem.into() }
        })
    }

    /// The type of a file's values, or `None` for a format of records.
    ///
    /// # Errors
    ///
    /// [`Error::Open`], or [`Error::Read`] if the part that says so is malformed.
    pub fn value_type(self, path: impl AsRef<Path>) -> Result<Option<ValueType>> {
        Ok(Some(match self {
            Self::MatrixMarket => matrix_market::read_header(path)?.field.value_type(),
            Self::Frostt => frostt::value_type(path)?,
            Self::Npy => npy::read_header(path)?.value_type,
            #[cfg(feature = "npz")]
            Self::Npz => super::npz::read_header(path)?.value_type,
            #[cfg(feature = "arrow")]
            Self::Arrow => return Ok(None),
            #[cfg(feature = "tfrecord")]
            Self::TfRecord => return Ok(None),
        }))
    }
}

fn without_shard(name: &str) -> String {
    let digits = |own: char| own.is_ascii_digit();
    let unsharded = name.rsplit_once("-of-").and_then(|(before, after)| {
        Some(
            [before.trim_end_matches(digits).strip_suffix('-')?, after.trim_start_matches(digits)]
                .concat(),
        )
    });
    unsharded.unwrap_or_else(|| name.into())
}

/// Reads a file of any [format](FileFormat) onto a device, with the types that it has.
///
/// A sparse tensor is CSF, which for a matrix is CSR, or else COO if it has far more rows than
/// entries. A `.npy` file is a scalar, a flat array, or with more dimensions a tensor in a dense
/// format. Arrow gives a batch, and so does TFRecord, as plain features.
///
/// ```no_run
/// # let device = sprag::Device::auto()?;
/// let value = sprag::io::read_value(&device, "upload.npz")?;
/// let halved = value.map(|item| item / 2.0)?;
/// sprag::io::write_value("halved.mtx", &halved).wait()?;
/// # Ok::<(), sprag::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`FileFormat::of`] and of the format's own `read`.
#[track_caller]
pub fn read_value(device: &Device, path: impl AsRef<Path>) -> Result<Value> {
    #[track_caller]
    fn read<T: super::Value + Dynamic>(
        format: FileFormat,
        device: &Device,
        path: &Path,
        at: SourceLine,
    ) -> Result<Value> {
        match format {
            FileFormat::MatrixMarket => {
                assembled(device, &matrix_market::read_triplets::<T>(path)?)
            }
            FileFormat::Frostt => assembled(device, &frostt::read_triplets::<T>(path)?),
            #[cfg(feature = "npz")]
            FileFormat::Npz => assembled(device, &super::npz::read_triplets::<T>(path)?),
            _ => {
                let (shape, items) = npy::read::<T>(device, path)?;
                Ok(shaped(&shape, items.flat()?.clone(), at)?.of(T::ELEMENT_TYPE))
            }
        }
    }
    let (path, at) = (path.as_ref(), Location::caller());
    let format = FileFormat::of(path)?;
    match (format, format.value_type(path)?) {
        (_, Some(ty)) => by_type!(ty, at, read(format, device, path, at)),
        #[cfg(feature = "arrow")]
        (FileFormat::Arrow, _) => Value::new(super::arrow::read(device, path)?),
        #[cfg(feature = "tfrecord")]
        (FileFormat::TfRecord, _) => {
            Value::new(super::tfrecord::read(device, path, &super::tfrecord::Encoding::features())?)
        }
        _ => unreachable!("any other format has a type"),
    }
}

fn shaped(shape: &[usize], items: crate::array::Flat, at: SourceLine) -> Result<Data> {
    Ok(match shape {
        [] => Data::Scalar(items),
        [_] => Data::Flat(items),
        _ => Data::Sparse(AnyTensor::dense(shape, &items, at)?),
    })
}

#[track_caller]
pub(super) fn assembled<T: Dynamic>(device: &Device, tensor: &HostSparse<T>) -> Result<Value> {
    Value::new(Sparse::from_host(
        device,
        tensor,
        &entries::format_for(&tensor.shape, tensor.values.len()),
    )?)
}

/// Reads a value back, and writes it in the [format](FileFormat) that the name ends in.
///
/// A format of tensors takes a scalar, a flat array or a tensor, with no nulls. A sparse one leaves
/// out the zeros of a dense value, and `.npy` has every item. A format of records takes a batch of
/// structs, and TFRecord then has the encoding that suits its schema.
///
/// # Errors
///
/// [`Error::TypeMismatch`] for any other value, and those of the format's own `write`.
#[track_caller]
pub fn write_value(path: impl AsRef<Path>, value: &Value) -> Pending<()> {
    fn write<T: super::Value + Dynamic>(
        format: FileFormat,
        path: &Path,
        value: &Value,
    ) -> Result<Pending<()>> {
        let tensor = value.to::<Sparse<T>>()?;
        Ok(match format {
            FileFormat::MatrixMarket => matrix_market::write(path, &tensor, Default::default()),
            FileFormat::Frostt => frostt::write(path, &tensor),
            #[cfg(feature = "npz")]
            FileFormat::Npz => super::npz::write(path, &tensor),
            _ => npy::write(path, tensor.shape(), &tensor.to_dense()?),
        })
    }
    let (path, at) = (path.as_ref(), Location::caller());
    Pending::try_start(|| match FileFormat::of(path)? {
        #[cfg(feature = "arrow")]
        FileFormat::Arrow => Ok(super::arrow::write(path, &to_records(value, at)?)),
        #[cfg(feature = "tfrecord")]
        FileFormat::TfRecord => {
            let batch = to_records(value, at)?;
            Ok(super::tfrecord::write(
                path,
                &batch,
                &super::tfrecord::Encoding::suiting(batch.schema()),
            ))
        }
        format => {
            let tensor = to_tensor(value, format != FileFormat::Npy, at)?;
            by_type!(tensor.element(at)?.value, at, write(format, path, &tensor))
        }
    })
}

/// A value as a tensor, which if it `is_thinned` does not have a dense format.
fn to_tensor(value: &Value, is_thinned: bool, at: SourceLine) -> Result<Value> {
    let element = value.element_type().filter(|own| !own.is_nullable);
    let (tensor, element) = match (value.data(), element) {
        (Data::Sparse(tensor), Some(element)) => (tensor.clone(), element),
        (Data::Scalar(items) | Data::Flat(items), Some(element))
            if items.extent.count.is_none() =>
        {
            let shape = [items.extent.capacity as usize];
            (
                AnyTensor::dense(&shape[..usize::from(value.layout() == Layout::Flat)], items, at)?,
                element,
            )
        }
        _ => {
            let expected =
                "a tensor, a scalar, or a flat array whose length the host knows, with no nulls";
            return Err(value.mismatch(expected, at));
        }
    };
    if !is_thinned || !tensor.format().is(Family::Dense) {
        return Ok(Data::Sparse(tensor).of(element));
    }
    let format = entries::format_for(tensor.shape(), 0);
    Ok(Data::Sparse(tensor.prune(Some(&format), at)?).of(element))
}

#[cfg(any(feature = "arrow", feature = "tfrecord"))]
fn to_records(value: &Value, at: SourceLine) -> Result<crate::Batch> {
    match value.data() {
        Data::Nested(batch) if matches!(batch.schema().kind(), crate::nested::Kind::Struct(_)) => {
            Ok(batch.clone())
        }
        _ => Err(value.mismatch("a batch of structs", at)),
    }
}
