//! Values typed at run time, and the registry.

pub mod builtin;
pub mod closures;
pub mod elementwise;
pub mod patterns;
pub mod promotion;
pub mod registry;

use sprag::dynamic::{Dynamic, Registry, Value};
use sprag::{Device, Format, Ragged, Sparse};

fn flat<T: Dynamic>(device: &Device, items: &[T]) -> Value {
    Value::new(device.array(items).unwrap()).unwrap()
}

fn ragged<T: Dynamic>(device: &Device, rows: &[&[T]]) -> Value {
    Value::new(Ragged::from_rows(device, rows).unwrap()).unwrap()
}

fn tensor<T: Dynamic>(device: &Device, shape: &[usize], items: &[T], format: &Format) -> Value {
    Value::new(Sparse::from_dense(shape, &device.array(items).unwrap(), format).unwrap()).unwrap()
}

fn nested(
    device: &Device,
    schema: &str,
    rows: &[impl Into<sprag::nested::Datum> + Clone],
) -> Value {
    Value::new(crate::nested::model::upload(device, &schema.parse().unwrap(), rows).unwrap())
        .unwrap()
}

/// A value's type, and then its items. Those of a tensor are as if it were dense.
fn show(value: &Value) -> sprag::Result<String> {
    let dense =
        value.shape().map(|_| Registry::builtin().call("flatten", [value]).wait()).transpose()?;
    let host = dense.as_ref().unwrap_or(value).read_host().wait()?;
    let items = format!("{host:?}").replacen(&format!("HostBatch<{}>", host.schema()), "", 1);
    Ok(if value.device().is_some() { format!("{value} {items}") } else { value.to_string() })
}
