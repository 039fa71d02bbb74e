//! The radix sort, against the standard library's stable sort.

use std::cmp::Ordering;

use sprag::{Device, Element, Type};

use crate::support::{Outcome, assert_array, random, tile_edges};

tests![pairs_at_tile_edges, skewed_keys, signed_zero, every_key_type];

fn pairs_at_tile_edges(device: &Device) -> Outcome {
    for len in tile_edges() {
        // Few distinct keys show any loss of stability, and they differ in every digit.
        let keys = random(1, len, |rng| rng.u32(..200).wrapping_mul(0x9e37_79b9));
        let (sorted, moved) = device.array(&keys)?.sort_pairs(&device.tabulate(len, |i| i))?;
        let mut expected: Vec<(u32, u32)> = keys.into_iter().zip(0..).collect();
        expected.sort_by_key(|&(key, _)| key);
        assert_array(&sorted.zip(&moved), &expected);
    }
    Ok(())
}

fn skewed_keys(device: &Device) -> Outcome {
    let shapes: [fn(u32) -> u32; 5] =
        [|_| u32::MAX, |i| i, |i| !i, |i| i << 20, |i| i.wrapping_mul(0x9e37_79b9) >> (i % 32)];
    for shape in shapes {
        let mut keys: Vec<u32> = (0..150_001).map(shape).collect();
        let sorted = device.array(&keys)?.sort()?;
        keys.sort();
        assert_array(&sorted, &keys);
    }
    Ok(())
}

fn signed_zero(device: &Device) -> Outcome {
    let x = device.array(&[0.0f32, 3.0, -0.0, -1.0, 0.0, -0.0])?;
    assert_array(&x.argsort()?, &[3, 0, 2, 4, 5, 1]);
    assert_array(&x.sort()?, &[-1.0, 0.0, -0.0, 0.0, -0.0, 3.0]);
    Ok(())
}

fn every_key_type(device: &Device) -> Outcome {
    fn check<T: Element + PartialOrd>(device: &Device, mut keys: Vec<T>) -> Outcome {
        let sorted = device.array(&keys)?.sort()?;
        let is_nan = |key: &T| key.partial_cmp(key).is_none();
        keys.sort_by(|a, b| {
            is_nan(a).cmp(&is_nan(b)).then(a.partial_cmp(b).unwrap_or(Ordering::Equal))
        });
        assert_array(&sorted, &keys);
        Ok(())
    }
    let edges = [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MIN, 1e-45, -1e-45];
    check(device, [random(2, 3000, |rng| f32::from_bits(rng.u32(..))), edges.into()].concat())?;
    check(device, random(3, 3000, |rng| (rng.bool(), rng.i32(-3..3), rng.u32(..))))?;
    if device.supports(Type::F64) {
        check(
            device,
            [random(4, 3000, |rng| f64::from_bits(rng.u64(..))), edges.map(f64::from).into()]
                .concat(),
        )?;
        check(device, random(5, 3000, |rng| rng.i64(..) >> rng.u32(..64)))?;
    }
    Ok(())
}
