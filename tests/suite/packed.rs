//! The types that share a word in storage: `bool`, and the numbers of 8 and 16 bits.

use sprag::half::f16;
use sprag::{Device, Element, Max, Sum};

use crate::support::{Outcome, assert_array, random, scan_plain};

tests![every_primitive, integers_wrap, halves_round, casts, stored_packed];

fn moves_intact<T: Element + PartialEq>(device: &Device, values: &[T]) -> Outcome {
    for len in [0, 1, 2, 3, 5, values.len()] {
        let x = device.array(&values[..len])?;
        assert_array(&x.map(|v| v), &values[..len]);
        assert_array(&x.skip(1), &values[len.min(1)..len]);
        let stepped: Vec<T> = values[..len].iter().skip(3).step_by(3).copied().collect();
        assert_array(&x.skip(3).step_by(3), &stepped);
        let kept = x.enumerate().filter(|(i, _)| (i % 3).eq(0) & i.ge(3))?;
        assert_array(&kept.unzip().1, &stepped);
    }
    Ok(())
}

fn every_primitive(device: &Device) -> Outcome {
    let mixed = random(1, 9001, |rng| {
        (rng.bool(), rng.i8(..), rng.u32(..3), f16::from_f32(rng.f32() - 0.5), rng.u16(..))
    });
    moves_intact(device, &mixed)?;
    let mut sorted = mixed.clone();
    sorted.sort_by(|a, b| a.partial_cmp(b).expect("there are no NaNs"));
    assert_array(&device.array(&mixed)?.sort()?, &sorted);

    let bytes = random(2, 70_001, |rng| rng.u8(..));
    moves_intact(device, &bytes)?;
    let x = device.array(&bytes)?;
    assert_array(&x.scan(Sum)?, &scan_plain(&bytes, 0, u8::wrapping_add));
    assert_eq!(x.reduce(Sum)?.read().wait()?, bytes.iter().copied().fold(0, u8::wrapping_add));

    let halves: Vec<f16> = (0..70_001).map(|i| f16::from_f32(i as f32 / 7.0 - 99.0)).collect();
    assert_array(&device.array(&halves)?.scan(Max)?, &halves);
    Ok(())
}

fn integers_wrap(device: &Device) -> Outcome {
    macro_rules! check {
        ($($t:ty),*) => {$({
            let mut pairs = random(3, 500, |rng| (rng.u32(..) as $t, rng.u32(..) as $t));
            pairs.extend([(<$t>::MIN, !0), (<$t>::MAX, 1), (7, 0)]);
            let found = device.array(&pairs)?.map(|(a, b)| {
                ((a + b, a - b, a * b, a / b, a % b), (!a, a << b, a >> b, a.min(b), (a + b).lt(a)))
            });
            let plain = |&(a, b): &($t, $t)| {
                let (quotient, rest) = (a.checked_div(b).unwrap_or(a), a.checked_rem(b).unwrap_or(0));
                (
                    (a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), quotient, rest),
                    (!a, a.wrapping_shl(b as _), a.wrapping_shr(b as _), a.min(b), a.wrapping_add(b) < a),
                )
            };
            assert_array(&found, &pairs.iter().map(plain).collect::<Vec<_>>());
        })*};
    }
    check!(u8, i8, u16, i16);
    Ok(())
}

fn halves_round(device: &Device) -> Outcome {
    let all: Vec<f16> = (0..=u16::MAX).map(f16::from_bits).collect();
    let wide: Vec<f32> = all.iter().map(|v| v.to_f32()).collect();
    assert_array(&device.array(&all)?.map(|v| v.cast::<f32>()), &wide);

    // Every tie, and its neighbours on both sides.
    let ties = wide.windows(2).map(|pair| pair[0].midpoint(pair[1])).chain([65520.0, 1e30, 1e-30]);
    let near: Vec<f32> = ties.flat_map(|v| [v.next_down(), v, v.next_up()]).collect();
    let rounded: Vec<f16> = near.iter().copied().map(f16::from_f32).collect();
    assert_array(&device.array(&near)?.map(|v| v.cast::<f16>()), &rounded);

    let pairs = random(4, 999, |rng| (all[rng.usize(..all.len())], all[rng.usize(..all.len())]));
    let found = device.array(&pairs)?.map(|(a, b)| (a + b - a, a * b, a.lt(b)));
    let expected: Vec<_> = pairs.iter().map(|&(a, b)| (a + b - a, a * b, a < b)).collect();
    assert_array(&found, &expected);
    Ok(())
}

fn casts(device: &Device) -> Outcome {
    macro_rules! check {
        ($values:expr) => {
            let found = device.array(&$values)?.map(|v| {
                (v.cast::<u8>(), v.cast::<i8>(), v.cast::<u16>(), v.cast::<i16>(), v.cast::<u32>())
            });
            assert_array(
                &found,
                &$values.map(|v| (v as u8, v as i8, v as u16, v as i16, v as u32)),
            );
        };
    }
    check!([0.0f32, 1.9, -1.9, 200.0, 300.0, -200.0, 4e4, -4e4, 1e20, f32::NAN]);
    check!([0i32, -1, 200, 300, -200, 70_000, i32::MIN]);
    check!([0i8, -1, 127, -128]);
    check!([0u16, 255, 256, 40_000]);
    Ok(())
}

fn stored_packed(device: &Device) -> Outcome {
    let bytes = device.array(&vec![1u8; 1 << 20])?;
    let _halves = bytes.map(|v| v.cast::<f16>()).collect()?;
    assert!(
        device.validation().is_some() || device.memory().total() == 3 << 20,
        "{}",
        device.memory().total()
    );
    Ok(())
}
