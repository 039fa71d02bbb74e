//! Making, rearranging, filtering and scattering arrays.

use sprag::half::f16;
use sprag::{Array, Device, Error, Max, Sum};

use crate::support::{Outcome, assert_array, assert_error_here, compose, compose_plain, counted};
use crate::support::{out_of_range, random, random_maps};

tests![
    ranges,
    spacing,
    rearranging,
    bad_slices,
    filtering,
    scattering,
    scattering_with,
    bad_scatters,
    chains_never_wait
];

fn ranges(device: &Device) -> Outcome {
    assert_array(&device.fill(3, (1u8, Some(2.5f32))), &[(1, Some(2.5)); 3]);
    assert_array(&device.zeros::<(bool, Option<i32>)>(2), &[(false, None); 2]);
    assert_array(&device.arange(2u32, 9, 3), &[2, 5, 8]);
    assert_array(&device.arange(9u32, 2, 3), &[]);
    assert_array(&device.arange(i32::MAX, i32::MIN, i32::MIN), &[i32::MAX, -1]);
    assert_array(&device.arange(-128i8, 127, 1), &(-128..127).collect::<Vec<_>>());
    assert_array(&device.arange(1.0f32, -0.1, -0.25), &[1.0, 0.75, 0.5, 0.25, 0.0]);
    assert_eq!(device.arange(1.0f32, 1.3, 0.1).len().wait()?, 3);
    assert_eq!(device.arange(0.1f32, 0.3, 0.1).len().wait()?, 2);
    let halves = device.arange(f16::ZERO, f16::from_f32(9000.0), f16::from_f32(0.125)).skip(71_000);
    assert_array(&halves.take(1), &[f16::from_f32(8875.0)]);
    assert_error_here(device.arange(0, 5, 0).len().wait(), "a step that is not zero");
    assert_error_here(device.arange(0.0, f32::NAN, 1.0).len().wait(), "expected finite numbers");
    assert!(matches!(device.arange(0.0f32, 1e30, 1.0).len().wait(), Err(Error::Limit { .. })));
    Ok(())
}

fn spacing(device: &Device) -> Outcome {
    assert_array(&device.linspace(2.0f32, 9.0, 0), &[]);
    assert_array(&device.linspace(2.0f32, 9.0, 1), &[2.0]);
    assert_array(&device.linspace(-f32::MAX, f32::MAX, 2), &[-f32::MAX, f32::MAX]);
    assert_array(&device.linspace(-f32::MAX, f32::MAX, 3), &[-f32::MAX, 0.0, f32::MAX]);
    let found = device.linspace(0.1f32, 0.7, 1000).read().wait()?;
    assert_eq!((found[0], found[999]), (0.1, 0.7));
    assert!(found.iter().zip(0..).all(|(v, i)| (v - (0.1 + 0.6 * i as f32 / 999.0)).abs() < 2e-7));
    assert_error_here(device.linspace(0.0, f32::INFINITY, 3).len().wait(), "finite");
    Ok(())
}

/// Runs `check` on seeded arrays of several lengths, which the host knows or does not.
fn on_samples(device: &Device, check: impl Fn(&Array<i16>, &[i16]) -> Outcome) -> Outcome {
    for len in [0, 1, 2, 9001] {
        let values = random(len as u64, len, |rng| rng.i16(-3..4) * rng.i16(..1).max(-999));
        check(&device.array(&values)?, &values)?;
        check(&counted(device, &values)?, &values)?;
    }
    Ok(())
}

fn rearranging(device: &Device) -> Outcome {
    on_samples(device, |x, values| {
        let (len, copied) = (values.len(), || values.iter().copied());
        assert_array(&x.reverse(), &copied().rev().collect::<Vec<_>>());
        assert_array(&x.slice(len / 3..len - len / 4), &values[len / 3..len - len / 4]);
        assert_array(&x.slice(len..), &[]);
        assert_array(&x.repeat(3), &values.repeat(3));
        assert_array(&x.repeat(0), &[]);
        assert_array(&x.repeat_each(2), &copied().flat_map(|v| [v, v]).collect::<Vec<_>>());
        assert_array(&x.diff(), &values.windows(2).map(|w| w[1] - w[0]).collect::<Vec<_>>());
        let joined = device.concat([x, &device.fill(3, 7), &x.take(0), &-x])?;
        let negated: Vec<i16> = copied().map(|v| -v).collect();
        assert_array(&joined, &[values, &[7; 3], &negated].concat());
        let chosen = x.map(|v| v.gt(0)).select(x, &-x);
        assert_array(&chosen, &copied().map(i16::abs).collect::<Vec<_>>());
        Ok(())
    })?;
    assert_array(&device.concat::<f32>([])?, &[]);
    Ok(())
}

fn bad_slices(device: &Device) -> Outcome {
    for x in [device.array(&[1u32, 2, 3])?, counted(device, &[1, 2, 3])?] {
        assert_error_here(
            x.slice(1..=3).sum().and_then(|sum| sum.read().wait()),
            "bound 4 is past 3",
        );
        assert_error_here(x.slice(4..).read().wait(), "bound 4 is past 3");
        let (start, end) = (2, 1);
        assert_error_here(x.slice(start..end).read().wait(), "bound 2 is past 1");
        assert!(matches!(x.repeat(usize::MAX).len().wait(), Err(Error::Limit { .. })));
    }
    let other = Device::cpu().array(&[1u32])?;
    assert!(matches!(device.concat([&other]), Err(Error::WrongDevice { .. })));
    Ok(())
}

fn filtering(device: &Device) -> Outcome {
    on_samples(device, |x, values| {
        let (positive, rest): (Vec<i16>, Vec<i16>) = values.iter().partition(|&&v| v > 0);
        let (kept, left) = x.partition(|v| v.gt(0))?;
        assert_array(&kept, &positive);
        assert_array(&left, &rest);
        assert_array(&x.filter_by(&x.map(|v| v.gt(0)).collect()?)?, &positive);
        let halves = x.filter_map(|v| v.gt(0).then_some(v.cast::<f32>() * 0.5))?;
        assert_array(&halves, &positive.iter().map(|&v| f32::from(v) * 0.5).collect::<Vec<_>>());
        let nonzero = (0..).zip(values).filter(|(_, v)| **v != 0).map(|(i, _)| i);
        assert_array(&x.nonzero()?, &nonzero.collect::<Vec<_>>());
        Ok(())
    })?;
    assert_array(&device.array(&[0.0, -0.0, f32::NAN, 2.0])?.nonzero()?, &[2, 3]);
    let short = device.array(&[1u32, 2])?.filter_by(&device.array(&[true])?);
    assert!(matches!(short, Err(Error::LengthMismatch { .. })));
    Ok(())
}

fn scattering(device: &Device) -> Outcome {
    for (len, count) in [(1, 0), (700, 9000), (50_000, 300)] {
        let pairs = random(1, count, |rng| (rng.u32(..len / 2) * 2, (rng.u8(..), rng.f32())));
        let mut expected = vec![(1, 2.0); len as usize];
        pairs.iter().rev().for_each(|&(index, value)| expected[index as usize] = value);
        let (mut x, (indices, values)) =
            (device.fill(len as usize, (1u8, 2.0f32)), counted(device, &pairs)?.unzip());
        x.scatter(&indices, &values)?;
        assert_array(&x, &expected);
    }
    let mut x = device.array(&[2u32, 0, 1])?;
    x.scatter(&x.clone(), &(&x * 10))?;
    assert_array(&x, &[0, 10, 20]);
    Ok(())
}

fn scattering_with(device: &Device) -> Outcome {
    for (len, count) in [(1, 0), (1, 5), (700, 20_001)] {
        let (places, maps) = (random(2, count, |rng| rng.u32(..len)), random_maps(3, count));
        let (indices, values) = (device.array(&places)?, device.array(&maps)?);
        let mut plain = [vec![(3u32, 4u32); len as usize], vec![(3, 4); len as usize]];
        for (&place, &map) in places.iter().zip(&maps) {
            let [composed, mixed] = plain.each_mut().map(|array| &mut array[place as usize]);
            *composed = compose_plain(*composed, map);
            *mixed = (mixed.0.wrapping_add(map.0), mixed.1.max(map.1));
        }
        let [mut composed, mut mixed] = [(); 2].map(|()| device.fill(len as usize, (3, 4)));
        composed.scatter_with(&indices, &values, compose())?;
        mixed.scatter_with(&indices, &values, (Sum, Max))?;
        assert_array(&composed, &plain[0]);
        assert_array(&mixed, &plain[1]);
    }
    Ok(())
}

fn bad_scatters(device: &Device) -> Outcome {
    let (ids, values) = (device.array(&[2u32, 9, 0, 1])?, device.array(&[5u32, 6, 7, 8])?);
    let (mut stored, mut sums, mut floats) = (device.zeros(3), device.zeros(3), device.zeros(3));
    stored.scatter(&ids, &values)?;
    sums.scatter_with(&ids, &values, Sum)?;
    floats.scatter_with(&ids, &values.map(|v| v.cast::<f32>()), Sum)?;
    assert_eq!(out_of_range(stored.read().wait()), (9, 3, Some(1)));
    assert_eq!(out_of_range(sums.read().wait()), (9, 3, Some(1)));
    assert_eq!(out_of_range(floats.read().wait()), (9, 3, Some(1)));

    let mut x = device.array(&[1u32, 2])?;
    assert!(matches!(x.scatter(&ids.take(1), &values), Err(Error::LengthMismatch { .. })));
    assert_array(&x, &[1, 2]);
    Ok(())
}

fn chains_never_wait(device: &Device) -> Outcome {
    let before = device.counters();
    let (small, large) =
        device.tabulate(999, |i| i * i % 41).filter(|v| v.ne(0))?.partition(|v| v.lt(20))?;
    let (_, lengths) =
        device.concat([&large.unique()?, &small.sort()?])?.reverse().run_length_encode()?;
    let longest = lengths.top_k(1)?.0.sum()?;
    assert!(device.validation().is_some() || (device.counters() - before).waits == 0);
    let count = |v| (0..999).filter(|i| i * i % 41 == v).count() as u32;
    assert_eq!(Some(longest.read().wait()?), (1..20).map(count).max());
    Ok(())
}
