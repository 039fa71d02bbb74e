//! Reads a Matrix Market file and multiplies the matrix by the vector `x[j] = 1 + (j mod 7) / 8`.
//!
//! With no file, it assembles the Laplacian of a grid on the device.

mod common;

use std::path::PathBuf;

use serde_json::{Value, json};
use sprag::io::matrix_market;
use sprag::{Device, Float, Max, Sparse, Type, lit};

fn main() -> std::process::ExitCode {
    common::main("spmv [FILE.mtx] [--format csr] [--f32] [--json]", |device, mut arguments| {
        let (json, f32) = (arguments.contains("--json"), arguments.contains("--f32"));
        if let Some(format) =
            arguments.opt_value_from_str::<_, String>("--format")?.filter(|format| format != "csr")
        {
            return Err(format!("found the format {format:?}, expected csr").into());
        }
        let file = common::files(arguments, 1)?.pop();

        let report = if f32 || !device.supports(Type::F64) {
            spmv::<f32>(device, file)
        } else {
            spmv::<f64>(device, file)
        }?;
        if json {
            println!("{report}");
        } else {
            println!(
                "A is {} x {} with {} entries, in {}",
                report["shape"][0],
                report["shape"][1],
                report["entries"],
                report["type"].as_str().unwrap_or_default()
            );
            println!(
                "sum of A:    {}\nsum of A x:  {}\nnorm of A x: {}",
                report["value_sum"], report["y_sum"], report["y_norm2"]
            );
        }
        Ok(())
    })
}

fn spmv<T: Float + sprag::io::Value + Into<f64>>(
    device: &Device,
    file: Option<PathBuf>,
) -> sprag::Result<Value> {
    let a = match file {
        Some(file) => matrix_market::read::<T>(device, file)?,
        None => laplacian(device, 300)?,
    };
    let x = device.tabulate(a.shape()[1], |j| (j % lit(7) + 8).cast::<T>() / T::from_f64(8.0));
    let y = a.matvec(&x)?;

    // Dividing by the largest item keeps the squares from overflowing.
    let largest = y.map(|v| v.abs()).reduce(Max)?;
    let scale =
        || (largest.get().gt(T::ZERO) & largest.get().lt(T::HIGHEST)).select(largest.get(), T::ONE);
    let squares = y.map(|v| (v / scale()) * (v / scale())).sum()?;
    let norm = device.tabulate(1, |_| squares.get().sqrt() * scale());

    Ok(json!({
        "shape": a.shape(),
        "type": T::TYPE.name(),
        "entries": a.values().len().wait()?,
        "value_sum": number(a.values().sum()?.read().wait()?),
        "y_sum": number(y.sum()?.read().wait()?),
        "y_norm2": number(norm.read().wait()?[0]),
    }))
}

/// Each edge of a `side` by `side` grid adds four triplets, and assembly sums the duplicates.
fn laplacian<T: Float>(device: &Device, side: u32) -> sprag::Result<Sparse<T>> {
    let edges = side * (side - 1);
    let triplets = device.tabulate(8 * edges as usize, |k| {
        let (edge, is_across) = (k / 4 % edges, (k / 4).lt(edges));
        let from = is_across.select(edge + edge / (side - 1), edge);
        let to = from + is_across.select(1, side);
        let (row, column) = ((k & 1).eq(0).select(from, to), (k & 2).eq(0).select(from, to));
        ((row, column), row.eq(column).select(lit(T::ONE), -lit(T::ONE)))
    });
    let (coordinates, values) = triplets.unzip();
    let (rows, columns) = coordinates.unzip();
    Sparse::from_triplets([(side * side) as usize; 2], &rows, &columns, &values)
}

/// JSON has no infinity or NaN, so these become strings.
fn number(value: impl Into<f64>) -> Value {
    let value = value.into();
    if value.is_finite() { value.into() } else { value.to_string().to_lowercase().into() }
}
