//! Making tensors, converting them, and taking them apart.

use sprag::{Assembly, Device, Error, Format, Level, Max, Slot, Sparse, Width};

use super::model::{
    Model, download, places, random_format, random_items, random_shape, random_tensor, rounds,
    upload,
};
use crate::support::{
    Outcome, assert_array, assert_error_here, compose, compose_plain, counted, out_of_range,
};

tests![
    conversions,
    from_coordinates,
    assemblies,
    dense_arrays,
    parts_are_not_copied,
    invalid_parts,
    widths,
    room,
    in_a_plan,
    bad_arguments,
];

fn conversions(device: &Device) -> Outcome {
    rounds(device, 3, |rng| {
        let shape = random_shape(rng, 0..=4);
        let ((model, tensor), format) =
            (random_tensor(device, rng, &shape), random_format(rng, shape.len()));
        model.assert(&tensor);
        let converted = tensor.to_format(&format)?;
        assert_eq!(converted.format(), &format);
        let (parts, (indices, values)) = (converted.to_parts()?, model.arrays(&format, None));
        assert_eq!(parts.indices.iter().map(download).collect::<Vec<_>>(), indices, "{format}");
        assert_array(&parts.values, &values);
        model.assert(&Sparse::from_parts(&shape, &format, &parts)?.shrink_to_fit().wait()?);
        Ok(())
    })
}

/// Places with many repeats, and their coordinates on each dimension.
fn random_places(rng: &mut fastrand::Rng, shape: &[usize]) -> (Vec<Vec<u32>>, Vec<Vec<u32>>) {
    let all = places(shape);
    let chosen: Vec<_> = (0..rng.usize(..40)).filter_map(|_| rng.choice(&all).cloned()).collect();
    let lists = (0..shape.len()).map(|k| chosen.iter().map(|place| place[k]).collect()).collect();
    (chosen, lists)
}

fn from_coordinates(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 0..=4);
        let (format, (chosen, lists)) =
            (random_format(rng, shape.len()), random_places(rng, &shape));
        let maps = crate::support::random_maps(rng.u64(..), chosen.len());
        let lists =
            lists.iter().map(|list| counted(device, list)).collect::<Result<Vec<_>, _>>()?;
        let lists: Vec<_> = lists.iter().collect();
        let tensor = Sparse::from_coordinates_with(
            &shape,
            &lists,
            &device.array(&maps)?,
            &format,
            compose(),
        )?;
        Model::folding(&shape, chosen.into_iter().zip(maps), compose_plain).assert(&tensor);
        Ok(())
    })
}

fn assemblies(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 1..=3);
        let (format, (chosen, lists)) =
            (random_format(rng, shape.len()), random_places(rng, &shape));
        let lists = lists.iter().map(|list| device.array(list)).collect::<Result<Vec<_>, _>>()?;
        let assembly = Assembly::new(&shape, &lists.iter().collect::<Vec<_>>(), &format)?;
        let [first, second] = [(); 2].map(|()| random_items(rng, chosen.len()));
        let terms = |values: &[i32]| chosen.clone().into_iter().zip(values.to_vec());
        let sums = assembly.fill(&device.array(&first)?)?;
        let peaks = assembly.fill_with(&device.array(&second)?, Max)?;
        Model::folding(&shape, terms(&first), |a, b| a + b).assert(&sums);
        Model::folding(&shape, terms(&second), i32::max).assert(&peaks);
        Ok(())
    })
}

fn dense_arrays(device: &Device) -> Outcome {
    let identity = Sparse::<i32>::identity(device, 3)?;
    Model::new(&[3, 3], (0..3).map(|k| (vec![k, k], 1))).assert(&identity);
    assert_eq!(
        identity.read().wait()?.to_string(),
        "[0, 0]: 1\n[1, 1]: 1\n[2, 2]: 1\n3 entries of i32 in [3, 3]"
    );
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 0..=3);
        let (format, items) =
            (random_format(rng, shape.len()), random_items(rng, places(&shape).len()));
        let tensor = Sparse::from_dense(&shape, &device.array(&items)?, &format)?;
        let nonzero = places(&shape).into_iter().zip(items.clone()).filter(|(_, item)| *item != 0);
        Model::new(&shape, nonzero).assert(&tensor);
        assert_array(&tensor.to_dense()?, &items);
        Ok(())
    })
}

fn parts_are_not_copied(device: &Device) -> Outcome {
    let (len, format) = (200_000, Format::coo(1).non_canonical());
    let mut parts =
        upload(device, &format, &[vec![0, len], vec![1; len as usize]], &vec![1; len as usize]);
    let before = device.memory().in_use;
    let tensor = Sparse::from_parts(&[2], &format, &parts)?;
    let again = tensor.to_parts()?;
    device.finish().wait()?;
    assert!(device.memory().in_use < before + len, "{:?} after {before}", device.memory());

    // Sharing must not let a change show.
    parts.values.scatter(&device.array(&[0])?, &device.array(&[7])?)?;
    assert_array(&again.values.take(1), &[1]);
    Ok(())
}

fn invalid_parts(device: &Device) -> Outcome {
    let build = |format: &Format, indices: &[&[u64]], values: usize| {
        let indices: Vec<_> = indices.iter().map(|list| list.to_vec()).collect();
        let parts = upload(device, format, &indices, &vec![1; values]);
        Sparse::from_parts(&[2, 4], format, &parts).and_then(|tensor| tensor.values().read().wait())
    };
    let message = |format: &Format, indices: &[&[u64]], values| {
        build(format, indices, values).unwrap_err().to_string()
    };
    let (csr, wide) = (Format::csr(), Format::csr().with_widths(Width::U64, Width::U64));
    let unordered = Format::new([Level::dense(0), Level::compressed(1).unordered()])?;
    let refusals: [(_, &[&[u64]], _, _); 12] = [
        (&csr, &[&[0, 2], &[0, 1]], 2, "expected a length of 3, found 2"),
        (&csr, &[&[0, 1, 2], &[0, 1]], 3, "expected a length of 2, found 3"),
        (&csr, &[&[0, 1, 3], &[0, 1]], 2, "expected a length of 3, found 2"),
        (&csr, &[&[1, 1, 2], &[0, 1]], 2, "bound 1 is past 0"),
        (&csr, &[&[0, 4_000_000_000, 2], &[0, 1]], 2, "found 2 after 4000000000, at item 2"),
        (&csr, &[&[0, 1, 2], &[0, 4]], 2, "index 4 is out of range for length 4, at item 1"),
        (&csr, &[&[0, 0, 2], &[3, 1]], 2, "found 1 after 3, at item 1"),
        (&csr, &[&[0, 1, 3], &[2, 2, 2]], 3, "entry 2 of a unique level"),
        (&unordered, &[&[0, 3, 3], &[3, 1, 3]], 3, "entry 2 of a unique level"),
        (&wide, &[&[0, 1, 2], &[0, 1 << 32]], 2, "out of range for length 4"),
        (&Format::coo(2), &[&[0, 2], &[1, 1], &[3, 2]], 2, "found 2 after 3"),
        (&Format::coo(2), &[&[0, 2], &[1, 1], &[3]], 2, "expected a length of 2, found 1"),
    ];
    for (format, indices, values, words) in refusals {
        assert!(
            message(format, indices, values).contains(words),
            "{}",
            message(format, indices, values)
        );
    }
    assert_eq!(build(&csr, &[&[0, 1, 2], &[3, 3]], 2)?, [1, 1]);

    let parts = upload(device, &csr, &[vec![0, 9, 1], vec![7]], &[1]);
    let product = Sparse::from_parts(&[2, 4], &csr, &parts)?.matvec(&device.array(&[1; 4])?)?;
    assert_eq!(out_of_range(product.read().wait()), (7, 4, Some(0)));
    assert_array(&parts.values, &[1]);
    assert_error_here(
        Sparse::from_parts(&[2, 4], &wide, &parts),
        "positions_1 of u32, expected u64",
    );
    assert_error_here(Sparse::from_parts(&[2, 4], &Format::dcsr(), &parts), "found 2 arrays");
    Ok(())
}

fn widths(device: &Device) -> Outcome {
    let tiny = Format::csr().with_widths(Width::U8, Width::U8);
    let row = |columns: std::ops::Range<u32>, size| {
        Model::new(&[1, size], columns.map(|k| (vec![0, k], 1)))
    };
    row(1..256, 1000).assert(&row(1..256, 1000).upload(device, &tiny)?);
    for too_much in [row(0..256, 256), row(256..257, 257)] {
        let refusal = too_much.upload(device, &tiny)?.values().read().wait();
        assert!(
            matches!(refusal, Err(Error::WidthExceeded { index: 256, greatest: 255, .. })),
            "{refusal:?}"
        );
    }
    let sum =
        row(0..200, 256).upload(device, &tiny)?.add(&row(200..256, 256).upload(device, &tiny)?)?;
    assert_eq!(sum.format(), &Format::csr().with_widths(Width::U16, Width::U8));
    row(0..256, 256).assert(&sum);
    Ok(())
}

fn room(device: &Device) -> Outcome {
    // Room for a dense row for each entry would be 2^34 values.
    let (format, width) = (Format::new([Level::compressed(0), Level::dense(1)])?, 1 << 16);
    let parts = upload(device, &format, &[vec![0, 4], vec![1, 5, 7, 999_999]], &vec![1; 4 * width]);
    let rows = Sparse::from_parts(&[1_000_000, width], &format, &parts)?;
    let kept = rows.filter(|_, at| at[0].gt(5))?.shrink_to_fit().wait()?;
    assert_eq!(format!("{:?}", kept.values()), format!("Array<i32>[{}]", 2 * width));
    assert_eq!(download(&kept.to_parts()?.indices[1]), [7, 999_999]);
    Ok(())
}

fn in_a_plan(device: &Device) -> Outcome {
    let csr = Format::csr();
    let assembly =
        Assembly::new(&[2, 2], &[&device.array(&[1, 0, 1])?, &device.array(&[0, 1, 0])?], &csr)?;
    let (values, y) = (Slot::new(&device.array(&[1, 2, 3])?)?, Slot::new(&device.zeros(2))?);
    let (x, columns) = (device.array(&[10, 100])?, Slot::new(&device.array(&[1u32, 0])?)?);
    let positions = device.array(&[0u32, 1, 2])?;
    let plan = device.record(|| {
        let filled = assembly.fill(&values.array())?;
        let indices = vec![positions.clone().into(), columns.array().into()];
        let a =
            Sparse::from_parts(&[2, 2], &csr, &sprag::Parts { indices, values: filled.values() })?;
        y.write(&a.matvec(&x)?)
    })?;
    plan.run()?;
    assert_eq!(y.read().wait()?, [200, 40]);
    values.write(&device.array(&[5, 1, 1])?)?;
    plan.run()?;
    assert_eq!(y.read().wait()?, [100, 60]);
    columns.write(&device.array(&[1, 2])?)?;
    plan.run()?;
    assert_eq!(out_of_range(y.read().wait()), (2, 2, Some(1)));
    Ok(())
}

fn bad_arguments(device: &Device) -> Outcome {
    let (ids, values, csr) = (device.array(&[0u32])?, device.array(&[1])?, Format::csr());
    assert_error_here(Sparse::from_coordinates(&[2, 2], &[&ids], &values, &csr), "found 1 arrays");
    assert_error_here(
        Sparse::from_coordinates(&[2], &[&ids], &values, &csr),
        "expected 1 dimensions",
    );
    assert_error_here(Sparse::from_dense(&[2, 2], &values, &csr), "expected a length of 4");
    assert_error_here(
        Assembly::new(&[2], &[&ids], &Format::coo(1))?.fill(&values.repeat(2)),
        "length",
    );
    let huge =
        Sparse::from_coordinates(&[1 << 30, 1 << 30], &[&ids, &ids], &values, &Format::dcsr())?;
    assert!(matches!(huge.to_dense(), Err(Error::Limit { .. })));
    assert!(matches!(
        Sparse::from_dense(&[1; 33], &values, &Format::coo(33)),
        Err(Error::Limit { .. })
    ));
    let elsewhere = Device::cpu().array(&[1])?;
    assert_error_here(Sparse::from_triplets([1, 1], &ids, &ids, &elsewhere), "different devices");
    Ok(())
}
