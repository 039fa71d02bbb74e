//! A user's closure on values of any type and layout.

use sprag::dynamic::{AnyExpr, Registry, Value};
use sprag::num_complex::Complex;
use sprag::{Device, Format, Type};

use super::{flat, nested, ragged, show, tensor};
use crate::support::{Outcome, assert_error_here};

tests!(one_closure_serves_every_layout, chains_fuse_and_compile_once, a_type_error_has_its_line);

fn one_closure_serves_every_layout(device: &Device) -> Outcome {
    // The last that is not zero. It is associative, and does not commute.
    let latest = |a: AnyExpr, b: AnyExpr| b.eq(0).select(a, b);
    let (items, rows) =
        (flat(device, &[Some(2i8), None, Some(0)]), ragged(device, &[&[0.5f32, 0.0], &[], &[0.0]]));
    let matrix = tensor(device, &[2, 2], &[3u32, 0, 0, 4], &Format::csr());
    let lists = nested(device, "?[?u16]", &[Some(vec![Some(7), None, Some(0)]), None]);
    for (found, expected) in [
        (items.zip_with(&flat(device, &[0u8, 1, 200]), latest), "flat<?i16> [2, null, 200]"),
        (items.reduce(0, latest), "device_scalar<i8> [2]"),
        (items.scan(0, latest), "flat<?i8> [2, null, 2]"),
        (flat(device, &[1, 2, 3]).zip_with(&rows, latest), "ragged<f32> [[0.5, 1.0], [], [3.0]]"),
        (rows.reduce_rows(0, latest), "flat<f32> [0.5, 0.0, 0.0]"),
        (rows.scan_rows(0, latest), "ragged<f32> [[0.5, 0.5], [], [0.0]]"),
        (
            matrix.zip_with(&tensor(device, &[2, 2], &[0u32, 5, 0, 6], &Format::csr()), latest),
            "sparse<u32>[csr] [3, 5, 0, 6]",
        ),
        (matrix.scan(0, latest), "sparse<u32>[dense] [3, 3, 3, 4]"),
        (lists.zip_with(&Value::new(0)?, latest), "nested<?[?u16]> [[7, null, 0], null]"),
        (lists.reduce_rows(0, latest), "nested<?u16> [7, null]"),
        (
            flat(device, &[70_000u32, 300]).zip_with(&flat(device, &[200u8, 1]), |a, b| a - b),
            "flat<u32> [69800, 299]",
        ),
    ] {
        assert_eq!(show(&found?)?, expected);
    }
    if device.name() != Device::cpu().name() && !crate::tests_all_tunings() {
        return Ok(());
    }
    let total = items.reduce(0, latest)?;
    let deep = nested(device, "[[i8]]", &[vec![vec![1, 2], vec![3]], vec![]]);
    for (found, expected) in [
        (total.scan(0, latest), "device_scalar<i8> [2]"),
        (rows.reduce(0, latest), "device_scalar<f32> [0.5]"),
        (rows.scan(0, latest), "ragged<f32> [[0.5, 0.5], [], [0.5]]"),
        (matrix.reduce(0, latest), "device_scalar<u32> [4]"),
        (matrix.reduce_rows(0, latest), "flat<u32> [3, 4]"),
        (matrix.scan_rows(0, latest), "sparse<u32>[dense] [3, 3, 0, 4]"),
        (matrix.map(|own| own + 1), "sparse<u32>[dense] [4, 1, 1, 5]"),
        (matrix.map_stored(|own| own + 1), "sparse<u32>[csr] [4, 0, 0, 5]"),
        (
            Value::map_all(&[&matrix; 3], |own| own[0] * own[1] - own[2]),
            "sparse<u32>[csr] [6, 0, 0, 12]",
        ),
        (
            Value::map_all(&[&total, &matrix, &flat(device, &[1u8, 2, 3, 4])], |own| {
                own[0] * own[1] - own[2]
            }),
            "sparse<i64>[dense] [5, -2, -3, 4]",
        ),
        (lists.scan_rows(0, latest), "nested<?[?u16]> [[7, null, 7], null]"),
        (lists.reduce(0, latest), "device_scalar<u16> [7]"),
        // The identity or the operator can widen the type.
        (flat(device, &[200u8, 100]).reduce(0.0, |a, b| a + b), "device_scalar<f32> [300.0]"),
        (flat(device, &[200u8, 100]).scan(0, |a, b| a.cast(Type::U16) + b), "flat<u16> [200, 300]"),
        (
            flat(device, &[Complex::new(0f32, 1.0); 2]).reduce(1, |a, b| a * b),
            "device_scalar<Complex<f32>> [[-1.0, 0.0]]",
        ),
        (
            flat(device, &[2i8, -1, -1]).zip_with(&flat(device, &[-1, -3, 4]), AnyExpr::pow),
            "flat<i32> [0, -1, 1]",
        ),
        (
            flat(device, &[3u64]).map(|own| own.pow((1u64 << 32) + 1)),
            "flat<u64> [7473929035676909571]",
        ),
        (
            matrix.zip_with(&matrix.reduce(0, latest)?, |own, last| own + last),
            "sparse<u32>[dense] [7, 4, 4, 8]",
        ),
        // Plain numbers stay so among themselves.
        (
            flat(device, &[0i64]).zip_with(&Value::new(100_000)?, |x, k| x + k * k),
            "flat<i64> [10000000000]",
        ),
        (flat(device, &[1f64]).zip_with(&Value::new(0.1)?, |x, k| x * -k), "flat<f64> [-0.1]"),
        (flat(device, &[1u64]).zip_with(&Value::new(1)?, |x, k| x + (k + 1)), "flat<u64> [3]"),
        (Value::new(2)?.map(AnyExpr::sqrt), "1.4142135623730951"),
        // The deepest operand gives the shape, and any gives its nulls.
        (
            lists.reduce_rows(0, latest)?.zip_with(&lists, |a, b| a - b),
            "nested<?[?u16]> [[0, null, 7], null]",
        ),
        (
            nested(device, "[u8]", &[vec![1, 2, 3], vec![]]).zip_with(&lists, |a, b| a + b),
            "nested<?[?u16]> [[8, null, 3], null]",
        ),
        (
            deep.zip_with(&deep.reduce_rows(0, latest)?, |a, b| a - b),
            "nested<[[i8]]> [[[-1, 0], [0]], []]",
        ),
        (items.map(|_| 1.5), "flat<?f32> [1.5, null, 1.5]"),
        (items.map(|own| 2 * own.pow(3) - 1), "flat<?i8> [15, null, -1]"),
    ] {
        assert_eq!(show(&found?)?, expected);
    }
    Ok(())
}

fn chains_fuse_and_compile_once(device: &Device) -> Outcome {
    let registry = Registry::builtin();
    let run = |x: &Value, factor: f64| {
        let before = device.counters();
        let scaled = registry.call("mul", (x, factor)).wait()?.map(|own| own + 1)?;
        let stored = registry.call("max", [&scaled, x]).wait()?.collect()?;
        let after = device.counters();
        show(&stored).map(|shown| {
            (shown, after.compiles - before.compiles, after.allocations - before.allocations)
        })
    };
    let (bytes, floats) = (flat(device, &[2u8, 4]), flat(device, &[-1f32, 1.0, 3.0]));
    // Only the result is stored. A validating device needs one more buffer, to read it back.
    let stored = 1 + u64::from(device.validation().is_some());
    assert_eq!(run(&bytes, 0.25)?, ("flat<f32> [2.0, 4.0]".into(), 1, stored));
    assert_eq!(run(&floats, 2.0)?.1, 1);
    let (shown, compiles, _) = run(&bytes, 1.5)?;
    assert_eq!((&*shown, compiles), ("flat<f32> [4.0, 7.0]", 0));
    for format in [Format::dense(2), Format::csr()] {
        let matrix = tensor(device, &[1, 2], &[0f32, 3.0], &format);
        let before = device.counters().dispatches;
        let square = registry.call("mul", [&matrix.map(|own| own * 2)?, &matrix]).wait()?;
        let quotient =
            registry.call("div", (square.zip_with(&matrix, |a, b| a - b)?, 5)).wait()?.collect()?;
        assert_eq!(device.counters().dispatches - before, 1);
        assert!(show(&quotient)?.ends_with(" [0.0, 3.0]"));
    }
    Ok(())
}

fn a_type_error_has_its_line(device: &Device) -> Outcome {
    let (x, z) = (flat(device, &[1f32]), flat(device, &[Complex::new(1f32, 0.0)]));
    let shifted = |own: AnyExpr| {
        let doubled = own * 2;
        (doubled >> 1, line!())
    };
    let line = std::cell::Cell::new(0);
    let error = x.map(|own| {
        let (result, own_line) = shifted(own);
        line.set(own_line);
        result.sqrt().select(1, 2).pow(own).re().conj()
    });
    let message = error.unwrap_err().to_string();
    assert!(message.starts_with(&format!("{}:{}:", file!(), line.get())), "{message}");
    assert!(message.ends_with("expected an integer, found f32"), "{message}");

    assert_error_here(x.map(|own| own.select(1, 2)), "expected a bool, found f32");
    assert_error_here(
        x.map(|own| own.gt(0) + own.lt(0)),
        "expected an integer or a float, found bool",
    );
    assert_error_here(z.map(|own| own.lt(0)), "found Complex<f32>");
    assert_error_here(z.cast(Type::F32), "expected a real number, found Complex<f32>");
    assert_error_here(x.reduce(0, |a, b| a & b), "expected a bool or an integer, found f32");
    assert_error_here(flat(device, &[1u8]).scan(-1, |a, b| a + b), "-1 does not fit in u8");
    assert_error_here(
        nested(device, "u8", &[1]).map(|own| own.with_im(1)),
        "real numbers for a batch",
    );
    assert_error_here(x.reduce_rows(0, |a, b| a + b), "expected a ragged array");
    assert_error_here(x.zip_with(&Value::new("a")?, |a, _| a), r#"expected numbers, found "a""#);
    assert_error_here(nested(device, "text", &["a"]).map(|own| own), "found nested<text>");
    assert_error_here(
        x.zip_with(&flat(device, &[1, 2]), |a, _| a),
        "expected a length of 1, found 2",
    );
    Ok(())
}
