//! The main step of a CP decomposition, for each mode of a FROSTT tensor: the matricised tensor times
//! the Khatri-Rao product of the other modes' factors.
//!
//! With no file, it draws a tensor at random on the device.

mod common;

use std::path::Path;

use serde_json::{Value, json};
use sprag::io::{self, frostt};
use sprag::{Chunks, Device, Float, Format, Random, Sparse, Type, lit};

/// The columns of each factor.
const RANK: u32 = 4;

fn main() -> std::process::ExitCode {
    common::main("mttkrp [FILE.tns] [--f32] [--json]", |device, mut arguments| {
        let (json, f32) = (arguments.contains("--json"), arguments.contains("--f32"));
        let file = common::files(arguments, 1)?.pop();
        let run = if f32 || !device.supports(Type::F64) { run::<f32> } else { run::<f64> };
        common::print(&run(device, file.as_deref())?, json)
    })
}

fn run<T: Float + io::Value + Into<f64>>(
    device: &Device,
    file: Option<&Path>,
) -> common::Outcome<Value> {
    let tensor = match file {
        Some(file) => frostt::read::<T>(device, file)?,
        None => ratings(device)?,
    };
    let entries = tensor.values().len().wait()?;
    common::require_proportion(tensor.shape(), entries)?;
    let factors = (0..).zip(tensor.shape()).map(|(mode, &size)| factor(device, mode, size));
    let factors = factors.collect::<sprag::Result<Vec<_>>>()?;

    let summary = |mode| {
        let result = tensor.mttkrp(mode, &factors)?;
        let [sum, norm] = [result.sum()?.read().wait()?, result.norm()?.read().wait()?];
        Ok(json!({ "sum": common::number(sum), "frobenius": common::number(norm) }))
    };
    Ok(json!({
        "shape": tensor.shape(),
        "type": T::TYPE.name(),
        "entries": entries,
        "value_sum": common::number(tensor.values().sum()?.read().wait()?),
        "mttkrp": (0..tensor.rank()).map(summary).collect::<sprag::Result<Vec<_>>>()?,
    }))
}

/// `U[i, r] = 1 + ((i + 3 r + mode) mod 7) / 8`.
fn factor<T: Float>(device: &Device, mode: u32, size: usize) -> sprag::Result<Chunks<T>> {
    let items = device.tabulate(size * RANK as usize, |k| {
        let eighths = (k / lit(RANK) + 3 * (k % lit(RANK)) + mode) % lit(7) + 8;
        eighths.cast::<T>() / lit(T::from_f64(8.0))
    });
    Ok(items.collect()?.chunks(RANK as usize))
}

/// Stars from 1 to 5, by user, film and week.
fn ratings<T: Float>(device: &Device) -> sprag::Result<Sparse<T>> {
    let draw = |seed: u64, below: u32| {
        device.tabulate(200_000, |k| Random::new(seed, k).range::<u32>(0, below))
    };
    let (users, films, weeks) = (draw(1, 5000), draw(2, 800), draw(3, 52));
    let stars = draw(4, 5).map(|stars| (stars + 1).cast::<T>());
    Sparse::from_coordinates(&[5000, 800, 52], &[&users, &films, &weeks], &stars, &Format::csf(3))
}
