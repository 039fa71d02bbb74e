//! The checked backend catches a wrong shader, and never fails a right one.

use sprag::{Device, Error, Ragged, Sum, Tolerance};

use crate::support::{
    Outcome, assert_array, compose, compose_plain, random, random_maps, scan_plain,
};

tests![
    catches_a_wrong_map,
    catches_each_primitive,
    catches_a_lost_fault,
    bounds_stay_tight,
    allows_overflow_in_one_grouping,
    tolerance_is_adjustable,
    allows_cancellation,
    ties_are_inconclusive,
    scan_survives_missing_workgroups,
    a_rejected_shader_is_an_error,
];

fn corrupt(gpu: &Device, tamper: fn(String) -> String) -> Device {
    gpu.to_tampered(tamper).unwrap().to_checked(Tolerance::default()).unwrap()
}

/// Makes each product a part in ten thousand too large.
fn inflate(shader: String) -> String {
    shader.replace("= v1 * v2;", "= v1 * v2 * 1.0001;")
}

fn catches_a_wrong_map(gpu: &Device) -> Outcome {
    let device = corrupt(gpu, |shader| shader.replace("= v1 * v2;", "= v1 + v2;"));
    let (tripled, line) = ((device.array(&[2, 2, 5, 7])? * 2).collect()?, line!());
    let message = tripled.sum()?.read().wait().unwrap_err().to_string();
    assert!(message.starts_with(&format!("{}:{line}:", file!())), "{message}");
    assert!(
        message.ends_with("for_each gave 7 on the GPU and 10 on the CPU at index 2"),
        "{message}"
    );
    assert_eq!(device.validation().unwrap().mismatched, 1);
    assert_array(&(device.array(&[2, 5])? - 1), &[1, 4]);
    Ok(())
}

fn catches_each_primitive(gpu: &Device) -> Outcome {
    let device = corrupt(gpu, |shader| {
        let wrong = [
            ("= v0 + v1;", "= max(v0, v1);"),
            (">> (u32(v", "<< (u32(v"),
            ("select(rows[0], rows[k], live)", "0u"),
        ];
        wrong.into_iter().fold(shader, |shader, (right, wrong)| shader.replace(right, wrong))
    });
    let x = device.array(&[512.0f32, 3.0, 70.0])?;
    let rows = Ragged::from_lengths(&x, &[1, 2])?;
    let errors = [
        ("reduce", x.sum()?.read().wait().err()),
        ("scan", x.scan(Sum)?.read().wait().err()),
        ("segmented_reduce", rows.reduce_rows(Sum)?.read().wait().err()),
        ("segmented_for_each", rows.zip_rows(&x.take(2)).read().wait().err()),
        ("sort", x.sort()?.read().wait().err()),
    ];
    for (name, error) in errors {
        assert!(
            matches!(error, Some(Error::Mismatch { primitive, .. }) if primitive == name),
            "{name}: {error:?}"
        );
    }
    Ok(())
}

fn bounds_stay_tight(gpu: &Device) -> Outcome {
    let device = corrupt(gpu, |shader| inflate(shader).replace(">> (u32(v", "<< (u32(v"));
    let doubled = device.array(&random(3, 200_000, |rng| 1.0 + rng.f32()))? * 2.0;
    assert!(matches!(doubled.reduce(sprag::Max)?.read().wait(), Err(Error::Mismatch { .. })));
    let (keys, _) = device.array(&[512u32, 3, 70])?.sort_pairs(&(doubled.take(3) + 1.0))?;
    assert!(matches!(keys.read().wait(), Err(Error::Mismatch { primitive: "sort", .. })));
    Ok(())
}

fn allows_overflow_in_one_grouping(gpu: &Device) -> Outcome {
    let device = gpu.to_checked(Tolerance::default())?;
    let factors = random(4, 3000, |rng| [1e25f32, 1e-25][rng.usize(..2)]);
    let x = device.array(&factors)?;
    x.scan(sprag::Product)?.read().wait()?;
    x.reduce(sprag::Product)?.read().wait()?;
    (device.array(&[1e-40f32])? * 1e30).read().wait()?;
    assert_eq!(device.validation().unwrap().mismatched, 0);
    Ok(())
}

fn catches_a_lost_fault(gpu: &Device) -> Outcome {
    let device = corrupt(gpu, |shader| shader.replace("if live & !", "if false & !"));
    let error = device.array(&[1])?.gather(&device.array(&[4])?).read().wait().unwrap_err();
    assert!(
        matches!(&error, Error::Mismatch { gpu, cpu, .. } if gpu == "no fault" && cpu.contains("index 4")),
        "{error}"
    );
    Ok(())
}

fn tolerance_is_adjustable(gpu: &Device) -> Outcome {
    let run = |tolerance| {
        (gpu.to_tampered(inflate).unwrap().to_checked(tolerance)?.array(&[3.0f32])? * 2.0)
            .read()
            .wait()
    };
    assert!(matches!(run(Tolerance::default()), Err(Error::Mismatch { index: 0, .. })));
    assert!(run(Tolerance { f32: 1e-3, ..Tolerance::default() })?[0] > 6.0);
    assert!(matches!(
        run(Tolerance { f32: f64::NAN, ..Tolerance::default() }),
        Err(Error::InvalidArgument { .. })
    ));
    Ok(())
}

fn allows_cancellation(gpu: &Device) -> Outcome {
    let device = gpu.to_checked(Tolerance::default())?;
    let half = random(1, 50_000, |rng| rng.f32() * 1e6);
    let x =
        device.array(&half.iter().copied().chain(half.iter().map(|v| -v)).collect::<Vec<_>>())?;
    assert!(x.sum()?.read().wait()?.abs() < 1e5);
    x.scan(Sum)?.read().wait()?;
    x.map(|v| (v * 1e-6).exp() - (v * 1e-6).sin() * v.abs().ln()).read().wait()?;
    let validation = device.validation().unwrap();
    assert_eq!((validation.agreed, validation.inconclusive, validation.mismatched), (3, 0, 0));
    Ok(())
}

fn ties_are_inconclusive(gpu: &Device) -> Outcome {
    let device = gpu
        .to_tampered(inflate)
        .unwrap()
        .to_checked(Tolerance { f32: 1e-3, ..Tolerance::default() })?;
    // The product is within the tolerance, and so the comparison may go either way.
    let doubled = device.array(&[3.0f32, 1.0])? * 2.0;
    assert_array(&doubled.map(|v| v.gt(6.0)), &[true, false]);
    assert_eq!(doubled.filter(|v| v.gt(6.0))?.len().wait()?, 1);
    assert_eq!(device.validation().unwrap().inconclusive, 2);
    Ok(())
}

fn scan_survives_missing_workgroups(gpu: &Device) -> Outcome {
    let silence = |shader: String| {
        let publish = "fn publish(tile: u32, notice: Notice) {";
        assert!(shader.contains(publish));
        shader.replace(publish, &format!("{publish} if tile % 3u != 2u {{ return; }}"))
    };
    let maps = random_maps(2, 30_000);
    assert_array(
        &gpu.to_tampered(silence).unwrap().array(&maps)?.scan(compose())?,
        &scan_plain(&maps, (1, 0), compose_plain),
    );
    Ok(())
}

fn a_rejected_shader_is_an_error(gpu: &Device) -> Outcome {
    let device = gpu
        .to_tampered(|shader| {
            shader.replace("= v1 * v2;", "= v1 * ;").replace("= v1 - v2;", "= v1 && v2;")
        })
        .unwrap();
    let x = device.array(&[1])?;
    assert!(matches!((&x * 2).collect(), Err(Error::Compile { .. })));
    assert!(matches!((&x - 2).collect(), Err(Error::Compile { .. })));
    assert_array(&(x + 2), &[3]);
    Ok(())
}
