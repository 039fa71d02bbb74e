//! Work on each entry, of one tensor or two, and reductions.

use sprag::num_complex::Complex;
use sprag::{Device, Format, Max, Sparse, Sum};

use super::model::{
    Model, picked, places, random_format, random_items, random_shape, random_tensor, rounds, upload,
};
use crate::support::{Outcome, assert_array, assert_error_here, compose, compose_plain};

tests![
    maps,
    with_dense_arrays,
    unions,
    intersections,
    shared_indices,
    reductions,
    reductions_in_order,
    duplicates,
    fill_is_not_kept,
    other_elements,
    bad_arguments,
];

fn maps(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 1..=3);
        let (model, tensor) = random_tensor(device, rng, &shape);
        let squares = model.iter().map(|(k, v)| (k.clone(), v * v + k[0] as i32));
        Model::new(&shape, squares)
            .assert(&tensor.map_stored_indexed(|v, k| v * v + k[0].cast::<i32>())?);
        let large = model.iter().filter(|(k, v)| *v > k[0] as i32);
        Model::new(&shape, large).assert(&tensor.filter(|v, k| v.gt(k[0].cast::<i32>()))?);
        Model::new(&shape, model.iter().filter(|(_, v)| *v != 0)).assert(&tensor.prune()?);
        Ok(())
    })
}

fn with_dense_arrays(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 2..=3);
        let (model, tensor) = random_tensor(device, rng, &shape);
        let other = Model::new(&shape, places(&shape).into_iter().map(|k| (k, rng.i32(-9..9))));
        let dense = device.array(&other.dense())?;
        let differences = model.iter().map(|(k, v)| (k.clone(), v - other.at(&k)));
        Model::new(&shape, differences).assert(&tensor.intersection_dense(&dense, |a, b| a - b)?);
        let all = other.iter().map(|(k, v)| model.entries.get(&k).unwrap_or(&99) - v);
        assert_array(
            &tensor.union_dense(&dense, |a, b| a.unwrap_or(99) - b)?,
            &all.collect::<Vec<_>>(),
        );

        let [left, right] = [0, 1].map(|k| random_items(rng, shape[k]));
        let scaled =
            model.iter().map(|(k, v)| (k.clone(), v * left[k[0] as usize] * right[k[1] as usize]));
        let found =
            tensor.scale_rows(&device.array(&left)?)?.scale_columns(&device.array(&right)?)?;
        Model::new(&shape, scaled).assert(&found);
        Ok(())
    })
}

fn unions(device: &Device) -> Outcome {
    rounds(device, 2, |rng| {
        let shape = random_shape(rng, 0..=3);
        let [(left, a), (right, b)] = [(); 2].map(|()| random_tensor(device, rng, &shape));
        let value =
            |k| left.entries.get(k).unwrap_or(&50) * 100 - right.entries.get(k).unwrap_or(&70);
        let expected =
            left.entries.keys().chain(right.entries.keys()).map(|k| (k.clone(), value(k)));
        let format = rng.bool().then(|| random_format(rng, shape.len()));
        let union =
            a.union_in(format.as_ref(), &b, |a, b| a.unwrap_or(50) * 100 - b.unwrap_or(70))?;
        let format = format.unwrap_or_else(|| Format::of_union(&[a.format(), b.format()], None));
        assert_eq!(union.format().levels(), format.levels());
        Model::new(&shape, expected).assert(&union);
        Ok(())
    })
}

fn intersections(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 0..=3);
        let [(left, a), (right, b)] = [(); 2].map(|()| random_tensor(device, rng, &shape));
        let both =
            left.iter().filter_map(|(k, v)| Some((k.clone(), v * 100 - right.entries.get(&k)?)));
        let found = a.intersection(&b, |a, b| a * 100 - b)?;
        assert_eq!(
            found.format().levels(),
            Format::of_intersection(&[a.format(), b.format()], None).levels()
        );
        Model::new(&shape, both).assert(&found);
        Ok(())
    })
}

fn shared_indices(device: &Device) -> Outcome {
    let model = Model::new(&[2, 2], [(vec![0, 1], 3), (vec![1, 1], 5)]);
    let a = model.upload(device, &Format::csr())?;
    let (b, before) = (a.map_stored(|v| v * 10)?, device.counters());
    let (difference, product) = (a.sub(&b)?, a.multiply(&b)?);
    assert_eq!((device.counters() - before).dispatches, 2);
    assert_array(&difference.values(), &[-27, -45]);
    assert_array(&product.values(), &[90, 250]);
    // A transpose shares them too, and has other entries.
    assert_array(&a.add(&a.transpose())?.to_dense()?, &[0, 3, 3, 10]);
    Ok(())
}

/// Some dimensions to reduce along, and the others.
fn random_split(rng: &mut fastrand::Rng, rank: usize) -> (Vec<usize>, Vec<usize>) {
    let (mut along, kept): (Vec<usize>, _) = (0..rank).partition(|_| rng.bool());
    rng.shuffle(&mut along);
    (along, kept)
}

fn reductions(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 0..=4);
        let ((model, tensor), (along, kept)) =
            (random_tensor(device, rng, &shape), random_split(rng, shape.len()));
        let (left, tensor) = (picked(&shape, &kept), tensor.map_stored(|v| -v)?);
        let stored = model.iter().map(|(k, v)| (picked(&k, &kept), -v));
        let stored = stored.chain(kept.is_empty().then_some((vec![], i32::MIN)));
        Model::folding(&left, stored, i32::max).assert(&tensor.reduce_stored(&along, Max)?);
        let lowest = places(&left).into_iter().map(|k| (k, i32::MIN));
        let all = places(&shape).into_iter().map(|k| (picked(&k, &kept), -model.at(&k)));
        assert_array(
            &tensor.reduce_as_dense(&along, Max)?,
            &Model::folding(&left, lowest.chain(all), i32::max).dense(),
        );
        Ok(())
    })
}

/// By an operator that does not commute, and that counts each zero.
fn reductions_in_order(device: &Device) -> Outcome {
    let shifted = || {
        sprag::operator((0u32.wrapping_sub(2), 0u32.wrapping_sub(1)), |(a, b), (c, d)| {
            ((a + 3) * (c + 3) - 3, (b + 1) * (c + 3) + d)
        })
    };
    let plain = |(a, b): (u32, u32), (c, d): (u32, u32)| {
        let (a, b) = compose_plain(
            (a.wrapping_add(3), b.wrapping_add(1)),
            (c.wrapping_add(3), d.wrapping_add(1)),
        );
        (a.wrapping_sub(3), b.wrapping_sub(1))
    };
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 0..=3);
        let ((model, tensor), (along, kept)) =
            (random_tensor(device, rng, &shape), random_split(rng, shape.len()));
        let tensor = tensor.map_stored(|v| (v.cast::<u32>() * 2, v.cast::<u32>()))?;
        let (left, pair) = (picked(&shape, &kept), |v: i32| ((v * 2) as u32, v as u32));
        let stored = model.iter().map(|(k, v)| (picked(&k, &kept), pair(v)));
        let stored = stored.chain(kept.is_empty().then_some((vec![], (1, 0))));
        Model::folding(&left, stored, compose_plain)
            .assert(&tensor.reduce_stored(&along, compose())?);
        let start = places(&left).into_iter().map(|k| (k, (u32::MAX - 1, u32::MAX)));
        let all = places(&shape).into_iter().map(|k| (picked(&k, &kept), pair(model.at(&k))));
        assert_array(
            &tensor.reduce_as_dense(&along, shifted())?,
            &Model::folding(&left, start.chain(all), plain).dense(),
        );
        Ok(())
    })
}

fn duplicates(device: &Device) -> Outcome {
    let format = Format::coo(2).non_canonical();
    let parts = upload(device, &format, &[vec![0, 3], vec![0, 0, 1], vec![1, 1, 0]], &[5, -3, 4]);
    let a = Sparse::<i32>::from_parts(&[2, 2], &format, &parts)?;
    assert_array(&a.map_stored(|v| v.abs())?.to_dense()?, &[0, 2, 4, 0]);
    assert_array(&a.reduce_stored(&[0, 1], Max)?.values(), &[4]);
    Ok(())
}

fn fill_is_not_kept(device: &Device) -> Outcome {
    let a = Sparse::from_dense(&[1, 2], &device.array(&[0.0f32, 1.0])?, &Format::csr())?;
    let hundredths = |v: sprag::Expr<f32>| (v.exp() * 100.0).round();
    assert_array(&a.map_as_dense(hundredths)?, &[100.0, 272.0]);
    assert_array(&a.map_stored(hundredths)?.to_dense()?, &[0.0, 272.0]);
    Ok(())
}

fn other_elements(device: &Device) -> Outcome {
    let (rows, columns) = (device.array(&[1, 0, 1])?, device.array(&[0, 1, 0])?);
    let z = |re, im| Complex::<f32>::new(re, im);
    let a = Sparse::from_triplets(
        [2, 2],
        &rows,
        &columns,
        &device.array(&[z(1.0, 1.0), z(0.0, 2.0), z(2.0, 0.0)])?,
    )?;
    assert_array(
        &a.matvec(&device.array(&[z(0.0, 1.0), z(1.0, 1.0)])?)?,
        &[z(-2.0, 2.0), z(-1.0, 3.0)],
    );
    assert_array(&a.reduce_as_dense(&[1], Sum)?, &[z(0.0, 2.0), z(3.0, 1.0)]);

    let ends = device.array(&[0, 65_535])?;
    let bytes = Sparse::from_coordinates(
        &[70_000, 65_536],
        &[&ends, &ends],
        &device.array(&[3u8, 4])?,
        &Format::coo(2),
    )?;
    assert_array(&bytes.reduce_as_dense(&[0, 1], Sum)?, &[7]);

    // Too wide to move in every pass of a sort, and partly packed.
    let values = [(true, 200u8, [1, 2]), (false, 7, [3, 4]), (true, 100, [5, 6])];
    let b = Sparse::from_triplets([2, 2], &rows, &columns, &device.array(&values)?)?;
    assert_array(&b.values(), &[(false, 7, [3, 4]), (true, 44, [6, 8])]);
    Ok(())
}

fn bad_arguments(device: &Device) -> Outcome {
    let [a, b] = [2, 3].map(|size| Sparse::<i32>::identity(device, size).unwrap());
    assert_error_here(a.add(&b), "expected the shape [2, 2], found [3, 3]");
    assert_error_here(a.multiply(&Sparse::identity(&Device::cpu(), 2)?), "different devices");
    assert_error_here(a.union_in(&Format::coo(1), &a, |a, _| a), "expected 2 dimensions");
    assert_error_here(a.scale_rows(&b.values()), "expected a length of 2, found 3");
    assert_error_here(a.with_values(&b.values()), "expected a length of 2, found 3");
    assert_error_here(a.reduce_stored(&[0, 0], Sum), "each once");
    assert_error_here(a.reduce_as_dense(&[2], Sum), "found the dimension 2");
    Ok(())
}
