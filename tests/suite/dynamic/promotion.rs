//! The table of promotions, and going to and from the typed API.

use half::f16;
use sprag::dynamic::{HostNumber, Layout, Registry, Value};
use sprag::num_complex::Complex;
use sprag::{Array, Batch, Device, Error, Format, Ragged, Scalar, Sparse, Type, ValueType};

use super::{flat, ragged, show, tensor};
use crate::support::{Outcome, assert_array, assert_error_here};

tests!(
    every_pair_of_types,
    the_manual_has_the_table,
    plain_numbers_take_a_type,
    conversions_copy_nothing
);

const TABLE: &str = "
         bool u8  i8  u16 i16 u32 i32 u64 i64 f16 f32 f64 c32 c64
    bool bool u8  i8  u16 i16 u32 i32 u64 i64 f16 f32 f64 c32 c64
    u8   u8   u8  i16 u16 i16 u32 i32 u64 i64 f16 f32 f64 c32 c64
    i8   i8   i16 i8  i32 i16 i64 i32 -   i64 f16 f32 f64 c32 c64
    u16  u16  u16 i32 u16 i32 u32 i32 u64 i64 f16 f32 f64 c32 c64
    i16  i16  i16 i16 i32 i16 i64 i32 -   i64 f16 f32 f64 c32 c64
    u32  u32  u32 i64 u32 i64 u32 i64 u64 i64 f16 f32 f64 c32 c64
    i32  i32  i32 i32 i32 i32 i64 i32 -   i64 f16 f32 f64 c32 c64
    u64  u64  u64 -   u64 -   u64 -   u64 -   f16 f32 f64 c32 c64
    i64  i64  i64 i64 i64 i64 i64 i64 -   i64 f16 f32 f64 c32 c64
    f16  f16  f16 f16 f16 f16 f16 f16 f16 f16 f16 f32 f64 c32 c64
    f32  f32  f32 f32 f32 f32 f32 f32 f32 f32 f32 f32 f64 c32 c64
    f64  f64  f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 c64 c64
    c32  c32  c32 c32 c32 c32 c32 c32 c32 c32 c32 c32 c64 c32 c64
    c64  c64  c64 c64 c64 c64 c64 c64 c64 c64 c64 c64 c64 c64 c64";

fn named(name: &str) -> Option<ValueType> {
    let name = name.strip_prefix('c').map_or(name.into(), |bits| format!("Complex<f{bits}>"));
    ValueType::all().find(|ty| ty.to_string() == name)
}

/// Each pair of types in a table, with what it gives them.
fn cells(table: &str) -> Vec<(ValueType, ValueType, Option<ValueType>)> {
    let mut lines =
        table.trim().lines().map(|line| Vec::from_iter(line.split_whitespace().map(named)));
    let heads = lines.next().unwrap();
    let row = |line: Vec<Option<_>>| {
        Vec::from_iter(
            heads.iter().zip(&line[1..]).map(|(b, own)| (line[0].unwrap(), b.unwrap(), *own)),
        )
    };
    lines.flat_map(row).collect()
}

/// Values that a conversion to a narrower type, or by the wrong sign, would change.
fn extremes(device: &Device, ty: ValueType) -> (Value, [f64; 2]) {
    let bits = 8 * ty.part().size() as i32;
    let ends = match ty.to_string().as_bytes()[0] {
        b'b' => [0.0, 1.0],
        b'u' => [0.0, 1.5 * 2f64.powi(bits - 1)],
        b'i' => [-2f64.powi(bits - 1), 1.5 * 2f64.powi(bits - 2)],
        _ => [-0.5, 1.0 + 2f64.powi(-bits / 2)],
    };
    (flat(device, &ends).cast(ty).unwrap(), ends)
}

fn every_pair_of_types(device: &Device) -> Outcome {
    assert_eq!(cells(TABLE).len(), ValueType::all().count().pow(2));
    let is_first = flat(device, &[true, true]);
    for (left, right, expected) in cells(TABLE) {
        assert_eq!(left.promote(right), expected, "{left} and {right}");
        let ((a, ends), (b, _)) = (extremes(device, left), extremes(device, right));
        let chosen = Value::map_all(&[&is_first, &a, &b], |own| own[0].select(own[1], own[2]));
        let Some(expected) = expected else {
            assert_error_here(chosen, "cast one of them");
            continue;
        };
        assert_eq!(chosen.as_ref().unwrap().element_type(), Some(expected.into()));
        let rounded = |own| match expected.part() {
            Type::F16 => f16::from_f64(own).into(),
            _ => own,
        };
        assert_array(
            &chosen?.map(|own| own.re().cast(Type::F64))?.to::<Array<f64>>()?,
            &ends.map(rounded),
        );
    }
    Ok(())
}

fn the_manual_has_the_table(_: &Device) -> Outcome {
    let manual = include_str!("../../../docs/dynamic.md");
    let lines = manual
        .lines()
        .skip_while(|line| !line.starts_with("| | u8 |"))
        .take_while(|line| line.starts_with('|'));
    let table = Vec::from_iter(lines.filter(|line| !line.contains("---")))
        .join("\n")
        .replace(['|', '*'], " ");
    let (found, all) = (cells(&table), cells(TABLE));
    assert!(found.len() == 64 && found.iter().all(|cell| all.contains(cell)), "{table}");
    Ok(())
}

fn plain_numbers_take_a_type(device: &Device) -> Outcome {
    let registry = Registry::builtin();
    let add =
        |a: &Value, b: HostNumber| registry.call("add", (b, a)).wait().and_then(|sum| show(&sum));
    let z = HostNumber::from(Complex::new(0.0, 2.0));
    for (a, b, expected) in [
        (flat(device, &[250u8]), 5i64.into(), "flat<u8> [255]"),
        (flat(device, &[0i8]), (-128).into(), "flat<i8> [-128]"),
        (flat(device, &[0u64]), u64::MAX.into(), "flat<u64> [18446744073709551615]"),
        (flat(device, &[1i64]), i64::MIN.into(), "flat<i64> [-9223372036854775807]"),
        (flat(device, &[1i64]), 0.5f64.into(), "flat<f32> [1.5]"),
        (flat(device, &[1i16]), true.into(), "flat<i16> [2]"),
        (flat(device, &[true]), (-3).into(), "flat<i32> [-2]"),
        (flat(device, &[f16::ONE]), 0.5f64.into(), "flat<f16> [1.5]"),
        (flat(device, &[0f64]), 0.1.into(), "flat<f64> [0.1]"),
        (flat(device, &[0f32]), f64::INFINITY.into(), "flat<f32> [inf]"),
        (flat(device, &[1u8]), z, "flat<Complex<f32>> [[1.0, 2.0]]"),
        (flat(device, &[1f64]), z, "flat<Complex<f64>> [[1.0, 2.0]]"),
        (Value::new(1u64 << 40)?, 1.into(), "1099511627777"),
        (Value::new(0.1)?, 1.into(), "1.1"),
        (Value::new(1)?, z, "1+2i"),
    ] {
        assert_eq!(add(&a, b)?, expected);
    }
    for (a, b, words) in [
        (flat(device, &[0u8]), 256.into(), "256 does not fit in u8"),
        (flat(device, &[0u32]), (-1).into(), "-1 does not fit in u32"),
        (flat(device, &[0i64]), u64::MAX.into(), "does not fit in i64"),
        (flat(device, &[f16::ONE]), 70_000.into(), "70000 does not fit in f16"),
        (flat(device, &[0f32]), 1e300.into(), "1e300 does not fit in f32"),
    ] {
        let error = add(&a, b).unwrap_err();
        assert!(
            matches!(error, Error::NumberOutOfRange { .. }) && error.to_string().contains(words),
            "{error}"
        );
    }
    Ok(())
}

fn conversions_copy_nothing(device: &Device) -> Outcome {
    let total = Value::new(device.array(&[1u16, 2])?.sum()?)?;
    let (items, rows) = (flat(device, &[Some(1u16), None]), ragged(device, &[&[1u16], &[]]));
    let matrix = tensor(device, &[1, 2], &[Complex::new(0f32, 1.0), Complex::ZERO], &Format::csc());
    let before = device.counters();
    let typed =
        (total.to::<Scalar<u16>>()?, items.to::<Array<Option<u16>>>()?, rows.to::<Ragged<u16>>()?);
    let (sparse, batch) = (matrix.to::<Sparse<Complex<f32>>>()?, Value::new(rows.to::<Batch>()?)?);
    let again = [
        Value::new(&typed.0)?,
        Value::new(&typed.1)?,
        Value::new(&typed.2)?,
        Value::new(&sparse)?,
        batch,
    ];
    assert_eq!(device.counters(), before);

    assert_eq!(
        again.each_ref().map(Value::layout),
        [Layout::Scalar, Layout::Flat, Layout::Ragged, Layout::Sparse, Layout::Nested]
    );
    assert_eq!((again[3].format(), again[3].shape()), (Some(&Format::csc()), Some(&[1, 2][..])));
    assert_eq!(
        again.iter().map(show).collect::<Result<Vec<_>, _>>()?,
        [
            "device_scalar<u16> [3]",
            "flat<?u16> [1, null]",
            "ragged<u16> [[1], []]",
            "sparse<Complex<f32>>[csc] [[0.0, 1.0], [0.0, 0.0]]",
            "nested<[u16]> [[1], []]"
        ]
    );
    assert_eq!(
        format!("{:?}", matrix.read_host().wait()?),
        "HostBatch<{at: {0: u32, 1: u32}, value: [f32; 2]}>[{at: {0: 0, 1: 0}, value: [0.0, 1.0]}]"
    );
    assert_eq!(rows.to::<Ragged<Option<u16>>>()?.read().wait()?, [vec![Some(1)], vec![]]);
    assert_eq!((Value::new(7)?.to::<f32>()?, Value::new(-7)?.to::<i8>()?), (7.0, -7));
    assert_error_here(items.to::<Array<u16>>(), "expected flat<u16>, found flat<?u16>");
    assert_error_here(rows.to::<Array<u16>>(), "expected flat<u16>, found ragged<u16>");
    assert_error_here(matrix.to::<Sparse<f32>>(), "found sparse<Complex<f32>>[csc]");
    assert_error_here(total.to::<u16>(), "expected number, found device_scalar<u16>");
    assert_error_here(Value::new(0.5)?.to::<u16>(), "0.5 does not fit in u16");
    assert_error_here(Value::new(device.array(&[1])?.slice(..2)), "is past 1");
    Ok(())
}
