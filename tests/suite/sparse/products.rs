//! Products, over semirings and with masks.

use fastrand::Rng;
use sprag::{
    Device, Error, Format, Mask, MaxMin, MaxPlus, MaxTimes, Min, MinPlus, OrAnd, PlusTimes,
    Products, Semiring, Sparse, Structural,
};

use super::model::{
    Model, Place, picked, places, random_items, random_shape, random_tensor, rounds,
};
use crate::support::{Outcome, assert_array, assert_error_here, random};

pub(crate) const AT_FULL_SIZE: &[crate::Test] = &[crate::Test {
    module: module_path!(),
    name: "many_partial_products",
    body: many_partial_products,
}];

tests![
    by_dense_matrices,
    by_sparse_matrices,
    by_sparse_vectors,
    sampled,
    of_tensors,
    long_rows,
    float_rows,
    larger_matrices,
    empty_and_unsorted,
    hypersparse,
    stale_output,
    semirings,
    copies_are_kept,
    bad_arguments,
];

/// The least of `10 a - b`, which shows a swap of the factors, and any entry too many.
fn odd() -> impl Semiring<i32, Output = i32> {
    sprag::semiring(i32::MAX, |a, b| a.min(b), |a, b| a * 10 - b)
}

/// The product over [`odd`] with any mask or none, and the places that it leaves out.
fn masked<'a>(
    tensor: &'a Sparse<i32>,
    rng: &mut Rng,
    shape: &[usize],
) -> (Products<'a, i32, impl Semiring<i32, Output = i32> + use<>>, Vec<Place>) {
    let (product, (model, entries)) =
        (tensor.over(odd()), random_tensor(tensor.device(), rng, shape));
    let flags: Vec<bool> =
        places(shape).iter().map(|place| model.entries.contains_key(place)).collect();
    let mask: Mask = match rng.u8(..3) {
        0 => return (product, Vec::new()),
        1 => (&entries).into(),
        _ => (&tensor.device().array(&flags).unwrap()).into(),
    };
    let is_complement = rng.bool();
    let left_out = places(shape).into_iter().zip(flags).filter(|&(_, flag)| flag == is_complement);
    (
        product.masked(if is_complement { !mask } else { mask }),
        left_out.map(|(place, _)| place).collect(),
    )
}

/// The least of the terms at each place that is not left out.
fn least(shape: &[usize], left_out: &[Place], terms: impl Iterator<Item = (Place, i32)>) -> Model {
    Model::folding(shape, terms.filter(|(place, _)| !left_out.contains(place)), i32::min)
}

fn with_identities(model: &Model) -> Vec<i32> {
    places(&model.shape)
        .iter()
        .map(|place| *model.entries.get(place).unwrap_or(&i32::MAX))
        .collect()
}

fn by_dense_matrices(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let (shape, width) = (random_shape(rng, 2..=2), rng.u32(..20));
        let ((model, a), x) = (random_tensor(device, rng, &shape), random_items(rng, shape[1]));
        let (product, left_out) = masked(&a, rng, &shape[..1]);
        let terms = model.iter().map(|(k, v)| (vec![k[0]], v * 10 - x[k[1] as usize]));
        assert_array(
            &product.matvec(&device.array(&x)?)?,
            &with_identities(&least(&shape[..1], &left_out, terms)),
        );
        let x = random_items(rng, shape[0]);
        let terms = model.iter().map(|(k, v)| (vec![k[1]], v * x[k[0] as usize]));
        assert_array(
            &a.matvec_transposed(&device.array(&x)?)?,
            &Model::folding(&shape[1..], terms, |a, b| a + b).dense(),
        );

        let (x, result) =
            (&random_items(rng, shape[1] * width as usize), [shape[0], width as usize]);
        let (product, left_out) = masked(&a, rng, &result);
        let terms = model.iter().flat_map(|(k, v)| {
            (0..width).map(move |j| (vec![k[0], j], v * 10 - x[(k[1] * width + j) as usize]))
        });
        let found = product.matmul_dense(&device.array(x)?.chunks(width as usize))?;
        assert_array(&found, &with_identities(&least(&result, &left_out, terms)));
        Ok(())
    })
}

fn by_sparse_matrices(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let sizes = random_shape(rng, 3..=3);
        let ((left, a), (right, b)) =
            (random_tensor(device, rng, &sizes[..2]), random_tensor(device, rng, &sizes[1..]));
        let shape = [sizes[0], sizes[2]];
        let (product, left_out) = masked(&a, rng, &shape);
        let terms = left.iter().flat_map(|(i, a)| {
            let inner = i[1];
            right
                .iter()
                .filter(move |(j, _)| j[0] == inner)
                .map(move |(j, b)| (vec![i[0], j[1]], a * 10 - b))
        });
        let expected = least(&shape, &left_out, terms.clone());
        expected.assert(&product.matmul(&b).wait()?);
        let found = product.in_format(&Format::csc()).matmul_with_capacity(&b, terms.count())?;
        assert_eq!(found.format(), &Format::csc());
        expected.assert(&found);
        Ok(())
    })
}

fn by_sparse_vectors(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let shape = random_shape(rng, 2..=2);
        let ((matrix, a), (vector, x)) =
            (random_tensor(device, rng, &shape), random_tensor(device, rng, &shape[1..]));
        let (product, left_out) = masked(&a, rng, &shape[..1]);
        let terms = matrix
            .iter()
            .filter_map(|(k, v)| Some((vec![k[0]], v * 10 - vector.entries.get(&k[1..])?)));
        least(&shape[..1], &left_out, terms).assert(&product.matvec_sparse(&x).wait()?);
        Ok(())
    })
}

fn sampled(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let (shape, width) = (random_shape(rng, 2..=2), [0, 1, 5, 300][rng.usize(..4)]);
        let ((model, a), [u, v]) = (
            random_tensor(device, rng, &shape),
            [0, 1].map(|k| random_items(rng, shape[k] * width)),
        );
        let dot = |k: &[u32]| {
            (0..width)
                .map(|r| u[k[0] as usize * width + r] * v[k[1] as usize * width + r])
                .sum::<i32>()
        };
        let found = a.sddmm(&device.array(&u)?.chunks(width), &device.array(&v)?.chunks(width))?;
        Model::new(&shape, model.iter().map(|(k, value)| (k.clone(), value * dot(&k))))
            .assert(&found);
        Ok(())
    })
}

fn of_tensors(device: &Device) -> Outcome {
    rounds(device, 1, |rng| {
        let (shape, width) = (random_shape(rng, 1..=4), rng.usize(1..6));
        let ((model, tensor), mode) =
            (random_tensor(device, rng, &shape), rng.usize(..shape.len()));
        let others: Vec<usize> = (0..shape.len()).filter(|&k| k != mode).collect();
        let factors: Vec<_> = shape.iter().map(|size| random_items(rng, size * width)).collect();
        let factor = |own: usize, k: &[u32], r: usize| factors[own][k[own] as usize * width + r];
        let arrays = factors.iter().map(|own| device.array(own)).collect::<Result<Vec<_>, _>>()?;

        let (product, left_out) = masked(&tensor, rng, &picked(&shape, &others));
        let terms = model.iter().map(|(k, v)| (picked(&k, &others), v * 10 - factor(mode, &k, 0)));
        let terms = terms.chain(others.is_empty().then_some((vec![], i32::MAX)));
        least(&picked(&shape, &others), &left_out, terms)
            .assert(&product.times_vector(mode, &arrays[mode].step_by(width))?);

        let mut wide = shape.clone();
        wide[mode] = width;
        let (product, left_out) = masked(&tensor, rng, &wide);
        let pairs = || model.iter().flat_map(|entry| (0..width).map(move |r| (entry.clone(), r)));
        let terms = pairs().map(|((k, v), r)| {
            ([&k[..mode], &[r as u32], &k[mode + 1..]].concat(), v * 10 - factor(mode, &k, r))
        });
        // A vector's product is dense, so it has the identity where there is nothing to add.
        let blanks = places(&wide).into_iter().filter(|_| others.is_empty()).map(|k| (k, i32::MAX));
        least(&wide, &left_out, terms.chain(blanks))
            .assert(&product.times_matrix(mode, &arrays[mode].chunks(width))?);

        if !others.is_empty() {
            let term = |k: &[u32], r| others.iter().map(|&own| factor(own, k, r)).product::<i32>();
            let terms = pairs().map(|((k, v), r)| (vec![k[mode], r as u32], v * term(&k, r)));
            let found = tensor
                .mttkrp(mode, &arrays.iter().map(|own| own.chunks(width)).collect::<Vec<_>>())?;
            assert_array(
                &found,
                &Model::folding(&[shape[mode], width], terms, |a, b| a + b).dense(),
            );
        }
        Ok(())
    })
}

/// Rows on both sides of each length at which they are cut, and past Mesa 22's cap on a loop.
fn long_rows(device: &Device) -> Outcome {
    let lengths = [64, 0, 65, 70_000, 1, 4096, 4097];
    let entries =
        (0..).zip(lengths).flat_map(|(i, len)| (0..len).map(move |j| (vec![i, j], (j % 7) as i32)));
    let model = Model::new(&[lengths.len(), 70_000], entries);
    let a = model.upload(device, &Format::csr())?;
    // The CPU has a loop for each of these multiples.
    let widths = if device.name() == Device::cpu().name() { &[2, 12, 24, 64][..] } else { &[2] };
    for &width in widths {
        let x = device.tabulate(70_000 * width, |k| (k % 11).cast::<i32>());
        let mut expected = vec![0; lengths.len() * width];
        for (k, v) in model.iter() {
            let (row, column) = (k[0] as usize * width, k[1] as usize * width);
            (0..width).for_each(|r| expected[row + r] += v * ((column + r) % 11) as i32);
        }
        assert_array(&a.matmul_dense(&x.chunks(width))?, &expected);
        if width > 2 {
            let singles = a
                .map_stored(|v| v.cast::<f32>())?
                .matmul_dense(&x.map(|v| v.cast()).chunks(width))?;
            let doubles = a
                .map_stored(|v| v.cast::<f64>())?
                .matmul_dense(&x.map(|v| v.cast()).chunks(width))?;
            assert_array(&singles.map(|v| v.cast()), &expected);
            assert_array(&doubles.map(|v| v.cast()), &expected);
        }
    }
    Ok(())
}

/// Small whole numbers, whose sums are exact in any order.
fn float_rows(device: &Device) -> Outcome {
    let lengths =
        [vec![0, 1, 2, 3, 32, 33, 0, 2047, 40_000, 0], vec![5; 3000], vec![0; 3000]].concat();
    let entries = (0..)
        .zip(&lengths)
        .flat_map(|(i, &len)| (0..len).map(move |j| (vec![i, j + i % 9], (j % 7) as f32)));
    let model = Model::new(&[lengths.len(), 40_009], entries);
    let terms = model.iter().map(|(k, v)| (vec![k[0]], v * (k[1] % 11) as f32));
    let y = model
        .upload(device, &Format::csr())?
        .matvec(&device.tabulate(40_009, |k| (k % 11).cast::<f32>()))?;
    assert_array(&y, &Model::folding(&[lengths.len()], terms, |a, b| a + b).dense());
    Ok(())
}

/// Enough entries to be sorted row by row, with a few rows too long for that.
fn larger_matrices(device: &Device) -> Outcome {
    let triplets = random(3, 20_000, |rng| {
        (rng.u32(..3000) >> (rng.u32(..5) * rng.u32(..4)), rng.u32(..3000), rng.i32(1..5))
    });
    let (coordinates, values) =
        device.array(&triplets.iter().map(|&(i, j, v)| ((i, j), v)).collect::<Vec<_>>())?.unzip();
    let (rows, columns) = coordinates.unzip();
    let a = Sparse::from_triplets([3000; 2], &rows, &columns, &values)?;
    let model =
        Model::folding(&[3000; 2], triplets.iter().map(|&(i, j, v)| (vec![i, j], v)), |a, b| a + b);
    model.assert(&a);

    let terms = model.iter().flat_map(|(i, a)| {
        let row = model.entries.range(vec![i[1]]..vec![i[1] + 1]);
        row.map(move |(j, b)| (vec![i[0], j[1]], a * b))
    });
    Model::folding(&[3000; 2], terms, |a, b| a + b).assert(&a.matmul(&a).wait()?);
    Ok(())
}

fn csr<const N: usize>(device: &Device, rows: &[[i32; N]]) -> sprag::Result<Sparse<i32>> {
    Sparse::from_dense(&[rows.len(), N], &device.array(rows.as_flattened())?, &Format::csr())
}

fn empty_and_unsorted(device: &Device) -> Outcome {
    let (a, b) = (csr(device, &[[2, 0], [0, 0], [3, 0]])?, csr(device, &[[0; 4], [5, 0, 0, 7]])?);
    let nothing = a.matmul(&b).wait()?.read_csr().wait()?;
    assert_eq!((nothing.positions, nothing.values), (vec![0; 4], vec![]));
    let (a, b) = (csr(device, &[[2, 3]])?, csr(device, &[[0, 0, 5, 1], [7, 0, 0, 4]])?);
    let row = a.matmul(&b).wait()?.read_csr().wait()?;
    assert_eq!((row.columns, row.values), (vec![0, 2, 3], vec![21, 10, 14]));
    let refusal = a.matmul_with_capacity(&b, 3)?.read().wait();
    assert!(
        matches!(refusal, Err(Error::CapacityExceeded { needed: 4, capacity: 3, .. })),
        "{refusal:?}"
    );
    Ok(())
}

/// Several batches. Tiny tiles would take minutes, so this runs on devices of its own.
fn many_partial_products(device: &Device) -> Outcome {
    let n = 400u32;
    let full = |items| Sparse::from_dense(&[n as usize; 2], &items, &Format::csr());
    let a = full(device.tabulate((n * n) as usize, |k| (k / n % 3 + 1).cast::<i32>()))?;
    let b = full(device.tabulate((n * n) as usize, |k| (k % n % 5 + 1).cast::<i32>()))?;
    let product = a.matmul(&b).wait()?;
    let expected: Vec<i32> =
        (0..n * n).map(|k| (n * (k / n % 3 + 1) * (k % n % 5 + 1)) as i32).collect();
    assert_array(&product.values(), &expected);
    // The 64 million products would take 512 MB, and the pool keeps what has been used.
    let memory = device.memory();
    assert!(memory.in_use + memory.idle < 400 << 20, "{memory:?}");
    Ok(())
}

fn hypersparse(device: &Device) -> Outcome {
    let (shape, far) = ([2_000_000_000; 2], 1_999_999_999);
    let a = Model::new(&shape, [(vec![5, far], 2), (vec![far, 5], 3), (vec![far, 7], 4)])
        .upload(device, &Format::dcsr())?;
    let square = [(vec![5, 5], 6), (vec![5, 7], 8), (vec![far, far], 6)];
    Model::new(&shape, square).assert(&a.matmul(&a).wait()?);
    Ok(())
}

fn stale_output(device: &Device) -> Outcome {
    let items = device.array(&[1.0f32, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0, 3.0, 0.0])?;
    let (a, x) =
        (Sparse::from_dense(&[3, 3], &items, &Format::csr())?, device.array(&[4.0, 5.0, 6.0])?);
    let stale = device.array(&[f32::NAN, f32::INFINITY, f32::NAN])?;
    assert_array(&a.matvec_add(2.0, &x, 0.0, &stale)?, &[32.0, 0.0, 30.0]);
    assert_array(&a.matvec_add(2.0, &x, -1.0, &x)?, &[28.0, -5.0, 24.0]);
    Ok(())
}

fn semirings(device: &Device) -> Outcome {
    let a = Sparse::from_diagonal(&device.array(&[5u32, 5, u32::MAX, 0])?)?;
    let distances = device.array(&[u32::MAX, u32::MAX - 2, 1, 7])?;
    assert_array(&a.matvec_with(MinPlus, &distances)?, &[u32::MAX, u32::MAX, u32::MAX, 7]);
    let b = Sparse::from_diagonal(&device.array(&[-5, -5, 9, 9])?)?;
    let x = device.array(&[i32::MAX, i32::MIN + 1, i32::MIN, i32::MAX - 1])?;
    assert_array(&b.matvec_with(MinPlus, &x)?, &[i32::MAX, i32::MIN, i32::MIN + 9, i32::MAX]);
    assert_array(&b.matvec_with(MaxPlus, &x)?, &[i32::MAX - 5, i32::MIN, i32::MIN, i32::MAX]);

    let c = csr(device, &[[1, 1, 0], [0, 2, 2], [0, 0, 0]])?;
    assert_array(
        &c.matvec_with(Structural(Min), &device.array(&[4u32, 8, 6])?)?,
        &[4, 6, u32::MAX],
    );
    let widths = device.array(&[0, 8, 1])?;
    assert_array(&c.matvec_with(MaxTimes, &widths)?, &[8, 16, i32::MIN]);
    assert_array(&c.matvec_with(MaxMin, &widths)?, &[1, 2, i32::MIN]);
    let flags = device.array(&[true, true, true])?;
    assert_array(&c.map_stored(|v| v.gt(1))?.matvec_with(OrAnd, &flags)?, &[false, true, false]);
    Ok(())
}

fn copies_are_kept(device: &Device) -> Outcome {
    let (a, x) = (csr(device, &[[1, 2], [0, 3]])?, device.array(&[10, 1])?);
    // One that a plan has made is of no use afterwards.
    let y = sprag::Slot::new(&x)?;
    device.record(|| y.write(&a.matvec_transposed(&x)?))?.run()?;
    assert_eq!(y.read().wait()?, [10, 23]);
    let cost = |product: &dyn Fn() -> sprag::Result<sprag::Array<i32>>, expected| {
        let before = device.counters();
        assert_array(&product().unwrap(), expected);
        (device.counters() - before).dispatches
    };
    let transposed = [(); 2].map(|()| cost(&|| a.transpose().matvec(&x), &[10, 23]));
    let plain = [(); 2].map(|()| cost(&|| a.matvec(&x), &[12, 3]));
    assert!(transposed[1] == plain[1] && transposed[0] > plain[0], "{transposed:?} {plain:?}");
    let doubled = a.map_stored(|v| v * 2)?;
    assert_eq!(cost(&|| doubled.matvec_transposed(&x), &[20, 46]), plain[1] + 1);
    Ok(())
}

fn bad_arguments(device: &Device) -> Outcome {
    let (a, x) = (csr(device, &[[1, 2, 3]])?, device.array(&[1; 6])?);
    assert_error_here(a.matmul(&a).wait(), "expected the shape [3, 3], found [1, 3]");
    assert_error_here(a.matvec_sparse(&a).wait(), "expected the shape [3], found [1, 3]");
    assert_error_here(a.matmul_dense(&x.chunks(3)), "expected a length of 9, found 6");
    assert_error_here(a.sddmm(&x.chunks(6), &x.chunks(2)), "feature count of 6, found 2");
    assert_error_here(a.mttkrp(0, &[x.chunks(2)]), "expected a length of 2, found 1");
    assert_error_here(a.times_vector(2, &x), "found the dimension 2");
    assert_error_here(a.over(PlusTimes).masked(&a).matvec(&x.take(3)), "expected the shape [1]");
    Ok(())
}
