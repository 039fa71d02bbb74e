//! The kernel cache, the pools, batches, and the ways to wait.

use sprag::{Device, Ragged, Sum, lit};

use crate::support::{Outcome, assert_array, random, scan_plain};

tests![
    literals_are_part_of_the_key,
    values_never_recompile,
    kernels_print,
    parameters_keep_their_order,
    uploads_keep_their_order,
    many_live_counts,
    dirty_pool,
    steady_state,
    every_way_to_wait,
    several_threads,
];

fn literals_are_part_of_the_key(device: &Device) -> Outcome {
    let x = device.array(&[1, 2, 3])?;
    for k in [3, 5, 3] {
        assert_array(&x.map(|v| v * lit(k)), &[k, 2 * k, 3 * k]);
    }
    assert_eq!(device.kernels().len(), 2);
    Ok(())
}

fn values_never_recompile(device: &Device) -> Outcome {
    let mut compiled = 0;
    for k in 0..1000u32 {
        // The two numbers are sometimes equal, which must not merge them.
        let (a, b, len) = (k % 3, k % 5, 1 + k % 100);
        let sum = device.tabulate(len as usize, |i| i * a + b).collect()?.sum()?.read().wait()?;
        assert_eq!(sum, (0..len).map(|i| i * a + b).sum::<u32>());
        if k == 0 {
            compiled = device.kernels().len();
        }
    }
    assert!(compiled > 0 && device.kernels().len() == compiled);
    Ok(())
}

fn kernels_print(device: &Device) -> Outcome {
    let x = device.array(&[4.0f32])?;
    let fused = (&x * &x).map(|v| (v + 9.0, v.exp())).map(|(v, _)| v.sqrt());
    let ir = "v0: u32 = index\nv1: f32 = load column0 v0\nv2: f32 = mul v1 v1\nv3: f32 = param(0)\n\
              v4: f32 = add v2 v3\nv5: f32 = sqrt v4\nreturn v5\n";
    assert_eq!(fused.ir()?, ir);
    assert_eq!(fused.read().wait()?[0].round(), 5.0);
    let [kernel] = &device.kernels()[..] else { panic!("the steps did not fuse") };
    assert!(kernel.ir.contains("v5: f32 = sqrt v4\nstore column1 v0 v5"), "{}", kernel.ir);
    match &kernel.wgsl {
        Some(wgsl) => assert!(
            wgsl.contains("let v5 = sqrt_f32(v4);") && wgsl.contains("data0: array<vec4<u32>>"),
            "{wgsl}"
        ),
        None => assert_eq!(*kernel.name, *"interpreter"),
    }
    Ok(())
}

fn parameters_keep_their_order(device: &Device) -> Outcome {
    let x = device.array(&[1, 10])?;
    // Enough of them to fill several batches before anything is read.
    let scaled: Vec<_> = (2..300).map(|k| (&x * k).collect()).collect::<Result<_, _>>()?;
    (2..).zip(scaled).for_each(|(k, scaled)| assert_array(&scaled, &[k, 10 * k]));
    Ok(())
}

fn uploads_keep_their_order(device: &Device) -> Outcome {
    // Each upload takes the buffer that the work before it has yet to read.
    let sums: Vec<_> = (0..20).map(|k| device.array(&[k; 500])?.sum()).collect::<Result<_, _>>()?;
    (0..).zip(sums).for_each(|(k, sum)| assert_eq!(sum.read().wait(), Ok(500 * k)));
    Ok(())
}

fn many_live_counts(device: &Device) -> Outcome {
    let x = device.tabulate(600, |i| i);
    let kept: Vec<_> = (0..600).map(|k| x.filter(|v| v.lt(k))).collect::<Result<_, _>>()?;
    (0..).zip(kept).for_each(|(k, kept)| assert_eq!(kept.len().wait(), Ok(k)));
    Ok(())
}

fn dirty_pool(device: &Device) -> Outcome {
    let dirty = || -> Outcome {
        let sizes = (0..40).flat_map(|k| [64 * k + 1, 1000 * k + 1]);
        let buffers = sizes.flat_map(|len| [len; 4]).map(|len| device.array(&vec![u32::MAX; len]));
        buffers.collect::<Result<Vec<_>, _>>()?;
        Ok(())
    };
    let mut x = random(1, 20_001, |rng| rng.u32(..1000));
    let stored = device.array(&x)?;
    dirty()?;
    assert_array(&stored.scan(Sum)?, &scan_plain(&x, 0, |a, b| a + b));
    dirty()?;
    assert_eq!(
        stored.filter(|v| v.lt(9))?.sum()?.read().wait()?,
        x.iter().filter(|&&v| v < 9).sum::<u32>()
    );
    dirty()?;
    assert_array(
        &Ragged::from_lengths(&stored, &[0, 20_000, 1, 0])?.reduce_rows(Sum)?,
        &[0, x[..20_000].iter().sum(), x[20_000], 0],
    );
    dirty()?;
    let counts: Vec<u32> =
        (0..1000).map(|v| x.iter().filter(|&&w| w == v).count() as u32).collect();
    assert_array(&stored.bincount(1000)?, &counts);
    dirty()?;
    let mut firsts = device.zeros::<u32>(20_001);
    firsts.scatter(&stored.take(2), &stored.take(2))?;
    assert_eq!(firsts.sum()?.read().wait()?, x[0] + x[1]);
    dirty()?;
    x.sort();
    assert_array(&stored.top_k(2)?.0, &[x[20_000], x[19_999]]);
    assert_array(&stored.sort()?, &x);
    Ok(())
}

fn steady_state(device: &Device) -> Outcome {
    let mut settled = 0;
    for round in 0..10_000u32 {
        assert_eq!(device.array(&[round; 100])?.sum()?.read().wait()?, 100 * round);
        if round == 5 {
            settled = device.memory().total();
        }
    }
    assert!(
        settled > 0 && device.memory().total() <= 2 * settled,
        "{settled} bytes grew to {}",
        device.memory().total()
    );
    Ok(())
}

fn every_way_to_wait(device: &Device) -> Outcome {
    let sum = || device.tabulate(100_000, |i| i % 2).sum().unwrap().read();
    drop(sum());
    assert_eq!(pollster::block_on(sum())?, 50_000);
    let mut pending = sum();
    let polled = loop {
        match pending.try_wait() {
            Ok(answer) => break answer?,
            Err(not_yet) => pending = not_yet,
        }
    };
    assert_eq!(polled, 50_000);
    let pending = sum();
    device.finish().wait()?;
    assert_eq!(pending.try_wait().ok(), Some(Ok(50_000)));
    Ok(())
}

fn several_threads(device: &Device) -> Outcome {
    std::thread::scope(|scope| {
        for thread in 0..4u32 {
            scope.spawn(move || {
                for k in 0..50 {
                    let kept =
                        device.array(&vec![thread; 1000 + k]).unwrap().filter(|v| v.lt(3)).unwrap();
                    assert_eq!(
                        kept.sum().unwrap().read().wait(),
                        Ok(thread % 3 * (1000 + k as u32))
                    );
                }
            });
        }
    });
    Ok(())
}
