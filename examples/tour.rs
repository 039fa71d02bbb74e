//! Flat, ragged and sparse work in one page, validated against the CPU backend.

mod common;

use sprag::{Device, Ragged, Sparse, Sum};

fn main() -> std::process::ExitCode {
    common::main("tour [--json]", |device, mut arguments| {
        let json = arguments.contains("--json");
        common::files(arguments, 0)?;

        // The same code runs on any device. In tests, `Device::checked()` compares every step.
        let (results, reference) = (tour(device)?, tour(&Device::cpu())?);
        for ((name, found), (_, expected)) in results.iter().zip(&reference) {
            if found.len() != expected.len()
                || !found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5)
            {
                return Err(format!(
                    "{name} is {found:?} here, and {expected:?} on the CPU backend"
                )
                .into());
            }
        }

        if json {
            println!("{}", serde_json::Value::from_iter(results));
        } else {
            results.iter().for_each(|(name, values)| println!("{name:>14}: {values:.3?}"));
            println!("All of these agree with the CPU backend.");
        }
        Ok(())
    })
}

fn tour(device: &Device) -> sprag::Result<Vec<(&'static str, Vec<f32>)>> {
    // Flat. Like an iterator, an expression does nothing until a result is asked for.
    let x = device.array(&[3.0f32, 0.0, 4.0])?;
    let norm2 = x.map(|v| v * v).sum()?; // one fused pass; the scalar stays on the device
    let unit = x.map(|v| v / norm2.get().sqrt());

    // How many items a filter keeps also stays on the device, so this chain never waits.
    let waves = device.tabulate(12, |i| i.cast::<f32>().sin());
    let running = waves.filter(|v| v.gt(0.0))?.sort()?.scan(Sum)?;

    // Ragged: a softmax over each row.
    let scores = Ragged::from_rows(device, &[vec![1.0f32, 2.0], vec![], vec![5.0]])?;
    let softmax = scores.softmax_rows()?;

    // Sparse: triplets in any order, whose duplicates add up.
    let rows = device.array(&[1, 0, 1, 1])?;
    let columns = device.array(&[2, 0, 2, 0])?;
    let values = device.array(&[1.5f32, 2.0, 0.5, -1.0])?;
    let y = Sparse::from_triplets([2, 3], &rows, &columns, &values)?.matvec(&x)?;

    // Only here does the host wait. Each of these could be awaited instead.
    Ok(vec![
        ("unit", unit.read().wait()?),
        ("running_sum", running.read().wait()?),
        ("softmax", softmax.read().wait()?.concat()),
        ("matvec", y.read().wait()?),
    ])
}
