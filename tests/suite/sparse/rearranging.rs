//! Moving a tensor's entries about, and choosing among them.

use sprag::{Device, Error, Format, Sparse, Type};

use super::model::{Model, permutation, picked, places, random_shape, random_tensor, rounds};
use crate::support::{Outcome, assert_array, assert_error_here, out_of_range};

tests![
    permuting,
    reshaping,
    slicing,
    selecting,
    concatenating,
    triangles,
    looking_up,
    as_rows,
    banded_transpose,
    bad_arguments
];

fn permuting(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 0..=4);
        let ((model, tensor), order) =
            (random_tensor(device, rng, &shape), permutation(rng, shape.len()));
        let moved = |order: &[usize]| {
            Model::new(&picked(&shape, order), model.iter().map(|(k, v)| (picked(&k, order), v)))
        };
        moved(&order).assert(&tensor.permute(&order)?);
        moved(&(0..shape.len()).rev().collect::<Vec<_>>()).assert(&tensor.transpose());
        Ok(())
    })
}

fn reshaping(device: &Device) -> Outcome {
    let wide = Model::new(&[70_000, 65_536], [(vec![65_536, 9], 1), (vec![69_999, 65_535], 2)]);
    match wide.upload(device, &Format::coo(2))?.reshape(&[65_536, 70_000]) {
        Err(Error::UnsupportedType { ty: Type::U64, .. }) if !device.supports(Type::U64) => {}
        found => {
            Model::new(&[65_536, 70_000], [(vec![61_356, 47_305], 1), (vec![65_535, 69_999], 2)])
                .assert(&found?)
        }
    }
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 0..=4);
        let (model, tensor) = random_tensor(device, rng, &shape);
        let mut other = vec![1; rng.usize(usize::from(!shape.is_empty())..4)];
        for (size, len) in shape.iter().zip(std::iter::repeat(other.len())) {
            other[rng.usize(..len)] *= size;
        }
        let pairs = places(&shape).into_iter().zip(places(&other));
        let moved = pairs.filter_map(|(old, new)| Some((new, *model.entries.get(&old)?)));
        Model::new(&other, moved).assert(&tensor.reshape(&other)?);
        Ok(())
    })
}

/// The model whose slice `k` on `dimension` is this one's slice `indices[k]`.
fn selected(model: &Model, dimension: usize, indices: &[u32]) -> Model {
    let mut shape = model.shape.clone();
    shape[dimension] = indices.len();
    let slice = |(k, &index): (u32, &u32)| {
        model.iter().filter(move |(place, _)| place[dimension] == index).map(
            move |(mut place, value)| {
                place[dimension] = k;
                (place, value)
            },
        )
    };
    Model::new(&shape, (0..).zip(indices).flat_map(slice))
}

fn slicing(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 1..=3);
        let ((model, tensor), dimension) =
            (random_tensor(device, rng, &shape), rng.usize(..shape.len()));
        let end = rng.usize(..=shape[dimension]);
        let start = rng.usize(..=end);
        let part = tensor.slice(dimension, start..end)?;
        assert_eq!(part.format().levels(), tensor.format().levels());
        selected(&model, dimension, &(start as u32..end as u32).collect::<Vec<_>>()).assert(&part);
        Ok(())
    })
}

fn selecting(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 1..=3);
        let ((model, tensor), dimension) =
            (random_tensor(device, rng, &shape), rng.usize(..shape.len()));
        let indices: Vec<u32> =
            (0..rng.u8(..9)).filter_map(|_| rng.choice(0..shape[dimension] as u32)).collect();
        selected(&model, dimension, &indices)
            .assert(&tensor.select(dimension, &device.array(&indices)?).wait()?);
        Ok(())
    })
}

fn concatenating(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let mut shape = random_shape(rng, 1..=3);
        let (dimension, mut entries, mut tensors, mut end) =
            (rng.usize(..shape.len()), vec![], vec![], 0);
        for _ in 0..rng.u8(1..4) {
            shape[dimension] = rng.usize(..4);
            let (model, tensor) = random_tensor(device, rng, &shape);
            entries.extend(model.iter().map(|(mut place, value)| {
                place[dimension] += end as u32;
                (place, value)
            }));
            tensors.push(tensor);
            end += shape[dimension];
        }
        shape[dimension] = end;
        Model::new(&shape, entries).assert(&Sparse::concat(&tensors, dimension)?);
        Ok(())
    })
}

fn triangles(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let (shape, offset) = (random_shape(rng, 2..=2), rng.i32(-6..7));
        let (model, matrix) = random_tensor(device, rng, &shape);
        let above = |place: &[u32]| place[1] as i32 - place[0] as i32;
        Model::new(&shape, model.iter().filter(|(k, _)| above(k) <= offset))
            .assert(&matrix.lower_triangle(offset)?);
        Model::new(&shape, model.iter().filter(|(k, _)| above(k) >= offset))
            .assert(&matrix.upper_triangle(offset)?);
        let diagonal =
            places(&shape).into_iter().filter(|k| above(k) == offset).map(|k| model.at(&k));
        assert_array(&matrix.diagonal(offset)?, &diagonal.collect::<Vec<_>>());
        Ok(())
    })
}

fn looking_up(device: &Device) -> Outcome {
    rounds(device, 2, |rng| {
        let shape = random_shape(rng, 0..=4);
        let ((model, tensor), all) = (random_tensor(device, rng, &shape), places(&shape));
        let list = |k: usize| device.array(&all.iter().map(|place| place[k]).collect::<Vec<_>>());
        let lists = (0..shape.len()).map(list).collect::<Result<Vec<_>, _>>()?;
        let expected: Vec<_> = all.iter().map(|place| model.entries.get(place).copied()).collect();
        assert_array(&tensor.get(&lists.iter().collect::<Vec<_>>())?, &expected);
        Ok(())
    })
}

fn as_rows(device: &Device) -> Outcome {
    let a = Sparse::from_dense(
        &[2, 3],
        &device.array(&[2.0f32, 0.0, 2.0, 0.0, 7.0, 0.0])?,
        &Format::csr(),
    )?;
    let attention = a.with_values(&a.to_ragged()?.unzip().1.softmax_rows()?.flatten())?;
    let percent = attention.map_as_dense(|share| (share * 100.0).round())?;
    assert_array(&percent, &[50.0, 0.0, 50.0, 0.0, 100.0, 0.0]);
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 2..=2);
        let (model, matrix) = random_tensor(device, rng, &shape);
        let row = |row| model.iter().filter(|(k, _)| k[0] == row).map(|(k, v)| (k[1], v)).collect();
        let (rows, expected) =
            (matrix.to_ragged()?, (0..shape[0] as u32).map(row).collect::<Vec<Vec<_>>>());
        assert_eq!(rows.read().wait()?, expected);
        model.assert(&Sparse::from_ragged(&rows.reverse_rows(), shape[1])?);
        let csr = matrix.read_csr().wait()?;
        assert_eq!(csr.columns.into_iter().zip(csr.values).collect::<Vec<_>>(), expected.concat());
        Ok(())
    })
}

/// Columns that are nearly in order, which the CPU sorts in one pass.
fn banded_transpose(device: &Device) -> Outcome {
    let len = if device.name() == Device::cpu().name() { 150_000u32 } else { 900 };
    let band = (0..len)
        .flat_map(|i| [i.saturating_sub(700), i, i + 3].map(|j| (vec![i, j], (i ^ j) as i32)));
    let model = Model::new(&[len as usize, len as usize + 3], band);
    model.assert(&model.upload(device, &Format::csr())?.to_format(&Format::csc())?);
    Ok(())
}

fn bad_arguments(device: &Device) -> Outcome {
    let a = Sparse::<i32>::identity(device, 2)?;
    assert_error_here(a.permute(&[1, 1]), "each of 0..2 once");
    assert_error_here(a.reshape(&[5]), "one with 4 places");
    assert_error_here(a.slice(1, 1..3), "bound 3 is past 2");
    assert_error_here(a.slice(2, ..), "found the dimension 2");
    assert_error_here(Sparse::<i32>::concat([], 0), "at least one");
    assert_error_here(
        Sparse::concat([&a, &Sparse::identity(device, 3)?], 0),
        "[3, 2], found [3, 3]",
    );
    assert_error_here(a.reshape(&[4])?.diagonal(0), "expected a matrix");
    let ids = device.array(&[1, 2])?;
    assert_eq!(out_of_range(a.select_rows(&ids).wait()), (2, 2, Some(1)));
    assert_eq!(out_of_range(a.get(&[&ids, &ids])?.read().wait()), (2, 2, Some(1)));
    assert_eq!(
        out_of_range(Sparse::from_ragged(&a.to_ragged()?, 1)?.read().wait()),
        (1, 1, Some(1))
    );
    Ok(())
}
