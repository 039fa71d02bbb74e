//! Loads a file onto the device and writes it out again, in formats chosen by their extensions.
//!
//! Values keep their type. With no files, it takes a small matrix through every format.

mod common;

use std::path::Path;

use common::Outcome;
use serde_json::{Value as Json, json};
use sprag::half::f16;
use sprag::io::{Value, ValueType, frostt, matrix_market, npy, npz};
use sprag::num_complex::Complex;
use sprag::{Array, Device, Format, HostSparse, Sparse, Type};

const EXTENSIONS: &str = ".mtx, .mtx.gz, .tns, .tns.gz, .npz or .npy";

// Without these limits, a tiny file could ask for tens of gigabytes.
const MOST_CSR_ROWS: usize = 1 << 26;
const MOST_DENSE_ITEMS: usize = 1 << 28;

fn main() -> std::process::ExitCode {
    let usage = format!("convert IN OUT [--json], where each name ends in {EXTENSIONS}");
    common::main(&usage, |device, mut arguments| {
        let json = arguments.contains("--json");
        let report = match &common::files(arguments, 2)?[..] {
            [] => demonstrate(device)?,
            [input, output] => convert(device, File::new(input)?, File::new(output)?)?,
            _ => return Err("expected a file to write as well; see --help".into()),
        };
        common::print(&report, json)
    })
}

#[derive(Clone, Copy)]
enum File<'a> {
    MatrixMarket(&'a Path),
    Frostt(&'a Path),
    Npz(&'a Path),
    Npy(&'a Path),
}

enum Tensor<T> {
    Sparse(Sparse<T>),
    Dense(Vec<usize>, Array<T>),
}

fn convert(device: &Device, input: File, output: File) -> Outcome<Json> {
    let value_type = input.value_type()?;
    let copy = match value_type {
        ValueType::Scalar(Type::Bool) => copy::<bool>,
        ValueType::Scalar(Type::U8) => copy::<u8>,
        ValueType::Scalar(Type::U16) => copy::<u16>,
        ValueType::Scalar(Type::U32) => copy::<u32>,
        ValueType::Scalar(Type::U64) => copy::<u64>,
        ValueType::Scalar(Type::I8) => copy::<i8>,
        ValueType::Scalar(Type::I16) => copy::<i16>,
        ValueType::Scalar(Type::I32) => copy::<i32>,
        ValueType::Scalar(Type::I64) => copy::<i64>,
        ValueType::Scalar(Type::F16) => copy::<f16>,
        ValueType::Scalar(Type::F32) => copy::<f32>,
        ValueType::Scalar(_) => copy::<f64>,
        ValueType::Complex(Type::F32) => copy::<Complex<f32>>,
        ValueType::Complex(_) => copy::<Complex<f64>>,
    };
    if device.supports(value_type.part()) {
        return copy(device, input, output);
    }
    eprintln!("this device has no {value_type}, so the CPU backend takes over");
    copy(&Device::cpu(), input, output)
}

fn copy<T: Value>(device: &Device, input: File, output: File) -> Outcome<Json> {
    let tensor = input.read::<T>(device)?;
    let shape = tensor.shape().to_vec();
    output.write(tensor)?;
    let file = output.path().display().to_string();
    Ok(json!({ "file": file, "shape": shape, "type": T::VALUE_TYPE.to_string() }))
}

impl<'a> File<'a> {
    fn new(path: &'a Path) -> Outcome<Self> {
        let name = path.to_string_lossy().to_lowercase();
        match name.rsplit('.').collect::<Vec<_>>()[..] {
            ["mtx", _, ..] | ["gz", "mtx", _, ..] => Ok(Self::MatrixMarket(path)),
            ["tns", _, ..] | ["gz", "tns", _, ..] => Ok(Self::Frostt(path)),
            ["npz", _, ..] => Ok(Self::Npz(path)),
            ["npy", _, ..] => Ok(Self::Npy(path)),
            _ => {
                Err(format!("{}: expected a name that ends in {EXTENSIONS}", path.display()).into())
            }
        }
    }

    fn path(self) -> &'a Path {
        let (Self::MatrixMarket(path) | Self::Frostt(path) | Self::Npz(path) | Self::Npy(path)) =
            self;
        path
    }

    fn value_type(self) -> sprag::Result<ValueType> {
        Ok(match self {
            Self::MatrixMarket(path) => matrix_market::read_header(path)?.field.value_type(),
            Self::Frostt(path) => frostt::value_type(path)?,
            Self::Npz(path) => npz::read_header(path)?.value_type,
            Self::Npy(path) => npy::read_header(path)?.value_type,
        })
    }

    fn read<T: Value>(self, device: &Device) -> sprag::Result<Tensor<T>> {
        let entries = match self {
            Self::MatrixMarket(path) => matrix_market::read_triplets(path)?,
            Self::Frostt(path) => frostt::read_triplets(path)?,
            Self::Npz(path) => npz::read_triplets(path)?,
            Self::Npy(path) => {
                return npy::read(device, path).map(|(shape, items)| Tensor::Dense(shape, items));
            }
        };
        Sparse::from_host(device, &entries, &format_for(&entries.shape)).map(Tensor::Sparse)
    }

    fn write<T: Value>(self, tensor: Tensor<T>) -> Outcome {
        match self {
            Self::MatrixMarket(path) => {
                matrix_market::write(path, &tensor.into_sparse()?, Default::default()).wait()?;
            }
            Self::Frostt(path) => frostt::write(path, &tensor.into_sparse()?).wait()?,
            Self::Npz(path) => npz::write(path, &tensor.into_sparse()?).wait()?,
            Self::Npy(path) => npy::write(path, tensor.shape(), &tensor.to_dense()?).wait()?,
        }
        Ok(())
    }
}

impl<T: Value> Tensor<T> {
    fn shape(&self) -> &[usize] {
        match self {
            Self::Sparse(tensor) => tensor.shape(),
            Self::Dense(shape, _) => shape,
        }
    }

    fn into_sparse(self) -> sprag::Result<Sparse<T>> {
        match self {
            Self::Sparse(tensor) => Ok(tensor),
            Self::Dense(shape, items) => Sparse::from_dense(&shape, &items, &format_for(&shape)),
        }
    }

    fn to_dense(&self) -> Outcome<Array<T>> {
        let shape = self.shape();
        let items = shape.iter().fold(1, |items: usize, &size| items.saturating_mul(size));
        match self {
            Self::Dense(_, items) => Ok(items.clone()),
            Self::Sparse(tensor) if items <= MOST_DENSE_ITEMS => Ok(tensor.to_dense()?),
            Self::Sparse(_) => Err(format!(
                "a dense array of shape {shape:?} has over {MOST_DENSE_ITEMS} items; write .npz instead"
            )
            .into()),
        }
    }
}

/// CSR is what SciPy's users expect of a matrix, but it takes memory for every row.
fn format_for(shape: &[usize]) -> Format {
    match shape {
        [..=MOST_CSR_ROWS, _] => Format::csr(),
        _ => Format::coo(shape.len()),
    }
}

fn demonstrate(device: &Device) -> Outcome<Json> {
    let folder = tempfile::tempdir()?;
    let paths =
        ["a.mtx", "a.tns.gz", "a.npy", "a.npz", "b.mtx"].map(|name| folder.path().join(name));
    let coordinates = vec![vec![0, 1, 1], vec![2, 0, 1]];
    let matrix = HostSparse { shape: vec![3, 4], coordinates, values: vec![0.1, -2.0, 3e300] };
    matrix_market::write_triplets(&paths[0], &matrix, Default::default())?;
    let mut report = Json::Null;
    for [input, output] in paths.array_windows() {
        report = convert(device, File::new(input)?, File::new(output)?)?;
    }
    eprint!("after .tns.gz, .npy and .npz:\n{}", std::fs::read_to_string(&paths[4])?);
    Ok(report)
}
