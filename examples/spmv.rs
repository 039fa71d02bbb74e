//! Reads a Matrix Market file and multiplies the matrix by the vector `x[j] = 1 + (j mod 7) / 8`.
//!
//! The file says whether it is real or complex, so the values are typed at run time. With no file,
//! it assembles the Laplacian of a grid on the device.

mod common;

use serde_json::{Value as Json, json};
use sprag::dynamic::{Registry, Value};
use sprag::io::matrix_market::{self, Field};
use sprag::nested::Datum;
use sprag::{Array, Device, Sparse, Type, ValueType, lit};

const USAGE: &str = "spmv [FILE.mtx] [--format csr|csc|coo|dcsr|dense] [--f32] [--json]";

fn main() -> std::process::ExitCode {
    common::main(USAGE, |device, mut arguments| {
        let (json, f32) = (arguments.contains("--json"), arguments.contains("--f32"));
        let format: Option<String> = arguments.opt_value_from_str("--format")?;
        let part = if f32 || !device.supports(Type::F64) { Type::F32 } else { Type::F64 };
        let matrix = match common::files(arguments, 1)?.pop() {
            // A pipe can be read only once, so it is taken to be real.
            Some(file)
                if file.is_file() && matrix_market::read_header(&file)?.field == Field::Complex =>
            {
                matrix_market::read_value(device, file, ValueType::Complex(part))?
            }
            Some(file) => matrix_market::read_value(device, file, ValueType::Scalar(part))?,
            None => Value::new(laplacian(device, 60)?)?.cast(part)?,
        };
        common::print(&spmv(device, &matrix, format.as_deref().unwrap_or("csr"))?, json)
    })
}

fn spmv(device: &Device, matrix: &Value, format: &str) -> common::Outcome<Json> {
    let registry = Registry::builtin();
    let of = |operation, value: &Value| registry.call(operation, [value]).wait();
    let (shape, element) = matrix.shape().zip(matrix.element_type()).ok_or("expected a matrix")?;
    let entries = registry.call("len", [of("values", matrix)?]).wait()?.to::<usize>()?;
    if shape.iter().any(|&size| size > entries + (1 << 26)) {
        return Err(
            format!("the shape {shape:?} is too large for so few entries ({entries})").into()
        );
    }
    if format.eq_ignore_ascii_case("dense") && shape[0].saturating_mul(shape[1]) > 1 << 28 {
        return Err(format!("the shape {shape:?} has over 2^28 items to store").into());
    }

    let a = registry.call("to_format", (matrix, format)).wait()?;
    // Every f32 here is exact, and the product widens them to the matrix's type.
    let x: Array<f32> = device.tabulate(shape[1], |j| (j % lit(7) + 8).cast::<f32>() * 0.125);
    let y = registry.call("matmul", (&a, x)).wait()?;
    Ok(json!({
        "shape": shape,
        "format": a.format().map(ToString::to_string),
        "type": element.to_string(),
        "entries": entries,
        "value_sum": read(&of("sum", &of("values", &a)?)?)?,
        "y_sum": read(&of("sum", &y)?)?,
        "y_norm2": read(&of("norm", &y)?)?,
    }))
}

/// A complex scalar is its two parts.
fn read(scalar: &Value) -> sprag::Result<Json> {
    let number = |part: &Datum| {
        if let Datum::Float(part) = part { common::number(*part) } else { Json::Null }
    };
    Ok(match scalar.read_host().wait()?.row(0) {
        Some(Datum::List(parts)) => parts.iter().map(number).collect(),
        real => real.as_ref().map(number).into(),
    })
}

/// Each edge of a `side` by `side` grid adds four triplets, and assembly sums the duplicates.
fn laplacian(device: &Device, side: u32) -> sprag::Result<Sparse<i32>> {
    let edges = side * (side - 1);
    let triplets = device.tabulate(8 * edges as usize, |k| {
        let (edge, is_across) = (k / 4 % edges, (k / 4).lt(edges));
        let from = is_across.select(edge + edge / (side - 1), edge);
        let to = from + is_across.select(1, side);
        let (row, column) = ((k & 1).eq(0).select(from, to), (k & 2).eq(0).select(from, to));
        ((row, column), row.eq(column).select::<i32>(1, -1))
    });
    let (coordinates, values) = triplets.unzip();
    let (rows, columns) = coordinates.unzip();
    Sparse::from_triplets([(side * side) as usize; 2], &rows, &columns, &values)
}
