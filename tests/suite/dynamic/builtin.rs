//! The built-in reductions, scans, rearrangements and products.

use std::collections::HashMap;

use half::f16;
use sprag::dynamic::{Arguments, Registry, Value};
use sprag::nested::Datum;
use sprag::num_complex::Complex;
use sprag::{Device, Format, Ragged, Sparse};

use super::{flat, nested, ragged, show, tensor};
use crate::support::Outcome;

tests!(each_call_gives_its_answer);

/// On each line are an operation, its arguments, and its result. A GPU is given those with a `*`.
const CALLS: &str = r#"
  sum bytes -> device_scalar<u32> [550]
* sum holed -> device_scalar<i32> [1]
  sum flags -> device_scalar<u32> [2]
  sum halves -> device_scalar<f16> [2050.0]
  sum zs -> device_scalar<Complex<f32>> [[3.0, 6.0]]
  sum total -> device_scalar<u32> [38]
  sum_rows rows -> flat<f32> [4.0, 0.0, -2.0]
  sum_rows pairs -> flat<i32> [3, 5, 0, 0]
  sum_rows lists -> nested<?i32> [7, null, 0]
  sum_along matrix 0 -> flat<i32> [1, 3, -2]
  product bytes -> device_scalar<u32> [5000000]
  product_rows rows -> flat<f32> [3.0, 1.0, -2.0]
  product_along dense 1 -> flat<f32> [2.0, 12.0, 30.0]
  min holed -> device_scalar<?i8> [-3]
  min nothing -> device_scalar<?i8> [null]
  min flags -> device_scalar<?bool> [false]
  max matrix -> device_scalar<i16> [3]
  max_rows rows -> flat<?f32> [3.0, null, -2.0]
* max_rows lists -> nested<?i32> [4, null, null]
  min_rows matrix -> flat<i16> [-2, 0]
  min_along matrix 0 -> flat<i16> [0, 0, -2]
  max_along matrix 0 1 -> flat<i16> [3]
  min vast -> device_scalar<?i8> [4]
  max_rows gaps -> flat<?i16> [1, null]
  mean gaps -> device_scalar<?f32> [-0.5]
  mean giants -> device_scalar<f32> [3e38]
  norm_along vast 0 1 -> flat<f32> [4.0]
  argmax dense -> device_scalar<?u32> [5]
  variance_rows dense -> flat<?f32> [0.25, 0.25, 0.25]
  filter gaps pattern -> sparse<?i16>[csr] [null, null, -2, null, null, null]
  scale_rows matrix halved -> sparse<f32>[csr] [0.5, 0.0, -1.0, 0.0, 6.0, 0.0]
  scale_columns matrix bytes -> sparse<i16>[csr] [200, 0, -500, 0, 300, 0]
  take bytes signed -> index 4294967295 is out of range for length 3, at item 1
  field people "typo" -> there is no field or leaf "typo"
  matmul wide vector -> flat<f32> [6.0]
  any flags -> device_scalar<bool> [true]
  all holed -> device_scalar<bool> [true]
  any_rows rows -> flat<bool> [true, false, true]
  all_rows matrix -> flat<bool> [false, false]
  any_along matrix 1 -> flat<bool> [true, true]
  all_along dense 0 -> flat<bool> [true, true]
  count matrix -> device_scalar<u32> [3]
  count_rows lists -> nested<?u32> [2, null, 0]
  count_along matrix 1 -> flat<u32> [2, 1]
  mean holed -> device_scalar<?f32> [0.5]
  mean zs -> device_scalar<?Complex<f32>> [[1.5, 3.0]]
  mean dense -> device_scalar<f32> [3.5]
  mean_rows pairs -> flat<?f32> [3.0, 2.5, null, null]
  mean_along matrix 0 -> flat<f32> [0.5, 1.5, -1.0]
  norm holed -> device_scalar<f32> [5.0]
  norm vector -> device_scalar<f32> [2.0]
  norm_rows lists -> nested<?f32> [5.0, null, 0.0]
  norm_along matrix 0 -> flat<f32> [1.0, 3.0, 2.0]
  variance holed -> device_scalar<?f32> [12.25]
  variance_rows rows -> flat<?f32> [1.0, null, 0.0]
  sample_variance holed -> device_scalar<?f32> [24.5]
  sample_variance_rows rows -> flat<?f32> [2.0, null, null]
  argmin holed -> device_scalar<?u32> [2]
  argmax bytes -> device_scalar<?u32> [2]
  argmin_rows rows -> flat<?u32> [1, null, 0]
  argmax_rows pairs -> flat<?u32> [1, 1, null, null]
  argmax_rows lists -> nested<?u32> [2, null, null]
  cumsum bytes -> flat<u32> [200, 300, 550]
  cumsum_rows pairs -> ragged<?i32> [[[null, 1], [3, 5]], []]
  cumprod holed -> flat<?i32> [4, null, -12]
  cumprod_rows rows -> ragged<f32> [[3.0, 3.0], [], [-2.0]]
  cummin bytes -> flat<u8> [200, 100, 100]
  cummin_rows rows -> ragged<f32> [[3.0, 1.0], [], [-2.0]]
  cummax rows -> ragged<f32> [[3.0, 3.0], [], [3.0]]
  cummax_rows matrix -> sparse<i16>[dense] [1, 1, 1, 0, 3, 3]
* sort holed -> flat<?i8> [null, -3, 4]
  sort bytes descending=true -> flat<u8> [250, 200, 100]
  argsort bytes -> flat<u32> [1, 0, 2]
  sort_rows rows -> ragged<f32> [[1.0, 3.0], [], [-2.0]]
  argsort_rows rows true -> ragged<u32> [[0, 1], [], [0]]
  sort_by holed bytes -> flat<?i8> [null, 4, -3]
  sort_by marks rows -> ragged<bool> [[true, false], [], [true]]
  sort_by rows bytes -> ragged<f32> [[], [3.0, 1.0], [-2.0]]
  sort_by bytes names -> flat<u8> [250, 100, 200]
* filter bytes maybes -> flat<u8> [250]
  filter rows flags -> ragged<f32> [[3.0, 1.0], [-2.0]]
  filter rows marks -> ragged<f32> [[1.0], [], [-2.0]]
  filter matrix stripes -> sparse<i16>[csr] [1, 0, -2, 0, 0, 0]
  filter matrix pattern -> sparse<i16>[csr] [0, 0, -2, 0, 0, 0]
  filter names flags -> nested<text> ["c", "a"]
  drop_nulls holed -> flat<i8> [4, -3]
  drop_nulls people "age" -> nested<{age: u8}> [{age: 5}]
  take bytes places -> flat<u8> [250, 200, 250]
  take rows places -> ragged<f32> [[-2.0], [3.0, 1.0], [-2.0]]
  take pairs firsts -> ragged<?i16> [[[null, 1], [3, 4]], [[null, 1], [3, 4]]]
  concat bytes holed total -> flat<?i16> [200, 100, 250, 4, null, -3, 38]
  concat rows marks -> ragged<f32> [[3.0, 1.0], [], [-2.0], [0.0, 1.0], [], [1.0]]
  concat_items marks rows -> ragged<f32> [[0.0, 1.0, 3.0, 1.0], [], [1.0, -2.0]]
  concat matrix pattern dimension=1 -> sparse<i16>[csr] [1, 0, -2, 0, 1, 1, 0, 3, 0, 0, 0, 0]
  concat names names -> nested<text> ["c", "b", "a", "c", "b", "a"]
  collect rows -> ragged<f32> [[3.0, 1.0], [], [-2.0]]
  flatten lists -> flat<?i32> [3, null, 4, null]
  len rows -> 3
  lengths rows -> flat<u32> [2, 0, 1]
  lengths lists -> flat<u32> [3, 0, 1]
  field people "age" -> flat<?u8> [null, 5]
  with_field people "n" firsts -> nested<{age: ?u8, n: u8}> [{age: null, n: 0}, {age: 5, n: 0}]
  values matrix -> flat<i16> [1, -2, 3]
  transpose matrix -> sparse<i16>[csc] [1, 0, 0, 3, -2, 0]
  prune matrix -> sparse<i16>[csr] [1, 0, -2, 0, 3, 0]
  to_tensor bytes 3 1 -> sparse<u8>[dense] [200, 100, 250]
  to_format matrix "COO" -> sparse<i16>[coo] [1, 0, -2, 0, 3, 0]
  dot bytes holed -> device_scalar<i32> [50]
  dot matrix stripes -> device_scalar<i32> [-1]
  dot rows bytes -> device_scalar<f32> [300.0]
  dot_rows rows marks -> flat<f32> [1.0, 0.0, -2.0]
* matmul matrix bytes -> flat<i32> [-300, 300]
  matmul pattern flags -> flat<bool> [true, false]
  matmul zs matrix -> flat<Complex<f32>> [[0.0, 2.0], [9.0, 12.0], [-0.0, -4.0]]
  matmul matrix dense -> sparse<f32>[dense] [-9.0, -10.0, 9.0, 12.0]
  matmul dense matrix -> sparse<f32>[dense] [1.0, 6.0, -2.0, 3.0, 12.0, -6.0, 5.0, 18.0, -10.0]
  matmul matrix tall -> sparse<i32>[csr] [-13, 0]
  matmul matrix vector -> sparse<i32>[coo] [-4, 0]
  matmul vector tall -> sparse<u32>[coo] [14]
"#;

fn values(device: &Device) -> sprag::Result<HashMap<&'static str, Value>> {
    let person = |age: Option<u8>| Datum::record([("age", age.into())]);
    let pairs = Ragged::from_lengths(
        device.array(&[None, Some(1i16), Some(3), Some(4)])?.chunks(2),
        &[2, 0],
    )?;
    let one = device.array(&[1u32])?;
    Ok(HashMap::from([
        ("total", Value::new(device.array(&[38u8])?.sum()?)?),
        ("bytes", flat(device, &[200u8, 100, 250])),
        ("holed", flat(device, &[Some(4i8), None, Some(-3)])),
        ("nothing", flat(device, &[None::<i8>])),
        ("flags", flat(device, &[true, false, true])),
        ("maybes", flat(device, &[None, Some(false), Some(true)])),
        ("stripes", flat(device, &[true, false, true, true, false, true])),
        ("halves", flat(device, &[2048.0, 1.0, 1.0].map(f16::from_f32))),
        ("zs", flat(device, &[Complex::new(0f32, 2.0), Complex::new(3.0, 4.0)])),
        ("places", flat(device, &[2u16, 0, 2])),
        ("firsts", flat(device, &[0u8, 0])),
        ("rows", ragged(device, &[&[3f32, 1.0], &[], &[-2.0]])),
        ("marks", ragged(device, &[&[false, true], &[], &[true]])),
        ("pairs", Value::new(pairs)?),
        ("matrix", tensor(device, &[2, 3], &[1i16, 0, -2, 0, 3, 0], &Format::csr())),
        (
            "pattern",
            tensor(device, &[2, 3], &[false, true, true, false, false, false], &Format::csr()),
        ),
        (
            "gaps",
            tensor(
                device,
                &[2, 3],
                &[Some(1i16), None, Some(-2), None, None, None],
                &Format::csr(),
            ),
        ),
        (
            "vast",
            Value::new(Sparse::from_triplets(
                [100_000; 2],
                &one,
                &one,
                &device.array(&[Some(4i8)])?,
            )?)?,
        ),
        ("giants", tensor(device, &[2], &[3e38f32; 2], &Format::coo(1))),
        ("wide", tensor(device, &[1, 3], &[1f32, 2.0, 3.0], &Format::dense(2))),
        ("halved", flat(device, &[0.5f32, 2.0])),
        ("signed", flat(device, &[0i32, -1])),
        ("tall", tensor(device, &[3, 1], &[1u8, 0, 7], &Format::csr())),
        ("vector", tensor(device, &[3], &[0u8, 0, 2], &Format::coo(1))),
        ("dense", tensor(device, &[3, 2], &[1f32, 2.0, 3.0, 4.0, 5.0, 6.0], &Format::dense(2))),
        (
            "lists",
            nested(
                device,
                "?[?i32]",
                &[Some(vec![Some(3), None, Some(4)]), None, Some(vec![None])],
            ),
        ),
        ("names", nested(device, "text", &["c", "b", "a"])),
        ("people", nested(device, "{age: ?u8}", &[person(None), person(Some(5))])),
    ]))
}

fn each_call_gives_its_answer(device: &Device) -> Outcome {
    let (registry, values) = (Registry::builtin(), values(device)?);
    let is_whole = device.name() == Device::cpu().name() || crate::tests_all_tunings();
    let value = |word: &str| match (values.get(word), word.parse::<u32>()) {
        (Some(value), _) => Ok(value.clone()),
        (_, Ok(number)) => Value::new(number),
        _ if word == "true" => Value::new(true),
        _ => Value::new(word.trim_matches('"')),
    };
    let (mut reached, mut wrong) = (Vec::new(), Vec::new());
    for line in CALLS.lines().skip(1) {
        let (call, expected) = line[2..].split_once(" -> ").unwrap();
        let (name, words) = call.split_once(' ').unwrap();
        let arguments = words.split(' ').try_fold(Arguments::new(), |all, word| {
            match word.split_once('=') {
                Some((name, word)) => value(word).map(|own| all.named(name, own)),
                None => value(word).map(|own| all.with(own)),
            }
        })?;
        reached.push(std::ptr::from_ref(registry.dispatch(name, &arguments)?));
        if is_whole || line.starts_with('*') {
            let found = registry.call(name, arguments).wait().and_then(|own| show(&own));
            // An error must start with a line of this file.
            let found = found.unwrap_or_else(|error| match error.to_string().split_once(": ") {
                Some((line, message)) if line.starts_with(file!()) => message.into(),
                _ => error.to_string(),
            });
            // A zero may have either sign.
            wrong.extend(
                (found.replace("-0.0", "0.0") != expected.replace("-0.0", "0.0"))
                    .then(|| format!("{line}, found {found}")),
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));

    // The elementwise operations, which come first, have tests of their own.
    let others = registry.operations().skip_while(|(name, _)| *name != "sum");
    for (name, handler) in others.flat_map(|(name, all)| all.iter().map(move |own| (name, own))) {
        assert!(
            reached.contains(&std::ptr::from_ref(handler)),
            "no call reaches {name}{}",
            handler.pattern()
        );
    }
    Ok(())
}
