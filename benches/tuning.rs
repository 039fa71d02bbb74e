//! Times the primitives under variations of the tuning, to fill in a row of the tuning table.
//!
//! ```text
//! cargo bench --bench tuning -- [--cpu] [--items 24] CASES[:FIELD=VALUES]... ...
//! cargo bench --bench tuning -- copy,scan,filter:scan=256x1x8,512x1x4:patience=16,256
//! ```
//!
//! Every combination of the values is timed. A shape is `THREADSxQUADSxROUNDS`, and `--items` is a
//! power of two. The checksum should not change between tunings, apart from a float's last digits.

mod common;

use sprag::{Array, Device, Ragged, Shape, Sparse, Sum, Tuning, wgpu};

use self::common::{Outcome, hash, time, uniform};

/// The bytes that a case must move, and the work, whose result is only for the checksum.
type Case = (usize, Box<dyn Fn() -> sprag::Result<Array<f32>>>);

const CASES: &str = "copy,axpy,fused,sum,scan,scan_f32,filter,sort,sort_pairs,\
                     len4,len1000,powerlaw,giant,empty,softmax,laplacian,web";

fn main() -> Outcome<()> {
    let mut arguments = pico_args::Arguments::from_env();
    arguments.contains("--bench");
    let gpu = if arguments.contains("--cpu") { None } else { Some(pollster::block_on(open())?) };
    let items = 1 << arguments.opt_value_from_str("--items")?.unwrap_or(24);
    let mut sweeps: Vec<String> =
        arguments.finish().iter().map(|sweep| sweep.to_string_lossy().into()).collect();
    if sweeps.is_empty() {
        sweeps.push(CASES.into());
    }

    for sweep in sweeps {
        let mut parts = sweep.split(':');
        let cases = parts.next().unwrap_or_default();
        let own = gpu.as_ref().map_or(Tuning::HARDWARE, |(device, _)| Tuning::for_device(device));
        for (label, tuning) in parts.try_fold(vec![(String::new(), own)], vary)? {
            let device = match gpu.clone() {
                Some((device, queue)) => Device::from_wgpu_tuned(device, queue, tuning)?,
                None => Device::cpu(),
            };
            for name in cases.split(',') {
                let (bytes, work) = case(&device, name, items)?;
                let checksum =
                    work()?.enumerate().map(|(i, v)| v * uniform(i, 9)).sum()?.read().wait()?;
                let seconds = time(&device, &work)?;
                let rate = bytes as f64 / seconds / 1e9;
                println!(
                    "{name:<10} {:>9.4} ms {rate:>7.1} GB/s  {checksum:.4e} {label}",
                    1e3 * seconds
                );
            }
        }
    }
    Ok(())
}

async fn open() -> Outcome<(wgpu::Device, wgpu::Queue)> {
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = wgpu::Instance::default().request_adapter(&options).await?;
    eprintln!("{}, {}", adapter.get_info().name, adapter.get_info().driver_info);
    let (required_features, required_limits) =
        (adapter.features() & wgpu::Features::SUBGROUP, adapter.limits());
    Ok(adapter
        .request_device(&wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            ..Default::default()
        })
        .await?)
}

/// Each of `tunings` with each value in `variation`, which is `field=value,value`.
fn vary(tunings: Vec<(String, Tuning)>, variation: &str) -> Outcome<Vec<(String, Tuning)>> {
    let (field, values) = variation.split_once('=').ok_or("expected FIELD=VALUES")?;
    let mut varied = Vec::new();
    for (label, mut tuning) in tunings {
        for value in values.split(',') {
            let shape = || match value
                .split('x')
                .map(str::parse)
                .collect::<Result<Vec<u32>, _>>()
                .as_deref()
            {
                Ok(&[threads, quads, rounds]) => Ok(Shape::new(threads, quads, rounds)),
                _ => Err("expected THREADSxQUADSxROUNDS"),
            };
            match field {
                "for_each" => tuning.for_each = shape()?,
                "reduce" => tuning.reduce = shape()?,
                "scan" => tuning.scan = shape()?,
                "segmented" => tuning.segmented = shape()?,
                "sort" => tuning.sort = shape()?,
                "tickets" => tuning.tickets = value.parse()?,
                "stores_dropped" => tuning.stores_dropped = value.parse()?,
                "patience" => tuning.patience = value.parse()?,
                "short_rows" => tuning.short_rows = value.parse()?,
                "digit_bits" => tuning.digit_bits = value.parse()?,
                "subgroups" => tuning.subgroups = value.parse()?,
                "sort_by_ballot" => tuning.sort_by_ballot = value.parse()?,
                _ => return Err(format!("a tuning has no field {field}").into()),
            }
            varied.push((format!("{label} {field}={value}"), tuning));
        }
    }
    Ok(varied)
}

fn case(device: &Device, name: &str, n: usize) -> Outcome<Case> {
    let floats = |len, seed| device.tabulate(len, |i| uniform(i, seed)).collect();
    let words = |len, seed| device.tabulate(len, |i| hash(i, seed)).collect();
    let as_floats = |words: Array<u32>| words.map(|w| w.cast::<f32>());
    let (x, y, w, device) = (floats(n, 1)?, floats(n, 2)?, words(n, 3)?, device.clone());
    Ok(match name {
        "copy" => (8 * n, Box::new(move || x.map(|v| v).collect())),
        "axpy" => (12 * n, Box::new(move || (2.5 * &x + &y).collect())),
        "fused" => (
            12 * n,
            Box::new(move || x.zip(&y).map(|(x, y)| (x * x + y).sqrt() * y.exp()).collect()),
        ),
        "sum" => (4 * n, Box::new(move || x.sum().map(|sum| device.tabulate(1, |_| sum.get())))),
        "scan" => (8 * n, Box::new(move || w.scan(Sum).map(as_floats))),
        "scan_f32" => (8 * n, Box::new(move || x.scan(Sum))),
        "filter" => (6 * n, Box::new(move || x.filter(|v| v.lt(0.5)))),
        "sort" => (2 * n, Box::new(move || w.take(n / 4).sort().map(as_floats))),
        "sort_pairs" => (4 * n, Box::new(move || Ok(w.take(n / 4).sort_pairs(&x.take(n / 4))?.1))),
        "softmax" => {
            let lengths = lengths("powerlaw", n)?;
            let rows = Ragged::from_lengths(&x, &lengths)?;
            let softmax = move || rows.softmax_rows()?.flatten().collect();
            (8 * n + 4 * lengths.len(), Box::new(softmax))
        }
        "laplacian" | "web" => {
            let (size, side) = (n as u32 / 16, (n as u32 / 16).isqrt());
            let coordinates = if name == "web" {
                let row = |k| hash((uniform(k, 4).powf(4.0) * size as f32).cast(), 5) % size;
                device.tabulate(10 * size as usize, |k| (row(k), hash(k, 6) % size))
            } else {
                let steps = device.array(&[size - side, size - 1, 0, 1, side])?;
                device.tabulate(5 * size as usize, |k| (k / 5, (k / 5 + steps.at(k % 5)) % size))
            };
            let (rows, columns) = coordinates.unzip();
            let a = Sparse::from_triplets(
                [size as usize; 2],
                &rows,
                &columns,
                &x.take(rows.len().wait()?),
            )?;
            (
                8 * a.values().len().wait()? + 12 * size as usize,
                Box::new(move || a.matvec(&y.take(size as usize))),
            )
        }
        _ => {
            let lengths = lengths(name, n)?;
            let rows = Ragged::from_lengths(&x, &lengths)?;
            (4 * n + 8 * lengths.len(), Box::new(move || rows.reduce_rows(Sum)))
        }
    })
}

/// Row lengths that add up to `n`.
fn lengths(mix: &str, n: usize) -> Outcome<Vec<u32>> {
    let (mut rng, mut lengths, mut left) = (fastrand::Rng::with_seed(1), Vec::new(), n as u32);
    while left > 0 {
        let length = match mix {
            "len4" => 4,
            "len1000" => 1000,
            "powerlaw" | "giant" if lengths.is_empty() => {
                left / if mix == "giant" { 2 } else { 16 }
            }
            "powerlaw" => (2.6 * (1.0 - rng.f64()).powf(-0.8)) as u32,
            "giant" => rng.u32(1..8),
            "empty" => u32::from(rng.u8(..100) == 0) * rng.u32(1..800),
            _ => return Err(format!("found the case {mix}, expected one of {CASES}").into()),
        };
        lengths.push(length.min(left));
        left -= length.min(left);
    }
    Ok(lengths)
}
