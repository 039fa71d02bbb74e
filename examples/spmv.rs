//! Reads a Matrix Market file and multiplies the matrix by the vector `x[j] = 1 + (j mod 7) / 8`.
//!
//! With no file, it assembles the Laplacian of a grid on the device.

mod common;

use std::path::Path;

use serde_json::{Value, json};
use sprag::io::{self, matrix_market};
use sprag::num_complex::Complex;
use sprag::{Array, Device, Family, Field, Format, Number, ScalarType, Sparse, Type, lit};

const USAGE: &str = "spmv [FILE.mtx] [--format csr|csc|coo|dcsr|dense] [--f32] [--json]";

fn main() -> std::process::ExitCode {
    common::main(USAGE, |device, mut arguments| {
        let (json, f32) = (arguments.contains("--json"), arguments.contains("--f32"));
        let format = arguments.opt_value_from_fn("--format", format)?.unwrap_or_else(Format::csr);
        let file = common::files(arguments, 1)?.pop();
        // A pipe can be read only once, so it is taken to be real.
        let header = file
            .as_ref()
            .filter(|own| own.is_file())
            .map(matrix_market::read_header)
            .transpose()?;
        let is_complex = header.is_some_and(|own| own.field == matrix_market::Field::Complex);
        let spmv = match (is_complex, f32 || !device.supports(Type::F64)) {
            (false, true) => spmv::<f32>,
            (false, false) => spmv::<f64>,
            (true, true) => spmv::<Complex<f32>>,
            (true, false) => spmv::<Complex<f64>>,
        };
        common::print(&spmv(device, file.as_deref(), &format)?, json)
    })
}

fn format(name: &str) -> Result<Format, &'static str> {
    match &*name.to_lowercase() {
        "csr" => Ok(Format::csr()),
        "csc" => Ok(Format::csc()),
        "coo" => Ok(Format::coo(2)),
        "dcsr" => Ok(Format::dcsr()),
        "dense" => Ok(Format::dense(2)),
        _ => Err("expected csr, csc, coo, dcsr or dense"),
    }
}

fn spmv<T: Field + io::Value>(
    device: &Device,
    file: Option<&Path>,
    format: &Format,
) -> common::Outcome<Value> {
    let read = match file {
        Some(file) => matrix_market::read::<T>(device, file)?,
        None => laplacian(device, 60)?,
    };
    if format.is(Family::Dense) && read.shape()[0].saturating_mul(read.shape()[1]) > 1 << 28 {
        return Err(format!("the shape {:?} has over 2^28 items to store", read.shape()).into());
    }
    let a = read.to_format(format)?;
    let x = device.tabulate(a.shape()[1], |j| {
        T::from_real((j % lit(7) + 8).cast::<T::Real>() / lit(T::Real::from_f64(8.0)))
    });
    let y = a.matvec(&x)?;
    let norm = y.map(|item| T::parts(item)[0].hypot(T::parts(item)[1])).norm()?;

    Ok(json!({
        "shape": a.shape(),
        "format": format.to_string(),
        "type": T::VALUE_TYPE.to_string(),
        "entries": read.values().len().wait()?,
        "value_sum": sum(&a.values())?,
        "y_sum": sum(&y)?,
        "y_norm2": common::number(norm.read().wait()?),
    }))
}

/// A complex sum is its two parts.
fn sum<T: Field + io::Value>(items: &Array<T>) -> sprag::Result<Value> {
    let [re, im] = items.map(T::parts).sum()?.read().wait()?.map(common::number);
    let is_real = T::VALUE_TYPE == io::ValueType::Scalar(T::Real::TYPE);
    Ok(if is_real { re } else { json!([re, im]) })
}

/// Each edge of a `side` by `side` grid adds four triplets, and assembly sums the duplicates.
fn laplacian<T: Field>(device: &Device, side: u32) -> sprag::Result<Sparse<T>> {
    let edges = side * (side - 1);
    let triplets = device.tabulate(8 * edges as usize, |k| {
        let (edge, is_across) = (k / 4 % edges, (k / 4).lt(edges));
        let from = is_across.select(edge + edge / (side - 1), edge);
        let to = from + is_across.select(1, side);
        let (row, column) = ((k & 1).eq(0).select(from, to), (k & 2).eq(0).select(from, to));
        ((row, column), T::from_real(row.eq(column).select::<i32>(1, -1).cast()))
    });
    let (coordinates, values) = triplets.unzip();
    let (rows, columns) = coordinates.unzip();
    Sparse::from_triplets([(side * side) as usize; 2], &rows, &columns, &values)
}
